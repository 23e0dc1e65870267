"""Enclose a form's values with Arb, over a box whose sides may be open or unbounded.

An enclosure covers the points of the box at which the form is defined.
"""

import math
from collections.abc import Callable
from functools import cache, reduce
from typing import Any, NamedTuple

from flint import arb, arb_series

from rsverify.kernel.facts import Fact, require, whole
from rsverify.kernel.forms import Atom, Exponent, Form, Monomial, as_fmpq, linear

INFINITY, _ZERO, _ONE = arb("inf"), arb(0), arb(1)
TAYLOR_TERMS = 10


class Interval(NamedTuple):
    """The ends are exact Arb numbers or infinite. An open end is certainly not attained."""

    low: Any
    high: Any
    low_open: bool = False
    high_open: bool = False

    def exceeds_zero(self, strict: bool) -> bool:
        return bool(self.low > 0 or (self.low == 0 and (self.low_open or not strict)))

    @property
    def is_empty(self) -> bool:
        return bool(self.low > self.high or (self.low == self.high and (self.low_open or self.high_open)))

    def negated(self) -> "Interval":
        return Interval(self.high.neg(exact=True), self.low.neg(exact=True), self.high_open, self.low_open)

    def meet(self, other: "Interval") -> "Interval":
        low, low_open = max((self.low, self.low_open), (other.low, other.low_open))
        high, high_closed = min((self.high, not self.high_open), (other.high, not other.high_open))
        return Interval(low, high, low_open, not high_closed)


LINE = Interval(-INFINITY, INFINITY, True, True)
NONNEGATIVE, POSITIVE = Interval(_ZERO, INFINITY, False, True), Interval(_ZERO, INFINITY, True, True)


def between(low: Any, high: Any, low_open: bool = False, high_open: bool = False) -> Interval:
    """The interval from one ball to another, rounded outwards. An end that is not finite is infinite."""
    low = -INFINITY if not low.is_finite() else low if low.is_exact() else low.lower()
    high = INFINITY if not high.is_finite() else high if high.is_exact() else high.upper()
    return Interval(low, high, low_open, high_open)


def multiply(a: Interval, b: Interval) -> Interval:
    if a.low >= 0 and b.low >= 0 and a.high > 0 and b.high > 0:
        is_open = (a.low_open or b.low_open) and (a.low_open or a.low > 0) and (b.low_open or b.low > 0)
        return between(a.low * b.low, a.high * b.high, is_open, a.high_open or b.high_open)
    lows, highs = [], []
    for x, x_open in ((a.low, a.low_open), (a.high, a.high_open)):
        for y, y_open in ((b.low, b.low_open), (b.high, b.high_open)):
            is_open = x_open or y_open
            if x.is_zero() or y.is_zero():
                low = high = _ZERO
                is_open = (x_open or not x.is_zero()) and (y_open or not y.is_zero())
            elif x.is_finite() and y.is_finite():
                low, high, _, _ = between(x * y, x * y)
            else:
                low = high = INFINITY if (x > 0) == (y > 0) else -INFINITY
            lows.append((low, is_open))
            highs.append((high, not is_open))
    (low, low_open), (high, high_closed) = min(lows), max(highs)
    return Interval(low, high, low_open, not high_closed)


def _rising(function: Callable[[Any], Any], a: Interval) -> Interval:
    """The image under a strictly increasing function."""
    return between(function(a.low), function(a.high), a.low_open, a.high_open)


def _size(a: Interval) -> Interval:
    if a.low >= 0:
        return a
    return a.negated() if a.high <= 0 else Interval(_ZERO, max(a.high, a.low.neg(exact=True)))


def _reciprocal(a: Interval) -> Interval:
    if a.low >= 0:
        low = 1 / a.high if a.high.is_finite() else _ZERO
        return between(low, 1 / a.low, a.high_open or low.is_zero(), a.low_open).meet(POSITIVE)
    return _reciprocal(a.negated()).negated() if a.high <= 0 else LINE


def ball_power(value: Any, n: Exponent) -> Any:
    if isinstance(n, int):
        return value**n
    return value if value.is_zero() and n > 0 else value ** arb(as_fmpq(n))


def _raised(a: Interval, n: Exponent) -> Interval:
    if n < 0:
        return _reciprocal(_raised(a, -n))
    if n % 2 == 1:
        return a if n == 1 else _rising(lambda end: end**n, a)
    a = _size(a) if isinstance(n, int) else a.meet(NONNEGATIVE)
    return _rising(lambda end: ball_power(end, n), a).meet(POSITIVE if a.exceeds_zero(True) else NONNEGATIVE)


def _power(base: Interval, exponent: Interval) -> Interval:
    if exponent.low == 1 == exponent.high:
        return base
    if base.exceeds_zero(True):
        return _RANGES["exp"](multiply(exponent, _RANGES["log"](base)))
    return NONNEGATIVE if base.low >= 0 else LINE


