"""`workers.within` for sympy expressions, which a system without fork has to pickle."""

import pickle
from collections.abc import Callable
from typing import Any

import sympy

from rsverify import workers


class _Unsimplified(tuple):
    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (pickle.dumps(tuple(self)),)


def _unpickled(arguments: bytes) -> Any:
    # Unpickling would otherwise simplify x/x to 1, which has a value at 0.
    with sympy.evaluate(False):
        return pickle.loads(arguments)


def _applied(function: Callable[..., workers.Answer], arguments: tuple[Any, ...]) -> workers.Answer:
    return function(*arguments)


def within(seconds: float, function: Callable[..., workers.Answer], *arguments: Any) -> workers.Answer:
    return workers.within(seconds, _applied, function, _Unsimplified(arguments))
