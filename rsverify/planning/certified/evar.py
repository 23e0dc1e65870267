"""The best policy in entropic value-at-risk: EVaR = sup over b > 0 of V*(-b) + log(alpha)/b.

The objective is a maximum over policies, so it can have several peaks. Branch and bound covers all of b > 0:
any b gives a lower bound with its policy, and an interval of b gets an upper bound from a line that lies
under log E exp(-b R) for every policy.
"""

import heapq
import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple

from flint import arb

from rsverify.arithmetic import Ball, Exact, log, precision, rational
from rsverify.errors import InputError, notify
from rsverify.mdp import MDP, Outcome
from rsverify.planning.certified.effort import MAX_SECONDS
from rsverify.planning.certified.engine import Engine, Progress, optimise
from rsverify.planning.certified.returns import to_fmpq
from rsverify.planning.certified.rows import Kernel, Row
from rsverify.planning.policies import FrozenPolicy
from rsverify.planning.rounding import bound_text, round_down, round_up

_MAX_SPLITS = 20_000
_MIN_TOLERANCE = Fraction(1, 10**100)


@dataclass(frozen=True, repr=False)
class EvarSolution:
    """The EVaR of `policy` is at least `lower`, and that of every policy is at most `upper`."""

    mdp: MDP
    alpha: Fraction
    tolerance: Fraction
    lower: Fraction
    upper: Fraction
    beta: Fraction
    """`policy` is optimal at this beta, which is -b for the b that gave `lower`."""
    policy: FrozenPolicy

    @property
    def error_bound(self) -> Fraction:
        """At most `tolerance`, unless the search reached its limit."""
        return self.upper - self.lower

    def __repr__(self) -> str:
        numbers = (
            f"{name}={bound_text(getattr(self, name))}" for name in ("alpha", "lower", "upper", "beta")
        )
        return f"EvarSolution({', '.join(numbers)})"

    def to_json(self) -> dict[str, Any]:
        numbers = ("alpha", "tolerance", "lower", "upper", "error_bound", "beta")
        return {name: bound_text(getattr(self, name)) for name in numbers} | {
            "horizon": self.mdp.horizon,
            "states": list(self.mdp.states),
            "actions": list(self.mdp.actions),
            "policy": [list(row) for row in self.policy],
        }


class _Point(NamedTuple):
    objective: Fraction
    """A lower bound on V*(-b) + log(alpha)/b."""
    value: Fraction
    """An upper bound on V*(-b)."""
    b: Fraction
    policy: FrozenPolicy


def solve_evar(
    mdp: MDP, alpha: Exact, *, tolerance: Exact = "1e-9", progress: Progress = None
) -> EvarSolution:
    """A policy whose EVaR at level `alpha` is within `tolerance` of the best. alpha = 1 is the mean."""
    level, allowed = rational(alpha, "alpha"), rational(tolerance, "the tolerance")
    if not 0 < level <= 1:
        raise InputError(f"alpha is {alpha}; pass a level in (0, 1], such as 0.05 for the worst 5%")
    if allowed < _MIN_TOLERANCE:
        raise InputError(f"the tolerance is {tolerance}; pass a positive error of at least 1e-100")
    search = _Search(mdp, level, allowed)
    best, upper = search.run(progress) if level < 1 else (search.point(Fraction(0)), search.mean)
    # Rounding outwards to a hundredth of the tolerance keeps both ends bounds.
    unit = round_down(allowed, 1) / 100
    low, high = math.floor(best.objective / unit) * unit, math.ceil(upper / unit) * unit
    if high - low > allowed:
        notify(f"the search reached its limit with an error bound of {bound_text(round_up(high - low, 2))}")
    return EvarSolution(mdp, level, allowed, low, high, -best.b, best.policy)


