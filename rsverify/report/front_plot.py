"""Plot the optimal value and the minimal gap against beta, with the switches of policy."""

import math
from collections.abc import Callable
from fractions import Fraction
from os import PathLike
from pathlib import Path
from typing import Any

from rsverify.arithmetic import Ball, log
from rsverify.errors import InputError, LimitError, import_extra
from rsverify.files import replacing
from rsverify.planning import Front, minimal_gap, solve

_POINTS = 160
_DIGITS = 8
_LARGEST_DRAWN = 10**100


def check_plottable(path: str | PathLike[str]) -> None:
    """Refuse now what would otherwise fail only after a long search."""
    import_extra("matplotlib.figure", "plot")
    if Path(path).suffix[1:].lower() not in ("png", "svg", "pdf"):
        raise InputError(f"{path} does not name a format for the plot; end it in .png, .svg or .pdf")


def plot_front(
    front: Front, path: str | PathLike[str], *, progress: Callable[[int, int], None] | None = None
) -> None:
    """Draw certified solves on an even grid of beta. The minimal gap is shown under both readings."""
    check_plottable(path)
    figure = import_extra("matplotlib.figure", "plot").Figure(figsize=(9, 6.5), layout="constrained")
    mdp, width = front.mdp, front.high - front.low
    size = max(abs(front.low), abs(front.high))
    if max(size, 1 / size, *map(abs, mdp.reward_range)) > _LARGEST_DRAWN or width < size / 10**12:
        raise LimitError("a plot needs beta and rewards within 1e100, and ends that differ in 12 digits")
    grid = [front.low + width * Fraction(index, _POINTS) for index in range(_POINTS + 1)]
    points = []
    for beta in grid:
        gaps = (minimal_gap(mdp, beta, trajectories=kind, digits=_DIGITS) for kind in ("free", "reachable"))
        points.append((float(beta), float(solve(mdp, beta).value), *(_decades(gap.value) for gap in gaps)))
        if progress:
            progress(len(points), len(grid))
    betas, values, free, reachable = zip(*points, strict=True)
    above, below = figure.subplots(2, sharex=True)
    above.plot(betas, values, color="black")
    above.set(
        ylabel="optimal value at the start", title=f"Horizon {mdp.horizon}; switches: {len(front.switches)}"
    )
    # Dots, since between them a gap falls to zero wherever any state changes its action.
    below.plot(betas, reachable, "o", markersize=4, fillstyle="none", label="gap, reachable trajectories")
    below.plot(betas, free, ".", markersize=3, label="gap, free trajectories")
    below.set(xlabel="beta (below 0 avoids risk)", ylabel="log10 of the minimal cascaded gap")
    for axes in (above, below):
        _mark(axes, front, is_labelled=axes is below)
    figure.legend(loc="outside lower center", ncols=4, frameon=False)
    with replacing(path) as draft:
        figure.savefig(draft, dpi=150)


def _decades(gap: Ball | None) -> float:
    """Gaps pass the range of a float long before their logarithms do."""
    return math.nan if gap is None else float(log(gap)) / math.log(10)


def _mark(axes: Any, front: Front, *, is_labelled: bool) -> None:
    for number, switch in enumerate(front.switches):
        label = "switch of policy" if is_labelled and number == 0 else None
        axes.axvline(float(switch.low), color="grey", linewidth=0.6, alpha=0.6, zorder=0, label=label)
    for number, stretch in enumerate(front.undecided):
        label = "undecided" if is_labelled and number == 0 else None
        axes.axvspan(float(stretch.low), float(stretch.high), color="red", alpha=0.25, label=label)
    axes.set_xlim(float(front.low), float(front.high))
