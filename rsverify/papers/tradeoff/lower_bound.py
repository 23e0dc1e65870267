"""Theorem 13 of the slides, its two lemmas, and their repairs."""

from fractions import Fraction

from rsverify.arithmetic import Number, exp, floor, maximum
from rsverify.bounds import find_bound
from rsverify.claims import (
    About,
    Fault,
    Relation,
    assume,
    at_least,
    at_most,
    by_effort,
    claim,
    integers,
    less_than,
    one_of,
    order_at_most,
    reals,
    samples,
)
from rsverify.papers.bandits import beta_of, divergence, separation_of_slides, swapped_pair
from rsverify.planning import least_loss

PLACE = "Regret lower bound"
CHANCE = reals(above=0, below=1)


@claim(
    "tradeoff.lemma-14",
    About(
        title="Lemma 14",
        place=PLACE,
        latex=r"\mathrm{KL}(\mathrm{Ber}(p') \| \mathrm{Ber}(p)) \le \frac{(p - p')^2}{p(1 - p)}",
    ),
    lower=CHANCE,
    higher=CHANCE,
)
def divergence_below_chi_square(lower: Number, higher: Number, *, share: Number = 1) -> Relation:
    """For 0 < p' < p < 1, the divergence of Ber(p') from Ber(p) is at most (p - p')^2 / (p (1 - p))."""
    assume(less_than(lower, higher))
    bound = find_bound("tradeoff.lemma-14").at(probability=lower, separation=higher - lower)
    return at_most(divergence(lower, higher), share * bound)


@claim(
    "tradeoff.lemma-15",
    About(
        title="Lemma 15",
        place=PLACE,
        latex=r"\mathbb{E} K_0 \gtrsim \frac{\log K}{D}",
        reading="The slides do not define D; it is read as the divergence of the worse arm from the better. "
        "The lemma puts no condition on the policy, so it covers those that try arm 2 a fixed number of "
        "times and then keep to arm 1, the better one.",
        counterexample={"trials": 0, "episodes": 10**6, "worse": "1/4", "separation": "1/4"},
        scope="A policy that always pulls arm 1 has K_0 = 0 for every K. The lemma resembles the theorem of "
        "Lai and Robbins, which is about consistent policies on a fixed bandit and is not in question. That "
        "theorem would not serve here, as the proof lets the bandit change with K: see "
        "tradeoff.theorem-13.pull-count.",
        fault=Fault.RESULT,
        repair="tradeoff.lemma-15.repaired",
    ),
    trials=integers(at_least=0),
    episodes=integers(at_least=2),
    worse=CHANCE,
    separation=CHANCE,
)
def every_policy_explores(trials: Number, episodes: Number, worse: Number, separation: Number) -> Relation:
    """For large K, any policy pulls the worse of two arms at least of the order of log(K)/D times on
    average."""
    assume(at_most(trials, episodes), less_than(worse + separation, 1))
    bound = find_bound("tradeoff.lemma-15").at(episodes=episodes, probability=worse, separation=separation)
    return order_at_most(bound, trials)


@claim(
    "tradeoff.lemma-15.repaired",
    About(
        title="Lemma 15, repaired",
        place=PLACE,
        latex=r"\frac{\mathbb{E} K_0 + \mathbb{E}' K_0}{2} \ge \frac{K}{4} e^{-K D}",
        reading="D is the larger of the two divergences between the arms. The policy checked is the one "
        "with the fewest wrong pulls, found by exact dynamic programming.",
    ),
    episodes=samples(1, 2, 5, 12),
    worse=CHANCE,
    share=CHANCE,
)
def some_order_of_arms_misleads(
    episodes: Number, worse: Number, share: Number, *, divisor: int = 4
) -> Relation:
    """Averaged over the two orders of the arms, any policy pulls the worse one at least (K/4) exp(-K D)
    times."""
    better = worse + share * (1 - worse)
    largest = maximum(divergence(worse, better), divergence(better, worse))
    fewest = least_loss((better, worse), (worse, better), episodes) / 2
    return at_least(fewest, episodes * exp(-episodes * largest) / divisor)


