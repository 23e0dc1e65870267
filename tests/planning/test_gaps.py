import itertools
from fractions import Fraction

import pytest
from hypothesis import given, strategies as st

from rsverify import planning
from rsverify.errors import UndecidedError
from rsverify.mdp import build_mdp, instances
from rsverify.mdp.strategies import betas, mdps
from rsverify.planning import gaps, minimal_gap
from tests.planning.specimens import is_rounded, lotteries, mp, number


@pytest.mark.parametrize("beta", [mp.mpf(2), mp.mpf(-2)])
def test_the_formulas_are_the_papers(beta):
    high, low, earlier = mp.mpf(3), mp.mpf(1), mp.mpf("0.5")
    plain = mp.exp(beta * earlier) * (mp.exp(beta * high) - mp.exp(beta * low))
    psi = 1 / beta if beta > 0 else mp.exp(-4 * beta) / beta
    given = {"reward_so_far": earlier, "beta": beta}
    assert mp.almosteq(planning.normaliser(beta, 4), psi)
    assert mp.almosteq(planning.cascaded_gap(high, low, horizon=4, **given), psi * plain)
    assert mp.almosteq(planning.sign_normalised_gap(high, low, **given), abs(plain))
    for gap in (planning.semi_normalised_gap, planning.policy_gap, planning.optimism_gap):
        assert mp.almosteq(gap(high, low, **given), plain / beta)
    assert mp.almosteq(
        planning.exponential_regret(high, low, beta=beta), plain / beta / mp.exp(beta * earlier)
    )


def prefixes(mdp, step, reading):
    """Every (state, reward so far) at `step`, by brute force."""
    if reading == "free":
        paid = [{to.reward for rows in table for row in rows for to in row} for table in mdp.tables[:step]]
        return set(itertools.product(range(len(mdp.states)), map(sum, itertools.product(*paid))))
    reached = {(state, 0) for state, _ in mdp.start}
    for table in mdp.tables[:step]:
        reached = {
            (to.next_state, total + to.reward) for s, total in reached for row in table[s] for to in row
        }
    return reached


@given(mdps(), betas(min_exponent=-9, max_exponent=1), st.sampled_from(["free", "reachable"]))
def test_the_minimal_gap_is_the_least_over_all_prefixes(mdp, beta, reading):
    b, found = number(beta), {}
    table, psi = planning.optimal_values(mdp, b), (1 if b > 0 else mp.exp(-b * mdp.horizon)) / b
    for step in range(mdp.horizon):
        for state, total in prefixes(mdp, step, reading):
            for action, q in enumerate(table.q_values[step][state]):
                if (value := table.values[step][state]) - q > 1e-90:
                    found[step, state, action, total] = (
                        psi * mp.exp(b * total) * (mp.exp(b * value) - mp.exp(b * q))
                    )
    result = minimal_gap(mdp, beta, trajectories=reading, list_all=True)
    assert {(gap.step, gap.state, gap.action) for gap in result.gaps} == {place[:3] for place in found}
    if not found:
        assert (result.value, result.attained) == (None, None)
        return
    least, at = min(found.values()), result.attained
    assert is_rounded(result.value, least)
    assert (at.step, at.state, at.action, at.reward_so_far) == min(
        p for p in found if found[p] / least - 1 < 1e-70
    )


def test_the_two_readings_differ():
    rows = [
        (s, a, 0, 1, reward, step) for s in (0, 1) for a in (0, 1) for step, reward in enumerate((1 - s, a))
    ]
    assert is_rounded(minimal_gap(build_mdp(rows), 1).value, mp.e - 1)
    assert is_rounded(minimal_gap(build_mdp(rows), 1, trajectories="reachable").value, mp.e * (mp.e - 1))


def test_at_beta_zero_it_is_the_neutral_gap():
    assert minimal_gap(instances.risky_choice(safe="1/3"), 0).value.exact == Fraction(1, 6)


def test_a_gap_far_below_the_precision_of_the_values_is_right():
    mdp = lotteries({10**5: "1/2", 0: "1/2"}, {10**5: "1/2", 1: "1/2"})
    assert is_rounded(minimal_gap(mdp, 10**4).value, mp.expm1(10**4) / 20_000)


def test_the_value_survives_when_places_cannot_be_ordered(monkeypatch):
    def give_up(*_):
        raise UndecidedError

    monkeypatch.setattr(gaps, "_least", give_up)
    result = minimal_gap(lotteries({0: 1}, {1: 1}, horizon=3), 1)
    assert not result.is_place_certain
    assert is_rounded(result.value, mp.e - 1)
    assert result.attained.step == 2
