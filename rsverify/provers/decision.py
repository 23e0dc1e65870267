"""Decide a statement: see that it has a value, then prove and refute by turns."""

import math
import random
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Literal

from rsverify.arithmetic import precision
from rsverify.errors import LimitError, UndecidedError, UndefinedError
from rsverify.kernel.facts import FALSE, Fact, RejectedError, equation, normal
from rsverify.kernel.forms import ONE, TooLargeError, variable
from rsverify.kernel.rules import BITS
from rsverify.kernel.statements import Goal, Reader, goals
from rsverify.kernel.witnesses import is_false_at
from rsverify.provers.certifying import Document, proof_certificate, witness_certificate
from rsverify.provers.counterexamples import Search, Values
from rsverify.provers.factoring import factors
from rsverify.provers.goals import OutOfTimeError, attempt, outermost
from rsverify.provers.induction import as_hints, by_induction
from rsverify.provers.methods import new_prover
from rsverify.provers.regions import Region, region
from rsverify.provers.scopes import size_in
from rsverify.provers.theorems import Theorem
from rsverify.provers.theories import Theory
from rsverify.terms import Term, number, text, truth
from rsverify.terms.term import REALS

_FIRST_TURN = 0.6
"""Processor seconds for proving before the first thorough search. Each later turn is twice as long."""
_MAX_DEPTH = 9
_SEARCH_ROUNDS = 4
_VACUITY_TICKS = 1000
_ORDERS = (2, 3, 4, 6, 9)
Point = dict[str, Fraction]


@dataclass(frozen=True, kw_only=True)
class Decision:
    """What the provers found. It is no verdict until the kernel has accepted its certificate."""

    outcome: Literal["proved", "refuted", "undefined", "doubted", "undecided"]
    """A statement is doubted if a goal fails at a point but the whole cannot be evaluated there."""
    certificate: Document | None = None
    point: Point | None = None
    source: Term | None = None
    """The comparison that fails at the point, or the part that has no value there."""
    reason: str = ""


def decide(
    statement: Term,
    *,
    seconds: float = 8.0,
    seed: int = 0,
    search: bool = True,
    lemmas: Sequence[tuple[Term, Term]] = (),
) -> Decision:
    """`seconds` is processor time, and is only looked at between steps. `search` looks for counterexamples.

    Each of `lemmas` is an index and a comparison in it, which may help if it holds for each term of a sum.
    """
    try:
        with precision(BITS):
            return _Problem(statement, seconds, seed, search, lemmas).decision()
    except (TooLargeError, LimitError, RecursionError):
        return Decision(outcome="undecided", reason="the statement is too large to work with")
    except RejectedError as error:
        return Decision(outcome="undecided", reason=str(error))


def _goals(statement: Term) -> tuple[int, list[Goal]]:
    """The goals, at the least order of expansion that settles every limit."""
    for order in _ORDERS[:-1]:
        if (found := attempt(goals, statement, order)) is not None:
            return order, found
    return _ORDERS[-1], goals(statement, _ORDERS[-1])


