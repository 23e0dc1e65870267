"""Policies as tables with the columns step, state and action, in the labels of their MDP."""

import os
from collections.abc import Sequence
from pathlib import Path

from rsverify.errors import InputError, notify
from rsverify.mdp import MDP, Policy
from rsverify.mdp.labels import Positions, listed
from rsverify.mdp.limits import naming
from rsverify.mdp.sheet import Sheet, label_cell, read_sheet, sheet_text
from rsverify.planning.policies import FrozenPolicy, checked_policy, visited_states

_ALIASES = {
    **dict.fromkeys(("idstate", "idstatefrom"), "state"),
    **dict.fromkeys(("idaction", "policy"), "action"),
    **dict.fromkeys(("time", "timestep", "stage", "t"), "step"),
    "prob": "probability",
}
_Choices = dict[tuple[int | None, int], int]


def load_policy(path: str | os.PathLike[str], mdp: MDP) -> FrozenPolicy:
    """Read a deterministic policy. A row with no step holds at every step that has no row of its own."""
    with naming(Path(path)):
        sheet = read_sheet(Path(path), ("state", "action"), ("step", "value", "probability"), _ALIASES)
        return _completed(mdp, _choices(_certain_rows(sheet), mdp))


def save_policy(
    path: str | os.PathLike[str],
    mdp: MDP,
    policy: Policy,
    *,
    values: Sequence[Sequence[object]] | None = None,
) -> None:
    """Write a CSV file that `load_policy` reads back, with `values[step][state]` as a column if given."""
    write_policy(path, mdp.states, mdp.actions, checked_policy(mdp, policy), values)


def write_policy(
    path: str | os.PathLike[str],
    states: Sequence[object],
    actions: Sequence[object],
    policy: Policy,
    values: Sequence[Sequence[object]] | None,
) -> None:
    state_cells, action_cells = ([label_cell(str(label)) for label in labels] for labels in (states, actions))
    rows: list[Sequence[object]] = [("step", "state", "action", *(() if values is None else ("value",)))]
    for step, choices in enumerate(policy):
        for state, action in enumerate(choices):
            value = () if values is None else (values[step][state],)
            rows.append((step, state_cells[state], action_cells[action], *value))
    Path(path).write_text(sheet_text(rows), encoding="utf-8")


def _certain_rows(sheet: Sheet) -> Sheet:
    if "probability" not in sheet.columns:
        return sheet
    [chances] = sheet.numbers("probability")
    for line, chance in zip(sheet.lines, chances, strict=True):
        if chance not in (0, 1):
            raise InputError(
                f"line {line} takes its action with probability {chance}; only deterministic policies are "
                "evaluated, so each probability must be 0 or 1"
            )
    return sheet.where([chance == 1 for chance in chances])


def _choices(sheet: Sheet, mdp: MDP) -> _Choices:
    states, actions = Positions(mdp.states, "state"), Positions(mdp.actions, "action")
    steps = sheet.steps("step") if "step" in sheet.columns else [None] * len(sheet.lines)
    choices: _Choices = {}
    for line, step, state, action in zip(
        sheet.lines, steps, *map(sheet.labels, ("state", "action")), strict=True
    ):
        with naming(f"line {line}"):
            if step is not None and step >= mdp.horizon:
                raise InputError(
                    f"step {step} is past the last step, {mdp.horizon - 1}. Steps count from 0: "
                    "renumber them, or pass the horizon that the policy was made for"
                )
            if choices.setdefault((step, states[state]), actions[action]) != actions[action]:
                place = "; to vary it by step, add a step column" if step is None else f" at step {step}"
                raise InputError(f"state {state} already has another action{place}")
    return choices


def _completed(mdp: MDP, choices: _Choices) -> FrozenPolicy:
    """A state may be left out where its action cannot matter from the start."""
    policy, guessed = [], set()
    for step in range(mdp.horizon):
        row = []
        for state, label in enumerate(mdp.states):
            available = mdp.available(step, state)
            action = choices.get((step, state), choices.get((None, state)))
            if action is None and len(available) > 1:
                guessed.add((step, state))
            if action is not None and action not in available:
                raise InputError(
                    f"state {label} has no action {mdp.actions[action]} at step {step}; its actions are "
                    f"{listed([mdp.actions[position] for position in available])}"
                )
            row.append(available[0] if action is None else action)
        policy.append(tuple(row))
    for step, states in enumerate(visited_states(mdp, policy) if guessed else ()):
        if missing := [mdp.states[state] for state in states if (step, state) in guessed]:
            raise InputError(
                f"the policy reaches state {listed(missing)} at step {step}, but has no row for it "
                "(steps count from 0)"
            )
    if guessed:
        notify("the policy leaves out states that it never reaches; they take their first action")
    return tuple(policy)
