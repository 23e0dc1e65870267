import json
import math
from fractions import Fraction as F

import numpy as np
import pytest
from hypothesis import given
from scipy import sparse
from scipy.special import logsumexp

from rsverify.errors import LimitError, Notice
from rsverify.mdp import build_mdp, instances, load_mdp
from rsverify.mdp.strategies import betas, mdps
from rsverify.planning import solve
from rsverify.planning.floats import loops
from rsverify.planning.floats.solution import solve_float

pytestmark = pytest.mark.filterwarnings("error")
SIZES = [10.0**power for power in (-300, -40, -18, -16, -12, -6, -2, -1, 0, 1, 4)] + [0.5, 3, 40, 150, 700]
BETAS = [0, *SIZES, *(-size for size in SIZES)]


def certified_values(mdp, beta):
    return np.array([list(map(float, row)) for row in solve(mdp, beta).values])


def rare_outcome_mdp(seed, states=8):
    """Two traps that pay 0 and 1 spread the values over [0, H]; some outcomes are as rare as 1e-200."""
    generator = np.random.default_rng(seed)
    rows = [(state, action, state, 1, state) for state in (0, 1) for action in (0, 1)]
    for state in range(2, states):
        for action in (0, 1):
            exponents = [0, *generator.choice([0, 0, 3, 17, 100, 200], 2).tolist()]
            weights = [F(int(generator.integers(1, 9)), 10**exponent) for exponent in exponents]
            reward = F(int(generator.integers(101)), 100)
            targets = generator.choice(states, 3, replace=False)
            rows += [
                (state, action, to, w / sum(weights), reward) for to, w in zip(targets, weights, strict=True)
            ]
    return build_mdp(rows, horizon=20)


def arrays_of(mdp):
    transitions = np.zeros((len(mdp.states), len(mdp.actions), len(mdp.states)))
    rewards = np.zeros(transitions.shape[:2])
    for state, action in np.ndindex(rewards.shape):
        for probability, target, reward in mdp.outcomes(0, state, action):
            transitions[state, action, target], rewards[state, action] = probability, reward
    return transitions, rewards


def worst_error(mdp, beta):
    """Over the dense, the sparse and the by-outcome backups."""
    transitions, rewards = arrays_of(mdp)
    forms = [
        (transitions, rewards),
        (sparse.csr_array(transitions.reshape(-1, len(mdp.states))), rewards),
        (transitions, np.broadcast_to(rewards[:, :, None], transitions.shape)),
    ]
    wanted = certified_values(mdp, beta)
    return max(abs(solve_float(form, beta, layout="SAS", horizon=20).values - wanted).max() for form in forms)


@pytest.mark.parametrize("beta", BETAS)
def test_error_is_within_1e_13_at_horizon_20(beta):
    models = [
        instances.riverswim(20),
        instances.random_mdp(states=12, horizon=20),
        *map(rare_outcome_mdp, range(4)),
    ]
    assert max(worst_error(mdp, beta) for mdp in models) <= 1e-13


@pytest.mark.parametrize("beta", [0, "1e-9", "0.11", "-0.15", -1])
@pytest.mark.parametrize("count", [16, 1000])
def test_long_rows_keep_that_accuracy(beta, count):
    """Each state stays with chance 0.9 or jumps to any state, so the two kinds of state can be lumped."""
    transitions = (0.9 * np.eye(count) + 0.1 / count)[:, None]
    rewards = np.arange(count) % 2
    lumped = [(kind, 0, to, "0.95" if to == kind else "0.05", kind) for kind in (0, 1) for to in (0, 1)]
    wanted = certified_values(build_mdp(lumped, horizon=20), beta)[:, rewards]
    by_outcome = np.broadcast_to(rewards[:, None, None], transitions.shape)
    for form in (
        (transitions, rewards),
        (sparse.csr_array(transitions[:, 0]), rewards),
        (transitions, by_outcome),
    ):
        assert abs(solve_float(form, beta, layout="SAS", horizon=20).values - wanted).max() <= 1e-13


