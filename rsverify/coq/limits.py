"""What holds for all large values of a variable T: the kernel's expansions, with exact remainders.

Where the kernel writes O(scale), this has the scale times an atom that is proved bounded. So an expansion is
an equation. It holds wherever a list of facts about T does, and each of those holds for all large T.
"""

from collections.abc import Callable
from fractions import Fraction
from math import factorial, prod
from typing import Any, NamedTuple

from rsverify.coq import normalising
from rsverify.coq.expressions import Expression, listed, node, number, of_atom, of_form, rational
from rsverify.coq.kinds import NONNEGATIVE, NONZERO, POSITIVE, Kind, for_power
from rsverify.coq.normalising import Rewriting
from rsverify.coq.scales import Scales
from rsverify.coq.scopes import MissingError, Scope
from rsverify.kernel import forms
from rsverify.kernel.forms import ONE, ZERO, Atom, Form
from rsverify.kernel.series import MAX_ORDER, Scale, compare

_ZERO, _ONE = number(0), number(1)


def for_large(outer: Scope, variable: Atom, claim: Callable[[], str], body: Callable[[Scope], str]) -> str:
    """A proof of the claim for all large T. `body` proves it at one T, and then `claim` gives its text.

    Short expansions are quicker to check, so they go first.
    """
    for order in range(1, MAX_ORDER + 1):
        scope = _Large(outer, variable, order)
        try:
            proof = scope.block(body)
        except _TooShortError:
            continue
        name, facts = outer.script.variable(variable), scope.scales.facts
        premises = listed(f"fun {name} => {text}" for text in facts)
        proofs = "".join(f"(conj {proof} " for _, proof in facts.values()) + "I" + ")" * len(facts)
        pointwise = f"(fun {' '.join([name, *(own for own, _ in facts.values())])} =>\n  {proof})"
        return outer.let("large_together", premises, f"(fun {name} => {claim()})", proofs, pointwise)
    raise MissingError("an expansion has no term left above its error")


def tends(outer: Scope, variable: Atom, function: Expression, limit: Expression) -> str:
    small = [_ZERO, ""]

    def body(scope: Any) -> str:
        small[:], proof = scope.expansion.difference(function - limit)
        return proof

    equation = for_large(outer, variable, lambda: outer.applied(function - limit, "=", small[0]), body)
    head = f"(fun {outer.script.variable(variable)} =>"
    return outer.let("tends_intro", head, function, ")", limit, head, small[0], ")", small[1], equation)


class _TooShortError(Exception):
    """An expansion needs more terms."""


class _AtLargeValue(Scope):
    """What does not vary with T is shown in the scope outside."""

    outer: Scope
    variable: Atom

    def _enter(self, outer: Scope, variable: Atom) -> None:
        self.outer, self.variable, self.script = outer, variable, outer.script
        inner = outer.inner([variable])
        self.lines, self.signs, self.nevers, self.normals = (
            inner.lines,
            inner.signs,
            inner.nevers,
            inner.normals,
        )

    def otherwise(self, expression: Expression, kind: Kind) -> str:
        form = self.normal(expression)[0]
        if self.variable in form.variables:
            self.assume(of_form(form), kind, self.eventually(form, kind))
        else:
            self.assume(of_form(form), kind, self.outer.show(of_form(form), kind))
        return self.known(expression, kind)

    def eventually(self, form: Form, kind: Kind) -> str:
        raise NotImplementedError


class _Large(_AtLargeValue):
    """Has the kernel's normal forms, and finds a form's sign by expanding it."""

    def __init__(self, outer: Scope, variable: Atom, order: int) -> None:
        self._enter(outer, variable)
        self.scales = Scales(outer, variable)
        self.expansion = _Expansion(self, order)

    def eventually(self, form: Form, kind: Kind) -> str:
        return self.expansion.show(self.expansion.gathered(of_form(form)), kind)


class _Leading(NamedTuple):
    """A form is scale * c * (1 + small), where `small` vanishes."""

    scale: Scale
    c: Form
    small: Form


