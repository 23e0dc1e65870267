"""Check claims within a time limit, one at a time or on every core."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor, as_completed
from contextlib import contextmanager
from functools import partial
from typing import Any

from rsverify.arithmetic.exact import whole_number
from rsverify.claims.context import EFFORTS
from rsverify.claims.definition import Claim
from rsverify.claims.result import Result
from rsverify.claims.verdicts import out_of_time, reach_verdict
from rsverify.errors import InputError, Notice, UndecidedError

SECONDS = {"quick": 60.0, "standard": 180.0, "deep": 1800.0}
_OBJECTS_PER_COLLECTION = 50_000

_shared_jobs: list[Callable[[], Result]] = []
"""Claims hold closures, which do not pickle, so forked workers find them here."""


class _OutOfTime(BaseException):
    """Not an Exception, so that neither the claim nor Hypothesis swallows it."""


def check(claim: Claim, *, effort: str = "standard", seed: int = 0, seconds: float | None = None) -> Result:
    """Prove, test or refute `claim`. It is undecided after `seconds`, by default set by the effort."""
    if not isinstance(claim, Claim):
        raise InputError(f"{claim!r} is not a claim; decorate the function with @claim(...)")
    if effort not in EFFORTS:
        raise InputError(f"effort is {effort!r}; choose from {', '.join(EFFORTS)}")
    job = partial(_quietly, claim, effort, whole_number(seed, "the seed", at_least=0))
    seconds = SECONDS[effort] if seconds is None else seconds
    if not seconds > 0:
        raise InputError(f"the time limit is {seconds}; pass a positive number of seconds")
    try:
        if hasattr(signal, "setitimer") and threading.current_thread() is threading.main_thread():
            with _alarm(seconds):
                return job()
        from rsverify.claims.provers import within

        return within(seconds, job) if hasattr(os, "fork") else job()
    except (_OutOfTime, UndecidedError):
        return out_of_time(claim, seconds)


def check_all(
    claims: Iterable[Claim],
    *,
    effort: str = "standard",
    seed: int = 0,
    progress: Callable[[int, int], None] | None = None,
) -> list[Result]:
    """`check` each claim, in order. On Linux they are spread over the cores, with the same results."""
    jobs: list[Callable[[], Result]] = [partial(check, claim, effort=effort, seed=seed) for claim in claims]
    results: dict[int, Result] = {}
    for index, result in _completed(jobs):
        results[index] = result
        if progress:
            progress(len(results), len(jobs))
    return [results[index] for index in range(len(jobs))]


def _quietly(claim: Claim, effort: str, seed: int) -> Result:
    with warnings.catch_warnings():
        # A claim runs faulty agents on purpose.
        warnings.simplefilter("ignore", Notice)
        return reach_verdict(claim, effort=effort, seed=seed)


@contextmanager
def _alarm(seconds: float) -> Iterator[None]:
    def interrupt(*_: Any) -> None:
        raise _OutOfTime

    earlier_handler = signal.signal(signal.SIGALRM, interrupt)
    earlier_timer = signal.setitimer(signal.ITIMER_REAL, seconds, 1.0)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, *earlier_timer)
        signal.signal(signal.SIGALRM, earlier_handler)


def _completed(jobs: list[Callable[[], Result]]) -> Iterator[tuple[int, Result]]:
    can_fork = sys.platform == "linux" and not multiprocessing.current_process().daemon
    workers = min(len(os.sched_getaffinity(0)), len(jobs) // 4) if can_fork else 1
    if workers < 2:
        yield from enumerate(job() for job in jobs)
        return
    _shared_jobs[:] = jobs
    others = set(multiprocessing.active_children())
    with ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _start_worker) as pool:
        try:
            futures = {pool.submit(_run_shared, index): index for index in range(len(jobs))}
            for future in as_completed(futures):
                yield futures[future], future.result()
        except BaseException:
            for worker in set(multiprocessing.active_children()) - others:
                worker.terminate()
            raise


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # sympy and Hypothesis hold many objects, and every collection would walk them all.
    gc.freeze()
    gc.set_threshold(_OBJECTS_PER_COLLECTION)


def _run_shared(index: int) -> Result:
    return _shared_jobs[index]()
