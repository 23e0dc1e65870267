"""Comparisons of sympy expressions, and their certified truth at a point.

This evaluates the expression as it was written, and shares nothing with the algebra that proofs use.
"""

import math
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any, NamedTuple

import sympy
from flint import arb

from rsverify import arithmetic
from rsverify.arithmetic import Ball, precision
from rsverify.errors import UndecidedError, UndefinedError

Assignment = Mapping[str, Fraction]

_PRECISIONS = (128, 1024, 8192)
_SIGNS = {"<=": (-1, 0), "<": (-1,), "==": (0,), "!=": (-1, 1)}
_FUNCTIONS: dict[Any, Callable[..., Any]] = {
    sympy.Add: lambda *terms: sum(terms),
    sympy.Mul: lambda *factors: math.prod(factors),
    sympy.Pow: pow,
    sympy.exp: arithmetic.exp,
    sympy.log: arithmetic.log,
    sympy.Abs: abs,
    sympy.sign: Ball.sign,
    sympy.Max: arithmetic.maximum,
    sympy.Min: arithmetic.minimum,
    sympy.floor: arithmetic.floor,
    sympy.ceiling: arithmetic.ceil,
    sympy.cosh: lambda x: x.arb.cosh(),
    sympy.sinh: lambda x: x.arb.sinh(),
    sympy.tanh: lambda x: x.arb.tanh(),
    type(sympy.E): arb.const_e,
    type(sympy.pi): arb.pi,
}


class Comparison(NamedTuple):
    """`left operator right`, where the operator is "<=", "<", "==" or "!="."""

    left: Any
    operator: str
    right: Any

    @property
    def symbols(self) -> set[Any]:
        return set(self.left.free_symbols | self.right.free_symbols)

    def __str__(self) -> str:
        return f"{text_of(self.left)} {self.operator} {text_of(self.right)}"


def text_of(expression: Any) -> str:
    # Sorting the terms would evaluate them, which can take for ever.
    return str(sympy.sstr(expression, order="none"))


def unsupported_part(expression: Any) -> Any | None:
    """The first part of `expression` that has no certified evaluation, such as a float or a sum."""
    for part in sympy.preorder_traversal(expression):
        if not (part.is_Symbol or part.is_Rational or part.func in _FUNCTIONS):
            return part
    return None


def value_at(expression: Any, point: Assignment) -> Ball:
    """Raises UndefinedError where the expression has no value, and UndecidedError if that is unclear."""
    if expression.is_Symbol:
        return Ball(point[expression.name])
    if expression.is_Rational:
        return Ball(Fraction(expression.p, expression.q))
    if expression.func not in _FUNCTIONS:
        raise UndecidedError(f"{text_of(expression)} has no certified evaluation")
    return Ball(_FUNCTIONS[expression.func](*(value_at(part, point) for part in expression.args)))


def truth_at(comparison: Comparison, point: Assignment) -> bool | None:
    """Whether the comparison certainly holds or fails; None if it is undefined or too close to call."""
    for bits in _PRECISIONS:
        try:
            with precision(bits):
                difference = value_at(comparison.left, point) - value_at(comparison.right, point)
                return difference.sign() in _SIGNS[comparison.operator]
        except UndefinedError:
            return None
        except UndecidedError:
            continue
    return None


def sides_at(comparison: Comparison, point: Assignment) -> tuple[str, str]:
    """Both sides as text, with enough digits to tell them apart if they differ."""
    with precision(_PRECISIONS[-1]):
        left, right = (value_at(side, point) for side in (comparison.left, comparison.right))
        digits = next((n for n in (20, 40, 80, 300, 1000) if left.decimal(n) != right.decimal(n)), 20)
        return (str(left), str(right)) if digits == 20 else (left.decimal(digits), right.decimal(digits))


def assumed(symbol: Any) -> list[Comparison]:
    """What a symbol's sympy assumptions say about its sign."""
    zero = sympy.S.Zero
    meanings = (
        (symbol.is_positive, Comparison(zero, "<", symbol)),
        (symbol.is_negative, Comparison(symbol, "<", zero)),
        (symbol.is_zero, Comparison(symbol, "==", zero)),
        (symbol.is_nonnegative, Comparison(zero, "<=", symbol)),
        (symbol.is_nonpositive, Comparison(symbol, "<=", zero)),
        (symbol.is_nonzero, Comparison(symbol, "!=", zero)),
    )
    return [meaning for holds, meaning in meanings if holds][:1]
