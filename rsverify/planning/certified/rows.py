"""One step of the exponential Bellman equation, as a linear map on Arb balls.

The weight of a return R is E exp(beta R), and E R at beta = 0. For beta other than 0 every term is positive,
so nothing cancels, and Arb's exponents are unbounded, so nothing overflows.
"""

import operator
from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import groupby
from typing import Any, NamedTuple, TypeAlias

from flint import arb, arb_mat, fmpq

from rsverify.mdp import Outcome
from rsverify.mdp.model import Table
from rsverify.planning.certified.returns import reward_factor, to_fmpq

Weight: TypeAlias = Any
"""An arb, or an fmpq where means are computed exactly."""
_PROBABILITY, _NEXT_STATE, _REWARD = map(operator.attrgetter, ("probability", "next_state", "reward"))


class Row(NamedTuple):
    next_states: list[int]
    coefficients: list[Weight]
    constant: Weight

    def apply(self, weights: Sequence[Weight]) -> Weight:
        following = map(weights.__getitem__, self.next_states)
        return sum(map(operator.mul, self.coefficients, following), self.constant)


def row_builder(beta: Fraction, *, exact: bool) -> Callable[[Sequence[Outcome]], Row]:
    """Turns outcomes into a Row at the precision in force, with one exponential for each distinct reward."""
    factors: dict[tuple[int, int], arb] = {}

    def risk_sensitive(outcomes: Sequence[Outcome]) -> Row:
        coefficients: list[arb] = []
        for reward, group in groupby(outcomes, key=_REWARD):
            if (factor := factors.get(key := reward.as_integer_ratio())) is None:
                factor = factors[key] = reward_factor(reward, beta)
            chances = map(Fraction.as_integer_ratio, map(_PROBABILITY, group))
            coefficients += [factor * top / bottom for top, bottom in chances]
        return Row(list(map(_NEXT_STATE, outcomes)), coefficients, 0)

    def neutral(outcomes: Sequence[Outcome]) -> Row:
        chances = [(fmpq if exact else arb)(to_fmpq(outcome.probability)) for outcome in outcomes]
        mean = sum(chance * to_fmpq(to.reward) for chance, to in zip(chances, outcomes, strict=True))
        return Row(list(map(_NEXT_STATE, outcomes)), chances, mean)

    return risk_sensitive if beta else neutral


class Kernel:
    """A table's rows by state and action; None where a state lacks the action."""

    def __init__(self, table: Table, build: Callable[[Sequence[Outcome]], Row], *, as_matrix: bool) -> None:
        self.rows = [[build(outcomes) if outcomes else None for outcomes in choices] for choices in table]
        self._matrix = self._dense() if as_matrix else None

    def apply(self, weights: list[Weight]) -> list[list[Weight | None]]:
        """The weight of every state and action, from those of the next step's states."""
        if self._matrix is None:
            return [[row and row.apply(weights) for row in rows] for rows in self.rows]
        products = iter((self._matrix * arb_mat(len(weights) + 1, 1, [*weights, 1])).entries())
        return [[row and next(products) for row in rows] for rows in self.rows]

    def _dense(self) -> arb_mat:
        lines, zero = [], arb(0)
        for row in (row for rows in self.rows for row in rows if row):
            line = [*[zero] * len(self.rows), row.constant]
            for state, coefficient in zip(row.next_states, row.coefficients, strict=True):
                line[state] = coefficient if line[state] is zero else line[state] + coefficient
            lines.append(line)
        return arb_mat(lines)
