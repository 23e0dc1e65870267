"""The exact episodic MDP.

Each (step, state, action) has a list of outcomes (probability, next state, reward). Steps, states and
actions are positions counted from 0; `states` and `actions` hold the labels that users see.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple, TypeAlias


class Outcome(NamedTuple):
    probability: Fraction
    next_state: int
    reward: Fraction


Table: TypeAlias = tuple[tuple[tuple[Outcome, ...], ...], ...]
"""One step's outcomes by state and action. An action that a state lacks has none."""

Policy: TypeAlias = Sequence[Sequence[int]]
"""The position of the action to take, by step and state."""


@dataclass(frozen=True, repr=False)
class MDP:
    """A frozen MDP with rational probabilities and rewards. Get one from `build_mdp` or a reader.

    Outcomes are sorted, distinct and of positive probability, so equal models compare equal. Steps with the
    same dynamics share one table, so a long horizon costs no memory.
    """

    states: tuple[str, ...]
    actions: tuple[str, ...]
    tables: tuple[Table, ...]
    start: tuple[tuple[int, Fraction], ...]
    """(state, probability) pairs. The start is drawn inside the exponential."""

    @property
    def horizon(self) -> int:
        return len(self.tables)

    def outcomes(self, step: int, state: int, action: int) -> tuple[Outcome, ...]:
        return self.tables[step][state][action]

    def available(self, step: int, state: int) -> tuple[int, ...]:
        """The actions that `state` has at `step`: at least one."""
        return tuple(action for action, outcomes in enumerate(self.tables[step][state]) if outcomes)

    @cached_property
    def reward_range(self) -> tuple[Fraction, Fraction]:
        rewards = {outcome.reward for outcomes in self._distinct_rows() for outcome in outcomes}
        return min(rewards), max(rewards)

    @cached_property
    def fits_papers(self) -> bool:
        """Whether each step, state and action has one reward, in [0, 1], as both sources assume."""
        low, high = self.reward_range
        is_certain = all(len({outcome.reward for outcome in row}) == 1 for row in self._distinct_rows())
        return is_certain and low >= 0 and high <= 1

    @property
    def distinct_tables(self) -> tuple[Table, ...]:
        """The tables, with those that several steps share given once."""
        return tuple({id(table): table for table in self.tables}.values())

    def _distinct_rows(self) -> Iterator[tuple[Outcome, ...]]:
        for table in self.distinct_tables:
            yield from (outcomes for choices in table for outcomes in choices if outcomes)

    def __repr__(self) -> str:
        return f"MDP(states={len(self.states)}, actions={len(self.actions)}, horizon={self.horizon})"
