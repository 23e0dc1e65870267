"""The coordinates of a search over sequences and distributions: how they are drawn, and how they move."""

import math
import random
from collections.abc import Mapping, Sequence
from typing import Any

from rsverify.provers.samples import Key

TRENDS = ("power", "rate")
"""In place of an argument: how a long sequence grows with the logarithm of its index, and with the index."""
_SIMPLE = (-math.inf, math.inf, 0.0)
"""The ends of a range and its middle."""


class Genes(dict[Key, float]):
    """A coordinate is drawn when it is first read, in a style that its variable or function keeps."""

    def __init__(self, generator: random.Random, reach: float, styles: dict[str, Any]) -> None:
        self.generator, self.reach, self.styles = generator, reach, styles

    def __missing__(self, key: Key) -> float:
        generator = self.generator
        if key[0] not in self.styles:
            self.styles[key[0]] = generator.choice(("free", "free", "ends", "level", "near")), self.any()
        style, level = self.styles[key[0]]
        twins = [x for x in self if x[1:] == key[1:]] if style == "near" and len(self) < 99 else []
        if key[-1] in TRENDS:
            place = generator.choice((0, 0, 0, 0, 0, -1, 1, generator.gauss(0, 1)))
        elif twins:
            place = self[twins[0]] + generator.gauss(0, math.exp(-self.reach / 2))
        elif style == "ends":
            place = generator.choice(_SIMPLE)
        else:
            place = level if style == "level" else generator.gauss(0, self.reach / 3)
        self[key] = place
        return place

    def any(self) -> float:
        generator = self.generator
        return generator.choice((*_SIMPLE, generator.uniform(-self.reach, self.reach)))

    def changed(self, changes: Mapping[Key, float]) -> "Genes":
        genes = Genes(self.generator, self.reach, self.styles)
        genes.update(self)
        genes.update(changes)
        return genes

    def clipped(self, place: float) -> float:
        return max(-self.reach, min(self.reach, place))


def drawn(generator: random.Random, reach: float, bounded: Sequence[str]) -> Genes:
    """The recursions and the bounds that are named mostly start out at equality throughout."""
    tight = (name.removesuffix("()") for name in bounded if generator.random() < 0.75)
    return Genes(generator, reach, {name: ("level", generator.choice(_SIMPLE[:2])) for name in tight})


def moved(genes: Genes, before: Genes | None, fixed: Sequence[Key], generator: random.Random) -> Genes:
    """A neighbour. `before` is where a run of good steps began, and the run is then carried on."""
    keys = [key for key in genes if key not in fixed]
    if not keys:
        return genes
    clipped = genes.clipped
    if before is not None:
        run = [
            x for x in keys if x in before and before[x] != genes[x] and math.isfinite(genes[x] - before[x])
        ]
        if run:
            return genes.changed({x: clipped(2 * genes[x] - before[x]) for x in run})
    key, kind = generator.choice(keys), generator.random()
    step = generator.gauss(0, 1) * 10 ** generator.uniform(-1.7, 0.3) * max(1, genes.reach / 5)
    fellows = [x for x in keys if x[0] == key[0] and x[-1] not in TRENDS]
    alike = [x for x in keys if x[1:] == key[1:]]
    if kind < 0.3:
        changes = {key: clipped(clipped(genes[key]) + step)}
    elif kind < 0.42:
        changes = {key: genes.any()}
    elif kind < 0.48:
        changes = dict.fromkeys(fellows, generator.choice((genes[key], genes.any())))
    elif kind < 0.68:
        group = generator.choice((fellows, alike, generator.sample(alike, min(2, len(alike)))))
        changes = {x: clipped(genes[x] + step) for x in group if math.isfinite(genes[x])}
    elif kind < 0.82:
        # One function is drawn towards another, towards one of its own values, or towards its middle.
        other, share = generator.choice(alike)[0], generator.choice((0, 0.1, 0.5, 0.5, 0.8, 1.5))
        aims = {x: genes.get((other, *x[1:]), 0) for x in fellows}
        aims = dict.fromkeys(fellows, generator.choice((0, genes[key]))) if other == key[0] else aims
        changes = {x: clipped(clipped(y) + share * (clipped(genes[x]) - clipped(y))) for x, y in aims.items()}
    else:
        finite = (x for x in keys if math.isfinite(genes[x]))
        changes = {x: clipped(genes[x] + step * generator.gauss(0, 0.5)) for x in finite}
    return genes.changed(changes)
