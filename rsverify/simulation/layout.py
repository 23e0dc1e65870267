"""An MDP at one beta as flat float arrays, laid out for the kernel.

Values are held as X = (exp(beta V) - kappa) / beta, where kappa is 0 if beta H < -1 and 1 otherwise. X grows
with V for both signs of beta, and a step with reward r is affine in it: X -> gain X + lift, where
gain = exp(beta r) and lift = kappa (gain - 1) / beta. All its terms have one sign, so nothing cancels.

LANES neighbouring states at one step form a *group*, and a group with one action is a *block*. A *slot* is
the place of a (step, state) and an *entry* that of a (step, state, action). A block has a *column* for each
next state that one of its entries can reach; a column holds one *cell* for each lane.
"""

import math
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from rsverify.errors import LimitError
from rsverify.mdp.model import MDP, Table

LANES = 8
MAX_CELLS = 50_000_000


@dataclass(frozen=True)
class Scale:
    """The map between values and X. It stays accurate for a beta as small as 0."""

    beta: float
    kappa: float

    def encode(self, value: Any) -> Any:
        exponent = self.beta * np.asarray(value, float)
        return value * _secant_slope(np.expm1, exponent) if self.kappa else np.exp(exponent) / self.beta

    def decode(self, x: Any) -> Any:
        product = self.beta * np.asarray(x, float)
        return x * _secant_slope(np.log1p, product) if self.kappa else np.log(product) / self.beta

    def difference(self, higher: Any, lower: Any) -> Any:
        """decode(higher) - decode(lower), without the cancellation."""
        ratio = (higher - lower) / (self.beta * (lower if self.beta > 0 else higher) + self.kappa)
        return ratio * _secant_slope(np.log1p, abs(self.beta) * np.asarray(ratio))


def _secant_slope(function: np.ufunc, x: np.ndarray) -> np.ndarray:
    rise = function(x)
    # A division under a mask is several times slower.
    with np.errstate(invalid="ignore"):
        slope = np.asarray(rise / x)
    slope[x == 0] = 1
    return slope


class Model(NamedTuple):
    horizon: int
    actions: int
    groups: int
    """Groups in one step."""
    search_stride: int
    """The first stride of a binary search through the longest row of outcomes."""
    rewards_vary: bool
    """Whether some entry's reward depends on its outcome."""
    # By block, with one more to end the last.
    first_column: np.ndarray
    # By column.
    column_slot: np.ndarray
    # By cell: probability times gain.
    mass: np.ndarray
    # By entry. The mean lift is -inf where there is no such state or action.
    first_outcome: np.ndarray
    mean_lift: np.ndarray
    # By outcome. `below` is the probability of the earlier outcomes in the row.
    below: np.ndarray
    next_slot: np.ndarray
    cell: np.ndarray
    gain: np.ndarray
    lift: np.ndarray
    reward: np.ndarray
    # By state that an episode can start in.
    start_slot: np.ndarray
    start_probability: np.ndarray


class _Step(NamedTuple):
    row_lengths: np.ndarray
    block_widths: np.ndarray
    column_state: np.ndarray
    next_state: np.ndarray
    cell: np.ndarray
    probability: np.ndarray
    below: np.ndarray
    reward: np.ndarray


