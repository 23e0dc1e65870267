import json
import math
import sys
from asyncio import CancelledError
from dataclasses import replace

import numpy as np
import pytest

from rsverify.agents import VARIANTS, reference_agent
from rsverify.agents.variants import variant_named
from rsverify.conformance import agent_checks, conform_agent
from rsverify.conformance.driver import play
from rsverify.conformance.replay import replay
from rsverify.conformance.rule import Rule
from rsverify.conformance.scenarios import scenarios
from rsverify.errors import InputError
from tests.conformance.designed_agents import BERNSTEIN, FORMULA_AGENTS, NeutralQLearning, unclipped_q
from tests.conformance.faulty_agents import FAULTY_AGENTS
from tests.conformance.other_specimens import NearlyNeutral
from tests.conformance.specimens import RIGHT_AGENTS, WRONG_AGENTS
from tests.conformance.textbook import RSQ, RSQ2, RSVI2, RSQ2Repaired, actions_only, changed


def raising(error):
    def method(*arguments):
        raise error

    return method


def first_deviation(name, agent, **options):
    return next(filter(None, (check(agent).deviation for check in agent_checks(name, **options))), None)


@pytest.mark.parametrize("title", WRONG_AGENTS)
def test_a_fault_is_caught(title):
    assert first_deviation(*WRONG_AGENTS[title]).kind in ("value", "action")


@pytest.mark.parametrize("title", FAULTY_AGENTS)
def test_a_plain_fault_is_caught_from_actions_alone(title):
    name, agent = FAULTY_AGENTS[title]
    assert first_deviation(name, actions_only(agent)).kind == "action"


@pytest.mark.parametrize("title", RIGHT_AGENTS)
def test_a_right_agent_conforms(title):
    name, agent, options = RIGHT_AGENTS[title]
    checks = agent_checks(name, **options)
    # The long runs are kept for the agents whose rounding builds up. The benchmark gives them to all.
    if not any(word in title for word in ("float32", "sum")):
        checks = [check for check in checks if check._scenario.spec.episodes <= 120]
    assert {check(agent).verdict for check in checks} == {"conforms"}


@pytest.mark.parametrize("name", [*VARIANTS, f"rsvi2:{BERNSTEIN}", f"rsq2:{BERNSTEIN},rate=1/n"])
def test_the_float_replay_stays_well_within_its_bound_of_the_reference(name):
    for scenario in scenarios(replans=True, seed=3, signs=(1, -1, 0)):
        if scenario.title in ("strong-beta", "rare-fall", "zero-one-rewards"):
            spec = scenario.spec
            fast, exact = replay(Rule(variant=variant_named(name)), spec), reference_agent(name, spec)
            for move in play(RSQ2Repaired if spec.beta else NeutralQLearning, scenario):
                fast.observe(*move[1:6])
                exact.observe(*move[1:6])
            for (step, state, action), expected in np.ndenumerate(np.array(exact.q_values(), dtype=float)):
                found = fast.tried(step, state).get(action, fast.untried(step))
                assert abs(found.q - expected) <= found.q_error / 4


@pytest.mark.parametrize("title", FORMULA_AGENTS)
def test_an_agent_conforms_to_its_formulas_and_not_to_others(title):
    name, agent, options = FORMULA_AGENTS[title]
    short = [check for check in agent_checks(name, **options) if check._scenario.spec.episodes <= 120][:8]
    assert {check(agent).verdict for check in short} == {"conforms"}
    assert (
        first_deviation(
            name.replace("variance", "1.001*variance"), agent, **(options or {"only": "negative"})
        ).kind
        == "value"
    )


def test_a_record_is_a_rule():
    record = replace(VARIANTS["rsq2"], rate="1/n")
    assert agent_checks(record)[0](WRONG_AGENTS["learning rate 1/t"][1]).verdict == "conforms"
    assert "alpha = 1/n" in first_deviation(record, RSQ2).equation


@pytest.mark.parametrize("agent", [RSVI2, RSQ2Repaired])
def test_an_agent_that_clips_neither_q_nor_v_deviates(agent):
    name = "rsvi2" if agent is RSVI2 else "rsq2-repaired"
    assert first_deviation(name, changed(agent, truncate=unclipped_q), only="positive").kind == "value"


