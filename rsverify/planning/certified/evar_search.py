"""Branch and bound on b > 0 for the greatest V*(-b) + log(alpha)/b.

The objective is a maximum over policies, so it can have several peaks. Any b gives a lower bound, and a cell
of b gets an upper bound from a line that lies under log E exp(-b R) for every policy. The search runs in
floats first, which only propose a best b and a few cells that cover all b. Balls then bound those, and
carry on the same search if the bounds are still too far apart.
"""

import heapq
import math
from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from itertools import pairwise
from typing import NamedTuple, TypeAlias

import numpy as np

from rsverify.arithmetic import Ball, log, precision
from rsverify.errors import LimitError
from rsverify.planning.certified.effort import MAX_SECONDS, sweep_seconds
from rsverify.planning.certified.engine import Progress
from rsverify.planning.certified.returns import to_fmpq
from rsverify.planning.certified.sweep import Course, Sweeper, at_start, sweep_bits, value_of
from rsverify.planning.certified.tail import Tail, endless_table
from rsverify.planning.discounting import Episode
from rsverify.planning.floats.lines import FloatSweeper
from rsverify.planning.policies import FrozenPolicy, without_repeats
from rsverify.planning.rounding import round_down, round_up

_MAX_SPLITS, _MAX_FLOAT_SPLITS = 20_000, 1000
_FLOAT_ACCURACY = Fraction(1, 10**14)
_WIDEST_LINE = 20
"""Over a greater ratio of the ends, a line seldom beats the value at the low end."""
_Cuts: TypeAlias = Sequence[Fraction]
"""Ascending from 0. The last cell runs from the last cut to infinity."""


class Point(NamedTuple):
    objective: Fraction
    """A lower bound on the EVaR of `policy`."""
    value: Fraction
    """An upper bound on V*(-b)."""
    b: Fraction
    policy: FrozenPolicy


class Problem:
    def __init__(self, episode: Episode, alpha: Fraction, tolerance: Fraction, *, infinite: bool) -> None:
        self.episode, self.alpha, self.tolerance = episode, alpha, tolerance
        mdp, discount, terminal = episode.mdp, episode.discount, episode.terminal
        self.tail = Tail(endless_table(mdp, discount), discount) if infinite else None
        lengths = [] if infinite else [Fraction(mdp.horizon)]
        length = min(lengths + ([1 / (1 - discount)] if discount < 1 else []))
        low, high = mdp.reward_range
        self.reach = max(-low, high) * length + max(map(abs, terminal))
        self.first = round_down(1 / ((high - low) * length + max(terminal) - min(terminal) or Fraction(1)), 1)
        bits = sweep_bits(-self.first, self.reach, tolerance)
        costs = {id(table): sweep_seconds(table, bits) for table in mdp.distinct_tables}
        self.seconds = sum(costs[id(table)] for table in self.course(self.first)[0].tables)
        if self.seconds > MAX_SECONDS:
            raise LimitError(
                f"one certified pass for EVaR would take roughly {self.seconds:,.0f} s, past the limit of "
                f"{MAX_SECONDS} s; use a shorter horizon or a smaller MDP"
            )

    def course(self, b: Fraction) -> tuple[Course, Fraction]:
        """A finite course whose value at beta = -b is never too low, and by how much it may be too high."""
        mdp, discount = self.episode.mdp, self.episode.discount
        if self.tail is None:
            return Course(
                mdp.tables, discount, list(map(to_fmpq, self.episode.terminal)), mdp.start
            ), Fraction(0)
        steps, slack = self.tail.cut(-b, self.tolerance / 20)
        return Course([self.tail.table] * steps, discount, self.tail.values, mdp.start), slack


class _InBalls:
    def __init__(self, problem: Problem) -> None:
        self.problem, self._sweeper = problem, Sweeper()
        self.point, self.line = cache(self._point), cache(self._line)
        with precision(self._bits(problem.first) + problem.alpha.denominator.bit_length()):
            self._penalty = Ball(log(Ball(problem.alpha)))
        self.penalty = self._penalty.upper

    def _bits(self, b: Fraction) -> int:
        return sweep_bits(b, self.problem.reach, self.problem.tolerance)

    def _point(self, b: Fraction) -> Point:
        (course, slack), tail = self.problem.course(b), self.problem.tail
        with precision(self._bits(b)):
            policy = []
            for step in self._sweeper.optimise(course, -b):
                policy.append(step.policy)
            value = Ball(value_of(at_start(course, step.scores), -b))
        objective = value.lower - slack + (self._penalty.lower / b if b else 0)
        rows = without_repeats([*policy[::-1], tail.policy]) if tail else tuple(policy[::-1])
        return Point(objective, value.upper, b, rows)

    def _line(self, low: Fraction, touch: Fraction, high: Fraction) -> list[Fraction]:
        with precision(max(self._bits(low), self._bits(high))):
            return [
                Ball(end).lower for end in self._sweeper.line(self.problem.course(high)[0], low, touch, high)
            ]


