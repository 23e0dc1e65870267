"""Each verdict is given only on the evidence that it needs."""

import inspect
import json
import math
import random
import time
from fractions import Fraction as F

import pytest
from hypothesis import strategies as st
from scipy.stats import binom

from rsverify import (
    About,
    InputError,
    all_of,
    assume,
    at_least,
    at_most,
    check,
    check_all,
    claim,
    equal,
    exp,
    expm1,
    integers,
    less_than,
    log,
    measured,
    one_of,
    order_at_most,
    reals,
    samples,
    solve,
    sqrt,
    tends_to,
    vacuous,
    with_probability,
)
from rsverify.claims.binomial import upper_tail
from rsverify.mdp import mdp_from_json
from rsverify.mdp.strategies import betas, mdps

UNIT = reals(at_least=0, at_most=1)


def checked(function, about=None, **domains):
    return check(claim("example", about, **domains)(function), effort="quick")


def with_hypothesis(x, y):
    assume(at_least(x, y))
    return at_least(exp(x), exp(y))


def with_impossible_hypothesis(x):
    assume(less_than(x**2, -1))
    return at_most(1, 0)


def coin(chance):
    return lambda seed: at_least(measured(random.Random(seed).random()), chance)


@pytest.mark.parametrize(
    ("verdict", "function", "domains"),
    [
        ("proved", lambda x: at_most(log(x), x - 1), {"x": reals(above=0)}),
        ("proved", lambda x: at_most(log(1 + x), log(2)), {"x": UNIT}),
        ("proved", lambda x: at_least(x if x > 0 else -x, 0), {"x": reals()}),
        ("proved", lambda n: at_least(n * n, n), {"n": integers()}),
        ("proved", with_hypothesis, {"x": reals(), "y": reals()}),
        ("proved", lambda n: at_most(2**n, math.factorial(n)), {"n": one_of(4, 5, 6)}),
        ("proved", lambda h: tends_to(lambda b: expm1(b * h) / b, h), {"h": reals(above=0)}),
        ("proved", lambda x: order_at_most(expm1(x), x), {"x": UNIT}),
        ("tested", lambda n: at_most(2**n, math.factorial(n)), {"n": samples(4, 5, 6)}),
        ("tested", lambda x: at_most(x, exp(x)), {"x": st.integers(-5, 5)}),
        ("tested", lambda: with_probability(coin(F(1, 50)), at_least=0.9), {}),
        ("tested", lambda: at_most(measured(math.pi), 4), {}),
        ("refuted", lambda x: at_least(x * x, x), {"x": reals()}),
        ("refuted", lambda x: less_than(log(x), x - 1), {"x": reals(above=0)}),
        ("refuted", lambda x: at_most(1 if x == F(22, 7001) else 0, 0), {"x": reals()}),
        ("refuted", lambda x: at_least((x - F(617, 997)) ** 2, F(1, 10**14)), {"x": UNIT}),
        ("refuted", lambda b: at_least(expm1(b) / b, 1), {"b": reals(nonzero=True)}),
        ("refuted", lambda: at_most(exp(F(1, 10**30)), 1 + F(1, 10**30)), {}),
        ("refuted", lambda: tends_to(lambda b: abs(b) / b, 1), {}),
        ("refuted", lambda x: order_at_most(log(log(x)), 1), {"x": reals(at_least=3)}),
        ("refuted", lambda: with_probability(coin(F(1, 2)), at_least=0.9), {}),
        ("undecided", lambda x: equal(x / x, 1), {"x": UNIT}),
        ("undecided", lambda x: equal(sqrt(x) ** 2, x), {"x": reals()}),
        ("undecided", lambda: less_than(log(4), 2 * log(2)), {}),
        ("undecided", lambda x: vacuous("nothing to see"), {"x": UNIT}),
        ("undecided", lambda x: all_of([]), {"x": UNIT}),
        ("undecided", with_impossible_hypothesis, {"x": reals()}),
        ("undecided", lambda: at_most(measured(math.pi), 3), {}),
        ("undecided", lambda: with_probability(coin(1), at_least=0), {}),
        ("undecided", lambda: with_probability(lambda seed: vacuous("clipped"), at_least=0.9), {}),
    ],
)
def test_verdict(verdict, function, domains):
    result = checked(function, **domains)
    assert result.verdict == verdict, result
    assert (result.counterexample is not None) == (verdict == "refuted")
    assert json.loads(json.dumps(result.to_json()))["verdict"] == verdict


