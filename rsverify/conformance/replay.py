"""Follow someone else's transitions in floats, with a running bound on rounding error.

The mpmath reference is too slow for a million steps or for trying out dozens of faults, so this screens for
it. Beside each level stands a bound on how far two faithful float implementations can differ in it. Each
update adds rounding in proportion to its operands and inherits the error of what it reads.

Only what was visited is stored, so the cost follows the moves and not the sizes that a trace announces.
"""

import math
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from rsverify.agents import Spec
from rsverify.conformance.rule import Rule
from rsverify.conformance.tuning import ULPS, Tuning, Variances


class Estimate(NamedTuple):
    level: float
    error: float
    q: float
    q_error: float
    visits: int = 0
    is_free: bool = False
    """Learnt, and below the clip."""
    is_backed_up: bool = False
    """Free, and built on a free value of the next step."""


def replay(rule: Rule, spec: Spec) -> "Replay":
    return (_ValueIteration if rule.variant.replans else _QLearning)(Tuning(rule, spec), spec.actions)


class Replay(ABC):
    def __init__(self, tuning: Tuning, actions: int) -> None:
        self.tuning, self._actions = tuning, actions
        self.untried = lru_cache(256)(self._untried)

    def _untried(self, step: int) -> Estimate:
        tuning = self.tuning
        if step == tuning.horizon:
            return Estimate(tuning.level(0), 0, 0, 0)
        level = tuning.level(tuning.start(step))
        error = tuning.unit * abs(level) + tuning.offset_error
        return Estimate(level, error, *tuning.q(level, error))

    def candidates(self, step: int, tried: Mapping[int, Estimate]) -> list[Estimate]:
        """The estimates of a state, with one for all of its untried actions."""
        return [*tried.values(), self.untried(step)] if len(tried) < self._actions else [*tried.values()]

    @abstractmethod
    def tried(self, step: int, state: int) -> Mapping[int, Estimate]:
        """The estimate of each action that has been learnt from."""

    @abstractmethod
    def observe(self, step: int, state: int, action: int, reward: float, next_state: int) -> None: ...


class _Stage:
    """One step of value iteration, as arrays over the states, pairs and transitions that were seen."""

    def __init__(self, untried: Estimate, cap: float) -> None:
        self.untried, self.cap = untried, cap
        self.states: dict[int, int] = {}
        self.pairs: dict[int, dict[int, int]] = defaultdict(dict)
        self.edges: dict[tuple[int, int], int] = {}
        # By state: the level of V, its error, whether it is free, and the level of any untried action.
        self.values = np.empty((4, 0))
        # By pair: its state; its visits, the divisor of its mean, its bonus and the bonus's error.
        self.owners, self.counts = np.empty(0, dtype=int), np.empty((4, 0))
        # By transition: its pair and next state; the sums of g, s, g^2, gs and s^2, for gain g and shift s.
        self.ends, self.sums = np.empty((2, 0), dtype=int), np.empty((5, 0))
        self.estimates: tuple[np.ndarray, ...] = ()

    def state(self, state: int) -> int:
        if state not in self.states:
            self.states[state] = len(self.states)
            self.values = _grown(self.values, [self.untried.level, self.untried.error, 0, self.untried.level])
        return self.states[state]

    def pair(self, state: int, action: int, actions: int) -> int:
        row = self.pairs[state]
        if action not in row:
            row[action] = len(self.owners)
            self.owners, self.counts = _grown(self.owners, self.state(state)), _grown(self.counts, [0] * 4)
            if len(row) == actions:
                self.values[3, self.states[state]] = -math.inf
        return row[action]

    def edge(self, pair: int, next_state: int) -> int:
        if (pair, next_state) not in self.edges:
            self.edges[pair, next_state] = len(self.edges)
            self.ends, self.sums = _grown(self.ends, [pair, next_state]), _grown(self.sums, [0] * 5)
        return self.edges[pair, next_state]

    def means(self, by_edge: np.ndarray) -> np.ndarray:
        return np.bincount(self.ends[0], by_edge, len(self.owners)) / self.counts[1]


def _grown(table: np.ndarray, column: object) -> np.ndarray:
    return np.concatenate((table, np.array(column)[..., None]), axis=-1)


