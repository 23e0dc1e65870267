"""The negation of a statement at its witness, and its proof."""

from collections.abc import Iterator, Mapping

from flint import ctx

from rsverify.coq import conditions, enclosures
from rsverify.coq.calculus import for_interval
from rsverify.coq.expressions import Expression, NoTranslationError, node, number, of_form
from rsverify.coq.kinds import NONNEGATIVE, POSITIVE, Kind
from rsverify.coq.scopes import Scope
from rsverify.coq.script import Script
from rsverify.coq.statements import (
    All,
    Condition,
    Given,
    Printer,
    Proposition,
    conjoined,
    in_brackets,
    in_proof,
)
from rsverify.kernel.facts import Fact
from rsverify.kernel.forms import Atom, Form
from rsverify.kernel.intervals import Box
from rsverify.kernel.rules import BITS, MAX_BITS
from rsverify.kernel.witnesses import sign_of

Values = Mapping[Atom, Expression]
_MOST_POWER = 100_000


class _Point(Scope):
    """A scope without variables, where every sign can be worked out."""

    def side(self, form: Form) -> int:
        return sign_of(form)

    def rounded(self, form: Form) -> int:
        with ctx.workprec(MAX_BITS):
            top = int(Box().enclose(form).high.floor().fmpq())
        return top - (sign_of(form - top) < 0)

    def otherwise(self, expression: Expression, kind: Kind) -> str:
        form = self.normal(expression)[0]
        if expression.op == "power_exists":
            proof = self._has_power(*expression.args)
            self.assume(expression, POSITIVE, self.let("exists_intro", *expression.args, proof))
        elif side := sign_of(form):
            self._positive(form * side)
        else:
            zero = self.show(number(0), NONNEGATIVE)
            self.assume(expression, NONNEGATIVE, self.carried(NONNEGATIVE, zero, number(0), expression))
        return self.known(expression, kind)

    def _positive(self, form: Form) -> None:
        expression, fact = of_form(form), Fact(-form)
        try:
            self.indirectly(
                expression, POSITIVE, lambda inner: enclosures.excluded(inner, [], fact, MAX_BITS)
            )
        except enclosures.ExtremeError:
            # Interval has floating-point numbers, so it is given the whole form if it can read it.
            if any(part.kind == "power" for part in form.all_atoms) or _has_vast_power(form):
                raise
            whole = for_interval(
                expression, lambda base: self.assume(base, POSITIVE, self.show(base, POSITIVE))
            )
            statement, bits = f": 0 < {self.script.in_full(whole)[0]}", _bits_for_sign(form)
            self.assume(whole, POSITIVE, self.script.by_interval(statement, f"i_prec {2 * bits}"))

    def _has_power(self, x: Expression, y: Expression) -> str:
        side = sign_of(self.normal(x)[0])
        if side > 0:
            return self.let("has_power_positive", x, y, self.show(x, POSITIVE))
        if side == 0:
            return self.let(
                "has_power_nonnegative", x, y, self.show(x, NONNEGATIVE), self.show(y, NONNEGATIVE)
            )
        premises = self.show(node("floor", y) - y, NONNEGATIVE), self.show(node("Rabs", x), POSITIVE)
        return self.let("has_power_whole", x, y, *premises)

    def holds(self, condition: Condition) -> bool:
        if condition.op == "has_power":
            base, exponent = (sign_of(self.normal(x)[0]) for x in condition.args)
            return base > 0 or (
                exponent >= 0 if base == 0 else self.holds(Condition("whole", condition.args[1:]))
            )
        return all(
            sign_of(self.normal(x)[0]) >= (kind == POSITIVE) for x, kind in conditions.signs(condition)
        )


def _has_vast_power(form: Form) -> bool:
    """Coq does not finish on a sum with a term like exp(10^9)."""
    inner = [form, *(argument for part in form.all_atoms for argument in part.arguments)]
    return any(max(n, -n) > _MOST_POWER for u in inner for monomial in u.terms for _, n in monomial)


