"""The examples of the Q-learning proofs are not idle, and tell the printed agent from the repaired one."""

from itertools import product

import pytest

from rsverify.claims import About, check
from rsverify.claims.theorems import stated
from rsverify.papers import q_learning, q_learning_examples


@pytest.mark.parametrize("examples", [q_learning_examples.printed, q_learning_examples.repaired_rsq2])
def test_some_estimate_leaves_the_clip(examples):
    run = examples()[2]
    assert min(run["Q"](k, 1, 1, a, 1) for k, a in product(range(1, run["K"] + 1), (1, 2))) < 1


def test_the_printed_agent_does_not_meet_the_hypotheses_of_optimism():
    setting = q_learning.optimism.setting.extended(examples=lambda: q_learning_examples.printed()[1:2])
    result = check(stated("variant", About(), setting.have("Optimism.", q_learning.IS_LIKELY)))
    assert result.verdict == "undecided"
    assert 'unclipped, and adds the bonus." fails on one' in " ".join(str(result).split())
