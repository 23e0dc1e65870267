"""A statement as Coq states it. This file and the library's vocabulary decide what the theorem says."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

from rsverify.coq.expressions import (
    CLOSED,
    Expression,
    NoTranslationError,
    Written,
    bracketed,
    decimal_places,
    fraction,
    layout,
    node,
    number,
    of_atom,
)
from rsverify.coq.script import Script, library
from rsverify.kernel import forms
from rsverify.kernel.forms import Atom
from rsverify.kernel.statements import Reader
from rsverify.terms import Term
from rsverify.terms.building import opposite

_MOST_NATURAL = 1000
_ZERO, _ONE = number(0), number(1)
_FUNCTIONS = {
    **{name: name for name in ("add", "mul", "neg", "exp", "sqrt", "cosh", "sinh", "tanh", "sign", "floor")},
    **{
        "ceil": "ceil",
        "relent": "relent",
        "pi": "PI",
        "log": "ln",
        "abs": "Rabs",
        "div": "Rdiv",
        "pow": "power",
    },
}
_RELATIONS = {"le": "<=", "lt": "<", "eq": "=", "ne": "<>"}
_KEYWORDS = """
    _ Axiom CoFixpoint Definition Fixpoint Hypothesis Parameter Prop SProp Set Theorem Type Variable as at by
    cofix else end exists exists2 fix for forall fun if in let match mod return then using where with
    IF Eval Inline
"""
_RESERVED = {*_KEYWORDS.split(), *_FUNCTIONS.values(), "R", "Rmin", "Rmax", "True", "False"} - {
    "add",
    "mul",
    "neg",
}
_LETTERS = "A-Za-z_\u0391-\u03a1\u03a3-\u03a9\u03b1-\u03c9\u03d1\u03d5\u03d6\u03f1\u03f5"
_FOREIGN = re.compile(f"[^{_LETTERS}0-9'\u2080-\u2089]")


class Condition(NamedTuple):
    """A comparison, "whole", "has_power" or "finite" (of a relative entropy)."""

    op: str
    args: tuple[Expression, ...]
    needs: tuple["Condition", ...] = ()
    """What gives its parts a value."""

    def at(self, values: Mapping[Atom, Expression]) -> "Condition":
        return Condition(
            self.op, tuple(x.at(values) for x in self.args), tuple(x.at(values) for x in self.needs)
        )


class All(NamedTuple):
    needs: tuple[Condition, ...]
    parts: tuple["Proposition", ...]


class Given(NamedTuple):
    """For all values of the variables that meet the hypotheses."""

    variables: tuple[Atom, ...]
    hypotheses: tuple[Condition, ...]
    body: "Proposition"


class ForLarge(NamedTuple):
    variable: Atom
    body: "Proposition"


class Tends(NamedTuple):
    variable: Atom
    body: Expression
    limit: Expression


Proposition = Condition | All | Given | ForLarge | Tends


def expression(term: Term, names: Mapping[str, Atom]) -> Expression:
    op = term.op
    if op == "var":
        return of_atom(names[term.args[0]])
    if op == "num":
        size = abs(term.args[0])
        if size.denominator == 1 or not decimal_places(size):
            return number(term.args[0])
        return node("decimal", datum=size) if term.args[0] > 0 else -node("decimal", datum=size)
    if op == "call" or term.binds:
        raise NoTranslationError(f"it has {'an unknown function' if op == 'call' else 'a sum or a product'}")
    args = [expression(x, names) for x in term.args]
    if op in ("min", "max"):
        return reduce(lambda u, v: node(f"R{op}", u, v), args)
    if op in ("expm1", "log1p"):
        return node("exp", *args) - _ONE if op == "expm1" else node("ln", _ONE + args[0])
    if (
        op == "pow"
        and args[1].op == "num"
        and (n := args[1].datum).denominator == 1
        and 0 <= n <= _MOST_NATURAL
    ):
        return node("natural", args[0], datum=n)
    return node(_FUNCTIONS[op], *args)


def _rational_value(term: Term) -> Fraction | None:
    if any(part.op not in ("num", "add", "mul", "neg", "div") for part in term.parts()):
        return None
    reader = Reader({})
    value = reader.form(term).rational
    return fraction(value) if all(need.truth for need in reader.needs) else None


def _needs(terms: Iterable[Term], names: Mapping[str, Atom]) -> tuple[Condition, ...]:
    """What gives each part a value, from the inside out. That 2 is not 0, and the like, goes unsaid."""
    parts = (part for term in terms for part in term.parts() if part.op not in ("num", "var"))
    found = (need for part in parts for need in _own_needs(part, [expression(x, names) for x in part.args]))
    return tuple(dict.fromkeys(need for need in found if not _is_evident(need)))


def _own_needs(term: Term, args: list[Expression]) -> Iterator[Condition]:
    if term.op in ("log", "log1p"):
        yield Condition("lt", (_ZERO, args[0] if term.op == "log" else _ONE + args[0]))
    elif term.op in ("sqrt", "relent"):
        yield from (Condition("le", (_ZERO, x)) for x in args)
        yield from [Condition("finite", tuple(args))] * (term.op == "relent")
    elif term.op == "div":
        yield Condition("ne", (args[1], _ZERO))
    elif term.op == "pow":
        if (n := _rational_value(term.args[1])) is None:
            yield Condition("has_power", tuple(args))
        elif n.denominator > 1:
            yield Condition("lt" if n < 0 else "le", (_ZERO, args[0]))
        elif n < 0:
            yield Condition("ne", (args[0], _ZERO))


def _is_evident(need: Condition) -> bool:
    subject = need.args[need.op in ("lt", "le", "finite")]
    return subject.op in ("num", "decimal") and subject.datum > 0


def _condition(term: Term, names: Mapping[str, Atom]) -> Condition:
    if term.op not in (*_RELATIONS, "whole", "defined"):
        raise NoTranslationError("it has a hypothesis that is not a comparison")
    return Condition(term.op, tuple(expression(x, names) for x in term.args), _needs(term.args, names))


def _hypotheses(term: Term, names: Mapping[str, Atom]) -> Iterator[Condition]:
    if term.op == "and":
        yield from (found for part in term.args for found in _hypotheses(part, names))
    else:
        condition = _condition(term, names)
        yield from condition.needs
        yield from [condition._replace(needs=())] * (term.op != "defined")


def _bound(term: Term, names: Mapping[str, Atom], taken: frozenset[Atom]) -> tuple[Atom, dict[str, Atom]]:
    """The same new variable as the kernel's goals have."""
    name = term.args[0].args[0]
    x = forms.fresh(taken, name)
    return x, {**names, name: x}


