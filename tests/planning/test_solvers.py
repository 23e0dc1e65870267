import json
import pickle
from collections import Counter
from fractions import Fraction

import pytest
import sympy
from flint import ctx
from hypothesis import given, settings, strategies as st

from rsverify import planning
from rsverify.arithmetic import precision
from rsverify.errors import InputError, LimitError
from rsverify.mdp import build_mdp, instances, load_mdp
from rsverify.mdp.strategies import betas, mdps, policies
from rsverify.planning import evaluate, solve
from rsverify.planning.certified import effort
from tests.planning.specimens import is_rounded, lotteries, mp, number

HALF = Fraction(1, 2)
small = mdps(max_states=2, max_actions=2, general=True)


def close(ball, expected, beta):
    scale = abs(expected) * mp.mpf("1e-28") + mp.mpf("1e-110") / (abs(number(beta)) or 1)
    return abs(mp.mpf(ball.decimal(30)) - expected) <= 10 * scale


@settings(max_examples=150)
@given(small, betas(zero=True))
def test_the_textbook_solver_the_certified_one_and_enumeration_agree(mdp, beta):
    solution, textbook = solve(mdp, beta, digits=30), planning.optimal_values(mdp, number(beta))
    assert close(solution.value, textbook.value, beta)
    assert close(solution.value, planning.enumerated_optimum(mdp, number(beta)), beta)
    for step in range(mdp.horizon):
        for state in range(len(mdp.states)):
            assert solution.values[step][state].is_settled(30)
            for action in mdp.available(step, state):
                assert close(
                    solution.q_values[step][state][action], textbook.q_values[step][state][action], beta
                )


def enumerated_distribution(mdp, policy, **origin):
    chances = Counter()
    for path in planning.all_trajectories(mdp, policy, **origin):
        chances[sum(path.rewards)] += path.probability
    return chances


@settings(max_examples=150)
@given(mdps(general=True), betas())
def test_optimal_actions_are_those_with_the_best_distribution(mdp, beta):
    solution = solve(mdp, beta)
    for state in range(len(mdp.states)):
        best = enumerated_distribution(mdp, solution.policy, state=state)
        for action in mdp.available(0, state):
            other = enumerated_distribution(mdp, solution.policy, state=state, action=action)
            assert (other == best) == (action in solution.optimal_actions[0][state])
            lead = sum(number(best[r] - other[r]) * mp.exp(number(beta * r)) for r in {*best, *other})
            assert lead * number(beta) > -abs(mp.mpf("1e-110") * (abs(beta) < 1e-9)) or other == best


@given(st.data(), small, betas(zero=True))
def test_evaluation_matches_enumeration(data, mdp, beta):
    policy = data.draw(policies(mdp))
    result, value = (
        evaluate(mdp, policy, beta, digits=30),
        planning.enumerated_value(mdp, policy, number(beta)),
    )
    assert close(result.value, value, beta)
    assert close(result.value, planning.policy_values(mdp, policy, number(beta)).value, beta)
    assert close(result.regret, planning.enumerated_optimum(mdp, number(beta)) - value, min(abs(beta), 1))
    assert result.regret >= 0
    assert planning.return_distribution(mdp, policy) == enumerated_distribution(mdp, policy)


@pytest.mark.filterwarnings("ignore::rsverify.errors.Notice")
def test_the_independent_values_of_the_small_cases_are_reproduced(cases, cli):
    assert_reproduces(cli, cases.parent, small_cases=True)


@pytest.mark.filterwarnings("ignore::rsverify.errors.Notice")
def test_the_independent_values_of_the_public_files_are_reproduced(public_data, cli):
    assert_reproduces(cli, public_data, small_cases=False)


def assert_reproduces(cli, folder, *, small_cases):
    lines = map(json.loads, (folder / "expected.jsonl").read_text().splitlines())
    lines = [line for line in lines if line["file"].startswith("cases/") == small_cases]
    assert lines
    for line in lines:
        given = [
            folder / line["file"],
            "--json",
            *(f"--{key}={line[key]}" for key in ("horizon", "beta", "start")),
        ]
        found = json.loads(cli("solve", *given, "--digits", 25).stdout)
        best = found["optimal_actions"][0][found["states"].index(line["start"])]
        assert Fraction(found["value"]) == Fraction(line["value"])
        assert [found["actions"][action] for action in best] == line["optimal_first_actions"]
        for reading in ("free", "reachable"):
            if f"{reading}_gap" in line:
                gaps = json.loads(cli("gaps", *given, "--digits", 12, "--trajectories", reading).stdout)
                assert Fraction(gaps["minimal_gap"]) == Fraction(line[f"{reading}_gap"])


@pytest.mark.parametrize("beta", ["-3", "0", "1/7"])
def test_dense_tables_agree_with_the_textbook(beta):
    mdp = instances.random_mdp(states=12, actions=2, horizon=4)
    assert is_rounded(solve(mdp, beta).value, planning.optimal_values(mdp, number(beta)).value)


