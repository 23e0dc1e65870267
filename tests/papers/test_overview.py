"""The first screen tells only what the results bear out."""

from rsverify.claims import Evidence, Result, Verdict
from rsverify.papers import ledger, recorded_verdicts
from rsverify.papers.index import papers_at
from rsverify.papers.overview import overview


def results(*patterns, **changed):
    verdicts, evidence = recorded_verdicts() | changed, Evidence(method="none", summary="")
    return [
        Result(id=claim.id, statement="", verdict=verdicts[claim.id], evidence=evidence, about=claim.about)
        for claim in ledger(*patterns)
    ]


def test_the_whole_ledger_has_six_main_theorems_and_a_root_fault_for_each_refuted_one():
    screen = overview(papers_at(None), results())
    assert ["Liang" in each.paper.citation for each in screen.sources] == [True, False]
    theorems = [theorem for source in screen.sources for theorem in source.theorems]
    numbers = [theorem.result.id.partition("-")[2] for theorem in theorems]
    assert numbers == ["2", "11", "13", "6.1", "6.2", "6.4"]
    explained = {result.id for fault in screen.faults for result in fault.refuted}
    refuted = [theorem for theorem in theorems if theorem.result.verdict is Verdict.REFUTED]
    assert len(refuted) == 3
    assert all(theorem.result.id in explained for theorem in refuted)
    assert [theorem.repair.id for theorem in refuted] == [f"{each.result.id}.repaired" for each in refuted]


def test_every_fault_that_breaks_a_printed_result_is_a_root_fault():
    papers, everything = papers_at(None), results()
    unprinted = {id for paper in papers for id in paper.unprinted}
    broken = {each.id for each in everything if each.about.fault == "breaks a result"} - unprinted
    assert broken == {result.id for fault in overview(papers, everything).faults for result in fault.refuted}


def test_a_fault_is_told_only_while_a_result_shows_it():
    id = "tradeoff.theorem-11.averse"
    screen = overview(papers_at(None), results(id))
    assert [(source.paper.id, source.theorems) for source in screen.sources] == [("tradeoff", ())]
    assert len(screen.faults) == 1
    assert overview(papers_at(None), results(id, **{id: Verdict.UNDECIDED})).faults == ()
