"""Every bound of the two sources as printed, and the repairs whose right-hand side differs."""

from dataclasses import replace

from sympy import Min, Mul, Rational, exp, log, sqrt

from rsverify.bounds.model import Bound, Expression
from rsverify.bounds.symbols import A, D, H, K, N, S, T, W, beta, delta, epsilon, gap, iota, lam, n, p, xi

REGRET, EXPECTED_REGRET = "regret", "expected regret"
_LIKELY, _LIKELIER = "with probability at least 1 - delta", "with probability at least 1 - delta/2"
_ANY_ALGORITHM = "any algorithm, on the worse of two bandits"
_NO_POLYNOMIALS = "RSVI2 or RSQ2; polynomial factors in H, S, A and logarithms are left out"
_SPAN = abs(beta) * (H - 1)
_GAP_IN_RANGE = (gap <= D,)
PRINTED_LOG = log(H * S * A * K / delta)


def _times_root(factor: Expression, radicand: Expression) -> Expression:
    """Kept under one root, so that it prints as in the source."""
    root = sqrt(radicand, evaluate=False)
    return root if factor == 1 else Mul(factor, root, evaluate=False)


def _slides() -> list[Bound]:
    value_iteration, q_learning = H**3 * S**2 * A * T * iota**2, H**4 * S * A * T * log(S * A * T / delta)
    rsvi, rsq = f"RSVI, {_LIKELY}", f"RSQ, {_LIKELY}, for large T"
    better = p + xi
    divergence = p * log(p / better) + (1 - p) * log((1 - p) / (1 - better))
    return [
        Bound("tradeoff.lemma-1", REGRET, "upper", K * H, "any policies, surely", hides_constant=False),
        Bound("tradeoff.theorem-2", REGRET, "upper", _times_root(lam, value_iteration), rsvi),
        Bound(
            "tradeoff.corollary-3", REGRET, "upper", _times_root(1, value_iteration), f"{rsvi}, as beta -> 0"
        ),
        Bound(
            "tradeoff.lemma-8",
            "estimation error G_1",
            "upper",
            D * S * A * sqrt(iota / N),
            f"RSVI, at a pair with N visits, {_LIKELIER}",
        ),
        Bound("tradeoff.theorem-11", REGRET, "upper", _times_root(lam, q_learning), rsq),
        Bound("tradeoff.corollary-12", REGRET, "upper", _times_root(1, q_learning), f"{rsq}, as beta -> 0"),
        Bound(
            "tradeoff.theorem-13",
            EXPECTED_REGRET,
            "lower",
            _times_root((exp(abs(beta) * H / 2) - 1) / abs(beta), T * log(T)),
            "any algorithm, for large K and H",
            hides_constant=False,
        ),
        Bound(
            "tradeoff.theorem-13.repaired",
            EXPECTED_REGRET,
            "lower",
            (sqrt(W) - 1) * sqrt(K) / (45 * abs(beta)),
            _ANY_ALGORITHM,
            (log(4) <= _SPAN, K >= W),
            hides_constant=False,
        ),
        Bound(
            "tradeoff.lemma-14",
            "KL divergence of Ber(p_2) from Ber(p_2 + xi)",
            "upper",
            xi**2 / (better * (1 - better)),
            "two Bernoulli laws",
            (better < 1,),
            hides_constant=False,
        ),
        Bound(
            "tradeoff.lemma-15",
            "expected pulls of the worse arm",
            "lower",
            log(K) / divergence,
            "any policy on arms that pay with probability p_2 and p_2 + xi, for large K; "
            "the divisor, which the slides do not define, is read as their KL divergence",
            (better < 1,),
        ),
        Bound(
            "tradeoff.lemma-16",
            "sampling error of exp(beta (r + V))",
            "upper",
            abs(exp(beta * H) - 1) * sqrt(S * iota / N),
            f"at a pair with N visits, {_LIKELY}",
        ),
        Bound(
            "tradeoff.lemma-18",
            "sum of 1/max(N, 1) over the episodes",
            "upper",
            2 * S * A * iota,
            "at any one step, surely",
            hides_constant=False,
        ),
    ]


