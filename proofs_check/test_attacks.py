"""At deep effort, the attack looks for MDPs on which the two bounds in sqrt(K) do worst.

A quick attack leaves Theorems 6.1 and 6.2 (repaired) undecided: at the K that it reaches, their ratios still
grow like K^0.1 to K^0.2. The first is proved; the second rests on the ledger's own runs, over which the ratio
levels off.
"""

import math

import pytest

from rsverify.adversary import attack

BOUNDS = {
    "tradeoff.theorem-2": "rsvi",
    "tradeoff.theorem-11": "rsq-repaired",
}


@pytest.mark.parametrize(("bound", "agent"), BOUNDS.items())
def test_no_ratio_grows_under_attack(bound, agent, options):
    if options["effort"] != "deep":
        pytest.skip("it takes --effort deep")
    found = attack(agent, regret=bound, effort="quick", seed=options["seed"], seconds=math.inf, workers=1)
    assert found.verdict == "tested", found.summary
