"""Certified real numbers: exact while they stay rational, Arb enclosures after that.

Arb answers an undecided comparison with False, and `max` then drops half of the enclosure. A Ball raises
UndecidedError instead, so ordinary Python on Balls is either right or asks for more precision.
"""

import numbers
import operator
from collections.abc import Callable
from contextvars import ContextVar
from fractions import Fraction
from typing import Any

from flint import arb, fmpq

from rsverify.arithmetic.digits import decimal_text, is_settled
from rsverify.arithmetic.exact import exact_text, rational
from rsverify.arithmetic.working_precision import precision, working_bits
from rsverify.errors import InputError, UndecidedError, UndefinedError

_MAX_EXACT_POWER_BITS = 100_000
_OPERANDS = (int, arb, fmpq, Fraction, numbers.Real)

on_hashing_an_enclosure: ContextVar[Callable[[], None] | None] = ContextVar("on_hashing", default=None)
"""An enclosure cannot hash like each number that it may equal, so a set or dict may miss it in silence."""


def _binary(operation: Callable[["Ball", "Ball"], Any]) -> Callable[["Ball", Any], Any]:
    def method(self: "Ball", other: Any) -> Any:
        if not isinstance(other, Ball):
            # A sympy number is left to sympy, which knows exact Balls.
            if not isinstance(other, _OPERANDS) or hasattr(other, "free_symbols"):
                return NotImplemented
            other = Ball(other)
        return operation(self, other)

    return method


def _ring(operation: Callable[[Any, Any], Any]) -> Callable[["Ball", Any], Any]:
    """`_binary` for an operation on raw values. Searches spend their time here, so plain cases go first."""
    general = _binary(lambda left, right: _from_raw(operation(left.raw, right.raw)))

    def method(self: "Ball", other: Any) -> Any:
        kind = type(other)
        if kind is Ball:
            return _from_raw(operation(self.raw, other.raw))
        if kind is int:
            return _from_raw(operation(self.raw, fmpq(other)))
        if kind is Fraction:
            return _from_raw(operation(self.raw, fmpq(*other.as_integer_ratio())))
        return general(self, other)

    return method


def _from_raw(raw: Any) -> "Ball":
    """Ball(raw), for an arb or an fmpq."""
    if type(raw) is arb and (raw.is_zero() or not raw.is_finite()):
        return Ball(raw)
    ball = object.__new__(Ball)
    ball.raw = raw
    return ball


def _divide(top: "Ball", bottom: "Ball") -> "Ball":
    if bottom.sign() == 0:
        raise UndefinedError("division by zero")
    return _from_raw(top.raw / bottom.raw)


def _floor_divide(top: "Ball", bottom: "Ball") -> "Ball":
    rounded = _divide(top, bottom).raw.floor()
    whole = rounded.unique_fmpz() if isinstance(rounded, arb) else rounded
    return Ball(rounded if whole is None else int(whole))


def _power(base: "Ball", exponent: "Ball") -> "Ball":
    if isinstance(exponent.raw, fmpq) and exponent.raw.q == 1:
        count = int(exponent.raw.p)
        if count < 0:
            return _divide(Ball(1), _power(base, -exponent))
        if isinstance(base.raw, fmpq) and base.raw.height_bits() * count <= _MAX_EXACT_POWER_BITS:
            return Ball(base.raw**count)
        if base.arb.contains(0) and count > 0:
            # Arb's general power has no value on a ball around zero.
            reach = base.arb.abs_upper() ** count if not base.arb.is_zero() else arb(0)
            return Ball(reach.union(-reach if count % 2 else 0))
        return Ball(base.arb**count)
    sign = base.sign()
    if sign < 0 and exponent.arb.contains_integer() and exponent.exact is None:
        raise UndecidedError("cannot tell whether the power of a negative number has a whole exponent")
    if sign < 0 or (sign == 0 and exponent.sign() < 0):
        raise UndefinedError(f"({base}) to the power {exponent} has no real value")
    if sign == 0:
        return base
    if isinstance(base.raw, fmpq) and isinstance(exponent.raw, fmpq) and exponent.raw.q <= 64:
        degree = int(exponent.raw.q)
        root = fmpq(base.raw.p.root(degree), base.raw.q.root(degree))
        if root**degree == base.raw:
            return _power(Ball(root), Ball(int(exponent.raw.p)))
    return Ball(base.arb**exponent.arb)


