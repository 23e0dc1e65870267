"""Theorem 13 of the slides, its two lemmas, and their repairs."""

from fractions import Fraction

from rsverify.arithmetic import Number, exp, expm1, log1p, sqrt
from rsverify.bounds import find_bound
from rsverify.claims import (
    About,
    Argument,
    Fault,
    Relation,
    all_of,
    assume,
    at_least,
    at_most,
    claim,
    integers,
    less_than,
    order_at_most,
    reals,
)
from rsverify.claims.theorems import stated
from rsverify.papers.bandits import divergence, separation_of_slides
from rsverify.papers.sizes import value_range
from rsverify.papers.tradeoff import lower_bound_proof as proof, many_actions
from rsverify.papers.tradeoff.likelier_arm import ANY_K, likelier_arm, most_wrong_pulls

PLACE = "Regret lower bound"
CHANCE = reals(above=0, below=1)
_PULLS_LATEX = r"\mathbb{E} K_0 \gtrsim \frac{\log K}{D}"
_REGRET_LATEX = r"\mathbb{E}[\mathrm{Regret}(K)] \ge \frac{e^{|\beta| H / 2} - 1}{|\beta|} \sqrt{T \log T}"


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
        latex=_PULLS_LATEX,
        reading="The slides do not define D; it is read as the divergence of the worse arm from the better. "
        "The lemma puts no condition on the policy, so it covers those that try arm 2 a fixed number of "
        "times and then keep to arm 1, the better one.",
        counterexample={"trials": 0, "episodes": 10**6, "worse": "1/4", "separation": "1/4"},
        scope="This is the theorem of Lai and Robbins with its hypothesis left unsaid: the policy must do "
        "well on every bandit. One that always pulls arm 1 has K_0 = 0. With the hypothesis, and on a bandit "
        "that is fixed as K grows, the lemma stands. The fault of substance is its use on a bandit that "
        "changes with K (tradeoff.theorem-13.pull-count).",
        fault=Fault.SLIP,
        repair="tradeoff.lemma-15.consistent",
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
    "tradeoff.lemma-15.either-order",
    About(
        title="Lemma 15 with the order of the arms hidden",
        place=PLACE,
        latex=_PULLS_LATEX,
        reading="Not printed: a kinder reading, in which the policy is not told which arm is better. "
        f"{ANY_K}",
        argument=likelier_arm(
            "The bandit is fixed, and so is h, while log(K) is 6t.",
            family=lambda t: {"log_episodes": 6 * t, "worse": "1/4", "separation": "1/4"},
            arms=lambda worse, separation, **_: (worse, separation),
        ),
        scope="That policy's wrong pulls stay bounded as K grows. It is built for these two chances, so it "
        "says nothing against a bound for policies that do well on every bandit.",
        fault=Fault.SLIP,
        repair="tradeoff.lemma-15.consistent",
    ),
    log_episodes=reals(at_least=1),
    worse=CHANCE,
    separation=CHANCE,
)
def every_policy_explores_in_some_order(log_episodes: Number, worse: Number, separation: Number) -> Relation:
    """For large K and any policy, one of the two orders of the arms makes it pull the worse one at least of
    the order of log(K)/D times on average."""
    assume(less_than(worse + separation, 1))
    bound = log_episodes / divergence(worse, worse + separation)
    return order_at_most(bound, most_wrong_pulls(worse, separation))


consistent_policies_explore = stated(
    "tradeoff.lemma-15.consistent",
    About(
        title="Lemma 15 for consistent policies",
        place=PLACE,
        latex=r"\mathbb{E} K_0 \ge \frac{1}{D} \log \frac{K}{4M}, \quad M = \mathbb{E} K_0 + "
        r"\mathbb{E}' K_0",
        reading="The reading of Lai and Robbins, at a finite K. In the second bandit arm 2 is raised above "
        "arm 1, and D is the divergence between its two chances. A consistent policy has log M = o(log K), "
        "which gives the lemma.",
    ),
    proof.consistent_policies_explore,
    """A policy whose wrong pulls on a bandit and on its rival add up to M on average pulls the worse arm of
    the first at least log(K/(4M))/D times.""",
)


some_order_of_arms_misleads = stated(
    "tradeoff.lemma-15.repaired",
    About(
        title="Lemma 15 for any policy, at a finite K",
        place=PLACE,
        latex=r"\frac{\mathbb{E} K_0 + \mathbb{E}' K_0}{2} \ge \frac{K}{4} e^{-K D}",
        reading="D is the larger of the two divergences between the arms.",
    ),
    proof.some_order_misleads,
    """Averaged over the two orders of the arms, any policy pulls the worse one at least (K/4) exp(-K D)
    times.""",
)


