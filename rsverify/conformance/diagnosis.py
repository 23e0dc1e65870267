"""Find the one or two known differences under which the whole of a deviating run would conform."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, takewhile
from typing import TypeAlias

from rsverify.agents import Spec
from rsverify.conformance.checker import Move, check_moves
from rsverify.conformance.differences import Difference, declarations, faults, fittings, rounding
from rsverify.conformance.results import Deviation
from rsverify.conformance.rule import Rule
from rsverify.conformance.tuning import Tuning

Run: TypeAlias = tuple[Spec, Callable[[], Iterable[Move]]]
"""A run whose moves can be read again."""
Guess: TypeAlias = tuple[Difference, ...]

_MOST_EXPLANATIONS = 3
# There are about two thousand pairs. No new one is tried after this many steps.
_STEPS_FOR_PAIRS = 120_000
_STEPS_TO_SET_UP = 10
_FIT_ROUNDS = 30
_LARGEST_FIT = 1e4


def explain(
    rule: Rule, runs: Sequence[Run], *, tries_pairs: bool = True, is_trace: bool = False
) -> tuple[str, ...]:
    """The simplest guesses that hold."""
    search = _Search(rule, runs, is_trace=is_trace)
    declared, known = declarations(rule, is_trace=is_trace), faults(rule)
    for group in (
        filter(search.holds, zip(declared)),
        filter(search.holds, zip(known)),
        search.fitted(()),
        filter(search.holds, [(rounding(),)]),
        islice(search.pairs([*declared, *known, rounding()]), 1 if tries_pairs else 0),
    ):
        if found := tuple(map(_words, islice(group, _MOST_EXPLANATIONS))):
            return found
    return ()


def _words(differences: Guess) -> str:
    names = [each.words for each in differences if "variant" in each.changes]
    others = " and ".join(f"with {each.words}" for each in differences if "variant" not in each.changes)
    return " ".join(filter(None, ["matches", *names, others]))


class _Search:
    def __init__(self, rule: Rule, runs: Sequence[Run], *, is_trace: bool) -> None:
        self._rule, self._runs, self._is_trace = rule, list(runs), is_trace
        self._steps = self._unclipped_values = 0

    def holds(self, guess: Guess) -> bool:
        return self._deviation(guess) is None

    def pairs(self, known: Sequence[Difference]) -> Iterator[Guess]:
        limit = self._steps + _STEPS_FOR_PAIRS
        for position, first in enumerate(known):
            for second in known[position + 1 :]:
                if self._steps < limit and not first.excludes(second) and self.holds((first, second)):
                    yield first, second
        for first in takewhile(lambda _: self._steps < limit + _STEPS_FOR_PAIRS, known):
            yield from self.fitted((first,))

    def fitted(self, given: Guess) -> Iterator[Guess]:
        for fitting in fittings(is_trace=self._is_trace):
            if not any(each.excludes(fitting(1)) for each in given) and (size := self._size(given, fitting)):
                yield *given, fitting(size)
                return

    def _size(self, given: Guess, fitting: Callable[[float], Difference]) -> float | None:
        """Q rises with the bonus, so each wrong value says on which side the right size lies."""
        low, high, size, tried = 0.0, math.inf, 1.0, dict[tuple, tuple[float, float]]()
        for _ in range(_FIT_ROUNDS):
            found = self._deviation((*given, fitting(size)))
            if found is None:
                # Where nothing left the clip, every large size would do.
                return size if self._unclipped_values else None
            if found.kind != "value" or not found.episode or not 1 / _LARGEST_FIT < size < _LARGEST_FIT:
                return None
            assert found.got is not None
            assert found.expected is not None
            spec = self._runs[0][0]
            cap = spec.horizon - (found.step or 0)
            if all(-cap < value < cap - 1e-9 for value in (found.got, found.expected)):
                level = Tuning(self._changed(given), spec).level
                excess = level(found.got) - level(found.expected)
                place = spec, found.episode, found.step, found.state, found.action
                other, other_excess = tried.setdefault(place, (size, excess))
                if excess != other_excess:
                    # An unclipped exp(beta Q) is affine in the size, so two misses at one place give it.
                    exact = size + excess * (size - other) / (other_excess - excess)
                    roundings = dict.fromkeys(float(f"{exact:.{digits}g}") for digits in (3, 6, 9, 12, 15))
                    return next((x for x in roundings if x > 0 and self.holds((*given, fitting(x)))), None)
            low, high = (size, high) if found.got > found.expected else (low, size)
            size = _roundest(low, high)
        return None

    def _changed(self, guess: Guess) -> Rule:
        return replace(self._rule, **{name: value for each in guess for name, value in each.changes.items()})

    def _deviation(self, guess: Guess) -> Deviation | None:
        rule, self._unclipped_values = self._changed(guess), 0
        for position, (spec, moves) in enumerate(self._runs):
            try:
                check = check_moves("", rule, spec, moves())
            except (ValueError, ArithmeticError) as error:
                # A faulty rule can drive exp(beta Q) below zero.
                return Deviation(kind="exception", message=str(error))
            self._steps += _STEPS_TO_SET_UP + check.counts["steps"]
            self._unclipped_values += check.counts["unclipped_values"]
            if check.deviation:
                # The run that refutes one guess is likely to refute the next.
                self._runs.insert(0, self._runs.pop(position))
                return check.deviation
        return None


def _roundest(low: float, high: float) -> float:
    """The number of fewest digits near the middle, since constants are usually round."""
    if high == math.inf or low == 0:
        return float(f"{10 * low if low else high / 10:.1g}")
    middle = (low + high) / 2
    rounded = (float(f"{middle:.{digits}g}") for digits in range(1, 18))
    return next(size for size in rounded if abs(size - middle) <= 0.4 * (high - low))
