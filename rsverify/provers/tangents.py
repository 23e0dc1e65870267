"""Replace logarithms and exponentials by the tangents and chords that bound them."""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import chain
from typing import NamedTuple

from rsverify.kernel.facts import Fact
from rsverify.kernel.forms import Form, as_exponent, exp, log, term, total
from rsverify.provers import theorems
from rsverify.provers.goals import Prover, Step
from rsverify.provers.regions import Region
from rsverify.provers.scopes import Scope
from rsverify.provers.theorems import Theorem, combine, split

_MAX_POWER = 4


class Estimate(NamedTuple):
    """Take `weight` times exp(u) - 1 - u from the goal, where u is `exponent`."""

    weight: Form
    exponent: Form

    @property
    def loss(self) -> Form:
        return self.weight * (exp(self.exponent) - 1 - self.exponent)


def tangent(prover: Prover, goal: Fact, where: Region, depth: int) -> Step | None:
    def is_usable(estimate: Estimate) -> bool:
        return prover.prove(Fact(estimate.weight), where, min(depth - 1, 1)) is not None

    has_roots = any(n.denominator == 2 and a.kind != "exp" for m in goal.form.terms for a, n in m)
    families = [list(filter(is_usable, _logarithms(goal.form, root))) for root in (1, 2)[: 1 + has_roots]]
    singles = [[estimate] for estimate in chain(*families, filter(is_usable, _exponentials(goal.form)))]
    for estimates in [family for family in families if len(family) > 1] + singles:
        lowered = Fact(goal.form - total(estimate.loss for estimate in estimates), goal.strict)
        if step := prover.prove(lowered, where, depth - 1):
            signs = (prover.need(Fact(estimate.weight), where, 1) for estimate in estimates)
            return prover.step(goal, where, partial(_proof, goal, lowered, estimates), step, *signs)
    return None


def _proof(goal: Fact, lowered: Fact, estimates: list[Estimate], _: Scope) -> Theorem:
    laws = [theorems.tangent(estimate.exponent) for estimate in estimates]
    losses = ([Fact(estimate.weight), fact] for estimate, (fact, _) in zip(estimates, laws, strict=True))
    theorem = combine([goal.negated()], [lowered], *losses)
    for fact, proof in laws:
        theorem = split(fact, theorem, proof)
    return theorem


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
            yield Estimate(weight * (-side * root), part * Fraction(side, root))


def _exponentials(form: Form) -> Iterator[Estimate]:
    groups = form.grouped(lambda part: part.kind == "exp" and bool(part.variables))
    for monomial, weight in groups.items():
        if monomial and len(groups) <= 4:
            yield Estimate(weight, log(term(monomial)))
            for other in groups:
                if other and other != monomial:
                    yield Estimate(weight * term(other), log(term(monomial) / term(other)))
