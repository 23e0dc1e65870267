"""The kernel's normal form with a proof: each of its simplifications, by a law of the library."""

from collections.abc import Callable
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from rsverify.coq.expressions import (
    ARITHMETIC,
    DEFINED,
    FUNCTIONS,
    Expression,
    decimal_places,
    fraction,
    node,
    number,
    of_atom,
    of_form,
    of_term,
)
from rsverify.coq.identities import identity
from rsverify.coq.kinds import NONNEGATIVE, POSITIVE, for_power
from rsverify.kernel import forms
from rsverify.kernel.forms import ONE, Form

if TYPE_CHECKING:
    from rsverify.coq.scopes import Scope

Rewriting = tuple[Expression, str] | None
"""An equal expression that is nearer to normal form, with the proof. None if the expression is an atom."""
_KINDS = {function: kind for kind, function in FUNCTIONS.items()}
_ONE, _HALF = number(1), number(Fraction(1, 2))


def normal(scope: "Scope", expression: Expression) -> tuple[Form, str | None]:
    op, args, n = expression.op, expression.args, expression.datum
    if op == "var":
        return n.form, None
    if _is_polynomial(expression):
        return _by_algebra(scope, expression, _multiplied_out(scope, expression))
    arguments = [scope.normal(x) for x in args]
    values = [form for form, _ in arguments]
    if op == "factor" and args[0].op == "exp" and arguments[0][1]:
        rewriting: Rewriting = (
            node("exp", number(n) * args[0].args[0]),
            scope.let("power_of_exp", *args[0].args, number(n)),
        )
    elif any(proof for _, proof in arguments):
        function = {
            "factor": lambda: f"(fun z => power z {scope.applied(number(n))})",
            "natural": lambda: f"(fun z => z ^ {n})",
        }
        proofs = [
            proof or f"(eq_refl {scope.applied(x)})" for x, (_, proof) in zip(args, arguments, strict=True)
        ]
        congruence = scope.let(
            "f_equal" if len(args) == 1 else "f_equal2", function.get(op, lambda: f"({op})")(), *proofs
        )
        rewriting = node(op, *map(of_form, values), datum=n), congruence
    elif op == "factor":
        rewriting = _root(scope, values[0], n) if n.denominator > 1 else None
        if not rewriting:
            return _by_algebra(scope, expression, values[0] ** _exponent(n))
    else:
        rewriting = _LAWS[op](scope, *values) if op in _LAWS else _unfolded(scope, expression)
    if not rewriting:
        return (
            forms.atom(_KINDS[op], *values) if op in _KINDS else forms.atom(DEFINED, *values, name=op)
        ).form, None
    return rewritten(scope, rewriting)


def rewritten(scope: "Scope", rewriting: Rewriting) -> tuple[Form, str]:
    assert rewriting
    form, proof = scope.normal(rewriting[0])
    return form, scope.let("eq_trans", rewriting[1], proof) if proof else rewriting[1]


def _exponent(n: Fraction) -> forms.Exponent:
    return n.numerator if n.denominator == 1 else n


def _is_polynomial(expression: Expression) -> bool:
    return expression.op in ARITHMETIC or (expression.op == "factor" and not for_power(expression.datum))


def _multiplied_out(scope: "Scope", expression: Expression) -> Form:
    if not _is_polynomial(expression):
        return scope.normal(expression)[0]
    op, parts = expression.op, [_multiplied_out(scope, x) for x in expression.args]
    if op in ("add", "mul"):
        return (forms.total if op == "add" else forms.product)(parts)
    if op == "num":
        return forms.constant(expression.datum)
    return -parts[0] if op == "neg" else parts[0] ** int(expression.datum)


def _by_algebra(scope: "Scope", expression: Expression, form: Form) -> tuple[Form, str | None]:
    written = of_form(form)
    return form, None if written is expression else identity(scope, expression, written, expression)


