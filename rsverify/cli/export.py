"""rsverify export"""

import click

from rsverify.cli.output import json_option, print_json, progress
from rsverify.errors import InputError


@click.command()
@click.argument("what", type=click.Choice(["scenarios", "solver-values"]))
@click.option("--as", "variant", metavar="NAME", help="The agent that the scenarios are for [rsvi2].")
@click.option("--seed", type=int, help="Draw other scenarios [0].")
@json_option
def command(what: str, variant: str | None, seed: int | None, as_json: bool) -> None:
    """Print the agent scenarios or the certified solver values, for tests in other languages.

    The output is JSON, with or without --json.
    """
    from rsverify.conformance import export_scenarios, export_solver_values

    if what == "scenarios":
        document = export_scenarios(variant or "rsvi2", seed=seed or 0)
    elif variant is not None or seed is not None:
        raise InputError("--as and --seed apply only to scenarios; leave them out")
    else:
        with progress("Solving") as report:
            document = export_solver_values(progress=report)
    print_json(document)
