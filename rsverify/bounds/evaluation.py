"""Turn the bounds' sympy expressions into terms, and settle their values in Arb."""

from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from typing import Any

from rsverify.arithmetic import Ball
from rsverify.arithmetic.working_precision import decided
from rsverify.errors import UndecidedError
from rsverify.terms import Term, number, variable

_OPERATIONS = {"Add": "add", "Pow": "pow", "Abs": "abs", "Min": "min", "exp": "exp", "log": "log"}
_COMPARISONS = {"<=": "le", ">=": "le", "<": "lt", ">": "lt"}


@lru_cache(maxsize=4096)
def as_term(expression: Any) -> Term:
    """The variables are named as sympy names its symbols."""
    if expression.is_Symbol:
        return variable(expression.name)
    if expression.is_Rational:
        return number(Fraction(expression.p, expression.q))
    if expression.is_Relational:
        return Term(_COMPARISONS[expression.rel_op], as_term(expression.lts), as_term(expression.gts))
    kind, kinds = type(expression).__name__, [type(argument).__name__ for argument in expression.args]
    if kind == "Exp1":
        return Term("exp", number(1))
    if kind == "Add" and kinds == ["NegativeOne", "exp"]:
        return Term("expm1", as_term(expression.args[1].exp))
    if kind == "Pow" and kinds[1] == "Half":
        return Term("sqrt", as_term(expression.base))
    if kind == "Mul":
        divisors = [x for x in expression.args if x.is_Pow and x.exp.is_Rational and x.exp < 0]
        top = _product([as_term(x) for x in expression.args if x not in divisors] or [number(1)])
        return Term("div", top, _product([as_term(x.base**-x.exp) for x in divisors])) if divisors else top
    return Term(_OPERATIONS[kind], *map(as_term, expression.args))


def _product(factors: list[Term]) -> Term:
    return Term("mul", *factors) if len(factors) > 1 else factors[0]


def settled(compute: Callable[[], Ball], digits: int) -> Ball:
    """The result of `compute`, narrow enough that `digits` significant digits are certain."""

    def attempt() -> Ball:
        value = compute()
        if not value.is_settled(digits):
            raise UndecidedError(f"cannot settle {digits} digits of {value}; ask for fewer digits")
        return value

    return decided(attempt)
