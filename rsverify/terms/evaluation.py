"""The value of a term, in whatever arithmetic its variables are given in."""

import math
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any

from flint import arb

from rsverify import arithmetic
from rsverify.arithmetic import Ball
from rsverify.arithmetic.working_precision import decided
from rsverify.errors import LimitError, UndecidedError, UndefinedError
from rsverify.terms.term import Term

MAX_RANGE = 100_000
_SIGNS = {"le": (-1, 0), "lt": (-1,), "eq": (0,), "ne": (-1, 1)}


def _relative_entropy(p: Any, q: Any) -> Any:
    if p < 0 or q < 0:
        raise UndefinedError("a relative entropy of negative numbers")
    return p if p == 0 else p * arithmetic.log(p / q)


def _tanh(x: Any) -> Any:
    return (
        Ball(x.arb.tanh()) if isinstance(x, Ball) else arithmetic.expm1(2 * x) / (arithmetic.exp(2 * x) + 1)
    )


_OPERATIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(arithmetic, name) for name in ("exp", "expm1", "log", "log1p", "sqrt", "floor", "ceil")},
    "add": lambda first, *others: sum(others, first),
    "mul": lambda first, *others: math.prod(others, start=first),
    "min": lambda *values: arithmetic.minimum(values),
    "max": lambda *values: arithmetic.maximum(values),
    "neg": lambda x: -x,
    "div": lambda top, bottom: top / bottom,
    "pow": pow,
    "abs": abs,
    "cosh": lambda x: (arithmetic.exp(x) + arithmetic.exp(-x)) / 2,
    "sinh": lambda x: (arithmetic.expm1(x) - arithmetic.expm1(-x)) / 2,
    "tanh": _tanh,
    "relent": _relative_entropy,
}


def compute(
    term: Term, values: Mapping[str, Any], *, numbers: Callable[[Fraction], Any] | None = None
) -> Any:
    """The value of a real term. `values` has a number for each variable and a function for each sequence.

    Literals become `numbers(literal)`: by default mpmath numbers if a value is one, and otherwise Balls, as
    exact values do. With Balls it raises UndefinedError where the term has no value, and UndecidedError if
    that is unclear at this precision.
    """
    return _value(term, values, numbers or _numbers_like(values), {})


def _numbers_like(values: Mapping[str, Any]) -> Callable[[Fraction], Any]:
    context = next((value.context for value in values.values() if hasattr(value, "context")), None)
    return Ball if context is None else lambda x: context.mpf(x.numerator) / x.denominator


def _value(term: Term, values: Mapping[str, Any], numbers: Callable, known: dict[Term, Any]) -> Any:
    if term not in known:
        value = _operation(term, values, numbers, known)
        known[term] = numbers(Fraction(value)) if isinstance(value, int | Fraction) else value
    return known[term]


def _operation(term: Term, values: Mapping[str, Any], numbers: Callable, known: dict[Term, Any]) -> Any:
    if term.op in ("num", "var"):
        return term.args[0] if term.op == "num" else values[term.args[0]]
    if term.op == "pi":
        one = numbers(Fraction(1))
        return +one.context.pi if hasattr(one, "context") else Ball(arb.pi())
    if term.binds:
        index, body, *ends = term.args
        steps = indices(*(_value(end, values, numbers, known) for end in ends))
        terms = (_value(body, {**values, index.args[0]: i}, numbers, {}) for i in steps)
        return sum(terms) if term.op == "sum" else math.prod(terms)
    operands = [_value(x, values, numbers, known) for x in term.args if isinstance(x, Term)]
    if term.op == "sign":
        return int(operands[0] > 0) - int(operands[0] < 0)
    return (values[term.args[0]] if term.op == "call" else _OPERATIONS[term.op])(*operands)


def indices(low: Any, high: Any) -> range:
    try:
        first, last = int(arithmetic.ceil(low)), int(arithmetic.floor(high))
    except (TypeError, OverflowError, ValueError):
        raise UndecidedError("cannot tell where a range ends") from None
    if last - first > MAX_RANGE:
        raise LimitError(f"a range is past the limit of {MAX_RANGE:,} terms")
    return range(first, last + 1)


def truth(proposition: Term, values: Mapping[str, Any]) -> bool:
    """Whether a proposition holds at exact values, by Arb at rising precision.

    Raises UndefinedError if it has no value, and UndecidedError if it is too close to call or speaks of
    infinitely many numbers.
    """
    return decided(lambda: _holds(proposition, values), most_bits=8192)


def _holds(proposition: Term, values: Mapping[str, Any]) -> bool:
    op, args = proposition.op, proposition.args
    if op in _SIGNS:
        left, right = (Ball(compute(side, values)) for side in args)
        return (0 if args[0] is args[1] else (left - right).sign()) in _SIGNS[op]
    if op in ("whole", "defined"):
        value = compute(args[0], values)
        return op == "defined" or bool(arithmetic.floor(value) == value)
    if op == "and":
        return all(_holds(part, values) for part in args)
    if op == "if":
        return _holds(args[1] if _holds(args[0], values) else args[2], values)
    if op == "implies":
        try:
            is_assumed = _holds(args[0], values)
        except UndefinedError:
            is_assumed = False
        return not is_assumed or _holds(args[1], values)
    if op == "each":
        steps = indices(*(compute(end, values) for end in args[2:]))
        return all(_holds(args[1], {**values, args[0].args[0]: i}) for i in steps)
    raise UndecidedError("a statement about infinitely many numbers cannot be evaluated")
