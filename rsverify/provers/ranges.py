"""The range of a sum or a product, and the step from a fact about each term to one about the sum."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from rsverify.kernel.facts import Fact, in_range
from rsverify.kernel.forms import Atom, Form, folded, replace
from rsverify.provers.rewriting import exchanged
from rsverify.provers.theorems import Theorem, split

if TYPE_CHECKING:
    from rsverify.provers.sequences import Sequences


class Equation(NamedTuple):
    """`proof(True)` denies that the part is above the value, and `proof(False)` that it is below."""

    part: Atom
    value: Form
    proof: Callable[[bool], Theorem]

    def applied(self, fact: Fact) -> Fact:
        return fact.replaced({self.part: self.value})

    def carrying(self, fact: Fact) -> Theorem:
        """The fact implies itself with the value in the place of the part."""
        excess = self.part.form - self.value
        theorem = split(Fact(-excess), exchanged(fact, self.part, self.value), self.proof(True))
        return split(Fact(excess), theorem, self.proof(False))


class Range(NamedTuple):
    """The whole numbers from `low` to `high`, with a new variable for one of them."""

    variable: Atom
    low: Form
    high: Form

    @classmethod
    def of(cls, scope: "Sequences", part: Atom) -> "Range":
        return cls(scope.new_variable(part.form), *part.arguments[1:])

    @property
    def length(self) -> Form:
        return self.high - self.low + 1

    def is_that_of(self, part: Atom) -> bool:
        return part.kind == "sum" and part.arguments[1:] == (self.low, self.high)

    def body(self, part: Atom) -> Form:
        return replace(part.argument, {part.index: self.variable.form})

    def at(self, body: Form, place: Form) -> Form:
        return replace(body, {self.variable: place})

    def sum(self, body: Form) -> Form:
        return folded("sum", body, *self)

    def product(self, body: Form) -> Form:
        return folded("prod", body, *self)

    def inside(self, scope: "Sequences") -> "Sequences":
        return scope.given(*in_range(*self))

    def summed(self, scope: "Sequences", body: Form, proof: Theorem, *chosen: Form) -> Theorem:
        """From a proof that no term is negative: the sum is at least 0, or at least the chosen term."""
        denial = Fact(-body, True)
        each = self.inside(scope).closed(proof, [denial])
        user = Theorem("termwise", body, *self, chosen)
        return Theorem("generalise", [self.variable], [*in_range(*self), denial], each, user)
