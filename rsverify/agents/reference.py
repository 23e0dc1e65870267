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
    variant = variant_named(variant) if isinstance(variant, str) else variant
    kind = _ValueIteration if variant.replans else _QLearning
    return kind(variant, spec, whole_number(digits, "digits"), available or (lambda *_: range(spec.actions)))


class ReferenceAgent(ABC):
    """An agent that can be watched. Between episodes its tables are those it will play the next one with."""

    def __init__(self, variant: Variant, spec: Spec, digits: int, available: Available) -> None:
        self.variant, self.spec, self._available = variant, spec, available
        self._number = mpmath_numbers(digits + guard_digits(rational(spec.beta), spec.horizon))
        self._beta = self._number(rational(spec.beta))
        self._constant = self._number(rational(spec.bonus_constant))
        self._log_term = rules.log_term(
            multiplier=variant.log_multiplier,
            pairs=spec.states * spec.actions,
            total_steps=spec.episodes * spec.horizon,
            delta=self._number(rational(spec.delta)),
        )
        self._caps = [rules.cap(self._beta, spec.horizon - step) for step in range(spec.horizon + 1)]
        starts_at_zero = variant.starts_at_zero_if_averse and self._beta < 0
        self._estimates = [
            [[self._number(1) if starts_at_zero else cap] * spec.actions for _ in range(spec.states)]
            for cap in self._caps[:-1]
        ]
        self._visits: Counter[tuple[int, int, int]] = Counter()

    def act(self, step: int, state: int) -> int:
        """The first greedy action."""
        value, row = self._value(step, state), self._estimates[step][state]
        return next(action for action in self._available(step, state) if row[action] == value)

    def observe(self, step: int, state: int, action: int, reward: Exact, next_state: int) -> None:
        self._visits[step, state, action] += 1
        self._learn((step, state, action), rational(reward, "the reward"), next_state)

    def q_value(self, step: int, state: int, action: int) -> Number:
        # log(exp(beta n)) / beta is rarely n, which would break ties at the cap.
        if self.is_clipped(step, state, action):
            return self._number(self.spec.horizon - step)
        return log(self._estimates[step][state][action]) / self._beta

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
        return bool(self._estimates[step][state][action] == self._caps[step])

    def visits(self, step: int, state: int, action: int) -> int:
        return self._visits[step, state, action]

    def _value(self, step: int, state: int) -> Number:
        if step == self.spec.horizon:
            return self._caps[step]
        row = self._estimates[step][state]
        return rules.best(self._beta, [row[action] for action in self._available(step, state)])

    def _bonus(self, step: int, visits: int) -> Number:
        spec = self.spec
        return rules.bonus(
            self._beta,
            constant=self._constant,
            span=spec.horizon - step if self.variant.bonus_decays else spec.horizon,
            size=spec.states if self.variant.replans else spec.horizon,
            log_term=self._log_term,
            visits=visits,
        )

    @abstractmethod
    def _learn(self, entry: tuple[int, int, int], reward: Fraction, next_state: int) -> None: ...


class _ValueIteration(ReferenceAgent):
    """RSVI and RSVI2. Counts of (reward, next state) stand for the data set."""

    def __init__(self, variant: Variant, spec: Spec, digits: int, available: Available) -> None:
        super().__init__(variant, spec, digits, available)
        self._seen: list[dict[tuple[int, int], Counter]] = [defaultdict(Counter) for _ in range(spec.horizon)]

    def _learn(self, entry: tuple[int, int, int], reward: Fraction, next_state: int) -> None:
        step, state, action = entry
        self._seen[step][state, action][self._number(reward), next_state] += 1
        if step == self.spec.horizon - 1:
            self._replan()

    def _replan(self) -> None:
        beta = self._beta
        for step in reversed(range(self.spec.horizon)):
            values = [self._value(step + 1, state) for state in range(self.spec.states)]
            for (state, action), seen in self._seen[step].items():
                visits = self._visits[step, state, action]
                targets = [
                    (count, rules.target(beta, reward, values[to])) for (reward, to), count in seen.items()
                ]
                estimate = rules.optimistic(
                    beta, rules.sample_mean(targets, visits), self._bonus(step, visits)
                )
                self._estimates[step][state][action] = rules.clip(beta, estimate, self._caps[step])


class _QLearning(ReferenceAgent):
    """RSQ, RSQ2 and their repairs."""

    def __init__(self, variant: Variant, spec: Spec, digits: int, available: Available) -> None:
        super().__init__(variant, spec, digits, available)
        self._unclipped: dict[tuple[int, int, int], Number] = {}

    def _learn(self, entry: tuple[int, int, int], reward: Fraction, next_state: int) -> None:
        step, state, action = entry
        beta, visits, previous = self._beta, self._visits[entry], self._estimates[step][state][action]
        if not self.variant.averages_clipped:
            previous = self._unclipped.get(entry, previous)
        rate = rules.learning_rate(self._number(self.spec.horizon), visits)
        target = rules.target(beta, self._number(reward), self._value(step + 1, next_state))
        average = rules.moving_average(previous, target, rate)
        self._unclipped[entry] = rules.optimistic(beta, average, rate * self._bonus(step, visits))
        self._estimates[step][state][action] = rules.clip(beta, self._unclipped[entry], self._caps[step])
