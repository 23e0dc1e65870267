"""Brute force over trajectories and policies: an oracle that uses no Bellman equation."""

import itertools
import math
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from rsverify.arithmetic import Number, exp, log, maximum
from rsverify.errors import LimitError
from rsverify.mdp import MDP, Policy
from rsverify.planning.policies import FrozenPolicy, checked_policy

MAX_ENUMERATED = 1_000_000


class Trajectory(NamedTuple):
    probability: Fraction
    states: tuple[int, ...]
    """One more than the actions: the last is where the episode ends."""
    actions: tuple[int, ...]
    rewards: tuple[Fraction, ...]


def all_trajectories(
    mdp: MDP, policy: Policy, *, step: int = 0, state: int | None = None, action: int | None = None
) -> list[Trajectory]:
    """Every path of `policy` from `state` (the start, by default) at `step`; `action` replaces its first."""
    actions = checked_policy(mdp, policy)
    origins = mdp.start if state is None else ((state, Fraction(1)),)
    paths = [Trajectory(probability, (origin,), (), ()) for origin, probability in origins]
    built = 0
    for now in range(step, mdp.horizon):
        longer = []
        for chance, states, taken, rewards in paths:
            choice = action if now == step and action is not None else actions[now][states[-1]]
            outcomes = mdp.outcomes(now, states[-1], choice)
            built += len(outcomes) * len(states)
            _refuse_past_limit(built, "steps of trajectories")
            longer += [
                Trajectory(chance * probability, (*states, to), (*taken, choice), (*rewards, reward))
                for probability, to, reward in outcomes
            ]
        paths = longer
    return paths


def all_policies(mdp: MDP) -> Iterator[FrozenPolicy]:
    """Every deterministic Markov policy."""
    count = 1
    choices = []
    for step in range(mdp.horizon):
        choices.append([mdp.available(step, state) for state in range(len(mdp.states))])
        count *= math.prod(map(len, choices[-1]))
        _refuse_past_limit(count, "policies")
    return itertools.product(*(itertools.product(*row) for row in choices))


def enumerated_value(
    mdp: MDP,
    policy: Policy,
    beta: Number,
    *,
    step: int = 0,
    state: int | None = None,
    action: int | None = None,
) -> Number:
    """V (or Q, given `action`) of `policy` from its definition, in the arithmetic of beta."""
    paths = all_trajectories(mdp, policy, step=step, state=state, action=action)
    # Written out, so that a fault in `entropic_value` cannot reach its own oracle.
    if beta == 0:
        return beta + sum(path.probability * sum(path.rewards) for path in paths)
    return log(sum(exp(beta * sum(path.rewards)) * path.probability for path in paths)) / beta


def enumerated_optimum(mdp: MDP, beta: Number, *, step: int = 0, state: int | None = None) -> Number:
    """V* as the best `enumerated_value` of all policies."""
    policies = {policy[step:]: policy for policy in all_policies(mdp)}.values()
    return maximum(enumerated_value(mdp, policy, beta, step=step, state=state) for policy in policies)


def _refuse_past_limit(count: int, things: str) -> None:
    if count > MAX_ENUMERATED:
        raise LimitError(f"enumeration would pass the limit of {MAX_ENUMERATED:,} {things}; use solve")
