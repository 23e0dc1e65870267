from fractions import Fraction

from proofs_check.decoys.strengthening import decoy
from rsverify.papers.cascaded import lower_bounds

DECOYS = [
    *(
        decoy(bound, "The hidden constant can be 1/20.", constant=Fraction(1, 20))
        for bound in (
            lower_bounds.gap_dependent_lower_bounds,
            lower_bounds.large_risk_lower_bound,
            lower_bounds.small_risk_lower_bound,
        )
    ),
    decoy(lower_bounds.small_risk_lower_bound_in_longer_runs, "K can be its stated order.", multiple=1),
    decoy(lower_bounds.regret_on_the_bandits, "The divisor 64 can be 2.", factor=32),
    decoy(lower_bounds.wrong_pulls_on_the_bandits, "The divisor 4 can be 1.", factor=4),
]
