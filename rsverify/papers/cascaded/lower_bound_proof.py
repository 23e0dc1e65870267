"""The proof of Theorem 6.4 and Lemmas C.1 to C.4, for every algorithm. u is the paper's p_2."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import Any

from rsverify.deduction.examples import Example
from rsverify.deduction.proofs import Proof
from rsverify.deduction.settings import Lemma
from rsverify.deduction.tracing import by_sign
from rsverify.papers import (
    bandit_examples,
    bandit_mdps as mdps,
    bandit_regret as regret,
    bandit_runs as runs,
    divergences,
)
from rsverify.papers.bandit_mdps import H, beta, opening
from rsverify.papers.bandit_regret import WORSE_REGRET, W, loss_I, loss_II, regret_I
from rsverify.papers.bandit_runs import D1, D2, TOLD_APART, K, p1, p2, q1, q2, wrong_I, wrong_II
from rsverify.papers.bandits import cascaded_chances
from rsverify.planning import cascaded_gap, minimal_gap, semi_normalised_gap
from rsverify.terms.notation import Expr, Prop, between, both, exp, implies, minimum, symbols

u, xi, gap, low, high, x, y, z = symbols("u xi gap low high x y z")


def _example(beta: Fraction, horizon: int, base: Fraction, opening: int) -> Example:
    separation = base / 8
    pair = cascaded_chances(base, separation, beta)
    algorithm = bandit_examples.rsvi2(horizon, beta) if horizon < 4 else bandit_examples.leans_to_winners
    example = bandit_examples.play_on_mdps(pair, algorithm, beta=beta, horizon=horizon, opening=opening)
    mdp = bandit_examples.bandit(horizon, pair[0], opening)
    found = float(minimal_gap(mdp, beta, trajectories="reachable").value or 0)
    return example | {"u": float(base), "xi": float(separation), "gap": found, "low": 1e-4, "high": 1}


def _examples(*, averse_opening: int = 0) -> list[Example]:
    """Each case of Lemma C.3, for each sign of beta."""
    return [
        _example(side * size, horizon, base, averse_opening * (side < 0))
        for side in (1, -1)
        for size, horizon, base in (
            (Fraction(1), 3, Fraction(math.exp(-2))),
            (Fraction(1, 5), 8, Fraction(1, 8)),
        )
    ]


def _has_chances() -> Prop:
    first, second = cascaded_chances(u, xi, beta)
    return both(*(name == value for name, value in zip((p1, p2, q1, q2), (*first, *second), strict=True)))


PAIR = regret.MDPS.extended(u, xi, examples=_examples)
PAIR.suppose("The arms differ by xi.", (xi > 0) & (u > 0))
_CHANCES = PAIR.suppose("The bandits are those of Appendix C.1.", by_sign(beta, _has_chances))
bandits = PAIR.have(
    "Each arm's value is the entropic value of its payment. Arm 1 is the better in I, and arm 2 in II.",
    regret.ARM_VALUES & regret.BEST_ARMS,
)
PAIR.have(
    "The bandits share arm 1, and their second arms differ by 2 xi.",
    both(p1 == q1, p1 - p2 == xi, q2 - q1 == xi),
    _CHANCES,
    Lemma(implies(beta != 0, abs(beta) > 0)).applied(),
)


def _first_gaps(gap_of: Callable[[Expr, Expr], Expr], size: Expr) -> Prop:
    """That the better arm's gap is 0 and the worse arm's is `size`, in both bandits."""
    return both(
        *(
            gap_of(regret.BEST[name], value) == size * (arm != best)
            for best, name in enumerate(regret.CHANCES)
            for arm, value in enumerate(mdps.arm_values(name))
        )
    )


def _semi_normalised(best: Expr, value: Expr) -> Any:
    return semi_normalised_gap(best, value, reward_so_far=0, beta=beta)


_RISE = exp(beta * opening) * xi * (exp(beta * (H - 1)) - 1) / beta


@PAIR.line(by_sign(beta, lambda: _first_gaps(_semi_normalised, _RISE)) & regret.NO_LATER_GAP)
def one_gap(proof: Proof) -> object:
    """The only gap is the worse arm's at the first step."""
    for (name, chances), side in zip(regret.CHANCES.items(), (1, -1), strict=True):
        better, worse = mdps.arm_values(name)[::side]
        apart = proof.have(side * (chances[0] - chances[1]) == xi)
        rise = proof.have(exp(beta * better) - exp(beta * worse) == beta * _RISE, apart * (beta * _RISE / xi))
        proof.have((exp(beta * better) - exp(beta * worse)) / beta == _RISE, rise * (1 / beta))
    return regret.best_arms, regret.arm_values


