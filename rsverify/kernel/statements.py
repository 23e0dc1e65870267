"""What must be derived for a proposition to hold: a list of goals, each a fact under known literals."""

from collections.abc import Callable, Iterator, Mapping
from functools import reduce
from typing import NamedTuple, cast

from rsverify.errors import UndefinedError
from rsverify.kernel import forms
from rsverify.kernel.facts import (
    FALSE,
    Fact,
    Literal,
    Never,
    always,
    closure,
    equation,
    has_power,
    in_range,
    nonzero,
    normal,
    require,
    throughout,
    whole,
)
from rsverify.kernel.forms import ZERO, Atom, Form, absolute, exp, log
from rsverify.kernel.series import Expansion, compare
from rsverify.terms.term import Term

Values = Mapping[str | Atom, Form]
"""The form for each name. A variable is also its own key, to stay taken where its name is bound again."""

_COMPARISONS: dict[str, Callable[..., list[Fact]]] = {
    "le": lambda left, right: [Fact(right - left)],
    "lt": lambda left, right: [Fact(right - left, True)],
    "eq": lambda left, right: equation(right - left),
    "ne": lambda left, right: [nonzero(right - left)],
    "whole": lambda u: [whole(u)],
    "defined": lambda u: [],
}
_HALF = forms.ONE / 2
_VALUES: dict[str, Callable[..., Form]] = {
    **{"exp": exp, "log": log, "abs": absolute, "sign": forms.sign, "floor": forms.floor, "pow": forms.power},
    "pi": lambda: forms.atom("pi").form,
    "add": lambda *terms: forms.total(terms),
    "mul": lambda *factors: forms.product(factors),
    "neg": lambda u: -u,
    "div": lambda u, v: u / v,
    "sqrt": lambda u: forms.power(u, _HALF),
    "expm1": lambda u: exp(u) - 1,
    "log1p": lambda u: log(1 + u),
    "ceil": lambda u: -forms.floor(-u),
    "cosh": lambda u: (exp(u) + exp(-u)) / 2,
    "sinh": lambda u: (exp(u) - exp(-u)) / 2,
    "tanh": lambda u: 1 - (exp(u * 2) + 1) ** -1 * 2,
    "min": lambda *values: reduce(lambda u, v: (u + v - absolute(u - v)) / 2, values),
    "max": lambda *values: reduce(lambda u, v: (u + v + absolute(u - v)) / 2, values),
    "relent": lambda p, q: p * (log(p + 1 - forms.sign(p)) - log(q + 1 - forms.sign(p))),
}
_NEEDS: dict[str, Callable[..., list[Fact]]] = {
    "log": lambda u: [Fact(u, True)],
    "log1p": lambda u: [Fact(1 + u, True)],
    "sqrt": lambda u: [Fact(u)],
    "div": lambda u, v: [nonzero(v)],
    "pow": lambda u, n: [has_power(u, n)] if n.rational is None else _root_needs(u, n.rational),
    "relent": lambda p, q: [Fact(p), Fact(q), Fact(q + 1 - forms.sign(p), True)],
}


def _root_needs(base: Form, n: forms.fmpq) -> list[Fact]:
    return [Fact(base, bool(n < 0))] if n.q > 1 else [nonzero(base)] * bool(n < 0)


class Reader:
    """Reads terms as forms. A term has a value, which is its form's, wherever `needs` hold.

    Each need is kept with the part that has it, and is defined where the earlier ones hold.
    """

    def __init__(self, values: Values) -> None:
        self.values, self.needs, self._done = values, dict[Literal, Term](), dict[Term, Form]()

    def facts(self, comparison: Term) -> list[Fact]:
        require(comparison.op in _COMPARISONS, f"{comparison.op} stands where a comparison must")
        return _COMPARISONS[comparison.op](*map(self.form, comparison.args))

    def form(self, term: Term) -> Form:
        if term not in self._done:
            self._done[term] = self.read(term)
        return self._done[term]

    def need(self, literal: Literal, part: Term) -> None:
        self.needs.setdefault(normal(literal), part)

    def read(self, term: Term) -> Form:
        if term.op in ("num", "var"):
            return forms.constant(term.args[0]) if term.op == "num" else self.values[term.args[0]]
        if term.binds:
            index, inner = self.binding(term)
            low, high, body = *map(self.form, term.args[2:]), inner.form(term.args[1])
            for need, part in inner.needs.items():
                for literal in throughout(index, low, high, [need]):
                    self.need(literal, part)
            operation, operands = lambda: forms.folded(term.op, body, index, low, high), []
        elif term.op == "call":
            return forms.atom("call", *map(self.form, term.args[1:]), name=term.args[0]).form
        else:
            operation, operands = _VALUES[term.op], [self.form(argument) for argument in term.args]
        for need in _NEEDS[term.op](*operands) if term.op in _NEEDS else ():
            self.need(need, term)
        try:
            return operation(*operands)
        except UndefinedError:
            self.need(FALSE, term)
            return ZERO

    def binding(self, term: Term) -> tuple[Atom, "Reader"]:
        """A new variable for the one that the term binds, and a reader for its body."""
        name = term.args[0].args[0]
        index = forms.fresh((x for value in self.values.values() for x in value.variables), name)
        return index, Reader({**self.values, name: index.form, index: index.form})


