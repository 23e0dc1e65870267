"""Limits and series from sympy, returned only if certified evaluation near the point agrees with them."""

import random
from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import pairwise
from typing import Any

import sympy

from rsverify.arithmetic import Ball, precision
from rsverify.claims.provers.statements import assumed, truth_at, unsupported_part, value_at
from rsverify.claims.provers.timing import within
from rsverify.errors import UndecidedError, UndefinedError

_DISTANCES = (Fraction(1, 10**10), Fraction(1, 10**40), Fraction(1, 10**160))
_BITS_PER_ORDER = 2048
_SETTINGS = 8


def checked_limit(
    expression: Any, symbol: Any, point: Any, direction: str = "+-", *, seconds: float = 8.0
) -> Any | None:
    """The limit as `symbol` tends to `point` from above ("+"), below ("-") or both ("+-").

    None if sympy finds none in time, or if its answer fails the numerical check.
    """
    return _in_time(seconds, _limit, sympy.S(expression), symbol, sympy.S(point), direction)


def checked_series(
    expression: Any, symbol: Any, point: Any, order: int, direction: str = "+-", *, seconds: float = 8.0
) -> Any | None:
    """The terms below `order` of the expansion about `point`, with a remainder checked to be of that order.

    None if sympy finds none in time, or if its answer fails the numerical check.
    """
    return _in_time(seconds, _series, sympy.S(expression), symbol, sympy.S(point), order, direction)


def _in_time(seconds: float, function: Callable[..., Any], *arguments: Any) -> Any | None:
    try:
        return within(seconds, function, *arguments)
    except (UndecidedError, NotImplementedError, ValueError, TypeError, RecursionError, sympy.PoleError):
        # These are the ways in which sympy says that it has no answer.
        return None


def _limit(expression: Any, symbol: Any, point: Any, direction: str) -> Any | None:
    step, approaches = _approaches(symbol, point, direction)
    nearby = [expression.subs(symbol, approach) for approach in approaches]
    limit = sympy.limit(nearby[0], step, 0, "+")
    if limit in (sympy.oo, -sympy.oo):
        agrees = all(_behaves(sympy.sign(limit) * side, step, _diverges) for side in nearby)
    else:
        agrees = all(_behaves(side - limit, step, _vanishes) for side in nearby)
    return limit if agrees else None


def _series(expression: Any, symbol: Any, point: Any, order: int, direction: str) -> Any | None:
    step, approaches = _approaches(symbol, point, direction)
    terms = sympy.series(expression.subs(symbol, approaches[0]), step, 0, order).removeO()
    series = terms.subs(step, sympy.solve(approaches[0] - sympy.Symbol("_"), step, check=False)[0])
    series = series.subs(sympy.Symbol("_"), symbol)
    # A quarter of an order is left for logarithmic factors in the remainder.
    scale = step ** (order - sympy.Rational(1, 4))
    remainders = [(expression - series).subs(symbol, approach) / scale for approach in approaches]
    return series if all(_behaves(rest, step, _vanishes, order) for rest in remainders) else None


def _approaches(symbol: Any, point: Any, direction: str) -> tuple[Any, list[Any]]:
    """A small positive step, and the values near `point` that the symbol's assumptions allow."""
    step = sympy.Dummy("small step", positive=True)
    if point.is_infinite:
        return step, [sympy.sign(point) / step]
    sides = [point + step if side == "+" else point - step for side in direction]
    possible = [
        side
        for side in sides
        if not ((symbol.is_nonnegative and side.is_negative) or (symbol.is_nonpositive and side.is_positive))
    ]
    if not possible:
        raise ValueError(f"{symbol} cannot approach {point} from that side")
    return step, possible


def _behaves(expression: Any, step: Any, test: Callable[[list[Any]], bool], order: int = 0) -> bool:
    """Whether `test` accepts the values as the step shrinks, for every setting at which they are defined."""
    if unsupported_part(expression) is not None:
        return False
    verdicts = []
    with precision(_BITS_PER_ORDER * (2 + abs(order))):
        for setting in _settings(expression.free_symbols - {step}):
            try:
                values: list[Ball] = [value_at(expression, {**setting, step.name: t}) for t in _DISTANCES]
            except UndefinedError:
                continue
            verdicts.append(test([value.arb for value in values]))
    return bool(verdicts) and all(verdicts)


def _settings(parameters: set[Any]) -> Iterator[dict[str, Fraction]]:
    generator = random.Random(0)
    for index in range(_SETTINGS if parameters else 1):
        setting = {}
        for symbol in sorted(parameters, key=str):
            size = Fraction(generator.randrange(2, 12) if symbol.is_integer else generator.randrange(20, 300))
            size /= 1 if symbol.is_integer else 101
            # Half of the settings are positive where they may be, so that most formulas are defined at some.
            choices = [-size, size] if index % 2 and generator.random() < 0.5 else [size, -size]
            setting[symbol.name] = next(
                value
                for value in (*choices, Fraction(0))
                if all(truth_at(sign, {symbol.name: value}) for sign in assumed(symbol))
            )
        yield setting


def _vanishes(values: list[Any]) -> bool:
    """Each value is at most 0.55 of the one before, which admits convergence as slow as 1/sqrt(log)."""
    sizes = [value.abs_upper() for value in values]
    return bool(sizes[-1] < 1e-100 or all(later < 0.55 * earlier for earlier, later in pairwise(sizes)))


def _diverges(values: list[Any]) -> bool:
    first, second, third = values
    return bool(third > 0 and second > first and third - second > 0.9 * (second - first))
