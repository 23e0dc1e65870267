"""Run a computation that might never return in a child process, which the kernel stops on time.

The limit is on processor time, so that a busy machine gives the same answers as an idle one.
"""

import gc
import multiprocessing
import os
import pickle
import signal
import sys
import traceback
import warnings
from collections.abc import Callable
from typing import Any, TypeVar

import sympy

from rsverify.errors import RsverifyError, UndecidedError

Answer = TypeVar("Answer")

_PATIENCE = 20
"""How many times its processor allowance a child may take on the wall clock."""
_OBJECTS_PER_COLLECTION = 100_000


def within(seconds: float, function: Callable[..., Answer], *arguments: Any) -> Answer:
    """`function(*arguments)`, or UndecidedError after `seconds` of processor time. The answer must pickle."""
    receiver, sender = multiprocessing.Pipe(duplex=False)
    with receiver:
        with sender:
            stop = _start(sender, seconds, function, arguments)
        try:
            if not receiver.poll(5 + seconds * (_PATIENCE if hasattr(os, "fork") else 2)):
                raise EOFError
            succeeded, answer = receiver.recv()
        except EOFError:
            raise UndecidedError(f"no answer within the limit of {seconds:g} seconds") from None
        finally:
            stop()
    if not succeeded:
        raise answer
    return answer


def _start(*job: Any) -> Callable[[], None]:
    """Start the child and return what ends it. A bare fork is quick, and is allowed in a pool's worker."""
    if not hasattr(os, "fork"):
        process = multiprocessing.Process(target=_answer_pickled, args=(job[0], pickle.dumps(job[1:])))
        process.start()
        return process.kill
    with warnings.catch_warnings():
        # The child only computes, so it never waits for a lock that another thread held.
        warnings.simplefilter("ignore", DeprecationWarning)
        child = os.fork()
    if child == 0:
        try:
            _answer(*job)
        finally:
            os._exit(0)

    def stop() -> None:
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)

    return stop


def _answer_pickled(sender: Any, job: bytes) -> None:
    # Unpickling would otherwise simplify x/x to 1, which has a value at 0.
    with sympy.evaluate(False):
        unpickled = pickle.loads(job)
    _answer(sender, *unpickled)


def _answer(sender: Any, seconds: float, function: Callable[..., Any], arguments: tuple[Any, ...]) -> None:
    if hasattr(signal, "setitimer"):
        # The default action ends the process even inside a long call into C.
        signal.signal(signal.SIGPROF, signal.SIG_DFL)
        signal.setitimer(signal.ITIMER_PROF, max(seconds, 1e-3))
    # Collecting the parent's objects would copy every page that holds one.
    gc.freeze()
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    # Python limits the digits of an integer to bound the time, which the timer now does.
    sys.set_int_max_str_digits(0)
    try:
        sender.send((True, function(*arguments)))
    except Exception as error:
        if not isinstance(error, RsverifyError):
            error.add_note("In the child process:\n" + "".join(traceback.format_tb(error.__traceback__)))
        sender.send((False, error))
