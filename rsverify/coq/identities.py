"""Equations that hold by algebra: lemmas about abstract atoms, which the library's `identity` decides."""

from functools import reduce
from typing import TYPE_CHECKING

from rsverify.coq.expressions import (
    APPLIED,
    ARITHMETIC,
    CLOSED,
    Expression,
    Written,
    bracketed,
    layout,
    listed,
    number,
    of_form,
    rational,
)
from rsverify.coq.kinds import ANY, Kind, for_power
from rsverify.coq.script import binders

if TYPE_CHECKING:
    from rsverify.coq.scopes import Scope

_CONSTRUCTORS = {"add": "Add", "mul": "Mul"}


def folded(op: str, parts: list[str]) -> str:
    """Arithmetic in the library's type `expr`."""
    if op == "neg":
        return f"(Neg {parts[0]})"
    return reduce(lambda left, right: f"({_CONSTRUCTORS[op]} {left} {right})", parts)


class _Problem:
    """Expressions over numbered atoms. An atom that is not in normal form has a rule that replaces it."""

    def __init__(self, scope: "Scope", direct: Expression | None) -> None:
        self.scope, self.direct = scope, direct
        self.places: dict[Expression, int] = {}
        self.kinds: dict[Expression, Kind] = {}
        self.rules: list[tuple[Expression, Expression, str | None]] = []

    def _is_factor(self, part: Expression) -> bool:
        return part.op == "factor" and (
            part is self.direct or not for_power(part.datum) or not self.scope.normal(part)[1]
        )

    def data(self, part: Expression) -> str:
        if part.op == "num":
            return f"(Num {rational(part.datum)})"
        if part.op in ARITHMETIC:
            return folded(part.op, list(map(self.data, part.args)))
        if not self._is_factor(part):
            return f"(Atom {self._place(part)})"
        base = part.args[0]
        place = self._place(base)
        self.kinds[base] |= for_power(part.datum)
        return f"(Factor {place} {rational(part.datum)})"

    def written(self, part: Expression) -> Written:
        if self._is_factor(part):
            exponent = bracketed(self.written(number(part.datum)))
            return f"power {self._name(part.args[0])[0]} {exponent}", APPLIED
        return layout(part, self.written) if part.op in ARITHMETIC else self._name(part)

    def _name(self, atom: Expression) -> Written:
        return f"a{self.places[atom]}", CLOSED

    def _place(self, atom: Expression) -> int:
        if atom not in self.places:
            form, proof = self.scope.normal(atom)
            if proof or atom.op in (*ARITHMETIC, "factor"):
                self.data(of_form(form))
                self.rules.append((atom, of_form(form), proof))
            self.places[atom], self.kinds[atom] = len(self.places), ANY
        return self.places[atom]


def identity(scope: "Scope", left: Expression, right: Expression, direct: Expression | None = None) -> str:
    """A proof of left = right. `direct` is a power whose own normal form is being proved."""
    if left is right:
        return f"(eq_refl {scope.applied(left)})"
    problem = _Problem(scope, direct)
    sides = problem.data(left), problem.data(right)
    # Terms cancel once all are in normal form, so denominators are cleared last, from the outside in.
    rules = sorted(problem.rules, key=lambda rule: rule[2] is not None)[::-1]
    names = {atom: f"a{place}" for atom, place in problem.places.items()}
    signs = {atom: kind for atom, kind in problem.kinds.items() if kind}
    statement = [
        *(kind.of(names[atom]) for atom, kind in signs.items()),
        *(f"{names[atom]} = {problem.written(value)[0]}" for atom, value, _ in rules),
        f"{problem.written(left)[0]} = {problem.written(right)[0]}",
    ]
    data = (
        listed(names.values()),
        listed(map(str, problem.kinds.values())),
        listed(f"Rule {problem.places[atom]} {problem.data(value)}" for atom, value, _ in rules),
    )
    lemma = scope.script.lemma(
        "algebra",
        f"{binders(list(names.values()))}: {' -> '.join(statement)}",
        f"exact (identity {' '.join([*data, *sides])} computed)",
    )
    premises = [scope.show(atom, kind) for atom, kind in signs.items()]
    premises += [proof or f"(eq_refl {scope.applied(atom)})" for atom, _, proof in rules]
    return scope.let(lemma, *names, *premises)
