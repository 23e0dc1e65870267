"""Rigorous limits as a variable t falls to 0, from the leading term in powers of t, log(t) and exp(1/t)."""

import math
from collections.abc import Callable

from rsverify.claims.provers.algebra import (
    BUILDERS,
    ONE,
    ZERO,
    Atom,
    Exponent,
    Form,
    Monomial,
    absolute,
    derivative,
    exp,
    log,
    product,
    replace,
    term,
    total,
)
from rsverify.claims.provers.goals import NotShownError
from rsverify.claims.provers.intervals import FLAT, growth, split_scale
from rsverify.claims.provers.regions import Fact
from rsverify.claims.provers.solving import conditions

_TAYLOR_ORDERS = (1, 2, 4, 7)


class Approach:
    """`require` must prove a fact about the other variables, or raise NotShownError."""

    def __init__(self, t: Atom, require: Callable[[Fact], object]) -> None:
        self.t, self.require = t, require

    def limit(self, form: Form) -> tuple[Form, bool]:
        """The limit and False; or a form c and True, if the limit is infinity times c wherever c is not 0."""
        scale, c = self.leading(self.unfolded(form), enough_if_bounded=True)
        size = growth(scale, self.t)
        if size > FLAT:
            return c * scale_sign(scale), True
        return (c if size == FLAT else ZERO), False

    def unfolded(self, form: Form) -> Form:
        """The same function, with what vanishes or diverges taken out of every logarithm and base."""
        return total(product(self._unfolded(*f) for f in monomial) * c for monomial, c in form.terms.items())

    def _unfolded(self, part: Atom, n: Exponent) -> Form:
        if self.t not in part.variables or split_scale(((part, n),), self.t)[0]:
            return term(((part, n),))
        if part.kind not in ("exp", "log", "base"):
            raise NotShownError
        inner = self.unfolded(part.argument)
        if part.kind == "exp":
            return exp(inner * n)
        scale, _ = self.leading(inner)
        size = term(scale)
        if any(factor.kind == "log" for factor, _ in scale) and (part.kind == "log" or n.denominator > 1):
            raise NotShownError
        if part.kind == "log":
            return (log(size) + log(inner / size)) ** n
        return size**n * (inner / size) ** n

    def leading(self, form: Form, *, enough_if_bounded: bool = False) -> tuple[Monomial, Form]:
        """A scale s and a form c, free of t, such that the unfolded form is s*(c + o(1))."""
        groups = self._by_scale(form)
        if not groups:
            return (), ZERO
        top = max(groups, key=lambda scale: growth(scale, self.t))
        # Every coefficient must have a finite limit, even that of a smaller scale.
        limits = {scale: self._finite_limit(coefficient) for scale, coefficient in groups.items()}
        if limits[top] or (enough_if_bounded and growth(top, self.t) <= FLAT):
            return top, limits[top]
        for coefficient in groups.values():
            for condition in conditions(coefficient, self.t, smooth=True):
                self.require(Fact(replace(condition.form, {self.t: ZERO}), condition.strict))
        for order in _TAYLOR_ORDERS:
            series = self._by_scale(total(term(s) * self._taylor(c, order) for s, c in groups.items()))
            (neglected,) = (term(top) * self.t.form ** (order + 1)).terms
            best = max(series, key=lambda scale: growth(scale, self.t), default=neglected)
            if growth(best, self.t) > growth(neglected, self.t):
                return best, series[best]
        raise NotShownError

    def _by_scale(self, form: Form) -> dict[Monomial, Form]:
        return form.grouped(lambda part: bool(split_scale(((part, 1),), self.t)[0]))

    def _taylor(self, form: Form, order: int) -> Form:
        terms = []
        for k in range(order + 1):
            terms.append(replace(form, {self.t: ZERO}) * self.t.form**k / math.factorial(k))
            form = derivative(form, self.t)
        return total(terms)

    def _finite_limit(self, form: Form) -> Form:
        terms = []
        for monomial, c in form.terms.items():
            exponent, diverges = self.limit(
                total(part.argument * n for part, n in monomial if part.kind == "exp")
            )
            others = product([self._factor_limit(part, n) for part, n in monomial if part.kind != "exp"])
            if diverges:
                self.require(Fact(-exponent, True))
            terms.append(ZERO if diverges else exp(exponent) * others * c)
        return total(terms)

    def _factor_limit(self, part: Atom, n: Exponent) -> Form:
        if self.t not in part.variables:
            return term(((part, n),))
        inner, diverges = self.limit(part.argument)
        if diverges:
            raise NotShownError
        if part.kind == "log":
            self.require(Fact(inner, True))
        value = BUILDERS[part.kind](inner)
        if n < 0 or n.denominator > 1:
            self.require(Fact(value if n.denominator > 1 else absolute(value), n < 0))
        return value**n


def scale_sign(scale: Monomial) -> Form:
    """The sign near t = 0, where log(t) is negative."""
    return product(-ONE for part, n in scale if part.kind == "log" and n % 2)
