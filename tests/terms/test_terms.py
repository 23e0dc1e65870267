import pickle
import random
from fractions import Fraction

import mpmath
import pytest

from rsverify.errors import InputError, LimitError, UndefinedError
from rsverify.terms import Term, compute, number, parse_expression, parse_statement, text, truth, variable
from tests.provers import random_statements


def test_nothing_is_simplified():
    quotient = parse_expression("x/x")
    assert quotient is Term("div", variable("x"), variable("x"))
    with pytest.raises(UndefinedError):
        compute(quotient, {"x": 0})


def test_a_term_cannot_be_changed_and_survives_pickling():
    term = parse_expression("sqrt(2*x) - 1/3")
    with pytest.raises(AttributeError):
        term.op = "log"
    assert pickle.loads(pickle.dumps(term)) is term


@pytest.mark.parametrize(
    "arguments",
    [("num", 0.5), ("exp",), ("log", Term("and")), ("sum", *[number(1)] * 4), ("sin", number(1))],
)
def test_an_ill_formed_term_is_refused(arguments):
    with pytest.raises(InputError):
        Term(*arguments)


def test_nesting_has_a_limit():
    with pytest.raises(LimitError):
        parse_expression("x" + "/x" * 300)


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("2^3^2", 512),
        ("-2^2", -4),
        ("8/4/2", 1),
        ("8/4*2", 4),
        ("1 - 2 - 3", -4),
        ("x⁴", 81),
        ("x⁻¹", Fraction(1, 3)),
        ("x² + ¼", Fraction(37, 4)),
        ("sign(-x) + floor(x/2) + ceil(x/2) + min(x, 1, 2) + |1 - x|", 5),
    ],
)
def test_values_are_exact(written, value):
    assert compute(parse_expression(written), {"x": 3}).exact == value


def test_it_computes_in_the_arithmetic_of_its_values():
    value = compute(parse_expression("tanh(x) + pi/4 + 1/3"), {"x": mpmath.mpf(1)})
    assert abs(value - (mpmath.tanh(1) + mpmath.pi / 4 + mpmath.mpf(1) / 3)) < 1e-15


def test_sums_and_products_bind_their_index_and_may_be_empty():
    i, n = variable("i"), variable("n")
    total, product = (Term(op, i, Term("call", "a", i), number(1), n) for op in ("sum", "prod"))
    assert total.variables == {"n"}
    values = [
        compute(term, {"n": k, "a": lambda j: j * j}).exact for k in (0, 3) for term in (total, product)
    ]
    assert values == [0, 1, 14, 36]


def test_a_hypothesis_without_a_value_does_not_hold():
    statement = parse_statement("x > 1", ["log(x) > 0"]).statement
    assert [truth(statement, {"x": x}) for x in (-1, 2)] == [True, True]
    assert not truth(parse_statement("x > 3", ["log(x) > 0"]).statement, {"x": 2})


def test_printed_text_reads_back_as_the_same_term():
    for seed in range(200):
        written, *_ = random_statements.statement(random.Random(seed))
        conclusions = parse_statement(written).statement.args[1]
        assert parse_statement(text(conclusions)).statement.args[1] is conclusions


@pytest.mark.parametrize(
    ("statement", "given", "note"),
    [
        ("x*y < 1", "0 < x, y < 1", "0 < x < 1 and 0 < y < 1"),
        ("x*y < 1", "1 > x, y > 0", "two separate conditions"),
        ("e*x > 0", "e > 0, x > 0", "e is Euler's number"),
        ("pi*x > 0", "0 < pi < 4", "pi is 3.14159"),
        ("xy <= x^2 + y^2", "", "write x*y"),
        ("betaH > 0", "beta > 0, H > 0", "write beta*H"),
    ],
)
def test_text_that_may_mean_something_else_gets_a_note(statement, given, note):
    assert note in " ".join(parse_statement(statement, [given]).notes)


@pytest.mark.parametrize(
    "given", ["0 < x < 1, 0 < y < 1", "x > 0, y > 0", "x >= e", "0 < x, x < y", "x < y, y < 1"]
)
def test_plain_text_gets_no_note(given):
    assert parse_statement("x*y > 0", [given]).notes == ()
