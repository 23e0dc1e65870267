"""Rigorous roots of f(x) = sum of c_i exp(-x d_i) on x > 0, for exact c_i and whole numbers d_i >= 0.

By Lindemann-Weierstrass f has no rational root but 0, so its sign at a rational point can always be found.
"""

import math
from collections.abc import Callable, Iterable
from fractions import Fraction
from itertools import accumulate, count, pairwise

from flint import arb, arb_poly, fmpq

from rsverify.arithmetic import precision
from rsverify.arithmetic.working_precision import working_bits
from rsverify.planning.certified.returns import to_fmpq

_TAYLOR_ORDER = 12
_EXPONENTIALS_KEPT = 200_000


class Workshop:
    """What the sums of one search share: a tolerance, a budget and remembered exponentials."""

    def __init__(self, tolerance: Fraction, bits: int, spend: Callable[[int], None]) -> None:
        self.tolerance, self.bits, self.spend = tolerance, bits, spend
        self._decays: dict[tuple[Fraction, Fraction, int], _Decays] = {}
        self._kept = 0

    def decays(self, low: Fraction, high: Fraction, distances: list[int]) -> list[arb]:
        """exp(-x d) for each d, enclosed for all x from `low` to `high`, at the precision in force."""
        self.spend(10 + len(distances) * (1 + working_bits() // 1000) ** 2)
        if self._kept > _EXPONENTIALS_KEPT:
            self._decays, self._kept = {}, 0
        key = low, high, working_bits()
        if key not in self._decays:
            self._decays[key] = _Decays(arb(to_fmpq(low)).union(arb(to_fmpq(high))))
        known = self._decays[key]
        before = len(known)
        result = list(map(known.__getitem__, distances))
        self._kept += len(known) - before
        self.spend(2 * (len(known) - before))
        return result


class _Decays(dict[int, arb]):
    def __init__(self, point: arb) -> None:
        self._point = point

    def __missing__(self, distance: int) -> arb:
        self[distance] = (self._point * -distance).exp()
        return self[distance]


class ExponentialSum:
    """A sum that is not zero everywhere, given in ascending order of d_i."""

    def __init__(self, distances: list[int], coefficients: list[fmpq], workshop: Workshop) -> None:
        self._distances, self._coefficients, self._workshop = distances, coefficients, workshop
        self._known: dict[Fraction, tuple[list[arb], arb, int]] = {}
        self._order_at_zero = 0

    def over(self, low: Fraction, high: Fraction) -> arb:
        """An enclosure of f from `low` to `high`. It is tight only when they are close."""
        return sum(self._terms(low, high), arb(0))

    def sign(self, x: Fraction) -> int:
        """The sign at `x`; at 0, the sign just above it."""
        return 1 if (self._at(x)[1] if x else self._leading_moment()) > 0 else -1

    def first_root(self, low: Fraction, high: Fraction) -> tuple[Fraction, Fraction] | None:
        """A narrow interval before which f has no root above `low`; None if there is none up to `high`.

        It holds a root unless f only comes very close to zero there.
        """
        if low == 0:
            if _sign_changes(accumulate(self._coefficients)) == 0:
                return None
            low = self._reach_of_leading_moment()
        pending = [(low, high)] if low < high else []
        while pending:
            left, right = pending.pop()
            if self._has_one_root_at_most(left, right):
                if self.sign(left) != self.sign(right):
                    return self._narrowed(left, right)
            elif right - left <= self._workshop.tolerance * left:
                return left, right
            else:
                middle = _middle(left, right)
                pending += [(middle, right), (left, middle)]
        return None

    def _terms(self, low: Fraction, high: Fraction) -> list[arb]:
        return list(map(arb.__mul__, self._workshop.decays(low, high, self._distances), self._coefficients))

    def _at(self, x: Fraction) -> tuple[list[arb], arb, int]:
        """The terms at `x`, their sum to at least 64 bits, and the precision that took."""
        bits = self._workshop.bits
        while x not in self._known:
            with precision(bits):
                terms = self._terms(x, x)
                total = sum(terms, arb(0))
            if total.rel_accuracy_bits() > 64:
                self._known[x] = terms, total, bits
            bits *= 2
        return self._known[x]

    def _leading_moment(self) -> fmpq:
        """The first derivative at 0 that is not zero."""
        terms = self._coefficients
        for order in count():
            self._workshop.spend(2 * len(terms))
            if moment := sum(terms):
                self._order_at_zero = order
                return moment
            terms = [term * -distance for term, distance in zip(terms, self._distances, strict=True)]
        raise AssertionError

    def _reach_of_leading_moment(self) -> Fraction:
        """A power of two up to which the leading Taylor term at 0 outweighs the remainder."""
        moment, order = abs(self._leading_moment()), self._order_at_zero + 1
        pairs = zip(self._coefficients, self._distances, strict=True)
        reach = moment * order / sum(abs(coefficient) * distance**order for coefficient, distance in pairs)
        return Fraction(2) ** (reach.p.bit_length() - reach.q.bit_length() - 1)

    def _has_one_root_at_most(self, low: Fraction, high: Fraction) -> bool:
        """Counted with multiplicity, so that a root shows as a change of sign."""
        terms, _, bits = self._at(low)
        with precision(bits):
            # Laguerre: f has no more roots above `low` than its partial sums there have changes of sign.
            if _sign_changes(accumulate(terms)) <= 1:
                return True
            return high <= 4 * low and self._is_monotone_or_clear(terms, high - low)

    def _is_monotone_or_clear(self, terms: list[arb], width: Fraction) -> bool:
        """Whether g or g' keeps its sign on [0, 1], for g(u) = f(low + u width) times an exponential."""
        order = _TAYLOR_ORDER + self._order_at_zero
        self._workshop.spend(order * len(terms))
        # Dividing by the heaviest term keeps the roots and takes out most of the variation.
        pivot = max(zip(map(arb.abs_upper, terms), self._distances, strict=True))[1]
        step = arb(to_fmpq(width))
        rates = [step * (pivot - distance) for distance in self._distances]
        taylor = []
        for power in range(order):
            taylor.append(sum(terms) / arb(math.factorial(power)))
            terms = list(map(arb.__mul__, terms, rates))
        reaches = (
            abs(term) * rate.exp() if rate > 0 else abs(term) for term, rate in zip(terms, rates, strict=True)
        )
        remainder = sum(reaches) / arb(math.factorial(order))
        polynomial = arb_poly(taylor)
        return _keeps_sign(polynomial, remainder) or _keeps_sign(polynomial.derivative(), order * remainder)

    def _narrowed(self, low: Fraction, high: Fraction) -> tuple[Fraction, Fraction]:
        """Abbott's quadratic interval refinement: trust the secant more each time it is right."""
        parts, sign = 4, self.sign(low)
        while high - low > self._workshop.tolerance * low:
            if high > 4 * low or parts < 4:
                probes, parts = [_middle(low, high)], 4
            else:
                parts = min(parts, 2 << int((high - low) / (self._workshop.tolerance * low)).bit_length())
                below, above = self._at(low)[1], self._at(high)[1]
                with precision(self._workshop.bits):
                    part = min(int((below / (below - above) * parts).mid().floor().fmpz()), parts - 1)
                probes = [low + (high - low) * Fraction(part + side, parts) for side in (0, 1)]
            for probe in probes:
                if low < probe < high:
                    low, high = (probe, high) if self.sign(probe) == sign else (low, probe)
            if len(probes) == 2:
                parts = parts**2 if [low, high] == probes else math.isqrt(parts)
        return low, high


def _keeps_sign(polynomial: arb_poly, remainder: arb) -> bool:
    """On [0, 1], with an error of up to `remainder`."""
    centred = polynomial(arb_poly([0.5, 0.5])).coeffs() or [arb(0)]
    return bool(abs(centred[0]) > sum(map(abs, centred[1:]), remainder))


def _sign_changes(values: Iterable[arb | fmpq]) -> float:
    """Infinite if a sign is unknown. Exact zeros are skipped."""
    signs = [1 if value > 0 else -1 if value < 0 else None for value in values if not value == 0]  # noqa: SIM201
    return math.inf if None in signs else sum(left != right for left, right in pairwise(signs))


def _middle(low: Fraction, high: Fraction) -> Fraction:
    """Geometric across orders of magnitude, and else arithmetic."""
    return low * 2 ** (int(high / low).bit_length() // 2) if high > 4 * low else (low + high) / 2
