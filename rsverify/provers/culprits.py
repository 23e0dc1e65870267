"""Name the part of a statement that goes wrong at a witness."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import Any

from rsverify import arithmetic
from rsverify.errors import UndecidedError, UndefinedError
from rsverify.provers.certifying import Tables
from rsverify.provers.trials import point_of
from rsverify.terms import Term, compute, truth
from rsverify.terms.term import REALS


def culprit(statement: Term, values: Mapping[str, Fraction], tables: Tables) -> Term:
    """The real term that has no value there, or else the part of the conclusion that fails."""
    point, unclear = point_of(statement, values, tables), statement
    for goal in _conclusions(statement):
        try:
            if not truth(goal, point):
                return goal
        except UndefinedError:
            return next(_without_value(goal, point), goal)
        except UndecidedError:
            unclear = goal
    return unclear


def _conclusions(statement: Term) -> list[Term]:
    if statement.op == "implies":
        return _conclusions(statement.args[1])
    return (
        [x for part in statement.args for x in _conclusions(part)] if statement.op == "and" else [statement]
    )


def _without_value(term: Term, point: Mapping[str, Any]) -> Iterator[Term]:
    """The innermost come first."""
    if term.op in REALS:
        try:
            compute(term, point)
            return
        except UndecidedError:
            return
        except UndefinedError:
            pass
    for part in term.args[2 * term.binds :]:
        if isinstance(part, Term):
            yield from _without_value(part, point)
    if term.binds:
        low, high = (compute(end, point) for end in term.args[2:])
        for index in range(int(arithmetic.ceil(low)), int(arithmetic.floor(high)) + 1):
            yield from _without_value(term.args[1], {**point, term.args[0].args[0]: index})
    if term.op in REALS:
        yield term
