"""A written proof gives `proved` only for a true line whose hypotheses some example meets."""

import math
from dataclasses import replace

import pytest

from rsverify.claims import About, at_most, claim, reals
from rsverify.claims.definition import linked
from rsverify.claims.theorems import stated
from rsverify.claims.verdicts import reach_verdict
from rsverify.deduction import sums
from rsverify.deduction.pieces import StepError
from rsverify.deduction.reasons import Peeled
from rsverify.deduction.settings import Setting
from rsverify.rechecking import recheck, save_certificate
from rsverify.terms.notation import Index, between, each, implies, same, sqrt, symbols, total, unknown, whole

n, x = symbols("n x")
i, upto = Index("i", 1, n), Index("upto", 0, n)
f = unknown("f", i)


def bounded(examples=({"n": 3, "f": lambda i: 1 / i},)):
    setting = Setting("bounded", (n,), lambda: examples)
    setting.suppose("n is a count.", whole(n) & (n >= 0))
    setting.suppose("Each term lies in [0, 1].", each(i, between(0, f, 1)), usual=True)
    return setting


def at_most_n(setting, share=1):
    @setting.line(total(i, f) <= share * n)
    def line(proof):
        """The sum is small."""
        return proof.summed(i, f <= share), sums.count.applied()

    return line


def verdict(line, **changes):
    return reach_verdict(replace(stated("mine", About(), line), **changes), effort="quick", seed=0)


def test_a_true_line_is_proved_with_its_outline_and_a_certificate_that_rechecks():
    result = verdict(at_most_n(bounded()))
    assert result.verdict == "proved"
    assert [line.role for line in result.outline] == ["hypothesis", "hypothesis", "conclusion"]
    assert recheck(result.certificate).verdict == "proved"


def test_a_false_line_is_open_even_if_the_examples_miss_it():
    result = verdict(at_most_n(bounded([{"n": 2, "f": lambda i: 0}]), share=0))
    assert (result.verdict, result.outline[-1].role) == ("undecided", "open")


def test_a_line_that_leans_on_an_open_one_is_not_proved_and_names_it():
    setting = bounded([{"n": 2, "f": lambda i: 0}])
    wrong = setting.have("Each term is 0.", each(i, f == 0))
    setting.have("This one is fine.", n + 1 > 0)
    line = setting.line(total(i, f) == 0)(lambda proof: proof.summed(i, f == 0, wrong))
    result = verdict(line)
    assert result.verdict == "undecided"
    assert [each.words for each in result.outline if each.role == "open"] == ["Each term is 0."]


@pytest.mark.parametrize(
    ("examples", "reason"),
    [
        ((), "no example"),
        ([{"n": 1, "f": lambda i: 2}], "Each term lies"),
        ([{"n": 1}], "no value"),
        ([{"n": 1, "f": lambda i: math.inf}], "not finite"),
    ],
)
def test_hypotheses_must_be_met_by_examples(examples, reason):
    result = verdict(at_most_n(bounded(examples)))
    assert result.verdict == "undecided"
    assert reason in result.evidence.summary


def test_hypotheses_that_contradict_each_other_prove_nothing():
    setting = bounded()
    setting.suppose("And n is negative.", n < 0)
    assert verdict(setting.have("Anything follows.", n == 7)).verdict == "undecided"


def test_a_stored_certificate_serves_only_the_statements_that_it_holds(tmp_path):
    setting = bounded([{"n": 2, "f": lambda i: 0}])
    true, other = at_most_n(setting), setting.have("n is no less than -1.", n >= -1)
    claims = linked([stated("a", About(), true), stated("b", About(), other)])
    save_certificate(
        reach_verdict(claims[0], effort="quick", seed=0).certificate, path := tmp_path / "c.json"
    )
    unscripted = replace(other, script=lambda proof: proof.have(n < 0))
    assert verdict(unscripted, certificate=path).verdict == "proved"
    assert verdict(at_most_n(setting, share=0), certificate=path).verdict == "undecided"


def test_a_proof_of_something_else_does_not_prove_a_function():
    false = claim("mine", About(theorem=at_most_n(bounded())), y=reals())(lambda y: at_most(1, (y - 37) ** 2))
    assert reach_verdict(false, effort="quick", seed=0).verdict == "undecided"


@pytest.mark.parametrize(("is_supposed", "expected"), [(False, "undecided"), (True, "proved")])
def test_a_definition_supposes_nothing(is_supposed, expected):
    setting = Setting("roots", (x,), lambda: [{"x": 4}])
    setting.suppose("x is large.", x >= (1 if is_supposed else -1))
    _, definition = setting.define("The root.", "z", sqrt(x))
    assert verdict(setting.have("x is not negative.", x >= 0, definition)).verdict == expected


def test_only_what_the_certificate_proves_is_shown_as_a_step():
    setting = bounded()
    setting.have("Never used.", n + 1 < n)
    assert [line.role for line in verdict(setting.have("Plain.", n == n)).outline][2:] == ["conclusion"]


def test_a_line_that_changed_since_the_certificate_shows_only_its_proved_part(tmp_path):
    def theorem(middle):
        setting = bounded()
        line = setting.line(middle)(lambda proof: proof.summed(i, f >= 0))
        return setting.have("So it is above -1.", total(i, f) > -1, line)

    save_certificate(verdict(theorem(total(i, f) >= 0)).certificate, path := tmp_path / "c.json")
    result = verdict(theorem((total(i, f) >= 0) & (n == 7)), certificate=path)
    assert [line.term for line in result.outline if line.role == "step"] == [(total(i, f) >= 0).term]


def test_a_hypothesis_must_hold_on_its_probes():
    setting = bounded()
    setting.suppose("There are few terms.", n <= 3, probes=lambda: [{"n": 4}])
    assert "not true of the code" in verdict(at_most_n(setting)).evidence.summary


@pytest.mark.parametrize(("step", "holds"), [(1, True), (0, False), (-1, False)])
def test_an_induction_may_only_lean_on_smaller_cases(step, holds):
    partial = total(i.over(1, upto), f)

    @bounded().line(each(upto, partial >= 0), induction=upto)
    def line(proof):
        return Peeled(partial), proof.earlier.at(upto=upto - step)

    if holds:
        assert all(goal.is_met_by(theorem.clause) for goal, theorem in line.proofs)
    else:
        with pytest.raises(StepError):
            _ = line.proofs


def test_a_lemma_needs_its_hypotheses():
    setting = bounded().extended(x)
    equation = total(i, same(x, i) * f) == f.at(i=x)
    assert setting.have("In range.", implies(i.holds(x), equation), sums.pick.applied()).proofs
    with pytest.raises(StepError):
        _ = setting.have("Anywhere.", implies(whole(x), equation), sums.pick.applied()).proofs


def test_a_chain_of_comparisons_and_a_float_are_refused():
    with pytest.raises(TypeError, match="between"):
        _ = 0 <= x <= 1
    with pytest.raises(TypeError, match="exact"):
        _ = x + 0.1


@pytest.mark.parametrize("name", ["f", "n"])
def test_a_definition_cannot_reuse_a_name(name):
    with pytest.raises(StepError, match="already"):
        bounded().define("Again.", name, i, 1)
