"""Look for a violation: small cases, ends, draws, a climb from the tightest case, and extreme scales."""

import random
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import chain, cycle, islice

from rsverify import workers
from rsverify.claims.definition import Claim, drawn_domains, listed_inputs
from rsverify.claims.domains import Interval, Same
from rsverify.claims.drawing import StopDrawing, draw_cases
from rsverify.claims.finding import Finding, Status, tighter
from rsverify.claims.judging import Judge
from rsverify.claims.sampling import Inputs, Rung, Space
from rsverify.claims.tally import Tally

EXAMPLES = {"quick": 25, "standard": 150, "deep": 1500}
_SMALL_CASES = {"quick": 28, "standard": 55, "deep": 500}
_SECONDS_FOR_A_FAR_CASE = {"quick": 0.5, "standard": 0.5, "deep": 5.0}
_LEAST_EXAMPLES = 10
_GLANCED_CASES = 6
_TRIES_PER_EXAMPLE = 10
_SHRINK_CALLS = 150
_FAR = (10**6, 10**12, 10**24)
_LADDER = (10, 100, 1000, 10**4, 10**6, 10**12, 10**24, 10**48)
"""The sizes at which an order claim's ratio is measured."""
_FIRST_STEP, _LAST_STEP = Fraction(1, 4), Fraction(1, 2**20)


class _ViolationFound(BaseException):
    pass


def search(claim: Claim, *, effort: str, seed: int, observe: Callable[[Inputs], None] | None = None) -> Tally:
    """Judge cases until one is violated or the effort is spent. `observe` is called with each of them."""
    return _Search(claim, effort, seed, observe).run()


def glance(claim: Claim, *, effort: str, seed: int, observe: Callable[[Inputs], None]) -> Tally:
    """A few cases that meet the hypotheses, for a claim that needs no search."""
    return _Search(claim, effort, seed, observe).glance()


