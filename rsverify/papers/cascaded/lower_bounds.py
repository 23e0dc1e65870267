"""Theorem 6.4 and Lemmas C.1 to C.4, checked against the best possible algorithm.

`weight` is W = exp(|beta| (H - 1)), and `share` is xi as a part of the largest that the hypotheses allow.
"""

from fractions import Fraction

from rsverify.arithmetic import Ball, Number, exp, floor, maximum, minimum
from rsverify.bounds import Bound, find_bound
from rsverify.claims import (
    About,
    Fault,
    Relation,
    afford,
    all_of,
    assume,
    at_least,
    at_most,
    by_effort,
    claim,
    integers,
    one_of,
    order_at_most,
    reals,
    samples,
)
from rsverify.papers.bandits import (
    Pair,
    beta_of,
    cascaded_chances,
    cascaded_pair,
    divergence,
    wrong_pulls_after_testing,
)
from rsverify.planning import least_loss

_PLACE = "Appendix C.1"
_SIGN, _SHARE = one_of(1, -1), reals(above=0, at_most=1)
_SOME_MDP = (
    "For each algorithm, on some MDP with that minimal gap. The MDPs are the paper's two bandits, with one "
    "change: for beta < 0 the first step pays 1. The mean of their regrets, and so the larger, is checked "
    "for the Bayes-optimal policy, with K at 1/8, 1/4 or 1/2 of its stated order as the effort rises. "
    "The hidden constant is held to 1/50, which is more than the statement asks."
)
_CONSTANT = Fraction(1, 50)
_LARGE_LATEX = r"\mathbb{E}[\mathcal{R}(K)] \gtrsim \frac{e^{|\beta| (H - 1)} - 1}{\beta^2 \Delta_{\min}}"
_SMALL_LATEX = r"\mathbb{E}[\mathcal{R}(K)] \gtrsim \frac{H}{\Delta_{\min}}"
_DECAY_LATEX = r"\exp(-\frac{8 K \xi^2}{p_2 (1 - p_2)})"
_LONGEST_EXACT = 30
_LONG_RUNS = (
    f"Past K = {_LONGEST_EXACT}, where the factor of decay matters, the bound is compared with a ceiling on "
    "the loss of one good policy, which tests arm 2 and then commits."
)
_BANDITS = ("cascaded.theorem-6.4.bandits", "cascaded.theorem-6.4.minimal-gap")


def _large_pair(sign: Number, weight: Number, horizon: Number, share: Number) -> Pair:
    return cascaded_pair(beta_of(weight, horizon - 1, sign), horizon, 1 / weight, share / (8 * (weight - 1)))


def _small_pair(sign: Number, weight: Number, horizon: Number, share: Number) -> Pair:
    return cascaded_pair(beta_of(weight, horizon - 1, sign), horizon, 1 / horizon, share / (4 * horizon))


def _sizes(pair: Pair, *, first_reward: int = 0) -> dict[str, Number]:
    gap = pair.minimal_gap(first_reward=first_reward)
    return {"beta": pair.first.beta, "horizon": pair.first.payoff + 1, "gap": gap}


def _summed_regret(pair: Pair, episodes: Number) -> Number:
    if episodes <= _LONGEST_EXACT:
        return pair.least_summed_regret(episodes)
    pulls = wrong_pulls_after_testing(pair.first.chances[1], pair.second.chances[1], episodes)
    return pulls * maximum(pair.first.advantage, -pair.second.advantage)


def _against_best_algorithm(id: str, pair: Pair, constant: Fraction) -> Relation:
    bound, sizes = find_bound(id), _sizes(pair, first_reward=int(pair.first.beta < 0))
    # The order is often whole, and a ball around a whole number has no certain floor.
    episodes = floor(bound.episodes_at(**sizes) / by_effort(8, 4, 2) + Fraction(1, 3))
    least, regret = bound.at(**sizes), pair.least_summed_regret(episodes) / 2
    return all_of(at_least(regret, constant * least), order_at_most(least, regret))


