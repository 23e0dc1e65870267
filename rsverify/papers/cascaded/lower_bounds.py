"""Theorem 6.4 and Lemmas C.1 to C.4, whose proof is in lower_bound_proof.py, and two readings that fail.

`weight` is W = exp(|beta| (H - 1)), and `share` is xi as a part of the largest that the hypotheses allow.
"""

from fractions import Fraction

from rsverify.arithmetic import Number, floor
from rsverify.bounds import find_bound
from rsverify.claims import (
    About,
    Fault,
    Relation,
    assume,
    at_least,
    at_most,
    claim,
    integers,
    one_of,
    order_at_most,
    reals,
    samples,
)
from rsverify.claims.theorems import stated
from rsverify.papers.bandits import (
    Pair,
    beta_of,
    cascaded_pair,
)
from rsverify.papers.cascaded import lower_bound_proof as proof

_PLACE = "Appendix C.1"
_SIGN, _SHARE = one_of(1, -1), reals(above=0, at_most=1)
_SOME_MDP = (
    "For each algorithm, randomised or not, on some MDP with that minimal gap. The MDPs are the paper's two "
    "bandits, with one change: for beta < 0 the first step pays 1. Gaps are taken over reachable states."
)
_ANY_MULTIPLE = "K may lie between any two multiples, `low` and `high`, of its stated order."
_LARGE_CONSTANT, _SMALL_CONSTANT = "low exp(-15 high)/64", "low exp(-10 high)/84"
_LARGE_LATEX = r"\mathbb{E}[\mathcal{R}(K)] \gtrsim \frac{e^{|\beta| (H - 1)} - 1}{\beta^2 \Delta_{\min}}"
_SMALL_LATEX = r"\mathbb{E}[\mathcal{R}(K)] \gtrsim \frac{H}{\Delta_{\min}}"
_DECAY_LATEX = r"\exp(-\frac{8 K \xi^2}{p_2 (1 - p_2)})"
_BANDITS = ("cascaded.theorem-6.4.bandits", "cascaded.theorem-6.4.minimal-gap")


def _large_pair(sign: Number, weight: Number, horizon: Number, share: Number) -> Pair:
    return cascaded_pair(beta_of(weight, horizon - 1, sign), horizon, 1 / weight, share / (8 * (weight - 1)))


def _small_pair(sign: Number, weight: Number, horizon: Number, share: Number) -> Pair:
    return cascaded_pair(beta_of(weight, horizon - 1, sign), horizon, 1 / horizon, share / (4 * horizon))


def _sizes(pair: Pair) -> dict[str, Number]:
    return {"beta": pair.first.beta, "horizon": pair.first.payoff + 1, "gap": pair.minimal_gap()}


gap_dependent_lower_bounds = stated(
    "cascaded.theorem-6.4",
    About(
        title="Theorem 6.4",
        place="Section 6.2",
        latex=rf"{_LARGE_LATEX}, \quad {_SMALL_LATEX}",
        reading=f"{_SOME_MDP} {_ANY_MULTIPLE} The hidden constants are then {_LARGE_CONSTANT} and "
        f"{_SMALL_CONSTANT}.",
        uses=("cascaded.lemma-c.1", "cascaded.lemma-c.2"),
    ),
    proof.theorem,
    """With W = e^(|beta| (H - 1)), a small enough minimal gap and K of the matching order, any algorithm's
    expected regret is at least of the order of (W - 1)/(beta^2 Delta_min) if W >= 4, and of H/Delta_min if W
    <= H and H >= 8.""",
)


large_risk_lower_bound = stated(
    "cascaded.lemma-c.1",
    About(
        title="Lemma C.1",
        place=_PLACE,
        latex=_LARGE_LATEX,
        reading="As with Lemma C.2, whatever the statement leaves free is chosen in its favour. Here that is "
        f"the MDP. {_SOME_MDP} {_ANY_MULTIPLE} The hidden constant is then {_LARGE_CONSTANT}.",
        uses=(
            "cascaded.lemma-c.3",
            *_BANDITS,
            *(
                f"cascaded.lemma-c.1.{step}"
                for step in ("separation", "episodes", "chain", "printed-bandits")
            ),
        ),
    ),
    proof.lemma_c1,
    """If W = e^(|beta| (H - 1)) >= 4, Delta_min <= 1/(8 |beta|) and K is of the order of (W - 1)/(beta
    Delta_min)^2, any policy's expected regret is at least of the order of (W - 1)/(beta^2 Delta_min).""",
)


@claim(
    "cascaded.lemma-c.1.printed-bandits",
    About(
        title="Lemma C.1 on the printed bandits",
        place=_PLACE,
        latex=_LARGE_LATEX,
        reading="The lemma is read as a statement about the two MDPs of the appendix, whose first step pays "
        "0. No policy loses more than one that always pulls the worse arm.",
        family=lambda t: {"sign": -1, "weight": t, "horizon": 2, "share": 1 / t**2},
        scope="Only for beta < 0, where the normaliser counts H steps and the bandit pays over H - 1, so the "
        "regret falls short by a factor of about exp(|beta|). The lemma stands for bounded |beta|, and for "
        "every beta once the first step pays 1.",
        fault=Fault.PROOF,
        repair="cascaded.lemma-c.1.episodes.repaired",
    ),
    sign=_SIGN,
    weight=reals(at_least=4),
    horizon=integers(at_least=2),
    share=_SHARE,
)
def large_risk_bound_on_printed_bandits(
    sign: Number, weight: Number, horizon: Number, share: Number
) -> Relation:
    """On the worse of the two printed bandits, the expected regret is at least of the order of Lemma C.1's
    bound."""
    bound, pair = find_bound("cascaded.lemma-c.1"), _large_pair(sign, weight, horizon, share)
    sizes = _sizes(pair)
    assume(at_most(sizes["gap"] * abs(sizes["beta"]), Fraction(1, 8)))
    worst = (bound.episodes_at(**sizes) + 1) * (pair.first.advantage - pair.second.advantage)
    return order_at_most(bound.at(**sizes), worst)


