"""The domain of all sequences with values in an interval, and the symbol that stands for any of them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from itertools import islice, permutations
from typing import Any

from rsverify.arithmetic import Ball, Number, floor
from rsverify.arithmetic.ball import as_ball, is_whole
from rsverify.claims.domains import Domain, Interval
from rsverify.claims.result import describe
from rsverify.claims.stand_ins import membership
from rsverify.claims.symbols import Symbolic, refuse
from rsverify.claims.tracing import Event, Trace
from rsverify.errors import InputError, UndefinedError
from rsverify.mdp.families import Choose
from rsverify.provers.certifying import Tables
from rsverify.terms import Term

_MOST_SHOWN = 12


@dataclass(frozen=True, eq=False)
class Periodic:
    """A sequence that repeats `cycle` both ways from the index 1, apart from the entries `given`."""

    cycle: tuple[Fraction, ...]
    given: Mapping[int, Fraction] = field(default_factory=dict)

    def __call__(self, index: Number) -> Ball:
        place = as_ball(index)
        if not is_whole(place) and floor(place) != place:
            raise UndefinedError(f"a sequence has no entry {place}")
        at = int(place)
        return Ball(self.given.get(at, self.cycle[(at - 1) % len(self.cycle)]))

    @property
    def values(self) -> tuple[Fraction, ...]:
        return (*self.cycle, *self.given.values())

    def __str__(self) -> str:
        listed = ", ".join(map(describe, self.cycle))
        rest = f"always {listed}" if len(self.cycle) == 1 else f"{listed} from 1 on, repeated"
        entries = [f"{describe(x)} at {i}" for i, x in islice(sorted(self.given.items()), _MOST_SHOWN)]
        entries += ["..."] * (len(self.given) > _MOST_SHOWN)
        return f"({', '.join(entries)}; otherwise {rest})" if entries else f"({rest})"


@dataclass(frozen=True)
class Sequences(Domain):
    interval: Interval

    @cached_property
    def small(self) -> list[Periodic]:
        values = self.interval.small[:3]
        return [*(Periodic((x,)) for x in values), *map(Periodic, permutations(values, 2))]

    @cached_property
    def ends(self) -> list[Periodic]:
        low, high = min(self.interval.ends), max(self.interval.ends)
        spikes = (Periodic((u,), {1: v}) for u, v in ((low, high), (high, low)))
        return [*map(Periodic, ((low,), (high,), (low, high), (high, low))), *spikes]

    def far(self, sizes: Sequence[int]) -> Iterator[tuple[str, int, Periodic]]:
        for towards, size, x in self.interval.far(sizes):
            yield towards and f"entries near {towards}", size, Periodic((x,))

    def draw(self, choose: Choose) -> Periodic:
        return Periodic(tuple(self.interval.draw(choose) for _ in range(choose((1, 2, 2, 3, 5, 8)))))

    def moved(self, value: Periodic, step: Fraction, choose: Choose) -> Periodic:
        place = choose(range(len(value.cycle)))
        return _changed(value, place, self.interval.moved(value.cycle[place], step, choose))

    def simpler(self, value: Periodic) -> Iterator[Periodic]:
        yield from [Periodic(value.cycle)] * bool(value.given)
        yield from (replace(value, cycle=value.cycle[:size]) for size in range(1, len(value.cycle)))
        for place, entry in enumerate(value.cycle):
            yield from (_changed(value, place, x) for x in islice(self.interval.simpler(entry), 3))

    @property
    def rounded(self) -> tuple[Fraction, ...]:
        return self.interval.rounded

    def is_rounded(self, value: Periodic) -> bool:
        return any(map(self.interval.is_rounded, value.values))

    def __contains__(self, value: Any) -> bool:
        return isinstance(value, Periodic) and all(x in self.interval for x in value.values)

    def __str__(self) -> str:
        return f"any sequence {self.interval}"


def sequences(interval: Interval) -> Sequences:
    """Every sequence with its entries in the interval. `a(i)` is the entry at any whole number i."""
    if not isinstance(interval, Interval):
        raise InputError("pass the interval of the entries, as in sequences(reals(at_least=0))")
    return Sequences(interval)


def _changed(value: Periodic, place: int, entry: Fraction) -> Periodic:
    return replace(value, cycle=(*value.cycle[:place], entry, *value.cycle[place + 1 :]))


class AnySequence:
    """Only the entries that are read are said to lie in the interval, so a witness is a finite table."""

    def __init__(self, trace: Trace, name: str, domain: Sequences) -> None:
        self._trace, self._name, self._interval = trace, name, domain.interval

    def __call__(self, index: Any) -> Symbolic:
        trace = self._trace
        entry = Term("call", self._name, place := trace.term(index))
        if not trace.is_whole(place):
            trace.events.append(Event("asserts", Term("whole", place)))
        trace.events += [Event("knows", bound) for bound in membership(entry, self._interval)]
        return Symbolic(entry)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        refuse(f"it reads the .{name} of a sequence")

    def interpret(self, value: Periodic, values: dict[str, Any]) -> None:
        values[self._name] = value

    def witnessed(self, _: Mapping[str, Fraction], tables: Tables) -> Periodic:
        """Off the table it is the simplest number: 0 if that is allowed, as in the kernel."""
        usual = self._interval.small[0]
        own = ((place[0], x) for (name, place), x in tables.items() if name == self._name)
        return Periodic((usual,), {int(i): x for i, x in own if i.denominator == 1 and x != usual})
