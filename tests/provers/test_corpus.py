import re
from fractions import Fraction

import pytest
import sympy

from rsverify.claims import prove
from tests.provers.random_statements import truth
from tests.provers.textbook import CORPUS, TWINS


def by_name(statement):
    return statement.name


def fails_at_great_precision(text, point):
    """For points whose powers are too large for `truth`."""
    left, operator, right = re.split(r"([<>])=?", text)
    values = {name: sympy.Rational(value) for name, value in point.items()}
    excess = sympy.sympify(f"({left}) - ({right})", rational=True).evalf(
        30, subs=values, maxn=3000, strict=True
    )
    return excess > 0 if operator == "<" else excess < 0


def test_the_corpus_has_at_least_fifty_different_statements_and_each_twin_differs():
    originals, twins = ({(row.text, row.given) for row in rows} for rows in (CORPUS, TWINS))
    assert len(originals) == len(twins) >= 50
    assert not originals & twins


@pytest.mark.parametrize("statement", CORPUS, ids=by_name)
def test_a_textbook_inequality_is_proved(statement):
    result = prove(statement.text, given=statement.given)
    assert result.verdict == "proved"
    assert result.evidence.steps


@pytest.mark.parametrize("twin", TWINS, ids=by_name)
def test_its_false_twin_is_refuted_at_a_point_that_mpmath_confirms(twin):
    result = prove(twin.text, given=twin.given)
    assert result.verdict == "refuted"
    point = result.counterexample
    assert all(isinstance(value, Fraction) for value in point.values())
    verdict = truth(twin.text, point)
    assert verdict is False or (verdict is None and fails_at_great_precision(twin.text, point))
    for hypothesis in filter(None, twin.given.split(", ")):
        name, *is_integer = hypothesis.split(" integer")
        assert point[name].denominator == 1 if is_integer else truth(hypothesis, point) is True
