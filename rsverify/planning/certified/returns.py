"""Random returns held exactly, for the questions that no ball can answer.

For rational beta other than 0, the numbers exp(beta r) of distinct rational r are linearly independent over
the rationals (Lindemann-Weierstrass). So two returns have the same entropic value exactly when they have the
same distribution, and a value is rational exactly when its return is certain.

Distributions can be exponentially large, so a return is a hash-consed tree, and is only unfolded as far as
a question needs.
"""

import heapq
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

from flint import arb, fmpq

from rsverify.arithmetic import Ball, precision
from rsverify.arithmetic.working_precision import working_bits
from rsverify.errors import UndecidedError
from rsverify.planning import bellman

Amount: TypeAlias = int | Fraction


def amount(value: Fraction) -> Amount:
    """Whole numbers as int, which adds and hashes ten times faster."""
    return value.numerator if value.denominator == 1 else value


def to_fmpq(value: Amount) -> fmpq:
    return fmpq(*value.as_integer_ratio())


def reward_factor(reward: Amount, beta: Fraction) -> arb:
    """exp(beta reward), with the relative accuracy in force however large the exponent is."""
    exact_reward, exact_beta = to_fmpq(reward), to_fmpq(beta)
    lost = (exact_reward * exact_beta).floor().bit_length()
    # Changing the precision costs more than the exponential, and guard bits cover a small loss.
    with precision(working_bits() + lost) if lost > 4 else nullcontext():
        return Ball(bellman.to_exponential(Ball(exact_reward), Ball(exact_beta))).arb


def exact_cost(probability: fmpq, reward: Amount) -> int:
    """The rough cost of one multiply-add on such numbers, in units of the cheapest."""
    words = probability.height_bits() // 500
    return (1 if isinstance(reward, int) else 4) + words + words**2 // 20


@dataclass(frozen=True, eq=False, repr=False, slots=True)
class Shape:
    """A random return whose least value is 0. Equal trees are one object."""

    branches: "tuple[tuple[Return, fmpq], ...]"
    depth: int


class Return(NamedTuple):
    least: Amount
    shape: Shape


CERTAIN = Shape((), 0)
Combination: TypeAlias = Iterable[tuple[Return, Any]]
"""Returns with rational coefficients: a mixture, or a difference of mixtures."""


class _Head(NamedTuple):
    """E exp(beta X), split into the returns that weigh most, kept exactly, and a ball around the rest."""

    chances: dict[Amount, fmpq]
    rest: arb


class Returns:
    """Builds returns and answers questions about them, within a budget of operations."""

    def __init__(self, beta: Fraction, budget: int) -> None:
        self._beta, self._budget, self._spent = beta, budget, 0
        self._shapes: dict[frozenset, Shape] = {}
        self._means: dict[Shape, fmpq] = {CERTAIN: fmpq(0)}
        self._heads: dict[Shape, _Head] = {}
        self._head_effort: tuple[int, int] | None = None
        self._factors: dict[Amount, arb] = {}

    def mixture(self, branches: Iterable[tuple[Return, Fraction]]) -> Return:
        merged: dict[Return, Fraction] = {}
        for branch, probability in branches:
            merged[branch] = merged[branch] + probability if branch in merged else probability
        if len(merged) == 1:
            return next(iter(merged))
        least = min(branch.least for branch in merged)
        moved = [(Return(branch.least - least, branch.shape), chance) for branch, chance in merged.items()]
        key = frozenset((branch, chance.as_integer_ratio()) for branch, chance in moved)
        if key not in self._shapes:
            depth = 1 + max(branch.shape.depth for branch in merged)
            self._shapes[key] = Shape(tuple((branch, to_fmpq(chance)) for branch, chance in moved), depth)
        return Return(least, self._shapes[key])

    def cancels(self, combination: Combination, limit: int) -> bool:
        """Whether unfolding at most `limit` branches shows that `combination` is the zero measure."""
        terms: dict[Return, Any] = defaultdict(int)
        for term, coefficient in combination:
            terms[term] += coefficient
        while terms := defaultdict(int, {term: factor for term, factor in terms.items() if factor}):
            depth = max(term.shape.depth for term in terms)
            deepest = [term for term in terms if term.shape.depth == depth]
            limit -= len(terms) + sum(len(term.shape.branches) for term in deepest)
            if depth == 0 or limit < 0:
                return False
            for term in deepest:
                coefficient = terms.pop(term)
                for (least, shape), probability in term.shape.branches:
                    terms[Return(term.least + least, shape)] += coefficient * probability
        return True

    def mean(self, combination: Combination) -> fmpq:
        total = fmpq(0)
        for (least, shape), coefficient in combination:
            mean = _fold(shape, self._means, self.mean)
            self._spend(exact_cost(mean, least))
            total += coefficient * (to_fmpq(least) + mean)
        return total

    def weight(self, combination: Combination, *, terms: int, bits: int) -> arb:
        """The combination of E exp(beta X), in which the `terms` heaviest returns of each X cancel exactly.

        That resolves differences like exp(-1e9), which are out of reach of any precision.
        """
        if self._head_effort != (terms, bits):
            self._head_effort, self._factors = (terms, bits), {}
            self._heads = {CERTAIN: _Head({0: fmpq(1)}, arb(0))}
        return self._head(combination, terms, keep=0).rest

    def _head(self, combination: Combination, terms: int, *, keep: int) -> _Head:
        chances: dict[Amount, fmpq] = defaultdict(fmpq)
        rest = arb(0)
        for (least, shape), coefficient in combination:
            head = _fold(shape, self._heads, lambda branches: self._head(branches, terms, keep=terms))
            self._spend(len(head.chances) * exact_cost(next(iter(head.chances.values())), least))
            for total, probability in head.chances.items():
                chances[least + total] += coefficient * probability
            rest += head.rest * self._factor(least) * coefficient
        heaviest = (heapq.nlargest if self._beta > 0 else heapq.nsmallest)(keep, chances)
        kept = {total: chances.pop(total) for total in heaviest}
        return _Head(kept, sum((self._factor(total) * chance for total, chance in chances.items()), rest))

    def _factor(self, total: Amount) -> arb:
        if total not in self._factors:
            self._factors[total] = reward_factor(total, self._beta)
            self._spend(1 + self._factors[total].bits() ** 2 // 1_000_000)
        return self._factors[total]

    def _spend(self, operations: int) -> None:
        self._spent += operations
        self.check_budget()

    def check_budget(self) -> None:
        if self._spent > self._budget:
            raise UndecidedError(
                f"two returns are equal or extremely close, and {self._budget:,} exact operations did not "
                "tell which. Use a shorter horizon, or the uncertified float engine (solve --engine float)"
            )


def _fold(root: Shape, known: dict[Shape, Any], combine: Callable[[Combination], Any]) -> Any:
    """`combine` of the branches of `root`, bottom up and without recursion, since horizons are long."""
    pending = [root]
    while root not in known:
        shape = pending[-1]
        missing = [branch.shape for branch, _ in shape.branches if branch.shape not in known]
        if missing:
            pending += missing
        elif pending.pop() not in known:
            known[shape] = combine(shape.branches)
    return known[root]
