"""Hold a stream of moves to a rule. Live agents and traces both end up here."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rsverify.agents import Spec
from rsverify.conformance.equations import greedy_rule, value_rule
from rsverify.conformance.replay import Estimate, replay
from rsverify.conformance.results import Check, Deviation, Verdict
from rsverify.conformance.rule import Rule

# A comparison whose tolerance in Q is wider than this is no evidence.
_RESOLUTION = 0.01
# Room for Q that was printed or rounded to twelve digits.
_PRINTING = 1e-11
COUNTS = (
    *("steps", "unclipped_steps", "forced_choices", "near_ties"),
    *("values", "unclipped_values", "values_above_clip", "backed_up"),
)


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
    return Check(name=name, verdict=verdict, summary=summary, counts=checker.counts, deviation=deviation)


def _weigh(counts: dict[str, int]) -> tuple[Verdict, str]:
    if counts["unclipped_values"] or counts["forced_choices"]:
        return "conforms", (
            f"{counts['steps']:,} steps; {counts['unclipped_values']:,} unclipped values compared; "
            f"{counts['forced_choices']:,} choices could have been wrong; "
            f"{counts['backed_up']:,} of these rested on an unclipped value of the next step"
        )
    if not counts["unclipped_steps"]:
        return "inconclusive", "no unclipped update was used; lower the bonus constant or run for longer"
    return "inconclusive", "the actions were tied or rounding hid the values; give Q, at a moderate beta"


class _Checker:
    def __init__(self, rule: Rule, spec: Spec) -> None:
        self._rule, self._actions, self._replay = rule, spec.actions, replay(rule, spec)
        self._tuning = self._replay.tuning
        self.counts = dict.fromkeys(COUNTS, 0)

    def follow(self, move: Move) -> Deviation | None:
        self.counts["steps"] += 1
        deviation = None if move.q is None else self._compare_values(move, move.q)
        deviation = deviation or self._judge_action(move)
        self._replay.observe(move.step, move.state, move.action, move.reward, move.next_state)
        return deviation

    def _compare_values(self, move: Move, got: np.ndarray) -> Deviation | None:
        tables: Sequence[tuple[int, Iterable]] = [(move.step, [(move.state, got.tolist())])]
        if got.ndim == 3:
            # Errors flow backwards through the steps, so the latest wrong one is nearest to the cause.
            tables = [(step, enumerate(table)) for step, table in enumerate(got.tolist())][::-1]
        unclipped = backed_up = 0
        for step, rows in tables:
            untried = self._replay.untried(step)
            for state, row in rows:
                tried = self._replay.tried(step, state)
                for action, value in enumerate(row):
                    estimate = tried.get(action, untried)
                    tolerance = _tolerance(estimate)
                    if not abs(value - estimate.q) <= tolerance or math.isinf(value):
                        if not self._is_left_unclipped(step, value, estimate):
                            return self._wrong_value((step, state, action), value, estimate)
                        self.counts["values_above_clip"] += 1
                    elif estimate.is_free and tolerance < _RESOLUTION:
                        unclipped, backed_up = unclipped + 1, backed_up + estimate.is_backed_up
        self.counts["values"] += got.size
        self.counts["unclipped_values"] += unclipped
        self.counts["backed_up"] += backed_up
        return None

    def _is_left_unclipped(self, step: int, value: float, estimate: Estimate) -> bool:
        """Code may clip V and leave Q unclipped. Whether it does clip V shows a step earlier."""
        ceiling = self._tuning.ceiling(step)
        is_above = value > max(estimate.q, self._tuning.horizon - step)
        return is_above and estimate.q >= ceiling - _tolerance(estimate)

    def _wrong_value(self, entry: tuple[int, int, int], got: float, estimate: Estimate) -> Deviation:
        expected, tolerance = estimate.q, _tolerance(estimate)
        return Deviation(
            kind="value",
            message=value_message(got, expected, tolerance),
            step=entry[0],
            state=entry[1],
            action=entry[2],
            got=got,
            expected=expected,
            tolerance=tolerance,
            equation=value_rule(self._rule.variant, self._tuning.beta, visits=estimate.visits),
        )

    def _judge_action(self, move: Move) -> Deviation | None:
        tuning, tried = self._tuning, self._replay.tried(move.step, move.state)
        choices, untried = self._replay.candidates(move.step, tried), self._replay.untried(move.step)
        taken, top = tried.get(move.action, untried), max(choices)
        best, value, worst = top.q, taken.q, min(choices).q
        rounding = 2 * max(choice.q_error for choice in choices)
        # The agent may apply isclose to Q or to exp(beta Q); its absolute part is 1000 times smaller.
        relative = abs(best) + 0.001
        if tuning.beta:
            least = min(abs(choice.level) for choice in choices)
            is_moderate = abs(tuning.beta * best) < 7
            relative = max(relative, (1 + 0.001 / least if is_moderate else 1) / abs(tuning.beta))
        tolerance = rounding + self._rule.tie_tolerance * relative
        if best - value <= tolerance:
            if any(choice.is_free for choice in choices):
                self.counts["unclipped_steps"] += 1
                if tolerance < min(best - worst, _RESOLUTION):
                    self.counts["forced_choices"] += 1
                    self.counts["backed_up"] += any(choice.is_backed_up for choice in choices)
            self.counts["near_ties"] += best - value > rounding
            return None
        greedy = next(a for a in range(self._actions) if tried.get(a, untried).level == top.level)
        variant = self._rule.variant
        return Deviation(
            kind="action",
            message=(
                f"got action {move.action}, expected action {greedy}: by the rule their Q are "
                f"{value:.10g} and {best:.10g} (tolerance {tolerance:.1e})"
            ),
            step=move.step,
            state=move.state,
            action=move.action,
            got=move.action,
            expected=greedy,
            tolerance=tolerance,
            equation=f"{greedy_rule(variant)}, where {value_rule(variant, tuning.beta, visits=taken.visits)}",
        )


def _tolerance(estimate: Estimate) -> float:
    return estimate.q_error + _PRINTING * (1 + abs(estimate.q))


def value_message(got: float, expected: float, tolerance: float) -> str:
    return f"got Q = {got:.15g}, expected {expected:.15g} (tolerance {tolerance:.1e})"
