"""Rewards for the state in which an episode ends, from a table or from Python."""

import os
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any, TypeAlias

from rsverify.arithmetic import Exact
from rsverify.errors import InputError, notify
from rsverify.mdp.extras import changes_problem, mention_costs
from rsverify.mdp.labels import Positions, label_text, listed
from rsverify.mdp.limits import naming
from rsverify.mdp.numbers import number
from rsverify.mdp.sheet import plain_heading, read_sheet

Terminal: TypeAlias = str | os.PathLike[str] | Mapping[Any, Exact] | Sequence[Exact]
"""A CSV file with the columns state and reward, the reward of each label, or those of all states in order."""

_COSTS = ("cost", "costs", "terminalcost", "finalcost")
_ALIASES = {
    **dict.fromkeys(("idstate", "s", "finalstate", "terminalstate"), "state"),
    **dict.fromkeys(("r", "value", "terminal", "terminalreward", "finalreward", *_COSTS), "reward"),
}


def terminal_rewards(states: Sequence[object], terminal: Terminal | None) -> tuple[Fraction, ...]:
    """By state. One that a file or a mapping leaves out gets 0."""
    if terminal is None:
        return (Fraction(0),) * len(states)
    if isinstance(terminal, str | os.PathLike):
        with naming(path := Path(terminal)):
            return _by_state(states, _rows_of_file(path))
    if hasattr(terminal, "items"):
        return _by_state(states, (("the terminal rewards", *item) for item in terminal.items()))
    if not isinstance(terminal, Iterable) or len(rewards := list(terminal)) != len(states):
        raise InputError(
            f"pass the terminal rewards as a file, a mapping from states, or a list of all {len(states)}"
        )
    return tuple(number(reward, "a terminal reward") for reward in rewards)


def _rows_of_file(path: Path) -> Iterable[tuple[str, str, Fraction]]:
    if not path.exists() or path.is_dir():
        raise InputError("there is no such file of terminal rewards")
    sheet = read_sheet(path, ("state", "reward"), (), _ALIASES, changes_problem)
    if others := [name for name in sheet.columns if name not in ("state", "reward")]:
        raise InputError(
            f"the column {others[0]} may change the problem, and is not read; keep only state and reward"
        )
    [rewards] = sheet.numbers("reward")
    if plain_heading(sheet.headings["reward"]) in _COSTS:
        mention_costs("terminal column")
        rewards = [-cost for cost in rewards]
    return zip((f"line {line}" for line in sheet.lines), sheet.labels("state"), rewards, strict=True)


def _by_state(states: Sequence[object], rows: Iterable[tuple[Any, ...]]) -> tuple[Fraction, ...]:
    positions = Positions(states, "state")
    rewards: dict[int, Fraction] = {}
    for place, label, given in rows:
        with naming(place):
            reward = number(given, "a terminal reward")
            if rewards.setdefault(positions[label_text(label)], reward) != reward:
                raise InputError(f"state {label} already has another terminal reward")
    if missing := [label for label, state in positions.items() if state not in rewards]:
        notify(f"a state with no terminal reward gets 0: {listed(missing)}")
    return tuple(rewards.get(state, Fraction(0)) for state in positions.values())
