"""Lemmas B.2 and B.3, which count the steps with a gap of each size, and the optimism gap."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from rsverify import simulation
from rsverify.arithmetic import Number
from rsverify.bounds import Bound
from rsverify.claims import About, Fault, Relation, assume, at_least, at_most, claim, reals
from rsverify.papers.bounded_runs import GROWING_RUNS, GROWING_RUNS_IN_WORDS, Case
from rsverify.papers.cascaded.optimism import REPAIR_IN_WORDS
from rsverify.papers.learner_terms import LearnerTerms
from rsverify.papers.sizes import BETA
from rsverify.planning import optimism_gap, semi_normalised_gap, solve

_RISK = r"\frac{(e^{|\beta| H} - 1)^2}{4^n \beta^2 \Delta_{\min}^2}"
_COUNTED = f"Delta_min is taken over free trajectories. {GROWING_RUNS_IN_WORDS}"
_LEMMA_B3 = About(
    title="Lemma B.3",
    place="Appendix B.3.2",
    latex=r"\sum_{k, h} \mathbb{I}\{2^{n-1} \Delta_{\min} \le \Delta_h^k < 2^n \Delta_{\min}\} \lesssim "
    rf"{_RISK} H^4 S A \log(2HSAK/\delta)",
)


def _layers(shares: np.ndarray) -> np.ndarray:
    """For gaps in units of Delta_min, the greatest n with 2^n <= gap, or -1."""
    # The least gap is itself the end of a layer, and rounding must not move it out.
    return np.floor(np.log2(np.maximum(shares * (1 + 1e-6), 0.5))).astype(int)


def _large_policy_gaps(case: Case, run: simulation.Run) -> dict[int, float]:
    """Only the first step has a choice, so a policy-controlled gap is that of the first action."""
    # The wide gap, the narrow one that all further actions repeat, and the best action.
    solved = solve(replace(case, states=2, actions=2).instance.mdp, case.beta).q_values[0][0]
    q_values = np.repeat(np.array(solved, dtype=float), (1, case.actions - 1, 1))
    shortfalls = abs(np.expm1(float(case.beta) * (q_values - q_values[-1])))
    layers, pulls = _layers(shortfalls / shortfalls[1]), run.visits[0].sum(axis=0)
    return {layer: pulls[layers >= layer].sum() for layer in range(layers.max() + 1)}


def _optimism_gaps_are_few(
    case: Case, agent: str, bound: str | Bound, baseline: Callable[[LearnerTerms], np.ndarray]
) -> Relation:
    def counts(run: simulation.Run) -> dict[int, float]:
        terms = LearnerTerms(case.instance, run)
        gaps = terms.gaps(terms.estimates, baseline(terms))
        layers = 1 + _layers(gaps / float(case.gap))
        return {layer: count for layer, count in enumerate(np.bincount(layers.ravel())) if layer}

    return case.within(agent, bound, counts, record=True)


@claim(
    "cascaded.lemma-b.2",
    About(
        title="Lemma B.2",
        place="Appendix B.2.2",
        latex=r"\sum_{k, h} \mathbb{I}\{\Delta_h^{\pi^k} \ge 2^n \Delta_{\min}\} \lesssim "
        rf"{_RISK} H^3 S^2 A \log^2(2HSAK/\delta)",
        reading=f"n starts at 0, as the proof of Lemma 6.6 needs. c is 1/sqrt(2). {_COUNTED}",
        uses=(
            "cascaded.lemma-d.2",
            *(
                f"cascaded.lemma-b.2.{step}"
                for step in ("recursion", "weights", "noise", "pigeonhole", "dominance")
            ),
        ),
    ),
    **GROWING_RUNS,
)
def lemma_b2(
    *, agent: str = "rsvi2", bound: str | Bound = "cascaded.lemma-b.2", **inputs: Number
) -> Relation:
    """With probability 1 - delta/2, for every n, the steps at which RSVI2's policy-controlled gap is
    2^n Delta_min or more number at most the order of Lemma 6.6 over 4^n Delta_min."""
    case = Case.of(**inputs, has_wide_gap=True)
    return case.within(agent, bound, partial(_large_policy_gaps, case))


@claim(
    "cascaded.lemma-b.3",
    replace(
        _LEMMA_B3,
        reading="For RSQ2 and the optimism gap as printed, with c = 1. The count needs only a ceiling on the "
        "estimates, so lost optimism does not harm it; but this gap does not bound the cascaded one "
        f"(cascaded.optimism-gap). {_COUNTED}",
        uses=(
            "cascaded.lemma-d.3",
            *(f"cascaded.lemma-b.3.{step}" for step in ("factor", "roots", "exchange", "growth")),
        ),
    ),
    **GROWING_RUNS,
)
def lemma_b3(*, bound: str | Bound = "cascaded.lemma-b.3", **case: Number) -> Relation:
    """With probability 1 - delta/2, for every n, the steps at which RSQ2's optimism gap lies in layer n
    number at most the order of Lemma 6.7 over 4^n Delta_min."""
    return _optimism_gaps_are_few(
        Case.of(**case, has_wide_gap=True), "rsq2", bound, lambda terms: terms.best_worths
    )


@claim(
    "cascaded.lemma-b.3.repaired",
    replace(
        _LEMMA_B3,
        title="Lemma B.3 as Lemma 6.7 needs it",
        reading=f"The optimism gap compares Q^k with Q*. {REPAIR_IN_WORDS} {_COUNTED}",
        uses=(
            "cascaded.lemma-d.3.repaired",
            *(f"cascaded.lemma-b.3.{step}" for step in ("roots", "exchange", "growth")),
        ),
    ),
    **GROWING_RUNS,
)
def repaired_lemma_b3(*, bound: str | Bound = "cascaded.lemma-b.3", **case: Number) -> Relation:
    """The count of Lemma B.3 holds for the repaired RSQ2 and the repaired optimism gap."""
    return _optimism_gaps_are_few(
        Case.of(**case, has_wide_gap=True), "rsq2-repaired", bound, lambda terms: terms.worths
    )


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
