"""Small instances on which a claim about a learner could fail, and what a run on one shows."""

from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np

from rsverify import simulation
from rsverify.arithmetic import Exact, rational
from rsverify.claims import Relation, at_least, at_most, measured, vacuous
from rsverify.mdp import MDP, build_mdp, instances

DELTA = Fraction(1, 10)


@dataclass(frozen=True, eq=False, repr=False)
class Instance:
    """An MDP of the papers' model, with the environment's choice of start states."""

    name: str
    mdp: MDP
    starts: tuple[tuple[int, int], ...] | None = None
    """(state, episodes) pairs, which repeat. None keeps the MDP's own start."""
    least_episodes: int = 0
    """How long a run must be for the instance to show what it is there for."""

    def __repr__(self) -> str:
        return self.name


def lottery(horizon: int, chances: tuple[Exact, Exact], rewards: tuple[Exact, Exact] = (0, 1)) -> MDP:
    """Two states, which pay `rewards`. From either, action i leads to state 1 with `chances[i]`."""
    rows = [
        (state, action, target, probability, reward)
        for state, reward in enumerate(rewards)
        for action, chance in enumerate(map(rational, chances))
        for target, probability in enumerate((1 - chance, chance))
    ]
    return build_mdp(rows, horizon=horizon)


RARE_TRANSITION = Instance("a rare transition", lottery(2, ("1/1000", "1/100")))
NEAR_TIE = Instance("a near tie", lottery(2, ("49/100", "1/2")))
NEAR_CAP = Instance("values close to the cap", lottery(2, ("9/10", "99/100")), ((0, 1), (1, 3)))
CHANGING_STARTS = Instance(
    "changing start states", lottery(3, ("1/4", "3/4")), ((1, 40), (0, 1), (1, 1), (0, 90))
)
RARE_TRAP = Instance("the clip trap with a rarer slip", instances.clip_trap(slip="1/20000"), None, 60_000)
"""RSQ's bonus does not decay with the step, so it takes a later slip to outweigh it."""
ADVERSARIAL = (RARE_TRANSITION, NEAR_TIE, NEAR_CAP, CHANGING_STARTS)


def fresh_run(instance: Instance, agent: str, **options: Any) -> simulation.Run:
    """`simulation.run` at DELTA."""
    return simulation.run(instance.mdp, agent, starts=instance.starts, **{"delta": DELTA, **options})


play = lru_cache(maxsize=4096)(fresh_run)
"""Remembered, so that claims with the same inputs share their runs."""
play_on = lru_cache(maxsize=256)(simulation.run)


def optimism(run: simulation.Run, *, of_values: bool = False) -> Relation:
    """Q >= Q* (or V >= V*) at every entry before every episode.

    The last step has no noise and an estimate at the clip is optimistic by construction. So a run without a
    violation counts only if it ends with an estimate off the clip at an earlier step.
    """
    violation = run.worst_v_violation if of_values else run.worst_q_violation
    label = "V* - V" if of_values else "Q* - Q"
    # The engine has already allowed for rounding, so the numbers need no radius.
    if violation is not None:
        return at_most(measured(violation.shortfall, error=0), 0, label)
    estimates = run.q_values.max(axis=2, keepdims=True) if of_values else run.q_values
    caps = np.arange(len(estimates), 0, -1)[:, None, None]
    if run.least_optimism is None or not (estimates < caps - 1e-12)[:-1].any():
        return vacuous("every estimate before the last step sat at the clip")
    if of_values and run.worst_q_violation is not None:
        return at_most(measured(0, error=0), 0, label)
    return at_least(measured(max(run.least_optimism, 0), error=0), 0, "the least Q - Q* off the clip")
