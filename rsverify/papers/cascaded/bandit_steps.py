"""The steps of Lemmas C.3 and C.4. W = exp(|beta| (H - 1)) is 1 + `excess`, and xi is `share` times p_2/4."""

from fractions import Fraction

from rsverify.arithmetic import Number, expm1, log1p
from rsverify.claims import (
    Fault,
    Relation,
    all_of,
    assume,
    at_least,
    at_most,
    between,
    claim,
    equal,
    integers,
    one_of,
    reals,
)
from rsverify.claims.theorems import stated
from rsverify.papers.bandits import (
    ARMS,
    Bandit,
    beta_of,
    cascaded_chances,
    cascaded_pair,
    divergence,
)
from rsverify.papers.cascaded import lower_bound_proof as proof
from rsverify.papers.cascaded.places import appendix_step

_SIGN = one_of(1, -1)
_RISKY_ARMS = {"sign": _SIGN, "excess": reals(above=0), "payoff": integers(at_least=1), **ARMS}


@claim(
    *appendix_step(
        "lemma-c.3.probabilities",
        "The probabilities are small",
        r"0 < p_1, p_2, q_1, q_2 \le 1/2",
        reading="The text says bounded below by 1/2, a slip for above, and H > 8 for H >= 8.",
    ),
    sign=_SIGN,
    **ARMS,
)
def probabilities_are_small(sign: Number, base: Number, share: Number) -> Relation:
    """The four probabilities that define the bandits are positive and at most 1/2."""
    chances = [chance for arms in cascaded_chances(base, share * base / 4, sign) for chance in arms]
    return all_of(between(base / 2, chance if sign > 0 else 1 - chance, Fraction(1, 2)) for chance in chances)


def _bandits(sign: Number, excess: Number, payoff: Number, base: Number, share: Number) -> list[Bandit]:
    """Both bandits, each with its better arm first."""
    assume(at_most(base * (1 + excess), 1))
    pair = cascaded_pair(beta_of(1 + excess, payoff, sign), payoff + 1, base, share * base / 4)
    return [pair.first, Bandit(pair.second.beta, pair.second.payoff, pair.second.chances[::-1])]


@claim(
    *appendix_step(
        "lemma-c.3.mixture.unconditional",
        "Regret of an action mixed over all pasts",
        r"V_1^* - V_1^{\pi^k} = \frac{1}{|\beta|} |\log \frac{\sum_a \mathbb{P}[a^k "
        r"= a] \mathbb{E} e^{\beta \Gamma_a}}{\mathbb{E} e^{\beta \Gamma_{a^*}}}|",
        reading="The text conditions nothing, and sums this into the expected regret. So here the "
        "probabilities are unconditional, and the left side is its mean over the past. Conditioned on the "
        "past the line is exact, and cascaded.lemma-c.3.mixture takes that reading.",
        counterexample={"sign": -1, "excess": 3, "payoff": 1, "base": "1/4", "share": 1, "wrong": "1/2"},
        scope="Only the unconditional reading: the logarithm of a mean is not the mean of the logarithms, "
        "and for beta < 0 the printed value is too large. The conclusion of the display stands.",
        fault=Fault.SLIP,
        repair="cascaded.lemma-c.3.mixture",
    ),
    **_RISKY_ARMS,
    wrong=reals(at_least=0, at_most=1),
)
def regret_is_that_of_the_mixture(wrong: Number, **arms: Number) -> Relation:
    """An episode's expected regret is the regret of the action mixed by the algorithm's probabilities."""
    bandit = _bandits(**arms)[1]
    better, worse = bandit.chances
    return equal(
        wrong * bandit.advantage, bandit.value(better) - bandit.value(wrong * worse + (1 - wrong) * better)
    )


@claim(
    *appendix_step(
        "lemma-c.3.mixture",
        "Regret of an episode",
        r"V_1^* - Q_1^*(a') \ge \frac{|\mathbb{E} e^{\beta \Gamma_{a'}} - \mathbb{E} e^{\beta \Gamma_{a^*}}|}"
        r"{2 |\beta| \mathbb{E} e^{\beta \Gamma_{a^*}}}",
        reading="Probabilities are conditional on the past. The paper's policies are deterministic, so each "
        "is 0 or 1 and the display is about one wrong pull. `loss` is the left side, so the worse arm's "
        "moment is exp(-beta loss) times the better one's.",
        uses=("cascaded.lemma-c.3.logarithm", "cascaded.lemma-c.3.relative-gap"),
    ),
    beta=reals(nonzero=True),
    loss=reals(at_least=0),
)
def wrong_pull_costs_half_the_relative_gap(beta: Number, loss: Number) -> Relation:
    """If the relative gap of the arms' exponential moments is at most 1, each wrong pull costs at least that
    gap over 2 |beta|. Taking expectations gives the line that the proof needs."""
    relative_gap = abs(expm1(-beta * loss))
    assume(at_most(relative_gap, 1))
    return at_least(loss, relative_gap / (2 * abs(beta)))