@claim(
    "cascaded.theorem-6.4",
    About(
        title="Theorem 6.4",
        place="Section 6.2",
        latex=rf"{_LARGE_LATEX}, \quad {_SMALL_LATEX}",
        reading=_SOME_MDP,
        uses=("cascaded.lemma-c.1", "cascaded.lemma-c.2"),
    ),
    sign=_SIGN,
    share=samples(1, Fraction(2, 3)),
)
def gap_dependent_lower_bounds(sign: Number, share: Number, *, constant: Fraction = _CONSTANT) -> Relation:
    """With W = e^(|beta| (H - 1)), a small enough minimal gap and K of the matching order, any algorithm's
    expected regret is at least of the order of (W - 1)/(beta^2 Delta_min) if W >= 4, and of H/Delta_min if W
    <= H and H >= 8."""
    large, small = _large_pair(sign, Ball(4), Ball(3), share), _small_pair(sign, Ball(2), Ball(8), share)
    return all_of(
        _against_best_algorithm("cascaded.theorem-6.4.a", large, constant),
        _against_best_algorithm("cascaded.theorem-6.4.b", small, constant),
    )


@claim(
    "cascaded.lemma-c.1",
    About(
        title="Lemma C.1",
        place=_PLACE,
        latex=_LARGE_LATEX,
        reading="As with Lemma C.2, whatever the statement leaves free is chosen in its favour. Here that is "
        f"the MDP. {_SOME_MDP}",
        uses=(
            "cascaded.lemma-c.3",
            *_BANDITS,
            *(
                f"cascaded.lemma-c.1.{step}"
                for step in ("separation", "episodes", "chain", "printed-bandits")
            ),
        ),
    ),
    sign=_SIGN,
    weight=samples(4, 6, 10),
    horizon=samples(2, 20),
)
def large_risk_lower_bound(
    sign: Number, weight: Number, horizon: Number, *, constant: Fraction = _CONSTANT
) -> Relation:
    """If W = e^(|beta| (H - 1)) >= 4, Delta_min <= 1/(8 |beta|) and K is of the order of (W - 1)/(beta
    Delta_min)^2, any policy's expected regret is at least of the order of (W - 1)/(beta^2 Delta_min)."""
    afford(weight <= by_effort(6, 10, 10))
    return _against_best_algorithm("cascaded.lemma-c.1", _large_pair(sign, weight, horizon, 1), constant)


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


@claim(
    "cascaded.lemma-c.2.repaired",
    About(
        title="Lemma C.2, with a constant",
        place=_PLACE,
        latex=_SMALL_LATEX,
        reading=_SOME_MDP,
        uses=("cascaded.lemma-c.3", "cascaded.lemma-c.2.chain"),
    ),
    sign=_SIGN,
    weight=samples(Fraction(1001, 1000), 8),
    horizon=samples(8, 16, 32),
)
def small_risk_lower_bound(
    sign: Number, weight: Number, horizon: Number, *, constant: Fraction = _CONSTANT
) -> Relation:
    """Under the hypotheses of Lemma C.2, any policy's expected regret is at least of the order of
    H/Delta_min."""
    afford(horizon <= by_effort(16, 32, 32))
    return _against_best_algorithm("cascaded.lemma-c.2", _small_pair(sign, weight, horizon, 1), constant)


@claim(
    "cascaded.lemma-c.2",
    About(
        title="Lemma C.2",
        place=_PLACE,
        latex=r"\mathbb{E}[\mathcal{R}(K)] \ge \frac{H}{\Delta_{\min}}",
        reading="As with Lemma C.1, whatever the statement leaves free is chosen in its favour. Here that is "
        "the constant in the order of K, taken as 1,000; no constant is hidden in the bound. So many "
        "episodes are beyond dynamic programming, so we argue as Lemma C.4 does. A policy that loses less "
        "than H/Delta_min on bandit I pulls arm 2 too seldom to tell the bandits apart, and we check the "
        "mean regret that this forces.",
        uses=(
            "cascaded.lemma-c.3",
            *_BANDITS,
            *(
                f"cascaded.lemma-c.2.{step}"
                for step in ("separation", "equality", "chain", "printed-episodes")
            ),
        ),
    ),
    sign=_SIGN,
    horizon=samples(8, 9, 1000),
    reach=_SHARE,
    share=_SHARE,
)
def small_risk_lower_bound_in_longer_runs(
    sign: Number, horizon: Number, reach: Number, share: Number, *, multiple: Number = 1000
) -> Relation:
    """If H >= 8, W = e^(|beta| (H - 1)) <= H, Delta_min <= (W - 1)/(4 |beta| H) and K is of the order of
    (W - 1)^2/(H beta^2 Delta_min^2), any policy's expected regret on some MDP is at least H/Delta_min."""
    bound, pair = (
        find_bound("cascaded.lemma-c.2"),
        _small_pair(sign, 1 + reach * (horizon - 1), horizon, share),
    )
    least, episodes = bound.at(**_sizes(pair)), multiple * bound.episodes_at(**_sizes(pair))
    evidence = least / pair.first.advantage * divergence(pair.first.chances[1], pair.second.chances[1])
    cost = minimum(pair.first.advantage, -pair.second.advantage)
    return at_least(cost * episodes / 8 * exp(-evidence), least)