def _gap_dependent(number: int, agent: str, sizes: Expression, power: int) -> list[Bound]:
    """Theorem 6.`number`, with its corollary and the two lemmas that carry it."""
    theorem = Bound(
        f"cascaded.theorem-6.{number}",
        REGRET,
        "upper",
        D**2 * sizes * PRINTED_LOG**power / gap,
        f"{agent}, {_LIKELY}",
        _GAP_IN_RANGE,
    )
    gap_sum = D**2 * sizes * iota**power / gap
    counted = "policy gap is at least 2^n Delta_min" if number == 1 else "optimism gap is in layer n"
    lemma = replace(theorem, setting=f"{agent}, {_LIKELIER}")
    return [
        theorem,
        replace(
            theorem,
            id=f"{theorem.id}.expected",
            quantity=EXPECTED_REGRET,
            formula=theorem.formula.subs(delta, 1),
            setting=agent,
        ),
        replace(
            theorem,
            id=f"cascaded.corollary-6.3.{agent.lower()}",
            formula=H**2 * sizes * PRINTED_LOG**power / gap,
            hypotheses=(abs(beta) <= 1 / H, *_GAP_IN_RANGE),
        ),
        replace(lemma, id=f"cascaded.lemma-6.{number + 5}", quantity="sum of the gaps met", formula=gap_sum),
        replace(
            lemma,
            id=f"cascaded.lemma-b.{number + 1}",
            quantity=f"number of steps whose {counted}",
            formula=gap_sum / (4**n * gap),
        ),
    ]


def _comparisons() -> list[Bound]:
    samples = "episodes needed for an epsilon-optimal policy"
    return [
        Bound(
            "cascaded.equation-6.1",
            REGRET,
            "upper",
            Min(D**2 / gap, D * sqrt(K)),
            _NO_POLYNOMIALS,
            _GAP_IN_RANGE,
        ),
        Bound(
            "cascaded.equation-6.1.gap-dependent", REGRET, "upper", D**2 / gap, _NO_POLYNOMIALS, _GAP_IN_RANGE
        ),
        Bound("cascaded.equation-6.1.gap-free", REGRET, "upper", D * sqrt(K), _NO_POLYNOMIALS),
        Bound(
            "cascaded.sample-complexity",
            samples,
            "upper",
            D**2 / (gap * epsilon),
            _NO_POLYNOMIALS,
            _GAP_IN_RANGE,
        ),
        Bound("cascaded.sample-complexity.gap-free", samples, "upper", D**2 / epsilon**2, _NO_POLYNOMIALS),
        Bound(
            "cascaded.lemma-6.5",
            "regret beyond a multiple of the sum of the gaps met",
            "upper",
            D * H * log(log(K) / delta),
            f"RSVI2 or RSQ2, {_LIKELIER}",
        ),
    ]


def _lower_bounds() -> list[Bound]:
    large = Bound(
        "cascaded.theorem-6.4.a",
        EXPECTED_REGRET,
        "lower",
        (W - 1) / (beta**2 * gap),
        _ANY_ALGORITHM,
        (log(4) <= _SPAN, H >= 2, gap <= 1 / (8 * abs(beta))),
        episodes_order=(W - 1) / (beta * gap) ** 2,
    )
    small = replace(
        large,
        id="cascaded.theorem-6.4.b",
        formula=H / gap,
        hypotheses=(log(H) >= _SPAN, H >= 8, gap <= (W - 1) / (4 * abs(beta) * H)),
        episodes_order=(W - 1) ** 2 / (H * (beta * gap) ** 2),
    )
    decay = exp(-8 * K * xi**2 / (p * (1 - p)))
    regret = Bound(
        "cascaded.lemma-c.3",
        EXPECTED_REGRET,
        "lower",
        K * xi * (W - 1) * decay / (64 * abs(beta)),
        f"{_ANY_ALGORITHM}, where p_2 = 1/W with W >= 4, or p_2 = 1/H with H >= 8 and W <= H",
        (p <= Rational(1, 4), xi <= p / 4),
        hides_constant=False,
    )
    return [
        large,
        small,
        replace(large, id="cascaded.lemma-c.1"),
        replace(small, id="cascaded.lemma-c.2", hides_constant=False),
        regret,
        replace(
            regret,
            id="cascaded.lemma-c.4",
            quantity="expected pulls of the worse arm, summed over both bandits",
            formula=K * decay / 4,
            setting="any algorithm, on the bandits of Lemma C.3",
        ),
    ]


BOUNDS = {
    bound.id: bound
    for bound in (
        *_slides(),
        *_gap_dependent(1, "RSVI2", H**3 * S**2 * A, 2),
        *_gap_dependent(2, "RSQ2", H**4 * S * A, 1),
        *_comparisons(),
        *_lower_bounds(),
    )
}

SQUARE_ROOT_RIVALS = {
    "cascaded.theorem-6.1": "tradeoff.theorem-2",
    "cascaded.theorem-6.2": "tradeoff.theorem-11",
    "cascaded.corollary-6.3.rsvi2": "tradeoff.theorem-2",
    "cascaded.corollary-6.3.rsq2": "tradeoff.theorem-11",
    "cascaded.equation-6.1.gap-dependent": "cascaded.equation-6.1.gap-free",
}
"""For each gap-dependent bound, the square-root bound on the same kind of algorithm."""
