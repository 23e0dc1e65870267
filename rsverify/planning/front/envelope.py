"""Backward induction for a whole interval of beta on one side of 0 at once.

With rewards on a lattice, each reward is a whole number d >= 0 of lattice steps from the most heavily
weighted one, and E exp(beta R) is, up to a factor that all policies share, a polynomial in z = exp(-x) with
x = |beta| times the spacing. That polynomial is the return distribution. Each step and state gets the pieces
of the interval on which one distribution is optimal. Between them lie narrow pieces around the roots of the
differences, each with a bound on what its distribution may lose there.
"""

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from flint import arb, fmpq_mpoly, fmpq_mpoly_ctx

from rsverify.arithmetic import precision
from rsverify.errors import UndecidedError
from rsverify.mdp import MDP, Outcome
from rsverify.planning.certified.returns import to_fmpq
from rsverify.planning.front.exponential_sum import ExponentialSum, Workshop

MAX_WORK = 100_000_000
MAX_RETURNS = 200_000
_POLYNOMIALS = fmpq_mpoly_ctx.get(("z",))


class Piece(NamedTuple):
    low: Fraction
    high: Fraction
    distribution: fmpq_mpoly
    slack: arb | None
    """None if the distribution is optimal on the whole piece; else the most weight it may be off by."""


class _Option(NamedTuple):
    distribution: fmpq_mpoly
    slack: arb | None


