"""Algorithms on pairs of bandits, with the solver's values, as examples for the written proofs."""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cache
from typing import Any

from rsverify.agents import Spec, reference_agent
from rsverify.deduction.examples import Example
from rsverify.mdp import MDP, build_mdp, instances
from rsverify.planning.bellman import Values, optimal_values

Chances = Sequence[Any]
History = tuple[tuple[int, int], ...]
"""Each round's arm, 0 or 1, and whether it lost."""
Algorithm = Callable[[History], float]
"""The chance of pulling the second arm."""
ROUNDS = 3


def bandit(horizon: int, chances: Chances, opening: int = 0) -> MDP:
    mdp = instances.two_armed_bandit(horizon, (chances[0], chances[1]))
    rows = [
        (state, action, target, chance, reward if state else opening)
        for state in range(3)
        for action in range(2)
        for chance, target, reward in mdp.outcomes(0, state, action)
    ]
    return build_mdp(rows, horizon=horizon) if opening else mdp


def leans_to_winners(history: History) -> float:
    """A randomised algorithm."""
    for_second = sum(arm != lost for arm, lost in history)
    return (1 + for_second) / (2 + len(history))


def rsvi2(horizon: int, beta: Fraction, rounds: int = ROUNDS) -> Algorithm:
    """The package's agent, with a bonus so small that it heeds what it sees."""
    small = Fraction(1, 1000)
    spec = Spec(
        states=3,
        actions=2,
        horizon=horizon,
        episodes=rounds,
        beta=beta,
        delta=Fraction(1),
        bonus_constant=small,
    )

    def algorithm(history: History) -> float:
        agent = reference_agent("rsvi2", spec)
        for arm, lost in history:
            agent.observe(0, 0, arm, 0, 1 + lost)
            for step in range(1, horizon):
                agent.observe(step, 1 + lost, agent.act(step, 1 + lost), 1 - lost, 1 + lost)
        return agent.act(0, 0)

    return algorithm


def history(k: int, i: int) -> History:
    return tuple(divmod((i - 1) // 4**place % 4, 2) for place in reversed(range(k - 1)))


def play(first: Chances, second: Chances, algorithm: Algorithm, rounds: int = ROUNDS) -> Example:
    choice = cache(algorithm)

    def likelihood(chances: Chances, past: History) -> float:
        return math.prod(float(1 - chances[arm] if lost else chances[arm]) for arm, lost in past)

    def probability(chances: Chances, past: History) -> float:
        own = math.prod(choice(past[:n]) if arm else 1 - choice(past[:n]) for n, (arm, _) in enumerate(past))
        return own * likelihood(chances, past)

    of_history: dict[str, Callable[[History], float]] = {
        "choice": choice,
        "P_I": lambda past: probability(first, past),
        "P_II": lambda past: probability(second, past),
        "evidence": lambda past: math.log(likelihood(first, past) / likelihood(second, past)),
    }
    numbers = dict(zip(("p1", "p2", "q1", "q2"), map(float, (*first, *second)), strict=True))
    functions = {name: cache(lambda k, i, f=f: f(history(k, i))) for name, f in of_history.items()}
    return {"K": rounds, "histories": lambda k: 4 ** (k - 1), **numbers, **functions}


def tables(suffix: str, values: Values) -> dict[str, Any]:
    return {
        f"Q{suffix}": cache(lambda h, s, a: float(values.q_values[h - 1][s - 1][a - 1])),
        f"V{suffix}": cache(lambda h, s: float(values.values[h - 1][s - 1])),
    }


def play_on_mdps(
    pair: Sequence[Chances],
    algorithm: Algorithm,
    *,
    beta: Fraction,
    horizon: int,
    opening: int = 0,
    rounds: int = ROUNDS,
) -> dict[str, Any]:
    example = {
        **play(pair[0], pair[1], algorithm, rounds),
        "beta": float(beta),
        "H": horizon,
        "opening": opening,
    }
    for suffix, chances in zip(("_I", "_II"), pair, strict=True):
        example |= tables(suffix, optimal_values(bandit(horizon, chances, opening), beta))
    return example
