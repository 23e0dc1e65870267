"""What one evaluation of a claim showed, and how findings add up."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import IntEnum

from rsverify.arithmetic import Ball


class Status(IntEnum):
    """Ordered so that a conjunction has the greatest status of its parts."""

    OUT_OF_RANGE = -2
    """At an extreme scale, the claim did not answer in time or raised an error."""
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
    ratio: Ball | None = None
    """For an order relation, a lower end of left / right: the hidden constant is at least this."""
    shortfall: Ball | None = None
    """Where both its sides are negative, a lower end of right / left: the constant is at most the inverse."""
    note: str = ""
    is_statistical: bool = False
    counts: Counter[str] = field(default_factory=Counter)
    uses_floats: bool = False
    caveat: str = ""
    """Why no proof can rest on this evaluation."""

    @property
    def is_informative(self) -> bool:
        return self.status in (Status.CERTIFIED, Status.AGREES)

    @property
    def strain(self) -> Ball | None:
        """What must stay bounded for an order claim to hold."""
        return self.shortfall if self.ratio is None else self.ratio


def tighter(finding: Finding, other: Finding) -> bool:
    if finding.ratio is not None or other.ratio is not None:
        return other.ratio is None or (finding.ratio is not None and bool(finding.ratio > other.ratio))
    return finding.slack < other.slack


def combined(findings: Iterable[Finding]) -> Finding:
    """The finding for a conjunction: the worst part or, if all hold, the tightest."""
    worst = tightest = Finding(Status.VACUOUS, note="there was nothing to compare")
    counts: Counter[str] = Counter()
    has_gap, shortfalls = False, []
    for finding in findings:
        if finding.counts:
            counts += finding.counts
        has_gap |= finding.status <= Status.VACUOUS
        if finding.shortfall is not None:
            shortfalls.append(finding.shortfall)
        if finding.status > worst.status or finding.status == worst.status == Status.VACUOUS:
            worst = finding
        if finding.status is Status.VIOLATED:
            break
        if finding.sides and (tightest.sides is None or tighter(finding, tightest)):
            tightest = finding
    shown = tightest if worst.status in (Status.CERTIFIED, Status.AGREES) else worst
    # A part that showed nothing is not certified by its neighbours.
    status = Status.AGREES if has_gap and worst.status is Status.CERTIFIED else worst.status
    return replace(shown, status=status, counts=counts, shortfall=max(shortfalls, default=None))
