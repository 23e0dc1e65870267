from fractions import Fraction
from itertools import accumulate, count

import pytest

from rsverify import (
    assume,
    at_least,
    at_most,
    check,
    claim,
    equal,
    for_each,
    integers,
    product_over,
    reals,
    recheck,
    sequences,
    strengthen,
    sum_over,
)
from rsverify.claims.fidelity import agrees
from rsverify.claims.reading import read
from rsverify.claims.sequences import Periodic

LENGTH, POSITIVE = integers(at_least=1), reals(at_least=0)


def quickly(each):
    return check(each, effort="quick")


def test_ranges_hold_the_whole_numbers_between_their_ends():
    assert sum_over(lambda i: i**2, Fraction(1, 2), Fraction(7, 2)) == 14
    assert product_over(lambda i: i, 2, 5) == 120
    assert (sum_over(lambda i: i, 1, 0), product_over(lambda i: i, 1, 0)) == (0, 1)


@claim(n=LENGTH)
def squares(n):
    total = sum_over(lambda i: 1 / i**2, 1, n)
    strengthen(at_most(total, 2 - 1 / n))
    return at_most(total, 2)


def contraction(share):
    @claim(n=LENGTH, d=sequences(POSITIVE), c=POSITIVE)
    def bounded(n, d, c):
        assume(at_most(d(0), 2 * c), for_each(lambda i: at_most(d(i), share * d(i - 1) + c), 1, n))
        return for_each(lambda i: at_most(d(i), 2 * c), 1, n)

    return bounded


@pytest.mark.parametrize("each", [squares, contraction(Fraction(1, 2))])
def test_proved_for_every_length(each):
    assert quickly(each).verdict == "proved"


def test_the_trace_is_compared_with_the_function():
    half, other = contraction(Fraction(1, 2)), contraction(Fraction(1, 4))
    inputs = {"n": Fraction(3), "d": Periodic((Fraction(2),)), "c": Fraction(1)}
    assert agrees(half, read(half), inputs) is True
    assert agrees(other, read(half), inputs) is False


@pytest.mark.parametrize("bound", [5, 8])
def test_refuted_at_the_least_length(bound):
    @claim(n=LENGTH)
    def harmonic(n):
        return at_most(sum_over(lambda i: 1 / i, 1, n), bound)

    least = next(n for n, total in enumerate(accumulate(1 / i for i in count(1)), 1) if total > bound)
    assert quickly(harmonic).counterexample == {"n": least}


def test_a_recursion_that_no_draw_meets_is_refuted_on_the_function():
    @claim(n=LENGTH, d=sequences(POSITIVE), c=POSITIVE)
    def linear(n, d, c):
        assume(equal(d(0), 0), for_each(lambda i: equal(d(i), d(i - 1) + c), 1, n))
        return at_most(d(n), 7 * c)

    result = quickly(linear)
    n, d, c = result.counterexample.values()
    assert (n, d(n)) == (8, 8 * c)
    assert recheck(result.certificate).valid
    assert result.to_json()["counterexample"]["d"]["given"]["1"] == str(c)


def test_a_range_without_a_value_is_not_excused_by_the_bounds_on_its_entries():
    @claim(n=LENGTH, a=sequences(POSITIVE))
    def pole(n, a):
        return at_least(sum_over(lambda i: sum_over(a, 1, 1 / (i - 777) ** 2), 1, n), 0)

    assert "defined" in {part.op for part in read(pole).general.args[1].args[0].parts()}
