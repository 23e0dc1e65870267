"""The rule that a run is held to: an agent, the differences its author declares, and any suspected fault."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from typing import Literal, NamedTuple, TypeAlias

from rsverify.agents import Spec, Variant
from rsverify.agents.formulas import formula
from rsverify.agents.variants import Tuned, variant_named
from rsverify.arithmetic import Exact, rational
from rsverify.arithmetic.multiprecision import mpmath_numbers
from rsverify.conformance.user_code import Failure, call
from rsverify.errors import InputError

Precision: TypeAlias = Literal["float64", "float32"]
LogFactor: TypeAlias = str | Callable[[Spec], float]
Side: TypeAlias = Literal["positive", "negative", "zero"]

EPSILONS = {"float64": 2.0**-52, "float32": 2.0**-23}
# numpy.isclose's default, with which many agents collect the tied actions.
TIE_TOLERANCE = 1e-5
SIGNS: dict[Side, int] = {"positive": 1, "negative": -1, "zero": 0}
_MAX_BONUS_CONSTANT = 10**12


class Omission(NamedTuple):
    """An episode that is missing from the sum of targets, though N may still count it."""

    episode: Literal["first", "latest"]
    counted_in: Literal["bonus", "bonus and mean"] | None = None


def steps_left(horizon: int, step: int) -> int:
    return horizon - step


@dataclass(frozen=True, kw_only=True)
class Rule:
    variant: Variant
    precision: Precision = "float64"
    log_factor: Callable[[Spec], float] | None = None
    beta_factor: int = 1
    """-1 for code in which beta > 0 avoids risk, and 0 for code that ignores beta."""
    tie_tolerance: float = TIE_TOLERANCE

    # The rest are set only to try out a known fault.
    fixed_constant: float | None = None
    bonus_scale: Callable[[Spec], float] | None = None
    bonus_span: Callable[[int, int], int] | None = None
    bonus_visits: Callable[[float], float] | None = None
    ceiling: Callable[[int, int], float] = steps_left
    start: Callable[[int, int], float] | None = None
    learning_rate: Callable[[int, int], float] | None = None
    sweeps_forwards: bool = False
    omission: Omission | None = None

    def beta(self, spec: Spec) -> float:
        return self.beta_factor * float(spec.beta) or 0.0

    def as_declared(self, spec: Spec) -> Spec:
        """`spec` in our conventions."""
        constant = spec.bonus_constant if self.fixed_constant is None else self.fixed_constant
        return replace(spec, beta=self.beta(spec), bonus_constant=constant)

    def with_log_factor(self, tuned: Tuned, spec: Spec) -> Tuned:
        if self.log_factor is None:
            return tuned
        return replace(tuned, iota=tuned.number(Fraction(self.log_factor(spec))))


def declared_rule(
    variant: str | Variant,
    *,
    precision: Precision,
    log_factor: LogFactor | None,
    opposite_beta: bool,
    tie_tolerance: Exact,
) -> Rule:
    slack = rational(tie_tolerance, "the tie tolerance")
    if not 0 <= slack <= 0.001:
        raise InputError(f"the tie tolerance is {tie_tolerance}; it must lie between 0 and 0.001")
    return Rule(
        variant=variant_named(variant),
        precision=known_precision(precision),
        log_factor=None if log_factor is None else log_factor_function(log_factor),
        beta_factor=-1 if opposite_beta else 1,
        tie_tolerance=float(slack),
    )


def known_precision(precision: Precision) -> Precision:
    if not isinstance(precision, str) or precision not in EPSILONS:
        raise InputError(f"the precision is {precision!r}; pass {' or '.join(map(repr, EPSILONS))}")
    return precision


def signs(only: Side | None) -> tuple[int, ...]:
    if only not in (None, *SIGNS):
        raise InputError(
            f"only is {only!r}; pass 'positive' or 'negative' to keep one sign of beta, "
            "or 'zero' for risk-neutral code"
        )
    return (1, -1) if only is None else (SIGNS[only],)


def side_of(beta: float | Fraction) -> Side:
    return "positive" if beta > 0 else "negative" if beta < 0 else "zero"


def side_text(side: Side) -> str:
    return f"beta {'=><'[SIGNS[side]]} 0"


def checked_constant(bonus_constant: Exact) -> Fraction:
    constant = rational(bonus_constant, "the bonus constant")
    if not 0 <= constant <= _MAX_BONUS_CONSTANT:
        raise InputError(f"the bonus constant is {bonus_constant}; it must lie between 0 and 1e12")
    return constant


def log_factor_function(factor: LogFactor) -> Callable[[Spec], float]:
    """`factor` as a function that gives a positive number or says why it cannot."""
    function = factor if callable(factor) else _formula_function(str(factor))

    def value(spec: Spec) -> float:
        try:
            found = call("it", lambda: float(function(spec)))
        except Failure as failure:
            raise InputError(f"the logarithmic factor {factor!r} cannot be evaluated: {failure}") from None
        if not 0 < found < math.inf:
            raise InputError(f"the logarithmic factor {factor!r} comes to {found}; it must be positive")
        return found

    return value


@lru_cache(maxsize=64)
def _formula_function(text: str) -> Callable[[Spec], float]:
    parsed = formula(text, "logarithmic factor", ("S", "A", "H", "K", "T", "delta"))

    @lru_cache(maxsize=64)
    def value(spec: Spec) -> float:
        sizes = {"S": spec.states, "A": spec.actions, "H": spec.horizon, "K": spec.episodes}
        given = sizes | {"T": spec.episodes * spec.horizon, "delta": spec.delta}
        found = parsed.at({name: mpmath_numbers(20)(rational(size)) for name, size in given.items()})
        return math.nan if found is None else float(found)

    return value
