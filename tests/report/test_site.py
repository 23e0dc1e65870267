import json
import resource
import shutil
from pathlib import Path

import pytest

from rsverify import About, InputError, at_most, check_all, claim, samples
from rsverify.mdp import build_mdp
from rsverify.papers import ledger
from rsverify.papers.index import papers_at
from rsverify.report import write_report
from rsverify.report.figures import figures_for
from rsverify.report.mathematics import typeset

HOSTILE = '"><script>document.title = "run"</script><img src=x onerror="document.title = \'run\'">'


def small(id, right, **about):
    return claim(id, About(**about), x=samples(1))(lambda x: at_most(x, right))


@pytest.fixture(scope="module")
def own_site(tmp_path_factory):
    labelled = build_mdp([("<b>", "<i>", "<b>", 1, 1)], horizon=2)
    text = dict.fromkeys(("title", "place", "reading", "scope"), HOSTILE)
    claims = [
        small("step", 0, repair="step.repaired"),
        small("step.repaired", 1),
        small("theorem", 2, uses=("step", "circle")),
        small("circle", 2, uses=("theorem",)),
        small("../Step", 2, latex=r"\frac{"),
        claim(HOSTILE, About(**text, latex=rf"\text{{{HOSTILE}}}"), mdp=samples(labelled))(
            lambda mdp: at_most(1, 0, HOSTILE)
        ),
    ]
    return write_report(check_all(claims), tmp_path_factory.mktemp("own"), file="mine.py", seed=0)


@pytest.fixture(scope="module")
def ledger_site(tmp_path_factory):
    results = check_all(
        ledger("cascaded.fact-4.3", "cascaded.lemma-b.1", "cascaded.lemma-6.5.size"), effort="quick"
    )
    return write_report(results, tmp_path_factory.mktemp("ledger"), effort="quick")


@pytest.fixture(scope="module")
def browser():
    executable = shutil.which("chromium") or pytest.skip("Chromium is not on PATH")
    quiet = [
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-quic",
        "--disable-sync",
    ]
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable, args=quiet)


@pytest.fixture
def page(browser):
    """A page that may load nothing but local files, and must load them all."""
    page, problems = browser.new_page(offline=True), []
    page.on("pageerror", problems.append)
    page.on("requestfailed", problems.append)
    yield page
    page.close()
    assert problems == []


def test_the_table_filters_and_leads_to_a_full_page(page, ledger_site):
    page.goto(ledger_site.as_uri())
    page.fill("#filter input", "FACT 4.3")
    page.select_option("#filter select", "refuted")
    shown = page.locator("#claims tbody tr:visible")
    assert shown.locator("code").all_inner_texts() == ["cascaded.fact-4.3"]
    shown.locator("a").click()
    page.wait_for_load_state()
    assert page.locator(".formula img").first.evaluate("image => image.naturalWidth") > 100
    assert page.locator("svg.mdp circle").count() == 1
    assert "rsverify explain cascaded.fact-4.3 --effort quick --seed 0" in page.inner_text("pre")
    assert "Fact 4.3, with psi is proved" in page.inner_text("main")
    assert "python-flint" in page.inner_text("footer")


@pytest.mark.parametrize("width", [375, 1366])
def test_no_page_overflows_and_no_link_is_dead(page, ledger_site, own_site, width):
    page.set_viewport_size({"width": width, "height": 700})
    for site in (ledger_site, own_site):
        files = {path.as_uri() for path in site.parent.rglob("*")}
        for path in site.parent.rglob("*.html"):
            page.goto(path.as_uri())
            assert page.evaluate("document.documentElement.scrollWidth") <= width, path.name
            links = page.evaluate("[...document.links].map(link => link.href.split('#')[0])")
            assert set(links) <= files


def test_users_text_stays_text(page, own_site):
    for path in (own_site, *(own_site.parent / "claims").glob("*script*")):
        page.goto(path.as_uri())
        assert page.title() != "run"
        assert page.locator("script:not([src]), img[src=x], svg b, svg i").count() == 0
        assert HOSTILE in page.inner_text("main")
    assert len(list((own_site.parent / "claims").iterdir())) == 6


def test_the_graph_shows_what_rests_on_a_refuted_step(page, own_site):
    page.goto(own_site.as_uri())
    assert sorted(page.locator(".graph .shaky text").all_text_contents()) == ["circle", "theorem"]
    assert page.locator(".graph .refuted text").all_text_contents() == ["step"]
    assert page.locator(".graph path.broken").count() == 1


def test_every_formula_of_the_ledger_is_typeset():
    assert [each.id for each in ledger() if not all(image for _, image in typeset(each.about.latex))] == []


def test_the_three_plots_belong_to_claims_of_the_ledger():
    ids = {each.id for each in ledger()}
    figures = figures_for(papers_at(None), ids, seed=0)
    assert [set(figure.claims) - ids for figure in figures] == [set(), set(), set()]
    assert all("<svg" in figure.svg for figure in figures)


def test_a_new_report_replaces_the_old_and_nothing_else(tmp_path):
    write_report(check_all([small("old", 1)]), tmp_path)
    (tmp_path / "claims" / "notes.txt").write_text("mine")
    write_report(check_all([small("new", 1)]), tmp_path)
    assert sorted(path.name for path in (tmp_path / "claims").iterdir()) == ["new.html", "notes.txt"]
    assert json.loads((tmp_path / "report.json").read_text())["version"] == 1


def test_a_failed_write_leaves_the_earlier_report_whole_and_replaceable(tmp_path):
    def contents():
        return {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}

    write_report(check_all([small("old", 1)]), tmp_path)
    earlier, results = contents(), check_all([small("new", 1, reading="long " * 20_000)])
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, limits[1]))
    try:
        with pytest.raises(InputError, match=r"cannot write .*File too large"):
            write_report(results, tmp_path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert contents() == earlier
    write_report(results, tmp_path)
    assert [path.name for path in (tmp_path / "claims").iterdir()] == ["new.html"]


@pytest.mark.parametrize("name", ["index.html", "report.json", "assets/style.css"])
def test_someone_elses_files_are_not_overwritten(tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match="choose another folder"):
        write_report(check_all([small("new", 1)]), tmp_path)
    assert [path.read_text() for path in tmp_path.rglob("*") if path.is_file()] == ["mine"]


def test_the_command_writes_a_report_beside_its_json(cli, tmp_path):
    result = cli(
        "check", "lemma-d.4", "--effort", "quick", "--seed", 3, "--json", "--report", tmp_path / "site"
    )
    assert (
        json.loads(result.stdout)["claims"]
        == json.loads(Path(tmp_path, "site/report.json").read_text())["claims"]
    )
    assert "seed 3" in (tmp_path / "site/index.html").read_text()


def test_a_folder_that_cannot_be_made_is_refused_before_any_claim_is_checked(cli, tmp_path):
    (tmp_path / "file").write_text("mine")
    result = cli("check", "lemma-d.4", "--effort", "quick", "--report", tmp_path / "file/site")
    assert result.exit_code == 2
    assert "site" in result.stderr
    assert not result.stdout
