"""Look for a rational point at which a goal fails. The caller certifies each candidate on its own."""

import itertools
import math
import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any

from flint import arb, fmpq

from rsverify.arithmetic import precision
from rsverify.arithmetic.exact import simplest_between
from rsverify.errors import UndefinedError
from rsverify.kernel.facts import Fact
from rsverify.kernel.forms import Atom, Form, TooLargeError, constant, linear, replace
from rsverify.provers.descent import descend
from rsverify.provers.goals import OutOfTimeError
from rsverify.provers.isolating import isolate
from rsverify.provers.methods import new_prover
from rsverify.provers.points import Point
from rsverify.provers.regions import Region, by_name
from rsverify.provers.rounding import Values, simplest, total_length

Ends = tuple[Fraction | None, Fraction | None]
End = tuple[int, Fraction | None]
"""1 and a lower bound, or -1 and an upper bound."""

_BITS = 768
_SIMPLE = [Fraction(text) for text in ("0", "1", "-1", "2", "1/2", "-2", "-1/2", "3", "10", "-10", "1/10")]
_DECADES = (1, 2, 3, 4, 6, 9, 13, 20, 40, 100, 300, 1000)
_VAST = arb(2) ** 4000
_READABLE = 24
_INFEASIBLE = 2.0
"""Above every relative slack, which lies between -1 and 1."""


@cache
def exact_at(form: Form, values: tuple[tuple[Atom, Fraction], ...]) -> Form | None:
    """The value as an exact constant, or None if there is none."""
    try:
        form = replace(form, {x: constant(value) for x, value in values})
        while part := next((part for part in form.all_atoms if part.kind == "abs"), None):
            inner = Point().value(part.argument)
            if inner.contains(0) or not inner.is_finite():
                break
            form = replace(form, {part: part.argument if inner > 0 else -part.argument})
    except (UndefinedError, TooLargeError):
        return None
    return form


def _holds_exactly(fact: Fact, values: Values) -> bool:
    """For a slack of 0, or one too small for the working precision."""
    slack = exact_at(fact.form, tuple(values.items()))
    if slack is None or slack.rational is None:
        return False
    return bool(slack.rational > 0 if fact.strict else slack.rational >= 0)


def _point(values: Values) -> Point:
    return Point({x: arb(fmpq(value.numerator, value.denominator)) for x, value in values.items()})


def _fraction(ball: Any) -> Fraction | None:
    if not (abs(ball) < _VAST and (ball == 0 or abs(ball) * _VAST > 1)):
        return None
    number = ball.mid().fmpq()
    return Fraction(int(number.p), int(number.q))


@cache
def _box_ends(where: Region, x: Atom) -> tuple[End, End]:
    return (1, _fraction(where.box[x].low)), (-1, _fraction(where.box[x].high))


