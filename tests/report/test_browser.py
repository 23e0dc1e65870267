"""The report as Chromium shows it from disk, with no network."""

import re
from pathlib import Path

import pytest

from rsverify import About, at_most, check_all, claim, samples
from rsverify.claims import Fault
from rsverify.mdp import build_mdp
from rsverify.papers import ledger
from rsverify.report import write_report
from tests.headline import results_on_record
from tests.report.specimens import small

HOSTILE = '"><script>document.title = "run"</script><img src=x onerror="document.title = \'run\'">'
MEASURE = Path(__file__).with_name("measure.js").read_text()
PAPER_WIDTH = 700
"""A4 inside its margins, in pixels."""


@pytest.fixture(scope="module")
def own_site(tmp_path_factory):
    labelled = build_mdp([("<b>", "<i>", "<b>", 1, 1)], horizon=2)
    text = dict.fromkeys(("title", "place", "reading", "scope"), HOSTILE)
    claims = [
        small("step", 0, repair="step.repaired", fault=Fault.SLIP),
        small("step.repaired", 1),
        small("theorem", 2, uses=("step", "circle", HOSTILE), reading="See step.repaired for `x`."),
        small("circle", 2, uses=("theorem",)),
        small("../Step", 2, latex=r"\frac{"),
        claim(HOSTILE, About(**text, latex=r"\text{<b>bold</b>}"), mdp=samples(labelled))(
            lambda mdp: at_most(1, 0, HOSTILE)
        ),
    ]
    return write_report(check_all(claims), tmp_path_factory.mktemp("own"), file="mine.py", seed=0)


def open_as_one_page(page, site, part):
    """What the pattern `part` finds on every claim's page, which is laid out sooner than each in turn."""
    texts = {path.stem: path.read_text() for path in sorted(site.parent.glob("claims/*.html"))}
    assert len(texts) == len(ledger())
    head = next(iter(texts.values())).partition("<main>")[0]
    bodies = (f'<main data-page="{x}">{"".join(re.findall(part, texts[x], re.S))}</main>' for x in texts)
    path = site.parent / "claims" / "all.htm"
    # Claims share the lines of a written proof, and one copy of each will do.
    seen = set()
    line = r'(?<=<li class="marked">)(.*\n)(<div class="formula">.*)'
    body = re.sub(line, lambda x: x[1] if x[2] in seen else seen.add(x[2]) or x[0], "".join(bodies))
    path.write_text(f"{head}<div hidden id=pages>{body}</div>")
    page.goto(path.as_uri())
    # Shown only once the font is there, or all would be laid out twice.
    assert page.evaluate("document.fonts.load('1em \"Report Math\"').then(fonts => fonts.length)") == 1
    page.evaluate(
        """() => {
          for (const fold of document.querySelectorAll("details")) fold.open = true;
          document.getElementById("pages").hidden = false;
        }"""
    )


def test_a_checked_claim_has_its_mdp_repair_and_command(page, tmp_path):
    site = write_report(check_all(ledger("cascaded.fact-4.3"), effort="quick"), tmp_path, effort="quick")
    page.goto((site.parent / "claims/cascaded.fact-4.3.html").as_uri())
    assert page.locator("#counterexample svg.mdp .start").count() == 1
    assert page.locator("#counterexample th:has-text('reward')").count() == 1
    assert "rsverify explain cascaded.fact-4.3 --effort quick --seed 0" in page.inner_text("#reproduce")
    page.click("#repair a[href$='fact-4.3.repaired.html']")
    assert page.inner_text("h1 .badge") == "proved"
    source, checked = (page.locator(section).bounding_box() for section in ("#statement", "#checked"))
    assert checked["y"] == source["y"]
    assert checked["x"] > source["x"] + source["width"]


def test_the_first_screen_has_the_sources_the_theorems_and_the_faults(page, whole_site):
    page.set_viewport_size({"width": 1280, "height": 720})
    page.goto(whole_site.as_uri())
    seen = " ".join(
        page.locator("main :is(h2, p)").evaluate_all(
            "parts => parts.filter(x => x.getBoundingClientRect().bottom <= 720).map(x => x.innerText)"
        )
    )
    wanted = [f"Theorem {number}" for number in (2, 11, 13, 6.1, 6.2, 6.4)]
    wanted += ["Hao Liang", "Yingjie Fei and Ruitu Xu", "no person has reviewed"]
    wanted += page.locator("#faults p").all_inner_texts()
    assert [words for words in wanted if words not in seen] == []
    assert "clipped" in page.inner_text("#faults")


def test_the_filter_outlasts_back_and_a_reload(page, whole_site):
    def state():
        rows = page.locator("#claims tbody tr:not([hidden]) td:first-child code").all_inner_texts()
        return rows, page.input_value("#filter input"), page.input_value("#filter select")

    filtered = (["cascaded.fact-4.3"], "CASCADED.fact-4.3", "refuted")
    page.goto(whole_site.as_uri())
    page.fill("#filter input", filtered[1])
    page.select_option("#filter select", "refuted")
    assert state() == filtered
    page.click("#claims tbody tr:not([hidden]) td:first-child a")
    page.wait_for_url("**/cascaded.fact-4.3.html")
    page.go_back()
    assert state() == filtered
    page.reload()
    assert state() == filtered
    page.goto("about:blank")
    page.goto(f"{whole_site.as_uri()}#verdict=unheard-of")
    assert len(state()[0]) == len(ledger())


