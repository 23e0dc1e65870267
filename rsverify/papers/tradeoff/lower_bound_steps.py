"""The steps of the proof of Theorem 13, in the order of the slides. There a pull pays H or nothing."""

from fractions import Fraction
from typing import Any

from rsverify.arithmetic import Number, exp, log, log1p, minimum, rational, sqrt
from rsverify.claims import (
    About,
    Fault,
    Relation,
    all_of,
    assume,
    at_least,
    at_most,
    claim,
    equal,
    integers,
    less_than,
    order_at_most,
    reals,
    samples,
)
from rsverify.mdp import instances
from rsverify.papers.bandits import Bandit, separation_of_slides, swapped_pair
from rsverify.planning import evaluate

_CHANCE, _POSITIVE = reals(above=0, below=1), reals(above=0)
_ARMS = {"beta": _POSITIVE, "payoff": integers(at_least=1), "better": _CHANCE, "worse": _CHANCE}
_SMALL_BANDIT = {"beta": 1, "payoff": 1, "better": "1/2", "worse": "1/4"}
_BY_PULLS = "tradeoff.theorem-13.regret-by-pulls"
_STAY_OR_SWITCH = "Checked for two rounds of the policy that starts on arm 1 and switches after a loss."
_MOST_LIKELY = Fraction(3, 4)


def _step(name: str, title: str, latex: str, **about: Any) -> tuple[str, About]:
    return f"tradeoff.theorem-13.{name}", About(
        title=title, place="Proof of Theorem 13", latex=latex, **about
    )


@claim(
    *_step(
        "separation",
        "Size of the separation",
        r"\Delta = C \sqrt{p_1 (1 - p_1) \log K / K} \lesssim \sqrt{\log K / K}",
        reading="p_1 = p_2 + Delta, so the first equation defines Delta only implicitly.",
    ),
    better=_CHANCE,
    episodes=integers(at_least=2),
)
def separation_is_small(better: Number, episodes: Number) -> Relation:
    """The chosen separation of the arms is at most C/2 times sqrt(log(K)/K)."""
    rate = log(episodes) / episodes
    return at_most(sqrt(better * (1 - better) * rate), sqrt(rate) / 2)


def _side_conditions(base: Number, episodes: Number) -> Relation:
    separation = separation_of_slides(base, episodes)
    return all_of(at_most(separation, base, "separation"), at_most(base + separation, _MOST_LIKELY, "p_1"))


@claim(
    *_step(
        "side-conditions",
        "Side conditions",
        r"\Delta \le e^{-\beta H}, \quad p_1 \le 3/4",
        reading="For all K and H past some thresholds, as the theorem has it, and with C = 1.",
        counterexample={"beta": 1, "horizon": 100, "episodes": 10**6},
        scope="Delta stays above log(K)/(2K) as H grows, so a large H works against the first condition. "
        "Both hold if K is chosen after H.",
        fault=Fault.PROOF,
        repair="tradeoff.theorem-13.side-conditions.repaired",
    ),
    beta=_POSITIVE,
    horizon=integers(at_least=100),
    episodes=integers(at_least=10**6),
)
def large_sizes_meet_side_conditions(beta: Number, horizon: Number, episodes: Number) -> Relation:
    """Large K and H make the separation at most exp(-beta H) and the better arm's chance at most 3/4."""
    return _side_conditions(exp(-beta * horizon), episodes)


@claim(
    *_step(
        "side-conditions.repaired",
        "Side conditions, with K chosen after H",
        r"K / \log K \ge 2 e^{\beta H} \ge 8 \Rightarrow \Delta \le e^{-\beta H}, \quad p_1 \le 3/4",
    ),
    base=reals(above=0, at_most="1/4"),
    episodes=integers(at_least=2),
)
def many_episodes_meet_side_conditions(base: Number, episodes: Number) -> Relation:
    """Both side conditions hold, with C = 1, once p_2 = exp(-beta H) is at most 1/4 and at least 2
    log(K)/K."""
    assume(at_most(2 * log(episodes) / episodes, base))
    return _side_conditions(base, episodes)


def _stay_or_switch(beta: Number, payoff: Number, better: Number, worse: Number) -> tuple[Bandit, Number]:
    """The bandit, and E exp(beta (Y^1 + Y^2)) under that policy."""
    assume(less_than(worse, better))
    bandit = Bandit(beta, payoff, (better, worse))
    return bandit, better * exp(beta * payoff) * bandit.moment(better) + (1 - better) * bandit.moment(worse)


