"""What one evaluation of a claim showed, and how findings add up."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import Any

from rsverify.arithmetic import Ball


class Status(IntEnum):
    """Ordered so that a conjunction has the greatest status of its parts."""

    TOO_COSTLY = -1
    SKIPPED = 0
    VACUOUS = 1
    CERTIFIED = 2
    AGREES = 3
    """Holds as far as numbers can tell: equal within a tiny radius, or likely, or measured in floats."""
    OUT_OF_REACH = 4
    """The arithmetic could not resolve this input. It says nothing for or against."""
    OPEN = 5
    """It may well fail here, so the claim cannot be called tested."""
    VIOLATED = 6


@dataclass(frozen=True)
class Sides:
    left: Ball
    operator: str
    right: Ball
    label: str = ""


@dataclass(frozen=True)
class Finding:
    status: Status
    sides: Sides | None = None
    slack: tuple[float, float] = (2.0, 0.0)
    """Relative, then absolute; the least is the tightest."""
    ratio: Any = None
    """For an order relation, an upper end of left / right, as an Arb point."""
    note: str = ""
    is_statistical: bool = False
    counts: Counter[str] = field(default_factory=Counter)


def tighter(finding: Finding, other: Finding) -> bool:
    if finding.ratio is not None or other.ratio is not None:
        return other.ratio is None or (finding.ratio is not None and bool(finding.ratio > other.ratio))
    return finding.slack < other.slack


def combined(findings: Iterable[Finding]) -> Finding:
    """The finding for a conjunction: the worst part or, if all hold, the tightest."""
    worst = tightest = Finding(Status.VACUOUS, note="there was nothing to compare")
    counts: Counter[str] = Counter()
    for finding in findings:
        counts += finding.counts
        if finding.status > worst.status or finding.status == worst.status == Status.VACUOUS:
            worst = finding
        if finding.status is Status.VIOLATED:
            break
        if finding.sides and (tightest.sides is None or tighter(finding, tightest)):
            tightest = finding
    shown = tightest if worst.status in (Status.CERTIFIED, Status.AGREES) else worst
    return replace(shown, status=worst.status, counts=counts)
