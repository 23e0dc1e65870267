"""The search for a proof: remember each goal, discard the false ones by sampling, and try rules on the rest.

A goal is a Fact and a Region, and says that the fact holds at each point of the region where its form is
defined. A rule returns a Step, or None; `depth` bounds how many speculative rules may still be stacked.
"""

import math
import time
from collections.abc import Callable, Iterable, Sequence

from rsverify.arithmetic import precision
from rsverify.claims.provers.algebra import Form, TooLargeError
from rsverify.claims.provers.intervals import Point
from rsverify.claims.provers.proofs import Step
from rsverify.claims.provers.regions import Fact, Region
from rsverify.errors import UndecidedError, UndefinedError

Rule = Callable[["Prover", Fact, Region, int], Step | None]

_CONSTANT_BITS = 4096
_FIRST_SAMPLES = 2


class OutOfTimeError(UndecidedError):
    """The processor time for this attempt has run out."""


class NotShownError(Exception):
    """A premise of the rule being tried could not be proved."""


class Prover:
    """`reductions` lose nothing, so the first that applies is final. Each of `rules` has a least depth."""

    def __init__(self, reductions: Sequence[Rule], rules: Sequence[tuple[int, Rule]]) -> None:
        self._reductions, self._rules = reductions, rules
        self._proved: dict[tuple[Fact, Region], Step] = {}
        self._failed: dict[tuple[Fact, Region], float] = {}
        self.memory: dict[object, object] = {}
        self.suspects: list[Point] = []
        """Points at which a part of a proof broke down, for the counterexample search to start from."""
        self.deadline = math.inf

    def tick(self) -> None:
        if time.process_time() > self.deadline:
            raise OutOfTimeError

    def prove(self, goal: Fact, region: Region, depth: int) -> Step | None:
        goal = Fact(goal.form.primitive, goal.strict)
        region = region.about(goal.form.variables)
        key = (goal, region)
        if key not in self._failed:
            self.tick()
            is_false = any(map(goal.fails_at, region.samples[:_FIRST_SAMPLES]))
            step = None if is_false else evident(goal, region)
            is_false = is_false or (step is None and any(map(goal.fails_at, region.samples[_FIRST_SAMPLES:])))
            self._failed[key] = math.inf if is_false else -1
            self._keep(key, step)
        while key not in self._proved and self._failed[key] < depth:
            self.tick()
            # Marking the goal first keeps a proof from resting on itself.
            level = self._failed[key] = int(self._failed[key]) + 1
            try:
                self._keep(key, self._attempt(goal, region, level))
            except OutOfTimeError:
                self._failed[key] = level - 1
                raise
        return self._proved.get(key)

    def _keep(self, key: tuple[Fact, Region], step: Step | None) -> None:
        if step is not None:
            self._proved[key] = step if step.shows is not None else step._replace(shows=key[0])

    def _attempt(self, goal: Fact, region: Region, depth: int) -> Step | None:
        for reduction in self._reductions:
            try:
                outcome = reduction(self, goal, region, depth)
            except (UndefinedError, TooLargeError):
                continue
            except NotShownError:
                return None
            if outcome is not None:
                return outcome
        for least_depth, rule in self._rules:
            if depth >= least_depth and (step := attempt(rule, self, goal, region, depth)):
                return step
        return None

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
        if region.is_plainly_empty:
            return Step("cannot occur")
        if region.samples:
            return None
        for fact in reversed(region.facts):
            if step := self.prove(fact.negated(), region.without(fact), depth):
                return Step("cannot occur", parts=(step,))
        return None

    def case(self, goal: Fact, region: Region, depth: int) -> Step:
        """Like `need`, for a region that may have no points."""
        suspect = next(filter(goal.fails_at, region.samples), None)
        if suspect is not None:
            self.suspects.append(suspect)
            raise NotShownError
        step = evident(goal, region) and self.prove(goal, region, depth)
        step = step or self.empty(region, 0) or self.prove(goal, region, depth) or self.empty(region, depth)
        if not step:
            raise NotShownError
        return step

    def cases(self, branches: Iterable[tuple[list[Fact], Fact, Region]], depth: int) -> Step:
        """Each branch gives the facts that define it, its goal and its region. Together they cover all."""
        parts = []
        for facts, goal, region in branches:
            step = self.case(goal, region.given(*facts), depth)
            parts.append(Step("if {}", (tuple(facts),), (step,)))
        return Step("by cases", parts=tuple(parts))


def attempt(rule: Callable[..., Step | None], *arguments: object) -> Step | None:
    try:
        return rule(*arguments)
    except (NotShownError, UndefinedError, TooLargeError):
        return None


def evident(goal: Fact, region: Region) -> Step | None:
    """A proof by bounding each term, perhaps after taking away a multiple of one fact."""
    form, strict = goal
    if not form and not strict:
        return Step("both sides are equal")
    if not form.variables:
        with precision(_CONSTANT_BITS):
            return Step("by evaluation") if goal.holds_at(Point()) else None
    if region.box.enclose(form).exceeds_zero(strict):
        return Step("by the range of each term")
    for fact in region.facts:
        shared = ((form.terms[m], c) for m, c in fact.form.ordered if m and m in form.terms)
        for multiple in dict.fromkeys(ours / theirs for ours, theirs in shared if ours * theirs > 0):
            rest = form - fact.form * multiple
            if region.box.enclose(rest).exceeds_zero(strict and not fact.strict):
                return Step("from {}", (fact,)) if rest else Step("given")
    return None
