"""The scenarios and the certified solver values as JSON, for test suites in other languages."""

from dataclasses import asdict
from typing import Any

from rsverify.agents import Variant
from rsverify.conformance.agents import agent_checks
from rsverify.conformance.results import Progress
from rsverify.conformance.solver_cases import certified, solver_cases
from rsverify.conformance.solvers import BETA_RANGE, TOLERANCES, beta_sizes


def export_scenarios(variant: str | Variant, *, seed: int = 0) -> dict[str, Any]:
    """The scenarios of `agent_checks(variant)`, each with the fields that a trace's header needs."""
    checks = agent_checks(variant, seed=seed)
    return {
        "format": "rsverify-scenarios",
        "version": 1,
        "agent": checks[0]._rule.variant.name,
        "seed": seed,
        "scenarios": [
            {
                "name": scenario.name,
                "spec": asdict(scenario.spec),
                "start": scenario.start.tolist(),
                "transitions": scenario.transitions.tolist(),
                "rewards": scenario.rewards.tolist(),
            }
            for scenario in (check._scenario for check in checks)
        ],
    }


def export_solver_values(*, progress: Progress = None) -> dict[str, Any]:
    """The cases of `solver_checks()`, with V by step and state as text of 20 certified digits."""
    betas = sorted(sign * size for size in beta_sizes(BETA_RANGE) for sign in (1, -1))
    cases = []
    for case in solver_cases():
        solutions = ((beta, certified(case, beta).to_json()) for beta in betas)
        cases.append(
            {
                "name": case.name,
                "purpose": case.purpose,
                "transitions": case.transitions.tolist(),
                "rewards": case.rewards.tolist(),
                "solutions": [
                    {"beta": beta, "values": found["values"], "optimal_actions": found["optimal_actions"]}
                    for beta, found in solutions
                ],
            }
        )
        if progress:
            progress(len(cases), len(solver_cases()))
    return {
        "format": "rsverify-solver-values",
        "version": 1,
        "tolerance_per_step": dict(TOLERANCES),
        "cases": cases,
    }