@claim(
    *appendix_step(
        "lemma-c.3.logarithm",
        "Steps (i) and (ii)",
        r"-\log(1 - x) \ge \log(1 + x) \ge x/2",
        reading="The numerator in the text subtracts the better arm from itself, a slip for the worse arm.",
    ),
    x=reals(at_least=0, at_most=1),
)
def logarithm_is_at_least_half(x: Number) -> Relation:
    """For x in [0, 1], log(1 + x) is at least x/2, and short of 1 it is at most -log(1 - x)."""
    return all_of(at_most(x / 2, log1p(x)), at_most(log1p(x), -log1p(-x)) if x < 1 else [])


@claim(
    *appendix_step(
        "lemma-c.3.relative-gap",
        "The relative gap",
        r"\frac{\xi (W - 1)}{4} "
        r"\le \frac{|\mathbb{E} e^{\beta \Gamma_{a'}} - \mathbb{E} e^{\beta \Gamma_{a^*}}|}{\mathbb{E} "
        r"e^{\beta \Gamma_{a^*}}} \le 1",
        reading="Both cases of the lemma have p_2 <= 1/4 and p_2 W <= 1, and nothing more is assumed. For "
        "beta < 0 both moments are multiplied by W. The term said to dominate the denominator is only of the "
        "same order as it. The lemma's 64 is then 2 for the mean, 2 for the logarithm, this 4 and the 4 of "
        "Lemma C.4; the plus sign inside its maximum is a slip for a comma.",
    ),
    **_RISKY_ARMS,
)
def relative_gap_is_large(**arms: Number) -> Relation:
    """In both bandits, the relative gap of the arms' exponential moments lies between xi (W - 1)/4 and 1: its
    numerator is xi (W - 1), and its denominator lies between that and 4."""
    numerator, checks = arms["share"] * arms["base"] / 4 * arms["excess"], []
    scale = 1 if arms["sign"] > 0 else 1 + arms["excess"]
    for bandit in _bandits(**arms):
        better, worse = (scale * bandit.moment(chance) for chance in bandit.chances)
        checks += [equal(arms["sign"] * (better - worse), numerator), between(numerator, better, 4)]
    return all_of(checks)


wrong_pulls_reduce_to_a_test = stated(
    *appendix_step(
        "lemma-c.4.testing",
        "Reduction to a test",
        r"\sum_k (\mathbb{P}_p[a^k = a'] + \mathbb{P}_q[a^k = a']) "
        r"\ge \frac{K}{4} e^{-K \mathrm{KL}(\hat{p} \| \hat{q})}",
        reading="The paper splits at K/2 pulls. Our proof applies the inequality to each round, which gives "
        "twice as much.",
    ),
    proof.testing,
    "The Bretagnolle-Huber inequality bounds the wrong pulls through the second arm's divergence.",
)


divergence_counts_second_arm = stated(
    *appendix_step(
        "lemma-c.4.chain-rule",
        "Divergence of the histories",
        r"\mathrm{KL}(\mathbb{P}_p \| \mathbb{P}_q) = \mathbb{E}_p[\sum_k \mathbb{I}\{a^k "
        r"= a'\}] \mathrm{KL}(\hat{p} \| \hat{q})",
        reading="The divergence is written out as the mean, in bandit I, of a run's log-likelihood ratio.",
    ),
    proof.chain_rule,
    """The divergence between the two laws of a policy's history is the expected number of pulls of the second
    arm times that arm's divergence.""",
)


@claim(
    *appendix_step(
        "lemma-c.4.divergence",
        "Steps (iii) and (iv)",
        r"\mathrm{KL}(\hat{p} \| \hat{q}) \le \frac{(\hat{q} - \hat{p})^2}{\hat{q} (1 - \hat{q})} "
        r"\le \frac{8 \xi^2}{p_2 (1 - p_2)}",
        reading="The last line of the text drops the factor K, which the lemma's statement has.",
    ),
    sign=_SIGN,
    **ARMS,
)
def second_arm_diverges_little(sign: Number, base: Number, share: Number) -> Relation:
    """The second arm's divergence between the bandits is at most 8 xi^2/(p_2 (1 - p_2))."""
    separation = share * base / 4
    (_, here), (_, there) = cascaded_chances(base, separation, sign)
    chi_square = (there - here) ** 2 / (there * (1 - there))
    return between(divergence(here, there), chi_square, 8 * separation**2 / (base * (1 - base)))
