"""Decide whether hypotheses imply conclusions: see that they are defined, then prove and refute by turns."""

import itertools
import math
import random
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal

import sympy

from rsverify.arithmetic import precision
from rsverify.provers import algebraic, analytic, cover, reductions, substitutions, tangents
from rsverify.kernel.forms import ONE, ZERO, TooLargeError, variable
from rsverify.provers.counterexamples import Search, Values, exact_at
from rsverify.provers.factoring import factors
from rsverify.provers.goals import OutOfTimeError, Prover, attempt
from rsverify.provers.lowering import Requirement, facts_of, form_of, requirements
from rsverify.provers.proofs import Step, text
from rsverify.provers.regions import Fact, Region, equation, region
from rsverify.provers.statements import (
    Comparison,
    assumed,
    text_of,
    truth_at,
    unsupported_part,
    value_at,
)
from rsverify.provers.timing import within
from rsverify.errors import InputError, UndecidedError, UndefinedError

_REDUCTIONS = (
    reductions.use_equation,
    reductions.open_piecewise,
    reductions.tidy_facts,
    algebraic.clear_quickly,
    substitutions.name_atom,
    reductions.simplify,
)
_RULES = (
    (0, substitutions.remove_roots),
    (1, algebraic.discriminant),
    (1, algebraic.order_variables),
    (1, tangents.tangent),
    (1, analytic.monotone),
    (1, analytic.concave),
    (1, algebraic.factorise),
    (1, substitutions.name_square),
    (1, algebraic.square),
    (1, algebraic.subtract_fact),
    (1, algebraic.enumerate_integer),
    (1, cover.cover_line),
    (1, algebraic.take_logarithms),
    (2, analytic.split_at_turn),
    (2, substitutions.name_argument),
    (2, algebraic.contrapose),
    (2, cover.cover_box),
)
_FIRST_TURN = 0.6
"""Processor seconds for proving before the first thorough search. Each later turn is twice as long."""
_MAX_DEPTH = 9
_SEARCH_ROUNDS = 4
_BITS = 128


@dataclass(frozen=True, kw_only=True)
class Decision:
    outcome: Literal["proved", "refuted", "undecided"]
    steps: tuple[str, ...] = ()
    classical: tuple[str, ...] = ()
    """The named theorems that the proof takes on trust."""
    counterexample: dict[str, Fraction] | None = None
    violated: int | None = None
    """The position of the conclusion that the counterexample breaks."""
    undefined_at: dict[str, Fraction] | None = None
    """A point that meets the hypotheses and at which a conclusion has no value. The outcome is undecided."""
    reason: str = ""


def decide(
    conclusions: Iterable[Comparison],
    hypotheses: Iterable[Comparison] = (),
    *,
    seconds: float = 8.0,
    seed: int = 0,
    search: bool = True,
) -> Decision:
    """Whether, at every point that meets the hypotheses, each conclusion has a value and is true.

    The variables are the free symbols, all real; being an integer and having a sign count as hypotheses.
    `seconds` is processor time. With `search` off, no counterexample is looked for.
    """
    wanted, given = ([_checked(*item) for item in items] for items in (conclusions, hypotheses))
    for side in (side for item in (*wanted, *given) for side in (item.left, item.right)):
        if (part := unsupported_part(side)) is not None:
            return Decision(outcome="undecided", reason=f"the provers cannot work with {text_of(part)}")
    try:
        return within(seconds + 0.5, _decide, wanted, given, seconds, seed, search)
    except UndecidedError as error:
        return Decision(outcome="undecided", reason=str(error))


def _checked(left: Any, operator: str, right: Any) -> Comparison:
    if operator not in ("<=", "<", "==", "!="):
        raise InputError(f"the operator is {operator!r}; pass '<=', '<', '==' or '!='")
    return Comparison(sympy.sympify(left, strict=True), operator, sympy.sympify(right, strict=True))


def _decide(
    wanted: list[Comparison], given: list[Comparison], seconds: float, seed: int, search: bool
) -> Decision:
    try:
        with precision(_BITS):
            return _Problem(wanted, given, seconds, seed, search).decision()
    except (TooLargeError, RecursionError):
        reason = "the statement is too large to work with"
    except UndefinedError as error:
        reason = f"a part of the statement has no value anywhere: {error}"
    return Decision(outcome="undecided", reason=reason)


