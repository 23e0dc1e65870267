"""Elementary functions that answer in the arithmetic of their argument.

A sympy expression gives an expression, an mpmath number a number of its own context, and anything else a
Ball. One formula written with these can therefore be run, certified and proved.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from fractions import Fraction
from functools import reduce
from typing import Any, Protocol, TypeGuard

from rsverify.arithmetic.ball import Ball, as_ball, compare, is_whole
from rsverify.errors import UndefinedError


class Number(Protocol):
    """A Ball, an mpmath number, a symbol or an exact Python number."""

    def __add__(self, other: Any, /) -> "Number": ...
    def __radd__(self, other: Any, /) -> "Number": ...
    def __sub__(self, other: Any, /) -> "Number": ...
    def __rsub__(self, other: Any, /) -> "Number": ...
    def __mul__(self, other: Any, /) -> "Number": ...
    def __rmul__(self, other: Any, /) -> "Number": ...
    def __truediv__(self, other: Any, /) -> "Number": ...
    def __rtruediv__(self, other: Any, /) -> "Number": ...
    def __pow__(self, other: Any, /) -> "Number": ...
    def __rpow__(self, other: Any, /) -> "Number": ...
    def __lt__(self, other: Any, /) -> bool: ...
    def __le__(self, other: Any, /) -> bool: ...
    def __gt__(self, other: Any, /) -> bool: ...
    def __ge__(self, other: Any, /) -> bool: ...
    def __neg__(self) -> "Number": ...
    def __abs__(self) -> "Number": ...
    def __float__(self) -> float: ...
    def __int__(self) -> int: ...


_SYMPY_NAMES = {"ceil": "ceiling", "max": "Max", "min": "Min"}
_symbolic_mode: ContextVar[Callable[..., Number] | None] = ContextVar("symbolic_mode", default=None)


@contextmanager
def symbolically(apply: Callable[..., Number] | None) -> Iterator[None]:
    """Inside the block, hand every call to `apply(name, *arguments)`, so that log(2) stays exact.

    None returns to numbers.
    """
    token = _symbolic_mode.set(apply)
    try:
        yield
    finally:
        _symbolic_mode.reset(token)


def is_symbolic(value: object) -> bool:
    return hasattr(value, "free_symbols")


class _Mpmath(Number, Protocol):
    context: Any


def _is_mpmath(value: object) -> TypeGuard[_Mpmath]:
    return hasattr(value, "context")


def _wants_symbols(value: Number) -> bool:
    return is_symbolic(value) or _symbolic_mode.get() is not None


def _symbolic(name: str, *arguments: Number) -> Number:
    if apply := _symbolic_mode.get():
        return apply(name, *arguments)
    import sympy

    return getattr(sympy, _SYMPY_NAMES.get(name, name))(*arguments)


def exp(x: Number) -> Number:
    if _is_mpmath(x):
        return x.context.exp(x)
    if _wants_symbols(x):
        return _symbolic("exp", x)
    enclosure = as_ball(x).arb
    return Ball(1 if enclosure.is_zero() else enclosure.exp())


def expm1(x: Number) -> Number:
    """exp(x) - 1, accurate for tiny x."""
    if _is_mpmath(x):
        return x.context.expm1(x)
    return exp(x) - 1 if _wants_symbols(x) else Ball(Ball(x).arb.expm1())


def log(x: Number) -> Number:
    if _is_mpmath(x):
        return x.context.log(x)
    if _wants_symbols(x):
        return _symbolic("log", x)
    x = as_ball(x)
    if x.sign() <= 0:
        raise UndefinedError(f"log({x}) has no real value")
    return Ball(x.arb.log())


def log1p(x: Number) -> Number:
    """log(1 + x), accurate for tiny x."""
    if _is_mpmath(x):
        return x.context.log1p(x)
    if _wants_symbols(x) or not abs(Ball(x).arb) < 0.5:
        return log(1 + x)
    return Ball(Ball(x).arb.log1p())


def sqrt(x: Number) -> Number:
    if _is_mpmath(x):
        return x.context.sqrt(x)
    return _symbolic("sqrt", x) if _wants_symbols(x) else Ball(x) ** Fraction(1, 2)


def floor(x: Number) -> Number:
    if _is_mpmath(x):
        return x.context.floor(x)
    if _wants_symbols(x):
        return _symbolic("floor", x)
    x = as_ball(x)
    return x if is_whole(x) else x // 1


def ceil(x: Number) -> Number:
    return _symbolic("ceil", x) if is_symbolic(x) else -floor(-x)


def maximum(*values: Number | Iterable[Number]) -> Number:
    """Like `max`, but overlapping balls give a ball around both."""
    return _extreme(values, 1)


def minimum(*values: Number | Iterable[Number]) -> Number:
    """Like `min`, but overlapping balls give a ball around both."""
    return _extreme(values, -1)


def _extreme(arguments: tuple[Any, ...], side: int) -> Number:
    values = list(arguments[0]) if len(arguments) == 1 and isinstance(arguments[0], Iterable) else arguments
    if any(map(_is_mpmath, values)):
        return max(values) if side > 0 else min(values)
    if any(map(is_symbolic, values)):
        return _symbolic("max" if side > 0 else "min", *values)

    def further(left: Ball, right: Ball) -> Ball:
        order = compare(left, right)
        if order is None:
            return Ball(left.arb.max(right.arb) if side > 0 else left.arb.min(right.arb))
        return left if order * side >= 0 else right

    return reduce(further, map(as_ball, values))
