"""Name the variant or known fault under which the whole of a deviating run would conform."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

from rsverify.agents import VARIANTS, Spec
from rsverify.conformance.checker import Move, check_moves
from rsverify.conformance.results import Deviation
from rsverify.conformance.rule import Rule, log_factor_function, steps_left

Run: TypeAlias = tuple[Spec, Callable[[], Iterable[Move]]]
"""A run whose moves can be read again."""

_MOST_EXPLANATIONS = 3
# Not a round number, which could be the very fault.
_NUDGE = 2.0**-10
_SCALES = {
    2: "twice as large",
    0.5: "half as large",
    math.sqrt(2): "sqrt(2) times as large",
    math.sqrt(0.5): "sqrt(2) times smaller",
    0: "of zero",
    -1: "of the wrong sign",
}
_LOG_FACTORS = (
    *("log(S*A*T/delta)", "log(2*S*A*T/delta)", "log(4*S*A*T/delta)", "log(2*S*A*H*T/delta)"),
    *("log(S*A*K/delta)", "log(2*S*A*K/delta)", "log(2*S*A*H/delta)", "log(1/delta)", "log(2/delta)"),
    *("log2(2*S*A*T/delta)", "log10(2*S*A*T/delta)", "log(2*S*A*T)", "1"),
)


def _horizon(horizon: int, step: int) -> float:
    return horizon


def _one(horizon: int, step: int) -> float:
    return 1


def _one_too_many(horizon: int, step: int) -> float:
    return steps_left(horizon, step) + 1


def _one_too_few(horizon: int, step: int) -> float:
    return steps_left(horizon, step) - 1


_FAULTS: dict[str, dict[str, Any]] = {
    "the bonus decaying as 1/sqrt(N + 1)": {"bonus_decay": lambda visits: (visits + 1) ** -0.5},
    "the bonus decaying as 1/N": {"bonus_decay": lambda visits: 1 / visits},
    "a bonus that does not decay": {"bonus_decay": lambda visits: 1},
    "a bonus that spans H steps at every step": {"bonus_span": _horizon},
    "a bonus that spans one step too many": {"bonus_span": _one_too_many},
    "a bonus that spans one step too few": {"bonus_span": _one_too_few},
    "c fixed at 1 (declare --bonus-constant 1)": {"bonus_scale": lambda spec: 1 / (spec.bonus_constant or 1)},
    "Q starting at 0": {"start": lambda horizon, step: 0},
    "Q starting at H at every step": {"start": _horizon},
    "Q capped at H at every step": {"ceiling": _horizon},
    "Q starting and capped at H at every step": {"ceiling": _horizon, "start": _horizon},
    "Q capped at 1, the range of one reward": {"ceiling": _one},
    "Q starting and capped at 1, the range of one reward": {"ceiling": _one, "start": _one},
    "the cap one step too high": {"ceiling": _one_too_many},
    "the start and the cap one step too high": {"ceiling": _one_too_many, "start": _one_too_many},
    "the start and the cap one step too low": {"ceiling": _one_too_few, "start": _one_too_few},
}
_VALUE_ITERATION_FAULTS: dict[str, dict[str, Any]] = {
    "the steps swept forwards": {"sweeps_forwards": True},
    "the latest episode left out": {"drops_latest_episode": True},
    "S missing from the bonus": {"bonus_scale": lambda spec: spec.states**-0.5},
    "H in place of S in the bonus": {"bonus_scale": lambda spec: (spec.horizon / spec.states) ** 0.5},
    "A in place of S in the bonus": {"bonus_scale": lambda spec: (spec.actions / spec.states) ** 0.5},
}
_Q_LEARNING_FAULTS: dict[str, dict[str, Any]] = {
    "the learning rate 1/t": {"learning_rate": lambda horizon, t: 1 / t},
    "the learning rate H/(H + t)": {"learning_rate": lambda horizon, t: horizon / (horizon + t)},
    "the learning rate (H + 1)/(H + t + 1)": {"learning_rate": lambda h, t: (h + 1) / (h + t + 1)},
    "the learning rate H/(H + t - 1)": {"learning_rate": lambda horizon, t: horizon / (horizon + t - 1)},
    "H missing from the bonus": {"bonus_scale": lambda spec: spec.horizon**-0.5},
    "S in place of H in the bonus": {"bonus_scale": lambda spec: (spec.states / spec.horizon) ** 0.5},
}


def explain(rule: Rule, runs: Sequence[Run], deviation: Deviation) -> tuple[str, ...]:
    """The first run is the one with the `deviation`, where wrong guesses fail soonest."""
    found = []
    for group in (
        _declarations(rule),
        _faults(rule),
        _fitted_scale(rule, runs[0], deviation),
        _rounding(rule),
    ):
        found = [text for text, guess in group if not any(_first_deviation(guess, run) for run in runs)]
        if found:
            break
    return tuple(f"matches {text}" for text in found[:_MOST_EXPLANATIONS])


def _first_deviation(rule: Rule, run: Run) -> Deviation | None:
    spec, moves = run
    try:
        return check_moves("", rule, spec, moves()).deviation
    except (ValueError, ArithmeticError) as error:
        # A faulty rule can drive exp(beta Q) below zero.
        return Deviation(kind="exception", message=str(error))


def _declarations(rule: Rule) -> Iterator[tuple[str, Rule]]:
    for name, variant in VARIANTS.items():
        if variant != rule.variant:
            yield name, replace(rule, variant=variant)
    advice = "drop" if rule.opposite_beta else "if that is your convention, declare"
    flipped = replace(rule, opposite_beta=not rule.opposite_beta)
    yield f"with the sign of beta flipped ({advice} --opposite-beta)", flipped


def _faults(rule: Rule) -> Iterator[tuple[str, Rule]]:
    for scale, words in _SCALES.items():
        yield f"with a bonus {words}", _scaled(rule, scale)
    for formula in _LOG_FACTORS:
        guess = replace(rule, log_factor=log_factor_function(formula))
        yield f"with the logarithmic factor {formula} (declare --log-factor '{formula}')", guess
    own = _VALUE_ITERATION_FAULTS if rule.variant.replans else _Q_LEARNING_FAULTS
    for words, changes in (own | _FAULTS).items():
        yield f"with {words}", replace(rule, **changes)


def _fitted_scale(rule: Rule, run: Run, deviation: Deviation) -> Iterator[tuple[str, Rule]]:
    """The first wrong exp(beta Q) is affine in the size of the bonus, so a second replay gives that size."""
    if deviation.kind != "value":
        return
    nudged = _first_deviation(_scaled(rule, 1 - _NUDGE), run)
    if not nudged or nudged.kind != "value" or nudged.got != deviation.got:
        return
    values: Any = deviation.got, deviation.expected, nudged.expected
    try:
        got, printed, lowered = (math.exp(rule.beta(run[0]) * value) for value in values)
        scale = float(f"{1 + _NUDGE * (got - printed) / (printed - lowered):.7g}")
    except ArithmeticError:
        return
    yield f"with a bonus {scale:.7g} times as large", _scaled(rule, scale)


def _rounding(rule: Rule) -> Iterator[tuple[str, Rule]]:
    words = "within the rounding of 32-bit floats (if the code uses them, declare --precision float32)"
    yield words, replace(rule, precision="float32")


def _scaled(rule: Rule, scale: float) -> Rule:
    return replace(rule, bonus_scale=lambda spec: scale)
