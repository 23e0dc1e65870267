"""The steps of the proof of Theorem 13, in the order of the slides. There a pull pays H or nothing."""

from collections import defaultdict
from collections.abc import Callable
from fractions import Fraction
from itertools import product
from math import prod
from typing import Any

from rsverify.arithmetic import Number, exp, log, log1p, rational, sqrt
from rsverify.claims import (
    About,
    Distribution,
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
    one_of,
    order_at_most,
    reals,
)
from rsverify.claims.theorems import stated
from rsverify.papers.bandits import Bandit, separation_of_slides, swapped_pair
from rsverify.papers.tradeoff import pull_counts
from rsverify.papers.tradeoff.likelier_arm import ANY_K, likelier_arm, most_wrong_pulls
from rsverify.papers.tradeoff.lower_bound import CHANCE
from rsverify.planning import entropic_value

_POSITIVE = reals(above=0)
_ARMS = {"beta": _POSITIVE, "payoff": integers(at_least=1), "better": CHANCE, "worse": CHANCE}
_SMALL_BANDIT = {"beta": 1, "payoff": 1, "better": "1/2", "worse": "1/4"}
_BY_PULLS = "tradeoff.theorem-13.regret-by-pulls"
_ROUNDS = 3
_GIVEN = one_of("K_0", "nothing")
_TWO_LOSSES = (
    "The slide conditions on K_0, and `given` says whether the expectations do. Checked for three rounds of "
    "the policy that keeps to arm 2 unless it loses twice, so that K_0 says nothing of arm 1's outcomes."
)
_IN_ADVANCE = (
    "It fails for a policy that learns, with or without the conditioning, and holds when the order of pulls "
    "is fixed in advance: see tradeoff.theorem-13.fixed-order. The proof can do without this step."
)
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
    better=CHANCE,
    episodes=integers(at_least=2),
)
def separation_is_small(better: Number, episodes: Number) -> Relation:
    """The chosen separation of the arms is at most C/2 times sqrt(log(K)/K)."""
    rate = log(episodes) / episodes
    return at_most(sqrt(better * (1 - better) * rate), sqrt(rate) / 2)


def _side_conditions(base: Number, separation: Number) -> Relation:
    return all_of(at_most(separation, base, "separation"), at_most(base + separation, _MOST_LIKELY, "p_1"))


@claim(
    *_step(
        "side-conditions",
        "Side conditions",
        r"\Delta \le e^{-\beta H}, \quad p_1 \le 3/4",
        reading="For all K and H past some thresholds, as the theorem has it, and with C = 1.",
        counterexample={"beta": 1, "horizon": 100, "episodes": 10**6},
        scope="Delta stays above log(K)/(2K) as H grows, so a large H works against the first condition. "
        "The sentence can also be read as choosing K after H, and then it stands, as the repair shows; the "
        "theorem then needs a K that is exponential in beta H.",
        fault=Fault.PROOF,
        repair="tradeoff.theorem-13.side-conditions.repaired",
    ),
    beta=_POSITIVE,
    horizon=integers(at_least=100),
    episodes=integers(at_least=10**6),
)
def large_sizes_meet_side_conditions(beta: Number, horizon: Number, episodes: Number) -> Relation:
    """Large K and H make the separation at most exp(-beta H) and the better arm's chance at most 3/4."""
    base = exp(-beta * horizon)
    return _side_conditions(base, separation_of_slides(base, episodes))


@claim(
    *_step(
        "side-conditions.repaired",
        "Side conditions, with K chosen after H",
        r"K / \log K \ge 2 e^{\beta H} \ge 8 \Rightarrow \Delta \le e^{-\beta H}, \quad p_1 \le 3/4",
        reading="The separation is free, and fixes log(K)/K through its definition. That covers every K.",
    ),
    base=reals(above=0, at_most="1/4"),
    separation=CHANCE,
)
def many_episodes_meet_side_conditions(base: Number, separation: Number, *, margin: Number = 2) -> Relation:
    """Both side conditions hold, with C = 1, once p_2 = exp(-beta H) is at most 1/4 and at least 2
    log(K)/K."""
    better = base + separation
    assume(at_most(margin * separation**2, base * better * (1 - better)))
    return _side_conditions(base, separation)


