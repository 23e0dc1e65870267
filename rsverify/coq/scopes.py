"""What is known at one place in a Coq proof, and the signs that follow from it.

A proof is the text of a Coq term. Coq's functions are total, so a fact of the kernel's is written as its
conditions for having a value, followed by the inequality.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import copy
from typing import Any, NamedTuple, Self

from rsverify.coq import identities, normalising
from rsverify.coq.expressions import (
    SUM,
    Expression,
    NoTranslationError,
    node,
    number,
    of_atom,
    of_form,
    of_term,
    rational,
)
from rsverify.coq.kinds import ANY, NONNEGATIVE, NONZERO, POSITIVE, Kind, for_power, kind_of, opposite
from rsverify.coq.script import Item, Script, binders, needed
from rsverify.kernel.facts import Fact, Literal, Never, bound, conditions
from rsverify.kernel.forms import Atom, Form


class Signed(NamedTuple):
    kind: Kind
    proof: str


class Absurd(Exception):
    """The hypotheses of a scope contradict each other, so it has nothing left to show."""

    def __init__(self, proof: str) -> None:
        self.proof = proof


class MissingError(NoTranslationError):
    """A sign does not follow from what the scope knows."""


Hypothesis = tuple[Expression, Kind] | Never
_UNKNOWN = Signed(ANY, "I")


def spelled(literals: Iterable[Literal]) -> list[Hypothesis]:
    """Each literal after its conditions, in a fixed order."""
    facts = sorted((x for x in literals if isinstance(x, Fact)), key=_order)
    nevers = sorted(
        (x for x in literals if isinstance(x, Never)), key=lambda x: (x.size, sorted(map(_order, x.facts)))
    )
    ordered = dict.fromkeys([*(x for fact in facts for x in (*conditions(fact.form), fact)), *nevers])
    return [stated(x) if isinstance(x, Fact) else x for x in ordered]


def _order(fact: Fact) -> tuple[str, bool]:
    return fact.form.key, fact.strict


def stated(fact: Fact) -> tuple[Expression, Kind]:
    return of_form(fact.form), POSITIVE if fact.strict else NONNEGATIVE


def opened(never: Never) -> tuple[list[Atom], list[Any]]:
    return [bound(k) for k in range(never.size)], spelled(never.facts)


def opened_at(never: Never, variables: Sequence[Atom]) -> list[tuple[Expression, Kind]]:
    own, hypotheses = opened(never)
    renamed = dict(zip(own, map(of_atom, variables), strict=True))
    return [(expression.at(renamed), kind) for expression, kind in hypotheses]


class Scope:
    def __init__(self, script: Script) -> None:
        self.script = script
        self.lines: list[Item] = []
        self.signs: dict[Form, Signed] = {}
        self.nevers: dict[Never, str] = {}
        self.normals: dict[Expression, tuple[Form, str | None]] = {}

    # Writing

    def applied(self, *parts: Any) -> str:
        return " ".join(self.script.text(x) if isinstance(x, Expression) else str(x) for x in parts)

    def let(self, *parts: Any) -> str:
        """A name for a lemma applied to expressions, kinds and proofs."""
        name = self.script.fresh("h")
        self.lines.append((frozenset([name]), f"let {name} := {self.applied(*parts)} in"))
        return name

    def proposition(self, hypothesis: Hypothesis) -> str:
        if not isinstance(hypothesis, Never):
            return hypothesis[1].of(self.script.text(hypothesis[0], SUM))
        return self.impossible(*opened(hypothesis))

    def impossible(self, variables: Sequence[Atom], hypotheses: Sequence[Hypothesis]) -> str:
        texts = (
            f"({self.proposition(x)})" if isinstance(x, Never) else self.proposition(x) for x in hypotheses
        )
        body = " -> ".join([*texts, "False"])
        return f"forall {binders(list(map(self.script.variable, variables)))}, {body}" if variables else body

    def inner(self, hidden: Sequence[Atom] = ()) -> Self:
        """A scope within this one, where new variables take the names of the hidden ones."""
        inner = copy(self)
        inner.lines = []
        inner.signs, inner.nevers = _without(self.signs, hidden), _without(self.nevers, hidden)
        inner.normals = _without(self.normals, hidden)
        return inner

    def block(self, body: Callable[[Self], str]) -> str:
        """The proof that `body` gives, after the lines that it rests on."""
        try:
            result = body(self)
        except Absurd as absurd:
            result = f"False_ind _ {absurd.proof}"
        return "\n  ".join([*needed(self.lines, result), result])

    def supposing(
        self, variables: Sequence[Atom], hypotheses: Sequence[Hypothesis], body: Callable[[Self], str]
    ) -> tuple[str, str]:
        """The binders and the body of a proof for all values of the variables that meet the hypotheses."""
        named = {self.script.fresh("h"): hypothesis for hypothesis in hypotheses}

        def within(inner: Self) -> str:
            for name, hypothesis in named.items():
                if isinstance(hypothesis, Never):
                    inner.nevers[hypothesis] = name
                else:
                    inner.assume(*hypothesis, name)
            return body(inner)

        head = binders(list(map(self.script.variable, variables)))
        head += "".join(f"({name} : {self.proposition(hypothesis)}) " for name, hypothesis in named.items())
        return head, self.inner(variables).block(within)

    def function(
        self, variables: Sequence[Atom], hypotheses: Sequence[Hypothesis], body: Callable[[Self], str]
    ) -> str:
        head, proof = self.supposing(variables, hypotheses, body)
        return f"(fun {head}=>\n  {proof})" if head else f"({proof})"

    # Equations

    def normal(self, expression: Expression) -> tuple[Form, str | None]:
        """The normal form, and a proof that the expression equals it, unless it is already written so."""
        if expression not in self.normals:
            self.normals[expression] = normalising.normal(self, expression)
        return self.normals[expression]

    def equal(self, left: Expression, right: Expression) -> str:
        return identities.identity(self, left, right)

    def carried(self, kind: Kind, proof: str, source: Expression, target: Expression) -> str:
        """The proof of a sign, for an expression that is equal by algebra."""
        return (
            proof
            if source is target
            else self.let("carry", kind, source, target, self.equal(source, target), proof)
        )

    def side(self, form: Form) -> int | None:
        """The sign of a form, if `abs` and `sign` are to be worked out there."""
        return None if form.rational is None else (form.rational > 0) - (form.rational < 0)

    def rounded(self, form: Form) -> int | None:
        """Likewise its floor."""
        return None if form.rational is None else int(form.rational.floor())

    # Signs

    def assume(self, expression: Expression, kind: Kind, proof: str) -> None:
        form, equation = self.normal(expression)
        if equation:
            proof = self.let("carry", kind, expression, of_form(form), equation, proof)
        if (value := form.rational) is not None:
            if kind not in kind_of(value):
                raise Absurd(self.let("false_number", kind, rational(value), "eq_refl", proof))
        elif form.scale != 1:
            self._cancel(form, number(form.scale), form.primitive, Signed(kind, proof))
        elif kind not in (known := self.signs.get(form, _UNKNOWN)).kind:
            self.signs[form] = self._joined(of_form(form), known, Signed(kind, proof))
            if len(form.terms) == 1:
                self._assume_of_factors(form, self.signs[form])

    def _cancel(self, form: Form, positive: Expression, rest: Form, known: Signed) -> None:
        whole, part = of_form(form), of_form(rest)
        premises = self.equal(whole, positive * part), self.show(positive, POSITIVE), known.proof
        self.assume(part, known.kind, self.let("factor_sign", known.kind, positive, part, whole, *premises))

    def _assume_of_factors(self, form: Form, known: Signed) -> None:
        ((monomial, c),) = form.terms.items()
        whole = of_form(form)
        if positive := tuple(factor for factor in monomial if factor[0].is_positive):
            rest = Form({tuple(factor for factor in monomial if factor not in positive): c})
            return self._cancel(form, of_term(positive, 1), rest, known)
        nonzero = self.weakened(whole, *known, NONZERO) if NONZERO in known.kind else None
        if c < 0 or len(monomial) > 1:
            for factor in monomial if nonzero else ():
                one, others = of_term((factor,), 1), of_term(tuple(f for f in monomial if f != factor), c)
                split = self.equal(whole, others * one)
                self.assume(one, NONZERO, self.let("factor_nonzero", others, one, whole, split, nonzero))
            return None
        ((part, n),) = monomial
        base = of_atom(part)
        if n != 1:
            if nonzero:
                proof = self.let("base_nonzero", base, number(n), self.show(number(n), NONZERO), nonzero)
                self.assume(base, NONZERO, proof)
            if n % 2 == 1 and NONNEGATIVE in known.kind:
                premise = self.weakened(whole, *known, NONNEGATIVE)
                self.assume(
                    base, NONNEGATIVE, self.let("base_nonnegative", base, f"({n})", "eq_refl", premise)
                )
        elif part.kind == "abs" and nonzero:
            self.assume(base.args[0], NONZERO, self.let("abs_nonzero", *base.args, nonzero))
        elif part.kind == "exists" and known.kind == POSITIVE and base.args[1].op == "num":
            exists, n = self.let("exists_elim", *base.args, known.proof), base.args[1].datum
            proof = self.let("has_power_needs", base.args[0], rational(n), exists)
            self.assume(base.args[0], for_power(n), proof)
        return None

    def show(self, expression: Expression, kind: Kind) -> str:
        known = self.signed(expression, kind)
        return (
            self.weakened(expression, *known, kind)
            if kind in known.kind
            else self.otherwise(expression, kind)
        )

    def otherwise(self, expression: Expression, kind: Kind) -> str:
        """A sign that is not on record. A subclass has more ways to find one."""
        return self.known(expression, kind)

    def known(self, expression: Expression, kind: Kind, found: Signed | None = None) -> str:
        found = found or self.signed(expression, kind)
        if kind not in found.kind:
            wanted = kind.of(self.script.text(expression, SUM))
            raise MissingError(f"{wanted} does not follow from its premises")
        return self.weakened(expression, *found, kind)

    def show_by_parts(self, expression: Expression, kind: Kind) -> str:
        """For a sum of products of powers, which need not be multiplied out."""
        return self.known(expression, kind, self._by_factors(expression))

    def _by_factors(self, expression: Expression) -> Signed:
        if expression.op == "num":
            return self.signed(expression)
        return self._by_parts(expression, self.signed if expression.op == "factor" else self._by_factors)

    def signed(self, expression: Expression, enough: Kind = POSITIVE) -> Signed:
        """As much as is known, or is enough."""
        known, found = _UNKNOWN, self._findings(expression)
        while enough not in known.kind and (more := next(found, None)):
            known = self._joined(expression, known, more)
        return known

    def _findings(self, expression: Expression) -> Iterator[Signed]:
        form, equation = self.normal(expression)
        written = of_form(form)
        if equation:
            kind, proof = self.signed(written)
            yield Signed(kind, self.let("carry", kind, written, expression, f"(eq_sym {equation})", proof))
        elif form.rational is not None:
            yield Signed(kind_of(form.rational), f"(sign_of_number {rational(form.rational)})")
            return
        elif form in self.signs:
            yield self.signs[form]
        if not equation:
            for factor, rest in _splits(form):
                if rest in self.signs and rest != form:
                    kind, proof = self._combined(
                        "mul", factor, self.signed(factor), of_form(rest), self.signs[rest]
                    )
                    yield Signed(kind, self.carried(kind, proof, factor * of_form(rest), written))
        yield self._by_parts(expression, self.signed)

    def _by_parts(self, expression: Expression, signed: Callable[[Expression], Signed]) -> Signed:
        op, args, n = expression.op, expression.args, expression.datum
        if op in ("add", "mul"):
            known = signed(args[0])
            for k, part in enumerate(args[1:], 1):
                if known.kind:
                    known = self._combined(op, node(op, *args[:k]), known, part, signed(part))
            return known if known.kind else _UNKNOWN
        if op in ("exp", "PI"):
            return Signed(POSITIVE, self.let("exp_pos", *args) if args else "PI_RGT_0")
        if op == "power_exists" and args[1].op == "num":
            need = for_power(args[1].datum)
            if need in self.signed(args[0], need).kind:
                exists = self.let(
                    "has_power_from", args[0], rational(args[1].datum), self.show(args[0], need)
                )
                return Signed(POSITIVE, self.let("exists_intro", *args, exists))
        if op not in ("neg", "Rabs", "factor", "power"):
            return _UNKNOWN
        kind, proof = known = signed(args[0])
        if op == "Rabs":
            return Signed(kind | NONNEGATIVE, self.let("sign_of_abs", kind, *args, proof))
        if op == "neg":
            if NONZERO not in kind:
                return _UNKNOWN
            return Signed(
                NONZERO, self.let("Ropp_neq_0_compat", *args, self.weakened(args[0], *known, NONZERO))
            )
        if op == "factor" and n.denominator == 1:
            proof = self.let("sign_of_whole_power", kind, *args, f"({n})", proof)
            return Signed(kind if n % 2 else kind | NONNEGATIVE, proof)
        proof = self.let("sign_of_power", kind, args[0], number(n) if op == "factor" else args[1], proof)
        return Signed(kind, proof) if NONNEGATIVE in kind else _UNKNOWN

    def _combined(self, op: str, left: Expression, a: Signed, right: Expression, b: Signed) -> Signed:
        """The sign of a sum or a product."""
        both = a.kind & b.kind
        kind = both if op == "mul" else a.kind | b.kind if NONNEGATIVE in both else ANY
        lemma = "sign_of_product" if op == "mul" else "sign_of_sum"
        return Signed(kind, self.let(lemma, a.kind, b.kind, left, right, a.proof, b.proof))

    def _joined(self, expression: Expression, a: Signed, b: Signed) -> Signed:
        if a.kind in b.kind or b.kind in a.kind:
            return a if b.kind in a.kind else b
        return Signed(a.kind | b.kind, self.let("join", a.kind, b.kind, expression, a.proof, b.proof))

    def weakened(self, expression: Expression, known: Kind, proof: str, kind: Kind) -> str:
        return proof if known == kind else self.let("weaken", known, kind, expression, "eq_refl", proof)

    # Contradictions

    def contradict(self, expression: Expression, kind: Kind, proof: str) -> str:
        return self.let("clash", kind, expression, "eq_refl", proof, self.show(-expression, opposite(kind)))

    def indirectly(self, expression: Expression, kind: Kind, body: Callable[[Self], str]) -> str:
        """A sign, given a proof of False from its opposite. It is known from here on."""
        refutation = self.function([], [(-expression, opposite(kind))], body)
        proof = self.let("by_contradiction", kind, expression, "eq_refl", refutation)
        self.assume(expression, kind, proof)
        return proof

    def exclude(self, never: Never, proof: str) -> None:
        self.nevers[never] = self.let(f"({proof} : {self.proposition(never)})")

    def refute(self, never: Never, values: Sequence[Atom]) -> str:
        """False, since the facts hold at these variables."""
        if never not in self.nevers:
            raise MissingError("a quantified fact is not among its premises")
        proofs = [self.show(*hypothesis) for hypothesis in opened_at(never, values)]
        return self.let(self.nevers[never], *map(of_atom, values), *proofs)

    def meet(self, hypothesis: Hypothesis, values: Mapping[Atom, Form]) -> str:
        """A proof of the hypothesis at these values."""
        chosen = {x: of_form(value) for x, value in values.items()}
        if not isinstance(hypothesis, Never):
            return self.show(hypothesis[0].at(chosen), hypothesis[1])
        if hypothesis.variables.isdisjoint(values) and hypothesis in self.nevers:
            return self.nevers[hypothesis]
        variables, facts = opened(hypothesis)
        there = [(expression.at(chosen), kind) for expression, kind in facts]
        return self.function(
            variables, there, lambda inner: inner.refute(hypothesis.replaced(values), variables)
        )


def _splits(form: Form) -> Iterator[tuple[Expression, Form]]:
    """Ways to write the form as a factor of evident sign times a form whose sign may be on record."""
    factor, rest = number(form.scale), form.primitive
    yield factor, rest
    yield number(-form.scale), -rest
    if len(form.terms) == 1:
        ((monomial, c),) = rest.terms.items()
        if positive := tuple(item for item in monomial if item[0].is_positive):
            yield of_term(positive, form.scale), Form({tuple(f for f in monomial if f not in positive): c})


def _without(known: dict, hidden: Sequence[Atom]) -> dict:
    return {key: value for key, value in known.items() if key.variables.isdisjoint(hidden)}
