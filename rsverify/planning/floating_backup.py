"""The entropic Bellman backup of one stage, in floats.

Two things make it about as cheap as a risk-neutral one. The next values are shifted and exponentiated once,
so each pair costs a dot product. And pairs are skipped: the entropic risk is monotone and commutes with
adding a constant, so from one step to the one before, an action gains on the best by at most the range of
the change in next values. A clock adds up those ranges, and an action is due when they could close its gap.
"""

from typing import Any

import numpy as np

from rsverify.errors import InputError, LimitError
from rsverify.mdp.layout import Stage
from rsverify.mdp.limits import naming
from rsverify.mdp.numbers import ROW_SUM_TOLERANCE, distribution, number
from rsverify.planning import floating_kernels as kernels

LARGEST_VALUE = 1e290
"""Leaves room for differences of values, and for their sums over every step, to stay finite."""

_ADVICE = "use the certified solver"
_WIDEST_SPAN = 1e9
_WORTH_SKIPPING = 0.8
_LONGEST_PAUSE = 15
_ROUNDING = 16 * np.finfo(float).eps
_NO_PAYMENTS = np.empty(0)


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
        self.clock += np.ptp(later - earlier) + _ROUNDING * max(size, self.clock)
        if self.pause:
            self.pause -= 1
            return self.every_pair
        count = kernels.due_pairs(self.due, self.clock, self.listed)
        if count > _WORTH_SKIPPING * len(self.due):
            self.pause, self.next_pause = self.next_pause, min(2 * self.next_pause + 1, _LONGEST_PAUSE)
        return self.listed[:count]


class Backup:
    """Checks a stage's numbers, then backs values up through it, step after step."""

    def __init__(self, stage: Stage, beta: float) -> None:
        self.stage, self.beta = stage, beta
        self.states = stage.states.astype(np.uint32)
        self.is_dense = isinstance(stage.matrix, np.ndarray) and not stage.by_outcome
        rewards = _floats(stage.rewards)
        self.rewards = np.zeros(len(stage.rows)) if stage.by_outcome else rewards
        if self.is_dense:
            self.matrix: Any = _floats(stage.matrix), stage.rows
            totals = kernels.dense_totals(*self.matrix)
        else:
            self.matrix, self.payments = _compressed(stage, rewards)
            totals = kernels.sparse_totals(self.matrix[0], *self.matrix[2:])
        errors = np.abs(totals - 1)
        self._check(errors)
        self.sum_error = float(errors.max())
        self.scales = 1 / totals
        self.schedule = _Schedule(len(totals))

    def __call__(self, later: np.ndarray, values: np.ndarray, policy: np.ndarray) -> None:
        """Fill `values` and `policy`, given the `later` values."""
        low, high = later.min(), later.max()
        pairs = self.schedule.due_pairs(later, max(-low, high))
        if self.stage.by_outcome:
            risks = self._own_shift(pairs, later)
        else:
            risks = self._shared_shift(pairs, later, low, high)
        kernels.choose(risks, pairs, self.rewards, self.states, self.stage.actions, values, policy)
        if not max(-values.min(), values.max()) < LARGEST_VALUE:
            raise LimitError(f"a value is past the float engine's limit of {LARGEST_VALUE:g}; {_ADVICE}")
        if not self.schedule.pause:
            clock, due = self.schedule.clock, self.schedule.due
            kernels.postpone(risks, pairs, self.rewards, self.states, values, clock, due)

    def _shared_shift(self, pairs: np.ndarray, later: np.ndarray, low: float, high: float) -> np.ndarray:
        shift, span = (high if self.beta > 0 else low), abs(self.beta) * (high - low)
        if low == high:
            return np.full(len(pairs), shift)
        if span <= kernels.NEGLIGIBLE_SPAN:
            return self._means(pairs, later - shift) + shift
        exponents = self.beta * (later - shift)
        if span <= kernels.SMALL_SPAN:
            risks = self._means(pairs, np.expm1(exponents))
            np.log1p(risks, out=risks)
        elif span <= 2 * kernels.LEVEL or self.is_dense:
            risks = _safe_log(self._means(pairs, np.exp(exponents)))
        elif span < _WIDEST_SPAN:
            risks = self._levelled_logs(pairs, exponents)
        else:
            return self._own_shift(pairs, later)
        risks *= 1 / self.beta
        risks += shift
        if span > kernels.SMALL_SPAN and not np.isfinite(risks.sum()):
            lost = np.flatnonzero(~np.isfinite(risks))
            risks[lost] = self._own_shift(pairs[lost], later)
        return risks

    def _levelled_logs(self, pairs: np.ndarray, exponents: np.ndarray) -> np.ndarray:
        """Values far apart overall are mostly close among one pair's successors, which spares their exps."""
        # Weights are at least 1, so a term underflows only if it is negligible beside SMALLEST_SUM.
        levels = np.floor(exponents / kernels.LEVEL)
        weights = np.exp(exponents - kernels.LEVEL * levels)
        means, bases = kernels.levelled_means(
            *self.matrix, self.scales, pairs, weights, levels.astype(np.int32)
        )
        logs = _safe_log(means)
        logs += bases
        return logs

    def _means(self, pairs: np.ndarray, weights: np.ndarray) -> np.ndarray:
        means = kernels.dense_means if self.is_dense else kernels.sparse_means
        return means(*self.matrix, self.scales, pairs, weights)

    def _own_shift(self, pairs: np.ndarray, later: np.ndarray) -> np.ndarray:
        if self.is_dense:
            risks = kernels.dense_risks(*self.matrix, self.scales, pairs, later, self.beta)
        else:
            risks = kernels.sparse_risks(*self.matrix, self.scales, pairs, later, self.beta, self.payments)
        return held(risks)

    def _check(self, errors: np.ndarray) -> None:
        """Find suspect pairs quickly, and let the exact reader's rules judge them and word the refusal."""
        is_suspect = ~(errors <= float(ROW_SUM_TOLERANCE)) | ~np.isfinite(self.rewards)
        if self.stage.by_outcome:
            data, _, firsts, lasts = self.matrix
            is_bad = (data != 0) & ~np.isfinite(self.payments)
            is_suspect |= kernels.sparse_totals(is_bad.astype(float), firsts, lasts) > 0
        for pair in np.flatnonzero(is_suspect):
            _, probabilities, rewards = self.stage.outcomes(int(pair))
            with naming(f"state {self.stage.states[pair]}, action {self.stage.actions[pair]}"):
                distribution(list(probabilities))
                for reward in rewards:
                    number(reward, "a reward")


