from rsverify.claims import About, Evidence, Result, Verdict
from rsverify.claims.result import OutlineLine
from rsverify.evidence.appendix import write_appendix
from rsverify.evidence.describing import describe
from rsverify.exposition.indexed import IndexedNotation
from rsverify.exposition.plain_text import lines
from rsverify.terms.notation import Index, each, exceeds, same, symbols, total, unknown

H, K = symbols("H K")
h, k = Index("h", 1, H), Index("k", 1, K)
V, gap, spare = unknown("V", k, h), unknown("gap", k), unknown("spare", k)
SETTING = [
    ("hypothesis", "Values are not negative.", each(k, h, V >= 0)),
    ("hypothesis", "There is an episode.", K >= 1),
    ("notation", "The gap.", each(k, gap == total(h, V))),
    ("notation", "Of no use.", each(k, spare == 0)),
]
STEP = ("Nor is a gap.", each(k, gap >= 0))
THEOREM = ("Nor is their sum.", total(k, gap) >= 0)


def result(id, verdict, *rest, classical=()):
    outline = tuple(OutlineLine(role, words, prop.term) for role, words, prop in (*SETTING, *rest))
    evidence = Evidence(method="proof", summary="", classical=classical)
    return Result(id=id, statement="", verdict=verdict, evidence=evidence, about=About(), outline=outline)


LEMMA = result("my.lemma", Verdict.PROVED, ("conclusion", *STEP))
WHOLE = result(
    "my.theorem",
    Verdict.PROVED,
    ("step", *STEP),
    ("conclusion", *THEOREM),
    classical=("Weissman's inequality",),
)


def sections(result):
    return {section.title: "\n".join(lines(section.blocks)) for section in describe(result, [LEMMA]).sections}


def test_the_statement_has_every_hypothesis_and_the_definitions_that_it_needs():
    checked = sections(WHOLE)["What was checked"]
    assert "(H1) Values are not negative.\n  V(k, h) >= 0 for all k, h\n(H2)" in checked
    assert "(D1) The gap." in checked
    assert "h from 1 to H; k from 1 to K." in checked
    assert "Of no use" not in "".join(sections(WHOLE).values())


def test_the_proof_names_the_claims_and_the_theorems_that_it_uses():
    proof = sections(WHOLE)["Proof"]
    assert proof.startswith("Main steps: my.lemma in line (1).\n(1) Nor is a gap.")
    assert "It cites Weissman's inequality without proof" in proof


def test_an_open_line_is_named_and_nothing_is_said_to_follow():
    unfinished = sections(result("my.try", Verdict.TESTED, ("open", *STEP), ("conclusion", *THEOREM)))
    assert "Proof" not in unfinished
    assert unfinished["Unfinished proof"].startswith("Still open: (1).")
    assert "follows" not in unfinished["Unfinished proof"]


def test_indicators_and_unusual_ranges_are_shown():
    usual, term = each(k, h, V >= 0).term, each(h.over(2, H), k, same(V, 1) <= exceeds(V + 1, K)).term
    math = IndexedNotation([usual, each(h, h >= 0).term, term]).math(term)
    assert math.text == "1{V(k, h) = 1} <= 1{V(k, h) + 1 > K} for all k and 2 <= h <= H"
    assert r"\mathbf{1}\{V^{k}_{h} = 1\}" in math.latex


def test_the_appendix_prints_a_shared_line_once(tmp_path):
    write_appendix([LEMMA, WHOLE], tmp_path / "a.tex")
    written = " ".join((tmp_path / "a.tex").read_text().split())
    assert written.count("Values are not negative") == 1
    assert "are (D1) and (H1) to (H2) of" in written
