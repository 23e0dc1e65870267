from collections import Counter
from fractions import Fraction as F

import gymnasium
import pytest
from gymnasium.utils.env_checker import check_env

from rsverify.errors import InputError, Notice
from rsverify.mdp import build_mdp, instances, load_mdp, to_gymnasium
from rsverify.planning.floats.solution import solve_float

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize(("name", "starts", "value"), [("Taxi-v4", 300, 7.93), ("CliffWalking-v1", 1, -13)])
def test_an_episode_ends_with_its_done_transition(name, starts, value):
    mdp = load_mdp(f"gym:{name}", horizon=50)
    assert mdp.states[-1] == "end"
    assert [probability for _, probability in mdp.start] == [F(1, starts)] * starts
    assert solve_float(mdp, 0).value == pytest.approx(value, abs=1e-12)


def test_thirds_are_exact_and_absorbing_holes_need_no_extra_state():
    mdp = load_mdp(gymnasium.make("FrozenLake-v1"), horizon=5)
    assert len(mdp.states) == 16
    assert mdp.outcomes(0, 0, 0) == ((F(2, 3), 0, 0), (F(1, 3), 4, 0))


def test_one_next_state_keeps_its_different_rewards():
    mdp = load_mdp("gym:CliffWalkingSlippery-v1", horizon=5)
    assert mdp.outcomes(0, 36, 0) == ((F(1, 3), 24, -1), (F(1, 3), 36, -100), (F(1, 3), 36, -1))


def test_parameters_and_the_time_limit():
    with pytest.warns(Notice, match="time limit, 100"):
        mdp = load_mdp("gym:FrozenLake-v1:is_slippery=false,map_name=8x8")
    assert (mdp.horizon, len(mdp.states), mdp.outcomes(0, 0, 2)) == (100, 64, ((1, 1, 0),))
    with pytest.warns(Notice, match="past the environment's time limit"):
        load_mdp("gym:FrozenLake-v1", horizon=101)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("gym:Nowhere-v0", "could not make it"),
        ("gym:FrozenLake-v1:colour=red", "colour"),
        ("gym:CartPole-v1", "has no table P"),
        ("gym:Taxi-v4:fickle_passenger=true", "fickle"),
        (gymnasium.wrappers.TransformReward(gymnasium.make("FrozenLake-v1"), abs), "wrapper TransformReward"),
    ],
)
def test_what_the_table_does_not_describe_is_refused(source, message):
    with pytest.raises(InputError, match=message):
        load_mdp(source, horizon=5)


@pytest.mark.parametrize("observe_step", [False, True])
@pytest.mark.parametrize(
    "mdp", [instances.riverswim(), instances.riverswim(1), instances.clip_trap()], ids=repr
)
def test_exports_pass_the_checker_and_read_back(mdp, observe_step):
    environment = to_gymnasium(mdp, observe_step=observe_step)
    check_env(environment)
    assert load_mdp(environment) == mdp


def test_a_missing_action_plays_the_first_one(cases):
    with pytest.warns(Notice, match="action_mask"):
        environment = to_gymnasium(load_mdp(cases / "true-tie.csv", horizon=2, start=2))
    check_env(environment)
    assert environment.reset(seed=0)[1]["action_mask"].tolist() == [1, 0]
    assert environment.step(1)[:4] == (1, 0.2, False, False)
    assert environment.step(0)[:4] == (1, 0, True, False)
    with pytest.raises(gymnasium.error.ResetNeeded):
        environment.step(0)


def test_exports_sample_the_start_and_the_outcomes():
    rows = [(0, 0, 0, "0.2", 1), (0, 0, 0, "0.8", 2), (1, 0, 1, 1, 3)]
    environment = to_gymnasium(build_mdp(rows, horizon=1, start=[0.75, 0.25]))
    environment.reset(seed=0)
    counts = Counter(environment.reset() and environment.step(0)[1] for _ in range(4000))
    assert [counts[reward] / 4000 for reward in (1, 2, 3)] == pytest.approx([0.15, 0.6, 0.25], abs=0.03)