def test_a_deviation_is_reported_on_the_smallest_scenario_with_the_value_by_hand():
    result = conform_agent(WRONG_AGENTS["bonus twice as large"][1], "rsvi2", only="positive")
    found, reward = result.deviation, scenarios(replans=True, seed=0)[0].rewards[0, 0, 0]
    bonus = 0.05 * (math.e - 1) * math.sqrt(math.log(2 * 2 * 12 / 0.1))
    assert (found.episode, found.step, found.state, found.action) == (1, 0, 0, 0)
    assert found.got == pytest.approx(math.log(math.exp(reward) + 2 * bonus), abs=1e-14)
    assert found.expected == pytest.approx(math.log(math.exp(reward) + bonus), abs=1e-14)
    assert "(5.1) to (5.3)" in found.equation
    assert result.explanations == ("matches with a bonus twice as large",)


def test_a_loose_tie_can_be_refused():
    assert (
        first_deviation(*RIGHT_AGENTS["ties broken by noise of 1e-9"][:2], tie_tolerance=0, only="negative")
        is None
    )
    assert (
        first_deviation(*RIGHT_AGENTS["numpy.isclose on exponential values"][:2], tie_tolerance=0).kind
        == "action"
    )


def test_the_accurate_range_ends_where_exp_overflows_and_leaves_the_verdict_alone():
    result = conform_agent(RSVI2, "rsvi2", only="positive")
    low, high = result.accuracy.positive_range
    assert (result.verdict, high, result.accuracy.negative_range) == ("conforms", 100, None)
    assert 1e-11 <= low <= 1e-8
    assert (
        json.loads(json.dumps(result.to_json(), allow_nan=False))["accuracy"]["errors"][-1]["error"] == "inf"
    )


def test_a_fault_at_tiny_beta_shows_in_the_accurate_range():
    result = conform_agent(NearlyNeutral, "rsq2-optimistic", only="negative")
    assert (result.verdict, result.accuracy.negative_range[0]) == ("conforms", 0.01)


def test_a_result_displays_briefly_and_escapes_the_users_text():
    def act(self, h, s):
        raise ValueError("<script>")

    result = agent_checks("rsq")[0](changed(RSQ, act=act))
    assert repr(result) == "<Conformance deviates: against rsq, 0 of 1 checks passed>"
    assert "ValueError: &lt;script&gt;" in result._repr_html_()


@pytest.mark.parametrize(
    ("methods", "kind", "words"),
    [
        ({"act": lambda self, h, s: 2}, "protocol", "act returned 2, expected an integer from 0 to 1"),
        ({"act": lambda self, h, s: -1}, "protocol", "act returned -1"),
        ({"act": lambda self, h, s: 0.0}, "protocol", "act returned 0.0"),
        ({"observe": None}, "protocol", "has no method observe"),
        ({"q_values": lambda self: self.Q[0]}, "protocol", "expected shape (H, S, A) = (1, 1, 2)"),
        ({"q_values": lambda self: np.transpose(self.Q)}, "protocol", "another order"),
        ({"q_values": lambda self: {}}, "protocol", "not one array"),
        ({"q_values": lambda self: np.nan * np.array(self.Q)}, "value", "got Q = nan"),
        ({"setup": lambda self: sys.exit(0)}, "exception", "the factory raised SystemExit"),
        ({"act": property(lambda self: sys.exit())}, "exception", "raised SystemExit"),
        ({"observe": raising(CancelledError())}, "exception", "observe raised CancelledError"),
        ({"act": raising(changed(Exception, __str__=raising(SystemExit()))())}, "exception", "act raised"),
        ({"act": lambda *_: changed(object, __index__=raising(OSError()))()}, "exception", "OSError"),
        ({"q_values": lambda _: changed(object, tolist=raising(SystemExit()))()}, "exception", "SystemExit"),
    ],
)
def test_a_broken_protocol_is_explained(methods, kind, words):
    found = conform_agent(changed(RSQ, **methods), "rsq", only="positive").deviation
    assert found.kind == kind
    assert words in found.message


def test_an_exception_is_placed_in_the_users_code_and_not_in_the_library():
    def observe(self, h, s, a, r, to):
        json.loads("{")

    found = conform_agent(changed(RSQ, observe=observe), "rsq").deviation
    assert (found.episode, found.step) == (0, 0)
    assert f"test_agents.py:{observe.__code__.co_firstlineno + 1}, in observe" in found.place


@pytest.mark.parametrize(
    "options",
    [
        *(
            {"log_factor": formula}
            for formula in ("log(", "x", "-1", "9**9**9", "S.real", "log(-S)", "exit()")
        ),
        pytest.param({"log_factor": lambda spec: sys.exit()}, id="a logarithm that exits"),
        {"precision": "half"},
        {"only": "both"},
        {"bonus_constant": -1},
        {"tie_tolerance": 1},
        {"seed": -1},
    ],
    ids=str,
)
def test_a_bad_option_is_refused(options):
    with pytest.raises(InputError):
        first_deviation("rsq", RSQ, **options)