@claim(
    *_step(
        "total-regret",
        "Regret as a difference of totals",
        r"\mathrm{Regret}(K) = \frac{1}{\beta} \log \mathbb{E} e^{\beta \sum_k X_1^k}"
        r" - \frac{1}{\beta} \log \mathbb{E} e^{\beta \sum_k Y^k}",
        reading=f"The right side is not random, so the left is read as the expected regret. "
        f"{_STAY_OR_SWITCH}",
        counterexample=_SMALL_BANDIT,
        scope="It fails for policies that learn, and holds when the order of pulls is fixed in advance. "
        "The proof can do without it.",
        fault=Fault.PROOF,
        repair=_BY_PULLS,
    ),
    **_ARMS,
)
def regret_is_difference_of_totals(beta: Number, payoff: Number, better: Number, worse: Number) -> Relation:
    """The regret is the entropic value of K pulls of the better arm minus that of the K pulls made."""
    bandit, joint = _stay_or_switch(beta, payoff, better, worse)
    return equal((1 - better) * bandit.advantage, 2 * bandit.value(better) - log(joint) / beta)


@claim(
    *_step(
        "factorisation",
        "Step (i)",
        r"\mathbb{E} e^{\beta \sum_k Y^k} = \prod_k \mathbb{E} e^{\beta Y^k}",
        reading=_STAY_OR_SWITCH,
        counterexample=_SMALL_BANDIT,
        scope="A policy that learns makes the rounds dependent. The proof can do without this step.",
        fault=Fault.PROOF,
        repair=_BY_PULLS,
    ),
    **_ARMS,
)
def moment_factorises(beta: Number, payoff: Number, better: Number, worse: Number) -> Relation:
    """The exponential moment of the total reward is the product of the rounds' moments."""
    bandit, joint = _stay_or_switch(beta, payoff, better, worse)
    return equal(joint, bandit.moment(better) * bandit.moment(better**2 + (1 - better) * worse))


@claim(
    *_step(
        "worse-arm",
        "Replacing each pull by the worse arm",
        r"-\log \prod_k \mathbb{E} e^{\beta Y^k} \ge -\log \prod_k \mathbb{E} e^{\beta X_2^k}",
        reading="Checked for one round that pulls the better arm.",
        counterexample=_SMALL_BANDIT,
        scope="The inequality runs the other way. The line that the proof goes on to use is true.",
        fault=Fault.PROOF,
        repair=_BY_PULLS,
    ),
    **_ARMS,
)
def worse_arm_gives_lower_bound(beta: Number, payoff: Number, better: Number, worse: Number) -> Relation:
    """Putting the worse arm in place of every arm pulled can only lower the regret."""
    assume(less_than(worse, better))
    bandit = Bandit(beta, payoff, (better, worse))
    return at_least(-bandit.value(better), -bandit.value(worse))


@claim(
    *_step(
        "regret-by-pulls",
        "Regret by wrong pulls",
        r"\mathrm{Regret}(K) = \frac{K_0}{\beta} (\log \mathbb{E} e^{\beta X_1} - \log \mathbb{E} e^{\beta "
        r"X_2})",
        reading="Rewards are deterministic, so a pull that pays H takes an MDP of horizon H + 1. The figure "
        "that shows this MDP is missing from the text.",
    ),
    beta=reals(at_least=-10, at_most=10, nonzero=True),
    payoff=samples(1, 4),
    better=_CHANCE,
    worse=_CHANCE,
)
def each_wrong_pull_costs_the_gap(beta: Number, payoff: Number, better: Number, worse: Number) -> Relation:
    """The bandit is an episodic MDP in which an episode's regret is 0 on the better arm and the difference of
    the arms' entropic values on the worse."""
    assume(less_than(worse, better))
    mdp = instances.two_armed_bandit(int(payoff + 1), (better, worse))
    gap = Bandit(beta, payoff, (better, worse)).advantage
    policies = {arm: [[arm] * len(mdp.states)] * mdp.horizon for arm in (0, 1)}
    return all_of(
        equal(evaluate(mdp, policy, rational(beta)).regret, arm * gap) for arm, policy in policies.items()
    )


