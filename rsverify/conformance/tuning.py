"""A rule at one spec, in floats.

Estimates are held as levels, which rise with Q whatever beta is: exp(beta Q) for beta > 0, -exp(beta Q) for
beta < 0, and Q itself at beta = 0. So the bonus is always added, and the clip is always a minimum.
"""

import math
import operator
from collections.abc import Callable, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from typing import TypeAlias

from rsverify.agents import Spec, Variant, rules
from rsverify.arithmetic.multiprecision import guard_digits, mpmath_numbers
from rsverify.conformance.rule import EPSILONS, Rule
from rsverify.terms import Term

Variances: TypeAlias = tuple[float, ...]
"""The variance of an entry's targets, and then the least and greatest that rounding could make of it."""

# Units in the last place granted to one update: about a dozen operations, here and in the agent.
ULPS = 16
# Down to this beta H, an agent may keep G - 1, which rounds at the size of 1 however small G is.
_LOWEST_OFFSET_EXPONENT = -10
_REMEMBERED = 256
_LARGEST = 1e300
_OPERATIONS: dict[str, Callable[..., float]] = {
    **{name: getattr(math, name) for name in ("exp", "expm1", "log", "log1p", "sqrt", "pow")},
    **{"add": lambda *terms: sum(terms), "mul": lambda *factors: math.prod(factors)},
    **{"neg": operator.neg, "div": operator.truediv, "abs": abs, "min": min, "max": max},
}
# The search for an explanation tries thousands of rules at the same few specs.
_tuned = lru_cache(_REMEMBERED)(Variant.tuned)


class Tuning:
    def __init__(self, rule: Rule, spec: Spec) -> None:
        self.rule, self.horizon, self.beta = rule, spec.horizon, rule.beta(spec)
        self.uses_variance = rule.variant.uses_variance
        self._sign, self._scale = (
            (-1 if self.beta < 0 else 1),
            rule.bonus_scale(spec) if rule.bonus_scale else 1,
        )
        # An agent that stores Q and not G rounds the exponent, which costs a factor of |beta| H.
        self.epsilon = EPSILONS[rule.precision] * (1 + abs(self.beta) * spec.horizon)
        self.unit = ULPS * self.epsilon
        may_be_offset = _LOWEST_OFFSET_EXPONENT <= self.beta * spec.horizon <= 0
        self.offset_error = ULPS / 4 * EPSILONS[rule.precision] * may_be_offset

        number = mpmath_numbers(15 + guard_digits(Fraction(self.beta), spec.horizon))
        self._tuned = rule.with_log_factor(_tuned(rule.variant, rule.as_declared(spec), number), spec)
        self._first_bonus = lru_cache(_REMEMBERED)(lambda step: float(self._tuned.bonus(step, 1)))
        self._formulas = {part: _in_floats(each.term) for part, each in rule.variant.formulas().items()}
        self._values = (
            {name: float(x) for name, x in self._tuned.at_step(0).items()} if self._formulas else {}
        )

    def level(self, q: float) -> float:
        return self._sign * math.exp(self.beta * q) if self.beta else q

    def q(self, level: float, error: float) -> tuple[float, float]:
        """Q at a level, and the error that it has from the level's."""
        if not self.beta:
            return level, error
        size = self._sign * level
        q_error = -math.log1p(-error / size) / abs(self.beta) if error < size else math.inf
        return math.log(size) / self.beta, q_error

    def gain_and_shift(self, reward: float) -> tuple[float, float]:
        """The target of an update is the gain times the next level, plus the shift."""
        return (math.exp(self.beta * reward), 0.0) if self.beta else (1.0, reward)

    def start(self, step: int) -> float:
        return self.rule.start(self.horizon, step) if self.rule.start else self._tuned.start(step)

    def ceiling(self, step: int) -> float:
        return self.rule.ceiling(self.horizon, step)

    def bonus(self, step: int, visits: float, variances: Variances = (0,)) -> tuple[float, float]:
        """The bonus, and a bound on its error."""
        rule = self.rule
        if rule.bonus_span:
            step = self.horizon - rule.bonus_span(self.horizon, step)
        if rule.bonus_visits:
            visits = rule.bonus_visits(visits)
        if rule.variant.bonus is None:
            bonus, error = self._first_bonus(step) / math.sqrt(visits), 0.0
        else:
            bonus, error = self._spread("bonus", step, visits, variances)
        # exp(beta n) - 1 rounds at the size of its larger term.
        cancellation = -math.expm1(-abs(self.beta) * (self.horizon - step)) or 1
        return self._scale * bonus, abs(self._scale) * (error + self.unit * bonus / cancellation)

    def rate(self, step: int, visits: int, variances: Variances) -> tuple[float, float]:
        """The learning rate, and the error that it has from the variance."""
        if self.rule.learning_rate:
            return self.rule.learning_rate(self.horizon, visits), 0.0
        if self.rule.variant.rate is None:
            return float(rules.learning_rate(self.horizon, visits)), 0.0
        return self._spread("rate", step, visits, variances)

    def variances(self, visits: int, mean: float, mean_square: float, square_error: float) -> Variances:
        """From the means of the targets, of their squares and of their squared errors."""
        variance, drift = max(mean_square - mean**2, 0), math.sqrt(square_error)
        # An agent may subtract the squared mean, as this does, and round at the size of the mean square.
        rounding = 2 * (ULPS + visits) * self.epsilon * mean_square
        least = max(math.sqrt(max(variance - rounding, 0)) - drift, 0) ** 2
        return variance, least, (math.sqrt(variance + rounding) + drift) ** 2

    def _spread(self, part: str, step: int, visits: float, variances: Variances) -> tuple[float, float]:
        value, *ends = (self._computed(part, step, visits, variance) for variance in variances)
        return value, max((abs(end - value) for end in ends), default=0.0)

    def _computed(self, part: str, step: int, visits: float, variance: float) -> float:
        self._values.update(n=visits, variance=variance, steps_left=self.horizon - step)
        with suppress(ValueError, ArithmeticError, KeyError):
            value = self._formulas[part](self._values)
            if 0 <= value < (1 if part == "rate" else math.inf):
                return value
        # mpmath is far slower, but has every operation and says what is wrong with a formula.
        return min(float(getattr(self._tuned, part)(step, visits, variance)), _LARGEST)


def _in_floats(term: Term) -> Callable[[Mapping[str, float]], float]:
    """`term` as a function, which raises KeyError at an uncommon operation."""
    if term.op == "var":
        return operator.itemgetter(term.args[0])
    if term.op == "num":
        return lambda values: float(term.args[0])
    operands = [_in_floats(each) for each in term.args if isinstance(each, Term)]
    return lambda values: _OPERATIONS[term.op](*[operand(values) for operand in operands])