@pytest.mark.parametrize("beta", ["1e-1000", "-1e-40", "1", "-1e4", "1e1000"])
def test_a_coin_has_its_closed_form_at_extreme_beta(beta):
    b = number(beta)
    expected = mp.log1p(mp.expm1(b) / 2) / b if b < 1e9 else 1 - mp.log(2) / b
    assert is_rounded(solve(lotteries({0: HALF, 1: HALF}), beta).value, expected)


def test_a_value_near_zero_keeps_its_relative_accuracy():
    assert solve(lotteries({-1: HALF, 1: HALF}), "1e-300").value.decimal() == "5e-301"


@pytest.mark.parametrize("beta", [0, 1, "-1e4"])
def test_certain_returns_are_exact(beta):
    assert solve(lotteries({"1/8": 1}, horizon=2), beta, digits=1).value.exact == Fraction(1, 4)


def test_long_means_are_exact_at_zero_on_a_boundary_and_in_ties(monkeypatch):
    monkeypatch.setattr(effort, "_MAX_EXACT_MEAN_BITS", 0)
    third = Fraction(1, 3)
    solution = solve(lotteries({-2: third, 1: 2 * third}, {0: 1}, horizon=3), 0)
    assert (solution.value.exact, solution.optimal_actions[0][0]) == (0, (0, 1))
    assert solve(lotteries({0: 2 * third, "3/4": third}), 0, digits=1).value.exact == Fraction(1, 4)


@pytest.mark.parametrize("sign", [1, -1])
def test_a_difference_of_exp_minus_a_billion_is_resolved(sign):
    top = sign * 10**5
    mdp = lotteries({top: HALF, 0: HALF}, {top: HALF, 1: HALF})
    beta = number(sign * 10**4)
    assert solve(mdp, sign * 10**4).optimal_actions == (((1,),),)
    regret = evaluate(mdp, [[0]], sign * 10**4).regret
    assert is_rounded(regret, mp.expm1(beta) * mp.exp(-beta * top) / beta)


def test_a_regret_on_a_rounding_boundary_is_exact():
    mdp = lotteries({0: HALF, 1: HALF}, {"1/4": HALF, "5/4": HALF})
    assert evaluate(mdp, [[0]], 1, digits=1).regret.exact == Fraction(1, 4)


def test_gambles_in_either_order_tie_before_a_future_too_large_to_list():
    def gamble(step, state, action, to, prize):
        return [(state, action, to, HALF, reward, step) for reward in (0, prize)]

    rows = gamble(0, 0, 0, 1, 1) + gamble(0, 0, 1, 2, 3) + gamble(1, 1, 0, 0, 3) + gamble(1, 2, 0, 0, 1)
    rows += [row for step in range(2, 60) for row in gamble(step, 0, 0, 0, Fraction(1, 2**step))]
    rows += [(state, 0, state, 1, 0) for state in range(3)]
    assert solve(build_mdp(rows), 1).optimal_actions[0][0] == (0, 1)


def test_the_start_is_drawn_inside_the_exponential():
    mdp = build_mdp([(0, 0, 0, 1, 0), (1, 0, 1, 1, 1)], horizon=1, start={0: HALF, 1: HALF})
    assert is_rounded(solve(mdp, 1).value, mp.log((1 + mp.e) / 2))


def test_gymnasium_models_have_their_known_values():
    pytest.importorskip("gymnasium")
    assert solve(load_mdp("gym:CliffWalking-v1", horizon=50), -1).value.exact == -13


def test_the_ambient_precision_is_honoured_and_left_alone():
    with precision(600):
        solution = solve(instances.riverswim(8), 1)
        assert ctx.prec == 600
    copy = pickle.loads(pickle.dumps(solution))
    assert copy.value.is_settled(150)
    assert copy.q_values[0][3][0].is_settled(150)


def test_the_textbook_solver_runs_on_symbols():
    beta = sympy.Symbol("beta", positive=True)
    value = planning.optimal_values(lotteries({0: HALF, 1: HALF}), beta).value
    assert sympy.simplify(value - sympy.log((1 + sympy.exp(beta)) / 2) / beta) == 0


def test_work_past_the_limits_is_refused():
    with pytest.raises(LimitError, match="--engine float"):
        solve(instances.riverswim(100_000, states=200), 1)
    with pytest.raises(LimitError, match="policies"):
        planning.all_policies(instances.riverswim(20))


@pytest.mark.parametrize(
    ("policy", "cause"),
    [([], "0 steps"), ([[0, 0]], "2 states"), ([[-1]], "position -1"), ([[0.5]], "position")],
)
def test_a_policy_that_does_not_fit_is_refused(policy, cause):
    with pytest.raises(InputError, match=cause):
        evaluate(lotteries({0: 1}), policy, 1)
