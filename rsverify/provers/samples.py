"""Follow a recipe: turn free coordinates into values that meet the hypotheses, in floats or exactly."""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from typing import Any, NamedTuple

from rsverify.arithmetic.exact import simplest_between
from rsverify.provers.quick_values import NOISE, Compiler
from rsverify.provers.recipes import Rule, Unknown

Key = tuple[Any, ...]
"""A variable's name alone, or a function's name and its arguments."""
_MAX_DEPTH = 40
_LONG, _SHORT = 10**15, 2**10
_MAX_BITS = 12_000
_HALVINGS = 14


class Setting(NamedTuple):
    """`coordinate` places a value in its range, given the values so far. The infinities are the ends."""

    coordinate: Callable[[Key, Mapping[Key, Any]], float]
    reach: float
    """The largest finite coordinate."""
    pinned: Mapping[Key, int]
    tolerance: Callable[[Key], float] = lambda _: 0
    """How far an exact value may move to be simple, as a share of its distance from the nearer end."""


class _TooDeepError(Exception):
    pass


class _CircularError(Exception):
    pass


class _Reads:
    def __init__(self, sample: "Sample") -> None:
        self.sample, self.keys = sample, dict[Key, None]()

    def __getitem__(self, key: Key) -> Any:
        self.keys[key] = None
        return self.sample[key]


