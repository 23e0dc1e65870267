"""Replace logarithms and exponentials by the tangents and chords that bound them."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import chain
from typing import NamedTuple

from rsverify.claims.provers.algebra import Form, as_exponent, log, product, term, total
from rsverify.claims.provers.goals import Prover
from rsverify.claims.provers.proofs import TANGENTS, Step
from rsverify.claims.provers.regions import Fact, Region

_MAX_POWER = 4


class Estimate(NamedTuple):
    """The goal holds `weight` times `part`, and `part - bound` has the sign `side` wherever it is defined."""

    weight: Form
    part: Form
    bound: Form
    side: int

    @property
    def loss(self) -> Form:
        return self.weight * (self.part - self.bound)


def tangent(prover: Prover, goal: Fact, where: Region, depth: int) -> Step | None:
    def is_usable(estimate: Estimate) -> bool:
        return prover.prove(Fact(estimate.weight * estimate.side), where, min(depth - 1, 1)) is not None

    has_roots = any(n.denominator == 2 and a.kind != "exp" for m in goal.form.terms for a, n in m)
    families = [list(filter(is_usable, _logarithms(goal.form, root))) for root in (1, 2)[: 1 + has_roots]]
    singles = [[estimate] for estimate in chain(*families, filter(is_usable, _exponentials(goal.form)))]
    for estimates in [family for family in families if len(family) > 1] + singles:
        lowered = Fact(goal.form - total(estimate.loss for estimate in estimates), goal.strict)
        if step := prover.prove(lowered, where, depth - 1):
            laws = " and ".join(f"{{}} {'>=' if estimate.side > 0 else '<='} {{}}" for estimate in estimates)
            values = tuple(form for estimate in estimates for form in (estimate.part, estimate.bound))
            return Step(f"use {laws}", values, (step,), TANGENTS)
    return None


def _logarithms(form: Form, root: int) -> Iterator[Estimate]:
    """Logarithms whose coefficients are small multiples of each other are taken as that of one ratio."""
    families: dict[Form, list[tuple[Form, int]]] = {}
    for monomial, weight in form.grouped(lambda part: part.kind == "log").items():
        if len(monomial) == 1 and monomial[0][1] == 1:
            multiples = ((unit, weight.ordered[0][1] / unit.ordered[0][1]) for unit in families)
            unit, k = next(
                ((u, k) for u, k in multiples if k.q == 1 and abs(k) <= _MAX_POWER and u * k == weight),
                (weight, None),
            )
            families.setdefault(unit, []).append(
                (monomial[0][0].form, 1 if k is None else int(as_exponent(k)))
            )
    for weight, members in families.items():
        part = total(logarithm * k for logarithm, k in members)
        for side in (1, -1) if part.variables else ():
            ratio = product(member.atoms[0].argument ** Fraction(k * side, root) for member, k in members)
            yield Estimate(weight, part, (ratio - 1) * (side * root), -side)


def _exponentials(form: Form) -> Iterator[Estimate]:
    groups = form.grouped(lambda part: part.kind == "exp" and bool(part.variables))
    for monomial, weight in groups.items():
        if monomial and len(groups) <= 4:
            yield Estimate(weight, term(monomial), 1 + log(term(monomial)), 1)
            for other in groups:
                if other and other != monomial:
                    ratio = term(monomial) / term(other)
                    yield Estimate(weight, term(monomial), term(other) * (1 + log(ratio)), 1)
