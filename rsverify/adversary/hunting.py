"""Search for a case on which runs fail too often, then shrink it and confirm it on fresh seeds.

Small cases and the ends of each range come first. Then random cases alternate with climbing from the tightest
so far. No result of a confirmation steers the search, so its seeds are fresh for every case that it tests.
"""

import random
from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import product
from typing import Any

from rsverify.adversary.arena import Arena
from rsverify.adversary.binomial import LEVEL, SUSPICIOUS, upper_tail
from rsverify.adversary.families import Case
from rsverify.adversary.results import Counterexample
from rsverify.adversary.space import Space
from rsverify.adversary.trials import Trial

_BATCH = 8
_PILOT_RUNS = 12
_LOOKS = tuple(12 * 2**power for power in range(8))
_ATTEMPTS, _SIDES = 4, 3
_LEVEL_OF_A_LOOK = LEVEL / (len(_LOOKS) * _ATTEMPTS * _SIDES)
_SHRUNK = ("family", "horizon", "states", "actions", "beta", "chance", "gap", "episodes")


def _opening_for_optimism(stretch: float) -> Iterator[dict[str, Any]]:
    """`stretch` is c squared, by which the visits needed to leave the clip grow."""
    scales = ((2, "1/2"), (2, 8), (8, "1/8"), (8, 4), (64, "1/2"))
    for (horizon, beta), chance in product(scales, ("1/2", "1/10", "9/10", "1/100", "99/100")):
        episodes = 2000 * stretch / horizon
        yield {"family": "lottery", "horizon": horizon, "beta": beta, "chance": chance, "episodes": episodes}
    for beta in ("1/8", 8):
        yield {"family": "lottery", "beta": beta, "episodes": 16_000 * stretch}
    for family, states in (("lottery", 2), ("gamble", 3), ("river", 3), ("chain", 3)):
        yield {
            "family": family,
            "horizon": 3,
            "states": states,
            "actions": 2,
            "beta": "1/2",
            "episodes": 1000 * stretch,
        }
    for odds, beta in product((10, 100, 1000, 10_000), ("1/2", "1/8")):
        slip = 1 / Fraction(odds * stretch)
        yield {"family": "chain", "horizon": 3, "beta": beta, "chance": slip, "episodes": 6 / slip}


def _opening_for_regret(stretch: float) -> Iterator[dict[str, Any]]:
    families = (("lottery", 2, 2), ("gamble", 3, 2), ("river", 3, 4), ("lottery", 2, 16))
    for episodes, (family, states, horizon), gap in product((250, 16_000), families, (1, "1/4", "1/16")):
        shape = {"family": family, "states": states, "horizon": horizon, "actions": 2}
        yield shape | {"beta": "1/8", "gap": gap, "episodes": episodes * stretch}
    for chance in ("1/100", "99/100"):
        yield {
            "family": "lottery",
            "actions": 2,
            "beta": 4,
            "chance": chance,
            "gap": 1,
            "episodes": 16_000 * stretch,
        }


