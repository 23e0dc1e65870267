"""`--coq` on `prove` and `recheck`: what is written, and what is refused. None of this needs Coq."""

import json
import re
from fractions import Fraction as F

import pytest

from rsverify import to_coq
from rsverify.errors import InputError
from rsverify.provers.certifying import witness_certificate
from rsverify.terms import Term, number, variable
from tests.kernel.specimens import proof
from tests.kernel.test_mutation import with_statement
from tests.provers.counting import statement

TANGENT = statement("exp(x) >= 1 + x")


def theorem(text):
    """Without its comments and line ends."""
    found = re.search(r"Definition theorem : Prop :=(.*?)\.\n\n", text, re.DOTALL)[1]
    return " ".join(re.sub(r"\(\*.*?\*\)", "", found).split())


@pytest.fixture
def saved(tmp_path):
    def save(certificate):
        (file := tmp_path / "certificate.json").write_text(json.dumps(certificate))
        return file

    return save


def test_prove_and_recheck_write_the_same_file(cli, tmp_path):
    first, second, certificate = (tmp_path / name for name in ("first.v", "second.v", "proof.json"))
    claim = "log(1+x) >= x/2", "--given", "0 <= x <= 1"
    assert cli("prove", *claim, "--coq", first, "--certificate", certificate).exit_code == 0
    assert cli("recheck", certificate, "--coq", second).exit_code == 0
    assert not re.search("Admitted|admit|Axiom|Parameter|Hypothesis", first.read_text())
    assert first.read_text() == second.read_text() == to_coq(certificate)
    assert theorem(first.read_text()) == r"forall x : R, 0 <= x -> x <= 1 -> 0 < 1 + x /\ x / 2 <= ln (1 + x)"


@pytest.mark.parametrize(
    ("text", "given", "expected"),
    [
        ("x/x == 1", "x > 0", r"forall x : R, 0 < x -> x <> 0 /\ x / x = 1"),
        ("x > 0", "1/x > 0", "forall x : R, x <> 0 -> 0 < 1 / x -> 0 < x"),
        ("x^y > 0", "x > 0", r"forall x y : R, 0 < x -> has_power x y /\ 0 < power x y"),
        ("x^(-1/2) > 0", "x > 0.25", r"forall x : R, 0.25 < x -> 0 < x /\ 0 < power x (- 1 / 2)"),
        ("sqrt(n) >= 1", "n integer, n > 0", r"forall n : R, 0 < n -> whole n -> 0 <= n /\ 1 <= sqrt n"),
        ("-x^2 <= (-x)^2", "", "forall x : R, - x ^ 2 <= (- x) ^ 2"),
        ("x - (y - x) == 2*x - y", "", "forall x y : R, x - (y - x) = 2 * x - y"),
    ],
)
def test_the_theorem_reads_like_the_statement_and_gives_each_part_a_value(text, given, expected):
    assert theorem(to_coq(proof(statement(text, given)))) == expected


def test_a_refutation_states_the_hypotheses_and_the_values_outside_its_negation():
    certificate = witness_certificate(statement("log(x) >= x", "x < 3"), {"x": F(1, 3)})
    assert theorem(to_coq(certificate)) == r"let x : R := 1 / 3 in x < 3 /\ 0 < x /\ ~ (x <= ln x)"


def test_only_definitions_that_the_theorem_uses_stand_above_it():
    text = to_coq(proof(statement("ceil(x) >= x")))
    assert re.findall(r"(?m)^Definition (\w+)", text)[:3] == ["floor", "ceil", "theorem"]


def test_a_name_stays_a_name():
    name = variable('x : R, True. Axiom a : False. (* "')
    text = to_coq(witness_certificate(Term("lt", name, number(0)), {name.args[0]: F(1)}))
    assert re.fullmatch(r"let (\w+) : R := 1 in ~ \(\1 < 0\)", theorem(text))


def test_a_step_with_a_sum_is_refused_by_name_and_the_verdict_is_still_given(cli, tmp_path):
    (file := tmp_path / "sum.v").write_text("earlier")
    result = cli("prove", "sum(i^2, i=1..n) >= 0", "--coq", file)
    assert (result.exit_code, "proved" in result.stdout, file.read_text()) == (2, True, "earlier")
    assert re.search(r"step \d+ \(\w+\) has no translation to Coq", result.stderr)


@pytest.mark.parametrize("name", ["exp", "@exp", "f. Axiom a : False"])
def test_an_unknown_function_is_refused_whatever_its_name(name):
    square = Term("pow", Term("call", name, variable("x")), number(2))
    with pytest.raises(InputError, match=r"step \d+ .* an unknown function"):
        to_coq(proof(Term("le", number(0), square)))


def test_a_witness_that_coq_would_not_finish_is_refused():
    certificate = witness_certificate(statement("exp(x)/(1 + exp(x)) > 2/x + 1"), {"x": F(10**9)})
    with pytest.raises(InputError, match="too large"):
        to_coq(certificate)


def test_an_invalid_certificate_gives_no_file(cli, saved, tmp_path):
    invalid = with_statement(proof(TANGENT), statement("exp(x) > 1 + x"))
    assert cli("recheck", saved(invalid), "--coq", tmp_path / "a.v").exit_code == 1
    assert not (tmp_path / "a.v").exists()
    with pytest.raises(InputError, match="invalid"):
        to_coq(invalid)


def test_no_input_or_other_output_is_written_over(cli, saved, tmp_path):
    before = (file := saved(proof(TANGENT))).read_text()
    assert cli("recheck", file, "--coq", file).exit_code == 2
    assert cli("recheck", file, file, "--coq", tmp_path / "a.v").exit_code == 2
    assert cli("prove", "1 < 2", "--certificate", file, "--coq", file).exit_code == 2
    assert (file.read_text(), list(tmp_path.iterdir())) == (before, [file])


def test_a_file_name_that_coqc_cannot_read_is_pointed_out(cli, saved, tmp_path):
    result = cli("recheck", saved(proof(TANGENT)), "--coq", tmp_path / "my-proof.v")
    assert (result.exit_code, "coqc cannot read" in result.stderr) == (0, True)