@lru_cache(maxsize=256)
def _end(form: Form, x: Atom, others: tuple[tuple[Atom, Fraction], ...]) -> End:
    """Where a form that is linear in x turns negative."""
    if not (line := linear(form, x)):
        return 1, None
    slope, intercept = map(_point(dict(others)).value, line)
    if (end := _fraction(-intercept / slope)) is None:
        return 1, None
    # Rounding error hides a rational end, and the simplest number within it is that end.
    error = abs(end) / 2 ** (_BITS // 2)
    return 1 if slope > 0 else -1, simplest_between(end - error, end + error)


class Search:
    """`accepts` is asked about each point that seems to meet the facts and to break the goal."""

    def __init__(
        self, goal: Fact, where: Region, accepts: Callable[[Values], bool], tick: Callable[[], None]
    ):
        self._accepts, self._tick = accepts, tick
        self._solved: list[tuple[Atom, Form]] = []
        everything = goal.form.variables | where.variables
        while solution := next(_solutions(where), None):
            self._solved.append(solution)
            goal, where = (
                Fact(replace(goal.form, dict([solution])), goal.strict),
                where.replaced(dict([solution])),
            )
        self._goal, self._where = goal, _with_bounds(where)
        self._variables = by_name(everything - dict(self._solved).keys())

    def quick(self) -> Values | None:
        """Try simple values, the ends of each range and the points just beside them."""
        with precision(_BITS):
            return self._first(self._lattice(random.Random(0), 60))

    def thorough(self, generator: random.Random, suspects: Sequence[Point]) -> Values | None:
        """One round of sampling at all scales, then of minimising the slack from the best samples."""
        with precision(_BITS):
            samples = self._near(suspects), self._lattice(generator, 400), self._extremes(generator)
            found = self._first(itertools.chain(*samples))
            for reach in (3, 8, 30, 150) if self._variables else ():
                found = found or self._first(self._descents(generator, reach))
            return found

    def _first(self, candidates: Iterable[Values]) -> Values | None:
        found = next(filter(self._breaks, candidates), None)
        if found is None:
            return None
        try:
            found = simplest(found, self._breaks)
            # The first failure found is often at an extreme scale, and a moderate one reads better.
            moderate = (
                values for reach in (2, 4, 8, 4, 8) for values in self._descents(random.Random(reach), reach)
            )
            while total_length(found) > _READABLE and (values := next(moderate, None)) is not None:
                if self._breaks(values):
                    found = min(found, simplest(values, self._breaks), key=total_length)
        except OutOfTimeError:
            pass
        return self._completed(found)

    def _breaks(self, values: Values) -> bool:
        self._tick()
        point = _point(values)
        for fact in (self._goal.negated(), *self._where.facts):
            if point.breaks(fact):
                return False
            if not point.meets(fact) and not _holds_exactly(fact, values):
                return False
        complete = self._completed(values)
        return complete is not None and self._accepts(complete)

    def _completed(self, values: Values) -> Values | None:
        values = dict(values)
        for x, form in reversed(self._solved):
            value = exact_at(form, tuple(values.items()))
            if value is None or value.rational is None:
                return None
            values[x] = Fraction(int(value.rational.p), int(value.rational.q))
        return values

    def _ends(self, x: Atom, values: Values) -> Ends:
        """The range of x, given the variables already chosen."""
        found = [*_box_ends(self._where, x)]
        for fact in self._where.facts:
            if x in fact.form.variables and fact.form.variables <= {x, *values}:
                others = tuple(item for item in values.items() if item[0] in fact.form.variables)
                found.append(_end(fact.form, x, others))
        low, high = ([end for side, end in found if side == wanted and end is not None] for wanted in (1, -1))
        return max(low, default=None), min(high, default=None)

    def _build(self, order: Sequence[Atom], choose: Callable[[Atom, Ends, Values], Fraction]) -> Values:
        values: Values = {}
        for x in order:
            value = choose(x, self._ends(x, values), values)
            values[x] = Fraction(round(value)) if x in self._where.integers else value
        return values

    def _lattice(self, generator: random.Random, count: int) -> Iterator[Values]:
        def choose(x: Atom, ends: Ends, values: Values) -> Fraction:
            low, high = ends
            anchors = [*_SIMPLE[:5], *values.values(), *(end for end in ends * 2 if end is not None)]
            for _ in range(20):
                value = generator.choice(anchors if generator.random() < 0.8 else _SIMPLE)
                if generator.random() < nudged:
                    size = Fraction(10) ** (
                        generator.choice(_DECADES[: 1 + len(_DECADES) * index // count])
                        * generator.choice((-1, -1, 1))
                    )
                    value += generator.choice((-1, 1)) * size
                if (low is None or low <= value) and (high is None or value <= high):
                    return value
            return _placed(generator.gauss(0, 1), ends)

        for index in range(count if self._variables else 1):
            nudged = 0 if index < count // 3 else 0.6
            yield self._build(generator.sample(self._variables, len(self._variables)), choose)

    def _extremes(self, generator: random.Random) -> Iterator[Values]:
        """One variable at an extreme scale and the rest at simple values, which chance seldom combines."""

        def simple(_: Atom, ends: Ends, __: Values) -> Fraction:
            low, high = ends
            inside = [v for v in _SIMPLE[:5] if (low is None or low <= v) and (high is None or v <= high)]
            return generator.choice(inside or [_placed(0, ends)])

        for x, _ in itertools.product(self._variables, range(12)):
            others = self._build([other for other in self._variables if other != x], simple)
            for coordinate in (-690, -100, 100, 690):
                value = _placed(coordinate, self._ends(x, others))
                yield others | {x: Fraction(round(value)) if x in self._where.integers else value}

    def _near(self, suspects: Sequence[Point]) -> Iterator[Values]:
        def filled(point: Point) -> Values:
            known = {x: _fraction(point[x]) for x in self._variables if x in point}
            return self._build(self._variables, lambda x, ends, _: known.get(x) or _placed(0, ends))

        return (filled(point) for point in suspects[-200:] if point.keys() & self._variables)

    def _descents(self, generator: random.Random, reach: float) -> Iterator[Values]:
        order = generator.sample(self._variables, len(self._variables))

        def place(coordinates: Sequence[float]) -> Values:
            chosen = dict(zip(order, coordinates, strict=True))
            return self._build(order, lambda x, ends, _: _placed(max(-reach, min(reach, chosen[x])), ends))

        def slack(coordinates: Sequence[float]) -> float:
            return self._slack(place(coordinates))

        starts = [[generator.uniform(-reach, reach) for _ in order] for _ in range(40)]
        ranked = sorted(starts, key=slack)
        for start in (ranked[0], ranked[4], ranked[15]):
            values = place(descend(slack, start, reach / 6))
            yield values
            # Equality, which breaks a strict goal, needs the exact point.
            yield {x: value.limit_denominator(10**5) for x, value in values.items()}

    def _slack(self, values: Values) -> float:
        """The goal's slack relative to the size of its terms, or a penalty outside the region."""
        self._tick()
        point = _point(values)
        shortfall = sum(-_relative(fact.form, point) for fact in self._where.facts if point.breaks(fact))
        slack = _INFEASIBLE + shortfall if shortfall else _relative(self._goal.form, point)
        return slack if math.isfinite(slack) else 10 * _INFEASIBLE


def _relative(form: Form, point: Point) -> float:
    terms = point.term_values(form)
    size = sum(map(abs, terms), arb(0))
    ratio = sum(terms, arb(0)) / (size if len(terms) > 1 else 1 + size)
    return float(ratio) if ratio.is_finite() and not ratio.contains(0) else math.nan


def _placed(coordinate: float, ends: Ends) -> Fraction:
    """Map the line onto a range, so that equal steps are equal ratios of the distance from an end."""
    low, high = ends
    size = Fraction(math.exp(coordinate))
    if low is not None and high is not None:
        share = Fraction(1 / (1 + math.exp(abs(coordinate))))
        return high - (high - low) * share if coordinate > 0 else low + (high - low) * share
    if low is not None:
        return low + size
    return Fraction(math.sinh(coordinate)) if high is None else high - size


def _with_bounds(where: Region) -> Region:
    """The same region, with log(x) < 300 also as x < exp(300), since ranges are read off linear facts."""
    prover = new_prover()
    for fact in where.facts:
        for x in by_name(fact.variables):
            if not linear(fact.form, x) and (bound := isolate(prover, fact, x, where, {})):
                where = where.given(bound.on(x.form))
    return where


def _solutions(where: Region) -> Iterator[tuple[Atom, Form]]:
    for fact in where.equations:
        for x in sorted(by_name(fact.form.variables), key=lambda x: x in where.integers):
            if line := linear(fact.form, x):
                yield x, -line[1] / line[0]