def lay_out(mdp: MDP, scale: Scale) -> Model:
    groups = math.ceil(len(mdp.states) / LANES)
    distinct = {id(table): table for table in mdp.tables}
    laid_out = {key: _lay_out_step(table, groups) for key, table in distinct.items()}
    steps = [laid_out[id(table)] for table in mdp.tables]
    cells = [LANES * len(step.column_state) for step in steps]
    size = sum(cells) + mdp.horizon * len(steps[0].row_lengths)
    if size > MAX_CELLS:
        raise LimitError(
            f"this MDP needs {size:,} cells in the fast engine, past the limit of {MAX_CELLS:,}; "
            "pass a shorter horizon"
        )
    whole = _Step(*map(np.concatenate, zip(*steps, strict=True)))
    step_of_outcome = np.repeat(np.arange(mdp.horizon), [len(step.cell) for step in steps])
    step_of_column = np.repeat(np.arange(mdp.horizon), [count // LANES for count in cells])
    entry_of_outcome = np.repeat(np.arange(len(whole.row_lengths)), whole.row_lengths)
    first_outcome, cell = _starts(whole.row_lengths), whole.cell + _starts(cells)[step_of_outcome]
    gain = np.exp(scale.beta * whole.reward)
    lift = scale.kappa * scale.encode(whole.reward)
    mass = aligned(np.zeros(sum(cells)))
    mass[cell] = whole.probability * gain
    mean_lift = np.bincount(entry_of_outcome, whole.probability * lift, len(whole.row_lengths))
    return Model(
        horizon=mdp.horizon,
        actions=len(mdp.actions),
        groups=groups,
        search_stride=(1 << (int(whole.row_lengths.max()) - 1).bit_length()) // 2,
        rewards_vary=bool((whole.reward != whole.reward[first_outcome[entry_of_outcome]]).any()),
        first_column=_starts(whole.block_widths),
        column_slot=(whole.column_state + (step_of_column + 1) * groups * LANES).astype(np.uint32),
        mass=mass,
        first_outcome=first_outcome,
        mean_lift=aligned(np.where(whole.row_lengths > 0, mean_lift, -np.inf)),
        below=whole.below,
        next_slot=(whole.next_state + (step_of_outcome + 1) * groups * LANES).astype(np.uint32),
        cell=cell.astype(np.uint32),
        gain=gain,
        lift=lift,
        reward=whole.reward,
        start_slot=np.array([state for state, _ in mdp.start], np.uint32),
        start_probability=np.array([float(probability) for _, probability in mdp.start]),
    )


def _lay_out_step(table: Table, groups: int) -> _Step:
    row_lengths, block_widths, next_state, cell, probability, below, reward = ([] for _ in range(7))
    column_state: list[int] = []
    for group, action in np.ndindex(groups, len(table[0])):
        rows = [choices[action] for choices in table[group * LANES : (group + 1) * LANES]]
        rows += [()] * (LANES - len(rows))
        keys = [_column_keys([outcome.next_state for outcome in row]) for row in rows]
        columns = {key: len(column_state) + at for at, key in enumerate(sorted(set().union(*keys)))}
        column_state += [state for state, _ in columns]
        block_widths.append(len(columns))
        for lane, row in enumerate(rows):
            row_lengths.append(len(row))
            next_state += [outcome.next_state for outcome in row]
            cell += [columns[key] * LANES + lane for key in keys[lane]]
            probability += [float(outcome.probability) for outcome in row]
            below += thresholds([outcome.probability for outcome in row])
            reward += [float(outcome.reward) for outcome in row]
    fields = row_lengths, block_widths, column_state, next_state, cell, probability, below, reward
    return _Step(*map(np.array, fields))


def _column_keys(next_states: list[int]) -> list[tuple[int, int]]:
    """Outcomes that share a next state differ in reward, so each repeat gets a column of its own."""
    seen: Counter[int] = Counter()
    keys = []
    for state in next_states:
        keys.append((state, seen[state]))
        seen[state] += 1
    return keys


def thresholds(probabilities: list[Fraction]) -> list[float]:
    """A uniform draw picks the last outcome whose threshold it reaches."""
    return [float(total) for total in accumulate(probabilities, initial=Fraction(0))][:-1]


def _starts(lengths: Any) -> np.ndarray:
    return np.concatenate([[0], np.cumsum(lengths)]).astype(np.uint32)


def aligned(values: np.ndarray) -> np.ndarray:
    """A flat copy that starts on a cache line, so that no load of LANES floats straddles two."""
    room = np.empty(values.size + LANES)
    copy = room[-room.ctypes.data // 8 % LANES :][: values.size]
    copy[:] = values.ravel()
    return copy


def by_state_and_action(entries: np.ndarray, model: Model, states: int) -> np.ndarray:
    """Turn a last axis of entries into the three axes (step, state, action)."""
    leading = (*entries.shape[:-1], model.horizon)
    blocks = entries.reshape(*leading, model.groups, model.actions, LANES)
    return blocks.swapaxes(-1, -2).reshape(*leading, -1, model.actions)[..., :states, :]
