"""Branch and bound with Arb. In one variable, Taylor's theorem covers the points where the goal is tight."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import cache, partial
from typing import Any

from flint import arb

from rsverify.arithmetic.exact import simplest_between
from rsverify.kernel.facts import Fact
from rsverify.kernel.forms import Atom, Form, as_fmpq, constant, derivative, is_zero, replace
from rsverify.kernel.intervals import TAYLOR_TERMS, Box, Interval, between, taylor_bound
from rsverify.kernel.rules import BITS
from rsverify.provers.fibres import Fibres, fibres
from rsverify.provers.goals import Prover, Step, attempt, enclosure
from rsverify.provers.isolating import Bound
from rsverify.provers.monotonicity import towards_end
from rsverify.provers.points import Point
from rsverify.provers.regions import Narrowings, Region, by_name, region
from rsverify.provers.scopes import Scope
from rsverify.provers.substitutions import changed
from rsverify.provers.theorems import NotShownError, Theorem, split

Plan = Callable[[], Theorem]
_MAX_HALVINGS = 120
_MAX_ZEROS = 8


class _Budget:
    def __init__(self, prover: Prover, depth: int) -> None:
        self._prover, self._cells = prover, 2 * 24 * 4 ** min(depth - 1, 4)

    def spend(self, point: Point, is_hopeless: bool) -> None:
        """Pay for halving a cell at `point`, or give up there."""
        self._prover.tick()
        self._cells -= 2
        if is_hopeless or self._cells < 0:
            self._prover.suspects.append(point)
            raise NotShownError


def _failing(facts: tuple[Fact, ...], box: Box) -> Fact | None:
    return next((fact for fact in facts if box.enclose(-fact.form).exceeds_zero(not fact.strict)), None)


def _halved(cut: Fact, above: Plan, below: Plan) -> Plan:
    return lambda: split(cut, above(), below())


def cover_line(prover: Prover, goal: Fact, where: Region, depth: int) -> Step | None:
    if len(goal.form.variables) != 1:
        return None
    (x,) = goal.form.variables
    low, high = (_end(prover, where, x, side) for side in (1, -1))
    if low is None or high is None:
        return _fold_tails(prover, goal, where, x, (low, high), depth) if depth > 1 else None
    own, budget = tuple(fact for fact in where.facts if fact.variables == {x}), _Budget(prover, depth)

    def cell(a: Fraction, b: Fraction, halvings: int) -> Plan:
        box = Box({x: between(arb(as_fmpq(a)), arb(as_fmpq(b)))})
        if fact := _failing((goal.negated(), *own), box):
            return partial(enclosure, [(x, Fact(x.form - a)), (x, Fact(b - x.form))], fact)
        if plan := _from_end(prover, goal, own, x, a, b) or _from_end(prover, goal, own, x, b, a):
            return plan
        # A simple cut is likely to land on a point of contact.
        cut = simplest_between((3 * a + b) / 4, (a + 3 * b) / 4)
        point = Point({x: arb(as_fmpq(cut))})
        budget.spend(point, halvings > _MAX_HALVINGS or (point.breaks(goal) and all(map(point.meets, own))))
        return _halved(Fact(x.form - cut), cell(cut, b, halvings + 1), cell(a, cut, halvings + 1))

    plan, ranges = cell(low, high, 0), fibres(prover, where, x)
    bounded = where.given(*(bound.on(x.form) for bound in ranges.bounds))
    return prover.step(goal, where, prover.step(goal, bounded, lambda _: plan()), hints=ranges.hints)


def _end(prover: Prover, where: Region, x: Atom, side: int) -> Fraction | None:
    """A rational bound on x, which is exact if a fact gives one."""
    end = where.box[x].low if side > 0 else where.box[x].high
    enclosures = (where.box.enclose(bound.value) for bound in fibres(prover, where, x).ends(side))
    ends = [end, *(enclosure.low if side > 0 else enclosure.high for enclosure in enclosures)]
    found = [bound.value.rational for bound in fibres(prover, where, x).ends(side)]
    ends = [end.fmpq() for end in ends if abs(end) < 2**256 and (end == 0 or abs(end) > 2**-256)]
    # An end that Arb has rounded is moved out to a short number, which can be proved again.
    found += [
        end if end.q < 2**32 else (end * side * 2**32 - 1).floor() * side / as_fmpq(2**32) for end in ends
    ]
    exact = [Fraction(int(number.p), int(number.q)) for number in found if number is not None]
    return (max if side > 0 else min)(exact, default=None)


def _fold_tails(
    prover: Prover, goal: Fact, where: Region, x: Atom, ends: tuple[Fraction | None, ...], depth: int
) -> Step:
    """Bring each unbounded end to 0 by x = 1/t."""
    t, branches, middle = where.fresh(goal.form), [], []
    for side, end, opposite in ((-1, ends[0], ends[1]), (1, ends[1], ends[0])):
        if end is None:
            start = max(1, math.floor((opposite or 0) * side))
            value, beyond = t.form**-1 * side, Fact(x.form * side - start)
            tail = where.replaced({x: value}).given(Fact(t.form, True), Fact(1 - t.form * start))
            step = prover.case(goal.replaced({x: value}), tail, depth - 1)
            branches.append(
                ([beyond], changed(prover, goal, where.given(beyond), step, x, value, t, x.form**-1 * side))
            )
            middle.append(beyond.negated())
    return prover.joined(
        goal, where, [*branches, (middle, prover.case(goal, where.given(*middle), depth - 1))]
    )


def _from_end(
    prover: Prover, goal: Fact, own: tuple[Fact, ...], x: Atom, end: Fraction, far: Fraction
) -> Plan | None:
    """Show the first derivative that does not vanish at `end` to keep its sign as far as `far`."""
    side = 1 if far > end else -1
    slopes = [goal.form]
    while len(slopes) <= _MAX_ZEROS and _vanishes(slopes[-1], x, end):
        slopes.append(derivative(slopes[-1], x) * side)
    near = Bound(side, constant(end), len(slopes) > 1 and goal.strict)
    if near.strict and not any(attempt(lambda f: f.replaced({x: near.value}).truth, f) is False for f in own):
        return None
    for order in (1, TAYLOR_TERMS - 1):
        if (attempt(taylor_bound, slopes[-1], x, as_fmpq(end), as_fmpq(far), order) or 0) > 0:
            ranges = Fibres(x, region([]), (near, Bound(-side, constant(far), False)), {})
            bound = partial(Theorem, "taylor", slopes[-1], x, constant(end), constant(far), order)
            return partial(_integrated, prover, slopes, ranges, side, bound, own)
    return None


def _integrated(
    prover: Prover, slopes: list[Form], ranges: Fibres, side: int, bound: Plan, own: tuple[Fact, ...]
) -> Theorem:
    """Each form is the slope of the one before, and they all vanish at the end but the last."""
    near, far = (end.on(ranges.x.form) for end in ranges.bounds)
    cell = region([near, far])
    step = prover.step(Fact(slopes[-1], True), cell, lambda _: bound())
    for form in reversed(slopes[:-1]):
        step = towards_end(prover, Fact(form, near.strict), cell, ranges, side, 1, step)
    closed = [Fact(near.form), far, *own]
    return (
        Scope.of(prover, region(closed), step.goal, {}).closed(step.theorem(), closed)
        if near.strict
        else step.theorem()
    )


@cache
def _vanishes(form: Form, x: Atom, value: Fraction) -> bool:
    """Whether the form is exactly zero there, which no enclosure can show."""
    is_near = Point({x: arb(as_fmpq(value))}).value(form)
    return bool(
        is_near.is_finite()
        and is_near.contains(0)
        and attempt(lambda: is_zero(replace(form, {x: constant(value)})))
    )


def cover_box(prover: Prover, goal: Fact, where: Region, depth: int) -> Step | None:
    """In several variables, halve boxes until the goal holds on each with room to spare."""
    variables = by_name(goal.form.variables | where.variables)
    if not 1 < len(variables) <= 5:
        return None
    budget = _Budget(prover, depth)

    def cell(sides: dict[Any, Interval], cuts: Narrowings) -> Plan:
        if fact := _failing((goal.negated(), *where.facts), Box(sides)):
            return partial(Theorem, "enclosure", [*where.narrowings, *cuts], fact, BITS)
        centre = Point({x: _middle(side) for x, side in sides.items()})
        budget.spend(centre, len(cuts) > (3 + 2 * depth) * len(variables))
        x = variables[len(cuts) % len(variables)]
        cut = Fact(x.form - centre[x].fmpq())
        above = cell({**sides, x: sides[x]._replace(low=centre[x], low_open=False)}, [*cuts, (x, cut)])
        below = cell(
            {**sides, x: sides[x]._replace(high=centre[x], high_open=True)}, [*cuts, (x, cut.negated())]
        )
        return _halved(cut, above, below)

    plan = cell({x: where.box[x] for x in variables}, [])
    return prover.step(goal, where, lambda _: plan())


def _middle(side: Interval) -> Any:
    if side.low.is_finite() and side.high.is_finite():
        return ((side.low + side.high) / 2).mid()
    if side.low < 0 < side.high:
        return arb(0)
    return (2 * side.low + 1 if side.low.is_finite() else 2 * side.high - 1).mid()
