"""Judge one choice of coordinates for a statement: quickly in floats, or exactly."""

import math
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple

from rsverify.errors import LimitError, UndecidedError, UndefinedError
from rsverify.kernel.facts import RejectedError
from rsverify.kernel.forms import TooLargeError
from rsverify.kernel.witnesses import is_false_at
from rsverify.provers.certifying import Tables
from rsverify.provers.moves import Genes
from rsverify.provers.quick_values import Compiler, TooLongError
from rsverify.provers.recipes import Plan, conditions, names_in, recipe
from rsverify.provers.samples import Key, Sample, Setting
from rsverify.terms import Term, number, truth
from rsverify.terms.building import conjunction

Witness = tuple[dict[str, Fraction], Tables]
INFEASIBLE, HOPELESS = 2.0, 1e9
"""Above every relative slack, which lies between -1 and 1."""
FINEST = 1e-13
_TERMS_AT_A_POINT = 300_000
_NO_VALUE = (ValueError, ZeroDivisionError)
_UNCLEAR = (*_NO_VALUE, OverflowError, TooLongError, RecursionError)


class Trial(NamedTuple):
    plan: Plan
    gap: Callable[..., float]
    genes: Genes
    lengths: list[Key]
    """If there are any, a sequence follows one curve between its first term and the largest of these."""
    pinned: Mapping[Key, int] = {}

    def coordinate(self, key: Key, values: Mapping[Key, Any]) -> float:
        genes = self.genes
        if not self.lengths or len(key) == 1 or abs(key[1]) <= 1:
            return genes[key]
        name, index, length = key[0], abs(key[1]), max(2, *[values.get(size, 0) for size in self.lengths])
        if index == length:
            return genes[name, "last"]
        trend = genes[name, "power"] * math.log(index) + genes[name, "rate"] * min(index, 4 * index / length)
        return genes[name, "level"] + trend

    def changed(self, changes: Mapping[Key, float]) -> "Trial":
        return self._replace(genes=self.genes.changed(changes))


class _Rounded:
    def __init__(self, sample: Sample) -> None:
        self.sample = sample

    def __getitem__(self, key: Key) -> float:
        return float(
            self.sample[
                key[0], *(int(x) if x == int(x) else Fraction(x).limit_denominator() for x in key[1:])
            ]
        )


class Judge:
    """`spent` counts work, roughly in terms of a sum, and `last` is the latest point in floats."""

    def __init__(self, statement: Term, tick: Callable[[], None]) -> None:
        self.statement, self._tick = statement, tick
        hypotheses, conclusion = [], statement
        while (conclusion := conjunction([conclusion])).op == "implies":
            hypotheses.append(conclusion.args[0])
            conclusion = conclusion.args[1]
        self.known, self.names = list(conditions(conjunction(hypotheses))), names_in(statement)
        self.goals = (conclusion.args if conclusion.op == "and" else ()) or (conclusion,)
        ends = (end for part in statement.parts() if part.binds for end in part.args[2:])
        lengths = {name for end in ends for name in end.variables}
        self.sizes: list[Key] = [(name,) for name in self.names if name in lengths]
        self.floats, self._fractions = Compiler(tick, exact=False), Compiler(tick, exact=True)
        self._shortfall = self.floats.shortfall(conjunction(hypotheses))
        self._recipe = cache(lambda plan, compiler: recipe(plan, self.known, compiler))
        self._verdicts: dict[frozenset, bool] = {}
        self.spent = self._ticked = 0
        self.last: Any = {}

    def _sample(self, trial: Trial, compiler: Compiler, tolerance: Callable[[Key], float]) -> Sample:
        compiler.allowance = _TERMS_AT_A_POINT
        setting = Setting(trial.coordinate, trial.genes.reach, trial.pinned, tolerance)
        return Sample(self._recipe(trial.plan, compiler), compiler, setting)

    def estimate(self, trial: Trial, bar: float = math.inf) -> float:
        """Negative if the goal seems to fail or to have no value, and above 1 if a hypothesis fails.

        A slack above the bar is returned without a look at the hypotheses.
        """
        if self.spent > self._ticked + 1000:
            self._ticked = self.spent
            self._tick()
        self.last = {}
        try:
            self.last = self._sample(trial, self.floats, _unrounded)
            return self._estimate(trial, self.last, bar)
        except _UNCLEAR:
            return HOPELESS
        finally:
            self.spent += 20 + 8 * len(self.last) + _TERMS_AT_A_POINT - max(0, self.floats.allowance)

    def _estimate(self, trial: Trial, point: Any, bar: float) -> float:
        try:
            gap = trial.gap(point)
        except _NO_VALUE:
            gap = -1.0
        if gap <= bar and (shortfall := self._shortfall(point)):
            return INFEASIBLE + shortfall if shortfall < HOPELESS else HOPELESS
        return gap

    def is_small(self) -> bool:
        return len(self.last) < 100 and all(abs(self.last.get(key, 0)) < 60 for key in self.sizes)

    def score(self, trial: Trial, bar: float = math.inf) -> float:
        """The estimate, confirmed if it is negative, unless that is costly and the failure is plain."""
        estimate = self.estimate(trial, bar)
        if estimate >= 0 or (-1 < estimate < -1e-9 and not self.is_small()):
            return estimate
        if self.witness(trial, _unrounded) or self.witness(trial, lambda _: 0.03):
            return estimate
        self.spent += 5000
        return INFEASIBLE

    def witness(self, trial: Trial, tolerance: Callable[[Key], float]) -> Witness | None:
        """The point in rationals, if the statement is certainly false there or has no value."""
        self._tick()
        self._fractions.forget()
        try:
            sample = self._sample(trial, self._fractions, tolerance)
            # This reads, and so chooses, every value that matters.
            self.floats.allowance = _TERMS_AT_A_POINT
            if self._estimate(trial, _Rounded(sample), 0) >= 0:
                return None
            point = frozenset(sample.items())
            if point not in self._verdicts:
                self._verdicts[point] = self._fails(sample)
        except (*_UNCLEAR, LimitError):
            return None
        return self._written(sample) if self._verdicts[point] else None

    def _written(self, sample: Sample) -> Witness:
        values = {name: sample[name,] for name in sorted(self.statement.variables)}
        return values, {(key[0], key[1:]): sample[key] for key in sorted(sample) if len(key) > 1}

    def _fails(self, sample: Sample) -> bool:
        """Arb's answer. Where it cannot part two sides, the kernel's algebra may show that they are equal."""
        values, tables = self._written(sample)
        try:
            try:
                return not truth(self.statement, point_of(self.statement, values, tables))
            except UndecidedError:
                entries = {(f, tuple(map(number, at))): number(x) for (f, at), x in tables.items()}
                return is_false_at(self.statement, {name: number(x) for name, x in values.items()}, entries)
        except UndefinedError:
            return True
        except (RejectedError, TooLargeError):
            return False


def _unrounded(_: Key) -> float:
    return FINEST


def point_of(statement: Term, values: Mapping[str, Fraction], tables: Tables) -> dict[str, Any]:
    """A witness as `truth` and `compute` take it. A function is 0 outside its table."""

    def function(name: str) -> Callable[..., Fraction]:
        def read(*arguments: Any) -> Fraction:
            if any(x.exact is None for x in arguments):
                raise UndecidedError("a function is called at an irrational")
            return tables.get((name, tuple(x.exact for x in arguments)), Fraction(0))

        return read

    return {**values, **{x.args[0]: function(x.args[0]) for x in statement.parts() if x.op == "call"}}
