"""The discounted return: the sum of G**step times the reward, plus G**H times the terminal reward.

It is the plain return of another MDP, whose rewards are their present values. A value at a later step is
given in that step's own units, so that V_h(s) = max_a ERM(r + G V_{h+1}(s')) at the risk level beta G**h.
"""

import math
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

from rsverify.arithmetic import Exact, rational
from rsverify.arithmetic.exact import exact_text
from rsverify.errors import InputError, LimitError
from rsverify.mdp import MDP, Outcome
from rsverify.mdp.model import Table
from rsverify.planning.terminal import Terminal, terminal_rewards

MAX_DISCOUNTED_OUTCOMES = 2_000_000
MAX_DISCOUNT_BITS = 50_000
"""Of the denominator of G**H."""


@dataclass(frozen=True)
class Episode:
    """An MDP with what its return needs besides: a discount, and a reward for each final state."""

    mdp: MDP
    discount: Fraction
    terminal: tuple[Fraction, ...]

    @classmethod
    def of(cls, mdp: MDP, discount: Exact, terminal: Terminal | None) -> "Episode":
        return cls(mdp, checked_discount(discount), terminal_rewards(mdp.states, terminal))

    @property
    def lost_bits(self) -> int:
        """How much smaller the last step's rewards have become."""
        top, bottom = self.discount.as_integer_ratio()
        return math.ceil(self.mdp.horizon * (math.log2(bottom) - math.log2(top)))

    @cached_property
    def undiscounted(self) -> MDP:
        """The MDP whose plain return is this episode's."""
        tables = list(self.mdp.tables)
        if any(self.terminal):
            tables[-1] = _paying_at_the_end(tables[-1], [self.discount * paid for paid in self.terminal])
        if self.discount < 1:
            self._check_size()
            tables = [_scaled(table, self.discount**step) for step, table in enumerate(tables)]
        return replace(self.mdp, tables=tuple(tables))

    def _check_size(self) -> None:
        advice = "Use a shorter horizon, an infinite one, or solve --engine float"
        bits = self.mdp.horizon * self.discount.denominator.bit_length()
        if bits > MAX_DISCOUNT_BITS:
            raise LimitError(
                f"the discount to the power {self.mdp.horizon:,} takes about {bits:,} bits to hold exactly, "
                f"past the limit of {MAX_DISCOUNT_BITS:,}. {advice}"
            )
        counts = {id(table): outcome_count(table) for table in self.mdp.distinct_tables}
        limit = MAX_DISCOUNTED_OUTCOMES // (1 + bits // 5000)
        if (total := sum(counts[id(table)] for table in self.mdp.tables)) > limit:
            raise LimitError(
                f"discounting makes each step differ, and the steps have {total:,} transitions in all, past "
                f"the limit of {limit:,}. {advice}"
            )


def checked_discount(discount: Exact) -> Fraction:
    if not 0 < (factor := rational(discount, "the discount")) <= 1:
        raise InputError(f"the discount is {discount}; pass a factor above 0 and at most 1, such as 0.9")
    return factor


def discount_json(discount: Fraction, terminal: tuple[Fraction, ...] = ()) -> dict[str, Any]:
    """The keys that a result has only if it is discounted, or has terminal rewards."""
    keys: dict[str, Any] = {"discount": exact_text(discount)} if discount < 1 else {}
    return keys | ({"terminal": list(map(exact_text, terminal))} if any(terminal) else {})


def outcome_count(table: Table) -> int:
    return sum(len(row) for rows in table for row in rows)


def _paying_at_the_end(table: Table, payments: list[Fraction]) -> Table:
    return tuple(
        tuple(tuple(Outcome(p, to, reward + payments[to]) for p, to, reward in row) for row in rows)
        for rows in table
    )


def _scaled(table: Table, factor: Fraction) -> Table:
    products: dict[tuple[int, int], Fraction] = {}

    def scaled(reward: Fraction) -> Fraction:
        if (product := products.get(key := reward.as_integer_ratio())) is None:
            product = products[key] = factor * reward
        return product

    return tuple(
        tuple(tuple([Outcome(p, to, scaled(reward)) for p, to, reward in row]) for row in rows)
        for rows in table
    )
