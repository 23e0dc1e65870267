"""The reference engine: watch an mpmath agent and add up its episodes. It has no limit on beta."""

from collections.abc import Callable
from typing import Any

import numpy as np

from rsverify.agents import reference_agent
from rsverify.arithmetic import Number
from rsverify.errors import InputError
from rsverify.mdp import MDP
from rsverify.planning.bellman import Values
from rsverify.simulation.results import Curve, Recording, Run, Violation
from rsverify.simulation.settings import Settings, agents_view, settings_fields
from rsverify.simulation.watching import DIGITS, Episode, Referee

# Rounding at 30 digits and their guard stays far below this.
_MARGIN = 1e-20


class _Violations:
    def __init__(self) -> None:
        self.first: Violation | None = None
        self.worst: Violation | None = None

    def see(self, episode: int, shortfalls: dict[tuple[int, int, Any], Number]) -> None:
        (step, state, action), shortfall = max(shortfalls.items(), key=lambda item: item[1])
        if shortfall > _MARGIN and (self.worst is None or float(shortfall) > self.worst.shortfall):
            self.worst = Violation(
                episode=episode, step=step, state=state, action=action, shortfall=float(shortfall)
            )
            self.first = self.first or self.worst


class _Optimism:
    def __init__(self, mdp: MDP, optimal: Values) -> None:
        self._optimal = optimal
        self._actions = {place: mdp.available(*place) for place in np.ndindex(mdp.horizon, len(mdp.states))}
        self.of_q, self.of_v = _Violations(), _Violations()
        self.least: float | None = None

    def see(self, episode: Episode) -> None:
        of_q, of_v = {}, {}
        for (step, state), actions in self._actions.items():
            row = episode.q_values[step][state]
            of_v[step, state, None] = self._optimal.values[step][state] - max(row[at] for at in actions)
            for action in actions:
                shortfall = of_q[step, state, action] = (
                    self._optimal.q_values[step][state][action] - row[action]
                )
                if row[action] < len(episode.steps) - step and (
                    self.least is None or -shortfall < self.least
                ):
                    self.least = float(-shortfall)
        self.of_q.see(episode.index, of_q)
        self.of_v.see(episode.index, of_v)


def run_reference(mdp: MDP, settings: Settings, record: bool, progress: Callable[[int, int], None]) -> Run:
    if settings.is_foreign:
        raise InputError(f"{settings.agent} computes in its own arithmetic; leave out --engine reference")
    mdp = agents_view(mdp, settings.reward_shift, settings.reward_scale)
    agent = reference_agent(settings.variant, settings.spec(mdp), digits=DIGITS, available=mdp.available)
    referee = Referee(mdp, settings, DIGITS)
    optimism = _Optimism(mdp, referee.optimal)
    curve, worst_curve = Curve(settings.played), Curve(settings.played)
    exponential_regret: Number = 0
    gap_sum: Number = 0
    clipped, recorded = 0, []
    exists = np.array([[list(map(bool, choices)) for choices in table] for table in mdp.tables])
    for episode in referee.watch(agent):
        curve.extend(np.array([float(episode.regret)]))
        worst_curve.extend(np.array([float(episode.worst_regret)]))
        exponential_regret += episode.exponential_regret
        gap_sum += episode.cascaded_gap_sum
        clipped += sum(agent.is_clipped(step.step, step.state, step.action) for step in episode.steps)
        optimism.see(episode)
        if record:
            recorded.append(_recorded(episode, exists))
        progress(episode.index + 1, settings.played)
    recording = None
    if record:
        arrays = {name: np.array([row[name] for row in recorded]) for name in recorded[0]}
        recording = Recording(**arrays, optimal_q_values=_floats(referee.optimal.q_values, exists))
    return Run(
        **settings_fields(settings),
        curve=curve.points(),
        worst_curve=worst_curve.points(),
        exponential_regret=float(exponential_regret),
        cascaded_gap_sum=float(gap_sum),
        clipped_share=clipped / (settings.played * mdp.horizon),
        first_q_violation=optimism.of_q.first,
        worst_q_violation=optimism.of_q.worst,
        first_v_violation=optimism.of_v.first,
        worst_v_violation=optimism.of_v.worst,
        least_optimism=optimism.least,
        q_values=_floats(agent.q_values(), exists),
        visits=np.reshape([agent.visits(*entry) for entry in np.ndindex(exists.shape)], exists.shape),
        recording=recording,
    )


def _floats(table: Any, exists: np.ndarray) -> np.ndarray:
    return np.where(exists, np.array(table, dtype=object), -np.inf).astype(float)


def _recorded(episode: Episode, exists: np.ndarray) -> dict[str, Any]:
    return {
        "states": [step.state for step in episode.steps] + [episode.steps[-1].next_state],
        "actions": [step.action for step in episode.steps],
        "rewards": [float(step.reward) for step in episode.steps],
        "q_values": _floats(episode.q_values, exists),
        "policies": episode.policy,
        "regrets": float(episode.regret),
        "exponential_regrets": float(episode.exponential_regret),
        "cascaded_gap_sums": float(episode.cascaded_gap_sum),
    }
