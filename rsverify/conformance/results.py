"""What a conformance check returns."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any, Literal, TypeAlias

from rsverify.notebook import html_table

Verdict: TypeAlias = Literal["conforms", "deviates", "inconclusive"]
Progress: TypeAlias = Callable[[int, int], None] | None
ALL_CLIPPED = "every update was clipped"
_PLACE = ("line", "episode", "step", "state", "action")


@dataclass(frozen=True, kw_only=True)
class Deviation:
    """The first place at which the code departs from what it is checked against."""

    kind: Literal["value", "action", "protocol", "exception", "optimism", "bounds"]
    message: str
    scenario: str = ""
    beta: float | None = None
    line: int | None = None
    episode: int | None = None
    step: int | None = None
    state: int | None = None
    action: int | None = None
    got: float | None = None
    """A value, or for kind "action" the action taken."""
    expected: float | None = None
    """The right value, or for kind "action" a greedy action."""
    tolerance: float | None = None
    equation: str | None = None
    place: str | None = None
    """The file, line and function at which the code raised an exception."""

    def __str__(self) -> str:
        position = [f"{name} {getattr(self, name)}" for name in _PLACE if getattr(self, name) is not None]
        lines = [f"In {self.scenario}" + (f", at {', '.join(position)}:" if position else ":"), self.message]
        if self.equation:
            lines.append(f"Rule: {self.equation}")
        if self.place:
            lines.append(f"Raised at {self.place}")
        return "\n  ".join(lines)


@dataclass(frozen=True, kw_only=True)
class Check:
    """One scenario, trace or solver case."""

    name: str
    verdict: Verdict
    summary: str
    """The evidence, or why there is none."""
    counts: dict[str, int]
    deviation: Deviation | None = None


@dataclass(frozen=True, kw_only=True)
class BetaError:
    beta: float
    error: float
    """The largest absolute error in a value; infinite if the code raised or gave no finite number."""
    accurate: bool
    remark: str = ""

    @property
    def is_vacuous(self) -> bool:
        return self.accurate and self.remark == ALL_CLIPPED


@dataclass(frozen=True, kw_only=True)
class Accuracy:
    """Error against beta. A range gives the least and greatest |beta| of the longest accurate stretch."""

    measure: str
    errors: tuple[BetaError, ...]

    @property
    def positive_range(self) -> tuple[float, float] | None:
        return self._range(1)

    @property
    def negative_range(self) -> tuple[float, float] | None:
        return self._range(-1)

    def _range(self, sign: int) -> tuple[float, float] | None:
        stretches: list[list[float]] = [[]]
        for size, accurate in sorted((sign * p.beta, p.accurate) for p in self._telling(sign)):
            if accurate:
                stretches[-1].append(size)
            else:
                stretches.append([])
        longest = max(stretches, key=len)
        return (longest[0], longest[-1]) if longest else None

    def _telling(self, sign: int) -> list[BetaError]:
        return [point for point in self.errors if sign * point.beta > 0 and not point.is_vacuous]

    def _range_text(self, sign: int) -> str:
        if span := self._range(sign):
            return f"|beta| from {span[0]:g} to {span[1]:g}"
        is_vacuous = any(point.is_vacuous for point in self.errors if sign * point.beta > 0)
        return "not measured, as these short runs stayed at the clip" if is_vacuous else "nowhere"

    def __str__(self) -> str:
        ranges = [
            f"for beta {side} 0, {self._range_text(sign)}"
            for side, sign in ((">", 1), ("<", -1))
            if any(sign * point.beta > 0 for point in self.errors)
        ]
        return f"Accurate ({self.measure}): {'; '.join(ranges)}."


@dataclass(frozen=True, kw_only=True)
class Conformance:
    """The verdict on an agent, a trace or a solver. `str()` gives the report."""

    verdict: Verdict
    against: str
    checks: tuple[Check, ...]
    """Smallest first."""
    explanations: tuple[str, ...] = ()
    """Known faults and other variants that account for the deviation."""
    accuracy: Accuracy | None = None
    regret: dict[str, dict[str, float]] | None = None
    """For an agent of one's own design: the regret by instance and agent."""
    notes: tuple[str, ...] = ()
    seed: int | None = None

    @property
    def deviation(self) -> Deviation | None:
        return next((check.deviation for check in self.checks if check.deviation), None)

    def to_json(self) -> dict[str, Any]:
        document: dict[str, Any] = asdict(self) | {"deviation": self.deviation and asdict(self.deviation)}
        if self.accuracy:
            document["accuracy"]["positive_range"] = self.accuracy.positive_range
            document["accuracy"]["negative_range"] = self.accuracy.negative_range
        return _json_ready(document)

    def __str__(self) -> str:
        return "\n".join([f"{self._headline()}.", *self._findings()])

    def __repr__(self) -> str:
        return f"<Conformance {self._headline()}>"

    def _repr_html_(self) -> str:
        return html_table(self._headline(), ([finding] for finding in self._findings()))

    def _headline(self) -> str:
        tally = Counter(check.verdict for check in self.checks)
        passed = f"{tally['conforms']} of {len(self.checks)} checks passed"
        unsettled = f", {tally['inconclusive']} inconclusive" if tally["inconclusive"] else ""
        return f"{self.verdict}: against {self.against}, {passed}{unsettled}"

    def _findings(self) -> list[str]:
        parts = [str(part) for part in (self.deviation, self.accuracy) if part]
        return [*parts, *(f"It {explanation}." for explanation in self.explanations), *self.notes]


def overall(checks: tuple[Check, ...], *, is_conclusive: bool) -> Verdict:
    if any(check.verdict == "deviates" for check in checks):
        return "deviates"
    return "conforms" if is_conclusive else "inconclusive"


def _json_ready(value: Any) -> Any:
    """JSON has no NaN or infinity, so those become text."""
    if isinstance(value, dict):
        return {key: _json_ready(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_json_ready(item) for item in value]
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value
