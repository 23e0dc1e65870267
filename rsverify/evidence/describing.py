"""From a result to its description."""

import re
from collections.abc import Iterator, Mapping, Sequence

from rsverify.claims import About, Claim, Fault, Result, Verdict, telling
from rsverify.claims.acceptance import accepted
from rsverify.claims.collection import dependents, heads
from rsverify.claims.refutations import refutation_of
from rsverify.evidence import refuting
from rsverify.evidence.outlines import citations, outlined
from rsverify.evidence.wording import is_argued, prose, standing, weighed
from rsverify.exposition.document import (
    Block,
    Code,
    Description,
    Item,
    Items,
    Line,
    Link,
    Paragraph,
    Section,
    Table,
    Typeset,
    listed,
)
from rsverify.exposition.tex import typeset
from rsverify.kernel.certificates import read_terms
from rsverify.papers import recorded_verdicts
from rsverify.terms import Term

_FAULTS = {
    Fault.RESULT: "It breaks a result.",
    Fault.PROOF: "The proof needs a patch.",
    Fault.SLIP: "It is a slip of typing.",
}
_NUMBERED = re.compile(r"(?:([0-9]+\.) )?(.*)", re.DOTALL)


def describe(result: Result, among: Sequence[Result | Claim] = (), *, command: str = "") -> Description:
    """`among` has the claims that it may mention, with their results where those are known.

    `command` is the one that reproduces the result.
    """
    writer = _Writer(result, {each.id: each for each in (*among, result)})
    sections = (
        ("statement", "Statement", writer.statement()),
        ("checked", "What was checked", writer.checked()),
        ("evidence", "Evidence", writer.evidence()),
        ("argument", "Written argument", writer.argument()),
        ("proof", "Proof" if result.verdict is Verdict.PROVED else "Unfinished proof", writer.proof()),
        ("counterexample", "Counterexample", writer.counterexample()),
        ("repair", "Scope and repair", writer.repair()),
        ("relations", "Related claims", writer.relations()),
        ("reproduce", "Reproduce", [Code(command)] * bool(command)),
    )
    filled = (Section(kind, title, tuple(blocks)) for kind, title, blocks in sections)
    return Description(
        result.id,
        result.about.title or result.id,
        result.about.place,
        standing(result),
        tuple(section for section in filled if section.blocks),
    )


def _typeset(result: Result) -> Typeset:
    """A result that was put together from a stored certificate has only that."""
    if result.evidence.method == "divergence" and result.certificate:
        return telling.of_divergence(read_terms(result.certificate)[-1])
    if result.evidence.typeset or not result.certificate or result.evidence.method != "proof":
        return result.evidence.typeset or Typeset()
    checked = accepted(result.certificate, read_terms(result.certificate)[-1], "proved")
    return telling.of_claim(checked, result.about)["typeset"] if checked else Typeset()


