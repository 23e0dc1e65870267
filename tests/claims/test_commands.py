import json
import subprocess
import sys

import pytest

HEADER = "from rsverify import *\nprint('noise')\n"
TRUE = "@claim(x=reals(above=0))\ndef tangent(x):\n    return at_most(log(x), x - 1)\n"
FALSE = "@claim(x=reals())\ndef square(x):\n    '''[bold]Squares[/] grow.'''\n    return at_least(x * x, x)\n"
EMPTY = "@claim(x=reals())\ndef empty(x):\n    return vacuous('no')\n"


@pytest.fixture
def claims_file(tmp_path):
    def write(body):
        (tmp_path / "mine.py").write_text(HEADER + body)
        return tmp_path / "mine.py"

    return write


@pytest.mark.parametrize(
    ("body", "code", "verdicts"),
    [
        (TRUE, 0, ["proved"]),
        (TRUE + FALSE + EMPTY, 1, ["proved", "refuted", "undecided"]),
        (EMPTY, 3, ["undecided"]),
    ],
)
def test_own_claims_set_the_exit_code(cli, claims_file, body, code, verdicts):
    result = cli("check", "--file", claims_file(body), "--json", "--effort", "quick")
    assert result.exit_code == code
    assert [claim["verdict"] for claim in json.loads(result.stdout)["claims"]] == verdicts


@pytest.mark.parametrize(
    ("body", "message"),
    [("", "defines no claim"), ("def f(:\n", "SyntaxError"), ("\n1 / 0\n", "line 4: ZeroDivisionError")],
)
def test_a_broken_file_is_bad_input(cli, claims_file, body, message):
    result = cli("check", "--file", claims_file(body))
    assert result.exit_code == 2
    assert message in result.stderr


def test_explain_shows_a_users_text_literally(cli, claims_file):
    result = cli("explain", "square", "--file", claims_file(FALSE))
    assert result.exit_code == 1
    assert "[bold]Squares[/] grow." in result.stdout
    assert "Both sides" in result.stdout


def test_a_rightly_refuted_claim_is_fine_and_names_its_repair(cli):
    result = cli("check", "cascaded.fact-4.3", "--json", "--effort", "quick")
    claims = {claim["id"]: claim for claim in json.loads(result.stdout)["claims"]}
    assert result.exit_code == 0
    assert claims["cascaded.fact-4.3"].keys() >= {"statement", "evidence", "counterexample", "uses"}
    assert claims[claims["cascaded.fact-4.3"]["repair"]]["verdict"] == "proved"


def test_a_changed_verdict_exits_with_1(cli, monkeypatch):
    monkeypatch.setattr("rsverify.papers.recorded_verdicts", lambda: {"cascaded.lemma-d.4": "refuted"})
    result = cli("check", "lemma-d.4", "--effort", "quick")
    assert result.exit_code == 1
    assert "is tested, but the recorded verdict is refuted" in result.stderr


@pytest.mark.parametrize("command", ["check", "explain"])
def test_a_mistyped_id_gets_a_suggestion(cli, command):
    result = cli(command, "cascaded.fakt-4.3")
    assert result.exit_code == 2
    assert "did you mean cascaded.fact-4.3" in result.stderr


def test_the_pytest_helper_passes_and_fails_by_verdict(claims_file):
    folder = claims_file(TRUE + FALSE).parent
    (folder / "test_mine.py").write_text(
        "from rsverify.testing import claim_tests\ntest_it = claim_tests('mine.py')\n"
    )
    run = subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd=folder, capture_output=True, text=True)
    assert "1 failed, 1 passed" in run.stdout
    assert "test_it[square]" in run.stdout
