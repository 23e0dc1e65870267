"""A lemma for each step of a proof: the literals of the step's clause imply False."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from rsverify.coq import calculus, enclosures, limits
from rsverify.coq.expressions import Expression, NoTranslationError, node, number, of_atom, of_form, refusing
from rsverify.coq.induction import descent
from rsverify.coq.kinds import NONNEGATIVE, POSITIVE, opposite
from rsverify.coq.scopes import Scope, opened_at, spelled, stated
from rsverify.coq.script import Script, words
from rsverify.kernel import forms, rules
from rsverify.kernel.certificates import Step
from rsverify.kernel.facts import Fact, equation, never, tidied, whole
from rsverify.kernel.forms import Atom, Form
from rsverify.kernel.rules import Clause

_X, _Y = (of_atom(forms.variable(name)) for name in "xy")
_ZERO, _ONE = number(0), number(1)
_DEFINITIONS: dict[str, tuple[str, Expression, Expression]] = {
    "abs": ("abs_of_nonnegative", node("Rabs", _X), _X),
    "positive sign": ("sign_of_positive", node("sign", _X), _ONE),
    "negative sign": ("sign_of_negative", node("sign", _X), number(-1)),
    "positive base": ("power_positive", node("power", _X, _Y), node("exp", _Y * node("ln", _X))),
    "zero base": ("power_of_zero_base", node("power", _ZERO, _Y), _ZERO),
    "next power": ("next_power", node("power", _X, _ONE + _Y), _X * node("power", _X, _Y)),
}
"""For each of the kernel's definitions: the library's lemma, and the two sides as that states them."""
_EXISTS = node("power_exists", _X, _Y)
_LAWS: dict[str, tuple[str, Expression]] = {
    "floor(x) <= x": ("floor_below", _X - node("floor", _X)),
    "x < floor(x) + 1": ("floor_above", node("floor", _X) + _ONE - _X),
    "exp(x) >= 1 + x": ("exp_tangent", node("exp", _X) - _ONE - _X),
    "x^y exists if x > 0": ("has_power_positive", _EXISTS),
    "x^y exists if x, y >= 0": ("has_power_nonnegative", _EXISTS),
    "x^y exists if y is whole and y >= 0": ("has_power_natural", _EXISTS),
    "x^y exists if y is whole and x != 0": ("has_power_whole", _EXISTS),
}


def variables_of(clause: Clause) -> list[Atom]:
    return sorted({x for literal in clause for x in literal.variables}, key=lambda x: x.key)


def with_spare_variables(script: Script, proof: str, bound: Sequence[Atom]) -> str:
    """A proof may mention variables that its statement has lost. Any value will do for them."""
    used = words(proof)
    spare = (name for x, name in script.variables.items() if name in used and x not in bound)
    return "".join(f"let {name} : R := 0 in " for name in spare) + proof


class Steps:
    """Each method that is named after a rule proves False in a scope that holds the step's clause."""

    def __init__(self, script: Script) -> None:
        self.script, self.lemmas = script, dict[Clause, str]()

    def add(self, place: int, step: Step) -> None:
        with refusing(f"step {place} ({step.rule})"):
            if step.rule not in TRANSLATIONS:
                raise NoTranslationError("only the rules for scalars are translated")
            self._lemma(f"step{place}_{step.rule}", step.clause, TRANSLATIONS[step.rule], step.arguments)

    def _lemma(
        self, name: str, clause: Clause, translation: Callable[..., str], arguments: Sequence[Any]
    ) -> None:
        if clause not in self.lemmas:
            variables = variables_of(clause)
            head, proof = Scope(self.script).supposing(
                variables, spelled(clause), lambda scope: translation(self, scope, *arguments)
            )
            proof = with_spare_variables(self.script, proof, variables)
            self.lemmas[clause] = self.script.add(
                name, f"Lemma {name} {head}: False.\nProof. exact (\n  {proof}).\nQed."
            )

    def instance(self, scope: Scope, clause: Clause, values: Sequence[tuple[Atom, Form]] = ()) -> str:
        chosen: Mapping[Atom, Form] = dict(values)
        proofs = [scope.meet(hypothesis, chosen) for hypothesis in spelled(clause)]
        return scope.applied(
            self.lemmas[clause], *(of_form(chosen.get(x, x.form)) for x in variables_of(clause)), *proofs
        )

    def cases(self, scope: Scope, fact: Fact, if_so: Clause, if_not: Clause) -> str:
        expression, kind = stated(fact)
        so = scope.function([], [(expression, kind)], lambda inner: self.instance(inner, if_so))
        otherwise = scope.function(
            [], [(-expression, opposite(kind))], lambda inner: self.instance(inner, if_not)
        )
        return scope.applied("rule_cases", kind, expression, "False", so, otherwise, "eq_refl")

    def equals(self, scope: Scope, template: Fact, hole: Atom, old: Form, new: Form) -> str:
        other = forms.fresh({hole, *template.variables})
        swapped = template.replaced({hole: other.form}).negated()
        general = Clause(tidied([*equation(hole.form - other.form), template, swapped]))

        def substitute(_: Steps, inner: Scope) -> str:
            (expression, kind), x, y = stated(template), of_atom(hole), of_atom(other)
            function = f"(fun {self.script.variable(hole)} => {inner.applied(expression)})"
            premises = (
                inner.show(y - x, NONNEGATIVE),
                inner.show(-(y - x), NONNEGATIVE),
                inner.show(expression, kind),
            )
            return inner.contradict(
                expression.at({hole: y}), kind, inner.let("rule_equals", kind, function, x, y, *premises)
            )

        self._lemma(self.script.fresh("substitution"), general, substitute, ())
        return self.instance(scope, general, [(hole, old), (other, new)])

    def use(self, scope: Scope, variables: Sequence[Atom], facts: Sequence[Fact]) -> str:
        return scope.refute(never(variables, facts), variables)

    def generalise(
        self, scope: Scope, variables: Sequence[Atom], facts: Sequence[Fact], proof: Clause, user: Clause
    ) -> str:
        supposed = never(variables, facts)
        hypotheses = opened_at(supposed, variables)
        scope.exclude(
            supposed, scope.function(variables, hypotheses, lambda inner: self.instance(inner, proof))
        )
        return self.instance(scope, user)

    def induction(self, scope: Scope, *arguments: Any) -> str:
        return descent(scope, self.instance, *arguments)

    def large(self, scope: Scope, clause: Clause, variable: Atom, order: int) -> str:
        proof = limits.for_large(scope, variable, lambda: "False", lambda there: self.instance(there, clause))
        return f"rule_large {proof}"

    def combination(
        self, scope: Scope, products: Sequence[Sequence[tuple[Fact, int]]], zeros: Sequence[tuple[Form, Form]]
    ) -> str:
        terms = [
            node("mul", _ONE, *(of_form(fact.form) ** n for fact, n in factors if n)) for factors in products
        ]
        positive, zero, is_zero = node("add", *terms), _ZERO, "(eq_refl 0)"
        for u, v in ((of_form(u), of_form(v)) for u, v in zeros):
            vanishes = scope.let("both_ways", u, scope.show(u, NONNEGATIVE), scope.show(-u, NONNEGATIVE))
            zero, is_zero = zero + u * v, scope.let("add_zero_multiple", zero, u, v, is_zero, vanishes)
        premises = scope.show_by_parts(positive, POSITIVE), is_zero, scope.equal(positive + zero, _ZERO)
        return scope.applied("rule_combination", positive, zero, *premises)

    def integrality(self, scope: Scope, form: Form) -> str:
        def is_whole(x: Expression) -> str:
            if x.op in ("add", "mul"):
                first, last = node(x.op, *x.args[:-1]), x.args[-1]
                return scope.let(f"whole_{x.op}", first, last, is_whole(first), is_whole(last))
            if x.op in ("neg", "factor"):
                lemma = ("whole_neg", *x.args) if x.op == "neg" else ("whole_pow", *x.args, x.datum)
                return scope.let(*lemma, is_whole(x.args[0]))
            if x.op in ("num", "floor"):
                return scope.let("whole_floor", *x.args) if x.args else f"(whole_number ({x.datum}))"
            return scope.let("whole_intro", x, scope.show(node("floor", x) - x, NONNEGATIVE))

        x = of_form(form)
        return scope.applied(
            "rule_integrality", x, is_whole(x), scope.show(x, POSITIVE), scope.show(_ONE - x, POSITIVE)
        )

    def definition(self, scope: Scope, name: str, above: bool) -> str:
        if name not in _DEFINITIONS:
            raise NoTranslationError(f"the definition {name} is not translated")
        lemma, left, right = _DEFINITIONS[name]
        proof = _law(scope, lemma, left, rules.EQUATIONS[name][0])
        if not above:
            left, right, proof = right, left, f"(eq_sym {proof})"
        return scope.applied("rule_definition", left, right, proof, scope.show(left - right, POSITIVE))

    def law(self, scope: Scope, name: str) -> str:
        if name not in _LAWS:
            raise NoTranslationError(f"the law {name} is not translated")
        (lemma, expression), (premises, conclusion) = _LAWS[name], rules.LAWS[name]
        proof = _law(scope, lemma, expression, premises)
        if expression is _EXISTS:
            proof = scope.let("exists_intro", _X, _Y, proof)
        return scope.contradict(expression, stated(conclusion)[1], proof)


def _law(scope: Scope, lemma: str, about: Expression, premises: Sequence[Fact]) -> str:
    variables = [x for x in (_X, _Y) if x.variables <= about.variables]
    is_whole = {whole(_Y.datum.form): (node("floor", _Y) - _Y, NONNEGATIVE)}
    return scope.let(lemma, *variables, *(scope.show(*is_whole.get(fact, stated(fact))) for fact in premises))


def _without_premises(translation: Callable[..., str]) -> Callable[..., str]:
    return lambda _, *arguments: translation(*arguments)


TRANSLATIONS: dict[str, Callable[..., str]] = {
    **{rule: getattr(Steps, rule) for rule in rules.RULES if hasattr(Steps, rule)},
    "enclosure": _without_premises(enclosures.excluded),
    "mean_value": _without_premises(calculus.mean_value),
    "taylor": _without_premises(calculus.taylor),
}