@claim(
    *_step(
        "gap",
        "Cost of a wrong pull",
        r"|\beta| \mathrm{gap} = \log(1 + \frac{\Delta (W - 1)}{p_2 W + 1 - p_2})"
        r" \ge \log(1 + \frac{\Delta (W - 1)}{2}) \ge \frac{\Delta (W - 1)}{4}",
        reading="W = exp(|beta| H) and p_2 = 1/W. The slides give only beta > 0; for beta < 0, p_2 is the "
        "chance that the better arm pays nothing.",
    ),
    beta=reals(nonzero=True),
    payoff=integers(at_least=1),
    separation=_POSITIVE,
)
def wrong_pull_is_costly(beta: Number, payoff: Number, separation: Number) -> Relation:
    """If the separation is at most p_2 = 1/W, a wrong pull costs at least Delta (W - 1)/(4 |beta|)."""
    weight = exp(abs(beta) * payoff)
    base, rise = 1 / weight, separation * (weight - 1)
    assume(at_most(separation, base), at_most(base + separation, 1))
    gap = swapped_pair(beta, payoff, base, separation).first.advantage
    relative = rise / (base * weight + 1 - base)
    return all_of(
        equal(exp(abs(beta) * gap), 1 + relative, "identity"),
        at_least(relative, rise / 2, "denominator"),
        at_least(log1p(rise / 2), rise / 4, "logarithm"),
    )


@claim(
    *_step(
        "pull-count",
        "Lemma 15 as it is used",
        r"\mathbb{E} K_0 \gtrsim \frac{p_1 (1 - p_1) \log K}{\Delta^2}",
        reading="Read kindly, for the worse of the two orders of the arms; with C = 1 the right side is K. "
        "It is checked against a policy that pulls arm 1 for K/sqrt(log K) rounds and then commits by the "
        "likelihood ratio. After m rounds that test errs with probability at most exp(-m h), where h is the "
        "squared Hellinger distance. Both sides are divided by K, and K is any number near "
        "exp(log_episodes).",
        uses=("tradeoff.lemma-14", "tradeoff.lemma-15"),
        counterexample={"base": "1/4", "log_episodes": 10**26},
        scope="That policy's share of wrong pulls tends to 0, but slowly, so the witness is huge. This step "
        "is the source of the factor sqrt(log K), which the repaired theorem does without.",
        fault=Fault.PROOF,
        repair="tradeoff.lemma-15.repaired",
    ),
    base=reals(above=0, at_most="1/4"),
    log_episodes=reals(at_least=2),
)
def wrong_pulls_fill_a_fixed_share(base: Number, log_episodes: Number) -> Relation:
    """On the bandit built for K rounds, any policy makes at least of the order of p_1 (1 - p_1)
    log(K)/Delta^2 wrong pulls."""
    episodes = exp(log_episodes)
    separation = separation_of_slides(base, episodes)
    better, trials = base + separation, episodes / sqrt(log_episodes)
    # Differences of square roots are written as quotients, since they would cancel.
    hellinger = (
        sum((separation / (sqrt(p) + sqrt(q))) ** 2 for p, q in ((better, base), (1 - better, 1 - base))) / 2
    )
    wrong_share = (trials + 1) / episodes + minimum(1, exp(-minimum(trials * hellinger, 1000)))
    return order_at_most(better * (1 - better) * log_episodes / separation**2 / episodes, wrong_share)


@claim(
    *_step(
        "substitution",
        "Halving the exponent",
        r"\sqrt{p_1 (1 - p_1)} (e^{\beta H} - 1) \ge (e^{\beta H / 2} - 1) / 2",
        reading="The slides hide the constant; 1/2 serves.",
    ),
    root=reals(above=1),
    better=reals(above=0, at_most=_MOST_LIKELY),
)
def variance_halves_the_exponent(root: Number, better: Number) -> Relation:
    """For exp(-beta H) <= p_1 <= 3/4, the arm's standard deviation costs no more than half of the
    exponent."""
    assume(at_least(better * root**2, 1))
    return at_least(sqrt(better * (1 - better)) * (root**2 - 1), (root - 1) / 2)


@claim(
    *_step(
        "episodes-to-steps",
        "From K to T",
        r"\sqrt{K \log K} \gtrsim \sqrt{T \log T}",
        reading="T = KH, and the hidden constant is universal, since the theorem is about the growth in H.",
        counterexample={"episodes": 2, "horizon": 10**24},
        scope="The ratio is at least sqrt(H). For a fixed H the step is true.",
        fault=Fault.PROOF,
        repair="tradeoff.theorem-13.repaired",
    ),
    episodes=integers(at_least=2),
    horizon=integers(at_least=1),
)
def steps_may_replace_episodes(episodes: Number, horizon: Number) -> Relation:
    """sqrt(K log K) is at least of the order of sqrt(T log T)."""
    steps = episodes * horizon
    return order_at_most(sqrt(steps * log(steps)), sqrt(episodes * log(episodes)))
