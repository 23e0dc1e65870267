"""Bring NumPy and SciPy arrays of a stated layout into one form, without copying the large ones.

The caller's arrays may be shared with a Stage, so nothing may write to them.

Shapes are checked here. The numbers are checked by whoever reads them: `build_mdp` or the float solver.
"""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from rsverify.errors import InputError, notify

_LAYOUTS = ("SAS", "ASS", "HSAS", "HASS")


@dataclass(frozen=True, eq=False)
class Stage:
    """One step's dynamics. Its (state, action) pairs are those that exist, in ascending order."""

    matrix: Any
    """A dense or CSR matrix of probabilities, with a column for each next state."""
    rows: np.ndarray
    """Each pair's row of the matrix."""
    states: np.ndarray
    actions: np.ndarray
    rewards: np.ndarray
    """One for each pair; or, if `by_outcome`, one for each entry of `matrix.data` (or of a dense matrix)."""
    by_outcome: bool
    action_count: int

    @property
    def state_count(self) -> int:
        return int(self.matrix.shape[1])

    def outcomes(self, pair: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Next states, probabilities and rewards."""
        row = self.rows[pair]
        if isinstance(self.matrix, np.ndarray):
            targets = np.flatnonzero(self.matrix[row] != 0)
            entries: Any = row, targets
            probabilities = self.matrix[entries]
        else:
            entries = np.arange(self.matrix.indptr[row], self.matrix.indptr[row + 1])
            entries = entries[self.matrix.data[entries] != 0]
            targets, probabilities = self.matrix.indices[entries], self.matrix.data[entries]
        return (
            targets,
            probabilities,
            self.rewards[entries if self.by_outcome else np.full_like(targets, pair)],
        )


def stages(transitions: Any, rewards: Any, layout: str | None, pairs: Any = None) -> tuple[list[Stage], bool]:
    """A stage for each step, or one for them all; and whether the arrays have an axis of steps."""
    axes = _axes(layout)
    if not axes.startswith("H"):
        return [_stage(transitions, rewards, axes, pairs)], False
    steps = _by_step(transitions, "transitions")
    if not _holds_sparse(rewards) and _array(rewards, "rewards").ndim < 3 and pairs is None:
        raise InputError(
            f"the rewards have the shape {np.shape(rewards)}; with the layout {axes} they need a "
            "first axis of steps too: (H, S, A), or the shape of the transitions"
        )
    payments = _by_step(rewards, "rewards")
    if len(steps) != len(payments):
        raise InputError(f"the transitions have {len(steps)} steps, but the rewards have {len(payments)}")
    built = [_stage(step, payment, axes[1:], pairs) for step, payment in zip(steps, payments, strict=True)]
    if len({(stage.state_count, stage.action_count) for stage in built}) > 1:
        raise InputError("the steps differ in their numbers of states or actions")
    return built, True


def _axes(layout: str | None) -> str:
    axes = re.sub(r"[\s,()']", "", str(layout)).upper()
    if axes not in _LAYOUTS:
        problem = "state the arrays' layout (--layout)" if layout is None else f"{layout!r} is not a layout"
        raise InputError(
            f"{problem}: SAS for (state, action, next state) as in QuantEcon, ASS for (action, state, next "
            "state) as in pymdptoolbox, or HSAS or HASS with the step first. It is never guessed, because "
            "a transposed array can pass every check"
        )
    return axes


def _by_step(values: Any, name: str) -> list:
    steps: Any = values if _holds_sparse(values) else _array(values, name)
    if sparse.issparse(steps) or getattr(steps, "shape", None) == () or not len(steps):
        raise InputError(
            f"with a layout that begins with H, the {name} must be a sequence with one item a step"
        )
    return list(steps)


def _holds_sparse(values: Any) -> bool:
    if isinstance(values, list | tuple) or (getattr(values, "dtype", None) == np.object_ and values.ndim):
        return len(values) > 0 and _holds_sparse(values[0])
    return bool(sparse.issparse(values))


def _array(values: Any, name: str) -> np.ndarray:
    if np.ma.is_masked(values):
        raise InputError(f"the {name} have masked entries; mark a missing action with the reward -inf")
    try:
        array = np.asarray(values)
        if array.dtype == object and array.ndim == 1:  # pymdptoolbox keeps one matrix in each entry.
            array = np.array(array.tolist())
    except ValueError:
        raise InputError(f"the {name} are ragged; mark a missing action with the reward -inf") from None
    return _real(array, name)


def _real(array: Any, name: str) -> Any:
    if array.dtype.kind not in "biufO":
        raise InputError(f"the {name} have the type {array.dtype}; they must be real numbers")
    return array.astype(int) if array.dtype.kind == "b" else array


def _stacked(values: Any, name: str, axes: str) -> tuple[Any, tuple[int, ...]]:
    """A matrix with a row for each state and action, in the order of `axes`, and the shape it came in."""
    if not _holds_sparse(values):
        values = _array(values, name)
    elif not sparse.issparse(values):
        if not all(
            sparse.issparse(part) and part.shape == values[0].shape and part.ndim == 2 for part in values
        ):
            raise InputError(f"the {name} must be sparse matrices of one shape for the layout {axes}")
        return _csr(sparse.vstack([_csr(part, name) for part in values]), name), (
            len(values),
            *values[0].shape,
        )
    shape = values.shape
    if len(shape) not in (2, 3) or 0 in shape:
        raise InputError(f"the {name} have the shape {shape}, but the layout {axes} needs three axes")
    matrix = values.reshape(-1, shape[-1]) if len(shape) == 3 else values
    return (_csr(matrix, name) if sparse.issparse(matrix) else matrix), shape


def _csr(matrix: Any, name: str) -> Any:
    """Sorted and without duplicates, which add up. SciPy would otherwise do that later, and in place."""
    try:
        if matrix.format in ("csr", "csc", "bsr"):
            type(matrix)(matrix).check_format(full_check=True)
        result = sparse.csr_array(matrix)
    except ValueError as error:
        raise InputError(f"the sparse matrix of {name} is malformed: {error}") from None
    if not result.has_canonical_format:
        result = result.copy()
        result.sum_duplicates()
    return _real(result, name)


def _stage(transitions: Any, rewards: Any, axes: str, pairs: Any) -> Stage:
    matrix, shape = _stacked(transitions, "transitions", axes)
    count = shape[-1]
    rows, states, actions = _every_pair(shape, axes) if pairs is None else _listed_pairs(pairs, shape)
    action_count = int(actions.max()) + 1
    if sparse.issparse(rewards) and rewards.shape != shape:
        rewards = rewards.toarray()
    if not _holds_sparse(rewards):
        rewards = _array(rewards, "rewards")
    by_outcome = _holds_sparse(rewards) or rewards.shape == shape
    if by_outcome:
        payments, is_missing = _outcome_rewards(rewards, matrix, shape, axes)
        exists = ~is_missing[rows]
    else:
        payments = _pair_rewards(rewards, (rows, states, actions), (count, action_count), axes, shape)
        exists = payments != -np.inf
        payments = payments[exists]
    stuck = np.flatnonzero(np.bincount(states[exists], minlength=count) == 0)
    if len(stuck):
        raise InputError(f"state {stuck[0]} has no action; give it one that stays there with reward 0")
    return Stage(matrix, rows[exists], states[exists], actions[exists], payments, by_outcome, action_count)


def _every_pair(shape: tuple[int, ...], axes: str) -> tuple[np.ndarray, ...]:
    count = shape[-1]
    if len(shape) == 3 and shape[axes.index("S")] != count:
        other = "ASS" if axes == "SAS" else "SAS"
        advice = f"; the shape fits {other}" if shape[other.index("S")] == count else ""
        raise InputError(f"the transitions have the shape {shape}, which is not ({', '.join(axes)}){advice}")
    action_count, rest = divmod(int(np.prod(shape[:-1])), count)
    if rest:
        raise InputError(
            f"the transitions have {shape[0]} rows, which is not {count} states times a number of actions; "
            "if only some pairs are listed, pass pairs=(s_indices, a_indices)"
        )
    states, actions = np.repeat(np.arange(count), action_count), np.tile(np.arange(action_count), count)
    return (states * action_count + actions if axes == "SAS" else actions * count + states), states, actions


def _listed_pairs(pairs: Any, shape: tuple[int, ...]) -> tuple[np.ndarray, ...]:
    indices = _array(pairs, "pairs")
    if len(shape) != 2 or indices.shape != (2, shape[0]) or indices.dtype.kind not in "iu":
        raise InputError("pairs must be (s_indices, a_indices): two integers for each row of a 2-D matrix")
    states, actions = indices.astype(np.intp)
    if min(states.min(), actions.min()) < 0 or states.max() >= shape[1]:
        raise InputError(f"pairs must count states and actions from 0, and there are {shape[1]} states")
    rows = np.lexsort((actions, states))
    states, actions = states[rows], actions[rows]
    repeats = np.flatnonzero((np.diff(states) == 0) & (np.diff(actions) == 0))
    if len(repeats):
        raise InputError(f"pairs lists state {states[repeats[0]]}, action {actions[repeats[0]]} twice")
    return rows, states, actions


def _pair_rewards(
    rewards: np.ndarray,
    pairs: tuple[np.ndarray, ...],
    sizes: tuple[int, int],
    axes: str,
    shape: tuple[int, ...],
) -> np.ndarray:
    rows, states, actions = pairs
    if rewards.shape == sizes:
        if axes == "ASS" and sizes[0] == sizes[1] > 1:
            notify("the rewards are square; they are read as (state, action), as pymdptoolbox has them")
        return rewards[states, actions]
    if len(shape) == 2 and rewards.shape == shape[:1]:
        return rewards[rows]
    if rewards.shape == sizes[:1]:
        return rewards[states]
    advice = "; transpose them" if rewards.shape == sizes[::-1] else ""
    raise InputError(
        f"the rewards have the shape {rewards.shape}, but must be (S, A) = {sizes}, (S,), or the shape of "
        f"the transitions, {shape}{advice}"
    )


def _outcome_rewards(rewards: Any, matrix: Any, shape: tuple[int, ...], axes: str) -> tuple[np.ndarray, ...]:
    """Rewards aligned with the matrix's entries, and which rows are marked missing by paying only -inf."""
    payments, given = _stacked(rewards, "rewards", axes)
    if given != shape:
        raise InputError(f"the rewards have the shape {given}, but the transitions have {shape}")
    is_marked = (payments == -np.inf).sum(axis=1) > 0
    if isinstance(matrix, np.ndarray):
        payments = payments.toarray() if sparse.issparse(payments) else payments
        return payments, is_marked & ~((matrix != 0) & (payments != -np.inf)).any(axis=1)
    row_of_entry = np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))
    aligned = payments[row_of_entry, matrix.indices] if matrix.nnz else np.zeros(0)
    is_marked[row_of_entry[(matrix.data != 0) & (aligned != -np.inf)]] = False
    return aligned, is_marked
