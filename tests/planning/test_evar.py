from fractions import Fraction

import pytest
from hypothesis import given, settings, strategies as st

from rsverify.errors import InputError
from rsverify.mdp.strategies import mdps
from rsverify.planning import all_policies, return_distribution, solve_evar
from tests.planning.specimens import lotteries, mp, number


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
    mdps(max_states=2, max_actions=2, max_horizon=2, general=True), st.sampled_from(["1/20", "1/2", "9/10"])
)
def test_the_bounds_enclose_the_best_of_all_policies(mdp, alpha):
    result = solve_evar(mdp, alpha)
    distributions = {tuple(return_distribution(mdp, policy).items()) for policy in all_policies(mdp)}
    assert result.error_bound <= Fraction(1, 10**9)
    assert max(evar(chances, alpha) for chances in distributions) <= number(result.upper) + 1e-20
    assert evar(return_distribution(mdp, result.policy).items(), alpha) >= number(result.lower) - 1e-12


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


@pytest.mark.parametrize(("alpha", "tolerance"), [(0, 1), (5, 1), (1, 0)])
def test_bad_levels_and_tolerances_are_refused(alpha, tolerance):
    with pytest.raises(InputError, match="pass a"):
        solve_evar(lotteries({0: 1}), alpha, tolerance=tolerance)
