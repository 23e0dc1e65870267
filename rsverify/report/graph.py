"""Lay out which results rest on which, in columns from premises to conclusions."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

from rsverify.claims import Result
from rsverify.claims.collection import heads

WIDTH, HEIGHT = 150, 36
_COLUMN, _ROW, _MARGIN = 196, 46, 4


@dataclass(frozen=True)
class Node:
    result: Result
    x: float
    y: float

    @property
    def lines(self) -> list[str]:
        return textwrap.wrap(self.result.about.title or self.result.id, 24, max_lines=2, placeholder="…")


@dataclass(frozen=True)
class Graph:
    nodes: list[Node]
    edges: list[tuple[Node, Node]]
    """(premise, conclusion)"""
    width: float
    height: float
    box: tuple[int, int] = (WIDTH, HEIGHT)


def dependency_graph(results: Sequence[Result], main: set[str]) -> Graph | None:
    """The `main` results and the refuted claims that they lean on. Steps that hold are passed through."""
    by_id = {result.id: result for result in results}
    premises = _premises(by_id, main)
    linked = [id for id in by_id if premises.get(id) or any(id in used for used in premises.values())]
    if not linked:
        return None
    depth = _depths(linked, premises)
    users = {id: [user for user in linked if id in premises[user]] for id in linked}
    # Draw each premise as late as it can stand, so that edges are short.
    for id in sorted(linked, key=depth.__getitem__, reverse=True):
        depth[id] = max(depth[id], min((depth[user] - 1 for user in users[id]), default=0))
    neighbours = {id: premises[id] + users[id] for id in linked}
    nodes: dict[str, Node] = {}
    top = 0
    for part in _components(neighbours):
        columns = [
            column
            for level in sorted(set(depth.values()))
            if (column := [id for id in part if depth[id] == level])
        ]
        height = max(map(len, columns)) * _ROW
        for id, y in _rows(columns, neighbours, height).items():
            nodes[id] = Node(by_id[id], _MARGIN + depth[id] * _COLUMN, round(top + y - HEIGHT / 2))
        top += height + _ROW // 2
    edges = [(nodes[premise], nodes[id]) for id in linked for premise in premises[id]]
    return Graph(list(nodes.values()), edges, max(depth.values()) * _COLUMN + WIDTH + 2 * _MARGIN, top)


def _components(neighbours: dict[str, list[str]]) -> Iterator[list[str]]:
    placed: set[str] = set()
    for start in neighbours:
        part = [] if start in placed else [start]
        for id in part:
            part += [other for other in dict.fromkeys(neighbours[id]) if other not in part]
        placed.update(part)
        if part:
            yield part


def _premises(by_id: dict[str, Result], main: set[str]) -> dict[str, list[str]]:
    head_of = heads(list(by_id.values()))

    def reached(id: str, origin: str, seen: set[str]) -> Iterator[str]:
        for used in by_id[id].about.uses:
            if used not in by_id or used in seen:
                continue
            seen.add(used)
            head, holds = head_of[used], by_id[used].verdict.holds
            if used in main or not holds or used == by_id[head].about.repair:
                yield used
            elif head in main and head != head_of[origin] and by_id[head].verdict.holds:
                yield head
            else:
                yield from reached(used, origin, seen)

    premises: dict[str, list[str]] = {}
    waiting = sorted(main)
    while waiting:
        id = waiting.pop()
        if id not in premises:
            premises[id] = list(dict.fromkeys(reached(id, id, {id})))
            waiting += premises[id]
    return premises


def _depths(ids: list[str], premises: dict[str, list[str]]) -> dict[str, int]:
    depth: dict[str, int] = {}

    def visit(id: str) -> int:
        if id not in depth:
            # Set first, so that a circle in a user's claims ends.
            depth[id] = -1
            depth[id] = 1 + max(map(visit, premises[id]), default=-1)
        return depth[id]

    for id in ids:
        visit(id)
    return depth


def _rows(columns: list[list[str]], neighbours: dict[str, list[str]], height: float) -> dict[str, float]:
    """Spread each column evenly, ordered by the mean height of its neighbours so that few edges cross."""
    y: dict[str, float] = {}
    for column in (columns + columns[::-1]) * 3:
        column.sort(
            key=lambda id: fmean([y[other] for other in neighbours[id] if other in y] or [height / 2])
        )
        y |= {id: (index + 0.5) * height / len(column) for index, id in enumerate(column)}
    return y
