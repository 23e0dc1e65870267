"""The cases that one side of an attack may try. Each parameter of a case moves along a ladder."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

from rsverify.adversary.families import FAMILIES, Case, is_well_formed

SIZES_OF_BETA = tuple(
    map(Fraction, ("1/2048", "1/512", "1/128", "1/32", "1/8", "1/4", "1/2", "1", "2", "4", "8", "15", "30"))
)
_RARE = tuple(Fraction(1, odds) for odds in (10**6, 10**5, 30_000, 10**4, 3000, 1000, 300, 100, 30, 10, 4))
_LADDERS: dict[str, Sequence[Any]] = {
    "episodes": (1, 4, 15, 60, *(250 * 4**power for power in range(10))),
    "horizon": (2, 3, 4, 8, 16, 32, 64, 128),
    "states": (2, 3, 4, 8, 16, 32),
    "actions": (1, 2, 4, 8, 16, 32),
    "chance": (*_RARE, Fraction(1, 2), *(1 - chance for chance in reversed(_RARE))),
    "gap": tuple(Fraction(1, 2**power) for power in range(12, -1, -1)),
}
# The fewest episodes in which regret is measured: log K is 0 at K = 1.
_FEWEST_FOR_REGRET = 15


def steps_of(case: Case) -> int:
    """The cost of a run, in steps of the smallest MDP."""
    return case.episodes * case.horizon * (1 + case.states * case.actions // 16)


@dataclass(frozen=True, kw_only=True)
class Space:
    betas: tuple[Fraction, ...]
    """Of one sign, and growing in size."""
    max_exponent: Fraction
    longest: int
    """The most that a run may cost."""
    for_regret: bool

    @cached_property
    def ladders(self) -> dict[str, Sequence[Any]]:
        ladders = {**_LADDERS, "beta": self.betas}
        if self.for_regret:
            ladders["actions"] = (*ladders["actions"][1:], 64)
            ladders["episodes"] = [count for count in ladders["episodes"] if count >= _FEWEST_FOR_REGRET]
        return ladders

    def allows(self, case: Case) -> bool:
        is_in_range = abs(case.beta) * case.horizon <= self.max_exponent
        return is_well_formed(case) and is_in_range and steps_of(case) <= self.longest

    def nearest(self, name: str, value: Any) -> Any:
        """The rung with the nearest size, on a logarithmic scale."""
        if len(self.ladders[name]) == 1:
            return self.ladders[name][0]
        return min(self.ladders[name], key=lambda rung: max(abs(rung / value), abs(value / rung)))

    def fitted(self, case: Case) -> Case | None:
        """`case` on the ladders, with the lower beta and the fewer episodes that the limits ask for."""
        sizes = {name: self.nearest(name, getattr(case, name) or 1) for name in ("beta", "episodes")}
        betas = [
            beta
            for beta in self.betas
            if abs(beta) <= abs(sizes["beta"]) and abs(beta) * case.horizon <= self.max_exponent
        ]
        counts = [count for count in self.ladders["episodes"] if count <= sizes["episodes"]]
        options = (replace(case, beta=beta, episodes=count) for beta in betas[-1:] for count in counts[::-1])
        return next(filter(self.allows, options), None)

    def drawn(self, generator: random.Random) -> Case:
        """Any case. Small ones are likelier, and the run is long enough for its rare outcome if it can be."""

        def pick(options: Sequence[Any], bias: float = 1) -> Any:
            return options[int(generator.random() ** bias * len(options))]

        while True:
            family, chance = pick([*FAMILIES, "random"]), pick(self.ladders["chance"])
            longest, rarity = self.longest // pick((1, 4, 16, 64)), 1 / min(chance, 1 - chance)
            if rarity > max(longest / 8, 10):
                continue
            case = replace(self, longest=longest).fitted(
                Case(
                    family=family,
                    beta=pick(self.betas),
                    episodes=int(max(rarity * pick((2, 8, 32)), pick(self.ladders["episodes"], 2))),
                    horizon=pick(self.ladders["horizon"], 2),
                    states=3 if family == "gamble" else pick(self.ladders["states"], 4),
                    actions=pick(self.ladders["actions"], 4),
                    chance=chance,
                    gap=pick(self.ladders["gap"][::-1], 2),
                    draw=pick(range(10**9 if family == "random" else 2)),
                )
            )
            if case is not None:
                return case

    def neighbours(self, case: Case) -> list[Case]:
        """One rung away in one parameter."""
        moved = [replace(case, draw=case.draw ^ 1)] if case.actions > 1 else []
        for name in self._parameters(case):
            ladder, place = self.ladders[name], self.ladders[name].index(getattr(case, name))
            moved += [
                replace(case, **{name: ladder[to]}) for to in (place - 1, place + 1) if 0 <= to < len(ladder)
            ]
        return list(filter(self.allows, moved))

    def simplifications(self, case: Case, name: str) -> Iterator[Case]:
        """The cases that are plainer in one parameter, the plainest first."""
        if name == "family":
            plainer = list(FAMILIES)[: list(FAMILIES).index(case.family)]
            options = [replace(case, family=family, draw=0) for family in plainer]
        elif name in self._parameters(case):
            ladder = self.ladders[name]
            plainest = {"chance": Fraction(1, 2), "gap": Fraction(1, 2), "beta": self.nearest("beta", 1)}
            begin, end = ladder.index(plainest.get(name, ladder[0])), ladder.index(getattr(case, name))
            options = [
                replace(case, **{name: ladder[at]}) for at in range(begin, end, 1 if begin < end else -1)
            ]
        else:
            options = []
        return filter(self.allows, options)

    def _parameters(self, case: Case) -> list[str]:
        has_gap = case.actions > 1 and case.family != "random"
        return [name for name in self.ladders if name != "gap" or has_gap]
