"""`rsverify convert`: write any source of an MDP as JSON or CSV."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from rsverify.cli.mdp_options import mdp_argument
from rsverify.cli.output import json_option, note
from rsverify.errors import InputError

if TYPE_CHECKING:
    from rsverify.mdp import MDP


@click.command("convert")
@mdp_argument
@click.argument("output", required=False, type=click.Path(dir_okay=False, path_type=Path))
@click.option("--csv", "as_csv", is_flag=True, help="Print the table of transitions instead of JSON.")
@click.option("--floats", is_flag=True, help="Round CSV numbers to floats, for tools that cannot read 1/3.")
@click.option("--force", is_flag=True, help="Replace OUTPUT if it exists.")
@json_option
def command(mdp: "MDP", output: Path | None, as_csv: bool, floats: bool, force: bool, as_json: bool) -> None:
    """Write an MDP to OUTPUT (.json or .csv), or print it, exactly as rsverify reads it."""
    from rsverify.mdp.load import mdp_text, save_mdp

    if as_csv and as_json:
        raise InputError("pass only one of --csv and --json")
    if output is not None:
        if output.exists() and not force:
            raise InputError(f"{output} exists; pass --force to replace it")
        save_mdp(mdp, output, floats=floats)
        note(f"wrote {output}: {len(mdp.states)} states, {len(mdp.actions)} actions, horizon {mdp.horizon}")
    if output is None or as_csv or as_json:
        click.echo(
            mdp_text(mdp, "csv" if as_csv else "json", floats=floats and (as_csv or not output)), nl=False
        )
