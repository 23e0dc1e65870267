"""The inputs that a search tries: the small cases, the ends, draws, neighbours and extreme scales."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import partial
from itertools import combinations, count, product, takewhile
from typing import Any, NamedTuple, Protocol

from rsverify.claims.definition import Claim, drawn_domains
from rsverify.claims.domains import Interval, is_strategy
from rsverify.mdp import MDP
from rsverify.mdp.families import LONG_HORIZONS, Choose

Inputs = Mapping[str, Any]


class Sampler(Protocol):
    """A domain that the search can move through without Hypothesis."""

    @property
    def small(self) -> Sequence[Any]:
        """Simple values, the simplest first."""

    @property
    def ends(self) -> Sequence[Any]:
        """Values at or near its edges that cost no more than a drawn one."""

    def far(self, sizes: Sequence[int]) -> Iterable[tuple[str, int, Any]]:
        """(towards, size, value) at extreme scales, by rising size; `towards` is "" off any trend."""

    def draw(self, choose: Choose) -> Any: ...

    def moved(self, value: Any, step: Fraction, choose: Choose) -> Any:
        """A value near this one; `step` is relative, and between -1 and 1."""

    def simpler(self, value: Any) -> Iterable[Any]: ...

    def __contains__(self, value: Any) -> bool: ...


class Rung(NamedTuple):
    """One case on the way to an extreme."""

    variables: tuple[str, ...]
    towards: str
    size: int
    inputs: Inputs


class Space:
    """A claim's inputs. Each method starts from `base`, and changes only the variables that it can steer."""

    def __init__(self, claim: Claim) -> None:
        self.claim = claim
        drawn = drawn_domains(claim)
        self.foreign = [name for name, domain in drawn.items() if not _has_sampler(domain)]
        """The variables that only Hypothesis can draw."""
        self._needs = {name: needs(domain) for name, domain in drawn.items() if needs(domain)}
        held = {other for name in self.foreign for other in self._needs.get(name, ())}
        held |= {other for name in held for other in self._needs.get(name, ())}
        self.steered = [name for name in drawn if name not in self.foreign and name not in held]

    def sampler(self, name: str, inputs: Inputs) -> Any:
        domain = self.claim.domains[name]
        if name in self._needs:
            return domain.sampler_for(**{other: inputs[other] for other in self._needs[name]})
        return domain.sampler

    def filled(self, base: Inputs, pick: Callable[[str, Sampler], Any]) -> Inputs:
        inputs = dict(base)
        for name in self.steered:
            inputs[name] = pick(name, self.sampler(name, inputs))
        return {name: inputs[name] for name in self.claim.domains}

    def changed(self, base: Inputs, name: str, value: Any) -> Inputs:
        inputs = {**base, name: value}
        for other in self.steered:
            if name in self._needs.get(other, ()):
                inputs[other] = self.sampler(other, inputs).nearest(inputs[other])
        return inputs

    def small(self, base: Inputs) -> Iterator[Inputs]:
        """Every combination of simple values, in order of the sum of their ranks."""
        first = self.filled(base, lambda _, sampler: sampler.small[0])
        lengths = [
            2 if name in self._needs else len(self.sampler(name, first).small) for name in self.steered
        ]
        for total in takewhile(lambda total: total <= sum(lengths) - len(lengths), count()):
            for ranks in _ranks(lengths, total):
                yield self._ranked(base, dict(zip(self.steered, ranks, strict=True)))

    def corners(self, base: Inputs, choose: Choose) -> Iterator[Inputs]:
        """Each variable in turn at each of its ends, and then several at once."""
        first = self.filled(base, lambda _, sampler: sampler.small[0])
        for name in self.steered:
            yield from (self.changed(first, name, end) for end in self.sampler(name, first).ends)
        while len(self.steered) > 1:
            yield self.filled(base, lambda _, sampler: choose(choose((sampler.ends, sampler.small[:4]))))

    def drawn(self, base: Inputs, choose: Choose) -> Inputs:
        return self.filled(base, lambda _, sampler: sampler.draw(choose))

    def rungs(self, plain: Inputs, tight: Inputs, sizes: Sequence[int]) -> list[Rung]:
        """Each variable on the way to each of its extremes, from a plain case and from a tight one."""
        rungs = []
        for name in self.steered:
            far = list(self.sampler(name, plain).far(sizes))
            is_model = any(isinstance(getattr(x, "mdp", x), MDP) for _, _, x in far)
            is_alike = all(plain[other] is tight[other] for other in plain if other != name)
            for base in [plain] if is_model or is_alike else [plain, tight]:
                rungs += [Rung((name,), way, size, self.changed(base, name, x)) for way, size, x in far]
            if is_model and any(other != name and other not in self._needs for other in self.steered):
                # The longest episodes with rare outcomes also meet the other sign of beta, and its extremes.
                longest = [case for case in far if case[1] == LONG_HORIZONS[-1]][1:3]
                for base in (self.filled(tight, partial(_unusual, rank)) for rank in range(3)):
                    rungs += [Rung((name,), "", size, self.changed(base, name, x)) for _, size, x in longest]
        rising = {name: "+inf" for name, interval in self._intervals.items() if interval.high is None}
        return rungs + (self._together(plain, rising, sizes) if len(rising) > 1 else [])

    def corner_rungs(self, base: Inputs, sizes: Sequence[int]) -> list[Rung]:
        """Two variables at once on the way to their extremes, as when H grows and beta H does not."""
        ways = {
            name: dict.fromkeys(way for way, _, _ in interval.far(sizes) if way)
            for name, interval in self._intervals.items()
        }
        corners = (
            dict(zip(pair, corner, strict=True))
            for pair in combinations(ways, 2)
            for corner in product(*(ways[name] for name in pair))
        )
        return [rung for corner in corners for rung in self._together(base, corner, sizes)]

    @property
    def _intervals(self) -> dict[str, Interval]:
        return {name: x for name in self.steered if isinstance(x := self.claim.domains[name], Interval)}

    def _together(self, base: Inputs, ways: Mapping[str, str], sizes: Sequence[int]) -> list[Rung]:
        ladders = {
            name: {size: x for way, size, x in self._intervals[name].far(sizes) if way == towards}
            for name, towards in ways.items()
        }
        towards = " and ".join(dict.fromkeys(ways.values()))
        return [
            Rung(tuple(ways), towards, size, {**base, **{name: x[size] for name, x in ladders.items()}})
            for size in sizes
            if all(size in ladder for ladder in ladders.values())
        ]

    def _ranked(self, base: Inputs, ranks: Mapping[str, int]) -> Inputs:
        return self.filled(base, lambda name, sampler: (small := sampler.small)[ranks[name] % len(small)])


def needs(domain: Any) -> tuple[str, ...]:
    """The earlier variables that a domain is a function of."""
    return tuple(inspect.signature(domain).parameters) if callable(domain) and not is_strategy(domain) else ()


def _unusual(rank: int, _: str, sampler: Sampler) -> Any:
    values = [*sampler.small[1:2], *sampler.ends]
    return values[rank % len(values)]


def _has_sampler(domain: Any) -> bool:
    return hasattr(domain, "sampler") or hasattr(domain, "sampler_for")


def _ranks(lengths: Sequence[int], total: int) -> Iterator[tuple[int, ...]]:
    if len(lengths) == 1:
        yield from [(total,)] if total < lengths[0] else []
        return
    for rank in range(min(total + 1, lengths[0])):
        yield from ((rank, *rest) for rest in _ranks(lengths[1:], total - rank))
