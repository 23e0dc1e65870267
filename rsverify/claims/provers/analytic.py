"""Rules from calculus: move one variable to an end of its range, or split the range where the form turns."""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple, cast

from rsverify.claims.provers.algebra import (
    ONE,
    ZERO,
    Atom,
    Form,
    TooLargeError,
    constant,
    derivative,
    replace,
    term,
)
from rsverify.claims.provers.asymptotics import Approach
from rsverify.claims.provers.factoring import factors
from rsverify.claims.provers.goals import NotShownError, Prover, attempt
from rsverify.claims.provers.proofs import CONCAVITY, MEAN_VALUE, Step
from rsverify.claims.provers.reductions import substituted, three_ways
from rsverify.claims.provers.regions import Fact, Region, by_name
from rsverify.claims.provers.solving import Bound, conditions, isolate
from rsverify.errors import UndefinedError


class Fibres(NamedTuple):
    """A set around a region: `base` for the other variables, and over each of its points a range of x."""

    x: Atom
    base: Region
    bounds: tuple[Bound, ...]

    @property
    def interior(self) -> Region:
        return self.base.given(*(bound._replace(strict=True).on(self.x) for bound in self.bounds))

    def ends(self, side: int) -> list[Bound]:
        return [bound for bound in self.bounds if bound.side == side]


def fibres(prover: Prover, where: Region, x: Atom) -> Fibres:
    """Facts that cannot be solved for x are dropped, which only adds points."""
    if (where, x) not in prover.memory:
        solved = [isolate(prover, fact, x, where, 0) for fact in where.facts if x in fact.form.variables]
        bounds = [bound for bound in solved if bound]
        side = where.box[x]
        for direction, end, is_open in ((1, side.low, side.low_open), (-1, side.high, side.high_open)):
            if None in solved and abs(end) < 2**64 and (end == 0 or abs(end) > 2**-64):
                bounds.append(Bound(direction, constant(end.fmpq()), is_open))
        lows, highs = ([bound for bound in bounds if bound.side == s] for s in (1, -1))
        base = where.free_of(x).given(
            *(Fact(b.value - a.value, a.strict or b.strict) for a in lows for b in highs)
        )
        for bound in list(bounds):
            rivals = (other for other in bounds if other.side == bound.side and other is not bound)
            gaps = (Fact((o.value - bound.value) * o.side, bound.strict and not o.strict) for o in rivals)
            if any(prover.prove(gap, base, 0) for gap in gaps):
                bounds.remove(bound)
        prover.memory[where, x] = Fibres(x, base, tuple(bounds))
    return cast(Fibres, prover.memory[where, x])


def _choices(full: Fibres) -> Iterator[tuple[int, Fibres]]:
    """Each side with its bounds. Keeping one of several saves comparing them."""
    for side in (1, -1):
        ends = full.ends(side)
        if len(ends) > 1:
            yield from ((side, full._replace(bounds=(end, *full.ends(-side)))) for end in ends)
        yield side, full


def monotone(prover: Prover, goal: Fact, where: Region, depth: int) -> Step | None:
    for x in _variables(goal, where):
        full = fibres(prover, where, x)
        for divisor in _divisors(prover, goal.form, x, where, depth - 1):
            scaled = Fact(goal.form / divisor, goal.strict)
            for side, ranges in _choices(full):
                if step := attempt(_monotone, prover, scaled, ranges, side, depth):
                    divided = Step(
                        "divide by {}, which is positive", (divisor,), (step._replace(shows=scaled),)
                    )
                    return step if divisor == ONE else divided
    return None


def _variables(goal: Fact, where: Region) -> list[Atom]:
    """The goal's variables, the least entangled first, and then those that only link facts."""
    ours = sorted(
        by_name(goal.form.variables), key=lambda x: sum(x in a.variables for a in goal.form.all_atoms)
    )
    return ours + by_name(where.variables - goal.form.variables)


def _monotone(prover: Prover, goal: Fact, ranges: Fibres, side: int, depth: int) -> Step:
    slope = derivative(goal.form, ranges.x) * side
    if any(map(Fact(slope).fails_at, ranges.interior.samples)):
        raise NotShownError
    # Away from an end that is not attained, a strict slope makes up for equality at that end.
    is_steep = goal.strict and all(end.strict for end in ranges.ends(side))
    steep = prover.prove(Fact(slope, True), ranges.interior, depth - 1) if is_steep else None
    rising = steep or prover.need(Fact(slope), ranges.interior, depth - 1)
    _need_smooth(prover, goal.form, ranges, depth)
    ends = _at_ends(prover, Fact(goal.form, goal.strict and not steep), ranges, side, depth)
    if not slope:
        return Step("it does not vary with {}", (ranges.x,), tuple(ends))
    reason = f"the difference {'rises' if side > 0 else 'falls'} with {{}}, by its derivative"
    return Step(reason, (ranges.x,), (rising, *ends), MEAN_VALUE)


def concave(prover: Prover, goal: Fact, where: Region, depth: int) -> Step | None:
    for x in by_name(goal.form.variables):
        if step := attempt(_concave, prover, goal, fibres(prover, where, x), depth):
            return step
    return None


