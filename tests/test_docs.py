"""Run the commands and snippets of the manual, a page at a time, in a scratch folder.

A comment before a block changes what happens to it: `<!-- file: NAME -->` saves it, `<!-- exit: N -->`
expects that exit code, and `<!-- not run -->` only has its commands parsed. A page's Python blocks share one
namespace. A block of text straight after a block is its output, in which `...` stands for anything.
"""

import doctest
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import click
import pytest

from rsverify.cli import main
from tests.headline import LEAD, PLACE, rewritten
from tests.manual import BLOCK, PAGES, ROOT, blocks


def runnable_blocks(page):
    return [
        block
        for block in blocks(page)
        if block.note.startswith("file:") or (block.note != "not run" and block.language in ("python", "sh"))
    ]


def is_shown_rightly(shown, printed):
    """A rule under a table's heading is as long as the rows that are left out make it."""
    shown, printed = (re.sub("─+", "─", text) for text in (shown, printed))
    return doctest.OutputChecker().check_output(
        shown, printed, doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    )


@pytest.mark.filterwarnings("ignore::rsverify.errors.Notice")
@pytest.mark.parametrize("page", [*filter(runnable_blocks, PAGES)], ids=lambda page: page.name)
def test_page_runs_and_prints_what_it_shows(page, tmp_path, cases, monkeypatch, capsys):
    shutil.copytree(cases, tmp_path, dirs_exist_ok=True)
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("COLUMNS", "120")
    namespace = {"__name__": "manual"}
    for note, language, code, shown in runnable_blocks(page):
        kind, _, argument = note.partition(": ")
        if kind == "file":
            Path(argument).write_text(code)
            continue
        if language == "python":
            exec(compile(code, page.name, "exec"), namespace)
            printed = capsys.readouterr().out
        else:
            run = subprocess.run(["bash", "-ec", code], capture_output=True, text=True)
            assert run.returncode == (int(argument) if kind == "exit" else 0), code + run.stdout + run.stderr
            printed = run.stdout or run.stderr
        assert not shown or is_shown_rightly(shown, printed), f"{code}prints\n{printed}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_no_output_is_shown_that_is_not_compared(page):
    runnable = runnable_blocks(page)
    assert [x.code for x in blocks(page) if x.language == "text" or (x.output and x not in runnable)] == []


def test_the_readme_runs_all_but_its_installations():
    skipped = [block.code for block in blocks(PAGES[0]) if block not in runnable_blocks(PAGES[0])]
    assert [code for code in skipped if not code.startswith("python3 -m venv")] == []


def test_commands_too_slow_to_run_have_options_that_exist():
    lines = [
        line for page in PAGES for x in blocks(page) if x.note == "not run" for line in x.code.splitlines()
    ]
    commands = [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("rsverify ")]
    assert commands
    for name, *arguments in commands:
        command = main.get_command(click.Context(main), name)
        command.make_parser(click.Context(command)).parse_args(arguments)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_file_and_a_heading(page):
    def leads_somewhere(target):
        name, _, anchor = target.partition("#")
        path = page.parent / name if name else page
        if not (path.exists() and anchor):
            return path.exists()
        headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
        return anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]

    prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", page.read_text()))
    targets = re.findall(r"\]\((?!https?:)((?:[^)#\s]+\.\w+|[^)#\s]+/)(?:#[^)]*)?|#[^)]+)\)", prose)
    assert [target for target in targets if not leads_somewhere(target)] == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []


def test_the_readme_gives_the_recorded_verdicts():
    readme = PAGES[0].read_text()
    assert LEAD.search(readme)
    assert PLACE.search(readme)
    assert readme == rewritten(readme), "to write them: python -m tests.headline"
