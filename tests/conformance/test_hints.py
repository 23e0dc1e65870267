import math

import numpy as np
import pytest

from rsverify.conformance import agents, conform_agent
from tests.conformance.correct_agents import Vectorised
from tests.conformance.designed_agents import UCBVI
from tests.conformance.faulty_agents import scaled
from tests.conformance.specimens import WRONG_AGENTS
from tests.conformance.textbook import RSQ, RSQ2, RSVI, RSVI2, actions_only, changed


@pytest.fixture(autouse=True)
def short_scenarios(monkeypatch):
    every = agents.agent_checks
    monkeypatch.setattr(
        agents,
        "agent_checks",
        lambda *given, **options: every(*given, **options)[: 6 if options.get("only") else 12],
    )


@pytest.mark.parametrize(
    ("title", "hide", "explanation"),
    [
        ("optimistic start passed off as RSQ2", actions_only, "matches rsq2-optimistic"),
        ("steps swept forwards", actions_only, "matches with the steps swept forwards"),
        ("latest episode dropped", changed, "matches with the latest episode left out"),
        ("values capped by the reward range", changed, "matches with Q capped at 1, the range of one reward"),
        ("Q-learning bonus 0.1% too small", changed, "matches with a bonus 0.999 times as large"),
        ("sign of beta dropped", changed, None),
    ],
)
def test_a_fault_is_named_only_if_it_explains_every_scenario(title, hide, explanation):
    name, agent = WRONG_AGENTS[title]
    assert conform_agent(hide(agent), name).explanations == ((explanation,) if explanation else ())


def test_float32_must_be_declared():
    result = conform_agent(changed(Vectorised, dtype=np.float32), "rsvi2", only="negative")
    assert result.verdict == "deviates"
    assert "--precision float32" in result.explanations[0]


def built_in(constant):
    return lambda self: setattr(self, "c", constant)


@pytest.mark.parametrize(
    ("name", "agent", "constant"), [("rsvi2", RSVI2, 0.3), ("rsq2", RSQ2, math.sqrt(0.5)), ("rsq", RSQ, 5)]
)
def test_a_built_in_constant_is_read_from_the_run(name, agent, constant):
    [hint] = conform_agent(changed(agent, setup=built_in(constant)), name).explanations
    assert "declare --bonus-constant" in hint
    assert float(hint.split()[-1].rstrip(")")) == pytest.approx(constant, rel=1e-9)


@pytest.mark.parametrize(
    ("name", "agent", "words"),
    [
        (
            "rsvi2",
            changed(RSVI2, steps=lambda self: range(self.H), iota=RSQ.iota),
            ["log(S*A*T/", "forwards"],
        ),
        ("rsvi2", changed(RSVI, setup=built_in(0.1)), ["rsvi with c fixed at 0.1"]),
        ("rsq2", changed(RSQ2, setup=scaled("beta", -1), rate=lambda self, h, t: 1 / t), ["flipped", "1/t"]),
    ],
)
def test_two_differences_at_once_are_named(name, agent, words):
    [hint] = conform_agent(agent, name).explanations
    assert all(word in hint for word in words)


class ShortHistory(RSVI2):
    """Plans from a list of episodes, over a range that is one too short."""

    def setup(self):
        self.history = []

    def store(self, *move):
        self.N[move[:3]] += 1
        self.history.append(move)

    def plan(self):
        for h in self.steps():
            for step, s, a in [entry for entry in self.N if entry[0] == h]:
                seen = [self.target(h, *move[3:]) for move in self.kept() if move[:3] == (step, s, a)]
                n = self.N[h, s, a]
                self.Q[h][s][a] = self.truncate(h, sum(seen) / self.divisor(seen, n), self.bonus(h, n))


@pytest.mark.parametrize(
    ("kept", "divisor", "words"),
    [
        (lambda self: self.history[: -self.H], lambda self, seen, n: n, "latest episode left out of the sum"),
        (lambda self: self.history[self.H :], lambda self, seen, n: n, "first episode left out of the sum"),
        (
            lambda self: self.history[: -self.H],
            lambda self, seen, n: len(seen) or 1,
            "latest episode left out of the mean",
        ),
    ],
)
def test_a_history_one_episode_short_is_named(kept, divisor, words):
    [hint] = conform_agent(changed(ShortHistory, kept=kept, divisor=divisor), "rsvi2").explanations
    assert words in hint


def test_risk_neutral_code_is_told_how_to_say_so():
    [hint] = conform_agent(UCBVI, "rsvi2").explanations
    assert "--only zero" in hint


def test_code_that_takes_one_sign_is_told_how_to_say_so():
    def averse(spec):
        assert spec.beta < 0
        return RSVI2(spec)

    [note] = conform_agent(averse, "rsvi2").notes
    assert "--only negative" in note
