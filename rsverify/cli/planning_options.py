"""Options and tables shared by solve, evaluate, gaps and front."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, groupby, islice
from pathlib import Path
from typing import Any

import click

from rsverify.cli.output import print_table
from rsverify.errors import InputError
from rsverify.files import refuse_overwriting

_ROWS_SHOWN = 40
_ROWS_ALIGNED = 10_000
"""A longer table is printed with tabs, since aligning it takes all its rows at once."""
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


def discount_options(function: Callable[..., Any]) -> Callable[..., Any]:
    terminal = click.option(
        "--terminal",
        "terminal_path",
        type=click.Path(dir_okay=False, path_type=Path),
        help="A CSV file with the columns state and reward: what each final state pays.",
    )
    discount = click.option(
        "--discount",
        metavar="G",
        help="Weigh each reward by G^step. With no horizon, or with --horizon inf, the steps never end.",
    )
    return discount(terminal(function))


def check_output(path: Path | None) -> None:
    """Refuse, before any work, a file that cannot be written or that this command reads."""
    if path is None:
        return
    if not path.parent.is_dir():
        raise InputError(f"cannot write {path}, since there is no folder {path.parent}")
    given = click.get_current_context().params
    refuse_overwriting(path, *map(given.get, ("source", "policy_path", "terminal_path")))


def export(path: Path | None, document: dict[str, Any]) -> None:
    """Write the policy of a result's JSON form, with its values if it has them."""
    from rsverify.planning.policy_file import write_policy

    if path:
        states, actions, policy = document["states"], document["actions"], document["policy"]
        write_policy(
            path, states, actions, policy, document.get("values"), infinite=document["horizon"] is None
        )


def setting(document: dict[str, Any]) -> str:
    """The horizon of a result, with its discount and terminal rewards if it has them."""
    parts = [f"horizon {document['horizon'] or 'infinite'}"]
    parts += [f"discount {document['discount']}"] if "discount" in document else []
    return ", ".join(parts + ["terminal rewards"] * ("terminal" in document))


def print_rows(columns: Sequence[str], rows: Iterable[Sequence[Any]], total: int, show_all: bool) -> None:
    click.echo()
    if show_all and total > _ROWS_ALIGNED:
        lines = ("\t".join(map(str, row)) for row in chain([columns], rows))
        while block := list(islice(lines, _ROWS_ALIGNED)):
            click.echo("\n".join(block))
        return
    print_table(columns, rows if show_all else islice(rows, _ROWS_SHOWN))
    if total > _ROWS_SHOWN and not show_all:
        click.echo(f"... and {total - _ROWS_SHOWN:,} more rows; --all prints them.")


def print_policy(document: dict[str, Any], heading: str, show_all: bool) -> None:
    """A result's actions and values: a row per state, or with `show_all` per step and state.

    The tables are read a step at a time, and only for the rows shown, since they may be made on demand.
    """
    states, actions, values = document["states"], document["actions"], document.get("values", ())
    policy, is_endless = document["policy"], document["horizon"] is None
    has_ties = document.get("certified") and "optimal_actions" in document and not is_endless

    def chosen(step: int, count: int) -> list[str]:
        if has_ties:
            return [
                " or ".join(actions[at] for at in tied) for tied in document["optimal_actions"][step][:count]
            ]
        return [actions[action] for action in policy[step][:count]]

    def rows_at(step: int) -> Iterator[tuple[str, ...]]:
        label = f"{step} on" if is_endless and step == len(policy) - 1 else str(step)
        numbers = [values[step] if step < len(values) else [""] * len(states)] if values else []
        return zip([label] * len(states), states, *numbers, chosen(step, len(states)), strict=True)

    if show_all:
        columns = ["step", "state", *["value"] * bool(values), heading]
        rows = chain.from_iterable(map(rows_at, range(len(policy))))
        print_rows(columns, rows, len(policy) * len(states), show_all)
        return
    by_state = zip(*(chosen(step, _ROWS_SHOWN) for step in range(len(policy))), strict=True)
    texts = (_by_step(column, is_endless) for column in by_state)
    columns = ["state", *["value at step 0"] * bool(values), heading]
    print_rows(
        columns, zip(states, *([values[0]] if values else []), texts, strict=False), len(states), False
    )


def _by_step(texts: Sequence[str], is_endless: bool) -> str:
    from rsverify.planning.policies import step_range

    runs = [(text, list(steps)) for text, steps in groupby(range(len(texts)), key=texts.__getitem__)]
    if len(runs) == 1:
        return runs[0][0]
    spans = [step_range(steps) for _, steps in runs]
    if is_endless:
        spans[-1] = f"from step {runs[-1][1][0]}"
    return ", ".join(f"{text} ({span})" for (text, _), span in zip(runs, spans, strict=True))
