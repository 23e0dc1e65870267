"""Theorems 6.1 and 6.2, and the bounds on the sum of the gaps behind them: Lemmas 6.6 and 6.7."""

from dataclasses import replace

from rsverify.arithmetic import Number, exp
from rsverify.bounds import Bound
from rsverify.claims import About, Fault, Relation, all_of, claim, reals
from rsverify.claims.theorems import stated
from rsverify.papers.bounded_runs import GROWING_RUNS_IN_WORDS, LONGER_RUNS, Case, gap_sum
from rsverify.papers.cascaded import gaps_met_proof, rsvi2_proof
from rsverify.papers.cascaded.optimism import AVERSE_TRAP, REPAIR_IN_WORDS, SEEKING_TRAP
from rsverify.papers.optimistic_runs import REPAIR_IS_OPTIMISTIC, stays_repaired
from rsverify.papers.sizes import BETA
from rsverify.papers.stalls import ENDLESS_BONUS, START_INPUTS, ZERO_START, endless_bonus, zero_start
from rsverify.papers.traps import TRAP_INPUTS, Trap, clip_trap

_GAPS = r"\sum_{k, h} \Delta_h(s_h^k, a_h^k; \tau_{h-1}^k)"
_RISK = r"\frac{(e^{|\beta| H} - 1)^2}{\beta^2 \Delta_{\min}}"
_RSVI2_ORDER, _RSQ2_ORDER = rf"\lesssim {_RISK} H^3 S^2 A \log^2", rf"\lesssim {_RISK} H^4 S A \log"
_IN_THE_MEAN = (
    "For the expected regret the agent is run at delta = 1/(HK), as in the proof; the statement leaves delta "
    "open. Typical runs are compared with the bound, since those outside the proof's event add at most 1."
)
_SAME_GAP = "The free and the reachable minimal gap are the same here."

_THEOREM_6_1 = About(
    title="Theorem 6.1",
    place="Section 6.1",
    latex=rf"\mathcal{{R}}(K) {_RSVI2_ORDER}(HSAK/\delta), \quad \mathbb{{E}}\mathcal{{R}}(K) "
    rf"{_RSVI2_ORDER}(HSAK)",
    reading="For every bonus constant c >= 1/sqrt(2) and any rule for ties, with the constants 77 c^2 and "
    "34 c^2. Delta_min is taken over free trajectories. For the expected regret the agent is run at delta = "
    "1/(HK), as in the printed proof; the statement leaves delta open. The proof here is not the printed "
    "one, and uses none of its lemmas on layers.",
    uses=(
        "cascaded.lemma-6.5",
        "cascaded.lemma-6.6",
        *(f"cascaded.theorem-6.1.{step}" for step in ("absorption", "assembly", "expected")),
    ),
)
_THEOREM_6_2 = About(
    title="Theorem 6.2",
    place="Section 6.1",
    latex=rf"\mathcal{{R}}(K) {_RSQ2_ORDER}(HSAK/\delta), \quad \mathbb{{E}}\mathcal{{R}}(K) "
    rf"{_RSQ2_ORDER}(HSAK)",
    reading="Algorithm 2 is taken as printed: (5.4) averages the clipped G, and line 1 starts at 0 for beta "
    "< 0. The hidden constant and c are universal, and K need not be large.",
    uses=(
        "cascaded.lemma-6.5",
        "cascaded.lemma-6.7",
        "cascaded.theorem-6.1.absorption",
        "cascaded.theorem-6.2.assembly",
    ),
    scope=f"The clip trap's MDP depends on K, which the statement allows. {_SAME_GAP} It is the printed "
    "update that fails, not the gap-dependent analysis.",
    fault=Fault.RESULT,
    repair="cascaded.theorem-6.2.repaired",
)
_LEMMA_6_7 = replace(
    _THEOREM_6_2,
    title="Lemma 6.7",
    place="Section 6.3",
    latex=rf"{_GAPS} {_RSQ2_ORDER}(2HSAK/\delta)",
    uses=(
        "cascaded.lemma-b.3",
        "cascaded.optimism-gap",
        "cascaded.lemma-6.6.peeling",
        "cascaded.lemma-6.6.series",
    ),
    repair="cascaded.lemma-6.7.repaired",
)


def _averse(about: About) -> About:
    scope = (
        "The start at 0 alone does this, on one MDP and for every bonus constant. If ties do not go to the "
        "first action, it has probability 1/2 or more for one order of the actions."
    )
    return replace(about, title=f"{about.title} for beta < 0", argument=ZERO_START, scope=scope)


