"""rsverify run"""

from typing import TYPE_CHECKING, Any

import click

from rsverify.cli.mdp_options import mdp_argument
from rsverify.cli.output import json_option, note, print_json, print_table, progress
from rsverify.errors import InputError

if TYPE_CHECKING:
    from rsverify.mdp import MDP

AGENT_HELP = (
    "A name such as rsvi, rsq, rsvi2, rsq2 or rsq2-repaired; one with formulas, such as "
    "'rsq2-repaired:bonus=sqrt(iota/n),rate=1/n'; or your own agent as MODULE:FACTORY."
)


def _count(_context: click.Context, option: click.Parameter, text: str | None) -> int | None:
    from rsverify.arithmetic import rational

    if text is None:
        return None
    number = rational(text.replace("_", ""), option.opts[0])
    if number.denominator != 1:
        raise InputError(f"{option.opts[0]} is {text}; pass a whole number such as 5000 or 1e6")
    return int(number)


def _agents(_context: click.Context, _option: click.Parameter, texts: tuple[str, ...]) -> list[str]:
    from rsverify.agents.variants import split_agents

    return [name for text in texts for name in split_agents(text)]


@click.command("run")
@mdp_argument
@click.option(
    "--agent",
    "agents",
    metavar="AGENT",
    multiple=True,
    required=True,
    callback=_agents,
    help=f"{AGENT_HELP} May be repeated.",
)
@click.option(
    "--beta", "betas", metavar="B", multiple=True, required=True, help="0 is risk-neutral. May be repeated."
)
@click.option("--episodes", metavar="K", required=True, callback=_count, help="Such as 5000 or 1e6.")
@click.option("--delta", metavar="D", default="0.1", show_default=True, help="The failure probability.")
@click.option("--bonus-constant", metavar="C", help="By default 1/sqrt(2) for RSVI and 1 for RSQ.")
@click.option(
    "--seeds", metavar="N", default="1", callback=_count, help="Run seeds 0 to N - 1. By default, 1."
)
@click.option("--engine", type=click.Choice(["fast", "reference"]), default="fast", show_default=True)
@click.option("--stop-after", metavar="N", callback=_count, help="Play only the first N of the K episodes.")
@click.option("--rescale", is_flag=True, help="Map rewards outside [0, 1] into it, and scale beta to match.")
@click.option("--store", metavar="DIR", help="Keep finished runs here, and resume from them.")
@click.option("--workers", type=int, metavar="N", help="Runs played at once. By default, one on each core.")
@click.option("--scheduler", metavar="ADDRESS", help="Play the runs on this Dask cluster.")
@click.option("--plot", type=click.Path(dir_okay=False), help="Draw the regret curves (.png, .svg or .pdf).")
@json_option
def command(mdp: "MDP", agents: list[str], plot: str | None, as_json: bool, **options: Any) -> None:
    """Let agents learn an MDP, and report their exact regret."""
    from rsverify.files import refuse_overwriting
    from rsverify.report.regret_plot import check_plottable, plot_regret
    from rsverify.simulation import sweep
    from rsverify.simulation.summary import COLUMNS, heading, rows

    if plot is not None:
        refuse_overwriting(plot, click.get_current_context().params["source"])
        check_plottable(plot, len(options["betas"]))
    with progress("Playing episodes") as advance:
        result = sweep(mdp, agents, progress=advance, **options)
    if as_json:
        print_json(result.to_json())
    else:
        click.echo(f"{heading(result)}\n")
        print_table(COLUMNS, rows(result))
    for summary in result.summaries:
        if summary.offers_q and all(run.least_optimism is None for run in summary.runs):
            note(
                f"no estimate of {summary.agent} left the clip, so ties alone chose its actions; "
                "pass more episodes or a lower --bonus-constant"
            )
    if plot is not None:
        plot_regret(result, plot)
