"""An MDP in full, as a caption and a table."""

from itertools import groupby, islice

from rsverify.claims.result import describe
from rsverify.exposition.document import Line, Model, Table
from rsverify.mdp import MDP

_MOST_ROWS = 120
_COLUMNS = ("step", "state", "action", "probability", "next state", "reward")


def model(mdp: MDP, name: str) -> Model:
    """Steps are counted from 1, as in the sources. A run of steps with the same dynamics is told once."""
    runs = [list(run) for _, run in groupby(range(mdp.horizon), mdp.tables.__getitem__)]
    outcomes = (
        (
            f"{run[0] + 1}" if len(run) == 1 else f"{run[0] + 1} to {run[-1] + 1}",
            *(mdp.states[state], mdp.actions[action]),
            *(describe(chance), mdp.states[to], describe(reward)),
        )
        for run in runs
        for state in range(len(mdp.states))
        for action in mdp.available(run[0], state)
        for chance, to, reward in mdp.outcomes(run[0], state, action)
    )
    rows: list[tuple[Line, ...]] = [tuple((cell,) for cell in row) for row in islice(outcomes, _MOST_ROWS)]
    starts = " or ".join(
        f"state {mdp.states[state]}" + f" (probability {describe(chance)})" * (chance != 1)
        for state, chance in mdp.start
    )
    caption = (
        f"{name} has S = {len(mdp.states)}, A = {len(mdp.actions)} and H = {mdp.horizon}, and starts in "
        f"{starts}. Steps are counted from 1."
    )
    if next(outcomes, None):
        caption += f" These are its first {_MOST_ROWS} outcomes; --json gives them all."
    return Model(mdp, (caption,), Table(_COLUMNS, tuple(rows)))