class Ball:
    """A real number that certainly lies in [lower, upper]. Build one from anything that `rational` reads."""

    __slots__ = ("raw",)
    raw: Any

    def __init__(self, value: Any) -> None:
        if type(value) is int:
            self.raw = fmpq(value)
        elif isinstance(value, arb):
            if not value.is_finite():
                raise UndecidedError("a value is too large or too uncertain to enclose at this precision")
            self.raw = fmpq(0) if value.is_zero() else value
        elif isinstance(value, fmpq):
            self.raw = value
        elif isinstance(value, Ball):
            self.raw = value.raw
        elif type(value) is Fraction:
            self.raw = fmpq(*value.as_integer_ratio())
        else:
            exact = rational(value)
            if not isinstance(value, str | numbers.Rational):
                _refuse_computed_float(value, exact)
            self.raw = fmpq(exact.numerator, exact.denominator)

    @property
    def exact(self) -> Fraction | None:
        """The value, if it is known to be rational."""
        return Fraction(int(self.raw.p), int(self.raw.q)) if isinstance(self.raw, fmpq) else None

    @property
    def arb(self) -> Any:
        """The enclosure as a python-flint `arb`."""
        return self.raw if isinstance(self.raw, arb) else arb(self.raw)

    @property
    def lower(self) -> Fraction:
        return self._end(-1)

    @property
    def upper(self) -> Fraction:
        return self._end(1)

    def _end(self, side: int) -> Fraction:
        end = self.raw
        if isinstance(end, arb):
            end = end.mid().fmpq() + side * end.rad().fmpq()
        return Fraction(int(end.p), int(end.q))

    def sign(self) -> int:
        """-1, 0 or 1. Raises UndecidedError if the ball straddles zero."""
        if self.raw > 0:
            return 1
        if self.raw < 0:
            return -1
        if isinstance(self.raw, fmpq):
            return 0
        raise UndecidedError(f"cannot tell the sign of {self} at this precision")

    def is_settled(self, digits: int) -> bool:
        """Whether every point of the ball rounds to the same `digits` significant digits."""
        return is_settled(self.raw, digits)

    def decimal(self, digits: int = 20) -> str:
        """The centre rounded to `digits` significant digits; `is_settled` says whether they are all right."""
        return decimal_text(self.raw, digits)

    def __str__(self) -> str:
        exact = self.exact
        if exact is not None:
            return exact_text(exact) if self.raw.height_bits() < 140 else self.decimal()
        digits = next((count for count in (20, 15, 10, 6, 3) if self.is_settled(count)), None)
        return self.decimal(digits) if digits else str(self.raw.str(3))

    def __repr__(self) -> str:
        return f"Ball({self})"

    def __format__(self, spec: str) -> str:
        return format(float(self), spec) if spec else str(self)

    def __float__(self) -> float:
        with precision(64):
            return float(self.arb)

    def __index__(self) -> int:
        if is_whole(self):
            return int(self.raw.p)
        raise TypeError(f"{self} is not known to be a whole number")

    __int__ = __index__

    def __bool__(self) -> bool:
        return self.sign() != 0

    def __hash__(self) -> int:
        if isinstance(self.raw, arb) and (warn := on_hashing_an_enclosure.get()):
            warn()
        return hash(self.exact)

    def __reduce__(self) -> tuple[Any, ...]:
        if isinstance(self.raw, fmpq):
            return Ball, (self.exact,)
        return _unpickle, tuple(tuple(map(int, part.man_exp())) for part in (self.raw.mid(), self.raw.rad()))

    def _sympy_(self) -> Any:
        import sympy

        if self.exact is None:
            raise TypeError(f"{self} is an enclosure, so it cannot enter a symbolic expression")
        return sympy.Rational(self.exact)

    def __neg__(self) -> "Ball":
        return Ball(self.raw.neg(exact=True) if isinstance(self.raw, arb) else -self.raw)

    def __pos__(self) -> "Ball":
        return self

    def __abs__(self) -> "Ball":
        return Ball(abs(self.raw))

    __add__ = __radd__ = _ring(operator.add)
    __sub__ = _ring(operator.sub)
    __rsub__ = _ring(lambda left, right: right - left)
    __mul__ = __rmul__ = _ring(operator.mul)
    __truediv__ = _binary(_divide)
    __rtruediv__ = _binary(lambda left, right: _divide(right, left))
    __floordiv__ = _binary(_floor_divide)
    __rfloordiv__ = _binary(lambda left, right: _floor_divide(right, left))
    __mod__ = _binary(lambda left, right: left - right * _floor_divide(left, right))
    __rmod__ = _binary(lambda left, right: right - left * _floor_divide(right, left))
    __pow__ = _binary(_power)
    __rpow__ = _binary(lambda left, right: _power(right, left))
    __lt__ = _binary(lambda left, right: (left - right).sign() < 0)
    __le__ = _binary(lambda left, right: (left - right).sign() <= 0)
    __gt__ = _binary(lambda left, right: (left - right).sign() > 0)
    __ge__ = _binary(lambda left, right: (left - right).sign() >= 0)
    __eq__ = _binary(lambda left, right: left is right or (left - right).sign() == 0)


def as_ball(value: Any) -> Ball:
    """Ball(value), without copying one."""
    return value if type(value) is Ball else Ball(value)


def is_whole(ball: Ball) -> bool:
    """Whether it is known to be an integer."""
    return isinstance(ball.raw, fmpq) and ball.raw.q == 1


def compare(left: Any, right: Any) -> int | None:
    """-1, 0 or 1 as `left` is certainly below, equal to or above `right`; None if their balls overlap."""
    try:
        return int((as_ball(left) - as_ball(right)).sign())
    except UndecidedError:
        return None


def looks_computed(value: Any, exact: Fraction) -> bool:
    """Whether a float, read as `exact`, is neither a short decimal nor a simple fraction."""
    return float(f"{float(value):.12g}") != value and abs(exact.numerator) * exact.denominator >= 10**10


def _refuse_computed_float(value: Any, exact: Fraction) -> None:
    """A float such as math.log(2) carries a rounding error that no enclosure would cover."""
    if looks_computed(value, exact):
        raise InputError(
            f"{value!r} looks computed in floating point, so it cannot be certified. "
            "Use rsverify's exp, log and sqrt, or pass the exact number as text or a Fraction"
        )


def _unpickle(centre: tuple[int, int], radius: tuple[int, int]) -> Ball:
    with precision(max(working_bits(), centre[0].bit_length())):
        return Ball(arb(centre, radius))
