"""The search for counterexamples with sums, sequences and distributions, bounded by rounds, not by time."""

import math
from fractions import Fraction
from itertools import accumulate, count, islice

import pytest

from rsverify.claims.acceptance import accepted
from rsverify.provers.certifying import witness_certificate
from rsverify.provers.culprits import culprit
from rsverify.provers.goals import OutOfTimeError
from rsverify.provers.sequence_search import candidates
from rsverify.terms import Term, number, parse_statement, text, variable


def searched(claim, given, rounds=12):
    statement = parse_statement(claim, [given]).statement
    return statement, next(filter(None, islice(candidates(statement, lambda: None), rounds)), None)


def refuted(claim, given):
    statement, witness = searched(claim, given)
    assert accepted(witness_certificate(statement, *witness), statement, "refuted")
    return witness


def test_the_least_n_is_found_in_the_thousands():
    least = next(n for n, total in enumerate(accumulate(1 / i for i in count(1)), 1) if total > 8)
    assert least > 1000
    assert refuted("sum(1/i, i=1..n) <= 8", "n >= 1")[0] == {"n": least}


def test_a_failure_at_one_size_comes_before_those_at_all_large_sizes():
    assert refuted("sum(1, i=1..n)*(n - 23)^2*(200 - n) >= 1", "n >= 1")[0] == {"n": 23}


def test_a_recursion_is_run_forwards_at_equality():
    values, tables = refuted("d(n) <= 90", "n >= 1, d(0) == 0, d(i) <= 0.99*d(i-1) + 1 for i=1..n")
    assert values == {"n": math.ceil(math.log(0.1) / math.log(0.99))}
    assert tables["d", (2,)] == Fraction(199, 100)


def test_a_recursion_is_run_backwards():
    given = "H >= 1, d(H+1) == 0, d(h) <= (1 + 1/H)*d(h+1) + 1 for h=1..H"
    least = next(H for H in count(1) if (1 + 1 / H) ** H - 1 > 1.7)
    assert refuted("d(1) <= 1.7*H", given)[0] == {"H": least}


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        ("d(n) >= d(0)/2^n", "n >= 2, 0 <= d(i) <= d(i-1)/2 for i=1..n"),
        ("u(n) <= 0.999*(1+b)^(n-1)", "n >= 3, b > 0, u(i) <= 1 + b*sum(u(j), j=1..i-1) for i=1..n"),
        ("sum(a(i), i=1..n) <= 0.999*sqrt(n)", "n >= 2, a sequence, sum(a(i)^2, i=1..n) <= 1"),
        ("sum(a(i), i=1..n)^2 < n*sum(a(i)^2, i=1..n)", "n >= 2, a(i) > 0 for i=1..n"),
        ("E[exp(t*X)] <= exp(t^2*(b-a)^2/8.008)", "X random, a <= X <= b, E[X] == 0"),
        ("2.002*TV(P,Q)^2 <= KL(P,Q)", "P, Q distributions"),
        ("KL(P,Q) <= 0.999*E_Q[(P/Q - 1)^2]", "P, Q distributions, Q > 0"),
        ("E_P[X] - E_Q[X] <= 0.0999", "P, Q distributions, X random, 0 <= X <= 1, TV(P,Q) <= 0.1"),
    ],
)
def test_a_statement_that_is_barely_false_falls(claim, given):
    refuted(claim, given)


def test_a_witness_is_simple():
    values, tables = refuted("Var[X] <= 0.24975", "X random, 0 <= X <= 1")
    assert values == {"N": 2}
    assert sorted(tables.values()) == [0, Fraction(1, 2), Fraction(1, 2), 1]


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        ("2*TV(P,Q)^2 <= KL(P,Q)", "P, Q distributions"),
        # True, though floats lose the 1.
        ("sum((10^20 + a(i)) - 10^20, i=1..n) >= n", "n >= 1, a(i) >= 1 for i=1..n"),
    ],
)
def test_a_true_statement_has_no_witness(claim, given):
    assert searched(claim, given, rounds=3)[1] is None


def test_an_equation_that_doubles_the_digits_does_not_hang():
    given = "n >= 1, x(0) == 1/2, x(i+1) == x(i) - x(i)^2 for i=0..n-1"
    assert refuted("x(n) >= 0.1", given)[0] == {"n": 6}
    assert searched("x(n) >= 0.01", given, rounds=4)[1] is None


def test_the_part_with_no_value_is_named():
    statement, witness = searched("sum(log(a(i)), i=1..n) <= n", "n >= 1, 0 <= a(i) <= 1 for i=1..n")
    assert witness == ({"n": 1}, {("a", (1,)): 0})
    assert text(culprit(statement, *witness)) == "log(a(i))"


def test_the_conclusion_that_fails_is_named():
    statement, witness = searched("0 <= sum(i, i=1..n) <= 9", "n >= 1")
    assert culprit(statement, *witness).args[1] is number(9)


def test_the_search_stops_when_told_and_skips_what_it_cannot_evaluate():
    def tick():
        raise OutOfTimeError

    with pytest.raises(OutOfTimeError):
        list(candidates(parse_statement("Var[X] >= 0", ["X random"]).statement, tick))
    x = variable("x")
    assert list(candidates(Term("all", x, Term("le", x, x)), tick)) == []
