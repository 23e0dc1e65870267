"""rsverify evaluate"""

from pathlib import Path
from typing import Any

import click

from rsverify.cli.mdp_options import mdp_argument
from rsverify.cli.output import json_option, note, print_json, progress
from rsverify.cli.planning_options import (
    all_option,
    beta_option,
    check_output,
    csv_option,
    digits_option,
    discount_options,
    export,
    print_policy,
    print_rows,
    setting,
)
from rsverify.errors import InputError, LimitError


@click.command("evaluate")
@mdp_argument
@click.option(
    "--policy",
    "policy_path",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="A CSV file with the columns state and action, and optionally step.",
)
@beta_option
@discount_options
@click.option(
    "--level",
    "levels",
    multiple=True,
    metavar="ALPHA",
    help="Give the exact VaR and CVaR of this worst share of returns, such as 0.05. May be repeated.",
)
@digits_option(20)
@csv_option
@all_option
@json_option
def command(
    *,
    mdp: Any,
    policy_path: Path,
    beta: str,
    discount: str | None,
    terminal_path: Path | None,
    infinite: bool,
    levels: tuple[str, ...],
    digits: int,
    csv_path: Path | None,
    show_all: bool,
    as_json: bool,
) -> None:
    """Find the value, the regret and the exact return distribution of your own policy."""
    from rsverify.planning import evaluate, evaluate_infinite, load_policy
    from rsverify.planning.certified.distribution import checked_level

    check_output(csv_path)
    shares = list(map(checked_level, levels))
    if shares and infinite:
        raise InputError("--level needs the exact return distribution, and so a finite --horizon")
    policy = load_policy(policy_path, mdp, infinite=infinite)
    with progress("Evaluating") as advance:
        given: dict[str, Any] = {"digits": digits, "discount": discount or 1, "progress": advance}
        if infinite:
            document = evaluate_infinite(mdp, policy, beta, **given).to_json() | {"return_distribution": None}
        else:
            result = evaluate(mdp, policy, beta, terminal=terminal_path, **given)
            risks = {"tail_risks": [_tail_risk(result, share) for share in shares]} if shares else {}
            document = result.to_json() | risks | {"return_distribution": _distribution(result)}
    export(csv_path, document)
    if as_json:
        print_json(document)
    else:
        _print_evaluation(document, show_all)


def _print_evaluation(document: dict[str, Any], show_all: bool) -> None:
    click.echo(
        f"Value at the start: {document['value']}\nOptimal value:      {document['optimal_value']}\n"
        f"Regret:             {document['regret'] or 'from 0 to ' + document['error_bound']}\n"
        f"Exponential regret: {document['exponential_regret'] or 'its digits could not be settled'}\n"
        f"beta {document['beta']}, {setting(document)}; certified to {document['digits']} digits"
    )
    if risks := document.get("tail_risks"):
        cells = ((risk["level"], risk["var"], risk["cvar"]) for risk in risks)
        print_rows(("level", "VaR", "CVaR"), cells, len(risks), show_all=True)
    print_policy(document, "action", show_all)
    if distribution := document["return_distribution"]:
        rows = ((row["return"], row["probability"], row["at_most"]) for row in distribution)
        print_rows(
            ("return", "probability", "probability of at most this"), rows, len(distribution), show_all
        )


def _tail_risk(result: Any, level: Any) -> dict[str, str]:
    from rsverify.arithmetic import Ball
    from rsverify.arithmetic.exact import exact_text

    risk = {"level": exact_text(level)}
    for name, value in (("var", Ball(result.var(level))), ("cvar", Ball(result.cvar(level)))):
        # FLINT prints a fraction of any length, which Python does not.
        risk |= {name: value.decimal(result.digits), f"{name}_exact": str(value.raw)}
    return risk


def _distribution(result: Any) -> list[dict[str, str]] | None:
    from itertools import accumulate

    from rsverify.arithmetic import Ball

    try:
        chances, digits = result.distribution, result.digits
    except LimitError as error:
        note(str(error))
        return None
    rows = zip(chances, chances.values(), accumulate(chances.values()), strict=True)
    names = ("return", "probability", "at_most")
    return [{name: Ball(cell).decimal(digits) for name, cell in zip(names, row, strict=True)} for row in rows]