def test_every_formula_and_table_fits_a_phone_a_laptop_and_paper(page, write_without_plots):
    page.set_viewport_size({"width": 390, "height": 800})
    open_as_one_page(page, write_without_plots(results_on_record()), "<main>(.*)</main>")
    assert page.locator("#proof math").count() > 1000
    assert page.locator("#statement .formula").count() >= sum(bool(each.about.latex) for each in ledger())
    for width, media in [(390, "screen"), (1280, "screen"), (PAPER_WIDTH, "print")]:
        page.emulate_media(media=media)
        page.set_viewport_size({"width": width, "height": 800})
        faults = page.evaluate(MEASURE)
        assert not faults, "\n".join([f"at {width} px:", *dict.fromkeys(faults)])
    peeling = page.text_content("[data-page='cascaded.lemma-6.6.peeling'] #statement .formula")
    assert "⌈" in peeling or "⌊" in peeling


def test_no_arrow_runs_behind_a_box_and_every_label_fits_its_own(page, whole_site):
    open_as_one_page(page, whole_site, '<div class="scroll".*?</div>')
    assert page.locator("svg.graph").count() > 20
    assert page.locator("svg.mdp").count() > 5
    faults = page.evaluate(
        """() => [...document.querySelectorAll(".scroll svg")].flatMap(svg => {
          const holds = (box, x, y, margin) => x > box.x + margin && x < box.x + box.width - margin
            && y > box.y + margin && y < box.y + box.height - margin;
          const points = [...svg.querySelectorAll("path")].flatMap(path => {
            const length = path.getTotalLength();
            return Array.from({length: 20}, (_, k) => path.getPointAtLength(length * k / 20));
          });
          return [...svg.querySelectorAll("g")].filter(group => {
            const box = group.querySelector("rect").getBBox();
            return points.some(({x, y}) => holds(box, x, y, 3)) || group.getBBox().width > box.width + 0.5;
          }).map(group => group.textContent);
        })"""
    )
    assert faults == []


def test_paper_has_the_whole_of_each_graph_and_of_each_fold(page, whole_site, write_without_plots):
    page.goto(whole_site.as_uri())
    page.set_viewport_size({"width": PAPER_WIDTH, "height": 800})
    page.emulate_media(media="print")
    edges = page.locator("svg.graph").evaluate_all("all => all.map(svg => svg.getBoundingClientRect().right)")
    assert len(edges) >= 2
    assert max(edges) <= PAPER_WIDTH
    page.emulate_media(media="null")
    site = write_without_plots([each for each in results_on_record() if each.id == "cascaded.lemma-b.1"])
    page.goto((site.parent / "claims/cascaded.lemma-b.1.html").as_uri())
    assert page.locator("details:not([open])").count() > 0
    page.evaluate(
        """() => {
          addEventListener("beforeprint", () => self.folded = document.querySelector("details:not([open])"));
        }"""
    )
    page.pdf()
    assert page.evaluate("self.folded === null")
    assert page.locator("details[open]").count() == 0


def test_formulas_and_graphs_take_forced_colours(page, whole_site):
    page.emulate_media(forced_colors="active", color_scheme="dark")
    page.goto((whole_site.parent / "claims/cascaded.theorem-6.1.html").as_uri())

    def style(selector, name):
        return page.locator(selector).first.evaluate(f"element => getComputedStyle(element).{name}")

    ground = style("body", "backgroundColor")
    assert ground == style(".graph rect", "fill") == "rgb(0, 0, 0)"
    assert style("mi", "color") == style(".graph path", "stroke") == "rgb(255, 255, 255)"
    assert style(".graph text", "fill") == style("nav a", "color") != ground


@pytest.mark.parametrize("width", [390, 1280])
def test_no_page_overflows_and_no_link_is_dead(page, whole_site, own_site, width):
    page.set_viewport_size({"width": width, "height": 700})
    files = {path.as_uri() for site in (whole_site, own_site) for path in site.parent.rglob("*")}
    for path in (whole_site, *own_site.parent.rglob("*.html")):
        page.goto(path.as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= width, path.name
        links = page.evaluate("[...document.links].map(link => link.href.split('#')[0])")
        assert set(links) <= files


def test_users_text_stays_text(page, own_site):
    for path in (own_site, *(own_site.parent / "claims").glob("*script*")):
        page.goto(path.as_uri())
        assert page.title() != "run"
        assert page.locator("script:not([src]), img[src=x], svg b, svg i, math b").count() == 0
        assert HOSTILE in page.inner_text("main")
    assert page.text_content("#statement .formula") == "<b>bold</b>"
    assert len(list((own_site.parent / "claims").iterdir())) == 6


def test_a_theorems_page_links_its_steps_and_marks_a_repaired_slip(page, own_site):
    page.goto((own_site.parent / "claims/theorem.html").as_uri())
    assert page.locator("#statement a[href$='step.repaired.html']").count() == 1
    assert "`" not in page.inner_text("main")
    assert "slip of typing; repair tested" in page.inner_text("#relations")
    box = page.locator(".graph a[href$='/step.html'] .refuted text")
    assert box.all_text_contents() == ["step", "refuted, a slip", "repair tested"]
    assert page.locator(".graph path.refuted").count() == 2