@given(mdps(general=True), betas(min_exponent=-300, zero=True))
def test_general_mdps_match_the_certified_solver(mdp, beta):
    solution, certified = solve_float(mdp, beta), solve(mdp, beta)
    tolerance = 1e-14 * max(1, *map(abs, mdp.reward_range))
    assert solution.value == pytest.approx(float(certified.value), abs=tolerance, rel=0)
    for (step, state), action in np.ndenumerate(solution.policy):
        best = pytest.approx(float(certified.values[step][state]), abs=tolerance, rel=0)
        assert solution.values[step, state] == best
        assert float(certified.q_values[step][state][action]) == best


@pytest.mark.parametrize("beta", [-200, -1, 0.2, 30])
@pytest.mark.parametrize("stickiness", [0, 0.99])
def test_skipping_actions_changes_nothing(monkeypatch, beta, stickiness):
    generator = np.random.default_rng(1)
    moves = generator.dirichlet(np.full(30, 0.05), (30, 6))
    transitions = (1 - stickiness) * moves + stickiness * np.eye(30)[:, None]
    rewards = generator.random((30, 6))
    counts, choose = [], loops.choose
    monkeypatch.setattr(loops, "choose", lambda *given: counts.append(len(given[0])) or choose(*given))
    solution = solve_float((transitions, rewards), beta, layout="SAS", horizon=150)
    values = np.zeros(30)
    for step in reversed(range(150)):
        with np.errstate(divide="ignore"):
            q_values = rewards + logsumexp(beta * values + np.log(transitions), axis=2) / beta
        values = q_values.max(axis=1)
        assert abs(solution.values[step] - values).max() < 1e-10
        assert abs(q_values[range(30), solution.policy[step]] - values).max() < 1e-10
    assert min(counts) < 0.8 * rewards.size


def test_underflow_does_not_flip_a_choice(cases):
    solution = solve_float(load_mdp(cases / "underflow-flips-choice.csv", horizon=3), -50)
    assert (solution.value, solution.policy.tolist()) == (51, [[1]] * 3)


def test_the_start_is_drawn_inside_the_exponential():
    solution = solve_float((np.eye(2)[:, None], [0, 1]), 2, layout="SAS", horizon=1, start=[0.5, 0.5])
    assert solution.value == pytest.approx(math.log((1 + math.e**2) / 2) / 2, abs=1e-15)


def test_rounded_rows_are_renormalised_and_the_callers_arrays_are_untouched():
    transitions = np.full((3, 1, 3), 0.333333)
    with pytest.warns(Notice, match="off by 1e-06"):
        solution = solve_float((transitions, [0, 0, 3]), "1e-30", layout="SAS", horizon=2)
    assert solution.value == pytest.approx(1, abs=1e-15)
    assert (transitions == 0.333333).all()


def test_results_say_that_they_are_not_certified():
    calls = []
    solution = solve_float(instances.risky_choice(), -1, progress=lambda *call: calls.append(call))
    document = json.loads(json.dumps(solution.to_json()))
    assert (document["certified"], document["value"], document["optimal_actions"][0][0]) == (
        False,
        "0.5",
        [0],
    )
    assert calls == [(1, 2), (2, 2)]


@pytest.mark.parametrize(
    ("mdp", "beta"),
    [
        (instances.risky_choice(), "1e400"),
        (instances.risky_choice(chance="1e-400"), 10**4),
        (build_mdp([(0, 0, 0, 1, "1e400")], horizon=1), 1),
        (build_mdp([(0, 0, 0, 1, "1e308")], horizon=3), 1),
    ],
)
def test_what_floats_cannot_hold_is_refused(mdp, beta):
    with pytest.raises(LimitError, match="certified solver"):
        solve_float(mdp, beta)


@pytest.mark.parametrize("states", [3, 61, 301])
def test_rows_read_four_at_a_time_are_summed_alike_so_the_first_tied_action_wins(states):
    generator = np.random.default_rng(2)
    moves, rewards = generator.dirichlet(np.ones(states), (states, 1)), generator.random((states, 1))
    tied = solve_float((moves.repeat(7, axis=1), rewards.repeat(7, axis=1)), -1, layout="SAS", horizon=4)
    weights = np.ones(states)
    for _ in range(4):
        weights = np.exp(-rewards[:, 0]) * (moves[:, 0] @ weights)
    assert not tied.policy.any()
    assert abs(tied.values[0] + np.log(weights)).max() < 1e-13
