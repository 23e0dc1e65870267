"""The kernel's interval arithmetic, replayed: it proposes each range, and Coq checks that one operation."""

from collections.abc import Sequence
from fractions import Fraction
from functools import reduce
from typing import Any, NamedTuple

from flint import arb, ctx

from rsverify.coq.expressions import (
    ARITHMETIC,
    Expression,
    NoTranslationError,
    fraction,
    listed,
    node,
    number,
    of_atom,
    of_form,
    of_term,
    rational,
)
from rsverify.coq.identities import folded
from rsverify.coq.kinds import ANY, NONNEGATIVE, NONZERO, POSITIVE, Kind
from rsverify.coq.scopes import Absurd, Scope, stated
from rsverify.kernel import forms, intervals
from rsverify.kernel.facts import Fact, whole
from rsverify.kernel.forms import Atom, Exponent, Form, Monomial
from rsverify.kernel.intervals import INFINITY, LINE, Box, Interval, between

_FEW_BITS, _GUARD_BITS, _MOST_MULTIPLIED = 24, 40, 16
_MOST_SIZE_BITS = 1200
_X = forms.variable("x")
_OF_KIND = {ANY: LINE, NONNEGATIVE: intervals.NONNEGATIVE, POSITIVE: intervals.POSITIVE}


class ExtremeError(NoTranslationError):
    """An enclosure needs ends that Coq would be too slow to work with as rationals."""


class _Tame(Box):
    """A box whose ends can be written out as rationals: those of extreme size are moved outwards."""

    def __missing__(self, part: Atom | Monomial) -> Interval:
        # Coq is given each factor's moved ends, so what is made of factors must start from those.
        if isinstance(part, tuple) and len(part) > 1:
            side = reduce(intervals.multiply, (self[(factor,)] for factor in part))
        elif isinstance(part, tuple) and part and part[0][1] < 0:
            ((base, n),) = part
            side = Box({_X: self[((base, -n),)]})[((_X, -1),)]
        else:
            side = super().__missing__(part)
        high = _lowered(side.high.neg(exact=True)).neg(exact=True)
        self[part] = side._replace(low=_lowered(side.low), high=high)
        return self[part]


def _lowered(end: Any) -> Any:
    largest = arb(2) ** min(8 * ctx.prec, _MOST_SIZE_BITS)
    if end.is_finite() and abs(end) > largest:
        return largest if end > 0 else -INFINITY
    if 0 < abs(end) < 1 / largest:
        return arb(0) if end > 0 else -1 / largest
    return end


def _excludes(narrowings: Sequence[tuple[Atom, Fact]], fact: Fact) -> bool:
    sides = Box()
    for x, narrowing in narrowings:
        sides[x] = _Tame(sides).allowed(x, narrowing)
        if sides[x].is_empty:
            return True
    return _Tame(sides).enclose(-fact.form).exceeds_zero(not fact.strict)


def excluded(scope: Scope, narrowings: Sequence[tuple[Atom, Fact]], fact: Fact, most_bits: int) -> str:
    """False, from the facts of the rule `enclosure`. Short numbers are quicker to check, so they go first."""
    bits = _FEW_BITS
    while bits < 4 * most_bits:
        with ctx.workprec(bits):
            if _excludes(narrowings, fact):
                ranges = _Ranges(scope, {})
                for x, narrowing in narrowings:
                    ranges = _Ranges(scope, {**ranges.sides, x: ranges.narrowed(x, narrowing)})
                expression, kind = stated(fact.negated())
                return scope.contradict(expression, kind, ranges.sign(ranges.of_form(-fact.form), kind))
        bits *= 2
    raise ExtremeError("it needs numbers too large or too small to write out")


class _Range(NamedTuple):
    expression: Expression
    interval: Interval
    name: str
    proof: str


