"""Theorems 6.1 and 6.2 assembled from their lemmas, and Corollary 6.3 from them.

Only what a lemma asserts is typed in. Each later formula is computed from the earlier ones.
"""

from dataclasses import replace
from functools import partial

import sympy
from sympy import IndexedBase, Symbol, exp, log, oo, simplify, sqrt, summation

from rsverify.bounds import find_bound
from rsverify.bounds.algebra import azuma_deviation, largest_count, peeling_sum, supremum, unrolled_weight
from rsverify.bounds.deriving import PRINTED, REGRET, as_limit, explicit_bound, inequality
from rsverify.bounds.model import Bound, Derivation, Expression, Step
from rsverify.bounds.symbols import A, D, H, K, S, c, delta, gap, iota

_h = Symbol("h", integer=True, positive=True)
_x, _u, _zeta = map(IndexedBase, ("x", "u", "zeta"))
_INVERSE_VISITS = find_bound("tradeoff.lemma-18").formula
_M, _rho = (Symbol(name, positive=True) for name in ("M", "rho"))
_GAP_SUM = Symbol("GapSum")


def _theorem_6_1() -> Derivation:
    per_step = 2 * c * D * sqrt(S * iota) * sqrt(_M * _INVERSE_VISITS)
    bonuses = summation(unrolled_weight(1, _h) * per_step, (_h, 1, H))
    noise = azuma_deviation(H * _M, D, 2 * iota)
    steps = (
        Step(
            "Fix a step and take the M episodes in which its policy gap is at least rho. Let x_h sum, over "
            "them, the normalised excess of the optimistic over the played policy's exponential value. "
            "With probability 1 - delta/2 it obeys a recursion with bonuses u and martingale noise zeta.",
            inequality(_x[_h], _x[_h + 1] + _u[_h] + _zeta[_h + 1]),
        ),
        Step(
            "Sum twice the bonus (5.2) by Cauchy-Schwarz. The reciprocal counts add up to at most 2 S A iota "
            "(Lemma 18 of the slides), as (B.1) has it.",
            inequality(_u[_h], per_step),
        ),
        Step(
            "Unroll. M is random, so Azuma-Hoeffding is used at the level exp(-2 iota), and a union over "
            "the steps, the values of M and the layers with a bound under K costs at most delta/4.",
            inequality(_x[1], bonuses + noise),
        ),
    )
    printed = find_bound("cascaded.theorem-6.1")
    return _by_peeling(printed, steps, bonuses + noise, printed.setting, 1 / sqrt(2))


def _theorem_6_2() -> Derivation:
    per_step = D * S * A + 16 * c * D * sqrt(S * A * _M * H * iota)
    growth = Symbol("growth", positive=True)
    series = summation(unrolled_weight(1 + growth, _h), (_h, 1, H))
    weights = sympy.factor_terms(simplify(series.subs(growth, 1 / H)))
    ceiling = H * sympy.limit(weights / H, H, oo)
    steps = (
        Step(
            "This is for RSQ2 with an optimistic start and an unclipped accumulator, for which Lemma D.3 "
            "holds with probability 1 - delta. Fix a step and take the M episodes in which its optimism "
            "gap, measured from Q*, is at least rho. Let x_h be the weighted sum of those gaps; the weights "
            "add up to at most M and the largest grows by at most 1 + 1/H a step.",
            inequality(_x[_h], _u[_h] + (1 + 1 / H) * _x[_h + 1]),
        ),
        Step("First visits and bonuses cost (B.3) and (B.4).", inequality(_u[_h], per_step)),
        Step("Unroll, and sum the geometric series of the weights.", inequality(_x[1], weights * per_step)),
        Step("(1 + 1/H)^H increases to its limit.", inequality(_x[1], ceiling * per_step)),
    )
    setting = "RSQ2 with an optimistic start and an unclipped accumulator, with probability 1 - 5 delta/4"
    return _by_peeling(find_bound("cascaded.theorem-6.2"), steps, ceiling * per_step, setting, 1)


def _by_peeling(
    printed: Bound, opening: tuple[Step, ...], total: Expression, setting: str, least_bonus: Expression
) -> Derivation:
    """From rho M <= `total` to the regret: the part that Theorems 6.1 and 6.2 share."""
    count = largest_count(_M, _rho, total)
    # A term in 1/rho would add the same amount in every layer; rho <= D turns it into one in 1/rho^2.
    scaled = sum((term * _rho**2).subs(_rho, D) for term in sympy.Add.make_args(count))
    square_law = sympy.factor_terms(scaled) / _rho**2
    gap_sum = peeling_sum(H * square_law, _rho, gap)
    factor = 1 / (1 - exp(-1))
    unscaled = gap_sum + 2 * H * D * iota
    explicit = factor * unscaled
    relative_gap = Symbol("nu", positive=True)
    least_printed = printed.formula.subs(log(H * S * A * K / delta), iota / 2)
    ratio = (unscaled / least_printed).subs(gap, D / relative_gap)
    floors = {H: 1, S: 1, A: 2, iota: log(4), relative_gap: 1}
    constant = factor * sympy.factor_terms(supremum(ratio, floors, free=c))
    steps = (
        *opening,
        Step("By optimism each of the M episodes adds at least rho.", inequality(_rho * _M, total)),
        Step("Solve this quadratic in sqrt(M), and use rho <= D.", inequality(_M, square_law)),
        Step(
            "Sum over the H steps and over the layers [2^(n-1) Delta_min, 2^n Delta_min) for every n >= 1, "
            "so that no count of layers is needed.",
            inequality(_GAP_SUM, gap_sum),
        ),
        Step(
            "Lemma 6.5 with constants: an episode's gaps add up to X in [0, HD], where exp(-X/(HD)) lies "
            "under its chord, so a supermartingale gives this with probability 1 - delta/4.",
            inequality(REGRET, factor * (_GAP_SUM + H * D * log(4 / delta))),
        ),
        Step("Combine the last two, with log(4/delta) <= 2 iota.", inequality(REGRET, explicit)),
        Step(
            "A gap needs A >= 2, so log(HSAK/delta) >= iota/2. Divide by the printed bound: no term grows "
            "with any size, so the ratio is largest at H = S = 1, A = 2, iota = log 4 and Delta_min = D.",
            inequality(REGRET / PRINTED, constant),
        ),
    )
    bound = explicit_bound(printed, explicit, setting, least_bonus)
    return Derivation(printed.id, steps, replace(bound, hypotheses=(*bound.hypotheses, A >= 2)), constant)


DERIVATIONS = {
    "cascaded.theorem-6.1": _theorem_6_1,
    "cascaded.theorem-6.2": _theorem_6_2,
    "cascaded.corollary-6.3.rsvi2": partial(as_limit, "cascaded.corollary-6.3.rsvi2", "cascaded.theorem-6.1"),
    "cascaded.corollary-6.3.rsq2": partial(as_limit, "cascaded.corollary-6.3.rsq2", "cascaded.theorem-6.2"),
}
