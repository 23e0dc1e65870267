"""The shape of the slides' regret bounds: the risk factor, limits and comparisons."""

from typing import Any

from rsverify.arithmetic import Number, exp, expm1, log, sqrt
from rsverify.bounds import find_bound
from rsverify.claims import (
    About,
    Claim,
    Fault,
    Relation,
    all_of,
    assume,
    at_most,
    between,
    claim,
    equal,
    greater_than,
    integers,
    less_than,
    order_at_most,
    reals,
    tends_to,
)
from rsverify.papers.runs import DELTA
from rsverify.papers.sizes import BETA, SIZES, value_range

_THEOREM = "tradeoff.theorem-2"
_SMALLEST = dict.fromkeys(SIZES, 1)


def _risk_factor(u: Number) -> Number:
    """lambda(u), as the bounds have it."""
    return find_bound(_THEOREM).at(beta=u, **_SMALLEST) / find_bound("tradeoff.corollary-3").at(
        beta=u, **_SMALLEST
    )


@claim(
    "tradeoff.risk-factor",
    About(
        title="The risk factor",
        place="Contributions",
        latex=r"\lambda(u) = \frac{e^{3u} - 1}{u} > 3, \quad \lambda(u) \to 3",
        reading="The slides only define lambda; their remarks on Corollary 3 and on risk rely on this shape. "
        "Theorem 2 meets beta only in lambda(|beta| H^2), so it treats both signs alike.",
    ),
    u=reals(above=0),
    larger=reals(above=0),
)
def risk_factor_grows_from_three(u: Number, larger: Number) -> Relation:
    """For u > 0 the factor lambda(u) increases and exceeds 3, which is its limit at 0."""
    assume(less_than(u, larger))
    return all_of(
        greater_than(_risk_factor(u), 3),
        less_than(_risk_factor(u), _risk_factor(larger)),
        tends_to(_risk_factor, 3, approach="0+"),
    )


@claim(
    "tradeoff.theorem-2.closing",
    About(
        title="Closing inequalities",
        place="Proof of Theorem 2",
        latex=r"H \le \lambda_0, \quad 2 H \sqrt{T \iota} \le 2 \lambda_0 \sqrt{2 d H S T \iota^2},"
        r" \quad 3 \lambda_0 e^{|\beta| H^2} \le H \lambda(|\beta| H^2)",
        reading="Each is divided by its common positive factors, with T = KH and iota >= log 2. The last "
        "has a factor 3 to spare, which the slides do not need.",
    ),
    beta=BETA,
    **SIZES,
)
def terms_merge_into_the_bound(beta: Number, horizon: Number, **sizes: Number) -> Relation:
    """The noise term is absorbed into the bonus term, whose factor in beta is at most H lambda(|beta|
    H^2)/3."""
    span, exponent = value_range(beta, horizon), abs(beta) * horizon**2
    pairs = sizes["states"] * sizes["actions"]
    iota = log(2 * pairs * sizes["episodes"] * horizon / sizes["delta"])
    return all_of(
        at_most(horizon, span, "lambda_0"),
        at_most(1, sqrt(2 * pairs * horizon * sizes["states"] * iota), "noise"),
        between(
            3 * span,
            3 * expm1(exponent) / (abs(beta) * horizon),
            horizon * _risk_factor(exponent) / exp(exponent),
            "risk factor",
        ),
    )


def _limit_claim(corollary: int, theorem: int) -> Claim:
    printed, general = f"tradeoff.corollary-{corollary}", f"tradeoff.theorem-{theorem}"

    def limit_is_three_times_corollary(**sizes: Number) -> Relation:
        """As beta tends to 0 from either side, the theorem's bound tends to 3 times the corollary's."""
        limit = 3 * find_bound(printed).at(**sizes)
        return tends_to(lambda beta: find_bound(general).at(beta=beta, **sizes), limit)

    about = About(
        title=f"Limit of Theorem {theorem}",
        place=f"Corollary {corollary}",
        latex=r"\lambda(|\beta| H^2) \to 3",
    )
    return claim(f"{printed}.limit", about, **SIZES)(limit_is_three_times_corollary)


