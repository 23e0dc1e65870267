"""Claims that are easy to misread. No false one may be proved, and no true one refuted."""

import gc
import math
import operator
from contextlib import suppress
from fractions import Fraction as F
from functools import cache

import pytest

from rsverify import (
    About,
    Ball,
    assume,
    at_least,
    at_most,
    check,
    claim,
    distributions,
    equal,
    exp,
    integers,
    less_than,
    log,
    maximum,
    minimum,
    one_of,
    order_at_most,
    reals,
    sqrt,
    tends_to,
)
from rsverify.claims.reading import read
from rsverify.claims.symbols import UntraceableError
from rsverify.terms import text
from tests.provers.counting import outcome

COUNT, POSITIVE, UNIT = integers(at_least=1), reals(above=0), reals(at_least=0, at_most=1)
RARE = F(3712, 99)


def result(function, about=None, **domains):
    return check(claim("example", about, **domains)(function), effort="quick")


@pytest.mark.parametrize(
    "function",
    [
        lambda h, k: at_least(1 / (h + k), 1e-7),
        lambda h, k: at_least(1 / (h * k), 1e-12),
        lambda h, k: equal(minimum(1, 10**13 / (h * k)), 1),
        lambda h, k: equal(maximum(1, (h + k) / 10**15), 1),
        lambda h, k: at_most(0, 1) if 10**7 / (h + k) > 1 else at_most(1, 0),
        lambda h, k: at_most(0 if h + k < 10**15 else 2, 1),
        lambda h, k: at_least(h % 7919, 1),
    ],
)
def test_what_fails_only_far_out_is_refuted(function):
    assert result(function, h=COUNT, k=COUNT).verdict == "refuted"


def swallowing(x):
    try:
        remainder = int(x) % 7919
    except TypeError:
        remainder = 1
    return at_least(remainder, 1)


def swallowing_everything(x):
    size = 1
    with suppress(BaseException):
        size = abs(float(x) - 777)
    return at_least(size, 1)


def catching_what_only_numbers_raise(x):
    try:
        return at_least(abs(1 / (x - RARE)), 0)
    except Exception:
        return at_most(1, 0)


def matching(x):
    match x:
        case Ball():
            return at_most(int(x == RARE), 0)
    return at_most(0, 0)


@pytest.mark.parametrize(
    "function",
    [
        lambda x: at_most(int(isinstance(x, Ball) and x == RARE), 0),
        lambda x: at_most(int(type(x) is Ball and x == RARE), 0),
        lambda x: at_most(int(x.__class__ is Ball and x == RARE), 0),
        lambda x: at_most(int(getattr(x, "exact", None) == RARE), 0),
        lambda x: at_most(int(operator.attrgetter("exact")(x) == RARE), 0),
        lambda x: at_most(int(x in {RARE}), 0),
        lambda x: at_most({RARE: 1}.get(x, 0), 0),
        lambda x: at_most(int(f"{x}" == "777"), 0),
        lambda x: at_most(int(math.floor(x) == 777), 0),
        lambda x: at_most(int(round(x) == 777), 0),
        lambda x: at_most(cache(lambda y: int(y == RARE))(x), 0),
        swallowing,
        swallowing_everything,
        catching_what_only_numbers_raise,
        matching,
    ],
)
def test_what_tells_symbols_from_numbers_has_no_reading(function):
    with pytest.raises(UntraceableError):
        read(claim(x=reals())(function))


def test_a_claim_without_a_reading_still_runs_and_says_why():
    found = result(lambda x: at_most(int(isinstance(x, Ball) and x == RARE), 0), x=reals())
    assert found.verdict == "tested"
    assert "tests the type" in found.evidence.summary


def test_a_callback_of_the_garbage_collector_is_no_part_of_a_claim():
    def callback(*_):
        with suppress(ValueError):
            pass

    stated, thresholds = claim(x=reals())(lambda x: at_most(x, x + 1)), gc.get_threshold()
    gc.callbacks.append(callback)
    gc.set_threshold(1, 10**6, 10**6)
    try:
        assert text(read(stated).statement()) == "x <= x + 1"
    finally:
        gc.set_threshold(*thresholds)
        gc.callbacks.remove(callback)


def discarded(x):
    log(abs(x - RARE))
    return at_most(x, x)


def supposed_too_late(x):
    y = 1 / (x - RARE)
    assume(less_than(RARE, x))
    return at_least(y, 0)