@PAIR.line(wrong_I * D2 == TOLD_APART)
def _second_arm_tells(proof: Proof) -> object:
    """Only arm 2 tells the bandits apart."""
    return proof.have(D1 == 0, divergences.vanishes.applied(x=p1, y=q1)) * (K - wrong_I)


chain_rule = PAIR.have(
    "The divergence of the runs is that of arm 2, once for each expected pull.",
    runs.IS_LOG_RATIO & (wrong_I * D2 == runs.DIVERGENCE_OF_RUNS),
    runs.chain_rule,
)


@PAIR.line(wrong_I + wrong_II >= K * exp(-K * D2) / 4)
def testing(proof: Proof) -> object:
    """Arm 2 is pulled at most K times."""
    proof.have(TOLD_APART <= K * D2, proof.have(wrong_I <= K) * D2)
    return regret.RISES.applied(x=-K * D2, y=-TOLD_APART) * K


_FITS = (4 * u <= 1) & (4 * xi <= u)
_VARIANCE, _IS_VARIANCE = PAIR.define("The variance of arm 2 in bandit I.", "variance", u * (1 - u))


@PAIR.line(_VARIANCE > 0)
def _varies(proof: Proof) -> object:
    """It is positive."""
    return proof.have(u < 1, _CHANCES) * u


_DECAY = 8 * K * xi**2 / _VARIANCE


@PAIR.line(implies(_FITS, Fraction(16, 5) * xi**2 / _VARIANCE >= D2))
def _diverges_little(proof: Proof) -> object:
    """Arm 2's divergence is small."""
    for side in (1, -1):
        with proof.proving(implies(side * beta > 0, Fraction(16, 5) * xi**2 / _VARIANCE >= D2)) as case:
            (_, here), (_, there) = cascaded_chances(u, xi, side)
            chances = case.have((p2 == here) & (q2 == there), _CHANCES)
            case.have(divergences.between_coins(here, there) == D2, runs.defines_D2, chances)
            case.have(
                Fraction(16, 5) * xi**2 / (u * (1 - u)) >= D2, divergences.is_small.applied(x=here, y=there)
            )
            case.by(_IS_VARIANCE)
    return ()


@PAIR.line(implies(_FITS, TOLD_APART <= _DECAY))
def _runs_diverge_little(proof: Proof) -> object:
    """So is that of the runs."""
    proof.have(TOLD_APART <= K * D2, proof.have(wrong_I <= K) * D2)
    proof.have(_DECAY >= 0)
    return _diverges_little * K


lemma_c4 = PAIR.have(
    "Lemma C.4: wrong pulls are many.",
    implies(_FITS, wrong_I + wrong_II >= K * exp(-_DECAY) / 4),
    _runs_diverge_little,
    regret.RISES.applied(x=-_DECAY, y=-TOLD_APART) * K,
)

_STRESSED = u + 2 * xi
_MOMENT = 1 + _STRESSED * (W - 1)
_GROWTH = xi * (W - 1) / abs(beta)


@PAIR.line((loss_I * _MOMENT >= _GROWTH) & (loss_II * _MOMENT >= _GROWTH))
def _losses(proof: Proof) -> object:
    """A wrong pull is costly."""
    regret.show_losses(proof, xi, _STRESSED, _CHANCES)
    return tuple(
        proof.have(abs(beta) * loss * _MOMENT >= xi * (W - 1)) * (1 / abs(beta)) for loss in (loss_I, loss_II)
    )


