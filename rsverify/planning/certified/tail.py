"""What the late steps of an infinite discounted episode are worth.

From step T on, the risk level is b = beta G**T, and every return lies in an interval of length
D = (greatest reward - least reward) / (1 - G). By Jensen's inequality and Hoeffding's lemma, any policy's
value there lies on beta's side of its mean, and within |b| D**2 / 8 of it. So does the optimal value, of the
optimal mean, which policy iteration finds exactly. Seen from step 0 the error shrinks like G**(2 T).
"""

import math
from collections import deque
from fractions import Fraction

from flint import arb, fmpq, fmpq_mat

from rsverify.arithmetic import Ball, precision
from rsverify.errors import InputError, LimitError
from rsverify.mdp import MDP
from rsverify.mdp.limits import MAX_HORIZON
from rsverify.mdp.model import Table
from rsverify.planning.certified.returns import to_fmpq
from rsverify.planning.certified.sweep import Course, Sweeper
from rsverify.planning.discounting import outcome_count

MAX_ELIMINATION = 20_000_000_000
"""Of states squared times the bits of an exact risk-neutral value."""
_WARM_UP_OUTCOMES = 500_000


def endless_table(mdp: MDP, discount: Fraction) -> Table:
    """The table of every step, if `mdp` can run for ever."""
    if discount == 1:
        raise InputError("an infinite horizon needs a discount below 1, such as 0.9")
    if any(table != mdp.tables[0] for table in mdp.distinct_tables):
        raise InputError("an infinite horizon needs an MDP whose steps are all alike, and these differ")
    return mdp.tables[0]


class Tail:
    """The exact risk-neutral solution of one table repeated for ever."""

    def __init__(self, table: Table, discount: Fraction) -> None:
        self.table, self.discount = table, discount
        rewards = {to.reward for rows in table for row in rows for to in row}
        self.span = (max(rewards) - min(rewards)) / (1 - discount)
        self._check_size()
        self.policy = self._first_guess()
        while True:
            self._evaluate()
            best = tuple(min(gaps, key=gaps.__getitem__) for gaps in self._gaps)
            if all(gaps[action] == 0 for gaps, action in zip(self._gaps, best, strict=True)):
                break
            self.policy = best
        self.policy = best

    def cut(self, beta: Fraction, error: Fraction, at_least: int = 1) -> tuple[int, Fraction]:
        """A step from which on the mean stands for the value to about `error`, and a bound on that error."""
        if not beta or not self.span:
            return at_least, Fraction(0)
        with precision(64 + self.discount.denominator.bit_length()):
            discount, span = arb(to_fmpq(self.discount)), arb(to_fmpq(self.span))
            bounds = {1: span, 2: span * span * to_fmpq(abs(beta) / 8)}
            needs = (
                (to_fmpq(error) / size).log() / (power * discount.log()) for power, size in bounds.items()
            )
            steps = max(at_least, min(math.ceil(Ball(need).upper) for need in needs))
            if steps > MAX_HORIZON:
                raise LimitError(
                    f"the discount is so near 1 that the tail is negligible only after about "
                    f"{Ball(steps).decimal(2)} steps, past the limit of {MAX_HORIZON:,}"
                )
            return steps, min(
                Ball(size * discount ** (power * steps)).upper for power, size in bounds.items()
            )

    def contenders(self, level: Fraction) -> tuple[tuple[int, ...], ...]:
        """By state, the actions that can be optimal at a risk level of at most `level` in size."""
        margin = to_fmpq(abs(level) * self.span**2 / 8) * self._denominator
        return tuple(tuple(action for action, gap in gaps.items() if gap <= margin) for gaps in self._gaps)

    def certain_states(self, level: Fraction) -> set[int]:
        """States whose optimal return is certain, and so equals the mean, from `level` on towards 0."""
        discount, values = to_fmpq(self.discount), self.values

        def successors(state: int, action: int) -> set[int] | None:
            row = self.table[state][action]
            is_even = all(
                to_fmpq(to.reward) + discount * values[to.next_state] == values[state] for to in row
            )
            return {to.next_state for to in row} if is_even else None

        options = [[successors(s, a) for a in actions] for s, actions in enumerate(self.contenders(level))]
        # Avoiding risk, nothing beats the best mean got for certain. Seeking it, any gamble may.
        enough = any if level < 0 else all
        states = set(range(len(values)))
        while lost := {s for s in states if not enough(to is not None and to <= states for to in options[s])}:
            states -= lost
        return states

    def _check_size(self) -> None:
        states, bits = len(self.table), 0
        for rows in self.table:
            commons = (math.lcm(*(to.probability.denominator for to in row)) for row in rows)
            bits += (max(commons) * self.discount.denominator).bit_length()
        if states**2 * bits > MAX_ELIMINATION:
            raise LimitError(
                f"an infinite horizon needs the exact risk-neutral values, and {states:,} states with these "
                "probabilities are past the limit for that; pass a long horizon and --engine float"
            )

    def _first_guess(self) -> tuple[int, ...]:
        """Value iteration carries rewards along chains, for which policy iteration takes a round a link."""
        steps = max(1, min(len(self.table) + 20, _WARM_UP_OUTCOMES // outcome_count(self.table)))
        course = Course([self.table] * steps, self.discount, [fmpq(0)] * len(self.table), ())
        with precision(128):
            return deque(Sweeper().optimise(course, Fraction(0)), maxlen=1)[0].policy

    def _evaluate(self) -> None:
        """The values of `policy`, and each action's gap to them times their common denominator."""
        count, discount = len(self.table), to_fmpq(self.discount)
        system, rewards = fmpq_mat(count, count), fmpq_mat(count, 1)
        for state, action in enumerate(self.policy):
            system[state, state] = 1
            for probability, to, reward in self.table[state][action]:
                system[state, to] -= discount * to_fmpq(probability)
                rewards[state, 0] += to_fmpq(probability * reward)
        solution = system.solve(rewards)
        self.values: list[fmpq] = solution.entries()
        # Whole numerators spare a greatest common divisor of long numbers at each outcome.
        numerators, self._denominator = solution.numer_denom()
        own = numerators.entries()
        later = [discount * numerator for numerator in own]
        self._gaps = [
            {
                action: own[state]
                - sum(to_fmpq(p) * (to_fmpq(reward) * self._denominator + later[to]) for p, to, reward in row)
                for action, row in enumerate(rows)
                if row
            }
            for state, rows in enumerate(self.table)
        ]
