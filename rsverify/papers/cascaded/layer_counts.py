"""Lemmas B.2 and B.3, which count the steps with a gap of each size, and the optimism gap."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction

import numpy as np

from rsverify.arithmetic import Number, rational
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
    reals,
    samples,
    vacuous,
)
from rsverify.papers.bounded_runs import held_to, ladder, least_gap, printed_bound
from rsverify.papers.cascaded.optimism import REPAIR_IN_WORDS
from rsverify.papers.learner_terms import LearnerTerms, along_learner_runs
from rsverify.papers.runs import Instance
from rsverify.papers.sizes import BETA, value_range
from rsverify.planning import optimism_gap, semi_normalised_gap

_RUNS = {
    "horizon": samples(1, 2),
    "episodes": samples(3_000, 10_000, 40_000, 200_000),
    "beta": samples(*map(Fraction, ("1/20", "1/2", "-1/2"))),
}
_RISK = r"\frac{(e^{|\beta| H} - 1)^2}{4^n \beta^2 \Delta_{\min}^2}"
_COUNTED = (
    "Delta_min is taken over free trajectories. A layer counts only if some step falls in it and its bound "
    "is under K, so that a learner who kept repeating that step would break it. Longer runs are made as the "
    "effort rises."
)
_LEMMA_B3 = About(
    title="Lemma B.3",
    place="Appendix B.3.2",
    latex=r"\sum_{k, h} \mathbb{I}\{2^{n-1} \Delta_{\min} \le \Delta_h^k < 2^n \Delta_{\min}\} \lesssim "
    rf"{_RISK} H^4 S A \log(2HSAK/\delta)",
)
_HELD_TO_FOUR = (
    "The hidden constant is held to 4, which is 1 at the layer's lower end and more than the statement asks."
)


def _counts_are_bounded(
    lemma: str,
    agent: str,
    instance: Instance,
    count: Callable[[LearnerTerms, float], int],
    *,
    first_layer: int,
    constant: Number,
    episodes: Number,
    beta: Number,
) -> Relation:
    """`count(terms, rho_n)` is within the lemma's bound for every n, with probability 1 - DELTA/2."""
    mdp = instance.mdp
    afford(mdp.horizon * episodes <= by_effort(20_000, 80_000, 400_000))
    end, layer, limits = least_gap(mdp, rational(beta)) * 2**first_layer, first_layer, {}
    while float(end) <= 2 * float(value_range(beta, mdp.horizon)):
        limit = printed_bound(lemma, mdp, beta=beta, episodes=episodes, layer=layer)
        if constant * limit < episodes:
            # The least gap is itself the end of a layer, and rounding must not move it out.
            limits[layer] = float(end) * (1 - 1e-9), limit
        end, layer = 2 * end, layer + 1
    if not limits:
        return vacuous("every layer's bound exceeds the number of episodes")

    def event(terms: LearnerTerms) -> Relation:
        counts = ((count(terms, end), limit, layer) for layer, (end, limit) in limits.items())
        return all_of(held_to(constant, size, limit, f"n = {layer}") for size, limit, layer in counts if size)

    return along_learner_runs(agent, instance, beta, event, episodes=int(episodes))


def _optimism_gaps_are_few(
    agent: str, baseline: Callable[[LearnerTerms], np.ndarray], *, horizon: Number, **case: Number
) -> Relation:
    def count(terms: LearnerTerms, end: float) -> int:
        gaps = terms.gaps(terms.estimates, baseline(terms))
        return int(np.count_nonzero((end / 2 <= gaps) & (gaps < end)))

    # Small rewards leave the estimates room to pass V* by several minimal gaps.
    instance = ladder(int(horizon), lead=Fraction(1, 8))
    return _counts_are_bounded("cascaded.lemma-b.3", agent, instance, count, first_layer=1, **case)


@claim(
    "cascaded.lemma-b.2",
    About(
        title="Lemma B.2",
        place="Appendix B.2.2",
        latex=r"\sum_{k, h} \mathbb{I}\{\Delta_h^{\pi^k} \ge 2^n \Delta_{\min}\} \lesssim "
        rf"{_RISK} H^3 S^2 A \log^2(2HSAK/\delta)",
        reading="n starts at 0, as the proof of Lemma 6.6 needs. c is 1/sqrt(2), and the hidden constant is "
        f"held to 1, which is more than the statement asks. {_COUNTED}",
        uses=(
            "cascaded.lemma-d.2",
            *(
                f"cascaded.lemma-b.2.{step}"
                for step in ("recursion", "weights", "noise", "pigeonhole", "dominance")
            ),
        ),
    ),
    **_RUNS,
)
def lemma_b2(horizon: Number, *, constant: Number = 1, **case: Number) -> Relation:
    """With probability 1 - delta/2, for every n, the steps at which RSVI2's policy-controlled gap is
    2^n Delta_min or more number at most the order of Lemma 6.6 over 4^n Delta_min."""

    def count(terms: LearnerTerms, end: float) -> int:
        return int(np.count_nonzero(terms.policy_gaps >= end))

    instance = ladder(int(horizon))
    return _counts_are_bounded(
        "cascaded.lemma-b.2", "rsvi2", instance, count, first_layer=0, constant=constant, **case
    )


