"""A finite probability space, written with sums: outcomes 1..N, and functions of the outcome."""

from dataclasses import dataclass, field

from rsverify.terms.building import conjunction, joined
from rsverify.terms.printing import text
from rsverify.terms.term import Term, number, variable

_ZERO, _ONE, _TWO = map(number, range(3))


@dataclass
class Space:
    outcome: Term
    """One variable serves every mean, so a random term is one in which it is free."""
    size: Term
    laws: list[str]
    randoms: list[str]
    finite: list[Term] = field(default_factory=list)
    """What makes each KL that was written finite."""

    def at(self, name: str) -> Term:
        return Term("call", name, self.outcome)

    def total(self, body: Term) -> Term:
        return Term("sum", self.outcome, body, _ONE, self.size)

    def mean(self, law: str, body: Term) -> Term:
        return self.total(Term("mul", self.at(law), body))

    def variance(self, law: str, body: Term) -> Term:
        return self.mean(law, Term("pow", self._centred(law, body), _TWO))

    def covariance(self, law: str, first: Term, second: Term) -> Term:
        return self.mean(law, Term("mul", self._centred(law, first), self._centred(law, second)))

    def _centred(self, law: str, body: Term) -> Term:
        return joined("add", body, Term("neg", self.mean(law, body)))

    def total_variation(self, first: str, second: str) -> Term:
        distance = Term("abs", Term("add", self.at(first), Term("neg", self.at(second))))
        return Term("div", self.total(distance), _TWO)

    def divergence(self, first: str, second: str) -> Term:
        body = Term("relent", self.at(first), self.at(second))
        self.finite.append(self.everywhere(Term("defined", body)))
        return self.total(body)

    def everywhere(self, proposition: Term) -> Term:
        """A proposition on random terms is meant at every outcome."""
        is_random = self.outcome.variables <= proposition.variables
        return Term("each", self.outcome, proposition, _ONE, self.size) if is_random else proposition

    def hypotheses(self, comparisons: Term) -> list[Term]:
        """A KL in a definition that the comparisons do not use adds none."""
        used = set(comparisons.parts())
        self.finite = [item for item in self.finite if item.args[1].args[0] in used]
        return [
            Term("le", _ONE, self.size),
            self.everywhere(conjunction(Term("le", _ZERO, self.at(law)) for law in self.laws)),
            *dict.fromkeys(self.finite),
            *(Term("eq", self.total(self.at(law)), _ONE) for law in self.laws),
        ]

    def abbreviated(self, term: Term) -> tuple[Term, set[str]]:
        """For printing only: the term with calls for its means and variances, and the names of those."""
        taken = {part.args[0].partition("_")[0] for part in term.parts() if part.op == "call"}
        if taken & {"E", "Var"}:
            return term, set()
        # Each part as it is written outside a mean, and inside one, where X stands for X(w).
        outside: dict[Term, Term] = {}
        inside: dict[Term, Term] = {}
        names = set()
        for part in term.parts():
            outside[part], inside[part] = (
                Term(part.op, *(done.get(x, x) for x in part.args)) for done in (outside, inside)
            )
            if part.op == "call" and part is self.at(part.args[0]):
                inside[part] = variable(part.args[0])
            elif part.binds and part.args[0] is self.outcome:
                if moment := self._moment(part):
                    names.add(moment[0])
                    outside[part] = Term("call", moment[0], self._inside(moment[1], inside))
                inside[part] = outside[part]
        return outside[term], names

    @staticmethod
    def _inside(body: Term, inside: dict[Term, Term]) -> Term:
        """The body of a variance may be the first terms of a longer sum, and so no part of its own."""
        return inside.get(body) or Term("add", *(inside[x] for x in body.args))

    def _moment(self, term: Term) -> tuple[str, Term] | None:
        body = term.args[1].args[1] if term.args[1].op == "mul" else None
        for law in self.laws:
            if body and term is self.mean(law, body):
                suffix = f"_{law}" * (len(self.laws) > 1)
                is_square = body.op == "pow" and body.args[0].op == "add"
                centre = joined("add", *body.args[0].args[:-1]) if is_square else None
                return (
                    (f"Var{suffix}", centre)
                    if centre and term is self.variance(law, centre)
                    else (f"E{suffix}", body)
                )
        return None

    def notes(self, statement: Term) -> list[str]:
        law, suffix = self.laws[0], f"_{self.laws[0]}" * (len(self.laws) > 1)
        name = (self.randoms or ["X"])[0]
        meaning = f"E{suffix}[{name}] is {text(self.mean(law, self.at(name)))}."
        finite = "KL is taken to be finite: the hypothesis on relent says so."
        totals = (x.args[1] for x in statement.parts() if x.op == "sum" and x.args[0] is self.outcome)
        inside = Term("and", *(Term("defined", body) for body in totals)).variables & statement.variables
        constants = [
            f'{x} is a constant. If it is random, add the hypothesis "{x} random".'
            for x in sorted(inside - self.size.variables)
            if x[0].isupper()
        ]
        return [meaning] * bool(self.abbreviated(statement)[1]) + [finite] * bool(self.finite) + constants
