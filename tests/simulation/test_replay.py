"""The kernel against the mpmath agents and the planning package, on the same transitions."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

from rsverify.agents import VARIANTS
from rsverify.mdp import build_mdp, instances
from rsverify.simulation import run
from tests.simulation.replaying import assert_replays
from tests.simulation.specimens import PLAIN, RAGGED, WIDE


@pytest.mark.parametrize("agent", VARIANTS)
@pytest.mark.parametrize("beta", ["1/2", "-1/4", "-3/4"])  # The last has beta H < -1, and so the other scale.
@pytest.mark.parametrize("mdp", [PLAIN, RAGGED, WIDE], ids=["plain", "ragged", "wide"])
def test_mostly_unclipped_runs_replay(mdp, beta, agent):
    result = run(mdp, agent, beta=beta, episodes=40, bonus_constant="1/1000", seed=3, record=True)
    assert result.clipped_share < 0.25
    assert_replays(mdp, result)


@pytest.mark.parametrize("agent", VARIANTS)
@pytest.mark.parametrize("beta", ["1/2", "-1/2"])
def test_runs_that_cross_the_clip_replay(beta, agent):
    result = run(RAGGED, agent, beta=beta, episodes=60, bonus_constant="1/20", record=True)
    assert 0 < result.clipped_share < 1
    assert_replays(RAGGED, result)


@pytest.mark.parametrize("agent", ["rsvi", "rsvi2", "rsq2", "rsq2-repaired"])
@pytest.mark.parametrize(
    "beta", ["0", "1e-400", "-1e-300", "1e-9", "-1/3", "-0.3334", "20", "-20", "650/3", "-650/3"]
)
@pytest.mark.parametrize("constant", ["0", "1/100"])
def test_the_whole_range_of_beta_replays(constant, beta, agent):
    assert_replays(RAGGED, run(RAGGED, agent, beta=beta, episodes=12, bonus_constant=constant, record=True))


@pytest.mark.parametrize("agent", ["rsvi2", "rsq2-repaired"])
def test_the_beginning_of_a_huge_run_has_its_bonus(agent):
    options = {"beta": "1/2", "bonus_constant": "1/1000", "record": True}
    beginning = run(PLAIN, agent, episodes=10**100, stop_after=30, **options)
    assert (beginning.episodes, beginning.played, beginning.curve[-1][0]) == (10**100, 30, 30)
    assert beginning.clipped_share < 0.25
    assert_replays(PLAIN, beginning)
    assert not np.allclose(beginning.q_values, run(PLAIN, agent, episodes=30, **options).q_values)


BERNSTEIN = "c*sqrt(2*variance*iota/n) + c*max(abs(exp(beta*steps_left) - 1), 1/100)*iota/n"
EVERY_OPERATION = (
    "(log(n + 1)/n^(3/4) + exp(-n) + min(tanh(variance), 1/n, 2) + expm1(1/n)*log1p(variance) + 2^(-n)"
    " + abs(floor(n/3) - ceil(n/2))/n^2 + (cosh(1/n) - sinh(1/n)*sign(n - 2))/(1 + n))*abs(beta)/100"
)


@pytest.mark.parametrize("beta", ["1/2", "0", "-3/4"])
@pytest.mark.parametrize(
    ("agent", "mdp"),
    [
        (f"rsvi2:bonus={BERNSTEIN}", RAGGED),
        (f"rsvi2:bonus={BERNSTEIN}", WIDE),
        (f"rsvi:bonus={EVERY_OPERATION}", RAGGED),
        ("rsvi2:bonus=c*steps_left*(H + S/A)*log(K/delta)/n/10", WIDE),
        (f"rsq2-repaired:bonus={BERNSTEIN},rate=1/n", RAGGED),
        (f"rsq:bonus={EVERY_OPERATION}", RAGGED),
        ("rsq2:rate=1/(2 + n*variance)", RAGGED),
    ],
    ids=lambda value: str(value)[:20],
)
def test_formulas_replay(agent, mdp, beta):
    result = run(mdp, agent, beta=beta, episodes=15, bonus_constant="1/1000", seed=3, record=True)
    assert result.clipped_share < 0.25
    assert_replays(mdp, result)


@pytest.mark.parametrize("beta", ["1e-100", "-1e-9", "100", "-100"])
@pytest.mark.parametrize("mdp", [PLAIN, RAGGED], ids=["plain", "ragged"])
def test_a_variance_replays_at_the_ends_of_its_range(mdp, beta):
    agent = "rsvi2:bonus=sqrt(variance/n)/10"
    assert_replays(mdp, run(mdp, agent, beta=beta, episodes=12, record=True))


def test_scheduled_starts_repeat_and_are_measured_where_they_start():
    result = run(
        RAGGED, "rsvi2", beta=-1, episodes=30, bonus_constant="1/100", starts=[(1, 2), (2, 3)], record=True
    )
    assert result.recording.states[:, 0].tolist() == [1, 1, 2, 2, 2] * 6
    assert_replays(RAGGED, result)


@pytest.mark.parametrize("chunk", [2, 7, 100])
def test_a_schedule_carries_on_from_chunk_to_chunk(chunk, monkeypatch):
    monkeypatch.setattr("rsverify.simulation.fast._STEPS_PER_CHUNK", chunk * RAGGED.horizon)
    result = run(RAGGED, "rsvi2", beta=-1, episodes=30, starts=[(1, 2), (2, 3)], record=True)
    assert result.recording.states[:, 0].tolist() == [1, 1, 2, 2, 2] * 6


@pytest.mark.parametrize("agent", ["rsvi2", "rsq2-repaired"])
def test_more_actions_than_one_vector_holds_replay(agent):
    mdp = instances.random_mdp(states=3, actions=11, horizon=2, seed=4)
    result = run(mdp, agent, beta="1/2", episodes=50, bonus_constant="1/1000", record=True)
    assert result.recording.actions.max() == 10
    assert_replays(mdp, result)


def test_a_long_horizon_replays():
    river = instances.riverswim(20)
    assert_replays(river, run(river, "rsvi2", beta="0.1", episodes=15, bonus_constant="1/1000", record=True))


@st.composite
def untidy_mdps(draw):
    states, actions = draw(st.sampled_from([1, 2, 8, 9, 17])), draw(st.integers(1, 5))
    horizon, generator, rows = draw(st.integers(1, 3)), np.random.default_rng(draw(st.integers(0, 99))), []
    for step, state in np.ndindex(horizon, states):
        for action in generator.permutation(actions)[: generator.integers(1, actions + 1)].tolist():
            weights = generator.integers(1, 9, generator.integers(1, 7)).tolist()
            for weight in weights:
                target, reward = int(generator.integers(states)), Fraction(int(generator.integers(97)), 97)
                rows.append((state, action, target, Fraction(weight, sum(weights)), reward, step))
    return replace(build_mdp(rows), start=tuple((state, Fraction(1, states)) for state in range(states)))


@settings(max_examples=30)
@given(untidy_mdps(), st.sampled_from(list(VARIANTS)), st.sampled_from(["2", "0.1", "-0.1", "-2"]))
def test_any_shape_replays(mdp, agent, beta):
    assert_replays(mdp, run(mdp, agent, beta=beta, episodes=10, bonus_constant="1/300", record=True))
