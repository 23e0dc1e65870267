"""Means, variances and divergences, for every number of outcomes. No search covers for the provers."""

import pytest

from rsverify import at_most, claim, distributions, equal, reals, stages
from rsverify.claims.acceptance import accepted
from rsverify.claims.reading import read
from rsverify.planning import entropic_value
from rsverify.provers.decision import decide
from rsverify.terms import parse_statement

LAWS = "P, Q distributions"


def is_proved(statement):
    decision = decide(statement, seconds=60, search=False)
    assert "seconds" not in decision.reason, "it only ran out of time"
    return accepted(decision.certificate, statement, "proved") is not None


@pytest.mark.parametrize(
    ("text", "given"),
    [
        ("KL(P, Q) <= sum((P - Q)^2/Q)", f"{LAWS}, Q > 0"),
        ("log(E[exp(t*X)]) <= t*E[X] + t^2*(b - a)^2/8", "X random, a <= X <= b"),
        ("log(E[exp(a*X)])/a <= log(E[exp(b*X)])/b", "X random, a <= b, a != 0, b != 0"),
        ("KL(P, Q) >= 0", LAWS),
        ("TV(P, Q) <= sqrt(KL(P, Q)/2)", LAWS),
        ("TV(P, Q) <= 1 - exp(-KL(P, Q))/2", LAWS),
        ("E_P[X] <= KL(P, Q) + log(E_Q[exp(X)])", f"{LAWS}, X random"),
        ("abs(E_P[X] - E_Q[X]) <= H*TV(P, Q)", f"{LAWS}, X random, 0 <= X <= H"),
        ("TV(P, R) <= TV(P, Q) + TV(Q, R)", "P, Q, R distributions"),
        ("E[X*log(X)] >= E[X]*log(E[X])", "X random, X > 0"),
        ("E[sqrt(X)] <= sqrt(E[X])", "X random, X >= 0"),
        ("Var[X] <= (b - a)^2/4", "X random, a <= X <= b"),
        ("sqrt(Var[X + Y]) <= sqrt(Var[X]) + sqrt(Var[Y])", "X, Y random"),
        ("E[exp(t*X)] <= exp((exp(t) - 1 - t)*Var[X])", "X random, X <= 1, E[X] == 0, t >= 0"),
    ],
)
def test_lemmas_given_as_text(text, given):
    assert is_proved(parse_statement(text, [given]).statement)


def test_jensen_needs_no_hint():
    @claim(law=distributions(reals()), beta=reals(above=0))
    def seeks_risk(law, beta):
        return at_most(law.expect(lambda x: x), entropic_value(law.expect, beta))

    assert is_proved(read(seeks_risk).statement())


def test_law_of_total_variance():
    def variance_of_next_value(now):
        mean = now.expect(lambda later: later.policy_value(0))
        return now.expect(lambda later: (later.policy_value(0) - mean) ** 2)

    @claim(at=stages())
    def total_variance(at):
        # The square of the earnings telescopes along a path, to the square of the return.
        growth = at.expected_total(lambda now: (now.earned + now.reward) ** 2 - now.earned**2)
        variance_of_return = at.earned**2 + growth - (at.earned + at.policy_value(0)) ** 2
        return equal(variance_of_return, at.expected_total(variance_of_next_value))

    assert is_proved(read(total_variance).statement())
