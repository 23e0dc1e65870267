"""Asymptotic expansions as a variable T grows without bound, the other variables being fixed.

A scale is a product of powers of exp(T^k) (rank k > 0), T (rank 0), log T (rank -1), log log T (rank -2) and
so on, listed by falling rank. The first exponent therefore says whether it grows or vanishes.
"""

from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import reduce
from math import factorial, prod
from typing import Any, NamedTuple

from rsverify.kernel import forms
from rsverify.kernel.facts import Fact, Literal, conditions, nonzero, require, throughout
from rsverify.kernel.forms import ONE, ZERO, Atom, Exponent, Form

Scale = tuple[tuple[Exponent, Exponent], ...]
MAX_ORDER = 12


def _times(a: Scale, b: Scale, n: Exponent = 1) -> Scale:
    """a times b^n."""
    ranks = sorted({rank for rank, _ in a + b}, reverse=True)
    return tuple((r, k) for r in ranks if (k := dict(a).get(r, 0) + n * dict(b).get(r, 0)))


def compare(a: Scale, b: Scale = ()) -> Exponent:
    """Positive if a outgrows b, negative if b outgrows a, and 0 if they are the same."""
    return next((n for _, n in _times(a, b, -1)), 0)


def _largest(scales: Iterable[Scale | None]) -> Scale | None:
    known = [scale for scale in scales if scale is not None]
    return reduce(lambda a, b: a if compare(a, b) > 0 else b, known) if known else None


class Series(NamedTuple):
    """The sum of each scale times its coefficient, plus O(error). With no error it is exact."""

    terms: dict[Scale, Form]
    error: Scale | None = None

    @property
    def size(self) -> Scale | None:
        return _largest([*self.terms, self.error])

    @property
    def leading(self) -> tuple[Scale, Form]:
        scale = _largest(self.terms)
        require(scale is not None, "an expansion has no term left above its error")
        assert scale is not None
        return scale, self.terms[scale]


def _sum(*parts: Series) -> Series:
    error, terms = _largest(part.error for part in parts), dict[Scale, Form]()
    for scale, c in (item for part in parts for item in part.terms.items()):
        if error is None or compare(scale, error) > 0:
            terms[scale] = terms.get(scale, ZERO) + c
    return Series({scale: c for scale, c in terms.items() if not forms.is_zero(c)}, error)


def _product(a: Series, b: Series) -> Series:
    pairs = ((a.error, b.size), (b.error, a.size))
    error = _largest(_times(x, y) for x, y in pairs if x is not None and y is not None)
    terms = ((_times(s, t), c, d) for s, c in a.terms.items() for t, d in b.terms.items())
    kept = (Series({s: c * d}) for s, c, d in terms if error is None or compare(s, error) > 0)
    return _sum(Series({}, error), *kept)


