"""The kernel's rules `mean_value` and `taylor`."""

from collections.abc import Callable
from functools import reduce
from typing import NamedTuple

from rsverify.coq.expressions import Expression, node, number, of_atom, of_form, rational
from rsverify.coq.kinds import NONNEGATIVE, NONZERO, POSITIVE, for_power
from rsverify.coq.scopes import Scope, stated
from rsverify.kernel import forms
from rsverify.kernel.facts import Fact, always, conditions
from rsverify.kernel.forms import Atom, Form
from rsverify.kernel.intervals import TAYLOR_TERMS
from rsverify.kernel.rules import BITS

_CURVES = {"neg": "Minus", "add": "Plus", "mul": "Times", "factor": "Raised", "exp": "Exp", "ln": "Log"}
_TAYLOR_HALVINGS = 30


class _Curve(NamedTuple):
    """An expression as the library's type `curve`, whose sums and products have two parts."""

    expression: Expression
    x: Atom

    @property
    def parts(self) -> list["_Curve"]:
        op, args = self.expression.op, self.expression.args
        if self.x not in self.expression.variables:
            return []
        return [
            _Curve(part, self.x) for part in ((node(op, *args[:-1]), args[-1]) if len(args) > 2 else args)
        ]

    def data(self, scope: Scope) -> str:
        op = self.expression.op
        if not self.parts:
            return (
                "Argument"
                if self.x in self.expression.variables
                else f"(Fixed {scope.applied(self.expression)})"
            )
        exponent = [rational(self.expression.datum)] if op == "factor" else []
        return f"({' '.join([_CURVES[op], *(part.data(scope) for part in self.parts), *exponent])})"

    def slope(self) -> Expression:
        op, n = self.expression.op, self.expression.datum
        if not self.parts:
            return number(int(self.x in self.expression.variables))
        values, slopes = [part.expression for part in self.parts], [part.slope() for part in self.parts]
        if op in ("neg", "add"):
            return node(op, *slopes)
        if op == "mul":
            return slopes[0] * values[1] + values[0] * slopes[1]
        outer = (
            number(n) * values[0] ** (n - 1)
            if op == "factor"
            else values[0] ** -1
            if op == "ln"
            else self.expression
        )
        return outer * slopes[0]

    def regular(self, scope: Scope, point: Expression, smooth: bool) -> str:
        op, n = self.expression.op, self.expression.datum
        proofs = [part.regular(scope, point, smooth) for part in self.parts]
        if proofs and op in ("factor", "ln"):
            kind = POSITIVE if op == "ln" else for_power(n)
            kind |= NONZERO if smooth and NONNEGATIVE in kind else kind
            proofs.append(scope.show(self.parts[0].expression.at({self.x: point}), kind))
        return reduce(lambda a, b: f"(conj {a} {b})", proofs) if proofs else "I"


def mean_value(scope: Scope, form: Form, x: Atom, low: Form, high: Form, strict: bool) -> str:
    point = forms.fresh({x, *form.variables, *low.variables, *high.variables}, "u")
    inner, curve = forms.replace(form, {x: point.form}), _Curve(of_form(form), x)
    a, b, u = of_form(low), of_form(high), of_atom(point)
    rising = Fact(forms.derivative(inner, point), strict)
    derivative, kind = stated(rising)

    def between(there: Scope) -> str:
        inside = [Fact(point.form - low, True), Fact(high - point.form, True)]
        for premise in (*conditions(inner, point), rising):
            if isinstance(premise, Fact) and point in premise.variables:
                never = always([point], inside, premise)
                there.indirectly(*stated(premise), lambda last, never=never: last.refute(never, [point]))  # type: ignore[misc]
        slope = there.carried(kind, there.show(derivative, kind), derivative, curve.slope().at({x: u}))
        return f"conj {curve.regular(there, u, True)} {slope}"

    premises = scope.show(b - a, POSITIVE), curve.regular(scope, a, False), curve.regular(scope, b, False)
    throughout = scope.function([point], [(u - a, POSITIVE), (b - u, POSITIVE)], between)
    proof = scope.let("rule_mean_value", kind, curve.data(scope), a, b, *premises, throughout)
    return scope.contradict(curve.expression.at({x: b}) - curve.expression.at({x: a}), kind, proof)


def taylor(scope: Scope, form: Form, x: Atom, centre: Form, end: Form, order: int) -> str:
    """Coq's Interval works out Taylor bounds of its own, halving the interval where they are too weak."""
    low, high = (number(end) for end in sorted((centre.rational, end.rational)))
    script, point = scope.script, of_atom(x)
    name, ends = script.variable(x), [script.in_full(end)[0] for end in (low, high)]
    above = scope.let("le_intro", low, point, scope.show(point - low, NONNEGATIVE))
    below = scope.let("le_intro", point, high, scope.show(high - point, NONNEGATIVE))

    def positive(expression: Expression) -> str:
        statement = f"({name} : R) : {ends[0]} <= {name} <= {ends[1]} -> 0 < {script.in_full(expression)[0]}"
        options = f"i_prec {BITS + 32}, i_taylor {name}, i_degree {min(order + 2, TAYLOR_TERMS)}"
        lemma = script.by_interval(
            statement, f"{options}, i_bisect {name}, i_depth {_TAYLOR_HALVINGS}", "intros; "
        )
        return scope.let(lemma, point, f"(conj {above} {below})")

    function = for_interval(of_form(form), lambda base: scope.assume(base, POSITIVE, positive(base)))
    return scope.contradict(function, POSITIVE, positive(function))


def for_interval(expression: Expression, show_positive: Callable[[Expression], None]) -> Expression:
    """The same value without the library's `power`, which Coq's Interval does not know."""
    args, n = [for_interval(x, show_positive) for x in expression.args], expression.datum
    if expression.op != "factor":
        return node(expression.op, *args, datum=n)
    if args[0].op == "exp":
        return node("exp", number(n) * args[0].args[0])
    if n.denominator > 1:
        show_positive(args[0])
        return node("exp", number(n) * node("ln", args[0]))
    return node("natural", args[0] if n > 0 else node("Rdiv", number(1), args[0]), datum=abs(n))
