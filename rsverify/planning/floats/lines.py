"""The sweeps of `certified.sweep` in floats and logarithms, to find out which are worth doing in balls."""

import math
from collections.abc import Sequence
from fractions import Fraction
from itertools import accumulate

import numpy as np

from rsverify.mdp import Outcome
from rsverify.mdp.model import Table
from rsverify.planning.certified.sweep import Course


class _Rows:
    def __init__(self, table: Sequence[Sequence[Sequence[Outcome]]]) -> None:
        rows = [row for choices in table for row in choices if row]
        ratios = (to.probability.as_integer_ratio() for row in rows for to in row)
        self.logs = np.array([math.log(top) - math.log(bottom) for top, bottom in ratios])
        self.targets = np.array([to.next_state for row in rows for to in row])
        self.rewards = np.array([float(to.reward) for row in rows for to in row])
        self.lengths = np.array(list(map(len, rows)))
        self.starts = self.lengths.cumsum() - self.lengths
        self.state_starts = np.array([0, *accumulate(sum(map(bool, choices)) for choices in table[:-1])])

    def tilted(self, exponents: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each row's log E exp(exponent), and its terms and their total after a shift."""
        exponents += self.logs
        shifts = np.maximum.reduceat(exponents, self.starts)
        terms = np.exp(exponents - shifts.repeat(self.lengths))
        totals = np.add.reduceat(terms, self.starts)
        return np.log(totals) + shifts, terms, totals

    def least(self, by_row: np.ndarray) -> np.ndarray:
        return np.minimum.reduceat(by_row, self.state_starts)


class FloatSweeper:
    def __init__(self) -> None:
        self._rows: dict[int, tuple[Table, _Rows]] = {}

    def value(self, course: Course, b: float) -> float:
        """The optimal value at beta = -b, for b > 0."""
        steps, final = self._backwards(course)
        logs = -b * final
        for rows, worth in steps:
            logs = rows.least(rows.tilted(logs[rows.targets] - b * worth * rows.rewards)[0])
        return float(-logs[0] / b)

    def line(self, course: Course, low: float, touch: float, high: float) -> tuple[float, float]:
        steps, final = self._backwards(course)
        width, share = high - low, (touch - low) / (high - low)
        left, rises = -low * final, -width * final
        for rows, worth in steps:
            logs = left + share * rises
            touched, terms, totals = rows.tilted(logs[rows.targets] - touch * worth * rows.rewards)
            terms *= rises[rows.targets] - width * worth * rows.rewards
            slopes = np.add.reduceat(terms, rows.starts) / totals
            lefts = touched - share * slopes
            left = rows.least(lefts)
            rises = rows.least(lefts + slopes) - left
        return float(left[0]), float(left[0] + rises[0])

    def _backwards(self, course: Course) -> tuple[list[tuple[_Rows, float]], np.ndarray]:
        """The steps with their discounts, ending with the draw of the start; and the final rewards."""
        discount, steps = float(course.discount), []
        for step, table in enumerate(course.tables):
            if id(table) not in self._rows:
                self._rows[id(table)] = table, _Rows(table)
            steps.append((self._rows[id(table)][1], discount**step))
        draw = _Rows([[[Outcome(chance, state, Fraction(0)) for state, chance in course.start]]])
        final = np.array(list(map(float, course.final))) * discount ** len(steps)
        return [*reversed(steps), (draw, 0.0)], final
