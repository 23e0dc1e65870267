"""An agent is a value: built from text or in Python, and giving its own bonus, rate and start."""

from dataclasses import replace
from fractions import Fraction
from math import exp, log, sqrt

import pytest

from rsverify.agents import VARIANTS, Spec, Variant, reference_agent
from rsverify.agents.variants import split_agents, variant_named
from rsverify.errors import InputError

SPEC = Spec(states=3, actions=2, horizon=4, episodes=10, beta=0.5, delta=0.1, bonus_constant=2)
IOTA = log(2 * 3 * 2 * 40 / 0.1)


def test_a_variant_written_with_only_its_switches_has_the_printed_rule():
    mine = Variant(
        name="mine", replans=True, bonus_decays=False, log_multiplier=2, default_bonus_constant=Fraction(1)
    )
    assert float(mine.tuned(SPEC).bonus(3, 5)) == pytest.approx(2 * (exp(2) - 1) * sqrt(3 * IOTA / 5))
    decaying = replace(mine, bonus_decays=True).tuned(SPEC)
    assert float(decaying.bonus(3, 5)) == pytest.approx(2 * (exp(0.5) - 1) * sqrt(3 * IOTA / 5))


def test_each_variable_of_a_formula_has_its_meaning():
    values = {"n": 5, "steps_left": 3, "variance": 0.25, "iota": IOTA, "H": 4, "S": 3, "A": 2, "K": 10}
    for name, value in (values | {"beta": 0.5, "delta": 0.1, "c": 2}).items():
        tuned = variant_named(f"rsq2:bonus={name}").tuned(SPEC)
        assert float(tuned.bonus(1, 5, Fraction(1, 4))) == pytest.approx(value)


def test_at_beta_0_value_iteration_is_ucbvi():
    agent = reference_agent("rsvi2", replace(SPEC, beta=0, horizon=1, bonus_constant=0.01))
    for reward in (0, 1, 0.5):
        agent.observe(0, 0, 0, reward, 0)
    assert float(agent.q_value(0, 0, 0)) == pytest.approx(0.5 + 0.01 * sqrt(3 * log(1200) / 3))


@pytest.mark.parametrize("agent", ["rsvi2:bonus=variance", "rsq2-repaired:bonus=variance*(n - 1),rate=1/n"])
@pytest.mark.parametrize("beta", [1, -1])
def test_the_variance_is_that_of_the_exponential_targets(agent, beta):
    learner = reference_agent(agent, replace(SPEC, beta=beta, horizon=1))
    for reward in (0, 0.5):
        learner.observe(0, 0, 0, reward, 0)
    mean, variance = (1 + exp(beta / 2)) / 2, (exp(beta / 2) - 1) ** 2 / 4
    bonus = variance if agent.startswith("rsvi") else variance / 2
    assert float(learner.q_value(0, 0, 0)) == pytest.approx(log(mean + beta * bonus) / beta)


def test_a_changed_agent_does_not_keep_the_built_in_name():
    assert variant_named(replace(VARIANTS["rsvi2"], bonus="0")) == variant_named(" RSVI2 : bonus = 0")
    assert variant_named(replace(VARIANTS["rsvi2"], log_multiplier=3)).name == "rsvi2 (changed)"
    assert variant_named(VARIANTS["rsq"]).name == "rsq"


def test_citations_and_faults_follow_the_agent():
    assert VARIANTS["rsvi2"].cite("update") == "paper, Algorithm 1, (5.1) to (5.3)"
    assert VARIANTS["rsq-repaired"].cite("update").endswith("lines 8 to 10, as changed in rsq-repaired")
    assert [len(variant_named("rsq2:rate=1/n").known_faults(beta)) for beta in (1, -1)] == [1, 2]
    assert replace(VARIANTS["rsvi"], faults=("is slow",)).known_faults(1) == ("rsvi is slow",)


def test_commas_part_agents_but_not_formulas():
    text = "rsvi, rsq2:bonus=min(1, 1/n), rate=1/n,rsq,mine.py:Agent"
    assert split_agents(text) == ["rsvi", "rsq2:bonus=min(1, 1/n),rate=1/n", "rsq", "mine.py:Agent"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("rsvi2:bonus=__import__('os').getcwd()", "cannot read the bonus"),
        ("rsvi2:bonus=sqrt(1/visits)", "uses 'visits'"),
        ("rsvi2:bonus=", "pass a formula"),
        ("rsvi2:rate=1/n", "has no rate"),
        ("rsq:bonus=1,bonus=2", "twice"),
        ("rsq:width=1", "no part"),
        ("ucb:bonus=1", "no agent 'ucb'"),
    ],
)
def test_bad_formulas_name_their_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        variant_named(text)
