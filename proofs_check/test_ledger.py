"""The ledger is complete, and keeps the rules of evidence."""

from graphlib import TopologicalSorter

import pytest

from proofs_check.errata import PAGE, errata
from rsverify.mdp import MDP
from rsverify.papers import ledger, recorded_verdicts
from rsverify.papers.index import errata as distinct_faults, papers_at

RECORDED = recorded_verdicts()
PAPERS = papers_at(None)
FOLDED = {id for paper in PAPERS for id in paper.folded}


def test_every_numbered_statement_is_decided():
    ids = {id for paper in PAPERS for id in paper.numbered}
    assert {id for id in ids if RECORDED.get(id, "undecided") == "undecided"} == set()


def test_the_record_covers_exactly_the_ledger():
    assert RECORDED.keys() - FOLDED == {claim.id for claim in ledger()}


def test_no_argument_is_circular():
    order = TopologicalSorter({claim.id: claim.about.uses for claim in ledger()}).static_order()
    assert set(order) == RECORDED.keys() - FOLDED


@pytest.mark.parametrize("claim", ledger(), ids=lambda claim: claim.id)
def test_entry_is_complete(claim):
    about, verdict = claim.about, RECORDED[claim.id]
    assert all((about.title, about.place, about.latex, claim.statement))
    assert {*about.uses, about.part_of or claim.id} <= RECORDED.keys()
    # A written proof stands by itself, so its `uses` may name faulty steps of the printed one.
    if verdict == "proved" and not about.theorem:
        assert {RECORDED[id] for id in about.uses} <= {"proved"}
    if verdict == "refuted":
        assert about.counterexample or about.family or about.argument
        assert about.scope
        assert about.fault
        assert about.repair is None or RECORDED[about.repair].holds
        assert all(
            value.fits_papers for value in (about.counterexample or {}).values() if isinstance(value, MDP)
        )
    else:
        assert not any((about.counterexample, about.family, about.argument, about.fault, about.repair))


def test_each_refuted_claim_belongs_to_one_fault_at_most():
    told = [id for fault in distinct_faults() for id in fault.claims]
    assert len(told) == len(set(told))
    assert {RECORDED[id] for id in told} == {"refuted"}


def test_the_errata_page_is_current():
    assert PAGE.read_text(encoding="utf-8") == errata(), "run: python -m proofs_check.errata"
