"""Shorten a counterexample's numbers for as long as it stays a counterexample."""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction

from rsverify.arithmetic.exact import simplest_between
from rsverify.kernel.forms import Atom

Values = dict[Atom, Fraction]

_DIGITS = (*range(16), 20, 30, 50, 100, 200)
_ROUND = [sign * Fraction(10) ** k * m for k in range(-12, 13) for sign in (1, -1) for m in (1, 2, 5)]


def _length(value: Fraction) -> float:
    """Roughly the digits needed to write it, with trailing zeros counting for little."""
    parts = [str(abs(part)) for part in value.as_integer_ratio()]
    sizes = (
        math.log10(1 + int(part.rstrip("0") or 0)) + (len(part) - len(part.rstrip("0") or "0")) / 2
        for part in parts
    )
    return sum(sizes) + (value < 0) / 100


def total_length(values: Values) -> float:
    return sum(map(_length, values.values()))


def simplest(values: Values, still_fails: Callable[[Values], bool]) -> Values:
    for _ in range(3):
        before = values
        values = _best(values, _together(values), still_fails)
        for x in before:
            values = _best(values, ({**values, x: value} for value in _alternatives(values[x])), still_fails)
        if values is before:
            break
    return values


def _best(values: Values, options: Iterator[Values], still_fails: Callable[[Values], bool]) -> Values:
    limit = total_length(values)
    scored = {tuple(option.values()): option for option in options}
    shorter = sorted((option for option in scored.values() if total_length(option) < limit), key=total_length)
    return next(filter(still_fails, shorter), values)


def _near(value: Fraction, digits: int) -> Fraction:
    slack = abs(value) / (2 * 10**digits)
    return simplest_between(value - slack, value + slack)


def _decimal(value: Fraction, digits: int) -> Fraction:
    decade = math.floor(math.log10(abs(value.numerator) or 1) - math.log10(value.denominator))
    return round(value, digits - decade)


def _alternatives(value: Fraction) -> Iterator[Fraction]:
    yield from (Fraction(0), *_ROUND)
    for digits in _DIGITS:
        yield from (_near(value, digits), _decimal(value, digits))


def _together(values: Values) -> Iterator[Values]:
    """Variables that must stay close, to each other or to a bound, can only be rounded at once."""
    for digits in _DIGITS:
        for rounded in (_near, _decimal):
            yield {x: rounded(value, digits) for x, value in values.items()}
