"""Equations that bring sums, products and powers into line: peel terms, shift an index, lower a power."""

from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import TYPE_CHECKING

from rsverify.kernel.facts import Fact, whole
from rsverify.kernel.forms import BINDERS, ONE, ZERO, Atom, Form, folded, power, product, replace
from rsverify.provers import fold_laws
from rsverify.provers.factoring import factors
from rsverify.provers.goals import attempt
from rsverify.provers.ranges import Equation, Range
from rsverify.provers.theorems import Theorem, combine, definition, split

if TYPE_CHECKING:
    from rsverify.provers.sequences import Sequences

_MOST_STEPS = 4


@cache
def unknowns(form: Form) -> tuple[Atom, ...]:
    """The sums, products, calls and symbolic powers that lie inside no sum, product or call."""
    found: list[Atom] = []
    for part in form.atoms:
        if part.kind in ("call", "power", *BINDERS):
            found.append(part)
        if part.kind not in ("call", "exists", *BINDERS):
            found += (inner for argument in part.arguments for inner in unknowns(argument))
    return tuple(dict.fromkeys(found))


@cache
def line_in(form: Form, part: Atom) -> tuple[Form, Form] | None:
    """The slope and the intercept, if the form is linear in the part."""
    groups = form.grouped(lambda other: part in unknowns(other.form))
    slope, intercept = groups.pop(((part, 1),), None), groups.pop((), ZERO)
    return None if slope is None or groups else (slope, intercept)


def ratio(top: Form, bottom: Form) -> Form:
    """The quotient in lowest terms."""
    if bottom.rational is not None or not top:
        return top / bottom
    (scale, above), (divisor, below) = factors(top), factors(bottom)
    powers = dict(above)
    for piece, n in below:
        powers[piece] = powers.get(piece, 0) - n
    return product(piece**n for piece, n in powers.items()) * (scale / divisor)


def unfolding(scope: "Sequences", form: Form, others: Sequence[Atom]) -> Equation | None:
    """An equation for a part of the form that brings it nearer to its other parts, or to `others`."""
    own = [part for part in unknowns(form) if part.kind != "call"]
    pool = [part for part in dict.fromkeys([*own, *others]) if part.kind != "call"]
    for equations in (_by_itself, _by_steps, _inside, _by_shifting):
        for part in own:
            if equation := attempt(next, equations(scope, part, pool), None):
                return equation
    return None


def _steps(distance: Form) -> int | None:
    number = distance.rational
    return int(number) if number is not None and number.q == 1 and abs(number) <= _MOST_STEPS else None


def _by_itself(scope: "Sequences", part: Atom, _: Sequence[Atom]) -> Iterator[Equation]:
    if part.kind == "power":
        return
    span = Range.of(scope, part)
    if scope.holds(Fact(span.low - span.high, True)):
        value = ZERO if part.kind == "sum" else ONE
        yield Equation(part, value, partial(Theorem, "empty", part.kind, span.body(part), *span))
    elif _steps(span.length) is not None:
        yield from _peeled(scope, part, True)
    elif scope.uses_laws and span.variable not in span.body(part).variables and is_regular(scope, span):
        if part.kind == "sum":
            yield Equation(part, span.length, partial(fold_laws.count, span))
        else:
            base = span.body(part)
            yield Equation(part, power(base, span.length), partial(fold_laws.repeated, span, base))
    elif scope.uses_laws and (moving := span.high.variables - span.low.variables) & part.argument.variables:
        # Counting from the other end may free the terms of the upper end.
        centre = span.low + span.high
        body = span.at(span.body(part), centre - span.variable.form)
        if moving.isdisjoint(body.variables) and is_regular(scope, span):
            proof = partial(fold_laws.reflected, part.kind, span, body, centre)
            yield Equation(part, folded(part.kind, body, *span), proof)


def is_regular(scope: "Sequences", span: Range) -> bool:
    """Whether the ends are whole, and the length is the number of terms."""
    return all(map(scope.holds, (whole(span.low), whole(span.high), Fact(span.length))))