def _positive_factor(u: Form) -> tuple[Expression, Any, Form] | None:
    """u as base^k * rest, where the base is a prime or an atom that is positive everywhere."""
    for log, k in forms.log(forms.constant(u.scale)).ordered:
        prime = log[0][0].argument
        return of_form(prime), fraction(k), u * prime.rational ** -int(k)
    (monomial, c), *others = u.ordered
    for factor in () if others else monomial:
        if factor[0].is_positive:
            return of_atom(factor[0]), factor[1], Form({tuple(f for f in monomial if f != factor): c})
    return None


def _single_power(scope: "Scope", u: Form) -> tuple[Expression, Any, str] | None:
    """u as base^k with k other than 1, where the base is not negative if u is not. With the proof."""
    (monomial, c), *others = u.ordered
    if others or c < 0 or len(monomial) != 1 or monomial[0][1] == 1:
        return None
    ((part, k),) = monomial
    if k % 2 or part.kind == "abs":
        return of_atom(part), k, scope.equal(of_form(u), of_form(u))
    return node("Rabs", of_atom(part)), k, scope.let("power_even", of_atom(part), f"({k})", "eq_refl")


def _root(scope: "Scope", u: Form, n: Fraction) -> Rewriting:
    whole, exponent = of_form(u), number(n)
    if u == ONE:
        return _ONE, scope.let("power_of_1", exponent)
    if not u:
        return whole, scope.let("power_of_zero_base", exponent, scope.show(exponent, POSITIVE))
    if split := _positive_factor(u):
        base, k, rest = split[0], split[1], of_form(split[2])
        if base is whole:
            return None
        premises = (scope.equal(whole, base**k * rest), scope.show(base, POSITIVE))
        product = scope.equal(number(k) * exponent, number(k * n))
        proof = scope.let(
            "power_split", whole, base, number(k), rest, exponent, number(k * n), *premises, product
        )
        return base ** (k * n) * rest**n, proof
    if single := _single_power(scope, u):
        base, k, equation = single
        needs = equation, scope.show(base, NONNEGATIVE), scope.equal(number(k) * exponent, number(k * n))
        return base ** (k * n), scope.let(
            "power_nested", whole, base, number(k), exponent, number(k * n), *needs
        )
    return None


def _log(scope: "Scope", u: Form) -> Rewriting:
    whole = of_form(u)
    if u == ONE:
        return number(0), "ln_1"
    if whole.op == "exp":
        return whole.args[0], scope.let("ln_exp", *whole.args)
    if split := _positive_factor(u):
        base, k, rest = split[0], split[1], of_form(split[2])
        if base is whole:
            return None
        premises = scope.equal(whole, base**k * rest), scope.show(base, POSITIVE), scope.show(rest, POSITIVE)
        proof = scope.let("ln_split", whole, base, number(k), rest, *premises)
        return number(k) * node("ln", base) + node("ln", rest), proof
    if single := _single_power(scope, u):
        base, k, equation = single
        return number(k) * node("ln", base), scope.let(
            "ln_nested", whole, base, number(k), equation, scope.show(base, POSITIVE)
        )
    return None


def _exp(scope: "Scope", u: Form) -> Rewriting:
    whole = of_form(u)
    if not u:
        return _ONE, "exp_0"
    (monomial, c), *others = u.ordered
    if others:
        first, rest = of_term(monomial, c), of_form(Form(dict(others)))
        return node("exp", first) * node("exp", rest), scope.let(
            "exp_split", whole, first, rest, scope.equal(whole, first + rest)
        )
    unit = of_term(monomial, 1)
    if unit.op != "ln" and c == 1:
        return None
    equation = scope.equal(whole, number(c) * unit)
    if unit.op != "ln":
        return node("exp", unit) ** fraction(c), scope.let("exp_scale", whole, number(c), unit, equation)
    positive = scope.show(unit.args[0], POSITIVE)
    return node("power", *unit.args, number(c)), scope.let(
        "exp_of_log", whole, number(c), *unit.args, equation, positive
    )


def _power(scope: "Scope", u: Form, n: Form) -> Rewriting:
    base, exponent = of_form(u), of_form(n)
    if forms.power(u, n) == forms.atom("power", u, n).form:
        return None
    if n.rational is not None:
        return base**exponent.datum, f"(eq_refl {scope.applied(base**exponent.datum)})"
    return node("exp", exponent * node("ln", base)), scope.let(
        "power_positive", base, exponent, scope.show(base, POSITIVE)
    )


