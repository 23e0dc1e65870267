from fractions import Fraction as F

import pytest
from hypothesis import Phase, find, given, settings, strategies as st

from rsverify.errors import InputError
from rsverify.mdp import instances, load_mdp
from rsverify.mdp.strategies import betas, mdps, policies
from rsverify.planning import return_distribution


def rows_of(mdp):
    return [row for table in mdp.tables for choices in table for row in choices]


def returns(mdp, action):
    return return_distribution(mdp, [[action] * len(mdp.states)] * mdp.horizon)


@pytest.mark.parametrize("name", instances.BUILT_IN)
def test_built_ins_fit_the_papers_at_any_horizon(name):
    mdp = load_mdp(name, horizon=7)
    assert mdp.horizon == 7
    assert mdp.fits_papers
    assert all(sum(outcome.probability for outcome in row) == 1 for row in rows_of(mdp))


def test_built_ins_match_their_files(cases):
    assert load_mdp("riverswim") == load_mdp(cases / "riverswim-unit.csv", horizon=20)
    assert load_mdp("clip-trap") == load_mdp(cases / "clip-trap.csv")


@pytest.mark.parametrize(
    ("name", "first", "second"),
    [
        ("risky-choice:horizon=3,safe=0.4,chance=1/3", {F(4, 5): 1}, {0: F(2, 3), 2: F(1, 3)}),
        ("normalisation-example", {5: 1}, {4: 1}),
        ("normalisation-example:early-reward=0", {1: 1}, {0: 1}),
        ("tradeoff-bandit", {0: F(5, 8), 2: F(3, 8)}, {0: F(3, 4), 2: F(1, 4)}),
        ("tradeoff-bandit:swapped=true", {0: F(3, 4), 2: F(1, 4)}, {0: F(5, 8), 2: F(3, 8)}),
        ("cascaded-bandit", {0: F(27, 32), 7: F(5, 32)}, {0: F(7, 8), 7: F(1, 8)}),
        ("cascaded-bandit:second=true", {0: F(27, 32), 7: F(5, 32)}, {0: F(13, 16), 7: F(3, 16)}),
        # For beta < 0 the paper loses with chance u - xi, u and u - 2 xi.
        ("cascaded-bandit:averse=true", {0: F(3, 32), 7: F(29, 32)}, {0: F(1, 8), 7: F(7, 8)}),
        ("cascaded-bandit:averse=true,second=true", {0: F(3, 32), 7: F(29, 32)}, {0: F(1, 16), 7: F(15, 16)}),
    ],
)
def test_returns_of_each_action(name, first, second):
    mdp = load_mdp(name)
    assert (returns(mdp, 0), returns(mdp, 1)) == (first, second)


def test_random_mdps_follow_their_seed_and_options():
    assert instances.random_mdp(seed=1) == load_mdp("random:seed=1") != instances.random_mdp(seed=2)
    mdp = instances.random_mdp(states=9, horizon=3, successors=4, step_dependent=True)
    assert {len(row) for row in rows_of(mdp)} == {4}
    assert len(set(mdp.tables)) == 3


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("random:colour=3", "no parameter 'colour'"),
        ("random:states", "name=value"),
        ("random:states=2.5", "whole number"),
        ("random:states=100000", "limit"),
        ("random:successors=5", "only 4 states"),
        ("tradeoff-bandit:swapped=no", "true or false"),
        ("tradeoff-bandit:base=1", "must lie in"),
        ("risky-choice:horizon=1", "at least 2"),
        ("riverswam", "no such file.*riverswim"),
    ],
)
def test_bad_names_and_parameters(name, message):
    with pytest.raises(InputError, match=message):
        load_mdp(name)


@given(st.data())
def test_default_strategies_stay_in_the_papers_model(data):
    mdp = data.draw(mdps())
    assert mdp.fits_papers
    assert all(rows_of(mdp))
    assert F(1, 100) <= -data.draw(betas(sign=-1, min_exponent=-2, max_exponent=0)) <= 1


@given(st.data())
def test_drawn_policies_take_available_actions(data):
    mdp = data.draw(mdps(general=True))
    policy = data.draw(policies(mdp))
    assert all(mdp.outcomes(h, s, policy[h][s]) for h in range(mdp.horizon) for s in range(len(mdp.states)))


@pytest.mark.parametrize(
    ("strategy", "is_wanted"),
    [
        (mdps(), lambda m: len(m.states) > 1 and len(set(m.tables[0][0])) < len(m.actions)),
        (mdps(), lambda m: any(len(row) < len(m.states) for row in rows_of(m))),
        (mdps(), lambda m: any(o.probability < 1e-11 for row in rows_of(m) for o in row)),
        (mdps(), lambda m: len(set(m.tables)) > 1),
        (mdps(general=True), lambda m: not all(rows_of(m)) and len(m.start) > 1 and m.reward_range[0] < 0),
        (
            mdps(general=True),
            lambda m: any(len({o.next_state for o in row}) < len(row) for row in rows_of(m)),
        ),
        (betas(), lambda beta: -1e-30 < beta < 0),
        (betas(), lambda beta: 0 < beta < 1e-30),
        (betas(), lambda beta: beta == 10**4),
        (betas(), lambda beta: beta == -(10**4)),
        (betas(zero=True), lambda beta: beta == 0),
    ],
)
def test_strategies_reach_the_hard_cases(strategy, is_wanted):
    assert is_wanted(find(strategy, is_wanted, settings=settings(max_examples=999, phases=[Phase.generate])))