class _Writer:
    def __init__(self, result: Result, known: Mapping[str, Result | Claim]) -> None:
        self.result, self.known = result, known
        self.results = {id: each for id, each in known.items() if isinstance(each, Result)}
        self.refutation = refutation_of(result)
        self.typeset = (
            outlined(result.outline, self.prose, self.theorems()) if result.outline else _typeset(result)
        )

    def theorems(self) -> dict[Term, str]:
        """The other claims that a line of a written proof states."""
        found = {each.outline[-1].term: id for id, each in self.results.items() if each.outline}
        found |= {each.about.theorem.term: id for id, each in self.known.items() if each.about.theorem}
        return {term: id for term, id in found.items() if id != self.result.id}

    def prose(self, words: str) -> Line:
        return prose(words, self.known.keys() - {self.result.id})

    def said(self, words: str, label: str = "") -> Iterator[Paragraph]:
        if words:
            yield Paragraph(self.prose(words), label)

    def statement(self) -> Iterator[Block]:
        about = self.result.about
        yield from self.said(self.result.statement)
        if about.latex:
            yield typeset(about.latex, about.latex)
        yield from self.said(about.reading, "Reading")

    def checked(self) -> Iterator[Block]:
        evidence = self.result.evidence
        yield from self.typeset.statement or self.said(evidence.read_as)
        for note in evidence.notes:
            yield from self.said(note, "Note")
        # A statement that is set out in parts has said its domain.
        if len(self.typeset.statement) < 2:
            yield from self.said(evidence.domain, "Domain")

    def evidence(self) -> Iterator[Block]:
        evidence = self.result.evidence
        yield from self.said(evidence.summary)
        if self.result.verdict is Verdict.PROVED:
            return
        if self.result.verdict is Verdict.TESTED and not self.result.outline:
            steps = (self.results[id] for id in sorted(self.leaned_on() & self.results.keys()))
            if unproved := [(Link(x.id),) for x in steps if x.verdict in (Verdict.TESTED, Verdict.UNDECIDED)]:
                yield Paragraph((*listed(unproved), "."), "Steps that are not proved")
        if evidence.case and self.result.counterexample is None:
            yield from self.said(str(evidence.case), "Tightest case")
        yield from self.said(
            ", ".join(f"{count:,} {name}" for name, count in evidence.counts.items()), "Counts"
        )
        trends = [(name, at, x) for name, trend in evidence.trends.items() for at, x in trend.items()]
        if trends:
            columns = ("variable", "value", "worst ratio of the sides")
            yield Table(columns, tuple(tuple((cell,) for cell in row) for row in trends))

    def argument(self) -> Iterator[Block]:
        if self.result.evidence.method == "argument" and self.result.evidence.steps:
            steps = self.refutation.steps if self.refutation else self.result.evidence.steps
            numbered = (match.groups("") for step in steps if (match := _NUMBERED.match(step)))
            yield Items(tuple(Item(self.prose(words), mark=mark) for mark, words in numbered))

    def proof(self) -> Iterator[Block]:
        yield from self.typeset.proof
        yield from citations(self.result.evidence.classical)
        yield from self.said("; ".join(self.result.evidence.classical), "Rests on")

    def counterexample(self) -> Iterator[Block]:
        if self.refutation:
            case, tells_steps = self.result.evidence.case, not is_argued(self.result)
            has_sides = bool(case or self.result.about.worksheet)
            yield from refuting.counterexample(
                self.refutation, case, self.prose, tells_steps=tells_steps, has_sides=has_sides
            )

    def repair(self) -> Iterator[Block]:
        about = self.result.about
        yield from self.said(_FAULTS[about.fault] if about.fault else "", "Fault")
        yield from self.said(about.scope, "Scope")
        for change in self.refutation.changes if self.refutation else ():
            yield from refuting.change(change, self.prose)
        if about.repair:
            yield Paragraph(self.mention(about.repair), "Repair")

    def mention(self, id: str) -> Line:
        if id not in self.known:
            return (Code(id),)
        return (
            (Link(id), f" ({weighed(self.results[id], self.results)})") if id in self.results else (Link(id),)
        )

    def leaned_on(self) -> set[str]:
        found = set(self.result.about.uses)
        while more := {x for y in found & self.known.keys() for x in self.known[y].about.uses} - found:
            found |= more
        return found

    def open_steps(self) -> list[str]:
        """What it leans on that is not proved. A step that only needs a patch stands for its repair."""
        verdicts = recorded_verdicts() | {id: each.verdict for id, each in self.results.items()}
        found, seen, waiting = list[str](), {self.result.id}, list(self.result.about.uses)
        for id in waiting:
            if id in seen or verdicts.get(id) is Verdict.PROVED:
                continue
            seen.add(id)
            about = self.known[id].about if id in self.known else About()
            if verdicts.get(id) is Verdict.REFUTED and about.repair and about.fault is not Fault.RESULT:
                waiting.append(about.repair)
            else:
                found.append(id)
                waiting += about.uses
        return found

    def relations(self) -> Iterator[Block]:
        id, everything = self.result.id, list(self.known.values())
        leaned_on = self.leaned_on()
        refuted = (each.id for each in self.results.values() if each.verdict is Verdict.REFUTED)
        is_tested = self.result.verdict is Verdict.TESTED
        open_steps = self.open_steps() if is_tested else []
        if is_tested and self.result.about.uses and not open_steps:
            yield Paragraph(("Only the claim itself: no proof joins its proved steps.",), "Still open")
        lists = {
            "Still open, besides the claim itself": open_steps,
            "Uses": self.result.about.uses,
            "Refuted steps that its printed proof leans on": [x for x in refuted if x in leaned_on],
            "Touches": dependents(everything, id) if self.result.verdict is Verdict.REFUTED else [],
            "Parts": [part for part, head in heads(everything).items() if head == id != part],
        }
        for label, ids in lists.items():
            if ids:
                yield Paragraph((), label)
                yield Items(tuple(Item(self.mention(each)) for each in ids))
