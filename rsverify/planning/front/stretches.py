"""A front across beta and the stretches that it is made of, as values and in words."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import groupby
from typing import Any

from rsverify.mdp import MDP
from rsverify.notebook import html_table
from rsverify.planning.policies import FrozenPolicy, step_range
from rsverify.planning.rounding import bound_text

FRONT_COLUMNS = ("beta from", "to", "from the start")
_CHANGES_SHOWN = 4


@dataclass(frozen=True, repr=False)
class _Stretch:
    low: Fraction
    high: Fraction

    def __repr__(self) -> str:
        return f"{type(self).__name__}({bound_text(self.low)} to {bound_text(self.high)})"

    def to_json(self) -> dict[str, Any]:
        return {"low": bound_text(self.low), "high": bound_text(self.high)}


@dataclass(frozen=True, repr=False)
class Interval(_Stretch):
    """`policy` is optimal from the start for every beta from `low` to `high`, both included."""

    policy: FrozenPolicy

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {"policy": [list(row) for row in self.policy]}


@dataclass(frozen=True, repr=False)
class Switch(_Stretch):
    """The optimal return distribution changes at least once from `low` to `high`."""

    changes: tuple[tuple[int, int, int, int], ...]
    """(step, state, action below, action above), where both policies go and act differently."""

    def to_json(self) -> dict[str, Any]:
        names = ("step", "state", "action_below", "action_above")
        return super().to_json() | {"changes": [dict(zip(names, row, strict=True)) for row in self.changes]}


@dataclass(frozen=True, repr=False)
class UndecidedStretch(_Stretch):
    reason: str

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {"reason": self.reason}


@dataclass(frozen=True, repr=False)
class Front(_Stretch):
    """The intervals, switches and undecided stretches each ascend, and together they cover the range."""

    mdp: MDP
    intervals: tuple[Interval, ...]
    switches: tuple[Switch, ...]
    undecided: tuple[UndecidedStretch, ...]

    def __repr__(self) -> str:
        counts = f"switches={len(self.switches)}, undecided={len(self.undecided)}"
        return f"Front({bound_text(self.low)} to {bound_text(self.high)}, {counts})"

    def _repr_html_(self) -> str:
        return html_table(repr(self), front_rows(self), columns=FRONT_COLUMNS)

    def to_json(self) -> dict[str, Any]:
        labels = {"states": list(self.mdp.states), "actions": list(self.mdp.actions)}
        parts = ("intervals", "switches", "undecided")
        listed = {name: [part.to_json() for part in getattr(self, name)] for name in parts}
        return super().to_json() | {"horizon": self.mdp.horizon} | labels | listed


def front_rows(front: Front) -> list[tuple[str, str, str]]:
    """A row for each stretch, in ascending beta."""
    rows = [(part.low, part.high, f"policy {n} is optimal") for n, part in enumerate(front.intervals, 1)]
    rows += [(part.low, part.high, f"switch: {_changes(front.mdp, part)}") for part in front.switches]
    rows += [(part.low, part.high, f"UNDECIDED: {part.reason}") for part in front.undecided]
    return [(bound_text(low), bound_text(high), text) for low, high, text in sorted(rows)]


def _changes(mdp: MDP, switch: Switch) -> str:
    steps = defaultdict(list)
    for step, *change in switch.changes:
        steps[tuple(change)].append(step)
    texts = [
        f"state {mdp.states[state]}, {step_range(run)}: action {mdp.actions[below]} to {mdp.actions[above]}"
        for (state, below, above), changed in steps.items()
        for run in _runs(changed)
    ]
    more = [f"{len(texts) - _CHANGES_SHOWN} more"] if len(texts) > _CHANGES_SHOWN else []
    return "; ".join(texts[:_CHANGES_SHOWN] + more)


def _runs(steps: list[int]) -> Iterator[list[int]]:
    for _, run in groupby(enumerate(steps), key=lambda pair: pair[1] - pair[0]):
        yield [step for _, step in run]
