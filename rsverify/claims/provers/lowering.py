"""From sympy expressions to forms, keeping note of what each part needs in order to have a value."""

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from functools import cache, reduce
from typing import Any, NamedTuple

import sympy

from rsverify.claims.provers import algebra
from rsverify.claims.provers.algebra import ONE, Atom, Form, absolute, exp
from rsverify.claims.provers.regions import Fact, equation, is_whole
from rsverify.claims.provers.statements import Comparison


def _extreme(side: int) -> Callable[..., Form]:
    return lambda *forms: reduce(lambda a, b: (a + b + absolute(a - b) * side) / 2, forms)


def _of_all(combine: Callable[[Iterable[Form]], Form]) -> Callable[..., Form]:
    return lambda *forms: combine(forms)


_BUILDERS: dict[Any, Callable[..., Form]] = {
    sympy.Add: _of_all(algebra.total),
    sympy.Mul: _of_all(algebra.product),
    sympy.Pow: algebra.power,
    sympy.exp: exp,
    sympy.log: algebra.log,
    sympy.Abs: absolute,
    sympy.sign: algebra.sign,
    sympy.Max: _extreme(1),
    sympy.Min: _extreme(-1),
    sympy.floor: algebra.floor,
    sympy.ceiling: lambda u: -algebra.floor(-u),
    sympy.cosh: lambda u: (exp(u) + exp(-u)) / 2,
    sympy.sinh: lambda u: (exp(u) - exp(-u)) / 2,
    sympy.tanh: lambda u: 1 - (exp(u * 2) + 1) ** -1 * 2,
    type(sympy.E): lambda: exp(ONE),
    type(sympy.pi): lambda: algebra.atom("pi").form,
}


@cache
def form_of(expression: Any) -> Form:
    if expression.is_Symbol:
        return algebra.variable(expression.name).form
    if expression.is_Rational:
        return algebra.constant(Fraction(expression.p, expression.q))
    return _BUILDERS[expression.func](*map(form_of, expression.args))


def facts_of(comparison: Comparison) -> list[Fact]:
    """Facts that together say what the comparison does."""
    slack = form_of(comparison.right) - form_of(comparison.left)
    if comparison.operator == "==":
        return equation(slack)
    return [Fact(absolute(slack) if comparison.operator == "!=" else slack, comparison.operator != "<=")]


class Requirement(NamedTuple):
    """`part` has a value if all the facts of any one of `ways` hold."""

    part: Any
    ways: list[list[Fact]]


def requirements(comparison: Comparison, integers: frozenset[Atom]) -> Iterator[Requirement]:
    """Inner parts come first, so each requirement's own forms are defined if the earlier ones are met."""
    sides = (comparison.left, comparison.right)
    for part in dict.fromkeys(part for side in sides for part in sympy.postorder_traversal(side)):
        if part.func is sympy.log:
            yield Requirement(part, [[Fact(form_of(part.args[0]), True)]])
        elif part.is_Pow and (ways := _ways_for_power(form_of(part.base), form_of(part.exp), integers)):
            yield Requirement(part, ways)


def _ways_for_power(base: Form, exponent: Form, integers: frozenset[Atom]) -> list[list[Fact]]:
    whole, number = is_whole(exponent, integers), exponent.rational
    if number is not None and number >= 0:
        return [] if whole else [[Fact(base)]]
    generic = [Fact(absolute(base) if whole else base, True)]
    if number is not None:
        return [generic]
    return [generic, [Fact(exponent)] if whole else [Fact(exponent), Fact(base)]]