class Expansion:
    """Expands forms to `order` terms of each power series. The results hold where `needs` do, and there the
    forms are defined for all large T."""

    def __init__(self, variable: Atom, order: int) -> None:
        require(0 < order <= MAX_ORDER, "the order of an expansion is out of range")
        self.variable, self.order, self.needs = variable, order, list[Literal]()

    def eventually(self, literal: Literal) -> None:
        """Add needs under which the literal holds for all large T."""
        if self.variable in literal.variables:
            require(isinstance(literal, Fact), "a quantified fact cannot be expanded")
            assert isinstance(literal, Fact)
            literal = Fact(self.of(literal.form).leading[1], True)
        self.needs.append(literal)

    def of(self, form: Form) -> Series:
        parts = []
        for monomial, c in form.grouped(lambda part: self.variable in part.variables).items():
            self.needs += conditions(c)
            exponent = forms.total(part.argument * n for part, n in monomial if part.kind == "exp")
            factors = [self._power(self._atom(part), n) for part, n in monomial if part.kind != "exp"]
            factors += [self._exp(self.of(exponent))] if exponent else []
            parts.append(reduce(_product, factors, Series({(): c})))
        return _sum(*parts)

    def _atom(self, part: Atom) -> Series:
        if part is self.variable:
            return Series({((0, 1),): ONE})
        if part.kind == "sum":
            index, (body, low, high) = part.index, part.arguments
            require(self.variable not in (low.variables | high.variables), "a range varies in an expansion")
            inner = Expansion(self.variable, self.order)
            terms, error = inner.of(body)
            self.needs += [*conditions(low), *conditions(high), *throughout(index, low, high, inner.needs)]
            return _sum(
                Series({s: forms.folded("sum", c, index, low, high) for s, c in terms.items()}, error)
            )
        require(part.kind in ("base", "log", "power", "floor", "abs", "sign"), f"cannot expand a {part.kind}")
        u = self.of(part.argument)
        if part.kind in ("base", "floor"):
            return u if part.kind == "base" else _sum(u, Series({}, ()))
        if part.kind in ("log", "power"):
            logarithm = self._log(u)
            return (
                logarithm
                if part.kind == "log"
                else self._exp(_product(self.of(part.arguments[1]), logarithm))
            )
        c = u.leading[1]
        self.needs.append(nonzero(c))
        side = Series({(): forms.absolute(c) / c})
        return side if part.kind == "sign" else _product(side, u)

    def _factored(self, u: Series, *, positive: bool) -> tuple[Scale, Form, Series]:
        """u as scale * c * (1 + small)."""
        scale, c = u.leading
        self.needs.append(Fact(c, True) if positive else nonzero(c))
        rest = Series({s: d for s, d in u.terms.items() if s != scale}, u.error)
        return scale, c, _product(rest, Series({_times((), scale, -1): c**-1}))

    def _composed(self, coefficient: Callable[[int], Exponent], small: Series) -> Series:
        """A power series with a positive radius, at an argument that vanishes."""
        error = None if small.size is None else _times((), small.size, self.order)
        small, powers = _sum(small, Series({}, error)), [Series({(): ONE}, error)]
        for _ in range(1, self.order):
            powers.append(_sum(_product(powers[-1], small), Series({}, error)))
        return _sum(
            *(_product(u, Series({(): forms.constant(coefficient(k))})) for k, u in enumerate(powers))
        )

    def _power(self, u: Series, n: Exponent) -> Series:
        if isinstance(n, int) and 0 < n <= 16:
            return reduce(_product, [u] * n)
        scale, c, small = self._factored(u, positive=n.denominator > 1)
        binomial = self._composed(lambda k: Fraction(prod(n - j for j in range(k)), factorial(k)), small)
        return _product(Series({_times((), scale, n): c**n}), binomial)

    def _log(self, u: Series) -> Series:
        scale, c, small = self._factored(u, positive=True)
        logs = (Series({((0, r) if r > 0 else (r - 1, 1),): forms.constant(n)}) for r, n in scale)
        rest = self._composed(lambda k: Fraction((-1) ** (k + 1), k) if k else 0, small)
        return _sum(Series({(): forms.log(c)}), *logs, rest)

    def _exp(self, u: Series) -> Series:
        large = {scale: c for scale, c in u.terms.items() if compare(scale) > 0}
        inverses = {scale: _exponential(scale) for scale in large}
        is_exact = all(inverses[scale] is not None and c.rational is not None for scale, c in large.items())
        if not is_exact or (u.error is not None and compare(u.error) >= 0):
            # exp(-s) is below every power of a growing s.
            scale, c = u.leading
            require(compare(scale) > 0, "an exponent is not known closely enough")
            self.needs.append(Fact(-c, True))
            return Series({}, _times((), scale, -self.order))
        powers: list[Any] = [((inverses[s], forms.as_exponent(c.rational)),) for s, c in large.items()]
        scale = reduce(_times, powers, ())
        small = Series({s: c for s, c in u.terms.items() if compare(s) < 0}, u.error)
        rest = self._composed(lambda k: Fraction(1, factorial(k)), small)
        return _product(Series({scale: forms.exp(u.terms.get((), ZERO))}), rest)


def _exponential(scale: Scale) -> Exponent | None:
    """The rank of exp(scale), if it has one: that of exp(T^k), exp(log T), exp(log log T) and so on."""
    (rank, n), *others = scale
    return None if others or rank > 0 else n if rank == 0 else rank + 1 if n == 1 else None