class Envelope:
    """The optimal return distributions for beta from `sign * low` to `sign * high`, with 0 <= low < high."""

    def __init__(self, mdp: MDP, sign: int, low: Fraction, high: Fraction, tolerance: Fraction) -> None:
        self._mdp, self._sign, self._work = mdp, sign, 0
        self._anchor = mdp.reward_range[sign > 0]
        tables = mdp.distinct_tables
        offsets = {
            to.reward - self._anchor for table in tables for rows in table for row in rows for to in row
        }
        self._spacing = self._lattice_spacing(offsets)
        self._low, self._high = low * self._spacing, high * self._spacing
        reach = int(high * max(map(abs, offsets)) * mdp.horizon)
        bits = 128 + int(1 / tolerance).bit_length() + reach.bit_length()
        # At large beta the weights change by their own size over 1/reach, so enclosures must be narrower.
        self._workshop = Workshop(tolerance / (1 + reach), bits, self._spend)
        self._monomials: dict[tuple[Fraction, Fraction], tuple[int, fmpq_mpoly]] = {}

    def pieces(self, advance: Callable[[], None]) -> list[tuple[Fraction, Fraction, dict | None]]:
        """In ascending |beta|: each stretch, with its optimal distribution or None if that is not certain."""
        mdp = self._mdp
        reached = [{state for state, _ in mdp.start}]
        for table in mdp.tables:
            reached.append({to.next_state for state in reached[-1] for row in table[state] for to in row})
            self._spend(10 * len(reached[-1]))
        following = dict.fromkeys(reached[-1], [Piece(self._low, self._high, _POLYNOMIALS.constant(1), None)])  # noqa: RUF024
        steps = list(zip(mdp.tables[::-1], reached[-2::-1], strict=True))
        forecast = _Forecast((id(table), state) for table, states in steps for state in states)
        with precision(self._workshop.bits):
            for table, states in steps:
                later, following = following, {}
                for state in states:
                    before = self._work
                    following[state] = self._best([row for row in table[state] if row], later)
                    if self._work + forecast.after((id(table), state), self._work - before) > MAX_WORK:
                        raise UndecidedError(f"the search would pass its limit of {MAX_WORK:,} operations")
                advance()
            draw = [Outcome(probability, state, self._anchor) for state, probability in mdp.start]
            pieces = self._best([draw], following)
        return [
            (
                low / self._spacing,
                high / self._spacing,
                self._returns(distribution) if slack is None else None,
            )
            for low, high, distribution, slack in pieces
        ]

    def _lattice_spacing(self, offsets: set[Fraction]) -> Fraction:
        denominator = 1
        for offset in offsets:
            denominator = math.lcm(denominator, offset.denominator)
            self._spend(denominator.bit_length() // 10)
        return Fraction(math.gcd(*(offset.numerator for offset in offsets)) or 1, denominator)

    def _returns(self, distribution: fmpq_mpoly) -> dict:
        base, step = self._anchor * self._mdp.horizon, self._sign * self._spacing
        return {base - step * int(distance): chance for (distance,), chance in distribution.terms()}

    def _best(self, rows: list[Sequence[Outcome]], following: dict[int, list[Piece]]) -> list[Piece]:
        """One state's pieces, from its actions' outcomes and the next step's pieces."""
        starts = {
            to.next_state: [piece.low for piece in following[to.next_state]] for row in rows for to in row
        }
        cuts = sorted({self._high}.union(*starts.values()))
        contest = _Contest(self._sign, self._workshop)
        mixtures: dict[tuple[int, ...], fmpq_mpoly] = {}
        pieces: list[Piece] = []
        for low, high in pairwise(cuts):
            current = {state: following[state][bisect_right(lows, low) - 1] for state, lows in starts.items()}
            options = []
            for position, row in enumerate(rows):
                parts = [current[to.next_state] for to in row]
                self._spend(10 + 3 * len(row))
                key = (position, *(id(part.distribution) for part in parts))
                if key not in mixtures:
                    mixtures[key] = self._mixture(row, parts)
                options.append(_Option(mixtures[key], self._slack(row, parts, low, high)))
            for piece in contest.pieces(options, low, high):
                _extend(pieces, piece)
        return pieces

    def _monomial(self, outcome: Outcome) -> tuple[int, fmpq_mpoly]:
        key = outcome.probability, outcome.reward
        if key not in self._monomials:
            distance = int(abs(outcome.reward - self._anchor) / self._spacing)
            self._monomials[key] = (
                distance,
                _POLYNOMIALS.from_dict({(distance,): to_fmpq(outcome.probability)}),
            )
        return self._monomials[key]

    def _mixture(self, row: Sequence[Outcome], parts: list[Piece]) -> fmpq_mpoly:
        total = _POLYNOMIALS.constant(0)
        for outcome, part in zip(row, parts, strict=True):
            total += self._monomial(outcome)[1] * part.distribution
            self._spend(10 + len(total) * (1 + total.leading_coefficient().height_bits() // 500) // 4)
            if len(total) > MAX_RETURNS:
                raise UndecidedError(
                    f"a return takes more than the limit of {MAX_RETURNS:,} different values"
                )
        return total

    def _slack(self, row: Sequence[Outcome], parts: list[Piece], low: Fraction, high: Fraction) -> arb | None:
        loose = [
            (outcome, part.slack) for outcome, part in zip(row, parts, strict=True) if part.slack is not None
        ]
        if not loose:
            return None
        decays = self._workshop.decays(low, high, [self._monomial(outcome)[0] for outcome, _ in loose])
        pairs = zip(decays, loose, strict=True)
        return sum((decay * slack * to_fmpq(to.probability) for decay, (to, slack) in pairs), arb(0))

    def _spend(self, operations: int) -> None:
        self._work += operations
        if self._work > MAX_WORK:
            raise UndecidedError(f"the search passed its limit of {MAX_WORK:,} operations")


class _Forecast:
    """The work still to come, if each task costs what it last did. Earlier steps seldom cost less."""

    def __init__(self, tasks: Iterable[Hashable]) -> None:
        self._left, self._total = Counter(tasks), 0
        self._shares: dict[Hashable, int] = {}

    def after(self, task: Hashable, cost: int) -> int:
        self._left[task] -= 1
        share = self._left[task] * cost
        self._total += share - self._shares.get(task, 0)
        self._shares[task] = share
        return self._total


class _Contest:
    """Compares the distributions of one state's actions."""

    def __init__(self, sign: int, workshop: Workshop) -> None:
        self._sign, self._workshop = sign, workshop
        self._leads: dict[tuple[int, int], ExponentialSum | None] = {}
        self._holder = 0

    def pieces(self, options: list[_Option], low: Fraction, high: Fraction) -> Iterator[Piece]:
        if any(option.slack is not None for option in options):
            yield self._narrow_piece(options, low, high)
            return
        while low < high:
            for position, option in enumerate(options):
                if (lead := self._lead(option, options[self._holder])) and lead.sign(low) > 0:
                    self._holder = position
            best, doubt = options[self._holder], (high, high)
            for option in options:
                if low < doubt[0] and (lead := self._lead(option, best)):
                    doubt = lead.first_root(low, doubt[0]) or doubt
            if low < doubt[0]:
                yield Piece(low, doubt[0], best.distribution, None)
            if doubt[0] < doubt[1]:
                yield self._narrow_piece(options, *doubt)
            low = doubt[1]

    def _narrow_piece(self, options: list[_Option], low: Fraction, high: Fraction) -> Piece:
        """The action that was best just before, with a bound on what any action can gain over it."""
        best, gains = options[self._holder], []
        for option in options:
            lead = self._lead(option, best)
            gain = (lead.over(low, high) if lead else arb(0)) + (0 if option.slack is None else option.slack)
            if not gain <= 0:
                gains.append(gain.upper())
        return Piece(low, high, best.distribution, max(gains, default=None))

    def _lead(self, option: _Option, other: _Option) -> ExponentialSum | None:
        """A sum that is positive where `option` is the better; None if they are the same distribution."""
        key = id(option.distribution), id(other.distribution)
        if key not in self._leads:
            difference = (option.distribution - other.distribution) * self._sign
            self._workshop.spend(10 + 3 * len(difference))
            distances = [int(distance) for (distance,) in difference.monoms()][::-1]
            lead = ExponentialSum(distances, difference.coeffs()[::-1], self._workshop)
            self._leads[key] = lead if distances else None
        return self._leads[key]


def _extend(pieces: list[Piece], piece: Piece) -> None:
    """Append `piece`, joining it to the last if one distribution is optimal on both."""
    if (
        pieces
        and pieces[-1].slack is None
        and piece.slack is None
        and pieces[-1].distribution == piece.distribution
    ):
        pieces[-1] = pieces[-1]._replace(high=piece.high)
    else:
        pieces.append(piece)
