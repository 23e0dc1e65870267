from fractions import Fraction

from proofs_check.decoys.strengthening import decoy
from rsverify.papers.tradeoff import lower_bound, lower_bound_steps

DECOYS = [
    decoy(lower_bound.divergence_below_chi_square, "9/10 of the bound is enough.", share=Fraction(9, 10)),
    decoy(lower_bound.some_order_of_arms_misleads, "The divisor 4 can be 2.", divisor=2),
    decoy(lower_bound.regret_grows_with_root_of_weight, "The divisor 45 can be 5.", factor=9),
    decoy(lower_bound.consistent_policies_explore, "The divisor 4 can be 1.", divisor=1),
    decoy(
        lower_bound_steps.many_episodes_meet_side_conditions,
        "The factor 2 can be 3/2.",
        margin=Fraction(3, 2),
    ),
    decoy(lower_bound_steps.each_wrong_pull_costs_the_gap, "Every step of the episode pays.", unpaid_steps=0),
]
