"""How the paper compares its bounds with gap-free ones and with each other.

D stands for (exp(|beta| H) - 1)/|beta|, W for exp(|beta| (H - 1)), and `share` for mu = Delta_min/D.
"""

from collections.abc import Callable

from rsverify.arithmetic import Number, exp, log, sqrt
from rsverify.bounds import find_bound
from rsverify.claims import (
    About,
    Fault,
    Relation,
    all_of,
    assume,
    at_least,
    at_most,
    between,
    claim,
    equal,
    for_each,
    integers,
    one_of,
    order_at_most,
    reals,
    sequences,
    sum_over,
)
from rsverify.papers.sizes import BETA, SIZES, value_range

_PLACE, _POSITIVE = "Section 6.1", reals(above=0)
_RISK = {"beta": BETA, "horizon": SIZES["horizon"]}
_GAPPED = {**_RISK, "share": reals(above=0, at_most=1)}
_NO_POLYNOMIALS = "Polynomial factors in H, S and A and logarithms are left out, as in the text."
_BRANCHES = ("cascaded.equation-6.1.gap-dependent", "cascaded.equation-6.1.gap-free")


def _values(beta: Number, horizon: Number, share: Number, **others: Number) -> dict[str, Number]:
    return {"beta": beta, "horizon": horizon, "gap": share * value_range(beta, horizon), **others}


@claim(
    "cascaded.equation-6.1.large-gap",
    About(
        title="A large gap",
        place=_PLACE,
        latex=r"\Delta_{\min} = \mu D \Rightarrow D \min\{D / \Delta_{\min}, \sqrt{K}\} \le D / \mu",
        reading=_NO_POLYNOMIALS,
    ),
    **_GAPPED,
    episodes=SIZES["episodes"],
)
def large_gap_leaves_one_exponential(**sizes: Number) -> Relation:
    """With Delta_min = mu D the bound (6.1) is at most D/mu for every K, so for mu near 1 one factor D
    remains."""
    bound = find_bound("cascaded.equation-6.1").at(**_values(**sizes))
    return at_most(bound, value_range(sizes["beta"], sizes["horizon"]) / sizes["share"])


@claim(
    "cascaded.equation-6.1.small-gap",
    About(
        title="A small gap",
        place=_PLACE,
        latex=r"\mu \le \log K / \sqrt{K} \Rightarrow D \sqrt{K} \le \log K \cdot D^2 / \Delta_{\min}",
        reading=_NO_POLYNOMIALS,
    ),
    **_GAPPED,
    episodes=integers(at_least=2),
)
def small_gap_favours_square_root(**sizes: Number) -> Relation:
    """If mu <= log(K)/sqrt(K), the square-root bound is the better one, up to a logarithm."""
    episodes = sizes["episodes"]
    assume(at_most(sizes["share"], log(episodes) / sqrt(episodes)))
    with_gap, without = (find_bound(id).at(**_values(**sizes)) for id in _BRANCHES)
    return at_most(without, log(episodes) * with_gap)


@claim(
    "cascaded.sample-complexity",
    About(
        title="Sample complexities",
        place=_PLACE,
        latex=r"K = \frac{D^2}{\Delta_{\min} \varepsilon} \text{ against } K = \frac{D^2}{\varepsilon^2}",
        reading="The conversion of a regret bound, for any run that meets one. `losses` are the regrets of "
        "its K policies, and `is_bad` may be 1 only for a policy that loses 3 epsilon or more. The counts "
        "are sufficient, although written with Omega. `poly` is the polynomial and logarithmic factor.",
    ),
    **_GAPPED,
    uses_gap=one_of(True, False),
    accuracy=_POSITIVE,
    poly=_POSITIVE,
    episodes=SIZES["episodes"],
    losses=sequences(reals(at_least=0)),
    is_bad=sequences(reals(at_least=0, at_most=1)),
)
def regret_converts_to_samples(
    uses_gap: bool, poly: Number, losses: Callable, is_bad: Callable, **sizes: Number
) -> Relation:
    """If the regret meets either bound and K is at least the matching sample complexity, a policy drawn from
    the K played loses at most epsilon in the mean, and under 3 epsilon with probability 2/3 or more."""
    values, episodes, accuracy = _values(**sizes), sizes["episodes"], sizes["accuracy"]
    regret = sum_over(losses, 1, episodes)
    needed = find_bound("cascaded.sample-complexity" + ".gap-free" * (not uses_gap)).at(**values)
    assume(
        at_most(regret, poly * find_bound(_BRANCHES[not uses_gap]).at(**values)),
        at_least(episodes, needed * (poly if uses_gap else poly**2)),
        for_each(lambda k: at_most(3 * accuracy * is_bad(k), losses(k)), 1, episodes),
    )
    return all_of(at_most(regret, accuracy * episodes), at_most(sum_over(is_bad, 1, episodes), episodes / 3))


