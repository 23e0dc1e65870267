"""rsverify front"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

import click

from rsverify.cli.mdp_options import mdp_argument
from rsverify.cli.output import UNDECIDED, json_option, print_json, print_table, progress
from rsverify.cli.planning_options import check_output, digits_option, step_range

_CHANGES_SHOWN = 4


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

    check_output(plot_path)
    with progress("Mapping beta") as advance:
        result = front(mdp, *beta_range, digits=digits, progress=advance)
    if as_json:
        print_json(result.to_json())
    else:
        _print_front(result)
    if plot_path:
        from rsverify.report.front_plot import plot_front

        with progress("Plotting") as advance:
            plot_front(result, plot_path, progress=advance)
    if result.undecided:
        click.get_current_context().exit(UNDECIDED)


def _print_front(front: Any) -> None:
    parts = [(part, f"policy {number} is optimal") for number, part in enumerate(front.intervals, start=1)]
    parts += [(part, f"switch: {_changes(front.mdp, part)}") for part in front.switches]
    parts += [(part, f"UNDECIDED: {part.reason}") for part in front.undecided]
    parts.sort(key=lambda pair: (pair[0].low, pair[0].high))
    click.echo(f"Switches: {len(front.switches)}. Undecided stretches: {len(front.undecided)}.\n")
    ends = ((part.to_json(), text) for part, text in parts)
    print_table(
        ("beta from", "to", "from the start"), ((end["low"], end["high"], text) for end, text in ends)
    )
    click.echo("\n--json gives each policy in full, and so does `solve` at any beta inside its interval.")


def _changes(mdp: Any, switch: Any) -> str:
    steps = defaultdict(list)
    for step, *change in switch.changes:
        steps[tuple(change)].append(step)
    texts = [
        f"state {mdp.states[state]}, {step_range(run)}: action {mdp.actions[below]} to {mdp.actions[above]}"
        for (state, below, above), changed in steps.items()
        for run in _runs(changed)
    ]
    more = [f"{len(texts) - _CHANGES_SHOWN} more"] if len(texts) > _CHANGES_SHOWN else []
    return "; ".join(texts[:_CHANGES_SHOWN] + more)


def _runs(steps: list[int]) -> Iterator[list[int]]:
    for _, run in groupby(enumerate(steps), key=lambda pair: pair[1] - pair[0]):
        yield [step for _, step in run]
