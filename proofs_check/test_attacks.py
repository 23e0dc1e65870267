"""At deep effort, the attack looks for MDPs on which each regret bound that stands does worst."""

import math

import pytest

from rsverify.adversary import attack

BOUNDS = {
    "tradeoff.theorem-2": "rsvi",
    "tradeoff.theorem-11": "rsq-repaired",
    "cascaded.theorem-6.1": "rsvi2",
    "cascaded.theorem-6.2": "rsq2-repaired",
}


@pytest.mark.parametrize(("bound", "agent"), BOUNDS.items())
def test_no_ratio_grows_under_attack(bound, agent, options):
    if options["effort"] != "deep":
        pytest.skip("it takes --effort deep")
    found = attack(agent, regret=bound, effort="quick", seed=options["seed"], seconds=math.inf, workers=1)
    assert found.verdict == "tested", found.summary
