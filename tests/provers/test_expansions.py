import pytest
import sympy
from sympy import exp, log, oo

from rsverify.claims.provers import checked_limit, checked_series, within
from rsverify.errors import UndecidedError

x, h = sympy.symbols("x h", real=True)


@pytest.mark.parametrize(
    ("expression", "point", "direction", "limit"),
    [
        ((exp(x * h) - 1) / x, 0, "+-", h),
        (log((1 + exp(x)) / 2) / x, oo, "-", 1),
        (1 / x, 0, "-", -oo),
        (abs(x) / x, 0, "+-", None),
    ],
)
def test_limits(expression, point, direction, limit):
    assert checked_limit(expression, x, point, direction) == limit


def test_the_entropic_value_of_a_fair_coin_is_the_mean_plus_half_of_beta_times_the_variance():
    assert checked_series(log((1 + exp(x)) / 2) / x, x, 0, 2) == sympy.Rational(1, 2) + x / 8


def test_a_wrong_answer_from_sympy_is_withheld(monkeypatch):
    monkeypatch.setattr(sympy, "limit", lambda *_: 1 + sympy.Rational(1, 10**9))
    monkeypatch.setattr(sympy, "series", lambda _, step, *__: 1 + step / 3)
    assert checked_limit((exp(x) - 1) / x, x, 0) is None
    assert checked_series((exp(x) - 1) / x, x, 0, 2) is None


def test_a_long_call_into_c_is_stopped():
    with pytest.raises(UndecidedError, match="no answer within"):
        within(0.1, pow, 9, 9**9)


def test_an_error_in_the_child_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        within(5, divmod, 1, 0)
