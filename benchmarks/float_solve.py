"""The float solver against QuantEcon's risk-neutral backward induction, on one core.

Needs `pip install quantecon`. Our time includes checking the arrays; QuantEcon's leaves out its own checks.
Exits with 1 if any ratio is above its target.
"""

import os
import sys
import time
from functools import partial

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")

import warnings

import numpy as np
from quantecon.markov import DiscreteDP, backward_induction
from scipy import sparse

from rsverify.planning.floats.solution import solve_float

HORIZON = 100
BETAS = (-50, -1, 0, 1e-6, 1, 50)
REPEATS = 7


def dense_random(generator, *, tied=False, states=500, actions=10):
    transitions = generator.dirichlet(np.ones(states), (states, 1 if tied else actions))
    rewards = generator.random(transitions.shape[:2])
    copies = actions if tied else 1
    return transitions.repeat(copies, axis=1), rewards.repeat(copies, axis=1)


def sparse_random(generator, *, states=10_000, actions=4, successors=5):
    targets = generator.integers(states, size=(states * actions, successors))
    probabilities = generator.dirichlet(np.ones(successors), states * actions)
    return _matrix(probabilities, targets, states), generator.random(states * actions)


def sparse_grid(_generator, *, side=100):
    """A slippery grid whose reward rises towards one corner. Its values drift far apart."""
    row, column = np.divmod(np.arange(side**2), side)
    moves = ((0, 1), (1, 0), (0, -1), (-1, 0), (0, 0))
    targets = np.stack(
        [(row + r).clip(0, side - 1) * side + (column + c).clip(0, side - 1) for r, c in moves], 1
    )
    probabilities = np.tile(0.05 + 0.75 * np.eye(4, 5), (side**2, 1))
    return _matrix(probabilities, targets.repeat(4, axis=0), side**2), ((row + column) / (2 * side)).repeat(4)


def _matrix(probabilities, targets, states):
    rows = np.arange(len(targets)).repeat(targets.shape[1])
    return sparse.csr_matrix((probabilities.ravel(), (rows, targets.ravel())), shape=(len(targets), states))


def quantecon_model(transitions, rewards):
    pairs = ()
    if sparse.issparse(transitions):
        pairs = np.divmod(np.arange(len(rewards)), len(rewards) // transitions.shape[1])
    with warnings.catch_warnings(action="ignore"):  # It warns that a discount of 1 needs a finite horizon.
        return DiscreteDP(rewards, transitions, 1, *pairs)


def best_seconds(jobs):
    """The least CPU time of each job, taken in turns so that all meet the same load."""
    best = [float("inf")] * len(jobs)
    for _ in range(REPEATS + 1):
        for position, job in enumerate(jobs):
            began = time.process_time()
            job()
            best[position] = min(best[position], time.process_time() - began)
    return best


def main():
    cases = [
        ("dense random, S=500, A=10", dense_random, 1.2),
        ("dense, all actions tied", partial(dense_random, tied=True), 1.2),
        ("sparse random, S=1e4, A=4", sparse_random, 1.5),
        ("sparse 100 x 100 grid, A=4", sparse_grid, 1.5),
        ("sparse random, S=1e4, A=2", partial(sparse_random, actions=2, successors=3), 1.5),
    ]
    print(f"Time as a multiple of QuantEcon's, H={HORIZON}")
    print(f"{'':28}{'QuantEcon':>10}" + "".join(f"{f'beta={beta:g}':>12}" for beta in BETAS) + "  target")
    all_met = True
    for name, make, target in cases:
        arrays = make(np.random.default_rng(0))
        theirs = partial(backward_induction, quantecon_model(*arrays), HORIZON)
        ours = partial(solve_float, arrays, layout="SAS", horizon=HORIZON)
        np.testing.assert_allclose(ours(0).values, theirs()[0], rtol=0, atol=1e-11)
        baseline, *seconds = best_seconds([theirs, *(partial(ours, beta) for beta in BETAS)])
        ratios = "".join(f"{taken / baseline:12.2f}" for taken in seconds)
        print(f"{name:28}{1000 * baseline:7.1f} ms{ratios}{target:8}")
        all_met &= max(seconds) <= target * baseline
    return 0 if all_met else 1


if __name__ == "__main__":
    sys.exit(main())