_C3 = K * _GROWTH * exp(-_DECAY) / 64


@PAIR.line(implies(_FITS & (u * W <= 1), WORSE_REGRET >= _C3))
def _regret_if_it_fits(proof: Proof) -> object:
    """If also u W <= 1, one of the two regrets is large."""
    proof.have(_MOMENT <= 16, proof.have(4 * xi <= u) * (W - 1))
    for loss in (loss_I, loss_II):
        proof.have(loss >= _GROWTH / 16, proof.have(_MOMENT <= 16) * loss)
    proof.have(TOLD_APART <= _DECAY, _runs_diverge_little)
    proof.have(_GROWTH >= 0, proof.have(W >= 1) * (xi / abs(beta)))
    return regret.show_regret(proof, _GROWTH / 16, _DECAY)


_LARGE, _SMALL = (W >= 4) & (u * W == 1), both(H >= 8, W <= H, u * H == 1)


@PAIR.line(both(*(implies(case, (4 * u <= 1) & (u * W <= 1)) for case in (_LARGE, _SMALL))))
def _cases_fit(proof: Proof) -> object:
    """Both cases of Lemma C.3 have u <= 1/4 and u W <= 1."""
    with proof.proving(implies(_LARGE, (4 * u <= 1) & (u * W <= 1))) as large:
        large.by(large.have(W >= 4) * u)
    with proof.proving(implies(_SMALL, (4 * u <= 1) & (u * W <= 1))) as small:
        small.by(small.have(H >= 8) * u, small.have(W <= H) * u)
    return ()


lemma_c3 = PAIR.have(
    "Lemma C.3: in either case, one of the two regrets is large.",
    both(*(implies(case & (4 * xi <= u), WORSE_REGRET >= _C3) for case in (_LARGE, _SMALL))),
    _cases_fit,
    _regret_if_it_fits,
)

GAP = PAIR.extended(gap, low, high, examples=lambda: _examples(averse_opening=1))
_OPENING = GAP.suppose(
    "The first step pays 1 if beta < 0, and otherwise nothing.",
    implies(beta > 0, opening == 0) & implies(beta < 0, opening == 1),
)
_CHOSEN = GAP.suppose(
    "xi is chosen for the minimal gap that is asked for.", (gap > 0) & (xi * (W - 1) == abs(beta) * gap)
)
GAP.suppose("K is to lie between `low` and `high` times its stated order.", (low > 0) & (high > 0))
_IS_GROWTH = GAP.have("That is, the gap is xi (W - 1)/|beta|.", gap == _GROWTH, _CHOSEN * (1 / abs(beta)))
GAP.have(
    "The divisors below are positive.",
    both(beta**2 * gap > 0, (beta * gap) ** 2 > 0, H * (beta * gap) ** 2 > 0),
    Lemma(
        implies(
            both(beta != 0, gap > 0, H > 0),
            both(beta**2 * gap > 0, (beta * gap) ** 2 > 0, H * (beta * gap) ** 2 > 0),
        )
    ).applied(),
)


def _normalised(best: Expr, value: Expr) -> Any:
    return cascaded_gap(best, value, reward_so_far=0, beta=beta, horizon=H)


def _scaled(scale: Expr | int, best: Expr, value: Expr) -> Expr:
    return scale * (exp(beta * best) - exp(beta * value)) / beta


_HAS_THE_GAP = by_sign(beta, lambda: _first_gaps(_normalised, gap)) & regret.NO_LATER_GAP


@GAP.line(_HAS_THE_GAP)
def _has_the_gap(proof: Proof) -> object:
    """Both MDPs have that minimal gap."""
    for side, scale in ((1, 1), (-1, exp(-beta * H))):
        with proof.proving(implies(side * beta > 0, _first_gaps(partial(_scaled, scale), gap))) as case:
            case.have(scale * _RISE == gap, _IS_GROWTH, regret.defines_W, _OPENING)
            case.by(case.have(_first_gaps(partial(_scaled, 1), _RISE), one_gap) * scale)
    return regret.arm_values


