from proofs_check.decoys.strengthening import decoy
from rsverify.claims import at_most
from rsverify.papers.cascaded import lower_bounds


def within_eight(bound, regret):
    return at_most(bound, 8 * regret)


DECOYS = [
    decoy(lower_bounds.gap_dependent_lower_bounds, "The hidden constant can be 1/8.", compare=within_eight),
    decoy(lower_bounds.large_risk_lower_bound, "The hidden constant can be 1/8.", compare=within_eight),
    decoy(lower_bounds.small_risk_lower_bound, "The hidden constant can be 1/8.", compare=within_eight),
    decoy(lower_bounds.regret_on_the_bandits, "The divisor 64 can be 2.", factor=32),
    decoy(lower_bounds.wrong_pulls_on_the_bandits, "The divisor 4 can be 1.", factor=4),
]
