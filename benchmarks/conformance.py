"""What the conformance checks cost.

With --catches, the table of faults for the manual instead. With --constants, the verdicts on the specimens
when their bonus constant is declared.
"""

import resource
import sys
import tempfile
import time
from collections import deque
from functools import partial
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from rsverify.agents import VARIANTS, reference_agent
from rsverify.conformance import (
    agent_checks,
    conform_agent,
    conform_own_design,
    conform_solver,
    conform_trace,
    solver_checks,
)
from rsverify.conformance.checker import check_moves
from rsverify.conformance.driver import play
from rsverify.conformance.trace_format import read_trace
from tests.conformance.solver_specimens import right
from tests.conformance.specimens import RIGHT_AGENTS, RIGHT_SOLVERS, WRONG_AGENTS, WRONG_SOLVERS
from tests.conformance.textbook import RSQ2, RSVI, RSVI2
from tests.conformance.tracing import write_trace

CONSTANTS = ("1/100", "1/30", "1/10", "1/3", "1", "2", "3", "4", "7", "10")


def timed(work, *arguments):
    began = time.process_time()
    return work(*arguments), time.process_time() - began


def follow_in_mpmath(path):
    header, moves = read_trace(path)
    agent = reference_agent(header.agent, header.spec)
    deque((agent.observe(*move[1:6]) for move in moves), maxlen=0)


def trace_costs(path):
    peaks = []
    for episodes in (2_500, 250_000):
        result, seconds = timed(conform_trace, write_trace(path, "rsq2", episodes=episodes))
        peaks.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)
        print(f"rsq2 trace of {4 * episodes:,} steps: {result.verdict}, {seconds:.1f} s, {peaks[-1]:.0f} MB")
    print(f"peak memory, long trace over short: {peaks[1] / peaks[0]:.2f}")
    write_trace(path, "rsvi2", episodes=1_000)
    ratio = timed(follow_in_mpmath, path)[1] / timed(conform_trace, path)[1]
    print(f"rsvi2 trace, time of the mpmath reference over that of the check: {ratio:.1f}")


def conform_costs():
    for title, *call in (
        ("rsvi2", conform_agent, RSVI2, "rsvi2"),
        ("rsq2", conform_agent, RSQ2, "rsq2"),
        ("rsvi passed off as rsvi2", conform_agent, RSVI, "rsvi2"),
        ("own design", conform_own_design, RSVI2),
        ("solver", conform_solver, right),
    ):
        result, seconds = timed(*call)
        print(f"{title}: {result.verdict}, {seconds:.1f} s")


def first_deviation(checks, code):
    return next(filter(None, (check(code).deviation for check in checks)), None)


def without_q(factory):
    def make(spec):
        agent = factory(spec)
        agent.q_values = None
        return agent

    return make


def catches():
    for title, (name, agent) in WRONG_AGENTS.items():
        found = [first_deviation(agent_checks(name), code) for code in (agent, without_q(agent))]
        print(f"| {title} | `{name}` | {' | '.join('yes' if each else 'no' for each in found)} |")
    for title, solver in WRONG_SOLVERS.items():
        found = first_deviation(solver_checks(), solver)
        print(f"| {title} | {found.scenario.split()[0]} | {found.beta:g} |" if found else f"MISSED: {title}")
    for title, (name, agent, options) in RIGHT_AGENTS.items():
        print(f"{title}: {conform_agent(agent, name, **options).verdict}")
    for title, solver in RIGHT_SOLVERS.items():
        print(f"{title}: {conform_solver(solver).verdict}")


def catching_scenario(checks, agent, likeliest):
    """Without the search for an explanation, which would take most of the time."""
    for check in sorted(checks, key=lambda check: str(check) != likeliest):
        if check_moves("", check._rule, check._scenario.spec, play(agent, check._scenario)).deviation:
            return str(check)
    return None


def right_agents_at_4():
    for title, (name, agent, options) in RIGHT_AGENTS.items():
        result, seconds = timed(partial(conform_agent, agent, name, bonus_constant=4, **options))
        print(f"c = 4, {title}: {result.verdict}, {seconds:.1f} s", flush=True)


def faulty_agents_by_constant():
    caught_in = {}
    for constant in CONSTANTS:
        checks = {name: agent_checks(name, bonus_constant=constant) for name in VARIANTS}
        for title, (name, agent) in WRONG_AGENTS.items():
            caught_in[title] = catching_scenario(checks[name], agent, caught_in.get(title))
        missed = [title for title in WRONG_AGENTS if not caught_in[title]]
        caught = f"{len(WRONG_AGENTS) - len(missed)} of {len(WRONG_AGENTS)}"
        print(f"c = {constant}: {caught} faulty agents deviate", *missed, sep="\n  MISSED: ", flush=True)


if __name__ == "__main__":
    if "--catches" in sys.argv:
        catches()
    elif "--constants" in sys.argv:
        right_agents_at_4()
        faulty_agents_by_constant()
    else:
        with tempfile.TemporaryDirectory() as folder:
            trace_costs(Path(folder, "run.jsonl"))
        conform_costs()
