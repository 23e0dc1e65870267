"""Kernels compile where nothing can be cached, as with a read-only install and home."""

import pytest
from numba import njit

from rsverify.arithmetic.compiling import compiled


def test_a_kernel_runs_when_no_folder_can_hold_its_cache(monkeypatch):
    def refuse(*_arguments, **_options):
        raise PermissionError

    # Permissions would not bind a test that runs as root.
    monkeypatch.setattr("os.makedirs", refuse)

    def double(x):
        return 2 * x

    with pytest.raises(RuntimeError, match="no locator"):
        njit(cache=True)(double)
    assert compiled()(double)(21) == 42