class _Ranges:
    def __init__(self, scope: Scope, sides: dict[Atom, _Range]) -> None:
        self.scope, self.sides = scope, sides
        self.box = _Tame({x: side.interval for x, side in sides.items()})
        self.done: dict[Monomial, _Range] = {}

    def _name(self, interval: Interval) -> str:
        ends = [
            f"Bound {str(bool(is_open)).lower()} {rational(end.fmpq() * side)}"
            if end.is_finite()
            else "Unbounded"
            for end, side, is_open in (
                (interval.low, 1, interval.low_open),
                (interval.high, -1, interval.high_open),
            )
        ]
        return self.scope.script.declare("Definition", "range", f": range := ({', '.join(ends)}).")

    def _claim(self, expression: Expression, interval: Interval, exact: str, *proof: Any) -> _Range:
        """The expression lies in the interval, since it lies in the range `exact`, which Coq works out."""
        scope, name = self.scope, self._name(interval)
        check = scope.script.computed(f"inside ({exact}) {name}")
        within = scope.let("widen", f"({exact})", name, expression, check, f"({scope.applied(*proof)})")
        if interval.is_empty:
            raise Absurd(
                scope.let("not_in_empty", name, expression, scope.script.computed(f"is_empty {name}"), within)
            )
        return _Range(expression, interval, name, within)

    def _unbounded(self, expression: Expression) -> _Range:
        return _Range(expression, LINE, "line", f"(in_line {self.scope.applied(expression)})")

    def _unary(
        self, operation: str, a: _Range, expression: Expression, interval: Interval, *premises: str
    ) -> _Range:
        return self._claim(
            expression,
            interval,
            f"range_{operation} {a.name}",
            f"in_{operation}",
            a.name,
            a.expression,
            *premises,
            a.proof,
        )

    def _met(self, a: _Range, interval: Interval, exact: str, proof: str) -> _Range:
        return self._claim(
            a.expression,
            interval,
            f"meet {a.name} ({exact})",
            "in_meet",
            a.name,
            f"({exact})",
            a.expression,
            a.proof,
            proof,
        )

    def _restricted(self, a: _Range, kind: Kind, proof: str) -> _Range:
        interval = a.interval.meet(_OF_KIND[kind])
        if interval == a.interval:
            return a
        return self._met(a, interval, f"of_kind {kind}", self.scope.let("in_kind", kind, a.expression, proof))

    def sign(self, a: _Range, kind: Kind) -> str:
        within = self._claim(a.expression, _OF_KIND[kind], a.name, a.proof)
        return self.scope.let("kind_in", kind, a.expression, "eq_refl", within.proof)

    def narrowed(self, x: Atom, fact: Fact) -> _Range:
        scope, side, interval = self.scope, self.of_atom(x), self.box.allowed(x, fact)
        if interval == side.interval:
            return side
        if fact.form.primitive == whole(x.form).form.primitive:
            is_whole = scope.show(node("floor", side.expression) - side.expression, NONNEGATIVE)
            return self._unary(
                "whole", side, side.expression, interval, scope.let("whole_intro", side.expression, is_whole)
            )
        a, b = map(self.of_form, forms.linear(fact.form, x) or ())
        kind = stated(fact)[1]
        has_sign = f"inside {a.name} (of_kind Positive) || inside (flip {a.name}) (of_kind Positive)"
        nonzero = scope.let("nonzero_in", a.name, a.expression, scope.script.computed(has_sign), a.proof)
        line = scope.show(a.expression * side.expression + b.expression, kind)
        expressions = a.expression, b.expression, side.expression
        proof = scope.let("in_solutions", kind, a.name, b.name, *expressions, nonzero, a.proof, b.proof, line)
        return self._met(side, interval, f"solutions {kind} {a.name} {b.name}", proof)

    def of_form(self, form: Form) -> _Range:
        factors = {of_term((f,), 1): self._of_factor(*f) for monomial, _ in form.ordered for f in monomial}
        expression = of_form(form)
        return factors.get(expression) or self._arithmetic(
            expression, list(factors.values()), self.box.enclose(form)
        )

    def _arithmetic(self, expression: Expression, parts: list[_Range], interval: Interval) -> _Range:
        places = {part.expression: place for place, part in enumerate(parts)}

        def data(x: Expression) -> str:
            if x.op not in ARITHMETIC or x in places:
                return f"(Atom {places[x]})"
            return f"(Num {rational(x.datum)})" if x.op == "num" else folded(x.op, list(map(data, x.args)))

        if not (interval.low.is_finite() or interval.high.is_finite()):
            return self._unbounded(expression)
        formula = self.scope.script.declare("Definition", "formula", f":= {data(expression)}.")
        given = f"{listed(part.name for part in parts)} {formula}"
        proofs = "".join(f"(conj {part.proof} " for part in parts) + "I" + ")" * len(parts)
        values = listed(self.scope.applied(part.expression) for part in parts)
        return self._claim(expression, interval, f"enclose {given}", "in_enclose", given, values, proofs)

    def _of_factor(self, part: Atom, n: Exponent) -> _Range:
        if ((part, n),) not in self.done:
            self.done[((part, n),)] = self.of_atom(part) if n == 1 else self._raised(part, n)
        return self.done[((part, n),)]

    def _raised(self, part: Atom, n: Exponent) -> _Range:
        scope, a, interval = self.scope, self._of_factor(part, 1), self.box[((part, n),)]
        expression = a.expression**n
        if n < 0:
            size = self._of_factor(part, -n)
            inverse = self._unary(
                "inverse", size, node("Rinv", size.expression), interval, scope.show(size.expression, NONZERO)
            )
            if n == -1:
                return inverse._replace(
                    expression=expression,
                    proof=scope.let("in_reciprocal", inverse.name, a.expression, inverse.proof),
                )
            opposite = scope.equal(number(n), -number(-n))
            proof = scope.let(
                "in_negative_power",
                inverse.name,
                a.expression,
                number(-n),
                inverse.proof,
                number(n),
                opposite,
            )
            return inverse._replace(expression=expression, proof=proof)
        if n.denominator == 1 and (n <= _MOST_MULTIPLIED or a.interval.low < 0):
            return self._unary(f"power {n}", a, expression, interval)
        nonnegative = (
            self.sign(a, NONNEGATIVE) if a.interval.low >= 0 else scope.show(a.expression, NONNEGATIVE)
        )
        a = self._restricted(a, NONNEGATIVE, nonnegative)
        return self._signed_power(
            self._rising(a, expression, interval, NONNEGATIVE, nonnegative), a, number(n)
        )

    def _signed_power(self, power: _Range, base: _Range, exponent: Expression) -> _Range:
        kind = POSITIVE if base.interval.exceeds_zero(True) else NONNEGATIVE
        proof = self.scope.let("sign_of_power", kind, base.expression, exponent, self.sign(base, kind))
        return self._restricted(power, kind, proof)

    def of_atom(self, part: Atom) -> _Range:
        expression, interval = of_atom(part), self.box[part]
        if part in self.sides:
            return self.sides[part]
        if part.kind == "sign":
            return self._claim(expression, interval, "range_sign", "in_sign", *expression.args)
        if part.kind == "pi":
            low, high = number(interval.low.fmpq()), number(-interval.high.fmpq())
            ends = self._end(low, expression), self._end(high, -expression)
            return _Range(expression, interval, self._name(interval), f"(conj {' '.join(ends)})")
        if part.kind not in ("base", "abs", "floor", "exp", "log", "power"):
            return self._unbounded(expression)
        a = self.of_form(part.argument)
        if part.kind == "base":
            return self._claim(expression, interval, a.name, a.proof)
        if part.kind in ("abs", "floor"):
            return self._unary(part.kind, a, expression, interval)
        if part.kind == "power":
            return self._power(a, self.of_form(part.arguments[1]), interval)
        return (
            self._exp(a, interval)
            if part.kind == "exp"
            else self._log(a, interval, self.scope.show(a.expression, POSITIVE))
        )

    def _exp(self, a: _Range, interval: Interval) -> _Range:
        image = self._rising(a, node("exp", a.expression), interval, ANY, "I")
        return self._restricted(image, POSITIVE, self.scope.let("exp_pos", a.expression))

    def _log(self, a: _Range, interval: Interval, positive: str) -> _Range:
        return self._rising(
            self._restricted(a, POSITIVE, positive), node("ln", a.expression), interval, POSITIVE, positive
        )

    def _power(self, a: _Range, n: _Range, interval: Interval) -> _Range:
        scope, expression = self.scope, node("power", a.expression, n.expression)
        if n.interval.low == 1 == n.interval.high:
            return self._claim(
                expression, interval, a.name, "in_first_power", a.name, *expression.args, n.proof, a.proof
            )
        if not a.interval.exceeds_zero(True):
            unknown = self._unbounded(expression)
            return self._signed_power(unknown, a, n.expression) if a.interval.low >= 0 else unknown
        positive = self.sign(a, POSITIVE)
        log = self._log(a, Box({_X: a.interval}).enclose(forms.log(_X.form)), positive)
        exp = self._exp(
            self._arithmetic(
                n.expression * log.expression, [n, log], intervals.multiply(n.interval, log.interval)
            ),
            interval,
        )
        proof = scope.let("in_positive_power", exp.name, *expression.args, positive, exp.proof)
        return exp._replace(expression=expression, proof=proof)

    def _rising(self, a: _Range, image: Expression, interval: Interval, kind: Kind, in_domain: str) -> _Range:
        """Where the lower end is 0 because of the function's sign, it is left to the caller."""
        scope = self.scope
        if image.op != "ln" and interval.low == 0:
            interval = between(-INFINITY, interval.high, True, interval.high_open)
        name = self._name(interval)

        def at(end: Any) -> Expression:
            return node(image.op, number(end.fmpq()), datum=image.datum)

        low = self._end(number(interval.low.fmpq()), at(a.interval.low)) if interval.low.is_finite() else "I"
        high = (
            self._end(at(a.interval.high), number(interval.high.fmpq())) if interval.high.is_finite() else "I"
        )
        if image.op == "factor":
            function = f"(fun z => power z {scope.applied(number(image.datum))})", kind
            rises = f"(power_rises {rational(image.datum)} eq_refl)"
        else:
            function, rises = (image.op, kind), f"{image.op}_rises"
        fits = scope.script.computed(f"ends_fit {kind} {a.name} {name}")
        proof = scope.let(
            "in_rising", *function, a.name, name, rises, fits, low, high, a.expression, in_domain, a.proof
        )
        return _Range(image, interval, name, proof)

    def _end(self, low: Expression, high: Expression) -> str:
        """low <= high, where one is a rational and the other is a function's value at a rational."""
        script = self.scope.script
        value, end = (high, low) if low.op == "num" else (low, high)
        first = ""
        if value.op == "factor":
            base, n = value.args[0].datum, value.datum
            if _is_exact_power(base, n, end.datum):
                root = f"exact_root {rational(base)} {rational(n)} {rational(end.datum)} computed"
                return f"(Req_le _ _ (eq_sym ({root})))" if value is high else f"(Req_le _ _ ({root}))"
            first = "rewrite power_positive by lra; "
        statement = f": {script.in_full(low)[0]} <= {script.in_full(high)[0]}"
        return script.by_interval(statement, f"i_prec {ctx.prec + _GUARD_BITS + _size_bits(value)}", first)


def _is_exact_power(base: Fraction, n: Fraction, value: Fraction) -> bool:
    if base in (0, 1):
        return value == base
    return max(n.numerator, n.denominator) <= 64 and base**n.numerator == value**n.denominator


def _size_bits(value: Expression) -> int:
    """A large exponent magnifies a rounding error by its own size."""
    exponent = value.datum if value.op == "factor" else value.args[0].datum if value.op == "exp" else 0
    return int(abs(fraction(exponent))).bit_length()
