"""A finite probability space, written with sums: outcomes 1..N, and functions of the outcome."""

from dataclasses import dataclass, field

from rsverify.terms.building import conjunction
from rsverify.terms.term import Term, number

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
        return Term("add", body, Term("neg", self.mean(law, body)))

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

    def hypotheses(self) -> list[Term]:
        return [
            Term("le", _ONE, self.size),
            self.everywhere(conjunction(Term("le", _ZERO, self.at(law)) for law in self.laws)),
            *dict.fromkeys(self.finite),
            *(Term("eq", self.total(self.at(law)), _ONE) for law in self.laws),
        ]
