"""Every bound of the slides as printed, and the repair whose right-hand side differs."""

from sympy import Mul, exp, log, sqrt

from rsverify.bounds.catalogue import EXPECTED_REGRET, REGRET
from rsverify.bounds.model import Bound, Expression
from rsverify.bounds.symbols import A, D, H, K, N, S, T, W, beta, delta, iota, lam, p, xi

_LIKELY, _LIKELIER = "with probability at least 1 - delta", "with probability at least 1 - delta/2"
_ANY_ALGORITHM = "any algorithm, on the worse of two bandits"
_SPAN = abs(beta) * (H - 1)


def _times_root(factor: Expression, radicand: Expression) -> Expression:
    """Kept under one root, so that it prints as in the source."""
    root = sqrt(radicand, evaluate=False)
    return root if factor == 1 else Mul(factor, root, evaluate=False)


def _bounds() -> list[Bound]:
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


BOUNDS = _bounds()
