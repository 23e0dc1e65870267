"""Solve a fact for one of its variables."""

from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from rsverify.kernel.facts import Fact
from rsverify.kernel.forms import ZERO, Atom, Exponent, Form, exp, log, term
from rsverify.provers.goals import Prover, attempt
from rsverify.provers.regions import Region
from rsverify.provers.scopes import Hints
from rsverify.provers.theorems import Theorem, combine, from_logarithms, from_powers, split


class Bound(NamedTuple):
    """x is at least `value` if `side` is 1, and at most `value` if it is -1."""

    side: int
    value: Form
    strict: bool

    def on(self, x: Form) -> Fact:
        return Fact((x - self.value) * self.side, self.strict)


def isolate(prover: Prover, fact: Fact, x: Atom, region: Region, hints: Hints) -> Bound | None:
    """A bound on x that follows from `fact` in the region. The proof of each step is added to `hints`."""
    found: Hints = {}
    bound = attempt(_isolate, prover, fact, x, region, found)
    hints.update({key: proof for key, proof in found.items() if key not in hints} if bound else {})
    return bound


def _isolate(prover: Prover, fact: Fact, x: Atom, region: Region, hints: Hints) -> Bound | None:
    def is_positive(form: Form, strict: bool = True) -> bool:
        return prover.prove(Fact(form, strict), region, 0) is not None

    def follows(form: Form, proof: Callable[[Fact], Theorem]) -> Fact:
        new = Fact(form, fact.strict)
        if new.form.primitive != fact.form.primitive:
            hints[new] = partial(proof, new)
        return new

    def divided(divisor: Form) -> Fact:
        return follows(fact.form / divisor, partial(_scaled, fact, divisor))

    groups = fact.form.grouped(lambda part: x in part.variables)
    rest = groups.pop((), ZERO)
    if len(groups) == 2 and not rest:
        divisor = term(next(iter(groups)))
        return _isolate(prover, divided(divisor), x, region, hints) if is_positive(divisor) else None
    if len(groups) != 1:
        return None
    ((monomial, slope),) = groups.items()
    side = prover.sign(slope, region, 0, strict=True)
    if not side:
        return None
    value, level, (part, n) = term(monomial), -rest / slope, monomial[0]
    scaled = partial(_scaled, fact, slope * side)
    fact = follows((value - level) * side, scaled)
    if monomial == ((x, 1),):
        return Bound(side, level, fact.strict)
    inner = part.argument if part.kind == "base" else part.form
    if all(factor.kind == "exp" for factor, _ in monomial) and is_positive(level):
        smaller, larger = (value, level)[::side]
        new = follows(
            (log(value) - log(level)) * side, lambda new: from_logarithms(larger, smaller, new.negated())
        )
    elif len(monomial) > 1:
        return None
    elif part.kind == "log" and n == 1:
        larger, smaller = (part.argument, exp(level))[::side]
        new = follows(larger - smaller, lambda _: from_logarithms(larger, smaller, fact))
    elif n != 1 and is_positive(inner, False) and is_positive(level, n < 0):
        roots = term(((part, _unit(n)),)), level ** Fraction(1, n.numerator)
        larger, smaller = roots[:: side * (1 if n > 0 else -1)]
        difference = larger**n.denominator - smaller**n.denominator
        new = follows(difference, lambda _: _through_roots(larger, smaller, n, fact.strict))
    else:
        return None
    return _isolate(prover, new, x, region, hints)


def _scaled(old: Fact, divisor: Form, new: Fact) -> Theorem:
    return combine([new.negated(), Fact(divisor, True)], [old])


def _unit(n: Exponent) -> Exponent:
    return 1 if n.denominator == 1 else Fraction(1, n.denominator)


def _through_roots(larger: Form, smaller: Form, n: Exponent, strict: bool) -> Theorem:
    """From the order of the p-th powers of two numbers to that of their q-th powers, where n = p/q."""
    order = Fact(larger - smaller, strict)
    if n > 0:
        ordered = from_powers(larger, smaller, n.numerator, strict)
    else:
        inverse = Fact(smaller**-1 - larger**-1, strict)
        scaled = combine([order.negated(), (Fact(larger, True), -1), (Fact(smaller, True), -1)], [inverse])
        ordered = split(inverse, scaled, from_powers(smaller**-1, larger**-1, -n.numerator, strict))
    return (
        ordered
        if n.denominator == 1
        else split(order, from_powers(smaller, larger, n.denominator, not strict), ordered)
    )
