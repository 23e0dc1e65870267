"""Enclose a form's values with Arb: at a point, and over a box whose sides may be open or unbounded.

An enclosure over a box covers the points of the box at which the form is defined.
"""

from collections.abc import Callable
from functools import cached_property, reduce
from typing import Any, NamedTuple

from flint import arb, fmpq

from rsverify.claims.provers.algebra import Atom, Exponent, Form, Monomial

INFINITY = arb("inf")
_ZERO, _ONE, _NAN = arb(0), arb(1), arb("nan")


def ball_power(value: Any, n: Exponent) -> Any:
    if isinstance(n, int):
        return value if n == 1 else value**n
    return value if value.is_zero() and n > 0 else value ** arb(fmpq(n.numerator, n.denominator))


_AT_POINT: dict[str, Callable[..., Any]] = {
    **{"pi": arb.pi, "exp": arb.exp, "log": arb.log, "base": arb, "power": pow},
    **{"abs": abs, "sign": arb.sgn, "floor": arb.floor},
}


class Point(dict[Atom, Any]):
    """The values of variables, and of the atoms met so far. An undefined value is Arb's NaN."""

    def __missing__(self, part: Atom) -> Any:
        self[part] = _AT_POINT[part.kind](*map(self.value, part.arguments))
        return self[part]

    def term_values(self, form: Form) -> list[Any]:
        values = []
        for monomial, c in form.terms.items():
            value = arb(c)
            for part, n in monomial:
                value *= self[part] if n == 1 else ball_power(self[part], n)
            values.append(value)
        return values

    def value(self, form: Form) -> Any:
        value = sum(self.term_values(form), _ZERO)
        return value if value.is_finite() else _NAN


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
NONNEGATIVE = Interval(_ZERO, INFINITY, False, True)
POSITIVE = Interval(_ZERO, INFINITY, True, True)


def _down(value: Any) -> Any:
    if value.is_finite():
        return value if value.is_exact() else value.lower()
    return -INFINITY


def _up(value: Any) -> Any:
    if value.is_finite():
        return value if value.is_exact() else value.upper()
    return INFINITY


def between(low: Any, high: Any, low_open: bool = False, high_open: bool = False) -> Interval:
    """The interval from one ball or rational to another, rounded outwards."""
    return Interval(_down(arb(low)), _up(arb(high)), low_open, high_open)


def add(a: Interval, b: Interval) -> Interval:
    return between(a.low + b.low, a.high + b.high, a.low_open or b.low_open, a.high_open or b.high_open)


def multiply(a: Interval, b: Interval) -> Interval:
    if a.low >= 0 and b.low >= 0 and a.high > 0 and b.high > 0:
        is_open = (a.low_open or b.low_open) and (a.low_open or a.low > 0) and (b.low_open or b.low > 0)
        return Interval(_down(a.low * b.low), _up(a.high * b.high), is_open, a.high_open or b.high_open)
    lows, highs = [], []
    for x, x_open in ((a.low, a.low_open), (a.high, a.high_open)):
        for y, y_open in ((b.low, b.low_open), (b.high, b.high_open)):
            is_open = x_open or y_open
            if x.is_zero() or y.is_zero():
                low = high = _ZERO
                is_open = (x_open or not x.is_zero()) and (y_open or not y.is_zero())
            elif x.is_finite() and y.is_finite():
                low, high = _down(x * y), _up(x * y)
            else:
                low = high = INFINITY if (x > 0) == (y > 0) else -INFINITY
            lows.append((low, is_open))
            highs.append((high, not is_open))
    (low, low_open), (high, high_closed) = min(lows), max(highs)
    return Interval(low, high, low_open, not high_closed)


def _rising(function: Callable[[Any], Any], a: Interval) -> Interval:
    """The image under a strictly increasing function; an end at which it has no finite value is infinite."""
    return between(function(a.low), function(a.high), a.low_open, a.high_open)


def _size(a: Interval) -> Interval:
    if a.low >= 0:
        return a
    return a.negated() if a.high <= 0 else Interval(_ZERO, max(a.high, a.low.neg(exact=True)))


def reciprocal(a: Interval) -> Interval:
    if a.low >= 0:
        low = 1 / a.high if a.high.is_finite() else _ZERO
        return between(low, 1 / a.low, a.high_open or low.is_zero(), a.low_open).meet(POSITIVE)
    return reciprocal(a.negated()).negated() if a.high <= 0 else LINE


def raised(a: Interval, n: Exponent) -> Interval:
    if n == 1:
        return a
    if n < 0:
        return reciprocal(raised(a, -n))
    if n % 2 == 1:
        return _rising(lambda end: end**n, a)
    a = _size(a) if isinstance(n, int) else a.meet(NONNEGATIVE)
    return _rising(lambda end: ball_power(end, n), a).meet(POSITIVE if a.exceeds_zero(True) else NONNEGATIVE)


