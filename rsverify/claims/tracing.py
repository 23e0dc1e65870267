"""One run of a claim on symbols: what it supposes, which way each comparison goes, and what it computes."""

import gc
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from rsverify.arithmetic import Ball, precision
from rsverify.arithmetic.functions import symbolically
from rsverify.claims.context import Evaluation, evaluating
from rsverify.claims.hazards import hazard_in, imports_under_way
from rsverify.claims.relations import Compared, Limit, Relation, Throughout, leaves
from rsverify.claims.symbols import Symbolic, active, applied, refuse
from rsverify.provers.glances import eventual_truth, plain_truth
from rsverify.terms import Term, number
from rsverify.terms.building import opposite, unused

if TYPE_CHECKING:
    from rsverify.claims.definition import Claim

BITS = 256
_MAX_BRANCHES = 8
OPERATORS = {"<=": "le", "<": "lt", "==": "eq"}
APPROACHES: dict[str, Callable[[Any], Any]] = {
    **{"0+": lambda t: 1 / t, "0-": lambda t: -1 / t, "+inf": lambda t: t, "-inf": lambda t: -t}
}


class Event(NamedTuple):
    kind: Literal["supposes", "knows", "asserts", "computes", "branches"]
    term: Term
    """A proposition; or, for `computes`, a real term that may lack a value.

    What it `knows` is a hypothesis that the domain makes true, so it may also be said of a whole range.
    """
    choice: bool = True


