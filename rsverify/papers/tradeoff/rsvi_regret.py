"""Theorem 2, on runs of growing size."""

from rsverify.arithmetic import Number
from rsverify.bounds import Bound
from rsverify.claims import About, Relation, claim
from rsverify.papers.bounded_runs import GROWING_RUNS_IN_WORDS, ROOT_RUNS, Case


@claim(
    "tradeoff.theorem-2",
    About(
        title="Theorem 2",
        place="Slide 'Regret upper bounds for RSVI'",
        latex=r"\mathrm{Regret}(K) \lesssim \lambda(|\beta| H^2) \sqrt{H^3 S^2 A T \log^2(2SAT/\delta)}",
        reading=f"T is KH, and c_gamma is 1/sqrt(2). {GROWING_RUNS_IN_WORDS}",
        uses=(
            "tradeoff.lemma-10",
            "tradeoff.fact-5",
            *(
                f"tradeoff.theorem-2.{step}"
                for step in ("unrolling", "weights", "noise", "bonus-sum", "closing", "assembly")
            ),
        ),
    ),
    **ROOT_RUNS,
)
def theorem_2(*, agent: str = "rsvi", bound: str | Bound = "tradeoff.theorem-2", **case: Number) -> Relation:
    """With probability 1 - delta, RSVI's regret is of order lambda(|beta| H^2) iota sqrt(H^3 S^2 A T)."""
    return Case.of(**case).within(agent, bound, longer=True)