@claim(
    "cascaded.lemma-c.3",
    About(
        title="Lemma C.3",
        place=_PLACE,
        latex=rf"\mathbb{{E}}[\mathcal{{R}}(K)] "
        rf"\ge \frac{{K \xi (e^{{|\beta| (H - 1)}} - 1)}}{{64 |\beta|}} {_DECAY_LATEX}",
        reading="On the worse of the two bandits, as the proof shows; on one alone, a policy that always "
        "pulls its better arm loses nothing. The mean of the two regrets is checked for the Bayes-optimal "
        f"policy. {_LONG_RUNS} Each input is tried in whichever of the lemma's two cases it fits.",
        uses=(
            "cascaded.lemma-c.4",
            *(
                f"cascaded.lemma-c.3.{step}"
                for step in ("probabilities", "mixture", "logarithm", "relative-gap")
            ),
        ),
    ),
    sign=_SIGN,
    episodes=samples(1, 3, _LONGEST_EXACT, 10**6),
    weight=reals(above=1),
    horizon=integers(at_least=2),
    share=_SHARE,
)
def regret_on_the_bandits(
    sign: Number,
    episodes: Number,
    weight: Number,
    horizon: Number,
    share: Number,
    *,
    factor: int = 1,
    bound: Bound | None = None,
) -> Relation:
    """With W = e^(|beta| (H - 1)), take p_2 = 1/W if W >= 4, or p_2 = 1/H if H >= 8 and W <= H, and xi <=
    p_2/4. Any policy's expected regret is at least K xi (W - 1) exp(-8 K xi^2/(p_2 (1 - p_2)))/(64
    |beta|)."""
    bases = [1 / weight] * (weight >= 4) + [1 / horizon] * (horizon >= 8 and weight <= horizon)
    assume(bool(bases))
    beta, bound = beta_of(weight, horizon - 1, sign), bound or find_bound("cascaded.lemma-c.3")
    sizes = {"beta": beta, "horizon": horizon, "episodes": episodes}
    return all_of(
        at_least(
            _summed_regret(cascaded_pair(beta, horizon, base, share * base / 4), episodes) / 2,
            factor * bound.at(**sizes, probability=base, separation=share * base / 4),
        )
        for base in bases
    )


@claim(
    "cascaded.lemma-c.4",
    About(
        title="Lemma C.4",
        place=_PLACE,
        latex=rf"\sum_k (\mathbb{{P}}_p[a^k = a'] + \mathbb{{P}}_q[a^k = a']) "
        rf"\ge \frac{{K}}{{4}} {_DECAY_LATEX}",
        reading="The cases of Lemma C.3 allow every p_2 in (0, 1/4]. The policy checked is the one with the "
        f"fewest wrong pulls, found by exact dynamic programming. {_LONG_RUNS}",
        uses=tuple(f"cascaded.lemma-c.4.{step}" for step in ("testing", "chain-rule", "divergence")),
    ),
    sign=_SIGN,
    episodes=samples(1, 2, 6, _LONGEST_EXACT, 10**6),
    base=reals(above=0, at_most="1/4"),
    share=_SHARE,
)
def wrong_pulls_on_the_bandits(
    sign: Number,
    episodes: Number,
    base: Number,
    share: Number,
    *,
    factor: int = 1,
    bound: Bound | None = None,
) -> Relation:
    """Over the two bandits together, any policy is expected to pull the worse arm at least
    (K/4) exp(-8 K xi^2/(p_2 (1 - p_2))) times."""
    separation = share * base / 4
    first, second = cascaded_chances(base, separation, sign)
    bound = bound or find_bound("cascaded.lemma-c.4")
    least = factor * bound.at(episodes=episodes, probability=base, separation=separation)
    if episodes > _LONGEST_EXACT:
        return at_least(wrong_pulls_after_testing(first[1], second[1], episodes), least)
    return at_least(least_loss(first, second, int(episodes)), least)
