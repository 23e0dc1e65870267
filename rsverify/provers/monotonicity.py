"""Rules from calculus: move one variable to an end of its range, or split the range where the form turns."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from rsverify.errors import UndefinedError
from rsverify.kernel.facts import Fact, RejectedError, conditions, normal
from rsverify.kernel.forms import (
    ONE,
    ZERO,
    Atom,
    Form,
    TooLargeError,
    constant,
    derivative,
    replace,
    term,
    variable,
)
from rsverify.kernel.series import Expansion, compare
from rsverify.provers.factoring import factors
from rsverify.provers.fibres import Fibres, Inside, fibres, rises
from rsverify.provers.goals import Prover, Step, attempt
from rsverify.provers.isolating import Bound, isolate
from rsverify.provers.regions import Region, by_name
from rsverify.provers.rewriting import three_ways
from rsverify.provers.scopes import Scope
from rsverify.provers.theorems import NotShownError, Theorem, combine, instance, split, weakenings

_LARGE = variable("large")
_ORDERS = (2, 3, 5, 8)


class _End(NamedTuple):
    """The goal at one end of the range, where `facts` make it the nearest; or in the limit there."""

    bound: Bound | None
    facts: list[Fact]
    steps: list[Step]
    order: int = 0
    """That of the expansion, for a limit."""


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
                if step := attempt(towards_end, prover, scaled, where, ranges, side, depth):
                    return step if divisor == ONE else _divided(prover, goal, where, step, divisor)
    return None


def _divided(prover: Prover, goal: Fact, where: Region, step: Step, divisor: Form) -> Step:
    positive = prover.need(Fact(divisor, True), where, 1)
    inverse = Fact(divisor, True), -1
    return prover.step(goal, where, lambda _: combine([goal.negated(), inverse], [step.goal]), step, positive)


def _variables(goal: Fact, where: Region) -> list[Atom]:
    """The goal's variables, the least entangled first, and then those that only link facts."""
    ours = sorted(
        by_name(goal.form.variables), key=lambda x: sum(x in a.variables for a in goal.form.all_atoms)
    )
    return ours + by_name(where.variables - goal.form.variables)


def towards_end(
    prover: Prover,
    goal: Fact,
    where: Region,
    ranges: Fibres,
    side: int,
    depth: int,
    rising: Step | None = None,
) -> Step:
    """The goal's form rises with side * x, so it is enough to see the end on that side."""
    slope = derivative(goal.form, ranges.x) * side
    if rising is None:
        if ranges.interior.breaking(Fact(slope)) is not None:
            raise NotShownError
        # Away from an end that is not attained, a strict slope makes up for equality at that end.
        is_steep = goal.strict and all(end.strict for end in ranges.ends(side))
        steep = prover.prove(Fact(slope, True), ranges.interior, depth - 1) if is_steep else None
        rising = steep or prover.need(Fact(slope), ranges.interior, depth - 1)
    is_steep = goal.strict and rising.goal.strict and all(end.strict for end in ranges.ends(side))
    inside = _on_interior(prover, ranges, depth, goal.form, rising)
    ends = list(_at_ends(prover, Fact(goal.form, goal.strict and not is_steep), ranges, side, depth))
    if ranges.x not in goal.variables and len(ends) == 1:
        return prover.step(goal, where, ends[0].steps[-1], hints=ranges.hints)

    def build(scope: Scope) -> Theorem:
        return _off_ends(
            scope, goal, ranges, ends, lambda s: _from_ends(s, goal, ranges, side, ends, is_steep, inside)
        )

    return _on_fibres(prover, goal, where, ranges, build)


def concave(prover: Prover, goal: Fact, where: Region, depth: int) -> Step | None:
    for x in by_name(goal.form.variables):
        if step := attempt(_concave, prover, goal, where, fibres(prover, where, x), depth):
            return step
    return None