def _asserted(term: Term, names: Mapping[str, Atom], taken: frozenset[Atom]) -> Proposition:
    op, args = term.op, term.args
    if op == "and":
        parts = [_asserted(part, names, taken) for part in args]
        groups = [part if isinstance(part, All) else All((), (part,)) for part in parts]
        return All(
            tuple(dict.fromkeys(x for u in groups for x in u.needs)),
            tuple(x for u in groups for x in u.parts),
        )
    if op == "implies":
        return Given((), tuple(dict.fromkeys(_hypotheses(args[0], names))), _asserted(args[1], names, taken))
    if op == "if":
        ways = (_condition(test, names) for test in (args[0], opposite(args[0])))
        branches = (
            Given((), (way,), _asserted(body, names, taken))
            for way, body in zip(ways, args[1:], strict=True)
            if body is not Term("and")
        )
        return All(_needs(args[0].args, names), tuple(branches))
    if not term.binds:
        condition = _condition(term, names)
        return All(condition.needs, (condition,) * (op != "defined"))
    x, inner = _bound(term, names, taken)
    outer, point = [expression(end, names) for end in args[2:]], of_atom(x)
    if op == "tends":
        needs = _needs(args[1:2], inner)
        limit = Tends(x, expression(args[1], inner), *outer)
        return All(_needs(args[2:], names), (*[ForLarge(x, All(needs, ()))] * bool(needs), limit))
    body = _asserted(args[1], inner, taken | {x})
    if op == "eventually":
        return ForLarge(x, body)
    span = [("whole", (point,)), ("le", (outer[0], point)), ("le", (point, outer[1]))] if outer else []
    return All(_needs(args[2:], names), (Given((x,), tuple(Condition(*item) for item in span), body),))


