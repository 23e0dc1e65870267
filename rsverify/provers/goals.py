"""The search for a proof: remember each goal, discard the false ones by sampling, and try rules on the rest.

A goal is a Fact and a Region, and says that the fact holds at each point of the region where its form is
defined. A rule returns a Step, or None; `depth` bounds how many speculative rules may still be stacked. A
Step is only a plan. It is carried out, in the kernel's rules, if it turns out to be part of the proof.
"""

import math
import time
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from typing import Any, TypeVar

from rsverify.arithmetic import precision
from rsverify.errors import UndecidedError, UndefinedError
from rsverify.kernel.facts import FALSE, Fact, RejectedError, whole
from rsverify.kernel.forms import BINDERS, Atom, Form, TooLargeError, is_zero, variable
from rsverify.kernel.rules import BITS
from rsverify.provers.linear import contradiction
from rsverify.provers.points import Point
from rsverify.provers.regions import Narrowings, Region, region
from rsverify.provers.scopes import Hints, Scope
from rsverify.provers.theorems import NotShownError, Theorem, combine, instance, weight

Rule = Callable[["Prover", Fact, Region, int], "Step | None"]
Branch = tuple[list[Fact], "Step"]

Answer = TypeVar("Answer")

FAILURES = (NotShownError, UndefinedError, TooLargeError, RejectedError)
_CONSTANT_BITS = (BITS, 1024, 4096)


class OutOfTimeError(UndecidedError):
    """The processor time for this attempt has run out."""


class _WithdrawnError(NotShownError):
    """A step, or one of its parts, could not be carried out, and has been withdrawn."""


class Step:
    """`build` gives a theorem that may suppose too much. The rest comes from `hints`, or is proved afresh."""

    def __init__(
        self, prover: "Prover", goal: Fact, where: Region, build: Callable[[Scope], Theorem], hints: Hints
    ) -> None:
        self.goal, self.where = goal, where
        self._prover, self._build, self._hints = prover, build, hints
        self._theorem: Theorem | None = None
        self._is_building = False
        self.origins: list[tuple[tuple[Fact, Region], Rule | None]] = []

    def theorem(self) -> Theorem:
        if self._is_building:
            raise NotShownError
        if self._theorem is None:
            self._is_building = True
            try:
                scope = Scope.of(self._prover, self.where, self.goal, self._hints)
                self._theorem = scope.closed(self._build(scope))
            except FAILURES as error:
                self._prover.withdraw(self, is_at_fault=not isinstance(error, _WithdrawnError))
                # A step that no rule returned is a part of some rule's plan, and that rule is at fault.
                raise (_WithdrawnError if self.origins else type(error))() from error
            finally:
                self._is_building = False
        return self._theorem


