"""The quantities in the proof of the slides' Theorem 2: as formulas, and along a recorded run of RSVI."""

import math
from collections.abc import Callable
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from rsverify import simulation
from rsverify.agents import rules
from rsverify.arithmetic import Number, rational
from rsverify.claims import Relation, at_most, by_effort, measured, reals, vacuous, with_probability
from rsverify.papers.runs import DELTA, Instance, fresh_run
from rsverify.papers.sizes import value_range

ABOVE_G = {"g": reals(above=0), "room": reals(at_least=0), "rise": reals(at_least=0)}
"""The domains for `in_order_of_value`. Increments spare the search and the provers a hypothesis."""


def clipped_estimate(beta: Number, mean: Number, bonus: Number, steps_left: Number) -> Number:
    """The slides' q_1, which is exp(beta Q)."""
    return rules.clip(beta, rules.optimistic(beta, mean, bonus), rules.cap(beta, steps_left))


def in_order_of_value(beta: Number, g: Number, room: Number, rise: Number) -> tuple[Number, Number]:
    """Any exp(beta x) and exp(beta y) with x <= y, if neither is below g."""
    low, high = g + room, g + room + rise
    return (low, high) if beta > 0 else (high, low)


def along_runs(
    instance: Instance, beta: Number, event: Callable[["Terms"], Relation], episodes: int
) -> Relation:
    """`event` holds with probability 1 - delta/2, judged on runs of RSVI whose estimates leave the clip."""

    def judged(seed: int) -> Relation:
        run = fresh_run(instance, "rsvi", beta=rational(beta), episodes=episodes, seed=seed, record=True)
        terms = Terms(instance, run)
        return event(terms) if terms.is_off_clip[:, :-1].any() else vacuous("the estimates sat at the clip")

    # Nine runs are the fewest that can refute it.
    return with_probability(judged, at_least=1 - DELTA / 2, runs=by_effort(9, 15, 40))


def everywhere(left: ArrayLike, right: ArrayLike, label: str, where: ArrayLike = True) -> Relation:
    """left <= right at each entry of the arrays that `where` picks, shown at the tightest."""
    left, right, where = np.broadcast_arrays(left, right, where)
    if not where.any():
        return vacuous(f"no entry for {label}")
    tightest = np.where(where, left - right, -np.inf).argmax()
    return at_most(measured(left.flat[tightest]), measured(right.flat[tightest]), label)


class Terms:
    """Floating-point arrays by episode and step, and then by state, action and next state as needed."""

    def __init__(self, instance: Instance, run: simulation.Run) -> None:
        assert run.recording is not None
        self.run, self.recording, self.beta = run, run.recording, float(run.beta)
        self.q_values = run.recording.q_values
        self.episodes, self.horizon, self.states, self.actions = self.q_values.shape
        self.kernel = np.zeros((self.horizon, self.states, self.actions, self.states))
        self.rewards = np.zeros(self.kernel.shape[:-1])
        for entry in np.ndindex(self.rewards.shape):
            for chance, target, reward in instance.mdp.outcomes(*entry):
                self.kernel[*entry, target], self.rewards[entry] = chance, reward
        self.steps_left = np.arange(self.horizon, 0, -1)[:, None, None]
        self.is_off_clip = self.q_values < self.steps_left - 1e-12
        self.log_term = math.log(2 * self.q_values.size / run.delta)
        self.growth = math.exp(abs(self.beta) * self.horizon)
        self.risk_factor = float(value_range(run.beta, self.horizon))
        self.error_constant = 2 * float(run.bonus_constant)
        """The c_1 that the proof of Lemma 8 gives."""
        self._episode, self._step = np.indices((self.episodes, self.horizon), sparse=True)
        self._taken = self._episode, self._step, self.recording.states[:, :-1], self.recording.actions

    @cached_property
    def transitions(self) -> np.ndarray:
        """How often each was seen before the episode."""
        seen = np.zeros((self.episodes, *self.kernel.shape))
        seen[*self._taken, self.recording.states[:, 1:]] = 1
        return seen.cumsum(axis=0) - seen

    @cached_property
    def visits(self) -> np.ndarray:
        return np.einsum("khsat->khsa", self.transitions)

    @cached_property
    def widths(self) -> np.ndarray:
        """sqrt(S iota / max(N, 1))."""
        return np.sqrt(self.states * self.log_term / np.maximum(self.visits, 1))

    @cached_property
    def values(self) -> np.ndarray:
        """V^k, with a row of zeros past the last step."""
        return _with_last_row(self.q_values.max(axis=3))

    @cached_property
    def optimal_values(self) -> np.ndarray:
        return _with_last_row(self.recording.optimal_q_values.max(axis=2)[None])

    @cached_property
    def played_values(self) -> np.ndarray:
        """V of each episode's policy."""
        values, states = np.zeros_like(self.values), np.arange(self.states)
        for step in reversed(range(self.horizon)):
            policy = self.recording.policies[:, step]
            later = np.einsum(
                "kst,kt->ks", self.kernel[step, states, policy], np.exp(self.beta * values[:, step + 1])
            )
            values[:, step] = self.rewards[step, states, policy] + np.log(later) / self.beta
        return values

    def mean_of_next(self, table: np.ndarray) -> np.ndarray:
        """For each pair, the true mean of a table of values at the next step."""
        return np.einsum("hsat,kht->khsa", self.kernel, table[:, 1:])

    def on_path(self, table: np.ndarray) -> np.ndarray:
        """The entries of the pairs that were played."""
        return table[self._taken]

    @cached_property
    def excesses(self) -> np.ndarray:
        """delta_h^k, with a zero past the last step."""
        return (self.values - self.played_values)[
            self._episode, np.arange(self.horizon + 1), self.recording.states
        ]

    @cached_property
    def noises(self) -> np.ndarray:
        """zeta_{h+1}^k."""
        return self.on_path(self.mean_of_next(self.values - self.played_values)) - self.excesses[:, 1:]

    @cached_property
    def error_bounds(self) -> np.ndarray:
        """The recursion's bound on G_1 at the pairs that were played."""
        return self.error_constant * self.risk_factor * self.on_path(self.widths)


def _with_last_row(values: np.ndarray) -> np.ndarray:
    return np.concatenate([values, np.zeros_like(values[:, :1])], axis=1)