def _exp(a: Interval) -> Interval:
    return _rising(arb.exp, a).meet(POSITIVE)


def _log(a: Interval) -> Interval:
    return _rising(arb.log, a.meet(POSITIVE))


def _power(base: Interval, exponent: Interval) -> Interval:
    if base.exceeds_zero(True):
        return _exp(multiply(exponent, _log(base)))
    return NONNEGATIVE if base.low >= 0 else LINE


_OVER_BOX: dict[str, Callable[..., Interval]] = {
    "variable": lambda: LINE,
    "pi": lambda: between(arb.pi(), arb.pi()),
    "base": lambda a: a,
    "sign": lambda a: between(-1, 1),
    "floor": lambda a: between(a.low.floor(), a.high.floor()),
    **{"exp": _exp, "log": _log, "abs": _size, "power": _power},
}


class Box(dict[Atom, Interval]):
    """The ranges of variables, and of the atoms met so far."""

    def __missing__(self, part: Atom) -> Interval:
        self[part] = _OVER_BOX[part.kind](*map(self.enclose, part.arguments))
        return self[part]

    def enclose(self, form: Form) -> Interval:
        low = high = _ZERO
        low_open = high_open = False
        for monomial, c in form.terms.items():
            if monomial not in self._monomials:
                self._monomials[monomial] = self._monomial(monomial)
            side = self._monomials[monomial]
            ends = side if c > 0 else (side.high, side.low, side.high_open, side.low_open)
            low, high = low + ends[0] * c, high + ends[1] * c
            low_open, high_open = low_open or ends[2], high_open or ends[3]
        return between(low, high, low_open, high_open)

    @cached_property
    def _monomials(self) -> dict[Monomial, Interval]:
        return {}

    def _monomial(self, monomial: Monomial) -> Interval:
        if not monomial:
            return Interval(_ONE, _ONE)
        plain = reduce(multiply, (raised(self[part], n) for part, n in monomial))
        if len(monomial) > 1 and not (plain.low.is_finite() and plain.high.is_finite()):
            return plain.meet(self._vanishing(monomial))
        return plain

    def _vanishing(self, monomial: Monomial) -> Interval:
        """Enclose t**a log(t)**b exp(-c/t**k) times other factors near t = 0, where 0 meets infinity."""
        t = monomial[0][0]
        if t.kind != "variable" or not (self[t].low == 0 and 0 < self[t].high < 1):
            return LINE
        scale, rest = split_scale(monomial, t)
        if not scale or growth(scale, t) >= FLAT or any(n > 0 for part, n in scale if part.kind == "exp"):
            return LINE
        # The size rises with t if t times its logarithmic derivative, least at the far end, is positive.
        end = Point({t: self[t].high})
        rate = _ZERO
        for part, n in scale:
            weight = arb(fmpq(n.numerator, n.denominator))
            if part.kind == "exp":
                k = _pole_order(part, t)
                rate -= weight * fmpq(k.numerator, k.denominator) * end.value(part.argument)
            elif part is t or n > 0:
                rate += weight if part is t else weight / end[part]
        far = end.value(Form({scale: fmpq(1)}))
        if not (rate > 0 and far.is_finite()):
            return LINE
        near = between(far.min(_ZERO), far.max(_ZERO))
        return multiply(near, self._monomial(rest))


Growth = tuple[tuple[tuple[Exponent, Exponent], ...], Exponent, Exponent]
FLAT: Growth = (((0, 0),), 0, 0)


def _pole_order(part: Atom, t: Atom) -> Exponent:
    """k if the atom is exp(1/t**k) with k > 0, and otherwise 0."""
    if part.kind != "exp":
        return 0
    (monomial,) = part.argument.terms
    return -monomial[0][1] if len(monomial) == 1 and monomial[0][0] is t and monomial[0][1] < 0 else 0


def split_scale(monomial: Monomial, t: Atom) -> tuple[Monomial, Monomial]:
    """The powers of t, log(t) and exp(1/t**k), and the other factors."""

    def is_scale(part: Atom) -> bool:
        return part is t or (part.kind == "log" and part.argument == t.form) or bool(_pole_order(part, t))

    return tuple(f for f in monomial if is_scale(f[0])), tuple(f for f in monomial if not is_scale(f[0]))


def growth(scale: Monomial, t: Atom) -> Growth:
    """A key that orders products of such powers by their size as t falls to 0. That of 1 is FLAT."""
    poles = sorted(((_pole_order(part, t), n) for part, n in scale if part.kind == "exp"), reverse=True)
    powers = {part.kind: n for part, n in scale}
    rates = tuple((k if n > 0 else -k, n) for k, n in poles)
    return (*rates, (0, 0)), -powers.get("variable", 0), powers.get("log", 0)
