"""Hold a stream of moves to a rule. Live agents and traces both end up here."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rsverify.agents import Spec
from rsverify.conformance.equations import greedy_rule, value_rule
from rsverify.conformance.replay import replay
from rsverify.conformance.results import Check, Deviation, Verdict
from rsverify.conformance.rule import Rule

# A comparison whose tolerance in Q is wider than this is no evidence.
_RESOLUTION = 0.01
# Room for Q that was printed or rounded to twelve digits.
_PRINTING = 1e-11


class Move(NamedTuple):
    episode: int
    step: int
    state: int
    action: int
    reward: float
    next_state: int
    q: np.ndarray | None = None
    """The agent's Q when it acted: the whole table, or the row of this step and state."""
    line: int | None = None


def check_moves(name: str, rule: Rule, spec: Spec, moves: Iterable[Move]) -> Check:
    """Read `moves` up to the first deviation, in constant memory."""
    checker, deviation = _Checker(rule, spec), None
    with np.errstate(all="ignore"):
        for move in moves:
            if deviation := checker.follow(move):
                where = {"episode": move.episode, "line": move.line}
                deviation = replace(deviation, scenario=name, beta=float(spec.beta), **where)  # type: ignore[arg-type]
                break
    verdict: Verdict
    verdict, summary = ("deviates", deviation.message) if deviation else _weigh(checker.counts)
    return Check(
        name=name, verdict=verdict, summary=summary, counts=dict(checker.counts), deviation=deviation
    )


def _weigh(counts: Counter[str]) -> tuple[Verdict, str]:
    if counts["unclipped_values"] or counts["forced_choices"]:
        return "conforms", (
            f"{counts['steps']:,} steps; {counts['unclipped_values']:,} unclipped values compared; "
            f"{counts['forced_choices']:,} choices could have been wrong"
        )
    if not counts["unclipped_steps"]:
        return "inconclusive", "no unclipped update was used; lower the bonus constant or run for longer"
    return "inconclusive", "the actions were tied or rounding hid the values; give Q, at a moderate beta"


class _Checker:
    def __init__(self, rule: Rule, spec: Spec) -> None:
        self._rule, self._replay = rule, replay(rule, spec)
        names = ("steps", "unclipped_steps", "values", "unclipped_values", "forced_choices", "near_ties")
        self.counts = Counter(dict.fromkeys(names, 0))

    def follow(self, move: Move) -> Deviation | None:
        self.counts["steps"] += 1
        deviation = None if move.q is None else self._compare_values(move, move.q)
        deviation = deviation or self._judge_action(move)
        self._replay.observe(move.step, move.state, move.action, move.reward, move.next_state)
        return deviation

    def _compare_values(self, move: Move, got: np.ndarray) -> Deviation | None:
        tables = self._replay
        row: tuple[int, ...] = () if got.ndim == 3 else (move.step, move.state)
        estimates = tables.estimates[row]
        expected = np.log(estimates) / tables.beta
        tolerance = -np.log1p(-np.minimum(tables.errors[row] / estimates, 1)) / abs(tables.beta)
        tolerance += _PRINTING * (1 + abs(expected))
        caps = tables.caps[move.step] if row else np.array(tables.caps)[:, None, None]
        is_right = (abs(got - expected) <= tolerance) & np.isfinite(got)
        if is_right.all():
            is_telling = (estimates != caps) & (tables.visits[row] > 0) & (tolerance < _RESOLUTION)
            self.counts["values"] += got.size
            self.counts["unclipped_values"] += int(np.count_nonzero(is_telling))
            return None
        # Errors flow backwards through the steps, so the latest wrong one is nearest to the cause.
        index = tuple(max(np.argwhere(~is_right).tolist(), key=lambda found: 0 if row else found[0]))
        step, state, action = (*row, *index)
        return Deviation(
            kind="value",
            message=value_message(got[index], expected[index], tolerance[index]),
            step=step,
            state=state,
            action=action,
            got=float(got[index]),
            expected=float(expected[index]),
            tolerance=float(tolerance[index]),
            equation=value_rule(
                self._rule.variant, tables.beta, visits=tables.visits.item(step, state, action)
            ),
        )

    def _judge_action(self, move: Move) -> Deviation | None:
        tables, row = self._replay, (move.step, move.state)
        beta, estimates = tables.beta, tables.estimates[row].tolist()
        values = [math.log(estimate) / beta for estimate in estimates]
        margins = [
            error / estimate for error, estimate in zip(tables.errors[row].tolist(), estimates, strict=True)
        ]
        rounding = -2 * math.log1p(-max(margins)) / abs(beta) if max(margins) < 1 else math.inf
        best = max(values)
        # The agent may apply isclose to Q or to exp(beta Q); its absolute part is 1000 times smaller.
        relative = max(
            abs(best) + 0.001, (1 + 0.001 / min(estimates) if abs(beta * best) < 7 else 1) / abs(beta)
        )
        tolerance = rounding + self._rule.tie_tolerance * relative
        shortfall = best - values[move.action]
        is_learnt = any(
            visits and estimate != tables.caps[move.step]
            for visits, estimate in zip(tables.visits[row].tolist(), estimates, strict=True)
        )
        if shortfall <= tolerance:
            self.counts["unclipped_steps"] += is_learnt
            self.counts["forced_choices"] += is_learnt and tolerance < min(best - min(values), _RESOLUTION)
            self.counts["near_ties"] += shortfall > rounding
            return None
        greedy, visits = values.index(best), tables.visits.item(*row, move.action)
        variant = self._rule.variant
        return Deviation(
            kind="action",
            message=(
                f"got action {move.action}, expected action {greedy}: by the rule their Q are "
                f"{values[move.action]:.10g} and {best:.10g} (tolerance {tolerance:.1e})"
            ),
            step=move.step,
            state=move.state,
            action=move.action,
            got=move.action,
            expected=greedy,
            tolerance=tolerance,
            equation=f"{greedy_rule(variant)}, where {value_rule(variant, beta, visits=visits)}",
        )


def value_message(got: float, expected: float, tolerance: float) -> str:
    return f"got Q = {got:.15g}, expected {expected:.15g} (tolerance {tolerance:.1e})"
