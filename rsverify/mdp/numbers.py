"""Probabilities and rewards: read exactly, kept to a size that can be written and read again."""

import math
import re
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import lru_cache

from rsverify.arithmetic import Ball
from rsverify.arithmetic.digits import decimal_text
from rsverify.arithmetic.exact import MAX_DIGITS, Exact, exact_text, rational
from rsverify.errors import InputError, LimitError
from rsverify.mdp.limits import MAX_FRACTION_DIGITS

ROW_SUM_TOLERANCE = Fraction(1, 100_000)

_LARGEST = 10**MAX_FRACTION_DIGITS
_UNWIELDY = 10**300
_LONG_FRACTION = re.compile(
    rf"(-?\d{{1,{MAX_FRACTION_DIGITS}}})/([1-9]\d{{0,{MAX_FRACTION_DIGITS - 1}}})", re.ASCII
)
# Real files repeat a few values many times.
_remembered = lru_cache(maxsize=4096, typed=True)(rational)


def number(value: Exact, name: str) -> Fraction:
    """Like `rational`, but also reads the long fractions that renormalising can make."""
    if isinstance(value, str) and len(value) > MAX_DIGITS and (match := _LONG_FRACTION.fullmatch(value)):
        return Fraction(int(match[1]), int(match[2]))
    exact = _remembered(value, name) if isinstance(value, str | int | float) else rational(value, name)
    if exact.denominator >= _LARGEST or abs(exact.numerator) >= _LARGEST:
        raise LimitError(f"{name} is a fraction past the limit of {MAX_FRACTION_DIGITS:,} digits")
    return exact


def number_text(value: Fraction) -> str:
    """Text that `number` reads back exactly."""
    if max(abs(value.numerator), value.denominator) < _UNWIELDY:
        return exact_text(value)
    return f"{value.numerator}/{value.denominator}"


def distribution(values: Sequence[Exact]) -> tuple[list[Fraction], Fraction]:
    """Probabilities that sum to exactly 1, and how far the given ones were from doing so."""
    # The simplest rationals near arbitrary floats share no factor, so their sum would grow by eight digits a
    # term. The floats' shortest decimals are as near, and do share one.
    decimals = (str(value) if _is_float(value) else value for value in values)
    read = _with_common_denominator(values, _UNWIELDY) or _with_common_denominator(decimals, _LARGEST // 2)
    if read is None:
        raise LimitError(
            f"the probabilities' common denominator is past the limit of {MAX_FRACTION_DIGITS:,} digits; "
            "round them to decimals"
        )
    weights, common = read
    counts = [weight.numerator * (common // weight.denominator) for weight in weights]
    if min(counts, default=0) < 0:
        raise InputError(f"the probability {short_text(min(weights))} is negative")
    total = sum(counts)
    if total == common:
        return weights, Fraction(0)
    error = abs(Fraction(total, common) - 1)
    if error > ROW_SUM_TOLERANCE:
        shown = short_text(Fraction(total, common))
        raise InputError(f"the probabilities sum to {shown}, not 1{_likely_cause(Fraction(total, common))}")
    return [Fraction(count, total) for count in counts], error


def short_text(value: Fraction, digits: int = 10) -> str:
    """A number for a message, whatever its size."""
    return decimal_text(Ball(value).raw, digits, least_plain_power=-4)


def _is_float(value: Exact) -> bool:
    return isinstance(value, float) or getattr(getattr(value, "dtype", None), "kind", "") == "f"


def _with_common_denominator(values: Iterable[Exact], limit: int) -> tuple[list[Fraction], int] | None:
    weights, common = [], 1
    for value in values:
        weights.append(number(value, "a probability"))
        common = math.lcm(common, weights[-1].denominator)
        if common > limit:
            return None
    return weights, common


def _likely_cause(total: Fraction) -> str:
    if total == 100:
        return "; write percentages as 0.25 or 25%"
    if total > 1 and total.denominator == 1:
        return "; are rows repeated, or several steps or models listed with no step or idoutcome column?"
    if abs(total - 1) < Fraction(1, 50):
        return "; if they were rounded, give more digits or fractions such as 1/3"
    return ""
