"""Every bound of the paper as printed."""

from dataclasses import replace

from sympy import Min, Rational, exp, log, sqrt

from rsverify.bounds.catalogue import EXPECTED_REGRET, REGRET
from rsverify.bounds.model import Bound, Expression
from rsverify.bounds.symbols import A, D, H, K, S, W, beta, delta, epsilon, gap, iota, n, p, xi

_LIKELY, _LIKELIER = "with probability at least 1 - delta", "with probability at least 1 - delta/2"
_ANY_ALGORITHM = "any algorithm, on the worse of two bandits"
_SPAN = abs(beta) * (H - 1)
_NO_POLYNOMIALS = "RSVI2 or RSQ2; polynomial factors in H, S, A and logarithms are left out"
_GAP_IN_RANGE = (gap <= D,)
_PRINTED_LOG = log(H * S * A * K / delta)


def _gap_dependent(number: int, agent: str, sizes: Expression, power: int) -> list[Bound]:
    """Theorem 6.`number`, with its corollary and the two lemmas that carry it."""
    theorem = Bound(
        f"cascaded.theorem-6.{number}",
        REGRET,
        "upper",
        D**2 * sizes * _PRINTED_LOG**power / gap,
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
            formula=H**2 * sizes * _PRINTED_LOG**power / gap,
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


BOUNDS = [
    *_gap_dependent(1, "RSVI2", H**3 * S**2 * A, 2),
    *_gap_dependent(2, "RSQ2", H**4 * S * A, 1),
    *_comparisons(),
    *_lower_bounds(),
]
SQUARE_ROOT_RIVALS = {
    "cascaded.theorem-6.1": "tradeoff.theorem-2",
    "cascaded.theorem-6.2": "tradeoff.theorem-11",
    "cascaded.corollary-6.3.rsvi2": "tradeoff.theorem-2",
    "cascaded.corollary-6.3.rsq2": "tradeoff.theorem-11",
    "cascaded.equation-6.1.gap-dependent": "cascaded.equation-6.1.gap-free",
}
"""For each gap-dependent bound, the square-root bound on the same kind of algorithm."""
