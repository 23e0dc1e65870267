"""Theorems 2, 6.1 and 6.2 assembled from their lemmas, and the corollaries as limits.

Only what a lemma asserts is typed in. Each later formula is computed from the earlier ones.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial

import sympy
from sympy import Eq, IndexedBase, Le, Sum, Symbol, exp, log, oo, simplify, sqrt, summation

from rsverify.bounds.algebra import azuma_deviation, largest_count, peeling_sum, supremum, unrolled_weight
from rsverify.bounds.catalogue import BOUNDS, PRINTED_LOG
from rsverify.bounds.model import Bound, Derivation, Expression, Step
from rsverify.bounds.symbols import A, D, H, K, S, T, beta, c, delta, gap, iota, lam

LEAST_BONUS_CONSTANT = {
    "tradeoff.theorem-2": 1 / sqrt(2),
    "cascaded.theorem-6.1": 1 / sqrt(2),
    "cascaded.theorem-6.2": sympy.Integer(1),
}
TRIVIAL_BELOW_LOG = 6
"""Theorem 2's bound exceeds KH whenever iota is smaller than this."""

_h = Symbol("h", integer=True, positive=True)
_M, _rho, _g = (Symbol(name, positive=True) for name in ("M", "rho", "g"))
_REGRET, _GAP_SUM, _PRINTED = Symbol("Regret"), Symbol("GapSum"), Symbol("Printed")
_x, _u, _zeta, _visits = map(IndexedBase, ("x", "u", "zeta", "N"))
_INVERSE_VISITS = BOUNDS["tradeoff.lemma-18"].formula


def _at_most(left: Expression, right: Expression) -> Expression:
    return Le(left, right, evaluate=False)


def _explicit(id: str, formula: Expression, setting: str) -> Bound:
    printed = BOUNDS[id]
    hypotheses = (*printed.hypotheses, c >= LEAST_BONUS_CONSTANT[id])
    return replace(printed, formula=formula, setting=setting, hypotheses=hypotheses, hides_constant=False)


def _theorem_2() -> Derivation:
    printed = BOUNDS["tradeoff.theorem-2"]
    error = 2 * c * D * sqrt(S * iota)
    weight = unrolled_weight(_g, _h)
    largest = Symbol("g_max", positive=True)
    last_weight = sympy.powsimp(_g * weight).subs(_h, H)
    bonuses = summation(largest * error * sqrt(K * _INVERSE_VISITS), (_h, 1, H))
    noise = azuma_deviation(K * H, H * largest, iota)
    # The noise lacks the factor D, and D >= H supplies it.
    relaxed = (bonuses + noise * D / H).subs(largest, H * lam / (3 * D))
    ratio = sympy.expand(relaxed / printed.formula.doit().subs(T, K * H))
    constant = supremum(ratio, {H: 1, S: 1, A: 1, iota: TRIVIAL_BELOW_LOG}, free=c)
    steps = (
        Step(
            "Let x_h be the optimistic value minus the played policy's value at step h of an episode, and "
            "g = exp(|beta| H). Lemma 8, with the sqrt(S) that its proof gives in place of SA and with "
            "c_1 = 2c, holds with probability 1 - delta/2 and gives a recursion with martingale noise zeta.",
            _at_most(_x[_h], error / sqrt(_visits[_h]) + _g * (_x[_h + 1] + _zeta[_h + 1])),
        ),
        Step(
            "Unroll it. By Lemma 10 the regret is at most the sum of x_1 over the episodes.",
            _at_most(_x[1], Sum(weight * (error / sqrt(_visits[_h]) + _g * _zeta[_h + 1]), (_h, 1, H))),
        ),
        Step(
            f"No weight exceeds g_max = {last_weight}. Sum the bonus terms by Cauchy-Schwarz and Lemma 18.",
            _at_most(Symbol("Bonuses"), bonuses),
        ),
        Step(
            "The noise has both signs, so its weights stay inside the martingale. Each term has a range of "
            "at most 2 H g_max, and the Azuma-Hoeffding bound fails with probability at most delta/2.",
            _at_most(Symbol("Noise"), noise),
        ),
        Step(
            "Add the two, and use H <= D and D g_max <= H lambda/3, which sharpens Fact 5.",
            _at_most(_REGRET, relaxed),
        ),
        Step(
            "Divide by the printed bound. No term grows with any size.", _at_most(_REGRET / _PRINTED, ratio)
        ),
        Step(
            f"If iota < {TRIVIAL_BELOW_LOG} the printed bound exceeds KH and Lemma 1 gives the theorem. "
            f"Otherwise the ratio is largest at H = S = A = 1 and iota = {TRIVIAL_BELOW_LOG}.",
            _at_most(_REGRET / _PRINTED, sympy.Max(1, constant)),
        ),
    )
    explicit = sympy.factor_terms(bonuses + noise).subs(largest, last_weight.subs(_g, exp(abs(beta) * H)))
    return Derivation(
        printed.id, steps, _explicit(printed.id, explicit, printed.setting), sympy.Max(1, constant)
    )


