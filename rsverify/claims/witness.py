"""A certified counterexample to a statement in text, as its writer would read it."""

from collections.abc import Iterator, Mapping
from functools import partial
from itertools import islice
from typing import Any

from rsverify.arithmetic import Ball, precision
from rsverify.claims.result import Case, describe_inputs
from rsverify.errors import LimitError, UndecidedError, UndefinedError
from rsverify.terms import Term, compute, number, text, truth
from rsverify.terms.building import substituted
from rsverify.terms.evaluation import indices
from rsverify.terms.parsing import Reading
from rsverify.terms.printing import OPERATORS

_MOST_NAMED = 26


def _exact(value: Term) -> Any:
    """A rational, or else the formula."""
    exact = compute(value, {}).exact
    return text(value) if exact is None else exact


class Witness:
    def __init__(
        self,
        reading: Reading,
        values: Mapping[str, Term],
        tables: Mapping[tuple[str, tuple[Term, ...]], Term],
    ) -> None:
        self._reading = reading
        self._tables = {(name, tuple(map(_exact, at))): value for (name, at), value in tables.items()}
        called = dict.fromkeys(part.args[0] for part in reading.statement.parts() if part.op == "call")
        self.point = {name: _exact(value) for name, value in values.items()}
        self._values = self.point | {name: partial(self._entry, name) for name in called}
        space = reading.space
        random = [name for name in (*space.laws, *space.randoms) if name in called] if space else []
        for name in random if space else ():
            outcomes = range(1, int(self.point[space.size.args[0]]) + 1)  # type: ignore[union-attr]
            self.point[name] = [_exact(self._tables.get((name, (i,)), number(0))) for i in outcomes]
        self._has_sequences = len(called) > len(random)
        for name, at in sorted(key for key in self._tables if key[0] not in random):
            self.point[f"{name}({', '.join(map(str, at))})"] = _exact(self._tables[name, at])

    def _entry(self, name: str, *at: Any) -> Any:
        return compute(self._tables.get((name, tuple(Ball(x).exact for x in at)), number(0)), {})

    def place(self) -> str:
        named = describe_inputs(dict(islice(self.point.items(), _MOST_NAMED)))
        return f" at {named}{', ...' * (len(self.point) > _MOST_NAMED)}" if named else ""

    def summary(self) -> str:
        unlisted = " Entries of sequences that the counterexample leaves out are 0."
        return f"Certified false{self.place()}." + unlisted * self._has_sequences

    def case(self, source: Term | None) -> Case | None:
        """Both sides of a comparison that fails, with enough digits to tell them apart if they differ."""
        conclusions = self._reading.statement.args[1]
        try:
            is_plain = source in conclusions.args and source and source.op in OPERATORS
            broken = source if is_plain else next(self._failures(conclusions), None)
            if broken is None or broken.op not in OPERATORS:
                return None
            with precision(8192 if not any(part.binds for part in broken.parts()) else 256):
                left, right = (Ball(compute(side, self._values)) for side in broken.args)
                digits = next((n for n in (20, 40, 80, 300, 1000) if left.decimal(n) != right.decimal(n)), 20)
                sides = (
                    (str(left), str(right)) if digits == 20 else (left.decimal(digits), right.decimal(digits))
                )
        except (UndecidedError, UndefinedError, LimitError):
            return None
        label = "" if conclusions.args == (broken,) else self._reading.text(broken)
        return Case(
            inputs=self.point, left=sides[0], operator=OPERATORS[broken.op], right=sides[1], label=label
        )

    def _failures(self, proposition: Term) -> Iterator[Term]:
        if proposition.op == "and":
            for part in proposition.args:
                yield from self._failures(part)
        elif proposition.op == "each":
            index, body, *ends = proposition.args
            for i in indices(*(compute(end, self._values) for end in ends)):
                yield from self._failures(substituted(body, {index.args[0]: number(i)}))
        elif not truth(proposition, self._values):
            yield proposition
