"""The steps of the proof of Theorem 2, from the recursion to the sums that it leaves."""

from fractions import Fraction

from rsverify.arithmetic import Number, exp, log, sqrt
from rsverify.claims import (
    About,
    Distribution,
    Fault,
    Relation,
    all_of,
    assume,
    at_most,
    by_effort,
    claim,
    distributions,
    equal,
    integers,
    reals,
    samples,
    vacuous,
)
from rsverify.claims.theorems import stated
from rsverify.mdp import MDP
from rsverify.mdp.strategies import betas, mdps
from rsverify.papers.rsvi_terms import Terms, along_runs, everywhere
from rsverify.papers.runs import NEAR_TIE, RARE_TRANSITION, Instance, lottery
from rsverify.papers.sizes import value_range
from rsverify.papers.tradeoff import rsvi_lemmas, rsvi_noise, rsvi_proof
from rsverify.planning import all_trajectories, policy_values

PLACE = "Proof of Theorem 2"
_ERROR_LATEX = r"c_1 \frac{e^{|\beta| H} - 1}{|\beta|} \sqrt{S \iota / N_h^k}"
_NOISE_LATEX = r"\sum_{k,h} \zeta_{h+1}^k"


@claim(
    "tradeoff.theorem-2.unvisited",
    About(
        title="Recursion at an unvisited pair",
        place=PLACE,
        latex=r"H \le c_1 \frac{e^{|\beta| H} - 1}{|\beta|} \sqrt{S \iota}",
        reading="The recursion is stated for every step, but Lemma 8 covers only visited pairs. This "
        "fills the gap, with c_1 = sqrt(2); iota is always at least log 2.",
    ),
    beta=reals(nonzero=True),
    horizon=integers(at_least=1),
    states=integers(at_least=1),
    log_term=reals(above=0),
)
def unvisited(beta: Number, horizon: Number, states: Number, log_term: Number) -> Relation:
    """At a pair without visits, the recursion's first term already exceeds any possible excess."""
    assume(at_most(log(2), log_term))
    return at_most(horizon, value_range(beta, horizon) * sqrt(2 * states * log_term))


recursion = stated(
    "tradeoff.theorem-2.recursion",
    About(
        title="Recursion",
        place=PLACE,
        latex=rf"\delta_h^k \le {_ERROR_LATEX} + e^{{|\beta| H}} (\delta_{{h+1}}^k + \zeta_{{h+1}}^k)",
        uses=("tradeoff.lemma-8", "tradeoff.lemma-10", "tradeoff.theorem-2.unvisited"),
        reading="delta_h^k is the optimistic value minus the played policy's, at the state reached, and c_1 "
        "is 2c. The good event is that of Lemma 8.",
    ),
    rsvi_proof.recursion,
)


unrolling = stated(
    "tradeoff.theorem-2.unrolling",
    About(
        title="Unrolled recursion",
        place=PLACE,
        latex=rf"(V_1^* - V_1^{{\pi^k}})(s_1^k) \le \delta_1^k \le \sum_h e^{{|\beta| H h}} \zeta_{{h+1}}^k "
        rf"+ \sum_h e^{{|\beta| H (h-1)}} {_ERROR_LATEX}",
        uses=("tradeoff.theorem-2.recursion", "tradeoff.lemma-10"),
    ),
    rsvi_proof.unrolling,
    "On the event of Lemma 8, each episode's regret is at most its first excess, and that is at most a "
    "weighted sum of its noise and of its bounds on G_1.",
)


@claim(
    "tradeoff.theorem-2.weights",
    About(
        title="Enlarging the weights of the noise",
        place=PLACE,
        latex=rf"\sum_{{k,h}} e^{{|\beta| H h}} \zeta_{{h+1}}^k \le e^{{|\beta| H^2}} {_NOISE_LATEX}",
        reading="This is what takes the unrolled recursion to the next display, term by term. It is taken "
        "at K = 1, where every estimate is at its cap and RSVI plays the first action, on each possible "
        "trajectory.",
        counterexample={"mdp": lottery(2, ("1/2", "1/2")), "beta": 1},
        scope="Only this step, which here fails with probability 1/2: the noise has both signs, so a "
        "larger weight can lower the sum. The display as a whole has room in its other term (see "
        "tradeoff.theorem-2.weights.displayed), and the repair leaves the theorem's bound as it is.",
        fault=Fault.PROOF,
        repair="tradeoff.theorem-2.weights.repaired",
    ),
    mdp=mdps(),
    beta=betas(),
)
def weights(mdp: MDP, beta: Number) -> Relation:
    """Raising every weight of the noise terms to the largest, exp(|beta| H^2), does not lower their sum."""
    horizon = mdp.horizon
    policy = [[0] * len(mdp.states)] * horizon
    values, growth = policy_values(mdp, policy, beta).values, exp(abs(beta) * horizon)

    def noise(step: int, state: int, reached: int) -> Number:
        # V^k is the same at every next state, and cancels.
        mean = sum(chance * values[step + 1][target] for chance, target, _ in mdp.outcomes(step, state, 0))
        return values[step + 1][reached] - mean

    relations = []
    for path in all_trajectories(mdp, policy):
        noises = [noise(step, *path.states[step : step + 2]) for step in range(horizon)]
        weighted = sum(growth**power * term for power, term in enumerate(noises, 1))
        relations.append(at_most(weighted, growth**horizon * sum(noises), f"through states {path.states}"))
    return all_of(relations)