class _Search:
    def __init__(self, mdp: MDP, alpha: Fraction, tolerance: Fraction) -> None:
        self._mdp, self._alpha, self._tolerance = mdp, alpha, tolerance
        low, high = mdp.reward_range
        self._span = (high - low) * mdp.horizon or Fraction(1)
        self._bits = 64 + math.ceil(max(-low, high, Fraction(1)) * mdp.horizon / tolerance).bit_length()
        self.point = cache(self._point)
        self.mean = self.point(Fraction(0)).value

    def run(self, progress: Progress) -> tuple[_Point, Fraction]:
        first = round_down(1 / self._span, 1)
        best = self.point(first)
        cells = [self._cell(Fraction(0), first), self._cell(first, None)]
        heapq.heapify(cells)
        engine = self._engine(first)
        splits = min(_MAX_SPLITS, int(MAX_SECONDS / 2 / engine.size.seconds(engine.bits)))
        for done in range(splits):
            if -cells[0][0] - best.objective <= self._tolerance * Fraction(9, 10):
                break
            _, low, high = heapq.heappop(cells)
            middle = _split(low, high, first)
            best = max(best, self.point(middle))
            heapq.heappush(cells, self._cell(low, middle))
            heapq.heappush(cells, self._cell(middle, high))
            if progress:
                progress(done + 1, splits)
        return best, -cells[0][0]

    def _engine(self, b: Fraction) -> Engine:
        with precision(self._bits):
            return Engine(self._mdp, -b, 1)

    def _point(self, b: Fraction) -> _Point:
        engine = self._engine(b)
        plan = optimise(engine)[0]
        with precision(engine.bits):
            value = plan.at_start().value()
            objective = value + log(self._alpha) / b if b else value
        return _Point(objective.lower, value.upper, b, tuple(map(tuple, plan.policy)))

    def _cell(self, low: Fraction, high: Fraction | None) -> tuple[Fraction, Fraction, Fraction | None]:
        """Minus an upper bound on the objective from `low` to `high` (None for infinity), and the ends."""
        ceiling = self.point(low).value
        if high is None:
            return -ceiling, low, high
        engine = self._engine((low + high) / 2)
        with precision(engine.bits):
            penalty = log(self._alpha)
            ceiling = (ceiling + penalty / high).upper
            if low and high < 20 * low:
                # (log alpha - line) / b is monotone in b, so it is greatest at an end.
                ends = zip(_line_under_all_policies(engine, (high - low) / 2), (low, high), strict=True)
                ceiling = min(ceiling, max(((penalty - Ball(line)) / b).upper for line, b in ends))
        return -ceiling, low, high


def _split(low: Fraction, high: Fraction | None, first: Fraction) -> Fraction:
    """A short decimal inside a cell. The open ends are searched with growing strides."""
    if high is None:
        return round_up(max(4 * low, low * low / first), 1)
    if low == 0:
        return round_down(min(high / 4, high * high / first), 1)
    if high > 8 * low:
        return round_down(low * math.isqrt(int(high / low)), 2)
    return round_down((low + high) / 2, 2 + len(str(int(high / (high - low)))))


def _line_under_all_policies(engine: Engine, radius: Fraction) -> tuple[arb, arb]:
    """The ends of a line under log E exp(-b R) for every policy, on b = -engine.beta +- radius.

    If a line lies under each next state, then an action's log-sum-exp of lines is convex, so it lies over its
    tangent at the centre. The least of the actions' tangents is concave, so it lies over its chord.
    """
    mdp, half = engine.mdp, arb(to_fmpq(radius))
    weights, rises = [arb(1)] * len(mdp.states), [arb(0)] * len(mdp.states)

    def paying_row(outcomes: Sequence[Outcome]) -> Row:
        row = engine.build_row(outcomes)
        paid = [term * to_fmpq(to.reward) for term, to in zip(row.coefficients, outcomes, strict=True)]
        return row._replace(coefficients=paid)

    def tangent(total: arb, lift: arb, paid: arb) -> tuple[arb, arb]:
        centre, rise = total.log(), (lift - half * paid) / total
        return (centre - rise).lower(), (centre + rise).lower()

    payments = {
        id(table): Kernel(table, paying_row, as_matrix=id(table) in engine.size.dense)
        for table in mdp.distinct_tables
    }
    for step in reversed(range(mdp.horizon)):
        kernel, lifts = engine.kernel(step), list(map(arb.__mul__, weights, rises))
        sums = kernel.apply(weights), kernel.apply(lifts), payments[id(mdp.tables[step])].apply(weights)
        ends = []
        for actions in zip(*sums, strict=True):
            available = ([part for part in column if part is not None] for column in actions)
            tangents = map(tangent, *available)
            lefts, rights = zip(*tangents, strict=True)
            ends.append((min(lefts), min(rights)))
        weights = [((left + right) / 2).exp() for left, right in ends]
        rises = [(right - left) / 2 for left, right in ends]
    starts = Row([state for state, _ in mdp.start], [to_fmpq(chance) for _, chance in mdp.start], 0)
    return tangent(starts.apply(weights), starts.apply(list(map(arb.__mul__, weights, rises))), arb(0))
