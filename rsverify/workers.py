"""Run code that may hang, exit or crash in other processes, which can be stopped and die with their parent.

A worker is a fork, so its jobs need not pickle and it starts at once. Only its answers come back: what a job
does to Python's variables is lost. On a system without fork, a new interpreter is sent copies of the jobs.
"""

import gc
import io
import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import traceback
import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from multiprocessing.connection import wait
from types import ModuleType
from typing import Any, NoReturn, TypeVar

from rsverify.errors import RsverifyError, UndecidedError, notify

Answer = TypeVar("Answer")
Job = Callable[[], Any]
Outcomes = Generator[tuple[int, Any, Exception | None], None, None]

_PATIENCE = 20
"""How many times its processor allowance a job may take on the wall clock."""
_OBJECTS_PER_COLLECTION = 100_000
_LONGEST_WAIT = 3600.0
_LONGEST_TIMER = 1e8

_is_worker = False
_starting = threading.Lock()
"""A fork from another thread would keep a new worker's end of its pipe open, and so hide its death."""


class TimeLimitError(UndecidedError):
    """A job was stopped at its time limit."""


class CrashError(UndecidedError):
    """A worker ended without answering."""


def within(seconds: float, function: Callable[..., Answer], *arguments: Any) -> Answer:
    """`function(*arguments)`, or UndecidedError after `seconds` of processor time. The answer must pickle.

    A limit on processor time gives the same answers on a busy machine as on an idle one.
    """
    [(_, answer, error)] = each_within(seconds, [partial(function, *arguments)])
    if isinstance(error, TimeLimitError):
        raise TimeLimitError(f"no answer within the limit of {seconds:g} seconds")
    if error is not None:
        raise error
    return answer


def each_within(seconds: float, jobs: Sequence[Job]) -> Outcomes:
    """The jobs' outcomes in order, each after at most `seconds` of processor time."""
    patience = _PATIENCE if hasattr(signal, "setitimer") else 2
    return completed(
        [partial(_on_processor_time, seconds, job) for job in jobs], seconds=5 + patience * seconds
    )


def completed(
    jobs: Sequence[Job], *, seconds: float, workers: int = 1, shared: Sequence[object] = ()
) -> Outcomes:
    """Each job's (index, answer, error) as it ends. Each has `seconds` on the clock; a failure costs one job.

    Where an answer holds one of the `shared` objects, it comes back as that very object, pickled or not.
    """
    waiting = deque(range(len(jobs)))
    alive: list[_Worker] = []

    def begin(worker: _Worker) -> None:
        # Neighbouring jobs often share what a worker has cached, so workers start from opposite ends.
        worker.begin(waiting.pop() if alive.index(worker) % 2 else waiting.popleft(), seconds)

    try:
        while waiting or alive:
            while waiting and len(alive) < workers:
                try:
                    with _interrupts_deferred():
                        alive.append(_Worker(jobs, shared))
                except pickle.PicklingError as error:
                    notify(f"this system has no fork, and {error}; so it runs here, with no time limit")
                    yield from ((index, *_attempted(jobs[index])) for index in waiting)
                    return
                begin(alive[-1])
            soonest = min(worker.deadline for worker in alive) - time.monotonic()
            ready = wait([worker.connection for worker in alive], min(soonest, _LONGEST_WAIT))
            for worker in list(alive):
                if worker.connection in ready:
                    outcome = worker.outcome()
                elif time.monotonic() >= worker.deadline and not worker.connection.poll():
                    worker.stop()
                    outcome = worker.index, None, TimeLimitError("the time limit was reached")
                else:
                    continue
                if waiting and worker.exit_code is None:
                    begin(worker)
                else:
                    worker.stop()
                    alive.remove(worker)
                yield outcome
    finally:
        for worker in alive:
            worker.stop()


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def exits_raised() -> Iterator[None]:
    """Make `os._exit` raise as `sys.exit` does, for users' code that has to run outside a worker.

    It would otherwise end this process with no result, and with an exit code that reads as a verdict.
    """
    leave, caller = os._exit, (os.getpid(), threading.get_ident())

    def raising(status: int) -> NoReturn:
        if (os.getpid(), threading.get_ident()) == caller:
            raise SystemExit(f"os._exit({status})")
        leave(status)

    os._exit = raising
    try:
        yield
    finally:
        os._exit = leave


