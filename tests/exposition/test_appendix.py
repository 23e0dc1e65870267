import re
import shutil
import subprocess

import pytest

from rsverify.evidence.appendix import write_appendix
from rsverify.papers.index import papers_at
from tests.headline import results_on_record

HOSTILE = r'''
from rsverify import *

WORDS = "\\input{secret} 100% $x$ & #1 a_b ^^5c ~ {{ \\end{document} \u03b2 Erd\u0151s \u4e2d \x00 "
WORDS += "9" * 9000


@claim("mine", About(title=WORDS, place=WORDS, reading=f"`{WORDS}`", latex=r"\input{secret}"), x=reals())
def square(x):
    """\\input{secret} stays text."""
    return at_least(x * x, x, WORDS)


@claim("yours", About(latex=r"\log x \le x - 1", symbols={"x": WORDS[:40]}), x=reals(above=0))
def tangent(x):
    return at_most(log(x), x - 1)
'''


def compiled(path):
    """The log of pdflatex, and the text of the pages."""
    if not (shutil.which("pdflatex") and shutil.which("pdftotext")):
        pytest.skip("pdflatex or pdftotext is not on PATH")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", path.name]
    run = subprocess.run(command, cwd=path.parent, capture_output=True, text=True, errors="replace")
    assert run.returncode == 0, run.stdout[-2000:]
    pages = subprocess.check_output(["pdftotext", path.with_suffix(".pdf"), "-"], text=True)
    return run.stdout, " ".join(pages.split())


def test_the_ledgers_appendix_compiles_with_every_formula_set_and_within_the_margins(tmp_path):
    results, path = results_on_record(), tmp_path / "ledger.tex"
    write_appendix(results, path, papers_at(None), is_ledger=True)
    assert r"\backslash" not in path.read_text()
    assert "are not told here" not in path.read_text()
    log, pages = compiled(path)
    assert not re.search(r"Overfull \\hbox|Missing character", log)
    assert all(result.id in pages for result in results if len(result.id) < 24 and result.about.title)


def test_a_users_text_stays_text(cli, tmp_path):
    (tmp_path / "mine.py").write_text(HOSTILE)
    (tmp_path / "secret.tex").write_text("LEAKED")
    path = tmp_path / "mine.tex"
    assert (
        cli("check", "--file", tmp_path / "mine.py", "--effort", "quick", "--appendix", path).exit_code == 1
    )
    _, pages = compiled(path)
    assert "LEAKED" not in pages
    assert r"\input{secret} stays text." in pages
    assert "100% $x$ & #1" in pages


@pytest.mark.parametrize(
    ("statement", "given", "words"),
    [
        ("log(1+x) <= x", "x > -1", "tangent"),
        ("sum(a(i), i=1..n) >= 0", "a sequence, n >= 1", "Counterexample"),
    ],
)
def test_prove_writes_the_proof_or_the_counterexample(cli, tmp_path, statement, given, words):
    cli("prove", statement, "--given", given, "--appendix", tmp_path / "lemma.tex")
    assert words in compiled(tmp_path / "lemma.tex")[1]


@pytest.mark.parametrize("command", [("prove", "x^2 >= 0"), ("check", "tradeoff.fact-4")])
def test_only_an_earlier_appendix_is_replaced(cli, tmp_path, command):
    paper = tmp_path / "paper.tex"
    paper.write_text("My paper")
    for path, message in ((paper, "choose another name"), (tmp_path / "no" / "a.tex", "no folder")):
        run = cli(*command, "--appendix", path)
        assert (run.exit_code, run.stdout) == (2, "")
        assert message in run.stderr
    assert paper.read_text() == "My paper"
    assert [cli(*command, "--appendix", tmp_path / "a.tex").exit_code for _ in range(2)] == [0, 0]


@pytest.mark.parametrize(
    ("statement", "formulas"),
    [
        ("3*(1/2) < 2", [r"3 \cdot \frac{1}{2} < 2"]),
        ("-3*0.5*x <= x", [r"3 \cdot \tfrac{1}{2}x"]),
        ("-prod(2, i=1..3)*3 == -24", [r"\left( - \prod^{3}_{i = 1}2 \right) \cdot 3"]),
        ("-(2*sum(i, i=1..3))*3 == -36", [r"\left( - 2 \, \sum^{3}_{i = 1}i \right) \cdot 3"]),
        ("x1 == x_1", [r"\mathit{x1} = x_{1}", r"\mathit{x1}$ =", "x_{1}$ ="]),
        ("a(1) == a1", [r"a_{1} = \mathit{a1}", r"\mathit{a1}$ ="]),
        ("x1 == x2", ["x_{1} = x_{2}"]),
        ("(2e30)^x >= 1e20", [r"(2 \cdot 10^{30})^{x}", "10^{20}"]),
        ("ab == a*b", [r"\mathrm{ab} = ab", r"\mathrm{ab}$ ="]),
    ],
)
def test_a_formula_cannot_be_read_as_another(cli, tmp_path, statement, formulas):
    given = ("--given", "a sequence") * ("a(" in statement)
    cli("prove", statement, *given, "--appendix", tmp_path / "a.tex")
    written = (tmp_path / "a.tex").read_text().replace(" ", "")
    assert [x for x in formulas if x.replace(" ", "") not in written] == []


def test_the_sides_are_told_from_variables_called_left_and_right(cli):
    shown = cli("prove", "left + 5 <= right", "--given", "left == 1, right == 2").stdout
    rows = " ".join(shown.partition("Counterexample")[2].split())
    assert rows.startswith("left = 1 right = 2 left side = 6 right side = 2")
    assert "needs left side <= right side" in rows


@pytest.mark.parametrize(
    ("arguments", "code", "stale"),
    [
        (("x >= 0", "--given", "x > 1, x < 0"), 3, {"a.json", "a.v"}),
        (("1/x >= 1/x",), 2, {"a.json", "a.v", "a.tex"}),
        (("x >=",), 2, {"a.json", "a.v", "a.tex"}),
        (("sum(i^2, i=1..n) >= 0",), 2, {"a.v"}),
        (("x^2 >= 0",), 0, set()),
    ],
)
def test_a_file_left_from_an_earlier_run_is_pointed_out(cli, tmp_path, arguments, code, stale):
    files = [tmp_path / name for name in ("a.json", "a.v", "a.tex")]
    options = ("--certificate", files[0], "--coq", files[1], "--appendix", files[2])
    assert "before this run" not in cli("prove", "x^2 >= 0", *options).stderr
    before = {file.name: file.read_text() for file in files}
    run = cli("prove", *arguments, *options)
    assert run.exit_code == code
    assert {file.name for file in files if f"{file} is unchanged" in run.stderr} == stale
    assert all((tmp_path / name).read_text() == before[name] for name in stale)


@pytest.mark.parametrize(
    "command", [("recheck", "missing.json", "--coq"), ("check", "no-claim", "--appendix")]
)
def test_other_commands_point_out_an_earlier_file_too(cli, tmp_path, command):
    (file := tmp_path / "earlier").write_text("earlier")
    assert f"{file} is unchanged" in cli(*command, file).stderr
