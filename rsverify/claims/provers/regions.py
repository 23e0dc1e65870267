"""The set on which a form is to be bounded: facts about variables, a box around them and points inside."""

import random
from collections.abc import Iterable, Mapping
from functools import cache, cached_property
from typing import Any, NamedTuple

from flint import arb, fmpq

from rsverify.claims.provers import intervals
from rsverify.claims.provers.algebra import ZERO, Atom, Form, replace, variable
from rsverify.claims.provers.intervals import INFINITY, Box, Interval, Point

_SAMPLES, _DRAWS = 28, 90
_PROPAGATION_ROUNDS = 6


class Fact(NamedTuple):
    """The form is defined and at least 0, or above 0 if `strict`."""

    form: Form
    strict: bool = False

    def negated(self) -> "Fact":
        return Fact(-self.form, not self.strict)

    def holds_at(self, point: Point) -> bool:
        value = point.value(self.form)
        return bool(value > 0 if self.strict else value >= 0)

    def fails_at(self, point: Point) -> bool:
        return self.negated().holds_at(point)


def equation(form: Form) -> list[Fact]:
    return [Fact(form), Fact(-form)]


def by_name(variables: Iterable[Atom]) -> list[Atom]:
    return sorted(variables, key=lambda x: x.key)


@cache
def linear(form: Form, x: Atom) -> tuple[Form, Form] | None:
    """The slope and the intercept, if the form is linear in the variable x."""
    groups = form.grouped(lambda part: x in part.variables)
    slope = groups.pop(((x, 1),), None)
    intercept = groups.pop((), ZERO)
    return None if slope is None or groups else (slope, intercept)


class Sample(Point):
    """A point that makes up a value for any variable which its region leaves free."""

    def __init__(self, values: Mapping[Atom, Any], seed: float) -> None:
        super().__init__(values)
        self.seed = seed

    def __missing__(self, part: Atom) -> Any:
        if part.kind != "variable":
            return super().__missing__(part)
        self[part] = draw(intervals.LINE, random.Random(f"{self.seed}{part.name}"))
        return self[part]


def draw(side: Interval, generator: random.Random, decades: float = 3.0) -> Any:
    """A number in the interval, often close to an end and of any order of magnitude."""
    size = arb(10) ** arb(generator.uniform(-1, 1) * generator.choice((0.5, 1, decades)))
    if side.low.is_finite() and side.high.is_finite():
        return (side.low + (side.high - side.low) * (size**2 / (1 + size**2))).mid()
    if side.low.is_finite() or side.high.is_finite():
        return (side.low + size if side.low.is_finite() else side.high - size).mid()
    return (size * generator.choice((-1, 1))).mid()


