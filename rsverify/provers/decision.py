"""Decide a statement: see that it has a value, then prove and refute by turns."""

import math
import random
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from itertools import takewhile
from typing import Literal

from rsverify.arithmetic import precision
from rsverify.errors import LimitError, UndecidedError, UndefinedError
from rsverify.kernel.facts import (
    FALSE,
    Fact,
    Literal as KernelLiteral,
    Never,
    RejectedError,
    equation,
    normal,
)
from rsverify.kernel.forms import BINDERS, ONE, TooLargeError, variable
from rsverify.kernel.rules import BITS
from rsverify.kernel.statements import Goal, Reader, goals
from rsverify.kernel.witnesses import is_false_at
from rsverify.provers.certifying import Document, Tables, proof_certificate, witness_certificate
from rsverify.provers.counterexamples import Search, Values
from rsverify.provers.culprits import culprit
from rsverify.provers.factoring import factors
from rsverify.provers.goals import OutOfTimeError, attempt, outermost
from rsverify.provers.induction import as_hints, by_induction
from rsverify.provers.matching import denial_last
from rsverify.provers.methods import new_prover
from rsverify.provers.regions import Region, region
from rsverify.provers.scopes import size_in
from rsverify.provers.sequence_search import candidates
from rsverify.provers.sequences import Sequences
from rsverify.provers.strengthening import literals_of, proved
from rsverify.provers.theorems import Theorem
from rsverify.provers.theories import Theory
from rsverify.terms import Term, number, text, truth
from rsverify.terms.term import REALS

_FIRST_TURN = 0.6
"""Processor seconds for proving before the first thorough search. Each later turn is twice as long."""
_MAX_DEPTH = 9
_SEARCH_ROUNDS = 4
_VACUITY_TICKS = 1000
_ROUNDS = ((0, 0), (1, 0), (2, 0), (2, 1), (3, 1), (3, 2))
"""For sums and sequences: how many inductions may be stacked, and the patience with plain numbers."""
_SECOND_SHARE = 0.2
"""Of a turn, for the method that is less likely to suit the goal."""
_SEARCH_SHARE = 0.5
_ORDERS = (2, 3, 4, 6, 9)
Point = dict[str, Fraction]


