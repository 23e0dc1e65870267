"""Corollary 6.3 and equation (6.1): what the paper draws from Theorems 6.1 and 6.2."""

from dataclasses import replace

from rsverify.arithmetic import Number
from rsverify.bounds import find_bound, symbols
from rsverify.claims import About, Fault, Relation, all_of, assume, at_most, claim, reals
from rsverify.papers.bounded_runs import GROWING_RUNS_IN_WORDS, LONGER_RUNS, Case
from rsverify.papers.cascaded.optimism import SEEKING_TRAP
from rsverify.papers.optimistic_runs import REPAIR_IS_OPTIMISTIC, stays_repaired
from rsverify.papers.sizes import SIZES
from rsverify.papers.traps import TRAP_INPUTS, Trap, clip_trap

_PLACE = "Section 6.1"
_COROLLARY_LATEX = (
    r"\mathcal{R}(K) \lesssim \frac{H^5 S^2 A}{\Delta_{\min}} \log^2(HSAK/\delta), \quad "
    r"\mathcal{R}(K) \lesssim \frac{H^6 S A}{\Delta_{\min}} \log(HSAK/\delta)"
)
_EQUATION_LATEX = r"\mathcal{R}(K) \lesssim D \min\{D / \Delta_{\min}, \sqrt{K}\} \, \mathrm{poly}"
_SMALL_TRAP = TRAP_INPUTS | {"beta": reals(at_least="-1/3", at_most="1/3", nonzero=True)}
_THEOREMS = ("cascaded.theorem-6.1", "cascaded.theorem-6.2")
_STEPS = ("cascaded.corollary-6.3.monotone", "cascaded.corollary-6.3.substitution")


@claim(
    "cascaded.corollary-6.3",
    SEEKING_TRAP.against_bound(
        About(
            title="Corollary 6.3",
            place=_PLACE,
            latex=_COROLLARY_LATEX,
            reading="For both algorithms as printed. The argument concerns RSQ2, on an MDP with H = 3.",
            uses=(*_THEOREMS, *_STEPS),
            scope="Only the half about RSQ2 fails, and only as Theorem 6.2 does: the deduction is sound.",
            fault=Fault.RESULT,
            repair="cascaded.corollary-6.3.repaired",
        )
    ),
    **_SMALL_TRAP,
)
def small_beta_gives_polynomial_regret(**inputs: Number) -> Relation:
    """If |beta| <= 1/H then, with probability 1 - delta, the regret is of order H^5 S^2 A log^2(HSAK/delta)
    over Delta_min for RSVI2, and H^6 S A log(HSAK/delta) over Delta_min for RSQ2."""
    return clip_trap("rsq2", **inputs).within("cascaded.corollary-6.3.rsq2")


@claim(
    "cascaded.corollary-6.3.expected",
    Trap("rsq2", "1/3", "1/400000").against_bound(
        About(
            title="Corollary 6.3 in expectation",
            place=_PLACE,
            latex=r"\mathbb{E}\mathcal{R}(K) \lesssim \frac{H^6 S A}{\Delta_{\min}} \log(HSAK)",
            reading="The text gives no formula. It is read as the theorems have it: the same bounds without "
            "delta, for agents that are run at delta = 1/(HK).",
            uses=("cascaded.theorem-6.1.expected", "cascaded.theorem-6.2.expected", *_STEPS),
            scope="Only the half about RSQ2 fails, and only as Theorem 6.2 does. The deduction is sound: it "
            "is cascaded.corollary-6.3.substitution at delta = 1.",
            fault=Fault.RESULT,
            repair="cascaded.theorem-6.2.repaired",
        ),
        in_the_mean=True,
    ),
    **_SMALL_TRAP,
)
def small_beta_gives_polynomial_expected_regret(episodes: Number, **inputs: Number) -> Relation:
    """If |beta| <= 1/H, the expected regret of both algorithms meets the bounds of Corollary 6.3 without
    delta."""
    likely = find_bound("cascaded.corollary-6.3.rsq2")
    trap = clip_trap("rsq2", episodes=episodes, delta=1 / (3 * episodes), **inputs)
    return trap.mean_within(replace(likely, formula=likely.formula.subs(symbols.delta, 1)))


