"""Turn what users type or pass into exact rationals, and back into text."""

import math
import numbers
import operator
import re
from decimal import Decimal
from fractions import Fraction
from typing import Any, SupportsFloat, TypeAlias

from rsverify.errors import InputError, LimitError

Exact: TypeAlias = str | SupportsFloat
"""Anything that `rational` reads: text, an integer, a Fraction, a Decimal, a float or an exact Ball."""

MAX_DIGITS = 1000
MAX_EXPONENT = 1000
_SLACK_ULPS = 2
_DECIMAL = re.compile(r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE]([+-]?\d+))?", re.ASCII)


def rational(value: Exact, name: str = "the number") -> Fraction:
    """Read `value` exactly. A float becomes the simplest rational within two units in its last place."""
    if isinstance(value, Fraction):
        return value
    if isinstance(value, str | Decimal):
        return _from_text(str(value), name)
    if isinstance(value, numbers.Integral):
        return Fraction(int(value))
    if isinstance(value, numbers.Rational):
        return Fraction(int(value.numerator), int(value.denominator))
    if isinstance(value, numbers.Real):
        return _from_float(value, name)
    exact = getattr(value, "exact", None)
    if isinstance(exact, Fraction):
        return exact
    raise InputError(f"{name} is {value!r}; pass an exact number such as 1, '0.1' or '1/3'")


def whole_number(value: Any, name: str, *, at_least: int = 1, at_most: int | None = None) -> int:
    """Read a count, refusing one outside its range by name."""
    try:
        count = operator.index(value)
    except TypeError:
        raise InputError(f"{name} is {value!r}; pass a whole number") from None
    if count < at_least:
        raise InputError(f"{name} is {count}; it must be at least {at_least}")
    if at_most is not None and count > at_most:
        raise LimitError(f"{name} is {Decimal(count):.15g}, past the limit of {Decimal(at_most):,.15g}")
    return count


def exact_text(value: Fraction) -> str:
    """The shorter of a rational's fraction and decimal forms; `rational` reads either back exactly."""
    twos = (value.denominator & -value.denominator).bit_length() - 1
    fives = round(math.log(value.denominator >> twos, 5))
    if value.denominator >> twos != 5**fives:
        return str(value)
    places = max(twos, fives)
    digits = str(value.numerator * 10**places // value.denominator)
    kept = digits.rstrip("0") or "0"
    number = Decimal(f"{kept}e{len(digits) - len(kept) - places}")
    decimal = f"{number:f}" if -7 < number.adjusted() < 7 else f"{number:e}".replace("+", "")
    return min(decimal, str(value), key=len)


def simplest_between(low: Fraction, high: Fraction) -> Fraction:
    """The rational with the least denominator in [low, high], by continued fractions."""
    if low <= 0 <= high:
        return Fraction(0)
    if high < 0:
        return -simplest_between(-high, -low)
    low_top, low_bottom, high_top, high_bottom = *low.as_integer_ratio(), *high.as_integer_ratio()
    top, bottom, last_top, last_bottom = 1, 0, 0, 1
    while True:
        term, rest = divmod(low_top, low_bottom)
        if rest == 0 or (term + 1) * high_bottom <= high_top:
            term += rest != 0
            return Fraction(term * top + last_top, term * bottom + last_bottom)
        top, bottom, last_top, last_bottom = term * top + last_top, term * bottom + last_bottom, top, bottom
        low_top, low_bottom, high_top, high_bottom = (
            high_bottom,
            high_top - term * high_bottom,
            low_bottom,
            rest,
        )


def _from_text(text: str, name: str) -> Fraction:
    if len(text) > MAX_DIGITS:
        raise LimitError(f"{name} has {len(text):,} characters, past the limit of {MAX_DIGITS:,} digits")
    # Julia writes a rational as 1//3, and word processors use a typographic minus.
    parts = [part.strip() for part in re.split("//?", text.replace("\N{MINUS SIGN}", "-"), maxsplit=1)]
    for part in parts:
        match = _DECIMAL.fullmatch(part)
        if match is None:
            raise InputError(
                f"{name} is {text!r}, which is not a finite number; write it like 0.1, 1/3 or 1e-12"
            )
        if match[1] and abs(int(match[1])) > MAX_EXPONENT:
            raise LimitError(f"{name} is {text!r}, past the limit of {MAX_EXPONENT:,} on exponents")
    if len(parts) == 1:
        return Fraction(parts[0])
    if Fraction(parts[1]) == 0:
        raise InputError(f"{name} is {text!r}, which divides by zero")
    return Fraction(parts[0]) / Fraction(parts[1])


def _from_float(value: Any, name: str) -> Fraction:
    number = float(value)
    if not math.isfinite(number):
        raise InputError(f"{name} is {number}, which is not a finite number")
    if number.is_integer() and abs(number) <= 2**53:
        return Fraction(number)
    # NumPy's float32 and float16 have a wider last place than the float they convert to.
    missing_bits = {4: 29, 2: 42}.get(getattr(value, "itemsize", 8), 0)
    centre = Fraction(number)
    slack = min(Fraction(math.ulp(number)) * _SLACK_ULPS * 2**missing_bits, abs(centre) / 4)
    simplest = simplest_between(centre - slack, centre + slack)
    # A short decimal such as 1e-20 is simpler to its writer than a 20-digit denominator just beside it.
    decimal = Decimal(str(value) if missing_bits else repr(number))
    is_short = len(decimal.normalize().as_tuple().digits) <= len(str(simplest))
    is_short &= len(decimal.normalize().as_tuple().digits) <= (5 if missing_bits else 12)
    return Fraction(decimal) if is_short else simplest
