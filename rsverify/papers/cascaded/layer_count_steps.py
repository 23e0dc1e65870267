"""The steps of the proofs of Lemmas B.2 and B.3. Those about a run are checked along real runs."""

from fractions import Fraction

import numpy as np

from rsverify.arithmetic import Number, exp, expm1, log1p, sqrt
from rsverify.claims import (
    About,
    Fault,
    Relation,
    all_of,
    assume,
    at_most,
    claim,
    integers,
    reals,
    samples,
    sum_over,
)
from rsverify.claims.theorems import stated
from rsverify.papers import q_learning
from rsverify.papers.cascaded import excess_proof
from rsverify.papers.learner_terms import LearnerTerms, along_learner_runs
from rsverify.papers.rsvi_terms import everywhere
from rsverify.papers.runs import ADVERSARIAL, Instance
from rsverify.papers.sizes import BETA, value_range
from rsverify.papers.stalls import CROWD, crowded_errors
from rsverify.planning import semi_normaliser

_B2, _B3 = "Proof of Lemma B.2", "Proof of Lemma B.3"
_RUNS = {"instance": samples(*ADVERSARIAL), "beta": samples(Fraction(1), Fraction(-1))}
_BOTH_SIGNS = "For beta < 0 every difference of exponential values is reversed."
_PREFIX = {"steps_before": integers(at_least=0), "earned": reals(at_least=0)}


excess_recursion = stated(
    "cascaded.lemma-b.2.recursion",
    About(
        title="One step of the recursion",
        place=f"{_B2}, step (i)",
        latex=r"(e^{\beta Q_h^k} - e^{\beta Q_h^{\pi^k}})(s_h^k, a_h^k) \le e^{\beta r_h} "
        r"(e^{\beta V_{h+1}^k} - e^{\beta V_{h+1}^{\pi^k}})(s_{h+1}^k) + 2 b_h^k + \zeta_{h+1}^k",
        reading=f"{_BOTH_SIGNS} The step needs concentration for all V at once, which c = 1/sqrt(2) gives.",
    ),
    excess_proof.recursion,
    "With probability 1 - delta/2, RSVI2's excess over its policy's value is always at most that of the "
    "next step, twice the bonus and the noise.",
)


@claim(
    "cascaded.lemma-b.2.weights",
    About(
        title="The weight of the rewards so far",
        place=_B2,
        latex=r"e^{\beta R_{h-1}} \le e^{\beta (h - 1)}",
        reading="The proof keeps psi-bar and, unlike those of Lemmas 6.5 and B.3, never fixes the sign of "
        "beta. Read for beta > 0 alone the step is right; the repair covers both signs.",
        counterexample={"beta": -1, "steps_before": 1, "earned": 0},
        scope="Only for beta < 0, where the weight is at most 1. The order of the lemma is unchanged.",
        fault=Fault.PROOF,
        repair="cascaded.lemma-b.2.weights.repaired",
    ),
    beta=BETA,
    **_PREFIX,
)
def weight_is_largest_at_full_reward(beta: Number, steps_before: Number, earned: Number) -> Relation:
    """The weight of the rewards so far is at most what it would be if each of them were 1."""
    assume(at_most(earned, steps_before))
    return at_most(exp(beta * earned), exp(beta * steps_before))


@claim(
    "cascaded.lemma-b.2.weights.repaired",
    About(
        title="The weighted range",
        place=_B2,
        latex=r"\bar\psi_\beta e^{\beta R_{h-1}} |e^{\beta (H - h + 1)} - 1| \le e^{|\beta| H} - 1",
        reading="This product is all that the proof needs of the weight.",
    ),
    beta=BETA,
    **_PREFIX,
    steps_left=integers(at_least=1),
)
def weighted_range_is_bounded(
    beta: Number, steps_before: Number, earned: Number, steps_left: Number
) -> Relation:
    """For both signs, the normalised weight times the range of a bonus is at most exp(|beta| H) - 1."""
    assume(at_most(earned, steps_before))
    horizon = steps_before + steps_left
    weight = semi_normaliser(beta, horizon) * exp(beta * earned)
    return at_most(weight * abs(expm1(beta * steps_left)), expm1(abs(beta) * horizon))