LIMITS = [_limit_claim(3, 2), _limit_claim(12, 11)]
_ORDINARY: dict[str, Any] = {"states": 2, "actions": 2, "episodes": 100, "delta": DELTA}


@claim(
    "tradeoff.rsq-summary-rate",
    About(
        title="RSQ's rate in the summary",
        place="Contributions",
        latex=r"\sqrt{H^4 S A T} = \tilde{O}(\sqrt{H^3 S^2 A T})",
        reading="The summary gives RSQ the same rate as RSVI, so it is compared with Theorem 11.",
        family=lambda t: {"horizon": t, "beta": 1 / t**2, **_ORDINARY},
        scope="The rates differ by sqrt(H/S), so the summary says more than Theorem 11 when H > S. It looks "
        "like a repeated line, and needs no repair beyond quoting that theorem's rate.",
        fault=Fault.SLIP,
    ),
    beta=BETA,
    **SIZES,
)
def summary_follows_from_theorem_11(**sizes: Number) -> Relation:
    """The bound of Theorem 11 is at most of the order that the summary slide gives for RSQ."""
    return order_at_most(find_bound("tradeoff.theorem-11").at(**sizes), find_bound(_THEOREM).at(**sizes))


@claim(
    "tradeoff.near-optimality",
    About(
        title="Near-optimality in beta",
        place="After Theorem 13",
        latex=r"\lambda(|\beta| H^2) \lesssim \frac{e^{|\beta| H / 2} - 1}{|\beta|}",
        reading="Nearly optimal is read as within a factor that does not grow exponentially in beta. The "
        "other sizes are held fixed, at H = 10, S = A = 2, delta = 1/10 and K = 1e300. The ratio depends on "
        "K only through logarithms, and at beta = 1 that K brings all three bounds below KH.",
        uses=("tradeoff.theorem-2", "tradeoff.theorem-11", "tradeoff.theorem-13"),
        family=lambda t: {"beta": t},
        scope="The exponents are 3 |beta| H^2 above and |beta| H/2 below. This shows that the slides' "
        "bounds do not match, not which of them is loose, and no theorem rests on the remark. It stands for "
        "T, and in the looser sense that both bounds are exponential in beta and H.",
        fault=Fault.PROOF,
        repair="tradeoff.near-optimality.repaired",
    ),
    beta=BETA,
)
def upper_bounds_match_in_beta(beta: Number) -> Relation:
    """The upper bounds of Theorems 2 and 11 nearly match Theorem 13 in their dependence on beta."""
    sizes = {**_ORDINARY, "beta": beta, "horizon": 10, "episodes": 10**300}
    lower = find_bound("tradeoff.theorem-13").at(**sizes)
    return all_of(
        order_at_most(find_bound(id).at(**sizes), lower) for id in (_THEOREM, "tradeoff.theorem-11")
    )


@claim(
    "tradeoff.near-optimality.repaired",
    About(
        title="Near-optimality in T",
        place="After Theorem 13",
        latex=r"\mathrm{upper} / \mathrm{lower} \propto \iota",
    ),
    beta=BETA,
    **SIZES | {"horizon": integers(at_least=2)},
)
def upper_bound_matches_in_episodes(episodes: Number, *, power: Number = 1, **sizes: Number) -> Relation:
    """The ratio of Theorem 2's bound to the repaired lower bound depends on K only through the logarithm
    iota."""

    def ratio(count: Number) -> Number:
        upper, lower = (
            find_bound(id).at(episodes=count, **sizes) for id in (_THEOREM, "tradeoff.theorem-13.repaired")
        )
        iota = log(2 * sizes["states"] * sizes["actions"] * count * sizes["horizon"] / sizes["delta"])
        return upper / lower / abs(iota) ** power

    return equal(ratio(episodes), ratio(1))
