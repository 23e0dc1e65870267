"""Each claim gets its recorded verdict, so a rightly refuted claim is a passing test."""

import pytest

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