def test_one_large_ratio_does_not_refute_an_order_claim():
    result = checked(lambda n: order_at_most(n**2, n), n=samples(10, 10**6))
    assert (result.verdict, result.evidence.constant) == ("undecided", "1e+6")
    assert result.evidence.trends == {"n": {"10": "10", "1000000": "1e+6"}}
    assert "in n towards +inf, with power 1 " in result.evidence.summary


def test_a_statistical_refutation_says_so():
    evidence = checked(lambda: with_probability(coin(F(1, 2)), at_least=0.9)).evidence
    assert evidence.method == "statistical"
    assert binom.sf(evidence.counts["failed runs"] - 1, evidence.counts["runs"], 0.1) < 1e-9


@pytest.mark.parametrize(("failures", "runs"), [(0, 5), (7, 40), (40, 40), (120, 640)])
def test_the_binomial_tail_against_scipy(failures, runs):
    assert float(upper_tail(failures, runs, F(1, 10))) == pytest.approx(
        binom.sf(failures - 1, runs, 0.1), rel=1e-9
    )


def test_a_claim_at_exactly_its_probability_is_not_refuted():
    borderline = claim()(lambda: with_probability(coin(F(1, 10)), at_least=0.9))
    assert "refuted" not in {check(borderline, seed=seed).verdict for seed in range(20)}


def test_a_stored_counterexample_is_checked_and_not_believed():
    stored = About(counterexample={"x": "1/3"})
    assert checked(lambda x: at_most(x, x * x), stored, x=UNIT).counterexample == {"x": F(1, 3)}
    assert checked(lambda x: at_least(x, x * x), stored, x=UNIT).verdict == "proved"
    with pytest.raises(InputError, match="x = 2, not in"):
        checked(lambda x: at_least(x, x * x), About(counterexample={"x": 2}), x=UNIT)


def test_a_counterexample_about_mdps_can_be_read_back():
    result = checked(
        lambda mdp, beta: at_most(solve(mdp, beta).value, solve(mdp, 0).value), mdp=mdps(), beta=betas()
    )
    stored = result.to_json()["counterexample"]
    mdp = mdp_from_json(stored["mdp"])
    assert solve(mdp, stored["beta"], digits=60).value > solve(mdp, 0, digits=60).value


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda x: x <= 1, "expected a relation"),
        (lambda x: at_most(x, 1) and at_most(0, x), "not a bool"),
        (lambda x: at_most(math.exp(x + 1), 9), "floating point"),
        (lambda x: [][1], r"IndexError \(.*test_verdicts.py, line \d+\) at x = "),
        (lambda y: at_most(y, 1), "do not match its arguments"),
    ],
)
def test_a_mistake_in_a_claim_is_explained(function, message):
    with pytest.raises(InputError, match=message):
        checked(function, x=UNIT)


def test_a_claim_that_never_returns_is_undecided():
    result = check(claim(x=UNIT)(lambda x: time.sleep(600)), seconds=0.3)
    assert (result.verdict, result.evidence.summary) == ("undecided", "The time limit of 0.3 s was reached.")


def test_many_claims_get_the_results_that_each_gets_alone():
    claims = [claim(f"c{n}", x=samples(1, 2))(lambda x, n=n: at_most(x, n)) for n in range(10)]
    assert check_all(claims) == [check(each) for each in claims]


def test_notebook_display_keeps_text_as_text():
    page = check(claim("<b>id</b>")(lambda: at_most(0, 1)))._repr_html_()
    assert "&lt;b&gt;id&lt;/b&gt;" in page


def test_a_true_limit_is_not_refuted_by_what_its_function_does_on_symbols():
    def slowly(x):
        return -1 / log(x) + int(not inspect.getattr_static(x, "arb", False))

    true = claim(n=one_of(1))(lambda n: tends_to(slowly, 0, approach="0+"))
    assert check(true, effort="quick").verdict == "undecided"
