"""One run of the agent on one case, reduced to what a search needs. This is what workers are sent."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rsverify.adversary.families import Case
from rsverify.errors import InputError
from rsverify.mdp import MDP
from rsverify.simulation.driving import Driver
from rsverify.simulation.layout import by_state_and_action
from rsverify.simulation.optimism import TableWatch
from rsverify.simulation.prepared import Prepared, prepare
from rsverify.simulation.results import Violation
from rsverify.simulation.running import execute
from rsverify.simulation.settings import Settings

_NO_SPREAD = 1e-9


class Trial(NamedTuple):
    played: int
    violation: Violation | None = None
    margin: float | None = None
    """The least Q - Q* at the end, in standard errors of the entry's mean target. None if no value off the
    clip was backed up through a step."""
    regret: float = 0.0
    worst_regret: float = 0.0


def play(agent: Settings, case: Case, seed: int, *, for_regret: bool, tolerance: float) -> Trial:
    settings = replace(agent, beta=case.beta, episodes=case.episodes, played=case.episodes, seed=seed)
    try:
        if settings.is_foreign and not for_regret:
            return _until_a_violation(case.mdp, settings, tolerance)
        run = execute(case.mdp, settings)
    except InputError as error:
        raise type(error)(f"{error} (on {case})") from error.__cause__
    if for_regret:
        return Trial(run.played, regret=run.regret, worst_regret=run.worst_regret)
    return Trial(
        run.played, run.first_q_violation, _margin(case.mdp, settings, run.q_values, run.visits, 1e-12)
    )


def _until_a_violation(mdp: MDP, settings: Settings, tolerance: float) -> Trial:
    driver = Driver(mdp, settings)
    if not driver.offers_q:
        raise InputError(
            f"{settings.agent} has no q_values(), which optimism is about; add it, or pass --regret"
        )
    prepared, model = driver.prepared, driver.prepared.model
    watch, seen = TableWatch(prepared, tolerance), np.zeros(len(model.below), np.int64)
    for chunk in driver.chunks():
        assert chunk.q_values is not None
        last = watch.see(chunk.drawn.first_episode, chunk.q_values, driver.least_tolerance)[-1]
        if violation := watch.found["first_q_violation"]:
            return Trial(chunk.drawn.first_episode + len(chunk.outcomes), violation)
        seen += np.bincount(chunk.outcomes.ravel(), minlength=len(seen))
    by_entry = np.diff(np.append(0, seen.cumsum())[model.first_outcome])
    visits = by_state_and_action(by_entry, model, prepared.states)
    return Trial(settings.played, margin=_margin(mdp, settings, last, visits, watch.tolerance))


def _margin(
    mdp: MDP, settings: Settings, q_values: np.ndarray, visits: np.ndarray, tolerance: float
) -> float | None:
    steps_left = np.arange(mdp.horizon, 0, -1)
    is_unclipped = q_values < steps_left[:, None, None] * (1 - tolerance)
    has_unclipped_value, is_learnt = is_unclipped.min(axis=2), (is_unclipped & (visits > 0))[:-1]
    if not any(
        has_unclipped_value[step + 1, outcome.next_state]
        for step, state, action in np.argwhere(is_learnt)[::-1].tolist()
        for outcome in mdp.outcomes(step, state, action)
    ):
        return None
    prepared = prepare(mdp, settings)
    optimal, spread = (
        by_state_and_action(each, prepared.model, prepared.states)[:-1]
        for each in (prepared.optimal_entries, _spreads(prepared))
    )
    noisy = np.nonzero(is_learnt & (spread > _NO_SPREAD * abs(optimal)))
    with np.errstate(over="ignore"):
        excess = prepared.scale.encode(q_values[noisy]) - optimal[noisy]
    return float((excess * np.sqrt(visits[noisy]) / spread[noisy]).min(initial=math.inf))


def _spreads(prepared: Prepared) -> np.ndarray:
    """By entry, the standard deviation of the optimal target, in X."""
    model, count = prepared.model, len(prepared.optimal_entries)
    entries = np.repeat(np.arange(count), np.diff(model.first_outcome))
    targets = model.gain * prepared.optimal_values[model.next_slot] + model.lift
    squares = model.mass[model.cell] / model.gain * (targets - prepared.optimal_entries[entries]) ** 2
    return np.sqrt(np.bincount(entries, squares, count))