def _of_order(order: Expr) -> Prop:
    return between(low * order, K, high * order)


_LARGE_ORDER = (W - 1) / (beta * gap) ** 2
_SMALL_ORDER, _IS_ORDER = GAP.define(
    "The order of K in Lemma C.2.", "order", (W - 1) ** 2 / (H * (beta * gap) ** 2)
)
GAP.have(
    "It is positive.",
    _SMALL_ORDER > 0,
    Lemma(implies((x > 1) & (y > 0), (x - 1) ** 2 / y > 0)).applied(x=W, y=H * (beta * gap) ** 2),
)
_LARGE_GAP, _SMALL_GAP = _LARGE & (8 * abs(beta) * gap <= 1), _SMALL & (4 * abs(beta) * H * gap <= W - 1)
_LARGE_BOUND = implies(
    _LARGE_GAP & _of_order(_LARGE_ORDER),
    low * exp(-15 * high) / 64 * (W - 1) / (beta**2 * gap) <= WORSE_REGRET,
)
_SMALL_BOUND = implies(
    _SMALL_GAP & _of_order(_SMALL_ORDER), low * exp(-10 * high) / 84 * H / gap <= WORSE_REGRET
)


@GAP.line((xi**2 * (W - 1) ** 2 == (beta * gap) ** 2) & (gap >= xi * (H - 1)))
def _squared(proof: Proof) -> object:
    """The gap is at least xi (H - 1)."""
    chosen = proof.have(xi * (W - 1) == abs(beta) * gap)
    proof.have(xi**2 * (W - 1) ** 2 == abs(beta) ** 2 * gap**2, chosen * (xi * (W - 1) + abs(beta) * gap))
    proof.have(abs(beta) ** 2 * gap**2 == (beta * gap) ** 2)
    above = proof.have(abs(beta) * (H - 1) <= W - 1, Lemma(exp(x) >= 1 + x).applied(x=abs(beta) * (H - 1)))
    return above * (xi / abs(beta))


def _from_lemma_c3(proof: Proof, order: Expr, rate: Expr) -> None:
    """Show that the larger regret is at least low order gap exp(-rate)/64, where `rate` is over the decay."""
    proof.have(WORSE_REGRET >= _C3, lemma_c3)
    proof.have(K * gap * exp(-_DECAY) / 64 <= WORSE_REGRET, _IS_GROWTH * (K * exp(-_DECAY)))
    proof.have(
        K * gap * exp(-rate) / 64 <= WORSE_REGRET, regret.RISES.applied(x=-rate, y=-_DECAY) * (K * gap)
    )
    enough = proof.have(low * order <= K) * (gap * exp(-rate))
    proof.have(low * order * gap * exp(-rate) / 64 <= WORSE_REGRET, enough)


_CANCELS = Lemma(implies((z > 0) & (x * z <= y * z), x <= y))
_SHARE = Lemma(implies((_VARIANCE > 0) & (8 * x <= y * _VARIANCE), 8 * x / _VARIANCE <= y))


@GAP.line(_LARGE_BOUND)
def _large_risk(proof: Proof) -> object:
    """Lemma C.3 with u = 1/W."""
    product = proof.have(u * W == 1)
    proof.have(4 * u <= 1, _cases_fit)
    proof.have(8 * xi * (1 - u) <= u, proof.have(8 * xi * (W - 1) <= 1) * u, product * xi)
    proof.have(4 * xi <= u, proof.have(4 * u <= 1) * xi)
    proof.have(
        K * (beta * gap) ** 2 <= high * (W - 1), proof.have(high * _LARGE_ORDER >= K) * (beta * gap) ** 2
    )
    proof.have(K * xi**2 * (W - 1) ** 2 <= high * (W - 1), _squared * K)
    proof.have(K * xi**2 * (W - 1) <= high, _CANCELS.applied(x=K * xi**2 * (W - 1), y=high, z=W - 1))
    most = proof.have(
        K * xi**2 * (1 - u) <= high * u, proof.have(K * xi**2 * (W - 1) <= high) * u, product * (K * xi**2)
    )
    proof.have(3 * K * xi**2 <= 4 * high * u, most, proof.have(4 * u <= 1) * (K * xi**2))
    proof.have(8 * K * xi**2 <= 15 * high * _VARIANCE, proof.have(4 * u <= 1) * (high * u), _IS_VARIANCE)
    proof.have(15 * high >= _DECAY, _SHARE.applied(x=K * xi**2, y=15 * high))
    _from_lemma_c3(proof, _LARGE_ORDER, 15 * high)
    return ()