@dataclass(frozen=True, kw_only=True)
class Decision:
    """What the provers found. It is no verdict until the kernel has accepted its certificate."""

    outcome: Literal["proved", "refuted", "undefined", "doubted", "undecided"]
    """A statement is doubted if a goal fails at a point but the whole cannot be evaluated there."""
    certificate: Document | None = None
    point: Point | None = None
    tables: Tables | None = None
    """The values there of the sequences and functions."""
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
    stronger: Term | None = None,
    helped: Callable[[Theory, Goal], Theory] | None = None,
) -> Decision:
    """`seconds` is processor time, and is only looked at between steps. `search` looks for counterexamples.

    Each of `lemmas` is an index and a comparison in it, which may help if it holds for each term of a sum.
    `stronger` is a proposition in the statement's variables, which is proved first and then used.
    `helped` may add hints to the theory of each goal.
    """
    try:
        with precision(BITS):
            problem = _Problem(statement, seconds, seed, search, lemmas)
            problem.take_help(stronger, helped)
            return problem.decision()
    except (TooLargeError, LimitError, RecursionError):
        return Decision(outcome="undecided", reason="the statement is too large to work with")
    except RejectedError as error:
        return Decision(outcome="undecided", reason=str(error))
    except OutOfTimeError:
        return Decision(outcome="undecided", reason=f"its lemmas could not be placed in {seconds:g} seconds")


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
        self.has_sequences = any(part.op in ("call", *BINDERS) for part in statement.parts())
        self.witnesses = self._witnesses() if search and self.has_sequences else iter(())
        self.stronger: Sequence[KernelLiteral] = ()
        self.scopes: dict[tuple[KernelLiteral, ...], Sequences] = {}
        self.rounds = dict.fromkeys(self.goals, 0)
        self.prover.memory["lemmas"] = [
            (variable(index.args[0]), fact)
            for index, lemma in lemmas
            for fact in Reader({name: variable(name).form for name in lemma.variables}).facts(lemma)
        ]

    def take_help(self, stronger: Term | None, helped: Callable[[Theory, Goal], Theory] | None) -> None:
        self.stronger = literals_of(stronger) if stronger else ()
        if helped:
            self.theories = {goal: helped(theory, goal) for goal, theory in self.theories.items()}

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
        is_shared = self.may_search or any(len(self._methods(goal, 0)) > 1 for goal in self.goals)
        middle = [(_MAX_DEPTH, _FIRST_TURN * 2**index) for index in range(_SEARCH_ROUNDS) if is_shared]
        return [(0, _FIRST_TURN), *middle, (_MAX_DEPTH, math.inf)]

    def _settled(self, wanted: list[Goal], turns: list[tuple[int, float]]) -> Decision | None:
        """The likelier method has the turn for each goal. The rest share a part of the time that it takes."""
        for depth, seconds in turns:
            offered, used, second, searched = seconds, 0.0, 0.0, 0.0
            for goal in (goal for goal in wanted if goal not in self.proofs):
                likelier, *others = self._methods(goal, depth)
                # An induction over stages loses much when it is broken off.
                is_long = _has_weights(goal) and _has_stages(goal)
                used += self._in_time(likelier, math.inf if is_long else seconds)
                offered = max(offered, used)
                for method in others:
                    if goal not in self.proofs and second < offered * _SECOND_SHARE:
                        second += self._in_time(method, offered * _SECOND_SHARE - second)
                allowed = offered * _SEARCH_SHARE if not is_long else min(seconds, _FIRST_TURN)
                if goal in self.proofs or (self.has_sequences and searched >= allowed):
                    continue
                start = time.process_time()
                if found := self._searched(goal, allowed - searched):
                    return found
                searched += time.process_time() - start
        return None

    def _methods(self, goal: Goal, depth: int) -> list[Callable[[], None]]:
        """The likelier first."""
        methods: list[Callable[[], None]] = [
            partial(self._prove, goal, depth),
            partial(self._prove_in_steps, goal),
        ]
        if _is_scalar(goal) and goal.fact != FALSE:
            return methods[: 1 + _has_whole_exponent(goal, self.theories[goal].where)]
        return methods[:: 1 if _has_weights(goal) else -1]

    def _searched(self, goal: Goal, seconds: float) -> Decision | None:
        if not self.has_sequences:
            return next(self.searches[goal], None)
        end = time.process_time() + seconds
        return next((x for x in self.witnesses if x or time.process_time() > end), None)

    def _witnesses(self) -> Iterator[Decision | None]:
        """One search for the whole statement, since its sums and sequences tie the goals together."""
        for witness in candidates(self.statement, self._before_deadline, self.seed):
            if witness is None:
                yield None
            elif (source := culprit(self.statement, *witness)).op in REALS:
                yield Decision(outcome="undefined", point=witness[0], tables=witness[1], source=source)
            else:
                certificate = witness_certificate(self.statement, *witness)
                yield Decision(
                    outcome="refuted",
                    certificate=certificate,
                    point=witness[0],
                    tables=witness[1],
                    source=source,
                )

    def _before_deadline(self) -> None:
        if time.process_time() > self.deadline:
            raise OutOfTimeError

    def _prove_in_steps(self, goal: Goal) -> None:
        """Each turn resumes the round that the last broke off."""
        known, fact, _ = self._turned(goal)
        if known not in self.scopes:
            self.scopes[known] = Sequences.knowing(self.prover, known)
        fellows = [g for g in self.goals if g.known == known and g != goal]
        done = {g.fact: self.proofs[g] for g in fellows if g in self.proofs}
        scope = self.scopes[known].given(hints=self.theories[goal].hints | as_hints(done))
        left = {fact: goal} | {g.fact: g for g in fellows if g not in self.proofs and g.fact != fact}
        while goal not in self.proofs and self.rounds[goal] < len(_ROUNDS):
            depth, self.prover.memory["patience"] = _ROUNDS[self.rounds[goal]]
            found = attempt(proved, scope, list(left), self.stronger, depth) or {}
            self.proofs |= {left[fact]: theorem for fact, theorem in found.items() if fact in left}
            self.rounds[goal] += 1

    def _turned(self, goal: Goal) -> Goal:
        """That each term of a sum has a value comes as facts to refute. One of them is made the goal."""
        if goal.fact != FALSE:
            return goal
        earlier = [g.known for g in self.goals if g.known == goal.known[: len(g.known)] and g != goal]
        last = list(
            takewhile(
                lambda item: isinstance(item, Fact), reversed(goal.known[max(map(len, earlier), default=0) :])
            )
        )
        indexed = [x for x in last if any(y.name not in self.statement.variables for y in x.variables)]
        denial = denial_last(indexed)[-1]  # type: ignore[arg-type]
        return Goal(tuple(item for item in goal.known if item != denial), denial.negated(), goal.source)

    def _in_time(self, work: Callable[[], None], seconds: float) -> float:
        """The time that it took."""
        self.prover.tick()
        start = time.process_time()
        self.prover.deadline = min(self.deadline, start + seconds)
        try:
            work()
        except OutOfTimeError:
            pass
        finally:
            self.prover.deadline = self.deadline
        return time.process_time() - start

    def _prove(self, goal: Goal, depth: int) -> None:
        theory = self.theories[goal]
        if _is_scalar(goal) and not theory.hints:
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
            found = by_induction(helped(), [other.fact for other in left], max(level, 0)) if left else {}
            self.proofs |= {other: found[other.fact] for other in left if other.fact in found}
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


def _has_whole_exponent(goal: Goal, where: Region) -> bool:
    exponents = (part.arguments[-1] for part in goal.fact.form.all_atoms if part.kind in ("power", "exp"))
    return any(x in where.integers for exponent in exponents for x in exponent.atoms)


def _has_weights(goal: Goal) -> bool:
    """Whether a sum of calls is known to be 1, as the chances of a distribution are."""
    facts = (fact for item in goal.known for fact in ([item] if isinstance(item, Fact) else item.facts))
    excesses = (fact.form + 1 for fact in facts if fact.form.terms.get(()) == -1)
    sums = (part for u in excesses for part in u.atoms if part.kind == "sum" and part.form == u)
    return any(x.kind == "call" and x.form == part.argument for part in sums for x in part.argument.atoms)


def _has_stages(goal: Goal) -> bool:
    return any(isinstance(item, Never) and item.size > 1 for item in goal.known)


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
