"""The checks can fail: no false version of a statement that holds comes out as holding."""

import importlib
import pkgutil

import pytest

from proofs_check import decoys
from rsverify.claims.collection import claims_in
from rsverify.papers import ledger, recorded_verdicts
from rsverify.papers.folder import is_numbered

MODULES = [
    importlib.import_module(found.name)
    for found in pkgutil.iter_modules(decoys.__path__, f"{decoys.__name__}.")
]
DECOYS = [claim for claim in claims_in(*map(vars, MODULES)) if ".decoy" in claim.id]
HOLDING = {id for id, verdict in recorded_verdicts().items() if verdict.holds}
NUMBERED = [
    claim
    for claim in ledger()
    # A written proof has false variants in its own tests.
    if claim.id in HOLDING and is_numbered(claim.id.removesuffix(".repaired")) and not claim.about.theorem
]


@pytest.mark.parametrize("decoy", DECOYS, ids=lambda claim: claim.id)
def test_decoy_is_caught(decoy, check_here):
    if "lead" not in decoy.domains:
        result = check_here(decoy, effort="quick")
        assert result.verdict == "refuted", result
        return
    # No run refutes a hidden constant, but the doubt must come from a growing ratio.
    result = check_here(decoy)
    assert result.verdict == "refuted" or (result.verdict == "undecided" and result.evidence.growth), result


def test_every_numbered_statement_that_holds_has_a_decoy():
    with_decoy = {decoy.id.partition(".decoy")[0] for decoy in DECOYS}
    assert {claim.id for claim in NUMBERED} - with_decoy == set()
    assert with_decoy - HOLDING == set()


def test_every_numbered_statement_about_runs_has_a_decoy_false_in_its_rate_or_agent():
    about_runs = {claim.id for claim in NUMBERED if claim.domains.keys() & {"instance", "lead"}}
    assert about_runs
    assert about_runs - {decoy.id.partition(".decoy-")[0] for decoy in DECOYS} == set()