def _theorem_6_1() -> Derivation:
    per_step = 2 * c * D * sqrt(S * iota) * sqrt(_M * _INVERSE_VISITS)
    bonuses = summation(unrolled_weight(1, _h) * per_step, (_h, 1, H))
    noise = azuma_deviation(H * _M, D, 2 * iota)
    steps = (
        Step(
            "Fix a step and take the M episodes in which its policy gap is at least rho. Let x_h sum, over "
            "them, the normalised excess of the optimistic over the played policy's exponential value. "
            "With probability 1 - delta/2 it obeys a recursion with bonuses u and martingale noise zeta.",
            _at_most(_x[_h], _x[_h + 1] + _u[_h] + _zeta[_h + 1]),
        ),
        Step(
            "Sum twice the bonus (5.2) by Cauchy-Schwarz. The reciprocal counts add up to at most 2 S A iota "
            "(Lemma 18 of the slides), as (B.1) has it.",
            _at_most(_u[_h], per_step),
        ),
        Step(
            "Unroll. M is random, so Azuma-Hoeffding is used at the level exp(-2 iota), and a union over "
            "the steps, the values of M and the layers with a bound under K costs at most delta/4.",
            _at_most(_x[1], bonuses + noise),
        ),
    )
    printed = BOUNDS["cascaded.theorem-6.1"]
    return _by_peeling(printed, steps, bonuses + noise, printed.setting)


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
            _at_most(_x[_h], _u[_h] + (1 + 1 / H) * _x[_h + 1]),
        ),
        Step("First visits and bonuses cost (B.3) and (B.4).", _at_most(_u[_h], per_step)),
        Step("Unroll, and sum the geometric series of the weights.", _at_most(_x[1], weights * per_step)),
        Step("(1 + 1/H)^H increases to its limit.", _at_most(_x[1], ceiling * per_step)),
    )
    setting = "RSQ2 with an optimistic start and an unclipped accumulator, with probability 1 - 5 delta/4"
    return _by_peeling(BOUNDS["cascaded.theorem-6.2"], steps, ceiling * per_step, setting)


def _by_peeling(printed: Bound, opening: tuple[Step, ...], total: Expression, setting: str) -> Derivation:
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
    least_printed = printed.formula.subs(PRINTED_LOG, iota / 2)
    ratio = (unscaled / least_printed).subs(gap, D / relative_gap)
    floors = {H: 1, S: 1, A: 2, iota: log(4), relative_gap: 1}
    constant = factor * sympy.factor_terms(supremum(ratio, floors, free=c))
    steps = (
        *opening,
        Step("By optimism each of the M episodes adds at least rho.", _at_most(_rho * _M, total)),
        Step("Solve this quadratic in sqrt(M), and use rho <= D.", _at_most(_M, square_law)),
        Step(
            "Sum over the H steps and over the layers [2^(n-1) Delta_min, 2^n Delta_min) for every n >= 1, "
            "so that no count of layers is needed.",
            _at_most(_GAP_SUM, gap_sum),
        ),
        Step(
            "Lemma 6.5 with constants: an episode's gaps add up to X in [0, HD], where exp(-X/(HD)) lies "
            "under its chord, so a supermartingale gives this with probability 1 - delta/4.",
            _at_most(_REGRET, factor * (_GAP_SUM + H * D * log(4 / delta))),
        ),
        Step("Combine the last two, with log(4/delta) <= 2 iota.", _at_most(_REGRET, explicit)),
        Step(
            "A gap needs A >= 2, so log(HSAK/delta) >= iota/2. Divide by the printed bound: no term grows "
            "with any size, so the ratio is largest at H = S = 1, A = 2, iota = log 4 and Delta_min = D.",
            _at_most(_REGRET / _PRINTED, constant),
        ),
    )
    bound = _explicit(printed.id, explicit, setting)
    return Derivation(printed.id, steps, replace(bound, hypotheses=(*bound.hypotheses, A >= 2)), constant)


def _as_limit(id: str, theorem_id: str) -> Derivation:
    """The constant is relative to the theorem's."""
    printed, theorem = BOUNDS[id], BOUNDS[theorem_id]
    reached = theorem.limit
    steps = [Step(f"Let beta tend to 0 in {theorem_id}, from either side.", Eq(Symbol("Limit"), reached))]
    if printed.hypotheses:
        reached = theorem.expression.subs(beta, 1 / H)
        reason = "D increases with |beta|, so on |beta| <= 1/H the theorem's bound is largest at the end."
        steps.append(Step(reason, Eq(Symbol("Largest"), reached)))
    constant = simplify(reached / printed.expression)
    steps.append(Step("Divide by the printed bound.", Eq(steps[-1].formula.lhs / _PRINTED, constant)))
    return Derivation(id, tuple(steps), replace(printed, formula=reached), constant)


_COROLLARIES = {
    "tradeoff.corollary-3": "tradeoff.theorem-2",
    "tradeoff.corollary-12": "tradeoff.theorem-11",
    "cascaded.corollary-6.3.rsvi2": "cascaded.theorem-6.1",
    "cascaded.corollary-6.3.rsq2": "cascaded.theorem-6.2",
}
DERIVATIONS: dict[str, Callable[[], Derivation]] = {
    "tradeoff.theorem-2": cache(_theorem_2),
    "cascaded.theorem-6.1": cache(_theorem_6_1),
    "cascaded.theorem-6.2": cache(_theorem_6_2),
    **{id: cache(partial(_as_limit, id, theorem)) for id, theorem in _COROLLARIES.items()},
}
