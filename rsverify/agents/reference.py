"""The reference agents: tables and loops around the pure rules."""

from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import TypeAlias

from rsverify.agents import rules
from rsverify.agents.protocol import Spec
from rsverify.agents.variants import Variant, variant_named
from rsverify.arithmetic import Exact, Number, log, rational
from rsverify.arithmetic.exact import whole_number
from rsverify.arithmetic.multiprecision import guard_digits, mpmath_numbers

Available: TypeAlias = Callable[[int, int], Sequence[int]]


def reference_agent(
    variant: str | Variant, spec: Spec, *, digits: int = 30, available: Available | None = None
) -> "ReferenceAgent":
    """A fresh mpmath agent. Pass `available=mdp.available` if states differ in their actions."""
    variant = variant_named(variant)
    kind = _ValueIteration if variant.replans else _QLearning
    return kind(variant, spec, whole_number(digits, "digits"), available or (lambda *_: range(spec.actions)))


class ReferenceAgent(ABC):
    """An agent that can be watched. Between episodes its tables are those it will play the next one with."""

    def __init__(self, variant: Variant, spec: Spec, digits: int, available: Available) -> None:
        self.variant, self.spec, self._available = variant, spec, available
        self._number = mpmath_numbers(digits + guard_digits(rational(spec.beta), spec.horizon))
        self.tuned = variant.tuned(spec, self._number)
        self._beta = self._number(rational(spec.beta))
        # At beta = 0 the tables hold Q itself, which the rules order as they do G for beta > 0.
        self._sign = self._beta or 1
        self._caps = [self._encoded(spec.horizon - step) for step in range(spec.horizon + 1)]
        self._estimates = [
            [[self._encoded(self.tuned.start(step))] * spec.actions for _ in range(spec.states)]
            for step in range(spec.horizon)
        ]
        self._visits: Counter[tuple[int, int, int]] = Counter()

    def act(self, step: int, state: int) -> int:
        """The first greedy action."""
        value, row = self._value(step, state), self._current()[step][state]
        return next(action for action in self._available(step, state) if row[action] == value)

    def observe(self, step: int, state: int, action: int, reward: Exact, next_state: int) -> None:
        self._visits[step, state, action] += 1
        self._learn((step, state, action), rational(reward, "the reward"), next_state)

    def q_value(self, step: int, state: int, action: int) -> Number:
        # log(exp(beta n)) / beta is rarely n, which would break ties at the cap.
        if self.is_clipped(step, state, action):
            return self._number(self.spec.horizon - step)
        estimate = self._estimates[step][state][action]
        return log(estimate) / self._beta if self._beta else estimate

    def q_values(self) -> list[list[list[Number]]]:
        """Q by step, state and action."""
        return [
            [
                [self.q_value(step, state, action) for action in range(len(row))]
                for state, row in enumerate(table)
            ]
            for step, table in enumerate(self._estimates)
        ]

    def policy(self) -> list[list[int]]:
        """The greedy action by step and state."""
        return [
            [self.act(step, state) for state in range(self.spec.states)] for step in range(self.spec.horizon)
        ]

    def is_clipped(self, step: int, state: int, action: int) -> bool:
        """Whether Q sits at its cap, the number of steps left."""
        return bool(self._current()[step][state][action] == self._caps[step])

    def visits(self, step: int, state: int, action: int) -> int:
        return self._visits[step, state, action]

    def _current(self) -> list[list[list[Number]]]:
        return self._estimates

    def _value(self, step: int, state: int) -> Number:
        if step == self.spec.horizon:
            return self._caps[step]
        row = self._current()[step][state]
        return rules.best(self._sign, [row[action] for action in self._available(step, state)])

    def _encoded(self, q_value: int) -> Number:
        return rules.cap(self._beta, q_value) if self._beta else self._number(q_value)

    def _target(self, reward: Number, next_value: Number) -> Number:
        return rules.target(self._beta, reward, next_value) if self._beta else reward + next_value

    @abstractmethod
    def _learn(self, entry: tuple[int, int, int], reward: Fraction, next_state: int) -> None: ...


class _ValueIteration(ReferenceAgent):
    """RSVI and RSVI2. Counts of (reward, next state) stand for the data set."""

    def __init__(self, variant: Variant, spec: Spec, digits: int, available: Available) -> None:
        super().__init__(variant, spec, digits, available)
        self._seen: list[dict[tuple[int, int], Counter]] = [defaultdict(Counter) for _ in range(spec.horizon)]
        self._episode: list[tuple] = []
        self._is_stale = False

    def _learn(self, entry: tuple[int, int, int], reward: Fraction, next_state: int) -> None:
        self._episode.append((*entry, self._number(reward), next_state))
        if entry[0] == self.spec.horizon - 1:
            for step, state, action, *outcome in self._episode:
                self._seen[step][state, action][tuple(outcome)] += 1
            self._episode, self._is_stale = [], True

    def _current(self) -> list[list[list[Number]]]:
        """Planning waits for a reader, so that feeding in a long history plans once."""
        if self._is_stale:
            self._is_stale = False
            self._replan()
        return self._estimates

    def _replan(self) -> None:
        sign, uses_variance = self._sign, self.variant.uses_variance
        for step in reversed(range(self.spec.horizon)):
            values = [self._value(step + 1, state) for state in range(self.spec.states)]
            for (state, action), seen in self._seen[step].items():
                visits = seen.total()
                targets = [(count, self._target(reward, values[to])) for (reward, to), count in seen.items()]
                mean = rules.sample_mean(targets, visits)
                variance = rules.sample_variance(targets, mean, visits) if uses_variance else 0
                estimate = rules.optimistic(sign, mean, self.tuned.bonus(step, visits, variance))
                self._estimates[step][state][action] = rules.clip(sign, estimate, self._caps[step])


class _QLearning(ReferenceAgent):
    """RSQ, RSQ2 and their repairs."""

    def __init__(self, variant: Variant, spec: Spec, digits: int, available: Available) -> None:
        super().__init__(variant, spec, digits, available)
        self._unclipped: dict[tuple[int, int, int], Number] = {}
        self._moments: dict[tuple[int, int, int], tuple[Number, Number]] = {}
        self._uses_variance = variant.uses_variance

    def accumulator(self, step: int, state: int, action: int) -> Number:
        """The exponential value before it is clipped."""
        return self._unclipped.get((step, state, action), self._estimates[step][state][action])

    def _learn(self, entry: tuple[int, int, int], reward: Fraction, next_state: int) -> None:
        step, state, action = entry
        sign, visits, previous = self._sign, self._visits[entry], self._estimates[step][state][action]
        if not self.variant.averages_clipped:
            previous = self._unclipped.get(entry, previous)
        target = self._target(self._number(reward), self._value(step + 1, next_state))
        variance = self._variance_with(entry, target) if self._uses_variance else 0
        rate, bonus = self.tuned.rate(step, visits, variance), self.tuned.bonus(step, visits, variance)
        average = rules.moving_average(previous, target, rate)
        self._unclipped[entry] = rules.optimistic(sign, average, rate * bonus)
        self._estimates[step][state][action] = rules.clip(sign, self._unclipped[entry], self._caps[step])

    def _variance_with(self, entry: tuple[int, int, int], target: Number) -> Number:
        """Welford's update, over the targets as they were when each was seen."""
        visits, (mean, squares) = self._visits[entry], self._moments.get(entry, (0, 0))
        squares += (target - mean) ** 2 * (visits - 1) / visits
        self._moments[entry] = mean + (target - mean) / visits, squares
        return squares / visits