@GAP.line(implies(_SMALL_GAP, both(8 * u <= 1, 4 * xi <= u, _SMALL_ORDER * xi**2 == u)))
def _small_fits(proof: Proof) -> object:
    """With u = 1/H, the gap keeps xi small, and the order of K is u/xi^2."""
    proof.have(8 * u <= 1, proof.have(H >= 8) * u)
    product, chosen = proof.have(u * H == 1), proof.have(xi * (W - 1) == abs(beta) * gap)
    proof.have(4 * xi * H * (W - 1) <= W - 1, chosen * H)
    proof.have(
        4 * xi <= u,
        proof.have(4 * xi * H <= 1, _CANCELS.applied(x=4 * xi * H, y=1, z=W - 1)) * u,
        product * xi,
    )
    proof.have(u == 1 / H, product * (1 / H))
    return _squared * (1 / (H * (beta * gap) ** 2)), _IS_ORDER * xi**2


@GAP.line(_SMALL_BOUND)
def _small_risk(proof: Proof) -> object:
    """Lemma C.3 with u = 1/H."""
    fits = proof.have(both(8 * u <= 1, 4 * xi <= u, _SMALL_ORDER * xi**2 == u), _small_fits)
    proof.have(K * xi**2 <= high * u, proof.have(high * _SMALL_ORDER >= K) * xi**2, fits * high)
    proof.have(8 * K * xi**2 <= 10 * high * _VARIANCE, proof.have(8 * u <= 1) * (high * u), _IS_VARIANCE)
    proof.have(10 * high >= _DECAY, _SHARE.applied(x=K * xi**2, y=10 * high))
    _from_lemma_c3(proof, _SMALL_ORDER, 10 * high)
    proof.have(abs(beta) * (H - 1) <= W - 1, Lemma(exp(x) >= 1 + x).applied(x=abs(beta) * (H - 1)))
    long = Lemma(implies(both(H >= 8, beta != 0, x >= abs(beta) * (H - 1)), 64 * x**2 >= 49 * beta**2 * H**2))
    scale = low * exp(-10 * high) / (H * beta**2 * gap)
    proof.have(low * exp(-10 * high) * H / gap >= 0)
    return long.applied(x=W - 1) * scale, _IS_ORDER * (low * gap * exp(-10 * high))


lemma_c1 = GAP.have("Lemma C.1.", _HAS_THE_GAP & _LARGE_BOUND, _has_the_gap, _large_risk)
lemma_c2_repaired = GAP.have(
    "Lemma C.2, with a constant.", _HAS_THE_GAP & _SMALL_BOUND, _has_the_gap, _small_risk
)
theorem = GAP.have(
    "Theorem 6.4.", both(_HAS_THE_GAP, _LARGE_BOUND, _SMALL_BOUND), _has_the_gap, _large_risk, _small_risk
)

_SHORTFALL = K / (1000 * _SMALL_ORDER)
_OUTGROWS = Lemma(implies(x >= 0, (exp(x) - 1) ** 2 >= x**2 * exp(x)))
_LEAST = Lemma(implies(z > 0, (minimum(1, y) * z <= z) & (minimum(1, y) * z <= y * z)))
_TOLD = Fraction(24, 5)


