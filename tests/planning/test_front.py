from fractions import Fraction
from itertools import pairwise

import pytest
from hypothesis import given, settings

from rsverify.errors import InputError
from rsverify.mdp import build_mdp, instances, load_mdp
from rsverify.mdp.strategies import mdps
from rsverify.planning import evaluate, front
from rsverify.planning.front import envelope
from tests.planning.specimens import crossing_at, lotteries, mp, number


def encloses(stretch, point):
    return number(stretch.low) <= point <= number(stretch.high) and stretch.high - stretch.low < 1e-10


def assert_agrees_with_solves(result, grid):
    parts = sorted((part.low, part.high) for part in (*result.intervals, *result.switches, *result.undecided))
    assert (parts[0][0], parts[-1][1]) == (result.low, result.high)
    assert all(left[1] == right[0] for left, right in pairwise(parts))
    for interval in result.intervals:
        for beta in (interval.low, interval.high, *(b for b in grid if interval.low < b < interval.high)):
            assert evaluate(result.mdp, interval.policy, beta, digits=3).regret.exact == 0
    for switch in result.switches:
        assert switch.changes


@pytest.mark.parametrize(
    "chance", [Fraction(1, 4), Fraction(1, 2), Fraction(9, 10), Fraction(1, 2) + Fraction(1, 10**30)]
)
@pytest.mark.parametrize("horizon", [1, 5])
def test_a_sure_reward_against_a_coin_switches_at_the_closed_form(chance, horizon):
    result = front(lotteries({"1/2": 1}, {0: 1 - chance, 1: chance}, horizon=horizon), "-1e4", "1e4")
    [switch] = result.switches
    assert encloses(switch, 2 * mp.log(number((1 - chance) / chance)))
    assert switch.changes == tuple((step, 0, 0, 1) for step in range(horizon))
    assert not result.undecided


@pytest.mark.parametrize("apart", [Fraction(1, 10**6), Fraction(1, 10**20)])
def test_two_close_switches_are_both_found(apart):
    result = front(crossing_at(2, 2 + 2 * apart), "1/10", 3)
    first, second = result.switches
    assert encloses(first, mp.log(2))
    assert encloses(second, mp.log(number(2 + 2 * apart)))
    assert_agrees_with_solves(result, [])


def test_a_touch_is_named_as_undecided_and_a_triple_root_is_a_switch():
    result = front(crossing_at(2, 2), -1, 1)
    [stretch] = result.undecided
    assert encloses(stretch, mp.log(2))
    assert not result.switches
    [switch] = front(crossing_at(2, 2, 2), "1/10", 1).switches
    assert encloses(switch, mp.log(2))


def test_a_switch_that_the_best_policy_never_reaches_is_not_reported():
    rows = [(0, 0, 1, 1, 0), (0, 1, 0, 1, 5), (1, 0, 1, 1, "1/2"), (1, 1, 1, "1/4", 1), (1, 1, 1, "3/4", 0)]
    result = front(build_mdp(rows, horizon=2), -9, 9)
    assert [(interval.low, interval.high) for interval in result.intervals] == [(-9, 9)]


@settings(max_examples=60)
@given(mdps(general=True, min_actions=2))
def test_the_front_agrees_with_certified_solves(mdp):
    result = front(mdp, -20, 20)
    assert not result.undecided
    assert_agrees_with_solves(result, [Fraction(k, 3) ** 3 for k in range(-8, 9)])


def test_the_front_of_a_public_model_agrees_with_a_dense_grid(public_data):
    result = front(load_mdp(public_data / "dra-q-la" / "machine.csv", horizon=20), -2, 2)
    assert len(result.switches) > 10
    assert not result.undecided
    assert_agrees_with_solves(result, [Fraction(k, 100) for k in range(-200, 201)])


def test_a_search_past_its_limit_names_the_stretch(monkeypatch):
    monkeypatch.setattr(envelope, "MAX_WORK", 100)
    result = front(crossing_at(2), -1, 1)
    assert [(part.low, part.high, "limit" in part.reason) for part in result.undecided] == [(-1, 1, True)]


def test_the_work_grows_with_the_horizon_as_the_manual_says(monkeypatch):
    work, spend = [], envelope.Envelope._spend
    monkeypatch.setattr(envelope.Envelope, "_spend", lambda self, n: work.append(n) or spend(self, n))
    front(instances.riverswim(8), -5, 5)
    short = sum(work)
    front(instances.riverswim(16), -5, 5)
    assert sum(work) - short < 12 * short


def test_a_search_forecast_to_pass_its_limit_stops_well_before_it(monkeypatch):
    work, spend = [], envelope.Envelope._spend
    monkeypatch.setattr(envelope.Envelope, "_spend", lambda self, n: work.append(n) or spend(self, n))
    [stretch] = front(instances.riverswim(3000), 0, 5).undecided
    assert "would pass its limit" in stretch.reason
    assert sum(work) < envelope.MAX_WORK / 50


def test_a_backward_range_is_refused():
    with pytest.raises(InputError, match="lower end first"):
        front(crossing_at(2), 1, -1)
