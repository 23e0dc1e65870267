"""Sums, products and recursions of any length. Each verdict comes with a certificate that the kernel took."""

import pytest

from rsverify import prove
from tests.provers.textbook import lemmas

PAIRS = lemmas("sequences.txt")
SECONDS = 20
"""Only a ceiling, for a slow machine: every verdict below is reached, none by running out of time."""


def verdict(lemma):
    return prove(lemma.text, given=lemma.given, let=lemma.let or (), seconds=SECONDS).verdict.value


@pytest.mark.parametrize(("lemma", "twin"), PAIRS, ids=[lemma.name for lemma, _ in PAIRS])
def test_a_lemma_is_proved_and_its_twin_refuted(lemma, twin):
    assert (verdict(lemma), verdict(twin)) == ("proved", "refuted")


def test_lemma_18_is_proved_for_any_counts_from_a_stronger_bound_on_each_pair():
    # Pair s of the d pairs is played N(s) times in K episodes, and its count is j at the play after j others.
    result = prove(
        "sum(sum(1/max(j, 1), j=0..N(s)-1), s=1..d) <= 2*d*log(2*d*K*H/delta)",
        given=[
            "d >= 1, H >= 1, K >= 1, 0 < delta <= 1",
            "0 <= N(s) <= K for s=1..d, N(s) == floor(N(s)) for s=1..d",
        ],
        strengthen="sum(1/max(j, 1), j=0..N(s)-1) <= 2*log(N(s) + 1) for s=1..d",
        seconds=SECONDS,
    )
    assert result.verdict.value == "proved"


def test_a_stronger_statement_carries_an_induction_that_is_told_in_the_steps():
    result = prove(
        "sum(1/(i^2 + 1), i=1..n) <= 3/2", given="n >= 1", strengthen="sum(1/(i^2 + 1), i=1..n) <= 3/2 - 1/n"
    )
    assert result.verdict.value == "proved"
    assert any("by induction on" in step for step in result.evidence.steps)


def test_a_false_stronger_statement_is_not_assumed():
    result = prove("sum(1/i, i=1..n) <= 3", given="n >= 1", strengthen="sum(1/i, i=1..n) <= 3 - 1/n")
    assert (result.verdict.value, result.counterexample["n"]) == ("refuted", 11)
