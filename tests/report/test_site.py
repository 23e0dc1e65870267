import json
import resource
import shutil
from pathlib import Path

import pytest

from rsverify import InputError, check_all
from rsverify.papers import ledger, recorded_verdicts
from rsverify.papers.index import papers_at
from rsverify.report import write_report
from rsverify.report.figures import figures_for
from tests.report.specimens import small


def test_the_three_plots_belong_to_claims_of_the_ledger_that_are_not_refuted():
    verdicts = recorded_verdicts()
    ids = {each.id for each in ledger() if verdicts[each.id] != "refuted"}
    figures = figures_for(papers_at(None), ids, seed=0)
    assert [set(figure.claims) - ids for figure in figures] == [set(), set(), set()]
    assert all("<svg" in figure.svg for figure in figures)


def test_a_new_report_replaces_the_old_and_nothing_else(tmp_path):
    write_report(check_all([small("old", 1)]), tmp_path)
    (tmp_path / "claims" / "notes.txt").write_text("mine")
    write_report(check_all([small("new", 1)]), tmp_path)
    assert sorted(path.name for path in (tmp_path / "claims").iterdir()) == ["new.html", "notes.txt"]
    assert json.loads((tmp_path / "report.json").read_text())["version"] == 1


def test_a_report_of_the_first_release_is_replaced(tmp_path):
    folder, record = tmp_path, Path(__file__).parents[1] / "data" / "report-version-1.json"
    shutil.copy(record, folder / "report.json")
    for name in json.loads(record.read_text())["files"]:
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).touch()
    write_report(check_all([small("new", 1)]), folder)
    listed = json.loads((folder / "report.json").read_text())["files"]
    found = [path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()]
    assert sorted(found) == sorted([*listed, "report.json"])
    assert "claims/new.html" in listed


def test_a_failed_write_leaves_the_earlier_report_whole_and_replaceable(tmp_path):
    def contents():
        return {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}

    write_report(check_all([small("old", 1)]), tmp_path)
    earlier, results = contents(), check_all([small("new", 1, reading="long " * 20_000)])
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, limits[1]))
    try:
        with pytest.raises(InputError, match=r"cannot write .*File too large"):
            write_report(results, tmp_path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert contents() == earlier
    write_report(results, tmp_path)
    assert [path.name for path in (tmp_path / "claims").iterdir()] == ["new.html"]


@pytest.mark.parametrize("name", ["index.html", "report.json", "assets/style.css"])
def test_someone_elses_files_are_not_overwritten(tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match="choose another folder"):
        write_report(check_all([small("new", 1)]), tmp_path)
    assert [path.read_text() for path in tmp_path.rglob("*") if path.is_file()] == ["mine"]


def test_the_command_writes_a_report_beside_its_json(cli, tmp_path):
    result = cli(
        "check", "lemma-d.4", "--effort", "quick", "--seed", 3, "--json", "--report", tmp_path / "site"
    )
    assert (
        json.loads(result.stdout)["claims"]
        == json.loads(Path(tmp_path, "site/report.json").read_text())["claims"]
    )
    assert "seed 3" in (tmp_path / "site/index.html").read_text()


def test_a_folder_that_cannot_be_made_is_refused_before_any_claim_is_checked(cli, tmp_path):
    (tmp_path / "file").write_text("mine")
    result = cli("check", "lemma-d.4", "--effort", "quick", "--report", tmp_path / "file/site")
    assert result.exit_code == 2
    assert "site" in result.stderr
    assert not result.stdout
