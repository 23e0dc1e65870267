"""Policies as tables with the columns step, state and action, in the labels of their MDP."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from rsverify.errors import InputError, notify
from rsverify.files import replacing
from rsverify.mdp import MDP, Policy
from rsverify.mdp.labels import Positions, listed
from rsverify.mdp.limits import check_choices, naming
from rsverify.mdp.sheet import Sheet, label_cell, read_sheet, sheet_text
from rsverify.planning.policies import FrozenPolicy, checked_policy, visited_states, without_repeats

_ALIASES = {
    **dict.fromkeys(("idstate", "idstatefrom"), "state"),
    **dict.fromkeys(("idaction", "policy"), "action"),
    **dict.fromkeys(("time", "timestep", "stage", "t"), "step"),
    "prob": "probability",
}
_Choices = dict[tuple[int | None, int], int]


def load_policy(path: str | os.PathLike[str], mdp: MDP, *, infinite: bool = False) -> FrozenPolicy:
    """Read a deterministic policy. A row with no step holds at every step that has no row of its own.

    With `infinite`, the horizon of `mdp` is passed over, and the policy's last row holds for ever.
    """
    with naming(Path(path)):
        sheet = read_sheet(Path(path), ("state", "action"), ("step", "value", "probability"), _ALIASES)
        sheet = _certain_rows(sheet)
        if not infinite:
            return _completed(mdp, _choices(sheet, mdp))
        steps = sheet.steps("step") if "step" in sheet.columns else [None]
        if None not in steps:
            raise InputError("an infinite horizon needs rows with an empty step, to hold at all later steps")
        numbered = max((step + 1 for step in steps if step is not None), default=0)
        check_choices(len(mdp.states), 1, numbered + len(mdp.states))
        # Within as many further steps as there are states, the policy reaches all that it ever does.
        longer = replace(mdp, tables=mdp.tables[:1] * (numbered + len(mdp.states)))
        return without_repeats(_completed(longer, _choices(sheet, longer)))


def save_policy(
    path: str | os.PathLike[str],
    mdp: MDP,
    policy: Policy,
    *,
    values: Sequence[Sequence[object]] | None = None,
    infinite: bool = False,
) -> None:
    """Write a CSV file that `load_policy` reads back, with `values[step][state]` as a column if given.

    With `infinite`, the last row of `policy` is written with no step, so that it holds from then on.
    """
    fitted = replace(mdp, tables=mdp.tables[:1] * len(policy)) if infinite else mdp
    write_policy(path, mdp.states, mdp.actions, checked_policy(fitted, policy), values, infinite=infinite)


def write_policy(
    path: str | os.PathLike[str],
    states: Sequence[object],
    actions: Sequence[object],
    policy: Policy,
    values: Sequence[Sequence[object]] | None,
    *,
    infinite: bool = False,
) -> None:
    state_cells, action_cells = ([label_cell(str(label)) for label in labels] for labels in (states, actions))
    with replacing(path) as draft, draft.open("w", encoding="utf-8") as file:
        file.write(sheet_text([("step", "state", "action", *(() if values is None else ("value",)))]))
        for step, choices in enumerate(policy):
            cell = "" if infinite and step == len(policy) - 1 else step
            columns: list[Sequence[object]] = [[cell] * len(choices), state_cells]
            columns.append([action_cells[action] for action in choices])
            if values is not None:
                # An infinite horizon has values for step 0 alone.
                columns.append([""] * len(choices) if infinite and step else values[step])
            file.write(sheet_text(zip(*columns, strict=True)))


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
