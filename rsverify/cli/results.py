"""Print verdicts: one in full, or many as a summary."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from rsverify.cli.output import REFUTED, UNDECIDED, console, print_table, table

if TYPE_CHECKING:
    from rsverify.claims import Claim, Result, Verdict
    from rsverify.exposition.document import Block, Section
    from rsverify.papers.folder import Paper

_STYLES = {"proved": "green", "tested": "cyan", "refuted": "bold red", "undecided": "yellow"}
_LABELS = {"checked": "Read as", "argument": "Argument", "repair": "Repair"}
_LEAD = re.compile(r" *(?:(?:-|\(\w+\)|[0-9]+\.) )?")


def exit_code(results: Sequence["Result"], recorded: Mapping[str, "Verdict"] | None = None) -> int:
    """With `recorded`, a refutation is fine and a change is not."""
    if recorded is not None:
        return REFUTED if changed(results, recorded) else 0
    verdicts = {result.verdict for result in results}
    return REFUTED if "refuted" in verdicts else UNDECIDED if "undecided" in verdicts else 0


def changed(results: Sequence["Result"], recorded: Mapping[str, "Verdict"]) -> list["Result"]:
    return [result for result in results if result.verdict != recorded.get(result.id)]


def print_result(result: "Result", among: Sequence["Claim"] = (), command: str = "") -> None:
    """Its description, with the labels in a column of their own."""
    from rich.table import Table
    from rich.text import Text

    from rsverify.evidence.describing import describe

    description, grid = describe(result, among, command=command), Table.grid(padding=(0, 2))
    grid.add_column(style="dim", no_wrap=True)
    grid.add_column(overflow="fold")
    if source := ", ".join(filter(None, (result.about.title, description.place))):
        grid.add_row(Text("Source"), Text(source))
    for section in description.sections:
        for label, content in _rows(section):
            grid.add_row(Text(label), content)
    console().print(Text.assemble((result.id, "bold"), ": ", (description.standing, _STYLES[result.verdict])))
    console().print(grid)


def _rows(section: "Section") -> Iterator[tuple[str, Any]]:
    from rsverify.exposition.document import Math, Paragraph

    label = _LABELS.get(section.kind, section.title)
    for block in section.blocks:
        if isinstance(block, Paragraph) and block.label:
            label = block.label
            if not block.line:
                continue
        elif isinstance(block, Math) and section.kind == "statement":
            label = "LaTeX"
        for content in _contents(Paragraph(block.line) if isinstance(block, Paragraph) else block):
            yield label, content
            label = ""


def _contents(block: "Block") -> Iterator[Any]:
    from rsverify.exposition.document import Model, Paragraph, Table, plain
    from rsverify.exposition.plain_text import lines

    if isinstance(block, Model):
        yield from (*_contents(Paragraph(block.caption)), *_contents(block.table))
    elif isinstance(block, Table):
        yield table(block.columns, (map(plain, row) for row in block.rows))
    else:
        yield from map(_hanging, lines([block]))


def _hanging(line: str, ending: Any = "") -> Any:
    """A line that wraps stays behind its indentation and its mark."""
    from rich.table import Table
    from rich.text import Text

    grid, lead = Table.grid(), _LEAD.match(line)[0]  # type: ignore[index]
    if not lead:
        return Text.assemble(line, ending)
    grid.add_column(no_wrap=True, width=len(lead))
    grid.add_column(overflow="fold")
    grid.add_row(Text(lead), Text.assemble(line[len(lead) :], ending))
    return grid


def print_overview(papers: Sequence["Paper"], results: Sequence["Result"]) -> None:
    """The sources in full, what their main theorems say and how they fared, and the root faults."""
    from rsverify.evidence.wording import outcome
    from rsverify.papers.overview import overview

    summary, by_id, say = overview(papers, results), {x.id: x for x in results}, console().print
    for source in (source for source in summary.sources if source.theorems):
        say(source.paper.citation, style="bold")
        for theorem in source.theorems:
            result = theorem.result
            fared = outcome(result, by_id), _STYLES[result.verdict]
            say(_hanging(f"- {result.about.title or result.id}. {theorem.words} ", fared))
    if summary.faults:
        say("The faults that break a result", style="bold")
    for fault in summary.faults:
        say(_hanging(f"- {fault.words}"))


def print_summary(title: str, results: Sequence["Result"], *, fold: bool) -> None:
    """A row for each statement, failures first. With `fold`, parts and proof steps are counted under it."""
    from rich.text import Text

    from rsverify.claims.collection import heads
    from rsverify.evidence.wording import is_argued, tally

    head_of = heads(results) if fold else {result.id: result.id for result in results}
    parts: dict[str, list[Result]] = {head: [] for head in head_of.values()}
    for result in results:
        if head_of[result.id] != result.id:
            parts[head_of[result.id]].append(result)
    rows = sorted((result for result in results if result.id in parts), key=_urgency)
    console().print(f"\n{title}: {tally(results)}", style="bold")
    verdicts = (Text(f"{row.verdict}{' (argument)' * is_argued(row)}", _STYLES[row.verdict]) for row in rows)
    notes = (_notes(row, parts[row.id], results) for row in rows)
    print_table(
        ["claim", "verdict", "what it says"], zip((row.id for row in rows), verdicts, notes, strict=True)
    )


def _urgency(result: "Result") -> tuple[bool, bool]:
    is_minor = result.about.fault not in (None, "breaks a result")
    return result.verdict.holds, not result.verdict.holds and is_minor


def _notes(result: "Result", parts: Sequence["Result"], results: Sequence["Result"]) -> Any:
    from rich.text import Text

    from rsverify.claims.result import describe_inputs
    from rsverify.evidence.wording import prose, says, tally, weighed
    from rsverify.exposition.document import plain

    about, notes = result.about, weighed(result, {each.id: each for each in results}).split("; ")[1:]
    if not (result.verdict == "refuted" and about.fault) and not (result.verdict.holds and about.title):
        notes.append(result.evidence.summary)
        notes += [f"at {describe_inputs(result.counterexample)}"] if result.counterexample else []
    if steps := [part for part in parts if part.id != about.repair]:
        notes.append(f"parts and steps: {tally(steps)}")
    said = plain(prose(": ".join(filter(None, (about.title, says(result))))))
    aside = "; ".join(note.rstrip(".") for note in notes)
    return Text.assemble(said, "\n" * bool(said and aside), (aside, "dim"))
