"""A proof under way, and the steps that its writer can take."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from rsverify.deduction.contexts import Cut, cut_of
from rsverify.deduction.pieces import Offer, Piece, StepError, declared, opened, pieces_of, read
from rsverify.deduction.reasons import Known, Place, Reason, Termwise
from rsverify.deduction.solving import Solver
from rsverify.kernel.facts import Fact, Literal
from rsverify.kernel.forms import Atom, Form, fresh, replace
from rsverify.kernel.statements import Values
from rsverify.provers.theorems import Theorem
from rsverify.terms import text
from rsverify.terms.notation import Expr, Index, Prop, between, each, term_of, total
from rsverify.terms.term import Term


class Proof(Reason):
    """The leading indices of `goal` are fixed under their own names, and its conditions are supposed.

    Once it is finished, it is a reason for later steps.
    """

    def __init__(self, around: Solver, values: Values, goal: Term, measure: Any = None) -> None:
        self._goal, self._pieces = goal, list(pieces_of(goal, values))
        _, self._values, indices, self._guards = opened(goal, declared(goal, values))
        self._variables = [x for _, x in indices]
        self._solver, self._closing = around.child(), list[Reason]()
        for guard in self._guards:
            self._solver.notice([guard.form] * guard.strict)
            self._solver.assume(guard)
        self._measure = None if measure is None else read(term_of(measure), self._values)
        self.earlier = Known(list(self._smaller_cases(self._measure)) if self._measure else [])
        """In an induction, the goal wherever the measure is smaller by 1 or more and is not negative."""

    def have(self, statement: Prop, *reasons: Reason, usual: bool = False) -> Known:
        """One step. What it shows without indices or conditions is at hand in all later arithmetic."""
        with self.proving(statement, usual=usual) as step:
            step.by(*reasons)
        return Known(step._pieces)

    @contextmanager
    def proving(self, statement: Prop, *, induction: Any = None, usual: bool = False) -> Iterator["Proof"]:
        """A step with a proof of its own. It is finished from its own lines and what is passed to `by`."""
        pieces = pieces_of(statement.term, self._values)
        self._solver.notice(piece.closed.form for piece in pieces if isinstance(piece.closed, Fact))
        inner = Proof(self._solver, self._values, statement.term, induction)
        yield inner
        for literal, cut in inner.finished().items():
            self._solver.assume(literal, cut)
        self._solver.forget_failures()
        if usual:
            self._solver.make_usual(inner._pieces)
        self._closing.append(Known([x for x in inner._pieces if not x.indices and x.guards]))

    def by(self, *reasons: Reason) -> None:
        self._closing += reasons

    def at(self, **values: Any) -> Known:
        return Known(self._pieces).at(**values)

    def offers(self, place: Place) -> Iterator[Offer]:
        return self.at().offers(place)

    def summed(self, index: Index | tuple[Index, ...], comparison: Prop, *reasons: Reason) -> Known:
        """Show a <= b or a == b for each term, and so for their sums."""
        first, *others = index if isinstance(index, tuple) else (index,)
        op, sides = comparison.term.op, [Expr(side) for side in comparison.term.args]
        inner = [total(*others, side) for side in sides]
        with self.proving(each(first, Prop(Term(op, *(side.term for side in inner))))) as terms:
            terms.by(*([terms.summed(tuple(others), comparison, *reasons)] if others else reasons))
        body = inner[1] - inner[0]
        halves = (Termwise(total(first, side)) for side in ([body, -body] if op == "eq" else [body]))
        return self.have(Prop(Term(op, *(total(first, side).term for side in inner))), *halves)

    def one_term(
        self, index: Index | tuple[Index, ...], body: Expr, *reasons: Reason, **values: Any
    ) -> Known:
        """Show that no term is negative, and so that the term at `values` is at most their sum."""
        first, *others = index if isinstance(index, tuple) else (index,)
        inner, chosen = total(*others, body), {first.name: values.pop(first.name, first)}
        with self.proving(each(first, inner >= 0)) as terms:
            terms.by(*([terms.summed(tuple(others), body >= 0, *reasons)] if others else reasons))
        if others:
            self.one_term(tuple(others), body.at(**chosen), *reasons, **values)
        step = Termwise(total(first, inner), chosen[first.name])
        return self.have(
            between(0, body.at(**chosen, **values), total(first, inner)),
            step,
            Known(terms._pieces).at(**chosen),
            *reasons,
        )

    def finished(self) -> dict[Literal, Cut]:
        """Each literal of the goal, with the cut that proves it."""
        proofs = {piece: self._shown(piece) for piece in self._pieces}
        if self._measure is not None:
            return self._by_induction(self._measure, {piece: proof for piece, (_, proof) in proofs.items()})
        return {piece.closed: cut_of(piece.closed, *proofs[piece]) for piece in self._pieces}

    def _shown(self, piece: Piece) -> tuple[list[Atom], Theorem]:
        variables, facts = list(piece.variables), list(piece.guards[len(self._guards) :])
        if isinstance(piece.literal, Fact):
            facts.append(piece.literal.negated())
        else:
            taken = [*variables, *(x for value in self._values.values() for x in value.variables)]
            more, rest = piece.literal.opened(taken)
            variables, facts = [*variables, *more], [*facts, *sorted(rest, key=lambda fact: fact.strict)]
        values = dict(self._values)
        values.update((name, x.form) for name, x in piece.indices)
        reasons = partial(offered, self._closing, values)
        theorem = self._solver.refuted(facts, reasons, variables[len(piece.variables) :])
        if theorem is None:
            raise StepError(f"it was not shown that {text(self._goal)[:2000]}")
        if len(variables) == len(self._variables) and len(facts) == 1:
            self._solver.derive(facts[0].negated(), theorem)
        return variables, self._solver.discharged(theorem)

    def _smaller_cases(self, measure: Form) -> Iterator[Piece]:
        taken = {x for value in self._values.values() for x in value.variables}
        renamed: dict[Atom, Form] = {}
        for x in self._variables:
            taken.add(new := fresh(taken))
            renamed[x] = new.form
        smaller = replace(measure, renamed)
        for piece in self._pieces:
            if piece.variables != self._variables:
                raise StepError("an induction needs all its indices in front")
            if isinstance(piece.literal, Fact):
                guards = (
                    *(guard.replaced(renamed) for guard in piece.guards),
                    Fact(smaller),
                    Fact(measure - 1 - smaller),
                )
                sides = piece.sides and (replace(piece.sides[0], renamed), replace(piece.sides[1], renamed))
                indices = tuple((name, renamed[x].atoms[0]) for name, x in piece.indices)
                earlier = Piece(indices, guards, piece.literal.replaced(renamed), sides)
                self._solver.assume(earlier.closed)
                yield earlier

    def _by_induction(self, measure: Form, proofs: dict[Piece, Theorem]) -> dict[Literal, Cut]:
        parts = [([*x.guards, x.literal.negated()], proofs[x]) for x in proofs if isinstance(x.literal, Fact)]
        if len(parts) < len(proofs):
            raise StepError("an induction cannot be about a sum whose terms may have no value; name them")
        if not self._solver.holds(Fact(measure)):
            raise StepError("the measure of the induction may be negative")
        return {
            piece.closed: cut_of(
                piece.closed,
                self._variables,
                self._solver.discharged(Theorem("induction", self._variables, measure, parts, place)),
            )
            for place, piece in enumerate(proofs)
        }


def offered(
    reasons: Sequence[Reason], values: Values, facts: Sequence[Fact], nameless: Sequence[Atom]
) -> list[Offer]:
    return [offer for reason in reasons for offer in reason.offers(Place(values, facts, nameless))]
