"""The search finds what lies among the small cases, at the extremes or in a narrow dip, and sees growth."""

import random
from fractions import Fraction as F

import pytest
from hypothesis import strategies as st

from rsverify import (
    afford,
    assume,
    at_least,
    at_most,
    build_mdp,
    check,
    claim,
    distributions,
    exp,
    integers,
    log,
    measured,
    minimum,
    one_of,
    order_at_least,
    order_at_most,
    reals,
    samples,
    solve,
    sqrt,
    stages,
    with_probability,
)
from rsverify.claims.finding import Status
from rsverify.claims.search import glance, search
from rsverify.claims.summary import search_evidence
from rsverify.mdp.families import Mdps, Sizes
from rsverify.mdp.strategies import betas, mdps

N, POSITIVE, UNIT = integers(at_least=1), reals(above=0), reals(above=0, at_most=1)


@claim(H=N, t=N)
def squared_weights(H, t):
    """Fails at H = 1, t = 2, where 5/9 > 1/2."""
    afford(t <= 300)
    total = 0
    for j in range(1, t + 1):
        rate = (H + 1) / (H + j)
        total = total * (1 - rate) ** 2 + rate**2
    return at_most(total, H / t)


@claim(at=stages(), b=POSITIVE)
def risk_premium(at, b):
    """One fair coin that decides two rewards breaks it."""
    return at_most(at.policy_value(b) - at.policy_value(0), b * at.steps_left / 8)


def witness(function, effort="quick", **domains):
    return search(claim(**domains)(function), effort=effort, seed=0).latest[Status.VIOLATED][0]


def evidence(function, **domains):
    return search_evidence(search(claim(**domains)(function), effort="quick", seed=0), seed=0)


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("effort", ["quick", "standard"])
def test_small_violations_are_found_at_every_seed(effort, seed):
    assert check(squared_weights, effort=effort, seed=seed).counterexample == {"H": 1, "t": 2}
    assert check(risk_premium, effort=effort, seed=seed).counterexample["at"].mdp.horizon == 3


def test_extreme_scales_are_tried_alone_and_together():
    assert sum(witness(lambda H, K: at_least(1 / (H + K), 1e-7), H=N, K=N).values()) > 10**7
    assert min(witness(lambda H, K: at_most(minimum(H, K), 10**15), H=N, K=N).values()) > 10**15
    assert witness(lambda x: at_least(x, 1e-20), x=POSITIVE)["x"] < F(1, 10**20)


def test_the_climb_finds_a_narrow_dip():
    found = witness(
        lambda x: at_least(1 + (x - F(617, 97)) ** 2, F(100_001, 100_000)), "standard", x=POSITIVE
    )
    assert abs(found["x"] - F(617, 97)) < F(1, 300)


def test_long_horizons_and_rare_outcomes_are_tried():
    assert witness(lambda at: at_most(at.optimal_value(1), 70), at=stages())["at"].mdp.horizon > 70
    found = witness(
        lambda mdp, beta: at_most(solve(mdp, 0).value - solve(mdp, beta).value, 50), mdp=mdps(), beta=betas()
    )
    assert found["mdp"].horizon > 50
    assert found["beta"] < 0


def test_the_evidence_gives_the_sizes_reached():
    _, found = evidence(lambda at: at_most(at.expected_total(lambda x: x.reward), at.horizon), at=stages())
    assert found.reached["the horizon of at"] == "1 to 128"
    _, found = evidence(lambda mdp: at_most(mdp.horizon, 2), mdp=mdps(max_horizon=2))
    assert "the horizon of mdp 1 to 2" in found.summary


def test_a_case_that_cannot_be_evaluated_is_counted_and_not_claimed():
    is_test, found = evidence(lambda n: at_most(sum(range(n if n > 10**9 else 0)), 1), n=N)
    assert is_test
    assert (found.counts["too large to evaluate"], found.reached["n"]) == (1, "1 to 1000001")


def regret(power):
    def event(K):
        return lambda seed: order_at_most(measured(float(K) ** power * float(log(K)) / 7), log(K))

    return lambda K: with_probability(event(K), at_least=0.9, runs=12)


