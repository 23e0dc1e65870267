"""MDPs on which solvers are known to go wrong, and their certified values.

Every probability is a dyadic rational, so the floats that a solver gets are the exact model: rows that miss
1 by a rounding error would move the answer by 1e-4 at beta = 1e-12.
"""

from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property

import numpy as np

from rsverify.conformance.scenarios import Arrays, close_actions
from rsverify.mdp import MDP, build_mdp
from rsverify.planning import Solution, solve


@dataclass(frozen=True, eq=False)
class SolverCase:
    name: str
    purpose: str
    transitions: np.ndarray
    rewards: np.ndarray

    @cached_property
    def mdp(self) -> MDP:
        rows = [
            (s, a, to, Fraction(self.transitions[h, s, a, to]), self.rewards.item(h, s, a), h)
            for h, s, a, to in np.argwhere(self.transitions).tolist()
        ]
        return build_mdp(rows)


@cache
def solver_cases() -> tuple[SolverCase, ...]:
    """Smallest first."""
    random, rare = np.random.default_rng(0), 2.0**-45
    cases = {
        "one-step": ("a horizon off by one", close_actions(random, (1, 3, 2))),
        "fair-coin": ("the sign of beta, and cancellation at tiny beta", _choice(2, 0.4, (0, 0.5, 0.5))),
        "ties": ("equal values of different actions", _tie()),
        "impossible-outcome": ("a shift taken from an outcome of probability 0", _choice(3, 0.5, (1, 0, 0))),
        "underflow": ("underflow that flips the choice", _choice(3, 0.99, (0.75, 0.25, 0))),
        "rare-gain": ("a lost rare outcome that dominates", _choice(3, 0.3, (0, rare, 1 - rare))),
        "rare-loss": ("a lost rare outcome that dominates", _choice(3, 0.6, (0, 1 - rare, rare))),
        "changing-steps": ("tables read at the wrong step or axis", _unequal(random, (5, 4, 3))),
        "equal-sizes": ("axes mixed up where no shape error shows it", _unequal(random, (3, 3, 3))),
        "many-actions": ("actions left out", _unequal(random, (2, 3, 9))),
        "overflow": ("exp(beta V) past the largest float", _choice(40, 0.98, (0.5, 0.46875, 0.03125))),
        "long-horizon": ("error that builds up", _unequal(random, (120, 2, 3))),
    }
    return tuple(SolverCase(name, purpose, *arrays) for name, (purpose, arrays) in cases.items())


def certified(case: SolverCase, beta: float) -> Solution:
    return solve(case.mdp, beta)


@cache
def certified_values(case: SolverCase, beta: float) -> np.ndarray:
    """Shaped (H, S)."""
    return np.array([list(map(float, row)) for row in certified(case, beta).values[:-1]])


def _choice(horizon: int, safe: float, chances: tuple[float, float, float]) -> Arrays:
    """States 1, 2 and 3 pay `safe`, 1 and 0 for ever. In state 0, action 0 is safe and 1 a gamble."""
    transitions = np.tile(np.eye(4)[:, None, :], (horizon, 1, 2, 1))
    transitions[:, 0] = [(0, 1, 0, 0), (0, *chances)]
    return transitions, np.tile(np.array([0, safe, 1, 0])[:, None], (horizon, 1, 2))


def _tie() -> Arrays:
    transitions, rewards = _choice(2, 0.5, (0.25, 0.5, 0.25))
    transitions[:, 0, 0] = transitions[:, 0, 1]
    return transitions, rewards


def _unequal(random: np.random.Generator, shape: tuple[int, int, int]) -> Arrays:
    """Any action may be the best one, and some outcomes are impossible."""
    transitions = random.multinomial(16, random.dirichlet([0.7] * shape[1], shape)) / 16
    return transitions, random.random(shape).round(4)
