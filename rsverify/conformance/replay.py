"""Follow someone else's transitions in floats, with a running bound on rounding error.

The mpmath reference is too slow for a million steps or for trying out dozens of faults, so this screens for
it. The tables hold G = exp(beta Q) and a bound on how far two faithful float implementations can differ
in G. Each update adds rounding in proportion to its operands and inherits the error of what it reads.
"""

import math
from abc import ABC, abstractmethod

import numpy as np

from rsverify.agents import Spec
from rsverify.conformance.rule import EPSILONS, Rule

# Units in the last place granted to one update: about a dozen operations, here and in the agent.
_ULPS = 16
# Down to this beta H, an agent may keep G - 1, which rounds at the size of 1 however small G is.
_LOWEST_OFFSET_EXPONENT = -10


def replay(rule: Rule, spec: Spec) -> "Replay":
    return (_ValueIteration if rule.variant.replans else _QLearning)(rule, spec)


class Replay(ABC):
    def __init__(self, rule: Rule, spec: Spec) -> None:
        self.rule, self.horizon, self.beta = rule, spec.horizon, rule.beta(spec)
        self._best = max if self.beta > 0 else min
        variant, steps = rule.variant, range(spec.horizon)
        # An agent that stores Q and not G rounds the exponent, which costs a factor of |beta| H.
        self._epsilon = EPSILONS[rule.precision] * (1 + abs(self.beta) * spec.horizon)
        may_be_offset = _LOWEST_OFFSET_EXPONENT <= self.beta * spec.horizon < 0
        self._offset_error = _ULPS / 4 * EPSILONS[rule.precision] * may_be_offset
        self.caps = [math.exp(self.beta * rule.ceiling(spec.horizon, step)) for step in steps]
        at_zero = variant.starts_at_zero_if_averse and self.beta < 0
        starts = [0 if at_zero else rule.start(spec.horizon, step) for step in steps]
        shape = (spec.horizon, spec.states, spec.actions)
        self.estimates = np.exp(self.beta * np.array(starts))[:, None, None] * np.ones(shape)
        self.errors = _ULPS * self._epsilon * self.estimates + self._offset_error
        self.visits = np.zeros(shape, dtype=np.int64)

        size = spec.states if variant.replans else spec.horizon
        width = rule.bonus_constant(spec) * math.sqrt(size * rule.printed_log_factor(spec))
        span = rule.bonus_span or (lambda horizon, step: horizon - step * variant.bonus_decays)
        exponents = [self.beta * span(spec.horizon, step) for step in steps]
        # expm1 has the sign of beta, which is the direction in which the bonus moves G.
        self._first_bonus = [width * math.expm1(exponent) for exponent in exponents]
        self._bonus_operand = [abs(width) * max(1, math.exp(exponent)) for exponent in exponents]

    def observe(self, step: int, state: int, action: int, reward: float, next_state: int) -> None:
        entry = step, state, action
        self.visits[entry] += 1
        self._learn(entry, math.exp(self.beta * reward), next_state)

    @abstractmethod
    def _learn(self, entry: tuple[int, int, int], gain: float, next_state: int) -> None: ...


class _ValueIteration(Replay):
    def __init__(self, rule: Rule, spec: Spec) -> None:
        super().__init__(rule, spec)
        shape = self.estimates.shape
        self._gains = np.zeros((*shape, spec.states))
        self._shares, self._limits = np.zeros(shape), self.estimates.copy()
        # An unvisited pair has no gains, so a "bonus" equal to its start keeps it there.
        self._bonuses = self.estimates.copy()
        self._rounding, self._bonus_errors = np.zeros(shape), np.zeros(shape)
        self._values = np.zeros((spec.horizon + 1, spec.states, 2))
        self._values[:-1, :, 0], self._values[-1, :, 0] = self.estimates[:, :, 0], 1
        self._episode: list[tuple] = []
        self._held_back: list[tuple] = []

    def _learn(self, entry: tuple[int, int, int], gain: float, next_state: int) -> None:
        self._episode.append((entry, gain, next_state, int(self.visits[entry])))
        if entry[0] < self.horizon - 1:
            return
        if self.rule.drops_latest_episode:
            self._episode, self._held_back = self._held_back, self._episode
        for sample in self._episode:
            self._record(*sample)
        self._episode = []
        steps = range(self.horizon)
        for step in steps if self.rule.sweeps_forwards else reversed(steps):
            self._back_up(step)

    def _record(self, entry: tuple[int, int, int], gain: float, next_state: int, visits: int) -> None:
        decay = self.rule.bonus_decay(visits)
        self._gains[entry][next_state] += gain
        self._shares[entry], self._limits[entry] = 1 / visits, self.caps[entry[0]]
        self._bonuses[entry] = self._first_bonus[entry[0]] * decay
        # Summing the samples one by one may round once for each.
        self._rounding[entry] = (_ULPS + visits) * self._epsilon
        self._bonus_errors[entry] = _ULPS * self._epsilon * self._bonus_operand[entry[0]] * decay

    def _back_up(self, step: int) -> None:
        cap, seeks = self._limits[step], self.beta > 0
        sums = self._gains[step] @ self._values[step + 1]
        mean, inherited = sums[..., 0] * self._shares[step], sums[..., 1] * self._shares[step]
        raw = mean + self._bonuses[step]
        estimates = (np.minimum if seeks else np.maximum)(raw, cap, out=self.estimates[step])
        errors = inherited + mean * self._rounding[step] + self._bonus_errors[step] - abs(raw - estimates)
        errors = np.maximum(errors, _ULPS * self._epsilon * estimates, out=self.errors[step])
        errors += self._offset_error
        self._values[step, :, 0] = estimates.max(1) if seeks else estimates.min(1)
        self._values[step, :, 1] = errors.max(1)


class _QLearning(Replay):
    def __init__(self, rule: Rule, spec: Spec) -> None:
        super().__init__(rule, spec)
        shares_tables = rule.variant.averages_clipped
        self._averages = self.estimates if shares_tables else self.estimates.copy()
        self._average_errors = self.errors if shares_tables else self.errors.copy()

    def _learn(self, entry: tuple[int, int, int], gain: float, next_state: int) -> None:
        step, visits = entry[0], self.visits.item(entry)
        target, inherited = gain, 0.0
        if step + 1 < self.horizon:
            target *= self._best(self.estimates[step + 1, next_state].tolist())
            inherited = gain * max(self.errors[step + 1, next_state].tolist())
        rate, decay = self.rule.learning_rate(self.horizon, visits), self.rule.bonus_decay(visits)
        previous, unit = self._averages.item(entry), _ULPS * self._epsilon
        raw = (1 - rate) * previous + rate * (target + self._first_bonus[step] * decay)
        error = abs(1 - rate) * self._average_errors.item(entry) + rate * inherited
        # `previous` counts in full, because G += rate * (target - G) rounds at its size even when rate is 1.
        error += unit * (abs(previous) + rate * (target + self._bonus_operand[step] * decay))
        error += self._offset_error
        self._averages[entry], self._average_errors[entry] = raw, error
        estimate = min(raw, self.caps[step]) if self.beta > 0 else max(raw, self.caps[step])
        self.estimates[entry] = estimate
        self.errors[entry] = max(error - abs(raw - estimate), unit * estimate + self._offset_error)
