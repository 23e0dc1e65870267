"""Compile float kernels with numba."""

from collections.abc import Callable
from typing import Any

from numba import njit


def compiled(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """`njit` without the interpreter's lock, cached on disk if some folder can be written to."""
    options = {"nogil": True, "error_model": "numpy", **options}

    def decorate(function: Callable[..., Any]) -> Any:
        try:
            return njit(cache=True, **options)(function)
        except RuntimeError:
            # numba raises this when neither the install nor the home folder is writable.
            return njit(**options)(function)

    return decorate
