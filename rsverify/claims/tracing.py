"""Run a claim on symbols, to learn the statement that it makes.

Plain sympy would answer `x == 1` with False and cancel x / x. A Term instead splits the claim into cases at
each comparison, and records what must hold for each operation to be defined.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache
from itertools import combinations
from typing import Any

import sympy

from rsverify.arithmetic import Ball, precision
from rsverify.arithmetic.functions import symbolically
from rsverify.claims.context import Evaluation, current, evaluating
from rsverify.claims.provers import Comparison
from rsverify.claims.provers.statements import value_at
from rsverify.claims.relations import Compared
from rsverify.errors import UndecidedError, UndefinedError

ZERO = sympy.Integer(0)
_SIGN_QUERY = {"<=": "is_nonnegative", "<": "is_positive", "==": "is_zero", "!=": "is_nonzero"}
_MAX_BRANCHES = 8
_SYMPY_BITS = 64


class UntraceableError(BaseException):
    """The claim does something that the provers cannot follow.

    Not an Exception, since a claim that swallowed it would go down a path that numbers never take.
    """


def _constant_part(value: sympy.Expr) -> sympy.Expr:
    return sympy.Add(*(term for term in sympy.Add.make_args(value) if not term.free_symbols))


@lru_cache(maxsize=4096)
def _is_delicate(value: sympy.Expr, *, is_rounded: bool = False) -> bool:
    """Whether it holds a constant so near 0 (or a whole number) that sympy's floats might misplace it."""
    if value.is_Atom:
        return False
    if not (constant := _constant_part(value)).is_Rational:
        try:
            with symbolically(None), precision(_SYMPY_BITS):
                ball = value_at(constant, {}).arb
        except (UndecidedError, UndefinedError):
            return True
        if ball.contains_integer() if is_rounded else ball.contains(0):
            return True
    return any(_is_delicate(part) for part in value.args if isinstance(part, sympy.Expr))


def _refuse_delicate(*values: sympy.Expr, is_rounded: bool = False) -> None:
    if any(_is_delicate(value, is_rounded=is_rounded) for value in values):
        raise UntraceableError


def _is_total(comparison: Comparison) -> bool:
    """Whether both sides have a value everywhere."""
    parts = comparison.left.atoms(sympy.log, sympy.Pow) | comparison.right.atoms(sympy.log, sympy.Pow)
    return all(
        not part.free_symbols or (part.is_Pow and part.exp.is_Integer and part.exp > 0) for part in parts
    )


def evident(comparison: Comparison) -> bool | None:
    """Whether the signs of the symbols settle a comparison."""
    room = comparison.right - comparison.left
    return None if _is_delicate(room) else getattr(room, _SIGN_QUERY[comparison.operator])


def negated(comparison: Comparison) -> Comparison:
    left, operator, right = comparison
    if operator in ("==", "!="):
        return Comparison(left, "!=" if operator == "==" else "==", right)
    return Comparison(right, "<" if operator == "<=" else "<=", left)


def written(comparison: Comparison) -> str:
    return " ".join(map(str, comparison))


@dataclass
class Trace(Evaluation):
    """One path through a claim. `choices` gives the outcome of each comparison it meets, in order."""

    choices: list[bool] = field(default_factory=list)
    branches: dict[Comparison, bool] = field(default_factory=dict)
    hypotheses: list[Comparison] = field(default_factory=list)
    obligations: list[Comparison] = field(default_factory=list)
    before_branch: dict[Comparison, list[Comparison]] = field(default_factory=dict)
    """Obligations that a branch would beg, each with the hypotheses from before that branch."""
    random: set[sympy.Symbol] = field(default_factory=set)
    """Symbols that stand for the outcome inside an expectation."""
    is_averaging: bool = False
    is_closed: bool = False
    """While set, the claim is itself a hypothesis, so it may assume nothing new."""
    is_approximate: bool = False
    """Whether a symbol stands for one particular number, so that a counterexample would mean nothing."""

    @contextmanager
    def active(self) -> Iterator[None]:
        with evaluating(self), symbolically(_applied):
            yield

    def assume(self, condition: Compared) -> None:
        hypothesis = as_comparison(condition)
        if hypothesis in self.hypotheses:
            return
        if self.is_closed or hypothesis.symbols & self.random:
            raise UntraceableError
        self.hypotheses.append(hypothesis)

    def require(self, left: sympy.Expr, operator: str, right: sympy.Expr) -> None:
        obligation = Comparison(left, operator, right)
        if not evident(obligation) and obligation not in self.obligations:
            self.obligations.append(obligation)

    def branch(self, comparison: Comparison) -> bool:
        known = self.branches.get(comparison, evident(comparison))
        if known is not None:
            return known
        if comparison.symbols & self.random or len(self.branches) == _MAX_BRANCHES:
            raise UntraceableError
        if not _is_total(comparison):
            # Neither outcome covers a point at which the comparison has no value.
            for obligation in self.obligations:
                if obligation.symbols & comparison.symbols and not obligation.symbols & self.random:
                    self.before_branch.setdefault(obligation, list(self.hypotheses))
        if len(self.choices) == len(self.branches):
            self.choices.append(True)
        choice = self.branches[comparison] = self.choices[len(self.branches)]
        self.hypotheses.append(comparison if choice else negated(comparison))
        return choice

    def next_choices(self) -> list[bool] | None:
        """The choices that lead down the next path, depth first."""
        last = max((index for index, choice in enumerate(self.choices) if choice), default=None)
        return None if last is None else [*self.choices[:last], False]


