"""Every run of a reference agent on a small MDP, as an example for the hypotheses of the written proofs."""

import random
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

from rsverify.agents import Spec, reference_agent
from rsverify.agents.variants import VARIANTS
from rsverify.deduction.examples import Example
from rsverify.mdp import MDP
from rsverify.mdp.instances import random_mdp
from rsverify.papers.runs import lottery
from rsverify.planning import policy_values, solve

Path = tuple[int, ...]
"""The states that were reached, episode after episode. Each episode starts in the first state."""
PROBED = random_mdp(states=3, actions=4, horizon=2, seed=1, step_dependent=True)


class Episode(NamedTuple):
    states: list[int]
    policy: list[list[int]]
    q_values: list[list[list[Any]]]


def enumerated_runs() -> list[Example]:
    """Chance in two short episodes; then sure transitions, for long enough that estimates leave the clip."""
    sure = lottery(2, (0, 1), (0, "1/4"))
    return [
        example(lottery(2, ("1/3", "3/4")), "rsvi", episodes=2, beta=Fraction(1, 2)),
        example(sure, "rsvi", episodes=30, beta=Fraction(-1, 20)),
        example(sure, "rsvi2", episodes=12, beta=Fraction(1, 20)),
    ]


def probing_runs(*agents: str) -> list[Example]:
    """One path each, with unequal sizes and so small a bonus that every part of the update shows."""
    mdp, draws = PROBED, random.Random(0)
    sizes, path = (
        {"states": 3, "actions": 4, "horizon": 2, "episodes": 14},
        tuple(draws.choices(range(3), k=28)),
    )
    specs = (
        Spec(**sizes, beta=Fraction(side, 2), delta=Fraction(1, 10), bonus_constant=Fraction(1, 50))
        for side in (1, -1)
    )
    return [
        of_runs(mdp, agent, spec, [(path, Fraction(1))], [replayed(mdp, agent, spec, path)])
        for agent, spec in zip(agents, specs, strict=True)
    ]


def near_neutral_runs() -> list[Example]:
    return [
        example(lottery(2, ("1/3", "3/4")), "rsvi", episodes=1, beta=Fraction(side, 25)) for side in (1, -1)
    ]


def example(
    mdp: MDP,
    agent: str,
    *,
    episodes: int,
    beta: Fraction,
    constant: Fraction | None = None,
    delta: Fraction = Fraction(1),
) -> Example:
    constant = constant or VARIANTS[agent].default_bonus_constant
    sizes = {"states": len(mdp.states), "actions": len(mdp.actions), "horizon": mdp.horizon}
    spec = Spec(**sizes, episodes=episodes, beta=beta, delta=delta, bonus_constant=constant)
    paths = list(_paths(mdp, agent, spec, (), Fraction(1)))
    return of_runs(mdp, agent, spec, paths, [replayed(mdp, agent, spec, path) for path, _ in paths])


def replayed(mdp: MDP, agent: str, spec: Spec, path: Path) -> list[Episode]:
    """The episodes that the path holds or has begun."""
    learner, episodes = reference_agent(agent, spec), []
    for first in range(0, len(path) + 1, mdp.horizon):
        states = [0, *path[first : first + mdp.horizon]]
        episodes.append(Episode(states, learner.policy(), learner.q_values()))
        for step, (state, reached) in enumerate(pairwise(states)):
            action = learner.act(step, state)
            learner.observe(step, state, action, mdp.outcomes(step, state, action)[0].reward, reached)
    return episodes


def _paths(mdp: MDP, agent: str, spec: Spec, path: Path, chance: Fraction) -> Iterator[tuple[Path, Fraction]]:
    if len(path) == spec.episodes * mdp.horizon:
        yield path, chance
        return
    states, policy, _ = replayed(mdp, agent, spec, path)[-1]
    for ending, odds in _endings(mdp, policy, 0, states[0]):
        yield from _paths(mdp, agent, spec, (*path, *ending), chance * odds)


def _endings(mdp: MDP, policy: list[list[int]], step: int, state: int) -> Iterator[tuple[Path, Fraction]]:
    if step == mdp.horizon:
        yield (), Fraction(1)
        return
    for chance, reached, _ in mdp.outcomes(step, state, policy[step][state]):
        yield from (
            ((reached, *rest), chance * odds) for rest, odds in _endings(mdp, policy, step + 1, reached)
        )


def of_runs(
    mdp: MDP, agent: str, spec: Spec, paths: Sequence[tuple[Path, Fraction]], runs: Sequence[list[Episode]]
) -> Example:
    horizon, beta = mdp.horizon, Fraction(spec.beta)
    optimal, labels = solve(mdp, beta).policy, dict[Path, int]()
    values = cache(lambda policy: policy_values(mdp, policy, beta))

    def played(k: int, w: int) -> Any:
        return values(tuple(map(tuple, runs[w][k].policy)))

    def value(k: int, h: int, s: int, w: int) -> Any:
        return max(runs[w][k].q_values[h][s]) if h < horizon else 0

    def spread(k: int, h: int, s: int, a: int, w: int) -> float:
        """With the counts one episode late."""
        visits = sum(each.states[h] == s and each.policy[h][s] == a for each in runs[w][: max(k - 1, 0)])
        return max(visits, 1) ** -0.5

    best = values(tuple(map(tuple, optimal)))
    from_zero: dict[str, Callable[..., Any]] = {
        "chance": lambda w: paths[w][1],
        "P": lambda h, s, a, t: sum(chance for chance, target, _ in mdp.outcomes(h, s, a) if target == t),
        "r": lambda h, s, a: mdp.outcomes(h, s, a)[0].reward,
        "state": lambda k, h, w: runs[w][k].states[h] + 1,
        "action": lambda k, h, w: runs[w][k].policy[h][runs[w][k].states[h]] + 1,
        "past": lambda k, h, w: labels.setdefault(paths[w][0][: k * horizon + h], len(labels)),
        "policy": lambda k, h, s, w: runs[w][k].policy[h][s] + 1,
        "span": lambda h: VARIANTS[agent].span(horizon, h),
        "Q": lambda k, h, s, a, w: runs[w][k].q_values[h][s][a],
        "V": value,
        "spread": spread,
        "U": lambda k, h, t, w: (horizon - h - 1) * ((k + t) % 2),
        "rival": lambda k, h, s, w: optimal[h][s] + 1,
        "Q_rival": lambda k, h, s, a, w: best.q_values[h][s][a],
        "V_rival": lambda k, h, s, w: best.values[h][s],
        "Q_played": lambda k, h, s, a, w: played(k, w).q_values[h][s][a],
        "V_played": lambda k, h, s, w: played(k, w).values[h][s],
    }
    sizes = {"N": len(paths), "S": spec.states, "A": spec.actions, "H": horizon, "K": spec.episodes}
    numbers = {"beta": float(beta), "delta": float(spec.delta), "c": float(spec.bonus_constant), "x": 1}
    return sizes | numbers | {name: _from_one(function) for name, function in from_zero.items()}


def _from_one(function: Callable[..., Any]) -> Callable[..., float]:
    return cache(lambda *indices: float(function(*(int(index) - 1 for index in indices))))