@claim(
    "tradeoff.theorem-13",
    About(
        title="Theorem 13",
        place=PLACE,
        latex=_REGRET_LATEX,
        reading="The fairest reading: for each algorithm on some MDP with S states and A actions, with K "
        "chosen after H as the proof needs, and up to a constant that may depend on all but K. Read for all "
        f"K and H past two thresholds, the bound would also exceed KH. {ANY_K}",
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
        argument=Argument(
            steps=(
                "On the proof's own bandit, pulling the likelier arm has a regret of order sqrt(K/log(K)) "
                "(tradeoff.theorem-13.own-bandit). The next steps show that no other MDP of a fixed size "
                "serves either.",
                "Take the N = A^(SH) deterministic policies as the arms of a bandit. An episode with return "
                "R pays its policy (exp(beta R) - 1)/(exp(beta H) - 1), which lies in [0, 1] and rises with "
                "R for either sign of beta.",
                "By the paper's Lemma D.1 (cascaded.lemma-d.1), a policy's regret is at most "
                "D = (exp(|beta| H) - 1)/|beta| times the shortfall of its mean payment from the best one.",
                "Over K >= N rounds, the algorithm MOSS has an expected total shortfall of at most 39 "
                "sqrt(NK) + N (Lattimore and Szepesvari, Bandit Algorithms, Theorem 9.1). Run one copy for "
                "each start state. Then the expected regret is at most S D (39 sqrt(NK) + N) on every MDP.",
                "At any fixed beta, H, S and A, the bound exceeds that by a factor of order sqrt(log(K)), "
                "and log(K) is of order t^2.",
            ),
            family=lambda t: {
                "beta": 1,
                "horizon": 5,
                "states": 3,
                "actions": 2,
                "log_episodes": 10**11 * t**2,
            },
            members=(1, 10, 1000),
        ),
        scope="The factor sqrt(log T) is what fails, first of all on the proof's own bandit "
        "(tradeoff.theorem-13.own-bandit). The bound does hold if the number of actions may grow with K "
        "(tradeoff.theorem-13.many-actions). The exponential dependence on beta and H stands.",
        fault=Fault.RESULT,
        repair="tradeoff.theorem-13.repaired",
    ),
    beta=reals(nonzero=True),
    **dict.fromkeys(("horizon", "states", "actions"), integers(at_least=1)),
    log_episodes=reals(at_least=1),
)
def regret_grows_exponentially(
    beta: Number, horizon: Number, states: Number, actions: Number, log_episodes: Number
) -> Relation:
    """For large K and H, any algorithm's expected regret is at least (e^(|beta| H/2) - 1) sqrt(T log
    T)/|beta|."""
    episodes, policies = exp(log_episodes), actions ** (states * horizon)
    assume(at_most(policies, episodes), at_most(2 * log_episodes, episodes * exp(-abs(beta) * horizon)))
    regret = states * value_range(beta, horizon) * (39 * sqrt(policies * episodes) + policies)
    bound = find_bound("tradeoff.theorem-13").at(beta=beta, horizon=horizon, episodes=episodes)
    return order_at_most(bound, regret, "the bound, and one algorithm's regret from above")


def _own_arms(beta: Number, horizon: Number, log_episodes: Number) -> tuple[Number, Number]:
    """The proof's p_2 and Delta, at C = 1."""
    base = exp(-beta * horizon)
    return base, separation_of_slides(base, exp(log_episodes))


