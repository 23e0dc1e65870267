"""Set the kernel's alarms for lost optimism, and read them afterwards.

An alarm sits below the optimum by a bound on the rounding error of both sides, so exact arithmetic on the
same transitions would also find the estimate too low. Each step of a backup adds terms of one sign, and
loses a relative (outcomes + a few) units of roundoff u. Rounding beta r costs |beta r| u in each
exponential. A moving average loses a few more units at each visit. Only when kappa = 0 does the bonus have
the other sign, and there the error is relative to the bonuses as well.
A user's formula is taken to lose no more than a few units itself.
"""

from typing import Any

import numpy as np

from rsverify.errors import InputError
from rsverify.simulation.kernel import Learner, Watch
from rsverify.simulation.layout import LANES, aligned
from rsverify.simulation.prepared import Prepared
from rsverify.simulation.results import VIOLATIONS, Violation
from rsverify.simulation.settings import Settings

_ROUNDOFF = 2.0**-53
TOLERANCE = 1e-9
"""For each step left, how far someone else's Q may lie under Q* before that counts."""


def watches(prepared: Prepared, learner: Learner, settings: Settings) -> tuple[Watch, Watch]:
    """Watches on Q and on V, which have already seen the learner's first tables."""
    model, scale = prepared.model, prepared.scale
    averaging = 0 if learner.replans else 8 * settings.played
    relative = (
        2 * _ROUNDOFF * model.horizon * (4 * model.search_stride + 64 + 16 * abs(scale.beta) + averaging)
    )
    of_q, of_v = (0.0, 0.0) if scale.kappa else _bonuses_that_cancel(prepared, learner, settings)

    def watch(values: np.ndarray, optimum: np.ndarray, bonuses: Any) -> Watch:
        # The floor covers underflow.
        alarm = optimum - relative * (abs(optimum) + 4 * bonuses) - 1e-305
        episode = np.where(values < alarm, 0, -1)
        return Watch(
            lowest=aligned(values),
            alarm=aligned(np.minimum(alarm, values)),
            first_episode=episode,
            first_value=values.copy(),
            worst_episode=episode.copy(),
        )

    return (
        watch(learner.estimate, prepared.optimal_entries, of_q),
        watch(learner.value, prepared.optimal_values, of_v),
    )


def _bonuses_that_cancel(prepared: Prepared, learner: Learner, settings: Settings) -> list[Any]:
    """By entry and by slot, a bound on the bonuses in an unclipped estimate, which its targets outweigh."""
    printed = learner.width.sum() if settings.variant.bonus is None else np.inf
    if settings.variant.starts_at_zero(settings.beta):
        return [min(printed, abs(prepared.cap[-1]))] * 2
    return [np.minimum(printed, abs(targets)) for targets in prepared.unluckiest]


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


class TableWatch:
    """The same findings for someone else's agent, read from its Q tables."""

    def __init__(self, prepared: Prepared, tolerance: float = TOLERANCE) -> None:
        self.optimal = prepared.q_values(prepared.optimal_entries)
        self._exists, self._steps_left = self.optimal > -np.inf, np.arange(len(self.optimal), 0, -1.0)
        # Taking log(G) / beta magnifies the rounding in G.
        self.tolerance = tolerance + 1024 * _ROUNDOFF / (abs(prepared.scale.beta) or 1)
        self.found: dict[str, Any] = dict.fromkeys(VIOLATIONS)
        self._lowest = np.full(self.optimal.shape, np.inf)

    def masked(self, tables: np.ndarray) -> np.ndarray:
        return tables if self._exists.all() else np.where(self._exists, tables, -np.inf)

    def is_clipped(self, by_step: np.ndarray) -> np.ndarray:
        """For estimates whose last axis is the step."""
        return by_step >= self._steps_left * (1 - self.tolerance)

    def see(self, first_episode: int, tables: np.ndarray, least_tolerance: float) -> np.ndarray:
        """Look at the tables of consecutive episodes, and return them masked."""
        self.tolerance, tables = max(self.tolerance, least_tolerance), self.masked(tables)
        lowest = tables.min(axis=0)
        if np.isnan(lowest).any() or (lowest[self._exists] == -np.inf).any():
            raise InputError("the agent's q_values() holds NaN or -inf; look for an overflow or a log of 0")
        np.minimum(self._lowest, lowest, out=self._lowest)
        if (lowest < self.optimal - self.tolerance * self._steps_left[:, None, None]).any():
            of_q = np.subtract(self.optimal, tables, out=np.zeros(tables.shape), where=self._exists)
            self._note("q", first_episode, of_q)
            self._note("v", first_episode, (self.optimal.max(axis=-1) - tables.max(axis=-1))[..., None])
        return tables

    def fields(self) -> dict[str, Any]:
        """Those of a Run that speak of optimism."""
        unclipped = self._exists & ~self.is_clipped(self._lowest.T).T
        margins = self._lowest[unclipped] - self.optimal[unclipped]
        return self.found | {"least_optimism": float(margins.min()) if len(margins) else None}

    def _note(self, kind: str, first_episode: int, shortfalls: np.ndarray) -> None:
        shortfalls = np.where(shortfalls > self.tolerance * self._steps_left[:, None, None], shortfalls, 0)
        by_episode = shortfalls.max(axis=(1, 2, 3))
        if not by_episode.any():
            return

        def deepest(row: Any) -> Violation:
            step, state, action = map(int, np.unravel_index(shortfalls[row].argmax(), shortfalls.shape[1:]))
            return Violation(
                episode=first_episode + int(row),
                step=step,
                state=state,
                action=action if kind == "q" else None,
                shortfall=float(by_episode[row]),
            )

        first, worst = f"first_{kind}_violation", f"worst_{kind}_violation"
        self.found[first] = self.found[first] or deepest((by_episode > 0).argmax())
        if self.found[worst] is None or by_episode.max() > self.found[worst].shortfall:
            self.found[worst] = deepest(by_episode.argmax())
