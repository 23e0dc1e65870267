import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from rsverify.testing import parametrize_agent_checks, parametrize_solver_checks
from tests.conformance.solver_specimens import right

HERE = Path(__file__).parent
NOISY = """
import os
from textbook import RSVI2

print("imported")

def make(spec):
    print("made")
    os.write(1, b"written")
    return RSVI2(spec)
"""


def test_a_module_in_the_current_folder_may_print(tmp_path):
    shutil.copy(HERE / "textbook.py", tmp_path)
    (tmp_path / "mine.py").write_text(NOISY)
    arguments = ["conform", "mine:make", "--as", "rsvi", "--only", "negative", "--json"]
    # -P keeps the current folder off the path, as it is for the installed script.
    run = subprocess.run(
        [sys.executable, "-P", "-m", "rsverify", *arguments], cwd=tmp_path, capture_output=True
    )
    document = json.loads(run.stdout)
    assert (run.returncode, document["verdict"], document["explanations"]) == (
        1,
        "deviates",
        ["matches rsvi2"],
    )
    assert all(word in run.stderr for word in (b"imported", b"made", b"written"))


@pytest.fixture(autouse=True)
def own_path(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))


def test_the_example_conforms_by_path(cli):
    example = HERE.parents[1] / "examples" / "test_my_agent.py"
    result = cli("conform", f"{example}:MyAgent", "--as", "rsvi2", "--only", "negative", "--details")
    assert (result.exit_code, result.stdout.split(":")[0]) == (0, "conforms")


def test_the_solver_report_maps_error_against_beta(cli):
    result = cli("conform", "--solver", f"{HERE / 'solver_specimens.py'}:right", "--beta-range", "1/2", 2)
    assert result.exit_code == 0
    assert [line.split()[0] for line in result.stdout.splitlines()[-3:]] == ["0.5", "1", "2"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("", "pass one of"),
        ("a:b --solver a:b", "pass one of"),
        ("mine --as rsq", "is not MODULE:NAME"),
        ("absent_module:make --as rsq", "No module named"),
        ("absent.py:make --as rsq", "there is no file"),
        ("broken.py:make --as rsq", "broken.py:1"),
        ("json:absent --as rsq", "has no 'absent'"),
        ("math:pi --as rsq", "cannot be called"),
        ("json:loads --as ucbvi", "no agent 'ucbvi'"),
        ("--solver json:loads --as rsq", "--as does not apply to a solver"),
        ("json:loads --log-factor 1", "--log-factor does not apply"),
        ("--trace absent.jsonl", "there is no trace"),
    ],
)
def test_bad_input_is_refused(cli, tmp_path, monkeypatch, arguments, words):
    monkeypatch.chdir(tmp_path)
    Path("broken.py").write_text("1 / 0\n")
    result = cli("conform", *arguments.split())
    assert result.exit_code == 2
    assert words in result.stderr


def test_the_parametrisations_pass_fail_and_skip():
    def first(mark):
        return mark.args[1][0].values[0]

    first(parametrize_solver_checks())(right)
    with pytest.raises(pytest.fail.Exception, match="expected"):
        first(parametrize_agent_checks("rsq"))(f"{HERE / 'textbook.py'}:RSVI2")
    with pytest.raises(pytest.skip.Exception, match="no unclipped update"):
        first(parametrize_agent_checks("rsvi2", bonus_constant=99))(f"{HERE / 'textbook.py'}:RSVI2")
