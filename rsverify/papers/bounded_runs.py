"""Bounds with a hidden constant, tested by how their worst ratio moves as each size grows.

No run can break such a bound. A wrong agent or a wrong rate shows as a ratio that is still growing at the
largest sizes, and the claim is then undecided.
"""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, cached_property, lru_cache, partial
from math import expm1
from typing import Any, TypeAlias

from rsverify import simulation
from rsverify.arithmetic import Ball, Number, rational
from rsverify.arithmetic.working_precision import working_bits
from rsverify.bounds import Bound, find_bound
from rsverify.claims import (
    Relation,
    afford,
    all_of,
    by_effort,
    measured,
    order_at_most,
    samples,
    with_probability,
)
from rsverify.mdp import MDP, build_mdp
from rsverify.papers.runs import DELTA, Instance, fresh_run, play
from rsverify.planning import minimal_gap

NEAR_ZERO, _SMALL = Fraction(1, 10**9), Fraction(1, 100)
_LEADS = tuple(Fraction(2, 5 * 2**halvings) for halvings in range(5))
_EPISODES = (2_000, 8_000, 32_000, 128_000, 512_000)
GROWING_RUNS = {
    "beta": samples(*(sign * size for size in (NEAR_ZERO, _SMALL, Fraction(1, 2), 2) for sign in (1, -1))),
    "lead": samples(*_LEADS),
    "length": samples(*_EPISODES),
    "states": samples(2, 8, 32),
    "actions": samples(2, 16, 64),
    "horizon": samples(2, 8),
}
"""The domains of a claim about a `Case`."""
LONGER_RUNS = GROWING_RUNS | {"length": samples(*_EPISODES[:3], _EPISODES[4])}
"""For `longer` runs. A long last step tells a ratio that settles from one that grows, despite the noise."""
ROOT_RUNS = LONGER_RUNS | {"lead": samples(*_LEADS[1:])}
"""For a bound in sqrt(K). The widest lead's cost does not grow with K, and would hide what does."""
GROWING_RUNS_IN_WORDS = (
    "No constant is fixed: the claim is tested if its worst ratio has stopped growing in each variable. The "
    "best action pays least at once, and `lead` is how much likelier it is to reach the paying state. The "
    "leads halve as K quadruples, so each K meets its hardest gap. K is `length` times what a larger S, A or "
    "beta adds to the cost of learning. These and H are raised one at a time, at the least length unless the "
    "effort is deep. The mean of a few runs cannot see an event as rare as delta."
)
Sizes: TypeAlias = Callable[[simulation.Run], Mapping[int, Any]]
"""What a run is measured by: a size for each layer n, or for layer 0 alone if its bound has no layers."""


@cache
def hidden_choice(states: int, chances: tuple[Fraction, ...], horizon: int, is_averse: bool) -> Instance:
    """One choice, made in each even state in turn. After it, state 1 pays 1 a step and state 0 nothing.

    Action i reaches state 1 with `chances[i]`. The last is the best, and the rest pay a little more at once.
    The first step pays about 1 if `is_averse` and else about 0, where a bonus raises a value most.
    """
    lure = (chances[-1] - max(chances[:-1])) / 8
    rows: list[tuple] = []
    for action, chance in enumerate(chances):
        reward = (1 - lure) * is_averse + lure * (action < len(chances) - 1)
        for state in range(states):
            rows += [(state, action, 1, chance, reward, 0), (state, action, 0, 1 - chance, reward, 0)]
            rows.append((state, action, state, 1, int(state == 1)))
    starts = tuple((state, 1) for state in range(0, states, 2))
    return Instance("a hidden choice", build_mdp(rows, horizon=horizon), starts)