@claim(
    "cascaded.lemma-b.2.noise",
    About(
        title="Enlarging the weight of the noise",
        place=_B2,
        latex=r"e^{\beta R_{h-1}} (2 b_h^k + \zeta_{h+1}^k) \le e^{\beta (h - 1)} (2 b_h^k + \zeta_{h+1}^k)",
        reading="For beta > 0, where the weight is indeed enlarged, and for one selected episode. The "
        "display enlarges the weight of the bonus in the same line, so the bonus is allowed to help.",
        counterexample={"beta": 1, "steps_before": 1, "earned": 0, "bonus": "1/10", "noise": "-1/2"},
        scope="The noise has mean 0, so it takes negative values, and unlike the bonus it need not shrink "
        "with the visits. The weight is known before the step and can stay inside the martingale, which "
        "gives the same bound.",
        fault=Fault.PROOF,
        repair="cascaded.lemma-b.2.noise.repaired",
    ),
    beta=reals(above=0),
    **_PREFIX,
    bonus=reals(above=0),
    noise=reals(),
)
def noise_weight_may_grow(
    beta: Number, steps_before: Number, earned: Number, bonus: Number, noise: Number
) -> Relation:
    """The weight in front of the bonus and the noise may be replaced by its largest value."""
    assume(at_most(earned, steps_before))
    return at_most(exp(beta * earned) * (2 * bonus + noise), exp(beta * steps_before) * (2 * bonus + noise))


@claim(
    "cascaded.lemma-b.2.noise.repaired",
    About(
        title="The weighted noise",
        place=_B2,
        latex=r"\sum_{i \le M} \sum_{j \ge h} \bar\psi_\beta e^{\beta R_{j-1}^{k_i}} \zeta_{j+1}^{k_i} \le "
        r"(e^{|\beta| H} - 1) \sqrt{2 H M \vartheta}",
        reading=f"{_BOTH_SIGNS} The number of selected episodes is random, so the bound is asked for every M "
        "at once. The episodes are those with a policy-controlled gap at step h, and also all of them.",
    ),
    **_RUNS,
)
def weighted_noise_is_small(instance: Instance, beta: Number) -> Relation:
    """With probability 1 - delta/2, the weighted noise of the selected episodes obeys the printed bound."""

    def event(terms: LearnerTerms) -> Relation:
        noises = terms.reward_weights * terms.exponential_noises
        scale = (terms.growth - 1) * np.sqrt(2 * terms.horizon * terms.log_term)
        sums = (
            noises[selected, step:].sum(axis=1).cumsum()
            for step in range(terms.horizon - 1)
            for selected in (terms.policy_gaps[:, step] > 1e-9, slice(None))
        )
        return all_of(
            everywhere(total / np.sqrt(np.arange(1, len(total) + 1)), scale, "noise over sqrt(M)")
            for total in sums
        )

    return along_learner_runs("rsvi2", instance, beta, event)


@claim(
    "cascaded.lemma-b.2.pigeonhole",
    About(
        title="The pigeonhole step",
        place=f"{_B2}, step (ii)",
        latex=r"\sum_{s, a} \sum_{j=1}^{N(s, a)} \frac{1}{j} \le 2 S A",
        reading="For one pair.",
        counterexample={"visits": 4},
        scope="A logarithm is missing from this display only: (B.1) has it. Lemma 18 of the slides is the "
        "step with the logarithm.",
        fault=Fault.SLIP,
        repair="tradeoff.lemma-18",
    ),
    visits=integers(at_least=1, at_most=1000),
)
def reciprocal_counts_are_bounded(visits: Number) -> Relation:
    """The reciprocals of a pair's visit counts add up to at most 2."""
    return at_most(sum(Fraction(1, count) for count in range(1, int(visits) + 1)), 2)


excess_covers_the_policy_gap = stated(
    "cascaded.lemma-b.2.dominance",
    About(
        title="The lower bound on the excess",
        place="Equation (B.2)",
        latex=r"\Delta_h^{\pi^k} \le \psi_\beta e^{\beta R_{h-1}} "
        r"(e^{\beta Q_h^k} - e^{\beta Q_h^{\pi^k}})(s_h^k, a_h^k)",
        reading="Divided by beta, which serves both signs.",
        uses=("cascaded.lemma-d.2",),
    ),
    excess_proof.dominance,
    "With probability 1 - delta/2, RSVI2's normalised excess is at least its policy-controlled gap.",
)


