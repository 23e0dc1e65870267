"""Exact limits of what a claim computes."""

from dataclasses import replace
from functools import lru_cache

import sympy

from rsverify.claims.finding import Finding, Sides, Status
from rsverify.claims.laws import Law
from rsverify.claims.provers import Comparison, checked_limit, checked_series, decide
from rsverify.claims.relations import Limit
from rsverify.claims.tracing import Term, Trace, UntraceableError, expression
from rsverify.errors import RsverifyError

SECONDS = 10.0
_TAYLOR_TERMS = 5
_ARGUMENTS = {"0+": lambda t: t, "0-": lambda t: -t, "+inf": lambda t: 1 / t, "-inf": lambda t: -1 / t}
SMALL = sympy.Symbol("t > 0", positive=True)
"""Every limit is taken as this falls to 0."""


def traced_function(relation: Limit, trace: Trace) -> sympy.Expr:
    """The relation's function of SMALL. Call it while `trace` is active."""
    hypotheses = len(trace.hypotheses)
    value = expression(relation.function(Term(_ARGUMENTS[relation.approach](SMALL))))
    if any(side.has(SMALL) for left, _, right in trace.hypotheses[hypotheses:] for side in (left, right)):
        raise UntraceableError
    # Being defined matters only near the limit, where the numerical cross-check looks.
    trace.obligations[:] = [each for each in trace.obligations if not (each.left - each.right).has(SMALL)]
    return value


def limit_of(value: sympy.Expr, laws: list[Law]) -> sympy.Expr:
    """The limit as SMALL falls to 0. Raises UntraceableError if sympy cannot find and confirm it."""
    for law in laws:
        for atom, moment in list(law.moments.items()):
            if atom.has(SMALL) and value.has(moment):
                value = value.xreplace({moment: _expanded(law, atom)})
    limit = checked_limit(_eventually(value), SMALL, 0, "+", seconds=SECONDS)
    if limit is None or any(symbol.name.startswith("remainder ") for symbol in limit.free_symbols):
        raise UntraceableError
    return limit


def judge_exact_limit(relation: Limit, sides: Sides) -> Finding:
    """Settle a limit, at one exact input, that the numbers did not support."""
    trace = Trace()
    try:
        with trace.active():
            value, target = traced_function(relation, trace), expression(relation.target)
        if trace.branches:
            raise UntraceableError
        limit = limit_of(value, [])
    except (UntraceableError, RsverifyError, TypeError):
        return Finding(Status.OPEN, sides, note="the values do not seem to approach the limit")
    differs = Comparison(limit, "!=", target)
    finding = Finding(
        Status.VIOLATED, sides, note=f"the limit at {relation.approach} is {limit}, not {target}"
    )
    if limit.is_infinite or decide([differs], trace.hypotheses, search=False).outcome == "proved":
        return finding
    is_equal = decide([Comparison(limit, "==", target)], trace.hypotheses, search=False).outcome == "proved"
    return replace(finding, status=Status.AGREES if is_equal else Status.OPEN, note="the limit is unclear")


def _expanded(law: Law, atom: sympy.Expr) -> sympy.Expr:
    """A finite mean of an entire function has the mean of its Taylor series."""
    if not (isinstance(atom, sympy.exp) and atom.args[0].is_polynomial(SMALL)):
        raise UntraceableError
    terms = (atom.diff(SMALL, k).subs(SMALL, 0) / sympy.factorial(k) for k in range(_TAYLOR_TERMS))
    remainder = sympy.Symbol(f"remainder of {law.moments[atom]}", real=True) * SMALL**_TAYLOR_TERMS
    return sum(law.mean(term) * SMALL**k for k, term in enumerate(terms)) + remainder


def _eventually(value: sympy.Expr) -> sympy.Expr:
    """Settle each maximum, minimum and condition as it stands for all small enough SMALL."""

    def settled(part: sympy.Basic) -> sympy.Basic:
        if part.is_Relational:
            return part.func(_eventual_sign(part.lhs - part.rhs), 0)
        best, side = part.args[0], 1 if isinstance(part, sympy.Max) else -1
        for other in part.args[1:]:
            if _eventual_sign(other - best) == side:
                best = other
        return best

    choices = sympy.Max | sympy.Min | sympy.Rel
    return value.replace(lambda part: isinstance(part, choices) and part.has(SMALL), settled)


@lru_cache(maxsize=256)
def _eventual_sign(value: sympy.Expr) -> int:
    if sympy.expand(value) == 0:
        return 0
    # One series is much quicker than a limit for each order.
    series = checked_series(value, SMALL, 0, 3, "+", seconds=SECONDS)
    if series is not None and series != 0 and series.is_polynomial(SMALL):
        value = series
    for order in range(_TAYLOR_TERMS):
        leading = checked_limit(value / SMALL**order, SMALL, 0, "+", seconds=SECONDS)
        if leading is None or not (leading.is_zero or leading.is_extended_nonzero):
            break
        if leading.is_extended_positive or leading.is_extended_negative:
            return 1 if leading.is_extended_positive else -1
    raise UntraceableError
