"""The domain of all finite distributions."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from rsverify.arithmetic import Ball, Number, rational
from rsverify.claims.domains import Domain, Interval
from rsverify.claims.relations import Relation
from rsverify.claims.result import describe
from rsverify.errors import InputError

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy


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

    def strategy(self) -> "SearchStrategy":
        from hypothesis import strategies as st

        weights = st.sampled_from([1, 2, 3, 5, 10, 1000, 10**9])
        atoms = st.tuples(weights, *(interval.strategy() for interval in self.coordinates))
        return st.lists(atoms, min_size=1, max_size=4).map(_normalised)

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


def _normalised(atoms: list[tuple]) -> Distribution:
    total = sum(weight for weight, *_ in atoms)
    return Distribution(tuple((Fraction(weight, total), *point) for weight, *point in atoms))
