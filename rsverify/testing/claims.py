"""Claims as pytest tests."""

import inspect
import os
from collections.abc import Callable
from pathlib import Path

import pytest

from rsverify.claims import Claim, check, load_claims


def claim_tests(
    *sources: Claim | str | os.PathLike[str], effort: str = "standard", seed: int = 0
) -> Callable:
    """A test with one case for each claim, which fails unless the claim is proved or tested.

    A source is a claim, or a file of claims named relative to the calling test file.
    """
    folder = Path(inspect.stack()[1].filename).parent
    claims = [
        claim
        for source in sources
        for claim in ([source] if isinstance(source, Claim) else load_claims(folder / source))
    ]

    @pytest.mark.parametrize("claim", claims, ids=[claim.id for claim in claims])
    def test_claim(claim: Claim) -> None:
        result = check(claim, effort=effort, seed=seed)
        if not result.verdict.holds:
            pytest.fail(f"{result}\n{result.evidence.case or ''}", pytrace=False)

    return test_claim
