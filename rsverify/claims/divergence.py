"""Refute an order claim about scalars whose ratio grows without bound, however slowly."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import sympy

from rsverify.claims.definition import Claim
from rsverify.claims.domains import Interval
from rsverify.claims.limits import SMALL, limit_of
from rsverify.claims.paths import Path, paths
from rsverify.claims.tracing import UntraceableError, evident
from rsverify.errors import UndecidedError


def diverging_family(claim: Claim, near: Mapping[str, Any]) -> tuple[str, str] | None:
    """A variable and an end of its interval where the ratio tends to infinity, the rest held at `near`."""
    with suppress(UntraceableError, UndecidedError):
        for path in paths(claim):
            if not path.laws and all(near[name] == value for name, value in path.listed.items()):
                for name in path.symbols:
                    for end, approach in _approaches(claim.domains[name]).items():
                        if _diverges(path, near, name, approach):
                            return name, end
    return None


def _approaches(domain: Interval) -> dict[str, sympy.Expr]:
    ends = {}
    for end, side in ((domain.low, -1), (domain.high, 1)):
        if end is None:
            ends["+inf" if side > 0 else "-inf"] = side / SMALL
        elif not domain.is_integer and domain.low != domain.high:
            ends[f"{end}{'-' if side > 0 else '+'}"] = sympy.Rational(end) - side * SMALL
    if (
        domain.excludes_zero
        and (domain.low or -1) < 0 < (domain.high or 1)
        and 0 not in (domain.low, domain.high)
    ):
        ends |= {"0+": SMALL, "0-": -SMALL}
    return ends


def _diverges(path: Path, near: Mapping[str, Any], name: str, approach: sympy.Expr) -> bool:
    point = {symbol: sympy.Rational(near[other]) for other, symbol in path.symbols.items()}
    point[path.symbols[name]] = approach
    signs = {other: point[path.symbols[other]].subs(SMALL, sympy.Rational(1, 10**99)) for other in path.signs}
    if path.trace.is_approximate or any(value * path.signs[other] <= 0 for other, value in signs.items()):
        return False
    with suppress(UntraceableError):
        for condition in (*path.trace.hypotheses, *path.trace.obligations):
            moved = condition._replace(
                left=condition.left.xreplace(point), right=condition.right.xreplace(point)
            )
            if not evident(moved) and not _holds_eventually(moved):
                return False
        for left, right in path.orders:
            bound = right.xreplace(point)
            if not bound.is_zero and limit_of(left.xreplace(point) / abs(bound), []) == sympy.oo:
                return True
    return False


def _holds_eventually(condition: Any) -> bool:
    if condition.operator == "==" or not condition.symbols:
        return False
    return bool(limit_of(condition.right - condition.left, []).is_extended_positive)