@dataclass
class Hunt:
    arena: Arena
    space: Space
    is_opened: bool = False
    """Whether the small cases and the ends were all played."""
    doubt: Counterexample | None = None
    """Too many failures to pass over, and too few to refute."""
    _attempts: list[float] = field(default_factory=list)
    _climbed: set[Case] = field(default_factory=set)

    @property
    def _delta(self) -> Fraction:
        return self.arena.agent.delta

    def run(self, budget: int) -> Counterexample | None:
        arena, opening, generator = self.arena, self._opening(), random.Random(self.arena.seed)
        for begin in range(0, len(opening), _BATCH):
            if found := self.follow_up(arena.sample(opening[begin : begin + _BATCH])):
                return found
            if arena.is_late:
                return None
        self.is_opened = True
        while arena.spent < budget and not arena.is_late:
            before = arena.spent
            drawn = [self.space.drawn(generator) for _ in range(2 * _BATCH)]
            if found := self.follow_up(arena.sample(drawn)) or self.follow_up(self._climb(generator)):
                return found
            # Cases that a bound does not cover cost nothing, and the search must still end.
            arena.spent = max(arena.spent, before + budget // 1000 + 1)
        return None

    def _opening(self) -> list[Case]:
        stretch, cases = max(1.0, float(self.arena.agent.bonus_constant) ** 2), []
        for given in (_opening_for_regret if self.space.for_regret else _opening_for_optimism)(stretch):
            exact: dict[str, Any] = {
                name: Fraction(given.get(name, "1/2")) for name in ("beta", "gap", "chance")
            }
            exact["chance"] = self.space.nearest("chance", exact["chance"])
            cases.append(self.space.fitted(Case(**given | exact)))
        return [case for case in cases if case is not None]

    def _climb(self, generator: random.Random) -> list[Case]:
        records = self.arena.records
        starts = [case for case in records if case not in self._climbed]
        if not starts:
            return []
        start = min(starts, key=lambda case: (-records[case].share, records[case].slack))
        self._climbed.add(start)
        fresh = [case for case in self.space.neighbours(start) if case not in records]
        return self.arena.sample(sorted(fresh, key=lambda _: generator.random())[:_BATCH])

    def _share(self, case: Case, needed: float = 0.0) -> float:
        """The share of a pilot's runs that fail. A pilot that is falling far short of `needed` ends early."""
        for runs in (_PILOT_RUNS // 4, _PILOT_RUNS // 2, _PILOT_RUNS):
            if not self.arena.sample([case], runs) or self.arena.records[case].share < needed / 2:
                return 0.0
        return self.arena.records[case].share

    def follow_up(self, played: list[Case]) -> Counterexample | None:
        suspects = sorted((case for case in played if self.arena.records[case].failures), key=self.arena.cost)
        shares: dict[Case, float] = {}
        for case in suspects[:3]:
            shares[case] = self._share(case)
            if shares[case] >= self._plain_share:
                break
        if max(shares.values(), default=0) <= self._delta or len(self._attempts) == _ATTEMPTS:
            return None
        case = self._worsened(max(shares, key=shares.__getitem__))
        share = self.arena.records[case].share
        # After an attempt, only a case that looks worse is worth another.
        if self._attempts and share <= max(self._attempts) and share < self._plain_share:
            return None
        self._attempts.append(share)
        return self._confirmed(self._shrunk(case) if share >= self._clear_share else case)

    @property
    def _plain_share(self) -> float:
        """A share of failures that few runs can tell from delta."""
        return float(self._delta + (1 - self._delta) * Fraction(2, 3))

    @property
    def _clear_share(self) -> float:
        """A share that can spare what shrinking loses by favouring lucky pilots."""
        return float(self._delta + (1 - self._delta) * Fraction(2, 5))

    def _worsened(self, case: Case) -> Case:
        limit = self.arena.spent + self.arena.budget // 2
        while (share := self.arena.records[case].share) < self._plain_share:
            for other in sorted(self.space.neighbours(case), key=self.arena.cost):
                if self.arena.spent > limit or self.arena.is_late:
                    return case
                if self._share(other, share) > share:
                    case = other
                    break
            else:
                break
        return case

    def _shrunk(self, case: Case) -> Case:
        needed = min(self.arena.records[case].share, self._plain_share)
        limit = self.arena.spent + max(self.arena.budget // 2, 40 * self.arena.cost(case))
        for name in _SHRUNK * 2:
            for other in self.space.simplifications(case, name):
                if self.arena.spent > limit or self.arena.is_late:
                    return case
                if self._share(other, needed) >= needed:
                    case = other
                    break
        return case

    def _confirmed(self, case: Case) -> Counterexample | None:
        arena, trials = self.arena, list[Trial]()
        for runs in _LOOKS:
            trials += arena.trials((case, seed) for seed in range(len(trials), runs))
            failed = {seed: trial for seed, trial in enumerate(trials) if arena.fails(case, trial)}
            tail = upper_tail(len(failed), runs, self._delta)
            is_hopeless = runs > _LOOKS[0] and len(failed) <= self._delta * runs
            is_dear = runs >= _LOOKS[3] and (runs * arena.cost(case) > 2 * arena.budget or arena.is_late)
            if tail <= _LEVEL_OF_A_LOOK or is_hopeless or is_dear:
                break
        if tail > SUSPICIOUS:
            return None
        found = Counterexample(
            case=case,
            delta=self._delta,
            bonus_constant=arena.agent.bonus_constant,
            runs=runs,
            tail=tail,
            failed=failed,
            bound=arena.bound.at(case) if arena.bound else None,
        )
        self.doubt = found
        return found if tail <= _LEVEL_OF_A_LOOK else None
