"""rsverify solve"""

from pathlib import Path
from typing import Any

import click

from rsverify.cli.mdp_options import mdp_argument
from rsverify.cli.output import UNDECIDED, json_option, print_json, progress
from rsverify.cli.planning_options import (
    BETA_HELP,
    all_option,
    check_output,
    csv_option,
    digits_option,
    export,
    print_policy,
)
from rsverify.errors import InputError


@click.command("solve")
@mdp_argument
@click.option("--beta", metavar="B", help=BETA_HELP)
@digits_option(20)
@click.option("--evar", metavar="ALPHA", help="Maximise the entropic value-at-risk at this level in (0, 1].")
@click.option(
    "--tolerance", default="1e-9", metavar="E", show_default=True, help="The error allowed with --evar."
)
@click.option(
    "--engine",
    type=click.Choice(["certified", "float"]),
    default="certified",
    show_default=True,
    help="float is for large MDPs; it certifies neither digits nor ties.",
)
@csv_option
@all_option
@json_option
def command(
    *,
    mdp: Any,
    beta: str | None,
    digits: int,
    evar: str | None,
    tolerance: str,
    engine: str,
    csv_path: Path | None,
    show_all: bool,
    as_json: bool,
) -> None:
    """Find the optimal values and every optimal action, with each printed digit right."""
    from rsverify import planning

    _check_options(beta, evar, engine)
    check_output(csv_path)
    is_decided = True
    with progress("Solving") as advance:
        if beta is None:
            best = planning.solve_evar(mdp, str(evar), tolerance=tolerance, progress=advance)
            document, is_decided = best.to_json(), best.error_bound <= best.tolerance
        elif engine == "float":
            document = planning.solve_float(mdp, beta, progress=advance).to_json()
        else:
            document = planning.solve(mdp, beta, digits=digits, progress=advance).to_json()
    export(csv_path, document)
    if as_json:
        print_json(document)
    else:
        click.echo(_headline(document).format_map(document))
        print_policy(document, "optimal actions" if document.get("certified") else "action", show_all)
    if not is_decided:
        click.get_current_context().exit(UNDECIDED)


def _check_options(beta: str | None, evar: str | None, engine: str) -> None:
    def is_given(name: str) -> bool:
        return (
            click.get_current_context().get_parameter_source(name) is click.core.ParameterSource.COMMANDLINE
        )

    if (beta is None) == (evar is None):
        raise InputError("pass one of --beta B and --evar ALPHA")
    if evar is not None and engine == "float":
        raise InputError("--evar has an error bound only with the certified engine; leave out --engine float")
    if is_given("tolerance") and evar is None:
        raise InputError("--tolerance applies only to --evar; with --beta, pass --digits")
    if is_given("digits") and (evar is not None or engine == "float"):
        raise InputError("--digits applies only to certified solving with --beta; --evar takes --tolerance")


def _headline(document: dict[str, Any]) -> str:
    if "alpha" in document:
        return (
            "Best EVaR at level {alpha}: from {lower} to {upper}\n"
            "The policy below, optimal at beta {beta}, is within {error_bound} of the best."
        )
    trust = "certified to {digits} digits, ties exact" if document["certified"] else "floats, NOT certified"
    return f"Optimal value at the start: {{value}}\nbeta {{beta}}, horizon {{horizon}}; {trust}"
