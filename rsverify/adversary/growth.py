"""Measure how the worst ratio of regret to its bound grows in each variable.

The worst cases found, and the plainest, are moved along one variable's ladder. At each rung several gaps are
tried, since the hardest gap moves with the variable: it shrinks like 1/sqrt(K).
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

from rsverify.adversary.arena import Arena
from rsverify.adversary.families import Case
from rsverify.adversary.results import Rung
from rsverify.adversary.space import Space

GROWING = 0.1
"""Below this power, growth cannot be told from noise, a logarithm's, or the last of a rise to a limit."""
_FITTED = 3
_PARAMETERS = {"K": "episodes", "H": "horizon", "S": "states", "A": "actions", "beta": "beta"}


def profiles(arena: Arena, space: Space) -> dict[str, tuple[Rung, ...]]:
    """For each variable, the worst case at each of its largest sizes. For K, at every size."""
    assert arena.bound is not None
    beta = space.nearest("beta", Fraction(1, 8))
    plain = [
        Case(family="lottery", beta=beta, episodes=1, actions=2),
        Case(family="gamble", beta=beta, episodes=1, actions=2, states=3),
    ]
    worst = sorted(arena.records, key=lambda case: arena.records[case].slack)[:1]
    shorter = replace(space, longest=space.longest // 4)
    ladders = {name: space.ladders[parameter] for name, parameter in _PARAMETERS.items()}
    if arena.bound.uses_beta:
        ladders["1/beta"] = space.betas[::-1]
    found = {}
    for name, ladder in ladders.items():
        if name == "K":
            ladder = [count for count in ladder if space.allows(replace(plain[0], episodes=count))]
            rows = [[replace(case, episodes=count) for count in ladder] for case in plain + worst]
            rows = [row for row in rows if all(map(space.allows, row))]
        else:
            ladder = _reachable(shorter, name, ladder)
            bases = [replace(plain[0], horizon=2 + (name == "S")), *worst]
            rows = [row for case in bases if (row := _moved(shorter, case, name, ladder))]
        if len(ladder) >= _FITTED:
            found[name] = tuple(
                rung for cases in zip(*rows, strict=True) if (rung := _worst(arena, name, cases))
            )
    return found


def power(profile: Sequence[Rung]) -> float | None:
    """The slope of the ratio against the variable, in logarithms, across the last rungs."""
    if len(profile) < _FITTED:
        return None
    first, last = profile[-_FITTED], profile[-1]
    if not last.ratio:
        return 0.0
    # A ratio that rises from nothing is measured from the least regret that floats can show.
    floor = max(first.ratio, last.ratio * 1e-9)
    return math.log(last.ratio / floor) / math.log(last.size / first.size)


def _reachable(space: Space, name: str, ladder: Sequence[Any]) -> list[Any]:
    if name == "H":
        ladder = [horizon for horizon in ladder if abs(space.betas[0]) * horizon <= space.max_exponent]
    elif name.endswith("beta"):
        ladder = [beta for beta in ladder if 2 * abs(beta) <= space.max_exponent]
    return list(ladder[-_FITTED:])


def _moved(space: Space, case: Case, name: str, ladder: Sequence[Any]) -> list[Case]:
    """`case` at each rung, with the one beta and the most episodes that all the rungs allow."""
    parameter = _PARAMETERS[name.removeprefix("1/")]
    longest = replace(case, episodes=space.ladders["episodes"][-1])
    hardest = space.fitted(replace(longest, **{parameter: max(ladder, key=abs)})) if ladder else None
    row = [replace(hardest, **{parameter: rung}) for rung in ladder] if hardest else []
    return row if all(map(space.allows, row)) else []


def _worst(arena: Arena, name: str, cases: Sequence[Case]) -> Rung | None:
    gaps = [Fraction(1, 2**power) for power in range(0, 9, 1 if name == "K" else 2)]
    tried = [
        replace(case, gap=gap) for case in cases for gap in ([case.gap] if case.family == "random" else gaps)
    ]
    played = sorted(arena.sample(tried), key=lambda case: arena.records[case].slack)
    # An agent that is only sometimes trapped needs more than one run to show it.
    played = arena.sample(played[:2], 3)
    if arena.is_late or not played:
        return None
    case = min(played, key=lambda case: arena.records[case].slack)
    record, size = arena.records[case], abs(getattr(case, _PARAMETERS[name.removeprefix("1/")]))
    assert arena.bound is not None
    return Rung(
        size=float(1 / size if name.startswith("1/") else size),
        ratio=1 / record.slack,
        regret=record.regret,
        bound=arena.bound.at(case) or math.inf,
        worst_regret=record.worst_regret,
        case=case,
    )
