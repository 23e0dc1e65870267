"""Run the commands and snippets of the manual, a page at a time, in a scratch folder.

A comment before a block changes what happens to it: `<!-- file: NAME -->` saves it, `<!-- exit: N -->`
expects that exit code, and `<!-- not run -->` skips it. A page's Python blocks share one namespace.
"""

import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from rsverify.papers import ledger, recorded_verdicts

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^(?:<!-- (?P<note>[^>]*) -->\n+)?```(?P<language>\w*)\n(?P<code>.*?)^```", re.M | re.S)


def runnable_blocks(page):
    blocks = (
        (found["note"] or "", found["language"], found["code"]) for found in BLOCK.finditer(page.read_text())
    )
    return [
        (note, language, code)
        for note, language, code in blocks
        if note.startswith("file:") or (note != "not run" and language in ("python", "sh"))
    ]


@pytest.mark.filterwarnings("ignore::rsverify.errors.Notice")
@pytest.mark.parametrize("page", [*filter(runnable_blocks, PAGES)], ids=lambda page: page.name)
def test_page_runs(page, tmp_path, cases, monkeypatch):
    shutil.copytree(cases, tmp_path, dirs_exist_ok=True)
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    namespace = {"__name__": "manual"}
    for note, language, code in runnable_blocks(page):
        kind, _, argument = note.partition(": ")
        if kind == "file":
            Path(argument).write_text(code)
        elif language == "python":
            exec(compile(code, page.name, "exec"), namespace)
        else:
            run = subprocess.run(["bash", "-ec", code], capture_output=True, text=True)
            assert run.returncode == (int(argument) if kind == "exit" else 0), code + run.stdout + run.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(
        r"\]\((?!https?:|#)([^)#\s]+\.\w+|[^)#\s]+/)(?:#[^)]*)?\)", BLOCK.sub("", page.read_text())
    )
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []


def test_the_readme_counts_the_ledger():
    # A folded id has a recorded verdict too, but is not a claim of its own.
    recorded = recorded_verdicts()
    counts = Counter(recorded[claim.id] for claim in ledger())
    tally = ", ".join(f"{counts[verdict]} {verdict}" for verdict in ("proved", "tested", "refuted"))
    assert f"{counts.total()} claims: {tally}." in PAGES[0].read_text()
