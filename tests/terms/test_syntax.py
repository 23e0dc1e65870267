import random
from fractions import Fraction

import pytest

from rsverify.claims import prove
from rsverify.claims.witness import Witness
from rsverify.errors import InputError, LimitError, UndefinedError
from rsverify.terms import Term, compute, number, parse_statement, text, truth, variable
from rsverify.terms.expressions import FUNCTIONS
from tests.provers.textbook import lemmas
from tests.terms.random_sums import expression

SPACE = "X, Y random, P, Q distributions, a sequence"
TABLES = {
    **{"X": [1, -2, Fraction(1, 2)], "Y": [0, 3, 1]},
    **{"P": [Fraction(1, 2), Fraction(1, 2), 0], "Q": [Fraction(1, 6), Fraction(1, 3), Fraction(1, 2)]},
}
SCALARS = {"x": Fraction(-2, 3), "beta": Fraction(5), "n": Fraction(3)}


def read(statement, given="", let=""):
    reading = parse_statement(statement, [given], let=[let])
    return reading.text(reading.statement)


def value(written, let=""):
    side = parse_statement(f"{written} == 0", [SPACE], let=[let]).statement.args[1].args[0].args[0]
    entries = {name: lambda w, row=row: row[int(w.exact) - 1] for name, row in TABLES.items()}
    return compute(side, SCALARS | entries | {"N": 3, "a": lambda k: k * k - 2})


def test_random_sums_and_means_agree_with_direct_evaluation():
    for seed in range(80):
        written, direct = expression(random.Random(seed), 3)
        assert value(written).exact == direct(SCALARS | TABLES | {"a": lambda k: k * k - 2}), written


@pytest.mark.parametrize(
    ("written", "let", "expected"),
    [
        ("TV(P, Q)", "", 1 / 2),
        ("exp(2*KL(P, Q))", "", 9 / 2),
        ("sum((P - Q)^2/Q)", "", 5 / 4),
        ("Cov_P[X, Y]", "", -9 / 4),
        ("exp(kl(0, 1/2))", "", 2),
        ("m(X*X)", "m(Z) = E_P[Z]", 5 / 2),
        ("sum(f(j), j=1..n)", "f(k) = sum(j*k, j=1..k)", 1 + 6 + 18),
        ("g(2)", "c = n + 1, g(k) = c*k", 8),
    ],
)
def test_a_form_has_its_usual_value(written, let, expected):
    assert float(value(written, let)) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("given", "reading"),
    [
        ("a, b >= 0", "0 <= a, 0 <= b"),
        ("a, b in (0, 1]", "0 < a <= 1, 0 < b <= 1"),
        ("a in [0, inf), b in (-inf, 2)", "0 <= a, b < 2"),
        ("0 < a, b < 1", "0 < a, b < 1"),
        ("a, b integers", "a integer, b integer"),
        ("a in 1..b", "1 <= a <= b, a integer, b integer"),
        ("d(0) == 0, d(i) <= d(i-1) for i=1..n", "d(0) == 0, n integer, d(i) <= d(i - 1) for i=1..n"),
        ("c(i) > 0, d(i) > 0 for i=1..3", "0 < c(i) for i=1..3, 0 < d(i) for i=1..3"),
        ("c(i, j) > 0 for i=1..3, j=1..i", "0 < c(i, j) for j=1..i for i=1..3"),
        ("sum(1/i, i=1..2*n - k) < a, n > 0", "0 < n, k integer, n integer, sum(1/i, i=1..2*n - k) < a"),
        ("sum(1/i, i=1..x/2) < a", "sum(1/i, i=1..x/2) < a"),
        ("E + P + sum + kl + random + for > 1.", "1 < E + P + sum + kl + random + for"),
    ],
)
def test_hypotheses_are_read_so(given, reading):
    assert read("a < b", given) == f"if {reading}, then a < b"


def test_the_reading_shows_the_space_and_its_means():
    assert read("Var[X] <= E[X]*N", "X random, X >= p") == (
        "if 1 <= N', N' integer, 0 <= p'(w) for w=1..N', p <= X(w) for w=1..N', sum(p'(w), w=1..N') == 1, "
        "then Var[X] <= E[X]*N"
    )


def test_a_stronger_statement_changes_no_hypothesis():
    arguments = "TV(P, Q) <= 1", ["P, Q distributions"]
    assert (
        parse_statement(*arguments, strengthen=["KL(P, Q) >= 0"]).statement
        is parse_statement(*arguments).statement
    )


