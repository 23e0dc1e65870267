"""What the two algorithms cost in time and space, counted on the reference agents."""

import random
import sys
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from rsverify.agents import ReferenceAgent, Spec, reference_agent, rules
from rsverify.arithmetic import Number
from rsverify.claims import About, Relation, all_of, at_most, claim, equal, samples
from rsverify.papers.runs import DELTA


def _entries(table: Any) -> int:
    if isinstance(table, Mapping | list):
        return sum(map(_entries, table.values() if isinstance(table, Mapping) else table))
    return 1


def _play(agent: ReferenceAgent) -> None:
    """Next states are uniform, so that the tables fill up."""
    spec, chance = agent.spec, random.Random(0)
    for _ in range(spec.episodes):
        state = chance.randrange(spec.states)
        for step in range(spec.horizon):
            action, reached = agent.act(step, state), chance.randrange(spec.states)
            agent.observe(step, state, action, 0, reached)
            state = reached


def costs(name: str, spec: Spec) -> tuple[int, int]:
    """The targets that the agent computes in a run, and the entries of its tables at the end."""
    agent, targets, earlier = reference_agent(name, spec), 0, sys.getprofile()

    def count(frame: Any, event: str, _: Any) -> None:
        nonlocal targets
        targets += event == "call" and frame.f_code is rules.target.__code__

    sys.setprofile(count)
    try:
        _play(agent)
    finally:
        sys.setprofile(earlier)
    return targets, sum(
        _entries(table) for table in vars(agent).values() if isinstance(table, Mapping | list)
    )


@claim(
    "tradeoff.costs",
    About(
        title="Time and space",
        place="Slide 'Comparisons'",
        latex=r"\text{time: } KH \le KHS^2A, \quad \text{space: } O(HSA) \le O(HS^2A)",
        reading="Time is the number of targets exp(beta [r + V]) that a reference agent computes, and space "
        "the number of entries in its tables. Algorithm 1 as printed keeps all KH transitions, but counts of "
        "them are enough, so RSQ's saving in space is a factor of order S and does not grow with K. The "
        "bonus is small, so that every action is tried, and the runs have two states or more and fill "
        "the tables.",
    ),
    states=samples(2, 3),
    actions=samples(1, 2),
    horizon=samples(1, 2),
    episodes=samples(48),
)
def both_are_polynomial(**given: Number) -> Relation:
    """RSQ computes KH targets and keeps at most 3 HSA + H + 1 entries. RSVI costs more on both counts, but at
    most K H S^2 A targets and (S + 2) HSA + H + 1 entries."""
    sizes = {name: int(size) for name, size in given.items()}
    spec = Spec(**sizes, beta=1, delta=DELTA, bonus_constant=Fraction(1, 100))
    (quick, small), (slow, large) = costs("rsq", spec), costs("rsvi", spec)
    steps, entries = spec.episodes * spec.horizon, spec.horizon * spec.states * spec.actions
    return all_of(
        equal(quick, steps, "RSQ's targets"),
        at_most(quick + 1, slow, "RSVI computes more"),
        at_most(slow, steps * spec.states**2 * spec.actions, "RSVI's targets"),
        at_most(small, 3 * entries + spec.horizon + 1, "RSQ's entries"),
        at_most(small + 1, large, "RSVI keeps more"),
        at_most(large, (spec.states + 2) * entries + spec.horizon + 1, "RSVI's entries"),
    )