class _Problem:
    def __init__(
        self, wanted: list[Comparison], given: list[Comparison], seconds: float, seed: int, search: bool
    ):
        self.deadline, self.seconds = time.process_time() + seconds, seconds
        self.seed, self.may_search = seed, search
        symbols = {s for item in (*wanted, *given) for s in item.symbols}
        self.names = sorted({symbol.name for symbol in symbols})
        if len(self.names) < len(symbols):
            raise InputError("two different symbols have the same name; give each its own")
        self.wanted = wanted
        self.given = given + [sign for symbol in sorted(symbols, key=str) for sign in assumed(symbol)]
        self.integers = frozenset(variable(symbol.name) for symbol in symbols if symbol.is_integer)
        # A hypothesis can only hold where it has a value.
        needs = [need for item in self.given for need in requirements(item, self.integers)]
        facts = [fact for need in needs if len(need.ways) == 1 for fact in need.ways[0]]
        self.region = region(
            [*facts, *(fact for item in self.given for fact in facts_of(item))], self.integers
        )
        self.prover = Prover(_REDUCTIONS, _RULES)
        self.prover.deadline = self.deadline
        self.doubts: list[Requirement] = []
        """The parts not shown to have a value. While there is one, nothing is proved."""

    def decision(self) -> Decision:
        try:
            found = self._undefined() or self._settled()
            reason = "no method applies, and no counterexample was found"
        except OutOfTimeError:
            found = None
            reason = f"neither a proof nor a counterexample was found in {self.seconds:g} seconds"
        if self.doubts:
            part, ways = self.doubts[0]
            reason = f"{text_of(part)} may have no value: {text(ways[0][0])} could not be shown"
        return found or Decision(outcome="undecided", reason=reason)

    def _undefined(self) -> Decision | None:
        needs = (need for item in self.wanted for need in requirements(item, self.integers))
        return next(filter(None, map(self._check_defined, needs)), None)

    def _settled(self) -> Decision | None:
        goals = {fact: index for index, item in enumerate(self.wanted) for fact in facts_of(item)}
        steps: dict[Fact, Step] = {}
        searches = {goal: self._searches(goal, self._refutes(index)) for goal, index in goals.items()}
        for depth, seconds in self._turns():
            for goal, index in goals.items():
                if goal not in steps and not self.doubts and (step := self._proof(goal, depth, seconds)):
                    steps[goal] = step
                if goal not in steps and (point := self._next_point(searches[goal])) is not None:
                    return Decision(outcome="refuted", counterexample=point, violated=index)
            if len(steps) == len(goals):
                return self._proved(steps)
        return None

    def _turns(self) -> list[tuple[int, float]]:
        """The depth and the time of each turn at proving, which resumes the last. A search follows each."""
        middle = [(_MAX_DEPTH, _FIRST_TURN * 2**index) for index in range(_SEARCH_ROUNDS) if self.may_search]
        return [(0, _FIRST_TURN), *middle, (_MAX_DEPTH, math.inf)]

    def _proof(self, goal: Fact, depth: int, seconds: float) -> Step | None:
        self.prover.tick()
        self.prover.deadline = min(self.deadline, time.process_time() + seconds)
        try:
            return attempt(self.prover.case, goal, self.region, depth)
        except OutOfTimeError:
            return None
        finally:
            self.prover.deadline = self.deadline

    def _next_point(self, candidates: Iterator[Values | None]) -> dict[str, Fraction] | None:
        self.prover.tick()
        found = next(candidates, None)
        return None if found is None else self._named(found)

    def _searches(self, goal: Fact, accepts: Callable[[Values], bool]) -> Iterator[Values | None]:
        if not self.may_search:
            return
        searches = [
            Search(broken, where, accepts, self.prover.tick)
            for broken, where in _ways_to_fail(goal, self.region)
        ]
        yield next(filter(_is_found, (search.quick() for search in searches)), None)
        for index in range(_SEARCH_ROUNDS):
            # The seed only chooses the last round, so that it can add a counterexample but never lose one.
            generator = random.Random(f"seed {self.seed}" if index == _SEARCH_ROUNDS - 1 else index)
            rounds = (search.thorough(generator, self.prover.suspects) for search in searches)
            yield next(filter(_is_found, rounds), None)

    def _check_defined(self, need: Requirement) -> Decision | None:
        """A decision if the part certainly lacks a value. It stays in doubt unless it provably has one."""
        self.doubts.append(need)

        def lacks_value(values: Values) -> bool:
            return self._meets_hypotheses(values) and _is_undefined(need, self._named(values), values)

        searches = [self._searches(fact, lacks_value) for fact in dict.fromkeys(itertools.chain(*need.ways))]
        for depth, seconds in [(0, _FIRST_TURN), (4, _FIRST_TURN), (4, self.seconds / 4)]:
            if any(all(self._proof(fact, depth, seconds) for fact in way) for way in need.ways):
                self.doubts.pop()
                return None
            for candidates in searches:
                if (point := self._next_point(candidates)) is not None:
                    place = ", ".join(f"{name} = {value}" for name, value in point.items())
                    reason = f"{text_of(need.part)} has no real value" + (f" at {place}" if place else "")
                    return Decision(outcome="undecided", undefined_at=point, reason=reason)
        return None

    def _named(self, values: Values) -> dict[str, Fraction]:
        return {name: values.get(variable(name), Fraction(1)) for name in self.names}

    def _truth(self, comparison: Comparison, values: Values) -> bool | None:
        """Arb's answer. Where it cannot part the two sides, exact algebra may show that they are equal."""
        point = self._named(values)
        truth = truth_at(comparison, point)
        if truth is None and all(_has_value(side, point) for side in (comparison.left, comparison.right)):
            exact = tuple((variable(name), value) for name, value in point.items())
            if exact_at(form_of(comparison.left) - form_of(comparison.right), exact) == ZERO:
                return comparison.operator in ("<=", "==")
        return truth

    def _meets_hypotheses(self, values: Values) -> bool:
        is_whole = all(self._named(values)[n.name].denominator == 1 for n in self.integers)
        return is_whole and all(self._truth(item, values) for item in self.given)

    def _refutes(self, index: int) -> Callable[[Values], bool]:
        return lambda values: (
            self._meets_hypotheses(values) and self._truth(self.wanted[index], values) is False
        )

    def _proved(self, steps: dict[Fact, Step]) -> Decision:
        if self.prover.empty(self.region, 2):
            return Decision(
                outcome="undecided", reason="no point meets the hypotheses, so the statement is vacuous"
            )
        proofs = tuple(steps.values())
        return Decision(
            outcome="proved",
            steps=tuple(line for step in dict.fromkeys(proofs) for line in step.lines()),
            classical=tuple(sorted({name for step in proofs for name in step.theorems()})),
        )


def _is_found(values: Values | None) -> bool:
    return values is not None


def _ways_to_fail(goal: Fact, where: Region) -> Iterator[tuple[Fact, Region]]:
    """Sampling never meets an exact zero, so those that would break a strict goal are solved for."""
    yield goal, where
    if goal.strict:
        is_size = len(goal.form.terms) == 1 and [part.kind for part in goal.form.atoms] == ["abs"]
        pieces: Sequence[Any] = factors(goal.form.atoms[0].argument if is_size else goal.form)[1]
        if is_size or len(pieces) > 1 or any(n > 1 for _, n in pieces):
            yield from ((Fact(-ONE), where.given(*equation(piece))) for piece, n in pieces if n > 0)


def _has_value(expression: Any, point: dict[str, Fraction]) -> bool | None:
    try:
        with precision(4 * _BITS):
            value_at(expression, point)
    except UndefinedError:
        return False
    except UndecidedError:
        return None
    return True


def _is_undefined(need: Requirement, point: dict[str, Fraction], values: Values) -> bool:
    has_value = _has_value(need.part, point)
    if has_value is None and len(need.ways) == 1 and need.ways[0][0].strict:
        return exact_at(need.ways[0][0].form, tuple(values.items())) == ZERO
    return has_value is False
