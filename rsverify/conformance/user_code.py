"""Call other people's code, and turn whatever goes wrong in it into a deviation."""

import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from rsverify.agents.loading import place_of
from rsverify.conformance.results import Deviation


class Failure(Exception):
    """The code under test raised, or answered outside the protocol."""

    def __init__(self, deviation: Deviation) -> None:
        super().__init__(deviation.message)
        self.deviation = deviation


def protocol_failure(message: str) -> Failure:
    return Failure(Deviation(kind="protocol", message=message))


def call(what: str, function: Callable[..., Any], *arguments: Any) -> Any:
    try:
        return function(*arguments)
    except (Failure, KeyboardInterrupt):
        raise
    except BaseException as error:
        # A TracebackException survives an exception whose own __str__ raises.
        text = str(traceback.TracebackException.from_exception(error))
        message = f"{what} raised {type(error).__name__}: {text}"
        raise Failure(Deviation(kind="exception", message=message, place=place_of(error))) from error


@contextmanager
def quiet_arithmetic() -> Iterator[None]:
    """The checks provoke overflow on purpose, and the verdict must not depend on the warning filters."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)
        yield


def value_table(what: str, answer: Any, shape: tuple[int, ...], axes: str) -> np.ndarray:
    """A float copy of `answer`, which may end in one more step if that is the terminal zero."""
    return call(f"reading the answer of {what}", _table, what, answer, shape, axes)


def _table(what: str, answer: Any, shape: tuple[int, ...], axes: str) -> np.ndarray:
    try:
        table = np.array(answer.tolist() if hasattr(answer, "tolist") else answer, dtype=float)
    except (TypeError, ValueError, OverflowError):
        raise protocol_failure(
            f"{what} returned a {type(answer).__name__} that is not one array of real numbers; "
            f"return only the values, shaped ({axes})"
        ) from None
    if table.shape == (shape[0] + 1, *shape[1:]):
        if not (abs(table[-1]) <= 1e-12).all():
            raise protocol_failure(f"{what} returned H + 1 steps, but the last is not the terminal value 0")
        return table[:-1]
    if table.shape != shape:
        found = "None" if answer is None else f"shape {table.shape}"
        hint = "; are the axes in another order?" if sorted(table.shape) == sorted(shape) else ""
        raise protocol_failure(f"{what} returned {found}, expected shape ({axes}) = {shape}{hint}")
    return table
