"""From the kernel's expanded forms back to terms: the statement's own where they match, else the shortest."""

import math
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import cache

from rsverify.errors import RsverifyError
from rsverify.exposition.derivations import is_wholeness
from rsverify.exposition.tidying import added, negated, size, tidied
from rsverify.kernel import forms
from rsverify.kernel.facts import Fact, Literal, normal
from rsverify.kernel.forms import BINDERS, Atom, Exponent, Form, Monomial
from rsverify.kernel.statements import Reader
from rsverify.provers.factoring import factors
from rsverify.terms.building import unused
from rsverify.terms.term import REALS, Term, number, variable

_ZERO, _ONE = number(0), number(1)
_MOST_FACTORED = 40
_OPS = {"power": "pow"}


class Formulas:
    def __init__(self, statement: Term, is_traced: bool) -> None:
        """In a statement traced from a claim, the names tell which functions are chances."""
        self._terms: dict[Form, Term] = {}
        self._comparisons: dict[Literal, Term] = {}
        self._chances: set[tuple[str, Form]] = set()
        self.term, self.comparison = cache(self._term), cache(self._comparison)
        self._reader = reader = Reader({name: forms.variable(name).form for name in statement.variables})
        for name in {part.args[0] for part in statement.parts() if part.op == "call"} if is_traced else ():
            count = "S" if name == "P" else f"N_{name[2:]}" * name.startswith("p_")
            self._chances |= {(name, forms.variable(count).form)} if count in statement.variables else set()
        for part in statement.parts():
            if part.variables <= statement.variables:
                with suppress(RsverifyError):
                    self._note(part, reader)

    def _note(self, part: Term, reader: Reader) -> None:
        if part.op in ("le", "lt"):
            self._comparisons.setdefault(normal(reader.facts(part)[0]), part)
        elif part.op in REALS:
            known = self._terms.setdefault(form := reader.form(part), tidied(part))
            self._terms[form] = min(known, tidied(part), key=size)

    def facts(self, comparison: Term) -> list[Fact]:
        is_plain = comparison.op in ("le", "lt") and comparison.variables <= self._reader.values.keys()
        return self._reader.facts(comparison) if is_plain else []

    def written_scale(self, fact: Fact) -> Fraction:
        """The scale that its form would have, were it the difference of the sides as they are written."""
        written = self.comparison(fact)
        reader = Reader({name: forms.variable(name).form for name in written.variables})
        ratio = reader.facts(written)[0].form.scale / self._simplified(fact.form).scale
        return as_fraction(ratio * fact.form.scale)

    def _simplified(self, form: Form) -> Form:
        """Chances add up to 1."""
        sums = (x for x in form.atoms if x.kind == "sum" and x.arguments[1] == forms.ONE)
        totals = [x for x in sums if x.argument.atoms and x.argument == x.argument.atoms[0].form]
        ones = {x: forms.ONE for x in totals if (x.argument.atoms[0].name, x.arguments[2]) in self._chances}
        return forms.replace(form, ones)

    def _comparison(self, fact: Fact, is_equation: bool = False) -> Term:
        if is_wholeness(fact):
            return Term(
                "whole", self.term(next(x for x in reversed(fact.form.atoms) if x.kind == "floor").argument)
            )
        if (
            fact.strict
            and len(atoms := fact.form.atoms) == 1
            and atoms[0].kind == "abs"
            and fact.form == atoms[0].form
        ):
            return Term("ne", self.term(atoms[0].argument), _ZERO)
        op = "eq" if is_equation else "lt" if fact.strict else "le"
        if (own := self._comparisons.get(normal(fact))) and own.op == op:
            return own
        form = _with_whole_coefficients(self._simplified(fact.form))
        above = Form({monomial: c for monomial, c in form.terms.items() if c > 0})
        ways = [(self.term(above - form), self.term(above)), (_ZERO, self.term(form))]
        # A sum or a value of a function is most often what a fact is about.
        for monomial, c in form.ordered if len(form.terms) > 2 else ():
            if len(monomial) == 1 and monomial[0][0].kind in ("call", "sum", "log"):
                alone = Form({monomial: c})
                sides = self.term(alone * (1 / c)), self.term((alone - form) * (1 / c))
                ways.append(sides if c < 0 else sides[::-1])
        left, right = min(ways, key=lambda sides: sum(map(size, sides)))
        return Term(
            op,
            *(sorted((left, right), key=lambda x: (x is _ZERO, size(x))) if is_equation else (left, right)),
        )

    def _term(self, form: Form) -> Term:
        if form.rational is not None:
            return tidied(number(as_fraction(form.rational)))
        return min(map(tidied, self._ways(form)), key=size)

    def _ways(self, form: Form) -> Iterator[Term]:
        if form in self._terms:
            yield self._terms[form]
        if -form in self._terms:
            yield negated(self._terms[-form])
        ordered = sorted(
            form.ordered, key=lambda item: (item[1] < 0, not item[0], -sum(n for _, n in item[0]))
        )
        yield added([tidied(self._monomial(monomial, as_fraction(c))) for monomial, c in ordered])
        if not 1 < len(form.terms) <= _MOST_FACTORED:
            return
        with suppress(RsverifyError):
            scale, pieces = factors(form)
            if len(pieces) > 1 or (pieces and pieces[0][1] != 1):
                yield self._product(as_fraction(scale), pieces)
        yield from self._grouped(form)

    def _grouped(self, form: Form) -> Iterator[Term]:
        """With the commonest factor taken out of the terms that have it."""
        powers = [factor for monomial, _ in form.ordered for factor in monomial]
        best = max(powers, key=lambda factor: (powers.count(factor) - 1) * len(factor[0].key))
        inside = Form({monomial: c for monomial, c in form.terms.items() if best in monomial})
        if 1 < len(inside.terms) < len(form.terms):
            yield added([self.term(inside), self.term(form - inside)])
        elif len(inside.terms) > 1:
            rest = Form({tuple(x for x in monomial if x != best): c for monomial, c in form.terms.items()})
            yield Term("mul", self._monomial((best,), Fraction(1)), self.term(rest))

    def _product(self, scale: Fraction, pieces: tuple[tuple[Form, int], ...]) -> Term:
        single, sums = forms.ONE, list[tuple[Form, int]]()
        for piece, n in pieces:
            if len(piece.terms) == 1:
                single *= piece**n
                continue
            whole = _with_whole_coefficients(piece)
            signs = sum((1 if c > 0 else -1) * (2 if monomial else 1) for monomial, c in whole.terms.items())
            is_turned = -whole in self._terms or (signs < 0 and whole not in self._terms)
            scale *= as_fraction(piece.scale / whole.scale) ** n * (-1) ** (n % 2 * is_turned)
            sums.append((-whole if is_turned else whole, n))
        mixed = (k for k, (piece, n) in enumerate(sums) if n % 2 and min(piece.terms.values()) < 0)
        if scale < 0 and (k := next(mixed, None)) is not None:
            scale, sums[k] = -scale, (-sums[k][0], sums[k][1])
        raised = [(self.term(piece), n) for piece, n in sums]
        if len(single.terms) != 1:
            return self._monomial((), scale, [(self.term(single), 1), *raised])
        ((monomial, c),) = single.terms.items()
        return self._monomial(monomial, scale * as_fraction(c), raised)

    def _monomial(self, monomial: Monomial, c: Fraction, more: list[tuple[Term, int]] | None = None) -> Term:
        powers: list[tuple[Term, Exponent]] = [(self._atom(x), n) for x, n in monomial if x.kind != "exp"]
        if exponent := forms.total(x.argument * n for x, n in monomial if x.kind == "exp"):
            powers.append((Term("exp", self.term(exponent)), 1))
        powers += more or []
        above, below = ([_raised(x, n * side) for x, n in powers if n * side > 0] for side in (1, -1))
        return Term("div", Term("mul", number(c), _ONE, *above), Term("mul", _ONE, _ONE, *below))

    def _atom(self, part: Atom) -> Term:
        if part.kind == "variable":
            return variable(part.name)
        if part.kind in BINDERS:
            index = unused("i", (x.name for x in part.variables))
            body = forms.replace(part.argument, {part.index: forms.variable(index.args[0]).form})
            return Term(part.kind, index, *map(self.term, (body, *part.arguments[1:])))
        arguments = [*map(self.term, part.arguments)]
        if part.kind in ("call", "exists"):
            return Term("call", part.name or part.kind, *arguments)
        return arguments[0] if part.kind == "base" else Term(_OPS.get(part.kind, part.kind), *arguments)


def _raised(base: Term, n: Exponent) -> Term:
    return base if n == 1 else Term("sqrt", base) if 2 * n == 1 else Term("pow", base, number(n))


def as_fraction(value: forms.fmpq) -> Fraction:
    return Fraction(int(value.p), int(value.q))


def _with_whole_coefficients(form: Form) -> Form:
    """A positive multiple."""
    values = [*map(as_fraction, form.terms.values())]
    top, bottom = math.gcd(*(x.numerator for x in values)), math.lcm(*(x.denominator for x in values))
    return form * Fraction(bottom, top) if form else form
