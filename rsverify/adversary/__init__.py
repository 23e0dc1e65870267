"""Look for the MDP and beta on which an agent, or a bound on its regret, does worst."""

from rsverify.adversary.attacking import attack
from rsverify.adversary.results import Attack

__all__ = ["Attack", "attack"]
