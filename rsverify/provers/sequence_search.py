"""Look for counterexamples to statements with sums, products, sequences and distributions.

Each round draws a recipe that meets the hypotheses by construction, and climbs on the slack in floats. What
seems to fail is built again in rationals, checked with Arb, and made small and simple.
"""

import itertools
import math
import random
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cache
from typing import Any

from rsverify.errors import LimitError, UndecidedError, UndefinedError
from rsverify.kernel.facts import RejectedError
from rsverify.kernel.forms import TooLargeError
from rsverify.kernel.witnesses import is_false_at
from rsverify.provers.certifying import Tables
from rsverify.provers.goals import OutOfTimeError
from rsverify.provers.moves import Genes, drawn, moved
from rsverify.provers.quick_values import Compiler, TooLongError
from rsverify.provers.recipes import Plan, Unknown, conditions, drawn_plan, names_in, recipe
from rsverify.provers.samples import Key, Sample, Setting
from rsverify.terms import Term, number, truth
from rsverify.terms.building import conjunction

Witness = tuple[dict[str, Fraction], Tables]
MAX_SIZE = 50_000
_INFEASIBLE, _HOPELESS = 2.0, 1e9
"""Above every relative slack, which lies between -1 and 1."""
_TERMS_AT_A_POINT = 400_000
_TERMS_IN_A_ROUND = 150_000
_SIZES = (0, 1, 1, 2, None, 1, 3, 1, 2, None, 5, 1, 9, None)
"""How far above its least value each size lies, round by round. None is a round of long sequences."""
_REACHES = (2, 4, 7, 3, 12)
_TOLERANCES = (0.5, 0.2, 0.03, 3e-3, 1e-4, 1e-6, 1e-9, 1e-13)
_NO_VALUE = (ValueError, ZeroDivisionError)
_UNCLEAR = (OverflowError, TooLongError, RecursionError)


def candidates(statement: Term, tick: Callable[[], None], seed: int = 0) -> Iterator[Witness | None]:
    """One item for each short round: None, or a point at which the statement is false or has no value.

    At the latter the kernel's `is_false_at` raises UndefinedError. The rounds go on until `tick` raises,
    unless the statement cannot be evaluated.
    """
    if any(part.op in ("all", "tends", "eventually") for part in statement.parts()):
        return
    with suppress(LimitError):
        search = _Search(statement, tick)
        for index in itertools.count():
            # Every other round is the same for all seeds.
            yield search.round(index, random.Random(f"{index} {seed * (index % 2)}"))


@dataclass(frozen=True)
class _Trial:
    plan: Plan
    goal: Term
    genes: Genes
    reach: float
    is_long: bool
    """Whether a sequence follows one curve past its first terms, in place of a coordinate for each term."""
    pinned: dict[Key, int] = field(default_factory=dict)

    def coordinate(self, key: Key) -> float:
        if (place := self.genes.get(key)) is not None:
            return place
        if self.is_long and len(key) > 1:
            level, power = (self.genes[key[0], trait] for trait in ("level", "power"))
            if abs(key[1]) > 1:
                return level + math.tanh(power) * 2 * math.log(abs(key[1]))
        return self.genes[key]


