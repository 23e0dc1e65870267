"""The best that any algorithm can do on a pair of two-armed Bernoulli bandits.

A lower bound is about every algorithm, so it is checked against the one that minimises the summed loss on
the two bandits. That policy is Bayes-optimal for the even prior; randomising cannot improve on it, since the
loss is linear in the policy. Its state is the likelihood ratio of the second bandit to the first.
"""

from typing import Any, NamedTuple, TypeAlias

from flint import fmpq, fmpz

from rsverify.arithmetic import Ball, Exact, Number, minimum, rational
from rsverify.arithmetic.exact import whole_number
from rsverify.errors import InputError, LimitError

Arms: TypeAlias = tuple[Exact, Exact]
"""The probability of success of each arm."""

MAX_STATES = 200_000


class _Outcome(NamedTuple):
    chance: Ball
    """In the first bandit."""
    evidence: Any
    """The factor by which it moves the likelihood ratio, as an fmpq."""


_Arm: TypeAlias = tuple[_Outcome, ...]


def least_loss(first: Arms, second: Arms, rounds: int, *, costs: tuple[Number, Number] = (1, 1)) -> Ball:
    """The least, over all algorithms, of the two bandits' expected losses added together.

    Arm 2 is the wrong one in `first` and loses costs[0] a pull; arm 1 is wrong in `second` and loses
    costs[1]. With rational costs the result is exact.
    """
    arms = [_outcomes(*chances) for chances in zip(first, second, strict=True)]
    ratios, moves, layers = _reachable(arms, whole_number(rounds, "rounds"))
    first_cost, second_cost = map(Ball, costs)
    costs_by_state = [(second_cost * ratio, first_cost) for ratio in ratios]
    later: dict[int, Any] = {}
    for left, states in enumerate(reversed(layers), 1):
        # Pulls that teach nothing can be moved to the end at no cost, so whoever makes one may as well stay.
        later = {
            state: minimum(
                [
                    cost + _mean(arm, moves[state][index], later) if arm and left > 1 else left * cost
                    for index, (arm, cost) in enumerate(zip(arms, costs_by_state[state], strict=True))
                ]
            )
            for state in states
        }
    return later[0]


def _outcomes(first: Exact, second: Exact) -> _Arm:
    """Success and failure, or nothing for an arm that is the same in both bandits."""
    chance, other = rational(first, "an arm's probability"), rational(second, "an arm's probability")
    if not (0 < chance < 1 and 0 < other < 1):
        raise InputError(f"an arm succeeds with probability {chance} or {other}; both must lie in (0, 1)")
    if chance == other:
        return ()
    pairs = (chance, other), (1 - chance, 1 - other)
    return tuple(_Outcome(Ball(here), Ball(there / here).raw) for here, there in pairs)


def _reachable(arms: list[_Arm], rounds: int) -> tuple[list[Ball], list[list[list[int]]], list[set[int]]]:
    """Each state's likelihood ratio, the state after each arm and outcome, and the states of each round.

    States are numbered because a long fraction is slow to hash, and a ratio may recur in every round.
    """
    ratios, numbers = [fmpq(1)], {(fmpz(1), fmpz(1)): 0}
    moves: list[list[list[int]]] = []

    def number(ratio: Any) -> int:
        found = numbers.setdefault((ratio.p, ratio.q), len(ratios))
        if found == len(ratios):
            ratios.append(ratio)
        return found

    layers, count = [{0}], 1
    while len(layers) < rounds:
        for ratio in ratios[len(moves) :]:
            moves.append([[number(ratio * outcome.evidence) for outcome in arm] for arm in arms])
        layers.append({target for state in layers[-1] for targets in moves[state] for target in targets})
        count += max(len(layers[-1]), 1)
        if count > MAX_STATES:
            raise LimitError(f"{rounds} rounds need over {MAX_STATES:,} states; {len(layers) - 1} rounds fit")
    return list(map(Ball, ratios)), moves, layers


def _mean(arm: _Arm, targets: list[int], later: dict[int, Ball]) -> Ball:
    success, failure = arm
    return success.chance * later[targets[0]] + failure.chance * later[targets[1]]
