"""The sets that a claim's variables range over."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import pairwise
from math import ceil, floor, log10
from typing import TYPE_CHECKING, Any

from rsverify.arithmetic import Exact, rational
from rsverify.arithmetic.ball import looks_computed
from rsverify.claims.result import describe
from rsverify.errors import InputError
from rsverify.mdp.families import Choose

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

_MODEST = 1000
_ROUNDING = Fraction(1, 10**12)
"""How far a computed float may be from the number that was meant, relative to its size."""
_SHARES = [Fraction(1, 10**6), Fraction(1, 10), Fraction(1, 2), Fraction(9, 10), Fraction(99, 100)]


class Domain(ABC):
    """A set that can be sampled, and that the provers know how to reason about."""

    @property
    def sampler(self) -> Any:
        """The `Sampler` through which a search moves in it."""
        return self

    def strategy(self) -> "SearchStrategy":
        from rsverify.mdp.strategies import strategy_of

        return strategy_of(self.sampler)

    @abstractmethod
    def __contains__(self, value: Any) -> bool: ...


@dataclass(frozen=True, eq=False)
class Same:
    """A key that stands for one object, where hashing the value would be slow or impossible."""

    value: Any

    def __hash__(self) -> int:
        return id(self.value)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Same) and other.value is self.value


@dataclass(frozen=True)
class Listed:
    values: tuple[Any, ...]
    is_whole_domain: bool
    rounded: tuple[Fraction, ...] = ()
    """The values that were given as computed floats."""

    def is_rounded(self, value: Any) -> bool:
        return isinstance(value, Fraction) and value in self.rounded

    def __contains__(self, value: Any) -> bool:
        return not self.is_whole_domain or value in self.values

    def __str__(self) -> str:
        shown = self.values if len(self.values) <= 8 else (*self.values[:3], "...", self.values[-1])
        return f"{'in' if self.is_whole_domain else 'chosen from'} {{{', '.join(map(describe, shown))}}}"


@dataclass(frozen=True, kw_only=True)
class Interval(Domain):
    low: Fraction | None
    high: Fraction | None
    is_open_below: bool = False
    is_open_above: bool = False
    is_integer: bool = False
    excludes_zero: bool = False
    rounded: tuple[Fraction, ...] = ()
    """The ends that were given as computed floats."""

    def __post_init__(self) -> None:
        if self.low is not None and self.high is not None and not (self.low < self.high or self.low in self):
            raise InputError(f"no number lies {self}")

    def __contains__(self, value: Any) -> bool:
        x = rational(value)
        return (
            (self.low is None or (x > self.low if self.is_open_below else x >= self.low))
            and (self.high is None or (x < self.high if self.is_open_above else x <= self.high))
            and (x.denominator == 1 or not self.is_integer)
            and (x != 0 or not self.excludes_zero)
        )

    def __str__(self) -> str:
        low = "(-inf" if self.low is None else f"{'(' if self.is_open_below else '['}{describe(self.low)}"
        high = "inf)" if self.high is None else f"{describe(self.high)}{')' if self.is_open_above else ']'}"
        return f"{'whole ' * self.is_integer}in {low}, {high}{' without 0' * self.excludes_zero}"

    def is_rounded(self, value: Any) -> bool:
        return any(abs(rational(value) - end) <= _ROUNDING * abs(end) for end in self.rounded)

    def is_modest(self, value: Fraction) -> bool:
        """Whether a search may linger here. A whole number may be the length of a loop."""
        return abs(value - self.small[0]) <= (_MODEST if self.is_integer else _MODEST**2)

    @cached_property
    def small(self) -> list[Fraction]:
        return _landmarks(self)

    @cached_property
    def ends(self) -> list[Fraction]:
        ordered = sorted(filter(self.is_modest, self.small))
        nearest_zero = sorted(ordered, key=abs)[: 3 if ordered[0] < 0 < ordered[-1] else 0]
        closed = [end for end in (self.low, self.high) if end is not None and end in self]
        inner = [x for x in ordered if x not in closed]
        return list(dict.fromkeys([*closed, *inner[:1], *inner[-1:], *nearest_zero]))

    def far(self, sizes: Sequence[int]) -> Iterator[tuple[str, int, Fraction]]:
        for side, end in ((1, self.high), (-1, self.low)):
            # Towards an end that is large but finite, no ratio can grow for ever.
            towards = "" if end is not None else "+inf" if side > 0 else "-inf"
            start = self.small[0] if self.small[0] * side > 1 else Fraction(0)
            yield from ((towards, size, x) for size in sizes if (x := start + side * size) in self)
        if self.is_integer:
            return
        for point in dict.fromkeys(end for end in (self.low, self.high, Fraction(0)) if end is not None):
            for side, sign in ((1, "+"), (-1, "-")):
                if point + Fraction(side, sizes[-1]) in self:
                    near = ((size, point + Fraction(side, size)) for size in sizes)
                    yield from ((f"{describe(point)}{sign}", size, x) for size, x in near if x in self)

    def draw(self, choose: Choose) -> Fraction:
        kind = choose(("simple", "landmark", "landmark", "between", "between"))
        if kind != "between" or not self._gaps:
            return choose(self.small[:8] if kind == "simple" else self.small)
        # Points between neighbouring landmarks reach the whole interval at every scale.
        low, high = choose(self._gaps)
        point = low + (high - low) * choose(range(20)) / 20
        point = Fraction(round(point)) if self.is_integer else point
        return low if point == 0 and self.excludes_zero else point

    def moved(self, value: Fraction, step: Fraction, _: Choose) -> Fraction:
        room = [abs(value - end) for end in (self.low, self.high, 0) if end is not None and end != value]
        move = step * min(room, default=Fraction(1))
        # A move of two significant digits keeps the witness readable.
        unit = Fraction(10) ** floor(log10(abs(move.numerator)) - log10(move.denominator) - 1)
        unit = max(unit, Fraction(1)) if self.is_integer else unit
        point = (round((value + move) / unit) + (abs(move) < unit) * (1 if step > 0 else -1)) * unit
        return point if point in self and self.is_modest(point) else value

    def simpler(self, value: Fraction) -> Iterator[Fraction]:
        rounder = [round(value, digits) for digits in range(9)]
        closer = [Fraction(round(value * share)) for share in _SHARES] + [value - 1]
        candidates = dict.fromkeys([*self.small[:6], *rounder, *closer])
        return (x for x in candidates if x in self and _complexity(x) < _complexity(value))

    @cached_property
    def _gaps(self) -> list[tuple[Fraction, Fraction]]:
        return list(pairwise(sorted(self.small)))


@lru_cache(maxsize=256)
def _landmarks(interval: Interval) -> list[Fraction]:
    """Simple rationals, simplest first, that crowd the ends and zero and span many scales."""
    ends = [end for end in (interval.low, interval.high) if end is not None]
    steps = {Fraction(top, bottom) for bottom in (1, 2, 3, 4, 5, 8, 10) for top in range(5 * bottom)}
    steps |= {Fraction(10) ** power * figure for power in range(-9, 4) for figure in (1, 3)}
    steps |= {Fraction(count) for count in range(5, 33)} | {Fraction(10**6)}
    points = {anchor + side * step for anchor in (Fraction(0), *ends) for side in (1, -1) for step in steps}
    if len(ends) == 2:
        points |= {ends[0] + (ends[1] - ends[0]) * step for step in steps}
    if interval.is_integer:
        points = {Fraction(nearest(point)) for point in points for nearest in (floor, ceil)}
    return sorted((point for point in points if point in interval), key=_complexity)


def _complexity(x: Fraction) -> tuple[int, int, bool]:
    return abs(x.numerator) + x.denominator, x.denominator, x < 0


def reals(
    *,
    above: Exact | None = None,
    at_least: Exact | None = None,
    below: Exact | None = None,
    at_most: Exact | None = None,
    nonzero: bool = False,
) -> Interval:
    """An interval of real numbers; an end that is not given is infinite."""
    if (above is not None and at_least is not None) or (below is not None and at_most is not None):
        raise InputError("give each end once: above or at_least, and below or at_most")
    return Interval(
        low=_end(at_least if above is None else above),
        high=_end(at_most if below is None else below),
        is_open_below=above is not None,
        is_open_above=below is not None,
        excludes_zero=nonzero,
        rounded=_computed((above, at_least, below, at_most)),
    )


def integers(*, at_least: int | None = None, at_most: int | None = None) -> Interval:
    """A range of whole numbers, ends included."""
    low, high = _end(at_least), _end(at_most)
    if any(end is not None and end.denominator != 1 for end in (low, high)):
        raise InputError(f"the ends of integers() are {at_least} and {at_most}; pass whole numbers")
    return Interval(low=low, high=high, is_integer=True)


def one_of(*values: Any) -> Listed:
    """A finite domain, listed in full. Checking every value is a proof."""
    return _listed(values, is_whole_domain=True)


def samples(*values: Any) -> Listed:
    """Chosen points of a larger domain. Each is tried, and the claim is at best `tested`."""
    return _listed(values, is_whole_domain=False)


def _listed(values: tuple[Any, ...], *, is_whole_domain: bool) -> Listed:
    if not values:
        raise InputError("a listed domain needs at least one value")
    exact = tuple(rational(x) if isinstance(x, float) else x for x in values)
    return Listed(exact, is_whole_domain, _computed(values))


def _computed(values: Iterable[Any]) -> tuple[Fraction, ...]:
    return tuple(rational(x) for x in values if isinstance(x, float) and looks_computed(x, rational(x)))


def is_strategy(domain: Any) -> bool:
    return hasattr(domain, "example") and hasattr(domain, "flatmap")


def _end(value: Exact | None) -> Fraction | None:
    return None if value is None else rational(value, "an end of the interval")
