"""Where a sweep's runs are played: on this machine's cores, on the caller's executor or on Dask."""

import os
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from importlib.util import find_spec
from queue import Empty, SimpleQueue
from typing import Any

from rsverify.arithmetic.exact import whole_number
from rsverify.errors import InputError, UndecidedError, import_extra, notify
from rsverify.mdp import MDP
from rsverify.simulation.results import Run
from rsverify.simulation.running import execute
from rsverify.simulation.settings import Settings

MAX_WORKERS = 1024
_CONNECT_SECONDS = 5
_WORKER_SECONDS = 30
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
            _check_cluster(client, address)
            yield client.get_executor(pure=False)
        except (distributed.KilledWorker, distributed.comm.CommClosedError) as error:
            raise _lost(error) from error


def _check_cluster(client: Any, address: str) -> None:
    """The scheduler unpickles every task too, so it needs the package as much as the workers do."""
    probe = partial(find_spec, "rsverify")
    if client.run_on_scheduler(probe) is None:
        raise InputError(
            f"the Dask scheduler at {address} lacks rsverify; install it there and on each worker"
        )
    if not client.nthreads():
        notify(f"the Dask scheduler at {address} has no worker; waiting up to {_WORKER_SECONDS} s for one")
        deadline = time.monotonic() + _WORKER_SECONDS
        while not client.nthreads():
            if time.monotonic() > deadline:
                raise InputError(
                    f"no worker joined the Dask scheduler; start one with: dask worker {address}"
                )
            time.sleep(_POLL_SECONDS)
    if lacking := [worker for worker, found in client.run(probe).items() if found is None]:
        raise InputError(f"the Dask worker at {lacking[0]} lacks rsverify; install it on each worker")


def check_place(workers: int | None, executor: Executor | None, scheduler: str | None) -> None:
    if sum(choice is not None for choice in (workers, executor, scheduler)) > 1:
        raise InputError("pass only one of workers, executor and scheduler")
    if workers is not None:
        whole_number(workers, "workers", at_most=MAX_WORKERS)


def pool_for(
    workers: int, executor: Executor | None, scheduler: str | None, tally: Tally
) -> AbstractContextManager[Executor]:
    if scheduler is not None:
        return dask_cluster(scheduler)
    return threads(workers, tally) if executor is None else nullcontext(executor)


def _lost(error: BaseException) -> UndecidedError:
    return UndecidedError(
        f"the workers were lost before the runs ended ({type(error).__name__}: {error}); "
        "a sweep with a store resumes from the runs that finished"
    )


def in_order(executor: Executor | None, jobs: Iterable[Callable[[], Any]]) -> Iterator[Any]:
    """The results of `jobs`, done here if there is no executor. Those left unread are cancelled."""
    if executor is None:
        yield from (job() for job in jobs)
        return
    futures = [executor.submit(job) for job in jobs]
    try:
        yield from (future.result() for future in futures)
    except (BrokenExecutor, CancelledError) as error:
        raise _lost(error) from error
    finally:
        for future in futures:
            future.cancel()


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