class _Search:
    def __init__(self, statement: Term, tick: Callable[[], None]) -> None:
        self.statement, self.tick = statement, tick
        hypotheses, conclusion = [], statement
        while (conclusion := conjunction([conclusion])).op == "implies":
            hypotheses.append(conclusion.args[0])
            conclusion = conclusion.args[1]
        self.goals = (conclusion.args if conclusion.op == "and" else ()) or (conclusion,)
        self.known, self.names = list(conditions(conjunction(hypotheses))), names_in(statement)
        ends = (end for part in statement.parts() if part.binds for end in part.args[2:])
        lengths = {name for end in ends for name in end.variables}
        self.sizes = [(name,) for name in self.names if name in lengths]
        self.floats, self.fractions = Compiler(tick, exact=False), Compiler(tick, exact=True)
        self.shortfall = self.floats.shortfall(conjunction(hypotheses))
        self.gaps = {goal: self.floats.gap(goal) for goal in self.goals}
        self.recipe: Callable[[Plan, Compiler], dict[str, Unknown]] = cache(
            lambda plan, compiler: recipe(plan, self.known, compiler)
        )
        self.spent = 0
        self.last: dict[Key, Any] = {}

    def round(self, index: int, generator: random.Random) -> Witness | None:
        self.floats.forget()
        self.spent, size = 0, _SIZES[index % len(_SIZES)]
        goal, reach = generator.choice(self.goals), _REACHES[index % len(_REACHES)]

        def start() -> _Trial:
            genes = drawn(generator, reach)
            for key in self.sizes:
                extra = generator.choice((size, size, generator.randint(0, size))) if size is not None else 12
                genes[key] = math.log(extra) if extra else -math.inf
            return _Trial(drawn_plan(self.names, self.known, generator), goal, genes, reach, size is None)

        starts = [(self.score(trial), trial) for trial in (start() for _ in range(24))]
        score, trial = min(starts, key=lambda pair: pair[0])
        if score >= 0:
            score, trial = self.climbed(trial, generator, 60 if size in (0, None) else min(600, 150 * index))
        if score >= 0 and size is None and self.sizes:
            score, trial = self.lengthened(trial, generator)
        if score >= 0:
            return None
        return self.finished(trial, generator)

    def estimate(self, trial: _Trial) -> float:
        """Negative if the goal seems to fail or to have no value, and above 1 if a hypothesis fails."""
        self.tick()
        self.floats.allowance = _TERMS_AT_A_POINT
        setting = Setting(trial.coordinate, trial.reach, trial.pinned)
        try:
            self.last = sample = Sample(self.recipe(trial.plan, self.floats), self.floats, setting)
            if shortfall := self.shortfall(sample):
                return _INFEASIBLE + shortfall if shortfall < _HOPELESS else _HOPELESS
            try:
                return self.gaps[trial.goal](sample)
            except _NO_VALUE:
                return -1.0
        except (*_NO_VALUE, *_UNCLEAR):
            return _HOPELESS
        finally:
            self.spent += 10 + _TERMS_AT_A_POINT - max(0, self.floats.allowance)

    def score(self, trial: _Trial) -> float:
        """The estimate, which is negative only if Arb agrees."""
        estimate = self.estimate(trial)
        if estimate >= 0 or any(self.witness(trial, lambda _, x=x: x) for x in (1e-13, 0.03)):  # type: ignore[misc]
            return estimate
        self.spent += _TERMS_IN_A_ROUND // 30
        return _INFEASIBLE

    def climbed(self, trial: _Trial, generator: random.Random, steps: int) -> tuple[float, _Trial]:
        score, before, limit = self.score(trial), None, self.spent + _TERMS_IN_A_ROUND
        for step in range(steps):
            if score < 0 or self.spent > limit or (score >= 1 and step > steps // 3):
                break
            genes = moved(trial.genes, before, self.sizes, generator)
            other = replace(trial, genes=genes)
            if (found := self.score(other)) <= score:
                before = (before or trial.genes) if found < score else None
                score, trial = found, other
            else:
                before = None
        return score, trial

    def lengthened(self, trial: _Trial, generator: random.Random) -> tuple[float, _Trial]:
        """Let one size grow, or all, while the other coordinates follow as far as time allows."""
        growing = generator.choice([self.sizes, [generator.choice(self.sizes)]])
        score, length, limit = 1.0, 1.0, self.spent + _TERMS_IN_A_ROUND
        while length < MAX_SIZE and score >= 0 and self.spent < limit:
            length = min(MAX_SIZE, max(length + 1, length * generator.uniform(1.3, 2.2)))
            genes = trial.genes.changed(dict.fromkeys(growing, math.log(length)))
            score, trial = self.climbed(replace(trial, genes=genes), generator, min(25, int(1000 / length)))
            if score >= _INFEASIBLE and length > 50:
                break
        return score, trial

    def witness(self, trial: _Trial, tolerance: Callable[[Key], float]) -> Witness | None:
        self.tick()
        self.fractions.allowance = _TERMS_AT_A_POINT
        self.fractions.forget()
        setting = Setting(trial.coordinate, trial.reach, trial.pinned, tolerance)
        try:
            sample = Sample(self.recipe(trial.plan, self.fractions), self.fractions, setting)
            values = {name: sample[name,] for name in sorted(self.statement.variables)}
            readers = {name[:-2]: _reader(sample, name[:-2]) for name in self.names if name.endswith("()")}
            is_clear = True
            try:
                if truth(self.statement, values | readers):
                    return None
            except UndecidedError:
                is_clear = False
                self.fractions.shortfall(self.statement)(sample)
            except UndefinedError:
                pass
        except (*_NO_VALUE, *_UNCLEAR, LimitError):
            return None
        found = values, {(key[0], key[1:]): sample[key] for key in sorted(sample) if len(key) > 1}
        return found if is_clear or self.is_accepted(found) else None

    def is_accepted(self, witness: Witness) -> bool:
        values = {name: number(value) for name, value in witness[0].items()}
        tables = {(f, tuple(map(number, at))): number(value) for (f, at), value in witness[1].items()}
        try:
            return is_false_at(self.statement, values, tables)
        except UndefinedError:
            return True
        except (RejectedError, TooLargeError, LimitError):
            return False

    def finished(self, trial: _Trial, generator: random.Random) -> Witness | None:
        """If time runs out, the best witness so far will do."""
        found = []
        with suppress(OutOfTimeError):
            for better in self.improvements(trial, generator):
                found.append(better)
        return found[-1] if found else None

    def improvements(self, trial: _Trial, generator: random.Random) -> Iterator[Witness]:
        self.estimate(trial)
        if all(abs(self.last[key]) < 60 for key in self.sizes):
            yield from filter(None, [self.witness(trial, lambda _: _TOLERANCES[-1])])
        shorter = trial
        for key in self.sizes * min(2, len(self.sizes)):
            shorter = self.shortened(shorter, key, generator)
        for start in (shorter, trial):
            if (yield from self.simplified(start)):
                return

    def shortened(self, trial: _Trial, key: Key, generator: random.Random) -> _Trial:
        """The least value of a size that is found to fail: by halving, and then by counting up."""

        def at(size: int, steps: int) -> _Trial | None:
            other = replace(trial, pinned=trial.pinned | {key: size})
            for _ in range(steps):
                if (score := self.estimate(other)) < 0 or score == _HOPELESS:
                    break
                nearby = replace(other, genes=moved(other.genes, None, self.sizes, generator))
                other = nearby if self.estimate(nearby) <= score else other
            return other if self.estimate(other) < 0 and (size > 100 or self.score(other) < 0) else None

        self.estimate(trial)
        high = math.ceil(self.last[key])
        least = low = min(0, high)
        while low < high:
            middle = (low + high) // 2
            if other := at(middle, min(100, 1000 // (abs(middle) + 1))):
                trial, high = other, middle
            else:
                low = middle + 1
        limit = self.spent + 2 * _TERMS_IN_A_ROUND
        for size in itertools.takewhile(lambda _: self.spent < limit, range(least, high)):
            if other := at(size, 0):
                return other
        return trial

    def simplified(self, trial: _Trial) -> Any:
        """Put values at the ends or the middles of their ranges, and round them, while the failure lasts."""
        self.estimate(trial)
        is_small = len(self.last) < 60 and all(abs(self.last[key]) < 60 for key in self.sizes)
        keys = [key for key in trial.genes if key not in self.sizes]
        for key in keys[:60]:
            for place in (0.0, -math.inf, math.inf) if math.isfinite(trial.genes[key]) else ():
                other = replace(trial, genes=trial.genes.changed({key: place}))
                if is_small and self.estimate(other) < 0 and self.witness(other, lambda _: _TOLERANCES[-1]):
                    trial = other
                    break
        for common in _TOLERANCES:
            tolerances: dict[Key, float] = {}
            if best := self.witness(trial, lambda _, x=common: x):  # type: ignore[misc]
                yield best
                break
        else:
            return False
        for key, rough in itertools.product(keys if is_small else (), _TOLERANCES):
            if key not in tolerances and rough > common:
                tried = tolerances | {key: rough}
                if best := self.witness(trial, lambda key, x=tried: x.get(key, common)):  # type: ignore[misc]
                    tolerances = tried
                    yield best
        return True


def _reader(sample: Sample, name: str) -> Callable[..., Fraction]:
    def read(*arguments: Any) -> Fraction:
        if any(x.exact is None for x in arguments):
            raise LimitError("a function is called at an irrational")
        return sample[name, *(Fraction(x.exact) for x in arguments)]

    return read
