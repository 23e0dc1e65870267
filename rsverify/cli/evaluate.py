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
    export,
    print_policy,
    print_rows,
)
from rsverify.errors import LimitError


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
@digits_option(20)
@csv_option
@all_option
@json_option
def command(
    *,
    mdp: Any,
    policy_path: Path,
    beta: str,
    digits: int,
    csv_path: Path | None,
    show_all: bool,
    as_json: bool,
) -> None:
    """Find the value, the regret and the exact return distribution of your own policy."""
    from rsverify.planning import evaluate, load_policy

    check_output(csv_path)
    policy = load_policy(policy_path, mdp)
    with progress("Evaluating") as advance:
        document = evaluate(mdp, policy, beta, digits=digits, progress=advance).to_json()
    export(csv_path, document)
    distribution = _distribution(mdp, policy, digits)
    if as_json:
        print_json(document | {"return_distribution": distribution})
        return
    click.echo(
        "Value at the start: {value}\nOptimal value:      {optimal_value}\nRegret:             {regret}\n"
        "Exponential regret: {exponential_regret}\n"
        "beta {beta}, horizon {horizon}; certified to {digits} digits".format_map(document)
    )
    print_policy(document, "action", show_all)
    if distribution:
        rows = ((row["return"], row["probability"], row["at_most"]) for row in distribution)
        print_rows(
            ("return", "probability", "probability of at most this"), rows, len(distribution), show_all
        )


def _distribution(mdp: Any, policy: Any, digits: int) -> list[dict[str, str]] | None:
    from itertools import accumulate

    from rsverify.arithmetic import Ball
    from rsverify.planning import return_distribution

    try:
        chances = return_distribution(mdp, policy)
    except LimitError as error:
        note(str(error))
        return None
    rows = zip(chances, chances.values(), accumulate(chances.values()), strict=True)
    names = ("return", "probability", "at_most")
    return [{name: Ball(cell).decimal(digits) for name, cell in zip(names, row, strict=True)} for row in rows]
