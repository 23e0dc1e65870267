from fractions import Fraction

from proofs_check.decoys.strengthening import decoy
from rsverify.arithmetic import exp
from rsverify.claims import claim, equal, reals, samples, stages
from rsverify.papers.cascaded import (
    corollaries,
    decomposition,
    difference_condition,
    freedman,
)
from rsverify.papers.stage_gaps import exponential_shortfall, gap, semi_gap

BETA = reals(nonzero=True)


@claim("cascaded.fact-4.2.decoy", at=stages(), beta=BETA)
def plain_differences(at, beta):
    """V* - Q* meets the condition with Z = V at any beta."""
    return difference_condition.meets_condition(
        at,
        lambda now: now.optimal_value(beta) - now.optimal_q(beta),
        lambda now: now.optimal_value(beta) - now.policy_value(beta),
    )


@claim("cascaded.fact-4.3.repaired.decoy", at=stages(), beta=samples(Fraction(-1, 10)))
def one_normaliser(at, beta):
    """psi = 1 / beta serves both signs."""
    return difference_condition.meets_condition(
        at, lambda now: gap(now, beta), lambda now: exponential_shortfall(now, beta) / beta
    )


@claim("cascaded.lemma-b.1.decoy", at=stages(), beta=BETA)
def without_the_cascade(at, beta):
    """The decomposition holds without the factor for the rewards so far."""
    plain = at.expected_total(lambda now: semi_gap(now, beta) * exp(-beta * now.earned))
    return equal(exponential_shortfall(at, beta) * exp(-beta * at.earned) / beta, plain)


@claim("cascaded.lemma-d.1.decoy", at=stages(), beta=samples(-1, Fraction(-1, 10), Fraction(1, 10)))
def smaller_factor(at, beta):
    """The factor 1, which serves beta > 0, serves both signs."""
    return decomposition.regret_under_exponential(at, beta, 1)


@claim("cascaded.lemma-d.4.decoy", **freedman.MARTINGALES)
def gaussian_tail(when_ahead, when_behind, steps):
    """Freedman's inequality holds without its term in B."""
    return freedman.tails_within(lambda u, v, _: exp(-(u**2) / (2 * v)), when_ahead, when_behind, steps)


DECOYS = [
    decoy(corollaries.two_bounds_give_their_minimum, "One factor D may be left out.", power=1),
]
