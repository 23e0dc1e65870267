import json
import shutil
import subprocess
import tracemalloc
from pathlib import Path

import pytest

from rsverify.conformance import conform_trace
from rsverify.errors import Notice
from tests.conformance.designed_agents import BERNSTEIN, UCBVI, BernsteinPlanner, clipping_v
from tests.conformance.faulty_agents import FAULTY_AGENTS
from tests.conformance.textbook import RSVI2, TEXTBOOK
from tests.conformance.tracing import write_trace


@pytest.fixture
def trace(tmp_path):
    return tmp_path / "run.jsonl"


@pytest.mark.parametrize("name", TEXTBOOK)
@pytest.mark.parametrize("beta", [0.5, -0.5])
def test_a_right_trace_conforms(trace, name, beta):
    assert conform_trace(write_trace(trace, name, beta=beta)).verdict == "conforms"


@pytest.mark.parametrize("with_q", [True, False])
def test_a_fault_is_placed_and_named(trace, with_q):
    agent = FAULTY_AGENTS["bonus twice as large"][1]
    result = conform_trace(write_trace(trace, agent=agent, with_q=with_q, episodes=200))
    found = result.deviation
    assert found.line == 2 + 4 * found.episode + found.step
    assert "matches with a bonus twice as large" in result.explanations


@pytest.mark.parametrize("changes", [{"bonus_constant": 50}, {"beta": 1e-15}, {"beta": 150}], ids=str)
def test_a_trace_that_shows_nothing_is_inconclusive(trace, cli, changes):
    assert cli("conform", "--trace", write_trace(trace, **changes)).exit_code == 3


def test_a_trace_is_held_to_the_formula_in_its_header(trace):
    write_trace(trace, f"rsvi2:{BERNSTEIN}", agent=BernsteinPlanner)
    assert conform_trace(trace).verdict == "conforms"
    assert (
        conform_trace(trace, variant=f"rsvi2:{BERNSTEIN.replace('2*var', '2.001*var')}").verdict == "deviates"
    )


def test_a_trace_may_be_risk_neutral_and_leave_q_unclipped(trace):
    assert conform_trace(write_trace(trace, agent=UCBVI, beta=0)).verdict == "conforms"
    assert conform_trace(write_trace(trace, agent=clipping_v(RSVI2), beta=-2)).verdict == "conforms"
    assert '"beta": 0' in conform_trace(write_trace(trace, agent=UCBVI)).explanations[0]


@pytest.mark.parametrize("changes", [{"horizon": 1}, {"horizon": 2, "episodes": 2}], ids=str)
def test_a_trace_with_no_backup_is_inconclusive_though_its_values_left_the_clip(trace, changes):
    forwards = FAULTY_AGENTS["steps swept forwards"][1]
    result = conform_trace(write_trace(trace, agent=forwards, **changes))
    assert result.checks[0].counts["unclipped_values"]
    assert result.verdict == "inconclusive"
    assert "backed up" in result.notes[0]


def test_each_sign_of_beta_needs_its_own_backup(tmp_path):
    write_trace(tmp_path / "seeking.jsonl")
    write_trace(tmp_path / "averse.jsonl", beta=-0.5, horizon=1)
    result = conform_trace(tmp_path)
    assert (result.verdict, "beta < 0" in result.notes[0]) == ("inconclusive", True)


@pytest.mark.parametrize("name", ["rsvi2", "rsq2"])
@pytest.mark.parametrize(
    "sizes",
    [{"horizon": 50_000_000}, {"horizon": 50_000_000, "beta": 1}, {"states": 7000}, {"actions": 50_000_000}],
    ids=str,
)
def test_the_cost_of_a_trace_follows_its_lines_and_not_its_header(trace, name, sizes):
    header = {
        "format": "rsverify-trace",
        "version": 1,
        "agent": name,
        "states": 1,
        "actions": 1,
        "horizon": 1,
    }
    header |= {"episodes": 10**9, "beta": 1e-7, "delta": 0.1, "bonus_constant": 0.1} | sizes
    move = {"episode": 0, "step": 0, "state": 0, "action": 0, "reward": 0.5, "next_state": 0}
    trace.write_text("\n".join(map(json.dumps, [header, move, {"transitions": 1}])))
    assert conform_trace(trace).verdict == "inconclusive"
    assert peak_memory(trace) < 500_000


