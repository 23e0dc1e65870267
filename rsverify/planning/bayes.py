"""The best that any algorithm can do on a pair of two-armed Bernoulli bandits.

A lower bound is about every algorithm, so it is checked against the one that minimises the summed loss on
the two bandits. That policy is Bayes-optimal for the even prior; randomising cannot improve on it, since the
loss is linear in the policy. Its state is the likelihood ratio of the second bandit to the first.
"""

from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

from rsverify.arithmetic import Ball, Exact, Number, minimum, rational
from rsverify.arithmetic.exact import whole_number
from rsverify.errors import InputError, LimitError

Arms: TypeAlias = tuple[Exact, Exact]
"""The probability of success of each arm."""

MAX_STATES = 200_000


class _Outcome(NamedTuple):
    chance: Ball
    """In the first bandit."""
    evidence: Fraction
    """The factor by which it moves the likelihood ratio."""


def least_loss(first: Arms, second: Arms, rounds: int, *, costs: tuple[Number, Number] = (1, 1)) -> Ball:
    """The least, over all algorithms, of the two bandits' expected losses added together.

    Arm 2 is the wrong one in `first` and loses costs[0] a pull; arm 1 is wrong in `second` and loses
    costs[1]. With rational costs the result is exact.
    """
    arms = [_outcomes(*chances) for chances in zip(first, second, strict=True)]
    layers = _reachable_ratios(arms, whole_number(rounds, "rounds"))
    first_cost, second_cost = map(Ball, costs)
    later: dict[Fraction, Any] = {}
    for left, ratios in enumerate(reversed(layers), 1):
        later = {
            ratio: minimum(
                _loss_of_pull(arms[0], second_cost * ratio, ratio, left, later),
                _loss_of_pull(arms[1], first_cost, ratio, left, later),
            )
            for ratio in ratios
        }
    return later[Fraction(1)]


def _outcomes(first: Exact, second: Exact) -> tuple[_Outcome, ...]:
    """Success and failure, or nothing for an arm that is the same in both bandits."""
    chance, other = rational(first, "an arm's probability"), rational(second, "an arm's probability")
    if not (0 < chance < 1 and 0 < other < 1):
        raise InputError(f"an arm succeeds with probability {chance} or {other}; both must lie in (0, 1)")
    if chance == other:
        return ()
    return _Outcome(Ball(chance), other / chance), _Outcome(Ball(1 - chance), (1 - other) / (1 - chance))


def _reachable_ratios(arms: list[tuple[_Outcome, ...]], rounds: int) -> list[set[Fraction]]:
    layers, states = [{Fraction(1)}], 1
    while len(layers) < rounds:
        layers.append({ratio * outcome.evidence for ratio in layers[-1] for arm in arms for outcome in arm})
        states += max(len(layers[-1]), 1)
        if states > MAX_STATES:
            raise LimitError(f"{rounds} rounds need over {MAX_STATES:,} states; {len(layers) - 1} rounds fit")
    return layers


def _loss_of_pull(
    arm: tuple[_Outcome, ...], cost: Ball, ratio: Fraction, left: int, later: dict[Fraction, Ball]
) -> Ball:
    # Pulls that teach nothing can be moved to the end at no cost, so whoever makes one may as well stay.
    if not arm or left == 1:
        return left * cost
    return cost + sum(outcome.chance * later[ratio * outcome.evidence] for outcome in arm)
