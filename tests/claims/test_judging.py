"""What may not prove a claim, and what may not refute one."""

import math
import random
from fractions import Fraction as F
from functools import cache

import pytest
from hypothesis import strategies as st

from rsverify import (
    About,
    afford,
    all_of,
    assume,
    at_least,
    at_most,
    by_effort,
    check,
    claim,
    distributions,
    equal,
    exp,
    greater_than,
    integers,
    less_than,
    log,
    measured,
    one_of,
    order_at_most,
    reals,
    samples,
    sqrt,
    vacuous,
    with_probability,
)
from rsverify.claims.finding import Status
from rsverify.claims.judging import Judge
from rsverify.claims.search import search
from rsverify.claims.summary import search_evidence
from rsverify.mdp.instances import random_mdp
from rsverify.mdp.strategies import betas, mdps, policies

MEASURED = measured(0.30000000001)
DOUBLED, LOGGED = 1 - 2 * MEASURED, [log(MEASURED)]


def verdict(function, about=None, **domains):
    return check(claim("example", about, **domains)(function), effort="quick").verdict


def status(function, **inputs):
    stated = claim(**dict.fromkeys(inputs, reals()))(function)
    return Judge(claim=stated, effort="quick", seed=0)(inputs).status


@pytest.mark.parametrize(
    ("function", "domain"),
    [
        (lambda x: order_at_most(x**20, exp(x)), reals(above=0)),
        (lambda x: order_at_most(10**30 * x, x), reals(above=0)),
        (lambda x: order_at_most(-x / 10**13, -x), reals(above=0)),
        (lambda x: order_at_most(-x, -x * 10**50), reals(above=0)),
        (lambda x: order_at_most(x**2, x), samples(10**13)),
    ],
)
def test_no_constant_is_too_large_or_too_small(function, domain):
    assert search_evidence(search(claim(x=domain)(function), effort="quick", seed=0), seed=0)[0]


@pytest.mark.parametrize(("left", "right"), [(1, 0), (1, -1), (0, -1), (F(1, 10**99), 0)])
def test_a_bound_that_is_not_positive_still_refutes(left, right):
    assert status(lambda: order_at_most(left, right)) is Status.VIOLATED


def test_one_constant_must_serve_both_signs():
    assert verdict(lambda x: order_at_most(2 * x if x > 0 else x, x), x=samples(1, -1)) == "undecided"


@pytest.mark.parametrize(
    ("function", "domain"),
    [
        (lambda x: at_most(log(x), 1), reals(above=0, at_most=math.e)),
        (lambda x: at_least(log(x), 1), reals(at_least=math.e)),
        (lambda x: at_most(x * x, 2), reals(at_least=0, at_most=math.sqrt(2))),
        (lambda x: at_least(x * x, 2), reals(at_least=math.sqrt(2))),
        (lambda x: at_most(x.expect(log), 1), distributions(reals(above=0, at_most=math.e))),
        (lambda x: equal((x - 1) * (log(x) - 1), 0), one_of(1, math.e)),
    ],
)
def test_a_rounded_float_in_a_domain_neither_proves_nor_refutes(function, domain):
    assert verdict(function, x=domain) == "tested"


def test_a_violation_away_from_a_rounded_end_refutes():
    assert verdict(lambda x: at_most(x, 2), x=reals(above=0, at_most=math.e)) == "refuted"


@pytest.mark.parametrize(
    ("function", "domain"),
    [
        (lambda x: greater_than(1 + x, 1), st.floats(0, 1, exclude_min=True)),
        (lambda x: greater_than(1 + x[0][0], 1), st.just([(1e-30,)])),
        (lambda x: equal(int(x["a"] + 1 > 1), 1), samples({"a": 1e-30})),
    ],
)
def test_a_float_among_the_inputs_never_refutes(function, domain):
    assert verdict(function, x=domain) == "undecided"


@cache
def remembered():
    return measured(0.25) * 2


