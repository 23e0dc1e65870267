"""Evaluate a sympy expression in the arithmetic of the values given, and settle the result in Arb."""

import math
import operator
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any

from rsverify.arithmetic import Ball, Number, exp, expm1, log, minimum
from rsverify.arithmetic.working_precision import decided
from rsverify.errors import UndecidedError

_OPERATIONS: dict[str, Callable[..., Number]] = {
    "Add": lambda *terms: sum(terms),
    "Mul": lambda *factors: math.prod(factors),
    "Pow": operator.pow,
    "Abs": abs,
    "Min": minimum,
    "exp": exp,
    "log": log,
    "Exp1": lambda: exp(1),
    "LessThan": operator.le,
    "GreaterThan": operator.ge,
    "StrictLessThan": operator.lt,
    "StrictGreaterThan": operator.gt,
}


def enclose(expression: Any, values: Mapping[Any, Ball]) -> Any:
    """A Ball around `expression`, or the truth of a comparison, with `values` for its symbols."""
    if expression.is_Symbol:
        return values[expression]
    if expression.is_Rational:
        return Ball(Fraction(expression.p, expression.q))
    kinds = [type(argument).__name__ for argument in expression.args]
    if expression.is_Add and kinds == ["NegativeOne", "exp"]:
        return expm1(enclose(expression.args[1].exp, values))
    return _OPERATIONS[type(expression).__name__](*(enclose(part, values) for part in expression.args))


def settled(compute: Callable[[], Ball], digits: int) -> Ball:
    """The result of `compute`, narrow enough that `digits` significant digits are certain."""

    def attempt() -> Ball:
        value = compute()
        if not value.is_settled(digits):
            raise UndecidedError(f"cannot settle {digits} digits of {value}; ask for fewer digits")
        return value

    return decided(attempt)
