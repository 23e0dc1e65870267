"""The slides ask for a large enough c and T, or a small enough beta. None rescues the printed RSQ."""

from dataclasses import replace

import pytest

from rsverify.claims import check
from rsverify.papers.tradeoff import corollaries, rsq

LARGE_BONUS = {"bonus_constant": 10**6, "slip": "1e-21", "episodes": 10**100}
LONG_RUN = {"slip": "1e-9", "episodes": 10**300}
TRAPPED = [rsq.rsq_is_optimistic, rsq.averse_rsq_is_optimistic, rsq.theorem_11, rsq.averse_theorem_11]


@pytest.mark.parametrize(
    ("claim", "change"),
    [
        *((claim, change) for claim in TRAPPED for change in (LARGE_BONUS, LONG_RUN)),
        *((corollaries.rsq_near_neutral, LARGE_BONUS | {"beta": beta}) for beta in ("1e-60", "-1e-60")),
    ],
)
def test_the_trap_is_certified_far_from_the_stored_witness(claim, change):
    about = replace(claim.about, counterexample=claim.about.counterexample | change)
    result = check(replace(claim, about=about), effort="quick")
    assert result.verdict == "refuted"
    assert result.evidence.summary.startswith("The stored counterexample")
