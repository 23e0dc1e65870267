"""Plot a sweep's regret curves beside the worst policy's, in a panel for each beta."""

import math
from itertools import count
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from rsverify.agents import VARIANTS
from rsverify.arithmetic.exact import exact_text
from rsverify.errors import InputError, LimitError, import_extra
from rsverify.files import replacing
from rsverify.simulation import Summary, Sweep
from rsverify.simulation.settings import count_text

_COLUMNS = 3
_MAX_PANELS = 24
# Agents often share a curve, which colour alone would hide.
_DASHES = ("-", "--", "-.")


def check_plottable(path: str | PathLike[str], panels: int) -> None:
    """Refuse now what would otherwise fail only after a long sweep."""
    formats = import_extra("matplotlib.figure", "plot").Figure().canvas.get_supported_filetypes()
    if Path(path).suffix[1:].lower() not in formats:
        raise InputError(f"cannot tell a plot format from {str(path)!r}; end the name in .png, .svg or .pdf")
    if not Path(path).parent.is_dir():
        raise InputError(f"there is no folder {Path(path).parent} to put the plot in; create it first")
    if panels > _MAX_PANELS:
        raise LimitError(f"a plot of {panels} betas is past the limit of {_MAX_PANELS}; pass fewer")


def plot_regret(sweep: Sweep, path: str | PathLike[str]) -> None:
    """Draw mean regret with its 95% band. On these logarithmic axes, linear regret runs beside the worst."""
    betas, summaries = list(dict.fromkeys(run.beta for run in sweep.runs)), sweep.summaries
    check_plottable(path, len(betas))
    columns, rows = min(len(betas), _COLUMNS), math.ceil(len(betas) / _COLUMNS)
    size = 2 + 4.6 * columns, 0.6 + 4 * rows
    figure = import_extra("matplotlib.figure", "plot").Figure(figsize=size, layout="constrained")
    for position, beta in enumerate(betas, 1):
        axes = figure.add_subplot(rows, columns, position)
        _draw(axes, [summary for summary in summaries if summary.beta == beta])
        axes.set(title=f"β = {exact_text(beta)[:40]}", xlabel="episodes", ylabel="regret")
    seeds, first = len(summaries[0].runs), sweep.runs[0]
    spread = f"Mean of {seeds} seeds with its 95% interval" if seeds > 1 else f"Seed {first.seed}"
    figure.suptitle(
        f"{spread}; K = {count_text(first.episodes)}, δ = {exact_text(first.delta)[:20]}", fontsize=10
    )
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=2, frameon=False)
    with replacing(path) as draft:
        figure.savefig(draft, dpi=130)


def plain_label(text: str, most: int = 60) -> str:
    """Users' text, kept literal: in matplotlib $ starts mathematics, and a first _ hides a label."""
    text = text if len(text) <= most else f"{text[: most - 3]}..."
    return (" " if text.startswith("_") else "") + text.replace("$", r"\$")


def _colours(agents: list[str]) -> dict[str, int]:
    """A built-in agent has one colour in every plot, and the others take what is left."""
    colours = {name: place for place, name in enumerate(VARIANTS) if name in agents}
    spare = (place for place in count() if place not in colours.values())
    return {agent: colours[agent] if agent in colours else next(spare) for agent in agents}


def _draw(axes: Any, summaries: list[Summary]) -> None:
    episodes, worst = np.array(summaries[0].runs[0].worst_curve).T
    marker = "o" if len(episodes) == 1 else None
    axes.plot(episodes, worst, color="black", linestyle=":", marker=marker, label="worst policy", zorder=3)
    colours = _colours([summary.agent for summary in summaries])
    for position, summary in enumerate(summaries):
        mean, low, high = summary.band()
        colour = f"C{colours[summary.agent]}"
        label = f"{plain_label(summary.agent)}, c = {float(summary.runs[0].bonus_constant):.3g}"
        axes.plot(episodes, mean, _DASHES[position % len(_DASHES)], color=colour, marker=marker, label=label)
        axes.fill_between(episodes, low, high, color=colour, alpha=0.2, linewidth=0)
    axes.set_xscale("log")
    if all(summary.mean_regret > 0 for summary in summaries):
        axes.set_yscale("log")
    elif worst[-1] > 0:
        # A logarithmic axis would hide an agent with no regret.
        axes.set_yscale("symlog", linthresh=worst[-1] / episodes[-1])
    axes.grid(alpha=0.25)