@pytest.mark.parametrize("value", [lambda: MEASURED, lambda: DOUBLED, lambda: exp(MEASURED) - 1, remembered])
def test_a_measurement_made_elsewhere_is_still_one(value):
    assert status(lambda: at_most(value(), 1)) is Status.AGREES
    assert status(lambda: at_most(1, value())) is Status.OPEN


def test_a_function_of_a_measurement_made_elsewhere_is_still_one():
    assert verdict(lambda: at_most(0, 1) if LOGGED[0] < 0 else at_most(1, 0)) == "tested"


@pytest.mark.parametrize(
    "holds", [lambda x: x in {2}, lambda x: {2: True}.get(x, False), lambda x: len({x, 2}) == 1]
)
def test_an_enclosure_in_a_set_neither_proves_nor_refutes(holds):
    assert verdict(lambda n: equal(int(holds(sqrt(n) ** 2)), 0), n=one_of(2)) == "tested"
    assert verdict(lambda n: equal(int(holds(sqrt(n) ** 2)), 1), n=one_of(2)) == "undecided"
    assert verdict(lambda n: equal(int(holds(n)), 1), n=one_of(2)) == "proved"


@pytest.mark.parametrize(
    ("expected", "part"),
    [
        ("undecided", with_probability(lambda seed: at_most(1, 0), at_least=0.01)),
        ("tested", with_probability(lambda seed: vacuous("clipped"), at_least=0.9)),
        ("tested", vacuous("not looked at")),
    ],
)
def test_a_certified_part_does_not_cover_for_an_empty_one(expected, part):
    assert verdict(lambda p: all_of(at_most(p, 1), part), p=one_of(0.01)) == expected


def limited_by_effort(n):
    assume(at_most(n, by_effort(10, 100, 1000)))
    return at_least(abs(n - 777), 1)


def affordable(n):
    afford(True)
    return at_least(n, 1)


@pytest.mark.parametrize("domain", [integers(at_least=1), one_of(1, 777)])
@pytest.mark.parametrize(
    "function",
    [limited_by_effort, affordable, lambda n: at_least(n, by_effort(0, 1, 2))],
)
def test_what_depends_on_effort_is_never_proved(function, domain):
    result = check(claim(n=domain)(function), effort="quick")
    assert result.verdict == "tested"
    assert "depends on the effort" in result.evidence.summary


def test_chance_neither_proves_nor_refutes():
    assert verdict(lambda: less_than(random.randrange(10**9), 10**9 - 1)) == "tested"
    calls = iter(range(10))
    assert verdict(lambda: at_least(next(calls), 1)) == "undecided"


@pytest.mark.parametrize(
    ("expected", "value", "domain"),
    [
        ("undecided", -1, st.integers(1, 10)),
        ("undecided", -1, st.sampled_from([1, 2])),
        ("undecided", -1, st.integers(0, 4).map(lambda n: n + 1)),
        ("undecided", -1, betas(sign=1)),
        ("undecided", 10**9, betas()),
        ("refuted", 654_321, st.integers(1, 10**6)),
        ("refuted", -1, st.integers(0, 4).map(lambda n: n - 1)),
        ("refuted", F(7, 11), betas()),
    ],
)
def test_a_stored_counterexample_must_be_in_its_strategy(expected, value, domain):
    stored = About(counterexample={"n": value})
    assert verdict(lambda n: at_least(abs(n - value), F(1, 10**9)), stored, n=domain) == expected


@pytest.mark.parametrize(
    ("expected", "domain", "action"),
    [("refuted", mdps(), 1), ("undecided", mdps(max_states=3), 1), ("undecided", mdps(), 2)],
)
def test_a_stored_mdp_must_keep_to_the_limits_that_were_given(expected, domain, action):
    stored = About(counterexample={"mdp": random_mdp(states=7, horizon=1), "policy": [[action] * 7]})
    assert verdict(lambda mdp, policy: at_most(len(mdp.states), 6), stored, mdp=domain, policy=policies) == (
        expected
    )
