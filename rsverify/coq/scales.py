"""Proofs that functions of a growing variable T vanish or stay bounded. For scales, see `kernel.series`."""

from functools import cmp_to_key

from rsverify.coq.expressions import SUM, Expression, node, number, of_atom, of_form
from rsverify.coq.kinds import POSITIVE
from rsverify.coq.scopes import Scope
from rsverify.coq.script import binders
from rsverify.kernel import forms
from rsverify.kernel.forms import Atom, Exponent, Form
from rsverify.kernel.series import Scale, compare

Groups = dict[Scale, Form]
"""The coefficient of each scale, largest first. A coefficient may hold bounded atoms."""


def _falling(a: Scale, b: Scale) -> int:
    return 1 if compare(b, a) > 0 else -1


class Scales:
    def __init__(self, scope: Scope, variable: Atom) -> None:
        self.scope, self.variable = scope, variable
        self.facts: dict[str, tuple[str, str]] = {}
        """What is supposed of T, with its name there and the proof that it holds for all large T."""
        self._bounded: dict[Expression, str] = {}

    def supposed(self, text: str, proof: str) -> str:
        return self.facts.setdefault(text, (self.scope.script.fresh("h"), proof))[0]

    def function(self, body: Expression) -> str:
        return f"(fun {self.scope.script.variable(self.variable)} : R => {self.scope.script.text(body, SUM)})"

    def atom(self, rank: Exponent) -> Atom:
        if rank == 0:
            return self.variable
        return (
            forms.atom("exp", self.variable.form**rank)
            if rank > 0
            else forms.atom("log", self.atom(rank + 1).form)
        )

    def rank_of(self, form: Form) -> Exponent | None:
        """If the form is T, one of its iterated logarithms or the exponential of one of its powers."""
        if len(form.atoms) != 1 or form != (part := form.atoms[0]).form:
            return None
        if part.kind == "log":
            inner = self.rank_of(part.argument)
            return None if inner is None or inner > 0 else inner - 1
        if part.kind == "exp" and part.argument.atoms == [self.variable]:
            ((_, k),) = part.argument.ordered[0][0]
            return k if k > 0 else None
        return 0 if part is self.variable else None

    def form(self, scale: Scale) -> Form:
        return forms.product(self.atom(rank).form ** n for rank, n in scale)

    def grouped(self, u: Form) -> Groups:
        found = u.grouped(lambda part: self.rank_of(part.form) is not None).items()
        ranked = (([(self.rank_of(part.form) or 0, n) for part, n in monomial], c) for monomial, c in found)
        groups: Groups = {
            tuple(sorted(scale, reverse=True)): c for scale, c in ranked if not forms.is_zero(c)
        }
        return {scale: groups[scale] for scale in sorted(groups, key=cmp_to_key(_falling))}

    def is_exponent(self, scale: Scale, c: Form) -> bool:
        """Whether the exponential of c times a scale that does not vanish is a scale, or a constant."""
        if not scale:
            return self.variable not in c.variables
        (rank, n), *others = scale
        return c.rational is not None and not others and (rank == 0 or (rank < 0 and n == 1))

    def _log(self, rank: Exponent) -> Expression:
        return of_atom(self.variable) ** rank if rank > 0 else of_atom(self.atom(rank - 1))

    def _exponent(self, scale: Scale) -> Expression:
        return (
            number(scale[0][1]) * self._log(scale[0][0]) + self._exponent(scale[1:]) if scale else number(0)
        )

    def expression(self, scale: Scale) -> Expression:
        return node("exp", self._exponent(scale))

    def _grows(self, rank: Exponent) -> str:
        """Of the logarithm of that rank's atom."""
        if rank > 0:
            return self.scope.let("grows_power", number(rank), self.scope.show(number(rank), POSITIVE))
        return self.scope.let("grows_ln _", self._grows(rank + 1) if rank else "grows_itself")

    def positive(self, rank: Exponent) -> str:
        """Of T or an iterated logarithm."""
        text = POSITIVE.of(self.scope.applied(of_atom(self.atom(rank))))
        return self.supposed(text, self.scope.let(self._grows(rank + 1) if rank else "grows_itself", 0))

    def _minor(self, low: Exponent, high: Exponent) -> str:
        scope = self.scope
        if low > 0:
            return scope.let(
                "minor_power", number(low), number(high), scope.show(number(high) - number(low), POSITIVE)
            )
        if low == 0:
            return scope.let("minor_ln_power", number(high), scope.show(number(high), POSITIVE))
        step = scope.let("minor_ln _", self._grows(low + 1))
        return step if low + 1 == high else scope.let("minor_chain _ _ _", step, self._minor(low + 1, high))

    def _scale_vanishes(self, scale: Scale) -> str:
        scope, ((top, n), *others) = self.scope, scale
        minor = scope.let("minor_zero _", grows := self._grows(top))
        for rank, k in reversed(others):
            minor = scope.let("minor_add", number(k), "_ _ _", self._minor(rank, top), minor)
        return scope.let("scale_vanishes", number(n), "_ _", scope.show(-number(n), POSITIVE), grows, minor)

    def vanishing(self, groups: Groups) -> tuple[Expression, str]:
        total, proof = number(0), "vanishes_zero"
        for scale, c in groups.items():
            term = self.scope.let(
                "vanishes_mul _ _", self._is_bounded(of_form(c)), self._scale_vanishes(scale)
            )
            total, proof = (
                total + of_form(c) * self.expression(scale),
                self.scope.let("vanishes_add _ _", proof, term),
            )
        return total, proof

    def _is_bounded(self, x: Expression) -> str:
        if self.variable not in x.variables:
            return self.scope.let("bounded_constant", x)
        if x in self._bounded:
            return self._bounded[x]
        parts = (node(x.op, *x.args[:-1]), x.args[-1]) if x.op in ("add", "mul") else x.args
        exponent = [x.datum] if x.op == "factor" else []
        return self.scope.let(f"bounded_{x.op}", *exponent, *"_" * len(parts), *map(self._is_bounded, parts))

    def bounded_atom(self, value: Expression, proof: str) -> Expression:
        """A name for the value, which the algebra does not look inside."""
        script, variables = self.scope.script, sorted(value.variables | {self.variable}, key=lambda x: x.key)
        name = script.declare(
            "Definition", "rest", f"{binders(script.names(variables))}:= ({script.text(value, SUM)})%R."
        )
        atom = node(name, *map(of_atom, variables))
        self._bounded[atom] = self.scope.let(f"({proof} : is_bounded {self.function(atom)})")
        return atom
