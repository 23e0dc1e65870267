"""Validate labelled transitions and assemble them into an MDP."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from rsverify.arithmetic.exact import Exact, rational, whole_number
from rsverify.errors import InputError, notify
from rsverify.mdp.model import MDP, Outcome

Label: TypeAlias = int | str
ROW_SUM_TOLERANCE = Fraction(1, 100_000)
MAX_HORIZON = 100_000


class Transition(NamedTuple):
    state: Label
    action: Label
    next_state: Label
    probability: Exact
    reward: Exact
    step: int | None = None
    """Counted from 0; None means every step."""


def build_mdp(
    transitions: Iterable[tuple],
    *,
    horizon: int | None = None,
    start: Label | Mapping[Label, Exact] | None = None,
) -> MDP:
    """Build an MDP from rows (state, action, next state, probability, reward), each with an optional step."""
    rows = [Transition(*row) for row in transitions]
    if not rows:
        raise InputError("the MDP has no transitions")
    steps = {row.step for row in rows if row.step is not None}
    if horizon is None and not steps:
        raise InputError("the MDP has no steps of its own, so it needs a horizon: pass --horizon")
    horizon = whole_number(max(steps) + 1 if horizon is None else horizon, "the horizon", at_most=MAX_HORIZON)
    states = _ordered([row.state for row in rows] + [row.next_state for row in rows])
    actions = _ordered([row.action for row in rows])
    state_at = {label: position for position, label in enumerate(states)}
    weights: dict[tuple, dict[tuple[int, Fraction], Fraction]] = defaultdict(lambda: defaultdict(Fraction))
    for row in rows:
        probability = rational(row.probability, "a probability")
        if probability < 0:
            raise InputError(
                f"state {row.state}, action {row.action} has the negative probability {probability}"
            )
        result = state_at[str(row.next_state)], rational(row.reward, "a reward")
        weights[row.step, str(row.state), str(row.action)][result] += probability
    outcomes = {}
    for key, results in weights.items():
        total = sum(results.values(), Fraction(0))
        if abs(total - 1) > ROW_SUM_TOLERANCE:
            raise InputError(f"the probabilities of state {key[1]}, action {key[2]} sum to {float(total)}")
        if total != 1:
            notify("rows whose probabilities nearly sum to 1 were renormalised")
        outcomes[key] = tuple(
            Outcome(weight / total, *to) for to, weight in sorted(results.items()) if weight
        )

    def table(step: int | None) -> tuple:
        built = []
        for position, state in enumerate(states):
            choices = [outcomes.get((step, state, a)) or outcomes.get((None, state, a), ()) for a in actions]
            if not any(choices):
                choices[0] = (Outcome(Fraction(1), position, Fraction(0)),)
            built.append(tuple(choices))
        return tuple(built)

    shared = table(None)
    if not isinstance(start, Mapping):
        start = {states[0] if start is None else start: 1}
    initial = tuple(sorted((state_at[str(label)], rational(weight)) for label, weight in start.items()))
    return MDP(states, actions, tuple(table(h) if h in steps else shared for h in range(horizon)), initial)


def _ordered(labels: list[Label]) -> tuple[str, ...]:
    distinct = list(dict.fromkeys(map(str, labels)))
    return tuple(sorted(distinct, key=int) if all(text.isdecimal() for text in distinct) else distinct)
