"""Write theorems and witnesses as certificates, in the format that `kernel.certificates` reads."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

from rsverify.kernel.certificates import FORMAT, VERSION
from rsverify.kernel.forms import BINDERS, Atom, Form, as_fmpq
from rsverify.provers.theorems import Theorem
from rsverify.terms.term import Term, number

Document = dict[str, Any]
Tables = Mapping[tuple[str, tuple[Fraction, ...]], Fraction]


def proof_certificate(statement: Term, theorems: Sequence[Theorem], order: int) -> Document:
    """There is one theorem for each of the statement's goals."""
    writer = _Writer()
    goals = [writer.data(theorem) for theorem in theorems]
    writer.term(statement)
    return {
        **writer.heading("proved"),
        "order": order,
        "forms": writer.forms,
        "steps": writer.steps,
        "goals": goals,
    }


def witness_certificate(
    statement: Term, values: Mapping[str, Fraction], tables: Tables | None = None
) -> Document:
    writer = _Writer()
    places = {name: writer.term(number(value)) for name, value in values.items()}
    rows = [
        [name, [writer.term(number(x)) for x in arguments], writer.term(number(value))]
        for (name, arguments), value in (tables or {}).items()
    ]
    writer.term(statement)
    return {**writer.heading("refuted"), "values": places, **({"functions": rows} if rows else {})}


class _Writer:
    def __init__(self) -> None:
        self.terms, self.forms, self.steps = list[Any](), list[Any](), list[Any]()
        self._places: dict[Any, int] = {}
        self._counts = {"form": 0, "atom": 0}

    def heading(self, verdict: str) -> Document:
        return {"format": FORMAT, "version": VERSION, "verdict": verdict, "terms": self.terms}

    def term(self, whole: Term) -> int:
        for part in whole.parts():
            if part not in self._places:
                arguments = (
                    self._places[x] if isinstance(x, Term) else x if isinstance(x, str) else str(as_fmpq(x))
                    for x in part.args
                )
                self._places[part] = len(self.terms)
                self.terms.append([part.op, *arguments])
        return self._places[whole]

    def data(self, value: Any) -> Any:
        if isinstance(value, Theorem):
            return self._step(value)
        if isinstance(value, Form):
            return self._form(value)
        if isinstance(value, Atom):
            return value.name
        return [self.data(item) for item in value] if isinstance(value, list | tuple) else value

    def _step(self, theorem: Theorem) -> int:
        """Premises first, without recursion, since a proof can be thousands of steps deep."""
        waiting = [theorem]
        while waiting:
            if unwritten := [x for x in _premises(waiting[-1].arguments) if x not in self._places]:
                waiting += unwritten
            elif (last := waiting.pop()) not in self._places:
                row = [
                    last.rule,
                    *(self._places[x] if isinstance(x, Theorem) else self.data(x) for x in last.arguments),
                ]
                # Two steps that give one clause serve alike.
                if last.clause not in self._places:
                    self._places[last.clause] = len(self.steps)
                    self.steps.append(row)
                self._places[last] = self._places[last.clause]
        return self._places[theorem]

    def _form(self, form: Form) -> int:
        if form not in self._places:
            terms = [
                [str(c), *([self._atom(part), str(n)] for part, n in monomial)]
                for monomial, c in form.ordered
            ]
            self._add(form, "form", ["form", *terms])
        return self._places[form]

    def _atom(self, part: Atom) -> int:
        if part not in self._places:
            arguments = self.data(part.opened() if part.kind in BINDERS else part.arguments)
            self._add(
                part,
                "atom",
                [part.kind, *([part.name] if part.kind in ("variable", "call") else []), *arguments],
            )
        return self._places[part]

    def _add(self, key: Form | Atom, table: str, row: list[Any]) -> None:
        self._places[key] = self._counts[table]
        self._counts[table] += 1
        self.forms.append(row)


def _premises(arguments: Any) -> list[Theorem]:
    if isinstance(arguments, Theorem):
        return [arguments]
    return [x for item in arguments for x in _premises(item)] if type(arguments) in (list, tuple) else []
