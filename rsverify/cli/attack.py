"""rsverify attack"""

import hashlib
import json
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rsverify.cli.output import REFUTED, UNDECIDED, json_option, note, print_json, print_table, progress
from rsverify.cli.run import AGENT_HELP
from rsverify.errors import InputError, WriteError

if TYPE_CHECKING:
    from rsverify.adversary import Attack

_SIGNS = {None: (1, -1), "positive": (1,), "negative": (-1,)}
_EXIT_CODES = {"tested": 0, "refuted": REFUTED, "undecided": UNDECIDED}


@click.command("attack")
@click.argument("factory", metavar="[MODULE:FACTORY]", required=False)
@click.option("--agent", metavar="AGENT", help=AGENT_HELP)
@click.option(
    "--regret",
    metavar="BOUND",
    help="Attack this bound, not optimism: a formula in H, S, A, K, T, beta, delta and gap, O(FORMULA) "
    "if it hides a constant, or an id from `rsverify bounds`.",
)
@click.option(
    "--beta", "betas", metavar="B", multiple=True, help="Try only this beta. May be 0, and repeated."
)
@click.option(
    "--only", type=click.Choice(["positive", "negative"], case_sensitive=False), help="One sign of beta."
)
@click.option(
    "--delta", metavar="D", default="0.1", show_default=True, help="The failure probability allowed."
)
@click.option("--bonus-constant", metavar="C", help="By default 1/sqrt(2) for RSVI and 1 for the others.")
@click.option(
    "--effort",
    type=click.Choice(["quick", "standard", "deep"], case_sensitive=False),
    default="standard",
    show_default=True,
    help="Seconds, about a minute, or about twenty times that.",
)
@click.option("--seed", type=click.IntRange(min=0), default=0, show_default=True, help="Seed of the search.")
@click.option("--seconds", type=float, metavar="N", help="End the search after about this long.")
@click.option(
    "--tolerance", type=float, metavar="X", help="How far your Q may lie under Q*, for each step left."
)
@click.option("--workers", type=int, metavar="N", help="Runs played at once. By default, one on each core.")
@click.option("--scheduler", metavar="ADDRESS", help="Play the runs on this Dask cluster.")
@click.option("--save", type=click.Path(dir_okay=False), help="Write the worst MDP here (.json or .csv).")
@click.option("--plot", type=click.Path(dir_okay=False), help="Draw what was found (.png, .svg or .pdf).")
@json_option
def command(
    factory: str | None,
    agent: str | None,
    only: str | None,
    save: str | None,
    plot: str | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Search for MDPs on which an agent loses optimism, or a regret bound fails.

    A counterexample is shrunk, confirmed on fresh seeds and saved, with the command that shows it.
    """
    from rsverify.adversary import attack
    from rsverify.report.attack_plot import plot_attack
    from rsverify.report.regret_plot import check_plottable

    target = agent or factory
    if not target or (agent and factory):
        raise InputError("name one agent, as in: attack --agent rsq2, or: attack my_agent.py:Agent")
    if only and options["betas"]:
        raise InputError("--beta already says which signs to try; leave out --only")
    if save is not None and (
        Path(save).suffix.lower() not in (".json", ".csv") or not Path(save).parent.is_dir()
    ):
        raise InputError(
            f"cannot save the MDP as {save!r}; name a .json or .csv file in a folder that exists"
        )
    if plot is not None:
        check_plottable(plot, 1)
    given = {name: value for name, value in options.items() if value not in (None, ())}
    with progress("Attacking") as advance:
        result = attack(target, signs=_SIGNS[only], progress=advance, **given)
    try:
        saved = _save(result, save, "bonus_constant" in given)
    except WriteError as error:
        # The verdict is worth more than the file, whose MDP is in the JSON as well.
        note(f"{error}; --json gives the MDP, and --save another place for it")
        saved = {}
    if as_json:
        print_json(result.to_json() | {"file": None, "command": None} | saved)
    else:
        _print(result, saved)
    if plot is not None:
        plot_attack(result, plot)
    raise click.exceptions.Exit(_EXIT_CODES[result.verdict])


def _save(result: "Attack", path: str | None, has_constant: bool) -> dict[str, str]:
    """Write the counterexample's MDP, or on request the tightest, and give the command that plays it."""
    from rsverify.arithmetic.exact import exact_text
    from rsverify.mdp import mdp_to_json, save_mdp

    found = result.counterexample
    case = found.case if found else result.tightest
    if case is None or (path is None and found is None):
        return {}
    # A name made from the content cannot replace anything else.
    path = (
        path
        or f"counterexample-{hashlib.sha256(json.dumps(mdp_to_json(case.mdp)).encode()).hexdigest()[:8]}.json"
    )
    save_mdp(case.mdp, path)
    options = {
        "horizon": case.horizon if path.lower().endswith(".csv") else None,
        "agent": result.agent,
        "beta": exact_text(case.beta),
        "episodes": case.episodes,
        "delta": exact_text(result.delta),
        "bonus-constant": exact_text(result.bonus_constant) if has_constant else None,
        "seeds": found.runs if found else 12,
    }
    words = [
        word for name, value in options.items() if value is not None for word in (f"--{name}", str(value))
    ]
    return {"file": path, "command": shlex.join(["rsverify", "run", path, *words])}


def _print(result: "Attack", saved: dict[str, str]) -> None:
    click.echo(f"{result.agent}: {result.verdict}\n{result.statement}\n")
    print_table(
        ["side", "verdict", "evidence"], ([side.name, side.verdict, side.summary] for side in result.sides)
    )
    if result.bound is not None:
        powers = ", ".join(f"{name} {power:+.2f}" for name, power in result.growth.items())
        click.echo(f"\nPowers at which the worst regret over the bound grows: {powers or 'none measured'}")
        if result.counterexample:
            click.echo("The bound is refuted as written. Pass it as O(...) if it hides a constant.")
    if result.tightest and not result.counterexample:
        click.echo(f"\nThe tightest case is {result.tightest}.")
    if saved:
        click.echo(f"\nThe MDP is in {saved['file']}. To see it played:\n  {saved['command']}")
