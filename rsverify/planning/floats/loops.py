"""The float solver's loops. They share a file because numba's cache ignores edits to a callee elsewhere.

Indices are unsigned, which spares numba a test for negative ones at each access.
"""

import math
from typing import Any

import numpy as np
from numba import njit, uintp

from rsverify.arithmetic.compiling import compiled

NEGLIGIBLE_SPAN = 1e-17
"""Below this value of |beta| times the range of outcomes, the entropic risk rounds to the mean."""
SMALL_SPAN = 1.0
"""Up to here exp(beta x) is near 1, and only expm1 and log1p keep the digits that matter."""
SMALLEST_SUM = 1e-300
"""A smaller sum of exponentials may have lost terms or digits to underflow."""
LEVEL = 256.0
"""Exponents too far apart for one shift are split into a multiple of this and a remainder."""
# By difference in level, from -3 to 3. NaN sends a pair with outcomes that far apart to its own shift.
_LEVEL_FACTORS = np.array([math.nan, *np.exp(LEVEL * np.arange(-2, 3)), math.nan])

# A plain sum of a long row errs the same way at every step. So short blocks are summed plainly, for speed,
# and the blocks with compensation. A dense block is shared among the lanes of vector instructions.
SPARSE_BLOCK, _DENSE_BLOCK = 16, 256

_compiled = compiled(fastmath=False)
_inlined: Any = njit(forceinline=True, error_model="numpy", fastmath=False)
# Sums may be reordered, for vector instructions. NaN and infinity keep their meaning.
_vectorised = compiled(fastmath={"reassoc", "contract"})


@_compiled
def _add(total: float, excess: float, term: float) -> tuple[float, float]:
    """One step of Kahan's summation."""
    corrected = term - excess
    result = total + corrected
    return result, (result - total) - corrected


@_vectorised
def _block_dot(row: np.ndarray, weights: np.ndarray, first: int, last: int) -> float:
    total = 0.0
    for column in range(uintp(first), uintp(last)):
        total += row[column] * weights[column]
    return total


@_vectorised
def _four_block_dots(rows: tuple, weights: np.ndarray, first: int, last: int) -> tuple:
    one = two = three = four = 0.0
    for column in range(uintp(first), uintp(last)):
        one += rows[0][column] * weights[column]
        two += rows[1][column] * weights[column]
        three += rows[2][column] * weights[column]
        four += rows[3][column] * weights[column]
    return one, two, three, four


@_compiled
def _dense_dot(row: np.ndarray, weights: np.ndarray) -> float:
    total, excess = 0.0, 0.0
    for first in range(0, len(row), _DENSE_BLOCK):
        total, excess = _add(
            total, excess, _block_dot(row, weights, first, min(first + _DENSE_BLOCK, len(row)))
        )
    return total


@_inlined
def _short_dot(data: np.ndarray, targets: np.ndarray, first: int, last: int, weights: np.ndarray) -> float:
    entry, total = uintp(first), 0.0
    # Unlike a range, this loop is not unrolled, which costs more than it saves on a few entries.
    while entry < uintp(last):
        total += data[entry] * weights[targets[entry]]
        entry += uintp(1)
    return total


@_inlined
def _sparse_dot(data: np.ndarray, targets: np.ndarray, first: int, last: int, weights: np.ndarray) -> float:
    if last - first <= SPARSE_BLOCK:
        return _short_dot(data, targets, first, last, weights)
    total, excess = 0.0, 0.0
    for begin in range(first, last, SPARSE_BLOCK):
        block = _short_dot(data, targets, begin, min(begin + SPARSE_BLOCK, last), weights)
        total, excess = _add(total, excess, block)
    return total


