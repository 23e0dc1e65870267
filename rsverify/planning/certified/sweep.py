"""Backward induction in balls on whole arrays, with a discount, for when ties need not be decided.

The engine builds its rows for one beta. Here a table is laid out once, and serves every beta and step.
Rewards count at their present value. The score of a return R is sign(beta) E exp(beta R), and E R at
beta = 0, so that a higher score is always better.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from flint import arb, arb_mat, fmpq

from rsverify.arithmetic.working_precision import working_bits
from rsverify.mdp.model import Table
from rsverify.planning.certified.returns import to_fmpq

_LOWER, _UPPER = np.frompyfunc(arb.lower, 1, 1), np.frompyfunc(arb.upper, 1, 1)
_UNION = np.frompyfunc(arb.union, 2, 1)
_TIE_BITS = 32
"""Scores that differ only in this many last bits count as tied, so rounding does not shuffle the policy."""


class Course(NamedTuple):
    """The steps to sweep, and what is paid after them in each state."""

    tables: Sequence[Table]
    discount: Fraction
    final: Sequence[fmpq]
    start: Sequence[tuple[int, Fraction]]


class Stage:
    """A table as arrays. A pair is a state with an action, and a group is a pair's outcomes of one reward."""

    def __init__(self, table: Table) -> None:
        self.table = table
        pairs = [(s, a, row) for s, rows in enumerate(table) for a, row in enumerate(rows) if row]
        rewards: dict[tuple[int, int], int] = {}
        groups: list[list[tuple[int, arb]]] = []
        paid, group_counts = [], []
        for _, _, row in pairs:
            by_reward = defaultdict(list)
            for probability, state, reward in row:
                by_reward[reward.as_integer_ratio()].append((state, arb(to_fmpq(probability))))
            groups += by_reward.values()
            paid += [rewards.setdefault(reward, len(rewards)) for reward in by_reward]
            group_counts.append(len(by_reward))
        self.states, self.actions = (np.array([pair[at] for pair in pairs]) for at in (0, 1))
        self.state_starts = np.searchsorted(self.states, range(len(table)))
        self._rewards, self._paid = _balls([fmpq(*reward) for reward in rewards]), np.array(paid)
        self._pair_starts, self._group_starts = _starts(group_counts), _starts(list(map(len, groups)))
        self._targets = np.array([state for group in groups for state, _ in group])
        self._chances = _balls([chance for group in groups for _, chance in group])
        self.masses = np.add.reduceat(self._chances, self._group_starts)
        self._matrix = None
        if len(self._targets) > max(200, len(groups) * len(table) // 6):
            self._matrix = arb_mat(
                [[line.get(s, 0) for s in range(len(table))] for line in map(dict, groups)]
            )

    def expected(self, later: np.ndarray) -> np.ndarray:
        """By group, the sum of probability times the next state's entry of `later`."""
        if self._matrix is None:
            return np.add.reduceat(self._chances * later[self._targets], self._group_starts)
        return np.array((self._matrix * arb_mat(len(later), 1, list(later))).entries(), dtype=object)

    def rewards(self, factor: arb) -> np.ndarray:
        """By group, `factor` times the reward."""
        return (self._rewards * factor)[self._paid]

    def growths(self, factor: arb) -> np.ndarray:
        """By group, the exponential of `factor` times the reward."""
        return np.exp(self._rewards * factor)[self._paid]

    def by_pair(self, by_group: np.ndarray) -> np.ndarray:
        return np.add.reduceat(by_group, self._pair_starts)


class Step(NamedTuple):
    stage: Stage
    ceilings: np.ndarray
    """By pair, an upper bound on its score."""
    policy: tuple[int, ...]
    scores: np.ndarray
    """By state, a ball that holds both the best score and that of the policy."""

    def contenders(self, factor: arb) -> tuple[tuple[int, ...], ...]:
        """By state, the actions whose score may reach `factor` times the best."""
        stage = self.stage
        kept = np.flatnonzero(self.ceilings >= _LOWER(self.scores * factor)[stage.states])
        actions: list[list[int]] = [[] for _ in self.policy]
        for state, action in zip(stage.states[kept].tolist(), stage.actions[kept].tolist(), strict=True):
            actions[state].append(action)
        return tuple(map(tuple, actions))


class Sweeper:
    """Sweeps at the precision in force, and keeps each table's layout."""

    def __init__(self) -> None:
        self._stages: dict[tuple[int, int], Stage] = {}

    def optimise(self, course: Course, beta: Fraction) -> Iterator[Step]:
        """From the last step to the first."""
        risk, scores = arb(to_fmpq(beta)), _final(course)
        if beta:
            scores = np.exp(scores * risk) * (1 if beta > 0 else -1)
        tie = arb(2) ** (_TIE_BITS - working_bits())
        for stage, worth in self._backwards(course):
            expected = stage.expected(scores)
            if beta:
                options = stage.by_pair(expected * stage.growths(risk * worth))
            else:
                options = stage.by_pair(expected + stage.masses * stage.rewards(worth))
            ceilings = _UPPER(options)
            best: Any = np.maximum.reduceat(ceilings, stage.state_starts)
            tied = np.flatnonzero(ceilings >= _LOWER(best - abs(best) * tie)[stage.states])
            chosen = tied[np.searchsorted(tied, stage.state_starts)]
            scores = _UNION(options[chosen], best)
            yield Step(stage, ceilings, tuple(stage.actions[chosen].tolist()), scores)

    def line(self, course: Course, low: Fraction, touch: Fraction, high: Fraction) -> tuple[arb, arb]:
        """The ends of a line that lies under log E exp(-b R) for every policy, for b from `low` to `high`.

        If a line lies under each next state, then an action's log-sum-exp of lines is convex, so it lies over
        its tangent at `touch`. The least of the actions' tangents is concave, so it lies over its chord.
        """
        b, width, share = (arb(to_fmpq(x)) for x in (touch, high - low, (touch - low) / (high - low)))
        final = _final(course)
        weights, rises = np.exp(final * -b), final * -width
        for stage, worth in self._backwards(course):
            growths, expected = stage.growths(-b * worth), stage.expected(weights)
            lifts = stage.expected(weights * rises) + expected * stage.rewards(-width * worth)
            totals = stage.by_pair(expected * growths)
            slopes = stage.by_pair(lifts * growths) / totals
            lefts = np.log(totals) - slopes * share
            left = np.minimum.reduceat(_LOWER(lefts), stage.state_starts)
            rises = np.minimum.reduceat(_LOWER(lefts + slopes), stage.state_starts) - left
            weights = np.exp(left + rises * share)
        total = at_start(course, weights)
        slope = at_start(course, weights * rises) / total
        return total.log() - slope * share, total.log() + slope * (1 - share)

    def _backwards(self, course: Course) -> Iterator[tuple[Stage, arb]]:
        """Each step's stage, and what a reward of 1 there is worth at step 0."""
        discount = arb(to_fmpq(course.discount))
        for step in reversed(range(len(course.tables))):
            if (key := (id(table := course.tables[step]), working_bits())) not in self._stages:
                self._stages[key] = Stage(table)
            yield self._stages[key], discount**step


def sweep_bits(beta: Fraction, reach: Fraction, error: Fraction) -> int:
    """A precision at which rounding moves the value of returns up to `reach` by far less than `error`."""
    needed = max(reach / error, abs(beta) * reach, 1 / (abs(beta) * error) if beta else 0, 1)
    # A multiple of a machine word costs no more, and lets sweeps at several beta share their stages.
    return -(-(int(needed).bit_length() + 2 * _TIE_BITS) // 64) * 64


def at_start(course: Course, by_state: np.ndarray) -> arb:
    return sum((by_state[state] * to_fmpq(chance) for state, chance in course.start), arb(0))


def value_of(score: arb, beta: Fraction) -> arb:
    return abs(score).log() / to_fmpq(beta) if beta else score


def _final(course: Course) -> np.ndarray:
    return _balls(course.final) * arb(to_fmpq(course.discount)) ** len(course.tables)


def _balls(numbers: Sequence[arb | fmpq]) -> np.ndarray:
    return np.array(list(map(arb, numbers)), dtype=object)


def _starts(lengths: list[int]) -> np.ndarray:
    return np.array([0, *accumulate(lengths[:-1])])
