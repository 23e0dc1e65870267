"""The symbols in which a statement and its proof are shown: the field's own, not the names in the code."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from functools import cache
from itertools import pairwise
from typing import Any

from rsverify.exposition.document import Code, Line, Math, listed
from rsverify.exposition.tex import WIDEST, typeset, width
from rsverify.exposition.tidying import size, tidied
from rsverify.terms import Term, number, variable
from rsverify.terms.building import substituted, unused
from rsverify.terms.names import is_letter
from rsverify.terms.printing import (
    ATOM,
    LARGE,
    POWER,
    PRODUCT,
    SIGNED,
    SUM,
    LatexPrinter,
    Printer,
    TextPrinter,
    Written,
    filled,
)

CUSTOMARY = {
    **{"horizon": "H", "states": "S", "actions": "A", "episodes": "K"},
    **{"steps_left": "n", "visits": "t", "earned": "R"},
}
MODEL = {
    ("r", 3): "r_{#0}(#1, #2)",
    ("P", 4): r"P_{#0}(#3 \mid #1, #2)",
    ("policy", 2): r"\pi_{#0}(#1)",
    ("best", 3): "a^{*#0}_{#1}(#2)",
    **{("V_star", 3): "V^{*#0}_{#1}(#2)", ("Q_star", 4): "Q^{*#0}_{#1}(#2, #3)"},
    **{("V_pi", 3): r"V^{\pi#0}_{#1}(#2)", ("Q_pi", 4): r"Q^{\pi#0}_{#1}(#2, #3)"},
    **{("total" + "'" * k, 3): "T" + "'" * k + "_{#0}(#1, #2)" for k in range(4)},
}
"""The functions of `stages()`, by name and number of arguments. A risk parameter other than beta is shown."""
_RATED = ("best", "V_star", "Q_star", "V_pi", "Q_pi")
_REVERSED = {"le": (">=", r"\ge"), "lt": (">", ">")}
_ABBREVIATIONS = {"log": "L", "div": "F", "sqrt": "G", "abs": "G", "sum": "M"}
_LEAST_ABBREVIATED, _LEAST_SAVED = 7, 24
_SIZE = re.compile(r"\|([A-Za-z]+'*)\|")
"""A symbol such as |beta|, for an input that is a size."""
_LARGEST_ABBREVIATED = 5000
"""Shared subterms can stand for a tree of any size."""
_BETA, _ONE = variable("beta"), number(1)


def model_functions(term: Term) -> set[str]:
    calls = (part.args for part in term.parts() if part.op == "call")
    return {name for name, *arguments in calls if (name, len(arguments)) in MODEL}


class Notation:
    def __init__(self, statement: Term, symbols: Mapping[str, str] | None = None) -> None:
        """Without `symbols` the statement was typed as mathematics, and keeps its names."""
        parts = list(statement.parts())
        self.is_traced = symbols is not None
        self.has_model = self.is_traced and any(x.op == "all" and model_functions(x) for x in parts)
        names = statement.variables | {part.args[0] for part in parts if part.op == "call"}
        wanted = {} if symbols is None else {**CUSTOMARY, **_of_distribution(names), **symbols}
        self.symbols: dict[str, str] = {}
        for name in sorted(names & wanted.keys(), key=lambda name: (name not in (symbols or ()), name)):
            if wanted[name] not in {*names, *self.symbols.values()}:
                self.symbols[name] = wanted[name]
        self.taken = {self.symbols.get(name, name) for name in names}
        self.abbreviations: dict[Term, Term] = {}
        letters = {part.args[0] for part in parts if part.op == "var"}
        sequences = {part.args[0] for part in parts if part.op == "call" and len(part.args) == 2}
        self.names = {self.symbols.get(name, name) for name in names | letters}
        self.sequences = {self.symbols.get(name, name) for name in sequences}
        self.printers: tuple[Printer, Printer] = (
            ShownText(self.has_model),
            ShownLatex(self.has_model, self.names, self.sequences),
        )
        self.renamed = cache(self._renamed)

    def math(self, term: Term) -> Math:
        return self.literally(self._abbreviated(self.shown(term)))

    def literally(self, term: Term) -> Math:
        return typeset(*(printer.write(term) for printer in self.printers))

    def shown(self, term: Term) -> Term:
        return tidied(self.renamed(term))

    def legend(self) -> Line:
        """Which input each symbol stands for, since the reading and the counterexample use their names."""
        pairs: list[Line] = [
            (self.literally(variable(symbol)), " is ", Code(name))
            for name, symbol in self.symbols.items()
            if not re.fullmatch("[Npx]_.*", name)
        ]
        return ("In the code, ", *listed(pairs), ".") if pairs else ()

    def abbreviate(self, terms: list[Term]) -> Iterator[Math]:
        """Name what is long and recurs in these terms, from now on. Gives the definitions."""
        whole = self.shown(Term("and", *terms))
        bound = {part.args[0].args[0] for part in whole.parts() if part.binds}
        while size(whole) <= _LARGEST_ABBREVIATED:
            counts = Counter(_occurrences(self._abbreviated(whole)))
            saved = {
                part: (count - 1) * size(part)
                for part, count in counts.items()
                if part.op in _ABBREVIATIONS and size(part) >= _LEAST_ABBREVIATED and count > 2
                if not part.variables & (bound | {x.args[0] for x in self.abbreviations.values()})
            }
            best = max(saved, key=saved.__getitem__, default=None)
            if best is None or saved[best] < _LEAST_SAVED:
                return
            stem = _ABBREVIATIONS[best.op]
            names = (stem, *(f"{stem}_{k}" for k in range(2, len(self.taken) + 3)))
            used = self.taken | bound
            self.taken.add(name := next(x for x in names if used.isdisjoint({x, x.replace("_", "")})))
            yield self.literally(Term("eq", variable(name), self._abbreviated(best)))
            self.abbreviations[best] = variable(name)

    def _abbreviated(self, term: Term) -> Term:
        done = dict(self.abbreviations)
        for part in term.parts() if done else ():
            done.setdefault(part, Term(part.op, *(done.get(x, x) for x in part.args)))
        return done.get(term, term)

    def _renamed(self, term: Term) -> Term:
        if term.op == "var":
            return variable(self.symbols.get(term.args[0], term.args[0]))
        args: list[Any] = [self.renamed(x) if isinstance(x, Term) else x for x in term.args]
        if term.op == "abs" and args[0].op == "var" and _SIZE.fullmatch(args[0].args[0]):
            return args[0]
        if term.op == "call":
            args[0] = self.symbols.get(args[0], args[0])
        elif term.binds:
            index, body = term.args[:2]
            others = {self.symbols.get(name, name) for name in term.variables}
            stem = "s'" if self.has_model and _is_over_states(term) else args[0].args[0]
            args[0] = unused(stem, others)
            # The index is set apart first, since a new symbol may be spelt like it.
            apart = variable(f"{index.args[0]} bound")
            inner = self.renamed(substituted(body, {index.args[0]: apart}))
            args[1] = substituted(inner, {apart.args[0]: args[0]})
        return Term(term.op, *args)


def _of_distribution(names: frozenset[str]) -> dict[str, str]:
    """If there is just one, its chances and values need not say whose they are."""
    owners = [name[2:] for name in names if name.startswith("N_") and f"p_{name[2:]}" in names]
    return {f"{letter}_{owners[0]}": letter for letter in "Npx"} if len(owners) == 1 else {}


def _is_over_states(term: Term) -> bool:
    return term.args[2:] == (_ONE, variable("S"))


def _occurrences(term: Term) -> Iterator[Term]:
    yield term
    for argument in term.args:
        yield from _occurrences(argument) if isinstance(argument, Term) else ()


class _Shown(Printer):
    """x >= 1, not 1 <= x; and -xy, not -(xy)."""

    def written(self, term: Term) -> Written:
        if term.op != "neg":
            return super().written(term)
        # A sign does not close a sum or a product, which would take in a factor after it.
        is_open = self.done[term.args[0]][1] == LARGE
        return f"-{self.inner(term.args[0], LARGE)}", LARGE if is_open else SIGNED

    def proposition(self, term: Term) -> Written:
        if term.op in _REVERSED and not term.args[0].variables and term.args[1].variables:
            operator = _REVERSED[term.op][isinstance(self, LatexPrinter)]
            return f"{self.inner(term.args[1])} {operator} {self.inner(term.args[0])}", ATOM
        return super().proposition(term)

    def chains(self, parts: tuple[Term, ...]) -> Iterator[str]:
        for part in parts if len(parts) > 1 else ():
            self.done[part] = super().proposition(part) if part.op in _REVERSED else self.done[part]
        yield from super().chains(parts)
        self.done |= {part: self.proposition(part) for part in parts if part.op in _REVERSED}


class ShownText(_Shown, TextPrinter):
    OPERATORS = {**TextPrinter.OPERATORS, "eq": "="}  # noqa: RUF012

    def __init__(self, has_model: bool) -> None:
        super().__init__()
        self.has_model = has_model

    def real(self, term: Term) -> Written:
        if self.has_model and term.op == "call" and term.args[0] in _RATED and term.args[1] is _BETA:
            return f"{term.args[0]}({', '.join(map(self.inner, term.args[2:]))})", ATOM
        return super().real(term)

    def name(self, name: str) -> str:
        return name if _SIZE.fullmatch(name) else super().name(name)


class ShownLatex(_Shown, LatexPrinter):
    def __init__(self, has_model: bool, names: Collection[str], sequences: Collection[str]) -> None:
        """No name may look like another of the `names`, their product, or an entry of the `sequences`."""
        super().__init__(sequences)
        self.has_model, self.names = has_model, names

    def bracketed(self, words: str) -> str:
        return super().bracketed(words) if is_tall(words) else f"({words})"

    def written(self, term: Term) -> Written:
        if term.op == "abs" and term.args[0].op == "var":
            return f"|{self.inner(term.args[0])}|", ATOM
        return super().written(term)

    def real(self, term: Term) -> Written:
        op, args, inner = term.op, term.args, self.inner
        if op == "call":
            return self.call(args[0], args[1:]), ATOM
        if op == "mul":
            factors = [
                *(inner(x, POWER) for x in args[:-1]),
                inner(args[-1], LARGE if args[-1].binds else POWER),
            ]
            factors[0] = inner(args[0], PRODUCT) if args[0].op == "neg" else factors[0]
            line = factors[0] + "".join(_gap(*pair) + pair[1] for pair in pairwise(factors))
            return line, SUM if args[0].op == "neg" else LARGE if args[-1].binds else PRODUCT
        if op == "exp" and (width(inner(args[0])) > WIDEST or re.search(r"\\(frac|sum)", inner(args[0]))):
            return r"\exp" + self.bracketed(inner(args[0])), POWER
        if op == "sum" and self.has_model and _is_over_states(term):
            return rf"\sum_{{{inner(args[0])}}} {inner(args[1], LARGE)}", LARGE
        if op in ("num", "pow") and (
            value := args[-1].args[0] if op == "pow" and args[1].op == "num" else None
        ):
            return f"{inner(args[0], ATOM)}^{{{value}}}", POWER
        if op == "num" and (parts := re.fullmatch(r"([1-9][0-9]*?)(0{12,})", str(args[0]))):
            power = f"10^{{{len(parts[2])}}}"
            return (power, POWER) if parts[1] == "1" else (rf"{parts[1]} \cdot {power}", PRODUCT)
        if op == "num" and 1 < args[0].denominator <= 16 and args[0] > 0:
            return rf"\tfrac{{{args[0].numerator}}}{{{args[0].denominator}}}", POWER
        return super().real(term)

    def call(self, name: str, arguments: tuple[Term, ...]) -> str:
        written = [*map(self.inner, arguments)]
        if self.has_model and (form := MODEL.get((name, len(arguments)))):
            if name in _RATED:
                written[0] = "" if arguments[0] is _BETA else f", {written[0]}"
            return filled(form, *written)
        if is_letter(name) and len(arguments) == 1:
            return f"{self.name(name)}_{{{', '.join(written)}}}"
        return self.name(name) + self.bracketed(", ".join(written))

    def name(self, name: str) -> str:
        if inside := _SIZE.fullmatch(name):
            return f"|{self.name(inside[1])}|"
        lowered = re.sub("^([A-Za-z])([0-9]+)$", r"\1_\2", name)
        if lowered not in self.names and name[:1] not in self.sequences:
            name = lowered
        if re.fullmatch("[A-Za-z]{2,}", name) and not is_letter(name) and all(x in self.names for x in name):
            return rf"\mathrm{{{name}}}"
        return {"varsigma": r"\varsigma", "epsilon": r"\varepsilon"}.get(name) or super().name(name)


def is_tall(latex: str) -> bool:
    return bool(re.search(r"\\(frac|sum|prod|sqrt)", latex))


def _gap(before: str, factor: str) -> str:
    """Letters stand side by side. Anything longer is set off, and a line may break there."""
    is_mixed_number = before[-1].isdigit() and factor.startswith((r"\frac", r"\tfrac"))
    if factor[0].isdigit() or is_mixed_number:
        return r" \cdot "
    return " " if max(width(before), width(factor)) < 2.6 else r" \, "
