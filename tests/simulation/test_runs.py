"""What a run measures, against closed forms, and what it refuses."""

import math
import tracemalloc
from fractions import Fraction

import numpy as np
import pytest

from rsverify.errors import InputError, LimitError, Notice
from rsverify.mdp import build_mdp, instances
from rsverify.simulation import episodes, run
from rsverify.simulation.settings import with_rewards
from tests.simulation.learners import Stubborn
from tests.simulation.replaying import assert_replays
from tests.simulation.specimens import PLAIN, RAGGED

BANDIT = instances.two_armed_bandit(3, ("1/4", "3/4"))


def arm_value(chance, beta):
    return math.log(1 - chance + chance * math.exp(2 * beta)) / beta


@pytest.mark.parametrize("engine", ["fast", "reference"])
def test_an_agent_that_never_leaves_the_bad_arm_has_linear_regret(engine):
    result = run(BANDIT, "rsq2", beta=-1, episodes=200, engine=engine)
    gap = arm_value(3 / 4, -1) - arm_value(1 / 4, -1)
    assert result.visits[0, 0].tolist() == [200, 0]
    assert [total for _, total in result.curve] == pytest.approx([count * gap for count, _ in result.curve])
    assert result.worst_regret == pytest.approx(200 * gap)
    assert result.exponential_regret == pytest.approx(200 * (1 - math.exp(-2)) / 2)
    assert result.first_v_violation.episode == 0


def test_the_repair_levels_off_where_the_printed_agent_does_not():
    printed, repaired = (
        dict(run(BANDIT, agent, beta=-1, episodes=10**6).curve) for agent in ("rsq2", "rsq2-repaired")
    )
    assert printed[10**6] == pytest.approx(10 * printed[10**5])
    assert 0 < repaired[10**6] < 1.5 * repaired[10**5] < printed[10**5]


def test_transitions_are_drawn_with_their_probabilities():
    chances = [Fraction(weight, 1000) for weight in (1, 99, 400, 250, 250)]
    mdp = build_mdp([(0, 0, state, chance, 0) for state, chance in enumerate(chances)], horizon=2)
    count = 400_000
    for chance, seen in zip(chances, run(mdp, "rsvi2", beta=1, episodes=count).visits[1, :, 0], strict=True):
        assert abs(seen - count * chance) < 5 * math.sqrt(count * chance)


@pytest.mark.parametrize("agent", ["rsvi2", "rsq"])
def test_the_reference_engine_is_measured_as_the_fast_one_is(agent):
    options = {"beta": "-1/2", "episodes": 25, "bonus_constant": "1/1000", "record": True}
    assert_replays(RAGGED, run(RAGGED, agent, engine="reference", **options))


def test_a_run_is_the_same_across_the_ends_of_chunks(monkeypatch):
    options = {"beta": "1/2", "episodes": 500, "bonus_constant": "1/100", "seed": 5}
    whole = run(RAGGED, "rsvi2", **options)
    monkeypatch.setattr("rsverify.simulation.fast._STEPS_PER_CHUNK", 21)
    pieces = run(RAGGED, "rsvi2", **options)
    assert np.array_equal(pieces.q_values, whole.q_values)
    assert pieces.first_q_violation == whole.first_q_violation
    assert np.allclose(pieces.curve, whole.curve, rtol=1e-12, atol=0)


def test_memory_does_not_grow_with_the_episodes():
    def peak(count):
        tracemalloc.start()
        try:
            run(BANDIT, "rsq2-repaired", beta=1, episodes=count)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(1)
    assert peak(2_000_000) < 1.05 * peak(200_000)


def test_rescaling_keeps_the_risk_and_reports_in_the_original_units():
    stretched = with_rewards(BANDIT, lambda reward: 10 * reward - 3)
    with pytest.raises(InputError, match="--rescale"):
        run(stretched, "rsvi2", beta="0.1", episodes=5000)
    with pytest.warns(Notice, match="beta = 0.1 becomes 1;"):
        scaled = run(stretched, "rsvi2", beta="0.1", episodes=5000, rescale=True)
    assert scaled.regret == pytest.approx(10 * run(BANDIT, "rsvi2", beta=1, episodes=5000).regret)
    assert scaled.worst_regret == pytest.approx(5000 * 10 * (arm_value(3 / 4, 1) - arm_value(1 / 4, 1)))


def test_past_its_range_the_fast_engine_names_the_reference_engine():
    with pytest.raises(LimitError, match="--engine reference"):
        run(BANDIT, "rsvi2", beta=1000, episodes=10)
    result = run(BANDIT, "rsvi2", beta=1000, episodes=10, engine="reference")
    assert result.worst_regret == pytest.approx(10 * math.log(3) / 1000)


def test_a_variant_with_a_known_fault_says_so():
    with pytest.warns(Notice) as notices:
        run(BANDIT, "rsq2", beta=-1, episodes=1)
    assert "starts at Q = 0" in str(notices[0].message)
    assert notices[0].filename == __file__


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"beta": "much"}, "beta"),
        ({"episodes": 0}, "episodes"),
        ({"episodes": 10**13}, "--stop-after"),
        ({"episodes": 10**8, "record": True}, "recording"),
        ({"delta": 2}, "delta"),
        ({"bonus_constant": -1}, "bonus"),
        ({"seed": -1}, "seed"),
        ({"engine": "gpu"}, "engine"),
        ({"agent": "ucbvi"}, "no agent"),
        ({"starts": [(9, 1)]}, "start state"),
    ],
)
def test_bad_settings_are_refused_by_name(change, cause):
    with pytest.raises(InputError, match=cause):
        run(PLAIN, **{"agent": "rsvi2", "beta": 1, "episodes": 10} | change)


def test_watching_shows_each_episode_of_the_same_run():
    options = {"beta": "1/2", "episodes": 20, "bonus_constant": "1/100", "seed": 2}
    watched = list(episodes(PLAIN, "rsvi2", **options))
    recording = run(PLAIN, "rsvi2", engine="reference", record=True, **options).recording
    assert [float(episode.regret) for episode in watched] == recording.regrets.tolist()
    assert np.all(watched[0].clipped)
    assert not np.all(watched[-1].clipped)


def test_anyones_agent_can_be_watched():
    regrets = [float(episode.regret) for episode in episodes(BANDIT, Stubborn, beta=2, episodes=3)]
    assert regrets == pytest.approx([arm_value(3 / 4, 2) - arm_value(1 / 4, 2)] * 3)
