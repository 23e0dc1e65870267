"""Exact limits of what a claim computes."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

import sympy

from rsverify.claims.finding import Finding, Sides, Status
from rsverify.claims.laws import Law
from rsverify.claims.provers import Comparison, checked_limit, checked_series, decide, within
from rsverify.claims.relations import Limit
from rsverify.claims.tracing import ZERO, Term, Trace, UntraceableError, expression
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
    return value


def limit_of(value: sympy.Expr, laws: list[Law]) -> sympy.Expr:
    """The limit as SMALL falls to 0. Raises UntraceableError if sympy cannot find and confirm it."""
    limit = checked_limit(_near_zero(value, laws), SMALL, 0, "+", seconds=SECONDS)
    if limit is None or any(symbol.name.startswith("remainder ") for symbol in limit.free_symbols):
        raise UntraceableError
    return limit


def limit_conditions(value: sympy.Expr, laws: list[Law]) -> Iterator[Comparison]:
    """What makes the limit right at every value of the parameters; sympy answers for generic ones.

    An expansion holds as long as no divisor, logarithm, root or diverging exponent loses its leading term.
    """
    for part in dict.fromkeys(sympy.preorder_traversal(_near_zero(value, laws))):
        if not part.has(SMALL) or part.free_symbols == {SMALL}:
            continue
        if isinstance(part, sympy.floor | sympy.ceiling):
            raise UntraceableError
        is_singular_power = part.is_Pow and not (part.exp.is_Integer and part.exp > 0)
        if is_singular_power or isinstance(part, sympy.log | sympy.Abs | sympy.sign):
            yield Comparison(_leading(part.args[0])[0], "!=", ZERO)
        if isinstance(part, sympy.exp) or (part.is_Pow and not part.exp.is_Rational):
            coefficient, diverges = _leading(part.exp * sympy.log(part.base))
            if diverges:
                yield Comparison(coefficient, "!=", ZERO)


def eventual_condition(obligation: Comparison, laws: list[Law]) -> Comparison:
    """A condition free of SMALL under which `obligation` holds near the limit, the only place it must."""
    coefficient, _ = _leading(_near_zero(obligation.right - obligation.left, laws))
    return Comparison(ZERO, "!=" if obligation.operator == "!=" else "<", coefficient)


def _near_zero(value: sympy.Expr, laws: list[Law]) -> sympy.Expr:
    for law in laws:
        for atom, moment in list(law.moments.items()):
            if atom.has(SMALL) and value.has(moment):
                value = value.xreplace({moment: _expanded(law, atom)})
    return _eventually(value)


@lru_cache(maxsize=256)
def _leading(value: sympy.Expr) -> tuple[sympy.Expr, bool]:
    """The leading term without its positive factors in SMALL, and whether it may grow without bound."""
    if not value.has(SMALL):
        return value, False
    found = within(SECONDS, _leading_term, value)
    if found is None:
        raise UntraceableError
    return found


def _leading_term(value: sympy.Expr) -> tuple[sympy.Expr, bool] | None:
    size = sympy.Dummy("-log(t)", positive=True)
    try:
        term = value.as_leading_term(SMALL, logx=-size).subs(sympy.log(SMALL), -size)
    except (NotImplementedError, ValueError, TypeError, sympy.PoleError):
        return None
    coefficient, scale = sympy.factor_terms(term).as_independent(SMALL, size, as_Add=False)
    if scale.is_Add and scale.is_polynomial(size) and not scale.has(SMALL):
        coefficient, scale = coefficient * sympy.LC(scale, size), size
    if not scale.is_positive or any(part.is_Add for part in sympy.Mul.make_args(scale)):
        return None
    rest, order = scale.as_coeff_exponent(SMALL)
    is_bounded = rest.free_symbols <= {size} and (order.is_positive or scale == 1)
    return coefficient, not is_bounded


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