class Prover:
    """`reductions` lose nothing, so the first that applies is final. Each of `rules` has a least depth."""

    def __init__(self, reductions: Sequence[Rule], rules: Sequence[tuple[int, Rule]]) -> None:
        self._reductions, self._rules = reductions, rules
        self._proved: dict[tuple[Fact, Region], Step] = {}
        self._failed: dict[tuple[Fact, Region], float] = {}
        self._barred: set[tuple[tuple[Fact, Region], Rule | None]] = set()
        self.memory: dict[object, Any] = {}
        self.suspects: list[Point] = []
        """Points at which a part of a proof broke down, for the counterexample search to start from."""
        self.deadline = self._last_tick = math.inf
        self._ticks = 0

    def tick(self, count: int = 1) -> None:
        self._ticks += count
        if self._ticks > self._last_tick or time.process_time() > self.deadline:
            raise OutOfTimeError

    def briefly(self, ticks: int, work: Callable[[], Answer]) -> Answer | None:
        """None if the work takes more steps than this, which is the same on every machine."""
        outer, self._last_tick = self._last_tick, min(self._last_tick, self._ticks + ticks)
        try:
            return work()
        except OutOfTimeError:
            if self._ticks > outer or time.process_time() > self.deadline:
                raise
            return None
        finally:
            self._last_tick = outer

    def theorem(self, goal: Fact, region: Region, depth: int) -> Theorem | None:
        """A finished proof. A plan that fails is withdrawn, and the search goes on without it."""
        if opaque := _opaque_atoms(goal, region):
            return self._with_names(opaque, goal, region, partial(self.theorem, depth=depth))
        tried = set[Step]()
        while (step := attempt(self.case, goal, region, depth)) and len(tried) < 20 and step not in tried:
            tried.add(step)
            try:
                return step.theorem()
            except NotShownError:
                continue
        return None

    def evident_theorem(self, goal: Fact, region: Region) -> Theorem | None:
        if opaque := _opaque_atoms(goal, region):
            return self._with_names(opaque, goal, region, self.evident_theorem)
        step = self.evident(goal, region)
        return attempt(step.theorem) if step else None

    def _with_names(
        self, opaque: list[Atom], goal: Fact, where: Region, prove: Callable[[Fact, Region], Theorem | None]
    ) -> Theorem | None:
        """The rules know nothing of sums and of functions, so each stands as a variable."""
        labels = self.memory.setdefault("names", {})
        names = {part: variable(f"[{labels.setdefault(part, len(labels))}]").form for part in opaque}
        goal, facts = goal.replaced(names), [fact.replaced(names) for fact in where.facts]
        named = region(facts, where.integers)
        named = named.about(goal.variables) if goal.variables else named
        if (theorem := prove(goal, named)) is None:
            return None
        scope = Scope(self, named, [*facts, *(whole(x.form) for x in where.integers), goal.negated()], {})
        return attempt(
            lambda: instance(scope.closed(theorem), {x.atoms[0]: a.form for a, x in names.items()})
        )

    def withdraw(self, step: Step, *, is_at_fault: bool) -> None:
        for key, _ in step.origins:
            if self._proved.get(key) is step:
                del self._proved[key]
                self._failed[key] = -1
        if is_at_fault:
            self._barred.update(step.origins[:1])

    def prove(self, goal: Fact, region: Region, depth: int) -> Step | None:
        goal = Fact(goal.form.primitive, goal.strict)
        region = region.about(goal.form.variables)
        key = (goal, region)
        if key not in self._failed:
            self.tick(1 + sum(len(fact.form.key) for fact in (goal, *region.facts)) // 200)
            step = self.evident(goal, region)
            self._failed[key] = math.inf if step is None and region.breaking(goal) is not None else -1
            self._keep(key, None, step)
        while key not in self._proved and self._failed[key] < depth:
            self.tick()
            # Marking the goal first keeps a proof from resting on itself.
            level = self._failed[key] = int(self._failed[key]) + 1
            try:
                self._keep(key, *self._attempt(goal, region, level))
            except OutOfTimeError:
                self._failed[key] = level - 1
                raise
        return self._proved.get(key)

    def _keep(self, key: tuple[Fact, Region], rule: Rule | None, step: Step | None) -> None:
        if step is not None:
            self._proved[key] = step
            step.origins.append((key, rule))

    def _attempt(self, goal: Fact, region: Region, depth: int) -> tuple[Rule | None, Step | None]:
        for reduction in self._reductions:
            try:
                if ((goal, region), reduction) not in self._barred and (
                    step := reduction(self, goal, region, depth)
                ):
                    return reduction, step
            except (UndefinedError, TooLargeError):
                continue
            except NotShownError:
                return None, None
        for least_depth, rule in self._rules:
            is_usable = depth >= least_depth and ((goal, region), rule) not in self._barred
            if is_usable and (step := attempt(rule, self, goal, region, depth)):
                return rule, step
        return None, None

    def step(
        self,
        goal: Fact,
        where: Region,
        build: Callable[[Scope], Theorem] | Step,
        *parts: Step,
        hints: Hints | None = None,
    ) -> Step:
        """A plan whose `parts` prove hypotheses of what `build` gives. `build` may itself be a step."""
        known: Hints = {**{part.goal: part.theorem for part in parts}, **(hints or {})}
        return Step(
            self, goal, where, (lambda _: build.theorem()) if isinstance(build, Step) else build, known
        )

    def need(self, goal: Fact, region: Region, depth: int) -> Step:
        step = self.prove(goal, region, depth)
        if step is None:
            raise NotShownError
        return step

    def sign(self, form: Form, region: Region, depth: int, *, strict: bool = False) -> int:
        """1 or -1 if the form provably keeps to that side of zero, and otherwise 0."""
        return next((side for side in (1, -1) if self.prove(Fact(form * side, strict), region, depth)), 0)

    def empty(self, region: Region, depth: int) -> Step | None:
        """A proof that no point meets all the facts."""
        if (excluded := region.excluded) is not None:
            return self.step(FALSE, region, lambda _: enclosure(region.narrowings, excluded))
        if ("linear", region) not in self.memory:
            self.memory["linear", region] = contradiction(region.facts)
        if theorem := self.memory["linear", region]:
            return self.step(FALSE, region, lambda _: theorem)
        if next(region.samples(), None) is not None:
            return None
        if region.equations:
            # Such a region has no samples until an equation has been solved, which the first reduction does.
            key = ("empty", region, depth)
            if key not in self.memory:
                try:
                    self.memory[key] = self._reductions[0](self, FALSE, region, depth) or False
                except FAILURES:
                    self.memory[key] = None
            if self.memory[key] is not False:
                return self.memory[key]
        for fact in reversed(region.facts):
            if step := self.prove(fact.negated(), region.without(fact), depth):
                return self.step(FALSE, region, step)
        return None

    def case(self, goal: Fact, region: Region, depth: int) -> Step:
        """Like `need`, for a region that may have no points."""
        step = self.evident(goal, region) and self.prove(goal, region, depth)
        if not step and (suspect := region.breaking(goal)) is not None:
            self.suspects.append(suspect)
            raise NotShownError
        step = step or self.empty(region, 0) or self.prove(goal, region, depth) or self.empty(region, depth)
        if not step:
            raise NotShownError
        return step if step.goal != FALSE else self.step(goal, region, step)

    def cases(self, goal: Fact, where: Region, splits: Iterable[list[Fact]], depth: int) -> Step:
        """The same goal under each list of facts. Together they must cover the region."""
        return self.joined(goal, where, [(f, self.case(goal, where.given(*f), depth)) for f in splits])

    def joined(self, goal: Fact, where: Region, branches: Sequence[Branch]) -> Step:
        def of_branch(step: Step, scope: Scope) -> Theorem:
            return step.theorem()

        return self.step(
            goal, where, lambda scope: scope.covered([(f, partial(of_branch, s)) for f, s in branches])
        )

    def evident(self, goal: Fact, region: Region) -> Step | None:
        """A proof by bounding each term, perhaps after taking away a multiple of one fact."""
        form, strict = goal
        if not form.variables:
            for bits in _CONSTANT_BITS:
                with precision(bits):
                    if Point().meets(goal):
                        return self.step(goal, region, lambda _: enclosure([], goal.negated(), bits))  # noqa: B023
                    if Point().breaks(goal):
                        break
            return (
                self.step(goal, region, lambda _: combine([goal.negated()]))
                if not strict and is_zero(form)
                else None
            )
        if region.box.enclose(form).exceeds_zero(strict):
            return self.step(goal, region, lambda _: enclosure(region.narrowings, goal.negated()))
        for fact in region.facts:
            shared = ((form.terms[m], c) for m, c in fact.form.ordered if m and m in form.terms)
            for multiple in dict.fromkeys(ours / theirs for ours, theirs in shared if ours * theirs > 0):
                rest = Fact(form - fact.form * multiple, strict and not fact.strict)
                if region.box.enclose(rest.form).exceeds_zero(rest.strict):
                    return self.step(
                        goal,
                        region,
                        lambda _: combine([goal.negated()], [weight(multiple), fact], [rest]),  # noqa: B023
                        hints={rest: partial(enclosure, region.narrowings, rest.negated())},
                    )
        return None


def _opaque_atoms(goal: Fact, where: Region) -> list[Atom]:
    found = (part for fact in (goal, *where.facts) for part in outermost(fact.form))
    return list(dict.fromkeys(found))


@cache
def outermost(form: Form) -> tuple[Atom, ...]:
    """The sums, products and calls that lie inside no other."""
    is_opaque = {part: part.kind in ("call", *BINDERS) for part in form.atoms}
    inner = (a for part in form.atoms if not is_opaque[part] for u in part.arguments for a in outermost(u))
    return tuple(dict.fromkeys([*filter(is_opaque.get, form.atoms), *inner]))


def attempt(rule: Callable[..., Answer], *arguments: object) -> Answer | None:
    try:
        return rule(*arguments)
    except FAILURES:
        return None


def enclosure(narrowings: Narrowings, fact: Fact, bits: int = BITS) -> Theorem:
    """The kernel's rule, with only the narrowings that it needs."""
    kept, needed = Narrowings(), set(fact.variables)
    for x, narrowing in reversed(narrowings):
        if x in needed:
            kept.insert(0, (x, narrowing))
            needed |= narrowing.variables
    theorem = attempt(Theorem, "enclosure", kept, fact, bits)
    if theorem is None:
        theorem, kept = Theorem("enclosure", narrowings, fact, bits), narrowings
    for place in reversed(range(len(kept))):
        if shorter := attempt(Theorem, "enclosure", kept[:place] + kept[place + 1 :], fact, bits):
            theorem, kept = shorter, kept[:place] + kept[place + 1 :]
    return theorem
