"""What the conformance checks catch and cost. Run from the root: python -m benchmarks.conformance"""

import time

from rsverify.conformance import conform_agent, conform_solver
from tests.conformance.correct_agents import CORRECT_AGENTS
from tests.conformance.faulty_agents import FAULTY_AGENTS
from tests.conformance.solver_specimens import CORRECT_SOLVERS, FAULTY_SOLVERS
from tests.conformance.textbook import actions_only


def timed(check, *arguments, **options):
    began = time.process_time()
    return check(*arguments, **options), time.process_time() - began


def row(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def agent_table():
    row("agent", "as", "with Q", "actions alone", "named", "CPU s")
    specimens = {title: (*specimen, {}) for title, specimen in FAULTY_AGENTS.items()} | CORRECT_AGENTS
    for title, (name, agent, options) in specimens.items():
        full, seconds = timed(conform_agent, agent, name, **options)
        blind = conform_agent(actions_only(agent), name, **options)
        row(title, name, full.verdict, blind.verdict, "; ".join(full.explanations), f"{seconds:.1f}")


def solver_table():
    row("solver", "verdict", "first case", "beta", "named", "CPU s")
    for title, solver in (FAULTY_SOLVERS | CORRECT_SOLVERS).items():
        result, seconds = timed(conform_solver, solver)
        found = result.deviation
        place = (found.scenario.split()[0], f"{found.beta:g}") if found else ("", "")
        row(title, result.verdict, *place, "; ".join(result.explanations), f"{seconds:.1f}")


if __name__ == "__main__":
    solver_table()
    agent_table()
