"""From a result to its description."""

from collections.abc import Iterator, Mapping, Sequence

from rsverify.claims import Claim, Result, Verdict
from rsverify.claims.collection import dependents, heads
from rsverify.claims.result import describe as value_text, models_among
from rsverify.evidence.models import model
from rsverify.evidence.wording import prose, standing, weighed
from rsverify.exposition.document import (
    Block,
    Code,
    Description,
    Item,
    Items,
    Line,
    Link,
    Math,
    Paragraph,
    Section,
    Table,
)
from rsverify.kernel.certificates import read_terms
from rsverify.terms import latex, text


def describe(result: Result, among: Sequence[Result | Claim] = (), *, command: str = "") -> Description:
    """`among` has the claims that it may mention, with their results where those are known.

    `command` is the one that reproduces the result.
    """
    writer = _Writer(result, {each.id: each for each in (*among, result)})
    is_argument = result.evidence.method == "argument"
    sections = (
        ("statement", "Statement", writer.statement()),
        ("checked", "What was checked", writer.checked()),
        ("evidence", "Evidence", writer.evidence()),
        ("argument", "Written argument", writer.steps())
        if is_argument
        else ("proof", "Proof", writer.steps()),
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


class _Writer:
    def __init__(self, result: Result, known: Mapping[str, Result | Claim]) -> None:
        self.result, self.known = result, known
        self.results = {id: each for id, each in known.items() if isinstance(each, Result)}

    def said(self, words: str, label: str = "") -> Iterator[Paragraph]:
        if words:
            yield Paragraph(prose(words, self.known), label)

    def statement(self) -> Iterator[Block]:
        about = self.result.about
        yield from self.said(self.result.statement)
        if about.latex:
            yield Math(about.latex, (about.latex,), is_foreign=True)
        yield from self.said(about.reading, "Reading")

    def checked(self) -> Iterator[Block]:
        if self.result.certificate:
            term = read_terms(self.result.certificate)[-1]
            yield Math(text(term), (latex(term),))
        else:
            yield from self.said(self.result.evidence.read_as)
        yield from self.said(self.result.evidence.domain, "Domain")

    def evidence(self) -> Iterator[Block]:
        evidence = self.result.evidence
        yield from self.said(evidence.summary)
        if evidence.case and self.result.counterexample is None:
            yield from self.said(str(evidence.case), "Tightest case")

    def steps(self) -> Iterator[Block]:
        if steps := self.result.evidence.steps:
            yield Items(tuple(Item(prose(step.strip(), self.known)) for step in steps))
        yield from self.said("; ".join(self.result.evidence.classical), "Cites")

    def counterexample(self) -> Iterator[Block]:
        inputs, case = self.result.counterexample or {}, self.result.evidence.case
        if inputs:
            yield Table(("name", "value"), tuple(((name,), (value_text(x),)) for name, x in inputs.items()))
        yield from (model(mdp, "The MDP") for mdp in models_among(inputs))
        if case and self.result.counterexample is not None:
            yield Paragraph((f"{case.left} {case.operator} {case.right}",), "Claimed")

    def repair(self) -> Iterator[Block]:
        about = self.result.about
        yield from self.said(about.scope, "Scope")
        if about.repair:
            yield Paragraph(self.mention(about.repair), "Repair")

    def mention(self, id: str) -> Line:
        if id not in self.known:
            return (Code(id),)
        return (
            (Link(id), f" ({weighed(self.results[id], self.results)})") if id in self.results else (Link(id),)
        )

    def relations(self) -> Iterator[Block]:
        id, everything = self.result.id, list(self.known.values())
        lists = {
            "Uses": self.result.about.uses,
            "Touches": dependents(everything, id) if self.result.verdict is Verdict.REFUTED else [],
            "Parts": [part for part, head in heads(everything).items() if head == id != part],
        }
        for label, ids in lists.items():
            if ids:
                yield Paragraph((), label)
                yield Items(tuple(Item(self.mention(each)) for each in ids))
