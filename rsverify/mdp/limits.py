"""The sizes past which a source is refused, before any time or memory is spent on it."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rsverify.arithmetic.exact import whole_number
from rsverify.errors import InputError, LimitError

MAX_HORIZON = 100_000
MAX_TRANSITIONS = 5_000_000
MAX_CHOICES = 20_000_000
MAX_FILE_BYTES = 256 * 2**20
MAX_LABEL_LENGTH = 1000
MAX_FRACTION_DIGITS = 4000
"""Of a numerator or denominator. Python refuses to print integers a little longer than this."""

FLOAT_ENGINE = (
    "the float engine takes larger MDPs as arrays: solve_float, or solve --engine float with an .npz"
)


class NoHorizonError(InputError):
    """The source has no steps of its own, and no horizon was given."""


def checked_horizon(horizon: int | None) -> int:
    if horizon is None:
        raise NoHorizonError("the MDP has no steps of its own, so it needs a horizon: pass --horizon")
    return whole_number(horizon, "the horizon", at_most=MAX_HORIZON)


def checked_step(step: int) -> int:
    return whole_number(step, "the step", at_least=0, at_most=MAX_HORIZON - 1)


def check_transitions(count: int) -> None:
    if count > MAX_TRANSITIONS:
        raise LimitError(f"the MDP is past the limit of {MAX_TRANSITIONS:,} transitions; {FLOAT_ENGINE}")


def check_choices(states: int, actions: int, tables: int) -> None:
    if states * actions * tables > MAX_CHOICES:
        raise LimitError(
            f"{states:,} states times {actions:,} actions times {tables:,} distinct steps is past the "
            f"limit of {MAX_CHOICES:,}; {FLOAT_ENGINE}"
        )


def check_bytes(count: int) -> None:
    if count > MAX_FILE_BYTES:
        raise LimitError(f"the data are past the limit of {MAX_FILE_BYTES // 2**20} MiB; {FLOAT_ENGINE}")


def read_bytes(path: Path) -> bytes:
    size = path.stat().st_size
    check_bytes(size)
    with path.open("rb") as file:
        # A pipe has no size to check beforehand.
        data = file.read(size if path.is_file() else MAX_FILE_BYTES + 1)
    check_bytes(len(data))
    return data


def read_text(path: Path) -> str:
    try:
        return read_bytes(path).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(
            f"the file is not UTF-8 text (it has the byte {error.object[error.start]:#04x}); "
            'save it as UTF-8, which spreadsheets call "CSV UTF-8"'
        ) from None


@contextmanager
def collector_paused() -> Iterator[None]:
    """Reading makes millions of tuples and no cycles, so scanning them for cycles only costs time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@contextmanager
def naming(place: object) -> Iterator[None]:
    """Begin the message of any refusal inside the block with `place`."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{place}: {error}") from None
