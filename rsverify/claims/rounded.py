"""Find the rounded floats that enter a claim from outside its body. None may prove or refute it."""

import inspect
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import fields, is_dataclass
from fractions import Fraction
from typing import Any

from rsverify.arithmetic import Ball
from rsverify.claims.definition import Claim
from rsverify.claims.distributions import Distribution
from rsverify.claims.stages import Stage
from rsverify.mdp import MDP

_EXACT = (Fraction, int, str, MDP, Stage, Distribution)
_DEEPEST = 4
_WIDEST_ENCLOSURE = 1e-13
"""Relative to its value. Arb's own are narrower even at the precision of a float."""


def holds_floats(inputs: Mapping[str, Any]) -> bool:
    """Whether an input is a float or a measurement, or has one inside it, so that Python's sums round."""
    return any(
        isinstance(part, float | complex)
        or getattr(getattr(part, "dtype", None), "kind", "") == "f"
        or _is_wide(part)
        for part in _parts(inputs, _DEEPEST)
    )


def holds_measurements(function: Callable[..., Any]) -> bool:
    """Whether the function names a Ball too wide to be Arb's own, such as the logarithm of a measurement."""
    with suppress(TypeError, ValueError):
        names = inspect.getclosurevars(function)
        return any(map(_is_wide, _parts([names.globals, names.nonlocals, function.__defaults__], _DEEPEST)))
    return False


def is_at_rounded_value(claim: Claim, inputs: Mapping[str, Any]) -> bool:
    """Whether an input lies where its domain was given by a computed float, such as math.e."""
    return any(
        getattr(domain, "rounded", ()) and domain.is_rounded(inputs[name])
        for name, domain in claim.domains.items()
    )


def _is_wide(value: Any) -> bool:
    return isinstance(value, Ball) and bool(value.arb.rad() > _WIDEST_ENCLOSURE * (1 + abs(value.arb)))


def _parts(value: Any, depth: int) -> Iterator[Any]:
    if isinstance(value, _EXACT) or depth < 0:
        return
    if isinstance(value, Mapping):
        value = list(value.values())
    elif is_dataclass(value) and not isinstance(value, type):
        value = [getattr(value, item.name, None) for item in fields(value)]
    if isinstance(value, list | tuple | set | frozenset):
        for item in value:
            yield from _parts(item, depth - 1)
    else:
        yield value