class Goal(NamedTuple):
    """`fact` must hold wherever `known` does. `source` is a comparison, or a part that must have a value."""

    known: tuple[Literal, ...]
    fact: Fact
    source: Term

    def is_met_by(self, clause: frozenset[Literal]) -> bool:
        return clause <= closure([*self.known, self.fact.negated()])


def goals(statement: Term, order: int) -> list[Goal]:
    """A statement holds for all values of its variables and all functions if every goal does.

    `order` is that of the expansions. Goals that are plainly true, or already known, are left out.
    """
    names: dict = {name: forms.variable(name).form for name in statement.variables}
    names |= {forms.variable(name): form for name, form in names.items()}
    return list(_goals(statement, names, (), order, True))


def _goals(
    proposition: Term, values: Values, known: tuple[Literal, ...], order: int, asserts: bool
) -> Iterator[Goal]:
    """Without `asserts`, only the goals for the proposition to have a value."""
    op, args, reader = proposition.op, proposition.args, Reader(values)
    if op == "and":
        for part in args:
            yield from _goals(part, values, known, order, asserts)
    elif op == "implies":
        for part in args[0].args if args[0].op == "and" else [args[0]]:
            if _has_range(part):
                # The form of a sum asks for more than the sum does, so its value is shown and not supposed.
                yield from _goals(part, values, known, order, False)
            known += tuple(_supposed(part, values, [], []))
        yield from _goals(args[1], values, known, order, asserts)
    elif op == "if":
        require(args[0].op in ("le", "lt", "eq", "ne"), "a branch needs a comparison")
        ways = reader.facts(args[0]), reader.facts(_opposite(args[0]))
        yield from _in_turn(reader.needs, known)
        for facts, branch in zip(ways, args[1:], strict=True):
            yield from _goals(branch, values, (*known, *reader.needs, *facts), order, asserts)
    elif op in ("all", "each"):
        index, inner = reader.binding(proposition)
        span = in_range(index, *map(reader.form, args[2:])) if op == "each" else []
        yield from _in_turn(reader.needs, known)
        yield from _goals(args[1], inner.values, (*known, *reader.needs, *span), order, asserts)
    elif op in ("eventually", "tends"):
        yield from _in_turn(dict.fromkeys(_asymptotic(proposition, reader, order), proposition), known)
    else:
        facts = reader.facts(proposition)
        yield from _in_turn(reader.needs, known)
        for fact in facts if asserts else ():
            yield from _in_turn({fact: proposition}, (*known, *reader.needs))


def _in_turn(literals: Mapping[Literal, Term], known: tuple[Literal, ...]) -> Iterator[Goal]:
    for literal, source in literals.items():
        if literal.truth or normal(literal) in closure(known):
            continue
        if isinstance(literal, Never):
            _, facts = literal.opened(x for item in known for x in item.variables)
            yield Goal((*known, *facts), FALSE, source)
        else:
            yield Goal(known, literal, source)
        known += (literal,)


def _opposite(comparison: Term) -> Term:
    return Term({"le": "lt", "lt": "le", "eq": "ne", "ne": "eq"}[comparison.op], *reversed(comparison.args))


def _has_range(proposition: Term) -> bool:
    return any(part.op in forms.BINDERS for part in proposition.parts())


def _supposed(hypothesis: Term, values: Values, bound: list[Atom], guards: list[Fact]) -> Iterator[Literal]:
    """Literals that hold where the hypothesis does, for all values of `bound` that meet the guards."""
    op, args, reader = hypothesis.op, hypothesis.args, Reader(values)
    if op == "and":
        for part in args:
            yield from _supposed(part, values, bound, guards)
    elif op in ("all", "each"):
        index, inner = reader.binding(hypothesis)
        span = in_range(index, *map(reader.form, args[2:])) if op == "each" else []
        yield from _supposed(args[1], inner.values, [*bound, index], [*guards, *span])
    elif op == "implies":
        require(not _has_range(args[0]), "a sum cannot be a condition inside a hypothesis")
        facts = [
            fact
            for part in (args[0].args if args[0].op == "and" else args[:1])
            for fact in reader.facts(part)
        ]
        needs = cast(list[Fact], list(reader.needs))  # Only a sum has a quantified need.
        yield from _supposed(args[1], values, bound, [*guards, *needs, *facts])
    else:
        facts = reader.facts(hypothesis)
        for literal in (*reader.needs, *facts):
            yield always(bound, guards, literal) if bound or guards else literal


def _asymptotic(proposition: Term, reader: Reader, order: int) -> list[Literal]:
    """Literals under which a comparison holds for all large values of the variable, or a limit is right."""
    variable, inner = reader.binding(proposition)
    expansion, is_limit = Expansion(variable, order), proposition.op == "tends"
    error = inner.form(proposition.args[1]) - reader.form(proposition.args[2]) if is_limit else ZERO
    facts = [] if is_limit else inner.facts(proposition.args[1])
    for literal in (*reader.needs, *inner.needs, *facts):
        expansion.eventually(literal)
    series = expansion.of(error)
    require(series.error is None or compare(series.error) < 0, "the expansion is too short to give the limit")
    lasting = [half for scale, c in series.terms.items() if compare(scale) >= 0 for half in equation(c)]
    return [*expansion.needs, *lasting]
