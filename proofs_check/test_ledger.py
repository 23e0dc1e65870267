"""The ledger is complete, and keeps the rules of evidence."""

from graphlib import TopologicalSorter

import pytest

from proofs_check.errata import PAGE, errata
from rsverify.mdp import MDP
from rsverify.papers import ledger, recorded_verdicts
from rsverify.papers.index import errata as distinct_faults

RECORDED = recorded_verdicts()
NUMBERED = {
    "tradeoff.lemma": "1 6 7 8 9 10 14 15 16 17 18",
    "tradeoff.theorem": "2 11 13",
    "tradeoff.corollary": "3 12",
    "tradeoff.fact": "4 5",
    "cascaded.condition": "4.1",
    "cascaded.fact": "4.2 4.3",
    "cascaded.example": "4.3",
    "cascaded.theorem": "6.1 6.2 6.4",
    "cascaded.corollary": "6.3",
    "cascaded.equation": "6.1",
    "cascaded.lemma": "6.5 6.6 6.7 b.1 b.2 b.3 c.1 c.2 c.3 c.4 d.1 d.2 d.3 d.4",
}


def test_every_numbered_statement_is_decided():
    ids = {f"{kind}-{number}" for kind, numbers in NUMBERED.items() for number in numbers.split()}
    assert {id for id in ids if RECORDED.get(id, "undecided") == "undecided"} == set()


def test_the_record_covers_exactly_the_ledger():
    assert RECORDED.keys() == {claim.id for claim in ledger()}


def test_no_argument_is_circular():
    order = TopologicalSorter({claim.id: claim.about.uses for claim in ledger()}).static_order()
    assert set(order) == RECORDED.keys()


@pytest.mark.parametrize("claim", ledger(), ids=lambda claim: claim.id)
def test_entry_is_complete(claim):
    about, verdict = claim.about, RECORDED[claim.id]
    assert all((about.title, about.place, about.latex, claim.function.__doc__))
    assert {*about.uses, about.part_of or claim.id} <= RECORDED.keys()
    if verdict == "proved":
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
