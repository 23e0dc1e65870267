"""The frozen rational model, named instances, readers and writers."""

from rsverify.mdp.build import build_mdp
from rsverify.mdp.model import MDP, Outcome, Policy

__all__ = ["MDP", "Outcome", "Policy", "build_mdp"]
