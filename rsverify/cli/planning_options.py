"""Options and tables shared by solve, evaluate, gaps and front."""

from collections.abc import Callable, Iterable, Sequence
from itertools import groupby, islice
from pathlib import Path
from typing import Any

import click

from rsverify.cli.output import print_table
from rsverify.errors import InputError

_ROWS_SHOWN = 40
BETA_HELP = "The risk parameter, read exactly: above 0 seeks risk, below 0 avoids it, 0 is the mean."

beta_option = click.option("--beta", required=True, metavar="B", help=BETA_HELP)
all_option = click.option("--all", "show_all", is_flag=True, help="Print every step and every row.")
csv_option = click.option(
    "--csv",
    "csv_path",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write the policy and its values to this file, which `evaluate --policy` reads.",
)


def digits_option(default: int) -> Callable[..., Any]:
    return click.option("--digits", default=default, show_default=True, help="Significant digits, all right.")


def check_output(path: Path | None) -> None:
    """Refuse, before any work, a file that cannot be written or that this command reads."""
    if path is None:
        return
    if not path.parent.is_dir():
        raise InputError(f"cannot write {path}, since there is no folder {path.parent}")
    given = click.get_current_context().params
    inputs = [Path(given[name]) for name in ("source", "policy_path") if name in given]
    if path.exists() and any(source.is_file() and source.samefile(path) for source in inputs):
        raise InputError(f"{path} is an input of this command; write to another file")


def export(path: Path | None, document: dict[str, Any]) -> None:
    """Write the policy of a result's JSON form, with its values if it has them."""
    from rsverify.planning.policy_file import write_policy

    if path:
        write_policy(
            path, document["states"], document["actions"], document["policy"], document.get("values")
        )


def print_rows(columns: Sequence[str], rows: Iterable[Sequence[Any]], total: int, show_all: bool) -> None:
    click.echo()
    print_table(columns, rows if show_all else islice(rows, _ROWS_SHOWN))
    if total > _ROWS_SHOWN and not show_all:
        click.echo(f"... and {total - _ROWS_SHOWN:,} more rows; --all prints them.")


def print_policy(document: dict[str, Any], heading: str, show_all: bool) -> None:
    """A result's actions and values: a row per state, or with `show_all` per step and state."""
    states, actions, values = document["states"], document["actions"], document.get("values")
    choices = document.get("optimal_actions") or [[[action] for action in row] for row in document["policy"]]

    def chosen(step: int, state: int) -> str:
        return " or ".join(actions[action] for action in choices[step][state])

    def row(step: int, state: int, text: str) -> list[str]:
        return [states[state], *([values[step][state]] if values else []), text]

    steps, positions = range(len(choices)), range(len(states))
    if show_all:
        columns = ["step", "state", *["value"] * bool(values), heading]
        rows = ([str(h), *row(h, s, chosen(h, s))] for h in steps for s in positions)
    else:
        columns = ["state", *["value at step 0"] * bool(values), heading]
        rows = (row(0, s, _by_step([chosen(h, s) for h in steps])) for s in positions)
    print_rows(columns, rows, len(states), show_all)


def _by_step(texts: list[str]) -> str:
    from rsverify.planning.policies import step_range

    runs = [(text, list(steps)) for text, steps in groupby(range(len(texts)), key=texts.__getitem__)]
    return (
        runs[0][0] if len(runs) == 1 else ", ".join(f"{text} ({step_range(steps)})" for text, steps in runs)
    )
