"""`rsverify recheck` on files that are sound, invalid, damaged and too large, and what it has to trust."""

import ast
import json
import subprocess
import sys
from fractions import Fraction as F
from pathlib import Path

import pytest

from rsverify import kernel
from rsverify.errors import InputError, LimitError
from rsverify.kernel.certificates import MAX_DIGITS, MAX_ENTRIES, check
from rsverify.kernel.facts import Fact, RejectedError
from rsverify.kernel.forms import ZERO, atom, variable as unknown
from rsverify.provers.certifying import proof_certificate, witness_certificate
from rsverify.provers.theorems import Theorem
from rsverify.rechecking import MAX_BYTES
from rsverify.terms import Term, number, variable
from tests.kernel.specimens import PAIRS, proof
from tests.kernel.test_mutation import with_statement
from tests.provers.counting import statement

TRUE, FALSE = PAIRS[0]
X, NOUGHT = variable("x"), number(0)


@pytest.fixture
def rechecked(cli, tmp_path):
    def run(content):
        text = content if isinstance(content, str) else json.dumps(content)
        (file := tmp_path / "certificate.json").write_text(text)
        return cli("recheck", file)

    return run


def test_a_proof_and_a_witness_are_valid(rechecked):
    for document, kind in ((proof(TRUE), "proof"), (witness_certificate(FALSE, {"x": F(0)}), "refutation")):
        result = rechecked(document)
        assert (result.exit_code, f"a valid {kind}" in result.stdout) == (0, True)


def test_an_invalid_certificate_exits_1_and_shows_its_own_statement(rechecked):
    result = rechecked(with_statement(proof(TRUE), FALSE))
    assert (result.exit_code, "1 + x < exp(x)" in result.stdout) == (1, True)
    assert rechecked(witness_certificate(TRUE, {"x": F(0)})).exit_code == 1


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda sound: "", "not JSON"),
        (lambda sound: json.dumps(sound)[:-20], "cut short"),
        (lambda sound: "[" * 100_000, "not JSON"),
        (lambda sound: [sound], "format"),
        (lambda sound: {**sound, "version": 2}, "version 2"),
        (lambda sound: {**sound, "verdict": "tested"}, "verdict"),
        (lambda sound: {key: x for key, x in sound.items() if key != "verdict"}, "verdict"),
        (lambda sound: {**sound, "steps": None}, "steps"),
        (lambda sound: {**sound, "steps": [["trust"]]}, "not a rule"),
        (lambda sound: {**sound, "steps": [["instance", 0, []]]}, "earlier entry"),
        (lambda sound: {**sound, "goals": [-1]}, "earlier entry"),
        (lambda sound: {**sound, "terms": [["pi"]]}, "not a statement"),
        (lambda sound: {**sound, "terms": [["num", "0.5"]]}, "not a rational"),
        (lambda sound: {**sound, "forms": [["bound", "@0"]]}, "not an atom"),
        (lambda sound: " " * (MAX_BYTES + 1), "limit"),
    ],
)
def test_a_damaged_file_exits_2_and_says_why(rechecked, damage, words):
    result = rechecked(damage(proof(TRUE)))
    assert (result.exit_code, result.stdout) == (2, "")
    assert words in result.stderr
    assert "certificate.json" in result.stderr


SUM_OF_TWO = [["variable", "x"], ["form", ["1", [0, "1"]], ["1"]], ["base", 0]]


@pytest.mark.parametrize(
    "change",
    [
        {"steps": [None] * (MAX_ENTRIES + 1)},
        {"terms": [["num", "9" * (MAX_DIGITS + 1)]]},
        {"terms": [["var", "x"], *(["neg", k] for k in range(300))]},
        {"forms": [*SUM_OF_TWO, ["form", ["1", [1, "1000000000"]]]]},
        {"forms": [["form", ["3"]]], "steps": [["combination", [[[[0, True], 10**12]]], []]]},
    ],
)
def test_what_is_past_a_limit_is_refused_before_it_is_worked_on(change):
    with pytest.raises(LimitError):
        check({**proof(TRUE), **change})