class _InFloats:
    """Raises an ArithmeticError or a ValueError where floats cannot hold the problem."""

    def __init__(self, balls: _InBalls) -> None:
        self.problem, self.penalty, self._balls, self._sweeper = (
            balls.problem,
            balls.penalty,
            balls,
            FloatSweeper(),
        )
        self.point, self.line = cache(self._point), cache(self._line)

    def _point(self, b: Fraction) -> Point:
        if not b:
            return self._balls.point(b)
        value = Fraction(self._sweeper.value(self.problem.course(b)[0], float(b)))
        return Point(value + self.penalty / b, value, b, ())

    def _line(self, low: Fraction, touch: Fraction, high: Fraction) -> list[Fraction]:
        return list(
            map(Fraction, self._sweeper.line(self.problem.course(high)[0], *map(float, (low, touch, high))))
        )


def search(problem: Problem, progress: Progress) -> tuple[Point, Fraction]:
    """The best point found, and an upper bound on the objective at every b."""
    balls = _InBalls(problem)
    if problem.alpha == 1:
        return balls.point(Fraction(0)), balls.point(Fraction(0)).value
    try:
        with np.errstate(all="ignore"):
            b, cuts = _locate(_InFloats(balls), progress)
    except LimitError:
        raise
    except (ArithmeticError, ValueError):
        b, cuts = problem.first, [Fraction(0), problem.first]
    splits = min(_MAX_SPLITS, int(MAX_SECONDS / 2 / problem.seconds))
    return _narrow(balls, b, cuts, problem.tolerance * Fraction(9, 10), splits, progress)[:2]


def _locate(floats: _InFloats, progress: Progress) -> tuple[Fraction, _Cuts]:
    problem = floats.problem
    allowed = max(problem.tolerance / 2, problem.reach * _FLOAT_ACCURACY)
    splits = min(_MAX_FLOAT_SPLITS, int(5 * MAX_SECONDS / problem.seconds))
    best, _, cuts = _narrow(floats, problem.first, [Fraction(0), problem.first], allowed, splits, progress)
    # Halving leaves many more cells than the bound needs, and each costs a sweep in balls.
    kept = [cuts[0]]
    for cut, following in pairwise([*cuts[1:], None]):
        if cut and _ceiling(floats, kept[-1], following, best, allowed) > best.objective + allowed:
            kept.append(cut)
    return best.b, kept


def _narrow(
    sweeps: _InBalls | _InFloats, b: Fraction, cuts: _Cuts, allowed: Fraction, splits: int, progress: Progress
) -> tuple[Point, Fraction, _Cuts]:
    """Split the highest cell until none is more than `allowed` above the best point."""
    best = sweeps.point(b)
    cells: list[tuple[Fraction, Fraction, Fraction | None]] = []

    def add(low: Fraction, high: Fraction | None) -> None:
        heapq.heappush(cells, (-_ceiling(sweeps, low, high, best, allowed), low, high))

    for done, (low, high) in enumerate(zip(cuts, [*cuts[1:], None], strict=True), 1):
        add(low, high)
        if progress:
            progress(done, len(cuts))
    for done in range(splits):
        if -cells[0][0] - best.objective <= allowed:
            break
        _, low, high = heapq.heappop(cells)
        middle = _split(low, high, sweeps.problem.first)
        best = max(best, sweeps.point(middle))
        add(low, middle)
        add(middle, high)
        if progress:
            progress(done + 1, splits)
    return best, -cells[0][0], sorted(low for _, low, _ in cells)


def _ceiling(
    sweeps: _InBalls | _InFloats, low: Fraction, high: Fraction | None, best: Point, allowed: Fraction
) -> Fraction:
    """An upper bound on the objective in a cell. One near enough to `best` gets no second sweep."""
    if high is None:
        return sweeps.point(low).value
    bounds = []
    if high < _WIDEST_LINE * low:
        # A tangent on the side of the peak slopes away from it, and so serves a far wider cell.
        left, right = sweeps.line(low, min(max(best.b, low), high), high)
        # (log alpha - line) / b is monotone in b, so it is greatest at an end.
        bounds.append(max((sweeps.penalty - left) / low, (sweeps.penalty - right) / high))
    if not bounds or bounds[0] > best.objective + allowed:
        bounds.append(sweeps.point(low).value + sweeps.penalty / high)
    return min(bounds)


def _split(low: Fraction, high: Fraction | None, first: Fraction) -> Fraction:
    """A short decimal inside a cell. The open ends are searched with growing strides."""
    if high is None:
        return round_up(max(4 * low, low * low / first) or first, 1)
    if low == 0:
        return round_down(min(high / 4, high * high / first), 1)
    if high > 8 * low:
        return round_down(low * math.isqrt(int(high / low)), 2)
    return round_down((low + high) / 2, 2 + len(str(int(high / (high - low)))))
