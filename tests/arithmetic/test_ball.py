import math
import pickle
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction as F

import flint
import mpmath
import pytest
import sympy
from hypothesis import given, strategies as st

from rsverify.arithmetic import Ball, ceil, compare, exp, expm1, floor, log, log1p, maximum, precision, sqrt
from rsverify.arithmetic.multiprecision import mpmath_numbers
from rsverify.errors import InputError, UndecidedError, UndefinedError

POSITIVE = st.fractions(F(1, 10**9), 50, max_denominator=10**9)


@pytest.mark.parametrize("function", [exp, expm1, log, log1p, sqrt])
@given(x=POSITIVE)
def test_the_three_arithmetics_agree(function, x):
    reference = function(mpmath_numbers(80)(x))
    ball = function(Ball(x))
    assert ball.lower - F(1, 10**50) <= F(str(reference)) <= ball.upper + F(1, 10**50)
    assert float(function(sympy.Symbol("x")).subs("x", x).n(30)) == pytest.approx(float(reference))


def test_the_point_that_mpmath_intervals_miss_is_enclosed():
    x = F(1, 2**40)
    assert exp(Ball(x)).lower < 1 + x + x**2 / 2 < exp(Ball(x)).upper


def test_rational_results_stay_exact():
    results = [
        Ball("1/3") * 3,
        sqrt(Ball("9/4")),
        Ball(8) ** F(-2, 3),
        log(1),
        exp(0),
        log(2) * 0,
        Ball(7) % 4,
    ]
    assert [result.exact for result in results] == [1, F(3, 2), F(1, 4), 0, 1, 0, 3]
    assert (floor(10 * log(2)).exact, ceil(Ball("-1/2")).exact) == (6, 0)


def test_an_overlap_is_never_answered_with_false():
    left, right = log(4), 2 * log(2)
    assert compare(left, right) is None
    for question in (lambda: left < right, lambda: left == right, lambda: max(left, right)):
        with pytest.raises(UndecidedError):
            question()
    assert maximum(left, right).upper >= max(left.upper, right.upper)


@pytest.mark.parametrize(
    "operation", [lambda: log(0), lambda: sqrt(-1), lambda: 1 / Ball(0), lambda: Ball(0) ** -1]
)
def test_undefined_operations_say_so(operation):
    with pytest.raises(UndefinedError):
        operation()


def test_a_computed_float_cannot_pass_as_certified():
    assert (Ball(1) + 0.1 + 1 / 3).exact == F(43, 30)
    with pytest.raises(InputError, match="floating point"):
        Ball(1) + math.log(2)


@given(st.fractions(-(10**9), 10**9, max_denominator=10**12), st.integers(1, 30))
def test_rounding_against_the_decimal_module(value, digits):
    expected = Context(digits, ROUND_HALF_UP).divide(value.numerator, value.denominator)
    assert Decimal(Ball(value).decimal(digits)) == expected


def test_digits_are_settled_only_when_the_ball_is_narrow_enough():
    assert not log(2).is_settled(30)
    with precision(200):
        assert log(2).is_settled(30)
        assert log(2).decimal(30) == "0.693147180559945309417232121458"
        assert exp(Ball(10**9)).decimal(5) == "8.003e+434294481"


@pytest.mark.parametrize(
    ("point", "digits", "text"), [(250, 1, "3e+2"), (-95000, 1, "-1e+5"), (0.125, 2, "0.13")]
)
def test_an_enclosure_on_a_rounding_boundary_rounds_as_a_rational_does(point, digits, text):
    assert Ball(flint.arb(point)).decimal(digits) == Ball(F(point)).decimal(digits) == text
    assert not Ball(flint.arb(point, 1e-90)).is_settled(digits)


def test_a_power_of_ten_longer_than_the_precision_is_right():
    with precision(2000):
        power = flint.arb(2) ** 10**200
    ball = Ball(power * 1)
    with mpmath.workdps(300):
        decades = mpmath.log10(2) * 10**200
        assert ball.decimal(10) == f"{mpmath.nstr(10 ** mpmath.frac(decades), 10)}e+{int(decades)}"
    assert ball.is_settled(10)


def test_a_pickled_ball_still_encloses():
    with precision(300):
        ball = log(3)
    copy = pickle.loads(pickle.dumps(ball))
    assert copy.lower <= ball.lower < ball.upper <= copy.upper < copy.lower + F(1, 10**80)


def test_no_global_precision_is_left_changed():
    before = flint.ctx.prec, mpmath.mp.dps
    with pytest.raises(UndefinedError), precision(999):
        log(-float(exp(mpmath_numbers(99)(0))))
    assert (flint.ctx.prec, mpmath.mp.dps) == before