@claim(
    "cascaded.lemma-b.3.factor",
    About(
        title="Lemma D.3 without its factor",
        place=f"{_B3}, first display",
        latex=r"\sum_k (e^{\beta Q_h^k} - e^{\beta Q_h^*})(s_h^k, a_h^k) \le \sum_k \Big[\alpha_t^0 "
        r"(e^{\beta (H - h + 1)} - 1) + 2\gamma_{h,t} + \sum_{i \le t} "
        r"\alpha_t^i (e^{\beta V_{h+1}^{k_i}} - e^{\beta V_{h+1}^*})(s_{h+1}^{k_i})\Big]",
        reading="For beta > 0, at the first step, and divided by beta. The sums run over the episodes of one "
        "layer, which on this MDP holds them all.",
        counterexample={"beta": 3, "bonus_constant": 1, "episodes": 16_000, "actions": 500},
        argument=CROWD,
        scope="The display omits the lemma's e^beta in front of the sum. The factor merges into the next "
        "step's weight exp(beta h), so the order is unchanged.",
        fault=Fault.SLIP,
        repair="cascaded.lemma-d.3.repaired",
    ),
    beta=reals(above=0),
    bonus_constant=reals(above=0),
    episodes=integers(at_least=2),
    actions=integers(at_least=2, at_most=500),
)
def errors_are_bounded_without_the_factor(beta: Number, **inputs: Number) -> Relation:
    """RSQ2's errors add up to at most its first visits, its weighted bonuses and the weighted errors of the
    next step, unscaled."""
    errors, gammas, later_errors = crowded_errors("rsq2", beta=beta, **inputs)
    bound = value_range(beta, 2) + 2 * gammas + later_errors
    return at_most(errors, bound, "the errors, and the bound from above")


@claim(
    "cascaded.lemma-b.3.roots",
    About(
        title="Summing the bonuses",
        place="Equation (B.4)",
        latex=r"\sum_{i=1}^{L} \frac{1}{\sqrt{i}} \le 2 \sqrt{L}",
        reading="For one pair, visited L times. Cauchy-Schwarz then sums over the pairs.",
    ),
    count=integers(at_least=0),
)
def reciprocal_roots_telescope(count: Number) -> Relation:
    """The reciprocal roots of the first L counts add up to at most 2 sqrt(L)."""
    return at_most(sum_over(lambda i: 1 / sqrt(i), 1, count), 2 * sqrt(count))


errors_pass_to_the_next_step = stated(
    "cascaded.lemma-b.3.exchange",
    About(
        title="Exchanging the sums",
        place=_B3,
        latex=r"\sum_k \sum_{i \le t} \alpha_t^i (e^{\beta V_{h+1}^{k_i}} - e^{\beta "
        r"V_{h+1}^*})(s_{h+1}^{k_i}) \le (1 + 1/H) \sum_k (e^{\beta Q_{h+1}^k} - e^{\beta "
        r"Q_{h+1}^*})(s_{h+1}^k, a_{h+1}^k)",
        reading=f"{_BOTH_SIGNS} Enlarging the weights phi needs errors that are not negative, so the agent "
        "is the repaired RSQ2. The sums run over all the episodes up to any one, which makes the weights "
        "largest.",
        uses=("tradeoff.learning-rate.reuse", "cascaded.rsq2-optimism.repaired"),
    ),
    q_learning.exchange,
    "With probability 1 - delta, the weighted errors of V add up to at most 1 + 1/H times the errors of "
    "the next step's Q.",
)


@claim(
    "cascaded.lemma-b.3.growth",
    About(title="Unrolling", place="Equation (B.5)", latex=r"(1 + 1/H)^w \le e \quad \text{for } w \le H"),
    horizon=integers(at_least=1),
    steps=integers(at_least=0),
)
def unrolling_costs_a_constant(horizon: Number, steps: Number) -> Relation:
    """Up to H factors of 1 + 1/H multiply to at most e."""
    assume(at_most(steps, horizon))
    return at_most(steps * log1p(1 / horizon), 1, "logarithms")
