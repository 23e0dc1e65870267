"""Round a bound to a short decimal that is still a bound."""

from decimal import MAX_EMAX, MIN_EMIN, ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from fractions import Fraction


def round_down(value: Fraction, digits: int) -> Fraction:
    return Fraction(_divided(value, digits, ROUND_FLOOR))


def round_up(value: Fraction, digits: int) -> Fraction:
    return Fraction(_divided(value, digits, ROUND_CEILING))


def bound_text(value: Fraction) -> str:
    """`value` exactly: as a decimal if it has one, so that the two ends of an enclosure can be compared."""
    decimal = _divided(value, value.numerator.bit_length() + value.denominator.bit_length(), ROUND_FLOOR)
    if decimal != value:
        return str(value)
    return f"{decimal:f}" if -7 < decimal.adjusted() < 21 else f"{decimal.normalize(_wide(decimal)):e}"


def _wide(decimal: Decimal) -> Context:
    return Context(prec=len(decimal.as_tuple().digits))


def _divided(value: Fraction, digits: int, rounding: str) -> Decimal:
    context = Context(prec=digits, rounding=rounding, Emin=MIN_EMIN, Emax=MAX_EMAX)
    return context.divide(*map(Decimal, value.as_integer_ratio()))
