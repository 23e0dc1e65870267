"""Read a certificate, which is JSON data, and replay it. docs/proving.md gives the format."""

import re
import typing
from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple

from flint import fmpz

from rsverify.errors import InputError, LimitError, UndefinedError
from rsverify.kernel import forms, rules
from rsverify.kernel.facts import RejectedError, require
from rsverify.kernel.forms import Atom, Form
from rsverify.kernel.rules import Clause
from rsverify.kernel.statements import Goal, goals
from rsverify.kernel.witnesses import is_false_at
from rsverify.terms.term import PROPOSITIONS, Term

FORMAT, VERSION = "rsverify-certificate", 1
MAX_ENTRIES, MAX_DIGITS = 200_000, 20_000
_RATIONAL = re.compile(r"(-?[0-9]+)(?:/([1-9][0-9]*))?")
_ARITIES = {
    "pi": 0,
    "power": 2,
    "exists": 2,
    **dict.fromkeys(("exp", "log", "base", "abs", "sign", "floor"), 1),
}


class Step(NamedTuple):
    rule: str
    arguments: list[Any]
    clause: Clause


class Checked(NamedTuple):
    """A certificate that the kernel has accepted."""

    statement: Term
    verdict: str
    steps: Sequence[Step] = ()
    proofs: Sequence[tuple[Goal, int]] = ()
    """Each goal, with the position of the step that meets it."""
    values: dict[str, Term] | None = None
    tables: dict[tuple[str, tuple[Term, ...]], Term] | None = None

    @property
    def cited(self) -> list[str]:
        names = (
            rules.CITED.get(s.arguments[0] if s.rule in ("law", "cited") else s.rule) for s in self.steps
        )
        return sorted(set(filter(None, names)))


def check(document: Any) -> Checked:
    """Raises InputError if this is no certificate, and RejectedError if it does not show its verdict."""
    terms = read_terms(document)
    try:
        if document["verdict"] == "proved":
            return _proof(document, terms[-1])
        _expect(document["verdict"] == "refuted", "its verdict is neither proved nor refuted")
        values = {name: _entry(terms, place) for name, place in document["values"].items()}
        rows = document.get("functions", [])
        tables = {(name, tuple(_entry(terms, x) for x in xs)): _entry(terms, y) for name, xs, y in rows}
        _expect(
            all(isinstance(name, str) and xs for name, xs in tables), "a function has no name or argument"
        )
        require(is_false_at(terms[-1], values, tables), "the statement is true at the witness")
        return Checked(terms[-1], "refuted", values=values, tables=tables)
    except forms.TooLargeError as error:
        raise LimitError(f"the certificate is past a limit: {error}") from None
    except UndefinedError as error:
        raise RejectedError(str(error)) from None
    except InputError:
        raise
    except (KeyError, TypeError, ValueError, AttributeError, OverflowError, RecursionError) as error:
        raise InputError(f"the certificate is damaged ({type(error).__name__}: {error})") from None


def read_terms(document: Any) -> list[Term]:
    """The table of terms, whose last is the statement."""
    _expect(isinstance(document, dict) and document.get("format") == FORMAT, f'its format is not "{FORMAT}"')
    if document.get("version") != VERSION:
        raise InputError(
            f"the certificate has version {document.get('version')!r}; this release reads {VERSION}"
        )
    terms: list[Term] = []
    for row in _table(document, "terms"):
        _expect(isinstance(row, list) and row, "a term is not a list")
        read = _rational if row[0] == "num" else lambda x: x if isinstance(x, str) else _entry(terms, x)
        terms.append(Term(row[0], *map(read, row[1:])))
    _expect(terms and terms[-1].op in PROPOSITIONS, "its last term is not a statement")
    return terms


