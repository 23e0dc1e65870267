"""Each claim gets its recorded verdict, so a rightly refuted claim is a passing test."""

import pytest

from rsverify.claims.finding import Status
from rsverify.claims.proving import stored_proof
from rsverify.claims.reading import read
from rsverify.claims.search import search
from rsverify.papers import ledger, recorded_verdicts

RECORDED = recorded_verdicts()


@pytest.mark.parametrize("claim", ledger(), ids=lambda claim: claim.id)
def test_verdict(claim, check_here):
    result = check_here(claim)
    assert result.verdict == RECORDED.get(claim.id), f"{result}\n{result.evidence.case}"
    if claim.about.argument or claim.about.family:
        assert result.evidence.method == ("argument" if claim.about.argument else "divergence")
    elif result.verdict == "refuted":
        assert result.evidence.summary.startswith("The stored counterexample"), (
            "the stored witness no longer works"
        )


PROVED = [claim for claim in ledger() if RECORDED.get(claim.id) == "proved"]


@pytest.mark.parametrize("claim", PROVED, ids=lambda claim: claim.id)
def test_a_proof_is_stored_and_no_search_contradicts_it(claim, options):
    assert stored_proof(claim, read(claim)), f"run: rsverify check {claim.id} --record"
    tally = search(claim, **options)
    assert Status.VIOLATED not in tally.latest, tally.latest[Status.VIOLATED]
    assert tally.informative
