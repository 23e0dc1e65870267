"""Branch and bound with Arb. In one variable, Taylor's theorem covers the points where the goal is tight."""

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from typing import Any

from flint import arb, arb_series, fmpq

from rsverify.arithmetic.exact import simplest_between
from rsverify.claims.provers import intervals
from rsverify.claims.provers.algebra import Atom, Form, TooLargeError, constant, derivative, replace, term
from rsverify.claims.provers.analytic import fibres
from rsverify.claims.provers.asymptotics import Approach, scale_sign
from rsverify.claims.provers.goals import NotShownError, Prover
from rsverify.claims.provers.intervals import Box, Interval, Point, between
from rsverify.claims.provers.proofs import TAYLOR, Step
from rsverify.claims.provers.reductions import substituted
from rsverify.claims.provers.regions import Fact, Region, by_name
from rsverify.claims.provers.solving import conditions
from rsverify.errors import UndefinedError

_TERMS = 10
"""Arb's series stop here unless a global setting is changed."""
_MAX_HALVINGS = 120


def _allowance(depth: int) -> int:
    return 24 * 4 ** min(depth - 1, 4)


def _is_settled(goal: Fact, where: Region, box: Box) -> bool:
    """Whether the goal holds on the whole box, or some fact fails on it."""
    outside = (fact.negated() for fact in where.facts)
    return any(box.enclose(form).exceeds_zero(strict) for form, strict in (goal, *outside))


def cover_line(prover: Prover, goal: Fact, where: Region, depth: int) -> Step | None:
    if len(goal.form.variables) != 1:
        return None
    (x,) = goal.form.variables
    low, high = (_end(prover, where, x, side) for side in (1, -1))
    if low is None or high is None:
        return _fold_tails(prover, goal, where, x, (low, high), depth) if depth > 1 else None
    own = Region(tuple(fact for fact in where.facts if fact.form.variables == {x}), frozenset())
    cells, done = [(low, high, 0)], 0
    while cells:
        prover.tick()
        a, b, halvings = cells.pop()
        is_shown = _is_settled(goal, own, Box({x: between(_fmpq(a), _fmpq(b))}))
        if is_shown or any(_from_end(goal, own, x, *way) for way in ((a, b - a), (b, a - b))):
            done += 1
            continue
        # A simple cut is likely to land on a point of contact.
        cut = simplest_between((3 * a + b) / 4, (a + 3 * b) / 4)
        point = Point({x: arb(_fmpq(cut))})
        is_false = goal.fails_at(point) and all(fact.holds_at(point) for fact in own.facts)
        if is_false or halvings > _MAX_HALVINGS or done + len(cells) > _allowance(depth):
            prover.suspects.append(point)
            return None
        cells += [(a, cut, halvings + 1), (cut, b, halvings + 1)]
    reason = "by enclosures and Taylor bounds on {} interval(s) that cover {} <= {} <= {}"
    return Step(reason, (done, low, x, high), classical=TAYLOR)


def _fmpq(number: Fraction) -> Any:
    return fmpq(number.numerator, number.denominator)


def _end(prover: Prover, where: Region, x: Atom, side: int) -> Fraction | None:
    """A rational bound on x, which is exact if a fact gives one."""
    end = where.box[x].low if side > 0 else where.box[x].high
    enclosures = (where.box.enclose(bound.value) for bound in fibres(prover, where, x).ends(side))
    ends = [end, *(enclosure.low if side > 0 else enclosure.high for enclosure in enclosures)]
    found = [bound.value.rational for bound in fibres(prover, where, x).ends(side)]
    found += [end.fmpq() for end in ends if abs(end) < 2**256 and (end == 0 or abs(end) > 2**-256)]
    exact = [Fraction(int(number.p), int(number.q)) for number in found if number is not None]
    return (max if side > 0 else min)(exact, default=None)


def _fold_tails(
    prover: Prover, goal: Fact, where: Region, x: Atom, ends: tuple[Fraction | None, ...], depth: int
) -> Step:
    """Bring each unbounded end to 0 by x = 1/t."""
    t, parts, middle = where.fresh(goal.form), [], []
    for side, end, opposite in ((-1, ends[0], ends[1]), (1, ends[1], ends[0])):
        if end is None:
            start = max(1, math.floor((opposite or 0) * side))
            values = {x: t.form**-1 * side}
            tail = where.replaced(values).given(Fact(t.form, True), Fact(1 - t.form * start))
            step = prover.case(substituted(goal, values), tail, depth - 1)
            parts.append(Step("if {}, put {} = {}", (Fact(x.form * side - start), x, values[x]), (step,)))
            middle.append(Fact(start - x.form * side, True))
    parts.append(Step("if {}", (tuple(middle),), (prover.case(goal, where.given(*middle), depth - 1),)))
    return Step("by cases", parts=tuple(parts))


def _from_end(goal: Fact, where: Region, x: Atom, end: Fraction, reach: Fraction) -> bool:
    """Whether an expansion about `end` shows the goal as far as `end + reach`."""
    at_end = _series(goal.form, x, arb(_fmpq(end)))
    if at_end is None:
        return _by_leading_term(goal, where, x, end, reach)
    zeros = 0
    while zeros < _TERMS - 2 and at_end[zeros].contains(0) and _vanishes(goal.form, x, end, zeros):
        zeros += 1
    if zeros and goal.strict and not _is_outside(where, x, end):
        return False
    anywhere = _series(goal.form, x, arb(_fmpq(end)).union(arb(_fmpq(end + reach))))
    if anywhere is None:
        return False
    steps = between(min(0, _fmpq(reach)), max(0, _fmpq(reach)))
    for order in dict.fromkeys((zeros + 1, _TERMS - 1)):
        value = between(anywhere[order], anywhere[order])
        for k in reversed(range(zeros, order)):
            value = intervals.add(intervals.multiply(value, steps), between(at_end[k], at_end[k]))
        if (value.negated() if reach < 0 and zeros % 2 else value).low > 0:
            return True
    return False


