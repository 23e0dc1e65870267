"""RSQ: its optimism and Theorem 11."""

from dataclasses import replace

from rsverify.arithmetic import Number
from rsverify.bounds import Bound
from rsverify.claims import About, Fault, Relation, all_of, claim
from rsverify.claims.theorems import stated
from rsverify.papers import q_learning
from rsverify.papers.bounded_runs import GROWING_RUNS_IN_WORDS, ROOT_RUNS, Case
from rsverify.papers.optimistic_runs import (
    REPAIR_IS_OPTIMISTIC,
    escapes_the_trap,
    stays_repaired,
)
from rsverify.papers.tradeoff.citations import RATE_CLAIMS
from rsverify.papers.traps import AVERSE_TRAP_INPUTS, TRAP_INPUTS, Trap, clip_trap

_SEEKING, _AVERSE = Trap("rsq", "1/10", "1e-6"), Trap("rsq", "-1/10", "1e-6")
_REPAIRED_AGENT = "The repaired agent averages an unclipped accumulator, and clips only when it reads Q."
_REPAIR = f"{_REPAIRED_AGENT} c is 1."
_OPTIMISM = About(
    title="Optimism of RSQ",
    place="Algorithm 2 and slide 'Mechanism of RSQ'",
    latex=r"P(Q_h^k \ge Q_h^*, V_h^k \ge V_h^* \text{ for all } k, h, s, a) \ge 1 - \delta",
    uses=RATE_CLAIMS,
)
_LOST_OPTIMISM = replace(
    _OPTIMISM,
    reading="The slides present RSQ as optimistic in the face of uncertainty and state no lemma. We take the "
    "usual meaning: for a large enough universal c, Q stays above Q* throughout a run. Line 9 averages "
    "exp(beta Q), which line 10 has clipped.",
    scope="For every bonus constant, on an MDP with a transition that is rare for the given K. Ordinary MDPs "
    "seldom show the fault.",
    fault=Fault.RESULT,
    repair="tradeoff.rsq-optimism.repaired",
)
_THEOREM = About(
    title="Theorem 11",
    place="Slide 'Regret upper bounds for RSQ'",
    latex=r"\mathrm{Regret}(K) \lesssim \lambda(|\beta| H^2) \sqrt{H^4 S A T \log(SAT/\delta)}",
)
_UNIFORM_THEOREM = replace(
    _THEOREM,
    title="Theorem 11, uniformly over MDPs",
    reading="T is KH. How large T must be may depend on S, A, H, beta and delta, but not on the transition "
    "probabilities, as is usual for a worst-case bound. The slides give no proof.",
    uses=("tradeoff.rsq-optimism", "tradeoff.learning-rate.reuse"),
    scope="Only if 'T sufficiently large' is uniform over MDPs: the clip trap's MDP depends on K, so the "
    "reading in which T is large for a fixed MDP stands (tradeoff.theorem-11.fixed-mdp). It concerns "
    "Algorithm 2 as the slides print it.",
    fault=Fault.RESULT,
    repair="tradeoff.theorem-11.repaired",
)


@claim("tradeoff.rsq-optimism", _SEEKING.against_optimism(_LOST_OPTIMISM), **TRAP_INPUTS)
def rsq_is_optimistic(**inputs: Number) -> Relation:
    """With probability 1 - delta, RSQ's Q and V never fall below the optimal ones."""
    return escapes_the_trap("rsq", **inputs)


@claim(
    "tradeoff.rsq-optimism.averse",
    _AVERSE.against_optimism(replace(_LOST_OPTIMISM, title="Optimism of RSQ for beta < 0")),
    **AVERSE_TRAP_INPUTS,
)
def averse_rsq_is_optimistic(**inputs: Number) -> Relation:
    """RSQ is optimistic when it avoids risk."""
    return escapes_the_trap("rsq", **inputs)


repaired_rsq_is_optimistic = stated(
    "tradeoff.rsq-optimism.repaired",
    replace(
        _OPTIMISM,
        title="Optimism of the repaired RSQ",
        reading=f"{_REPAIRED_AGENT} {q_learning.MODEL_IN_WORDS}",
    ),
    q_learning.optimism,
    "With an unclipped accumulator, Q >= Q* and V >= V* throughout, with probability 1 - delta.",
)


@claim("tradeoff.theorem-11", _SEEKING.against_bound(_UNIFORM_THEOREM), **TRAP_INPUTS)
def theorem_11(**inputs: Number) -> Relation:
    """For T past a threshold that serves every MDP of its size, with probability 1 - delta, RSQ's regret is
    of order lambda(|beta| H^2) sqrt(H^4 S A T log(SAT/delta))."""
    return clip_trap("rsq", **inputs).within("tradeoff.theorem-11")


@claim(
    "tradeoff.theorem-11.averse",
    _AVERSE.against_bound(replace(_UNIFORM_THEOREM, title="Theorem 11 for beta < 0")),
    **AVERSE_TRAP_INPUTS,
)
def averse_theorem_11(**inputs: Number) -> Relation:
    """The bound of Theorem 11 holds when RSQ avoids risk."""
    return theorem_11(**inputs)


@claim(
    "tradeoff.theorem-11.fixed-mdp",
    replace(
        _THEOREM,
        title="Theorem 11 on a fixed MDP",
        reading="How large T must be may depend on the MDP. The bonus grows with log T, so on a fixed MDP it "
        "comes to outweigh any rare transition. Finite runs can only support this reading. "
        f"{GROWING_RUNS_IN_WORDS}",
    ),
    **ROOT_RUNS,
)
def theorem_11_on_a_fixed_mdp(**case: Number) -> Relation:
    """On a fixed MDP and for large T, the printed RSQ meets the bound of Theorem 11."""
    return Case.of(**case).within("rsq", "tradeoff.theorem-11")


@claim(
    "tradeoff.theorem-11.repaired",
    replace(
        _THEOREM,
        title="Theorem 11 for the repaired RSQ",
        reading=f"{_REPAIR} {GROWING_RUNS_IN_WORDS} {REPAIR_IS_OPTIMISTIC}",
        uses=("tradeoff.rsq-optimism.repaired", "tradeoff.learning-rate.reuse"),
    ),
    **ROOT_RUNS,
)
def repaired_theorem_11(
    *, agent: str = "rsq-repaired", bound: str | Bound = "tradeoff.theorem-11", **inputs: Number
) -> Relation:
    """With an unclipped accumulator and probability 1 - delta, RSQ stays optimistic and meets the bound of
    Theorem 11."""
    case = Case.of(**inputs)
    return all_of(case.within(agent, bound, longer=True), stays_repaired(agent, case))
