import shutil
from dataclasses import replace

import pytest

from rsverify.report import pages, write_report
from tests.headline import results_on_record


@pytest.fixture(scope="session")
def write_without_plots(tmp_path_factory):
    def write(results):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(pages, "figures_for", lambda *arguments, seed: [])
            return write_report(results, tmp_path_factory.mktemp("site"))

    return write


@pytest.fixture(scope="session")
def whole_site(write_without_plots):
    """The whole ledger's report but for its proofs, which take most of the time to write."""
    return write_without_plots([replace(result, certificate=None) for result in results_on_record()])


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
    page.set_default_timeout(300_000)
    page.on("pageerror", problems.append)
    # Leaving a page aborts what it was still loading.
    page.on("requestfailed", lambda request: "ABORTED" in request.failure or problems.append(request))
    yield page
    page.close()
    assert problems == []
