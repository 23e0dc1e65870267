"""The cited theorems, on every outcome of small adaptive experiments. Their side conditions matter."""

import math
from itertools import product

import pytest

from rsverify.deduction.examples import compiled
from rsverify.kernel.cited import THEOREMS

AZUMA, WEISSMAN = (each.term for each in THEOREMS.values())


def met_and_holds(theorem, example):
    return tuple(bool(compiled(part)(example)) for part in theorem.args)


def tosses(count, chance):
    """`chance(history)` is that of a 1."""
    paths = list(product((0, 1), repeat=count))
    odds = [math.prod(chance(p[:i]) if bit else 1 - chance(p[:i]) for i, bit in enumerate(p)) for p in paths]
    return paths, {"N": len(paths), "chance": lambda w: odds[w - 1]}


def label(history):
    return int("".join(map(str, (1, *history))), 2)


def azuma(x, chance=lambda history: 0.5, **changes):
    paths, space = tosses(4, chance)
    return space | {
        **{"K": 2, "H": 2, "x": x, "width": 1},
        "past": lambda k, h, w: label(paths[w - 1][: 2 * k + h - 3]),
        "draw": lambda k, h, w: paths[w - 1][2 * k + h - 3] - 0.5,
        "forecast": lambda k, h, w: chance(paths[w - 1][: 2 * k + h - 3]) - 0.5,
        **changes,
    }


@pytest.mark.parametrize("chance", [lambda history: 0.5, lambda history: 0.5 if sum(history) else 0.75])
@pytest.mark.parametrize("x", [0, 0.5, 1, 1.5, 2, 3])
def test_azuma_holds_where_its_hypotheses_do(x, chance):
    assert met_and_holds(AZUMA, azuma(x, chance)) == (True, True)


@pytest.mark.parametrize(
    "changes",
    [
        {"width": 0.5},
        {"forecast": lambda k, h, w: 0.5},
        # One toss, forgotten and counted four times.
        {"past": lambda k, h, w: (w % 2) * (h == 2), "draw": lambda k, h, w: w % 2 - 0.5},
        {"past": lambda k, h, w: 0, "draw": lambda k, h, w: w % 2 - 0.5},
    ],
    ids=["too narrow", "not centred", "forgetful", "draw never known"],
)
def test_azuma_fails_without_a_side_condition(changes):
    assert met_and_holds(AZUMA, azuma(2, **changes)) == (False, False)


def weissman(m, x, keeps, p=0.5, chance=0.5):
    """`keeps(path, k)` says whether the toss at place k of the path is kept."""
    paths, space = tosses(5, lambda history: chance)
    return space | {
        **{"K": 5, "S": 2, "m": m, "x": x},
        "before": lambda k, w: label(paths[w - 1][: k - 1]),
        "after": lambda k, w: label(paths[w - 1][:k]),
        "kept": lambda k, w: int(keeps(paths[w - 1], k - 1)),
        "draw": lambda k, w: paths[w - 1][k - 1] + 1,
        "p": lambda t: (1 - p, p)[t - 1],
        "seen": lambda k, t, w: sum(
            keeps(paths[w - 1], j) and paths[w - 1][j] == t - 1 for j in range(k - 1)
        ),
    }


@pytest.mark.parametrize("keeps", [lambda path, k: True, lambda path, k: k == 0 or path[k - 1]])
@pytest.mark.parametrize(("m", "x", "p"), [(2, 1.99, 0.5), (4, 3.99, 0.5), (3, 4.4, 0.25)])
def test_weissman_holds_where_its_hypotheses_do(m, x, p, keeps):
    assert met_and_holds(WEISSMAN, weissman(m, x, keeps, p, p)) == (True, True)


def test_weissman_fails_without_a_side_condition():
    peeking, other_law = (
        weissman(2, 2.9, lambda path, k: path[k], 0.25, 0.25),
        weissman(4, 3.9, lambda *_: 1, 0.5, 0.95),
    )
    assert met_and_holds(WEISSMAN, peeking) == met_and_holds(WEISSMAN, other_law) == (False, False)
