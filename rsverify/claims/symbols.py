"""The numbers on which a claim is run to learn its statement. Each builds a term, and tells the trace."""

import sys
from collections.abc import Callable
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, NoReturn

from rsverify.terms import Term
from rsverify.terms.building import joined
from rsverify.terms.notation import both_ways

if TYPE_CHECKING:
    from rsverify.claims.tracing import Trace

active: ContextVar["Trace"] = ContextVar("trace")


class UntraceableError(BaseException):
    """The claim does something that symbols cannot follow. The message says what.

    Not an Exception, since a claim that swallowed it would go down a path that numbers never take.
    """


def refuse(reason: str) -> NoReturn:
    """The trace remembers, in case the claim swallows even this."""
    if (trace := active.get(None)) is not None:
        trace.flaw = trace.flaw or reason
    raise UntraceableError(reason)


def is_ours(frame: Any) -> bool:
    """Whether the code is part of rsverify's machinery, which treats symbols and numbers alike."""
    module = frame.f_globals.get("__name__", "")
    return module.startswith("rsverify.") and not module.startswith("rsverify.papers.")


def _refuse_if_foreign(reason: str) -> None:
    frame = sys._getframe(2)
    while frame.f_back and frame.f_globals.get("__name__") in ("abc", "typing"):
        frame = frame.f_back
    # A Fraction asks only so as to leave the operation to us.
    if not is_ours(frame) and frame.f_globals.get("__name__") != "fractions":
        refuse(reason)


def applied(op: str, *operands: Any) -> "Symbolic":
    trace = active.get(None) or refuse("it keeps a number from one call for another")
    terms = [trace.term(operand) for operand in operands]
    if op in ("add", "mul"):
        # Python's sum starts from 0.
        terms = [term for term in terms if term.op != "num" or term.args[0] != (op == "mul")] or terms[:1]
        return Symbolic(joined(op, *terms))
    return Symbolic(trace.operation(Term(op, *terms)))


def _compared(op: str) -> Callable[[Any, Any], bool]:
    def compare(left: Any, right: Any) -> bool:
        trace = active.get(None) or refuse("it keeps a number from one call for another")
        return trace.branch(Term(op, trace.term(left), trace.term(right)))

    return compare


def _floor_quotient(top: Any, bottom: Any) -> "Symbolic":
    return applied("floor", applied("div", top, bottom))


class Symbolic:
    """A number inside a claim that is being traced. Whatever would tell it from a Ball is refused."""

    __slots__ = ("_term",)
    free_symbols = frozenset[Any]()
    """Marks it as symbolic for `rsverify.arithmetic`."""

    def __init__(self, term: Term) -> None:
        self._term = term

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        _refuse_if_foreign("it tests the type of a number")
        return Symbolic

    def __getattr__(self, name: str) -> NoReturn:
        _refuse_if_foreign(f"it asks a number for its .{name}")
        raise AttributeError(name)

    def __repr__(self) -> str:
        refuse("it turns a number into text")

    def __format__(self, spec: str) -> str:
        return repr(self)

    def __hash__(self) -> int:
        refuse("it looks a number up in a set, a dict or a cache")

    def __float__(self) -> float:
        refuse("it rounds a number to a float")

    def __index__(self) -> int:
        refuse("it counts or indexes with a variable")

    __int__ = __index__

    def __bool__(self) -> bool:
        return self != 0

    def __pos__(self) -> "Symbolic":
        return self

    def __neg__(self) -> "Symbolic":
        return applied("neg", self)

    def __abs__(self) -> "Symbolic":
        return applied("abs", self)

    __add__, __radd__ = both_ways(lambda left, right: applied("add", left, right))
    __sub__, __rsub__ = both_ways(lambda left, right: applied("add", left, applied("neg", right)))
    __mul__, __rmul__ = both_ways(lambda left, right: applied("mul", left, right))
    __truediv__, __rtruediv__ = both_ways(lambda left, right: applied("div", left, right))
    __pow__, __rpow__ = both_ways(lambda left, right: applied("pow", left, right))
    __floordiv__, __rfloordiv__ = both_ways(_floor_quotient)
    __mod__, __rmod__ = both_ways(lambda left, right: left - right * _floor_quotient(left, right))
    __le__, __ge__ = both_ways(_compared("le"))
    __lt__, __gt__ = both_ways(_compared("lt"))
    __eq__ = both_ways(_compared("eq"))[0]
