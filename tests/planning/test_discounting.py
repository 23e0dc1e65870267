import json
from fractions import Fraction

import pytest
from hypothesis import given, settings, strategies as st

from rsverify.errors import InputError, LimitError, Notice
from rsverify.mdp import build_mdp, instances
from rsverify.mdp.strategies import mdps, policies
from rsverify.planning import all_policies, evaluate, solve, solve_float
from tests.planning.specimens import discounted_distribution, entropic, is_rounded, lotteries, mp, number

HALF = Fraction(1, 2)
small = mdps(max_states=2, max_actions=2, general=True)
discounts = st.sampled_from([Fraction(9, 10), Fraction(1, 3), Fraction(1)])
terminals = st.sampled_from([(0, 0), (2, Fraction(-1, 3))])
RISKS = [Fraction(-3), Fraction(0), Fraction(1, 2)]


def close(ball, expected):
    return abs(mp.mpf(ball.decimal(20)) - expected) <= abs(expected) * 1e-19 + mp.mpf("1e-100")


@pytest.mark.parametrize("beta", RISKS)
@settings(max_examples=15)
@given(small, discounts, terminals)
def test_discounted_values_are_the_best_of_all_policies(beta, mdp, discount, terminal):
    terminal = terminal[: len(mdp.states)]
    solution = solve(mdp, beta, discount=discount, terminal=terminal)
    floats = solve_float(mdp, beta, discount=discount, terminal=terminal)
    everything = list(all_policies(mdp))

    def best(step=0, state=None):
        chances = (
            discounted_distribution(mdp, policy, discount, terminal, step, state) for policy in everything
        )
        distinct = {frozenset(each.items()) for each in chances}
        return max(entropic(dict(each), beta * discount**step) for each in distinct)

    assert close(solution.value, best())
    assert close(
        solution.value, entropic(discounted_distribution(mdp, solution.policy, discount, terminal), beta)
    )
    for step in range(mdp.horizon + 1):
        for state, value in enumerate(solution.values[step]):
            assert value.is_settled(20)
            assert close(value, best(step, state))
            assert floats.values[step, state] == pytest.approx(float(value), rel=1e-12, abs=1e-12)


@settings(max_examples=25)
@given(st.data(), small, st.sampled_from(RISKS), discounts, terminals)
def test_a_policy_is_evaluated_as_its_paths_say(data, mdp, beta, discount, terminal):
    policy, terminal = data.draw(policies(mdp)), terminal[: len(mdp.states)]
    result = evaluate(mdp, policy, beta, discount=discount, terminal=terminal)
    chances = discounted_distribution(mdp, policy, discount, terminal)
    best = max(entropic(discounted_distribution(mdp, p, discount, terminal), beta) for p in all_policies(mdp))
    assert result.distribution == chances
    assert close(result.value, entropic(chances, beta))
    assert close(result.regret, best - entropic(chances, beta))
    last, level = mdp.horizon - 1, Fraction(3, 10)
    for action in mdp.available(last, 0):
        other = discounted_distribution(mdp, [[action]] * mdp.horizon, discount, terminal, last, 0)
        assert close(result.q_values[last][0][action], entropic(other, beta * discount**last))
    # Rockafellar and Uryasev's form of CVaR, which sorts nothing.
    assert result.cvar(level) == max(
        x - sum(p * max(x - r, 0) for r, p in chances.items()) / level for x in chances
    )
    assert result.var(level) == min(
        x for x in chances if sum(p for r, p in chances.items() if r <= x) >= level
    )


def test_the_best_action_changes_with_the_step_as_risk_fades():
    # The coin beats a sure 2/5 once |beta| G**step is below 0.822.
    solution = solve(lotteries({"2/5": 1}, {0: HALF, 1: HALF}, horizon=5), -4, discount=HALF)
    assert solution.policy == ((0,), (0,), (0,), (1,), (1,))


def test_late_values_keep_their_digits():
    solution = solve(lotteries({-1: HALF, 1: HALF}, horizon=40), 1, discount="1/10")
    level = number(Fraction(1, 10**39))
    assert is_rounded(solution.values[39][0], mp.log(mp.cosh(level)) / level)


