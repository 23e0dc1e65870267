"""Induction along one whole number, upwards or downwards, from a bound that the hypotheses give it."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from rsverify.kernel.facts import Fact, whole
from rsverify.kernel.forms import BINDERS, Atom, Form
from rsverify.kernel.rules import smaller_cases
from rsverify.provers.goals import attempt
from rsverify.provers.matching import used
from rsverify.provers.rewriting import exchanged
from rsverify.provers.scopes import Hints
from rsverify.provers.theorems import Theorem, instance, split
from rsverify.provers.unfolding import unknowns

if TYPE_CHECKING:
    from rsverify.provers.sequences import Sequences

Proofs = dict[Fact, Theorem]


class Counter(NamedTuple):
    """A whole number that is reached from `start` by steps of 1 or of -1."""

    part: Atom
    start: Form
    step: int


def by_steps(scope: "Sequences", goals: Sequence[Fact], depth: int, bases: int = 1) -> Proofs:
    """The first goal and any others that carry one induction with it, or nothing."""
    for counter in counters(scope, goals[0]):
        if goals[0] in (proved := attempt(stepwise, scope, goals, counter, depth, bases, goals[0]) or {}):
            return proved
    return {}


def counters(scope: "Sequences", goal: Fact) -> Iterator[Counter]:
    """Upper ends and exponents go up first, and lower ends down."""
    places: list[tuple[int, Form]] = []
    for part in unknowns(goal.form):
        if part.kind in BINDERS:
            places += [(1, part.arguments[2]), (-1, part.arguments[1])]
    for part in goal.form.all_atoms:
        if part.kind in ("call", "power", "exp"):
            places += [(side, u) for side in (1, -1) for u in part.arguments[part.kind == "power" :]]
    ways = dict.fromkeys((x, side) for side, u in places for x in u.atoms if x.kind in ("variable", "call"))
    for x, side in ways:
        is_whole = all(y.kind != "bound" for y in x.variables) and scope.holds(whole(x.form))
        if is_whole and (start := _nearest_bound(scope, x, side)) is not None:
            yield Counter(x, start, side)


def _nearest_bound(scope: "Sequences", x: Atom, side: int) -> Form | None:
    bounds = []
    for fact in scope.where.facts if x.kind == "variable" else scope.facts_about(x):
        groups = fact.form.grouped(lambda part: x in part.form.all_atoms)
        slope, rest = groups.pop(((x, 1),), None), groups.pop((), fact.form * 0)
        if slope is not None and not groups and (slope.rational or 0) * side > 0:
            bounds.append(-rest / slope)
    bounds = [bound for bound in bounds if scope.holds(whole(bound))]
    return max(bounds, key=lambda u: sum(scope.holds(Fact((u - v) * side)) for v in bounds), default=None)


def stepwise(
    scope: "Sequences",
    goals: Sequence[Fact],
    counter: Counter,
    depth: int,
    bases: int = 1,
    wanted: Fact | None = None,
) -> Proofs:
    """As many of the goals as carry the induction between them. It is given up once `wanted` fails."""
    x, start, step = counter
    m = scope.new_variable(x.form, start, *(goal.form for goal in goals))
    general = {goal: goal.replaced({x: m.form}) for goal in goals}
    return _Induction(scope, general, m, start, x.form, step, bases, depth).proofs(wanted)


def up_to(
    scope: "Sequences", facts: Sequence[Fact], m: Atom, start: Form, end: Form, step: int, depth: int = 0
) -> Proofs:
    """Facts about m, carried from `start` to `end`, and stated there."""
    general = {fact.replaced({m: end}): fact for fact in facts}
    return _Induction(scope, general, m, start, end, step, 1, depth).proofs(None)


class _Induction(NamedTuple):
    """Each goal is its `general` form at m = end. The hypotheses stay as they are, and only m moves."""

    scope: "Sequences"
    general: dict[Fact, Fact]
    m: Atom
    start: Form
    end: Form
    step: int
    bases: int
    depth: int

    @property
    def measure(self) -> Form:
        return (self.m.form - self.start) * self.step

    @property
    def guards(self) -> list[Fact]:
        return [whole(self.m.form), Fact((self.end - self.m.form) * self.step)]

    def proofs(self, wanted: Fact | None) -> Proofs:
        firsts: dict[Fact, list[Theorem]] = {}
        for goal in self.general:
            if (found := attempt(self._first_cases, goal)) is not None:
                firsts[goal] = found
            elif goal == wanted:
                return {}
        alive, steps = list(firsts), Proofs()
        while alive and len(steps := self._steps(alive, wanted)) < len(alive):
            alive = list(steps)
        parts = [
            (
                [*self.guards, self.general[goal].negated()],
                self._joined(goal, firsts[goal], steps[goal], alive),
            )
            for goal in alive
        ]
        theorems = (Theorem("induction", [self.m], self.measure, parts, k) for k in range(len(parts)))
        return {
            goal: self.scope.closed(instance(theorem, {self.m: self.end}), [goal.negated()])
            for goal, theorem in zip(alive, theorems, strict=True)
        }

    def _first_cases(self, goal: Fact) -> list[Theorem] | None:
        found = []
        for k in range(self.bases):
            place = self.start + k * self.step
            scope = self.scope.given(Fact((self.end - place) * self.step)) if k else self.scope
            if (theorem := scope.shown(self.general[goal].replaced({self.m: place}), self.depth)) is None:
                return None
            found.append(theorem)
        return found

    def _supposing(self, alive: Sequence[Fact]) -> "Sequences":
        facts = ([*self.guards, self.general[goal].negated()] for goal in alive)
        hypotheses = [smaller_cases([self.m], self.measure, each) for each in facts]
        return self.scope.given(*self.guards, Fact(self.measure)).supposing(hypotheses, silently=True)

    def _steps(self, alive: Sequence[Fact], wanted: Fact | None) -> Proofs:
        scope, hints = self._supposing(alive), Hints()
        for goal in alive:
            fact = self.general[goal]
            hypothesis = smaller_cases([self.m], self.measure, [*self.guards, fact.negated()])
            # Earlier cases than the last only help a recursion that reaches back to them.
            reaches = any(x.kind == "call" and self.m in x.variables for x in unknowns(fact.form))
            for back in range(1, 1 + (self.bases if reaches else 1)):
                earlier = self.m.form - back * self.step
                hints[fact.replaced({self.m: earlier})] = partial(used, hypothesis, [earlier])
        scope, proved = scope.given(Fact(self.measure - self.bases), hints=hints), Proofs()
        for goal in alive:
            if theorem := scope.shown(self.general[goal], self.depth):
                proved[goal] = theorem
            elif goal == wanted:
                return {}
        return proved

    def _joined(self, goal: Fact, firsts: list[Theorem], step: Theorem, alive: Sequence[Fact]) -> Theorem:
        fact, scope = self.general[goal], self._supposing(alive)
        later = Fact(self.measure - self.bases)
        theorem = step
        for k in reversed(range(self.bases)):
            place, here = self.start + k * self.step, Fact(k - self.measure)
            first = split(fact.replaced({self.m: place}), exchanged(fact.negated(), self.m, place), firsts[k])
            first = scope.given(here, Fact(self.measure - k)).closed(first, [fact.negated()])
            theorem = split(later, theorem, split(here, first, Theorem("integrality", self.measure - k)))
            later = Fact(self.measure - k)
        return scope.closed(theorem, [fact.negated()])
