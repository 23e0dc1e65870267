"""The sets that a claim's variables range over."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from math import ceil, floor
from typing import TYPE_CHECKING, Any

from rsverify.arithmetic import Exact, rational
from rsverify.claims.result import describe
from rsverify.errors import InputError

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy


class Domain(ABC):
    """A set that can be sampled, and that the provers know how to reason about."""

    @abstractmethod
    def strategy(self) -> "SearchStrategy": ...

    @abstractmethod
    def __contains__(self, value: Any) -> bool: ...


@dataclass(frozen=True)
class Listed:
    values: tuple[Any, ...]
    is_whole_domain: bool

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

    def strategy(self) -> "SearchStrategy":
        from hypothesis import strategies as st

        landmarks = self._landmarks
        # Points between neighbouring landmarks reach the whole interval at every scale.
        gaps = st.sampled_from(list(pairwise(sorted(landmarks))) or [(landmarks[0], landmarks[0])])
        between = st.builds(
            lambda gap, share: gap[0] + (gap[1] - gap[0]) * share / 20, gaps, st.integers(0, 20)
        )
        if self.is_integer:
            between = between.map(lambda x: Fraction(round(x)))
        return st.sampled_from(landmarks) | between.filter(self.__contains__)

    @cached_property
    def _landmarks(self) -> list[Fraction]:
        """Simple rationals, simplest first, that crowd the ends and zero and span many scales."""
        ends = [end for end in (self.low, self.high) if end is not None]
        steps = {Fraction(top, bottom) for bottom in (1, 2, 3, 4, 5, 8, 10) for top in range(5 * bottom)}
        steps |= {Fraction(10) ** power * figure for power in range(-9, 4) for figure in (1, 3)}
        steps |= {Fraction(count) for count in range(5, 33)} | {Fraction(10**6)}
        points = {
            anchor + side * step for anchor in (Fraction(0), *ends) for side in (1, -1) for step in steps
        }
        if len(ends) == 2:
            points |= {ends[0] + (ends[1] - ends[0]) * step for step in steps}
        if self.is_integer:
            points = {Fraction(nearest(point)) for point in points for nearest in (floor, ceil)}
        inside = (point for point in points if point in self)
        return sorted(inside, key=lambda x: (abs(x.numerator) + x.denominator, x.denominator, x < 0))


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
    return Listed(tuple(rational(x) if isinstance(x, float) else x for x in values), is_whole_domain)


def _end(value: Exact | None) -> Fraction | None:
    return None if value is None else rational(value, "an end of the interval")