@claim(
    "tradeoff.theorem-13.own-bandit",
    About(
        title="Theorem 13 on its own bandit",
        place=PLACE,
        latex=_REGRET_LATEX,
        reading="The kindest reading of the proof's bandit: K is chosen after H and meets both side "
        f"conditions, C is 1, and the order of the arms is hidden. {ANY_K}",
        uses=("tradeoff.theorem-13.regret-by-pulls", "tradeoff.theorem-13.gap"),
        argument=likelier_arm(
            "Each wrong pull costs the difference of the arms' values, which is of order Delta at a fixed "
            "beta and H. Delta is of order sqrt(log(K)/K) and h of order Delta^2, so the regret is of order "
            "sqrt(K/log(K)). The bound exceeds that by a factor of order log(K), and log(K) is 6t.",
            family=lambda t: {"beta": 1, "horizon": 2, "log_episodes": 6 * t},
            arms=_own_arms,
        ),
        scope="The bound exceeds that policy's regret by a factor of order sqrt(H) log(K), so not even a "
        "constant that depends on beta and H serves. The numbers are at H = 2, and the steps hold at every "
        "H. With the printed constant 1, the bound already exceeds the worst policy's regret at beta = 1, H "
        "= 2 and K = 100.",
        fault=Fault.RESULT,
        repair="tradeoff.theorem-13.repaired",
    ),
    beta=reals(above=0),
    horizon=integers(at_least=1),
    log_episodes=reals(at_least=1),
)
def bound_holds_on_its_bandit(beta: Number, horizon: Number, log_episodes: Number) -> Relation:
    """On the bandit that the proof builds, in one of the two orders of its arms, any algorithm's expected
    regret is at least of the order of Theorem 13's bound."""
    episodes, (base, separation) = exp(log_episodes), _own_arms(beta, horizon, log_episodes)
    assume(at_most(separation, base), at_most(base + separation, Fraction(3, 4)))
    # The two arms' values would cancel, so their difference is taken from its closed form.
    gap = log1p(separation * expm1(beta * horizon) / (2 - base)) / beta
    bound = find_bound("tradeoff.theorem-13").at(beta=beta, horizon=horizon, episodes=episodes)
    return order_at_most(bound, gap * most_wrong_pulls(base, separation))


many_actions_force_the_bound = stated(
    "tradeoff.theorem-13.many-actions",
    About(
        title="Theorem 13 with any number of actions",
        place=PLACE,
        latex=_REGRET_LATEX,
        reading="The theorem does not limit the MDP. Take K + 1 actions, of which one, drawn at random, pays "
        "1 at the first step and leads to a state that goes on paying. The others lead to one that never "
        "pays. By episode k an algorithm has tried at most k, so it misses with probability at least "
        "1 - k/(K + 1). The theorem stands on this reading, but the regret comes from the number of actions "
        "and owes nothing to risk. Over K episodes, any algorithm is a mixture of finitely many "
        "deterministic ones.",
    ),
    many_actions.theorem,
    """If T >= (2 (e^(|beta| H/2) - 1)/|beta|)^4, then for any algorithm some MDP with K + 1 actions has an
    expected regret of at least Theorem 13's bound.""",
)


regret_grows_with_root_of_weight = stated(
    "tradeoff.theorem-13.repaired",
    About(
        title="Theorem 13, repaired",
        place=PLACE,
        latex=r"\mathbb{E}[\mathrm{Regret}(K)] \ge \frac{e^{|\beta| (H - 1) / 2} - 1}{45 |\beta|} \sqrt{K}",
        reading="With W = exp(|beta| (H - 1)), the arms differ by 1/(2 sqrt(W K)) from p_2 = 1/W, and the "
        "MDP is the worse of their two orders. A reward of H - 1 fits an MDP of horizon H.",
        uses=("tradeoff.lemma-15.repaired", "tradeoff.theorem-13.repaired.constant"),
    ),
    proof.theorem,
    """If K >= W = e^(|beta| (H - 1)) >= 4, then for any algorithm some two-armed MDP has an expected regret
    of at least (sqrt(W) - 1) sqrt(K) / (45 |beta|).""",
)


@claim(
    "tradeoff.theorem-13.repaired.constant",
    About(
        title="The constant of the repaired theorem",
        place=PLACE,
        latex=r"\frac{K \Delta^2}{p_i (1 - p_i)} \le \frac{1}{3}, \quad \frac{K e^{-1/3}}{4} \cdot "
        r"\frac{\Delta (W - 1)}{4} \ge \frac{(\sqrt{W} - 1) \sqrt{K}}{45}",
        reading="`root` is sqrt(W) and `spread` is sqrt(K). The first inequality bounds K D in the repaired "
        "Lemma 15; Lemma 14 gives the other order of p and p' when the two outcomes are exchanged. The "
        "second multiplies the wrong pulls by their cost. Together they carry the repair to every K and W.",
        uses=("tradeoff.lemma-14", "tradeoff.theorem-13.gap"),
    ),
    root=reals(at_least=2),
    spread=reals(at_least=2),
)
def constant_of_the_repair(root: Number, spread: Number) -> Relation:
    """For K >= W >= 4, the repair's arms are hard enough to tell apart, and far enough apart, for the
    constant 1/45."""
    assume(at_most(root, spread))
    episodes, base, separation = spread**2, 1 / root**2, 1 / (2 * root * spread)
    regret = episodes * exp(Fraction(-1, 3)) / 4 * separation * (root**2 - 1) / 4
    return all_of(
        (at_most(3 * episodes * separation**2, p * (1 - p), "divergence") for p in (base, base + separation)),
        at_least(regret, (root - 1) * spread / 45, "regret"),
    )
