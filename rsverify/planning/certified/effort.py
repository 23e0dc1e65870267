"""How much precision a problem needs, and whether certified solving can afford it."""

import math
from fractions import Fraction

from rsverify.mdp import MDP
from rsverify.mdp.model import Table

MAX_DIGITS = 1000
MAX_BITS = 1 << 18
MAX_SECONDS = 120
"""Of estimated time for one pass. The estimate uses sizes alone, so every machine refuses the same inputs."""
_MAX_EXACT_MEAN_BITS = 4000


class Size:
    """The counts that decide what a pass over an MDP costs."""

    def __init__(self, mdp: MDP) -> None:
        self._mdp = mdp
        self._tables = {id(table): table for table in mdp.tables}
        counts = {key: sum(len(r) for rows in table for r in rows) for key, table in self._tables.items()}
        entries = len(mdp.states) ** 2 * len(mdp.actions)
        self.dense = {key for key, count in counts.items() if count > max(200, entries // 8)}
        """The tables, by id, for which one matrix product beats a Python loop over the outcomes."""
        self.stored = sum(counts.values())
        self.outcomes = sum(counts[id(table)] for table in mdp.tables)
        self._looped = sum(counts[id(table)] for table in mdp.tables if id(table) not in self.dense)

    def seconds(self, bits: int) -> float:
        """A rough time for one pass at `bits` of precision."""
        product = 0.1 + (bits / 1000) ** 1.6 / 4
        values = self._mdp.horizon * len(self._mdp.states)
        per_value = 40 + 2 * len(self._mdp.actions) + 60 * product
        return (self.outcomes * product + self._looped + self.stored * 3 + values * per_value) / 1e6

    def has_short_means(self) -> bool:
        """Whether risk-neutral values are rationals short enough to compute exactly throughout."""
        common = 1
        for table in self._tables.values():
            for outcomes in (row for rows in table for row in rows):
                common = math.lcm(common, *(to.probability.denominator for to in outcomes))
                if (common - 1).bit_length() * self._mdp.horizon > _MAX_EXACT_MEAN_BITS:
                    return False
        return self.outcomes < 1_000_000


def sweep_seconds(table: Table, bits: int) -> float:
    """A rough time for one step of a sweep."""
    rows = [row for choices in table for row in choices if row]
    rewards = {to.reward.as_integer_ratio() for row in rows for to in row}
    operations = sum(map(len, rows)) / 2 + 3 * len(rows) + 8 * len(table) + 3 * len(rewards)
    return (100 + operations * (1 + (bits / 1000) ** 1.6)) / 1e6


def guard_bits(beta: Fraction, horizon: int) -> int:
    """What the recursion and the final division by beta usually lose. Too few only costs another pass."""
    return 40 + 2 * horizon.bit_length() + max(0, beta.denominator.bit_length() - beta.numerator.bit_length())
