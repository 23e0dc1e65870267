"""Terms as Python functions of a point, for searches that evaluate one term many thousand times.

A point maps (name,) to a variable's value and (name, *arguments) to a function's. With floats the answer is a
float. With Fractions it is a Fraction where it is exact, and a float where it is not.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from typing import Any

from rsverify.errors import LimitError
from rsverify.terms.term import Term, number

NOISE = 1e-12
"""Sides that differ by less, relative to 1 and to their size, are taken as equal."""
_NUDGE = 2**-7
_MAX_SOURCE = 100_000
_MAX_PREFIXES = 2000
Layer = tuple[str, Term, Term] | Term
"""An index with its two ends, or a condition."""


class TooLongError(Exception):
    """The ranges at a point hold more terms than its allowance."""


def _power(base: Any, exponent: Any) -> Any:
    if isinstance(base, Fraction) and exponent == int(exponent) and abs(exponent) < 10_000:
        return base**exponent
    return math.pow(base, exponent)


def _relative_entropy(p: Any, q: Any) -> Any:
    if p < 0 or q < 0:
        raise ValueError("a relative entropy of negative numbers")
    return p and p * math.log(p / q)


def _gap(op: str, left: float, right: float, nudged: float | None = None) -> float:
    """Negative if the comparison seems to fail. A tie that holds is 1, since it gives a search no slope."""
    size, room = abs(left) + abs(right), right - left
    if not math.isfinite(size + (nudged or 0)):
        raise OverflowError
    if abs(room) <= NOISE * (1 + size):
        return 1.0 if op in ("le", "eq") else -NOISE if abs(room) <= NOISE * size else NOISE
    if nudged is not None:
        size = min(size, abs(room) + abs(nudged - room) / _NUDGE + NOISE * size)
    return (room if op in ("le", "lt") else abs(room) if op == "ne" else -abs(room)) / size


def _amounts(term: Term) -> range:
    """The places of the arguments that are no index, end of a range or exponent."""
    places = {"call": range(0), "pow": range(1), "num": range(0), "var": range(0)}
    return range(1, 2) if term.binds else places.get(term.op, range(len(term.args)))


def constants(term: Term) -> set[Term]:
    """The numbers in it that could be a little smaller."""
    if term.op == "num":
        return {term} if term.args[0] else set()
    return set().union(*(constants(term.args[place]) for place in _amounts(term)))


def _nudged(term: Term, constant: Term) -> Term:
    if term is constant:
        return number(term.args[0] * (1 - Fraction(_NUDGE)))
    return Term(
        term.op, *(_nudged(x, constant) if i in _amounts(term) else x for i, x in enumerate(term.args))
    )


def _shortfall(op: str, left: float, right: float) -> float:
    """0 if the comparison seems to hold."""
    size, excess = abs(left) + abs(right), left - right
    if op in ("lt", "ne") and not excess:
        return 0.5
    if op == "ne" or (abs(excess) if op == "eq" else excess) <= NOISE * (1 + size):
        return 0.0
    return abs(excess) / size


_FLOATS: dict[str, Any] = {
    **{name: getattr(math, name) for name in ("exp", "expm1", "log", "log1p", "sqrt", "floor", "ceil")},
    **{name: getattr(math, name) for name in ("cosh", "sinh", "tanh", "pi", "prod", "pow")},
    "relent": _relative_entropy,
    "sign": lambda x: (x > 0) - (x < 0),
    "gap": _gap,
    "shortfall": _shortfall,
}
_FRACTIONS = _FLOATS | {
    "pow": _power,
    **{name: lambda x, f=_FLOATS[name]: Fraction(f(x)) for name in ("floor", "ceil", "sign")},
}
_INFIXES = {"add": "+", "mul": "*", "div": "/"}


class Compiler:
    """No name or number of the statement enters the source: each is looked up in a table."""

    def __init__(self, tick: Callable[[], None], *, exact: bool) -> None:
        self.tick, self.is_exact, self.allowance = tick, exact, 0
        self.number: Any = Fraction if exact else float
        self._scope = {**(_FRACTIONS if exact else _FLOATS), "span": self._span, "prefix": self._prefix}
        self._names: dict[Any, str] = {}
        self._functions: dict[str, Callable[..., Any]] = {}
        self._prefixes: dict[tuple, list[Any]] = {}

    def spend(self, steps: int) -> None:
        self.allowance -= steps
        if self.allowance < 0:
            raise TooLongError
        if steps > 100:
            self.tick()

    def _span(self, low: Any, high: Any) -> Iterable[Any]:
        first, last = math.ceil(low), math.floor(high)
        self.spend(max(0, last + 1 - first))
        return map(self.number, range(first, last + 1))

    def _prefix(self, key: tuple, body: Callable[[Any], Any], low: Any, high: Any) -> Any:
        """A sum or a product that goes on from where it stopped at an earlier point."""
        is_sum, first = key[0] == "sum", math.ceil(low)
        if len(self._prefixes) > _MAX_PREFIXES:
            self._prefixes.clear()
        totals = self._prefixes.setdefault((key, first), [self.number(not is_sum)])
        for index in self._span(first + len(totals) - 1, high):
            totals.append(totals[-1] + body(index) if is_sum else totals[-1] * body(index))
        return totals[max(0, math.floor(high) + 1 - first)]

    def forget(self) -> None:
        self._prefixes.clear()

    def _entry(self, value: Any) -> str:
        if value not in self._names:
            self._names[value] = f"c{len(self._names)}"
            self._scope[self._names[value]] = self.number(value) if isinstance(value, Fraction) else value
        return self._names[value]

    def _index(self, name: str) -> str:
        return f"i{self._entry(name)}"

    def _function(self, source: str) -> Callable[..., Any]:
        if source not in self._functions:
            try:
                self._functions[source] = eval(f"lambda at, key=(): {source}", self._scope)
            except (SyntaxError, MemoryError):
                raise LimitError("a term is nested too deeply to be searched") from None
        return self._functions[source]

    def _real(self, term: Term, bound: frozenset[str]) -> str:
        op, args = term.op, term.args
        if op in ("num", "pi"):
            return self._entry(args[0]) if args else op
        if op == "var":
            return self._index(args[0]) if args[0] in bound else f"at[{self._entry(args)}]"
        if term.binds:
            name, body = args[0].args[0], args[1]
            inner, ends = self._real(body, bound | {name}), self._reals(args[2:], bound)
            if any(part.op == "call" for part in body.parts()):
                return f"{op}([{inner} for {self._index(name)} in span({ends})], start={self._start(op)})"
            others = self._reals([Term("var", x) for x in sorted(body.variables - {name})], bound)
            key = f"({op!r}, {self._entry((args[0], body))}, {others})"
            return f"prefix({key}, lambda {self._index(name)}: {inner}, {ends})"
        if op == "call":
            return f"at[{self._entry(args[0])}, {self._reals(args[1:], bound)}]"
        if op in _INFIXES:
            return f"({self._reals(args, bound, _INFIXES[op])})"
        return f"{'-' if op == 'neg' else op}({self._reals(args, bound)})"

    def _start(self, op: str) -> str:
        return self._entry(Fraction(op == "prod"))

    def _reals(self, terms: Sequence[Term], bound: frozenset[str], between: str = ",") -> str:
        source = between.join(self._real(term, bound) for term in terms)
        if len(source) > _MAX_SOURCE:
            raise LimitError("a term is too long to be searched")
        return source

    def _measure(self, proposition: Term, bound: frozenset[str], kind: str, unit: Term | None = None) -> str:
        """`kind` is gap or shortfall."""
        op, args = proposition.op, proposition.args
        gather, fine = ("min([1.0, *{}])", "1.0") if kind == "gap" else ("sum({})", "0.0")
        if op == "and":
            return gather.format(f"[{','.join(self._measure(part, bound, kind, unit) for part in args)}]")
        if op == "each":
            name = args[0].args[0]
            body = self._measure(args[1], bound | {name}, kind, unit)
            return gather.format(f"[{body} for {self._index(name)} in span({self._reals(args[2:], bound)})]")
        if op in ("implies", "if"):
            met, *unmet = (self._measure(part, bound, kind, unit) for part in args[1:])
            return f"({[*unmet, fine][0]} if {self._measure(args[0], bound, 'shortfall')} else {met})"
        if op in ("whole", "defined"):
            op, args = "eq", (args[0], Term("floor", args[0]) if op == "whole" else args[0])
        if unit is not None:
            args = (*args, _nudged(Term("add", args[1], Term("neg", args[0])), unit))
        return f"{kind}({op!r}, {self._reals(args, bound)})"

    def gap(self, proposition: Term, unit: Term | None = None) -> Callable[..., float]:
        """The least slack of its comparisons, from -1 to 1, relative to their sides or to a constant's part.

        Where both sides tend to one value, only the latter tells a tight case from a trivial one.
        """
        return self._function(self._measure(proposition, frozenset(), "gap", unit))

    def shortfall(self, proposition: Term) -> Callable[..., float]:
        """The total of the relative amounts by which its comparisons fail."""
        return self._function(self._measure(proposition, frozenset(), "shortfall"))

    def rows(
        self, terms: Sequence[Term], layers: Sequence[Layer], fixed: Sequence[tuple[str, int, Term]] = ()
    ) -> Callable[..., list[tuple]]:
        """The values of the terms at each choice of indices within the layers.

        Each of `fixed` is an index, a place in the function's second argument, and what to subtract there.
        """
        loops, bound = "for _ in (0,)", frozenset[str]()
        for layer in layers:
            if isinstance(layer, Term):
                loops += f" if not {self._measure(layer, bound, 'shortfall')}"
                continue
            name, low, high = layer
            index, ends = self._index(name), [self._real(end, bound) for end in (low, high)]
            if known := next((x for x in fixed if x[0] == name), None):
                value = f"key[{known[1]}] - {self._real(known[2], bound)}"
                loops += f" for {index} in [{value}] if {ends[0]} <= {index} <= {ends[1]}"
            else:
                loops += f" for {index} in span({ends[0]}, {ends[1]})"
            bound |= {name}
        return self._function(f"[({self._reals(terms, bound)},) {loops}]")
