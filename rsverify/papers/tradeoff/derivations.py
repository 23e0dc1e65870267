"""Theorem 2 assembled from the terms of its proved lemmas, and the corollaries as limits."""

from functools import partial

import sympy
from sympy import IndexedBase, Sum, Symbol, exp, sqrt, summation

from rsverify.bounds import find_bound
from rsverify.bounds.algebra import supremum, unrolled_weight
from rsverify.bounds.deriving import PRINTED, REGRET, as_limit, explicit_bound, inequality
from rsverify.bounds.model import Derivation, Expression, Step
from rsverify.bounds.symbols import A, D, H, K, S, T, beta, c, iota, lam
from rsverify.papers.tradeoff import rsvi_noise, rsvi_proof
from rsverify.papers.value_iteration import RISK
from rsverify.terms import compute
from rsverify.terms.notation import Expr

TRIVIAL_BELOW_LOG = 6
"""Theorem 2's bound exceeds KH whenever iota is smaller than this."""

_h = Symbol("h", integer=True, positive=True)
_x, _zeta, _visits = map(IndexedBase, ("x", "zeta", "N"))
_g = Symbol("g", positive=True)


def _in_sympy(formula: Expr) -> Expression:
    """log(2/delta) is enlarged to iota."""
    names = {"beta": beta, "c": c, "iota": iota, "S": S, "A": A, "H": H, "K": K, "delta": 2 * exp(-iota)}
    return compute(formula.term, names, numbers=sympy.Rational)


def _theorem_2() -> Derivation:
    printed = find_bound("tradeoff.theorem-2")
    error = D * sympy.simplify(_in_sympy(rsvi_proof.SCALE / RISK))
    weight = unrolled_weight(_g, _h)
    largest = Symbol("g_max", positive=True)
    last_weight = sympy.powsimp(_g * weight).subs(_h, H)
    bonuses = summation(largest * error * _in_sympy(rsvi_proof.PAIRS), (_h, 1, H))
    noise = largest * _in_sympy(rsvi_noise.LEVEL)
    # The noise lacks the factor D, and D >= H supplies it.
    relaxed = (bonuses + noise * D / H).subs(largest, H * lam / (3 * D))
    ratio = sympy.expand(relaxed / printed.formula.doit().subs(T, K * H))
    constant = supremum(ratio, {H: 1, S: 1, A: 1, iota: TRIVIAL_BELOW_LOG}, free=c)
    steps = (
        Step(
            "Let x_h be the optimistic value minus the played policy's value at step h of an episode, and "
            "g = exp(|beta| H). Lemma 8, with the sqrt(S) that its proof gives in place of SA and with "
            "c_1 = 2c, holds with probability 1 - delta/2 and gives a recursion with martingale noise zeta.",
            inequality(_x[_h], error / sqrt(_visits[_h]) + _g * (_x[_h + 1] + _zeta[_h + 1])),
        ),
        Step(
            "Unroll it. By Lemma 10 the regret is at most the sum of x_1 over the episodes.",
            inequality(_x[1], Sum(weight * (error / sqrt(_visits[_h]) + _g * _zeta[_h + 1]), (_h, 1, H))),
        ),
        Step(
            f"No weight exceeds g_max = {last_weight}. Sum the bonus terms by Cauchy-Schwarz and Lemma 18.",
            inequality(Symbol("Bonuses"), bonuses),
        ),
        Step(
            "The noise has both signs, so its weights stay inside the martingale. Each term has a range of "
            "at most 2 H g_max, and the Azuma-Hoeffding bound fails with probability at most delta/2.",
            inequality(Symbol("Noise"), noise),
        ),
        Step(
            "Add the two, and use H <= D and D g_max <= H lambda/3, which sharpens Fact 5.",
            inequality(REGRET, relaxed),
        ),
        Step(
            "Divide by the printed bound. No term grows with any size.", inequality(REGRET / PRINTED, ratio)
        ),
        Step(
            f"If iota < {TRIVIAL_BELOW_LOG} the printed bound exceeds KH and Lemma 1 gives the theorem. "
            f"Otherwise the ratio is largest at H = S = A = 1 and iota = {TRIVIAL_BELOW_LOG}.",
            inequality(REGRET / PRINTED, sympy.Max(1, constant)),
        ),
    )
    explicit = sympy.factor_terms(bonuses + noise).subs(
        largest, last_weight.subs(_g, _in_sympy(rsvi_noise.growth))
    )
    return Derivation(
        printed.id,
        steps,
        explicit_bound(printed, explicit, printed.setting, 1 / sqrt(2)),
        sympy.Max(1, constant),
    )


DERIVATIONS = {
    "tradeoff.theorem-2": _theorem_2,
    "tradeoff.corollary-3": partial(as_limit, "tradeoff.corollary-3", "tradeoff.theorem-2"),
    "tradeoff.corollary-12": partial(as_limit, "tradeoff.corollary-12", "tradeoff.theorem-11"),
}