@pytest.mark.parametrize(
    ("expected", "function"),
    [
        ("refuted", lambda x: at_most(int(x in (1, RARE)) * x, 1)),
        ("refuted", lambda x: at_least(1 if x - RARE else 0, 1)),
        ("refuted", lambda x: at_most(min(x, 10**14), 10**14 - 1)),
        ("refuted", lambda x: equal(sqrt(x**2), x)),
        ("undefined", lambda x: equal((x - RARE) / (x - RARE), 1)),
        ("undefined", lambda x: equal(0 * log(abs(x - RARE)), 0)),
        ("undefined", discarded),
        ("undefined", supposed_too_late),
    ],
)
def test_the_reading_keeps_a_single_bad_point(expected, function):
    assert outcome(read(claim(x=reals())(function)).statement()) == expected


def test_one_irrational_is_one_number_at_each_use():
    def function(x):
        c = exp(x)
        return tends_to(lambda t: (c * t) ** 2 / (exp(c * t) - 1 - c * t), 2, approach="0+")

    assert outcome(read(claim(x=one_of(60))(function)).statement()) == "proved"


@pytest.mark.parametrize(
    ("function", "target", "approach"),
    [
        (lambda t: t**30 / exp(t / 10**40), 0, "+inf"),
        (lambda t: 1 / log(log(t + 3)), 0, "+inf"),
        (lambda t: t / (t + 10**200), 1, "+inf"),
        (lambda t: minimum(1, 10**90 * abs(t)), 0, "0"),
        (lambda t: 0 if t < F(1, 10**200) else 1, 0, "0+"),
    ],
)
def test_a_slow_limit_is_not_refuted_and_its_look_alike_is_not_proved(function, target, approach):
    assert result(lambda: tends_to(function, target, approach=approach)).verdict != "refuted"
    assert result(lambda: tends_to(function, 1 - target, approach=approach)).verdict != "proved"


def test_a_mean_that_varies_only_through_an_inner_mean_is_not_constant():
    def bump(x):
        return maximum(0, F(1, 1000) - abs(x - RARE))

    def function(law):
        def rate(t):
            inner = law.expect(lambda x: exp(t * bump(x)))
            return law.expect(lambda x: maximum(bump(x), inner)) / t

        return tends_to(rate, 0, approach="+inf")

    assert outcome(read(claim(law=distributions(reals()))(function)).statement()) == "undecided"


def outside_its_hypothesis(x):
    assume(at_most(x, 10**30))
    return order_at_most(x**2, x)


@pytest.mark.parametrize(
    ("function", "domain", "family"),
    [
        (lambda x: order_at_most(x**20, exp(x)), POSITIVE, lambda t: t),
        (lambda x: order_at_most(-(x**2), x), POSITIVE, lambda t: t),
        (lambda x: order_at_most(x**2, x), reals(above=0, at_most=10**30), lambda t: t),
        (lambda x: order_at_most(1, x), COUNT, lambda t: 1 / t),
        (lambda x: order_at_most(x**2, x), one_of(1, 2), lambda t: t),
        (lambda x: order_at_most(x * (x - x // 1), 1), COUNT, lambda t: t + F(1, 2)),
        (outside_its_hypothesis, POSITIVE, lambda t: t),
    ],
)
def test_a_family_cannot_refute_a_true_order(function, domain, family):
    assert result(function, About(family=lambda t: {"x": family(t)}), x=domain).verdict == "undecided"


def test_a_family_refutes_a_false_order():
    found = result(lambda x: order_at_most(x * log(x), x), About(family=lambda t: {"x": t}), x=COUNT)
    assert (found.verdict, found.evidence.method) == ("refuted", "divergence")


def test_a_sum_that_python_has_rounded_shows_in_the_reading():
    found = result(lambda n: less_than(sum(0.5**k for k in range(n)), 2), n=one_of(5, 10, 100))
    assert (found.evidence.case.left, found.evidence.case.right) == ("2", "2")
    assert "2 < 2" in found.evidence.read_as


def test_a_term_that_python_has_absorbed_shows_in_the_reading():
    assert result(lambda x: at_most(x * (1 + 1e-20), x), x=POSITIVE).evidence.read_as.endswith("then x <= x")
    assert "1e-20" in text(read(claim(x=POSITIVE)(lambda x: at_most(x + x * 1e-20, x))).statement())
