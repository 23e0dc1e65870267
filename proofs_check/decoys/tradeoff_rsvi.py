"""Decoys for the slides' Lemma 1, and for Theorem 2 with its facts and lemmas."""

from fractions import Fraction

from proofs_check.decoys.strengthening import decoy
from rsverify.papers.tradeoff import (
    estimation_steps,
    facts,
    regret_bounds,
    supporting,
    values,
)

DECOYS = [
    decoy(values.lemma_1, "No step is worth more than 4/5.", top=Fraction(4, 5)),
    decoy(facts.fact_4, "Above g, the logarithm rises no faster than 0.99/g.", share=Fraction(99, 100)),
    decoy(facts.fact_5, "The exponent 3 can be lowered to 2.9.", exponent=Fraction(29, 10)),
    decoy(estimation_steps.counts_repaired, "Lambda may hold N + 1, as in ridge regression.", ridge=1),
    decoy(supporting.lemma_17, "The factor 2 can be lowered to 1.4.", factor=Fraction(7, 5)),
    decoy(
        regret_bounds.upper_bound_matches_in_episodes,
        "The ratio grows like sqrt(iota).",
        power=Fraction(1, 2),
    ),
]
