import json
from dataclasses import replace
from fractions import Fraction

import pytest
from hypothesis import given, settings, strategies as st

from rsverify.errors import InputError, LimitError
from rsverify.mdp import build_mdp, instances, load_mdp
from rsverify.mdp.strategies import mdps, policies
from rsverify.planning import evaluate_infinite, load_policy, save_policy, solve_infinite
from tests.planning.specimens import is_rounded, lotteries, mp, number

HALF, THIRD = Fraction(1, 2), Fraction(1, 3)
COIN = {0: HALF, 1: HALF}
stationary = mdps(max_actions=2, general=True).map(
    lambda mdp: replace(mdp, tables=mdp.tables[:1] * mdp.horizon)
)


def long_run(mdp, beta, discount, policy=None, steps=60):
    """The values at step 0 of a horizon so long that the rest is negligible, by the textbook's recursion."""
    values = [mp.mpf(0)] * len(mdp.states)
    for step in reversed(range(steps)):
        level, later = number(beta * discount**step), [number(discount) * value for value in values]

        def q_value(row, level=level, later=later):
            if not level:
                return sum(number(p) * (number(reward) + later[to]) for p, to, reward in row)
            return (
                mp.log(sum(number(p) * mp.exp(level * (number(r) + later[to])) for p, to, r in row)) / level
            )

        values = [
            q_value(rows[policy[min(step, len(policy) - 1)][state]])
            if policy
            else max(map(q_value, filter(None, rows)))
            for state, rows in enumerate(mdp.tables[0])
        ]
    return values


def close(ball, expected):
    return ball.is_settled(12) and abs(mp.mpf(ball.decimal(12)) - expected) <= abs(expected) * 1e-11 + 1e-26


@settings(max_examples=20)
@given(st.data(), stationary, st.sampled_from([-30, -1, 0, HALF, 30]))
def test_values_and_losses_agree_with_a_long_horizon(data, mdp, beta):
    solution, best = solve_infinite(mdp, beta, discount=THIRD, digits=12), long_run(mdp, beta, THIRD)
    assert all(map(close, solution.values[0], best))
    for optimal, own in zip(best, long_run(mdp, beta, THIRD, solution.policy), strict=True):
        assert optimal - own <= number(solution.error_bound) + 1e-26
    policy = data.draw(policies(mdp))
    result = evaluate_infinite(load_mdp(mdp, start=mdp.states[0]), policy, beta, discount=THIRD, digits=12)
    own = long_run(mdp, beta, THIRD, policy)
    assert all(map(close, result.values[0], own))
    assert best[0] - own[0] <= number(result.error_bound) + 1e-26
    assert close(result.regret, best[0] - own[0]) if result.regret is not None else best[0] - own[0] < 1e-20


@pytest.mark.parametrize("beta", ["-1e6", "-1", "1e-30", "7"])
def test_fair_bits_halved_at_each_step_are_a_uniform_return(beta):
    b, solution = number(beta), solve_infinite(lotteries(COIN), beta, discount=HALF, digits=50)
    assert is_rounded(solution.value, mp.log(mp.expm1(2 * b) / (2 * b)) / b, 50)
    assert solution.error_bound == 0


def test_the_policy_turns_risk_neutral_and_is_proved_optimal():
    mdp = lotteries({"2/5": 1}, COIN)
    solution = solve_infinite(mdp, -4, discount=HALF)
    assert solution.policy == ((0,), (0,), (0,), (1,))
    assert (solution.optimal_actions, solution.error_bound) == ((((0,),),) * 3 + (((1,),),), 0)
    assert evaluate_infinite(mdp, solution.policy, -4, discount=HALF).regret.exact == 0
    late = evaluate_infinite(mdp, [[0], [0], [0], [0], [1]], -4, discount=HALF)
    loss = mp.log((1 + mp.exp(-mp.mpf(1) / 2)) / 2) / -4 - mp.mpf(1) / 20
    assert is_rounded(late.regret, loss)
    assert mp.almosteq(
        mp.mpf(late.exponential_regret.decimal()),
        mp.exp(-4 * mp.mpf(late.value.decimal())) * mp.expm1(-4 * loss) / -4,
        1e-18,
    )


