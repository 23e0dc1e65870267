"""Settle a limit, at one exact input, that the numbers did not support."""

from dataclasses import replace
from fractions import Fraction

from rsverify.arithmetic import Ball, compare, precision
from rsverify.claims.acceptance import accepted
from rsverify.claims.finding import Finding, Sides, Status
from rsverify.claims.reading import folded
from rsverify.claims.relations import Limit
from rsverify.claims.symbols import UntraceableError
from rsverify.claims.tracing import APPROACHES, Trace
from rsverify.errors import RsverifyError
from rsverify.provers.decision import decide
from rsverify.terms import Term, compute, number

_SECONDS, _BITS = 4.0, 4096
_COMPARED_AT = (10**30, 10**300)
"""The trace takes the branches that prevail in the end, which the first size may not have reached."""


def judge_exact_limit(relation: Limit, sides: Sides) -> Finding:
    """It fails if the kernel accepts that the function keeps its distance from the target in the end."""
    unclear = Finding(Status.OPEN, sides, note="the values do not seem to approach the limit")
    trace = Trace()
    try:
        with trace.running():
            limit = trace.limit(relation)
        true_limit = folded(trace.events, limit)
    except (UntraceableError, Exception):
        return unclear
    large, value, target = limit.args
    if not any(_is_faithful(relation, trace, limit, size) for size in _COMPARED_AT):
        return replace(unclear, note="near the limit it does not do on symbols what it does on numbers")
    distance = abs((sides.left - sides.right).arb).lower()
    seen = (
        min(int((distance.log() / Ball(10).arb.log()).mid().floor().unique_fmpz()) - 1, 0)
        if distance > 0
        else 0
    )
    for power in (max(seen, -300), max(seen, -300) - 30):
        least = Fraction(10) ** power
        apart = Term("lt", number(least), Term("abs", Term("add", value, Term("neg", target))))
        if _is_proved(folded(trace.events, Term("eventually", large, apart))):
            note = f"close enough to {relation.approach}, it stays more than {Ball(least)} from {sides.right}"
            return Finding(Status.VIOLATED, sides, note=note)
    return replace(unclear, status=Status.AGREES, note="") if _is_proved(true_limit) else unclear


def _is_faithful(relation: Limit, trace: Trace, limit: Term, size: int) -> bool:
    """Whether the traced function has the value that the function itself has, this far towards the limit."""
    large, value, _ = limit.args
    values = {constant.args[0]: ball for ball, constant in trace.enclosed.values()} | {large.args[0]: size}
    try:
        with precision(_BITS):
            own = relation.function(APPROACHES[relation.approach](Ball(size)))
            return not compare(own, compute(value, values))
    except RsverifyError:
        return False


def _is_proved(statement: Term) -> bool:
    return (
        accepted(decide(statement, seconds=_SECONDS, search=False).certificate, statement, "proved")
        is not None
    )
