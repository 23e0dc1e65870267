"""Each thread's own precision for Balls, on top of the single one that Arb keeps for the process.

Arb runs at the highest precision that any thread now asks for, and returns to its own when none does. So
other threads can make an enclosure tighter, but never wider or wrong. Taking turns instead would hang a
block that waits for a thread.
"""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

from flint import ctx

from rsverify.errors import UndecidedError

Answer = TypeVar("Answer")

_lock = threading.RLock()
_bits_by_thread: dict[int, int] = {}
_bits_outside_blocks: int = ctx.prec


@contextmanager
def precision(bits: int) -> Iterator[None]:
    """Compute Balls with `bits` of precision inside the block; the earlier precision returns after it."""
    thread = threading.get_ident()
    before = _bits_by_thread.get(thread)
    try:
        _ask(thread, bits)
        yield
    finally:
        _ask(thread, before)


def working_bits() -> int:
    """The precision that this thread asked for. Build on this, since `flint.ctx.prec` may be another's."""
    with _lock:
        return (
            _bits_by_thread.get(threading.get_ident(), _bits_outside_blocks) if _bits_by_thread else ctx.prec
        )


def decided(compute: Callable[[], Answer], *, least_bits: int = 192, most_bits: int = 49_152) -> Answer:
    """Repeat `compute` at growing precision until it raises no UndecidedError, or the bits run out."""
    bits = least_bits
    while bits < most_bits:
        with suppress(UndecidedError), precision(bits):
            return compute()
        bits *= 4
    with precision(most_bits):
        return compute()


def _ask(thread: int, bits: int | None) -> None:
    global _bits_outside_blocks
    with _lock:
        if not _bits_by_thread:
            _bits_outside_blocks = ctx.prec
        if bits is None:
            _bits_by_thread.pop(thread, None)
        else:
            _bits_by_thread[thread] = bits
        ctx.prec = max(_bits_by_thread.values()) if _bits_by_thread else _bits_outside_blocks


def _forget_other_threads() -> None:
    """A forked child has only the thread that forked."""
    for thread in _bits_by_thread.keys() - {threading.get_ident()}:
        _ask(thread, None)
    _lock.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_forget_other_threads
    )
