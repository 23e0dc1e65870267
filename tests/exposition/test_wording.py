from dataclasses import replace

from rsverify.arithmetic import Ball
from rsverify.claims import check
from rsverify.cli.results import print_overview
from rsverify.evidence.describing import describe
from rsverify.papers import ledger
from rsverify.papers.failures import least_chance
from rsverify.papers.index import papers_at
from tests.headline import results_on_record


def test_a_row_says_what_its_claim_says(cli):
    rows = " ".join(cli("check", "tradeoff.fact-4").stdout.split())
    assert "tradeoff.fact-4 proved Fact 4: An increment of log or of exp is at most" in rows


def test_the_first_screen_names_the_sources_and_does_not_let_a_tested_theorem_hold(capsys):
    results = [replace(x, verdict=x.verdict.TESTED) if x.verdict.holds else x for x in results_on_record()]
    print_overview(papers_at(None), results)
    screen = " ".join(capsys.readouterr().out.split())
    assert all(paper.citation in screen for paper in papers_at(None))
    assert screen.count("- Theorem") == 6
    assert "Tested, not proved." in screen
    assert "hold" not in screen.replace("threshold", "")


def test_a_stage_is_named_with_its_step_counted_from_1():
    (fact,) = (each for each in ledger() if each.id == "cascaded.fact-4.3")
    assert " at the stage (step 1 of 1, state 0," in str(check(fact, effort="quick").evidence.case)


def test_a_sure_event_has_no_more_than_probability_1():
    assert [least_chance(Ball(x)) for x in (1, "0.999")] == ["1", "99% or more"]


def test_explain_leaves_no_backtick(cli):
    shown = cli("explain", "tradeoff.fact-4").stdout
    assert "x is y + rise." in shown
    assert "`" not in shown


def test_a_diverging_family_is_shown_by_its_limit(cli):
    shown = " ".join(cli("explain", "tradeoff.theorem-13.episodes-to-steps").stdout.split())
    assert "vanishes: sqrt(t^3*log(t^3))/sqrt(t^4*log(t^4)) -> 0 as t -> inf" in shown


def test_a_tested_claim_lists_exactly_the_steps_that_are_open():
    results = {each.id: each for each in results_on_record()}

    def still_open(id):
        blocks = next(x for x in describe(results[id], ledger()).sections if x.kind == "relations").blocks
        return blocks[0].label, [item.line[0].id for item in getattr(blocks[1], "items", ())]

    # Its refuted steps are the weights, whose repair is proved, and the noise, whose repair is tested.
    assert still_open("cascaded.lemma-b.2")[1] == ["cascaded.lemma-b.2.noise.repaired"]
    assert still_open("cascaded.lemma-b.3")[1] == ["cascaded.lemma-d.3"]
    assert still_open("cascaded.lemma-b.3.repaired") == ("Still open", [])
    assert still_open("tradeoff.theorem-2")[0] == "Uses"
