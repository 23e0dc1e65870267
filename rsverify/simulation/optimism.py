"""Set the kernel's alarms for lost optimism, and read them afterwards.

An alarm sits below the optimum by a bound on the rounding error of both sides, so exact arithmetic on the
same transitions would also find the estimate too low. Each step of a backup adds terms of one sign, and
loses a relative (outcomes + a few) units of roundoff u. Rounding beta r costs |beta r| u in each
exponential. A moving average loses a few more units at each visit. Only when kappa = 0 does the bonus have
the other sign, and there the error is relative to the bonuses as well.
"""

import numpy as np

from rsverify.simulation.kernel import Learner, Watch
from rsverify.simulation.layout import LANES, aligned
from rsverify.simulation.prepared import Prepared
from rsverify.simulation.results import Violation

_ROUNDOFF = 2.0**-53


def watches(prepared: Prepared, learner: Learner, played: int) -> tuple[Watch, Watch]:
    """Watches on Q and on V, which have already seen the learner's first tables."""
    model, scale = prepared.model, prepared.scale
    per_step = 4 * model.search_stride + 64 + 16 * abs(scale.beta) + (0 if learner.replans else 8 * played)
    relative = 2 * _ROUNDOFF * model.horizon * per_step
    # The floor covers underflow.
    absolute = 1e-305 + (0 if scale.kappa else relative * 4 * learner.width.sum())

    def watch(values: np.ndarray, optimum: np.ndarray) -> Watch:
        alarm = optimum - relative * abs(optimum) - absolute
        episode = np.where(values < alarm, 0, -1)
        return Watch(
            lowest=aligned(values),
            alarm=aligned(np.minimum(alarm, values)),
            first_episode=episode,
            first_value=values.copy(),
            worst_episode=episode.copy(),
        )

    return watch(learner.estimate, prepared.optimal_entries), watch(learner.value, prepared.optimal_values)


def violations(prepared: Prepared, watch: Watch, *, of_q: bool) -> tuple[Violation | None, Violation | None]:
    """The first and the worst. Within the first episode that has any, the deepest counts as first."""
    places = np.flatnonzero(watch.first_episode >= 0)
    if not len(places):
        return None, None
    optimum = prepared.optimal_entries if of_q else prepared.optimal_values

    def deepest(among: np.ndarray, episodes: np.ndarray, values: np.ndarray) -> Violation:
        shortfalls = prepared.scale.difference(optimum[among], values[among])
        place = int(among[shortfalls.argmax()])
        group, action = divmod(place // LANES, prepared.model.actions if of_q else 1)
        step, group_in_step = divmod(group, prepared.model.groups)
        return Violation(
            episode=int(episodes[place]),
            step=step,
            state=group_in_step * LANES + place % LANES,
            action=action if of_q else None,
            shortfall=float(shortfalls.max()),
        )

    earliest = np.flatnonzero(watch.first_episode == watch.first_episode[places].min())
    return (
        deepest(earliest, watch.first_episode, watch.first_value),
        deepest(places, watch.worst_episode, watch.alarm),
    )


def least_optimism(prepared: Prepared, q_watch: Watch) -> float | None:
    lowest = q_watch.lowest.reshape(prepared.model.horizon, -1)
    unclipped = ((lowest > -np.inf) & (lowest < prepared.cap[:-1, None])).ravel()
    if not unclipped.any():
        return None
    decode = prepared.scale.decode
    return float((decode(q_watch.lowest[unclipped]) - decode(prepared.optimal_entries[unclipped])).min())
