"""The bandits of appendix C and the steps of Lemmas C.1 and C.2.

W stands for exp(|beta| (H - 1)), `payoff` is H - 1 and `base` is the paper's p_2.
"""

from rsverify.arithmetic import Number, exp, expm1
from rsverify.bounds import find_bound
from rsverify.claims import (
    Fault,
    Relation,
    all_of,
    assume,
    at_least,
    at_most,
    claim,
    equal,
    integers,
    order_at_most,
    reals,
)
from rsverify.claims.theorems import stated
from rsverify.papers.bandits import ARMS
from rsverify.papers.cascaded import lower_bound_proof as proof
from rsverify.papers.cascaded.places import appendix_step
from rsverify.planning import semi_normaliser

_RISK = {"beta": reals(nonzero=True), "payoff": integers(at_least=1)}
_LONG = _RISK | {"payoff": integers(at_least=7)}
_SEPARATED = _RISK | {"separation": reals(above=0)}


def _weight(beta: Number, payoff: Number) -> Number:
    return exp(abs(beta) * payoff)


def _gap(beta: Number, payoff: Number, separation: Number) -> Number:
    """Delta_min of the printed MDPs, as the claim cascaded.theorem-6.4.minimal-gap has it."""
    return semi_normaliser(beta, payoff + 1) * separation * expm1(beta * payoff) / beta


bandits_are_mdps = stated(
    *appendix_step(
        "theorem-6.4.bandits",
        "The bandits as MDPs",
        r"Q_1^*(s_0, a) = \frac{1}{\beta} \log \mathbb{E} e^{\beta \Gamma_a}",
        reading="The paper's first step pays nothing, so `opening` is 0 there.",
    ),
    proof.bandits,
    """Each bandit is an MDP with three states. The first arm is the better one in bandit I, and the second in
    II.""",
)


bandits_have_one_gap = stated(
    *appendix_step(
        "theorem-6.4.minimal-gap",
        "The bandits' minimal gap",
        r"\overline{\Delta}_{\min} = \xi |e^{\beta (H - 1)} - 1| / |\beta|",
        reading="Gaps are taken over reachable states, or equally the start state has no choice after the "
        "first step. If it kept one, its later gaps would be smaller. The text has s_1 for the start s_0, "
        "and its `opening` is 0.",
    ),
    proof.one_gap,
    """The only gap that is not zero is the worse arm's at the first step, and its semi-normalised value is
    xi |e^(beta (H - 1)) - 1|/|beta|.""",
)


@claim(
    *appendix_step(
        "lemma-c.1.separation",
        "Lemma C.3 applies",
        r"\Delta_{\min} \le \frac{1}{8 |\beta|} \Rightarrow \xi \le \frac{1}{4 W}",
        reading="The proof uses this without saying so. Delta_min is `share` of the largest value allowed.",
    ),
    **_RISK,
    share=ARMS["share"],
)
def small_gap_bounds_separation(beta: Number, payoff: Number, share: Number) -> Relation:
    """If W >= 4, the hypothesis on the minimal gap keeps xi within the range of Lemma C.3."""
    weight, separation = _weight(beta, payoff), share / (8 * abs(beta) * _gap(beta, payoff, 1))
    assume(at_least(weight, 4))
    return at_most(4 * weight * separation, 1)


def _episodes_match(beta: Number, payoff: Number, separation: Number, gap: Number) -> Relation:
    weight = _weight(beta, payoff)
    assume(at_least(weight, 4))
    taken = (1 - 1 / weight) / (weight * separation**2)
    stated = find_bound("cascaded.lemma-c.1").episodes_at(beta=beta, horizon=payoff + 1, gap=gap)
    return all_of(order_at_most(taken, stated, "taken"), order_at_most(stated, taken, "stated"))


_EPISODES_LATEX = r"\frac{p_2 (1 - p_2)}{\xi^2} \asymp \frac{W - 1}{\beta^2 \Delta_{\min}^2}"


@claim(
    *appendix_step(
        "lemma-c.1.episodes",
        "The proof's K",
        _EPISODES_LATEX,
        reading="The proof's K is at least 48, so rounding it down changes no order.",
        family=lambda t: {"beta": -t, "payoff": 1, "separation": exp(-3 * t)},
        scope="For beta < 0 the proof's K is about exp(2 |beta|) times the lemma's. For beta > 0 they "
        "agree up to a factor of 16/9.",
        fault=Fault.PROOF,
        repair="cascaded.lemma-c.1.episodes.repaired",
    ),
    **_SEPARATED,
)
def proof_takes_the_stated_episodes(beta: Number, payoff: Number, separation: Number) -> Relation:
    """The K that the proof takes, p_2 (1 - p_2)/xi^2, is of the order that the lemma states."""
    gap = _gap(beta, payoff, separation)
    assume(at_most(8 * abs(beta) * gap, 1))
    return _episodes_match(beta, payoff, separation, gap)


