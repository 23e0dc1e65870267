"""Weigh the checks of an agent, live or traced, into one verdict."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from rsverify.agents import Spec
from rsverify.conformance.diagnosis import Run, explain
from rsverify.conformance.results import Check, Conformance, overall
from rsverify.conformance.rule import Rule, Side, side_of, side_text


def conclude(
    rule: Rule,
    checks: Sequence[Check],
    specs: Sequence[Spec],
    runs: Sequence[Run],
    *,
    doubt: str | None = None,
    is_part: bool = False,
    is_trace: bool = False,
) -> Conformance:
    """The verdict on `checks`. `runs` are the same runs again, or none if they cannot all be replayed.

    A `doubt` is a reason why passing these checks would show too little. A run that `is_part` of a suite
    leaves the backup to the others, and is too little to tell two differences apart.
    """
    # Each sign of beta runs through its own branches, so each one that was tried needs evidence.
    sides: dict[Side, list[Check]] = {}
    for spec, check in zip(specs, checks, strict=True):
        sides.setdefault(side_of(spec.beta), []).append(check)
    doubts = [*_doubts(sides, needs_backup=not is_part), *filter(None, [doubt])]
    verdict = overall(tuple(checks), is_conclusive=not doubts)
    result = Conformance(verdict=verdict, against=rule.variant.name, checks=tuple(checks))
    if not result.deviation:
        notes = [f"Nothing deviated, but {reason}." for reason in doubts]
        return replace(result, notes=(*notes, *_limits(rule, checks, specs)))
    notes = [] if is_trace else list(_one_sided(sides))
    # No two differences give NaN, or spare one sign of beta altogether.
    tries_pairs = not (is_part or notes or math.isnan(result.deviation.got or 0))
    explanations = explain(rule, runs, tries_pairs=tries_pairs, is_trace=is_trace) if runs else ()
    return replace(result, explanations=explanations, notes=() if explanations else tuple(notes))


def _doubts(sides: dict[Side, list[Check]], *, needs_backup: bool) -> Iterator[str]:
    for side, checks in sides.items():
        if all(check.verdict != "conforms" for check in checks):
            yield f"for {side_text(side)}, {checks[0].summary}"
        elif needs_backup and not _total(checks, "backed_up"):
            yield (
                f"for {side_text(side)}, no unclipped value was seen backed up through a step; that takes "
                "H > 1 and a state all of whose actions left the clip, so lower the bonus or run for longer"
            )


def _one_sided(sides: dict[Side, list[Check]]) -> Iterator[str]:
    failing = {side: [bool(check.deviation) for check in checks] for side, checks in sides.items()}
    if any(map(all, failing.values())):
        for side in (side for side, failures in failing.items() if not any(failures)):
            yield f"Nothing deviated for {side_text(side)}; if it takes no other, declare --only {side}."


def _limits(rule: Rule, checks: Sequence[Check], specs: Sequence[Spec]) -> Iterator[str]:
    if not _total(checks, "values"):
        yield "Only actions were checked. Offer Q (a method q_values, or q in a trace) for a sharper test."
        if any(rule.variant.starts_at_zero(rule.beta(spec)) for spec in specs):
            yield f"For beta < 0, {rule.variant.name} never changes its action, so its update went unseen."
    if above := _total(checks, "values_above_clip"):
        yield f"{above:,} values of Q lay above the steps left, which is accepted where V is clipped."
    if near_ties := _total(checks, "near_ties"):
        yield (
            f"{near_ties:,} of the actions fell short of greedy by more than rounding, but within the tie "
            f"tolerance of {rule.tie_tolerance:g}; --tie-tolerance 0 refuses them."
        )


def _total(checks: Sequence[Check], count: str) -> int:
    return sum(check.counts[count] for check in checks)
