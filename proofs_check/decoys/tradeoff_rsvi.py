"""Decoys for the slides' Lemma 1, and for Theorem 2 with its facts and lemmas."""

from fractions import Fraction

from proofs_check.decoys.strengthening import decoy
from rsverify.papers.tradeoff import (
    dominance,
    estimation,
    estimation_steps,
    facts,
    regret_bounds,
    rsvi_recursion,
    supporting,
    values,
)

DECOYS = [
    decoy(values.lemma_1, "No step is worth more than 4/5.", top=Fraction(4, 5)),
    decoy(facts.fact_4, "Above g, the logarithm rises no faster than 0.99/g.", share=Fraction(99, 100)),
    decoy(facts.fact_5, "The exponent 3 can be lowered to 2.9.", exponent=Fraction(29, 10)),
    decoy(estimation.lemma_6, "The exponent of the cap can be cut by a hundredth.", top=Fraction(99, 100)),
    decoy(estimation.lemma_8, "An eighth of the bound on G_1 is enough.", share=1 / 8),
    decoy(estimation_steps.counts_repaired, "Lambda may hold N + 1, as in ridge regression.", ridge=1),
    decoy(dominance.lemma_9, "Optimism survives errors G_1 down to -1/10.", allowance=1 / 10),
    decoy(supporting.lemma_16_repaired, "The constant 1/8 is enough.", constant=1 / 8),
    decoy(supporting.lemma_17, "The factor 2 can be lowered to 1.4.", factor=Fraction(7, 5)),
    decoy(supporting.lemma_18, "The sum is at most 1.4 d iota.", share=Fraction(7, 10)),
    decoy(rsvi_recursion.weights_repaired, "A hundredth of Azuma's bound is enough.", share=1 / 100),
    decoy(
        regret_bounds.upper_bound_matches_in_episodes,
        "The ratio grows like sqrt(iota).",
        power=Fraction(1, 2),
    ),
]
