"""An MDP laid out and solved in floats, kept so that the next seed starts at once."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache

import numpy as np

from rsverify.mdp import MDP
from rsverify.simulation import kernel
from rsverify.simulation.layout import LANES, Model, Scale, aligned, by_state_and_action, lay_out
from rsverify.simulation.settings import Settings, agents_view


@dataclass(frozen=True)
class Prepared:
    """Arrays hold X, by entry or by slot; -inf stands where there is no such state or action."""

    states: int
    scale: Scale
    model: Model
    cap: np.ndarray
    """By step, with one more for the end of the episode."""
    optimal_entries: np.ndarray
    optimal_values: np.ndarray
    gap: np.ndarray
    optimal_start: float
    worst_regret: float
    worst_regret_by_start: np.ndarray

    @property
    def first_weight(self) -> float:
        """beta psi, the factor on every cascaded gap."""
        return math.exp(max(0.0, -self.scale.beta * self.model.horizon))

    @cached_property
    def unluckiest(self) -> tuple[np.ndarray, np.ndarray]:
        """By entry and by slot, the best X if every outcome is the worst. No optimistic target is lower."""
        model, slots = self.model, self.model.groups * LANES
        entries, values = np.full((model.horizon, slots * model.actions), -np.inf), self.optimal_values.copy()
        for step in reversed(range(model.horizon)):
            first = model.first_outcome[step * entries.shape[1] :][: entries.shape[1] + 1].astype(np.int64)
            outcomes, exists = slice(first[0], first[-1]), np.diff(first) > 0
            targets = model.gain[outcomes] * values[model.next_slot[outcomes]] + model.lift[outcomes]
            entries[step, exists] = np.minimum.reduceat(targets, first[:-1][exists] - first[0])
            values[step * slots :][:slots] = (
                entries[step].reshape(-1, model.actions, LANES).max(axis=1).ravel()
            )
        return entries.ravel(), values

    def states_visited(self, starts: np.ndarray, outcomes: np.ndarray) -> np.ndarray:
        later = self.model.next_slot[outcomes] % (self.model.groups * LANES)
        return np.column_stack([starts, later]).astype(np.int64)

    def q_values(self, entries: np.ndarray) -> np.ndarray:
        """Q by step, state and action."""
        table = np.ascontiguousarray(by_state_and_action(entries, self.model, self.states))
        exists, cap = table > -np.inf, self.cap[:-1, None, None]
        steps_left = np.arange(self.model.horizon, 0, -1)[:, None, None]
        # Decoding the cap rarely gives back a whole number, which would break ties.
        values = np.where(table == cap, steps_left, self.scale.decode(np.where(exists, table, cap)))
        return np.where(exists, values, -np.inf)


class _Same:
    """Compares MDPs by identity: hashing all their fractions would take longer than a short run."""

    def __init__(self, mdp: MDP) -> None:
        self.mdp = mdp

    def __hash__(self) -> int:
        return id(self.mdp)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and other.mdp is self.mdp


def prepare(mdp: MDP, settings: Settings) -> Prepared:
    return _prepare(_Same(mdp), settings.agent_beta, settings.reward_shift, settings.reward_scale)


@lru_cache(maxsize=4)
def _prepare(same: _Same, beta: Fraction, reward_shift: Fraction, reward_scale: Fraction) -> Prepared:
    mdp = agents_view(same.mdp, reward_shift, reward_scale)
    states, scale = len(mdp.states), Scale(float(beta), kappa=0.0 if beta * mdp.horizon < -1 else 1.0)
    model, cap = lay_out(mdp, scale), scale.encode(np.arange(mdp.horizon, -1, -1))
    entries, values = _solve(model, cap[-1], lambda blocks: blocks.max(axis=1))
    _, worst = _solve(model, cap[-1], lambda blocks: blocks.min(1, initial=np.inf, where=blocks > -np.inf))
    blocks = entries.reshape(-1, model.actions, LANES)
    best = values.reshape(-1, 1, LANES)[: len(blocks)]
    optimal_start = kernel.start_value(model, values)
    return Prepared(
        states=states,
        scale=scale,
        model=model,
        cap=cap,
        optimal_entries=entries,
        optimal_values=values,
        gap=np.subtract(best, blocks, out=np.zeros_like(blocks), where=blocks > -np.inf).ravel(),
        optimal_start=optimal_start,
        worst_regret=float(scale.difference(optimal_start, kernel.start_value(model, worst))),
        worst_regret_by_start=scale.difference(values[:states], worst[:states]),
    )


def _solve(
    model: Model, final: float, choose: Callable[[np.ndarray], np.ndarray]
) -> tuple[np.ndarray, np.ndarray]:
    entries = np.empty((model.horizon, model.groups, model.actions, LANES))
    values = aligned(np.full((model.horizon + 1) * model.groups * LANES, final))
    for step in reversed(range(model.horizon)):
        kernel.back_up(model, values, entries.ravel(), step)
        values.reshape(-1, model.groups, LANES)[step] = choose(entries[step])
    return entries.ravel(), values
