"""Lay out a small MDP, unrolled in time: states, the actions that leave them, and where those lead."""

from dataclasses import dataclass, field

from rsverify.claims.result import describe
from rsverify.mdp import MDP

_MOST_STATES, _MOST_STEPS, _MOST_CHOICES = 4, 4, 8
_STEP, _ROW, _LEFT, _TOP = 280, 46, 22, 24
_TO_ACTION, _ACTION_WIDTH = 36, 124


@dataclass
class Diagram:
    width: float
    height: float
    action_width: float = _ACTION_WIDTH
    steps: list[tuple[float, int]] = field(default_factory=list)
    states: list[tuple[float, float, str, bool]] = field(default_factory=list)
    """(x, y, label, whether episodes start there)"""
    actions: list[tuple[float, float, str]] = field(default_factory=list)
    lines: list[tuple[float, float, float, float, bool]] = field(default_factory=list)
    """(x, y, x, y, whether it is a matter of chance)"""
    chances: list[tuple[float, float, str]] = field(default_factory=list)


def mdp_diagram(mdp: MDP) -> Diagram | None:
    """None if the MDP is too large to read as a picture. The last step's transitions do not matter."""
    states = range(len(mdp.states))
    if len(states) > _MOST_STATES or mdp.horizon > _MOST_STEPS or not mdp.fits_papers:
        return None
    rows = [max(len(_choices(mdp, step, state)) for step in range(mdp.horizon)) for state in states]
    if sum(rows) > _MOST_CHOICES:
        return None
    heights = [_TOP + (sum(rows[:state]) + rows[state] / 2) * _ROW for state in states]
    diagram = Diagram(
        _LEFT + (mdp.horizon - 1) * _STEP + _TO_ACTION + _ACTION_WIDTH + 4, _TOP + sum(rows) * _ROW
    )
    for step in range(mdp.horizon):
        x = _LEFT + step * _STEP
        diagram.steps.append((x, step))
        for state, y in enumerate(heights):
            diagram.states.append((x, y, mdp.states[state][:4], step == 0 and state in dict(mdp.start)))
            choices = _choices(mdp, step, state)
            for index, (outcomes, names) in enumerate(choices.items()):
                level = y + (index - (len(choices) - 1) / 2) * _ROW
                diagram.lines.append((x, y, x + _TO_ACTION, level, False))
                label = f"action {','.join(names)[:7]}: r = {describe(outcomes[0].reward)}"
                diagram.actions.append((x + _TO_ACTION, level, label))
                if step + 1 < mdp.horizon:
                    _add_transitions(diagram, mdp, outcomes, (x, level), heights)
    return diagram


def _add_transitions(
    diagram: Diagram, mdp: MDP, outcomes: tuple, origin: tuple[float, float], heights: list[float]
) -> None:
    x, y = origin[0] + _TO_ACTION + _ACTION_WIDTH, origin[1]
    for index, (chance, to, _) in enumerate(outcomes):
        diagram.lines.append((x, y, origin[0] + _STEP, heights[to], chance != 1))
        if chance != 1:
            level = y + 12 * (index - (len(outcomes) - 1) / 2)
            diagram.chances.append((x + 4, level, f"{describe(chance)} to {mdp.states[to][:4]}"))


def _choices(mdp: MDP, step: int, state: int) -> dict[tuple, list[str]]:
    """Actions with the same outcomes share one box."""
    choices: dict[tuple, list[str]] = {}
    for action in mdp.available(step, state):
        choices.setdefault(mdp.outcomes(step, state, action), []).append(mdp.actions[action])
    return choices
