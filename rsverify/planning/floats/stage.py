"""A stage's numbers, checked and put in the form that the float solver's loops take."""

from functools import cached_property
from typing import Any

import numpy as np

from rsverify.errors import InputError, LimitError
from rsverify.mdp.layout import Stage
from rsverify.mdp.limits import naming
from rsverify.mdp.numbers import ROW_SUM_TOLERANCE, distribution, number
from rsverify.planning.floats import loops

_NO_PAYMENTS = np.empty(0)


class FloatStage:
    """`matrix` holds a kernel's leading arguments; `scales` make each pair's probabilities sum to 1."""

    def __init__(self, stage: Stage) -> None:
        self.states, self.actions = stage.states.astype(np.uint32), stage.actions
        self.by_outcome = stage.by_outcome
        self.is_dense = isinstance(stage.matrix, np.ndarray) and not stage.by_outcome
        rewards = _floats(stage.rewards)
        self.rewards = np.zeros(len(stage.rows)) if stage.by_outcome else rewards
        if self.is_dense:
            self.matrix: Any = _floats(stage.matrix), stage.rows
            totals = loops.dense_totals(*self.matrix)
        else:
            self.matrix, self.payments = _compressed(stage, rewards)
            totals = loops.sparse_totals(self.matrix[0], *self.matrix[2:])
        errors = np.abs(totals - 1)
        self._check(stage, errors)
        self.sum_error = float(errors.max())
        self.scales = 1 / totals

    @cached_property
    def lengths(self) -> np.ndarray:
        """Each pair's number of entries, in a sparse stage."""
        _, _, firsts, lasts = self.matrix
        return lasts - firsts

    @cached_property
    def ends(self) -> np.ndarray:
        """Where each state's pairs end."""
        return np.bincount(self.states).cumsum().astype(np.uint32)

    def _check(self, stage: Stage, errors: np.ndarray) -> None:
        """Find suspect pairs quickly, and let the exact reader's rules judge them and word the refusal."""
        is_suspect = ~(errors <= float(ROW_SUM_TOLERANCE)) | ~np.isfinite(self.rewards)
        if stage.by_outcome:
            data, _, firsts, lasts = self.matrix
            is_bad = (data != 0) & ~np.isfinite(self.payments)
            is_suspect |= loops.sparse_totals(is_bad.astype(float), firsts, lasts) > 0
        for pair in np.flatnonzero(is_suspect):
            _, probabilities, rewards = stage.outcomes(int(pair))
            with naming(f"state {stage.states[pair]}, action {stage.actions[pair]}"):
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
