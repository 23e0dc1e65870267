"""Many backups through one sparse stage, with no exp and one log a state.

From one step to the one before, every value changes by an amount between the least and the greatest change
of the last step, since the backup is monotone and commutes with adding a constant. Take the latest values
as an anchor, and as the drift whichever of those two changes has the lesser product with beta. After n steps

    growth = exp(beta (value - anchor - n drift)) - 1

lies between 0 and exp(n |beta| (greatest - least)), however far apart the values are. So it is known
beforehand for how long a stretch of steps nothing overflows. Within it the backup is affine in the growth,
with the weights p exp(beta (reward + anchor[next state] - anchor[state] - drift)). Subtracting the 1 keeps
the digits that matter at small beta, and cancels none because the exponential is at least 1.
"""

import math
from collections.abc import Iterator

import numpy as np

from rsverify.planning.floats import loops
from rsverify.planning.floats.backup import LARGEST_VALUE, ROUNDING, Backup
from rsverify.planning.floats.stage import FloatStage

_LARGEST_EXPONENT = 650.0
"""A weight that underflows, below exp(-708), is negligible even times a growth of exp(650)."""
_SHORTEST_STRETCH, _LONGEST_STRETCH = 4, 50
"""Fewer steps do not repay the exp of each weight. Over more, the growth and its errors get large."""
_LONGEST_MEAN_ROW = 12
"""With longer rows the logs weigh little, and skipping pairs saves more."""


def back_up(stage: FloatStage, beta: float, values: np.ndarray, policy: np.ndarray) -> Iterator[None]:
    """Fill `policy` and `values`, whose last row is given, backwards. Yields after each step."""
    backup, step = Backup(stage, beta), len(policy)
    stretch_beta = _stretch_beta(stage, beta, values[-1], step)
    while step:
        step -= 1
        backup(values[step + 1], values[step], policy[step])
        yield
        while stretch_beta and (plan := _plan(values[step], values[step + 1], stretch_beta, step)):
            length, drift = plan
            step -= length
            yield from _stretch(
                stage, stretch_beta, drift, values[step:][: length + 1], policy[step:][:length]
            )


def _stretch_beta(stage: FloatStage, beta: float, later: np.ndarray, steps: int) -> float | None:
    """None if stretches do not suit the stage. A negligible beta, 0 included, gives way to another."""
    if stage.is_dense or steps <= _SHORTEST_STRETCH:
        return None
    data = stage.matrix[0]
    if not stage.by_outcome and stage.lengths.mean() > _LONGEST_MEAN_ROW:
        return None
    rewards = stage.payments[(data != 0) & np.isfinite(stage.payments)] if stage.by_outcome else stage.rewards
    largest_return = np.abs(later).max() + steps * np.abs(rewards).max()
    if largest_return >= LARGEST_VALUE or data[data < loops.SMALLEST_SUM].any():
        return None  # The single backup knows when to refuse these.
    # Too small to change a digit, too large for the growth to underflow; and scaling by it is exact.
    negligible = math.ldexp(1, -64 - math.frexp(largest_return)[1])
    return beta if abs(beta) > negligible else negligible


def _plan(anchor: np.ndarray, later: np.ndarray, beta: float, steps: int) -> tuple[int, float] | None:
    """How many of the `steps` a stretch can take from this anchor, and its drift; None if too few."""
    changes = anchor - later
    least, greatest = changes.min(), changes.max()
    rounding = ROUNDING * max(np.abs(anchor).max(), np.abs(later).max())
    # Errors in the changes move the exponent too, and it must stay above -1.
    rate = abs(beta) * max((greatest - least) / _LARGEST_EXPONENT, rounding)
    length = int(min(steps, _LONGEST_STRETCH, 1 / rate))
    return (length, least if beta > 0 else greatest) if length >= _SHORTEST_STRETCH else None


def _stretch(
    stage: FloatStage, beta: float, drift: float, values: np.ndarray, policy: np.ndarray
) -> Iterator[None]:
    anchor, growth = values[-1], np.zeros_like(values[-1])
    weights, offsets = _affine_form(stage, beta, anchor, drift)
    has_long_rows, ends = bool(stage.lengths.max() > loops.SPARSE_BLOCK), stage.ends
    form = weights, *stage.matrix[1:], offsets, has_long_rows, ends, stage.actions, math.copysign(1, beta)
    for count, (row, choices) in enumerate(zip(values[-2::-1], policy[::-1], strict=True), 1):
        growth = loops.advance(*form, growth, row, choices)
        np.log(row, out=row)
        loops.restore(row, growth, anchor, count * drift, beta)
        yield


def _affine_form(
    stage: FloatStage, beta: float, anchor: np.ndarray, drift: float
) -> tuple[np.ndarray, np.ndarray]:
    """Each entry's weight, and by how much each pair's weights sum to more than 1."""
    data, targets, firsts, lasts = stage.matrix
    # Halved, since the whole exponential may overflow where its product with a rare outcome's p does not.
    halves = loops.half_exponents(
        targets, firsts, lasts, stage.states, stage.rewards - drift, stage.payments, anchor, beta
    )
    expm1s = np.expm1(2 * halves) if abs(beta) * np.ptp(anchor) <= loops.SMALL_SPAN else np.empty(0)
    weights = np.exp(halves, out=halves)
    return weights, loops.weigh(data, firsts, lasts, stage.scales, weights, expm1s)
