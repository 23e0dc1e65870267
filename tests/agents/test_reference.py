"""The reference agents against the pseudocode, worked out in plain floats."""

from dataclasses import replace
from math import exp, log, sqrt

import pytest

from rsverify.agents import VARIANTS, Spec, reference_agent
from rsverify.errors import InputError

SPEC = Spec(states=3, actions=2, horizon=2, episodes=10, beta=0.5, delta=0.1, bonus_constant=0.01)


def after(name, beta, *episodes, **changes):
    agent = reference_agent(name, replace(SPEC, beta=beta, **changes))
    for middle, last_reward in episodes:
        agent.observe(0, 0, 0, 0.25, middle)
        agent.observe(1, middle, 0, last_reward, 0)
    return agent


@pytest.mark.parametrize("beta", [0.5, -0.5])
@pytest.mark.parametrize(("name", "last_span"), [("rsvi", 2), ("rsvi2", 1)])
def test_value_iteration(name, last_span, beta):
    agent = after(name, beta, (1, 0.5), (1, 0.5), (2, 0), actions=1)
    width = 0.01 * sqrt(3 * log(2 * 3 * 1 * 20 / 0.1))
    one = exp(beta / 2) + width * (exp(beta * last_span) - 1) / sqrt(2)
    two = 1 + width * (exp(beta * last_span) - 1)
    first = exp(beta / 4) * (2 * one + two) / 3 + width * (exp(2 * beta) - 1) / sqrt(3)
    assert float(agent.q_value(1, 1, 0)) == pytest.approx(log(one) / beta, abs=1e-13)
    assert float(agent.q_value(0, 0, 0)) == pytest.approx(log(first) / beta, abs=1e-13)


@pytest.mark.parametrize("beta", [0.5, -0.5])
@pytest.mark.parametrize(("name", "last_span", "multiplier"), [("rsq", 2, 1), ("rsq2-optimistic", 1, 2)])
def test_q_learning(name, last_span, multiplier, beta):
    agent = after(name, beta, (1, 0.5), (1, 0.5), actions=1)
    width = 0.01 * sqrt(2 * log(multiplier * 3 * 1 * 20 / 0.1))
    later = exp(beta / 2) + width * (exp(beta * last_span) - 1)
    first = exp(beta * 1.25) + width * (exp(2 * beta) - 1)
    second = first / 4 + 3 / 4 * (exp(beta / 4) * later + width * (exp(2 * beta) - 1) / sqrt(2))
    assert float(agent.q_value(0, 0, 0)) == pytest.approx(log(second) / beta, abs=1e-13)


@pytest.mark.parametrize(("name", "kept"), [("rsq2", 0), ("rsq2-repaired", 1)])
def test_only_the_repair_keeps_the_bonus_that_the_clip_cut_off(name, kept):
    agent = after(name, 0.5, (1, 1), (1, 0))
    bonus = 0.01 * sqrt(2 * log(2 * 3 * 2 * 20 / 0.1)) * (exp(0.5) - 1)
    expected = (exp(0.5) + kept * bonus) / 4 + 3 / 4 * (1 + bonus / sqrt(2))
    assert float(agent.q_value(1, 1, 0)) == pytest.approx(2 * log(expected), abs=1e-13)


@pytest.mark.parametrize("name", VARIANTS)
def test_the_start_is_the_exact_cap_except_in_averse_rsq2(name):
    agent = after(name, -1 / 3)
    assert [table[0][1] for table in agent.q_values()] == ([0, 0] if name == "rsq2" else [2, 1])
    assert agent.policy() == [[0, 0, 0], [0, 0, 0]]


def test_tiny_beta_loses_no_digits():
    agent = after("rsvi2", 1e-40, (1, 0.5), bonus_constant=0)
    assert abs(agent.q_value(1, 1, 0) - 0.5) < 1e-30


def test_an_action_that_a_state_lacks_is_never_taken():
    assert reference_agent("rsq", SPEC, available=lambda step, state: [1]).act(0, 0) == 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"beta": "much"}, "beta"),
        ({"delta": 2}, "delta"),
        ({"episodes": 0}, "episodes"),
        ({"bonus_constant": -1}, "bonus"),
    ],
)
def test_bad_parameters_are_named(change, message):
    with pytest.raises(InputError, match=message):
        replace(SPEC, **change)