_RANGES: dict[str, Callable[..., Interval]] = {
    "pi": lambda: between(arb.pi(), arb.pi()),
    "base": lambda a: a,
    "exp": lambda a: _rising(arb.exp, a).meet(POSITIVE),
    "log": lambda a: _rising(arb.log, a.meet(POSITIVE)),
    "sign": lambda a: Interval(-_ONE, _ONE),
    "floor": lambda a: between(a.low.floor(), a.high.floor()),
    **{"abs": _size, "power": _power},
}


class Box(dict[Atom | Monomial, Interval]):
    """The ranges of variables, and of the atoms and monomials met so far."""

    def __missing__(self, part: Atom | Monomial) -> Interval:
        if isinstance(part, tuple):
            self[part] = reduce(multiply, [_raised(self[a], n) for a, n in part] or [Interval(_ONE, _ONE)])
        else:
            self[part] = (
                _RANGES[part.kind](*map(self.enclose, part.arguments)) if part.kind in _RANGES else LINE
            )
        return self[part]

    def enclose(self, form: Form) -> Interval:
        low = high = _ZERO
        low_open = high_open = False
        for monomial, c in form.ordered:
            side = self[monomial]
            ends = side if c > 0 else (side.high, side.low, side.high_open, side.low_open)
            low, high = low + ends[0] * c, high + ends[1] * c
            low_open, high_open = low_open or ends[2], high_open or ends[3]
        return between(low, high, low_open, high_open)

    def allowed(self, x: Atom, fact: Fact) -> Interval:
        """The range of x in the box, given a fact that is linear in x or says that it is whole."""
        side = self[x]
        if Fact(whole(x.form).form.primitive) == Fact(fact.form.primitive):
            low = side.low.floor() + 1 if side.low_open else side.low.ceil()
            return side.meet(between(low, side.high.ceil() - 1 if side.high_open else side.high.floor()))
        line = linear(fact.form, x)
        return (
            side.meet(solutions(self.enclose(line[0]), self.enclose(line[1]), fact.strict)) if line else side
        )


def solutions(slope: Interval, intercept: Interval, strict: bool = False) -> Interval:
    """Where slope*x + intercept can be at least (or above) 0."""
    if slope.negated().exceeds_zero(True) and not slope.is_empty:
        return solutions(slope.negated(), intercept, strict).negated()
    if not slope.exceeds_zero(True):
        return LINE
    root = multiply(intercept.negated(), _reciprocal(slope))
    return Interval(root.low, INFINITY, root.low_open or strict, True)


def taylor_bound(form: Form, x: Atom, centre: Any, end: Any, order: int) -> Any:
    """A lower bound on the form from `centre` to `end`: Taylor's polynomial, with Lagrange's remainder."""
    require(0 < order < TAYLOR_TERMS, "the order of a Taylor bound is out of range")
    at_centre, anywhere = _series(form, x, arb(centre)), _series(form, x, arb(centre).union(arb(end)))
    steps = between(arb(min(0, end - centre)), arb(max(0, end - centre)))
    value = between(anywhere[order], anywhere[order])
    for k in reversed(range(order)):
        value = multiply(value, steps)
        value = between(value.low + at_centre[k], value.high + at_centre[k])
    return value.low


def _series(form: Form, x: Atom, ball: Any) -> Any:
    """Taylor coefficients that hold at every point of the ball, on which the form must be smooth."""

    @cache
    def of_atom(part: Atom) -> Any:
        if part is x or part.kind == "pi":
            return arb_series([ball, 1] if part is x else [arb.pi()], prec=TAYLOR_TERMS)
        require(part.kind in ("exp", "log", "base"), "a Taylor bound needs a smooth function of one variable")
        inner = of_form(part.argument)
        require(part.kind != "log" or inner[0] > 0, "a logarithm may be singular on the interval")
        return inner if part.kind == "base" else getattr(inner, part.kind)()

    def of_factor(part: Atom, n: Exponent) -> Any:
        inner = of_atom(part)
        if isinstance(n, int) and n > 0:
            half = of_factor(part, n // 2) if n > 1 else 1
            return half * half * (inner if n % 2 else 1)
        side = -1 if isinstance(n, int) and inner[0] < 0 else 1
        require(inner[0] * side > 0, "a power may be singular on the interval")
        return ((inner * side).log() * arb(as_fmpq(n))).exp() * (side if n % 2 == 1 else 1)

    def of_form(inner: Form) -> Any:
        terms = (math.prod((of_factor(*f) for f in monomial), start=arb(c)) for monomial, c in inner.ordered)
        result: Any = sum(terms, arb_series([], prec=TAYLOR_TERMS))
        is_known = result.prec >= TAYLOR_TERMS and all(c.is_finite() for c in result.coeffs())
        require(is_known, "a Taylor series cannot be enclosed")
        return result

    return of_form(form)