@claim(
    "cascaded.sample-complexity.gain",
    About(
        title="The gain in samples",
        place=_PLACE,
        latex=r"\varepsilon \le \Delta_{\min} / D \Rightarrow \frac{D^2}{\Delta_{\min} \varepsilon}"
        r" \le \frac{1}{D} \frac{D^2}{\varepsilon^2}",
        reading="The gain is in the ratio of the two bounds. The better one is still at least "
        "D^3/Delta_min^2.",
    ),
    **_GAPPED,
    accuracy=_POSITIVE,
)
def small_accuracy_gains_a_factor(**sizes: Number) -> Relation:
    """For epsilon <= Delta_min/D, the gap-dependent sample complexity is smaller by the exponential factor
    D."""
    assume(at_most(sizes["accuracy"], sizes["share"]))
    with_gap, without = (
        find_bound(f"cascaded.sample-complexity{end}").at(**_values(**sizes)) for end in ("", ".gap-free")
    )
    return at_most(with_gap, without / value_range(sizes["beta"], sizes["horizon"]))


def _shortfall(beta: Number, horizon: Number) -> Number:
    """The upper bound over the lower one, in which Delta_min cancels, divided by W - 1."""
    weight = exp(abs(beta) * (horizon - 1))
    sizes = {"beta": beta, "horizon": horizon, "gap": 1 / (8 * abs(beta))}
    assume(at_least(weight, 4))
    return (
        find_bound(_BRANCHES[0]).at(**sizes) / find_bound("cascaded.theorem-6.4.a").at(**sizes) / (weight - 1)
    )


@claim(
    "cascaded.shortfall",
    About(
        title="Distance between the bounds",
        place="Section 6.2",
        latex=r"\mathrm{upper} / \mathrm{lower} \lesssim (e^{|\beta| (H - 1)} - 1) \, \mathrm{poly}",
        reading="The ratio is taken without its polynomial and logarithmic factors, which at a fixed H "
        "cannot make up for an exponential in beta.",
        uses=("cascaded.theorem-6.1", "cascaded.theorem-6.4"),
        family=lambda t: {"beta": t, "horizon": 2},
        scope="A further factor exp(2 |beta|) is missing. The remark stands for bounded |beta|, as the "
        "repair shows, and no theorem rests on it.",
        fault=Fault.PROOF,
        repair="cascaded.shortfall.repaired",
    ),
    beta=BETA,
    horizon=integers(at_least=2),
)
def bounds_differ_by_one_exponential(beta: Number, horizon: Number) -> Relation:
    """For W >= 4 the lower bound falls short of the upper by the factor W - 1 and polynomial factors."""
    return order_at_most(_shortfall(beta, horizon), 1)


@claim(
    "cascaded.shortfall.repaired",
    About(
        title="Distance between the bounds, repaired",
        place="Section 6.2",
        latex=r"\mathrm{upper} / \mathrm{lower} \asymp e^{2 |\beta|} (e^{|\beta| (H - 1)} - 1) \, "
        r"\mathrm{poly}",
    ),
    beta=BETA,
    horizon=integers(at_least=2),
)
def bounds_differ_by_two_more_steps(beta: Number, horizon: Number) -> Relation:
    """For W >= 4, and polynomial factors aside, the upper bound is 1 to 16/9 times e^(2 |beta|) (W - 1) the
    lower."""
    return between(1, _shortfall(beta, horizon) / exp(2 * abs(beta)), 16 / 9)


@claim(
    "cascaded.small-beta-match",
    About(
        title="The bounds for small beta",
        place="Section 6.2",
        latex=r"\frac{H^5 S^2 A \log^2(HSAK/\delta) / \Delta_{\min}}{H / \Delta_{\min}} "
        r"= H^4 S^2 A \log^2(HSAK/\delta)",
        reading="Nearly matches is read as: in beta and Delta_min. The powers of H differ by 4 and 5.",
    ),
    gap=_POSITIVE,
    **SIZES,
)
def small_beta_bounds_match_in_gap(gap: Number, **sizes: Number) -> Relation:
    """The bounds of Corollary 6.3 exceed the second bound of Theorem 6.4 by H^4 S^2 A log^2(HSAK/delta) and
    H^5 S A log(HSAK/delta), whatever beta and the gap."""
    horizon, states, actions = sizes["horizon"], sizes["states"], sizes["actions"]
    logarithm = log(horizon * states * actions * sizes["episodes"] / sizes["delta"])
    ratios = {
        "rsvi2": horizon**4 * states**2 * actions * logarithm**2,
        "rsq2": horizon**5 * states * actions * logarithm,
    }
    lower = find_bound("cascaded.theorem-6.4.b").at(gap=gap, **sizes)
    return all_of(
        equal(find_bound(f"cascaded.corollary-6.3.{agent}").at(gap=gap, **sizes), ratio * lower)
        for agent, ratio in ratios.items()
    )
