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
