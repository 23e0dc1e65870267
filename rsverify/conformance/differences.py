"""The ways in which code is known to differ from a rule, each with the words that name it."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from rsverify.agents import VARIANTS
from rsverify.conformance.rule import Omission, Rule, log_factor_function, steps_left


class Difference(NamedTuple):
    words: str
    changes: dict[str, Any]
    """To the fields of a Rule."""

    def excludes(self, other: "Difference") -> bool:
        changed = self.changes.keys() | other.changes.keys()
        is_redundant = {"fixed_constant", "bonus_scale"} <= changed
        return is_redundant or not self.changes.keys().isdisjoint(other.changes)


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


def _horizon(horizon: int, step: int) -> int:
    return horizon


def _one(horizon: int, step: int) -> int:
    return 1


def _one_too_many(horizon: int, step: int) -> int:
    return steps_left(horizon, step) + 1


def _one_too_few(horizon: int, step: int) -> int:
    return steps_left(horizon, step) - 1


_FAULTS: dict[str, dict[str, Any]] = {
    "the bonus decaying as 1/sqrt(N + 1)": {"bonus_visits": lambda visits: visits + 1},
    "the bonus decaying as 1/N": {"bonus_visits": lambda visits: visits**2},
    "a bonus that does not decay": {"bonus_visits": lambda visits: 1},
    "a bonus that spans H steps at every step": {"bonus_span": _horizon},
    "a bonus that spans one step too many": {"bonus_span": _one_too_many},
    "a bonus that spans one step too few": {"bonus_span": _one_too_few},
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
    **{
        f"the {episode} episode left out{words}": {"omission": Omission(episode, counted_in)}  # type: ignore[arg-type]
        for episode in ("latest", "first")
        for counted_in, words in (
            (None, ""),
            ("bonus and mean", " of the sum, though N counts it (a history one episode short)"),
            ("bonus", " of the mean, though the bonus counts it (a history one episode short)"),
        )
    },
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


def declarations(rule: Rule, *, is_trace: bool) -> list[Difference]:
    """Other agents and conventions, which are no faults."""
    found = [
        Difference(name, {"variant": other}) for name, other in VARIANTS.items() if other != rule.variant
    ]
    advice = "drop" if rule.beta_factor < 0 else "if that is your convention, declare"
    neutral = 'write "beta": 0' if is_trace else "declare --only zero"
    return [
        *found,
        Difference(
            f"the sign of beta flipped ({advice} --opposite-beta)", {"beta_factor": -rule.beta_factor}
        ),
        Difference(f"beta ignored (if the code is risk-neutral, {neutral})", {"beta_factor": 0}),
    ]


def faults(rule: Rule) -> list[Difference]:
    found = [Difference(f"a bonus {words}", _scaled(scale)) for scale, words in _SCALES.items()]
    for formula in _LOG_FACTORS:
        words = f"the logarithmic factor {formula} (declare --log-factor '{formula}')"
        found.append(Difference(words, {"log_factor": log_factor_function(formula)}))
    own = _VALUE_ITERATION_FAULTS if rule.variant.replans else _Q_LEARNING_FAULTS
    return found + [Difference(words, changes) for words, changes in (own | _FAULTS).items()]


def fittings(*, is_trace: bool) -> list[Callable[[float], Difference]]:
    """Differences with a size, which is to be found from the run."""

    def scale(size: float) -> Difference:
        return Difference(f"a bonus {size:.7g} times as large", _scaled(size))

    def constant(size: float) -> Difference:
        advice = 'write "bonus_constant":' if is_trace else "declare --bonus-constant"
        return Difference(f"c fixed at {size:.15g} ({advice} {size:.15g})", {"fixed_constant": size})

    return [scale, constant]


def rounding() -> Difference:
    words = "the rounding of 32-bit floats (if the code uses them, declare --precision float32)"
    return Difference(words, {"precision": "float32"})


def _scaled(scale: float) -> dict[str, Any]:
    return {"bonus_scale": lambda spec: scale}
