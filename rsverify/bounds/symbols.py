"""The sources' symbols, the names under which callers give them values, and the abbreviations."""

from sympy import Symbol, exp, log

beta = Symbol("beta", real=True, nonzero=True)
H, S, A, K, N = (Symbol(name, integer=True, positive=True) for name in "HSAKN")
n = Symbol("n", integer=True, nonnegative=True)
delta, gap, c, p, xi, epsilon = (
    Symbol(name, positive=True) for name in ("delta", "Delta_min", "c", "p_2", "xi", "epsilon")
)

PARAMETERS = {
    "beta": beta,
    "horizon": H,
    "states": S,
    "actions": A,
    "episodes": K,
    "delta": delta,
    "gap": gap,
    "bonus_constant": c,
    "visits": N,
    "layer": n,
    "probability": p,
    "separation": xi,
    "accuracy": epsilon,
}

T, D, lam, iota = (Symbol(name, positive=True) for name in ("T", "D", "lambda", "iota"))
W = Symbol("W", positive=True)

STAND_INS = {"value_range": D, "risk_factor": lam, "log_term": iota}
"""Abbreviations that a caller may give a value of their own, in place of what they stand for."""

ABBREVIATIONS = {
    T: K * H,
    D: (exp(abs(beta) * H) - 1) / abs(beta),
    W: exp(abs(beta) * (H - 1)),
    lam: (exp(3 * abs(beta) * H**2) - 1) / (abs(beta) * H**2),
    iota: log(2 * S * A * K * H / delta),
}
