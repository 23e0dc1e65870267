"""Plot regret bounds against the number of episodes, with the points where they cross."""

import re
import textwrap
from collections.abc import Mapping
from fractions import Fraction
from os import PathLike
from pathlib import Path
from typing import Any

from rsverify.arithmetic import Ball, log, precision
from rsverify.arithmetic.exact import exact_text
from rsverify.bounds import Bound, BoundsSummary
from rsverify.bounds.lookup import most_regret
from rsverify.bounds.summary import Reading
from rsverify.errors import InputError, import_extra
from rsverify.files import replacing

_POINTS = 240
_BITS = 400
_MAIN_RESULT = re.compile(r".*\.theorem-[\d.]+")
_MOST_CURVES = 8


def plot_bounds(summary: BoundsSummary, path: str | PathLike[str]) -> None:
    """Draw the summary's regret bounds, their square-root rivals and KH. Of many, draw the main theorems."""
    figure = import_extra("matplotlib.figure", "plot").Figure(figsize=(9.5, 5.6), layout="constrained")
    formats = figure.canvas.get_supported_filetypes()
    if Path(path).suffix[1:].lower() not in formats:
        raise InputError(f"cannot tell a plot format from {str(path)!r}; end the name in .png, .svg or .pdf")
    readings = [reading for reading in summary.readings if reading.under_trivial_from]
    if len(readings) > _MOST_CURVES:
        readings = [
            reading
            for reading in readings
            if _MAIN_RESULT.fullmatch(reading.bound.id) and reading.bound.side == "upper"
        ]
    if not readings:
        raise InputError(
            "there is nothing to plot; name a regret bound that can be compared with KH, "
            "and give all its parameters except the episodes"
        )
    axes = figure.subplots()
    with precision(_BITS):
        _draw(axes, readings, summary.values)
    _label(axes, summary.values)
    figure.legend(loc="outside lower center", ncols=3, frameon=False)
    with replacing(path) as draft:
        figure.savefig(draft, dpi=150)


def _decades(value: Any) -> float:
    """Everything is drawn as its logarithm, since the values can be far past the range of a float."""
    return float(log(value) / log(10)) if value > 0 else float("nan")


def _height(bound: Bound, values: Mapping[str, Fraction], episodes: Ball) -> float:
    return _decades(bound.at(**dict[str, Any](values, episodes=episodes)))


def _draw(axes: Any, readings: list[Reading], values: Mapping[str, Fraction]) -> None:
    crossings = [
        (_decades(threshold.episodes), _height(reading.bound, values, threshold.episodes), marker)
        for reading in readings
        for threshold, marker in ((reading.under_trivial_from, "o"), (reading.under_rival_from, "D"))
        if threshold and threshold.episodes > 1
    ]
    width = 1.25 * max(4, _decades(values.get("episodes", 1)), *(place for place, _, _ in crossings))
    grid = [Fraction(width) * index / _POINTS for index in range(_POINTS + 1)]

    def curve(bound: Bound, label: str, **style: Any) -> None:
        heights = [_height(bound, values, Ball(10) ** power) for power in grid]
        axes.plot(list(map(float, grid)), heights, label=label, **style)

    curve(most_regret(), "KH, which no regret exceeds", color="black", linewidth=1)
    bounds = {reading.bound.id: reading.bound for reading in readings}
    bounds |= {
        reading.rival.id: reading.rival for reading in readings if reading.rival and reading.under_rival_from
    }
    failing = {reading.bound.id for reading in readings if reading.fails_hypotheses}
    for name, bound in bounds.items():
        remarks = ["lower, on an MDP chosen for each K"] * (bound.side == "lower") + ["hypotheses fail"] * (
            name in failing
        )
        label = f"{name} ({', '.join(remarks)})" if remarks else name
        curve(bound, label, linestyle="--" if bound.side == "lower" else "-")
    for shape, meaning in (("o", "under KH from here"), ("D", "under its square-root rival from here")):
        if points := [(place, height) for place, height, marker in crossings if marker == shape]:
            axes.plot(*zip(*points, strict=True), shape, color="black", fillstyle="none", label=meaning)
    if "episodes" in values:
        axes.axvline(_decades(values["episodes"]), color="grey", linestyle=":", label="the given K")
    axes.set_xlim(0, width)


def _label(axes: Any, values: Mapping[str, Fraction]) -> None:
    for axis in (axes.xaxis, axes.yaxis):
        axis.get_major_locator().set_params(integer=True)
        axis.set_major_formatter(lambda power, _: f"$10^{{{power:g}}}$")
    axes.set(xlabel="episodes K", ylabel="regret bound")
    axes.grid(alpha=0.25)
    sizes = textwrap.shorten(", ".join(f"{name} {exact_text(value)}" for name, value in values.items()), 120)
    axes.set_title(
        f"Bounds with hidden constants taken as 1; `rsverify explain ID` says if each holds\n{sizes}",
        fontsize=10,
    )
