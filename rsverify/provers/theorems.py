"""Theorems as trees of the kernel's rules, and small lemmas derived from those rules."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

from rsverify.kernel import forms, rules
from rsverify.kernel.facts import Fact, Literal, normal
from rsverify.kernel.forms import Atom, Form, constant

Product = Sequence[Fact | tuple[Fact, int]]
X, Y = forms.variable("x"), forms.variable("y")


class NotShownError(Exception):
    """A premise of the rule being tried could not be proved."""


class Theorem:
    """A rule of the kernel, applied at once, so that a mistake shows where it is made."""

    def __init__(self, rule: str, *arguments: Any) -> None:
        self.rule, self.arguments = rule, arguments
        self.clause: frozenset[Literal] = rules.RULES[rule](*map(_with_clauses, arguments))

    def uses(self, fact: Fact) -> bool:
        """Whether it supposes the fact, or a weaker one about the same form."""
        return not self.clause.isdisjoint(weakenings(fact))


def _with_clauses(argument: Any) -> Any:
    if isinstance(argument, Theorem):
        return argument.clause
    return [_with_clauses(item) for item in argument] if type(argument) in (list, tuple) else argument


@lru_cache(maxsize=1 << 16)
def weakenings(fact: Fact) -> set[Literal]:
    weaker = (Fact(fact.form), Fact(forms.absolute(fact.form), True)) if fact.strict else ()
    return set(map(normal, (fact, *weaker)))


def split(fact: Fact, if_so: Theorem, if_not: Theorem) -> Theorem:
    """Both cases together, or one alone if it makes no use of being a case."""
    if not if_so.uses(fact):
        return if_so
    return Theorem("cases", normal(fact), if_so, if_not) if if_not.uses(fact.negated()) else if_not


def by_sign(form: Form, above: Theorem, below: Theorem, zero: Theorem) -> Theorem:
    return split(Fact(form, True), above, split(Fact(-form, True), below, zero))


def instance(theorem: Theorem, values: dict[Atom, Form]) -> Theorem:
    used = frozenset().union(*(literal.variables for literal in theorem.clause))
    changes = [(x, value) for x, value in values.items() if x in used and value != x.form]
    return Theorem("instance", theorem, changes) if changes else theorem


def weight(number: Any) -> Fact:
    """A positive rational as a factor of a product."""
    return Fact(constant(number), True)


def combine(*products: Product, zeros: Iterable[tuple[Form, Form]] = ()) -> Theorem:
    """The products cannot all be at least 0. What keeps their total from vanishing becomes a hypothesis."""
    factors = [[(item, 1) if isinstance(item, Fact) else item for item in product] for product in products]
    factors = [[(fact, n) for fact, n in product if n and fact != weight(1)] for product in factors]
    zeros = [(u, v) for u, v in zeros if u and v]
    terms = (forms.product(fact.form**n for fact, n in product) for product in factors)
    excess = forms.total([*terms, *(u * v for u, v in zeros)])
    if not forms.is_zero(excess):
        factors.append([(Fact(-excess, excess.rational is not None), 1)])
    return Theorem("combination", factors, zeros)


def tangent(exponent: Form) -> tuple[Fact, Theorem]:
    """exp(u) - 1 - u >= 0, and its proof."""
    return Fact(forms.exp(exponent) - 1 - exponent), law("exp(x) >= 1 + x", exponent)


def law(name: str, x: Form, y: Form = forms.ZERO) -> Theorem:
    return instance(Theorem("law", name), {X: x, Y: y})


def definition(name: str, above: bool, x: Form, y: Form = forms.ZERO) -> Theorem:
    return instance(Theorem("definition", name, above), {X: x, Y: y})


def from_logarithms(larger: Form, smaller: Form, difference: Fact) -> Theorem:
    """If smaller > 0, then larger - smaller has the sign of `difference`, which is log(larger / smaller)."""
    above_tangent, proof = tangent(difference.form)
    denial = Fact(smaller - larger, not difference.strict)
    return split(
        above_tangent, combine([denial, (Fact(smaller, True), -1)], [above_tangent], [difference]), proof
    )


def from_powers(larger: Form, smaller: Form, degree: int, strict: bool) -> Theorem:
    """If larger >= 0 and larger^degree >= smaller^degree, then larger >= smaller; or both strictly."""
    denial, positive = Fact(smaller - larger, not strict), Fact(smaller, not strict)
    products: Iterable[Product] = (
        [denial, (positive, degree - 1 - k), (Fact(larger), k)] for k in range(degree)
    )
    main = combine(*products, [Fact(larger**degree - smaller**degree, strict)])
    return split(positive, main, combine([positive.negated()], [denial], [Fact(larger)]))


def equal_to_floor(form: Form) -> Theorem:
    """A polynomial in whole numbers is whole."""
    fraction = form - forms.floor(form)
    return split(Fact(1 - fraction, True), Theorem("integrality", fraction), law("x < floor(x) + 1", form))