class _Expansion(_AtLargeValue):
    """Its normal forms are polynomials in scales and bounded atoms."""

    def __init__(self, plain: _Large, order: int) -> None:
        self._enter(plain.outer, plain.variable)
        self.plain, self.order, self.scales, self.lines = plain, order, plain.scales, plain.lines

    def gathered(self, x: Expression) -> Expression:
        """With each product of exponentials marked, since its factors may have no expansion of their own."""
        if self.variable not in x.variables:
            return x
        parts = x.args if x.op == "mul" else (x,)
        if not any(map(self._exponent, parts)):
            return node(x.op, *map(self.gathered, x.args), datum=x.datum)
        return node("gathered", node("mul", *parts))

    def _exponent(self, x: Expression) -> Expression | None:
        base = x.args[0] if x.op == "factor" else x
        if base.op != "exp" or self.variable not in x.variables:
            return None
        return base.args[0] if base is x else number(x.datum) * base.args[0]

    def _gather(self, product: Expression) -> Rewriting:
        so_far, others, exponent, proof = _ONE, _ONE, _ZERO, "gather_none"
        for part in product.args if product.op == "mul" else (product,):
            if more := self._exponent(part):
                same = (
                    self.let("eq_refl", part)
                    if part.op == "exp"
                    else self.let("power_of_exp", *reversed(more.args))
                )
                proof = self.let("gather_exp", so_far, others, exponent, part, more, proof, same)
                exponent += self.gathered(more)
            else:
                proof = self.let("gather_other", so_far, others, exponent, part, proof)
                others *= self.gathered(part)
            so_far *= part
        # The plain scope has the product's own factors as atoms, so this needs no expansion.
        return others * node("exp", exponent), self.let("eq_trans", self.plain.equal(product, so_far), proof)

    def normal(self, x: Expression) -> tuple[Form, str | None]:
        if x not in self.normals and self.variable in x.variables:
            if x.op == "gathered":
                self.normals[x] = normalising.rewritten(self, self._gather(*x.args))
            elif (expand := self._way(x)) and not any(self.normal(part)[1] for part in x.args):
                found = expand(x, self.normal(x.args[0])[0])
                self.normals[x] = normalising.rewritten(self, found) if found else self.plain.normal(x)
        return super().normal(x)

    def _way(self, x: Expression) -> Callable[[Expression, Form], Rewriting] | None:
        """How to expand a function whose arguments are expanded."""
        if x.op == "factor":
            return self._factor if for_power(x.datum) else None
        if x.op == "power":
            return self._power if x.args[1].op != "num" else None
        ways = {"exp": self._exp, "ln": self._ln, "floor": self._floor, "Rabs": self._abs}
        return self._exists if x.op == "power_exists" else ways.get(x.op)

    # Signs

    def _leading(self, u: Form) -> _Leading:
        (scale, c), *others = self.scales.grouped(u).items() or [((), ZERO)]
        if self.variable in c.variables or not c:
            raise _TooShortError
        self.assume(of_form(c), NONZERO, self.show(of_form(c), NONZERO))
        rest = forms.total(self.scales.form(s) * d for s, d in others)
        return _Leading(scale, c, rest * self.scales.form(scale) ** -1 * c**-1)

    def _small(self, w: Form) -> tuple[Expression, str, str]:
        """The form written scale by scale, with proofs that it vanishes and that it is small at T."""
        tidy, vanishes = self.scales.vanishing(self.scales.grouped(w))
        small = self.scales.supposed(
            self.applied("is_small", tidy), self.outer.let("becomes_small _", vanishes)
        )
        self.assume(_ONE + tidy, POSITIVE, self.let("near_one", tidy, small))
        return tidy, vanishes, small

    def eventually(self, form: Form, kind: Kind) -> str:
        if (rank := self.scales.rank_of(form)) is not None:
            return self.weakened(of_form(form), POSITIVE, self.scales.positive(rank), kind)
        scale, c, w = self._leading(form)
        size = self.scales.expression(scale) * (_ONE + self._small(w)[0])
        sign = NONZERO if kind == NONZERO else POSITIVE
        premises = self._positive_product(size), self.show(of_form(c), sign)
        proof = self.let("sign_of_product", POSITIVE, sign, size, of_form(c), *premises)
        return self.weakened(
            of_form(form), sign, self.carried(sign, proof, size * of_form(c), of_form(form)), kind
        )

    def _positive_product(self, size: Expression) -> str:
        premises = self.let("exp_pos", *size.args[0].args), self.known(size.args[1], POSITIVE)
        return self.let("Rmult_lt_0_compat", *size.args, *premises)

    def side(self, form: Form) -> int | None:
        if self.variable not in form.variables:
            return super().side(form)
        c = of_form(self._leading(form).c)
        return 1 if self.signed(c).kind == POSITIVE else -1 if self.show(-c, POSITIVE) else None

    def difference(self, error: Expression) -> tuple[tuple[Expression, str], str]:
        """What the error equals, a proof that this vanishes, and a proof of the equation."""
        form, first = self.plain.normal(error)
        whole = self.gathered(of_form(form))
        groups, zero, is_zero = self.scales.grouped(self.normal(whole)[0]), _ZERO, "(eq_refl 0)"
        for scale in [scale for scale in groups if compare(scale) >= 0]:
            c, size = of_form(groups.pop(scale)), self.scales.expression(scale)
            if self.variable in c.variables:
                raise _TooShortError
            vanishes = self.let("both_ways", c, self.show(c, NONNEGATIVE), self.show(-c, NONNEGATIVE))
            zero, is_zero = zero + c * size, self.let("add_zero_multiple", zero, c, size, is_zero, vanishes)
        tidy, vanishes = self.scales.vanishing(groups)
        proof = self.let("drop_zero", whole, zero, tidy, self.equal(whole, zero + tidy), is_zero)
        return (tidy, vanishes), self.let("eq_trans", first, proof) if first else proof

    # Functions of an expansion. None leaves one to the kernel's own laws.

    def _peeled(self, u: Form) -> tuple[Expression, Any, Expression, str] | None:
        """u as base^k * rest, for a positive base, with the proof. None if u is 1 + small."""
        scale, c, w = self._leading(u)
        if scale:
            (rank, k), *_ = scale
            base, rest = of_atom(self.scales.atom(rank)), u * self.scales.form(((rank, -k),))
        elif c != ONE:
            base, k, rest = _ONE + self._small(w)[0], 1, c
        else:
            return None
        return base, k, of_form(rest), self.equal(of_form(u), base**k * of_form(rest))

    def _factor(self, x: Expression, u: Form) -> Rewriting:
        n = x.datum
        if self.scales.rank_of(u) is not None:
            self.plain.show(x.args[0], POSITIVE)
            return None
        if not (peeled := self._peeled(u)):
            function = self.applied("(fun w => power (1 + w)", number(n), ")")
            family = function, f"(of_power {rational(n)})", f"(power_expands {rational(n)})"
            return self._series(x, u - 1, family, lambda k: Fraction(prod(n - j for j in range(k))))
        base, k, rest, equation = peeled
        premises = equation, self.show(base, POSITIVE), self.equal(number(k) * number(n), number(k * n))
        proof = self.let("power_split", *x.args, base, number(k), rest, number(n), number(k * n), *premises)
        return base ** (k * n) * rest**n, proof

    def _ln(self, x: Expression, u: Form) -> Rewriting:
        if self.scales.rank_of(u) is not None:
            return None
        if not (peeled := self._peeled(u)):
            family = "(fun w => ln (1 + w))", "of_ln", "ln_expands"
            return self._series(x, u - 1, family, lambda k: (-1) ** (k + 1) * factorial(k - 1) if k else 0)
        base, k, rest, equation = peeled
        premises = equation, self.show(base, POSITIVE), self.show(rest, POSITIVE)
        return number(k) * node("ln", base) + node("ln", rest), self.let(
            "ln_split", *x.args, base, number(k), rest, *premises
        )

    def _exp(self, x: Expression, u: Form) -> Rewriting:
        groups = self.scales.grouped(u)
        lasting = {scale: c for scale, c in groups.items() if compare(scale) >= 0}
        if not all(self.scales.is_exponent(scale, c) for scale, c in lasting.items()):
            return self._fading(x, u)
        large = forms.total(self.scales.form(scale) * c for scale, c in lasting.items())
        small = forms.total(
            self.scales.form(scale) * c for scale, c in groups.items() if scale not in lasting
        )
        if u == large:
            for part in u.atoms:
                if part.kind == "log" and self.variable in part.variables:
                    self.plain.show(of_form(part.argument), POSITIVE)
            return None
        if u == small:
            return self._series(x, u, ("exp", "of_exp", "exp_expands"), lambda _: 1)
        a, b = of_form(large), of_form(small)
        return node("exp", a) * node("exp", b), self.let(
            "exp_split", *x.args, a, b, self.equal(x.args[0], a + b)
        )

    def _fading(self, x: Expression, u: Form) -> Rewriting:
        scale, leading, small = self._leading(u)
        if compare(scale) <= 0:
            raise _TooShortError
        c, (w, vanishes, _), m = of_form(leading), self._small(small), number(self.order)
        v = self.scales.expression(tuple((rank, -n) for rank, n in scale))
        signs = self.outer.show(-c, POSITIVE), self.outer.show(m, POSITIVE)
        bounded = self.outer.let("bounded_fading", c, "_", self.scales.function(v), m, *signs, vanishes)
        rest = self.scales.bounded_atom(node("fading", c, w, v, m), bounded)
        premises = self.let("exp_pos", *v.args), self.equal(x.args[0] * v, c * (_ONE + w))
        return v**self.order * rest, self.let("exp_fades", *x.args, c, w, v, m, *premises)

    def _series(
        self, x: Expression, small: Form, family: tuple[str, str, str], derivative: Callable[[int], Any]
    ) -> Rewriting:
        """x is f(small), where the family gives f, its derivatives at 0 and Taylor's theorem for it."""
        (function, derivatives, theorem), n = family, self.order
        w, vanishes, is_small = self._small(small)
        bounded = self.outer.let("bounded_remainder", function, derivatives, n, "_", theorem, vanishes)
        rest = self.scales.bounded_atom(node(f"remainder {function} {derivatives} {n}", w), bounded)
        terms = (
            number(Fraction(derivative(k), factorial(k))) * node("natural", w, datum=k) for k in range(n)
        )
        same = self.equal(x.args[0], w if x.op == "exp" else _ONE + w)
        outer = f"(fun z => power z {self.applied(number(x.datum))})" if x.op == "factor" else x.op
        expanded = self.let("with_remainder", function, derivatives, n, w, theorem, is_small)
        proof = self.let("eq_trans", self.let("f_equal", outer, same), expanded)
        return node("add", _ZERO, *terms, node("natural", w, datum=n) * rest), proof

    def _power(self, x: Expression, u: Form) -> Rewriting:
        base, exponent = x.args
        return node("exp", exponent * node("ln", base)), self.let(
            "power_positive", *x.args, self.show(base, POSITIVE)
        )

    def _exists(self, x: Expression, u: Form) -> Rewriting:
        exists = self.let("has_power_positive", *x.args, self.show(x.args[0], POSITIVE))
        return _ONE, self.let("exists_is_1", *x.args, exists)

    def _floor(self, x: Expression, u: Form) -> Rewriting:
        bounded = self.outer.let("bounded_rounding", self.scales.function(*x.args))
        rest = self.scales.bounded_atom(x - x.args[0], bounded)
        return x.args[0] + rest, self.let("eq_sym", self.let("Rplus_minus", *x.args, x))

    def _abs(self, x: Expression, u: Form) -> Rewriting:
        scale, leading, w = self._leading(u)
        c, size = of_form(leading), self.scales.expression(scale) * (_ONE + self._small(w)[0])
        premises = self.equal(x.args[0], size * c), self._positive_product(size)
        return size * node("Rabs", c), self.let("abs_of_multiple", *x.args, size, c, *premises)
