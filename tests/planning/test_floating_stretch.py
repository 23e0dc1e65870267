import numpy as np
import pytest
from scipy import sparse

from rsverify.errors import LimitError
from rsverify.mdp import build_mdp, mdp_from_arrays
from rsverify.planning.floats import loops
from rsverify.planning.floats.solution import solve_float
from tests.planning.test_floating import certified_values

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def stretched(monkeypatch):
    """Gains an item for each step taken within a stretch."""
    steps, advance = [], loops.advance
    monkeypatch.setattr(loops, "advance", lambda *given: steps.append(1) or advance(*given))
    return steps


def chain(states=9):
    """Rewards rise to the right, so the values drift apart. The ends are traps; actions are ragged."""
    rows = [(0, 0, 0, 1, 0), (states - 1, 0, states - 1, 1, 1)]
    for state in range(1, states - 1):
        for action, (left, right) in enumerate([("0.7", "0.3"), ("0.2", "0.8")]):
            reward = f"{state - action}/{states}"
            rows += [(state, action, state - 1, left, reward), (state, action, state + 1, right, reward)]
    return rows


def assert_certified(mdp, beta, tolerance=1e-13):
    assert abs(solve_float(mdp, beta).values - certified_values(mdp, beta)).max() <= tolerance


@pytest.mark.parametrize("beta", [0, "1e-320", "-1e-9", "0.02", -1, 50, -50, 160, -160])
def test_stretches_follow_one_another_over_a_long_horizon(stretched, beta):
    assert_certified(build_mdp(chain(), horizon=100), beta, 1e-12)  # The values reach 100.
    assert len(stretched) >= 96


@pytest.mark.parametrize("beta", [-50, "-1e-6", 0, "1e-6", 50])
@pytest.mark.parametrize("penalty", [-30, "-1e9", "-1e200"])
def test_an_action_whose_weights_leave_the_range_of_floats_costs_no_accuracy(stretched, beta, penalty):
    forbidden = [(state, "first", 0, 1, penalty) for state in range(9)]
    rows = [(state, f"move {action}", *rest) for state, action, *rest in chain()]
    assert_certified(build_mdp(forbidden + rows, horizon=20), beta)
    assert stretched


@pytest.mark.parametrize("beta", [-40, 40])
def test_a_rare_outcome_counts_although_its_exponential_overflows(stretched, beta):
    rows = [(0, 0, 0, 1, 0), (1, 0, 1, 1, 0), (1, 0, 0, "1e-299", 18 if beta > 0 else -18)]
    rows += [(2, 0, 2, 1, 1 if beta > 0 else -1), (3, 0, 0, 1, 0), (3, 0, 2, "1e-299", 0)]
    with pytest.warns(match="renormalised"):
        mdp = build_mdp(rows, horizon=40)
    assert_certified(mdp, beta)
    assert stretched


@pytest.mark.parametrize("beta", [0, "1e-9", "0.11", -1])
def test_one_long_row_among_short_ones_keeps_its_accuracy(stretched, beta):
    """State 0 jumps to any other, and those return to it or stay, so they can be lumped."""
    count = 20_000
    others = np.arange(1, count + 1)
    entries = np.concatenate([0 * others, others, others]), np.concatenate([others, 0 * others, others])
    transitions = sparse.csr_array((np.repeat([1 / count, 0.25, 0.75], count), entries))
    kinds = np.arange(count + 1).clip(max=1)
    lumped = build_mdp([(0, 0, 1, 1, 0), (1, 0, 0, "0.25", 1), (1, 0, 1, "0.75", 1)], horizon=20)
    solution = solve_float((transitions, kinds), beta, layout="SAS", horizon=20)
    assert abs(solution.values - certified_values(lumped, beta)[:, kinds]).max() <= 1e-14
    assert stretched


@pytest.mark.parametrize("beta", [-50, "1e-3", 50])
def test_stored_zeros_and_missing_actions_are_ignored(stretched, beta):
    stay = sparse.csr_array(([1.0, 0, 0, 1], [0, 1, 0, 1], [0, 2, 4]))
    missing = sparse.csr_array(np.full((2, 2), np.nan))
    arrays = [missing, stay, missing], [[-np.inf, 0, -np.inf], [-np.inf, 1, -np.inf]]
    values = solve_float(arrays, beta, layout="ASS", horizon=60).values
    assert abs(values - np.outer(range(60, -1, -1), [0, 1])).max() <= 1e-13
    assert stretched


@pytest.mark.parametrize("beta", [-30, 0, 2])
def test_the_policy_is_the_dense_solvers_and_takes_the_first_of_tied_actions(stretched, beta):
    generator = np.random.default_rng(2)
    transitions = np.zeros((25, 3, 25))
    for pair in np.ndindex(25, 3):
        transitions[pair][generator.choice(25, 3, replace=False)] = generator.dirichlet(np.ones(3))
    transitions, rewards = np.tile(transitions, (1, 2, 1)), np.tile(generator.random((25, 3)), 2)
    dense = solve_float((transitions, rewards), beta, layout="SAS", horizon=50)
    assert not stretched
    calls = []
    arrays = sparse.csr_array(transitions.reshape(-1, 25)), rewards
    solution = solve_float(arrays, beta, layout="SAS", horizon=50, progress=lambda *call: calls.append(call))
    assert stretched
    assert (solution.policy == dense.policy).all()
    assert solution.policy.max() == 2
    assert calls == [(done, 50) for done in range(1, 51)]


def test_whole_numbers_stay_whole_at_beta_0(stretched):
    mdp = mdp_from_arrays(np.eye(3)[[1, 2, 0], None], [1, 3, 7], layout="SAS", horizon=30)
    assert solve_float(mdp, 0).values[0].tolist() == [110] * 3
    assert stretched


@pytest.mark.parametrize(
    ("rows", "beta"),
    [
        ([(0, 0, 0, 1, "1e289")], 1),
        ([(0, 0, 0, 1, 0), (1, 0, 1, 1, 1), (2, 0, 0, "0." + "9" * 400, 0), (2, 0, 1, "1e-400", 0)], 50),
    ],
)
def test_what_floats_cannot_hold_is_refused_late_in_a_long_horizon(rows, beta):
    with pytest.raises(LimitError, match="certified solver"):
        solve_float(build_mdp(rows, horizon=30), beta)
