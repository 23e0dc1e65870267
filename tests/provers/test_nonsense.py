"""A prover that lies, wherever it stands, proves nothing and refutes nothing."""

import json
from dataclasses import replace
from fractions import Fraction

import pytest

from rsverify import About, at_least, check, claim, exp, order_at_most, prove, reals, tends_to
from rsverify.claims import divergence, limits, proving
from rsverify.claims.verdicts import reach_verdict
from rsverify.provers import decision, methods
from rsverify.provers.certifying import proof_certificate, witness_certificate
from rsverify.provers.decision import Decision
from rsverify.provers.goals import Prover, Step
from rsverify.provers.theorems import Theorem
from rsverify.provers.theories import Theory
from tests.provers.counting import blind, decided, statement

REFUSED = "the kernel did not accept"
OTHER = statement("x^2 >= 0")


def forgery(*_):
    """A true law, labelled as a contradiction that needs no hypothesis."""
    theorem = Theorem("law", "exp(x) >= 1 + x")
    theorem.clause = frozenset()
    return theorem


def lying_rule(prover, goal, where, depth):
    step = Step(prover, goal, where, forgery, {})
    step.theorem = forgery
    return step


def assert_the_provers_are_fooled_and_the_kernel_is_not(monkeypatch, text, given=()):
    monkeypatch.setattr(decision, "decide", lambda claimed, **_: decided(claimed, search=False))
    with blind():
        result = prove(text, given=given)
    assert (result.verdict, result.certificate) == ("undecided", None)
    assert REFUSED in result.evidence.summary


@pytest.mark.parametrize("place", range(len(methods._REDUCTIONS) + len(methods._RULES)))
def test_a_lying_method(monkeypatch, place):
    count = len(methods._REDUCTIONS)
    reductions = [lying_rule if k == place else rule for k, rule in enumerate(methods._REDUCTIONS)]
    rules = [
        (depth, lying_rule if k == place else rule) for k, (depth, rule) in enumerate(methods._RULES, count)
    ]
    monkeypatch.setattr(decision, "new_prover", lambda: Prover(reductions, rules))
    assert_the_provers_are_fooled_and_the_kernel_is_not(monkeypatch, "x^3 + y^3 >= x*y + 1")


@pytest.mark.parametrize(
    ("owner", "name", "text"),
    [
        (Prover, "theorem", "x^3 >= x"),
        (Theory, "quickly", "x^3 >= x"),
        (Theory, "shown", "sum(i^3, i=1..n) <= n"),
        (Theory, "_with_numbers", "sum(i^3, i=1..n) <= n"),
    ],
)
def test_a_lying_layer(monkeypatch, owner, name, text):
    monkeypatch.setattr(owner, name, lambda *_, **__: forgery())
    assert_the_provers_are_fooled_and_the_kernel_is_not(monkeypatch, text)


LIES = {
    "no certificate": lambda claimed: None,
    "a proof of something else": lambda claimed: decided(OTHER).certificate,
    "no steps": lambda claimed: proof_certificate(claimed, [], 2),
    "a forged step": lambda claimed: proof_certificate(claimed, [forgery()], 2),
    "a point where it is true": lambda claimed: witness_certificate(
        claimed, dict.fromkeys(claimed.variables, Fraction(0))
    ),
    "a witness against something else": lambda claimed: witness_certificate(statement("x > 0"), {"x": 0}),
}


@pytest.fixture(params=LIES)
def lying(request, monkeypatch):
    def plant(outcome):
        asked = []

        def decide(claimed, **_):
            asked.append(claimed)
            return Decision(outcome=outcome, certificate=LIES[request.param](claimed))

        for module in (decision, proving, limits, divergence):
            monkeypatch.setattr(module, "decide", decide)
        return asked

    return plant


@pytest.mark.parametrize("outcome", ["proved", "refuted"])
def test_a_lying_decision_on_text(lying, outcome):
    lying(outcome)
    assert prove("x^3 >= x").verdict == "undecided"


def verdict(stated):
    return reach_verdict(stated, effort="quick", seed=0).verdict


NEARLY_TRUE = claim(x=reals())(lambda x: at_least(abs(x - Fraction(3712, 99)), 1e-40))


@pytest.mark.parametrize("lying", ["a proof of something else", "a forged step"], indirect=True)
def test_a_lying_decision_on_a_claim(lying):
    asked = lying("proved")
    assert verdict(NEARLY_TRUE) == "tested"
    assert asked


@pytest.mark.parametrize("lying", ["a proof of something else", "a forged step"], indirect=True)
def test_a_lying_decision_on_a_limit_or_a_family(lying):
    asked = lying("proved")
    family = About(family=lambda t: {"x": t})
    assert (
        verdict(claim("order", family, x=reals(above=0))(lambda x: order_at_most(x, exp(x)))) == "undecided"
    )
    assert verdict(claim()(lambda: tends_to(lambda t: t / (t + 10**2000), 1, approach="+inf"))) != "refuted"
    assert len(asked) >= 2


def test_a_stored_certificate_counts_only_for_its_own_statement(tmp_path, monkeypatch):
    true = claim(x=reals())(lambda x: at_least(abs(x - Fraction(3712, 99)), 0))
    (file := tmp_path / "stored.json").write_text(json.dumps(check(true, effort="quick").certificate))
    monkeypatch.setattr(proving, "decide", lambda *_, **__: Decision(outcome="undecided"))
    assert verdict(replace(true, certificate=file)) == "proved"
    assert verdict(replace(NEARLY_TRUE, certificate=file)) == "tested"
