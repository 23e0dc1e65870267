"""Enclose the values of an infinite discounted episode: sweep its early steps, and bound its tail."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

from flint import arb, fmpq

from rsverify.arithmetic import Ball, precision
from rsverify.errors import LimitError
from rsverify.mdp import MDP, Outcome
from rsverify.mdp.model import Table
from rsverify.planning.certified.effort import MAX_SECONDS, sweep_seconds
from rsverify.planning.certified.engine import Progress
from rsverify.planning.certified.returns import to_fmpq
from rsverify.planning.certified.sweep import Course, Sweeper, at_start, sweep_bits, value_of
from rsverify.planning.certified.tail import Tail

Choices: TypeAlias = tuple[tuple[int, ...], ...]
_ROUNDS = 7


class Enclosure(NamedTuple):
    value: Ball
    values: tuple[Ball, ...]
    """At step 0, by state."""
    policy: list[tuple[int, ...]]
    """By step; the last row holds from then on."""
    contenders: list[Choices]
    """Like `policy`, with every action that may be optimal."""
    loss: Fraction
    """The most that `policy` loses, from any state."""
    bits: int

    def is_settled(self, digits: int) -> bool:
        return all(value.is_settled(digits) for value in (self.value, *self.values))


class Endless(NamedTuple):
    """An episode that runs through the tables `early`, and then through that of `tail` for ever."""

    mdp: MDP
    early: Sequence[Table]
    tail: Tail
    beta: Fraction

    def enclosures(self, digits: int, progress: Progress) -> Iterator[Enclosure]:
        """Ever tighter ones, for as long as the effort allows."""
        if not self.beta:
            yield self._means()
            return
        sizes = [Ball(abs(value)).upper for value in self.tail.values if value]
        error = min(sizes, default=self.tail.span or Fraction(1)) / 10 ** (digits + 4)
        for done in range(_ROUNDS):
            try:
                yield self._enclosure(error, MAX_SECONDS / 4 if done else MAX_SECONDS, progress)
            except LimitError:
                if done:
                    return
                raise
            error /= 10 ** (10 << done)

    def _means(self) -> Enclosure:
        values: list[Any] = self.tail.values
        discount = to_fmpq(self.tail.discount)
        for table in reversed(self.early):
            values = [
                max(
                    sum(to_fmpq(p) * (to_fmpq(reward) + discount * values[to]) for p, to, reward in row)
                    for row in rows
                    if row
                )
                for rows in table
            ]
        value = sum(values[state] * to_fmpq(chance) for state, chance in self.mdp.start)
        choices = self.tail.contenders(Fraction(0))
        return Enclosure(
            Ball(value), tuple(map(Ball, values)), [self.tail.policy], [choices], Fraction(0), 64
        )

    def _enclosure(self, error: Fraction, seconds: float, progress: Progress) -> Enclosure:
        mdp, early, tail, beta = self
        steps, slack = tail.cut(beta, error, at_least=max(1, len(early)))
        bits = sweep_bits(beta, max(map(abs, mdp.reward_range)) / (1 - tail.discount), error)
        if (estimate := steps * sweep_seconds(tail.table, bits)) > seconds:
            raise LimitError(
                f"bounding the tail takes {steps:,} steps, or roughly {estimate:,.0f} s, past the limit of "
                f"{MAX_SECONDS} s. Ask for fewer digits, or pass a horizon and --engine float"
            )
        course = Course([*early, *[tail.table] * (steps - len(early))], tail.discount, tail.values, mdp.start)
        with precision(bits):
            level = Ball(arb(to_fmpq(tail.discount)) ** steps).upper * beta
            certain = {state: tail.values[state] for state in tail.certain_states(level)}
            exact, margin = certain, arb(to_fmpq(-beta * slack)).exp()
            policy, contenders = [tail.policy], [tail.contenders(level)]
            for done, step in enumerate(Sweeper().optimise(course, beta), 1):
                policy.append(step.policy)
                contenders.append(step.contenders(margin))
                exact = _certain_values(step.stage.table, contenders[-1], exact, to_fmpq(tail.discount))
                if beta < 0 and done <= steps - len(early):
                    exact |= certain
                if progress:
                    progress(done, steps)
            doubt = arb(0).union(arb(to_fmpq(slack if beta > 0 else -slack)))
            balls = [Ball(value_of(score, beta) + doubt) for score in step.scores]
            value = Ball(value_of(at_start(course, step.scores), beta) + doubt)
        # Any action of the best mean serves the tail, so keep the one that risk preferred.
        best_means = zip(policy[1], tail.contenders(Fraction(0)), strict=True)
        policy[0] = tuple(action if action in best else best[0] for action, best in best_means)
        values = tuple(Ball(exact[state]) if state in exact else ball for state, ball in enumerate(balls))
        if len(starts := {exact.get(state) for state, _ in mdp.start}) == 1 and None not in starts:
            value = values[mdp.start[0][0]]
        loss = max(ball.upper - ball.lower for ball in balls)
        return Enclosure(value, values, policy[::-1], contenders[::-1], loss, bits)


def _certain_values(
    table: Table, choices: Choices, later: dict[int, fmpq], discount: fmpq
) -> dict[int, fmpq]:
    """The values of the states where each action that may be optimal has a certain return.

    No ball settles the digits of 0, or of a rational on a rounding boundary.
    """

    def certain(row: Sequence[Outcome]) -> fmpq | None:
        if not all(to.next_state in later for to in row):
            return None
        total, *others = {to_fmpq(reward) + discount * later[to] for _, to, reward in row}
        return None if others else total

    values = {}
    for state, actions in enumerate(choices if later else ()):
        if None not in (totals := [certain(table[state][action]) for action in actions]):
            values[state] = max(total for total in totals if total is not None)
    return values
