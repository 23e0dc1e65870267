"""Validate labelled transitions and assemble them into an MDP."""

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import chain, islice
from typing import Any, NamedTuple, TypeAlias

from rsverify.arithmetic.exact import Exact
from rsverify.errors import InputError, notify
from rsverify.mdp import limits
from rsverify.mdp.labels import Label, Positions, in_order, label_text, listed
from rsverify.mdp.model import MDP, Outcome, Table
from rsverify.mdp.numbers import distribution, number, short_text

Start: TypeAlias = Label | Mapping[Any, Exact] | Sequence[Exact]
"""A state's label, "uniform", the probability of each label, or the probabilities of all states in order."""


class Transition(NamedTuple):
    state: Label
    action: Label
    next_state: Label
    probability: Exact
    reward: Exact
    step: int | None = None
    """Counted from 0. None means every step that has no rows of its own for this state and action."""
    line: int | None = None
    """Where a file has it, for messages."""


class _Choice(NamedTuple):
    step: int | None
    state: str
    action: str


@limits.collector_paused()
def build_mdp(
    transitions: Iterable[tuple],
    *,
    horizon: int | None = None,
    start: Start | None = None,
    states: Sequence[Label] | None = None,
    actions: Sequence[Label] | None = None,
) -> MDP:
    """Build an MDP from rows (state, action, next state, probability, reward), each with an optional step.

    `states` and `actions` fix the labels and their order; by default they are those of the rows.
    """
    if horizon is not None:
        limits.checked_horizon(horizon)
    groups = _grouped(transitions)
    steps = {choice.step for choice in groups}
    length = _length(steps, horizon)
    if states is None:
        targets = dict.fromkeys(row.next_state for rows in groups.values() for row in rows)
        states = in_order(chain((choice.state for choice in groups), map(label_text, targets)))
    state_at = Positions(states, "state")
    action_at = Positions(in_order(c.action for c in groups) if actions is None else actions, "action")
    limits.check_choices(len(state_at), len(action_at), len(steps))
    initial = start_distribution(state_at, states[0] if start is None and state_at else start)
    tables = _tables(_outcomes(groups, state_at, action_at), length, tuple(state_at), len(action_at))
    return MDP(tuple(state_at), tuple(action_at), tables, initial)


def with_horizon(mdp: MDP, horizon: int | None) -> MDP:
    """`mdp` with another horizon: any if its steps are alike, else only a shorter one."""
    if horizon is None or limits.checked_horizon(horizon) == mdp.horizon:
        return mdp
    if all(table is mdp.tables[0] for table in mdp.tables):
        return replace(mdp, tables=mdp.tables[:1] * horizon)
    return replace(mdp, tables=mdp.tables[: steps_in_use(mdp.horizon, horizon)])


def steps_in_use(defined: int, horizon: int | None) -> int:
    """How many of a source's own steps `horizon` keeps."""
    used = limits.checked_horizon(defined if horizon is None else horizon)
    if used > defined:
        raise InputError(f"the horizon is {used}, but the MDP defines only {defined} steps; leave it out")
    if used < defined:
        notify(f"the MDP defines {defined} steps; only the first {used} are used")
    return used


def with_start(mdp: MDP, start: Start | None) -> MDP:
    return (
        mdp
        if start is None
        else replace(mdp, start=start_distribution(Positions(mdp.states, "state"), start))
    )


def _grouped(transitions: Iterable[tuple]) -> dict[_Choice, list[Transition]]:
    groups: dict[_Choice, list[Transition]] = defaultdict(list)
    count = 0
    for given in islice(transitions, limits.MAX_TRANSITIONS + 1):
        try:
            row = Transition(*given)
        except TypeError:
            raise InputError(
                f"the transition {given!r} is not (state, action, next state, probability, reward[, step])"
            ) from None
        if isinstance(row.step, bool):
            raise InputError(
                f"the transition {given!r} ends in {row.step}, where a step belongs; to end an episode, lead "
                "it to a state that stays where it is with reward 0"
            )
        step = None if row.step is None else limits.checked_step(row.step)
        # Labels become text here, since 1 and True, say, would be one key.
        row = row._replace(next_state=label_text(row.next_state))
        groups[_Choice(step, label_text(row.state), label_text(row.action))].append(row)
        count += 1
    limits.check_transitions(count)
    if not groups:
        raise InputError("the MDP has no transitions")
    return groups


def _length(steps: set[int | None], horizon: int | None) -> int:
    """The horizon, checked against the steps that the rows define."""
    numbered = {step for step in steps if step is not None}
    if not numbered:
        return limits.checked_horizon(horizon)
    length = max(numbered) + 1
    if None in steps:
        length = max(length, horizon or 0)
    elif len(numbered) < length:
        missing = min(set(range(length)) - numbered)
        advice = "; steps count from 0, so subtract 1 if yours count from 1" if missing == 0 else ""
        raise InputError(f"step {missing} has no rows{advice}")
    return steps_in_use(length, horizon)