@claim(
    "cascaded.corollary-6.3.repaired",
    About(
        title="Corollary 6.3, repaired",
        place=_PLACE,
        latex=_COROLLARY_LATEX,
        reading=f"{GROWING_RUNS_IN_WORDS} {REPAIR_IS_OPTIMISTIC}",
        uses=("cascaded.theorem-6.1", "cascaded.theorem-6.2.repaired", *_STEPS),
    ),
    **LONGER_RUNS,
)
def polynomial_bounds_after_repair(
    *, agents: tuple[str, str] = ("rsvi2", "rsq2-repaired"), **inputs: Number
) -> Relation:
    """Corollary 6.3 holds for RSVI2 as printed, and for RSQ2 with an optimistic start and an unclipped
    accumulator, which also stays optimistic."""
    case = Case.of(**inputs)
    assume(abs(case.beta) * case.horizon <= 1)
    # RSVI2's ratio is far the smaller, so its growth would hide behind RSQ2's.
    first = find_bound("cascaded.corollary-6.3.rsvi2")
    return all_of(
        case.within(agents[0], replace(first, formula=first.formula / 20), longer=True),
        case.within(agents[1], "cascaded.corollary-6.3.rsq2", longer=True),
        stays_repaired(agents[1], case),
    )


@claim(
    "cascaded.equation-6.1",
    SEEKING_TRAP.against_bound(
        About(
            title="Equation (6.1)",
            place=_PLACE,
            latex=_EQUATION_LATEX,
            reading="For both algorithms as printed, as the text draws on both theorems. The argument "
            "concerns RSQ2. The unnamed polynomial and logarithmic factors are left out: H, S and A are "
            "fixed, and no power of a logarithm makes up for the power of K by which the ratio grows.",
            uses=_THEOREMS,
            scope="Only for RSQ2, and only as Theorem 6.2 fails. Read as a statement about RSVI2, or about "
            "the better of the two algorithms, it is not refuted.",
            fault=Fault.RESULT,
            repair="cascaded.equation-6.1.repaired",
        )
    ),
    **TRAP_INPUTS,
)
def regret_meets_both_bounds(**inputs: Number) -> Relation:
    """With D = (e^(|beta| H) - 1)/|beta|, the regret is of order D min(D/Delta_min, sqrt(K)), up to
    polynomial factors in H, S and A and logarithms."""
    return clip_trap("rsq2", **inputs).within("cascaded.equation-6.1")


@claim(
    "cascaded.equation-6.1.repaired",
    About(
        title="Equation (6.1) from its two bounds",
        place=_PLACE,
        latex=r"\mathcal{R} \le P_1 D^2 / \Delta_{\min}, \ \mathcal{R} \le P_2 D \sqrt{K} \Rightarrow "
        r"\mathcal{R} \le (P_1 + P_2) D \min\{D / \Delta_{\min}, \sqrt{K}\}",
        reading="D is (exp(|beta| H) - 1)/|beta|. Only the deduction is claimed, for any run on which both "
        "bounds hold. The first is Theorem 6.1 or the repaired Theorem 6.2. The second is quoted from "
        "earlier work and is not checked. P_1 and P_2 are their polynomial and logarithmic factors.",
    ),
    regret=reals(at_least=0),
    **dict.fromkeys(("span", "gap", "first", "second"), reals(above=0)),
    episodes=SIZES["episodes"],
)
def two_bounds_give_their_minimum(
    regret: Number, span: Number, first: Number, second: Number, *, power: int = 0, **sizes: Number
) -> Relation:
    """A regret that meets both a gap-dependent bound of the paper and the square-root bound meets (6.1)."""
    with_gap, without, either = (
        find_bound(f"cascaded.equation-6.1{part}").at(value_range=span, **sizes)
        for part in (".gap-dependent", ".gap-free", "")
    )
    assume(at_most(regret, first * with_gap), at_most(regret, second * without))
    return at_most(regret * span**power, (first + second) * either)