@claim(
    "tradeoff.theorem-2.weights.displayed",
    About(
        title="The display with enlarged weights",
        place=PLACE,
        latex=rf"\sum_k \delta_1^k \le e^{{|\beta| H^2}} {_NOISE_LATEX} + e^{{|\beta| H^2}} \sum_{{k,h}} "
        rf"{_ERROR_LATEX}",
        reading="The display taken as a whole and as a high-probability statement, not term by term. Its "
        "right side falls below KH, so that it could fail, only in long runs at a small beta.",
        uses=("tradeoff.theorem-2.unrolling", "tradeoff.theorem-2.weights"),
    ),
    instance=samples(RARE_TRANSITION, NEAR_TIE),
    beta=samples(Fraction(1, 100), Fraction(-1, 100)),
)
def weights_displayed(instance: Instance, beta: Number) -> Relation:
    """With probability 1 - delta/2, the first excesses add up to at most exp(|beta| H^2) times the sum of the
    noise and of the bounds on G_1.
    """

    def event(terms: Terms) -> Relation:
        bound = terms.growth**terms.horizon * (terms.noises + terms.error_bounds).sum()
        if terms.episodes * terms.horizon <= bound:
            return vacuous("even an excess of H in every episode would have met the bound")
        return everywhere(terms.excesses[:, 0].sum(), bound, "sum of the first excesses")

    return along_runs(instance, beta, event, episodes=by_effort(6000, 20_000, 100_000))


weights_repaired = stated(
    "tradeoff.theorem-2.weights.repaired",
    About(
        title="Azuma's inequality with the weights inside",
        place=PLACE,
        latex=r"\sum_{k,h} e^{|\beta| H h} \zeta_{h+1}^k \le e^{|\beta| H^2} \sqrt{2 T H^2 \log(2/\delta)}",
        uses=("tradeoff.theorem-2.martingale", "tradeoff.theorem-2.azuma"),
    ),
    rsvi_noise.weighted_noise,
)


martingale = stated(
    "tradeoff.theorem-2.martingale",
    About(
        title="The noise is centred and bounded",
        place=PLACE,
        latex=r"\mathbb{E}[\zeta_{h+1}^k \mid s_h^k, a_h^k] = 0, \quad |\zeta_{h+1}^k| \le 2H",
        uses=("tradeoff.lemma-1", "tradeoff.clipping"),
    ),
    rsvi_noise.martingale,
)


azuma = stated(
    "tradeoff.theorem-2.azuma",
    About(
        title="Azuma step",
        place=PLACE,
        latex=rf"\mathbb{{P}}\left({_NOISE_LATEX} \ge t\right) \le \exp\left(-\frac{{t^2}}{{2 T H^2}}\right)",
        uses=("tradeoff.theorem-2.martingale",),
        reading="The constant 2 needs each term to range over an interval of length 2H, which it does; "
        "the quoted bound |zeta| <= 2H alone gives 8.",
    ),
    rsvi_noise.noise_tail,
)


@claim(
    "tradeoff.theorem-2.azuma-level",
    About(
        title="Level of the Azuma bound",
        place=PLACE,
        latex=r"t = \sqrt{2 T H^2 \log(2/\delta)} \Rightarrow e^{-t^2 / (2 T H^2)} = \delta/2, \quad t \le "
        r"2 H \sqrt{T \iota}",
    ),
    steps=integers(at_least=1),
    horizon=integers(at_least=1),
    pairs=integers(at_least=1),
    delta=reals(above=0, at_most=1),
)
def azuma_level(steps: Number, horizon: Number, pairs: Number, delta: Number) -> Relation:
    """The level at which Azuma's bound is delta/2 is at most 2 H sqrt(T iota)."""
    level = sqrt(2 * steps * horizon**2 * log(2 / delta))
    return all_of(
        equal(exp(-(level**2) / (2 * steps * horizon**2)), delta / 2),
        at_most(level**2, 4 * horizon**2 * steps * log(2 * pairs * steps / delta), "squares"),
    )


noise_sum = stated(
    "tradeoff.theorem-2.noise",
    About(
        title="Sum of the noise",
        place=PLACE,
        latex=rf"{_NOISE_LATEX} \le \sqrt{{2 T H^2 \log(2/\delta)}}",
        uses=("tradeoff.theorem-2.azuma", "tradeoff.theorem-2.azuma-level"),
    ),
    rsvi_noise.plain_noise,
)


@claim(
    "tradeoff.theorem-2.cauchy-schwarz",
    About(
        title="Cauchy-Schwarz step",
        place=PLACE,
        latex=r"\sum_{k \le K} x_k \le \sqrt{K} \sqrt{\sum_{k \le K} x_k^2}",
        reading="The inner sum is printed over k in [H] and is read over [K]. A sum is K times a mean "
        "over the episodes.",
    ),
    terms=distributions(reals(above=0, at_most=1)),
    episodes=integers(at_least=1),
)
def cauchy_schwarz(terms: Distribution, episodes: Number) -> Relation:
    """The inverse square roots of the counts add up to at most sqrt(K) times the root of the inverse counts'
    sum.
    """
    mean = terms.expect(lambda x: x)
    terms.hint(lambda x: at_most(0, (x - mean) ** 2))
    return at_most(episodes * mean, sqrt(episodes) * sqrt(episodes * terms.expect(lambda x: x**2)))


bonus_sum = stated(
    "tradeoff.theorem-2.bonus-sum",
    About(
        title="Sum of the bonuses",
        place=PLACE,
        latex=r"\sum_{k,h} \max\{N_h^k, 1\}^{-1/2} \le H \sqrt{2 d K \iota}",
        uses=("tradeoff.lemma-18", "tradeoff.theorem-2.cauchy-schwarz"),
        reading="For any agent, with the counts of Lemma 18.",
    ),
    rsvi_lemmas.bonus_sum,
)