def _laws_of_play(bandit: Bandit, next_arm: Callable[[tuple], int], given: str) -> list[Distribution]:
    """The joint law of K_0 and each round's reward, once for each value of what is `given`."""
    assume(less_than(bandit.chances[1], bandit.chances[0]))
    chances = list(map(rational, bandit.chances))
    groups: dict[int | None, list[tuple]] = defaultdict(list)
    for wins in product((1, 0), repeat=_ROUNDS):
        arms = [next_arm(wins[:played]) for played in range(_ROUNDS)]
        chance = prod(chances[arm] if won else 1 - chances[arm] for arm, won in zip(arms, wins, strict=True))
        rewards = (won * rational(bandit.payoff) for won in wins)
        groups[sum(arms) if given == "K_0" else None].append((chance, Fraction(sum(arms)), *rewards))
    totals = {key: sum(atom[0] for atom in atoms) for key, atoms in groups.items()}
    return [
        Distribution(tuple((chance / totals[key], *rest) for chance, *rest in atoms))
        for key, atoms in groups.items()
    ]


def _leaves_after_two_losses(wins: tuple) -> int:
    return 0 if wins == (0, 0) else 1


def _regret_by_totals(bandit: Bandit, law: Distribution) -> Relation:
    played = entropic_value(lambda f: law.expect(lambda _, *rewards: f(sum(rewards))), bandit.beta)
    regret = law.expect(lambda wrong_pulls, *_: wrong_pulls) * bandit.advantage
    return equal(regret + played, _ROUNDS * bandit.value(bandit.chances[0]), "regret plus the total played")


def _moment_by_rounds(bandit: Bandit, law: Distribution) -> Relation:
    def moment(rounds: slice) -> Number:
        return law.expect(lambda _, *rewards: exp(bandit.beta * sum(rewards[rounds])))

    return equal(moment(slice(None)), prod(moment(slice(k, k + 1)) for k in range(_ROUNDS)), "moment")


@claim(
    *_step(
        "total-regret",
        "Regret as a difference of totals",
        r"\mathrm{Regret}(K) = \frac{1}{\beta} \log \mathbb{E} e^{\beta \sum_k X_1^k}"
        r" - \frac{1}{\beta} \log \mathbb{E} e^{\beta \sum_k Y^k}",
        reading=f"{_TWO_LOSSES} Without the conditioning, the left side is read as the expected regret.",
        counterexample={**_SMALL_BANDIT, "given": "K_0"},
        scope=_IN_ADVANCE,
        fault=Fault.PROOF,
        repair=_BY_PULLS,
    ),
    **_ARMS,
    given=_GIVEN,
)
def regret_is_difference_of_totals(
    beta: Number, payoff: Number, better: Number, worse: Number, given: str
) -> Relation:
    """The regret is the entropic value of K pulls of the better arm minus that of the K pulls made."""
    bandit = Bandit(beta, payoff, (better, worse))
    laws = _laws_of_play(bandit, _leaves_after_two_losses, given)
    return all_of(_regret_by_totals(bandit, law) for law in laws)


@claim(
    *_step(
        "factorisation",
        "Step (i)",
        r"\mathbb{E} e^{\beta \sum_k Y^k} = \prod_k \mathbb{E} e^{\beta Y^k}",
        reading=_TWO_LOSSES,
        counterexample={**_SMALL_BANDIT, "given": "K_0"},
        scope=_IN_ADVANCE,
        fault=Fault.PROOF,
        repair=_BY_PULLS,
    ),
    **_ARMS,
    given=_GIVEN,
)
def moment_factorises(beta: Number, payoff: Number, better: Number, worse: Number, given: str) -> Relation:
    """The exponential moment of the total reward is the product of the rounds' moments."""
    bandit = Bandit(beta, payoff, (better, worse))
    laws = _laws_of_play(bandit, _leaves_after_two_losses, given)
    return all_of(_moment_by_rounds(bandit, law) for law in laws)


fixed_order_factorises = stated(
    *_step(
        "fixed-order",
        "Totals and step (i) for a fixed order of pulls",
        r"\mathrm{Regret}(K) = \frac{1}{\beta} \log \prod_k \mathbb{E} e^{\beta X_1^k}"
        r" - \frac{1}{\beta} \log \prod_k \mathbb{E} e^{\beta Y^k}",
        reading="To condition on K_0 is read as to treat the arms pulled as fixed, which no learner's are. "
        "The first term is K times the better arm's value, by the case in which only that arm is pulled.",
    ),
    pull_counts.fixed_order,
    """If the arms pulled do not depend on the rewards, the regret is the difference of the two totals'
    entropic values, and the moments factorise.""",
)


