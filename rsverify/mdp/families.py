"""The families of MDPs, policies and betas that a search for a counterexample moves through.

Each is a `Sampler`, as claims/sampling.py describes. They use small rationals, which make witnesses that a
person can read and exact ties common.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

from rsverify.mdp.model import MDP, Outcome, Policy, Table

Choose = Callable[[Sequence[Any]], Any]
"""Picks one of its options. The first is the simplest."""

USUAL_SIZE = 3
"""The most states, actions and steps of a drawn MDP, where no limit is given."""
LONG_HORIZONS = (4, 16, 64)
LONGEST_HORIZON = 128

_ZERO, _HALF, _ONE = Fraction(0), Fraction(1, 2), Fraction(1)
_UNIT_REWARDS = [Fraction(x) for x in ("0", "1", "1/2", "1/4", "3/4", "1/3", "2/3", "1/10", "9/10", "1/200")]
_ANY_REWARDS = _UNIT_REWARDS + 2 * [Fraction(x) for x in ("-1", "2", "-1/2", "5/2", "20", "-100")]
_GENERIC_REWARDS = [Fraction(hundredths, 100) for hundredths in range(101)]
_COMMON_WEIGHTS = [Fraction(weight) for weight in (1, 0, 2, 3, 1, 0, 9)]
_RARE_WEIGHTS = [Fraction(1, 10**3), Fraction(1, 10**12)]
_MODERATE_BETAS = [Fraction(x) for x in ("1", "1/2", "2", "1/4", "3", "1/10", "3/2", "5")]

Row = tuple[Outcome, ...]
FrozenPolicy = tuple[tuple[int, ...], ...]


@dataclass(frozen=True)
class Sizes:
    least: int
    most: int | None

    @property
    def usual(self) -> range:
        return range(self.least, (max(USUAL_SIZE, self.least) if self.most is None else self.most) + 1)

    def nearest(self, size: int) -> int:
        return max(self.least, size if self.most is None else min(size, self.most))

    def __contains__(self, size: int) -> bool:
        return self.nearest(size) == size


@dataclass(frozen=True, kw_only=True)
class Mdps:
    states: Sizes = Sizes(1, None)
    actions: Sizes = Sizes(1, None)
    horizon: Sizes = Sizes(1, None)
    rare_outcomes: bool = True
    general: bool = False

    def __contains__(self, mdp: Any) -> bool:
        return (
            isinstance(mdp, MDP)
            and len(mdp.states) in self.states
            and len(mdp.actions) in self.actions
            and mdp.horizon in self.horizon
            and (self.general or mdp.fits_papers)
        )

    @cached_property
    def small(self) -> list[MDP]:
        shapes = (self._lottery(_HALF), self._sure(_ONE), self._coins(), self._lottery(_HALF, rival=True))
        horizons = self.horizon.usual[:USUAL_SIZE]
        found = [lasting(shape, horizon) for shape in (*shapes, self._sure(_ZERO)) for horizon in horizons]
        return list(dict.fromkeys(found))

    @cached_property
    def ends(self) -> list[MDP]:
        shapes = [self._lottery(chance, rival=True) for chance in self._long_odds]
        return [lasting(shape, self.horizon.usual[-1]) for shape in shapes]

    def far(self, _: Sequence[int]) -> Iterator[tuple[str, int, MDP]]:
        shapes = [self._lottery(_HALF, rival=True), *map(self._lottery, self._long_odds[-2:]), self._coins()]
        for horizon in LONG_HORIZONS:
            if horizon in self.horizon:
                towards = "longer horizons" if self.horizon.most is None else ""
                yield from ((towards, horizon, lasting(shape, horizon)) for shape in shapes)
        if LONGEST_HORIZON in self.horizon:
            yield "", LONGEST_HORIZON, lasting(self._lottery(_HALF), LONGEST_HORIZON)

    def draw(self, choose: Choose) -> MDP:
        states, actions, horizon = (
            max(choose(sizes.usual) for _ in range(3)) for sizes in (self.states, self.actions, self.horizon)
        )
        # Most MDPs of simple entries are degenerate somewhere, which would hide faults that need none of it.
        if choose((False, True)):
            rows = [self._row(choose, states, is_generic=True) for _ in range(horizon * states * actions)]
            return _model(_grouped(_grouped(rows, actions), states))
        count = choose((1, horizon))
        choices = [self._choices(choose, states, actions) for _ in range(count * states)]
        mdp = lasting(_model(_grouped(choices, states)), horizon)
        if self.general and choose((False, True)):
            start = enumerate(_chances(choose, states, self._weights))
            return replace(mdp, start=tuple((state, chance) for state, chance in start if chance))
        return mdp

    def moved(self, mdp: MDP, step: Fraction, choose: Choose) -> MDP:
        """With one reward shifted by `step`, or the odds of one outcome scaled by it."""
        time, state = choose(range(mdp.horizon)), choose(range(len(mdp.states)))
        action = choose(mdp.available(time, state))
        row = mdp.outcomes(time, state, action)
        if len(row) > 1 and choose((False, True)):
            chosen, factor = choose(row), (1 + abs(step)) ** (3 if step > 0 else -3)
            changed = [(each.probability * (factor if each is chosen else 1), *each[1:]) for each in row]
        else:
            changed = [(chance, to, self._allowed(reward + step)) for chance, to, reward in row]
        return _with_row(mdp, time, state, action, _row(changed))

    def simpler(self, mdp: MDP) -> Iterator[MDP]:
        shorter = {1, 2, 3, mdp.horizon // 2, mdp.horizon - 1}
        yield from (
            lasting(mdp, size) for size in sorted(shorter) if self.horizon.least <= size < mdp.horizon
        )
        for time in range(min(mdp.horizon, USUAL_SIZE)):
            for state in range(len(mdp.states)):
                for action in mdp.available(time, state):
                    row = mdp.outcomes(time, state, action)
                    plain = [_row([(_ONE, row[0].next_state, row[0].reward)])]
                    plain.append(_row((chance, to, Fraction(round(pay))) for chance, to, pay in row))
                    yield from (_with_row(mdp, time, state, action, new) for new in plain if new != row)

    @property
    def _weights(self) -> list[Fraction]:
        return _COMMON_WEIGHTS + _RARE_WEIGHTS * self.rare_outcomes

    @property
    def _long_odds(self) -> list[Fraction]:
        rare = [Fraction(1, 10), *_RARE_WEIGHTS * self.rare_outcomes]
        return [chance for small in rare for chance in (small, 1 - small)]

    def _allowed(self, reward: Fraction) -> Fraction:
        return reward if self.general else min(max(reward, _ZERO), _ONE)

    def _sure(self, reward: Fraction) -> MDP:
        return self._shaped(1, 1, lambda *_: [(_ONE, 0, reward)])

    def _coins(self) -> MDP:
        """A fair coin at every step decides whether the next pays 1."""
        return self._shaped(2, 1, lambda _, state, __: [(_HALF, to, Fraction(state > 0)) for to in (0, 1)])

    def _lottery(self, chance: Fraction, *, rival: bool = False) -> MDP:
        """One draw decides whether every later step pays 1 or 0. A rival action pays 1/2 for certain."""

        def outcomes(step: int, state: int, action: int) -> list[tuple]:
            if action and rival:
                return [(_ONE, 0, _HALF)]
            if step == 0:
                return [(1 - chance, 0, _ONE), (chance, 1, _ONE)]
            return [(_ONE, state, Fraction(state > 0))]

        return self._shaped(2, 1 + rival, outcomes)

    def _shaped(self, states: int, actions: int, outcomes: Callable[[int, int, int], list[tuple]]) -> MDP:
        """Two steps of these dynamics, at the nearest sizes in the family."""
        states, actions = self.states.nearest(states), self.actions.nearest(actions)
        rows = [
            _row(
                (chance, min(to, states - 1), reward) for chance, to, reward in outcomes(step, state, action)
            )
            for step in (0, 1)
            for state in range(states)
            for action in range(actions)
        ]
        return _model(_grouped(_grouped(rows, actions), states))

    def _choices(self, choose: Choose, states: int, actions: int) -> tuple[Row, ...]:
        rows = [self._row(choose, states)]
        for _ in range(1, actions):
            kind = choose(["new"] * 5 + ["copy"] + ["missing"] * self.general)
            rows.append(self._row(choose, states) if kind == "new" else rows[0] if kind == "copy" else ())
        first = choose(range(actions)) if self.general else 0
        return (*rows[first:], *rows[:first])

    def _row(self, choose: Choose, states: int, *, is_generic: bool = False) -> Row:
        if self.general and not is_generic:
            results = [(choose(range(states)), choose(_ANY_REWARDS)) for _ in range(choose((1, 2, 3)))]
        else:
            reward = choose(_GENERIC_REWARDS if is_generic else _UNIT_REWARDS)
            results = [(to, reward) for to in range(states)]
        chances = _chances(choose, len(results), range(1, 21) if is_generic else self._weights)
        pairs = zip(chances, results, strict=True)
        if self.general:
            return _row((chance, *result) for chance, result in pairs)
        return tuple(Outcome(chance, *result) for chance, result in pairs if chance)


@dataclass(frozen=True)
class Policies:
    mdp: MDP

    def __contains__(self, policy: Any) -> bool:
        return self.nearest(policy) == tuple(map(tuple, policy))

    @property
    def small(self) -> list[FrozenPolicy]:
        return list(dict.fromkeys([self.draw(min), self.draw(max)]))

    ends = small

    def far(self, _: Sequence[int]) -> Iterator[tuple[str, int, Policy]]:
        return iter(())

    def draw(self, choose: Choose) -> FrozenPolicy:
        return self._each(lambda step, state: choose(self.mdp.available(step, state)))

    def moved(self, policy: Policy, _: Fraction, choose: Choose) -> FrozenPolicy:
        place = choose(range(self.mdp.horizon)), choose(range(len(self.mdp.states)))
        action = choose(self.mdp.available(*place))
        return self._each(lambda step, state: action if (step, state) == place else policy[step][state])

    def simpler(self, policy: Policy) -> list[FrozenPolicy]:
        return [first for first in self.small[:1] if first != policy]

    def nearest(self, policy: Policy) -> FrozenPolicy:
        """A policy of another MDP, kept wherever it fits this one."""

        def action(step: int, state: int) -> int:
            row, available = policy[min(step, len(policy) - 1)], self.mdp.available(step, state)
            return row[state] if state < len(row) and row[state] in available else available[0]

        return self._each(action)

    def _each(self, action: Callable[[int, int], int]) -> FrozenPolicy:
        states = range(len(self.mdp.states))
        return tuple(tuple(action(step, state) for state in states) for step in range(self.mdp.horizon))


@dataclass(frozen=True, kw_only=True)
class Betas:
    signs: tuple[int, ...]
    exponents: range
    zero: bool

    def __contains__(self, beta: Any) -> bool:
        low, high = self._limits
        return any(low <= sign * beta <= high for sign in self.signs) or (self.zero and beta == 0)

    @cached_property
    def small(self) -> list[Fraction]:
        return self._signed(self._moderate or self._limits) + [_ZERO] * self.zero

    @cached_property
    def ends(self) -> list[Fraction]:
        return self._signed(self._limits[::-1]) + [_ZERO] * self.zero

    def far(self, _: Sequence[int]) -> Iterator[tuple[str, int, Fraction]]:
        return iter(())

    def draw(self, choose: Choose) -> Fraction:
        near_one = [self._moderate] * 2 if self._moderate else []
        size = choose(choose([*near_one, self._powers, self._limits]))
        return size * choose(self.signs) * (choose((1, 1, 1, 1, 1, 0)) if self.zero else 1)

    def moved(self, beta: Fraction, step: Fraction, _: Choose) -> Fraction:
        moved = beta * (1 + abs(step)) ** (1 if step > 0 else -1)
        return moved if moved in self else beta

    def simpler(self, beta: Fraction) -> list[Fraction]:
        return self.small[: self.small.index(beta)] if beta in self.small else self.small

    @cached_property
    def _powers(self) -> list[Fraction]:
        return [Fraction(10) ** exponent for exponent in sorted(self.exponents, key=abs)]

    @cached_property
    def _limits(self) -> list[Fraction]:
        return [min(self._powers), max(self._powers)]

    @cached_property
    def _moderate(self) -> list[Fraction]:
        return [size for size in _MODERATE_BETAS if self._limits[0] <= size <= self._limits[1]]

    def _signed(self, sizes: Iterable[Fraction]) -> list[Fraction]:
        return [sign * size for size in sizes for sign in self.signs]


def lasting(mdp: MDP, horizon: int) -> MDP:
    """`mdp` cut short, or with its last step repeated."""
    return replace(mdp, tables=mdp.tables[:horizon] + mdp.tables[-1:] * (horizon - mdp.horizon))


def _model(tables: Sequence[Table]) -> MDP:
    states, actions = (tuple(map(str, range(len(level)))) for level in (tables[0], tables[0][0]))
    return MDP(states, actions, tuple(tables), ((0, _ONE),))


def _grouped(items: Sequence[Any], size: int) -> list[Any]:
    return [tuple(items[start : start + size]) for start in range(0, len(items), size)]


def _row(weighted: Iterable[tuple]) -> Row:
    """Outcomes in the model's form, from (weight, next state, reward)."""
    weights: dict[tuple[int, Fraction], Fraction] = {}
    for weight, to, reward in weighted:
        weights[to, reward] = weights.get((to, reward), _ZERO) + weight
    total = sum(weights.values())
    return tuple(Outcome(weight / total, *result) for result, weight in sorted(weights.items()) if weight)


def _with_row(mdp: MDP, step: int, state: int, action: int, row: Row) -> MDP:
    def put(items: tuple, index: int, item: Any) -> tuple:
        return (*items[:index], item, *items[index + 1 :])

    table = mdp.tables[step]
    return replace(mdp, tables=put(mdp.tables, step, put(table, state, put(table[state], action, row))))


def _chances(choose: Choose, count: int, weights: Sequence[Any]) -> list[Fraction]:
    drawn = [choose(weights) for _ in range(count)] if count > 1 else [1]
    if not any(drawn):
        drawn[0] = 1
    total = sum(drawn)
    return [Fraction(weight, total) for weight in drawn]
