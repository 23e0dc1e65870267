from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from rsverify.cli import main

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def cases():
    """The folder of small MDP files that ship with the tests."""
    return Path(__file__).parent / "data" / "cases"


@pytest.fixture(scope="session")
def public_data():
    """The folder of third-party MDP files, which are not part of this repository."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public MDP files are not beside this checkout")
    return folder


@pytest.fixture
def cli():
    """Run `rsverify` in this process; the result has exit_code, stdout and stderr."""
    return lambda *arguments: CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