def peak_memory(trace):
    tracemalloc.start()
    try:
        conform_trace(trace)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def edited(line, **fields):
    return lambda lines: [
        json.dumps(json.loads(text) | fields) if number == line else text
        for number, text in enumerate(lines, 1)
    ]


DAMAGE = {
    "empty": (lambda lines: [], 1, "the file is empty"),
    "no header": (lambda lines: lines[1:], 1, "the header is missing"),
    "newer": (edited(1, version=2), 1, "version 2"),
    "delta of 0": (edited(1, delta=0), 1, "delta is 0"),
    "code for a formula": (edited(1, agent="rsvi2:bonus=__import__('os')"), 1, "cannot read the bonus"),
    "huge": (edited(1, states=10**9), 1, "past the limit"),
    "unknown agent": (edited(1, agent="ucbvi"), 1, "no agent 'ucbvi'"),
    "no agent": (edited(1, agent=None), 1, "--as"),
    "cut at a line": (lambda lines: lines[:50], 50, "Was it cut?"),
    "cut in a line": (lambda lines: [*lines[:50], lines[50][:30]], 51, "not JSON"),
    "cut after a deviation": (lambda lines: edited(9, q=[9, 9])(lines)[:50], 50, "Was it cut?"),
    "line lost": (lambda lines: lines[:6] + lines[7:], 7, "episode 1, step 1 is due"),
    "wrong count": (edited(122, transitions=121), 122, "closing count is 121"),
    "two runs": (lambda lines: lines + lines, 123, "follows the closing count"),
    "too many episodes": (edited(1, episodes=2), 10, "promises 2 episodes"),
    "action": (edited(5, action=2), 5, "from 0 to 1"),
    "boolean": (edited(5, action=True), 5, "action is True"),
    "jump": (edited(2, next_state=2), 3, "led to state 2"),
    "reward": (edited(5, reward=float("nan")), 5, "reward is nan"),
    "q": (edited(5, q=[1]), 5, "list of 2"),
    "array": (lambda lines: [lines[0], "[1]"], 2, "one JSON object"),
    "nested": (lambda lines: [lines[0], "[" * 100_000], 2, "not JSON"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_trace_is_refused_with_its_line(trace, cli, damage):
    change, line, words = DAMAGE[damage]
    trace.write_text("\n".join(change(write_trace(trace).read_text().splitlines())))
    result = cli("conform", "--trace", trace, "--json")
    assert (result.exit_code, result.stdout) == (2, "")
    assert f"line {line}: " in result.stderr
    assert words in result.stderr


def test_a_null_q_is_the_agents_fault(trace):
    trace.write_text("\n".join(edited(5, q=[None, 1])(write_trace(trace).read_text().splitlines())))
    assert "got Q = nan" in conform_trace(trace).deviation.message


def test_windows_text_reads_the_same_and_a_misspelt_field_is_pointed_out(trace):
    clean = conform_trace(write_trace(trace))
    trace.write_text(trace.read_text() + "\n", encoding="utf-8-sig", newline="\r\n")
    assert conform_trace(trace) == clean
    trace.write_bytes(trace.read_bytes().replace(b'"q"', b'"Q"'))
    with pytest.warns(Notice, match="'Q'"):
        conform_trace(trace)


def test_memory_does_not_grow_with_the_trace(trace):
    def peak(episodes):
        assert conform_trace(write_trace(trace, episodes=episodes)).verdict == "conforms"
        return peak_memory(trace)

    # Keeping the 1,600 further moves would take 400,000 bytes or more.
    short = peak(100)
    assert peak(500) < short + 50_000


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
def test_the_javascript_agent_is_rsq2_and_nothing_else(tmp_path, cli):
    (tmp_path / "scenarios.json").write_text(cli("export", "scenarios", "--as", "rsq2").stdout)
    script = Path(__file__).parents[2] / "examples" / "agent.js"
    subprocess.run(["node", script, "scenarios.json", "traces"], cwd=tmp_path, check=True)
    assert {check.verdict for check in conform_trace(tmp_path / "traces").checks} == {"conforms"}
    mistaken = conform_trace(tmp_path / "traces" / "two-steps-averse.jsonl", variant="rsq2-optimistic")
    assert "matches rsq2" in mistaken.explanations
