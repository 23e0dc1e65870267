"""The first screen: the sources, their main theorems and the root faults. Verdicts come from results."""

from collections.abc import Sequence
from dataclasses import dataclass

from rsverify.claims import Fault, Result, Verdict
from rsverify.papers.folder import Paper
from rsverify.papers.index import shared_faults


@dataclass(frozen=True)
class MainTheorem:
    result: Result
    words: str
    """What it says, whether or not that is true."""
    repair: Result | None
    """If it is refuted and its repair was checked too."""


@dataclass(frozen=True)
class SourceOverview:
    paper: Paper
    theorems: tuple[MainTheorem, ...]


@dataclass(frozen=True)
class RootFault:
    title: str
    words: str
    refuted: tuple[Result, ...]


@dataclass(frozen=True)
class Overview:
    sources: tuple[SourceOverview, ...]
    faults: tuple[RootFault, ...]


def overview(papers: Sequence[Paper], results: Sequence[Result]) -> Overview:
    """Only of what was checked. A root fault is an erratum with a gist, if a result bears it out."""
    by_id = {result.id: result for result in results}

    def theorem(result: Result, words: str) -> MainTheorem:
        repair = result.about.repair if result.verdict is Verdict.REFUTED else None
        return MainTheorem(result, words, by_id.get(repair or ""))

    sources = (
        SourceOverview(paper, tuple(theorem(by_id[id], x) for id, x in paper.main.items() if id in by_id))
        for paper in papers
        if any(id.startswith(f"{paper.id}.") for id in by_id)
    )
    faults = []
    for fault in shared_faults(papers):
        refuted = [by_id[id] for id in fault.claims if id in by_id and by_id[id].verdict is Verdict.REFUTED]
        if fault.gist and any(result.about.fault is Fault.RESULT for result in refuted):
            faults.append(RootFault(fault.title, fault.gist, tuple(refuted)))
    return Overview(tuple(sources), tuple(faults))
