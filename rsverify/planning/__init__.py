"""Bellman solvers, policy evaluation, exact ties and cascaded gaps."""

from rsverify.planning.bayes import least_loss
from rsverify.planning.bellman import backup, entropic_value, optimal_values, policy_values
from rsverify.planning.certified.distribution import return_distribution
from rsverify.planning.certified.evar import EvarSolution, solve_evar
from rsverify.planning.certified.infinite import (
    InfiniteEvaluation,
    InfiniteSolution,
    evaluate_infinite,
    solve_infinite,
)
from rsverify.planning.certified.solution import Evaluation, Solution, evaluate, solve
from rsverify.planning.enumeration import all_policies, all_trajectories, enumerated_optimum, enumerated_value
from rsverify.planning.floats.solution import FloatSolution, solve_float
from rsverify.planning.formulas import (
    cascaded_gap,
    exponential_regret,
    neutral_gap,
    normaliser,
    optimism_gap,
    policy_gap,
    semi_normalised_gap,
    semi_normaliser,
    sign_normalised_gap,
)
from rsverify.planning.front.stretches import Front
from rsverify.planning.front.switches import front
from rsverify.planning.gaps import Gap, MinimalGap, minimal_gap
from rsverify.planning.policy_file import load_policy, save_policy

__all__ = [
    "Evaluation",
    "EvarSolution",
    "FloatSolution",
    "Front",
    "Gap",
    "InfiniteEvaluation",
    "InfiniteSolution",
    "MinimalGap",
    "Solution",
    "all_policies",
    "all_trajectories",
    "backup",
    "cascaded_gap",
    "entropic_value",
    "enumerated_optimum",
    "enumerated_value",
    "evaluate",
    "evaluate_infinite",
    "exponential_regret",
    "front",
    "least_loss",
    "load_policy",
    "minimal_gap",
    "neutral_gap",
    "normaliser",
    "optimal_values",
    "optimism_gap",
    "policy_gap",
    "policy_values",
    "return_distribution",
    "save_policy",
    "semi_normalised_gap",
    "semi_normaliser",
    "sign_normalised_gap",
    "solve",
    "solve_evar",
    "solve_float",
    "solve_infinite",
]
