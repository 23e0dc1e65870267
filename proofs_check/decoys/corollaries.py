"""Decoys for the corollaries of both sources, and for equation (6.1)."""

from fractions import Fraction

from proofs_check.decoys.strengthening import decoy
from rsverify.papers.cascaded import corollaries as paper
from rsverify.papers.tradeoff import corollaries as slides

DECOYS = [
    decoy(slides.rsvi_near_neutral, "The constant can be 1/200.", constant=Fraction(1, 200)),
    decoy(slides.repaired_rsq_near_neutral, "The constant can be 1/10.", constant=Fraction(1, 10)),
    decoy(paper.polynomial_bounds_after_repair, "The constant can be 1/4.", constant=Fraction(1, 4)),
    decoy(paper.two_bounds_give_their_minimum, "One factor D is enough with the gap.", power=0),
]
