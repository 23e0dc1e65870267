"""Solve facts for a variable, and list what must hold for a form to be continuous or smooth in it."""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from rsverify.claims.provers.algebra import ZERO, Atom, Form, TooLargeError, absolute, exp, log, term
from rsverify.claims.provers.goals import Prover
from rsverify.claims.provers.regions import Fact, Region
from rsverify.errors import UndefinedError


class Bound(NamedTuple):
    """x is at least `value` if `side` is 1, and at most `value` if it is -1."""

    side: int
    value: Form
    strict: bool

    def on(self, x: Atom) -> Fact:
        return Fact((x.form - self.value) * self.side, self.strict)


def isolate(prover: Prover, fact: Fact, x: Atom, region: Region, depth: int) -> Bound | None:
    """A bound on x that follows from `fact` in the region, and is defined wherever the fact is."""
    try:
        return _isolate(prover, fact, x, region, depth)
    except (UndefinedError, TooLargeError):
        return None


def _isolate(prover: Prover, fact: Fact, x: Atom, region: Region, depth: int) -> Bound | None:
    def is_positive(form: Form, strict: bool = True) -> bool:
        return prover.prove(Fact(form, strict), region, depth) is not None

    groups = fact.form.grouped(lambda part: x in part.variables)
    rest = groups.pop((), ZERO)
    if len(groups) == 2 and not rest:
        divisor = term(next(iter(groups)))
        return (
            _isolate(prover, fact._replace(form=fact.form / divisor), x, region, depth)
            if is_positive(divisor)
            else None
        )
    if len(groups) != 1:
        return None
    ((monomial, slope),) = groups.items()
    side = prover.sign(slope, region, depth, strict=True)
    if not side:
        return None
    level, (part, n) = -rest / slope, monomial[0]
    if monomial == ((x, 1),):
        return Bound(side, level, fact.strict)
    inner = part.argument if part.kind == "base" else part.form
    if all(factor.kind == "exp" for factor, _ in monomial) and is_positive(level):
        difference = log(term(monomial)) - log(level)
    elif len(monomial) > 1:
        return None
    elif part.kind == "log" and n == 1:
        difference = part.argument - exp(level)
    elif n != 1 and is_positive(inner, False) and is_positive(level, n < 0):
        difference = (inner - level ** (1 / Fraction(n))) * (1 if n > 0 else -1)
    else:
        return None
    return _isolate(prover, Fact(difference * side, fact.strict), x, region, depth)


def conditions(form: Form, x: Atom | None, *, smooth: bool) -> Iterator[Fact]:
    """What makes the atoms that vary with x (all, for None) defined and continuous, or else smooth."""
    seen = dict.fromkeys(factor for monomial, _ in form.ordered for factor in monomial)
    for part, n in seen:
        if x is not None and x not in part.variables:
            continue
        if part.kind in ("sign", "floor", "power", "abs"):
            yield Fact(ZERO, True)
        for argument in part.arguments:
            yield from conditions(argument, x, smooth=smooth)
        if part.kind == "log":
            yield Fact(part.argument, True)
        value = part.argument if part.kind == "base" else part.form
        if part.is_positive or (isinstance(n, int) and n > 0):
            continue
        yield Fact(absolute(value), True) if isinstance(n, int) else Fact(value, smooth or n < 0)
