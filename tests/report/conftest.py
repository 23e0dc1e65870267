import json
import shutil

import pytest

from rsverify.claims import Evidence, Result, Verdict
from rsverify.papers import ledger, recorded_verdicts
from rsverify.report import pages, write_report


def on_record(claim, verdict):
    """The claim's stored verdict, proof and counterexample, which is all that its formulas are made from."""
    about, is_proved = claim.about, verdict is Verdict.PROVED and claim.certificate
    method = "argument" if about.argument else "divergence" if about.family else "counterexample"
    return Result(
        id=claim.id,
        statement=claim.statement,
        verdict=verdict,
        evidence=Evidence(
            method="proof" if is_proved else method if verdict is Verdict.REFUTED else "search",
            summary="On record.",
        ),
        counterexample=about.counterexample if verdict is Verdict.REFUTED else None,
        about=about,
        certificate=json.loads(claim.certificate.read_text()) if is_proved else None,
    )


@pytest.fixture(scope="session")
def whole_site(tmp_path_factory):
    """The whole ledger's report, without the minutes that its searches and plots would take."""
    verdicts = recorded_verdicts()
    results = [on_record(claim, verdicts[claim.id]) for claim in ledger()]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pages, "figures_for", lambda *arguments, seed: [])
        return write_report(results, tmp_path_factory.mktemp("whole"))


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
    # Leaving a page aborts what it was still loading.
    page.on("requestfailed", lambda request: "ABORTED" in request.failure or problems.append(request))
    yield page
    page.close()
    assert problems == []