@pytest.mark.parametrize(
    ("beta", "rival"), [(-1, {0: HALF, "1/4": HALF}), (0, {0: 1}), (1, {-1: HALF, 0: HALF})]
)
def test_a_certain_return_on_a_rounding_boundary_is_exact(beta, rival):
    assert solve_infinite(lotteries(rival, {"1/8": 1}), beta, discount=HALF, digits=1).value.exact == HALF / 2


def test_an_early_gamble_makes_a_return_uncertain_though_the_last_row_came_before_it():
    result = evaluate_infinite(lotteries({1: 1}, COIN), [[0], [1], [0]], -2, discount=HALF)
    assert is_rounded(result.value, mp.mpf(3) / 2 + mp.log((1 + mp.exp(-1)) / 2) / -2)


def test_a_tiny_value_gets_a_longer_sweep():
    # Waiting for nothing is best until step 51, so the value is far below the risk-neutral one.
    mdp = lotteries({0: 1}, {-1: HALF, 2: HALF})
    value = solve_infinite(mdp, -(2**50), discount=HALF).value
    assert is_rounded(value, long_run(mdp, -(2**50), HALF, steps=160)[0])


def test_a_tie_that_is_not_decided_leaves_a_bound_on_the_regret():
    rows = [(0, 0, 1, 1, 0), (0, 1, 2, 1, 0), *((s, 0, s, HALF, reward) for s in (1, 2) for reward in (0, 1))]
    mdp = build_mdp(rows, horizon=1)
    assert solve_infinite(mdp, 1, discount=HALF).optimal_actions[0][0] == (0, 1)
    result = evaluate_infinite(mdp, [[1, 0, 0]], 1, discount=HALF)
    assert result.regret is None
    assert 0 < result.error_bound < 1e-40


@pytest.mark.filterwarnings("ignore::rsverify.errors.Notice")
@pytest.mark.parametrize(
    ("name", "discount"),
    [
        ("craam2/machine_replacement_mdp", "0.9"),
        ("craam2/riverswim_mdp", "0.98"),
        ("dra-q-la/inventory1", "0.9"),
        ("dra-q-la/machine", "0.9"),
        ("dra-q-la/ruin", "0.95"),
    ],
)
def test_risk_neutral_values_of_the_public_files_solve_the_linear_equations(public_data, cli, name, discount):
    assert_solves_the_linear_equations(cli, public_data / f"{name}.csv", discount)


def test_risk_neutral_values_of_riverswim_solve_the_linear_equations(cases, cli):
    assert_solves_the_linear_equations(cli, cases / "riverswim-unit.csv", "0.95")


@pytest.mark.parametrize(("model", "value"), [(0, 2), (1, 0)])
def test_each_model_of_a_public_file_has_its_closed_form(public_data, cli, model, value):
    given = ("solve", public_data / "craam2" / "small_oneaction.csv", "--model", model, "--discount", "0.9")
    assert json.loads(cli(*given, "--beta", 0, "--json").stdout)["values"] == [[str(value), str(2 - value)]]


def assert_solves_the_linear_equations(cli, path, discount):
    given = ("solve", path, "--discount", discount, "--start", "uniform", "--json", "--beta")
    found, table = json.loads(cli(*given, 0).stdout), load_mdp(path, horizon=1).tables[0]
    factor, system, rewards = number(discount), mp.eye(len(table)), mp.zeros(len(table), 1)
    for state, action in enumerate(*found["policy"]):
        for p, to, reward in table[state][action]:
            system[state, to] -= factor * number(p)
            rewards[state] += number(p * reward)
    values = list(mp.chop(mp.lu_solve(system, rewards), 1e-90))
    for rows, value in zip(table, values, strict=True):
        q_values = (
            sum(number(p) * (number(r) + factor * values[to]) for p, to, r in row) for row in rows if row
        )
        assert max(q_values) <= value + mp.mpf("1e-90")
    expected = [mp.mpf(mp.nstr(value, 20)) for value in (*values, sum(values) / len(values))]
    assert list(map(mp.mpf, [*found["values"][0], found["value"]])) == expected
    assert (found["horizon"], found["error_bound"]) == (None, "0")


