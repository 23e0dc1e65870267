"""Whether a proposition holds of an example, in floating point. This ties hypotheses to the running code."""

import math
import operator
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

from rsverify.terms.term import Term

Example = Mapping[str, Any]
"""A number for each variable, and a function of whole numbers for each unknown."""
TOLERANCE = 1e-9

_OPERATIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(math, name) for name in ("exp", "expm1", "log", "log1p", "sqrt", "floor", "ceil")},
    **{name: getattr(math, name) for name in ("cosh", "sinh", "tanh")},
    **{"neg": operator.neg, "div": operator.truediv, "pow": pow, "abs": abs, "min": min, "max": max},
    **{name: getattr(operator, name) for name in ("le", "lt", "eq", "ne")},
    "add": lambda *terms: sum(terms),
    "mul": lambda *factors: math.prod(factors),
    "sign": lambda x: int(x > 0) - int(x < 0),
    "relent": lambda p, q: p and p * math.log(p / q),
    "whole": lambda x: x == math.floor(x),
    "defined": lambda x: True,
    "pi": lambda: math.pi,
}
_FOLDS: dict[str, Callable[..., Any]] = {"sum": sum, "prod": math.prod, "each": all}


def _slack(left: float, right: float) -> float:
    if not math.isfinite(left - right):
        raise ValueError("a value is not finite")
    return TOLERANCE * (1 + abs(left) + abs(right))


_LENIENT: dict[str, Callable[..., Any]] = {
    "le": lambda left, right: left <= right + _slack(left, right),
    "eq": lambda left, right: abs(left - right) <= _slack(left, right),
}


@cache
def compiled(term: Term, is_condition: bool = False) -> Callable[[Example], Any]:
    """Rounding is forgiven in what is asserted, but not in a condition."""
    op, args = term.op, term.args
    if op == "num":
        value = int(args[0]) if args[0].denominator == 1 else float(args[0])
        return lambda _: value
    if op == "var":
        return operator.itemgetter(args[0])
    if op == "implies":
        condition, conclusion = compiled(args[0], True), compiled(args[1])
        return lambda example: not condition(example) or conclusion(example)
    parts = [compiled(x, is_condition) for x in args if isinstance(x, Term)]
    if op == "and":
        return lambda example: all(part(example) for part in parts)
    if op == "call":
        return lambda example: example[args[0]](*[part(example) for part in parts])
    if op in _FOLDS:
        name, (_, body, low, high) = args[0].args[0], parts

        def fold(example: Example) -> Any:
            inner, steps = dict(example), range(math.ceil(low(example)), math.floor(high(example)) + 1)
            return _FOLDS[op](body(inner) for inner[name] in steps)

        return fold
    operation = (_OPERATIONS | ({} if is_condition else _LENIENT))[op]
    return lambda example: operation(*[part(example) for part in parts])


def with_definition(example: Example, name: Term, body: Term) -> Example:
    """The example with a value for a defined variable or function."""
    if name.op == "var":
        return {**example, name.args[0]: compiled(body)(example)}
    parameters = [x.args[0] for x in name.args[1:]]

    @cache
    def function(*arguments: Any) -> Any:
        return compiled(body)({**example, **dict(zip(parameters, arguments, strict=True))})

    return {**example, name.args[0]: function}
