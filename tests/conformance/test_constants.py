"""A sample of the grid that `benchmarks/conformance.py --constants` runs."""

import pytest

from rsverify.conformance import agent_checks, conform_agent
from tests.conformance.specimens import WRONG_AGENTS
from tests.conformance.textbook import RSVI2, changed


@pytest.mark.parametrize(
    ("title", "constant"),
    [
        ("steps swept forwards", 3),
        ("V over tried actions only", 2),
        ("start of H at every step", 2),
        ("no clip for beta > 0", "1/100"),
        ("V read at the same step", 4),
        ("changes under 1e-6 skipped", 2),
    ],
)
def test_a_fault_is_caught_at_a_declared_constant(title, constant):
    name, agent = WRONG_AGENTS[title]
    checks = (check for check in agent_checks(name, bonus_constant=constant) if "seeking" in str(check))
    assert any(check(agent).deviation for check in checks)


def test_a_right_agent_conforms_at_4_and_its_accuracy_is_not_overstated():
    result = conform_agent(RSVI2, "rsvi2", bonus_constant=4, only="positive")
    assert {result.verdict, *(check.verdict for check in result.checks)} == {"conforms"}
    assert result.accuracy.positive_range is None
    assert "not measured" in str(result)


def test_past_the_limit_on_steps_nothing_conforms():
    result = conform_agent(changed(RSVI2, size=lambda self: 7), "rsvi2", bonus_constant=1e6, only="positive")
    assert result.verdict == "inconclusive"
    assert "too large" in " ".join(result.notes)


def test_merged_next_states_are_caught_at_a_declared_constant():
    agent = changed(RSVI2, observe=lambda self, h, s, a, r, to: RSVI2.observe(self, h, s, a, r, min(to, 2)))
    [check] = (check for check in agent_checks("rsvi2", bonus_constant=0.5) if "last-state" in str(check))
    assert check(agent).deviation.kind == "value"