_Rows: TypeAlias = dict[tuple[int, int], tuple[Outcome, ...]]


def _outcomes(
    groups: dict[_Choice, list[Transition]], state_at: Positions, action_at: Positions
) -> dict[int | None, _Rows]:
    by_step: dict[int | None, _Rows] = defaultdict(dict)
    errors = []
    for choice, rows in groups.items():
        try:
            probabilities, error = distribution([row.probability for row in rows])
            results = [(state_at[str(row.next_state)], number(row.reward, "a reward")) for row in rows]
            position = state_at[choice.state], action_at[choice.action]
        except InputError as refusal:
            raise type(refusal)(f"{_place(choice, rows)}: {refusal}") from None
        by_step[choice.step][position] = _merged(results, probabilities)
        if error:
            errors.append((error, choice))
    if errors:
        error, choice = max(errors, key=lambda pair: pair[0])
        notify(
            f"renormalised the probabilities of {len(errors):,} of {len(groups):,} state-action pairs to sum "
            f"to exactly 1; the furthest was off by {short_text(error, 2)}: {_place(choice, groups[choice])}"
        )
    return by_step


def _place(choice: _Choice, rows: Sequence[Transition]) -> str:
    step = "" if choice.step is None else f"step {choice.step}, "
    lines = [str(row.line) for row in rows if row.line is not None]
    where = f" (line{'s' * (len(lines) > 1)} {listed(lines)})" if lines else ""
    return f"{step}state {choice.state}, action {choice.action}{where}"


def _merged(results: list[tuple[int, Fraction]], probabilities: list[Fraction]) -> tuple[Outcome, ...]:
    """Outcomes that differ in reward stay apart, even with one next state: averaging changes the risk."""
    outcomes: list[Outcome] = []
    for result, probability in sorted(zip(results, probabilities, strict=True)):
        if outcomes and outcomes[-1][1:] == result:
            probability += outcomes.pop().probability
        if probability:
            outcomes.append(Outcome(probability, *result))
    return tuple(outcomes)


def _tables(
    by_step: dict[int | None, _Rows], length: int, states: tuple[str, ...], actions: int
) -> tuple[Table, ...]:
    keys = [step if step in by_step else None for step in range(length)]
    tables: dict[int | None, Table] = {}
    distinct: dict[Table, Table] = {}
    absorbing: list[str] = []
    for key in dict.fromkeys(keys):
        choices: list[list[tuple[Outcome, ...]]] = [[()] * actions for _ in states]
        for (state, action), outcomes in (by_step.get(None, {}) | by_step[key]).items():
            choices[state][action] = outcomes
        for state, row in enumerate(choices):
            if not any(row):
                row[0] = (Outcome(Fraction(1), state, Fraction(0)),)
                absorbing.append(states[state] + ("" if key is None else f" at step {key}"))
        table = tuple(map(tuple, choices))
        tables[key] = table if len(by_step) == 1 else distinct.setdefault(table, table)
    if absorbing:
        notify(f"a state with no rows is absorbing with reward 0: {listed(absorbing)}")
    return tuple(tables[key] for key in keys)


def is_uniform(start: Start | None, states: Container[str]) -> bool:
    """Whether `start` asks for equal chances. A state that is named "uniform" comes first."""
    return isinstance(start, str) and start.strip().lower() == "uniform" and start.strip() not in states


def start_distribution(state_at: Positions, start: Start | None) -> tuple[tuple[int, Fraction], ...]:
    if is_uniform(start, state_at):
        return tuple(enumerate([Fraction(1, len(state_at))] * len(state_at)))
    with limits.naming("the start"):
        weights = _start_weights(state_at, start)
        positions = [state_at[label] for label in Positions(weights, "state")]
        probabilities, error = distribution(list(weights.values()))
    if error > 1e-12:
        notify(f"renormalised the start's probabilities, whose sum was off by {short_text(error, 2)}")
    return tuple(sorted(pair for pair in zip(positions, probabilities, strict=True) if pair[1]))


def _start_weights(state_at: Positions, start: Any) -> Mapping[Any, Exact]:
    if isinstance(start, Mapping):
        return start
    if isinstance(start, list | tuple) or len(getattr(start, "shape", ())) > 0:
        if len(start) != len(state_at):
            raise InputError(f"it has {len(start)} probabilities, but there are {len(state_at)} states")
        return dict(zip(state_at, start, strict=True))
    text = str(start)
    if text in state_at or "=" not in text:
        return {text: 1}
    # A distribution as the command line gives it: 0=1/2,3=1/2.
    pairs = [part.rpartition("=") for part in text.split(",")]
    labels = Positions((label or weight for label, _, weight in pairs), "state")
    return {label: weight for label, (_, _, weight) in zip(labels, pairs, strict=True)}