def test_a_kl_is_supposed_finite():
    supposed = parse_statement("KL(P, Q) >= 0", ["P, Q distributions"]).statement.args[0]
    sure, fair = (lambda w: 2 - w), (lambda w: Fraction(1, 2))
    fails = Term("implies", supposed, Term("lt", number(0), number(0)))
    assert not truth(fails, {"N": 2, "P": sure, "Q": fair})
    assert truth(fails, {"N": 2, "P": fair, "Q": sure})


@pytest.mark.parametrize(
    ("statement", "given", "let", "message"),
    [
        ("sum(1/i) > 0", "", "", "needs a range"),
        ("sum(i, i=1..i) > 0", "", "", "both the index and an end"),
        ("sum(a(i), i=1..n) > 0", "", "", '"a sequence"'),
        ("x > 0", "sin(i) > 0 for i=1..n", "", "sin is not a function"),
        ("q > 0", "d(i) < q(1 + i) for i=1..n", "", "q is a sequence"),
        ("a(1, 2) > 0", "a(i) > 0 for i=1..n", "", "takes 2 arguments, not 1"),
        ("x > 0", "x > 0 for i=1..n", "", "does not use its index"),
        ("x > 0", "0 < x, y, z < 1", "", "unclear"),
        ("E[X] > 0", "", "", '"X random"'),
        ("E[X] > 0", "X random, P, Q distributions", "", "name one"),
        ("E_R[X] > 0", "X random", "", "R is not a distribution"),
        ("KL(P, Q) > 0", "", "", "P, Q distributions"),
        ("X > 0", "X random, X integer", "", "declared both"),
        ("f(1) > 0", "", "f(n) = f(n - 1)", "defined by itself"),
        ("f(1) > 0", "", "log(x) = x", "already has a meaning"),
    ],
)
def test_a_mistake_is_refused_with_its_place(statement, given, let, message):
    with pytest.raises(InputError, match="at character") as raised:
        read(statement, given, let)
    assert message in str(raised.value)


def test_definitions_cannot_build_a_monster():
    doubling = ", ".join(f"f{k + 1}(x) = f{k}(x + 1) + f{k}(2*x)" for k in range(40))
    for statement, let in (("f40(y) > 0", f"f0(x) = x, {doubling}"), ("f(f(f(9))) > 0", "f(x) = 9^x")):
        with pytest.raises(LimitError):
            read(statement, let=let)


@pytest.mark.parametrize("name", [*FUNCTIONS, "sum", "Log", "E", "Var_P", "KL", "TV", "\u0435xp", "l\u03bfg"])
def test_an_arbitrary_function_cannot_pass_for_a_known_one(name):
    assert text(Term("call", name, variable("x"))) == f"{name!a}(x)"


def test_each_lemma_and_its_twin_are_read_and_differ():
    for lemma, twin in lemmas():
        assert read(*lemma[1:]) != read(*twin[1:])


def test_a_witness_shows_its_tables_and_the_index_that_fails():
    reading = parse_statement("d(i) <= E[X] for i=1..n", ["X random, d sequence"])
    entries = {("d", 2): 5, ("X", 2): 3, ("p", 2): 1}
    tables = {(name, (number(at),)): number(entry) for (name, at), entry in entries.items()}
    witness = Witness(reading, {"n": number(2), "N": number(2)}, tables)
    assert witness.point == {"n": 2, "N": 2, "p": [0, 1], "X": [0, 3], "d(2)": 5}
    case = witness.case(None)
    assert (case.label, case.left, case.right) == ("d(2) <= E[X]", "5", "3")


def test_where_a_mean_has_no_value_the_random_variable_is_given():
    with pytest.raises(UndefinedError, match=r"X = \["):
        prove("E[log(X)] <= E[X]", given="X random")


def test_a_stronger_statement_is_not_assumed():
    assert prove("sum(1/i, i=1..n) <= 2", given="n >= 1", strengthen="n <= 1").counterexample == {"n": 4}


def test_the_least_constant_is_bracketed():
    constant = prove("x*(1 - x) <= C", least="C").constant
    assert (
        constant.refuted_at
        < Fraction(1, 4)
        <= constant.proved_at
        <= constant.refuted_at * Fraction(1001, 1000)
    )