class Region:
    """The points at which every fact holds and the `integers` are whole. Build one with `region`."""

    def __init__(self, facts: tuple[Fact, ...], integers: frozenset[Atom]) -> None:
        self.facts, self.integers = facts, integers
        self.variables: frozenset[Atom] = integers.union(*(fact.form.variables for fact in facts))

    def given(self, *facts: Fact) -> "Region":
        return region((*self.facts, *facts), self.integers)

    def without(self, fact: Fact) -> "Region":
        return region((other for other in self.facts if other != fact), self.integers)

    def free_of(self, x: Atom) -> "Region":
        return region((fact for fact in self.facts if x not in fact.form.variables), self.integers - {x})

    def replaced(self, values: Mapping[Atom, Form]) -> "Region":
        facts = (Fact(replace(fact.form, values), fact.strict) for fact in self.facts)
        return region(facts, self.integers.difference(values))

    def fresh(self, *forms: Form) -> Atom:
        """A variable that is new to the region and to `forms`, which must be all that it will meet."""
        taken = self.variables.union(*(form.variables for form in forms))
        names = (variable(f"t{index or ''}") for index in range(len(taken) + 1))
        return next(t for t in names if t not in taken)

    def about(self, variables: frozenset[Atom]) -> "Region":
        """Only the facts that bear on `variables`, directly or through others."""
        while True:
            facts = [fact for fact in self.facts if fact.form.variables & variables]
            reached = variables.union(*(fact.form.variables for fact in facts))
            if reached == variables:
                return region(facts, self.integers & variables)
            variables = reached

    @cached_property
    def equations(self) -> list[Fact]:
        return [fact for fact in self.facts if not fact.strict and Fact(-fact.form) in self.facts]

    @property
    def box(self) -> Box:
        """Ranges that hold every point."""
        return self._propagated[0]

    @cached_property
    def _propagated(self) -> tuple[Box, bool]:
        """The box that follows from the facts linear in a variable, and whether a side of it vanished."""
        sides = dict.fromkeys(self.variables, intervals.LINE)
        lines = [
            (x, fact.strict, line)
            for fact in self.facts
            for x in by_name(fact.form.variables)
            if (line := linear(fact.form, x))
        ]
        for _ in range(_PROPAGATION_ROUNDS):
            before = dict(sides)
            for x, strict, (slope, intercept) in lines:
                box = Box(sides)
                side = sides[x].meet(_solutions(box.enclose(slope), box.enclose(intercept), strict))
                sides[x] = _whole(side) if x in self.integers else side
                if sides[x].is_empty:
                    return Box(before), True
            if sides == before:
                break
        return Box(sides), False

    @cached_property
    def is_plainly_empty(self) -> bool:
        box, has_vanished = self._propagated
        return has_vanished or any(
            box.enclose(-fact.form).exceeds_zero(not fact.strict) for fact in self.facts
        )

    @cached_property
    def samples(self) -> list[Point]:
        """Points that certainly lie in the region. They only steer the search for a proof."""
        if self.is_plainly_empty or self.equations:
            return []
        generator, found = random.Random(0), list[Point]()
        for _ in range(_DRAWS):
            point = self.draw(generator)
            if point is not None:
                found.append(point)
            if len(found) == _SAMPLES:
                break
        return found

    def draw(self, generator: random.Random, decades: float = 3.0) -> Point | None:
        """A random point of the box, moved one variable at a time until it meets the facts."""
        values = {x: self._rounded(x, draw(self.box[x], generator, decades)) for x in by_name(self.variables)}
        for _ in range(2 * len(self.facts) + 1):
            point = Sample(values, generator.random())
            broken = next((fact for fact in self.facts if not fact.holds_at(point)), None)
            if broken is None:
                return point
            if not broken.form.variables:
                break
            x = generator.choice(by_name(broken.form.variables))
            side = self.section(x, point)
            values[x] = self._rounded(x, draw(self.box[x] if side.is_empty else side, generator, decades))
        return None

    def section(self, x: Atom, point: Point) -> Interval:
        """Roughly where x may go while the other variables stay put."""
        side = self.box[x]
        for fact in self.facts:
            if len(fact.form.variables) > 1 and (line := linear(fact.form, x)):
                slope, intercept = (intervals.between(value, value) for value in map(point.value, line))
                side = side.meet(_solutions(slope, intercept, fact.strict))
        return side

    def _rounded(self, x: Atom, value: Any) -> Any:
        return (value + 0.5).mid().floor() if x in self.integers else value


def _solutions(slope: Interval, intercept: Interval, strict: bool) -> Interval:
    """Where slope*x + intercept can be at least (or above) 0."""
    if slope.negated().exceeds_zero(True):
        return _solutions(slope.negated(), intercept, strict).negated()
    if not slope.exceeds_zero(True):
        return intervals.LINE
    root = intervals.multiply(intercept.negated(), intervals.reciprocal(slope))
    return Interval(root.low, INFINITY, root.low_open or strict, True)


def _whole(side: Interval) -> Interval:
    low = side.low.floor() + 1 if side.low_open else side.low.ceil()
    high = side.high.ceil() - 1 if side.high_open else side.high.floor()
    return side.meet(intervals.between(low, high))


def is_whole(form: Form, integers: frozenset[Atom]) -> bool:
    return all(
        c.q == 1 and all((a in integers or a.kind == "floor") and isinstance(n, int) and n > 0 for a, n in m)
        for m, c in form.terms.items()
    )


@cache
def _tightened(fact: Fact, integers: frozenset[Atom]) -> Fact:
    """A whole number above c is at least floor(c) + 1."""
    offset = fact.form.terms.get((), fmpq(0))
    varying = fact.form - offset
    if not varying or not is_whole(varying.primitive, integers):
        return Fact(fact.form.primitive, fact.strict)
    bound = -offset / varying.scale
    return Fact((varying.primitive - (bound.floor() + 1 if fact.strict else bound.ceil())).primitive)


def region(facts: Iterable[Fact], integers: frozenset[Atom] = frozenset()) -> Region:
    kept = {_tightened(fact, integers) for fact in facts if fact.form.variables or not fact.holds_at(Point())}
    needed = (fact for fact in kept if fact.strict or Fact(fact.form, True) not in kept)
    return _interned(tuple(sorted(needed, key=lambda f: (len(f.form.variables), f.form.key))), integers)


_interned = cache(Region)