def active_trace() -> Trace:
    trace = current()
    if not isinstance(trace, Trace):
        raise UntraceableError
    return trace


def expression(value: Any) -> sympy.Expr:
    if isinstance(value, Term):
        return value.expression
    if isinstance(value, sympy.Expr):
        return value
    ball = Ball(value)
    if ball.exact is not None:
        return sympy.Rational(ball.exact)
    trace = active_trace()
    if max(ball.arb.rad(), ball.arb.abs_upper()) > 1e300 or ball.arb.abs_upper() < 1e-300:
        raise UntraceableError
    enclosed = sympy.Symbol(f"[{ball}]#{len(trace.hypotheses)}", real=True)
    trace.hypotheses.append(Comparison(sympy.Rational(ball.lower), "<=", enclosed))
    trace.hypotheses.append(Comparison(enclosed, "<=", sympy.Rational(ball.upper)))
    trace.is_approximate = True
    return enclosed


def as_comparison(relation: Compared) -> Comparison:
    return Comparison(expression(relation.left), relation.operator, expression(relation.right))


def _applied(name: str, *arguments: Any) -> "Term":
    operands = [expression(argument) for argument in arguments]
    _refuse_delicate(*operands, is_rounded=name in ("floor", "ceiling"))
    _refuse_delicate(*(left - right for left, right in combinations(operands, 2)))
    if name in ("log", "sqrt"):
        active_trace().require(ZERO, "<" if name == "log" else "<=", operands[0])
    return Term(getattr(sympy, name)(*operands))


def _quotient(top: sympy.Expr, bottom: sympy.Expr) -> sympy.Expr:
    active_trace().require(bottom, "!=", ZERO)
    return top / bottom


def _power(base: sympy.Expr, exponent: sympy.Expr) -> sympy.Expr:
    _refuse_delicate(base, exponent)
    if not exponent.is_integer:
        active_trace().require(ZERO, "<=" if exponent.is_positive else "<", base)
    elif not exponent.is_nonnegative:
        active_trace().require(base, "!=", ZERO)
    return base**exponent


def _both_ways(operation: Callable[[Any, Any], Any]) -> tuple[Callable, Callable]:
    return (
        lambda self, other: Term(operation(self.expression, expression(other))),
        lambda self, other: Term(operation(expression(other), self.expression)),
    )


def _comparing(operator: str) -> tuple[Callable, Callable]:
    return (
        lambda self, other: active_trace().branch(Comparison(self.expression, operator, expression(other))),
        lambda self, other: active_trace().branch(Comparison(expression(other), operator, self.expression)),
    )


class Term:
    """A number inside a claim that is being traced."""

    def __init__(self, value: sympy.Expr) -> None:
        self.expression = value

    @property
    def free_symbols(self) -> set[sympy.Symbol]:
        return self.expression.free_symbols

    def _sympy_(self) -> sympy.Expr:
        return self.expression

    def __str__(self) -> str:
        return str(self.expression)

    def __hash__(self) -> int:
        # A set or a dict would answer without comparing, and a cache would skip the obligations.
        if not self.expression.is_Rational:
            raise UntraceableError
        return hash(Fraction(self.expression.p, self.expression.q))

    def __bool__(self) -> bool:
        return self != 0

    def __index__(self) -> int:
        if not self.expression.is_Integer:
            raise UntraceableError
        return int(self.expression)

    def __neg__(self) -> "Term":
        return Term(-self.expression)

    def __pos__(self) -> "Term":
        return self

    def __abs__(self) -> "Term":
        return _applied("Abs", self)

    __add__, __radd__ = _both_ways(lambda left, right: left + right)
    __sub__, __rsub__ = _both_ways(lambda left, right: left - right)
    __mul__, __rmul__ = _both_ways(lambda left, right: left * right)
    __truediv__, __rtruediv__ = _both_ways(_quotient)
    __pow__, __rpow__ = _both_ways(_power)
    __le__, __ge__ = _comparing("<=")
    __lt__, __gt__ = _comparing("<")
    __eq__ = _comparing("==")[0]
