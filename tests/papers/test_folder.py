"""A user's own folder gets what ours do, and folded ids still resolve."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

import rsverify
from rsverify.bounds import catalogue
from rsverify.claims import check
from rsverify.errors import InputError
from rsverify.papers import ledger, load_paper, recorded_verdicts
from rsverify.papers.index import papers_at

FILES = {
    "paper.toml": """
id = "mine"
title = "My <paper>"
numbered = { lemma = "1 2" }
folded = { "lemma-1.again" = "mine.lemma-1" }
""",
    "bounds.py": """
from rsverify.bounds import Bound
from rsverify.bounds.symbols import H, K
BOUNDS = [Bound("mine.lemma-2", "regret", "upper", H**2 * K, "any agent")]
""",
    "first.py": """
from rsverify.claims import at_most, claim, one_of
SIZES = one_of(1, 2, 3)
@claim("mine.lemma-1", n=SIZES)
def square(n):
    return at_most(n, n**2)
""",
    "second.py": """
from rsverify.bounds import find_bound
from rsverify.claims import at_most, claim
from .first import SIZES, square
@claim("mine.lemma-2", n=SIZES)
def too_small(n):
    return at_most(find_bound("mine.lemma-2").at(horizon=n, episodes=1), 4)
""",
    "figures.py": """
def line(axes, seed):
    axes.plot([0, 1], label="a line")
    return "A line."
FIGURES = {line: ("mine.lemma-1",)}
""",
}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(catalogue, "_folders", dict(catalogue._folders))
    (tmp_path / "mine").mkdir()
    for name, text in FILES.items():
        (tmp_path / "mine" / name).write_text(text)
    return tmp_path / "mine"


def test_a_folder_is_checked_recorded_and_held_to_its_record(cli, folder):
    result = cli("check", "--file", folder)
    assert result.exit_code == 1
    assert "My <paper>" in result.stdout
    assert "2 numbered statements: 1 proved, 1 refuted" in result.stdout
    assert cli("check", "--file", folder, "--record").exit_code == 0
    record = json.loads((folder / "verdicts.json").read_text())
    assert record == {"version": 1, "verdicts": {"mine.lemma-1": "proved", "mine.lemma-2": "refuted"}}
    assert cli("explain", "lemma-2", "--file", folder).exit_code == 0
    (folder / "verdicts.json").write_text(json.dumps(record).replace("refuted", "tested"))
    result = cli("check", "--file", folder)
    assert result.exit_code == 1
    assert "mine.lemma-2 is refuted, but the recorded verdict is tested" in result.stderr


def test_a_folder_has_bounds_and_a_report_with_its_figures(cli, folder, tmp_path):
    pytest.importorskip("matplotlib")
    result = cli("bounds", "--file", folder, "--horizon", "3", "--episodes", "2", "--json")
    assert [(each["id"], float(each["value"])) for each in json.loads(result.stdout)["bounds"]] == [
        ("mine.lemma-2", 18)
    ]
    cli("check", "--file", folder, "--report", tmp_path / "site")
    assert "My &lt;paper&gt;" in (tmp_path / "site/index.html").read_text()
    assert (tmp_path / "site/assets/line.svg").is_file()


def test_under_pytest_a_recorded_refutation_passes_and_a_changed_verdict_fails(folder):
    verdicts = {"mine.lemma-1": "tested", "mine.lemma-2": "refuted"}
    (folder / "verdicts.json").write_text(json.dumps({"version": 1, "verdicts": verdicts}))
    (folder / "test_mine.py").write_text(
        "from rsverify.testing import claim_tests\ntest_all = claim_tests('.')"
    )
    command = [sys.executable, "-m", "pytest", "-q", str(folder / "test_mine.py")]
    output = subprocess.run(command, capture_output=True, text=True).stdout
    assert "1 failed, 1 passed" in output
    assert "the recorded verdict is tested, but mine.lemma-1: proved" in output


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("paper.toml", "id = ", "is not TOML"),
        ("paper.toml", 'id = "mine"', "needs a title"),
        ("paper.toml", 'id = "mine"\ntitle = 3', "has title = 3"),
        ("paper.toml", 'id = "mine"\ntitle = "T"\nversion = 2', "reads version 1"),
        ("paper.toml", 'id = "other"\ntitle = "T"', "must start with 'other.'"),
        ("paper.toml", 'id = "mine"\ntitle = "T"\nnumbered = { fact = 9 }', "lists mine.fact-9"),
        ("second.py", "\n1 / 0", "second.py, line 2: ZeroDivisionError"),
        ("verdicts.json", "[]", "is not a record of version 1"),
    ],
)
def test_a_faulty_folder_is_refused_with_its_cause(cli, folder, name, text, message):
    (folder / name).write_text(text)
    result = cli("check", "--file", folder)
    assert result.exit_code == 2
    assert message in " ".join(result.stderr.split())


def test_a_folder_needs_its_description(tmp_path):
    with pytest.raises(InputError, match=r"has no paper\.toml"):
        load_paper(tmp_path)


@pytest.mark.parametrize(("id", "now"), [pair for paper in papers_at(None) for pair in paper.folded.items()])
def test_a_folded_id_resolves_but_is_not_listed(id, now):
    [claim], listed = ledger(id), {claim.id: claim for claim in ledger()}
    assert (claim.id, claim.function) == (id, listed[now].function)
    assert id not in listed
    assert recorded_verdicts()[id] == recorded_verdicts()[now]


def test_a_folded_id_can_be_explained(cli):
    result = cli("explain", "lemma-c.2.more-episodes", "--json", "--effort", "quick")
    assert result.exit_code == 0
    assert json.loads(result.stdout)["id"] == "cascaded.lemma-c.2.more-episodes"


def test_a_folder_records_nothing_of_another_paper(folder):
    load_paper(folder).record(map(check, ledger("tradeoff.fact-4")))
    assert not (folder / "certificates").exists()


def test_the_package_names_no_claim_outside_the_folders_of_the_papers():
    papers = papers_at(None)
    named = re.compile(rf"\b({'|'.join(paper.id for paper in papers)})\.[a-z{{]")
    files = (
        path for kind in ("py", "html", "js") for path in Path(rsverify.__file__).parent.rglob(f"*.{kind}")
    )
    outside = (path for path in files if not any(path.is_relative_to(paper.folder) for paper in papers))
    assert [path.name for path in outside if named.search(path.read_text(encoding="utf-8"))] == []
