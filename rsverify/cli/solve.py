"""rsverify solve"""

import json
import math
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
    discount_options,
    export,
    print_policy,
    setting,
)
from rsverify.errors import InputError


@click.command("solve")
@mdp_argument
@click.option("--beta", metavar="B", help=BETA_HELP)
@discount_options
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
    discount: str | None,
    terminal_path: Path | None,
    infinite: bool,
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
    if infinite and engine == "float":
        _refuse_endless_floats(str(discount))
    is_decided = True
    with progress("Solving") as advance:
        given: dict[str, Any] = {"discount": discount or 1, "progress": advance}
        if terminal_path:
            given["terminal"] = terminal_path
        if beta is None:
            best = planning.solve_evar(mdp, str(evar), tolerance=tolerance, infinite=infinite, **given)
            document, is_decided = best.to_json(), best.error_bound <= best.tolerance
        elif engine == "float":
            document = planning.solve_float(mdp, beta, **given).lazy_json()
        elif infinite:
            document = planning.solve_infinite(mdp, beta, digits=digits, **given).to_json()
        else:
            document = planning.solve(mdp, beta, digits=digits, **given).to_json()
    export(csv_path, document)
    if as_json:
        (_print_json_by_rows if engine == "float" else print_json)(document)
    else:
        click.echo(_headline(document).format_map(document | {"setting": setting(document)}))
        has_ties = document.get("certified") and not infinite
        print_policy(document, "optimal actions" if has_ties else "action", show_all)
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


def _refuse_endless_floats(discount: str) -> None:
    from rsverify.arithmetic import rational

    top, bottom = rational(discount).as_integer_ratio()
    steps = math.ceil(math.log(1e16) / max(math.log(bottom) - math.log(top), 1e-300))
    raise InputError(
        f"the float engine needs a horizon: after --horizon {steps:.15g} the discount is below 1e-16. "
        "The certified engine takes an infinite one"
    )


def _print_json_by_rows(document: dict[str, Any]) -> None:
    """Hold one row of each table at a time."""
    from rsverify.planning.floats.solution import Rows

    for position, (key, part) in enumerate(document.items()):
        click.echo(f"{',' if position else '{'}\n  {json.dumps(key)}: ", nl=False)
        if not isinstance(part, Rows):
            click.echo(json.dumps(part), nl=False)
            continue
        for step, row in enumerate(part):
            click.echo(f"{',' if step else '['}\n    {json.dumps(row)}", nl=False)
        click.echo("\n  ]", nl=False)
    click.echo("\n}")


def _headline(document: dict[str, Any]) -> str:
    if "alpha" in document:
        return (
            "Best EVaR at level {alpha}: from {lower} to {upper}\n"
            + ("{setting}\n" if {"discount", "terminal"} & document.keys() else "")
            + f"The policy below, {'found' if 'discount' in document else 'optimal'} at beta {{beta}}, "
            "is within {error_bound} of the best."
        )
    if not document["certified"]:
        trust = "floats, NOT certified"
    elif document["horizon"]:
        trust = "certified to {digits} digits, ties exact"
    else:
        standing = "optimal" if document["error_bound"] == "0" else "within {error_bound} of optimal"
        trust = f"certified to {{digits}} digits\nThe policy below is {standing}, from every state."
    return f"Optimal value at the start: {{value}}\nbeta {{beta}}, {{setting}}; {trust}"
