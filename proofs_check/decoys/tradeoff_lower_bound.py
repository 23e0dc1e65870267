from fractions import Fraction

from proofs_check.decoys.strengthening import decoy
from rsverify.papers.tradeoff import lower_bound

DECOYS = [
    decoy(lower_bound.divergence_below_chi_square, "9/10 of the bound is enough.", share=Fraction(9, 10)),
    decoy(lower_bound.some_order_of_arms_misleads, "The divisor 4 can be 2.", divisor=2),
    decoy(lower_bound.regret_grows_with_root_of_weight, "The divisor 45 can be 5.", factor=9),
]
