"""The counts behind the claim about time and space."""

from rsverify.agents import Spec
from rsverify.papers.tradeoff.costs import costs


def test_the_costs_of_one_state_and_one_action_are_those_counted_on_paper():
    spec = Spec(states=1, actions=1, horizon=3, episodes=5, beta=1, delta="1/10", bonus_constant=1)
    # Four caps, and for each step an estimate, a count, and an average or the one outcome seen.
    assert costs("rsq", spec) == (15, 13)
    # RSVI plans before each episode but the first.
    assert costs("rsvi", spec) == (12, 13)
