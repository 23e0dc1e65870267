"""The float solver's loops. They share a file because numba's cache ignores edits to a callee elsewhere.

Indices are unsigned, which spares numba a test for negative ones at each access.
"""

import math

import numpy as np
from numba import njit, uintp

NEGLIGIBLE_SPAN = 1e-17
"""Below this value of |beta| times the range of outcomes, the entropic risk rounds to the mean."""
SMALL_SPAN = 1.0
"""Up to here exp(beta x) is near 1, and only expm1 and log1p keep the digits that matter."""
SMALLEST_SUM = 1e-300
"""A smaller sum of exponentials may have lost terms or digits to underflow."""

_compiled = njit(cache=True, nogil=True, error_model="numpy")
# Sums may be reordered, for vector instructions. NaN and infinity keep their meaning.
_vectorised = njit(cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "contract"})


@_vectorised
def dense_totals(matrix: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Each row's sum, or NaN if it has a negative entry."""
    totals = np.empty(len(rows))
    for pair in range(len(rows)):
        row, total, negatives = matrix[rows[pair]], 0.0, 0
        for column in range(len(row)):
            total += row[column]
            negatives += row[column] < 0
        totals[pair] = np.nan if negatives else total
    return totals


@_compiled
def sparse_totals(data: np.ndarray, firsts: np.ndarray, lasts: np.ndarray) -> np.ndarray:
    totals = np.empty(len(firsts))
    for pair in range(len(firsts)):
        total, lowest = 0.0, 0.0
        for entry in range(firsts[pair], lasts[pair]):
            total += data[entry]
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


@_vectorised
def dense_means(
    matrix: np.ndarray, rows: np.ndarray, scales: np.ndarray, pairs: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    means = np.empty(len(pairs))
    for position in range(len(pairs)):
        row, total = matrix[rows[pairs[position]]], 0.0
        for column in range(len(row)):
            total += row[column] * weights[column]
        means[position] = total * scales[pairs[position]]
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
        pair, total = pairs[position], 0.0
        for entry in range(firsts[pair], lasts[pair]):
            total += data[entry] * weights[targets[entry]]
        means[position] = total * scales[pair]
    return means


@_compiled
def risk(probabilities: np.ndarray, outcomes: np.ndarray, scale: float, beta: float) -> float:
    """One distribution's entropic risk, shifted over its own support. NaN if floats cannot hold it."""
    low, high = math.inf, -math.inf
    for index in range(len(outcomes)):
        if probabilities[index] > 0:
            low, high = min(low, outcomes[index]), max(high, outcomes[index])
    shift, span, total = (high if beta > 0 else low), abs(beta) * (high - low), 0.0
    for index in range(len(outcomes)):
        if probabilities[index] > 0:
            term = outcomes[index] - shift
            if span > SMALL_SPAN:
                term = math.exp(beta * term)
            elif span > NEGLIGIBLE_SPAN:
                term = math.expm1(beta * term)
            total += probabilities[index] * term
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
    clock: float,
    due: np.ndarray,
    values: np.ndarray,
    policy: np.ndarray,
) -> bool:
    """Take each state's first best pair, and note when the others could catch up. False if one is not finite."""
    previous, best, action, is_finite = len(values), 0.0, 0, True
    for position in range(len(pairs)):
        pair = pairs[position]
        state, q_value = states[pair], rewards[pair] + risks[position]
        risks[position] = q_value
        is_finite &= abs(q_value) < math.inf
        is_better = (np.intp(state) != previous) | (q_value > best)
        best, action = (q_value if is_better else best), (actions[pair] if is_better else action)
        previous, values[state], policy[state] = np.intp(state), best, action
    for position in range(len(pairs)):
        pair = pairs[position]
        due[pair] = clock + (values[states[pair]] - risks[position])
    return is_finite
