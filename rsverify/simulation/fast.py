"""The fast engine: set the kernel up, feed it chunks of episodes and add up what it returns."""

import math
from collections.abc import Callable

import numpy as np

from rsverify.agents.variants import Tuned
from rsverify.arithmetic.multiprecision import guard_digits, mpmath_numbers
from rsverify.mdp import MDP
from rsverify.simulation import kernel, optimism
from rsverify.simulation.chance import Draws, draws
from rsverify.simulation.interpreter import raise_refusal, translated
from rsverify.simulation.layout import LANES, Scale, aligned, by_state_and_action
from rsverify.simulation.prepared import Prepared, prepare
from rsverify.simulation.results import Recording, Run
from rsverify.simulation.settings import Settings
from rsverify.simulation.totals import Totals

# Python hears Ctrl-C only between chunks, so a chunk is at most some hundredths of a second.
_STEPS_PER_CHUNK = 2**17
_CELLS_PER_CHUNK = 2**26
_DIGITS = 20


def run_fast(mdp: MDP, settings: Settings, record: bool, progress: Callable[[int, int], None]) -> Run:
    prepared = prepare(mdp, settings)
    model, learner = prepared.model, _fresh_learner(prepared, settings)
    formulas = None
    if settings.variant.formulas():
        number = mpmath_numbers(_DIGITS + guard_digits(settings.agent_beta, mdp.horizon))
        tuned = settings.variant.tuned(settings.spec(mdp), number)
        formulas = _formulas(prepared, tuned)
    q_watch, v_watch = optimism.watches(prepared, learner, settings)
    referee = kernel.Referee(
        last_episode=settings.played - 1,
        first_weight=prepared.first_weight,
        gap=prepared.gap,
        policy_value=aligned(prepared.optimal_values),
    )
    totals, clipped, recorded = Totals(prepared, settings), 0, []
    size = max(1, min(_STEPS_PER_CHUNK // model.horizon, _CELLS_PER_CHUNK // len(model.mass)))
    for drawn in draws(mdp, settings, size):
        chunk = _empty_chunk(drawn, prepared, is_scheduled=bool(settings.starts), record=record)
        path = np.empty((model.horizon, 2), np.uint32)
        clipped += kernel.play_chunk(model, learner, formulas, referee, q_watch, v_watch, chunk, path)
        if formulas is not None:
            raise_refusal(formulas.bonus, tuned, "bonus")
            raise_refusal(formulas.rate, tuned, "rate")
        sums = totals.add(chunk.start, chunk.played_value, chunk.gap_sum)
        if record:
            recorded.append(_recorded(prepared, chunk) | sums)
        progress(chunk.first_episode + len(chunk.start), settings.played)
    first_q, worst_q = optimism.violations(prepared, q_watch, of_q=True)
    first_v, worst_v = optimism.violations(prepared, v_watch, of_q=False)
    return Run(
        **totals.fields(),
        clipped_share=clipped / (settings.played * model.horizon),
        first_q_violation=first_q,
        worst_q_violation=worst_q,
        first_v_violation=first_v,
        worst_v_violation=worst_v,
        least_optimism=optimism.least_optimism(prepared, q_watch),
        q_values=prepared.q_values(learner.estimate),
        visits=by_state_and_action(learner.visits, model, prepared.states).astype(np.int64),
        recording=Recording.joined(recorded, prepared.q_values(prepared.optimal_entries)) if record else None,
    )


def _bonus_widths(prepared: Prepared, settings: Settings) -> np.ndarray:
    """The printed bonus at a first visit, by step. In X, |exp(beta n) - 1| is (exp(beta n) - 1) / beta."""
    variant, horizon = settings.variant, prepared.model.horizon
    size = prepared.states * prepared.model.actions * horizon * settings.episodes
    ratio = variant.log_multiplier * size / settings.delta
    log_term = math.log1p(ratio - 1) if ratio < 1e300 else math.log(math.floor(ratio))
    spans = np.array([variant.span(horizon, step) for step in range(horizon)])
    return (
        float(settings.bonus_constant)
        * math.sqrt(variant.size(prepared.states, horizon) * log_term)
        * Scale(prepared.scale.beta, 1).encode(spans)
    )


def _formulas(prepared: Prepared, tuned: Tuned) -> kernel.Formulas:
    model, variant = prepared.model, tuned.variant
    entries = len(model.mean_lift)
    places = model.cell if model.rewards_vary else np.repeat(np.arange(entries), np.diff(model.first_outcome))
    size = len(model.mass) if model.rewards_vary else entries
    gain, lift = aligned(np.ones(size)), aligned(np.zeros(size))
    gain[places], lift[places] = model.gain, model.lift
    return kernel.Formulas(
        bonus=translated(tuned, "bonus"),
        rate=translated(tuned, "rate"),
        unit=abs(prepared.scale.beta) or 1.0,
        uses_variance=variant.uses_variance,
        seen=aligned(np.zeros(len(model.mass))),
        gain=gain,
        lift=lift,
        mean=np.zeros(entries),
        squares=np.zeros(entries),
    )


def _fresh_learner(prepared: Prepared, settings: Settings) -> kernel.Learner:
    model, variant, cap = prepared.model, settings.variant, prepared.cap
    at_zero = variant.starts_at_zero(settings.beta)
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
    states = prepared.states_visited(chunk.start, chunk.outcome)
    policies = chunk.policy.reshape(-1, model.horizon, slots)[..., : prepared.states].astype(np.int64)
    return {
        "states": states,
        "actions": np.take_along_axis(policies, states[:, :-1, None], axis=2)[..., 0],
        "rewards": model.reward[chunk.outcome],
        "q_values": prepared.q_values(chunk.estimate),
        "policies": policies,
    }