def _proof(document: dict[str, Any], statement: Term) -> Checked:
    atoms, table, steps = list[Atom](), list[Form](), list[Step]()

    def decoded(kind: Any, data: Any) -> Any:
        """The data as the type that a rule's annotation gives."""
        if kind in (Clause, Form):
            return _entry(steps, data).clause if kind is Clause else _entry(table, data)
        if kind in (int, bool, str, Atom):
            _expect(type(data) is (str if kind is Atom else kind), f"{data!r} is of the wrong type")
            return forms.variable(data) if kind is Atom else data
        _expect(isinstance(data, list), f"{data!r} is not a list")
        kinds = typing.get_args(kind) or _parameters(kind)
        if typing.get_origin(kind) is Sequence or kinds[-1] is ...:
            return tuple(decoded(kinds[0], item) for item in data)
        items = [decoded(*pair) for pair in zip(kinds, data, strict=True)]
        return tuple(items) if typing.get_args(kind) else kind(*items)

    for kind, *data in _table(document, "forms"):
        if kind == "form":
            factors = ([(_entry(atoms, a), _rational(n)) for a, n in monomial] for _, *monomial in data)
            terms = (forms.product(_factor(*factor) for factor in each) for each in factors)
            table.append(forms.total(u * _rational(row[0]) for u, row in zip(terms, data, strict=True)))
        elif kind in forms.BINDERS:
            atoms.append(forms.binder(kind, *decoded(tuple[Form, Atom, Form, Form], data)))
        elif kind in ("variable", "call"):
            _expect(len(data) > 1 if kind == "call" else len(data) == 1, f"a {kind} has the wrong arguments")
            atoms.append(forms.atom(kind, *decoded(Sequence[Form], data[1:]), name=decoded(str, data[0])))
        else:
            _expect(_ARITIES.get(kind) == len(data), f"{kind!r} with {len(data)} arguments is not an atom")
            atoms.append(part := forms.atom(kind, *decoded(Sequence[Form], data)))
            # Exponents are added up, and two that shared a term could cancel the reason for having no value.
            _expect(kind != "exp" or [*part.argument.terms.values()] == [1], "an exponent is not a monomial")
    for name, *data in _table(document, "steps"):
        _expect(name in rules.RULES, f"{name!r} is not a rule")
        arguments = [decoded(*pair) for pair in zip(_parameters(rules.RULES[name]), data, strict=True)]
        try:
            steps.append(Step(name, arguments, rules.RULES[name](*arguments)))
        except RejectedError as error:
            raise RejectedError(f"step {len(steps)} ({name}): {error}") from None
    wanted, places = goals(statement, decoded(int, document["order"])), _table(document, "goals")
    require(
        len(wanted) == len(places), f"the statement has {len(wanted)} goals, but {len(places)} are proved"
    )
    for goal, place in zip(wanted, places, strict=True):
        require(goal.is_met_by(_entry(steps, place).clause), f"step {place} does not meet its goal")
    return Checked(statement, "proved", steps, list(zip(wanted, places, strict=True)))


def _factor(part: Atom, n: Fraction) -> Form:
    _expect(n != 0, "an exponent is 0")
    return forms.term(((part, n.numerator if n.denominator == 1 else n),))


@cache
def _parameters(function: Any) -> list[Any]:
    return [kind for name, kind in typing.get_type_hints(function).items() if name != "return"]


def _expect(condition: object, otherwise: str) -> None:
    if not condition:
        raise InputError(f"the certificate is damaged: {otherwise[:200]}")


def _table(document: dict[str, Any], name: str) -> list[Any]:
    _expect(isinstance(document.get(name), list), f"it has no list of {name}")
    if len(document[name]) > MAX_ENTRIES:
        raise LimitError(f"the certificate is past the limit of {MAX_ENTRIES:,} {name}")
    return document[name]


def _entry(table: list[Any], place: Any) -> Any:
    _expect(type(place) is int and 0 <= place < len(table), f"{place!r} is not the place of an earlier entry")
    return table[place]


def _rational(text: Any) -> Fraction:
    _expect(
        isinstance(text, str) and _RATIONAL.fullmatch(text), f'{text!r} is not a rational such as "18/25"'
    )
    if len(text) > MAX_DIGITS:
        raise LimitError(f"a number in the certificate is past the limit of {MAX_DIGITS:,} digits")
    return Fraction(*(int(fmpz(part)) for part in text.split("/")))
