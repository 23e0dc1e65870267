"""Notation for written proofs, whose terms have many indices: usual ranges go unsaid, and indicators show."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache

from rsverify.exposition.document import Line, listed
from rsverify.exposition.notation import Notation, ShownLatex, ShownText, is_tall
from rsverify.exposition.tidying import added, tidied
from rsverify.terms import Term, number
from rsverify.terms.printing import ATOM, LARGE, POWER, SUM, Printer, Written

Ranges = Mapping[Term, tuple[Term, ...]]
_EQUAL, _LARGER = "1 if equal", "1 if larger"
_ZERO, _ONE = number(0), number(1)
_LABELS = {"star": "*", "pi": r"\pi"}


class IndexedNotation(Notation):
    def __init__(self, terms: Sequence[Term]) -> None:
        whole = Term("and", *terms)
        super().__init__(whole)
        parts = list(whole.parts())
        counts = Counter((x.args[0], x.args[2:]) for x in parts if x.op in ("each", "sum", "prod"))
        fixed = [
            (x, ends)
            for (x, ends), _ in counts.most_common()
            if all(y.variables <= whole.variables for y in ends)
        ]
        self.ranges = {x: tuple(map(tidied, ends)) for x, ends in reversed(fixed)}
        calls = (x.args for x in reversed(parts) if x.op == "call" and all(y.op == "var" for y in x.args[1:]))
        signatures = {name: [x.args[0] for x in arguments] for name, *arguments in calls}
        self.printers = _Text(self.ranges), _Latex(self, signatures)

    def shown(self, term: Term) -> Term:
        return tidied(_with_indicators(term))

    def legend(self) -> Line:
        groups: dict[tuple[Term, ...], list[Line]] = {}
        for index in sorted(self.ranges, key=repr):
            groups.setdefault(self.ranges[index], []).append((self.literally(index),))
        line: Line = ()
        for (low, high), names in groups.items():
            line += ("; ", *listed(names), " from ", self.literally(low), " to ", self.literally(high))
        return (
            ("Unless a range is given, an index runs over the whole numbers: ", *line[1:], ".")
            if line
            else ()
        )


@lru_cache(maxsize=1 << 12)
def _with_indicators(term: Term) -> Term:
    """`same` and `exceeds` are written with sign, abs and max."""
    args = [_with_indicators(x) if isinstance(x, Term) else x for x in term.args]
    if term.op == "sign" and args[0].op == "max" and args[0].args[1:] == (_ZERO,):
        return Term("call", _LARGER, *_sides(args[0].args[0]))
    if term.op == "add" and args[0] is _ONE and args[1].op == "neg":
        inner = args[1].args[0]
        if inner.op == "sign" and inner.args[0].op == "abs":
            return Term("add", Term("call", _EQUAL, *_sides(inner.args[0].args[0])), *args[2:], _ZERO)
    return Term(term.op, *args)


def _sides(difference: Term) -> tuple[Term, Term]:
    *first, last = difference.args if difference.op == "add" else [difference]
    return (added(first), last.args[0]) if last.op == "neg" else (difference, _ZERO)


class _Indexed(Printer):
    ranges: Ranges
    FOR_ALL: str

    def written(self, term: Term) -> Written:
        if term.op == "call" and term.args[0] in (_EQUAL, _LARGER):
            sign = " = " if term.args[0] == _EQUAL else " > "
            return self.indicator(sign.join(map(self.inner, term.args[1:]))), ATOM
        if term.op == "each":
            indices, body = self.gathered(term)
            said = self.inner(body) if body.op == "implies" else self.closed(body)
            plain, ranged = (
                ", ".join(x for x in indices if (" " in x) == has_range) for has_range in (False, True)
            )
            return said + self.FOR_ALL + self.words(" and ").join(filter(None, (plain, ranged))), SUM
        return super().written(term)

    def indicator(self, event: str) -> str:
        return f"1{{{event}}}"

    def is_usual(self, binder: Term) -> bool:
        return self.ranges.get(binder.args[0]) == binder.args[2:]

    def gathered(self, term: Term) -> tuple[list[str], Term]:
        """The indices of nested binders of one kind, and what is inside them."""
        indices, op = [], term.op
        while term.op == op and (op == "each" or self.is_usual(term)):
            index, _, low, high = map(self.inner, term.args)
            order = self.OPERATORS["le"]
            indices.append(index if self.is_usual(term) else f"{low} {order} {index} {order} {high}")
            term = term.args[1]
        return indices, term


class _Text(_Indexed, ShownText):
    FOR_ALL = " for all "

    def __init__(self, ranges: Ranges) -> None:
        super().__init__(has_model=False)
        self.ranges = ranges


class _Latex(_Indexed, ShownLatex):
    FOR_ALL = r" \quad \text{for all }"

    def __init__(self, notation: IndexedNotation, signatures: Mapping[str, list[str]]) -> None:
        super().__init__(has_model=False, names=notation.names, sequences=notation.sequences)
        self.ranges, self.signatures = notation.ranges, signatures

    def real(self, term: Term) -> Written:
        if term.op in ("sum", "prod") and self.is_usual(term):
            indices, body = self.gathered(term)
            inside = self.inner(body, LARGE if term.op == "sum" else POWER)
            return rf"\{term.op}_{{{', '.join(indices)}}} {inside}", LARGE
        return super().real(term)

    def indicator(self, event: str) -> str:
        return rf"\mathbf{{1}}\left\{{{event}\right\}}" if is_tall(event) else rf"\mathbf{{1}}\{{{event}\}}"

    def call(self, name: str, arguments: tuple[Term, ...]) -> str:
        """As in the sources, the episode k is written above and the step h below."""
        base, _, label = name.partition("_")
        if not base or not label.isalnum() or len(base) > 1:
            base, label = name, ""
        letters = self.signatures.get(name, [])
        places: dict[str, list[str]] = {
            "k": [_LABELS.get(label, rf"\mathrm{{{label}}}")] * bool(label),
            "h": [],
            "": [],
        }
        for k, argument in enumerate(arguments):
            letter = letters[k] if len(letters) == len(arguments) else ""
            places[letter if letter in places else ""].append(self.inner(argument))
        above, below, inside = map(", ".join, places.values())
        head = f"{{{self.name(base)}}}" if "_" in base or "'" in base else self.name(base)
        return (
            head
            + f"^{{{above}}}" * bool(above)
            + f"_{{{below}}}" * bool(below)
            + self.bracketed(inside) * bool(inside)
        )
