"""What the conformance checks catch and cost. Run from the root: python -m benchmarks.conformance"""

import resource
import tempfile
import time
from pathlib import Path

from rsverify.conformance import conform_agent, conform_solver, conform_trace
from tests.conformance.correct_agents import CORRECT_AGENTS
from tests.conformance.faulty_agents import FAULTY_AGENTS
from tests.conformance.solver_specimens import CORRECT_SOLVERS, FAULTY_SOLVERS
from tests.conformance.subtle_specimens import ODD_AGENTS, ODD_SOLVERS, SUBTLE_AGENTS, SUBTLE_SOLVERS
from tests.conformance.textbook import actions_only
from tests.conformance.tracing import write_trace


def timed(check, *arguments, **options):
    began = time.process_time()
    return check(*arguments, **options), time.process_time() - began


def row(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def agent_table():
    row("agent", "as", "with Q", "actions alone", "named", "CPU s")
    specimens = {title: (*specimen, {}) for title, specimen in (FAULTY_AGENTS | SUBTLE_AGENTS).items()}
    specimens |= CORRECT_AGENTS | ODD_AGENTS
    for title, (name, agent, options) in specimens.items():
        full, seconds = timed(conform_agent, agent, name, **options)
        blind = conform_agent(actions_only(agent), name, **options)
        row(title, name, full.verdict, blind.verdict, "; ".join(full.explanations), f"{seconds:.1f}")


def solver_table():
    row("solver", "verdict", "first case", "beta", "named", "CPU s")
    for title, solver in (FAULTY_SOLVERS | SUBTLE_SOLVERS | CORRECT_SOLVERS | ODD_SOLVERS).items():
        result, seconds = timed(conform_solver, solver)
        found = result.deviation
        place = (found.scenario.split()[0], f"{found.beta:g}") if found else ("", "")
        row(title, result.verdict, *place, "; ".join(result.explanations), f"{seconds:.1f}")


def trace_table():
    row("trace", "steps", "verdict", "CPU s", "peak memory of the process, MB")
    with tempfile.TemporaryDirectory() as folder:
        for name, episodes in (("rsq2", 2_500), ("rsq2", 250_000), ("rsvi2", 250_000)):
            path = write_trace(Path(folder, "run.jsonl"), name, episodes=episodes)
            result, seconds = timed(conform_trace, path)
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
            row(
                name, f"{result.checks[0].counts['steps']:,}", result.verdict, f"{seconds:.1f}", f"{peak:.0f}"
            )


if __name__ == "__main__":
    trace_table()
    solver_table()
    agent_table()