@claim(
    "tradeoff.theorem-13",
    About(
        title="Theorem 13",
        place=PLACE,
        latex=r"\mathbb{E}[\mathrm{Regret}(K)] \ge \frac{e^{|\beta| H / 2} - 1}{|\beta|} \sqrt{T \log T}",
        reading="For each algorithm on some MDP, and up to a constant, as in the proof. No regret exceeds "
        "KH, so the bound is compared with KH.",
        uses=(
            "tradeoff.lemma-14",
            "tradeoff.lemma-15",
            *(
                f"tradeoff.theorem-13.{step}"
                for step in (
                    *("separation", "side-conditions", "total-regret", "factorisation", "worse-arm"),
                    *("regret-by-pulls", "gap", "pull-count", "substitution", "episodes-to-steps"),
                )
            ),
        ),
        counterexample={"beta": 1, "horizon": 100, "episodes": 10**6},
        scope="However large K and H must be, raising H further lifts the bound past any multiple of KH, "
        "against Lemma 1. If K may instead grow with exp(|beta| H), this conflict goes, but the bound still "
        "fails on the bandit of the proof: see tradeoff.theorem-13.own-bandit. That reading is not refuted "
        "for MDPs with more states or actions. The exponential dependence itself stands.",
        fault=Fault.RESULT,
        repair="tradeoff.theorem-13.repaired",
    ),
    beta=reals(nonzero=True),
    horizon=integers(at_least=2),
    episodes=integers(at_least=2),
)
def regret_grows_exponentially(beta: Number, horizon: Number, episodes: Number) -> Relation:
    """For large K and H, any algorithm's expected regret is at least (e^(|beta| H/2) - 1) sqrt(T log
    T)/|beta|."""
    sizes = {"beta": beta, "horizon": horizon, "episodes": episodes}
    return order_at_most(
        find_bound("tradeoff.theorem-13").at(**sizes), find_bound("tradeoff.lemma-1").at(**sizes)
    )


@claim(
    "tradeoff.theorem-13.own-bandit",
    About(
        title="Theorem 13 on its own bandit",
        place=PLACE,
        latex=r"\frac{e^{\beta H / 2} - 1}{\beta} \sqrt{T \log T} \lesssim K \cdot \mathrm{gap}",
        reading="K is large enough for both side conditions of the proof, whose constant C is taken as 1. "
        "No algorithm loses more than one that always pulls the worse arm.",
        counterexample={"weight": 4, "horizon": 10**24, "episodes": 100},
        scope="The ratio of the sides exceeds a multiple of sqrt(H), the price of writing T for K. At "
        "beta = 1, H = 2 and K = 100 the bound already exceeds the worst policy's regret.",
        fault=Fault.RESULT,
        repair="tradeoff.theorem-13.repaired",
    ),
    weight=reals(above=1),
    horizon=integers(at_least=1),
    episodes=integers(at_least=2),
)
def bound_holds_on_its_bandit(weight: Number, horizon: Number, episodes: Number) -> Relation:
    """On the bandit that the proof builds, the expected regret is at least of the order of Theorem 13's
    bound."""
    beta, base = beta_of(weight, horizon), 1 / weight
    separation = separation_of_slides(base, episodes)
    assume(at_most(separation, base), at_most(base + separation, Fraction(3, 4)))
    worst = episodes * swapped_pair(beta, horizon, base, separation).first.advantage
    return order_at_most(
        find_bound("tradeoff.theorem-13").at(beta=beta, horizon=horizon, episodes=episodes), worst
    )


@claim(
    "tradeoff.theorem-13.repaired",
    About(
        title="Theorem 13, repaired",
        place=PLACE,
        latex=r"\mathbb{E}[\mathrm{Regret}(K)] \ge \frac{e^{|\beta| (H - 1) / 2} - 1}{45 |\beta|} \sqrt{K}",
        reading="With W = exp(|beta| (H - 1)), the arms differ by 1/(2 sqrt(W K)) from p_2 = 1/W. The mean "
        "regret over the two orders of the arms, and so the larger one, is checked for the Bayes-optimal "
        "policy. A reward of H - 1 fits an MDP of horizon H.",
        uses=("tradeoff.lemma-14", "tradeoff.lemma-15.repaired", "tradeoff.theorem-13.gap"),
    ),
    sign=one_of(1, -1),
    weight=samples(4, 9, 16),
    horizon=samples(2, 10),
)
def regret_grows_with_root_of_weight(
    sign: Number, weight: Number, horizon: Number, *, factor: int = 1
) -> Relation:
    """If K >= W = e^(|beta| (H - 1)) >= 4, then for any algorithm some two-armed MDP has an expected regret
    of at least (sqrt(W) - 1) sqrt(K) / (45 |beta|)."""
    # K is W times a square, so that the separation is rational.
    root = floor((by_effort(17, 37, 65) / weight) ** Fraction(1, 2))
    beta, episodes = beta_of(weight, horizon - 1, sign), weight * root**2
    pair = swapped_pair(beta, horizon - 1, 1 / weight, 1 / (2 * weight * root))
    bound = find_bound("tradeoff.theorem-13.repaired").at(beta=beta, horizon=horizon, episodes=episodes)
    return at_least(pair.least_summed_regret(episodes) / 2, factor * bound)
