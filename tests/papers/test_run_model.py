"""What the written proofs suppose of a run is true of the runs that the simulator plays."""

from collections import Counter
from fractions import Fraction

import pytest

from rsverify import simulation
from rsverify.agents import Spec, rules
from rsverify.agents.variants import VARIANTS
from rsverify.deduction.examples import compiled, with_definition
from rsverify.papers import enumerated_runs as runs, episodes, value_iteration
from rsverify.papers.runs import lottery
from rsverify.papers.tradeoff import rsvi_proof

MDP = lottery(2, ("1/3", "3/4"), ("1/10", "1/2"))
SMALL = Fraction(1, 12)
"""A bonus constant with which estimates leave the clip at once, so that the update rule is really tried."""


def unmet(example):
    found = []
    for line in rsvi_proof.theorem.hypotheses:
        if line.defines:
            example = with_definition(example, *line.defines)
        elif not compiled(line.term)(example):
            found.append(line.words)
    return found


def simulated(agent, beta, episodes, seed):
    options = {"beta": beta, "episodes": episodes, "delta": Fraction(1, 10), "bonus_constant": SMALL}
    recording = simulation.run(MDP, agent, seed=seed, record=True, **options).recording
    return Spec(states=2, actions=2, horizon=2, **options), recording


@pytest.mark.parametrize("agent", ["rsvi", "rsvi2"])
@pytest.mark.parametrize("beta", [Fraction(1, 2), Fraction(-1, 2)])
def test_a_simulated_run_meets_every_hypothesis_about_single_runs(agent, beta):
    spec, recording = simulated(agent, beta, 40, seed=3)
    tables = (recording.states, recording.policies, recording.q_values)
    played = [runs.Episode(*parts) for parts in zip(*(table.tolist() for table in tables), strict=True)]
    example = runs.of_runs(MDP, agent, spec, [(tuple(recording.states[:, 1:].flat), 1)], [played])
    example["action"] = lambda k, h, w: recording.actions[k - 1, h - 1] + 1
    assert (recording.q_values[-1, 0] < 2).any()
    assert unmet(example) == [episodes.is_drawn.words, "The bonus constant c is at least 1/sqrt(2)."]


@pytest.mark.parametrize("agent", ["rsvi", "rsvi2"])
def test_the_simulator_draws_runs_with_the_chances_that_meet_the_hypotheses(agent):
    beta, count = Fraction(1, 2), 600
    example = runs.example(MDP, agent, episodes=2, beta=beta, constant=SMALL, delta=Fraction(1, 10))
    assert unmet(example) == ["The bonus constant c is at least 1/sqrt(2)."]
    seen = Counter(tuple(simulated(agent, beta, 2, seed)[1].states[:, 1:].flat) for seed in range(count))
    statistic = 0
    for w in range(1, example["N"] + 1):
        path = tuple(example["state"](k, h, w) - 1 for k in (1, 2) for h in (2, 3))
        statistic += (seen[path] - count * example["chance"](w)) ** 2 / (count * example["chance"](w))
    # The 0.9999 quantile of chi-squared with 15 degrees of freedom.
    assert statistic < 44.3


def test_the_examples_leave_the_clip_and_use_the_default_constant():
    for example in runs.enumerated_runs()[1:]:
        assert min(example["Q"](example["K"], 2, s, a, 1) for s in (1, 2) for a in (1, 2)) < 1
        assert example["c"] == float(VARIANTS["rsvi"].default_bonus_constant)


def test_an_agent_with_another_bonus_does_not_meet_the_hypotheses(monkeypatch):
    bonus = rules.bonus
    monkeypatch.setattr(rules, "bonus", lambda *values, **named: bonus(*values, **named) * Fraction(99, 100))
    assert value_iteration.updates.words in unmet(runs.enumerated_runs()[2])
