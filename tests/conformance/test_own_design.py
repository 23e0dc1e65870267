import math
from fractions import Fraction

import pytest

from rsverify.conformance import conform_own_design, own_design
from tests.conformance.correct_agents import with_terminal_step
from tests.conformance.textbook import RSQ2, RSVI2, actions_only, changed


@pytest.fixture(autouse=True)
def two_instances(monkeypatch):
    chosen = own_design._instances()[:2]
    monkeypatch.setattr(own_design, "_instances", lambda: chosen)
    monkeypatch.setattr(own_design, "REGRET_EPISODES", 20)


def test_the_binomial_test_has_its_stated_level():
    runs, delta = own_design.RUNS, own_design.DELTA
    tail = [math.comb(runs, k) * delta**k * (1 - delta) ** (runs - k) for k in range(runs + 1)]
    assert sum(tail[own_design.REFUTING_RUNS :]) < Fraction(1, 10**9)


def test_an_optimistic_agent_conforms_and_has_the_regret_of_its_twin():
    result = conform_own_design(RSVI2)
    assert result.verdict == "conforms"
    assert len(result.regret) == 4
    assert all(row["yours"] == pytest.approx(row["rsvi2"]) for row in result.regret.values())


def test_the_regret_of_a_stubborn_agent_is_exact():
    result = conform_own_design(changed(actions_only(RSVI2), act=lambda self, h, s: 0), only="positive")
    assert result.verdict == "inconclusive"
    assert result.regret["risky-choice at beta=1"]["yours"] == pytest.approx(
        20 * (math.log((1 + math.e) / 2) - 0.5)
    )


def test_regret_is_measured_for_q_with_a_terminal_step():
    result = conform_own_design(changed(RSVI2, q_values=with_terminal_step), only="positive")
    assert result.regret["risky-choice at beta=1"]["yours"] > 0


def test_a_start_at_zero_is_not_optimistic():
    found = conform_own_design(RSQ2, only="negative").deviation
    assert (found.kind, found.episode, found.got) == ("optimism", 0, 0)
    assert "14 of 14" in found.message


def test_one_bad_run_does_not_refute():
    made = []

    def once_bad(spec):
        made.append(spec)
        return (RSQ2 if len(made) == 1 else RSVI2)(spec)

    assert conform_own_design(once_bad, only="negative").verdict == "inconclusive"


def test_a_value_above_the_steps_left_is_out_of_bounds():
    found = conform_own_design(changed(RSVI2, start=lambda self, h: self.H), only="positive").deviation
    assert (found.kind, found.step, found.got, found.expected) == ("bounds", 1, 2, 1)


def test_an_agent_that_stays_at_the_clip_is_inconclusive():
    assert conform_own_design(RSVI2, bonus_constant=1000, only="positive").verdict == "inconclusive"