@claim(
    "cascaded.lemma-b.3",
    replace(
        _LEMMA_B3,
        reading="For RSQ2 and the optimism gap as printed, with c = 1. The count needs only a ceiling on the "
        "estimates, so lost optimism does not harm it; but this gap does not bound the cascaded one "
        f"(cascaded.optimism-gap). {_HELD_TO_FOUR} {_COUNTED}",
        uses=(
            "cascaded.lemma-d.3",
            *(f"cascaded.lemma-b.3.{step}" for step in ("factor", "roots", "exchange", "growth")),
        ),
    ),
    **_RUNS,
)
def lemma_b3(*, constant: Number = 4, **case: Number) -> Relation:
    """With probability 1 - delta/2, for every n, the steps at which RSQ2's optimism gap lies in layer n
    number at most the order of Lemma 6.7 over 4^n Delta_min."""
    return _optimism_gaps_are_few("rsq2", lambda terms: terms.best_worths, constant=constant, **case)


@claim(
    "cascaded.lemma-b.3.repaired",
    replace(
        _LEMMA_B3,
        title="Lemma B.3 as Lemma 6.7 needs it",
        reading=f"The optimism gap compares Q^k with Q*. {REPAIR_IN_WORDS} {_HELD_TO_FOUR} {_COUNTED}",
        uses=(
            "cascaded.lemma-d.3.repaired",
            *(f"cascaded.lemma-b.3.{step}" for step in ("roots", "exchange", "growth")),
        ),
    ),
    **_RUNS,
)
def repaired_lemma_b3(*, constant: Number = 4, **case: Number) -> Relation:
    """The count of Lemma B.3 holds for the repaired RSQ2 and the repaired optimism gap."""
    return _optimism_gaps_are_few("rsq2-repaired", lambda terms: terms.worths, constant=constant, **case)


_VALUE = reals(at_least=0)
_GREEDY_STEP = {"beta": BETA, "earned": _VALUE, "estimate": _VALUE, "best": _VALUE, "worth": _VALUE}
_OPTIMISM_GAP = About(
    title="The optimism gap",
    place="Appendices A and B.3.2",
    latex=r"\Delta_h \le \Delta_h^k = \psi_\beta e^{\beta R} (e^{\beta Q_h^k(s, a)} - e^{\beta V_h^*(s)})",
    reading="The proof of Lemma 6.7 bounds the cascaded gaps by the layers of the optimism gaps, which needs "
    "this. `estimate` is the greedy action's Q^k, granted to be optimistic, `worth` is its Q*, and `best` is "
    "V*. The common factor psi-bar is left out.",
    part_of="cascaded.lemma-6.7",
)


def _covers_the_gap(
    baseline: Number, *, beta: Number, earned: Number, estimate: Number, best: Number, worth: Number
) -> Relation:
    assume(at_least(estimate, best), at_least(best, worth))
    return at_most(
        semi_normalised_gap(best, worth, reward_so_far=earned, beta=beta),
        optimism_gap(estimate, baseline, reward_so_far=earned, beta=beta),
    )


@claim(
    "cascaded.optimism-gap",
    replace(
        _OPTIMISM_GAP,
        counterexample={"beta": 1, "earned": 0, "estimate": 1, "best": 1, "worth": 0},
        scope="The witness is the first episode with H = S = 1 and two actions that pay 0 and 1. The worse "
        "action's estimate equals V*, so its optimism gap is 0 and lies in no layer. The proof of Lemma B.3 "
        "in fact bounds the difference from Q*, so only the definition needs to change.",
        fault=Fault.PROOF,
        repair="cascaded.optimism-gap.repaired",
    ),
    **_GREEDY_STEP,
)
def optimism_gap_covers_the_gap(**step: Number) -> Relation:
    """An optimistic agent's optimism gap is at least the cascaded gap of the action that it plays."""
    return _covers_the_gap(step["best"], **step)


@claim(
    "cascaded.optimism-gap.repaired",
    replace(
        _OPTIMISM_GAP,
        title="The optimism gap from Q*",
        latex=_OPTIMISM_GAP.latex.replace("V_h^*(s)", "Q_h^*(s, a)"),
    ),
    **_GREEDY_STEP,
)
def repaired_optimism_gap_covers_the_gap(**step: Number) -> Relation:
    """Measured from the Q* of the action played, the optimism gap is at least its cascaded gap."""
    return _covers_the_gap(step["worth"], **step)
