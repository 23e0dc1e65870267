import itertools
from fractions import Fraction as F
from functools import cache

import pytest

from rsverify.arithmetic import log
from rsverify.errors import InputError, LimitError
from rsverify.planning import bayes
from rsverify.planning.bayes import least_loss

SHARED_ARM = (F(5, 16), F(1, 4)), (F(5, 16), F(3, 8))
SWAPPED = (F(1, 2), F(1, 4)), (F(1, 4), F(1, 2))
UNRELATED = (F(2, 3), F(1, 5)), (F(1, 7), F(1, 2))
IDENTICAL = (F(1, 2), F(1, 3)), (F(1, 2), F(1, 3))


def by_enumeration(pair, rounds, costs):
    """Try every table from past outcomes to arms."""
    histories = [past for length in range(rounds) for past in itertools.product((0, 1), repeat=length)]

    def loss(table):
        total = 0
        for arms, wrong, cost in zip(pair, (1, 0), costs, strict=True):
            for past in histories:
                chance = 1
                for index, won in enumerate(past):
                    success = arms[table[past[:index]]]
                    chance *= success if won else 1 - success
                total += chance * cost * (table[past] == wrong)
        return total

    tables = itertools.product((0, 1), repeat=len(histories))
    return min(loss(dict(zip(histories, choices, strict=True))) for choices in tables)


def by_full_programme(pair, rounds, costs):
    """Keep both likelihoods, and never assume that an algorithm stops exploring."""

    @cache
    def loss(left, first, second):
        if left == 0:
            return 0
        return min(
            (second * costs[1], first * costs[0])[arm]
            + loss(left - 1, first * p, second * q)
            + loss(left - 1, first * (1 - p), second * (1 - q))
            for arm, (p, q) in enumerate(zip(*pair, strict=True))
        )

    return loss(rounds, F(1), F(1))


@pytest.mark.parametrize("costs", [(1, 1), (F(9, 10), 1), (2, F(1, 3))])
@pytest.mark.parametrize("pair", [SHARED_ARM, SWAPPED, UNRELATED, IDENTICAL])
def test_the_least_loss_is_that_of_the_best_policy(pair, costs):
    for rounds in (1, 2, 3):
        assert least_loss(*pair, rounds, costs=costs).exact == by_enumeration(pair, rounds, costs)
    assert least_loss(*pair, 11, costs=costs).exact == by_full_programme(pair, 11, costs)


def test_known_values():
    assert least_loss(*SHARED_ARM, 2).exact == F(15, 8)
    assert least_loss(*SHARED_ARM, 5).exact == F(9127, 2048)


def test_irrational_costs_give_an_enclosure():
    scaled = least_loss(*SHARED_ARM, 20, costs=(log(2), log(4))) / log(2)
    assert scaled.lower < least_loss(*SHARED_ARM, 20, costs=(1, 2)).exact < scaled.upper
    assert scaled.upper - scaled.lower < 1e-10


def test_bad_input_is_refused(monkeypatch):
    with pytest.raises(InputError, match=r"\(0, 1\)"):
        least_loss((1, 0), (0, 1), 3)
    monkeypatch.setattr(bayes, "MAX_STATES", 100)
    with pytest.raises(LimitError, match="13 rounds fit"):
        least_loss(*SHARED_ARM, 10**9)