@GAP.line(
    implies(_SMALL_GAP, both(loss_I >= gap / W, loss_II >= gap / W, 64 * gap**2 >= 49 * W * xi**2 * H**2))
)
def _small_losses(proof: Proof) -> object:
    """A wrong pull costs at least gap/W, and (W - 1)^2 is at least W log(W)^2."""
    proof.have((8 * u <= 1) & (4 * xi <= u), _small_fits)
    largest = proof.have(_MOMENT <= W, proof.have(_STRESSED <= 1) * (W - 1))
    for loss in (loss_I, loss_II):
        proof.have(loss >= gap / W, proof.have(loss * W >= gap, largest * loss) * (1 / W))
    proof.have(abs(beta) * (H - 1) >= 0, proof.have(H >= 1) * abs(beta))
    grows = proof.have(
        abs(beta) ** 2 * (H - 1) ** 2 * W <= (W - 1) ** 2,
        _OUTGROWS.applied(x=abs(beta) * (H - 1)),
        regret.defines_W,
    )
    proof.have(
        gap**2 >= xi**2 * (H - 1) ** 2 * W, grows * (xi / abs(beta)) ** 2, _IS_GROWTH * (gap + _GROWTH)
    )
    return Lemma(implies(H >= 8, 64 * (H - 1) ** 2 >= 49 * H**2)).applied() * (xi**2 * W)


@GAP.line(implies(_SMALL_GAP & (regret_I <= H / gap), TOLD_APART <= _TOLD))
def _too_few_pulls(proof: Proof) -> object:
    """An algorithm that loses at most H/gap on bandit I pulls arm 2 too seldom to tell the bandits apart."""
    proof.have((8 * u <= 1) & (4 * xi <= u), _small_fits)
    cheap = proof.have(loss_I >= gap / W, _small_losses)
    pulls = proof.have(wrong_I * gap / W <= H / gap, cheap * wrong_I)
    pulls = proof.have(49 * wrong_I * xi**2 * H**2 <= 64 * H, pulls * gap, _small_losses * (wrong_I / W))
    pulls = proof.have(49 * wrong_I * xi**2 * H <= 64, pulls * (1 / H))
    proof.have(49 * wrong_I * xi**2 <= 64 * u, pulls * u, proof.have(u * H == 1) * (wrong_I * xi**2))
    proof.have(8 * wrong_I * xi**2 <= 12 * _VARIANCE, proof.have(8 * u <= 1) * u)
    proof.have(8 * wrong_I * xi**2 / _VARIANCE <= 12, _SHARE.applied(x=wrong_I * xi**2, y=12))
    return _diverges_little * wrong_I


@GAP.line(_HAS_THE_GAP & implies(_SMALL_GAP, minimum(1, _SHORTFALL) * H / gap <= WORSE_REGRET))
def lemma_c2(proof: Proof) -> object:
    """Lemma C.2: once K is 1,000 times its order, no constant is needed."""
    share = K * xi**2 * H / 1000
    with proof.proving(implies(_SMALL_GAP, minimum(1, _SHORTFALL) * H / gap <= WORSE_REGRET)) as case:
        order = case.have(
            _SMALL_ORDER * xi**2 * H == 1, case.have(_SMALL_ORDER * xi**2 == u, _small_fits) * H
        )
        case.have(share == _SHORTFALL, order * _SHORTFALL)
        with case.proving(implies(regret_I <= H / gap, share * H / gap <= WORSE_REGRET)) as few:
            few.have(TOLD_APART <= _TOLD, _too_few_pulls)
            few.have((loss_I >= gap / W) & (loss_II >= gap / W), _small_losses)
            regret.show_regret(few, gap / W, _TOLD)
            few.have(
                K * gap / (500 * W) <= WORSE_REGRET,
                Lemma(125 * exp(-_TOLD) >= 1).applied() * (K * gap / W),
            )
            few.have(K * xi**2 * H**2 / gap >= 0)
            few.by(_small_losses * (K / (W * gap)))
        case.by(few, _LEAST.applied(x=WORSE_REGRET, y=_SHORTFALL, z=H / gap))
        case.have(
            implies(regret_I <= H / gap, _SHORTFALL * H / gap <= WORSE_REGRET),
            few,
            case.have(share == _SHORTFALL) * (H / gap),
        )
    return _has_the_gap
