"""Compare two sides with Arb."""

from dataclasses import replace

from flint import arb

from rsverify.arithmetic import Ball, compare
from rsverify.claims.finding import Finding, Sides, Status
from rsverify.claims.relations import Compared, Order

DIVERGED = 10**12
"""A ratio certified past this refutes a bound with a hidden constant."""
_AGREEMENT = 1e-40
_ZERO = 1e-150


def judge_comparison(relation: Compared, *, uses_floats: bool) -> Finding:
    sides = Sides(Ball(relation.left), relation.operator, Ball(relation.right), relation.label)
    room = sides.right - sides.left
    sign = compare(room, 0)
    scale = sides.left.arb.abs_lower().max(sides.right.arb.abs_lower())
    if sign is not None:
        holds = {"<=": sign >= 0, "<": sign > 0, "==": sign == 0}[sides.operator]
        slack = float(room.arb / scale) if scale > 0 else 1.0
        return Finding(Status.CERTIFIED if holds else Status.VIOLATED, sides, (slack, float(room)))
    if not (uses_floats or room.arb.rad() < _AGREEMENT * scale or (scale == 0 and room.arb.rad() < _ZERO)):
        return Finding(Status.OUT_OF_REACH, sides, note="the two sides could not be told apart")
    if sides.operator == "<":
        return Finding(Status.OPEN, sides, note="the two sides of a strict inequality seem equal")
    return Finding(Status.AGREES, sides, (0.0 if scale > 0 else 1.0, 0.0))


def judge_order(relation: Order, *, uses_floats: bool) -> Finding:
    left, right = Ball(relation.left), Ball(relation.right)
    sides = Sides(left, "<= C *", right, relation.label)
    sign = compare(right, 0)
    if sign is None or sign <= 0:
        # No large constant helps, so the inequality must hold with a small one.
        finding = judge_comparison(Compared(left, "<=", right / DIVERGED), uses_floats=uses_floats)
        if finding.status is Status.VIOLATED:
            return Finding(
                Status.VIOLATED, sides, note="the bound is not positive here, so no constant helps"
            )
        return replace(finding, sides=sides, status=max(finding.status, Status.AGREES))
    ratio = (left / right).arb
    if ratio > DIVERGED:
        return Finding(Status.VIOLATED, sides, note=f"the ratio of the sides, {left / right}, is past 1e12")
    if not (uses_floats or ratio.rad() < 1e-12):
        return Finding(Status.OUT_OF_REACH, sides, note="the ratio could not be enclosed")
    return Finding(Status.AGREES, sides, ratio=ratio.upper().max(arb(0)).upper())
