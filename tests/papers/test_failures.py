"""The written arguments' numbers, against runs of the compiled kernel, which shares no rule with them.

The ledger's own cases take too long to run many times, so the same numbers are asked for at smaller sizes.
"""

import math
from fractions import Fraction

import numpy as np
import pytest

from rsverify import simulation
from rsverify.arithmetic import Ball, precision
from rsverify.claims.binomial import upper_tail
from rsverify.claims.context import OutsideHypothesesError
from rsverify.mdp import build_mdp
from rsverify.papers import stalls, traps
from rsverify.planning import minimal_gap

pytestmark = pytest.mark.filterwarnings("ignore::rsverify.errors.Notice")

SLIP = Fraction(1, 1000)
HALF = Fraction(1, 2)
SMALL = {"bonus_constant": Fraction(1, 2000), "episodes": 40_000}
FAULTY = [("rsq", HALF), ("rsq", -HALF), ("rsq2", HALF), ("rsq2-optimistic", -HALF)]
RUNS = 100


@pytest.fixture(autouse=True)
def _enough_bits():
    with precision(256):
        yield


def is_plausible(successes, runs, least_chance):
    return upper_tail(runs - successes, runs, 1 - Fraction(float(least_chance))) > 1e-6


def safe_action_first(mdp):
    """Ties go to the first action, so this is the opposite tie rule."""
    rows = [
        (state, 1 - action, target, chance, reward, step)
        for step, state, action in np.ndindex(3, 2, 2)
        for chance, target, reward in mdp.outcomes(step, state, action)
    ]
    return build_mdp(rows, horizon=3)


def is_trapped(run, failure):
    return (
        run.first_q_violation is not None
        and run.first_v_violation is not None
        and run.regret >= float(failure.regret)
        and run.cascaded_gap_sum >= float(failure.gap_sum)
    )


@pytest.mark.parametrize("arrange", [lambda mdp: mdp, safe_action_first], ids=["risky first", "safe first"])
@pytest.mark.parametrize(("agent", "beta"), FAULTY)
def test_the_trap_closes_as_often_as_argued(agent, beta, arrange):
    failure = traps.clip_trap(agent, slip=SLIP, beta=beta, **SMALL)
    mdp = arrange(traps.trap_mdp(SLIP))
    runs = (simulation.run(mdp, agent, beta=beta, seed=seed, **SMALL) for seed in range(RUNS))
    assert float(failure.probability) > 0.4
    assert is_plausible(sum(is_trapped(run, failure) for run in runs), RUNS, failure.probability)


@pytest.mark.parametrize(("agent", "beta"), FAULTY)
def test_every_first_slip_in_the_window_springs_the_trap(agent, beta):
    fall, inside = traps.fall(agent, slip=SLIP, beta=beta, **SMALL), 0
    for seed in range(RUNS):
        options = {"beta": beta, "seed": seed, "stop_after": 12_000, "record": True}
        recording = simulation.run(traps.trap_mdp(SLIP), agent, **options, **SMALL).recording
        pulls = np.flatnonzero((recording.states[:, 1] == 0) & (recording.actions[:, 1] == 0))
        slips = np.flatnonzero(recording.states[pulls, 2] == 1)
        if len(slips) and int(fall.first) <= slips[0] + 1 <= int(fall.last):
            inside += 1
            assert len(pulls) == slips[0] + 1
            assert recording.q_values[-1, 1, 0, 0] < recording.optimal_q_values[1, 0, 1]
    assert is_plausible(inside, RUNS, fall.probability)


@pytest.mark.parametrize(("agent", "beta"), FAULTY[2:])
def test_at_the_full_bonus_the_clip_alone_causes_the_fall(agent, beta):
    slip = Fraction(1, 100_000 if beta > 0 else 50_000)
    settings = {"beta": beta, "bonus_constant": 1, "episodes": 10**8}
    fall, mdp = traps.fall(agent, slip=slip, **settings), traps.trap_mdp(slip)

    def play(name, seed):
        return simulation.run(mdp, name, seed=seed, stop_after=3 * int(fall.last), **settings)

    fallen = [seed for seed in range(20) if play(agent, seed).q_values[1, 0, 0] < 2 - 2 * slip]
    assert float(fall.probability) > 0.2
    assert len(fallen) >= 3
    assert is_plausible(len(fallen), 20, fall.probability)
    assert not any(play("rsq2-repaired", seed).first_q_violation for seed in fallen[:3])


