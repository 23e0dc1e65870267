"""Compare two sides with Arb."""

from dataclasses import replace
from typing import Any

from flint import arb

from rsverify.arithmetic import Ball, Number, compare
from rsverify.claims.context import measured
from rsverify.claims.finding import Finding, Sides, Status
from rsverify.claims.relations import Compared, Order

FROM_BELOW = ">= c *"
_AGREEMENT = 1e-40
_ZERO = 1e-150


def judge_comparison(relation: Compared, *, uses_floats: bool) -> Finding:
    left, right = _side(relation.left, uses_floats), _side(relation.right, uses_floats)
    sides = Sides(left, relation.operator, right, relation.label)
    room = sides.right - sides.left
    sign = compare(room, 0)
    scale = sides.left.arb.abs_lower().max(sides.right.arb.abs_lower())
    if sign is not None:
        holds = {"<=": sign >= 0, "<": sign > 0, "==": sign == 0}[sides.operator]
        slack = float(room.arb / scale) if scale > 0 else 1.0
        return Finding(Status.CERTIFIED if holds else Status.VIOLATED, sides, (slack, float(room.arb)))
    if not (uses_floats or room.arb.rad() < _AGREEMENT * scale or (scale == 0 and room.arb.rad() < _ZERO)):
        return Finding(Status.OUT_OF_REACH, sides, note="the two sides could not be told apart")
    if sides.operator == "<":
        return Finding(Status.OPEN, sides, note="the two sides of a strict inequality seem equal")
    return Finding(Status.AGREES, sides, (0.0 if scale > 0 else 1.0, 0.0))


def judge_order(relation: Order, *, uses_floats: bool) -> Finding:
    """One case fails only if no constant at all would serve it, however large or small."""
    left, right = _side(relation.left, uses_floats), _side(relation.right, uses_floats)
    stated = (right, FROM_BELOW, left) if relation.is_lower_bound else (left, "<= C *", right)
    sides = Sides(*stated, relation.label)
    left_sign, sign = compare(left, 0), compare(right, 0)
    if (left_sign, sign) in ((1, 0), (1, -1), (0, -1)):
        larger = "left side" if relation.is_lower_bound else "bound"
        note = f"the {larger} is not positive here, so no constant helps"
        return Finding(Status.VIOLATED, sides, note=note)
    if (left_sign, sign) == (-1, -1):
        return Finding(Status.AGREES, sides, shortfall=_lower_end((right / left).arb))
    if sign != 1:
        finding = judge_comparison(Compared(left, "<=", right), uses_floats=uses_floats)
        if finding.is_informative:
            return replace(finding, sides=sides, status=Status.AGREES)
    elif (ratio := (left / right).arb).rad() < 1e-12 * (1 + ratio.abs_lower()) or uses_floats:
        return Finding(Status.AGREES, sides, ratio=_lower_end(ratio))
    return Finding(Status.OUT_OF_REACH, sides, note="the ratio could not be enclosed")


def _lower_end(ratio: Any) -> Ball:
    return Ball(ratio.lower() if ratio > 0 else arb(0))


def _side(value: Number, uses_floats: bool) -> Ball:
    return measured(value) if uses_floats and isinstance(value, float) else Ball(value)
