"""Private mpmath contexts, so that no global precision is ever changed."""

import math
import threading
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache

from rsverify.arithmetic.functions import Number


def mpmath_numbers(digits: int) -> Callable[[Fraction | int], Number]:
    """A converter from exact rationals to mpmath numbers that compute with `digits` digits."""
    return _numbers_of_thread(digits, threading.get_ident())


@lru_cache(maxsize=256)
def _numbers_of_thread(digits: int, thread: int) -> Callable[[Fraction | int], Number]:
    """Threads cannot share a context: functions like expm1 raise its precision for a moment."""
    import mpmath

    context = mpmath.MPContext()
    context.dps = digits
    return lambda value: context.mpf(value.numerator) / value.denominator


def guard_digits(beta: Fraction, horizon: int) -> int:
    """Digits to add for a Bellman recursion, which loses at most log10(H max(H, 1/|beta|)) of them."""
    return 5 + math.ceil(math.log10(horizon * max(horizon, math.ceil(1 / abs(beta)) if beta else 1)))
