"""Statements about runs, made false by their agent: one with no bonus, or one that lacks the repair."""

from proofs_check.decoys.strengthening import decoy
from rsverify.papers.cascaded import corollaries as paper, layer_counts, upper_bounds
from rsverify.papers.tradeoff import corollaries as slides, rsq

_CLAIMS_BY_AGENT = {
    "rsvi2": (layer_counts.lemma_b2,),
    "rsq-repaired": (
        rsq.repaired_theorem_11,
        slides.repaired_rsq_near_neutral,
    ),
    "rsq2-repaired": (upper_bounds.repaired_theorem_6_2, upper_bounds.repaired_lemma_6_7),
}

DECOYS = [
    *(
        decoy(original, "The agent needs no bonus.", "no-bonus", agent=f"{agent}:bonus=0")
        for agent, originals in _CLAIMS_BY_AGENT.items()
        for original in originals
    ),
    *(
        decoy(original, "The agent needs no repair.", "unrepaired", agent=agent)
        for agent in ("rsq", "rsq2")
        for original in _CLAIMS_BY_AGENT[f"{agent}-repaired"]
    ),
    decoy(
        upper_bounds.repaired_theorem_6_2, "Mending the start is enough.", "clipped", agent="rsq2-optimistic"
    ),
    decoy(
        paper.polynomial_bounds_after_repair,
        "RSVI2 needs no bonus.",
        "no-bonus",
        agents=("rsvi2:bonus=0", "rsq2-repaired"),
    ),
    decoy(
        paper.polynomial_bounds_after_repair, "RSQ2 needs no repair.", "unrepaired", agents=("rsvi2", "rsq2")
    ),
]
