import warnings

import pytest

from rsverify.errors import Notice


@pytest.fixture(autouse=True)
def _no_silent_overflow():
    with warnings.catch_warnings():
        warnings.simplefilter("error", RuntimeWarning)
        warnings.simplefilter("ignore", Notice)
        yield
