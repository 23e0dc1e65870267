"""The checks can fail: a slightly too strong version of each statement that holds is refuted."""

import importlib
import pkgutil

import pytest

from proofs_check import decoys
from rsverify.claims import check
from rsverify.claims.collection import claims_in
from rsverify.papers import recorded_verdicts
from rsverify.papers.index import is_numbered

MODULES = [
    importlib.import_module(found.name)
    for found in pkgutil.iter_modules(decoys.__path__, f"{decoys.__name__}.")
]
DECOYS = [claim for claim in claims_in(*map(vars, MODULES)) if claim.id.endswith(".decoy")]


@pytest.mark.parametrize("decoy", DECOYS, ids=lambda claim: claim.id)
def test_decoy_is_refuted(decoy, options):
    result = check(decoy, effort="quick", seed=options["seed"])
    assert result.verdict == "refuted", result


def test_every_numbered_statement_that_holds_has_a_decoy():
    holding = {id for id, verdict in recorded_verdicts().items() if verdict.holds}
    with_decoy = {decoy.id.removesuffix(".decoy") for decoy in DECOYS}
    assert {id for id in holding if is_numbered(id.removesuffix(".repaired"))} - with_decoy == set()
    assert with_decoy - holding == set()
