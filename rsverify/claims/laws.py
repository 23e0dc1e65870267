"""Expectations over an unknown finite distribution.

Linearity reduces each to a combination of moments E[atom], which become plain positive or real symbols.
Monotonicity then turns pointwise lemmas into facts about those symbols.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import sympy

from rsverify.claims.provers import Comparison
from rsverify.claims.relations import Compared, Relation, leaves
from rsverify.claims.tracing import Term, UntraceableError, active_trace, as_comparison, expression


@dataclass(eq=False)
class Law:
    name: str
    random: set[sympy.Symbol]
    known: list[Comparison]
    """What holds at every outcome."""
    hints: list[Comparison] = field(default_factory=list)
    moments: dict[sympy.Expr, sympy.Symbol] = field(default_factory=dict)

    def expect(self, function: Callable[[], Any]) -> Term:
        trace = active_trace()
        if trace.is_averaging:
            # The inner mean, of this law or another, would hide its dependence on the outer outcome.
            raise UntraceableError
        trace.is_averaging = True
        value = expression(function())
        trace.is_averaging = False
        return Term(self.mean(value))

    def hint(self, lemma: Relation) -> None:
        self.hints.extend(as_comparison(part) for part in leaves(lemma) if isinstance(part, Compared))

    def mean(self, value: sympy.Expr) -> sympy.Expr:
        return sympy.Add(*(factor * self._moment(atom) for factor, atom in self._terms(value)))

    def averaged(self, lemma: Comparison) -> Comparison:
        return Comparison(self.mean(lemma.left), lemma.operator, self.mean(lemma.right))

    def is_within_reach(self, lemma: Comparison) -> bool:
        """Whether averaging `lemma` would speak only of moments already in use."""
        atoms = {atom for side in (lemma.left, lemma.right) for _, atom in self._terms(side)} - {1}
        return bool(atoms) and atoms <= self.moments.keys() and lemma.operator != "!="

    def pointwise(self, goal: Comparison) -> Comparison | None:
        """A lemma whose average is `goal`, if `goal` is affine in this law's moments."""
        moments = goal.symbols & set(self.moments.values())
        slopes = ((goal.right - goal.left).diff(moment) for moment in moments)
        if not moments or goal.operator == "!=" or any(slope.free_symbols & moments for slope in slopes):
            return None
        room = goal.right - goal.left
        if room.has(sympy.Piecewise, sympy.floor, sympy.ceiling, sympy.sign) or goal.symbols & self.random:
            return None
        atoms = {moment: atom for atom, moment in self.moments.items()}
        return Comparison(sympy.Integer(0), goal.operator, room.xreplace(atoms))

    def monotone_guesses(self) -> Iterator[Comparison]:
        """Unproved bounds on each atom, from moving one of its variables to a known bound."""
        for atom in list(self.moments):
            for low, operator, high in self.known:
                for variable, bound, is_upper in ((low, high, True), (high, low, False)):
                    if operator not in ("<=", "<") or variable not in atom.free_symbols & self.random:
                        continue
                    slope, moved = atom.diff(variable), atom.subs(variable, bound)
                    if moved.has(sympy.zoo, sympy.oo, -sympy.oo, sympy.nan):
                        continue
                    if slope.is_nonnegative or slope.is_nonpositive:
                        rises = bool(slope.is_nonnegative) == is_upper
                        yield Comparison(atom, "<=", moved) if rises else Comparison(moved, "<=", atom)

    def _terms(self, value: sympy.Expr) -> Iterator[tuple[sympy.Expr, sympy.Expr]]:
        for term in sympy.Add.make_args(sympy.expand(value, log=False)):
            factor, atom = term.as_independent(*self.random, as_Add=False) if self.random else (term, 1)
            yield factor, sympy.powsimp(atom, combine="exp")

    def _moment(self, atom: sympy.Expr) -> sympy.Expr:
        if atom == 1:
            return atom
        if atom not in self.moments:
            sign = next((name for name in ("positive", "nonnegative") if getattr(atom, f"is_{name}")), "real")
            self.moments[atom] = sympy.Symbol(f"{self.name}[{atom}]", **{sign: True})
        return self.moments[atom]


class SymbolicDistribution:
    """Stands for every `Distribution` at once."""

    def __init__(self, law: Law, coordinates: list[sympy.Symbol]) -> None:
        self._law, self._point = law, [Term(symbol) for symbol in coordinates]

    def expect(self, function: Callable[..., Any]) -> Term:
        return self._law.expect(lambda: function(*self._point))

    def hint(self, lemma: Callable[..., Relation]) -> None:
        self._law.hint(lemma(*self._point))
