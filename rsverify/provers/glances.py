"""Quick guesses at whether a comparison holds. Whoever acts on one must have it proved."""

from collections.abc import Sequence

from rsverify.arithmetic import precision
from rsverify.arithmetic.functions import symbolically
from rsverify.kernel.facts import Fact, equation
from rsverify.kernel.forms import Form, is_zero, variable
from rsverify.kernel.rules import BITS
from rsverify.kernel.series import Expansion
from rsverify.kernel.statements import Reader
from rsverify.provers.goals import attempt, outermost
from rsverify.provers.points import Point
from rsverify.provers.regions import Region, region
from rsverify.terms import Term

_HOLDS = {"le": (0, 1), "lt": (1,), "eq": (0,), "ne": (-1, 1)}
"""The signs of right - left at which each comparison holds."""


def plain_truth(known: Sequence[Term], comparison: Term) -> bool | None:
    with precision(BITS), symbolically(None):
        room = attempt(_room, comparison)
        return None if room is None else _truth(comparison, _signs(_region(known), room))


def eventual_truth(known: Sequence[Term], large: Term | None, comparison: Term) -> bool | None:
    """For all large values of a variable."""
    assert large is not None
    with precision(BITS), symbolically(None):
        if (room := attempt(_room, comparison)) is None:
            return None
        if is_zero(room):
            return _truth(comparison, {0})
        for order in (2, 4, 7):
            series = attempt(Expansion(variable(large.args[0]), order).of, room)
            if series is not None and series.terms:
                signs = _signs(
                    _region([x for x in known if not large.variables <= x.variables]), series.leading[1]
                )
                return None if 0 in signs else _truth(comparison, signs)
    return None


def _reader(term: Term) -> Reader:
    return Reader({name: variable(name).form for name in term.variables})


def _room(comparison: Term) -> Form:
    left, right = map(_reader(comparison).form, comparison.args)
    return right - left


def _region(known: Sequence[Term]) -> Region:
    comparisons = (item for item in known if item.op in (*_HOLDS, "whole"))
    facts = (fact for item in comparisons for fact in attempt(_reader(item).facts, item) or ())
    return region(fact for fact in facts if not outermost(fact.form))


def _signs(where: Region, form: Form) -> set[int]:
    """The signs that are not plainly ruled out."""
    if not form.variables:
        with precision(1024):
            sides = {side for side in (1, -1) if Point().meets(Fact(form * side, True))}
        return sides or ({0} if is_zero(form) else {-1, 0, 1})
    cases = {1: [Fact(form, True)], -1: [Fact(-form, True)], 0: equation(form)}
    return {sign for sign, facts in cases.items() if not where.given(*facts).is_plainly_empty}


def _truth(comparison: Term, signs: set[int]) -> bool | None:
    holds = {sign in _HOLDS[comparison.op] for sign in signs}
    return holds.pop() if len(holds) == 1 else None
