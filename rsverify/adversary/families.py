"""The families of MDPs that an attack searches. All fit the papers' model, and start in state 0."""

import math
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

from rsverify.arithmetic.exact import exact_text
from rsverify.mdp import MDP, build_mdp

_HALF = Fraction(1, 2)
_GOOD, _BAD, _SAFE = range(3)
_RANDOM_STEPS = 3


@dataclass(frozen=True, kw_only=True)
class Case:
    """One member of a family, with the beta and the number of episodes at which it is played."""

    family: str
    beta: Fraction
    episodes: int
    horizon: int = 2
    states: int = 2
    actions: int = 1
    chance: Fraction = _HALF
    gap: Fraction = _HALF
    """How much worse the other actions are than the best, as a share of what is at stake."""
    draw: int = 0
    """The seed of a random MDP. In other families its parity moves the best action."""

    @property
    def mdp(self) -> MDP:
        return _built(self)

    def __str__(self) -> str:
        gap = f", gap {exact_text(self.gap)}" if self.actions > 1 and self.family != "random" else ""
        return (
            f"the {self.family} MDP with chance {exact_text(self.chance)}{gap}, H = {self.horizon}, "
            f"S = {self.states} and A = {self.actions}, "
            f"at beta = {exact_text(self.beta)} and K = {self.episodes:,}"
        )


def _best(case: Case, state: int) -> int:
    """Ties commonly go to the first action, so the last is the hardest to find."""
    return (state if case.draw % 2 else -1) % case.actions


def _stake(case: Case) -> int:
    """The reward of a toss that spreads exp(beta Q) over most of its range."""
    return int(case.beta >= 0)


def _toss(state: int, action: int, chance: Fraction, heads: int, tails: int, *rest: object) -> list[tuple]:
    return [(state, action, heads, chance, *rest), (state, action, tails, 1 - chance, *rest)]


def _scatter(case: Case) -> Iterator[tuple]:
    """A first step from state 0 to any state, so that all of them are met often."""
    for action in range(case.actions):
        yield from ((0, action, to, Fraction(1, case.states), 1, 0) for to in range(case.states))


def _staying(case: Case, rewards: dict[int, Fraction | int]) -> Iterator[tuple]:
    for state in range(case.states):
        yield from ((state, action, state, 1, rewards.get(state, 0)) for action in range(case.actions))


def _lottery(case: Case) -> Iterator[tuple]:
    """One toss decides between a state that pays 1 to the end and one that pays 0. The best action wins
    most often. With more than two states, each is the place of a toss of its own."""
    yield from _staying(case, {_GOOD: 1})
    step, worse = int(case.states > 2), case.chance - case.gap * min(case.chance, 1 - case.chance)
    if step:
        yield from _scatter(case)
    for state in range(case.states if step else 1):
        for action in range(case.actions):
            chance = case.chance if action == _best(case, state) else worse
            yield from _toss(state, action, chance, _GOOD, _BAD, _stake(case), step)


def _gamble(case: Case) -> Iterator[tuple]:
    """A toss against a sure income, which is a little less or more than the toss is worth at this beta."""
    exponent, chance = float(case.beta) * (case.horizon - 1), float(case.chance)
    worth = math.log1p(chance * math.expm1(exponent)) / exponent if exponent else chance
    income = worth + float(case.gap) * (1 - worth if case.draw % 2 else -worth)
    yield from _staying(case, {_GOOD: 1, _SAFE: Fraction(round(income * 10**6), 10**6)})
    for action in range(case.actions):
        if (action == case.actions - 1) == bool(case.draw % 2):
            yield _GOOD, action, _SAFE, 1, _stake(case), 0
        else:
            yield from _toss(_GOOD, action, case.chance, _GOOD, _BAD, _stake(case), 0)


def _chain(case: Case) -> Iterator[tuple]:
    """States that pay from 1 down to 0. Each step may slip to the next, least often under the best action."""
    yield from _scatter(case)
    last, worse = case.states - 1, case.chance + case.gap * min(case.chance, 1 - case.chance)
    for state in range(case.states):
        for action in range(case.actions):
            chance = case.chance if action == _best(case, state) else worse
            yield from _toss(state, action, chance, min(state + 1, last), state, 1 - Fraction(state, last))


def _river(case: Case) -> Iterator[tuple]:
    """Only the last state pays well. The best action may move towards it; the others go back, for a bait."""
    last = case.states - 1
    for state in range(case.states):
        for action in range(case.actions):
            if action == _best(case, state):
                yield from _toss(state, action, case.chance, min(state + 1, last), state, int(state == last))
            else:
                yield state, action, 0, 1, (1 - case.gap) * case.chance / case.states


def _random(case: Case) -> Iterator[tuple]:
    """Sure, even and uneven moves between states that mostly pay 0 or 1. The first steps have their own."""
    uniform = random.Random(case.draw).random

    def pick(*options: Fraction | int) -> Fraction:
        return Fraction(options[int(uniform() * len(options))])

    pay: list[Fraction | int] = [1, 0, *(pick(0, _HALF, 1) for _ in range(case.states - 2))]
    for step in (*((each,) for each in range(min(_RANDOM_STEPS, case.horizon - 1))), ()):
        for state in range(case.states):
            for action in range(case.actions):
                reward = pick(*[pay[state]] * 6, 0, 1, Fraction(int(10 * uniform()), 10))
                other, chance = int(uniform() * case.states), pick(0, 1, _HALF, case.chance, case.chance)
                other = (state + 1) % case.states if other == state else other
                yield from _toss(state, action, chance, other, state, reward, *step)


FAMILIES: dict[str, Callable[[Case], Iterator[tuple]]] = {
    "lottery": _lottery,
    "gamble": _gamble,
    "chain": _chain,
    "river": _river,
    "random": _random,
}
"""From the plainest to the least plain."""


def is_well_formed(case: Case) -> bool:
    if case.family == "gamble":
        return case.states == 3 and case.actions > 1
    if case.family == "river":
        return case.actions > 1 and case.horizon >= case.states
    return case.horizon > 2 or case.family == "random" or (case.family, case.states) == ("lottery", 2)


@lru_cache(maxsize=64)
def _built(case: Case) -> MDP:
    labels = {"states": range(case.states), "actions": range(case.actions)}
    return build_mdp(FAMILIES[case.family](case), horizon=case.horizon, start=None, **labels)
