from fractions import Fraction

from proofs_check.decoys.strengthening import decoy
from rsverify.papers.tradeoff import lower_bound, lower_bound_steps

DECOYS = [
    decoy(lower_bound.divergence_below_chi_square, "9/10 of the bound is enough.", share=Fraction(9, 10)),
    decoy(
        lower_bound_steps.many_episodes_meet_side_conditions,
        "The factor 2 can be 3/2.",
        margin=Fraction(3, 2),
    ),
]