@pytest.mark.parametrize(("level", "var", "cvar"), [("1/4", 0, 0), ("0.26", 1, Fraction(1, 26)), (1, 2, 1)])
def test_var_and_cvar_split_an_atom(level, var, cvar):
    result = evaluate(lotteries({0: HALF, 1: HALF}, horizon=2), [[0], [0]], 0)
    assert (result.var(level), result.cvar(level)) == (var, cvar)


def test_levels_discount_and_terminal_reach_the_command(cli, cases, tmp_path):
    (tmp_path / "p.csv").write_text("state,action\n0,0\n")
    (tmp_path / "t.csv").write_text("state,reward\n0,4\n")
    given = ("evaluate", cases / "fair-coin.csv", "--horizon", 2, "--beta", 0, "--policy", tmp_path / "p.csv")
    given += ("--discount", "1/2", "--terminal", tmp_path / "t.csv", "--level", "3/4", "--level", "0.1")
    document = json.loads(cli(*given, "--json").stdout)
    assert (document["value"], document["discount"], document["terminal"]) == ("1.75", "0.5", ["4"])
    assert [(risk["var_exact"], risk["cvar_exact"]) for risk in document["tail_risks"]] == [
        ("2", "3/2"),
        ("1", "1"),
    ]
    assert "CVaR" in cli(*given).stdout


@pytest.mark.parametrize("engine", ["certified", "float"])
def test_a_uniform_start_averages_the_states(cli, engine):
    given = ("solve", "risky-choice", "--beta", 0, "--start", "uniform", "--engine", engine, "--json")
    assert float(json.loads(cli(*given).stdout)["value"]) == (0.5 + 1 + 2 + 0) / 4


TWO = build_mdp([("a", 0, "a", 1, 0), ("b", 0, "b", 1, 0)], horizon=1)


def terminal_of(tmp_path, text):
    (tmp_path / "t.csv").write_bytes(text.encode())
    return solve(TWO, 1, terminal=tmp_path / "t.csv").terminal


@pytest.mark.parametrize(
    "text",
    [
        "state,reward\na,1/2\nb,-3\n",
        "\ufeffSalvage\r\n\r\nValue;State\r\n-3;b\r\n0,5;a\r\n;\r\n",
        "s\tr\na\t.5\nb\t-3",
    ],
)
def test_terminal_rewards_read_the_same_however_they_were_saved(tmp_path, text):
    assert terminal_of(tmp_path, text) == (HALF, -3) == solve(TWO, 1, terminal={"b": -3, "a": 0.5}).terminal


def test_terminal_costs_and_missing_states_are_mentioned(tmp_path):
    with pytest.warns(Notice, match="negative rewards"), pytest.warns(Notice, match="gets 0: a"):
        assert terminal_of(tmp_path, "state,cost\nb,3\n") == (0, -3)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("state,reward\nc,1\n", "line 2: there is no state 'c'"),
        ("state,reward\na,1\na,2\n", "line 3: state a already has"),
        ("state,reward\na,much\n", "line 2, column reward"),
        ("state,reward,cost\na,1,2\n", "column cost"),
        ("1\n2\n", "no header"),
    ],
)
def test_bad_terminal_rewards_are_refused_by_cause(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        terminal_of(tmp_path, text)


def test_an_export_never_overwrites_the_terminal_rewards(cli, tmp_path):
    (path := tmp_path / "t.csv").write_text(text := "state,reward\n0,1\n")
    assert cli("solve", "riverswim", "--beta", 1, "--terminal", path, "--csv", path).exit_code == 2
    assert path.read_text() == text


@pytest.mark.parametrize(("horizon", "states", "cause"), [(100_000, 2, "bits"), (1000, 600, "transitions")])
def test_a_discounted_problem_past_the_limits_is_refused(horizon, states, cause):
    with pytest.raises(LimitError, match=cause):
        solve(instances.riverswim(horizon, states=states), 1, discount="0.9")