def _repaired(about: About, *uses: str, reading: str = "") -> About:
    return About(
        title=f"{about.title} for the repaired RSQ2",
        place=about.place,
        latex=about.latex,
        reading=f"{REPAIR_IN_WORDS} {GROWING_RUNS_IN_WORDS} {REPAIR_IS_OPTIMISTIC} {reading}".strip(),
        uses=uses,
    )


def _within_both(
    case: Case, agent: str, likely: str | Bound, expected: str, *, longer: bool = False
) -> Relation:
    """The two bounds differ only in their logarithm, so the second is tried only as K grows."""
    in_the_mean = (
        all_of()
        if case.raised or not case.is_wide
        else case.within(agent, expected, in_the_mean=True, longer=longer)
    )
    return all_of(case.within(agent, likely, longer=longer), in_the_mean)


theorem_6_1 = stated(
    "cascaded.theorem-6.1",
    _THEOREM_6_1,
    rsvi2_proof.theorem,
    """RSVI2's regret is of order D^2 H^3 S^2 A log^2(HSAK/delta)/Delta_min with probability 1 - delta, and of
    that order without delta in expectation. D is (exp(|beta| H) - 1)/|beta|.""",
)
expected_theorem_6_1 = stated(
    "cascaded.theorem-6.1.expected",
    replace(
        _THEOREM_6_1,
        title="Theorem 6.1 in expectation",
        latex=rf"\mathbb{{E}}\mathcal{{R}}(K) {_RSVI2_ORDER}(HSAK)",
        reading=f"{_THEOREM_6_1.reading} The printed proof cites Lemma B.3 for B.2, and drops its "
        "expectation signs.",
        uses=("cascaded.lemma-6.5.expected", "cascaded.lemma-b.2", "cascaded.theorem-6.1.bad-event"),
    ),
    rsvi2_proof.expected,
    "RSVI2's expected regret is of order D^2 H^3 S^2 A log^2(HSAK)/Delta_min.",
)


@claim(
    "cascaded.theorem-6.1.any-delta",
    About(
        title="The expected regret at any delta",
        place="Section 6.1",
        latex=rf"\mathbb{{E}}\mathcal{{R}}(K) {_RSVI2_ORDER}(HSAK) \text{{ for all }} \delta",
        reading="The theorem opens with any delta and gives the expected regret a bound without it. Here "
        "that is taken literally, with delta = exp(-`confidence`). The proof means delta = 1/(HK).",
        argument=ENDLESS_BONUS,
        scope="Only for a delta that is exponentially small in K. The theorem stands with the proof's delta.",
        fault=Fault.SLIP,
        repair="cascaded.theorem-6.1.expected",
    ),
    **START_INPUTS | {"beta": BETA},
    confidence=reals(at_least=0),
)
def expected_theorem_6_1_at_any_delta(confidence: Number, **inputs: Number) -> Relation:
    """Whatever delta RSVI2 is given, its expected regret meets the second bound of Theorem 6.1."""
    return endless_bonus("rsvi2", delta=exp(-confidence), **inputs).mean_within(
        "cascaded.theorem-6.1.expected"
    )


lemma_6_6 = stated(
    "cascaded.lemma-6.6",
    About(
        title="Lemma 6.6",
        place="Section 6.3",
        latex=rf"{_GAPS} {_RSVI2_ORDER}(2HSAK/\delta)",
        reading="For every bonus constant c >= 1/sqrt(2), with the constant 76 c^2. Delta_min is taken over "
        "free trajectories. The proof here uses no layers.",
        uses=(
            "cascaded.lemma-b.2",
            "cascaded.policy-gap",
            "cascaded.lemma-6.6.peeling",
            "cascaded.lemma-6.6.series",
        ),
    ),
    gaps_met_proof.lemma,
    "With probability 1 - delta/2, the gaps that RSVI2 meets add up to the order of Theorem 6.1.",
)


@claim("cascaded.theorem-6.2", SEEKING_TRAP.against_bound(_THEOREM_6_2), **TRAP_INPUTS)
def theorem_6_2(**inputs: Number) -> Relation:
    """RSQ2's regret is of order D^2 H^4 S A log(HSAK/delta)/Delta_min with probability 1 - delta, and of that
    order without delta in expectation. D is (exp(|beta| H) - 1)/|beta|."""
    return clip_trap("rsq2", **inputs).within("cascaded.theorem-6.2")