@contextmanager
def _interrupts_deferred() -> Iterator[None]:
    """Python drops a KeyboardInterrupt that is raised inside one of the hooks round a fork."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    interrupts: list[int] = []
    handler = signal.signal(signal.SIGINT, lambda number, _: interrupts.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.SIG_DFL if handler is None else handler)
        if interrupts:
            signal.raise_signal(signal.SIGINT)


class _Worker:
    def __init__(self, jobs: Sequence[Job], shared: Sequence[object]) -> None:
        self.shared = shared
        self.exit_code: int | None = None
        with _starting:
            self.connection, theirs = multiprocessing.Pipe()
            with theirs:
                start = partial(_fork, self.connection) if hasattr(os, "fork") else _spawn
                self._end = start(theirs, jobs, shared)

    def begin(self, index: int, seconds: float) -> None:
        self.index, self.deadline = index, time.monotonic() + seconds
        with suppress(ConnectionError):  # `outcome` will say how it died.
            self.connection.send(index)

    def outcome(self) -> tuple[int, Any, Exception | None]:
        try:
            reader = _Unpickler(io.BytesIO(self.connection.recv_bytes()))
        except (EOFError, OSError):
            return self.index, None, _cause_of_death(self.stop())
        reader.shared = self.shared
        loaded, error = _attempted(reader.load)
        return (self.index, None, error) if error else (self.index, loaded[0], loaded[1])

    def stop(self) -> int:
        if self.exit_code is None:
            self.exit_code = self._end()
            self.connection.close()
        return self.exit_code


def _fork(ours: Any, theirs: Any, jobs: Sequence[Job], shared: Sequence[object]) -> Callable[[], int]:
    """Start a worker in a process group of its own, and return what ends the group."""
    _flush()
    with warnings.catch_warnings():
        # The time limit also covers a wait for a lock that another thread held.
        warnings.simplefilter("ignore", DeprecationWarning)
        child = os.fork()
    if child == 0:
        try:
            ours.close()
            _serve(theirs, jobs, shared)
        finally:
            os._exit(0)
    os.setpgid(child, child)
    # Its input closes however we end. A thread in the worker could not act during a long call into C.
    guard = subprocess.Popen("read _; kill -9 0", shell=True, stdin=subprocess.PIPE, process_group=child)

    def end() -> int:
        with guard:
            os.killpg(child, signal.SIGKILL)
        os.kill(child, signal.SIGKILL)  # It may have left the group.
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])

    return end


def _spawn(theirs: Any, jobs: Sequence[Job], shared: Sequence[object]) -> Callable[[], int]:
    import cloudpickle

    try:
        copies = cloudpickle.dumps((jobs, shared))
    except Exception as error:
        raise pickle.PicklingError(f"the work cannot be copied to another process ({error})") from error
    process = multiprocessing.get_context("spawn").Process(target=_serve_copies, args=(theirs, copies))
    # The new interpreter would run the user's script again, which the copies do not need.
    script, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
    try:
        process.start()
    finally:
        sys.modules["__main__"] = script

    def end() -> int:
        process.kill()
        process.join()
        return process.exitcode or 0

    return end


def _serve_copies(connection: Any, copies: bytes) -> None:
    def follow(parent: Any) -> None:
        parent.join()
        os._exit(0)

    threading.Thread(target=follow, args=[multiprocessing.parent_process()], daemon=True).start()
    _serve(connection, *pickle.loads(copies))


def _serve(connection: Any, jobs: Sequence[Job], shared: Sequence[object]) -> None:
    global _is_worker, _starting
    _is_worker, _starting = True, threading.Lock()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Collecting the parent's objects would copy every page that holds one.
    gc.freeze()
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    # Python limits the digits of an integer to bound the time, which the time limit now does.
    sys.set_int_max_str_digits(0)
    while True:
        answer, error = _attempted(jobs[connection.recv()])
        if error is not None and not isinstance(error, RsverifyError):
            error.add_note("In the worker:\n" + "".join(traceback.format_tb(error.__traceback__)))
        _flush()
        try:
            reply = pickled((answer, error), shared)
        except Exception as failure:
            reply = pickled((None, CrashError(f"its answer could not be sent back ({error or failure})")))
        connection.send_bytes(reply)


def pickled(value: object, shared: Sequence[object] = ()) -> bytes:
    """`value` as a worker sends it back."""
    places = {id(item): place for place, item in enumerate(shared)}

    class Pickler(pickle.Pickler):
        def persistent_id(self, item: object) -> int | None:
            return places.get(id(item))

    buffer = io.BytesIO()
    (Pickler if shared else pickle.Pickler)(buffer, pickle.HIGHEST_PROTOCOL).dump(value)
    return buffer.getvalue()


class _Unpickler(pickle.Unpickler):
    shared: Sequence[object]

    def persistent_load(self, place: int) -> object:
        return self.shared[place]


def _attempted(job: Job) -> tuple[Any, Exception | None]:
    try:
        return job(), None
    except Exception as error:
        return None, error


def _on_processor_time(seconds: float, job: Job) -> Any:
    if _is_worker and hasattr(signal, "setitimer"):
        # The default action ends the process even inside a long call into C.
        signal.signal(signal.SIGPROF, signal.SIG_DFL)
        signal.setitimer(signal.ITIMER_PROF, min(max(seconds, 1e-3), _LONGEST_TIMER))
    return job()


def _cause_of_death(exit_code: int) -> UndecidedError:
    if exit_code >= 0:
        return CrashError(f"its process ended with exit code {exit_code}")
    if exit_code == -signal.SIGPROF:
        return TimeLimitError("the time limit was reached")
    return CrashError(f"its process was ended by signal {-exit_code} ({signal.strsignal(-exit_code)})")


def _flush() -> None:
    for stream in (sys.stdout, sys.stderr):
        with suppress(AttributeError, OSError, ValueError):
            stream.flush()
