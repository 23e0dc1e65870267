from decimal import Decimal
from fractions import Fraction as F

import numpy as np
import pytest
from hypothesis import given, strategies as st

from rsverify.arithmetic import rational
from rsverify.arithmetic.exact import exact_text, simplest_between
from rsverify.errors import InputError, LimitError


@pytest.mark.parametrize(
    ("given_as", "value"),
    [
        ("0.1", F(1, 10)),
        (" 1/3 ", F(1, 3)),
        ("1//3", F(1, 3)),
        ("1e-12", F(1, 10**12)),
        ("\N{MINUS SIGN}.5", F(-1, 2)),
        (Decimal("2.50"), F(5, 2)),
        (0.1, F(1, 10)),
        (1 / 3, F(1, 3)),
        (1 - 2 / 3, F(1, 3)),
        (1e-20, F(1, 10**20)),
        (0.123456789, F(123456789, 10**9)),
        (np.float32(0.1), F(1, 10)),
        (np.float32(1 / 3), F(1, 3)),
        (np.int64(7), F(7)),
    ],
)
def test_numbers_are_read_as_their_writer_meant(given_as, value):
    assert rational(given_as) == value


@pytest.mark.parametrize("bad", ["nan", "inf", "", "1/0", "1,5", "0x10", "1_0", float("nan"), None, [1]])
def test_what_is_not_a_finite_number_is_refused_by_name(bad):
    with pytest.raises(InputError, match="beta is"):
        rational(bad, "beta")


@pytest.mark.parametrize("huge", ["1e999999999", "1/1e-5000", "1" * 5000])
def test_monstrous_numbers_name_the_limit(huge):
    with pytest.raises(LimitError, match="limit of 1,000"):
        rational(huge)


@given(st.floats(allow_nan=False, allow_infinity=False, min_value=-1e300, max_value=1e300))
def test_a_float_moves_by_at_most_two_units_in_the_last_place(number):
    assert abs(rational(number) - F(number)) <= 2 * F(float(np.spacing(abs(number))))


@given(st.fractions(max_denominator=10**9) | st.decimals(-(10**30), 10**30, places=9).map(F))
def test_text_round_trips(value):
    assert rational(exact_text(value)) == value


@given(st.fractions(0, 3, max_denominator=40), st.fractions(0, 1, max_denominator=40))
def test_simplest_rational_against_enumeration(low, width):
    candidates = (F(top, bottom) for bottom in range(1, 41) for top in range(4 * bottom + 1))
    assert simplest_between(low, low + width) == next(x for x in candidates if low <= x <= low + width)
