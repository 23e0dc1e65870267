"""Draw a paper's figures for the report."""

import io
import warnings
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from typing import Any

from rsverify.errors import InputError, Notice, import_extra, notify
from rsverify.papers.folder import Paper


@dataclass(frozen=True)
class Figure:
    name: str
    caption: str
    claims: tuple[str, ...]
    svg: str


def figures_for(papers: Iterable[Paper], ids: Collection[str], *, seed: int) -> list[Figure]:
    """The figures that illustrate any of these claims. Without matplotlib, none, and a note says why."""
    wanted = {
        draw: claims
        for paper in papers
        for draw, claims in paper.figures.items()
        if any(id in ids for id in claims)
    }
    try:
        return [_figure(draw, claims, seed) for draw, claims in wanted.items()]
    except InputError as error:
        notify(f"the report has no plots: {error}")
        return []


def _figure(draw: Callable[[Any, int], str], claims: tuple[str, ...], seed: int) -> Figure:
    figure = import_extra("matplotlib.figure", "plot").Figure(figsize=(4.6, 3.5), layout="constrained")
    axes = figure.subplots()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", Notice)
        caption = draw(axes, seed)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, fontsize=9)
    svg = io.StringIO()
    figure.savefig(svg, format="svg", metadata={"Date": None})
    return Figure(draw.__name__.strip("_").replace("_", "-"), caption, claims, svg.getvalue())