class _Problem:
    def __init__(
        self, statement: Term, seconds: float, seed: int, search: bool, lemmas: Sequence[tuple[Term, Term]]
    ) -> None:
        self.statement, self.seconds, self.seed, self.may_search = statement, seconds, seed, search
        self.deadline = time.process_time() + seconds
        self.order, self.goals = _goals(statement)
        self.prover = new_prover()
        self.prover.deadline = self.deadline
        self.proofs: dict[Goal, Theorem] = {}
        self.theories = dict(self._theories())
        self.searches = {goal: self._searches(goal) for goal in self.goals}
        self.prover.memory["lemmas"] = [
            (variable(index.args[0]), fact)
            for index, lemma in lemmas
            for fact in Reader({name: variable(name).form for name in lemma.variables}).facts(lemma)
        ]

    def _theories(self) -> Iterator[tuple[Goal, Theory]]:
        """What is known only because it is an earlier goal says nothing new, and would slow the search."""
        earlier: dict[Fact, list[frozenset]] = {}
        for goal in self.goals:
            known = frozenset(goal.known)
            is_new = (x for x in goal.known if not any(before <= known for before in earlier.get(x, ())))  # type: ignore[arg-type]
            facts = [x for x in is_new if isinstance(x, Fact) and not _is_about_existence(x)]
            yield goal, Theory(self.prover, region(facts), goal.known, {})
            earlier.setdefault(normal(goal.fact), []).append(known - {normal(goal.fact)})  # type: ignore[arg-type]

    def decision(self) -> Decision:
        needs = [goal for goal in self.goals if goal.source.op in REALS]
        try:
            found = self._settled(needs, [(0, _FIRST_TURN), (4, _FIRST_TURN), (4, self.seconds / 4)])
            found = found or self._settled(self.goals, self._turns())
            if found is None and len(self.proofs) == len(set(self.goals)):
                return self._proved()
            reason = "no method applies, and no counterexample was found"
        except OutOfTimeError:
            found, reason = (
                None,
                f"neither a proof nor a counterexample was found in {self.seconds:g} seconds",
            )
        unproved = [goal for goal in (*needs, *self.goals) if goal not in self.proofs]
        if unproved and unproved[0] in needs:
            reason = f"{text(unproved[0].source)} may have no value"
        return found or Decision(
            outcome="undecided", reason=reason, source=unproved[0].source if unproved else None
        )

    def _turns(self) -> list[tuple[int, float]]:
        """The depth and the time of each turn at proving, which resumes the last. A search follows each."""
        middle = [(_MAX_DEPTH, _FIRST_TURN * 2**index) for index in range(_SEARCH_ROUNDS) if self.may_search]
        return [(0, _FIRST_TURN), *middle, (_MAX_DEPTH, math.inf)]

    def _settled(self, wanted: list[Goal], turns: list[tuple[int, float]]) -> Decision | None:
        for depth, seconds in turns:
            for goal in wanted:
                if goal not in self.proofs:
                    # Where no search can take a turn, breaking off would only lose work.
                    self._in_time(
                        partial(self._prove, goal, depth), seconds if _is_scalar(goal) else math.inf
                    )
                if goal not in self.proofs and (found := next(self.searches[goal], None)):
                    return found
        return None

    def _in_time(self, work: Callable[[], None], seconds: float) -> None:
        self.prover.tick()
        self.prover.deadline = min(self.deadline, time.process_time() + seconds)
        try:
            work()
        except OutOfTimeError:
            pass
        finally:
            self.prover.deadline = self.deadline

    def _prove(self, goal: Goal, depth: int) -> None:
        theory = self.theories[goal]
        if _is_scalar(goal):
            theorem = theory.quickly(goal.fact)
            if theorem is None and (goal.source.op in REALS or size_in(goal.fact)):
                theorem = attempt(theory.support, goal.fact, range(min(depth, 4) + 1))
            theorem = theorem or self.prover.theorem(goal.fact, theory.where, depth)
            if theorem := theorem and attempt(theory.closed, theorem, [goal.fact.negated()]):
                self.proofs[goal] = theorem
            return
        # Goals under the same hypotheses may help each other, and may need one induction between them.
        fellows = [
            g for g in self.goals if self.theories[g].where is theory.where and {*g.known} <= {*goal.known}
        ]
        left = [g for g in fellows if {*g.known} == {*goal.known}]

        def helped() -> Theory:
            return theory.given(hints=as_hints({g.fact: self.proofs[g] for g in fellows if g in self.proofs}))

        for level in range(-1, min(depth, 4) + 1):
            for other in left:
                if other not in self.proofs and (theorem := helped().shown(other.fact, level)):
                    self.proofs[other] = theorem
            left = [other for other in left if other not in self.proofs]
            proved = by_induction(helped(), [other.fact for other in left], max(level, 0)) if left else {}
            self.proofs |= {other: proved[other.fact] for other in left if other.fact in proved}
            if goal in self.proofs:
                return

    def _searches(self, goal: Goal) -> Iterator[Decision | None]:
        where = self.theories[goal].where
        if not self.may_search or any(outermost(fact.form) for fact in (goal.fact, *where.facts)):
            return
        searches = [
            Search(broken, within, lambda values: self._outcome(values) is not None, self.prover.tick)
            for broken, within in _ways_to_fail(goal.fact, where)
        ]
        for index in range(-1, _SEARCH_ROUNDS):
            # The seed only chooses the last round, so that it can add a counterexample but never lose one.
            generator = random.Random(f"seed {self.seed}" if index == _SEARCH_ROUNDS - 1 else index)
            found = (
                s.quick() if index < 0 else s.thorough(generator, self.prover.suspects) for s in searches
            )
            values = next((values for values in found if values is not None), None)
            yield None if values is None else self._failure(goal, values)

    def _point(self, values: Values) -> Point:
        return {name: values.get(variable(name), Fraction(1)) for name in sorted(self.statement.variables)}

    def _outcome(self, values: Values) -> Literal["refuted", "undefined", "doubted"] | None:
        """Arb's answer. Where it cannot part two sides, exact algebra may show that they are equal."""
        if any(part.op in ("all", "tends", "eventually") for part in self.statement.parts()):
            return "doubted"
        point = self._point(values)
        try:
            try:
                return None if truth(self.statement, point) else "refuted"
            except UndecidedError:
                return (
                    "refuted"
                    if is_false_at(self.statement, {x: number(y) for x, y in point.items()}, {})
                    else None
                )
        except UndefinedError:
            return "undefined"
        except (RejectedError, UndecidedError):
            return None

    def _failure(self, goal: Goal, values: Values) -> Decision | None:
        outcome, point = self._outcome(values), self._point(values)
        certificate = witness_certificate(self.statement, point) if outcome == "refuted" else None
        return outcome and Decision(outcome=outcome, certificate=certificate, point=point, source=goal.source)

    def _proved(self) -> Decision:
        certificate = proof_certificate(
            self.statement, [self.proofs[goal] for goal in self.goals], self.order
        )
        if self.may_search and self._is_vacuous():
            return Decision(
                outcome="undecided", reason="no point meets the hypotheses, so the statement is vacuous"
            )
        return Decision(outcome="proved", certificate=certificate)

    def _is_vacuous(self) -> bool:
        if self.statement.op != "implies":
            return False
        absurd = goals(Term("implies", self.statement.args[0], Term("lt", number(0), number(0))), self.order)
        known = (x for x in absurd[-1].known if isinstance(x, Fact)) if absurd else [FALSE]
        where = region(x for x in known if not outermost(x.form) and not _is_about_existence(x))
        self.prover.deadline = math.inf
        return self.prover.briefly(_VACUITY_TICKS, partial(self.prover.empty, where, 2)) is not None


def _is_about_existence(fact: Fact) -> bool:
    return any(part.kind == "exists" for part in fact.form.atoms)


def _is_scalar(goal: Goal) -> bool:
    return all(isinstance(item, Fact) and not outermost(item.form) for item in (goal.fact, *goal.known))


def _ways_to_fail(goal: Fact, where: Region) -> Iterator[tuple[Fact, Region]]:
    """Sampling never meets an exact zero, so those that would break a strict goal are solved for."""
    if goal.form.atoms and (power := goal.form.atoms[0]).kind == "exists":
        base, exponent = power.arguments
        yield from ((Fact(base), where), (Fact(exponent), where.given(*equation(base))))
        return
    yield goal, where
    if goal.strict:
        size = size_in(goal)
        pieces = factors(size or goal.form)[1]
        if size or len(pieces) > 1 or any(n > 1 for _, n in pieces):
            yield from ((Fact(-ONE), where.given(*equation(piece))) for piece, n in pieces if n > 0)