def _exists(scope: "Scope", u: Form, n: Form) -> Rewriting:
    if forms.power_exists(u, n) != ONE:
        return None
    exists = scope.let("has_power_positive", of_form(u), of_form(n), scope.show(of_form(u), POSITIVE))
    return _ONE, scope.let("exists_is_1", of_form(u), of_form(n), exists)


def _absolute(scope: "Scope", u: Form) -> Rewriting:
    whole = of_form(u)
    if (side := scope.side(u)) is not None:
        signed = whole if side >= 0 else -whole
        return signed, scope.let(
            "abs_of_nonnegative" if side >= 0 else "abs_of_nonpositive",
            whole,
            scope.show(signed, NONNEGATIVE),
        )
    if (c := u.ordered[0][1]) == 1:
        return None
    rest = of_form(u * (1 / c))
    proof = scope.let("abs_split", whole, number(c), rest, scope.equal(whole, number(c) * rest))
    return node("Rabs", number(c)) * node("Rabs", rest), proof


def _sign(scope: "Scope", u: Form) -> Rewriting:
    whole = of_form(u)
    if (side := scope.side(u)) is None:
        return None
    if side == 0:
        return number(0), scope.let("sign_of_zero", whole, scope.equal(whole, number(0)))
    lemma, positive = ("sign_of_positive", whole) if side > 0 else ("sign_of_negative", -whole)
    return number(side), scope.let(lemma, whole, scope.show(positive, POSITIVE))


def _floor(scope: "Scope", u: Form) -> Rewriting:
    if (value := scope.rounded(u)) is None:
        return None
    whole, below = of_form(u), number(value)
    premises = scope.show(whole - below, NONNEGATIVE), scope.show(below + _ONE - whole, POSITIVE)
    return below, scope.let("floor_is", whole, f"({scope.applied(below)})", *premises)


_LAWS: dict[str, Callable[..., Rewriting]] = {
    **{"exp": _exp, "ln": _log},
    "power": _power,
    "power_exists": _exists,
    **{"Rabs": _absolute, "sign": _sign, "floor": _floor},
}


def relent_argument(u: Expression, p: Expression) -> Expression:
    return u + _ONE - node("sign", p)


_DEFINITIONS: dict[str, Callable[..., Expression]] = {
    "Rdiv": lambda u, v: u * v**-1,
    "sqrt": lambda u: u ** Fraction(1, 2),
    "ceil": lambda u: -node("floor", -u),
    "cosh": lambda u: _HALF * (node("exp", u) + node("exp", -u)),
    "sinh": lambda u: _HALF * (node("exp", u) - node("exp", -u)),
    "tanh": lambda u: _ONE - number(2) * (node("exp", number(2) * u) + _ONE) ** -1,
    "Rmin": lambda u, v: _HALF * (u + v - node("Rabs", u - v)),
    "Rmax": lambda u, v: _HALF * (u + v + node("Rabs", u - v)),
    "relent": lambda p, q: p * (node("ln", relent_argument(p, p)) - node("ln", relent_argument(q, p))),
}


def _unfolded(scope: "Scope", expression: Expression) -> Rewriting:
    """A function that only statements have, by its definition."""
    op, args, datum = expression.op, expression.args, expression.datum
    if op == "decimal":
        unit = 10 ** (decimal_places(datum) or 1)
        return node("Rdiv", number(datum * unit), number(unit)), f"(eq_refl {scope.applied(expression)})"
    if op == "natural":
        return node("power", *args, number(datum)), scope.let("power_natural", *args, datum)
    if op not in _DEFINITIONS:
        return None
    premises = [scope.show(args[0], NONNEGATIVE)] if op in ("sqrt", "relent") else []
    if op == "relent":
        p, q = args
        scope.assume(relent_argument(p, p), POSITIVE, scope.let("relent_shift", p, *premises))
        premises.append(scope.show(relent_argument(q, p), POSITIVE))
    return _DEFINITIONS[op](*args), scope.let(f"unfold_{op}", *args, *premises)