@pytest.mark.parametrize(("agent", "beta"), FAULTY)
def test_a_very_long_run_falls_throughout_its_window(agent, beta):
    """By the printed update in floats on exp(beta Q), with the bad state's exact path."""
    episodes, slip = 10**60, 1e-8
    fall = traps.fall(agent, slip="1e-8", beta=beta, bonus_constant=1, episodes=episodes)
    first, last, rate, sign = int(fall.first), int(fall.last), float(beta), math.copysign(1, beta)
    width = math.sqrt(3 * math.log((1 if agent == "rsq" else 2) * 4 * 3 * episodes * 10))
    bonus = [abs(math.expm1(rate * (3 if agent == "rsq" else left))) * width for left in range(3)]
    # Unclipped, sample i of t has a weight proportional to i (i + 1) (i + 2).
    visits = np.arange(1.0, first // 4)
    bad_value = 1 + sign * bonus[1] * np.average(visits**-0.5, weights=visits * (visits + 1) * (visits + 2))
    for pull in np.geomspace(first, last, 50):
        target = math.exp(rate) * bad_value + sign * bonus[2] / math.sqrt(pull)
        estimate = math.exp(2 * rate) + 4 / (3 + pull) * (target - math.exp(2 * rate))
        assert math.log(estimate) / rate < 2 - 2 * slip
    assert float(fall.probability) == pytest.approx(math.exp(-slip * first) - math.exp(-slip * last))


@pytest.mark.parametrize("beta", [HALF, -HALF])
def test_the_costs_of_the_trap_have_closed_forms(beta):
    failure = traps.clip_trap("rsq", slip=SLIP, beta=beta, **SMALL)
    rate, slip = float(beta), float(SLIP)
    risky = (1 - slip) * math.exp(3 * rate) + slip * math.exp(2 * rate)
    safe, tails = math.exp((3 - 2 * slip) * rate), math.exp(2 * rate)
    gap = (risky - safe) / rate * math.exp(3 * max(-rate, 0))
    assert float(failure.regret) == pytest.approx(20_000 * math.log((risky + tails) / (safe + tails)) / rate)
    assert float(failure.gap_sum) == pytest.approx(5_000 * gap)


@pytest.mark.parametrize("arrange", [lambda mdp: mdp, safe_action_first], ids=["risky first", "safe first"])
@pytest.mark.parametrize(("agent", "beta"), FAULTY[2:])
def test_a_fallen_action_is_replayed_as_often_as_argued(agent, beta, arrange):
    episodes, chance = traps.replayed_fall(agent, slip=SLIP, beta=beta, **SMALL)
    mdp, risky, replays = arrange(traps.trap_mdp(SLIP, safe_pays=False)), int(arrange is safe_action_first), 0
    for seed in range(RUNS):
        options = {"beta": beta, "seed": seed, "stop_after": int(episodes), "record": True}
        recording = simulation.run(mdp, agent, **options, **SMALL).recording
        is_below = recording.q_values[:, 1, 0, risky] < recording.optimal_q_values[1, 0, risky]
        replays += (is_below & (recording.states[:, 1] == 0) & (recording.actions[:, 1] == risky)).any()
    assert minimal_gap(mdp, beta).value > 0
    assert float(chance) > 0.4
    assert is_plausible(int(replays), RUNS, chance)


@pytest.mark.parametrize("constant", [Fraction(1, 100), 10, 1000, 10**6])
@pytest.mark.parametrize(("agent", "beta"), FAULTY)
def test_another_bonus_constant_only_needs_another_slip(agent, beta, constant):
    slip, episodes = Fraction(1, 10**8) / constant**2, 10**75
    failure = traps.clip_trap(agent, slip=slip, beta=beta, bonus_constant=constant, episodes=episodes)
    assert float(failure.probability) > 0.4
    assert float(failure.regret) > episodes * slip / 10


@pytest.mark.parametrize(
    ("agent", "beta", "settings"),
    [
        ("rsq-repaired", HALF, SMALL),
        ("rsq2-repaired", -HALF, SMALL),
        ("rsvi2", HALF, SMALL),
        ("rsq2", -HALF, SMALL),
        ("rsq2", HALF, SMALL | {"bonus_constant": 1}),
        ("rsq2", HALF, SMALL | {"episodes": 1000}),
    ],
)
def test_no_trap_is_argued_where_its_argument_fails(agent, beta, settings):
    with pytest.raises(OutsideHypothesesError):
        traps.clip_trap(agent, slip=SLIP, beta=beta, **settings)


@pytest.mark.parametrize(
    ("argument", "agent", "settings"),
    [
        (stalls.zero_start, "rsq2", {"beta": -HALF}),
        (stalls.endless_bonus, "rsvi2", {"beta": HALF, "delta": Fraction(1, 3**300)}),
        (stalls.endless_bonus, "rsvi2", {"beta": -HALF, "delta": Fraction(1, 3**300)}),
    ],
)
def test_a_stalled_run_loses_exactly_what_is_argued(argument, agent, settings):
    settings = settings | {"episodes": 300, "bonus_constant": 1}
    failure, run = argument(agent, **settings), simulation.run(stalls.idle_mdp(1), agent, **settings)
    assert float(failure.regret) == pytest.approx(run.regret) == 300
    assert float(failure.gap_sum) == pytest.approx(run.cascaded_gap_sum)


@pytest.mark.parametrize(
    ("argument", "agent"), [(stalls.zero_start, "rsq2-optimistic"), (stalls.endless_bonus, "rsvi2")]
)
def test_no_stall_is_argued_for_an_agent_that_learns(argument, agent):
    with pytest.raises(OutsideHypothesesError):
        argument(agent, beta=-HALF, episodes=300, bonus_constant=1)


def test_the_ceiling_after_a_zero_start_is_above_the_run_and_below_the_optimum():
    settings = {"beta": -HALF, "bonus_constant": 1, "episodes": 50_000}
    ceiling, optimum = stalls.zero_start_ceiling("rsq2", **settings)
    estimate = simulation.run(stalls.idle_mdp(2), "rsq2", stop_after=49_999, **settings).q_values[0, 0].max()
    assert 0 < math.expm1(-estimate / 2) * -2 < float(ceiling) < float(optimum)


def test_a_crowd_of_actions_holds_both_steps_at_the_cap():
    settings = {"beta": 1, "bonus_constant": Fraction(1, 2), "episodes": 210}
    errors, gammas, later_errors = map(float, stalls.crowded_errors("rsq2", actions=Ball(35), **settings))
    mdp = stalls.crowded_mdp(35)
    recording = simulation.run(mdp, "rsq2", record=True, **settings).recording
    excess = np.exp(recording.q_values.max(axis=3)) - np.exp(recording.optimal_q_values.max(axis=2))
    assert minimal_gap(mdp, 1).value > 0
    assert not recording.actions[:, 0].any()
    assert excess[:, :, 0] == pytest.approx(np.tile([errors / 210, later_errors / 209], (210, 1)))
    visits = np.arange(1, 210)
    bonuses = math.expm1(2) / 2 * np.sqrt(2 * math.log(2 * 35 * 2 * 210 * 10) / visits)
    weights = visits * (visits + 1)
    assert gammas / 2 < 2 * ((weights * bonuses).cumsum() / weights.cumsum()).sum() < gammas


def test_too_few_actions_show_nothing():
    with pytest.raises(OutsideHypothesesError):
        stalls.crowded_errors("rsq2", actions=Ball(20), beta=1, bonus_constant=HALF, episodes=210)