@dataclass
class Trace(Evaluation):
    """`choices` gives the outcome of each comparison that it meets and cannot settle, in order."""

    choices: list[bool] = field(default_factory=list)
    names: set[str] = field(default_factory=set)
    events: list[Event] = field(default_factory=list)
    bound: list[Term] = field(default_factory=list)
    """The indices of the sums that are being computed."""
    large: Term | None = None
    """The variable of the limit that is being computed."""
    lemmas: list[tuple[Term, Term]] = field(default_factory=list)
    enclosed: dict[int, tuple[Ball, Term]] = field(default_factory=dict)
    flaw: str = ""
    assumed: set[Term] = field(default_factory=set)
    stronger: list[Term] = field(default_factory=list)
    labels: dict[Term, str] = field(default_factory=dict)
    citations: list[tuple["Claim", Term, dict[str, Any]]] = field(default_factory=list)
    """Each claim given as a reason, the comparison that it is for, and the values that were told."""

    @contextmanager
    def running(self) -> Iterator[None]:
        def on_call(frame: Any, *_: Any) -> None:
            hazard = hazard_in(frame, is_repeated=bool(self.bound))
            if hazard and imports_under_way(frame) == imports:
                self.flaw = self.flaw or hazard

        imports = imports_under_way(sys._getframe())
        token, watcher = active.set(self), sys.gettrace()
        with precision(BITS), evaluating(self), symbolically(applied):
            # A collection runs other people's callbacks, which would be taken for the claim's code.
            was_collecting = gc.isenabled()
            gc.disable()
            sys.settrace(on_call)
            try:
                yield
            finally:
                sys.settrace(watcher)
                if was_collecting:
                    gc.enable()
                active.reset(token)
        flaws = {
            self.flaw: self.flaw,
            "it uses floating point": self.uses_floats,
            "it depends on the effort": self.depends_on_effort,
            "it looks up an inexact number in a set or dict": self.hashes_enclosures,
        }
        if flaw := next((reason for reason, applies in flaws.items() if applies), None):
            refuse(flaw)

    def new_name(self, stem: str) -> str:
        self.names.add(name := unused(stem, self.names).args[0])
        return name

    def new_variable(self, stem: str) -> Term:
        return Term("var", self.new_name(stem))

    def term(self, value: Any) -> Term:
        if type(value) is Symbolic:
            return value._term
        ball = value if isinstance(value, Ball) else Ball(value)
        if ball.exact is not None:
            return number(ball.exact)
        if id(ball) not in self.enclosed:
            # A number that Arb computed outside the trace is any number in its enclosure.
            constant = self.new_variable(f"c{len(self.enclosed) + 1}")
            self.enclosed[id(ball)] = ball, constant
            low, high = ends(ball)
            self.events += [
                Event("supposes", Term("le", low, constant)),
                Event("supposes", Term("le", constant, high)),
            ]
        return self.enclosed[id(ball)][1]

    def is_whole(self, term: Term) -> bool:
        """Whether it is plainly a whole number."""
        if term.op in ("add", "mul", "neg"):
            return all(map(self.is_whole, term.args))
        if term.op == "num":
            return term.args[0].denominator == 1
        return term in self.bound or Event("supposes", Term("whole", term)) in self.events

    def comparison(self, relation: Relation) -> Term:
        if isinstance(relation, Throughout):
            return relation.proposition
        if not isinstance(relation, Compared):
            refuse("it states something other than a comparison over a range, or for an induction")
        return Term(OPERATORS[relation.operator], self.term(relation.left), self.term(relation.right))

    def operation(self, term: Term) -> Term:
        if term.op in ("min", "max", "abs") and self._varies(term):
            return self._eventual_branch(term)
        divisor = term.args[-1]
        is_total = divisor.op == "num" and (
            divisor.args[0] != 0
            if term.op == "div"
            else term.op == "pow" and divisor.args[0].denominator == 1 and divisor.args[0] >= 0
        )
        if term.op in ("div", "pow", "log", "log1p", "sqrt") and not is_total:
            self.events.append(Event("computes", term))
        return term

    def assume(self, condition: Compared | Throughout) -> None:
        hypothesis = self.comparison(condition)
        # Even without the index it is no hypothesis of the claim, since the range may be empty.
        if self.bound or self._varies(hypothesis):
            refuse("it assumes something inside a sum, a mean or a limit")
        self.assumed.add(hypothesis)
        self.events.append(Event("supposes", hypothesis))

    def branch(self, comparison: Term) -> bool:
        if self._is_inside_sum(comparison):
            refuse("it compares a random outcome, or a term of a sum, with if")
        known = self.known()
        if comparison in known or opposite(comparison) in known:
            return comparison in known
        truth = (
            eventual_truth(known, self.large, comparison)
            if self._varies(comparison)
            else plain_truth(known, comparison)
        )
        if truth is not None:
            # The kernel will check what was settled here.
            self.events.append(Event("asserts", comparison if truth else opposite(comparison)))
            return truth
        taken = sum(event.kind == "branches" for event in self.events)
        if self._varies(comparison):
            refuse("a comparison inside a limit could not be settled")
        if taken == _MAX_BRANCHES:
            refuse(f"it has more than {_MAX_BRANCHES} comparisons in a row")
        choice = self.choices[taken] if taken < len(self.choices) else True
        self.events.append(Event("branches", comparison, choice))
        return choice

    def known(self) -> list[Term]:
        events = (event for event in self.events if event.kind != "computes")
        return [event.term if event.choice else opposite(event.term) for event in events]

    def _is_inside_sum(self, term: Term) -> bool:
        return any(index.variables <= term.variables for index in self.bound)

    def _varies(self, term: Term) -> bool:
        return self.large is not None and self.large.variables <= term.variables

    def _eventual_branch(self, term: Term) -> Term:
        """Near the limit one argument of abs, min or max prevails, if it can be told which."""
        best, *others = (term.args[0], Term("neg", term.args[0])) if term.op == "abs" else term.args
        for other in others:
            test = Term("lt", other, best) if term.op == "min" else Term("lt", best, other)
            if self._is_inside_sum(test) or (
                self._varies(test) and eventual_truth(self.known(), self.large, test) is None
            ):
                return term
            best = other if self.branch(test) else best
        return best

    @contextmanager
    def under(self, variables: list[Term], wrap: Callable[[Term], Term]) -> Iterator[list[Term]]:
        """Inside the block the variables are bound. `wrap` binds them in what is asserted of them there.

        Put each result of the block in the list, since what it holds needs no other mention.
        """
        start, results = len(self.events), list[Term]()
        yield results
        names = frozenset().union(*(x.variables for x in variables))
        shown = {part for result in results for part in result.parts()}
        inner, self.events[start:] = self.events[start:], []
        if any(event.kind == "knows" and is_partial(event.term) for event in inner):
            # A hypothesis without a value would excuse the results from having one.
            shown = set()
        for event in inner:
            if not event.term.variables & names:
                self.events.append(event)
            elif event.kind in ("supposes", "branches"):
                refuse("it assumes or compares something inside a sum, a mean or a limit")
            elif event.kind == "knows":
                if self.large in variables:
                    refuse("it takes a limit along a sequence")
                self.events.append(Event("knows", wrap(event.term)))
            elif event.term not in shown:
                claimed = Term("defined", event.term) if event.kind == "computes" else event.term
                self.events.append(Event("asserts", wrap(claimed)))

    def summed(
        self, stem: str, low: Term, high: Term, body: Callable[[Term], Any], op: str = "sum"
    ) -> Symbolic:
        with self._ranging(stem, low, high) as (index, results):
            results.append(self.term(body(index)))
        self.events.append(Event("computes", total := Term(op, index, results[0], low, high)))
        return Symbolic(total)

    def throughout(self, stem: str, low: Term, high: Term, body: Callable[[Term], Relation]) -> Term:
        # It may become a hypothesis, which would not show that its parts have values.
        with self._ranging(stem, low, high) as (index, _):
            parts = [self.comparison(part) for part in leaves(body(index))]
        return Term("each", index, parts[0] if len(parts) == 1 else Term("and", *parts), low, high)

    @contextmanager
    def _ranging(self, stem: str, low: Term, high: Term) -> Iterator[tuple[Term, list[Term]]]:
        index = unused(stem, {*self.names, *(x.args[0] for x in self.bound)})
        self.bound.append(index)
        with self.under([index], lambda claimed: Term("each", index, claimed, low, high)) as results:
            yield index, results
        self.bound.pop()

    @contextmanager
    def in_the_limit(self) -> Iterator[tuple[Term, list[Term]]]:
        if self.large is not None:
            refuse("it takes a limit inside a limit")
        large = self.large = unused("T", self.names)
        with self.under([large], lambda claimed: Term("eventually", large, claimed)) as results:
            yield large, results
        self.large = None

    def limit(self, relation: Limit) -> Term:
        with self.in_the_limit() as (large, results):
            results.append(self.term(relation.function(APPROACHES[relation.approach](Symbolic(large)))))
        return Term("tends", large, results[0], self.term(relation.target))


def is_partial(term: Term) -> bool:
    return any(part.op in ("div", "pow", "log", "log1p", "sqrt") for part in term.parts())


def ends(ball: Ball) -> tuple[Term, Term]:
    """The ends of an enclosure. A power of 2 stays unexpanded if it would be long."""

    def written(end: Any) -> Term:
        mantissa, exponent = map(int, end.man_exp())
        if abs(exponent) < 4000:
            return number(Ball(end.fmpq()).exact)  # type: ignore[arg-type]
        return Term("mul", number(mantissa), Term("pow", number(2), number(exponent)))

    if ball.exact is not None:
        return number(ball.exact), number(ball.exact)
    with precision(max(BITS, ball.arb.bits() + 64)):
        return written(ball.arb.lower()), written(ball.arb.upper())
