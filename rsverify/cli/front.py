"""rsverify front"""

from pathlib import Path
from typing import Any

import click

from rsverify.cli.mdp_options import mdp_argument
from rsverify.cli.output import UNDECIDED, json_option, print_json, print_table, progress
from rsverify.cli.planning_options import check_output, digits_option


@click.command("front")
@mdp_argument
@click.option("--beta-range", required=True, nargs=2, metavar="LOW HIGH", help="The ends, read exactly.")
@digits_option(12)
@click.option(
    "--plot",
    "plot_path",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Draw the value and the minimal gap against beta in this .png, .svg or .pdf file.",
)
@json_option
def command(
    *, mdp: Any, beta_range: tuple[str, str], digits: int, plot_path: Path | None, as_json: bool
) -> None:
    """Find the intervals of beta on which each policy is optimal from the start.

    The exit code is 3 if a stretch is left undecided.
    """
    from rsverify.planning import front
    from rsverify.report.front_plot import check_plottable, plot_front

    check_output(plot_path)
    if plot_path:
        check_plottable(plot_path)
    with progress("Mapping beta") as advance:
        result = front(mdp, *beta_range, digits=digits, progress=advance)
    if as_json:
        print_json(result.to_json())
    else:
        _print_front(result)
    if plot_path:
        with progress("Plotting") as advance:
            plot_front(result, plot_path, progress=advance)
    if result.undecided:
        click.get_current_context().exit(UNDECIDED)


def _print_front(front: Any) -> None:
    from rsverify.planning.front.stretches import FRONT_COLUMNS, front_rows

    click.echo(f"Switches: {len(front.switches)}. Undecided stretches: {len(front.undecided)}.\n")
    print_table(FRONT_COLUMNS, front_rows(front))
    click.echo("\n--json gives each policy in full, and so does `solve` at any beta inside its interval.")