@claim(
    *appendix_step("lemma-c.1.episodes.repaired", "The proof's K, repaired", _EPISODES_LATEX), **_SEPARATED
)
def paying_first_step_matches_episodes(beta: Number, payoff: Number, separation: Number) -> Relation:
    """If the first step pays 1 when beta < 0, the K that the proof takes is of the order that the lemma
    states."""
    first_step = exp(beta) if beta < 0 else 1
    return _episodes_match(beta, payoff, separation, first_step * _gap(beta, payoff, separation))


@claim(
    *appendix_step(
        "lemma-c.1.chain",
        "Steps (i) to (iv)",
        r"\frac{W - 1}{|\beta|} \frac{p_2 (1 - p_2)}{\xi} \gtrsim \frac{W - 1}{\beta^2 \Delta_{\min}}",
    ),
    **_SEPARATED,
)
def large_risk_chain(beta: Number, payoff: Number, separation: Number) -> Relation:
    """With p_2 = 1/W <= 1/4, what Lemma C.3 gives at the proof's K is at least of the order of Lemma C.1's
    bound."""
    weight = _weight(beta, payoff)
    assume(at_least(weight, 4))
    bound = find_bound("cascaded.lemma-c.1").at(
        beta=beta, horizon=payoff + 1, gap=_gap(beta, payoff, separation)
    )
    return order_at_most(bound, (weight - 1) / abs(beta) * (1 - 1 / weight) / (weight * separation))


def _small_separation(beta: Number, payoff: Number, share: Number) -> Number:
    """The xi at which Delta_min is `share` of the largest value that Lemma C.2 allows."""
    return share * (_weight(beta, payoff) - 1) / (4 * abs(beta) * (payoff + 1) * _gap(beta, payoff, 1))


@claim(
    *appendix_step(
        "lemma-c.2.separation",
        "Lemma C.3 applies",
        r"\Delta_{\min} \le \frac{W - 1}{4 |\beta| H} \Rightarrow \xi \le \frac{1}{4 H}",
        reading="The proof cites K >= 16H, which the hypotheses do not quite give: the proof's K can be "
        "16 (H - 1). The hypothesis on the gap gives the conclusion directly.",
    ),
    **_LONG,
    share=ARMS["share"],
)
def gap_hypothesis_bounds_separation(beta: Number, payoff: Number, share: Number) -> Relation:
    """Under the hypotheses of Lemma C.2, xi is at most 1/(4H)."""
    return at_most(4 * (payoff + 1) * _small_separation(beta, payoff, share), 1)


@claim(
    *appendix_step(
        "lemma-c.2.equality",
        "Passing to the normalised gap",
        r"\frac{|e^{\beta (H - 1)} - 1|}{\overline{\Delta}_{\min}} = \frac{W - 1}{\Delta_{\min}}",
        counterexample={"beta": "-1/4", "payoff": 7, "share": 1},
        scope="For beta < 0 the left side is exp(|beta|) times the right, which is the direction the proof "
        "needs.",
        fault=Fault.SLIP,
        repair="cascaded.lemma-c.2.chain",
    ),
    **_LONG,
    share=ARMS["share"],
)
def normalising_changes_nothing(beta: Number, payoff: Number, share: Number) -> Relation:
    """|e^(beta (H - 1)) - 1| over the semi-normalised minimal gap equals W - 1 over the normalised one."""
    weight, separation = _weight(beta, payoff), _small_separation(beta, payoff, share)
    assume(at_most(weight, payoff + 1))
    return equal(abs(beta) / separation, (weight - 1) / _gap(beta, payoff, separation))


@claim(
    *appendix_step(
        "lemma-c.2.chain",
        "Steps (i) and (ii)",
        r"\frac{W - 1}{|\beta|} \frac{p_2 (1 - p_2)}{\xi} \gtrsim \frac{H}{\Delta_{\min}}",
    ),
    **_LONG,
    separation=reals(above=0),
)
def small_risk_chain(beta: Number, payoff: Number, separation: Number) -> Relation:
    """With p_2 = 1/H <= 1/8, what Lemma C.3 gives at the proof's K is at least of the order of
    H/Delta_min."""
    horizon = payoff + 1
    gap, growth = _gap(beta, payoff, separation), (_weight(beta, payoff) - 1) / abs(beta)
    given = growth * (1 - 1 / horizon) / (horizon * separation)
    bound = find_bound("cascaded.lemma-c.2").at(horizon=horizon, gap=gap)
    return all_of(
        order_at_most(growth**2 / (horizon * gap), given, "step (i)"),
        at_least(growth, horizon - 1, "step (ii)"),
        order_at_most(bound, (horizon - 1) ** 2 / (horizon * gap), "last step"),
    )