@claim(
    "cascaded.lemma-c.2.printed-episodes",
    About(
        title="Lemma C.2 at the proof's K",
        place=_PLACE,
        latex=r"\mathbb{E}[\mathcal{R}(K)] \ge \frac{H}{\Delta_{\min}}",
        reading="As printed, with no hidden constant, on the two bandits of the appendix and at the K that "
        "the proof takes; the witness has K = 16H, which the proof mentions. It is checked for the policy "
        "that always pulls arm 1, which loses only on bandit II.",
        counterexample={"sign": 1, "weight": Fraction(11, 10), "horizon": 8, "share": Fraction(14, 15)},
        scope="Only the constant 1, on these bandits and at the proof's K. The proof and Theorem 6.4 both "
        "hide a constant, so this is very likely a slip of typing and nothing else is affected. The lemma "
        "leaves K free up to a constant, and so it stands.",
        fault=Fault.SLIP,
        repair="cascaded.lemma-c.2.repaired",
    ),
    sign=_SIGN,
    weight=samples(Fraction(11, 10), 8),
    horizon=samples(8),
    share=samples(Fraction(14, 15), Fraction(2, 3)),
)
def small_risk_lower_bound_as_printed(
    sign: Number, weight: Number, horizon: Number, share: Number
) -> Relation:
    """At the K that the proof takes, any policy's expected regret on the worse of the two printed bandits is
    at least H/Delta_min, with no constant."""
    pair, episodes = _small_pair(sign, weight, horizon, share), floor(16 * (horizon - 1) / share**2)
    sizes = _sizes(pair)
    assume(at_most(4 * abs(sizes["beta"]) * horizon * sizes["gap"], weight - 1))
    return at_least(-episodes * pair.second.advantage, find_bound("cascaded.lemma-c.2").at(**sizes))


small_risk_lower_bound = stated(
    "cascaded.lemma-c.2.repaired",
    About(
        title="Lemma C.2, with a constant",
        place=_PLACE,
        latex=_SMALL_LATEX,
        reading=f"{_SOME_MDP} {_ANY_MULTIPLE} The hidden constant is then {_SMALL_CONSTANT}.",
        uses=("cascaded.lemma-c.3", "cascaded.lemma-c.2.chain"),
    ),
    proof.lemma_c2_repaired,
    """Under the hypotheses of Lemma C.2, any policy's expected regret is at least of the order of
    H/Delta_min.""",
)


small_risk_lower_bound_in_longer_runs = stated(
    "cascaded.lemma-c.2",
    About(
        title="Lemma C.2",
        place=_PLACE,
        latex=r"\mathbb{E}[\mathcal{R}(K)] \ge \frac{H}{\Delta_{\min}}",
        reading="As with Lemma C.1, whatever the statement leaves free is chosen in its favour. Here that is "
        "the constant in the order of K, taken as 1,000 or more; no constant is hidden in the bound. A "
        f"shorter run has its share of the bound. {_SOME_MDP}",
        uses=(
            "cascaded.lemma-c.3",
            *_BANDITS,
            *(
                f"cascaded.lemma-c.2.{step}"
                for step in ("separation", "equality", "chain", "printed-episodes")
            ),
        ),
    ),
    proof.lemma_c2,
    """If H >= 8, W = e^(|beta| (H - 1)) <= H, Delta_min <= (W - 1)/(4 |beta| H) and K is of the order of
    (W - 1)^2/(H beta^2 Delta_min^2), any policy's expected regret on some MDP is at least H/Delta_min.""",
)


regret_on_the_bandits = stated(
    "cascaded.lemma-c.3",
    About(
        title="Lemma C.3",
        place=_PLACE,
        latex=rf"\mathbb{{E}}[\mathcal{{R}}(K)] "
        rf"\ge \frac{{K \xi (e^{{|\beta| (H - 1)}} - 1)}}{{64 |\beta|}} {_DECAY_LATEX}",
        reading="On the worse of the two bandits, as the proof shows; on one alone, a policy that always "
        "pulls its better arm loses nothing. The first step may pay anything; in the paper it pays 0.",
        uses=(
            "cascaded.lemma-c.4",
            *(
                f"cascaded.lemma-c.3.{step}"
                for step in ("probabilities", "mixture", "logarithm", "relative-gap")
            ),
        ),
    ),
    proof.lemma_c3,
    """With W = e^(|beta| (H - 1)), take p_2 = 1/W if W >= 4, or p_2 = 1/H if H >= 8 and W <= H, and xi <=
    p_2/4. Any policy's expected regret is at least K xi (W - 1) exp(-8 K xi^2/(p_2 (1 - p_2)))/(64
    |beta|).""",
)


wrong_pulls_on_the_bandits = stated(
    "cascaded.lemma-c.4",
    About(
        title="Lemma C.4",
        place=_PLACE,
        latex=rf"\sum_k (\mathbb{{P}}_p[a^k = a'] + \mathbb{{P}}_q[a^k = a']) "
        rf"\ge \frac{{K}}{{4}} {_DECAY_LATEX}",
        reading="The cases of Lemma C.3 allow every p_2 in (0, 1/4].",
        uses=tuple(f"cascaded.lemma-c.4.{step}" for step in ("testing", "chain-rule", "divergence")),
    ),
    proof.lemma_c4,
    """Over the two bandits together, any policy is expected to pull the worse arm at least
    (K/4) exp(-8 K xi^2/(p_2 (1 - p_2))) times.""",
)