def _concave(prover: Prover, goal: Fact, where: Region, ranges: Fibres, depth: int) -> Step:
    """If the slope at x is not negative, none before it is; and otherwise none after it is positive."""
    x = ranges.x
    slope = derivative(goal.form, x)
    curvature = -derivative(slope, x)
    is_bent = goal.strict and all(end.strict for end in ranges.bounds) and bool(ranges.bounds)
    bent = prover.prove(Fact(curvature, True), ranges.interior, depth - 1) if is_bent else None
    bending = bent or prover.need(Fact(curvature), ranges.interior, depth - 1)
    smooth = _on_interior(prover, ranges, depth, goal.form, bending)
    at_end = Fact(goal.form, goal.strict and not bent)
    ends = {side: list(_at_ends(prover, at_end, ranges, side, depth)) for side in (1, -1)}

    def towards(side: int, scope: Scope) -> Theorem:
        def inside(fact: Fact, point: Form, inner: Scope) -> Theorem:
            if normal(fact) != normal(Fact(slope * side, bool(bent))):
                return smooth(fact, point, inner)
            low, high = (point, x.form)[::side]
            theorem = rises(inner, -slope, x, low, high, bool(bent), smooth)
            fall = Fact((replace(slope, {x: point}) - slope) * side, bool(bent))
            there = Fact(replace(slope, {x: point}) * side, bool(bent))
            return split(fall, combine([there.negated()], [fall], [Fact(slope * side)]), theorem)

        return _from_ends(scope, goal, ranges, side, ends[side], bool(bent), inside)

    def build(scope: Scope) -> Theorem:
        def within(inner: Scope) -> Theorem:
            return inner.cases(Fact(slope), partial(towards, 1), partial(towards, -1))

        return _off_ends(scope, goal, ranges, ends[1] + ends[-1], within)

    return _on_fibres(prover, goal, where, ranges, build)


def _on_fibres(
    prover: Prover, goal: Fact, where: Region, ranges: Fibres, build: Callable[[Scope], Theorem]
) -> Step:
    """Build with the bounds and the base's facts at hand, and only then prove those."""
    facts = [*ranges.base.facts, *(bound.on(ranges.x.form) for bound in ranges.bounds)]

    def outer(scope: Scope) -> Theorem:
        return Scope(prover, where.given(*facts), [*scope.supposed, *facts], {}).finished(build)

    return prover.step(goal, where, outer, hints=ranges.hints)


def _on_interior(prover: Prover, ranges: Fibres, depth: int, form: Form, known: Step) -> Inside:
    interior = ranges.interior
    for condition in conditions(form, ranges.x):
        if ranges.x in condition.variables:
            prover.need(condition, interior, depth)  # type: ignore[arg-type]

    def inside(fact: Fact, point: Form, _: Scope) -> Theorem:
        is_known = normal(fact) in weakenings(known.goal)
        theorem = (known if is_known else prover.case(fact, interior, depth)).theorem()
        return instance(theorem, {ranges.x: point})

    return inside


def _at_ends(prover: Prover, goal: Fact, ranges: Fibres, side: int, depth: int) -> Iterator[_End]:
    bounds = ranges.ends(side)
    if not bounds:
        yield _in_the_limit(prover, goal, ranges.x, _End(None, [], []), side, ranges.base, depth)
    for end in bounds:
        facts = [Fact((end.value - other.value) * side) for other in bounds]
        base, values = ranges.base.given(*facts), {ranges.x: end.value}
        try:
            needs = (need.replaced(values) for need in conditions(goal.form) if ranges.x in need.variables)
            steps = [prover.case(need, base, depth) for need in needs]  # type: ignore[arg-type]
        except (NotShownError, UndefinedError):
            if not end.strict:
                raise
            yield _in_the_limit(prover, goal, ranges.x, _End(end, facts, []), side, base, depth)
        else:
            yield _End(end, facts, [*steps, prover.case(goal.replaced(values), base, depth)])


def _near(end: _End, side: int) -> Form:
    return _LARGE.form * -side if end.bound is None else end.bound.value + _LARGE.form**-1 * side