@claim("cascaded.theorem-6.2.averse", _averse(_THEOREM_6_2), **START_INPUTS)
def averse_theorem_6_2(**inputs: Number) -> Relation:
    """The bound of Theorem 6.2 holds with probability 1 - delta when RSQ2 avoids risk."""
    return zero_start("rsq2", **inputs).within("cascaded.theorem-6.2")


@claim(
    "cascaded.theorem-6.2.optimistic-start",
    AVERSE_TRAP.against_bound(
        replace(
            _THEOREM_6_2,
            title="Theorem 6.2 with only the start mended",
            reading="Not printed: half of the repair. The start at 0 for beta < 0 is read as a slip for H - "
            "h + 1. The agent is rsq2-optimistic.",
        )
    ),
    **TRAP_INPUTS,
)
def theorem_6_2_with_optimistic_start(**inputs: Number) -> Relation:
    """If it starts at H - h + 1 for both signs, RSQ2 meets the bound of Theorem 6.2."""
    return clip_trap("rsq2-optimistic", **inputs).within("cascaded.theorem-6.2")


@claim(
    "cascaded.theorem-6.2.expected",
    Trap("rsq2", "1/3", "1/400000").against_bound(
        replace(
            _THEOREM_6_2,
            title="Theorem 6.2 in expectation",
            latex=rf"\mathbb{{E}}\mathcal{{R}}(K) {_RSQ2_ORDER}(HSAK)",
            reading="The agent is run at delta = 1/(HK), as in the proof.",
            uses=("cascaded.lemma-6.5.expected", "cascaded.lemma-6.7", "cascaded.theorem-6.1.bad-event"),
        ),
        in_the_mean=True,
    ),
    **TRAP_INPUTS,
)
def expected_theorem_6_2(episodes: Number, **inputs: Number) -> Relation:
    """RSQ2's expected regret is of order D^2 H^4 S A log(HSAK)/Delta_min."""
    trap = clip_trap("rsq2", episodes=episodes, delta=1 / (3 * episodes), **inputs)
    return trap.mean_within("cascaded.theorem-6.2.expected")


@claim(
    "cascaded.theorem-6.2.repaired",
    _repaired(
        _THEOREM_6_2,
        "cascaded.lemma-6.5.repaired",
        "cascaded.lemma-6.7.repaired",
        "cascaded.theorem-6.2.assembly",
        reading=_IN_THE_MEAN,
    ),
    **LONGER_RUNS,
)
def repaired_theorem_6_2(
    *, agent: str = "rsq2-repaired", bound: str | Bound = "cascaded.theorem-6.2", **inputs: Number
) -> Relation:
    """The repaired RSQ2 stays optimistic and meets both bounds of Theorem 6.2."""
    case = Case.of(**inputs)
    return all_of(
        _within_both(case, agent, bound, "cascaded.theorem-6.2.expected", longer=True),
        stays_repaired(agent, case),
    )


@claim("cascaded.lemma-6.7", SEEKING_TRAP.against_bound(_LEMMA_6_7), **TRAP_INPUTS)
def lemma_6_7(**inputs: Number) -> Relation:
    """With probability 1 - delta/2, the gaps that RSQ2 meets add up to the order of Theorem 6.2."""
    return clip_trap("rsq2", **inputs).within("cascaded.lemma-6.7", of_gaps=True)


@claim("cascaded.lemma-6.7.averse", _averse(_LEMMA_6_7), **START_INPUTS)
def averse_lemma_6_7(**inputs: Number) -> Relation:
    """The bound of Lemma 6.7 holds when RSQ2 avoids risk."""
    return zero_start("rsq2", **inputs).within("cascaded.lemma-6.7", of_gaps=True)


@claim(
    "cascaded.lemma-6.7.repaired",
    _repaired(
        _LEMMA_6_7,
        "cascaded.lemma-b.3.repaired",
        "cascaded.optimism-gap.repaired",
        "cascaded.lemma-6.6.peeling.repaired",
        "cascaded.lemma-6.6.series",
    ),
    **LONGER_RUNS,
)
def repaired_lemma_6_7(*, agent: str = "rsq2-repaired", **inputs: Number) -> Relation:
    """The repaired RSQ2 stays optimistic, and meets the bound of Lemma 6.7 with probability 1 - delta/2."""
    case = Case.of(**inputs)
    return all_of(case.within(agent, "cascaded.lemma-6.7", gap_sum, longer=True), stays_repaired(agent, case))
