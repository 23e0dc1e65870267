"""The evidence of a search that found no violation, and whether it counts as a test."""

from dataclasses import replace
from typing import Any

from rsverify.arithmetic import Ball, precision
from rsverify.claims.comparing import FROM_BELOW
from rsverify.claims.definition import describe_domains
from rsverify.claims.finding import Finding, Status
from rsverify.claims.growth import Rise
from rsverify.claims.result import Case, Evidence, describe, describe_inputs
from rsverify.claims.tally import Inputs, Tally

_LONGEST_SIDES = 120
"""An exact sum of many terms can fill a page."""
_AS_GOOD_AS_ZERO = 1e-40
"""Terms that cancel leave an enclosure of 0, not 0 itself."""
_COUNTED = {
    Status.OUT_OF_RANGE: "too large to evaluate",
    Status.TOO_COSTLY: "too costly at this effort",
    Status.SKIPPED: "outside the hypotheses",
    Status.VACUOUS: "vacuous",
    Status.OUT_OF_REACH: "unresolved",
    Status.OPEN: "doubtful",
}


def search_evidence(tally: Tally, *, seed: int) -> tuple[bool, Evidence]:
    """Whether the search counts as a test, and its evidence."""
    counts = {"informative": tally.informative}
    counts |= {name: tally.statuses[status] for status, name in _COUNTED.items() if tally.statuses[status]}
    ratio = tally.tightest[1].ratio if tally.tightest else None
    cases = f"{tally.informative} case{'s' * (tally.informative != 1)}"
    reached = {
        name: " to ".join(dict.fromkeys(map(_size, extremes))) for name, extremes in tally.reached.items()
    }
    rises = sorted(tally.growth.rises(), key=lambda rise: (" and " in rise.variables, -rise.power))
    evidence = Evidence(
        method="search",
        summary=f"No violation in {cases} that could have shown one"
        + (f" ({tally.counts['runs']:,} runs)" if tally.counts else "")
        + ("." if ratio is None else f"; the hidden constant is {_limit(tally, ratio)}.")
        + (f" Reached: {', '.join(f'{name} {span}' for name, span in reached.items())}." if reached else "")
        + (f" No proof is sought, since {tally.caveat}." if tally.caveat and not tally.counts else ""),
        domain=describe_domains(tally.claim),
        seed=seed,
        counts=counts | dict(tally.counts),
        case=case_of(*tally.tightest) if tally.tightest else None,
        constant=None if ratio is None else _figure(ratio),
        trends={
            name: {value: _figure(x) for value, x in trend.items()} for name, trend in tally.trends.items()
        },
        reached=reached,
        growth={rise.variables: f"{rise.power:.2g}" for rise in reversed(rises)},
    )
    doubt = _doubt(tally) or (_still_growing(rises) if rises else _conflict(tally, ratio))
    return doubt is None, evidence if doubt is None else replace(evidence, summary=doubt)


def case_of(inputs: Inputs, finding: Finding) -> Case | None:
    sides = finding.sides
    if sides is None:
        return None
    with precision(256):
        left, right = side(sides.left), side(sides.right)
        if len(left + right) > _LONGEST_SIDES and sides.left.decimal() != sides.right.decimal():
            left, right = sides.left.decimal(), sides.right.decimal()
    return Case(inputs=inputs, left=left, operator=sides.operator, right=right, label=sides.label)


def _doubt(tally: Tally) -> str | None:
    for status in (Status.OPEN, Status.OUT_OF_REACH):
        if tally.statuses[status] > (0 if status is Status.OPEN else tally.informative):
            inputs, finding = tally.latest[status]
            return f"Not settled{f' at {describe_inputs(inputs)}' if inputs else ''}: {finding.note}."
    if tally.informative:
        return None
    if Status.VACUOUS in tally.latest:
        return f"Every case was vacuous: {tally.latest[Status.VACUOUS][1].note}."
    if Status.TOO_COSTLY in tally.latest:
        return "Every case was too costly at this effort."
    return "No input that was tried meets the hypotheses."


def _still_growing(rises: list[Rise]) -> str:
    ways = (
        f"in {rise.variables} towards {rise.towards}, with power {rise.power:.2g} "
        f"({', '.join(map(_figure, rise.ratios))})"
        for rise in rises[:3]
    )
    return f"The worst ratio of the sides still grows at the largest sizes reached: {'; '.join(ways)}."


def _conflict(tally: Tally, ratio: Ball | None) -> str | None:
    if ratio is None or tally.shortfall is None or not (ratio * tally.shortfall).arb > 1:
        return None
    return (
        f"One case needs a constant of {_limit(tally, ratio)}, and one with a negative bound needs "
        f"{_limit(tally, 1 / tally.shortfall, is_least=False)}."
    )


def _limit(tally: Tally, ratio: Ball, *, is_least: bool = True) -> str:
    """What a limit on the ratio says of the hidden constant, which for a lower bound is its inverse."""
    sides = tally.tightest and tally.tightest[1].sides
    if not sides or sides.operator != FROM_BELOW:
        return f"at {'least' if is_least else 'most'} {_figure(ratio)}"
    if ratio.exact == 0:
        return "not limited by them"
    inverse = f"1/{_figure(ratio)}" if ratio.arb > 1 else _figure(1 / ratio)
    return f"at {'most' if is_least else 'least'} {inverse}"


def side(value: Ball) -> str:
    return "0" if value.arb.contains(0) and value.arb.rad() < _AS_GOOD_AS_ZERO else str(value)


def _size(value: Any) -> str:
    text = describe(value)
    return text if len(text) <= 12 else _figure(Ball(value))


def _figure(ratio: Ball) -> str:
    return ratio.decimal(4)