@dataclass(frozen=True, kw_only=True)
class Case:
    """One point of GROWING_RUNS."""

    beta: Fraction
    lead: Fraction
    length: int
    states: int
    actions: int
    horizon: int
    is_near_zero: bool = False
    """The claim is about beta near 0 alone, so that is where K grows."""
    has_wide_gap: bool = False
    """One more action is worse by a fixed margin, so that the gaps fall in several layers."""

    @classmethod
    def of(cls, *, beta: Number, lead: Number, **sizes: Any) -> "Case":
        wholes: dict[str, Any] = {name: int(size) for name, size in sizes.items()}
        return cls(beta=rational(beta), lead=rational(lead), **wholes)

    @cached_property
    def instance(self) -> Instance:
        # Small chances keep the noise of one run small beside the growth that is looked for.
        best = max(self.lead * 5 / 4, Fraction(self.has_wide_gap, 2))
        chances = (*[Fraction(0)] * self.has_wide_gap, *[best - self.lead] * (self.actions - 1), best)
        return hidden_choice(self.states, chances, self.horizon, self.beta < 0)

    @cached_property
    def episodes(self) -> int:
        """An action is tried until its bonus, which spans H steps, is under its gap, which spans H - 1."""
        bonus, gap = (expm1(abs(self.beta) * steps) / steps for steps in (self.horizon, self.horizon - 1))
        return round(self.length * self.states * self.actions / 4 * (bonus / gap) ** 2)

    @property
    def gap(self) -> Number:
        """Delta_min. Further states and actions only repeat the first ones, and would slow the solver."""
        return least_gap(replace(self, states=2, actions=2).instance.mdp, self.beta)

    @property
    def raised(self) -> int:
        """How many of beta, S, A and H are away from their plainest values."""
        is_moved = abs(self.beta) != (NEAR_ZERO if self.is_near_zero else _SMALL)
        return sum((is_moved, self.states > 2, self.actions > 2, self.horizon > 2))

    @property
    def is_wide(self) -> bool:
        """Whether the least length is enough to find the best action."""
        return self.lead >= _LEADS[1]

    @property
    def is_first(self) -> bool:
        """The one plainest case for each sign of beta."""
        return not self.raised and (self.lead, self.length) == (_LEADS[1], _EPISODES[0])

    def within(
        self,
        agent: str,
        bound: str | Bound,
        sizes: Sizes = lambda run: {0: run.regret},
        *,
        in_the_mean: bool = False,
        record: bool = False,
        longer: bool = False,
    ) -> Relation:
        """The mean sizes of a few runs are of the order of the bound. With `in_the_mean`, delta is 1/(HK).

        `longer` runs are for a ratio that settles late, or in which a small power of K must show.
        """
        if self.raised:
            afford(self.raised == 1 and self.length <= by_effort(2_000, 2_000, 32_000))
            afford(self.is_wide or by_effort(False, False, True))
            # A recording holds every estimate of every episode.
            afford(
                not record
                or self.episodes * self.horizon * self.states * self.actions <= by_effort(2, 2, 50) * 10**5
            )
        # A ratio that has not settled would pass for growing, so even quick effort pays for some longer runs.
        is_longest = longer and (self.is_wide or by_effort(False, True, True))
        afford(is_longest or self.length <= _EPISODES[by_effort(2, 3, 4) - record])
        afford(not record or self.is_wide or self.length <= by_effort(8_000, 8_000, 128_000))
        delta = Fraction(1, self.horizon * self.episodes) if in_the_mean else DELTA
        options: dict[str, Any] = {"beta": self.beta, "episodes": self.episodes, "delta": delta}

        runs = self._runs(is_recorded=record, longer=longer)

        def event(seed: int) -> Relation:
            totals: Counter[int] = Counter()
            for each in range(runs * seed, runs * (seed + 1)):
                run = (fresh_run if record else play)(
                    self.instance, agent, seed=each, record=record, **options
                )
                totals.update(sizes(run))
            limit = partial(
                printed_bound, bound, self.instance.mdp, beta=self.beta, episodes=self.episodes, gap=self.gap
            )
            return all_of(
                order_at_most(measured(total / runs), limit(layer=layer)) for layer, total in totals.items()
            )

        # At this lead an agent that explores too little is stuck in most runs, and the worse of two shows it.
        return with_probability(
            event, at_least=1, runs=2 if self.lead == _LEADS[1] and not (self.raised or record) else 1
        )

    def _runs(self, *, is_recorded: bool, longer: bool) -> int:
        """Runs are averaged where they set the worst ratio, since their noise could pass for growth."""
        if self.raised:
            return 1
        if is_recorded:
            return 1 if self.is_wide else 4
        if self.lead == _LEADS[0]:
            return 2 if self.length == _EPISODES[-1] else 6
        return 4 if longer and self.length == _EPISODES[2] else 1


def gap_sum(run: simulation.Run) -> dict[int, float]:
    return {0: run.cascaded_gap_sum}


def printed_bound(bound: str | Bound, mdp: MDP, *, beta: Number, **values: Number) -> Number:
    """The bound, or the one with this id, on this MDP at DELTA and with constant 1."""
    return (find_bound(bound) if isinstance(bound, str) else bound).at(
        beta=beta,
        horizon=mdp.horizon,
        states=len(mdp.states),
        actions=len(mdp.actions),
        delta=DELTA,
        **values,
    )


def least_gap(mdp: MDP, beta: Fraction) -> Number:
    """Delta_min, over free trajectories."""
    return _least_gap(mdp, beta, working_bits())


@lru_cache(maxsize=1024)
def _least_gap(mdp: MDP, beta: Fraction, bits: int) -> Number:
    return Ball(minimal_gap(mdp, beta).value)
