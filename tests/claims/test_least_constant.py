import json
import math
from dataclasses import replace
from fractions import Fraction

import pytest

from rsverify import check, claim, exp, order_at_most, reals
from rsverify.claims.least_constant import bracket
from rsverify.errors import InputError
from rsverify.terms import parse_statement


def ends(text, *given):
    return bracket(parse_statement(text, given, [])[0], "C", seconds=20).ends


@pytest.mark.parametrize(
    ("text", "given", "least"),
    [
        ("exp(x) - 1 - x <= C*x^2", "0 <= x <= 1", math.e - 2),
        ("x*y <= C*(x^2 + y^2)", "x > 0", 1 / 2),
        ("log(x) - x <= C", "x > 0", -1),
        ("x*(200 - x) <= C", "x > 0", 100**2),
    ],
)
def test_the_bracket_holds_the_least_constant(text, given, least):
    found = ends(text, given)
    assert found.refuted_at < least <= found.proved_at
    assert found.proved_at - found.refuted_at <= abs(least) / 1000


def test_an_end_that_does_not_exist_is_none():
    assert ends("1 <= C*x", "0 <= x <= 1").proved_at is None
    assert ends("C*x <= x", "x >= 0").refuted_at is None


def test_the_constant_must_be_a_variable():
    with pytest.raises(InputError, match="no variable 'C'"):
        ends("x <= 2*x")


@claim(x=reals(at_least=0, at_most=1))
def remainder(x):
    return order_at_most(exp(x) - 1 - x, x**2)


@claim(x=reals(at_least=0, at_most=9))
def peak(x):
    return order_at_most(x**3 * exp(-x * 0.9), 1)


@pytest.mark.parametrize(("order", "least"), [(remainder, math.e - 2), (peak, (10 / 3 / math.e) ** 3)])
def test_an_order_claim_is_bracketed_and_its_certificate_keeps_the_bracket(order, least, tmp_path):
    result = check(order, effort="quick")
    (path := tmp_path / "proof.json").write_text(json.dumps(result.certificate))
    for each in (result, check(replace(order, certificate=path), effort="quick")):
        low, high = (Fraction(each.to_json()["constant"][end]) for end in ("refuted_at", "proved_at"))
        assert each.verdict == "proved"
        assert low < least < high <= low * Fraction(1001, 1000)
