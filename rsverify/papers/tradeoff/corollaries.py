"""Corollary 12: the regret of RSQ near beta = 0."""

from rsverify.arithmetic import Number
from rsverify.claims import About, Fault, Relation, all_of, claim, reals, samples
from rsverify.papers.bounded_runs import GROWING_RUNS_IN_WORDS, NEAR_ZERO, ROOT_RUNS, Case
from rsverify.papers.optimistic_runs import REPAIR_IS_OPTIMISTIC, stays_repaired
from rsverify.papers.traps import TRAP_INPUTS, Trap, clip_trap

_NEAR_ZERO = ROOT_RUNS | {"beta": samples(NEAR_ZERO, -NEAR_ZERO)}
_Q_LEARNING_LATEX = r"\mathrm{Regret}(K) \lesssim \sqrt{H^4 S A T \log(SAT/\delta)}"


@claim(
    "tradeoff.corollary-12",
    Trap("rsq", "1e-9", "1e-6").against_bound(
        About(
            title="Corollary 12",
            place="Slide 'Regret upper bounds for RSQ'",
            latex=_Q_LEARNING_LATEX,
            reading="For RSQ as printed and every small enough beta, where large T means past a threshold "
            "that does not depend on the MDP's probabilities. The argument takes beta = 1e-9, and nothing in "
            "it degrades as beta falls.",
            uses=("tradeoff.theorem-11", "tradeoff.corollary-12.limit"),
            scope="The limit is taken correctly; the corollary inherits the fault of Theorem 11. The clip "
            "trap's MDP depends on K, so a threshold on T that depends on the MDP is not refuted "
            "(tradeoff.theorem-11.fixed-mdp).",
            fault=Fault.RESULT,
            repair="tradeoff.corollary-12.repaired",
        )
    ),
    **TRAP_INPUTS | {"beta": reals(at_least="-1e-6", at_most="1e-6", nonzero=True)},
)
def rsq_near_neutral(**inputs: Number) -> Relation:
    """As beta tends to 0, with probability 1 - delta and for large T, RSQ's regret is of order
    sqrt(H^4 S A T log(SAT/delta))."""
    return clip_trap("rsq", **inputs).within("tradeoff.corollary-12")


@claim(
    "tradeoff.corollary-12.repaired",
    About(
        title="Corollary 12, repaired",
        place="Slide 'Regret upper bounds for RSQ'",
        latex=_Q_LEARNING_LATEX,
        reading=f"{GROWING_RUNS_IN_WORDS} {REPAIR_IS_OPTIMISTIC}",
        uses=("tradeoff.theorem-11.repaired", "tradeoff.corollary-12.limit"),
    ),
    **_NEAR_ZERO,
)
def repaired_rsq_near_neutral(*, agent: str = "rsq-repaired", **inputs: Number) -> Relation:
    """With an unclipped accumulator, RSQ stays optimistic and meets the bound of Corollary 12."""
    case = Case.of(**inputs, is_near_zero=True)
    return all_of(case.within(agent, "tradeoff.corollary-12"), stays_repaired(agent, case))