def proposition(statement: Term) -> Given:
    names = {name: forms.variable(name) for name in sorted(statement.variables)}
    body = _asserted(statement, names, frozenset(names.values()))
    return (body if isinstance(body, Given) else Given((), (), body))._replace(
        variables=tuple(names.values())
    )


class Printer:
    """Writes propositions with the user's names, changed only where Coq could not read them."""

    def __init__(self, variables: Iterable[Atom] = ()) -> None:
        self.names: dict[Atom, str] = {}
        self._reserved = _RESERVED.union(*(names for names, _ in library("vocabulary")))
        # A name that needs no change keeps it, whatever another is changed into.
        for x in sorted(variables, key=lambda x: (self._readable(x.name) != x.name, x.name)):
            self.name(x)

    def _readable(self, name: str) -> str:
        name = _FOREIGN.sub(lambda found: f"_u{ord(found[0]):04x}", name)
        name = name if re.match(f"[{_LETTERS}]", name) else f"x{name}"
        return f"{name}_" if name in self._reserved else name

    def name(self, x: Atom) -> str:
        if x not in self.names:
            name = self._readable(x.name)
            while name in self.names.values():
                name += "_"
            self.names[x] = name
        return self.names[x]

    def written(self, x: Expression) -> Written:
        return (self.name(x.datum), CLOSED) if x.op == "var" else layout(x, self.written)

    def lines(self, claim: Proposition) -> list[str]:
        if isinstance(claim, Condition):
            return [condition_text(claim, self.written)]
        if isinstance(claim, All):
            needs = [" /\\ ".join(line for need in claim.needs for line in self.lines(need))] * bool(
                claim.needs
            )
            parts = [
                *([f"(* each part has a value *) {line}"] for line in needs),
                *map(self._enclosed, claim.parts),
            ]
            return conjoined(parts)
        if isinstance(claim, Given):
            head = [f"forall {' '.join(map(self.name, claim.variables))} : R,"] * bool(claim.variables)
            return [*head, *(f"{self.lines(x)[0]} ->" for x in claim.hypotheses), *self.lines(claim.body)]
        if isinstance(claim, ForLarge):
            *body, last = self.lines(claim.body)
            return [
                f"for_large (fun {self.name(claim.variable)} : R =>",
                *(f"  {line}" for line in (*body, f"{last})")),
            ]
        function = f"fun {self.name(claim.variable)} : R => {self.written(claim.body)[0]}"
        return [f"tends ({function}) {bracketed(self.written(claim.limit))}"]

    def _enclosed(self, claim: Proposition) -> list[str]:
        return in_brackets(self.lines(claim)) if isinstance(claim, Given) else self.lines(claim)


class _ProofPrinter(Printer):
    def __init__(self, script: Script) -> None:
        self.script = script

    def name(self, x: Atom) -> str:
        return self.script.variable(x)


def in_proof(script: Script, claim: Proposition) -> str:
    """The text with the names that the proof has for the variables."""
    return " ".join(_ProofPrinter(script).lines(claim))


def condition_text(condition: Condition, written: Callable[[Expression], Written]) -> str:
    sides = [written(x) for x in condition.args]
    if condition.op == "finite":
        return f"({sides[0][0]} = 0 \\/ 0 < {sides[1][0]})"
    if condition.op in _RELATIONS:
        return f"{sides[0][0]} {_RELATIONS[condition.op]} {sides[1][0]}"
    return " ".join([condition.op, *map(bracketed, sides)])


def in_brackets(lines: list[str]) -> list[str]:
    first, *others = [*lines[:-1], f"{lines[-1]})"]
    return [f"({first}", *(f" {line}" for line in others)]


def conjoined(parts: list[list[str]]) -> list[str]:
    return [line for part in parts[:-1] for line in (*part[:-1], f"{part[-1]} /\\")] + (parts or [["True"]])[
        -1
    ]
