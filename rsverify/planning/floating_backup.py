"""The entropic Bellman backup of one stage, in floats.

Two things make it about as cheap as a risk-neutral one. The next values are shifted and exponentiated once,
so each pair costs a dot product. And most pairs are skipped: the entropic risk is monotone and commutes with
adding a constant, so from one step to the one before, an action gains on the best by at most the range of the
change in next values. A clock adds up those ranges; an action is due again when they could have closed its gap.
"""

from typing import Any

import numpy as np

from rsverify.errors import InputError, LimitError
from rsverify.mdp.layout import Stage
from rsverify.mdp.limits import naming
from rsverify.mdp.numbers import ROW_SUM_TOLERANCE, distribution, number
from rsverify.planning import floating_kernels as kernels

_ROUNDING = 16 * np.finfo(float).eps
_NO_PAYMENTS = np.empty(0)


class Backup:
    """Checks a stage's numbers, then backs values up through it, step after step."""

    def __init__(self, stage: Stage, beta: float) -> None:
        self.stage, self.beta = stage, beta
        self.states = stage.states.astype(np.uint32)
        self.is_dense = isinstance(stage.matrix, np.ndarray) and not stage.by_outcome
        rewards = _floats(stage.rewards)
        self.rewards = np.zeros(len(stage.rows)) if stage.by_outcome else rewards
        if self.is_dense:
            self.matrix: tuple = _floats(stage.matrix), stage.rows
            totals = kernels.dense_totals(*self.matrix)
        else:
            self.matrix, self.payments = _compressed(stage, rewards)
            totals = kernels.sparse_totals(self.matrix[0], *self.matrix[2:])
        errors = np.abs(totals - 1)
        self._check(errors)
        self.sum_error = float(errors.max())
        self.scales = 1 / totals
        self.pairs = np.empty(len(totals), np.uint32)
        self.due = np.zeros(len(totals))
        self.clock = 0.0
        self.last_values: np.ndarray | None = None

    def __call__(self, later: np.ndarray, values: np.ndarray, policy: np.ndarray) -> None:
        """Fill `values` and `policy`, given the `later` values."""
        low, high = later.min(), later.max()
        if self.last_values is not None:
            change = later - self.last_values
            self.clock += change.max() - change.min() + _ROUNDING * max(-low, high, self.clock)
        self.last_values = later
        pairs = self.pairs[: kernels.due_pairs(self.due, self.clock, self.pairs)]
        risks = (
            self._own_shift(pairs, later)
            if self.stage.by_outcome
            else self._one_shift(pairs, later, low, high)
        )
        choices = pairs, self.rewards, self.states, self.stage.actions
        if not (
            kernels.choose(risks, *choices, self.clock, self.due, values, policy) and self.clock < np.inf
        ):
            raise LimitError(
                "a value overflows, or rests on a probability below 1e-300, which is past the limit of the "
                "float engine; use the certified solver"
            )

    def _one_shift(self, pairs: np.ndarray, later: np.ndarray, low: float, high: float) -> np.ndarray:
        shift, span = (high if self.beta > 0 else low), abs(self.beta) * (high - low)
        if low == high:
            return np.full(len(pairs), shift)
        if span <= kernels.NEGLIGIBLE_SPAN:
            return self._means(pairs, later - shift) + shift
        if span <= kernels.SMALL_SPAN:
            risks = np.log1p(self._means(pairs, np.expm1(self.beta * (later - shift))))
            return risks / self.beta + shift
        means = self._means(pairs, np.exp(self.beta * (later - shift)))
        risks = np.log(means) / self.beta + shift
        lost = np.flatnonzero(means < kernels.SMALLEST_SUM)
        if len(lost):
            risks[lost] = self._own_shift(pairs[lost], later)
        return risks

    def _means(self, pairs: np.ndarray, weights: np.ndarray) -> np.ndarray:
        means = kernels.dense_means if self.is_dense else kernels.sparse_means
        return means(*self.matrix, self.scales, pairs, weights)

    def _own_shift(self, pairs: np.ndarray, later: np.ndarray) -> np.ndarray:
        if self.is_dense:
            return kernels.dense_risks(*self.matrix, self.scales, pairs, later, self.beta)
        return kernels.sparse_risks(*self.matrix, self.scales, pairs, later, self.beta, self.payments)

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
