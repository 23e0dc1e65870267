import math
from fractions import Fraction as F

import numpy as np
import pytest

from rsverify.errors import InputError, LimitError, Notice
from rsverify.mdp import build_mdp, limits, load_mdp

pytestmark = pytest.mark.filterwarnings("error")
LOOP = (0, 0, 0, 1, 0)


def test_rewards_of_one_next_state_stay_apart_and_equal_outcomes_merge():
    rows = [(0, 0, 0, "1/4", 5), (0, 0, 0, "1/2", -1), (0, 0, 0, 0.25, "5.0"), (0, 0, 0, 0, 9)]
    assert build_mdp(rows, horizon=1).outcomes(0, 0, 0) == ((F(1, 2), 0, -1), (F(1, 2), 0, 5))


@pytest.mark.parametrize(
    ("labels", "order"),
    [
        ([10, "9", -1, "2.0", "0.5", "1e+05"], ("-1", "0.5", "2", "9", "10", "100000")),
        (["worn", "new", "3"], ("worn", "new", "3")),
        ([2, "end", 1], ("1", "2", "end")),
        (["10", "01", "00"], ("00", "01", "10")),
    ],
)
def test_order_of_labels(labels, order):
    assert build_mdp([(label, 0, label, 1, 0) for label in labels], horizon=1).states == order


def test_rows_near_one_are_renormalised_exactly_with_one_notice():
    rows = [(0, action, 0, "0.333333", reward) for action in range(2) for reward in range(3)]
    with pytest.warns(Notice, match="2 of 2 .* off by 1e-6") as notices:
        mdp = build_mdp(rows, horizon=1)
    assert len(notices) == 1
    assert {outcome.probability for outcome in mdp.outcomes(0, 0, 1)} == {F(1, 3)}


def test_a_long_row_of_arbitrary_floats_keeps_short_fractions():
    weights = np.random.default_rng(0).dirichlet(np.ones(600))
    with pytest.warns(Notice, match="renormalised"):
        mdp = build_mdp([(0, 0, 0, weight, n) for n, weight in enumerate(weights)], horizon=1)
    read = [outcome.probability for outcome in mdp.outcomes(0, 0, 0)]
    assert sum(read) == 1
    assert max(p.denominator for p in read) < 10**30
    assert list(map(float, read)) == pytest.approx(weights / math.fsum(weights), rel=1e-15, abs=0)


def test_a_state_with_no_rows_is_absorbing():
    with pytest.warns(Notice, match="absorbing with reward 0: 7$"):
        mdp = build_mdp([(3, 1, 7, 1, 2)], horizon=2)
    assert mdp.outcomes(1, 1, 0) == ((1, 1, 0),)


def test_rows_of_a_step_override_those_of_every_step_and_equal_steps_share_a_table():
    mdp = build_mdp([LOOP, (0, 0, 0, 1, 7, 1), (*LOOP, 2)], horizon=4)
    assert [mdp.outcomes(step, 0, 0)[0].reward for step in range(4)] == [0, 7, 0, 0]
    assert len(mdp.distinct_tables) == 2


@pytest.mark.parametrize(
    "start", [{"a": "1/4", "b": 0.75}, "b=3/4, a=0.25", [0.25, 0.75], np.array([0.25, 0.75])]
)
def test_start_distributions(start):
    mdp = build_mdp([("a", 0, "a", 1, 0), ("b", 0, "b", 1, 0)], horizon=1, start=start)
    assert mdp.start == ((0, F(1, 4)), (1, F(3, 4)))


def test_a_shorter_horizon_keeps_the_first_steps_and_says_so(cases):
    with pytest.warns(Notice, match="only the first 2"):
        short = load_mdp(cases / "clip-trap.csv", horizon=2)
    assert short.tables == load_mdp(cases / "clip-trap.csv").tables[:2]


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ([], {}, "no transitions"),
        ([(0, 0, 0)], {}, "is not \\(state, action"),
        ([(4, 2, 4, 1.8, 0)], {}, "state 4, action 2: the probabilities sum to 1.8,"),
        ([(0, 0, 0, "0.99998", 0)], {}, "sum to 0.99998.*rounded"),
        ([(0, 0, 0, "1e900", 0)], {}, "sum to 1e\\+900"),
        ([(0, 0, 0, 0, 0)], {}, "sum to 0,"),
        ([LOOP, LOOP], {}, "rows repeated"),
        ([(0, 0, 0, 1.5, 0), (0, 0, 0, -0.5, 0)], {}, "-0.5 is negative"),
        ([(0, 0, 0, 1, float("nan"))], {}, "state 0, action 0: a reward is nan"),
        ([(None, 0, 0, 1, 0)], {}, "cannot name a state"),
        ([("\x1b[2J", 0, 0, 1, 0)], {}, "cannot name a state"),
        ([LOOP], {"horizon": None}, "needs a horizon"),
        ([LOOP], {"horizon": 0}, "at least 1"),
        ([LOOP], {"horizon": 1.5}, "whole number"),
        ([LOOP], {"start": 5}, "no state '5'; the states are 0"),
        ([LOOP], {"start": {0: "1/2"}}, "the start: .* sum to 0.5"),
        ([LOOP], {"start": "0=1,0=1"}, "listed twice"),
        ([LOOP], {"start": [0.5, 0.5]}, "2 probabilities"),
        ([LOOP], {"states": [1]}, "no state '0'"),
        ([(*LOOP, 1)], {}, "steps count from 0"),
        ([(*LOOP, 0), (*LOOP, 2)], {}, "step 1 has no rows"),
        ([(*LOOP, -1)], {}, "at least 0"),
        ([(*LOOP, 0)], {"horizon": 2}, "defines only 1 steps"),
    ],
)
def test_refusals_name_the_cause(rows, options, message):
    with pytest.raises(InputError, match=message):
        build_mdp(rows, **{"horizon": 1} | options)


@pytest.mark.parametrize(
    ("rows", "horizon", "limit"),
    [
        ([LOOP], 10**9, "100,000"),
        ([(*LOOP, 10**9)], None, "99,999"),
        ([(0, 0, 0, 1, "1e999999999")], 1, "exponents"),
        ([(0, 0, 0, 1, "1" * 5000)], 1, "digits"),
        ([(0, 0, 0, 1, 10**5000)], 1, "digits"),
        ([(0, 0, 0, F(1, 10**900 + n), n) for n in range(99)], 1, "common denominator"),
        ([("x" * 1001, 0, 0, 1, 0)], 1, "characters"),
        ([(n, n, n, 1, 0) for n in range(5000)], 1, "solve_float"),
    ],
)
def test_limits_are_named(rows, horizon, limit):
    with pytest.raises(LimitError, match=limit):
        build_mdp(rows, horizon=horizon)


def test_endless_rows_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_TRANSITIONS", 10)
    with pytest.raises(LimitError, match="10 transitions"):
        build_mdp(iter(lambda: LOOP, None), horizon=1)
