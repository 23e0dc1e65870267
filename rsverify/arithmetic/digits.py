"""Round exact rationals and Arb balls to significant decimal digits, whatever their exponent."""

from typing import Any

from flint import arb, ctx, fmpq


def is_settled(value: Any, digits: int) -> bool:
    """Whether both ends of `value` round to the same text."""
    if isinstance(value, fmpq):
        return True
    if value.contains(0):
        return False
    with ctx.workprec(_bits(value, digits)):
        return _rounded(value.lower(), digits) == _rounded(value.upper(), digits)


def decimal_text(value: Any, digits: int) -> str:
    """`value` (the centre, for a ball) to `digits` significant digits, without trailing zeros."""
    centre = value if isinstance(value, fmpq) else value.mid()
    if centre == 0:
        return "0"
    with ctx.workprec(_bits(value, digits)):
        significand, exponent = _rounded(centre, digits)
    sign, figures = "-" if significand < 0 else "", str(abs(significand)).rstrip("0")
    if not -7 < exponent < digits:
        return f"{sign}{figures[0]}.{figures[1:]}".rstrip(".") + f"e{exponent:+d}"
    padded = "0" * -exponent + figures.ljust(exponent + 1, "0")
    point = max(exponent, 0) + 1
    return f"{sign}{padded[:point]}.{padded[point:]}".rstrip(".")


def _bits(value: Any, digits: int) -> int:
    return 4 * digits + 128 + (0 if isinstance(value, fmpq) else int(value.bits()))


def _rounded(point: Any, digits: int) -> tuple[Any, int]:
    """The signed significand, of `digits` figures, and the power of ten of its first figure."""
    size = abs(point)
    # One too low, so that the loop only ever has to step up.
    exponent = int((arb(size).log() / arb(10).log()).mid().fmpq().floor()) - 1
    while True:
        if isinstance(size, fmpq):
            significand = (size * fmpq(10) ** (digits - 1 - exponent) + fmpq(1, 2)).floor()
        else:
            significand = (size * arb(10) ** (digits - 1 - exponent) + fmpq(1, 2)).mid().floor().unique_fmpz()
        if significand < 10**digits:
            return (significand if point > 0 else -significand), exponent
        exponent += 1
