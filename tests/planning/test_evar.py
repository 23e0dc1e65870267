from fractions import Fraction

import pytest
from hypothesis import given, settings, strategies as st

from rsverify.errors import InputError, LimitError
from rsverify.mdp import instances
from rsverify.mdp.strategies import mdps
from rsverify.planning import all_policies, solve_evar
from rsverify.planning.certified import evar_search, sweep
from tests.planning.specimens import discounted_distribution, lotteries, mp, number


def evar(chances, alpha):
    """By golden-section search, since one distribution's objective is concave in t = 1/b."""
    with mp.workdps(40):
        atoms = [(number(reward), number(chance)) for reward, chance in chances]

        def objective(t):
            return t * (mp.log(number(alpha)) - mp.log(sum(p * mp.exp(-r / t) for r, p in atoms)))

        low, high = mp.mpf(0), mp.mpf(10**4)
        for _ in range(85):
            left, right = high - (high - low) / mp.phi, low + (high - low) / mp.phi
            low, high = (left, high) if objective(left) < objective(right) else (low, right)
        return objective(high)


@settings(max_examples=30)
@given(
    mdps(max_states=2, max_actions=2, max_horizon=2, general=True),
    st.sampled_from(["1/20", "1/2", "9/10"]),
    st.sampled_from([(1, (0, 0)), (Fraction(2, 3), (3, -1)), (1, (-2, 1))]),
)
def test_the_bounds_enclose_the_best_of_all_policies(mdp, alpha, setting):
    discount, terminal = setting[0], setting[1][: len(mdp.states)]
    result = solve_evar(mdp, alpha, discount=discount, terminal=terminal)

    def atoms(policy):
        return tuple(sorted(discounted_distribution(mdp, policy, discount, terminal).items()))

    distributions = set(map(atoms, all_policies(mdp)))
    assert result.error_bound <= Fraction(1, 10**9)
    assert max(evar(chances, alpha) for chances in distributions) <= number(result.upper) + 1e-20
    assert evar(atoms(result.policy), alpha) >= number(result.lower) - 1e-12


def test_an_infinite_horizon_has_the_evar_of_its_closed_form():
    # Fair bits, halved at each step, add up to a uniform return on [0, 2].
    result = solve_evar(lotteries({0: "1/2", 1: "1/2"}), "1/5", discount="1/2", infinite=True)

    def objective(b):
        return (mp.log(mp.mpf(1) / 5) - mp.log(-mp.expm1(-2 * b) / (2 * b))) / b

    peak = objective(mp.findroot(lambda b: mp.diff(objective, b), 6))
    assert number(result.lower) <= peak <= number(result.upper)
    assert result.error_bound <= result.tolerance


def test_floats_leave_few_sweeps_to_balls(monkeypatch):
    mdp, lines, line = instances.riverswim(20), [], sweep.Sweeper.line
    monkeypatch.setattr(sweep.Sweeper, "line", lambda *given: lines.append(given) or line(*given))
    located, few = solve_evar(mdp, "0.9"), len(lines)
    monkeypatch.setattr(evar_search, "_locate", lambda *_: 1 / 0)
    alone = solve_evar(mdp, "0.9")
    assert 0 < 5 * few <= len(lines) - few
    assert max(located.lower, alone.lower) <= min(located.upper, alone.upper)


def test_wrong_floats_cost_only_time(monkeypatch):
    monkeypatch.setattr(evar_search.FloatSweeper, "value", lambda *_: 1e6)
    chances = {0: Fraction(1, 10), 1: Fraction(9, 10)}
    result = solve_evar(lotteries(chances), "1/2")
    assert number(result.lower) <= evar(chances.items(), "1/2") <= number(result.upper)
    assert result.error_bound <= result.tolerance


@pytest.mark.parametrize(
    ("unit", "tolerance"), [(1, "1e-25"), (10**400, "1e390"), (Fraction(1, 10**80), "1e-90")]
)
def test_balls_finish_what_floats_cannot_hold(unit, tolerance):
    result = solve_evar(lotteries({0: "1/10", unit: "9/10"}), "1/2", tolerance=tolerance)
    peak = evar([(0, "1/10"), (1, "9/10")], "1/2")
    assert number(result.lower / unit) - 1e-26 <= peak <= number(result.upper / unit) + 1e-26
    assert result.error_bound <= result.tolerance


@pytest.mark.parametrize(("alpha", "expected"), [(1, Fraction(1, 2)), ("1/2", 0), ("1e-9", 0)])
def test_a_coin_is_worth_its_mean_at_one_and_its_worst_case_from_a_half_down(alpha, expected):
    result = solve_evar(lotteries({0: "1/2", 1: "1/2"}), alpha)
    assert result.lower <= expected <= result.upper
    assert result.error_bound <= result.tolerance


def test_the_higher_of_two_peaks_is_found():
    risky = {0: Fraction(1, 100), 10: Fraction(99, 100)}
    peak = evar(risky.items(), "1/2")
    for margin, action in ((-1, 1), (1, 0)):
        sure = Fraction(mp.nstr(peak + margin * mp.mpf("1e-7"), 15))
        assert solve_evar(lotteries({sure: 1}, risky), "1/2").policy == ((action,),)


def test_an_mdp_past_the_limit_is_refused_before_the_search(monkeypatch):
    monkeypatch.setattr(evar_search, "search", lambda *_: pytest.fail("the search began"))
    with pytest.raises(LimitError, match="past the limit"):
        solve_evar(instances.riverswim(20_000, states=200), "1/2")


@pytest.mark.parametrize(("alpha", "tolerance"), [(0, 1), (5, 1), (1, 0)])
def test_bad_levels_and_tolerances_are_refused(alpha, tolerance):
    with pytest.raises(InputError, match="pass a"):
        solve_evar(lotteries({0: 1}), alpha, tolerance=tolerance)