class _ValueIteration(Replay):
    def __init__(self, tuning: Tuning, actions: int) -> None:
        super().__init__(tuning, actions)
        self._stages: list[_Stage] = []
        self._episode: list[tuple] = []
        self._held_back: list[tuple] = []

    def tried(self, step: int, state: int) -> Mapping[int, Estimate]:
        if not self._stages or state not in self._stages[step].pairs:
            return {}
        stage, tried = self._stages[step], {}
        levels, errors, reads_free = stage.estimates
        for action, pair in stage.pairs[state].items():
            level, error, visits = levels.item(pair), errors.item(pair), int(stage.counts.item(0, pair))
            is_free = level + error < stage.cap
            is_backed_up = is_free and reads_free.item(pair) > 0
            tried[action] = Estimate(
                level, error, *self.tuning.q(level, error), visits, is_free, is_backed_up
            )
        return tried

    def observe(self, step: int, state: int, action: int, reward: float, next_state: int) -> None:
        tuning, steps = self.tuning, range(self.tuning.horizon)
        self._episode.append((step, state, action, reward, next_state if step < steps[-1] else 0))
        if step < steps[-1]:
            return
        if not self._stages:
            caps = (tuning.level(tuning.ceiling(step)) for step in range(tuning.horizon + 1))
            self._stages = [_Stage(self.untried(step), cap) for step, cap in enumerate(caps)]
        self._store(self._episode)
        self._episode = []
        for step in steps if tuning.rule.sweeps_forwards else reversed(steps):
            if self._stages[step].pairs:
                self._back_up(step)

    def _store(self, episode: list[tuple]) -> None:
        omission, summed = self.tuning.rule.omission, episode
        if omission:
            summed = self._held_back if omission.episode == "latest" else episode * bool(self._held_back)
            self._held_back = episode
        is_in_bonus_only = bool(omission and omission.counted_in == "bonus")
        for step, state, action, *_ in episode if omission and omission.counted_in else summed:
            stage = self._stages[step]
            pair = stage.pair(state, action, self._actions)
            visits = stage.counts.item(0, pair) + 1
            bonus = (0, 0) if self.tuning.uses_variance else self.tuning.bonus(step, visits)
            divisor = max(stage.counts.item(1, pair), 1) if is_in_bonus_only else visits
            stage.counts[:, pair] = visits, divisor, *bonus
        for step, state, action, reward, next_state in summed:
            stage, (gain, shift) = self._stages[step], self.tuning.gain_and_shift(reward)
            pair = stage.pairs[state][action]
            if is_in_bonus_only and pair in stage.ends[0]:
                stage.counts[1, pair] += 1
            edge = stage.edge(pair, self._stages[step + 1].state(next_state))
            stage.sums[:, edge] += gain, shift, gain * gain, gain * shift, shift * shift

    def _back_up(self, step: int) -> None:
        tuning, stage = self.tuning, self._stages[step]
        later, later_error, is_later_free, _ = self._stages[step + 1].values[:, stage.ends[1]]
        gains, shifts = stage.sums[:2]
        mean = stage.means(gains * later + shifts)
        visits, _, bonus, bonus_error = stage.counts
        if tuning.uses_variance:
            gains2, mixed, shifts2 = stage.sums[2:]
            squares = stage.means(gains2 * later**2 + 2 * mixed * later + shifts2)
            moments = np.array([visits, mean, squares, stage.means(gains2 * later_error**2)]).T.tolist()
            bonus, bonus_error = np.array([tuning.bonus(step, m[0], tuning.variances(*m)) for m in moments]).T
        raw = mean + bonus
        levels = np.minimum(raw, stage.cap)
        # Summing the samples one by one may round once for each.
        errors = stage.means(gains * later_error) + abs(mean) * (ULPS + visits) * tuning.epsilon + bonus_error
        errors = np.maximum(errors - (raw - levels), tuning.unit * abs(levels)) + tuning.offset_error
        stage.estimates = levels, errors, stage.means(is_later_free)

        values, value_errors, is_free, untried = stage.values
        values[:], value_errors[:] = untried, stage.untried.error
        np.maximum.at(values, stage.owners, levels)
        np.maximum.at(value_errors, stage.owners, errors)
        is_free[:] = (untried < values) & (values + value_errors < stage.cap)


class _QLearning(Replay):
    def __init__(self, tuning: Tuning, actions: int) -> None:
        super().__init__(tuning, actions)
        self._rows: dict[tuple[int, int], dict[int, Estimate]] = {}
        self._unclipped: dict[tuple[int, int, int], Estimate] = {}
        self._moments: dict[tuple[int, int, int], np.ndarray] = defaultdict(lambda: np.zeros(3))

    def tried(self, step: int, state: int) -> Mapping[int, Estimate]:
        return self._rows.get((step, state), {})

    def observe(self, step: int, state: int, action: int, reward: float, next_state: int) -> None:
        tuning, entry, row = self.tuning, (step, state, action), self._rows.setdefault((step, state), {})
        previous = self._unclipped.get(entry) or row.get(action) or self.untried(step)
        visits, (gain, shift) = previous.visits + 1, tuning.gain_and_shift(reward)
        choices = self.candidates(step + 1, self.tried(step + 1, next_state))
        later = max(choices)
        target, inherited = gain * later.level + shift, gain * max(choice.error for choice in choices)
        variances: Variances = (0,)
        if tuning.uses_variance:
            self._moments[entry] += target, target**2, inherited**2
            variances = tuning.variances(visits, *(self._moments[entry] / visits).tolist())
        rate, rate_error = tuning.rate(step, visits, variances)
        bonus, bonus_error = tuning.bonus(step, visits, variances)
        raw = (1 - rate) * previous.level + rate * (target + bonus)
        error = abs(1 - rate) * previous.error + rate * (inherited + bonus_error) + tuning.offset_error
        # `previous` counts in full, because G += rate * (target - G) rounds at its size even when rate is 1.
        error += tuning.unit * (abs(previous.level) + rate * abs(target))
        error += rate_error * abs(target + bonus - previous.level)
        if not tuning.rule.variant.averages_clipped:
            self._unclipped[entry] = previous._replace(level=raw, error=error, visits=visits)
        cap = tuning.level(tuning.ceiling(step))
        level = min(raw, cap)
        error = max(error - (raw - level), tuning.unit * abs(level) + tuning.offset_error)
        is_free = level + error < cap
        row[action] = Estimate(
            level, error, *tuning.q(level, error), visits, is_free, is_free and later.is_free
        )
