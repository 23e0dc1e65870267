"""Whether the worst ratio of an order claim still grows at the largest sizes reached.

No ratio refutes a hidden constant, so growth only keeps a claim from being called tested.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, NamedTuple

from rsverify.arithmetic import Ball
from rsverify.claims.domains import Listed
from rsverify.mdp import MDP

_STEEP, _CLEAR = 0.5, 0.1
"""Powers: a steep one counts even if the rise is slowing, and a clear one even after a fall."""
_LEAST_RISE = 0.02
_STEADY = 0.8
"""A rise is not slowing if its slope is this share of the slope before."""
_SQUARING_FROM = 10**6
"""Past this the search squares its sizes, so a steady rise for each squaring is growth like log log."""
_LEAST_SPAN = 4
"""Two listed sizes closer than this factor show no trend."""


class Rise(NamedTuple):
    variables: str
    towards: str
    power: float
    ratios: list[Ball]


@dataclass
class Growth:
    worst: dict[tuple[str, str], dict[Fraction, Ball]] = field(default_factory=dict)
    """For some variables and the way that they go, the worst ratio at each size."""

    def add(self, variables: str, towards: str, size: Fraction | int, ratio: Ball) -> None:
        ratios = self.worst.setdefault((variables, towards), {})
        ratios[Fraction(size)] = max(ratios.get(Fraction(size), ratio), ratio)

    def add_listed(self, name: str, domain: Listed, value: Any, ratio: Ball) -> None:
        """Chosen points stand for a larger domain. One that is listed in full always has a constant."""
        if domain.is_whole_domain:
            return
        if isinstance(model := getattr(value, "mdp", value), MDP):
            self.add(name, "longer horizons", model.horizon, ratio)
        elif value and all(type(each) in (int, Fraction) for each in domain.values):
            sizes = [abs(each) for each in domain.values if each * value > 0]
            if max(sizes) > 1:
                self.add(name, "+inf" if value > 0 else "-inf", abs(value), ratio)
            if min(sizes) < 1:
                self.add(name, "0+" if value > 0 else "0-", 1 / Fraction(abs(value)), ratio)

    def rises(self) -> Iterator[Rise]:
        for (variables, towards), ratios in self.worst.items():
            last = sorted(ratios.items())[-3:]
            if len(last) > 1 and (power := _power(last)) is not None:
                yield Rise(variables, towards, power, [ratio for _, ratio in last])


def _power(points: list[tuple[Fraction, Ball]]) -> float | None:
    """The power of the size by which the ratio grows over the last step, if it counts as growing."""
    sizes, ratios = zip(*points, strict=True)
    if not ratios[-1] > ratios[-2] > 0 or (len(points) == 2 and sizes[1] < _LEAST_SPAN * sizes[0]):
        return None
    places = [math.log(size.numerator) - math.log(size.denominator) for size in sizes]
    power = float((ratios[-1] / ratios[-2]).arb.log()) / (places[-1] - places[-2])
    if len(points) == 2 or power >= _STEEP:
        return power if power >= _CLEAR else None
    if sizes[0] >= _SQUARING_FROM:
        places = [math.log(place) for place in places]
    first, middle, end = (float(ratio / ratios[-1]) for ratio in ratios)
    is_steady = (end - middle) / (places[2] - places[1]) >= _STEADY * (middle - first) / (
        places[1] - places[0]
    )
    keeps_rising = middle < (1 - _LEAST_RISE) * end and first < (1 - _LEAST_RISE) * middle
    return power if is_steady and (power >= _CLEAR or keeps_rising) else None
