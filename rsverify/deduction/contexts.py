"""What is known at one place in a proof, and how the side conditions of a step are shown from it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from functools import cache, partial
from math import lcm
from typing import NamedTuple, Self

from rsverify.deduction.pieces import Piece, calls_in
from rsverify.kernel.facts import Fact, Literal, Never, closure, conditions, normal, whole
from rsverify.kernel.forms import Atom, Form
from rsverify.provers.goals import Prover, attempt, outermost
from rsverify.provers.linear import contradiction
from rsverify.provers.methods import new_prover
from rsverify.provers.regions import Region, region
from rsverify.provers.scopes import in_order, size_in
from rsverify.provers.theorems import Theorem, equal_to_floor

Cut = Callable[[Theorem], Theorem]
"""Frees a theorem of one literal that it supposes, by proving that."""


class _Entry(NamedTuple):
    new: frozenset[Literal]
    cut: Cut


@cache
def prover() -> Prover:
    return new_prover()


class Context:
    """Literals that are supposed or derived. A later step supposes them, and `discharged` cuts them out."""

    def __init__(self) -> None:
        self.known: set[Literal] = set()
        self.facts: list[Fact] = []
        """Those that arithmetic may use."""
        self.wholes: dict[Atom, Fact] = {}
        self.usual: dict[str, list[Piece]] = {}
        """By function, what is said of its values wherever they turn up."""
        self.trail: list[_Entry] = []
        self.absurd: Theorem | None = None
        self.may_search = True
        self._noticed: set[tuple[Piece, Atom]] = set()
        self._failed: set[object] = set()

    def child(self) -> Self:
        child = copy(self)
        child.known, child.facts, child.wholes = set(self.known), list(self.facts), dict(self.wholes)
        child.usual, child._noticed = dict(self.usual), set(self._noticed)
        child.trail, child._failed = [], set()
        return child

    def assume(self, literal: Literal, cut: Cut | None = None, *, is_shown: bool = True) -> None:
        """With a `cut` the literal is derived. One that is not shown stays out of the arithmetic."""
        literal = normal(literal)
        # Cutting a fact out brings in its conditions, so they must stand earlier.
        for condition in conditions(literal.form) if cut and isinstance(literal, Fact) else ():
            self.holds(condition)
        if literal.truth or not (new := closure([literal]) - self.known):
            return
        self.known |= new
        if cut:
            self.trail.append(_Entry(frozenset(new), cut))
        if not isinstance(literal, Fact) or not is_shown:
            return
        if floor := _floor_in(literal):
            self.wholes.update((part, literal) for part in floor.atoms if part.form == floor)
            return
        self.facts += [literal, *(x for x in conditions(literal.form) if isinstance(x, Fact) and x in new)]
        self._tighten(literal)

    def make_usual(self, pieces: Iterable[Piece]) -> None:
        for piece in pieces:
            if isinstance(piece.literal, Fact) and isinstance(piece.closed, Never):
                for name in {call.name for call in piece.triggers}:
                    self.usual[name] = [*self.usual.get(name, ()), piece]

    def discharged(self, theorem: Theorem) -> Theorem:
        for new, cut in reversed(self.trail):
            if not new.isdisjoint(theorem.clause):
                theorem = cut(theorem)
        return theorem

    def derive(self, fact: Fact, theorem: Theorem | None, *, is_shown: bool = True) -> bool:
        """Learn the fact, if the theorem's other hypotheses can be shown."""
        if fact.truth or normal(fact) in self.known:
            return True
        if theorem is None or self.lacking(fact, theorem) is not None:
            return False
        if theorem.clause <= self.known:
            self.absurd = self.absurd or theorem
        self.assume(fact, lambda user: _cut(fact, theorem, user), is_shown=is_shown)
        return True

    def lacking(self, fact: Fact, theorem: Theorem) -> Literal | None:
        wanted = theorem.clause - closure([fact.negated()]) - self.known
        ordered = [
            *in_order(wanted)[::-1],
            *conditions(fact.form),
        ]
        return next((literal for literal in ordered if not self.holds(literal)), None)

    def notice(self, forms: Iterable[Form]) -> None:
        """Bring in what is usual of each call."""
        for call in calls_in(forms):
            for piece in self.usual.get(call.name, ()):
                if (key := (piece, call)) not in self._noticed and key not in self._failed:
                    self._failed.add(key)
                    found = (v for v in piece.matches([call], {}) if len(v) == len(piece.variables))
                    offers = [offer for values in found if (offer := attempt(piece.at, values))]
                    if all(self.derive(offer.fact, offer.theorem) for offer in offers):
                        self._noticed.add(key)

    def forget_failures(self) -> None:
        self._failed.clear()

    def is_plain(self, fact: Fact) -> bool:
        """`holds` without any search, for a fact that may well be false."""
        return self.holds(fact, may_search=False)

    def holds(self, literal: Literal, *, may_search: bool = True) -> bool:
        """Whether the literal can be shown by small means. If so, it is known from now on."""
        literal = normal(literal)
        if literal.truth or literal in self.known:
            return True
        may_search &= self.may_search
        if (literal, may_search) in self._failed:
            return False
        self._failed |= {(literal, False), (literal, may_search)}
        if isinstance(literal, Never):
            return self.generalises(literal)
        self.notice([literal.form])
        if not all(map(self.holds, conditions(literal.form))):
            return False
        proofs = self._proofs(literal, may_search)
        return literal in self.known or any(self.derive(literal, proof) for proof in proofs)

    def generalises(self, literal: Never) -> bool:
        raise NotImplementedError

    def _proofs(self, fact: Fact, may_search: bool) -> Iterator[Theorem | None]:
        if self.absurd:
            yield self.absurd
        if (argument := _floor_in(fact)) is not None:
            yield attempt(equal_to_floor, argument)
            return
        if (size := size_in(fact)) is not None:
            any(self.is_plain(Fact(side, True)) for side in (size, -size))
        denied = self.child()
        denied.assume(fact.negated())
        if theorem := denied.by_arithmetic([fact]):
            yield denied.discharged(theorem)
        if any(len(monomial) > 1 or a.kind not in ("variable", "call", "sum") or n != 1
               for monomial in fact.form.terms for a, n in monomial):  # fmt: skip
            yield attempt(prover().evident_theorem, fact, self.near([fact]))
            yield self.by_search(fact) if may_search else None

    def by_search(self, fact: Fact) -> Theorem | None:
        raise NotImplementedError

    def by_arithmetic(self, about: Sequence[Fact] = ()) -> Theorem | None:
        """A sum of multiples of facts that is absurd. First from those that speak of nothing new."""
        if self.absurd:
            return self.absurd
        own = {part for fact in about for part in outermost(fact.form)}
        near = [fact for fact in self.facts if own.issuperset(outermost(fact.form))]
        return contradiction(near) or (contradiction(self.facts) if len(near) < len(self.facts) else None)

    def near(self, about: Sequence[Fact], others: Iterable[Fact] | None = None) -> Region:
        """For the scalar provers: the facts that speak of no other call or sum.

        Without `others`, only those that bring in no function at all, which keeps a search short.
        """
        own = {part for fact in about for part in outermost(fact.form)}
        denials = {normal(fact.negated()) for fact in about}
        facts = (fact for fact in self.facts if own.issuperset(outermost(fact.form)) and fact not in denials)
        if others is None:
            parts = {part for fact in about for part in fact.form.all_atoms}
            facts = (x for x in facts if all(a in parts or a.kind == "variable" for a in x.form.atoms))
        wholes = (fact for part, fact in self.wholes.items() if part.kind == "variable" or part in own)
        return region([*facts, *wholes, *(others or ())])

    def _tighten(self, fact: Fact) -> None:
        """A positive whole number is at least 1."""
        is_whole = all(a in self.wholes and n == 1 for monomial in fact.form.terms for a, n in monomial)
        if fact.strict and is_whole and fact.form.rational is None:
            form = fact.form * lcm(*(int(c.q) for c in fact.form.terms.values()))
            self.derive(Fact(form - 1), Theorem("integrality", form))


def _cut(fact: Fact, proof: Theorem, user: Theorem) -> Theorem:
    return Theorem("cases", normal(fact), user, proof) if proof.uses(fact.negated()) else proof


def cut_of(literal: Literal, variables: Sequence[Atom], proof: Theorem) -> Cut:
    if isinstance(literal, Fact):
        return partial(_cut, literal, proof)
    return partial(generalised, literal, variables, proof)


def generalised(literal: Never, variables: Sequence[Atom], proof: Theorem, user: Theorem) -> Theorem:
    return Theorem("generalise", variables, in_order(literal.at([x.form for x in variables])), proof, user)


def _floor_in(fact: Fact) -> Form | None:
    """u, if the fact says that u is whole."""
    floors = (part.argument for part in fact.form.atoms if part.kind == "floor")
    return next((u for u in floors if normal(whole(u)) == normal(fact)), None)