def held(risks: Any) -> Any:
    """Refuse what `kernels.risk` could not compute."""
    if np.isnan(risks).any():
        raise LimitError(f"a value rests on a probability past the float engine's limit of 1e-300; {_ADVICE}")
    return risks


def _safe_log(means: np.ndarray) -> np.ndarray:
    """In place, with NaN for a mean that underflow may have spoilt."""
    if not means.min() >= kernels.SMALLEST_SUM:
        means[means < kernels.SMALLEST_SUM] = np.nan
    return np.log(means, out=means)


def _floats(array: np.ndarray) -> np.ndarray:
    try:
        return np.ascontiguousarray(array, dtype=float)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"the float engine needs numbers that fit a float: {error}") from None


def _compressed(stage: Stage, rewards: np.ndarray) -> tuple[tuple, np.ndarray]:
    """Probabilities, next states and each pair's first and last entry; and the entries' payments."""
    matrix: Any = stage.matrix
    if isinstance(matrix, np.ndarray):
        from scipy.sparse import csr_array

        dense = _floats(matrix)
        matrix, rewards = csr_array(dense), rewards[dense != 0]
    bounds = _unsigned(matrix.indptr)
    arrays = _floats(matrix.data), _unsigned(matrix.indices), bounds[stage.rows], bounds[stage.rows + 1]
    return arrays, rewards if stage.by_outcome else _NO_PAYMENTS


def _unsigned(indices: np.ndarray) -> np.ndarray:
    if len(indices) and indices.max() >= 2**32:
        raise LimitError("the matrix is past the float engine's limit of 2**32 transitions")
    return indices.astype(np.uint32)
