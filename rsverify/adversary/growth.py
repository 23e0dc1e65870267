"""Measure how the worst ratio of regret to its bound grows in each variable.

The worst cases found, and the plainest, are moved along one variable's ladder. At each rung several gaps are
tried, since the hardest gap moves with the variable: it shrinks like 1/sqrt(K).
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

from rsverify.adversary.arena import Arena
from rsverify.adversary.families import Case
from rsverify.adversary.results import Rung
from rsverify.adversary.space import Space, steps_of

GROWING = 0.1
"""Below this power, growth cannot be told from noise, a logarithm's, or the last of a rise to a limit."""
_FITTED = 3
_ERRATIC_RUNS = 8
# With more states, no affordable run learns, and every regret is the worst policy's.
_STATES = (4, 8, 16)
# With fewer actions, an optimist's regret over sqrt(A) is still rising to its limit.
_ACTIONS = (16, 32, 64)
_PARAMETERS = {"K": "episodes", "H": "horizon", "S": "states", "A": "actions", "beta": "beta"}


def profiles(arena: Arena, space: Space) -> dict[str, tuple[Rung, ...]]:
    """For each variable, the worst case at each of its largest sizes. For K, at every size."""
    assert arena.bound is not None
    # An exponential factor in the bound would hide a wrong power, so the plain cases have the least beta.
    lottery = Case(family="lottery", beta=space.betas[0], episodes=1, actions=2)
    ranking = sorted(arena.records, key=lambda case: arena.records[case].slack)
    plain = [lottery, replace(lottery, family="gamble", states=3)]
    # The worst case may not afford the longest runs, and must not drop out of the measure for that.
    by_episodes = [_by_episodes(arena, space, bases) for bases in (plain + ranking[:1], plain)]
    found = {
        "K": max(by_episodes, key=lambda profile: -math.inf if (slope := power(profile)) is None else slope)
    }

    shorter = replace(space, longest=space.longest * 3 // 10)
    betas = [beta for beta in space.betas if 2 * abs(beta) <= space.max_exponent]
    horizons = [size for size in space.ladders["horizon"] if abs(betas[0]) * size <= space.max_exponent]
    ladders = {"H": horizons[:7], "S": _STATES, "A": _ACTIONS, "beta": betas}
    for name, ladder in (ladders | ({"1/beta": betas[::-1]} if arena.bound.uses_beta else {})).items():
        if len(ladder) >= _FITTED:
            # A random MDP of another size is another MDP, whose ratio says nothing of growth.
            worst = [case for case in ranking if case.family != "random" or name not in ("S", "A")][:1]
            bases = [replace(lottery, horizon=2 + (name == "S")), *worst]
            rows = [_moved(shorter, case, name, ladder[-_FITTED:]) for case in bases]
            found[name] = _profile(arena, name, [row for row in rows if row])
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


def _by_episodes(arena: Arena, space: Space, bases: list[Case]) -> tuple[Rung, ...]:
    longest = max(bases, key=lambda case: steps_of(replace(case, episodes=1)))
    counts = [
        count
        for count in space.ladders["episodes"]
        if steps_of(replace(longest, episodes=count)) <= space.longest
    ]
    return _profile(arena, "K", [[replace(case, episodes=count) for count in counts] for case in bases])


def _moved(space: Space, case: Case, name: str, ladder: Sequence[Any]) -> list[Case]:
    """`case` at each rung, with the one beta and the most episodes that all the rungs allow."""
    parameter = _PARAMETERS[name.removeprefix("1/")]
    longest = replace(case, episodes=space.ladders["episodes"][-1])
    hardest = space.fitted(replace(longest, **{parameter: max(ladder, key=abs)}))
    row = [replace(hardest, **{parameter: rung}) for rung in ladder] if hardest else []
    return row if all(map(space.allows, row)) else []


def _profile(arena: Arena, name: str, rows: list[list[Case]]) -> tuple[Rung, ...]:
    """Each of `rows` is one case at every rung."""
    # The hardest gap halves over a factor of 4 in K or A, so coarser gaps would show a false growth.
    gaps = [Fraction(1, 2**power) for power in range(9 if name == "K" else 6)]
    rows = [
        [replace(case, gap=gap) for case in row]
        for row in rows
        for gap in ([row[0].gap] if row[0].family == "random" else gaps)
    ]
    columns = list(zip(*rows, strict=True))

    def ranked(cases: Iterable[Case], runs: int) -> list[Case]:
        return sorted(arena.sample(cases, runs), key=lambda case: arena.records[case].slack)

    leaders = [case for column in columns[-_FITTED:] for case in ranked(ranked(column, 1)[:2], 2)]
    if any(arena.records[case].is_erratic for case in leaders):
        # An agent that is only sometimes trapped would otherwise show it at one rung and not at the next.
        leaders = [ranked(column, 1)[0] for column in columns[-_FITTED:] if ranked(column, 1)]
        arena.sample(
            (case for row in rows if set(row) & set(leaders) for case in row[-_FITTED:]), _ERRATIC_RUNS
        )
    rungs = tuple(_rung(arena, name, worst[0]) for column in columns if (worst := ranked(column, 1)))
    return () if arena.is_late else rungs


def _rung(arena: Arena, name: str, case: Case) -> Rung:
    assert arena.bound is not None
    record, size = arena.records[case], abs(getattr(case, _PARAMETERS[name.removeprefix("1/")]))
    return Rung(
        size=float(1 / size if name.startswith("1/") else size),
        ratio=1 / record.slack,
        regret=record.regret,
        bound=arena.bound.at(case) or math.inf,
        worst_regret=record.worst_regret,
        case=case,
    )
