"""Round exact rationals and Arb balls to significant decimal digits, whatever their exponent."""

from functools import lru_cache
from typing import Any

from flint import arb, fmpq

from rsverify.arithmetic.working_precision import precision, working_bits

_HALF = fmpq(1, 2)


def is_settled(value: Any, digits: int) -> bool:
    """Whether every point of `value` rounds to the same text."""
    if isinstance(value, fmpq):
        return True
    if value.contains(0):
        return False
    with precision(_bits(value, digits)):
        return _scaled(value, digits)[0].floor().unique_fmpz() is not None


def decimal_text(value: Any, digits: int, *, least_plain_power: int = -6) -> str:
    """`value` (the centre, for a ball) to `digits` significant digits, without trailing zeros."""
    centre = value if isinstance(value, fmpq) else value.mid()
    if centre == 0:
        return "0"
    with precision(_bits(value, digits)):
        scaled, exponent = _scaled(centre, digits)
        significand = scaled.floor() if isinstance(scaled, fmpq) else scaled.mid().floor().unique_fmpz()
    sign, figures = "-" if centre < 0 else "", str(significand).rstrip("0")
    if not least_plain_power <= exponent < digits:
        return f"{sign}{figures[0]}.{figures[1:]}".rstrip(".") + f"e{exponent:+d}"
    padded = "0" * -exponent + figures.ljust(exponent + 1, "0")
    point = max(exponent, 0) + 1
    return f"{sign}{padded[:point]}.{padded[point:]}".rstrip(".")


def _bits(value: Any, digits: int) -> int:
    if isinstance(value, fmpq):
        return 128
    mantissa, power = value.mid().man_exp()
    return 4 * digits + 128 + mantissa.bit_length() + power.bit_length()


@lru_cache(maxsize=256)
def _least_exponent(power_of_two: int) -> int:
    """The power of ten of 2**power_of_two. It is never too high, so a caller only has to step up."""
    with precision(64 + power_of_two.bit_length()):
        return int((power_of_two * arb.const_log2() / arb.const_log10()).lower().floor().fmpz())


@lru_cache(maxsize=256)
def _power_of_ten(kind: type, exponent: int, bits: int) -> Any:
    with precision(bits):
        return kind(10) ** exponent


def _scaled(value: Any, digits: int) -> tuple[Any, int]:
    """A number whose floor is the significand of `digits` figures, and the power of ten of the first."""
    size = abs(value)
    kind: type = type(size)
    bits = working_bits()
    mantissa, power = arb(size).lower().man_exp()
    exponent = _least_exponent(int(power) + mantissa.bit_length() - 1)
    while True:
        places = digits - 1 - exponent
        # Dividing keeps a point on a rounding boundary exact, as a negative power would not.
        scale = _power_of_ten(kind, abs(places), bits)
        scaled = (size * scale if places >= 0 else size / scale) + _HALF
        if not scaled >= _power_of_ten(kind, digits, bits):
            return scaled, exponent
        exponent += 1
