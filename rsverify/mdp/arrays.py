"""Exact MDPs from NumPy and SciPy arrays."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from rsverify.errors import notify
from rsverify.mdp import limits
from rsverify.mdp.build import Start, Transition, build_mdp
from rsverify.mdp.model import MDP

if TYPE_CHECKING:
    from rsverify.mdp.layout import Stage

_SLOW_TRANSITIONS = 500_000


def mdp_from_arrays(
    transitions: Any,
    rewards: Any,
    *,
    layout: str,
    horizon: int | None = None,
    start: Start | None = None,
    pairs: Any = None,
) -> MDP:
    """Read dense or sparse arrays. `layout` names the axes of `transitions`: SAS, ASS, HSAS or HASS.

    `rewards` is shaped (S, A), (S,) or like `transitions`, after the axis H if the layout has one. The reward
    -inf marks a missing action. `pairs` is QuantEcon's (s_indices, a_indices), for a matrix of listed pairs.
    """
    from rsverify.mdp.layout import stages

    steps, is_stepped = stages(transitions, rewards, layout, pairs)
    states, actions = steps[0].state_count, steps[0].action_count
    limits.check_choices(states, actions, len(steps))
    count = sum(int((stage.matrix != 0).sum()) for stage in steps)
    limits.check_transitions(count)
    if not is_stepped:
        limits.checked_horizon(horizon)
    if count > _SLOW_TRANSITIONS:
        notify(f"reading {count:,} transitions exactly is slow; {limits.FLOAT_ENGINE}")
    rows = _rows(steps, is_stepped)
    return build_mdp(rows, horizon=horizon, start=start, states=range(states), actions=range(actions))


def _rows(steps: Sequence["Stage"], is_stepped: bool) -> Iterator[Transition]:
    for position, stage in enumerate(steps):
        step = position if is_stepped else None
        for pair, (state, action) in enumerate(
            zip(stage.states.tolist(), stage.actions.tolist(), strict=True)
        ):
            # NumPy's scalars are kept, since a float32 stands for a wider range of rationals than a float.
            outcomes = list(zip(*stage.outcomes(pair), strict=True))
            # An empty row must be refused for its sum, not taken for a missing action.
            for target, probability, reward in outcomes or [(state, 0, 0)]:
                yield Transition(state, action, int(target), probability, reward, step)
