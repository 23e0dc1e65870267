"""A small MDP as a picture: the states that can be reached, their actions, and where those lead."""

from collections.abc import Collection, Iterator
from itertools import groupby

from rsverify.claims.refutations import choices
from rsverify.claims.result import describe
from rsverify.mdp import MDP
from rsverify.report.drawing import Arrow, Box, Drawing, laid_out

_MOST_UNROLLED, _MOST_BOXES, _LONGEST_LINE = 4, 48, 40


def mdp_diagrams(mdp: MDP) -> list[Drawing]:
    """One picture or a few in order of time, and none if the MDP is too large to read that way.

    A short episode is unrolled. In a long one, steps with the same dynamics are drawn once, with loops.
    """
    reached = [{state for state, _ in mdp.start}]
    for step in range(mdp.horizon - 1):
        rows = (outcomes for state in reached[step] for outcomes in mdp.tables[step][state])
        reached.append({outcome.next_state for outcomes in rows for outcome in outcomes})
    pictures = [_picture(mdp, runs, reached) for runs in _stretches(mdp)]
    if sum(len(boxes) for boxes, _ in pictures) > _MOST_BOXES:
        return []
    return [laid_out(boxes, arrows, direction="TB") for boxes, arrows in pictures]


def _stretches(mdp: MDP) -> Iterator[list[list[int]]]:
    """The runs of steps that each picture has. A run of several steps loops, so it ends its picture."""
    steps = range(mdp.horizon)
    runs: list[list[int]] = []
    for _, run in groupby(steps, None if mdp.horizon <= _MOST_UNROLLED else mdp.tables.__getitem__):
        runs.append(list(run))
        if len(runs[-1]) > 1 or runs[-1][-1] == steps[-1]:
            yield runs
            runs = []


def _picture(mdp: MDP, runs: list[list[int]], reached: list[set[int]]) -> tuple[dict, list[Arrow]]:
    boxes: dict[tuple, Box] = {}
    arrows = []
    for layer, run in enumerate(runs):
        when = f"step {run[0] + 1}" if len(run) == 1 else f"steps {run[0] + 1} to {run[-1] + 1}"
        following = min(layer + 1, len(runs) - 1)
        for state in sorted(set().union(*reached[run[0] : run[-1] + 1 + (len(run) > 1)])):
            is_start = run[0] == 0 and state in reached[0]
            boxes[layer, state] = _box((f"state {mdp.states[state]}", when), "state" + " start" * is_start)
            for outcomes, names in choices(mdp, run[0], state).items():
                rewards = {describe(outcome.reward) for outcome in outcomes}
                action = (layer, state, names)
                paid = [f"reward {reward}" for reward in rewards if len(rewards) == 1]
                boxes[action] = _box((f"action {names}", *paid), "action")
                arrows.append(Arrow((layer, state), action))
                if run == [mdp.horizon - 1] and paid:
                    continue
                for chance, to, reward in outcomes:
                    said = [describe(chance)] * (chance != 1) + [f"reward {describe(reward)}"] * (not paid)
                    head = (len(runs) if run == [mdp.horizon - 1] else following, to)
                    boxes.setdefault(head, _box((f"state {mdp.states[to]}",), "state"))
                    arrows.append(Arrow(action, head, "chance" * (chance != 1), _box(said) if said else None))
    return boxes, arrows


def _box(lines: Collection[str], kind: str = "") -> Box:
    first, *rest = (line if len(line) <= _LONGEST_LINE else f"{line[:_LONGEST_LINE]}…" for line in lines)
    return Box((first,), kind, tuple(rest))
