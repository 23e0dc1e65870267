"""Round exact rationals and Arb balls to significant decimal digits, whatever their exponent."""

from typing import Any

from flint import arb, ctx, fmpq


def is_settled(value: Any, digits: int) -> bool:
    """Whether every point of `value` rounds to the same text."""
    if isinstance(value, fmpq):
        return True
    if value.contains(0):
        return False
    with ctx.workprec(_bits(value, digits)):
        return _scaled(value, digits)[0].floor().unique_fmpz() is not None


def decimal_text(value: Any, digits: int) -> str:
    """`value` (the centre, for a ball) to `digits` significant digits, without trailing zeros."""
    centre = value if isinstance(value, fmpq) else value.mid()
    if centre == 0:
        return "0"
    with ctx.workprec(_bits(value, digits)):
        scaled, exponent = _scaled(centre, digits)
        significand = scaled.floor() if isinstance(scaled, fmpq) else scaled.mid().floor().unique_fmpz()
    sign, figures = "-" if centre < 0 else "", str(significand).rstrip("0")
    if not -7 < exponent < digits:
        return f"{sign}{figures[0]}.{figures[1:]}".rstrip(".") + f"e{exponent:+d}"
    padded = "0" * -exponent + figures.ljust(exponent + 1, "0")
    point = max(exponent, 0) + 1
    return f"{sign}{padded[:point]}.{padded[point:]}".rstrip(".")


def _bits(value: Any, digits: int) -> int:
    if isinstance(value, fmpq):
        return 128
    mantissa, power = value.mid().man_exp()
    return 4 * digits + 128 + mantissa.bit_length() + power.bit_length()


def _scaled(value: Any, digits: int) -> tuple[Any, int]:
    """A number whose floor is the significand of `digits` figures, and the power of ten of the first."""
    size = abs(value)
    mantissa, power = arb(size).lower().man_exp()
    # Never too high, so that the loop only has to step up.
    least = (power + mantissa.bit_length() - 1) * arb.const_log2() / arb.const_log10()
    exponent, ten = int(least.lower().floor().fmpz()), type(size)(10)
    while True:
        places = digits - 1 - exponent
        # Dividing keeps a point on a rounding boundary exact, as a negative power would not.
        scaled = (size * ten**places if places >= 0 else size / ten**-places) + fmpq(1, 2)
        if not scaled >= 10**digits:
            return scaled, exponent
        exponent += 1
