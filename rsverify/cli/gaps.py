"""rsverify gaps"""

from typing import Any

import click

from rsverify.cli.mdp_options import mdp_argument
from rsverify.cli.output import json_option, note, print_json, print_table, progress
from rsverify.cli.planning_options import beta_option, digits_option

_SIZES = {
    "cascaded": "cascaded gap",
    "semi_normalised": "semi-normalised gap",
    "sign_normalised": "sign-normalised gap",
    "advantage": "V* - Q*",
    "reward_so_far": "reward before this step",
}


@click.command("gaps")
@mdp_argument
@beta_option
@click.option(
    "--trajectories",
    type=click.Choice(["free", "reachable"]),
    default="free",
    show_default=True,
    help="What may come before a step: any states and actions, or only paths from the start.",
)
@digits_option(20)
@click.option("--all", "list_all", is_flag=True, help="List every gap that is not zero.")
@json_option
def command(*, mdp: Any, beta: str, trajectories: Any, digits: int, list_all: bool, as_json: bool) -> None:
    """Find the minimal cascaded gap and where it is attained."""
    from rsverify.planning import minimal_gap

    with progress("Solving") as advance:
        result = minimal_gap(
            mdp, beta, trajectories=trajectories, digits=digits, list_all=list_all, progress=advance
        )
    if result.beta and not mdp.fits_papers:
        note(
            "the paper defines its gaps for one reward in [0, 1] per action; the same formulas are used here"
        )
    document = result.to_json()
    if as_json:
        print_json(document)
        return

    def place(gap: dict[str, Any]) -> tuple[Any, ...]:
        return gap["step"], mdp.states[gap["state"]], mdp.actions[gap["action"]]

    if not (attained := document["attained"]):
        click.echo(
            f"No minimal gap: on {trajectories} trajectories every action is optimal, so all gaps vanish."
        )
        return
    click.echo(f"Minimal cascaded gap: {document['minimal_gap']}")
    click.echo(
        "beta {beta}, horizon {horizon}, {trajectories} paths; certified to {digits} digits".format_map(
            document
        )
    )
    verb = (
        "Attained" if result.is_place_certain else "Attained to these digits (others are too close to order)"
    )
    click.echo("\n{} at step {}, state {}, action {}:".format(verb, *place(attained)))
    print_table(("quantity", "value"), ((label, attained[name]) for name, label in _SIZES.items()))
    if list_all:
        shown = ("reward_so_far", "advantage", "cascaded")
        rows = ((*place(gap), *(gap[name] for name in shown)) for gap in document["gaps"])
        click.echo()
        print_table(("step", "state", "action", *(_SIZES[name] for name in shown)), rows)
