"""The rule that a run is held to: a variant, the differences its author declares, and any suspected fault."""

import ast
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, TypeAlias

from rsverify.agents import Spec, Variant
from rsverify.agents.variants import variant_named
from rsverify.arithmetic import Exact, rational
from rsverify.errors import InputError

Precision: TypeAlias = Literal["float64", "float32"]
LogFactor: TypeAlias = str | Callable[[Spec], float]

EPSILONS = {"float64": 2.0**-52, "float32": 2.0**-23}
# numpy.isclose's default, with which many agents collect the tied actions.
TIE_TOLERANCE = 1e-5
_FUNCTIONS = {"log": math.log, "log2": math.log2, "log10": math.log10, "sqrt": math.sqrt, "max": max}
_SYNTAX = (ast.Expression, ast.BinOp, ast.UnaryOp, ast.operator, ast.unaryop, ast.Call, ast.Name, ast.Load)


def steps_left(horizon: int, step: int) -> float:
    return horizon - step


@dataclass(frozen=True, kw_only=True)
class Rule:
    variant: Variant
    precision: Precision = "float64"
    log_factor: Callable[[Spec], float] | None = None
    opposite_beta: bool = False
    tie_tolerance: float = TIE_TOLERANCE

    # The rest are set only to try out a known fault.
    bonus_scale: Callable[[Spec], float] = lambda spec: 1.0
    bonus_span: Callable[[int, int], float] | None = None
    bonus_decay: Callable[[int], float] = lambda visits: visits**-0.5
    ceiling: Callable[[int, int], float] = steps_left
    start: Callable[[int, int], float] = steps_left
    learning_rate: Callable[[int, int], float] = lambda horizon, visits: (horizon + 1) / (horizon + visits)
    sweeps_forwards: bool = False
    drops_latest_episode: bool = False

    def beta(self, spec: Spec) -> float:
        return -float(spec.beta) if self.opposite_beta else float(spec.beta)

    def printed_log_factor(self, spec: Spec) -> float:
        events = self.variant.log_multiplier * spec.states * spec.actions * spec.horizon * spec.episodes
        return math.log(events) - math.log(spec.delta)

    def bonus_constant(self, spec: Spec) -> float:
        """The c that gives this rule's bonus when it is put beside the printed logarithm."""
        printed = self.printed_log_factor(spec)
        ratio = self.log_factor(spec) / printed if self.log_factor and printed else 1.0
        return float(spec.bonus_constant) * self.bonus_scale(spec) * math.sqrt(ratio)


def declared_rule(
    variant: str,
    *,
    precision: Precision,
    log_factor: LogFactor | None,
    opposite_beta: bool,
    tie_tolerance: Exact,
) -> Rule:
    slack = rational(tie_tolerance, "the tie tolerance")
    if not 0 <= slack <= 0.001:
        raise InputError(f"the tie tolerance is {tie_tolerance}; it must lie between 0 and 0.001")
    return Rule(
        variant=variant_named(variant),
        precision=known_precision(precision),
        log_factor=None if log_factor is None else log_factor_function(log_factor),
        opposite_beta=opposite_beta,
        tie_tolerance=float(slack),
    )


def known_precision(precision: Precision) -> Precision:
    if not isinstance(precision, str) or precision not in EPSILONS:
        raise InputError(f"the precision is {precision!r}; pass {' or '.join(map(repr, EPSILONS))}")
    return precision


def log_factor_function(factor: LogFactor) -> Callable[[Spec], float]:
    """`factor` as a function that gives a positive number or says why it cannot."""

    def value(spec: Spec) -> float:
        try:
            number = float(factor(spec) if callable(factor) else _evaluate(str(factor), spec))
        except (SyntaxError, NameError, TypeError, ValueError, ArithmeticError, RecursionError) as error:
            raise InputError(
                f"the logarithmic factor {factor!r} cannot be evaluated ({error}); "
                "write it in S, A, H, K, T and delta, like 'log(S*A*T/delta)'"
            ) from None
        if not 0 < number < math.inf:
            raise InputError(f"the logarithmic factor {factor!r} comes to {number}; it must be positive")
        return number

    return value


def _evaluate(formula: str, spec: Spec) -> float:
    tree = ast.parse(formula.strip().replace("^", "**"), mode="eval")
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant):
            # As integers, 9**9**9 would never finish.
            node.value = float(str(node.value))
        elif not isinstance(node, _SYNTAX):
            raise ValueError("it is not plain arithmetic")
    sizes = {"S": spec.states, "A": spec.actions, "H": spec.horizon, "K": spec.episodes}
    numbers = sizes | {"T": spec.episodes * spec.horizon, "delta": spec.delta}
    names = {name: float(number) for name, number in numbers.items()}
    return eval(compile(tree, "formula", "eval"), {"__builtins__": {}}, _FUNCTIONS | names)
