"""Fronts and runs of steps in words, for the command line and the notebook alike."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from rsverify.planning.rounding import bound_text

if TYPE_CHECKING:
    from rsverify.mdp import MDP
    from rsverify.planning.switches import Front, Switch

FRONT_COLUMNS = ("beta from", "to", "from the start")
_CHANGES_SHOWN = 4


def step_range(steps: Sequence[int]) -> str:
    """Consecutive steps."""
    return f"step {steps[0]}" if len(steps) == 1 else f"steps {steps[0]}-{steps[-1]}"


def front_rows(front: "Front") -> list[tuple[str, str, str]]:
    """A row for each stretch, in ascending beta."""
    rows = [(part.low, part.high, f"policy {n} is optimal") for n, part in enumerate(front.intervals, 1)]
    rows += [(part.low, part.high, f"switch: {_changes(front.mdp, part)}") for part in front.switches]
    rows += [(part.low, part.high, f"UNDECIDED: {part.reason}") for part in front.undecided]
    return [(bound_text(low), bound_text(high), text) for low, high, text in sorted(rows)]


def _changes(mdp: "MDP", switch: "Switch") -> str:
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