def _is_outside(where: Region, x: Atom, value: Fraction) -> bool:
    return any(substituted(fact, {x: constant(value)}).fails_at(Point()) for fact in where.facts)


@cache
def _vanishes(form: Form, x: Atom, value: Fraction, order: int) -> bool:
    """Whether a derivative is exactly zero, which no enclosure can show."""
    return (
        _vanishes(derivative(form, x), x, value, order - 1)
        if order
        else not replace(form, {x: constant(value)})
    )


def _series(form: Form, x: Atom, centre: Any) -> Any | None:
    """Taylor coefficients that hold at every point of the ball, or None unless the form is smooth on it."""

    @cache
    def of_atom(part: Atom) -> Any:
        if x not in part.variables or part is x:
            return arb_series([centre, 1] if part is x else [Point()[part]], prec=_TERMS)
        inner = of_form(part.argument)
        if part.kind not in ("exp", "log", "base") or (part.kind == "log" and not inner[0] > 0):
            raise NotShownError
        return inner if part.kind == "base" else getattr(inner, part.kind)()

    def of_form(inner: Form) -> Any:
        result = arb_series([], prec=_TERMS)
        for monomial, c in inner.terms.items():
            result += math.prod((_series_power(of_atom(part), n) for part, n in monomial), start=arb(c))
        if not all(coefficient.is_finite() for coefficient in result.coeffs()):
            raise NotShownError
        return result

    try:
        return of_form(form)
    except NotShownError:
        return None


def _series_power(series: Any, n: int | Fraction) -> Any:
    if isinstance(n, int) and 0 < n <= 16:
        return math.prod([series] * (n - 1), start=series)
    if series[0] > 0:
        return (series.log() * arb(_fmpq(Fraction(n)))).exp()
    if series[0] < 0 and isinstance(n, int):
        return _series_power(-series, n) * (-1) ** (n % 2)
    if isinstance(n, int) and n > 0:
        half = _series_power(series, n // 2)
        return half * half * series if n % 2 else half * half
    raise NotShownError


def _by_leading_term(goal: Fact, where: Region, x: Atom, end: Fraction, reach: Fraction) -> bool:
    """Near a singular end, show that one term outweighs the others."""
    relative = _relative_to_leading(goal.form, x, end, 1 if reach > 0 else -1)
    if relative is None or abs(reach) >= 1:
        return False
    if not Box({x: between(0, _fmpq(abs(reach)), True)}).enclose(relative).exceeds_zero(goal.strict):
        return False
    try:
        return substituted(goal, {x: constant(end)}).holds_at(Point()) or _is_outside(where, x, end)
    except UndefinedError:
        return True


@cache
def _relative_to_leading(form: Form, x: Atom, end: Fraction, side: int) -> Form | None:
    # Only the division is relied on, and that is valid whatever the leading term really is.
    approach = Approach(x, lambda fact: None)
    try:
        unfolded = approach.unfolded(replace(form, {x: x.form * side + end}))
        scale, _ = approach.leading(unfolded, enough_if_bounded=True)
    except (NotShownError, UndefinedError, TooLargeError):
        return None
    return unfolded / term(scale) * scale_sign(scale)


def cover_box(prover: Prover, goal: Fact, where: Region, depth: int) -> Step | None:
    """In several variables, halve boxes until the goal holds on each with room to spare."""
    variables = by_name(goal.form.variables | where.variables)
    if not 1 < len(variables) <= 5:
        return None
    cells, done = [({x: where.box[x] for x in variables}, 0)], 0
    while cells:
        prover.tick()
        sides, halvings = cells.pop()
        if _is_settled(goal, where, Box(sides)) or _by_slopes(goal, sides):
            done += 1
            continue
        if halvings > (3 + 2 * depth) * len(variables) or done > _allowance(depth):
            prover.suspects.append(Point({x: _middle(side) for x, side in sides.items()}))
            return None
        x = variables[halvings % len(variables)]
        cells += [({**sides, x: half}, halvings + 1) for half in _halves(sides[x])]
    return Step("by enclosures on {} boxes that cover the domain", (done,), classical=TAYLOR)


def _middle(side: Interval) -> Any:
    if side.low.is_finite() and side.high.is_finite():
        return ((side.low + side.high) / 2).mid()
    if side.low < 0 < side.high:
        return arb(0)
    return (2 * side.low + 1 if side.low.is_finite() else 2 * side.high - 1).mid()


def _halves(side: Interval) -> Iterator[Interval]:
    yield side._replace(high=_middle(side), high_open=False)
    yield side._replace(low=_middle(side), low_open=False)


def _by_slopes(goal: Fact, sides: dict[Atom, Interval]) -> bool:
    """The value at the centre, less what the slopes can take away."""
    box = Box({x: Interval(side.low, side.high) for x, side in sides.items()})
    if not all(side.low.is_finite() and side.high.is_finite() for side in sides.values()):
        return False
    if not all(box.enclose(f).exceeds_zero(strict) for f, strict in conditions(goal.form, None, smooth=True)):
        return False
    centre = Point({x: _middle(side) for x, side in sides.items()})
    if not all(side.low <= centre[x] <= side.high for x, side in sides.items()):
        return False
    value = between(centre.value(goal.form), centre.value(goal.form))
    for x, side in sides.items():
        steps = between(side.low - centre[x], side.high - centre[x])
        value = intervals.add(value, intervals.multiply(box.enclose(derivative(goal.form, x)), steps))
    return bool(value.low > 0)