@_compiled
def dense_totals(matrix: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Each row's sum, or NaN if it has a negative entry."""
    totals, ones = np.empty(len(rows)), np.ones(matrix.shape[1])
    for pair in range(len(rows)):
        row, negatives = matrix[rows[pair]], 0
        for column in range(len(row)):
            negatives += row[column] < 0
        totals[pair] = np.nan if negatives else _dense_dot(row, ones)
    return totals


@_compiled
def sparse_totals(data: np.ndarray, firsts: np.ndarray, lasts: np.ndarray) -> np.ndarray:
    totals = np.empty(len(firsts))
    for pair in range(len(firsts)):
        total, excess, lowest = 0.0, 0.0, 0.0
        for entry in range(firsts[pair], lasts[pair]):
            total, excess = _add(total, excess, data[entry])
            lowest = min(lowest, data[entry])
        totals[pair] = np.nan if lowest < 0 else total
    return totals


@_compiled
def due_pairs(due: np.ndarray, clock: float, pairs: np.ndarray) -> int:
    """List the pairs that could be best by now, and count them."""
    count = 0
    for pair in range(len(due)):
        pairs[uintp(count)] = pair
        count += due[pair] <= clock
    return count


@_compiled
def dense_means(
    matrix: np.ndarray, rows: np.ndarray, scales: np.ndarray, pairs: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """Four rows at a time, since one row alone waits on memory. The last row fills a short group."""
    means, last = np.empty(len(pairs)), len(pairs) - 1
    group, totals, excesses = np.empty(4, np.intp), np.empty(4), np.empty(4)
    for leader in range(0, len(pairs), 4):
        for at in range(4):
            group[at], totals[at], excesses[at] = rows[pairs[min(leader + at, last)]], 0.0, 0.0
        four = matrix[group[0]], matrix[group[1]], matrix[group[2]], matrix[group[3]]
        for first in range(0, len(weights), _DENSE_BLOCK):
            blocks = _four_block_dots(four, weights, first, min(first + _DENSE_BLOCK, len(weights)))
            for at in range(4):
                totals[at], excesses[at] = _add(totals[at], excesses[at], blocks[at])
        for at in range(min(4, len(pairs) - leader)):
            means[leader + at] = totals[at] * scales[pairs[leader + at]]
    return means


@_compiled
def sparse_means(
    data: np.ndarray,
    targets: np.ndarray,
    firsts: np.ndarray,
    lasts: np.ndarray,
    scales: np.ndarray,
    pairs: np.ndarray,
    weights: np.ndarray,
) -> np.ndarray:
    means = np.empty(len(pairs))
    for position in range(len(pairs)):
        pair = pairs[position]
        means[position] = _sparse_dot(data, targets, firsts[pair], lasts[pair], weights) * scales[pair]
    return means


@_compiled
def levelled_means(
    data: np.ndarray,
    targets: np.ndarray,
    firsts: np.ndarray,
    lasts: np.ndarray,
    scales: np.ndarray,
    pairs: np.ndarray,
    weights: np.ndarray,
    levels: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Means of weights * exp(LEVEL * levels), each as a mean and the log of a factor taken out of it."""
    means, bases = np.empty(len(pairs)), np.empty(len(pairs))
    for position in range(len(pairs)):
        pair = pairs[position]
        first = firsts[pair]
        base, total = levels[targets[first]], 0.0
        for entry in range(first, lasts[pair]):
            target = targets[entry]
            term = data[entry] * weights[target]
            if levels[target] != base:
                term *= _LEVEL_FACTORS[uintp(min(max(levels[target] - base + 3, 0), 6))]
            total += term
        means[position], bases[position] = total * scales[pair], LEVEL * base
    return means, bases


@_compiled
def risk(probabilities: np.ndarray, outcomes: np.ndarray, scale: float, beta: float) -> float:
    """One distribution's entropic risk, shifted over its own support. NaN if floats cannot hold it."""
    low, high = math.inf, -math.inf
    for index in range(len(outcomes)):
        if probabilities[index] > 0:
            low, high = min(low, outcomes[index]), max(high, outcomes[index])
    shift, span = (high if beta > 0 else low), abs(beta) * (high - low)
    total, excess = 0.0, 0.0
    for index in range(len(outcomes)):
        if probabilities[index] > 0:
            term = outcomes[index] - shift
            if span > SMALL_SPAN:
                term = math.exp(beta * term)
            elif span > NEGLIGIBLE_SPAN:
                term = math.expm1(beta * term)
            total, excess = _add(total, excess, probabilities[index] * term)
    if span > SMALL_SPAN:
        return shift + math.log(total * scale) / beta if total >= SMALLEST_SUM else math.nan
    return shift + (math.log1p(total * scale) / beta if span > NEGLIGIBLE_SPAN else total * scale)


@_compiled
def dense_risks(
    matrix: np.ndarray,
    rows: np.ndarray,
    scales: np.ndarray,
    pairs: np.ndarray,
    values: np.ndarray,
    beta: float,
) -> np.ndarray:
    risks = np.empty(len(pairs))
    for position, pair in enumerate(pairs):
        risks[position] = risk(matrix[rows[pair]], values, scales[pair], beta)
    return risks


@_compiled
def sparse_risks(
    data: np.ndarray,
    targets: np.ndarray,
    firsts: np.ndarray,
    lasts: np.ndarray,
    scales: np.ndarray,
    pairs: np.ndarray,
    values: np.ndarray,
    beta: float,
    payments: np.ndarray,
) -> np.ndarray:
    """The risk of the next value plus the outcome's payment, if there are any `payments`."""
    risks, outcomes = np.empty(len(pairs)), np.empty(len(values))
    for position, pair in enumerate(pairs):
        first, last = firsts[pair], lasts[pair]
        if last - first > len(outcomes):
            outcomes = np.empty(last - first)
        for entry in range(first, last):
            outcomes[entry - first] = values[targets[entry]] + (payments[entry] if len(payments) else 0.0)
        risks[position] = risk(data[first:last], outcomes[: last - first], scales[pair], beta)
    return risks


@_compiled
def choose(
    risks: np.ndarray,
    pairs: np.ndarray,
    rewards: np.ndarray,
    states: np.ndarray,
    actions: np.ndarray,
    values: np.ndarray,
    policy: np.ndarray,
) -> None:
    """Take each state's first best pair."""
    state, best, chosen = states[pairs[0]], -math.inf, pairs[0]
    for position in range(len(pairs)):
        pair = pairs[position]
        q_value = rewards[pair] + risks[position]
        if states[pair] != state:
            values[state], policy[state] = best, actions[chosen]
            state, best, chosen = states[pair], q_value, pair
        else:
            chosen, best = (pair if q_value > best else chosen), max(best, q_value)
    values[state], policy[state] = best, actions[chosen]


@_compiled
def postpone(
    risks: np.ndarray,
    pairs: np.ndarray,
    rewards: np.ndarray,
    states: np.ndarray,
    values: np.ndarray,
    clock: float,
    due: np.ndarray,
) -> None:
    """Note when each pair could catch up with its state's best, which is itself due at once."""
    for position in range(len(pairs)):
        pair = pairs[position]
        due[pair] = clock + (values[states[pair]] - (rewards[pair] + risks[position]))


@_compiled
def half_exponents(
    targets: np.ndarray,
    firsts: np.ndarray,
    lasts: np.ndarray,
    states: np.ndarray,
    rewards: np.ndarray,
    payments: np.ndarray,
    anchor: np.ndarray,
    beta: float,
) -> np.ndarray:
    """For each entry, beta / 2 times its reward plus the rise in `anchor` along it."""
    halves = np.zeros(len(targets))
    for pair in range(len(firsts)):
        own, entry = anchor[states[pair]], uintp(firsts[pair])
        while entry < lasts[pair]:
            reward = rewards[pair] + payments[entry] if len(payments) else rewards[pair]
            halves[entry] = 0.5 * beta * ((anchor[targets[entry]] - own) + reward)
            entry += uintp(1)
    return halves


@_compiled
def weigh(
    data: np.ndarray,
    firsts: np.ndarray,
    lasts: np.ndarray,
    scales: np.ndarray,
    roots: np.ndarray,
    expm1s: np.ndarray,
) -> np.ndarray:
    """Turn `roots` into the weights p root**2, and return each pair's sum of weights less 1.

    `expm1s`, if there are any, are root**2 - 1 to full precision, and serve where they are small.
    """
    offsets = np.empty(len(firsts))
    for pair in range(len(firsts)):
        total, excess, scale = 0.0, 0.0, scales[pair]
        for entry in range(uintp(firsts[pair]), uintp(lasts[pair])):
            chance = data[entry] * scale
            if len(expm1s) and abs(expm1s[entry]) < 0.5:
                term = chance * expm1s[entry]
                weight = chance + term
            else:
                weight = chance * roots[entry] * roots[entry] if chance else 0.0
                term = weight - chance
            total, excess = _add(total, excess, term)
            roots[entry] = weight
        offsets[pair] = total
    return offsets


@_compiled
def advance(
    weights: np.ndarray,
    targets: np.ndarray,
    firsts: np.ndarray,
    lasts: np.ndarray,
    offsets: np.ndarray,
    has_long_rows: bool,
    ends: np.ndarray,
    actions: np.ndarray,
    sign: float,
    later: np.ndarray,
    exponentials: np.ndarray,
    policy: np.ndarray,
) -> np.ndarray:
    """Each state's growth, the first best offset + weights . later; `exponentials` get 1 + growth.

    Only a pair that is far from best can overflow, and its NaN loses every comparison.
    """
    growth, pair = np.empty(len(ends)), uintp(0)
    for state in range(len(ends)):
        best, chosen, end = -math.inf, pair, uintp(ends[state])
        while pair < end:
            # The compiler lifts this test out of the loops, as it cannot a test of each row's length.
            if has_long_rows:
                total = _sparse_dot(weights, targets, firsts[pair], lasts[pair], later)
            else:
                total = _short_dot(weights, targets, firsts[pair], lasts[pair], later)
            score = sign * (offsets[pair] + total)
            chosen, best = (pair if score > best else chosen), (score if score > best else best)
            pair += uintp(1)
        growth[state], exponentials[state], policy[state] = sign * best, 1 + sign * best, actions[chosen]
    return growth


@_compiled
def restore(logs: np.ndarray, growth: np.ndarray, anchor: np.ndarray, shift: float, beta: float) -> None:
    """Turn log(1 + growth) into values, putting back what that sum rounded off: log1p is slower."""
    for state in range(len(logs)):
        rounded = 1 + growth[state]
        log1p = logs[state] + (growth[state] - (rounded - 1)) / rounded
        logs[state] = anchor[state] + (shift + log1p / beta)
