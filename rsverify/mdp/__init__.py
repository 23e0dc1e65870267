"""The frozen rational model, named instances, readers and writers."""

from rsverify.mdp import instances
from rsverify.mdp.arrays import mdp_from_arrays
from rsverify.mdp.build import build_mdp
from rsverify.mdp.gym import to_gymnasium
from rsverify.mdp.json_form import mdp_from_json, mdp_to_json
from rsverify.mdp.load import load_mdp, save_mdp
from rsverify.mdp.model import MDP, Outcome, Policy

__all__ = [
    "MDP",
    "Outcome",
    "Policy",
    "build_mdp",
    "instances",
    "load_mdp",
    "mdp_from_arrays",
    "mdp_from_json",
    "mdp_to_json",
    "save_mdp",
    "to_gymnasium",
]
