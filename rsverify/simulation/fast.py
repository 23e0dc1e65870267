"""The fast engine: set the kernel up, feed it chunks of episodes and add up what it returns."""

import math
from collections.abc import Callable

import numpy as np

from rsverify.agents import VARIANTS
from rsverify.mdp import MDP
from rsverify.simulation import kernel, optimism
from rsverify.simulation.chance import Draws, draws
from rsverify.simulation.layout import LANES, Scale, aligned, by_state_and_action
from rsverify.simulation.prepared import Prepared, prepare
from rsverify.simulation.results import Curve, Recording, Run
from rsverify.simulation.settings import Settings, settings_fields

# Python hears Ctrl-C only between chunks, so a chunk is at most some hundredths of a second.
_STEPS_PER_CHUNK = 2**17
_CELLS_PER_CHUNK = 2**26


def run_fast(mdp: MDP, settings: Settings, record: bool, progress: Callable[[int, int], None]) -> Run:
    prepared = prepare(mdp, settings)
    model, scale = prepared.model, prepared.scale
    learner = _fresh_learner(prepared, settings)
    q_watch, v_watch = optimism.watches(prepared, learner, settings.played)
    referee = kernel.Referee(
        last_episode=settings.played - 1,
        first_weight=math.exp(max(0.0, -scale.beta * model.horizon)),
        gap=prepared.gap,
        policy_value=aligned(prepared.optimal_values),
    )
    curve, worst_curve = Curve(settings.played), Curve(settings.played)
    exponential_regret, gap_sum, clipped, recorded = 0.0, 0.0, 0, []
    size = max(1, min(_STEPS_PER_CHUNK // model.horizon, _CELLS_PER_CHUNK // len(model.mass)))
    for drawn in draws(mdp, settings, size):
        chunk = _empty_chunk(drawn, prepared, is_scheduled=bool(settings.starts), record=record)
        path = np.empty(model.horizon, np.uint32)
        clipped += kernel.play_chunk(model, learner, referee, q_watch, v_watch, chunk, path)
        if chunk.is_scheduled:
            optimal, worst = prepared.optimal_values[chunk.start], prepared.worst_regret_by_start[chunk.start]
        else:
            optimal, worst = prepared.optimal_start, np.full(len(chunk.start), prepared.worst_regret)
        regrets, exponential = scale.difference(optimal, chunk.played_value), optimal - chunk.played_value
        curve.extend(regrets)
        worst_curve.extend(worst)
        exponential_regret += float(exponential.sum())
        gap_sum += float(chunk.gap_sum.sum())
        if record:
            recorded.append(
                _recorded(prepared, chunk) | {"regrets": regrets, "exponential_regrets": exponential}
            )
        progress(chunk.first_episode + len(chunk.start), settings.played)
    first_q, worst_q = optimism.violations(prepared, q_watch, of_q=True)
    first_v, worst_v = optimism.violations(prepared, v_watch, of_q=False)
    return Run(
        **settings_fields(settings),
        curve=curve.points(),
        worst_curve=worst_curve.points(),
        exponential_regret=exponential_regret,
        cascaded_gap_sum=gap_sum,
        clipped_share=clipped / (settings.played * model.horizon),
        first_q_violation=first_q,
        worst_q_violation=worst_q,
        first_v_violation=first_v,
        worst_v_violation=worst_v,
        least_optimism=optimism.least_optimism(prepared, q_watch),
        q_values=prepared.q_values(learner.estimate),
        visits=by_state_and_action(learner.visits, model, prepared.states).astype(np.int64),
        recording=_joined(recorded, prepared) if record else None,
    )


def _bonus_widths(prepared: Prepared, settings: Settings) -> np.ndarray:
    """The bonus at a first visit, by step. In X, |exp(beta n) - 1| becomes (exp(beta n) - 1) / beta."""
    variant, horizon = VARIANTS[settings.agent], prepared.model.horizon
    size = prepared.states * prepared.model.actions * horizon * settings.episodes
    ratio = variant.log_multiplier * size / settings.delta
    log_term = math.log1p(ratio - 1) if ratio < 1e300 else math.log(math.floor(ratio))
    spans = np.arange(horizon, 0, -1) if variant.bonus_decays else np.full(horizon, horizon)
    size = prepared.states if variant.replans else horizon
    return (
        float(settings.bonus_constant)
        * math.sqrt(size * log_term)
        * Scale(prepared.scale.beta, 1).encode(spans)
    )


def _fresh_learner(prepared: Prepared, settings: Settings) -> kernel.Learner:
    model, variant, cap = prepared.model, VARIANTS[settings.agent], prepared.cap
    at_zero = variant.starts_at_zero_if_averse and settings.beta < 0
    exists = model.mean_lift.reshape(model.horizon, model.groups, model.actions, LANES) > -np.inf
    estimate = np.where(exists, cap[-1] if at_zero else cap[:-1, None, None, None], -np.inf)
    return kernel.Learner(
        replans=variant.replans,
        averages_clipped=variant.averages_clipped,
        cap=cap,
        width=_bonus_widths(prepared, settings),
        value=aligned(np.append(estimate.max(axis=2), np.full(model.groups * LANES, cap[-1]))),
        policy=aligned(estimate.argmax(axis=2)),
        estimate=aligned(estimate),
        visits=np.zeros(estimate.size),
        offset=aligned(estimate),
        weight=aligned(np.zeros(estimate.size)),
        seen=np.zeros(len(model.gain) if variant.replans else 0),
        mass=aligned(np.zeros(len(model.mass) if variant.replans else 0)),
    )


def _empty_chunk(drawn: Draws, prepared: Prepared, *, is_scheduled: bool, record: bool) -> kernel.Chunk:
    model, size = prepared.model, len(drawn.start)
    rows = size if record else 0
    return kernel.Chunk(
        **drawn._asdict(),
        is_scheduled=is_scheduled,
        outcome=np.empty((size, model.horizon), np.uint32),
        played_value=np.empty(size),
        gap_sum=np.empty(size),
        estimate=np.empty((rows, len(model.mean_lift))),
        policy=np.empty((rows, model.horizon * model.groups * LANES)),
    )


def _recorded(prepared: Prepared, chunk: kernel.Chunk) -> dict[str, np.ndarray]:
    model, slots = prepared.model, prepared.model.groups * LANES
    states = np.column_stack([chunk.start, model.next_slot[chunk.outcome] % slots]).astype(np.int64)
    policies = chunk.policy.reshape(-1, model.horizon, slots)[..., : prepared.states].astype(np.int64)
    return {
        "states": states,
        "actions": np.take_along_axis(policies, states[:, :-1, None], axis=2)[..., 0],
        "rewards": model.reward[chunk.outcome],
        "q_values": prepared.q_values(chunk.estimate),
        "policies": policies,
        "cascaded_gap_sums": chunk.gap_sum,
    }


def _joined(recorded: list[dict[str, np.ndarray]], prepared: Prepared) -> Recording:
    arrays = {name: np.concatenate([part[name] for part in recorded]) for name in recorded[0]}
    return Recording(**arrays, optimal_q_values=prepared.q_values(prepared.optimal_entries))
