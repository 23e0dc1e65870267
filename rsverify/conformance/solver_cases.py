"""MDPs on which solvers are known to go wrong, and their certified values.

Every probability is a dyadic rational, so the floats that a solver gets are the exact model: rows that miss
1 by a rounding error would move the answer by 1e-4 at beta = 1e-12.
"""

from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property

import numpy as np

from rsverify.conformance.rule import Precision
from rsverify.conformance.scenarios import Arrays, close_actions
from rsverify.mdp import MDP, build_mdp
from rsverify.planning import Solution, solve


@dataclass(frozen=True, eq=False)
class SolverCase:
    name: str
    purpose: str
    transitions: np.ndarray
    rewards: np.ndarray

    def fits(self, precision: Precision) -> bool:
        """Whether floats of that width can tell every possible outcome from an impossible one."""
        return np.array_equal(self.transitions.astype(precision) > 0, self.transitions > 0)

    @cached_property
    def mdp(self) -> MDP:
        rows = []
        for entry in np.ndindex(self.rewards.shape):
            (step, state, action), reward = entry, self.rewards.item(entry)
            chances = list(map(Fraction, self.transitions[entry].tolist()))
            # Only the cases with tiny chances miss a sum of 1, and by too little to move a value.
            rows += [(state, action, to, p / sum(chances), reward, step) for to, p in enumerate(chances) if p]
        return build_mdp(rows)


@cache
def solver_cases() -> tuple[SolverCase, ...]:
    """Smallest first."""
    random, rare = np.random.default_rng(0), 2.0**-45
    cases = {
        "one-step": ("a horizon off by one", close_actions(random, (1, 3, 2))),
        "one-state": ("an axis of length 1 squeezed away", _unequal(random, (3, 1, 1))),
        "fair-coin": ("the sign of beta, and cancellation at tiny beta", _choice(2, 0.4, (0, 0.5, 0.5))),
        "ties": ("equal values of different actions", _tie()),
        "near-ties": ("a tolerance in the maximum", _near_ties()),
        "impossible-outcome": ("a shift taken from an outcome of probability 0", _choice(3, 0.5, (1, 0, 0))),
        "underflow": ("underflow that flips the choice", _choice(3, 0.99, (0.75, 0.25, 0))),
        "rare-gain": ("a lost rare outcome that dominates", _choice(3, 0.3, (0, rare, 1 - rare))),
        "rare-loss": ("a lost rare outcome that dominates", _choice(3, 0.6, (0, 1 - rare, rare))),
        "tiny-chances": ("outcomes below the float epsilon", _choice(3, 0.4, (1, 2.0**-100, 2.0**-100))),
        "tiniest-chances": ("a cut-off for probabilities", _choice(3, 0.4, (1, 2.0**-900, 2.0**-900))),
        "every-digit": ("probabilities or rewards that are rounded", _dense(random, (3, 3, 2))),
        "unpaid-ending": ("stopping when the values seem settled", _unpaid_ending(random)),
        "changing-steps": ("tables read at the wrong step or axis", _unequal(random, (5, 4, 3))),
        "equal-sizes": ("axes mixed up where no shape error shows it", _unequal(random, (3, 3, 3))),
        "many-actions": ("actions left out", _many_actions(random)),
        "many-states": ("unlikely successors left out", _dense(random, (2, 24, 1))),
        "overflow": ("exp(beta V) past the largest float", _choice(40, 0.98, (0.5, 0.46875, 0.03125))),
        "long-horizon": ("error that builds up", _long(random)),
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


def _near_ties() -> Arrays:
    return np.full((1, 2, 2, 2), 0.5), np.array([[[0.5, 0.500000005], [0.500000005, 0.5]]])


def _unequal(random: np.random.Generator, shape: tuple[int, int, int]) -> Arrays:
    """Any action may be the best one, and some outcomes are impossible."""
    transitions = random.multinomial(16, random.dirichlet([0.7] * shape[1], shape)) / 16
    return transitions, random.random(shape).round(4)


def _dense(random: np.random.Generator, shape: tuple[int, int, int]) -> Arrays:
    """Every outcome is possible, with a probability of 50 bits."""
    counts = np.floor(2**50 * random.dirichlet([2] * shape[1], shape))
    counts[..., 0] += 2**50 - counts.sum(-1)
    return counts / 2**50, random.random(shape)


def _unpaid_ending(random: np.random.Generator) -> Arrays:
    transitions, rewards = _unequal(random, (5, 2, 2))
    rewards[2:] = 0
    return transitions, rewards


def _long(random: np.random.Generator) -> Arrays:
    """120 equal steps, which are quick to certify, with values past 100."""
    transitions, rewards = _unequal(random, (1, 2, 3))
    return transitions.repeat(120, axis=0), (0.85 + rewards / 8).repeat(120, axis=0)


def _many_actions(random: np.random.Generator) -> Arrays:
    """At the last step, the last action is the best in one state."""
    transitions, rewards = _unequal(random, (2, 2, 20))
    rewards[-1, 0, -1] = 1
    return transitions, rewards
