"""Sums, products and relations over a range whose ends may be variables, on numbers and on symbols."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from rsverify.arithmetic import Ball, Number, ceil, floor
from rsverify.claims.context import TooCostlyError, current
from rsverify.claims.relations import Relation, Throughout, all_of, leaves
from rsverify.claims.symbols import Symbolic, active
from rsverify.terms.evaluation import MAX_RANGE

_most_terms = ContextVar("most terms", default=MAX_RANGE)
_SEARCHED_TERMS = {"quick": 600, "standard": 2500, "deep": 20_000}


def sum_over(term: Callable[[Any], Number], first: Number, last: Number) -> Number:
    """term(i) added over the whole numbers i from `first` to `last`; 0 if there are none."""
    return _folded("sum", term, first, last)


def product_over(factor: Callable[[Any], Number], first: Number, last: Number) -> Number:
    """factor(i) multiplied over the whole numbers i from `first` to `last`; 1 if there are none."""
    return _folded("prod", factor, first, last)


def for_each(relation: Callable[[Any], Relation], first: Number, last: Number) -> Relation:
    """relation(i) for each whole number i from `first` to `last`. Return it, or pass it to `assume`."""
    if not _is_symbolic(first, last):
        return all_of(map(relation, _indices(first, last)))
    trace = active.get()
    low, high = trace.term(first), trace.term(last)
    return Throughout(trace.throughout(_index_name(relation), low, high, lambda i: relation(Symbolic(i))))


def strengthen(*relations: Relation) -> None:
    """Offer a stronger statement for an induction to carry. It is proved before use, and claims nothing."""
    parts = leaves(*relations)
    if (trace := active.get(None)) is not None:
        trace.stronger += map(trace.comparison, parts)


@contextmanager
def short_ranges(effort: str) -> Iterator[None]:
    """A search passes over cases with many terms. One case that is offered as a witness may have more."""
    token = _most_terms.set(_SEARCHED_TERMS[effort])
    try:
        yield
    finally:
        _most_terms.reset(token)


def _folded(op: str, body: Callable[[Any], Number], first: Number, last: Number) -> Any:
    if not _is_symbolic(first, last):
        values = map(body, _indices(first, last))
        return sum(values, Ball(0)) if op == "sum" else math.prod(values, start=Ball(1))
    trace = active.get()
    return trace.summed(
        _index_name(body), trace.term(first), trace.term(last), lambda i: body(Symbolic(i)), op
    )


def _is_symbolic(*ends: Any) -> bool:
    return any(type(end) is Symbolic for end in ends)


def _indices(first: Any, last: Any) -> Iterator[Ball]:
    low, high = int(ceil(Ball(first))), int(floor(Ball(last)))
    evaluation = current()
    evaluation.terms += max(high - low + 1, 0)
    if evaluation.terms > _most_terms.get():
        raise TooCostlyError
    return map(Ball, range(low, high + 1))


def _index_name(function: Callable[..., Any]) -> str:
    """The reading is printed with the name that the claim gives."""
    code = getattr(function, "__code__", None)
    is_plain = code is not None and code.co_argcount == 1 and not hasattr(function, "__self__")
    return code.co_varnames[0] if code and is_plain else "i"