def _by_steps(scope: "Sequences", part: Atom, pool: Sequence[Atom]) -> Iterator[Equation]:
    for other in (other for other in pool if other.kind == part.kind and other is not part):
        if part.kind == "power":
            base, exponent = part.argument, part.arguments[1] - 1
            is_above = base == other.argument and (_steps(exponent + 1 - other.arguments[1]) or 0) > 0
            if is_above and scope.holds(whole(exponent)) and scope.holds(Fact(exponent)):
                proof = partial(definition, "next power", x=base, y=exponent)
                yield Equation(part, base * power(base, exponent), proof)
            continue
        below, above = (_steps(part.arguments[k] - other.arguments[k]) for k in (1, 2))
        if part.argument == other.argument or None not in (below, above):
            if (above or 0) > 0:
                yield from _peeled(scope, part, True)
            if (below or 0) < 0:
                yield from _peeled(scope, part, False)
            if part.kind == "sum" and (below, above) == (1, 1):
                yield from _slid(scope, part)


def _peeled(scope: "Sequences", part: Atom, last: bool) -> Iterator[Equation]:
    span = Range.of(scope, part)
    (index, low, high), body = span, span.body(part)
    if scope.holds(Fact(high - low)) and scope.holds(whole(high if last else low)):
        rest = folded(part.kind, body, index, *((low, high - 1) if last else (low + 1, high)))
        one = span.at(body, high if last else low)
        value = rest + one if part.kind == "sum" else rest * one
        yield Equation(part, value, partial(Theorem, "peel", part.kind, body, *span, last))


def _slid(scope: "Sequences", part: Atom) -> Iterator[Equation]:
    """A sum that may be empty has no term to peel, but the sum with one more at its start has two."""
    span = Range.of(scope, part)
    body, longer = span.body(part), span._replace(low=span.low - 1)
    if is_regular(scope, span):
        value = (
            longer._replace(high=span.high - 1).sum(body)
            + span.at(body, span.high)
            - span.at(body, longer.low)
        )

        def proof(above: bool) -> Theorem:
            side = 1 if above else -1
            first = Fact((longer.sum(body) - part.form - span.at(body, longer.low)) * side)
            last = Fact((value + span.at(body, longer.low) - longer.sum(body)) * side)
            theorem = combine([Fact((part.form - value) * side, True)], [first], [last])
            theorem = split(first, theorem, Theorem("peel", "sum", body, *longer, False, not above))
            return split(last, theorem, Theorem("peel", "sum", body, *longer, True, above))

        yield Equation(part, value, proof)


def _by_shifting(scope: "Sequences", part: Atom, pool: Sequence[Atom]) -> Iterator[Equation]:
    """Where another sum has the same terms, or calls, some places earlier."""
    if part.kind == "power" or not scope.uses_laws:
        return
    span = Range.of(scope, part)
    (index, low, high), body = span, span.body(part)
    calls = {x for x in unknowns(body) if x.kind == "call"}
    for other in (other for other in pool if other.kind == part.kind and other.argument != part.argument):
        if _steps(span.length - Range.of(scope, other).length) is None:
            continue
        for offset in (ONE, ONE * 2, other.arguments[1] - low):
            if offset.rational is not None and offset.rational <= 0:
                continue
            moved, wanted = attempt(span.at, body, index.form - offset), span.body(other)
            is_alike = (
                moved
                and calls
                and calls.isdisjoint(unknowns(wanted))
                and {*unknowns(moved)} == {*unknowns(wanted)}
            )
            if moved and (moved == wanted or is_alike) and is_regular(scope, span):
                value = folded(part.kind, moved, index, low + offset, high + offset)
                yield Equation(part, value, partial(fold_laws.shifted, part.kind, span, moved, offset))


def _inside(scope: "Sequences", part: Atom, pool: Sequence[Atom]) -> Iterator[Equation]:
    """An equation that holds for each term of a sum."""
    if part.kind != "sum" or all(inner.kind not in ("power", *BINDERS) for inner in part.argument.all_atoms):
        return
    span = Range.of(scope, part)
    body = span.body(part)
    others = [inner for other in pool if span.is_that_of(other) for inner in unknowns(span.body(other))]
    if equation := unfolding(span.inside(scope), body, others):
        new = replace(body, {equation.part: equation.value})

        def proof(above: bool) -> Theorem:
            side = 1 if above else -1
            # With the part for its value, the denial would say that 0 > 0.
            hole = Fact((body - new) * side, True)
            return span.summed(scope, -hole.form, equation.carrying(hole))

        yield Equation(part, span.sum(new), proof)