def test_exponents_cannot_cancel_the_reason_why_a_fact_has_no_value():
    t = unknown("T").form
    root = (-t) ** F(1, 2)
    hidden = Fact(atom("exp", root + t).form / atom("exp", root).form, True)
    products = [[(Fact(-t), 1)], [(Fact(t, True), 1)], [(hidden, 1), (Fact(ZERO), 1)]]
    absurd = Theorem("large", Theorem("combination", products, []), unknown("T"), 2)
    with pytest.raises((InputError, RejectedError)):
        check(proof_certificate(Term("lt", number(1), NOUGHT), [absurd], 2))


@pytest.mark.parametrize(
    ("claimed", "values"),
    [
        (statement("x > 1", "x > 0"), {"x": 0}),
        (statement("x > 1", "1/x > 0"), {"x": 0}),
        (statement("x >= 1", "x > 0, x integer"), {"x": F(1, 2)}),
        (statement("1/x > 0"), {"x": 0}),
        (statement("x > y"), {"x": 0}),
        (statement("sqrt(x)^2 <= x"), {"x": 2}),
        (statement("sqrt(3 + 2*sqrt(x)) <= 1 + sqrt(x)"), {"x": 2}),
        (statement("floor(log(x)/log(10)) == 3"), {"x": 1000}),
        (Term("all", X, Term("le", X, X)), {}),
        (Term("eventually", X, Term("lt", NOUGHT, X)), {"x": 0}),
    ],
)
def test_a_witness_must_meet_the_hypotheses_and_give_a_false_value(claimed, values):
    with pytest.raises(RejectedError):
        check(witness_certificate(claimed, values))


@pytest.mark.parametrize(
    ("side", "name", "forgery"),
    [
        (Term("call", "exp", X), "x", "0 < exp(x)"),
        (variable("pi"), "pi", "0 < pi"),
        (variable("\u0435"), "\u0435", "0 < \u0435"),
        (variable("x^2 + 1"), "x^2 + 1", "0 < x^2 + 1"),
        (variable("x\n  Statement"), "x\n  Statement", "x\n  Statement"),
    ],
)
def test_a_name_cannot_pass_for_something_else(rechecked, side, name, forgery):
    result = rechecked(witness_certificate(Term("lt", NOUGHT, side), {name: F(0)}))
    assert result.exit_code == 0
    assert forgery not in result.stdout


def test_recheck_loads_neither_sympy_nor_the_provers(tmp_path):
    (file := tmp_path / "proof.json").write_text(json.dumps(proof(TRUE)))
    # An import of a module that is None raises, also in the process that does the checking.
    program = "import sys; sys.modules.update({'sympy': None, 'rsverify.provers': None})\n"
    program += "from rsverify.cli import main; main()"
    run = subprocess.run(
        [sys.executable, "-c", program, "recheck", file], capture_output=True, text=True, check=False
    )
    assert (run.returncode, run.stderr) == (0, "")
    assert "a valid proof" in run.stdout


def test_the_kernel_imports_only_what_it_is_said_to_trust():
    folder, imported = Path(kernel.__file__).parent, set()
    terms = [folder.parent / "terms" / f"{name}.py" for name in ("term", "notation", "building")]
    for file in (*folder.glob("*.py"), *terms, folder.parent / "errors.py"):
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                imported |= (
                    {node.module} if isinstance(node, ast.ImportFrom) else {x.name for x in node.names}
                )
    others = {name for name in imported if name.split(".")[0] not in sys.stdlib_module_names}
    outside = {name for name in others if not name.startswith("rsverify.kernel")}
    assert outside == {"flint", "rsverify.errors", *(f"rsverify.terms.{file.stem}" for file in terms)}
