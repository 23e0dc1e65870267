"""Which results rest on which, drawn from premises to conclusions."""

import textwrap
from collections.abc import Collection, Iterator, Mapping

from rsverify.claims import Fault, Result, Verdict
from rsverify.claims.collection import heads
from rsverify.evidence.wording import standing
from rsverify.report.drawing import Arrow, Box, Drawing, laid_out

_LONGEST_LINE = 22


def dependency_graph(
    by_id: Mapping[str, Result], goals: Collection[str], shown: Collection[str]
) -> Drawing | None:
    """What the `goals` rest on. A step that is proved or tested is passed through unless it is `shown`."""
    premises = _premises(by_id, goals, shown)
    arrows = [Arrow(used, id, by_id[used].verdict) for id in premises for used in premises[id]]
    linked = {end for arrow in arrows for end in (arrow.tail, arrow.head)}
    boxes = {id: _box(result, by_id) for id, result in by_id.items() if id in linked}
    return laid_out(boxes, arrows, direction="LR") if arrows else None


def _box(result: Result, by_id: Mapping[str, Result]) -> Box:
    title = textwrap.wrap(result.about.title or result.id, _LONGEST_LINE, max_lines=3, placeholder="…")
    notes = [standing(result).replace("written ", "")]
    if result.verdict is Verdict.REFUTED:
        notes[0] += ", a slip" * (result.about.fault is Fault.SLIP)
        repair = by_id.get(result.about.repair or "")
        notes += [f"repair {repair.verdict}"] if repair else []
    return Box(tuple(title), result.verdict, tuple(notes), result.id)


def _premises(
    by_id: Mapping[str, Result], goals: Collection[str], shown: Collection[str]
) -> dict[str, list[str]]:
    head_of = heads(list(by_id.values()))

    def reached(id: str, origin: str, seen: set[str]) -> Iterator[str]:
        for used in by_id[id].about.uses:
            if used not in by_id or used in seen:
                continue
            seen.add(used)
            is_borrowed = head_of[used] in shown and head_of[used] != head_of[origin]
            if used in shown or is_borrowed or not by_id[used].verdict.holds:
                yield used
            else:
                yield from reached(used, origin, seen)

    premises: dict[str, list[str]] = {}
    waiting = sorted(goals)
    while waiting:
        id = waiting.pop()
        if id not in premises:
            premises[id] = list(dict.fromkeys(reached(id, id, {id})))
            waiting += premises[id]
    return premises