def _concave(prover: Prover, goal: Fact, ranges: Fibres, depth: int) -> Step:
    curvature = -derivative(derivative(goal.form, ranges.x), ranges.x)
    is_bent = goal.strict and all(end.strict for end in ranges.bounds) and bool(ranges.bounds)
    bent = prover.prove(Fact(curvature, True), ranges.interior, depth - 1) if is_bent else None
    bending = bent or prover.need(Fact(curvature), ranges.interior, depth - 1)
    _need_smooth(prover, goal.form, ranges, depth)
    at_end = Fact(goal.form, goal.strict and not bent)
    ends = [step for side in (1, -1) for step in _at_ends(prover, at_end, ranges, side, depth)]
    reason = "the difference is concave in {}, by its second derivative"
    return Step(reason, (ranges.x,), (bending, *ends), CONCAVITY)


def _need_smooth(prover: Prover, form: Form, ranges: Fibres, depth: int) -> None:
    for condition in conditions(form, ranges.x, smooth=True):
        prover.need(condition, ranges.interior, depth)


def _at_ends(prover: Prover, goal: Fact, ranges: Fibres, side: int, depth: int) -> Iterator[Step]:
    ends = ranges.ends(side)
    if not ends:
        yield _in_the_limit(prover, goal, ranges.x, None, side, ranges.base, depth)
    for end in ends:
        base = ranges.base.given(*(Fact((end.value - other.value) * side) for other in ends))
        values = {ranges.x: end.value}
        try:
            for condition in conditions(goal.form, ranges.x, smooth=False):
                prover.case(substituted(condition, values), base, depth)
        except (NotShownError, UndefinedError):
            if not end.strict:
                raise
            yield _in_the_limit(prover, goal, ranges.x, end.value, side, base, depth)
        else:
            yield Step(
                "at {} = {}", (ranges.x, end.value), (prover.case(substituted(goal, values), base, depth),)
            )


def _in_the_limit(
    prover: Prover, goal: Fact, x: Atom, end: Form | None, side: int, base: Region, depth: int
) -> Step:
    t = base.fresh(goal.form, x.form, end or ZERO)
    near = t.form**-1 * -side if end is None else end + t.form * side
    approach = Approach(t, lambda fact: prover.case(fact, base, depth))
    limit, diverges = approach.limit(replace(goal.form, {x: near}))
    step = prover.case(Fact(limit, goal.strict or diverges), base, depth)
    place = ("-infinity" if side > 0 else "infinity") if end is None else end
    reason = "it tends to infinity" if diverges else "its limit is {}"
    return Step(f"as {{}} tends to {{}}, {reason}", (x, place, limit), (step,))


def _weights(form: Form, x: Atom) -> Iterator[Form]:
    """What to divide by, so that one derivative removes a logarithm or an exponential."""
    for part in form.atoms:
        if part.kind == "log" and x in part.variables:
            powers = form.grouped({part}.__contains__)
            yield powers[max(powers, key=lambda monomial: monomial[0][1] if monomial else 0)]
    groups = form.grouped(lambda part: part.kind == "exp" and x in part.variables)
    if 1 < len(groups) <= 4:
        yield from (term(monomial) for monomial in groups)
    if len(groups) == 2:
        yield from (term(monomial) * coefficient for monomial, coefficient in groups.items())


def _divisors(prover: Prover, form: Form, x: Atom, where: Region, depth: int) -> Iterator[Form]:
    yield ONE
    for weight in dict.fromkeys(weight.primitive for weight in _weights(form, x) if x in weight.variables):
        if side := prover.sign(weight, where, min(depth, 1), strict=True):
            yield weight * side


def split_at_turn(prover: Prover, goal: Fact, where: Region, depth: int) -> Step | None:
    """Split where the form touches zero, where it turns, or where a useful divisor changes sign."""
    for cut in dict.fromkeys(
        cut.primitive for x in _variables(goal, where) for cut in _cuts(prover, goal, where, x)
    ):
        if not prover.sign(cut, where, 0, strict=True) and (
            step := attempt(prover.cases, ((facts, goal, where) for facts in three_ways(cut)), depth - 1)
        ):
            return step
    return None


def _cuts(prover: Prover, goal: Fact, where: Region, x: Atom) -> Iterator[Form]:
    if x not in goal.form.variables:
        return
    others = [y.form for y in by_name(goal.form.variables - {x})]
    for place in (ZERO, ONE, -ONE, constant(Fraction(1, 2)), *others):
        try:
            if not replace(goal.form, {x: place}) and not prover.sign(x.form - place, where, 0):
                yield x.form - place
        except (UndefinedError, TooLargeError):
            continue
    weights = list(_weights(goal.form, x))
    for weight in weights:
        yield from (piece for piece, _ in factors(weight)[1] if x in piece.variables)
    slope = derivative(goal.form, x)
    for form in (slope, derivative(slope, x)):
        for piece, n in factors(form)[1]:
            # A factor of a derivative can be undefined where the form is not, so it must be checked.
            is_defined = all(prover.prove(fact, where, 0) for fact in conditions(piece, None, smooth=False))
            if n % 2 and x in piece.variables and is_defined and not prover.sign(piece, where, 0):
                if bound := isolate(prover, Fact(piece), x, where, 0):
                    yield x.form - bound.value
                elif len(piece.grouped(lambda part: x in part.variables)) <= 2:
                    yield from (c for m, c in piece.grouped(lambda part: x in part.variables).items() if m)
