"""Claims as pytest tests."""

import inspect
import os
from collections.abc import Callable
from pathlib import Path

import pytest

from rsverify.claims import Claim, check
from rsverify.papers.index import claims_at, papers_at, verdicts_of


def claim_tests(
    *sources: Claim | str | os.PathLike[str], effort: str = "standard", seed: int = 0
) -> Callable:
    """A test with one case for each claim, which fails unless the claim is proved or tested.

    A source is a claim, or a file of claims or a paper's folder, named relative to the calling test file. If
    a folder has recorded verdicts, each of its claims must get the recorded one instead.
    """
    folder = Path(inspect.stack()[1].filename).parent
    claims = [
        claim
        for source in sources
        for claim in ([source] if isinstance(source, Claim) else claims_at(folder / source))
    ]
    papers = [paper for each in sources if not isinstance(each, Claim) for paper in papers_at(folder / each)]
    recorded = verdicts_of(papers) or {}

    @pytest.mark.parametrize("claim", claims, ids=[claim.id for claim in claims])
    def test_claim(claim: Claim) -> None:
        result = check(claim, effort=effort, seed=seed)
        if claim.id in recorded and result.verdict != recorded[claim.id]:
            pytest.fail(f"the recorded verdict is {recorded[claim.id]}, but {result}", pytrace=False)
        if claim.id not in recorded and not result.verdict.holds:
            pytest.fail(f"{result}\n{result.evidence.case or ''}", pytrace=False)

    return test_claim
