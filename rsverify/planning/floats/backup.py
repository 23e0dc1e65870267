"""A single entropic Bellman backup, in floats, for any stage and any beta.

Two things make it about as cheap as a risk-neutral one. The next values are shifted and exponentiated once,
so each pair costs a dot product. And pairs are skipped: the entropic risk is monotone and commutes with
adding a constant, so from one step to the one before, an action gains on the best by at most the range of
the change in next values. A clock adds up those ranges, and an action is due when they could close its gap.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from rsverify.errors import LimitError
from rsverify.planning.floats import loops
from rsverify.planning.floats.stage import FloatStage

LARGEST_VALUE = 1e290
"""Leaves room for differences of values, and for their sums over every step, to stay finite."""
ROUNDING = 16 * np.finfo(float).eps
"""Allows for one backup's rounding, relative to the size of the values."""

_ADVICE = "use the certified solver"
_WIDEST_SPAN = 1e9
_WORTH_SKIPPING = 0.8
_LONGEST_PAUSE = 15


class _Schedule:
    """Which pairs need backing up. Where few can be skipped, the bookkeeping pauses for ever longer."""

    def __init__(self, count: int) -> None:
        self.every_pair = np.arange(count, dtype=np.uint32)
        self.listed = np.empty_like(self.every_pair)
        self.due = np.zeros(count)
        self.clock = 0.0
        self.last_values: np.ndarray | None = None
        self.pause = self.next_pause = 0

    def due_pairs(self, later: np.ndarray, size: float) -> np.ndarray:
        earlier, self.last_values = self.last_values, later
        if earlier is None:
            return self.every_pair
        self.clock += np.ptp(later - earlier) + ROUNDING * max(size, self.clock)
        if self.pause:
            self.pause -= 1
            return self.every_pair
        count = loops.due_pairs(self.due, self.clock, self.listed)
        if count > _WORTH_SKIPPING * len(self.due):
            self.pause, self.next_pause = self.next_pause, min(2 * self.next_pause + 1, _LONGEST_PAUSE)
        return self.listed[:count]


class Backup:
    """Backs values up through a stage, step after step."""

    def __init__(self, stage: FloatStage, beta: float) -> None:
        self.stage, self.beta = stage, beta
        self.schedule = _Schedule(len(stage.states))

    def __call__(self, later: np.ndarray, values: np.ndarray, policy: np.ndarray) -> None:
        """Fill `values` and `policy`, given the `later` values."""
        stage, low, high = self.stage, later.min(), later.max()
        pairs = self.schedule.due_pairs(later, max(-low, high))
        if stage.by_outcome:
            risks = self._own_shift(pairs, later)
        else:
            risks = self._shared_shift(pairs, later, low, high)
        loops.choose(risks, pairs, stage.rewards, stage.states, stage.actions, values, policy)
        if not max(-values.min(), values.max()) < LARGEST_VALUE:
            raise LimitError(f"a value is past the float engine's limit of {LARGEST_VALUE:g}; {_ADVICE}")
        if not self.schedule.pause:
            clock, due = self.schedule.clock, self.schedule.due
            loops.postpone(risks, pairs, stage.rewards, stage.states, values, clock, due)

    def _shared_shift(self, pairs: np.ndarray, later: np.ndarray, low: float, high: float) -> np.ndarray:
        shift, span = (high if self.beta > 0 else low), abs(self.beta) * (high - low)
        if low == high:
            return np.full(len(pairs), shift)
        if span <= loops.NEGLIGIBLE_SPAN:
            return self._means(pairs, later - shift) + shift
        exponents = self.beta * (later - shift)
        if span <= loops.SMALL_SPAN:
            risks = self._means(pairs, np.expm1(exponents))
            np.log1p(risks, out=risks)
        elif span <= 2 * loops.LEVEL or self.stage.is_dense:
            risks = _safe_log(self._means(pairs, np.exp(exponents)))
        elif span < _WIDEST_SPAN:
            risks = self._levelled_logs(pairs, exponents)
        else:
            return self._own_shift(pairs, later)
        risks *= 1 / self.beta
        risks += shift
        if span > loops.SMALL_SPAN and not np.isfinite(risks.sum()):
            lost = np.flatnonzero(~np.isfinite(risks))
            risks[lost] = self._own_shift(pairs[lost], later)
        return risks

    def _levelled_logs(self, pairs: np.ndarray, exponents: np.ndarray) -> np.ndarray:
        """Values far apart overall are mostly close among one pair's successors, which spares their exps."""
        # Weights are at least 1, so a term underflows only if it is negligible beside SMALLEST_SUM.
        levels = np.floor(exponents / loops.LEVEL)
        weights = np.exp(exponents - loops.LEVEL * levels)
        means, bases = loops.levelled_means(
            *self.stage.matrix, self.stage.scales, pairs, weights, levels.astype(np.int32)
        )
        logs = _safe_log(means)
        logs += bases
        return logs

    def _means(self, pairs: np.ndarray, weights: np.ndarray) -> np.ndarray:
        means = loops.dense_means if self.stage.is_dense else loops.sparse_means
        return means(*self.stage.matrix, self.stage.scales, pairs, weights)

    def _own_shift(self, pairs: np.ndarray, later: np.ndarray) -> np.ndarray:
        stage = self.stage
        if stage.is_dense:
            risks = loops.dense_risks(*stage.matrix, stage.scales, pairs, later, self.beta)
        else:
            risks = loops.sparse_risks(*stage.matrix, stage.scales, pairs, later, self.beta, stage.payments)
        return held(risks)


def back_up_discounted(
    stage: FloatStage, beta: float, discount: float, values: np.ndarray, policy: np.ndarray
) -> Iterator[None]:
    """Fill `policy` and `values` backwards, and yield after each step. Nothing is skipped, as beta varies."""
    for step in reversed(range(len(policy))):
        Backup(stage, beta * discount**step)(discount * values[step + 1], values[step], policy[step])
        yield


def held(risks: Any) -> Any:
    """Refuse what `loops.risk` could not compute."""
    if np.isnan(risks).any():
        raise LimitError(f"a value rests on a probability past the float engine's limit of 1e-300; {_ADVICE}")
    return risks


def _safe_log(means: np.ndarray) -> np.ndarray:
    """In place, with NaN for a mean that underflow may have spoilt."""
    if not means.min() >= loops.SMALLEST_SUM:
        means[means < loops.SMALLEST_SUM] = np.nan
    return np.log(means, out=means)
