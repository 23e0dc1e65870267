"""Exact input, certified balls, and elementary functions that serve balls, mpmath and sympy alike."""

from rsverify.arithmetic.ball import Ball, compare
from rsverify.arithmetic.exact import Exact, rational
from rsverify.arithmetic.functions import Number, ceil, exp, expm1, floor, log, log1p, maximum, minimum, sqrt
from rsverify.arithmetic.working_precision import precision

__all__ = [
    "Ball",
    "Exact",
    "Number",
    "ceil",
    "compare",
    "exp",
    "expm1",
    "floor",
    "log",
    "log1p",
    "maximum",
    "minimum",
    "precision",
    "rational",
    "sqrt",
]
