"""The domain of all finite distributions."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import combinations, islice, permutations
from typing import Any

from rsverify.arithmetic import Ball, Number, rational
from rsverify.claims.domains import Domain, Interval
from rsverify.claims.relations import Relation
from rsverify.claims.result import describe
from rsverify.errors import InputError
from rsverify.mdp.families import Choose

_WEIGHTS = (1, 2, 3, 5, 10, 1000, 10**9)


@dataclass(frozen=True)
class Distribution:
    """Finitely many atoms (probability, coordinate, ...), all rational."""

    atoms: tuple[tuple[Fraction, ...], ...]

    def expect(self, function: Callable[..., Number]) -> Number:
        """E[function(X, ...)], with one argument for each coordinate."""
        return sum(Ball(weight) * function(*map(Ball, point)) for weight, *point in self.atoms)

    def hint(self, lemma: Callable[..., Relation]) -> None:
        """Offer the prover a pointwise lemma to average. It is proved before it is used, or else ignored."""

    def __str__(self) -> str:
        atoms = (
            f"{', '.join(map(describe, point))} w.p. {describe(weight)}" for weight, *point in self.atoms
        )
        return f"{{{'; '.join(atoms)}}}"


@dataclass(frozen=True)
class Distributions(Domain):
    coordinates: tuple[Interval, ...]

    @cached_property
    def small(self) -> list[Distribution]:
        points = [tuple(x.small[rank % len(x.small)] for x in self.coordinates) for rank in range(4)]
        # With several coordinates, some pairs must also move against each other.
        points += [(*point[:1], *other[1:]) for point, other in permutations(points[:2])]
        points = list(dict.fromkeys(points))
        pairs = [_normalised([(1, *first), (1, *second)]) for first, second in combinations(points, 2)]
        return [*pairs[:1], *(_normalised([(1, *point)]) for point in points[:2]), *pairs[1:]]

    @cached_property
    def ends(self) -> list[Distribution]:
        low, high = ([pick(x.ends) for x in self.coordinates] for pick in (min, max))
        return [_normalised([(a, *low), (b, *high)]) for a, b in ((1, 1), (10**9, 1), (1, 10**9))]

    def far(self, sizes: Sequence[int]) -> Iterator[tuple[str, int, Distribution]]:
        first, second = ([x.small[rank % len(x.small)] for x in self.coordinates] for rank in (0, 1))
        for size in sizes:
            for common, rare in ((first, second), (second, first)):
                yield "rarer outcomes", size, _normalised([(size - 1, *common), (1, *rare)])
        for index, interval in enumerate(self.coordinates):
            for towards, size, x in interval.far(sizes):
                outlier = (*first[:index], x, *first[index + 1 :])
                yield (
                    towards and f"an outcome near {towards}",
                    size,
                    _normalised([(1, *first), (1, *outlier)]),
                )
                nearly_always = _normalised([(1, *first), (size - 1, *outlier)])
                yield towards and f"nearly every outcome near {towards}", size, nearly_always

    def draw(self, choose: Choose) -> Distribution:
        atoms = range(choose((1, 2, 2, 3, 3, 4)))
        return _normalised([(choose(_WEIGHTS), *(x.draw(choose) for x in self.coordinates)) for _ in atoms])

    def moved(self, law: Distribution, step: Fraction, choose: Choose) -> Distribution:
        atoms = [list(atom) for atom in law.atoms]
        atom, index = choose(atoms), choose(range(len(self.coordinates) + 1))
        if index:
            atom[index] = self.coordinates[index - 1].moved(atom[index], step, choose)
        else:
            atom[0] *= (1 + abs(step)) ** (1 if step > 0 else -1)
        return _normalised(atoms)

    def simpler(self, law: Distribution) -> Iterator[Distribution]:
        atoms = law.atoms
        if len(atoms) > 1:
            yield from (_normalised(atoms[:index] + atoms[index + 1 :]) for index in range(len(atoms)))
        if len({atom[0] for atom in atoms}) > 1:
            yield _normalised([(1, *point) for _, *point in atoms])
        for index, atom in enumerate(atoms):
            for place, interval in enumerate(self.coordinates, 1):
                for x in islice(interval.simpler(atom[place]), 3):
                    yield Distribution(
                        (*atoms[:index], (*atom[:place], x, *atom[place + 1 :]), *atoms[index + 1 :])
                    )

    @property
    def rounded(self) -> tuple[Fraction, ...]:
        return tuple(end for interval in self.coordinates for end in interval.rounded)

    def is_rounded(self, law: Distribution) -> bool:
        pairs = (pair for _, *point in law.atoms for pair in zip(self.coordinates, point, strict=True))
        return any(interval.is_rounded(x) for interval, x in pairs)

    def __contains__(self, value: Any) -> bool:
        return sum(rational(weight) for weight, *_ in value.atoms) == 1 and all(
            weight > 0 and all(x in interval for x, interval in zip(point, self.coordinates, strict=True))
            for weight, *point in value.atoms
        )

    def __str__(self) -> str:
        return f"any finite distribution {' x '.join(map(str, self.coordinates))}"


def distributions(*coordinates: Interval) -> Distributions:
    """Every finite joint distribution whose coordinates lie in these intervals."""
    if not coordinates or not all(isinstance(interval, Interval) for interval in coordinates):
        raise InputError("pass one interval for each coordinate, as in distributions(reals(at_least=0))")
    return Distributions(coordinates)


def _normalised(atoms: Sequence[Sequence[Any]]) -> Distribution:
    total = sum(weight for weight, *_ in atoms)
    return Distribution(tuple((Fraction(weight, total), *point) for weight, *point in atoms))
