"""Follow a recording with the mpmath reference: to confirm a deviation, and to map error against beta."""

import math
from dataclasses import replace

import numpy as np

from rsverify.agents import ReferenceAgent, Spec, reference_agent
from rsverify.conformance.checker import Move, value_message
from rsverify.conformance.driver import Factory, Recording, record
from rsverify.conformance.results import ALL_CLIPPED, Accuracy, BetaError, Deviation
from rsverify.conformance.rule import Rule
from rsverify.conformance.scenarios import Scenario
from rsverify.errors import InputError, UndecidedError

BETA_SIZES = tuple(float(f"1e{exponent}") for exponent in range(-12, 5))
_ACCURATE = {"float64": 1e-6, "float32": 1e-3}


def confirmed(rule: Rule, recording: Recording, deviation: Deviation) -> Deviation:
    """`deviation`, once the reference has seen it too."""
    reference = _reference(rule, recording.scenario.spec)
    for move in recording.moves:
        if move.episode != deviation.episode:
            _observe(reference, move)
            continue
        assert deviation.got is not None
        assert deviation.tolerance is not None
        row = [float(q) for q in reference.q_values()[deviation.step or 0][deviation.state or 0]]
        expected = row[deviation.action or 0]
        got = min(deviation.got, recording.scenario.spec.horizon - (deviation.step or 0))
        gap = max(row) - expected if deviation.kind == "action" else abs(got - expected)
        if gap <= deviation.tolerance / 2:
            break
        if deviation.kind == "action":
            return deviation
        message = value_message(deviation.got, expected, deviation.tolerance)
        return replace(deviation, expected=expected, message=message)
    raise UndecidedError(f"the reference does not confirm this deviation; please report it. {deviation}")


def accuracy(factory: Factory, rule: Rule, scenarios: list[Scenario], *, has_values: bool) -> Accuracy:
    limit = _ACCURATE[rule.precision]
    errors = []
    for scenario in scenarios:
        recording = record(factory, scenario)
        try:
            error, remark = (
                (math.inf, recording.failure.message) if recording.failure else _error(rule, recording)
            )
        except InputError as refusal:
            # A formula may have no value at such a beta.
            error, remark = math.inf, str(refusal)
        errors.append(
            BetaError(beta=float(scenario.spec.beta), error=error, accurate=error <= limit, remark=remark)
        )
    measure = f"Q within {limit:g}" if has_values else "no wrong action seen, which is weak evidence"
    return Accuracy(measure=measure, errors=tuple(errors))


def _error(rule: Rule, recording: Recording) -> tuple[float, str]:
    reference, worst, is_clipped = _reference(rule, recording.scenario.spec), 0.0, True
    expected, caps = np.empty(0), np.arange(recording.scenario.spec.horizon, 0, -1)[:, None, None]
    for move in recording.moves:
        if move.step == 0:
            expected = np.array(reference.q_values(), dtype=float)
        if move.q is not None:
            got = np.minimum(move.q, caps)
            if not np.isfinite(got).all():
                return math.inf, "Q is not finite"
            worst = max(worst, abs(got - expected).max())
        else:
            row = expected[move.step, move.state]
            shortfall = row.max() - row[move.action]
            worst = max(worst, shortfall if shortfall > rule.tie_tolerance * row.max() else 0)
        _observe(reference, move)
        is_clipped &= reference.is_clipped(move.step, move.state, move.action)
    return float(worst), ALL_CLIPPED if is_clipped else ""


def _reference(rule: Rule, spec: Spec) -> ReferenceAgent:
    reference = reference_agent(rule.variant, rule.as_declared(spec), digits=20)
    reference.tuned = rule.with_log_factor(reference.tuned, spec)
    return reference


def _observe(reference: ReferenceAgent, move: Move) -> None:
    reference.observe(move.step, move.state, move.action, move.reward, move.next_state)