def _bits_for_sign(form: Form) -> int:
    bits = BITS
    while bits < MAX_BITS:
        with ctx.workprec(bits):
            if Box().enclose(form).low > 0:
                break
        bits *= 2
    return bits


def _plain(claim: Proposition) -> Proposition:
    """Without the conditions for having a value, which would make its negation say less."""
    if isinstance(claim, All):
        return All((), tuple(map(_plain, claim.parts)))
    return claim._replace(body=_plain(claim.body)) if isinstance(claim, Given) else claim


def _instances(scope: _Point, claim: Given, values: Values) -> Iterator[Values]:
    """Values for the bound variable of a range."""
    if not claim.variables:
        yield {}
    elif claim.hypotheses:
        low, high = claim.hypotheses[1].args[0], claim.hypotheses[2].args[1]
        first, last = (scope.rounded(scope.normal(end.at(values))[0]) for end in (low, high))
        yield from ({claim.variables[0]: number(k)} for k in range(first, last + 1))


def _failure(
    scope: _Point, claim: Proposition, values: Values, bound: Values, proof: str
) -> tuple[Condition, Values, str] | None:
    """A comparison that is false, the indices at which it is, and its proof from that of the claim."""
    if isinstance(claim, Condition):
        return None if scope.holds(claim.at({**values, **bound})) else (claim, bound, proof)
    if isinstance(claim, All):
        for place, part in enumerate(claim.parts, 1):
            own = proof if place == len(claim.parts) else f"(proj1 {proof})"
            if found := _failure(scope, part, values, bound, own):
                return found
            proof = f"(proj2 {proof})"
    for index in _instances(scope, claim, {**values, **bound}) if isinstance(claim, Given) else ():
        assert isinstance(claim, Given)
        hypotheses = [x.at({**values, **bound, **index}) for x in claim.hypotheses]
        if all(map(scope.holds, hypotheses)):
            body = scope.applied(proof, *index.values(), *(conditions.show(scope, x) for x in hypotheses))
            if found := _failure(scope, claim.body, values, {**bound, **index}, f"({body})"):
                return found
    return None


def refutation(script: Script, claim: Given, values: Values, printer: Printer) -> tuple[list[str], str]:
    """The lines of the theorem, and its proof."""
    conclusion, needs = _plain(claim.body), list[Condition]()

    def body(scope: _Point) -> str:
        if not (found := _failure(scope, conclusion, values, {}, "supposed")):
            raise NoTranslationError("no comparison of its conclusion is false at the witness")
        false, bound, proof = found
        needs.extend(false.at(bound).needs)
        true = [conditions.show(scope, x.at(values)) for x in (*claim.hypotheses, *needs)]
        false = false.at({**values, **bound})

        def contradiction(inner: _Point) -> str:
            x, kind = next(
                s for s in conditions.signs(false) if sign_of(inner.normal(s[0])[0]) < (s[1] == POSITIVE)
            )
            return inner.contradict(x, kind, conditions.sign_proofs(inner, false, proof)[x])

        witness = "".join(
            f"let {script.variable(x)} := {script.text(value)} in " for x, value in values.items()
        )
        supposed = f"supposed : {witness}{in_proof(script, conclusion)}"
        return conditions.conjunction([*true, f"(fun {supposed} =>\n  {scope.inner().block(contradiction)})"])

    proof = _Point(script).block(body)
    parts = [*map(printer.lines, claim.hypotheses), *[printer.lines(All(tuple(needs), ()))] * bool(needs)]
    parts.append(
        [f"{' ' if k else '~'} {line}" for k, line in enumerate(in_brackets(printer.lines(conclusion)))]
    )
    witness = [f"let {printer.name(x)} : R := {printer.written(values[x])[0]} in" for x in claim.variables]
    return [*witness, *conjoined(parts)], proof
