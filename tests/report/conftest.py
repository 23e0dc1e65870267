import shutil

import pytest

from rsverify.report import pages, write_report
from tests.headline import results_on_record


@pytest.fixture(scope="session")
def whole_site(tmp_path_factory):
    """The whole ledger's report, without the minutes that its searches and plots would take."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pages, "figures_for", lambda *arguments, seed: [])
        return write_report(results_on_record(), tmp_path_factory.mktemp("whole"))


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
