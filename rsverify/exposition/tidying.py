"""Write a term as a person would. It keeps its value wherever it had one, and no factor is cancelled."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any

from rsverify.terms.term import Term, number

_ZERO, _ONE = number(0), number(1)
_COMPARISONS = ("le", "lt", "eq", "ne")
_LARGEST_DENOMINATOR = 64
_PLACES = {"call": 1, "exp": 1, "log": 3, "sum": 4, "prod": 4}
"""A bracket after a logarithm or a sum could be taken for a part of it."""


@lru_cache(maxsize=1 << 14)
def size(term: Term) -> int:
    return (term.op != "neg") + sum(size(x) for x in term.args if isinstance(x, Term))


@lru_cache(maxsize=1 << 14)
def tidied(term: Term) -> Term:
    op = term.op
    args: list[Any] = [tidied(x) if isinstance(x, Term) else x for x in term.args]
    if op in _COMPARISONS and args[0] is args[1]:
        # The rearranging is all that it says.
        return term
    if op == "num":
        return _signed(args[0] < 0, number(abs(args[0])))
    if op in ("add", "neg"):
        return added(args if op == "add" else [negated(args[0])])
    if op in ("mul", "div"):
        if op == "div" and args[0].op == "div":
            return _quotient(args[0].args[:1], [args[0].args[1], args[1]])
        return _quotient(args, []) if op == "mul" else _quotient(args[:1], args[1:])
    if op == "expm1":
        return Term("add", Term("exp", *args), Term("neg", _ONE))
    if op == "log1p":
        return Term("log", added([_ONE, *args]))
    if op == "pow" and args[1] is _ONE:
        return args[0]
    return Term(op, *args)


def negated(term: Term) -> Term:
    return term.args[0] if term.op == "neg" else Term("neg", term)


def _signed(is_negative: bool, term: Term) -> Term:
    return negated(term) if is_negative and term is not _ZERO else term


def _summands(terms: Iterable[Term]) -> Iterator[Term]:
    for term in terms:
        if term.op == "neg" and term.args[0].op == "add":
            yield from map(negated, _summands(term.args))
        else:
            yield from _summands(term.args) if term.op == "add" else [term]


def _value(term: Term) -> Fraction | None:
    if term.op == "neg" and term.args[0].op == "num":
        return -term.args[0].args[0]
    return term.args[0] if term.op == "num" else None


def added(terms: Sequence[Term]) -> Term:
    """Opposite terms cancel, the numbers are added up, and a term that is not subtracted leads."""
    opened, kept = list(_summands(terms)), list[Term]()
    rest = sum(filter(None, map(_value, opened)), Fraction(0))
    for term in opened:
        if _value(term) is not None:
            kept += [_signed(rest < 0, number(abs(rest)))] * bool(rest)
            rest = Fraction(0)
        elif negated(term) in kept:
            kept.remove(negated(term))
        else:
            kept.append(term)
    if lead := next((term for term in kept if term.op != "neg"), None):
        kept.insert(0, kept.pop(kept.index(lead)))
    return Term("add", *kept) if len(kept) > 1 else kept[0] if kept else _ZERO


def _quotient(above: Sequence[Term], below: Sequence[Term]) -> Term:
    coefficient, sides = Fraction(1), (list[Term](), list[Term]())

    def gather(term: Term, is_below: bool) -> None:
        nonlocal coefficient
        if term.op == "neg":
            coefficient = -coefficient
            gather(term.args[0], is_below)
        elif term.op == "num" and term.args[0]:
            coefficient *= term.args[0] ** (-1 if is_below else 1)
        elif term.op == "mul":
            for factor in term.args:
                gather(factor, is_below)
        elif term.op == "div" and not is_below and (term.args[0] is _ONE or term.args[1].op == "num"):
            gather(term.args[0], False)
            gather(term.args[1], True)
        else:
            sides[is_below].append(term)

    for is_below, terms in ((False, above), (True, below)):
        for term in terms:
            gather(term, is_below)
    if _ZERO in sides[0]:
        return _ZERO
    scale = abs(coefficient)
    is_decimal = scale.denominator > _LARGEST_DENOMINATOR and 10**12 % scale.denominator == 0
    top, bottom = (scale, 1) if is_decimal or not any(sides) else (scale.numerator, scale.denominator)
    upper, lower = _product(top, sides[0]), _product(bottom, sides[1])
    return _signed(coefficient < 0, upper if lower is _ONE else Term("div", upper, lower))


def _product(scale: Fraction | int, factors: list[Term]) -> Term:
    powers, others = Counter[Term](), list[Term]()
    for factor in factors:
        base, n = (factor.args[0], _value(factor.args[1])) if factor.op == "pow" else (factor, 1)
        if base.op == "var" and n and n > 0 and n.denominator == 1:
            powers[base] += int(n)
        else:
            others.append(factor)
    raised = (base if n == 1 else Term("pow", base, number(n)) for base, n in powers.items())
    ordered = [number(scale)] * (scale != 1) + sorted([*raised, *others], key=_place)
    return Term("mul", *ordered) if len(ordered) > 1 else ordered[0] if ordered else _ONE


def _place(factor: Term) -> tuple[int, int, str]:
    """Letters first, Greek ones before those in the order HSAK."""
    base = factor.args[0] if factor.op in ("pow", "abs") else factor
    if base.op == "var":
        name = base.args[0]
        return 0, -2 if name == "beta" else "HSAK".find(name), name
    return _PLACES.get(base.op, 2), 0, ""
