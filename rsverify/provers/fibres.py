"""See a region as a range of one variable over each point of a base, and move along that range."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from rsverify.kernel.facts import Fact, Literal, conditions
from rsverify.kernel.forms import Atom, Form, constant, derivative, fresh, replace
from rsverify.provers.goals import Prover
from rsverify.provers.isolating import Bound, isolate
from rsverify.provers.regions import Region
from rsverify.provers.scopes import Hints, Scope
from rsverify.provers.theorems import Theorem, combine, split


class Fibres(NamedTuple):
    """A set around a region: `base` for the other variables, and over each of its points a range of x."""

    x: Atom
    base: Region
    bounds: tuple[Bound, ...]
    hints: Hints
    """Why the bounds hold in the region."""

    def inside(self, point: Form) -> list[Fact]:
        return [bound._replace(strict=True).on(point) for bound in self.bounds]

    @property
    def interior(self) -> Region:
        return self.base.given(*self.inside(self.x.form))

    def ends(self, side: int) -> list[Bound]:
        return [bound for bound in self.bounds if bound.side == side]


def fibres(prover: Prover, where: Region, x: Atom) -> Fibres:
    """Facts that cannot be solved for x are dropped, which only adds points."""
    if (where, x) not in prover.memory:
        hints = Hints()
        solved = [isolate(prover, fact, x, where, hints) for fact in where.facts if x in fact.variables]
        bounds = [bound for bound in solved if bound]
        side = where.box[x]
        for direction, end, is_open in ((1, side.low, side.low_open), (-1, side.high, side.high_open)):
            if None in solved and abs(end) < 2**64 and (end == 0 or abs(end) > 2**-64):
                bounds.append(Bound(direction, constant(end.fmpq()), is_open))
        lows, highs = ([bound for bound in bounds if bound.side == s] for s in (1, -1))
        base = where.free_of(x)
        for a, b in ((a, b) for a in lows for b in highs):
            room = Fact(b.value - a.value, a.strict or b.strict)
            base = base.given(room)
            hints.setdefault(room, partial(combine, [room.negated()], [a.on(x.form)], [b.on(x.form)]))
        for bound in list(bounds):
            rivals = (other for other in bounds if other.side == bound.side and other is not bound)
            gaps = (Fact((o.value - bound.value) * o.side, bound.strict and not o.strict) for o in rivals)
            if any(prover.prove(gap, base, 0) for gap in gaps):
                bounds.remove(bound)
        prover.memory[where, x] = Fibres(x, base, tuple(bounds), hints)
    return prover.memory[where, x]


Inside = Callable[[Fact, Form, Scope], Theorem]
"""Proves a fact about x at a point of the interior, which is given in the place of x."""


def rises(scope: Scope, form: Form, x: Atom, low: Form, high: Form, strict: bool, inside: Inside) -> Theorem:
    """The mean value theorem from `low` to `high`, with what it asks of the points between proved."""
    theorem = Theorem("mean_value", form, x, low, high, strict)
    taken = (u for item in (*scope.supposed, low, high, form) for u in item.variables)
    point = fresh({x, *taken}, "u")
    between = [Fact(point.form - low, True), Fact(high - point.form, True)]
    inner, moved = scope.given(*between), replace(form, {x: point.form})
    premises: Sequence[Literal] = [*conditions(moved, point), Fact(derivative(moved, point), strict)]
    for premise in premises:
        if isinstance(premise, Fact) and point in premise.variables:
            proof = inner.closed(
                inside(premise.replaced({point: x.form}), point.form, inner), [premise.negated()]
            )
            theorem = Theorem("generalise", [point], [*between, premise.negated()], proof, theorem)
        elif isinstance(premise, Fact) and premise == premises[-1] and theorem.uses(premise):
            theorem = split(premise, theorem, inside(premise, (low + high) / 2, scope))
    return theorem
