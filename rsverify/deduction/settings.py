"""A setting: hypotheses, notation, and lines that follow from all that stands before them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import takewhile
from typing import Any

from rsverify.arithmetic import precision
from rsverify.deduction.contexts import Cut
from rsverify.deduction.examples import Example
from rsverify.deduction.pieces import Offer, Piece, StepError, pieces_of
from rsverify.deduction.proofs import Proof, offered
from rsverify.deduction.reasons import Applied, Known, Place, Reason
from rsverify.deduction.solving import Solver
from rsverify.kernel.certificates import check
from rsverify.kernel.cited import THEOREMS
from rsverify.kernel.facts import Literal, closure
from rsverify.kernel.forms import BINDERS, variable
from rsverify.kernel.rules import BITS
from rsverify.kernel.statements import Goal, Values, goals
from rsverify.provers import lemmas
from rsverify.provers.decision import decide
from rsverify.provers.theorems import Theorem
from rsverify.terms import text
from rsverify.terms.building import conjunction
from rsverify.terms.notation import Expr, Index, Prop, each, term_of, unknown
from rsverify.terms.term import Term, variable as named

Script = Callable[[Proof], Any]
"""Takes steps, and returns the reason or reasons that finish the proof, if it needs any."""
Examples = Callable[[], Iterable[Example]]
ORDER = 2
_SECONDS = 60.0
_PARTIAL = {"div", "pow", "log", "log1p", "sqrt", "relent"}


def values_for(names: Iterable[str]) -> Values:
    values: dict = {name: variable(name).form for name in names}
    return values | {variable(name): form for name, form in values.items()}


class OpenLineError(StepError):
    line: "Line"


@dataclass(frozen=True, eq=False, repr=False)
class Line(Reason):
    """A hypothesis, a definition, or something proved. Within its setting, it is a reason."""

    setting: "Setting"
    before: tuple["Line", ...]
    words: str
    term: Term
    script: Script | None = None
    induction: Any = None
    usual: bool = False
    """Whether it is brought in, unasked, wherever one of its calls turns up."""
    defines: tuple[Term, Term] | None = None
    has_value: "Line | None" = None
    """For a definition that might have no value, the line that shows that it has one."""
    probes: Examples = tuple
    """More examples for this hypothesis alone. They need not meet the others."""

    @cached_property
    def pieces(self) -> list[Piece]:
        return list(pieces_of(self.term, self.setting.values))

    def at(self, **values: Any) -> Known:
        return Known(self.pieces).at(**values)

    def offers(self, place: Place) -> Iterator[Offer]:
        return self.at().offers(place)

    def applied(self, **values: Any) -> Reason:
        """As a lemma for another setting, where its hypotheses must be shown. See `Applied`."""
        return Applied(lambda: [pair for pair in self.proofs if pair[0].source in self._conclusions], values)

    @property
    def hypotheses(self) -> list["Line"]:
        return [line for line in self.before if line.script is None]

    @property
    def required(self) -> list["Line"]:
        """What a certificate must prove: the line, and that no definition before it supposes anything."""
        return [self, *(line.has_value for line in self.before if line.has_value)]

    @cached_property
    def statement(self) -> Term:
        supposed = [line.term for line in self.hypotheses]
        return Term("implies", conjunction(supposed), self.term) if supposed else self.term

    @cached_property
    def _conclusions(self) -> set[Term]:
        return {part for part in self.term.parts() if part.op in ("le", "lt", "eq", "ne", "whole")}

    @cached_property
    def _after(self) -> Solver:
        """What later lines start from. They only suppose this one, whose proof waits until it is needed."""
        solver = self._start.child()
        solver.trail = list(self._start.trail)
        for piece in self.pieces:
            solver.assume(piece.closed, partial(self._cut, piece.closed) if self.script else None)
        if self.usual:
            solver.make_usual(self.pieces)
        return solver

    @property
    def _start(self) -> Solver:
        return self.before[-1]._after if self.before else Solver()

    def _cut(self, literal: Literal, user: Theorem) -> Theorem:
        return self.cuts[literal](user)

    @property
    def cuts(self) -> dict[Literal, Cut]:
        """Run the script, once. Raises OpenLineError."""
        if isinstance(self._outcome, OpenLineError):
            raise self._outcome
        return self._outcome

    @cached_property
    def _outcome(self) -> "dict[Literal, Cut] | OpenLineError":
        try:
            return self._run()
        except StepError as error:
            failure = OpenLineError(f'the line "{self.words}" is open: {error}')
            failure.line, failure.__cause__ = self, error
            return failure

    def _run(self) -> dict[Literal, Cut]:
        assert self.script is not None
        for line in self.before:
            line._after  # noqa: B018  In order, so that a long setting needs no deep recursion.
        with precision(BITS):
            proof = Proof(self._start, self.setting.values, self.term, self.induction)
            reasons = self.script(proof) or ()
            proof.by(*(reasons if isinstance(reasons, tuple) else [reasons]))
            return proof.finished()

    @cached_property
    def proofs(self) -> list[tuple[Goal, Theorem]]:
        """One for each goal of `statement`, with every line that it leans on cut out."""
        self.cuts  # noqa: B018
        with precision(BITS):
            return [(goal, self._met(goal)) for goal in goals(self.statement, ORDER)]

    def _met(self, goal: Goal) -> Theorem:
        known = closure(goal.known)
        reached = list(takewhile(lambda line: line.is_among(known), (*self.before, self)))
        start = reached[-1]._after if reached else Solver()
        solver = start.child()
        solver.trail = list(start.trail)
        for literal in goal.known:
            solver.assume(literal)
        names = values_for({x.name for item in (*goal.known, goal.fact) for x in item.variables})
        own = [x for x in self.pieces if x.literal == goal.fact] or self.pieces
        reasons = partial(offered, [Known(own)] if self in reached else [], names)
        theorem = solver.refuted([goal.fact.negated()], reasons)
        if theorem is None or not goal.is_met_by((theorem := solver.discharged(theorem)).clause):
            raise StepError(f"it was not shown that {text(goal.source)} has a value and holds")
        return theorem

    def is_among(self, known: frozenset[Literal]) -> bool:
        """Whether it is proved, or supposed by these literals."""
        return self.script is not None or all(x.closed.truth or x.closed in known for x in self.pieces)


class Setting:
    """In one paper, the theorems of settings with one `name` share a certificate.

    Each of `examples()` must meet every hypothesis: that shows that they can be met, and by the real code.
    """

    def __init__(self, name: str, variables: Sequence[Expr], examples: Examples = tuple) -> None:
        self.name, self.variables, self.examples = name, list(variables), examples
        self.lines: list[Line] = []

    def extended(self, *variables: Expr, name: str = "", examples: Examples | None = None) -> "Setting":
        """A setting that starts with the lines so far."""
        branch = Setting(name or self.name, [*self.variables, *variables], examples or self.examples)
        branch.lines = list(self.lines)
        return branch

    @property
    def values(self) -> Values:
        return values_for(x.term.args[0] for x in self.variables)

    def _add(self, words: str, statement: Prop, **others: Any) -> Line:
        self.lines.append(Line(self, tuple(self.lines), " ".join(words.split()), statement.term, **others))
        return self.lines[-1]

    def suppose(self, words: str, statement: Prop, *, usual: bool = False, probes: Examples = tuple) -> Line:
        return self._add(words, statement, usual=usual, probes=probes)

    def define(
        self, words: str, name: str, *indices_and_body: Any, by: Sequence[Reason] = ()
    ) -> tuple[Expr, Line]:
        """A new name for a formula, and the line that says so. That it has a value is proved, `by` these."""
        indices: list[Index]
        *indices, body = indices_and_body
        terms = (term_of(body), *(line.term for line in self.lines), *(x.term for x in self.variables))
        if any(
            part.op in ("call", "var") and part.args[0] == name for term in terms for part in term.parts()
        ):
            raise StepError(f"{name} already has a meaning")
        new = unknown(name, *indices) if indices else Expr(named(name))
        has_value = None
        # The kernel itself asks for the value of a hypothesis that holds a sum.
        if (operations := {part.op for part in term_of(body).parts()}) & _PARTIAL and not operations & {
            *BINDERS
        }:
            exists = each(*indices, Prop(Term("defined", term_of(body))))
            has_value = Line(
                self, tuple(self.lines), f"{name} has a value.", exists.term, lambda _: tuple(by)
            )
        self.variables = [*self.variables, *([] if indices else [new])]
        meaning = (new.term, term_of(body))
        return new, self._add(words, each(*indices, new == body), defines=meaning, has_value=has_value)

    def have(self, words: str, statement: Prop, *reasons: Reason, usual: bool = False) -> Line:
        """A line that takes one step."""
        return self._add(words, statement, script=lambda _: reasons, usual=usual)

    def line(
        self, statement: Prop, *, induction: Any = None, usual: bool = False
    ) -> Callable[[Script], Line]:
        """Decorates the script of a line. Its docstring says the line in words."""
        return lambda script: self._add(
            script.__doc__ or "", statement, script=script, induction=induction, usual=usual
        )


@dataclass(frozen=True, eq=False)
class Lemma:
    """A statement that the provers settle by themselves, or that the kernel cites."""

    statement: Prop
    source: str = ""

    def applied(self, **values: Any) -> Reason:
        return Applied(lambda: self._proofs, values)

    @cached_property
    def _proofs(self) -> list[tuple[Goal, Theorem]]:
        if self.source:
            found = enumerate(goals(self.statement.term, ORDER))
            return [(goal, Theorem("cited", self.source, place)) for place, goal in found][-1:]
        decision = decide(self.statement.term, seconds=_SECONDS)
        if decision.outcome != "proved":
            raise StepError(
                f"the lemma {text(self.statement.term)} is {decision.outcome} {decision.point or ''}"
            )
        with precision(BITS):
            return lemmas.Lemma(check(decision.certificate)).conclusions


def cited(name: str) -> Lemma:
    return Lemma(THEOREMS[name], name)
