"""Boxes joined by arrows, placed by Graphviz. It is told only their sizes, never a user's text."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

_LETTER, _LINE, _PADDING = 7.2, 16, 6
"""In pixels, for the 13 px type of the style sheet."""
_INCH = 72
Point = tuple[float, float]


@dataclass(frozen=True)
class Box:
    lines: tuple[str, ...]
    kind: str
    """Its classes in the style sheet."""
    notes: tuple[str, ...] = ()
    """Further lines, in lighter type."""
    claim: str = ""
    """The id of the claim that it leads to."""
    centre: Point = (0, 0)

    @property
    def size(self) -> Point:
        lines = (*self.lines, *self.notes)
        return round(_LETTER * max(map(len, lines))) + 4 * _PADDING, _LINE * len(lines) + 2 * _PADDING


@dataclass(frozen=True)
class Arrow:
    tail: Hashable
    head: Hashable
    kind: str = ""
    label: Box | None = None
    path: str = ""
    """As SVG gives a path."""


@dataclass(frozen=True)
class Drawing:
    boxes: list[Box]
    arrows: list[Arrow]
    size: Point


def laid_out(boxes: Mapping[Any, Box], arrows: Sequence[Arrow], *, direction: str) -> Drawing:
    """Arrows run round the boxes, and mostly in the `direction` "LR" (left to right) or "TB"."""
    import pygraphviz

    graph = pygraphviz.AGraph(directed=True, strict=False, rankdir=direction, nodesep=0.17, ranksep=0.4)
    names = {key: str(index) for index, key in enumerate(boxes)}
    for key, box in boxes.items():
        width, height = (length / _INCH for length in box.size)
        graph.add_node(names[key], label="", shape="box", fixedsize=True, width=width, height=height)
    for index, arrow in enumerate(arrows):
        room = {"label": _room(arrow.label)} if arrow.label else {}
        graph.add_edge(names[arrow.tail], names[arrow.head], key=str(index), arrowsize=0.7, **room)
    graph.layout("dot")
    *_, width, height = map(float, graph.graph_attr["bb"].split(","))

    def point(text: str) -> Point:
        x, y = map(float, text.split(",")[-2:])
        return round(x, 1), round(height - y, 1)

    def routed(index: int, arrow: Arrow) -> Arrow:
        edge = graph.get_edge(names[arrow.tail], names[arrow.head], key=str(index)).attr
        tip, start, *curve = ("{} {}".format(*point(each)) for each in edge["pos"].split())
        label = arrow.label and replace(arrow.label, centre=point(edge["lp"]))
        return replace(arrow, label=label, path=f"M{start} C{' '.join(curve)} L{tip}")

    placed = [
        replace(box, centre=point(graph.get_node(names[key]).attr["pos"])) for key, box in boxes.items()
    ]
    return Drawing(placed, [routed(*each) for each in enumerate(arrows)], (round(width), round(height)))


def _room(label: Box) -> str:
    width, height = label.size
    return (
        f'<<TABLE FIXEDSIZE="TRUE" WIDTH="{width}" HEIGHT="{height - _PADDING}"><TR><TD></TD></TR></TABLE>>'
    )
