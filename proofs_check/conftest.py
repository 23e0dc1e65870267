import warnings

import pytest

from rsverify.claims.verdicts import reach_verdict
from rsverify.errors import Notice


def pytest_addoption(parser):
    parser.addoption("--effort", choices=["quick", "standard", "deep"], default="standard")
    parser.addoption("--claim-seed", type=int, default=0)


@pytest.hookimpl(wrapper=True)
def pytest_cmdline_main(config):
    """Use every core where pytest-xdist is installed, unless -n says otherwise."""
    if config.getoption("numprocesses", 0) is None and not hasattr(config, "workerinput"):
        config.option.numprocesses = "auto"
    return (yield)


@pytest.fixture(scope="session")
def options(request):
    # pytest reads these options only when this folder is named on its command line.
    effort, seed = (
        request.config.getoption("--effort", "standard"),
        request.config.getoption("--claim-seed", 0),
    )
    return {"effort": effort, "seed": seed}


@pytest.fixture(scope="session")
def check_here(options):
    """`check` starts a process for each call. In this one, claims share their runs."""

    def check(claim, **changes):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", Notice)
            return reach_verdict(claim, **options | changes)

    return check
