"""Guess a sum or a product by telescoping, or a bound by an integral. Induction then proves the guess."""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING

from rsverify.kernel.facts import Fact
from rsverify.kernel.forms import (
    ONE,
    ZERO,
    Atom,
    Form,
    is_zero,
    linear,
    log,
    power,
    product,
    replace,
    term,
    total,
)
from rsverify.provers.factoring import cancelled, factors
from rsverify.provers.goals import attempt
from rsverify.provers.induction import as_hints
from rsverify.provers.ranges import Range
from rsverify.provers.scopes import Hints
from rsverify.provers.stepping import up_to
from rsverify.provers.unfolding import is_regular, ratio, unfolding, unknowns

if TYPE_CHECKING:
    from rsverify.provers.sequences import Sequences

_MOST_DEGREE = 6


def telescoped(scope: "Sequences", part: Atom, _: Fact) -> Iterator[Hints]:
    """For terms i^k h(i), with h(i + 1)/h(i) rational, seek partial sums c(i) h(i) with c a polynomial."""
    span = Range.of(scope, part)
    i, body = span.variable, span.body(part)
    degree = dict(next(iter(body.terms))).get(i, 0)
    degree = degree if isinstance(degree, int) and degree > 0 else 0
    if degree > _MOST_DEGREE or not is_regular(scope, span):
        return
    rest = body * i.form**-degree
    later = Fact(span.at(rest, i.form + 1))
    while equation := unfolding(span.inside(scope), later.form, unknowns(rest)):
        later = equation.applied(later)
    growth = ratio(later.form, rest)
    columns = [growth * (i.form + 1) ** k - i.form**k for k in range(degree + 2)]
    if weights := _solved([*columns, growth * (i.form + 1) ** degree], i):
        closed = total(c * i.form**k for k, c in enumerate(weights)) * rest
        yield _carried(scope, span, body, closed, (1, -1))


def _solved(columns: list[Form], i: Atom) -> list[Form] | None:
    """Weights, free of i, with which the columns add up to the last of them."""
    if any(x is not i and i in x.variables and x.kind != "base" for u in columns for x in u.all_atoms):
        return None
    for divisor in dict.fromkeys(x for u in columns for x in u.atoms if i in x.variables):
        least = min(dict(monomial).get(divisor, 0) for u in columns for monomial in u.terms)
        if not isinstance(least, int):
            return None
        columns = [term(((divisor, -least),)) * u if divisor is i and least else u for u in columns]
        if divisor is not i and least < 0:
            columns = [ratio(u, term(((divisor, least),))) for u in columns]
    groups = [u.grouped(lambda x: i in x.variables) for u in columns]
    rows = [[group.get(m, ZERO) for group in groups] for m in dict.fromkeys(m for g in groups for m in g)]
    pivots: dict[int, list[Form]] = {}
    for k in range(len(columns) - 1):
        if (row := next((row for row in rows if not is_zero(row[k])), None)) is not None:
            rows.remove(row)
            pivot = [ratio(entry, row[k]) for entry in row]
            for other in (*rows, *pivots.values()):
                other[:] = [cancelled(u - other[k] * v) for u, v in zip(other, pivot, strict=True)]
            pivots[k] = pivot
    if not all(is_zero(row[-1]) for row in rows):
        return None
    return [pivots[k][-1] if k in pivots else ZERO for k in range(len(columns) - 1)]


def cancelling(scope: "Sequences", part: Atom, _: Fact) -> Iterator[Hints]:
    """A product of linear factors, above and below the line, which cancel a few places apart."""
    span = Range.of(scope, part)
    i, body = span.variable, span.body(part)
    lines = [(linear(piece, i), n) for piece, n in factors(body)[1] if i in piece.variables]
    roots = [(line[1] / line[0], n) for line, n in lines if line]
    if (
        len(roots) < len(lines)
        or sum(n for _, n in roots) != 0
        or unknowns(body)
        or not is_regular(scope, span)
    ):
        return
    m, closed = scope.new_variable(i.form, part.form), ONE
    for root, n in roots:
        gaps = ((root - other).rational for other, _ in roots)
        gap = min(int(max(x for x in gaps if x is not None and x.q == 1)), _MOST_DEGREE)
        closed *= product((m.form + root - k) ** n for k in range(gap))
    for start, first in ((span.low, span.at(body, span.low)), (span.low - 1, ONE)):
        if scope.holds(Fact(span.high - start)):
            excess = span._replace(high=m.form).product(body) - closed * ratio(
                first, replace(closed, {m: start})
            )
            yield as_hints(up_to(scope, [Fact(excess), Fact(-excess)], m, start, span.high, 1))
            return


def integrated(scope: "Sequences", part: Atom, _: Fact) -> Iterator[Hints]:
    """Each term against the integral over the unit interval before it, after it, or around it."""
    span = Range.of(scope, part)
    i, body = span.variable, span.body(part)
    if is_regular(scope, span) and (integral := _antiderivative(body, i)) is not None:
        for offset in (0, 1, Fraction(1, 2)):
            moved = span.at(integral, i.form + offset)
            for side in (1, -1):
                yield attempt(_carried, scope, span, body, moved, (side,)) or {}


def _antiderivative(body: Form, i: Atom) -> Form | None:
    """Of a power of a linear form, or of its logarithm."""
    ((monomial, _),) = body.terms.items()
    part, n = monomial[0] if len(monomial) == 1 else (i, 0)
    inner = i.form if part is i else part.argument
    if not n or part.kind not in ("variable", "base", "log", "power") or not (line := linear(inner, i)):
        return None
    if part.kind == "log":
        return (inner * part.form - inner) / line[0] if n == 1 else None
    if part.kind == "power":
        exponent = part.arguments[1] * n + 1
        return None if i in exponent.variables else power(inner, exponent) / exponent / line[0]
    return (log(inner) if n == -1 else inner ** (n + 1) / (ONE * (n + 1))) / line[0]


def _carried(scope: "Sequences", span: Range, body: Form, closed: Form, sides: tuple[int, ...]) -> Hints:
    """The sum less `closed` keeps to one side of its first value, from no term on or else from one."""
    m = scope.new_variable(span.variable.form, span.sum(body))
    partial_sum = span._replace(high=m.form).sum(body)
    for start, first in ((span.low, span.at(body, span.low)), (span.low - 1, ZERO)):
        if scope.holds(Fact(span.high - start)) and (origin := attempt(span.at, closed, start)) is not None:
            facts = [Fact((first + span.at(closed, m.form) - origin - partial_sum) * side) for side in sides]
            work = partial(attempt, up_to, scope, facts, m, start, span.high, 1)
            if proved := scope.remembered((*facts, span.high, scope.patience), work):
                return as_hints(proved)
    return {}
