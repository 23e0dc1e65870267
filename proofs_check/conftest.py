import pytest


def pytest_addoption(parser):
    parser.addoption("--effort", choices=["quick", "standard", "deep"], default="standard")
    parser.addoption("--claim-seed", type=int, default=0)


@pytest.fixture(scope="session")
def options(request):
    # pytest reads these options only when this folder is named on its command line.
    effort, seed = (
        request.config.getoption("--effort", "standard"),
        request.config.getoption("--claim-seed", 0),
    )
    return {"effort": effort, "seed": seed}