@pytest.mark.parametrize("how", [("--beta", -20), ("--evar", "0.7", "--tolerance", "1e-4")])
def test_an_exported_policy_holds_for_ever(cli, cases, tmp_path, how):
    source, path = (cases / "riverswim-unit.csv", "--discount", "0.8"), tmp_path / "p.csv"
    solved = json.loads(cli("solve", *source, *how, "--csv", path, "--json").stdout)
    given = ("evaluate", *source, "--beta", solved["beta"], "--policy", path)
    document = json.loads(cli(*given, "--json").stdout)
    assert document["policy"] == solved["policy"]
    assert float(document["error_bound"]) < 1e-4
    assert "from step" in cli("solve", *source, *how).stdout
    assert "horizon infinite" in cli(*given, "--all").stdout
    assert "finite --horizon" in cli(*given, "--level", "0.1").stderr


def test_a_policy_file_needs_rows_for_the_late_steps(tmp_path):
    mdp, path = lotteries({1: 1}, COIN), tmp_path / "p.csv"
    save_policy(path, mdp, [[1], [0]], infinite=True)
    assert load_policy(path, mdp, infinite=True) == ((1,), (0,))
    save_policy(path, mdp, [[1]])
    with pytest.raises(InputError, match="empty step"):
        load_policy(path, mdp, infinite=True)


def test_a_source_keeps_its_own_horizon_unless_told(cli):
    given = ("solve", "riverswim", "--beta", 0, "--discount", "0.9", "--json")
    result = cli(*given)
    assert json.loads(result.stdout)["horizon"] == 20
    assert "--horizon inf" in result.stderr
    assert json.loads(cli(*given, "--horizon", "inf").stdout)["horizon"] is None


def test_an_environment_can_run_past_its_time_limit(cli):
    pytest.importorskip("gymnasium")
    given = ("solve", "gym:FrozenLake-v1:is_slippery=false", "--horizon", "inf", "--discount", "1/2")
    result = cli(*given, "--beta", -1, "--json")
    assert (json.loads(result.stdout)["value"], result.stderr) == ("0.03125", "")


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("solve riverswim --horizon inf", "discount below 1"),
        ("solve riverswim --horizon inf --discount 1", "discount below 1"),
        ("solve riverswim --horizon inf --discount 0.9 --terminal t.csv", "no final state"),
        ("solve riverswim --horizon inf --discount 0.9 --engine float", "--horizon 350"),
        ("solve riverswim --horizon inf --discount 0.999999", "past the limit"),
        ("solve normalisation-example --horizon inf --discount 0.9", "all alike"),
        ("solve riverswim --discount 0", "above 0"),
        ("solve riverswim --discount 90", "at most 1"),
        ("solve riverswim --discount=", "not a finite number"),
        ("solve riverswim --terminal no-such.csv", "no such file"),
        ("solve riverswim --horizon soon", "not a valid integer"),
        ("gaps riverswim --horizon inf", "only solve and evaluate"),
        ("gaps riverswim --discount 0.9", "No such option"),
    ],
)
def test_what_cannot_be_combined_is_refused(cli, command, cause):
    result = cli(*command.split(), "--beta", 1)
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr


def test_too_many_states_are_refused_before_any_elimination():
    with pytest.raises(LimitError, match="exact risk-neutral values"):
        solve_infinite(instances.riverswim(1, states=2000), 1, discount="0.9")
