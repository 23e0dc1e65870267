"""The number of episodes from which one bound stays under another."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from decimal import ROUND_CEILING, Context

from rsverify.arithmetic import Ball, Number
from rsverify.arithmetic.working_precision import decided
from rsverify.bounds.model import Bound

MONOTONE_FROM = 64
"""Each ratio compared here falls like log(aK)^m / K^r, with a >= 1 and m <= 4r, and so from K = e^4 on."""

_DIGITS = 20
_MOST_DECADES = 10**32
"""Past every threshold that the limit on |beta| H^2 allows a bound that is sublinear in K."""


@dataclass(frozen=True)
class Threshold:
    """significand * 10^exponent episodes: exact up to 1e20, and rounded up to 20 digits beyond."""

    significand: int
    exponent: int = 0

    @property
    def episodes(self) -> Ball:
        return self.significand * Ball(10) ** self.exponent

    def rounded_up(self, digits: int) -> str:
        """The number as text with at most `digits` significant digits, never below the true threshold."""
        if self.exponent == 0 and self.significand < 10**digits:
            return str(self.significand)
        rounded = Context(prec=digits, rounding=ROUND_CEILING).normalize(self.significand)
        figures, _, power = f"{rounded:e}".partition("e")
        return f"{figures}e+{int(power) + self.exponent}"

    def __str__(self) -> str:
        return self.rounded_up(_DIGITS)


def stays_under(bound: Bound, rival: Bound, values: Mapping[str, Number]) -> Threshold | None:
    """The least K from which `bound` is under `rival` for good, or None if the search finds none."""

    def is_under(significand: int, exponent: int = 0) -> bool:
        def compare() -> bool:
            sizes = {**values, "episodes": Threshold(significand, exponent).episodes}
            return bound.at(**sizes) < rival.at(**sizes)

        return decided(compare)

    if is_under(MONOTONE_FROM):
        return Threshold(next((k + 1 for k in range(MONOTONE_FROM - 1, 0, -1) if not is_under(k)), 1))
    high = 2
    while not is_under(1, high):
        if high > _MOST_DECADES:
            return None
        high *= 2
    decade = _first(lambda power: is_under(1, power), 1, high)
    exponent = max(decade - _DIGITS, 0)
    top = 10 ** (decade - exponent)
    return Threshold(
        _first(lambda lead: is_under(lead, exponent), max(top // 10, MONOTONE_FROM), top), exponent
    )


def _first(holds: Callable[[int], bool], low: int, high: int) -> int:
    """The least integer in (low, high] that `holds`. The bisect module stops at machine integers."""
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if holds(middle) else (middle, high)
    return high
