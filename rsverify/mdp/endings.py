"""Transitions that end the episode, as Gymnasium's `done` marks them."""

from collections.abc import Sequence

from rsverify.mdp.build import Start, Transition, is_uniform
from rsverify.mdp.labels import Label, label_text

END = "end"
"""The label of the state that is added for finished episodes."""


def _resting_states(rows: Sequence[Transition]) -> set[Label]:
    """The states whose every row stays there with reward 0."""
    leaving = {row.state for row in rows if row.next_state != row.state or row.reward != 0}
    return {row.state for row in rows} - leaving


def with_endings(
    rows: Sequence[Transition], done: Sequence[bool], start: Start | None, *, every_action: bool = False
) -> tuple[list[Transition], Start | None]:
    """Lead each done row to an absorbing END, unless its own next state is as good as that.

    END is no state of the source, so a uniform start is spelled out without it.
    """
    resting = _resting_states(rows) if any(done) else set()
    ends = [flag and row.next_state not in resting for row, flag in zip(rows, done, strict=True)]
    if not any(ends):
        return list(rows), start
    kept = (row.next_state for row, flag in zip(rows, ends, strict=True) if not flag)
    states = dict.fromkeys(map(label_text, (*(row.state for row in rows), *kept)))
    end = END
    while end in states:
        end += "_"
    if is_uniform(start, states):
        start = dict.fromkeys(states, f"1/{len(states)}")
    actions = dict.fromkeys(row.action for row in rows) if every_action else [rows[0].action]
    steps = dict.fromkeys(row.step for row in rows)
    led = [row._replace(next_state=end) if flag else row for row, flag in zip(rows, ends, strict=True)]
    return led + [Transition(end, action, end, 1, 0, step) for step in steps for action in actions], start
