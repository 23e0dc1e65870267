"""Where a sweep's runs are played: on this machine's cores, on the caller's executor or on Dask."""

import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from queue import Empty, SimpleQueue

from rsverify.errors import InputError, UndecidedError, import_extra
from rsverify.mdp import MDP
from rsverify.simulation.results import Run
from rsverify.simulation.running import execute
from rsverify.simulation.settings import Settings

_CONNECT_SECONDS = 5
_POLL_SECONDS = 0.1


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Tally:
    """Episodes played in each unfinished run. Threads write it; the caller's thread reads it."""

    def __init__(self) -> None:
        self.playing: dict[Settings, int] = {}
        self.stopped = threading.Event()

    def report(self, settings: Settings, done: int, _total: int) -> None:
        if self.stopped.is_set():
            raise CancelledError
        self.playing[settings] = done


@contextmanager
def threads(workers: int, tally: Tally) -> Iterator[Executor]:
    """The kernel releases the interpreter's lock, so threads use every core and nothing is pickled."""
    with ThreadPoolExecutor(workers) as pool:
        try:
            yield pool
        finally:
            tally.stopped.set()


@contextmanager
def dask_cluster(address: str) -> Iterator[Executor]:
    distributed = import_extra("distributed", "dask")
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"cannot reach a Dask scheduler at {address!r} ({error}); pass one like tcp://127.0.0.1:8786"
        ) from error
    with client:
        try:
            yield client.get_executor(pure=False)
        except (distributed.KilledWorker, distributed.comm.CommClosedError) as error:
            raise _lost(error) from error


def _lost(error: BaseException) -> UndecidedError:
    return UndecidedError(
        f"the workers were lost before the sweep ended ({type(error).__name__}: {error}); "
        "with a store, the same command resumes from the runs that finished"
    )


def play_all(
    executor: Executor,
    mdp: MDP,
    pending: list[Settings],
    *,
    tally: Tally | None,
    keep: Callable[[Run], None],
    tick: Callable[[], None],
) -> None:
    """Hand each run to `keep` as it ends. Only threads can share a `tally`."""
    ended: SimpleQueue[Future[Run]] = SimpleQueue()
    futures: set[Future[Run]] = set()
    try:
        for settings in pending:
            # One callable with no arguments, since Dask would take an MDP apart in search of its own types.
            progress = None if tally is None else partial(tally.report, settings)
            future = executor.submit(partial(execute, mdp, settings, progress=progress))
            futures.add(future)
            future.add_done_callback(ended.put)
        while futures:
            try:
                future = ended.get(timeout=_POLL_SECONDS)
            except Empty:
                pass
            else:
                keep(future.result())
                futures.remove(future)
            tick()
    except (BrokenExecutor, CancelledError) as error:
        raise _lost(error) from error
    finally:
        for future in futures:
            if not future.cancel() and future.done() and not future.exception():
                keep(future.result())
