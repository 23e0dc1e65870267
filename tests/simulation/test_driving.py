"""Other people's agents are measured as the built-in ones are."""

import json
import sys

import numpy as np
import pytest

from rsverify.errors import InputError
from rsverify.mdp import instances
from rsverify.simulation import episodes, run, sweep
from tests.simulation import learners
from tests.simulation.learners import QLearner, RandomTies, RepairedQLearner, Stubborn
from tests.simulation.replaying import assert_measured_as_by_planning, assert_optimism_as_recorded
from tests.simulation.specimens import PLAIN, RAGGED, WIDE

OPTIONS = {"episodes": 60, "bonus_constant": "1/1000", "seed": 1}


@pytest.mark.parametrize("beta", ["1/2", "-3/4"])
@pytest.mark.parametrize("starts", [None, [(1, 2), (2, 3)]])
def test_a_python_agent_has_the_run_of_its_built_in_twin(beta, starts, monkeypatch):
    monkeypatch.setattr("rsverify.simulation.driving._STEPS_PER_CHUNK", 50)
    options = OPTIONS | {"beta": beta, "starts": starts, "record": True}
    theirs, ours = (run(WIDE, agent, **options) for agent in (QLearner, "rsq2-optimistic"))
    assert theirs.visits.tolist() == ours.visits.tolist()
    for name in ("regret", "worst_regret", "exponential_regret", "cascaded_gap_sum", "least_optimism"):
        assert getattr(theirs, name) == pytest.approx(getattr(ours, name), abs=1e-10)
    assert theirs.first_q_violation.episode == ours.first_q_violation.episode
    assert_optimism_as_recorded(theirs)


class LastTieOffThePath(RepairedQLearner):
    def act(self, step, state):
        row = self.q[step, state]
        return np.flatnonzero(row == row.max())[-1 if (step, state) == (0, 2) else 0]


class LateExplorer(RepairedQLearner):
    def act(self, step, state):
        return 1 if self.visits[0].sum() % 20 == 19 else super().act(step, state)


@pytest.mark.parametrize("agent", [RandomTies, LastTieOffThePath, LateExplorer])
def test_an_agent_that_is_not_first_greedy_is_asked_for_its_policy(agent):
    result = run(PLAIN, agent, beta=1, record=True, **OPTIONS)
    watched = list(episodes(PLAIN, agent, beta=1, **OPTIONS))
    # A copy that is asked at fewer states draws other random ties.
    if agent is not RandomTies:
        assert result.recording.policies.tolist() == [list(map(list, each.policy)) for each in watched]
    assert result.recording.actions.tolist() == [[step.action for step in each.steps] for each in watched]
    assert (result.recording.policies != result.recording.q_values.argmax(axis=-1))[:, 0, 1:].any()
    assert result.worst_regret == pytest.approx(float(sum(each.worst_regret for each in watched)))
    assert_measured_as_by_planning(PLAIN, result)


def test_without_q_nothing_is_said_of_optimism(cli):
    agent = f"{learners.__file__}:Stubborn"
    options = ("run", "tradeoff-bandit:swapped=true", "--agent", agent, "--beta", 0, "--episodes", 10)
    (summary,) = json.loads(cli(*options, "--json").stdout)["summaries"]
    assert (summary["mean_regret"], summary["lost_optimism"]) == (pytest.approx(10 * 2 / 8), None)
    assert "unknown" in cli(*options).stdout


def broken(**methods):
    return type("Broken", (QLearner,), methods)


@pytest.mark.parametrize(
    ("agent", "cause"),
    [
        (broken(act=lambda *_: 7), "chose 7 at step 0"),
        (broken(act=lambda *_: [0]), r"chose \[0\]"),
        (broken(observe=lambda *_: sys.exit()), "Broken raised SystemExit.*test_driving.py"),
        (broken(q_values=lambda self: self.q[0]), "shaped"),
        (broken(q_values=lambda self: self.q[:-1] * np.nan), "NaN"),
        (lambda spec: object(), r"needs act\(step, state\)"),
        ("no_such_module:Agent", "importing no_such_module"),
    ],
)
def test_a_broken_agent_is_named_with_its_fault(agent, cause):
    with pytest.raises(InputError, match=cause):
        run(PLAIN, agent, beta=1, episodes=3)


def test_an_action_that_the_state_lacks_is_refused():
    with pytest.raises(InputError, match=r"in state 1, which has \[1\]"):
        run(RAGGED, Stubborn, beta=1, episodes=3)


def test_code_that_may_change_is_not_stored(tmp_path):
    with pytest.raises(InputError, match="code has changed"):
        sweep(instances.risky_choice(), Stubborn, betas=1, episodes=3, store=tmp_path)
