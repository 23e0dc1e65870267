"""Decoys for optimism, and for the upper bounds on the regret of RSQ, RSVI2 and RSQ2."""

from fractions import Fraction

from proofs_check.decoys.strengthening import decoy
from rsverify.papers.cascaded import layer_counts, optimism, upper_bounds
from rsverify.papers.tradeoff import rsq

_TOO_SMALL = {
    rsq.repaired_theorem_11: 100,
    upper_bounds.theorem_6_1: 100,
    upper_bounds.repaired_theorem_6_2: 4,
    upper_bounds.lemma_6_6: 200,
    upper_bounds.repaired_lemma_6_7: 4,
    layer_counts.lemma_b2: 200,
    layer_counts.lemma_b3: 1,
    layer_counts.repaired_lemma_b3: 1,
}
"""For each bound, one over a constant that is a little under the largest ratio seen."""

DECOYS = [
    *(
        decoy(bound, f"The hidden constant is at most {Fraction(1, parts)}.", constant=Fraction(1, parts))
        for bound, parts in _TOO_SMALL.items()
    ),
    *(
        decoy(optimistic, "A bonus constant of 1/20 is enough.", bonus_constant=Fraction(1, 20))
        for optimistic in (
            optimism.lemma_d2,
            optimism.rsvi2_is_optimistic,
            optimism.repaired_rsq2_is_optimistic,
            rsq.repaired_rsq_is_optimistic,
        )
    ),
    decoy(optimism.repaired_lemma_d3, "Half of gamma is enough in place of twice gamma.", gammas=1 / 2),
]