@pytest.mark.parametrize(
    ("function", "domains", "growth"),
    [
        (lambda K: order_at_most(K, sqrt(K)), {"K": N}, {"K": "0.5"}),
        (lambda K: order_at_most(K / 25, log(K)), {"K": samples(1000, 4000, 16000)}, {"K": "0.89"}),
        (lambda K: order_at_most(log(K) ** 2, log(K)), {"K": samples(10**3, 10**4, 10**5)}, {"K": "0.097"}),
        (regret(0.25), {"K": samples(100, 1000, 10000)}, {"K": "0.25"}),
        (lambda x: order_at_most(log(log(x)), 1), {"x": reals(at_least=3)}, {"x": "0.0029"}),
        (lambda x: order_at_most(sqrt(x), x), {"x": reals(at_least=0, at_most=1)}, {"x": "0.5"}),
        (lambda H, K: order_at_most(minimum(H, K), 1), {"H": N, "K": N}, {"H and K": "1"}),
        (lambda H, b: order_at_most(H, 1 + b * H), {"H": N, "b": UNIT}, {"H and b": "1"}),
        (lambda x, y: order_at_most(1, x + y), {"x": UNIT, "y": UNIT}, {"x and y": "1"}),
        (lambda H, b: order_at_most(b * H, 1 + b * H), {"H": N, "b": UNIT}, {}),
        (lambda at: order_at_most(at.policy_value(0), 1), {"at": stages()}, {"at": "1"}),
        (lambda law: order_at_most(law.expect(abs), 1), {"law": distributions(reals())}, {"law": "1"}),
        (
            lambda law: order_at_most(law.expect(lambda x: x * x), law.expect(abs) ** 2),
            {"law": distributions(reals(above=0, at_most=1))},
            {"law": "1"},
        ),
        (regret(0), {"K": samples(100, 1000, 10000)}, {}),
        (lambda K: order_at_most(K**2, K), {"K": one_of(10, 100, 1000)}, {}),
        (lambda K: order_at_most(K**2, K), {"K": integers(at_least=1, at_most=10**7)}, {}),
        (lambda K: order_at_most(K, K + 1000), {"K": N}, {}),
        (lambda K: order_at_most(K, K + 1), {"K": samples(10, 100, 1000)}, {}),
        (lambda x: order_at_most(log(x), 1 + log(x)), {"x": reals(at_least=1)}, {}),
        (lambda x: order_at_most(x**20, exp(x)), {"x": POSITIVE}, {}),
        (lambda at: order_at_most(at.policy_value(1), at.horizon), {"at": stages()}, {}),
    ],
)
def test_a_growing_ratio_is_no_test(function, domains, growth):
    is_test, found = evidence(function, **domains)
    assert growth.items() <= found.growth.items()
    assert is_test == (not growth)
    assert all(f"in {name} towards" in found.summary for name in growth)


@pytest.mark.parametrize("domain", [POSITIVE, st.integers(1, 99), samples(1, 2)])
def test_every_case_is_observed(domain):
    seen = []
    tally = search(claim(x=domain)(lambda x: at_least(x, 0)), effort="quick", seed=0, observe=seen.append)
    assert len(seen) == tally.statuses.total() > 1


@pytest.mark.parametrize(
    "family", [Mdps(), Mdps(general=True), Mdps(states=Sizes(1, 1), actions=Sizes(3, 4), horizon=Sizes(2, 5))]
)
def test_a_family_makes_valid_members(family):
    choose = random.Random(0).choice
    drawn = [family.draw(choose) for _ in range(20)]
    moved = [family.moved(mdp, F(choose((1, -1)), 2), choose) for mdp in drawn]
    far = [mdp for _, horizon, mdp in family.far(()) if horizon < 20]
    for mdp in [*family.small, *family.ends, *far, *drawn, *moved, *family.simpler(drawn[0])]:
        rows = [
            (state, action, to, chance, reward, step)
            for step, table in enumerate(mdp.tables)
            for state, choices in enumerate(table)
            for action, outcomes in enumerate(choices)
            for chance, to, reward in outcomes
        ]
        sizes = {"states": range(len(mdp.states)), "actions": range(len(mdp.actions))}
        assert mdp == build_mdp(rows, start=dict(mdp.start), **sizes)
        assert mdp in family


@pytest.mark.parametrize(("divisor", "limit"), [(36, "at most 1/36."), (F(1, 4), "at most 4.")])
def test_a_lower_bound_limits_its_constant_from_above(divisor, limit):
    _, found = evidence(lambda K: order_at_least(K / divisor, K), K=samples(36))
    assert f"the hidden constant is {limit}" in found.summary
    assert str(found.case) == f"{36 / F(divisor)} >= c * 36 at K = 36"


def test_terms_that_cancel_are_shown_as_0():
    _, found = evidence(lambda x: at_most(log(exp(x) + 1) - log(1 + exp(x)), 1), x=samples(1))
    assert found.case.left == "0"


def test_a_glance_meets_hypotheses_that_draws_miss():
    """Otherwise a stored proof would be put aside, and searched for again."""

    @claim(w=reals(), x=reals(), y=reals(), z=reals())
    def narrow(w, x, y, z):
        assume(w == x, x == y, y == z)
        return at_least(w * z, 0)

    assert glance(narrow, effort="standard", seed=0, observe=lambda _: None).informative >= 2