@claim(
    *_step(
        "worse-arm",
        "Replacing each pull by the worse arm",
        r"-\log \prod_k \mathbb{E} e^{\beta Y^k} \ge -\log \prod_k \mathbb{E} e^{\beta X_2^k}",
        reading="Checked for one round that pulls the better arm, so that K_0 is surely 0.",
        counterexample=_SMALL_BANDIT,
        scope="The inequality runs the other way, unless the product is over the K_0 wrong pulls alone. The "
        "line that the proof goes on to use is true.",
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


each_wrong_pull_costs_the_gap = stated(
    *_step(
        "regret-by-pulls",
        "Regret by wrong pulls",
        r"\mathrm{Regret}(K) = \frac{K_0}{\beta} (\log \mathbb{E} e^{\beta X_1} - \log \mathbb{E} e^{\beta "
        r"X_2})",
        reading="Rewards are deterministic, so a pull that pays H takes an MDP of horizon H + 1. The figure "
        "that shows this MDP is missing from the text.",
    ),
    pull_counts.regret_by_pulls,
    """The bandit is an episodic MDP in which an episode's regret is 0 on the better arm and the difference of
    the arms' entropic values on the worse.""",
)


@claim(
    *_step(
        "gap",
        "Cost of a wrong pull",
        r"|\beta| \mathrm{gap} = \log(1 + \frac{\Delta (W - 1)}{p_2 W + 1 - p_2})"
        r" \ge \log(1 + \frac{\Delta (W - 1)}{2}) \ge \frac{\Delta (W - 1)}{4}",
        reading="W = exp(|beta| H) and p_2 = 1/W. The slides give only beta > 0; for beta < 0, p_2 is the "
        "chance that the better arm pays nothing. Delta is a `share` of p_2.",
    ),
    beta=reals(nonzero=True),
    payoff=integers(at_least=1),
    share=reals(above=0, at_most=1),
)
def wrong_pull_is_costly(beta: Number, payoff: Number, share: Number) -> Relation:
    """If the separation is at most p_2 = 1/W, a wrong pull costs at least Delta (W - 1)/(4 |beta|)."""
    weight = exp(abs(beta) * payoff)
    base, separation = 1 / weight, share / weight
    assume(at_most(1 + share, weight))
    rise = separation * (weight - 1)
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
        f"{ANY_K}",
        uses=("tradeoff.lemma-14", "tradeoff.lemma-15"),
        argument=likelier_arm(
            "Here h is at least Delta^2/(8 p_1), which is of order log(K)/K. So the claimed K wrong pulls "
            "are too many by a factor of order log(K), and log(K) is 6t.",
            family=lambda t: {"base": "1/4", "log_episodes": 6 * t},
            slope="1/2",
            arms=lambda base, log_episodes: (base, separation_of_slides(base, exp(log_episodes))),
        ),
        scope="Lemma 15 holds for a bandit that is fixed as K grows, and this one changes with K. The step "
        "is the source of the factor sqrt(log K), and no patch keeps that factor "
        "(tradeoff.theorem-13.own-bandit). The repaired theorem does without it.",
        fault=Fault.RESULT,
        repair="tradeoff.lemma-15.repaired",
    ),
    base=reals(above=0, at_most="1/4"),
    log_episodes=reals(at_least=2),
)
def wrong_pulls_fill_a_fixed_share(base: Number, log_episodes: Number) -> Relation:
    """On the bandit built for K rounds, any policy makes at least of the order of p_1 (1 - p_1)
    log(K)/Delta^2 wrong pulls."""
    separation = separation_of_slides(base, exp(log_episodes))
    better = base + separation
    bound = better * (1 - better) * log_episodes / separation**2
    return order_at_most(bound, most_wrong_pulls(base, separation))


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
        reading="The slides do not define T. It is KH, the number of terms in their use of Azuma's "
        "inequality. The hidden constant is universal, since the theorem is about the growth in H.",
        family=lambda t: {"episodes": t**3, "horizon": t},
        scope="The ratio is at least sqrt(H), however large K is, and the repaired theorem gives up that "
        "factor. The step stands if T counts the bandit's K rounds, or if the constant may depend on H: see "
        "tradeoff.theorem-13.episodes-to-steps.fixed-horizon.",
        fault=Fault.RESULT,
        repair="tradeoff.theorem-13.repaired",
    ),
    episodes=integers(at_least=2),
    horizon=integers(at_least=1),
)
def steps_may_replace_episodes(episodes: Number, horizon: Number) -> Relation:
    """sqrt(K log K) is at least of the order of sqrt(T log T)."""
    steps = episodes * horizon
    return order_at_most(sqrt(steps * log(steps)), sqrt(episodes * log(episodes)))


@claim(
    *_step(
        "episodes-to-steps.fixed-horizon",
        "From K to T, at a fixed horizon",
        r"K \ge H \Rightarrow T \log T \le 2 H \cdot K \log K",
    ),
    episodes=integers(at_least=2),
    horizon=integers(at_least=1),
)
def steps_cost_a_root_of_the_horizon(episodes: Number, horizon: Number) -> Relation:
    """Once K >= H, sqrt(T log T) is at most sqrt(2H) times sqrt(K log K)."""
    assume(at_most(horizon, episodes))
    steps = episodes * horizon
    return at_most(steps * log(steps), 2 * horizon * episodes * log(episodes))
