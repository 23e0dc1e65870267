"""Find and call other people's code, and say where it failed."""

import importlib
import importlib.util
import sys
import sysconfig
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import reduce
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from rsverify.conformance.results import Deviation
from rsverify.errors import InputError

_LIBRARIES = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))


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
    except (Exception, SystemExit) as error:
        message = f"{what} raised {type(error).__name__}: {error}"
        raise Failure(Deviation(kind="exception", message=message, place=_place(error))) from error


@contextmanager
def quiet_arithmetic() -> Iterator[None]:
    """The checks provoke overflow on purpose, and the verdict must not depend on the warning filters."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)
        yield


def value_table(what: str, answer: Any, shape: tuple[int, ...], axes: str) -> np.ndarray:
    """A float copy of `answer`, which may end in one more step if that is the terminal zero."""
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


def resolve(target: str | Callable[..., Any]) -> Callable[..., Any]:
    """`target` itself, or what MODULE:NAME or FILE.py:NAME names, looking in the current folder first."""
    found = _named(target) if isinstance(target, str) else target
    if not callable(found):
        raise InputError(f"{target!r} cannot be called; pass the class or function itself, not an instance")
    return found


def _named(target: str) -> Any:
    source, _, name = target.rpartition(":")
    if not source or not name:
        raise InputError(f"{target!r} is not MODULE:NAME; write it like my_agent:Agent or src/agent.py:make")
    if source.endswith(".py") and not Path(source).is_file():
        raise InputError(f"there is no file {source} (looking from {Path.cwd()})")
    try:
        module = call(f"importing {source}", _import, source)
    except Failure as failure:
        place = failure.deviation.place
        raise InputError(
            f"{failure}" + (f" at {place}" if place else f" (looking in {Path.cwd()})")
        ) from None
    try:
        return reduce(getattr, name.split("."), module)
    except AttributeError:
        own = [key for key, item in vars(module).items() if getattr(item, "__module__", 0) == module.__name__]
        raise InputError(f"{source} has no {name!r}; it defines {', '.join(own) or 'nothing'}") from None


def _import(source: str) -> ModuleType:
    path = Path(source).resolve()
    for folder in (Path.cwd(), path.parent) if source.endswith(".py") else (Path.cwd(),):
        if str(folder) not in sys.path:
            sys.path.insert(0, str(folder))
    importlib.invalidate_caches()
    if not source.endswith(".py"):
        return importlib.import_module(source)
    # Its own name could shadow a module that is already loaded.
    spec = importlib.util.spec_from_file_location(f"_checked_{path.stem}", path)
    assert spec is not None
    assert spec.loader is not None
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _place(error: BaseException) -> str | None:
    """The innermost frame of the user's own, rather than of a library that it called."""
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if frame.filename != __file__ and "importlib" not in frame.filename
    ]
    own = [frame for frame in frames if not frame.filename.startswith(_LIBRARIES)] or frames
    if not own:
        return None
    return f"{own[-1].filename}:{own[-1].lineno}, in {own[-1].name}" + (
        f": {own[-1].line}" if own[-1].line else ""
    )
