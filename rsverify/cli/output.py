"""How commands speak: results on standard output, notes and progress on standard error."""

import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

REFUTED, BAD_INPUT, UNDECIDED, INTERRUPTED = 1, 2, 3, 130
_PIPE_WIDTH = 120

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON document instead of text.")
appendix_option = click.option(
    "--appendix",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE.tex",
    help="Write the statements, proofs and counterexamples here, for pdflatex.",
)


def print_json(document: Any) -> None:
    click.echo(json.dumps(document, indent=2, allow_nan=False))


def note(message: str) -> None:
    click.echo(f"Note: {message}", err=True)


def note_if_stale(*paths: Path | None) -> None:
    """However the command ends, point out each file that it was to replace and did not."""
    before = {path: _version(path) for path in paths if path}

    @click.get_current_context().call_on_close
    def compare() -> None:
        for path, version in before.items():
            if version and version == _version(path):
                note(f"{path} is unchanged: what it holds is from before this run")


def _version(path: Path) -> tuple[int, int] | None:
    return (path.stat().st_ino, path.stat().st_mtime_ns) if os.path.isfile(path) else None


def console() -> Any:
    """A rich console that takes text literally, since labels and statements come from users."""
    from rich.console import Console

    return Console(
        markup=False, highlight=False, emoji=False, width=None if sys.stdout.isatty() else _PIPE_WIDTH
    )


def print_table(columns: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    console().print(table(columns, rows))


def table(columns: Sequence[str], rows: Iterable[Iterable[Any]]) -> Any:
    """Cells are text or rich Text. Long ones fold, so that no digit is ever cut."""
    from rich import box
    from rich.table import Table
    from rich.text import Text

    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for column in columns:
        grid.add_column(Text(column), overflow="fold")
    for row in rows:
        grid.add_row(*(cell if isinstance(cell, Text) else Text(str(cell)) for cell in row))
    return grid


@contextmanager
def progress(description: str) -> Iterator[Callable[[int, int], None]]:
    """Show a bar on a terminal, moved by calling the yielded function with (done, total)."""
    from rich.console import Console
    from rich.progress import Progress

    errors = Console(stderr=True)
    if not errors.is_terminal:
        # Even a disabled bar prints an empty line in older versions of rich.
        yield lambda done, total: None
        return
    with Progress(console=errors, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(description, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
