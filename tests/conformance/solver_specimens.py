"""Right and faulty solvers, sharing no code with rsverify."""

import mpmath
import numpy as np


def solver(backup, *, choose=lambda q: q.max(1), steps=lambda H: reversed(range(H))):
    def solve(P, R, beta):
        V = np.zeros((len(R) + 1, R.shape[1]))
        for h in steps(len(R)):
            V[h] = choose(R[h] + backup(P[h], V[h + 1], beta))
        return V

    return solve


def naive(P, V, beta):
    return np.log(P @ np.exp(beta * V)) / beta


def global_shift(P, V, beta):
    shift = V.max() if beta > 0 else V.min()
    return shift + naive(P, V - shift, beta)


def row_shift(P, V, beta):
    exponents = np.where(P > 0, beta * V, -np.inf)
    shift = exponents.max(-1)
    return (shift + np.log((P * np.exp(exponents - shift[..., None])).sum(-1))) / beta


def near_zero(P, V, beta):
    exponents = np.where(P > 0, beta * V, -np.inf)
    shift = exponents.max(-1)
    return (shift + np.log1p((P * np.expm1(exponents - shift[..., None])).sum(-1))) / beta


def stable(P, V, beta):
    return (near_zero if abs(beta) * np.ptp(V) <= 1 else row_shift)(P, V, beta)


def in_mpmath(P, V, beta):
    with mpmath.workdps(40):
        powers = [mpmath.exp(mpmath.mpf(beta) * v) for v in V]
        return np.array(
            [[float(mpmath.log(mpmath.fdot(row, powers)) / beta) for row in rows] for rows in P.tolist()]
        )


def small_or(large):
    return lambda P, V, beta: (near_zero if abs(beta) * np.ptp(V) <= 1 else large)(P, V, beta)


right = solver(stable)
CORRECT_SOLVERS = {
    "expm1 near 0, else a shift for each row": right,
    "the same without the terminal row": lambda P, R, beta: right(P, R, beta)[:-1].tolist(),
    "mpmath": solver(in_mpmath),
}
FAULTY_SOLVERS = {
    "overflow": solver(small_or(naive)),
    "shift taken from an impossible outcome": solver(small_or(global_shift)),
    "underflow patched with 1e-300": solver(lambda P, V, beta: stable(P + 1e-300, V, beta)),
    "cancellation at tiny beta": solver(row_shift),
    "log1p at every beta": solver(near_zero),
    "the mean below beta = 1e-4": solver(lambda P, V, b: P @ V if abs(b) < 1e-4 else stable(P, V, b)),
    "the extreme above beta = 1000": solver(lambda P, V, b: stable(P, V, b * 1e9 if abs(b) > 1000 else b)),
    "rare outcomes dropped": solver(lambda P, V, beta: stable(P * (P > 1e-12), V, beta)),
    "tied values added up": solver(stable, choose=lambda q: (q * (q == q.max(1, keepdims=True))).sum(1)),
    "last step left out": solver(stable, steps=lambda H: reversed(range(H - 1))),
    "steps swept forwards": solver(stable, steps=range),
    "sign of beta flipped": lambda P, R, beta: right(P, R, -beta),
    "risk-neutral": solver(lambda P, V, beta: P @ V),
    "first step's transitions at every step": lambda P, R, beta: right(0 * P + P[0], R, beta),
}