class _Search:
    def __init__(
        self, claim: Claim, effort: str, seed: int, observe: Callable[[Inputs], None] | None
    ) -> None:
        self.claim, self.effort, self.seed, self.observe = claim, effort, seed, observe
        self.space, self.tally, self.choose = Space(claim), Tally(claim), random.Random(seed).choice
        self.listed: list[Inputs] = list(listed_inputs(claim))
        is_drawn = bool(drawn_domains(claim))
        self.examples = max(EXAMPLES[effort] // len(self.listed), _LEAST_EXAMPLES) if is_drawn else 1
        """For each combination of the listed values."""
        self.tests_left = self.examples * len(self.listed) + _SHRINK_CALLS * is_drawn
        self.judge = Judge(claim=claim, effort=effort, seed=seed, cases=self.tests_left)
        self.seen: set[tuple] = set()
        self.plain: Inputs | None = None
        """The first informative case."""
        self.starts: dict[bool, tuple[Inputs, Finding]] = {}
        """The tightest case to climb from, among those with and without any room."""

    def run(self) -> Tally:
        try:
            if not drawn_domains(self.claim):
                for inputs in self.listed:
                    self._try(inputs)
            elif self.space.foreign:
                self._draw_with_hypothesis()
                if self.space.steered and self.plain and not self.tally.is_simulated:
                    self._try_patterns([self.plain])
            else:
                self._try_patterns(self.listed)
                self._draw()
            if self.space.steered and self.starts:
                self._climb()
                self._go_far()
        except _ViolationFound:
            self._shrink()
        return self.tally

    def glance(self) -> Tally:
        """Draws come first, as they are the least special. Narrow hypotheses are met by small cases."""
        tries = _GLANCED_CASES * _TRIES_PER_EXAMPLE
        drawn = (self.space.drawn(base, self.choose) for base in cycle(self.listed))
        small = (case for base in self.listed for case in islice(self.space.small(base), tries))
        cases = chain(
            islice(drawn, max(tries, 2 * len(self.listed))),
            small if self.space.steered else (),
            islice(drawn, tries * (_TRIES_PER_EXAMPLE - 1)),
        )
        with suppress(_ViolationFound):
            for inputs in cases:
                if self.tally.informative >= max(_GLANCED_CASES, len(self.listed)):
                    break
                self._try(inputs)
        return self.tally

    def _judged(self, inputs: Inputs) -> Finding:
        if self.tally.counts and self.tests_left <= 0:
            return Finding(Status.TOO_COSTLY)
        return self._record(inputs, self.judge(inputs))

    def _record(self, inputs: Inputs, finding: Finding) -> Finding:
        if self.observe:
            self.observe(inputs)
        self.tally.add(inputs, finding)
        self.tests_left -= bool(finding.counts)
        if finding.is_informative:
            self.plain = self.plain or inputs
            has_room = finding.slack[0] != 0
            is_tighter = has_room not in self.starts or tighter(finding, self.starts[has_room][1])
            if is_tighter and (not self.starts or self._is_modest(inputs)):
                self.starts[has_room] = inputs, finding
        return finding

    def _is_modest(self, inputs: Inputs) -> bool:
        domains = self.claim.domains.items()
        return all(domain.is_modest(inputs[name]) for name, domain in domains if isinstance(domain, Interval))

    def _try(self, inputs: Inputs) -> Finding | None:
        """Judge a case unless it has been, and end the search at a violation."""
        key = tuple(x.as_integer_ratio() if type(x) is Fraction else Same(x) for x in inputs.values())
        if key in self.seen and self.space.steered:
            return None
        self.seen.add(key)
        finding = self._judged(inputs)
        if finding.status is Status.VIOLATED:
            raise _ViolationFound
        return finding

    def _try_patterns(self, bases: list[Inputs]) -> None:
        small = max(_SMALL_CASES[self.effort] // len(bases), _LEAST_EXAMPLES // 2)
        for base in bases:
            self._try_some(self.space.small(base), small)
        for base in bases:
            self._try_some(self.space.corners(base, self.choose), small * 2 // 3)

    def _try_some(self, cases: Iterable[Inputs], most: int) -> None:
        for count, inputs in enumerate(islice(cases, most), 1):
            self._try(inputs)
            if self.tally.is_simulated and count >= self.examples // 4:
                return

    def _draw(self) -> None:
        """Hypothesis takes longer to draw a case than most claims to judge it, so it draws only a tenth."""
        wanted = self.examples * len(self.listed)
        if self.tally.is_simulated:
            wanted -= self._met()
        goal = self._met() + wanted
        self._ask_hypothesis(self.listed, max(wanted // 10, 1), self.seed, shrinks=0)
        for base in islice(cycle(self.listed), wanted * _TRIES_PER_EXAMPLE):
            if self._met() >= goal:
                return
            self._try(self.space.drawn(base, self.choose))

    def _met(self) -> int:
        return self.tally.statuses.total() - self.tally.statuses[Status.SKIPPED]

    def _draw_with_hypothesis(self) -> None:
        for index, base in enumerate(self.listed):
            self._ask_hypothesis([base], self.examples, self.seed * len(self.listed) + index, _SHRINK_CALLS)

    def _ask_hypothesis(self, bases: list[Inputs], examples: int, seed: int, shrinks: int) -> None:
        calls = iter(range(shrinks))

        def attempt(inputs: Inputs) -> Status:
            # Each further statistical test would cost many runs and spend some of the level.
            if self.tally.statuses[Status.VIOLATED] and (self.tally.counts or next(calls, None) is None):
                raise StopDrawing
            return self._judged(inputs).status

        draw_cases(self.claim, bases, attempt, examples=examples, seed=seed)
        if self.tally.statuses[Status.VIOLATED]:
            raise _ViolationFound

    def _climb(self) -> None:
        """A compass search: a step doubles when it tightens the case, and else turns and shrinks."""
        if self.tally.is_simulated:
            return
        # A case with no room is often an identity that leads nowhere, so it gets the smaller share.
        for has_room, (inputs, best) in list(self.starts.items()):
            steps = dict.fromkeys(self.space.steered, _FIRST_STEP)
            for name in islice(cycle(steps), EXAMPLES[self.effort] // (3 if has_room else 10)):
                step = steps[name]
                value = self.space.sampler(name, inputs).moved(inputs[name], step, self.choose)
                finding = self._try(moved := self.space.changed(inputs, name, value))
                if finding and finding.is_informative and tighter(finding, best):
                    inputs, best, step = moved, finding, 2 * step if abs(step) < 1 else step
                else:
                    step = -step if step > 0 else -step / 4
                steps[name] = step if abs(step) > _LAST_STEP else _FIRST_STEP

    def _go_far(self) -> None:
        """Extreme scales come last, so that growth is measured from the tightest case."""
        tight, finding = self.starts.get(True) or self.starts[False]
        is_order = self.tally.shortfall is not None or finding.ratio is not None
        # A limit is judged at fixed distances, which an extreme scale would swamp.
        if (self.tally.is_simulated and not is_order) or (finding.sides and finding.sides.operator == "->"):
            return
        assert self.plain is not None
        rungs = self.space.rungs(self.plain, tight, _LADDER if is_order else _FAR)
        if is_order and not self.tally.is_simulated:
            rungs += [rung for rung in self.space.corner_rungs(self.plain, _LADDER) if rung not in rungs]
        rungs = rungs[: max(self.tests_left, 0)] if self.tally.counts else rungs
        while rungs:
            rungs = self._judge_apart(rungs)

    def _judge_apart(self, rungs: list[Rung]) -> list[Rung]:
        """Judge in a worker, since a loop up to 1e12 never ends. Returns what is left after such a case."""
        seconds = _SECONDS_FOR_A_FAR_CASE[self.effort] * (10 if self.tally.is_simulated else 1)
        jobs = [partial(self.judge, rung.inputs) for rung in rungs]
        with closing(workers.each_within(seconds, jobs)) as outcomes:
            for index, finding, error in outcomes:
                variables, towards, size, inputs = rungs[index]
                if error is not None:
                    self.tally.statuses[Status.OUT_OF_RANGE] += 1
                    return [
                        rung
                        for rung in rungs[index + 1 :]
                        if rung.size < size or not set(variables) <= set(rung.variables)
                    ]
                if finding.status is Status.OPEN and finding.sides and not finding.is_statistical:
                    finding = replace(finding, status=Status.OUT_OF_REACH)
                if self._record(inputs, finding).status is Status.VIOLATED:
                    raise _ViolationFound
                if towards and finding.is_informative and finding.strain is not None:
                    self.tally.growth.add(" and ".join(variables), towards, size, finding.strain)
        return []

    def _shrink(self) -> None:
        calls = iter(range(0 if self.tally.counts else _SHRINK_CALLS))
        while True:
            inputs, _ = self.tally.latest[Status.VIOLATED]
            simpler = (
                self.space.changed(inputs, name, value)
                for name in self.space.steered
                for value in self.space.sampler(name, inputs).simpler(inputs[name])
            )
            with suppress(_ViolationFound):
                for candidate, _ in zip(simpler, calls, strict=False):
                    self._try(candidate)
                return
