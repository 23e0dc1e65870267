"""Bracket the least constant for which a statement holds, between one that is refuted and one proved.

Each end is a fact that the kernel has checked. That no smaller constant serves follows where a larger one
only makes the statement easier, as it does in front of a bound that is not negative.
"""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import partial
from itertools import count

from rsverify.arithmetic import Ball, rational
from rsverify.claims.acceptance import accepted
from rsverify.claims.result import Bracket, Result, Verdict
from rsverify.errors import InputError, RsverifyError
from rsverify.provers.certifying import witness_certificate
from rsverify.provers.decision import Decision, decide
from rsverify.terms import Term, number, text, truth
from rsverify.terms.building import substituted

_LARGEST = 10**30
_MOST_TRIES = 40
_SHARE = 5
"""One constant may take this part of the time."""


@dataclass
class Bracketing:
    """A search for the least value of the variable `name`, which is more than `above` if that is given."""

    general: Term
    name: str
    above: Fraction | None = None
    refuted_at: Fraction | None = None
    proved_at: Fraction | None = None
    decisions: dict[Fraction, Decision] = field(default_factory=dict)

    @property
    def ends(self) -> Bracket:
        return Bracket(refuted_at=self.refuted_at, proved_at=self.proved_at)

    @property
    def statement(self) -> Term:
        return self.at(self._reported)

    @property
    def decision(self) -> Decision:
        return self.decisions[self._reported]

    @property
    def _reported(self) -> Fraction:
        return next(x for x in (self.proved_at, self.refuted_at, *self.decisions) if x is not None)

    def at(self, constant: Fraction) -> Term:
        return substituted(self.general, {self.name: number(constant)})

    def noted(self, result: Result) -> Result:
        """The result on `statement`, as one on the constant. To refute some constants refutes nothing."""
        summary = self.ends.described(self.name) or result.evidence.summary
        evidence = replace(result.evidence, summary=summary, read_as=text(self.statement))
        if self.proved_at is None:
            evidence = replace(evidence, method="none")
            result = replace(result, verdict=Verdict.UNDECIDED, counterexample=None)
        return replace(result, evidence=evidence, constant=self.ends)

    def narrow(self, attempt: Callable[[Term, float], Decision], seconds: float) -> None:
        """`attempt` decides a statement within some seconds."""
        deadline = time.process_time() + seconds
        for constant in self._candidates():
            left = max(deadline - time.process_time(), 0)
            decision = self.decisions[constant] = attempt(self.at(constant), min(left, seconds / _SHARE))
            if accepted(decision.certificate, self.at(constant), "proved"):
                self.proved_at = constant
            elif accepted(decision.certificate, self.at(constant), "refuted"):
                self.refuted_at = constant
                self._stretch(constant, min(deadline, time.process_time() + seconds / _SHARE))
            if time.process_time() > deadline:
                return

    def _candidates(self) -> Iterator[Fraction]:
        """By turns, what would close the bracket at once, a round number, and what would halve a gap."""
        for turn in range(_MOST_TRIES):
            low, high = self.above if self.refuted_at is None else self.refuted_at, self.proved_at
            if Bracket(refuted_at=low, proved_at=high).is_tight:
                return
            unsettled = sorted(x for x in self.decisions if _is_inside(x, low, high))
            gaps = [(unsettled[-1], high), (low, unsettled[0])] if unsettled else [(low, high)]
            inner = [x for gap in gaps if (x := _inside(*gap)) is not None]
            floor = gaps[0][0]
            # A constant that is only approached is often round, and those just below it are hard to refute.
            share = (Bracket.WIDTH * Fraction(99, 100) * (not unsettled), Fraction(1, 4), 0)[turn % 3]
            if floor and _is_inside(reach := floor + abs(floor) * share, *gaps[0]):
                yield _roundest(floor, reach)
            elif inner:
                yield inner[turn % len(inner)]
            else:
                return

    def _stretch(self, low: Fraction, deadline: float) -> None:
        """A witness often refutes larger constants too. Arb finds how far, and the kernel checks the last."""
        decision, high = self.decisions[low], self.proved_at
        point, tables = decision.point or {}, decision.tables or {}

        def entry(name: str, *arguments: Ball) -> Fraction:
            return tables.get((name, tuple(map(rational, arguments))), Fraction(0))

        names = (part.args[0] for part in self.general.parts() if part.op == "call")
        values = {**point, **{name: partial(entry, name) for name in names}}
        while time.process_time() < deadline and (constant := _inside(low, high, 50)) is not None:
            try:
                fails = not truth(self.at(constant), values)
            except RsverifyError:
                fails = False
            low, high = (constant, high) if fails else (low, constant)
        certificate = witness_certificate(self.at(low), point, tables)
        if low != self.refuted_at and accepted(certificate, self.at(low), "refuted"):
            self.refuted_at, self.decisions[low] = low, replace(decision, certificate=certificate)


def bracket(
    statement: Term,
    name: str,
    *,
    seconds: float = 8.0,
    seed: int = 0,
    decide: Callable[..., Decision] = decide,
) -> Bracketing:
    """The least value of the variable `name` to 1 part in 1,000, or as near as `seconds` allow."""
    if name not in statement.variables:
        variables = ", ".join(sorted(statement.variables)) or "none"
        raise InputError(f"the statement has no variable {name!r} to make least; it has {variables}")
    found = Bracketing(statement, name)
    found.narrow(lambda term, allowed: decide(term, seconds=allowed, seed=seed), seconds)
    return found


def rounded_down(ratio: Fraction) -> Fraction:
    """A short decimal that is just less than a positive ratio."""
    return _roundest(ratio * (1 - Bracket.WIDTH / 50), ratio * (1 - Bracket.WIDTH / 10**6))


def _is_inside(x: Fraction, low: Fraction | None, high: Fraction | None) -> bool:
    return (low is None or low < x) and (high is None or x < high)


def _inside(low: Fraction | None, high: Fraction | None, finer: int = 2) -> Fraction | None:
    """A round number that parts a gap, unless that is `finer` times as narrow as a bracket need be."""
    if low is None:
        if high is None:
            return Fraction(1)
        mirrored = _inside(-high, None)
        return None if mirrored is None else -mirrored
    if high is None:
        beyond = Fraction(0) if low < 0 else _roundest(low, max(2 * low, low * low / 4, Fraction(1)))
        return beyond if beyond <= _LARGEST else None
    if Bracket(refuted_at=low, proved_at=low + (high - low) * finer).is_tight:
        return None
    if low < 0 < high:
        return Fraction(0)
    if low < 0:
        return -(_inside(-high, -low, 2 * finer) or -(low + high) / 2)
    if high > 16 * low:
        middle = Fraction(math.sqrt(low * high)) if low else min(high / 8, high * high)
        return _roundest(middle / 2, middle)
    return _roundest(low + (high - low) / 3, high - (high - low) / 3)


def _roundest(low: Fraction, high: Fraction) -> Fraction:
    """The largest of the shortest decimals that are above `low` and at most `high`."""
    units = (Fraction(10) ** power for power in count(len(str(math.ceil(abs(high)))), -1))
    return next(x for unit in units if (x := high // unit * unit) > low)