class Sample(dict[Key, Any]):
    """A value is chosen when it is first read. What the recipe cannot ensure may well be false."""

    def __init__(self, unknowns: Mapping[str, Unknown], compiler: Compiler, setting: Setting) -> None:
        self._unknowns, self._compiler, self._setting = unknowns, compiler, setting
        self._open: set[Key] = set()
        self.ends: dict[Key, tuple[Any, ...]] = {}
        for name, unknown in unknowns.items():
            if not name.endswith("()"):
                self[name,]
            moved: set[Key] = set()
            for rule, indices in unknown.totals:
                for row in indices(self):
                    self._meet_total(name[:-2], rule, row, moved)

    def __missing__(self, key: Key) -> Any:
        if key in self._open:
            raise _CircularError
        if len(self._open) > _MAX_DEPTH:
            raise _TooDeepError(key)
        if self._open:
            return self._chosen(key)
        # A recursion may be thousands of terms deep, so its far end is put on a stack and chosen first.
        waiting = [key]
        while waiting:
            try:
                self._chosen(waiting[-1])
                waiting.pop()
            except _TooDeepError as error:
                self._compiler.spend(_MAX_DEPTH)
                waiting.append(error.args[0])
        return self[key]

    def _chosen(self, key: Key) -> Any:
        unknown = self._unknowns[key[0] + "()" if len(key) > 1 else key[0]]
        self._open.add(key)
        try:
            self.ends[key] = self._range(key, unknown)
            value = self._setting.pinned.get(key)
            value = self._placed(key, *self.ends[key]) if value is None else self._compiler.number(value)
            self[key] = self._compiler.number(round(value)) if unknown.is_whole else value
            for rule in unknown.curves:
                self._meet_curve(key, rule)
            return self[key]
        except _TooDeepError:
            self.pop(key, None)
            raise
        finally:
            self._open.discard(key)

    def _range(self, key: Key, unknown: Unknown) -> tuple[Any, Any, list[Any]]:
        """The two ends, and the ends that are left out."""
        low, high, is_exact = -math.inf, math.inf, self._compiler.is_exact
        strict = []
        for op, rows in unknown.lines:
            try:
                lines = rows(self, key)
            except _CircularError:
                continue
            for slope, intercept in lines:
                if not slope:
                    continue
                end = -intercept / slope
                if is_exact:
                    end = _rational(end, 0 if op == "eq" else 1 if slope > 0 else -1)
                if op == "eq":
                    return end, end, []
                if unknown.is_whole and op == "lt":
                    end = math.floor(end) + 1 if slope > 0 else math.ceil(end) - 1
                elif unknown.is_whole:
                    end = math.ceil(end) if slope > 0 else math.floor(end)
                elif op == "lt":
                    strict.append(end)
                if slope > 0:
                    low = end if end > low else low
                elif end < high:
                    high = end
        return low, high, strict

    def _placed(self, key: Key, low: Any, high: Any, strict: list[Any]) -> Any:
        """Equal steps of the coordinate are equal ratios of the distance from an end."""
        if low >= high:
            return self._compiler.number(low)
        place, reach = self._setting.coordinate(key, self), self._setting.reach
        if math.isinf(place):
            # A range with one end has it for both infinities.
            place = (
                -1
                if low > -math.inf and high == math.inf
                else 1
                if low == -math.inf and high < math.inf
                else place
            )
            end = high if place > 0 else low
            if abs(end) != math.inf and end not in strict:
                return self._compiler.number(end)
            place = math.copysign(reach, place)
        if low == -math.inf:
            start, step = (0, math.sinh(place)) if high == math.inf else (high, -math.exp(-place))
        elif high == math.inf:
            start, step = low, math.exp(place)
        else:
            share = (high - low) / (1 + math.exp(abs(place)))
            start, step = (high, -share) if place > 0 else (low, share)
        if not self._compiler.is_exact:
            return start + step
        centre, error = start + Fraction(step), Fraction(abs(step) * self._setting.tolerance(key))
        return simplest_between(centre - error, centre + error)

    def _room(self, rule: Rule, key: Key) -> Any:
        try:
            return min((row[0] for row in rule.rows(self, key)), default=1)
        except (ValueError, ZeroDivisionError, _CircularError):
            return -1

    def _meet_curve(self, key: Key, rule: Rule) -> None:
        if rule.op != "eq" and self._room(rule, key) < 0:
            low, high, _ = self.ends[key]
            anchors = (low, high, 0, 1, -1, 10, 1000, 10**6)
            self._retreat(rule, key, ({key: x} for x in anchors if low <= x <= high and abs(x) != math.inf))

    def _retreat(self, rule: Rule, row: Key, anchors: Iterator[dict[Key, Any]]) -> None:
        """Move values towards the first anchor that meets an inequality, until they meet it too."""
        number = self._compiler.number
        for anchor in anchors:
            start = {key: self[key] for key in anchor}
            self.update({key: number(x) for key, x in anchor.items()})
            if self._room(rule, row) < 0:
                self.update(start)
                continue
            good, step = number(0), number(1)
            for _ in range(_HALVINGS):
                step /= 2
                self.update({key: x + (start[key] - x) * (good + step) for key, x in anchor.items()})
                good += step * (self._room(rule, row) >= 0)
            self.update({key: x + (start[key] - x) * good for key, x in anchor.items()})
            return

    def _meet_total(self, name: str, rule: Rule, row: Key, moved: set[Key]) -> None:
        """Scale values from an end of their ranges, or shift them, or draw them towards other values.

        Weights that add to 1 still do on the way to their mean, or to other such weights.
        """
        reads = _Reads(self)
        ((room,),) = rule.rows(reads, row)
        start = {key: self[key] for key in reads.keys if key[0] == name and len(key) > 1}
        if not start or (rule.op != "eq" and room >= 0):
            return
        anchors = []
        if moved.isdisjoint(start):
            sides = ({key: self.ends[key][side] for key in start} for side in (0, 1))
            anchors = [side for side in sides if all(abs(x) != math.inf for x in side.values())]
            moved.update(start)
            for anchor in (*anchors, None) if room and rule.op != "lt" else ():
                with suppress(ValueError, ZeroDivisionError):
                    if self._solved(rule, row, start, room, anchor or {k: x + 1 for k, x in start.items()}):
                        return
                self.update(start)
            anchors.insert(0, dict.fromkeys(start, 0))
        if rule.op != "eq":
            others = dict.fromkeys(key[0] for key in reads.keys if key[0] != name)
            twins = [{key: self.get((other, *key[1:]), math.nan) for key in start} for other in others]
            mean = dict.fromkeys(start, sum(start.values()) / len(start))
            self._retreat(rule, row, filter(self._fits, (*anchors, *twins, mean)))

    def _solved(self, rule: Rule, row: Key, start: dict, room: Any, anchor: dict) -> bool:
        """Whether the total is linear on the way to the anchor, and is met within the ranges."""
        self.update({key: self._compiler.number(x) for key, x in anchor.items()})
        other = rule.rows(self, row)[0][0]
        share = other / (other - room)
        share = _rational(share, 0) if self._compiler.is_exact else share
        values = {key: x + (start[key] - x) * share for key, x in anchor.items()}
        self.update(values)
        return self._fits(values) and abs(rule.rows(self, row)[0][0]) <= NOISE * (abs(room) + abs(other))

    def _fits(self, values: Mapping[Key, Any]) -> bool:
        return all(self.ends[key][0] <= x <= self.ends[key][1] for key, x in values.items())


def _rational(value: Any, side: int) -> Fraction:
    """A short number for an end that is inexact or long: just above it, just below, or (0) about there."""
    centre = Fraction(value)
    if not side and max(abs(centre.numerator), centre.denominator).bit_length() > _MAX_BITS:
        # An equation such as x(i + 1) == x(i) - x(i)^2 doubles the digits at each step.
        raise OverflowError
    if centre.denominator < _SHORT or (
        isinstance(value, Fraction) and (not side or value.denominator < _LONG)
    ):
        return centre
    if side:
        return Fraction(f"{value + side * abs(value) * 2e-13:.13e}")
    return simplest_between(centre - abs(centre) / 10**13, centre + abs(centre) / 10**13)
