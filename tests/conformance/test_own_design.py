import math
import sys
from functools import partial

import pytest

from rsverify.adversary import attacking
from rsverify.conformance import conform_own_design, own_design
from tests.conformance.correct_agents import with_terminal_step
from tests.conformance.designed_agents import UCBVI, clipping_v
from tests.conformance.textbook import RSQ2, RSVI2, RSQ2Repaired, actions_only, changed

conform = partial(conform_own_design, effort="quick")


@pytest.fixture(autouse=True)
def small_attack(monkeypatch):
    monkeypatch.setitem(attacking._FOREIGN, "quick", attacking._Effort(10_000, 600))
    monkeypatch.setattr(own_design, "REGRET_EPISODES", 20)


def test_an_optimistic_agent_conforms_and_has_the_regret_of_its_twin():
    result = conform(RSVI2, only="positive")
    assert result.verdict == "conforms"
    assert len(result.regret) == 5
    assert all(row["yours"] == pytest.approx(row["rsvi2"]) for row in result.regret.values())


def test_q_may_be_unclipped_and_have_a_terminal_step():
    agent = changed(clipping_v(RSVI2), q_values=with_terminal_step)
    assert conform(agent, only="positive").verdict == "conforms"


def test_a_risk_neutral_agent_conforms_at_zero(cli):
    result = cli("conform", "tests.conformance.designed_agents:UCBVI", "--only", "zero", "--effort", "quick")
    assert (result.exit_code, "riverswim at beta=0" in result.stdout) == (0, True)


def test_an_agent_that_ignores_beta_is_told_how_to_say_so():
    result = conform(changed(UCBVI, bonus=lambda self, *_: 0))
    assert result.deviation.kind == "optimism"
    assert any("--only zero" in note for note in result.notes)


def test_the_regret_of_a_stubborn_agent_is_exact():
    result = conform(changed(actions_only(RSVI2), act=lambda self, h, s: 0), only="positive")
    assert result.verdict == "inconclusive"
    assert result.regret["risky-choice at beta=1"]["yours"] == pytest.approx(
        20 * (math.log((1 + math.e) / 2) - 0.5)
    )


def test_a_start_at_zero_is_not_optimistic():
    found = conform(RSQ2, only="negative").deviation
    assert (found.kind, found.episode, found.got) == ("optimism", 0, 0)


@pytest.mark.parametrize("start", [-1, math.nan])
def test_a_value_below_zero_is_out_of_bounds(start):
    agent = changed(RSVI2, start=lambda self, h: start, act=lambda self, h, s: 0)
    assert conform(agent, only="positive").deviation.kind == "bounds"


@pytest.mark.parametrize("constant", [1, 0.05], ids=["in the attack", "in the runs for regret"])
def test_an_agent_that_exits_deviates(constant):
    def act(self, h, s):
        return sys.exit() if self.c == constant else RSQ2Repaired.act(self, h, s)

    found = conform(changed(RSQ2Repaired, act=act), only="positive").deviation
    assert (found.kind, found.episode) == ("exception", 0)
    assert "test_own_design.py" in found.place


def test_an_agent_that_stays_at_the_clip_is_inconclusive():
    assert conform(changed(RSQ2Repaired, size=lambda self: 1e6), only="positive").verdict == "inconclusive"
