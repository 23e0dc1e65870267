"""Check other people's agents, solvers and traces against the reference."""

from rsverify.conformance.agents import agent_checks, conform_agent
from rsverify.conformance.export import export_scenarios, export_solver_values
from rsverify.conformance.own_design import conform_own_design
from rsverify.conformance.results import Conformance, Deviation
from rsverify.conformance.solvers import conform_solver, solver_checks
from rsverify.conformance.traces import conform_trace

__all__ = [
    "Conformance",
    "Deviation",
    "agent_checks",
    "conform_agent",
    "conform_own_design",
    "conform_solver",
    "conform_trace",
    "export_scenarios",
    "export_solver_values",
    "solver_checks",
]
