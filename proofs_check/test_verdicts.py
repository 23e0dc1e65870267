"""Each claim gets its recorded verdict, so a rightly refuted claim is a passing test."""

import json

import pytest

from rsverify.claims.finding import Status
from rsverify.claims.proving import Proof, stored_proof
from rsverify.claims.reading import read
from rsverify.claims.search import search
from rsverify.claims.theorems import theorem_proof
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


def is_stored(claim):
    if claim.about.theorem is None:
        return stored_proof(claim, read(claim)) is not None
    # A written proof whose certificate is stale is run again, which is right but slow.
    proof = claim.certificate and theorem_proof(claim)
    return isinstance(proof, Proof) and proof.certificate == json.loads(claim.certificate.read_bytes())


@pytest.mark.parametrize("claim", PROVED, ids=lambda claim: claim.id)
def test_a_proof_is_stored_and_no_search_contradicts_it(claim, options):
    assert is_stored(claim), f"run: rsverify check {claim.id} --record"
    if not claim.about.theorem:
        tally = search(claim, **options)
        assert Status.VIOLATED not in tally.latest, tally.latest[Status.VIOLATED]
        assert tally.informative
