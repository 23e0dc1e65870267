"""The set on which a form is to be bounded: facts about variables, a box around them and points inside."""

import random
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, cached_property
from typing import Any

from flint import arb, fmpq

from rsverify.arithmetic import precision
from rsverify.kernel.facts import Fact, normal, whole
from rsverify.kernel.forms import Atom, Form, fresh, linear
from rsverify.kernel.intervals import LINE, Box, Interval, between, solutions
from rsverify.kernel.rules import BITS
from rsverify.provers.points import Point
from rsverify.provers.theorems import weakenings

Narrowings = list[tuple[Atom, Fact]]
_SAMPLES, _MISSES = 28, 10
_PROPAGATION_ROUNDS = 6


def by_name(variables: Iterable[Atom]) -> list[Atom]:
    return sorted(variables, key=lambda x: x.key)


class Sample(Point):
    """A point that makes up a value for any variable which its region leaves free."""

    def __init__(self, values: Mapping[Atom, Any], seed: float) -> None:
        super().__init__(values)
        self.seed = seed

    def __missing__(self, part: Atom) -> Any:
        if part.kind != "variable":
            return super().__missing__(part)
        self[part] = draw(LINE, random.Random(f"{self.seed}{part.name}"))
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
        self.facts, self.integers, self._drawn = facts, integers, list[Point]()
        self.variables: frozenset[Atom] = integers.union(*(fact.form.variables for fact in facts))

    def given(self, *facts: Fact) -> "Region":
        return region((*self.facts, *facts), self.integers)

    def without(self, fact: Fact) -> "Region":
        return region((other for other in self.facts if other != fact), self.integers)

    def free_of(self, x: Atom) -> "Region":
        return region((fact for fact in self.facts if x not in fact.form.variables), self.integers - {x})

    def replaced(self, values: Mapping[Atom, Form]) -> "Region":
        facts = (fact.replaced(values) for fact in self.facts)
        return region(facts, self.integers.difference(values))

    def fresh(self, *forms: Form) -> Atom:
        """A variable that is new to the region and to `forms`, which must be all that it will meet."""
        return fresh(self.variables.union(*(form.variables for form in forms)), "t")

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

    @property
    def narrowings(self) -> Narrowings:
        """How the kernel reaches the box."""
        return self._propagated[1]

    @cached_property
    def _propagated(self) -> tuple[Box, Narrowings, bool]:
        """The box that follows from the facts linear in a variable, and whether a side of it vanished."""
        box, steps = Box(), Narrowings()
        lines = [(x, f) for f in self.facts for x in by_name(f.form.variables) if linear(f.form, x)]
        lines += [(x, whole(x.form)) for x in by_name(self.integers)]
        sides: dict[Any, Interval] = {}
        with precision(BITS):
            for _ in range(_PROPAGATION_ROUNDS):
                before = len(steps)
                for x, fact in lines:
                    if (side := box.allowed(x, fact)) != box[x]:
                        steps.append((x, fact))
                        if side.is_empty:
                            return box, steps, True
                        sides[x] = side
                        box = Box(sides)
                if len(steps) == before:
                    break
        return box, steps, False

    @cached_property
    def excluded(self) -> Fact | None:
        """A fact that fails all over the box, if the region is plainly empty."""
        box, steps, has_vanished = self._propagated
        if has_vanished:
            return steps[-1][1]
        return next((f for f in self.facts if box.enclose(-f.form).exceeds_zero(not f.strict)), None)

    @property
    def is_plainly_empty(self) -> bool:
        return self.excluded is not None

    def samples(self) -> Iterator[Point]:
        """Points that certainly lie in the region, drawn on demand. They only steer the search."""
        for place in range(_SAMPLES):
            if place == len(self._drawn):
                if (point := next(self._draws, None)) is None:
                    return
                self._drawn.append(point)
            yield self._drawn[place]

    @cached_property
    def _draws(self) -> Iterator[Point]:
        """It gives up after a run of misses, since most regions that yield no point have none."""
        generator, misses = random.Random(0), 0
        while misses < _MISSES and not (self.is_plainly_empty or self.equations):
            point = self.draw(generator)
            misses = misses + 1 if point is None else 0
            if point is not None:
                yield point

    def breaking(self, fact: Fact) -> Point | None:
        return next((point for point in self.samples() if point.breaks(fact)), None)

    def draw(self, generator: random.Random, decades: float = 3.0) -> Point | None:
        """A random point of the box, moved one variable at a time until it meets the facts."""
        values = {x: self._rounded(x, draw(self.box[x], generator, decades)) for x in by_name(self.variables)}
        for _ in range(2 * len(self.facts) + 1):
            point = Sample(values, generator.random())
            broken = next((fact for fact in self.facts if not point.meets(fact)), None)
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
                slope, intercept = (between(value, value) for value in map(point.value, line))
                side = side.meet(solutions(slope, intercept, fact.strict))
        return side

    def _rounded(self, x: Atom, value: Any) -> Any:
        return (value + 0.5).mid().floor() if x in self.integers else value


def is_whole(form: Form, integers: frozenset[Atom]) -> bool:
    return all(
        c.q == 1 and all((a in integers or a.kind == "floor") and isinstance(n, int) and n > 0 for a, n in m)
        for m, c in form.terms.items()
    )


@cache
def tightened(fact: Fact, integers: frozenset[Atom]) -> Fact:
    """A whole number above c is at least floor(c) + 1."""
    offset = fact.form.terms.get((), fmpq(0))
    varying = fact.form - offset
    if not varying or not is_whole(varying.primitive, integers):
        return Fact(fact.form.primitive, fact.strict)
    bound = -offset / varying.scale
    return Fact((varying.primitive - (bound.floor() + 1 if fact.strict else bound.ceil())).primitive)


@cache
def _declared_whole(fact: Fact) -> Atom | None:
    is_declared = (x for x in fact.form.variables if normal(whole(x.form)) == normal(fact))
    return next(is_declared, None) if len(fact.form.terms) == 2 else None


def region(facts: Iterable[Fact], integers: frozenset[Atom] = frozenset()) -> Region:
    declared = {fact: _declared_whole(fact) for fact in facts}
    facts = [fact for fact, x in declared.items() if x is None]
    integers = integers.union(filter(None, declared.values()))
    kept = {tightened(fact, integers) for fact in facts if fact.form.variables or not Point().meets(fact)}
    needed = kept.difference(*(weakenings(fact) - {fact} for fact in kept if fact.strict))
    return _interned(
        tuple(sorted(needed, key=lambda f: (len(f.form.variables), f.form.key, f.strict))), integers
    )


_interned = cache(Region)