def _in_the_limit(
    prover: Prover, goal: Fact, x: Atom, end: _End, side: int, base: Region, depth: int
) -> _End:
    if _LARGE in goal.variables | base.variables:
        raise NotShownError
    form = replace(goal.form, {x: _near(end, side)})
    for order in _ORDERS:
        expansion = Expansion(_LARGE, order)
        try:
            series = expansion.of(form)
        except RejectedError:
            continue
        if series.terms and compare(series.leading[0]) > 0:
            limit = Fact(series.leading[1], True)
        elif series.error is None or compare(series.error) < 0:
            limit = Fact(series.terms.get((), ZERO), goal.strict)
        else:
            continue
        needs = [need for need in dict.fromkeys(expansion.needs) if isinstance(need, Fact)]
        return end._replace(steps=[prover.case(fact, base, depth) for fact in (*needs, limit)], order=order)
    raise NotShownError


def _off_ends(
    scope: Scope, goal: Fact, ranges: Fibres, ends: Sequence[_End], rest: Callable[[Scope], Theorem]
) -> Theorem:
    """Settle the points at which x is at an end, and leave the others to `rest`."""
    closed = [end for end in ends if end.bound and not end.bound.strict]
    if not closed:
        return rest(scope)
    (bound, _, steps, _), x = closed[0], ranges.x
    assert bound is not None

    def there(inner: Scope) -> Theorem:
        moved = Theorem("equals", goal.negated(), x, x.form, bound.value)
        return inner.given(hints={step.goal: step.theorem for step in steps}).closed(moved)

    away = bound._replace(strict=True).on(x.form)
    return scope.cases(away, lambda inner: _off_ends(inner, goal, ranges, closed[1:], rest), there)


def _from_ends(
    scope: Scope, goal: Fact, ranges: Fibres, side: int, ends: Sequence[_End], is_steep: bool, inside: Inside
) -> Theorem:
    x = ranges.x

    def climb(inner: Scope, start: Form, stop: Form, strict: bool) -> tuple[Fact, Theorem]:
        low, high = (start, stop)[::side]
        rise = Fact(replace(goal.form, {x: stop}) - replace(goal.form, {x: start}), strict)
        return rise, rises(inner, goal.form * side, x, low, high, strict, inside)

    def from_end(end: _End, outer: Scope) -> Theorem:
        inner = outer.given(hints={step.goal: step.theorem for step in end.steps})
        if end.bound is not None and not end.order:
            rise, proof = climb(inner, end.bound.value, x.form, is_steep)
            at_end = Fact(goal.form - rise.form, goal.strict and not is_steep)
            return inner.closed(split(rise, combine([goal.negated()], [rise], [at_end]), proof))
        # A strict slope is spent on the way to a point short of x, from which the limit is approached.
        stop = x.form if not is_steep else (x.form + end.bound.value) / 2 if end.bound else x.form - side
        near = _near(end, side)
        beyond = [Fact((near - end.bound.value) * side, True)] if end.bound else []
        theorem = climb(inner.given(*beyond), near, stop, False)[1]
        theorem = next(
            filter(None, (attempt(Theorem, "large", theorem, _LARGE, n) for n in (end.order, 8))), theorem
        )
        if is_steep:
            rise, proof = climb(inner, stop, x.form, True)
            inner = inner.given(hints={rise: lambda: proof})
        return inner.closed(theorem)

    return scope.covered([(end.facts, partial(from_end, end)) for end in ends])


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
            step := attempt(prover.cases, goal, where, three_ways(cut), depth - 1)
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
            is_defined = all(prover.prove(fact, where, 0) for fact in conditions(piece))  # type: ignore[arg-type]
            if n % 2 and x in piece.variables and is_defined and not prover.sign(piece, where, 0):
                if bound := isolate(prover, Fact(piece), x, where, {}):
                    yield x.form - bound.value
                elif len(piece.grouped(lambda part: x in part.variables)) <= 2:
                    yield from (c for m, c in piece.grouped(lambda part: x in part.variables).items() if m)
