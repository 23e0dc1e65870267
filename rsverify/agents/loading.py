"""Find other people's code from MODULE:NAME or FILE.py:NAME, and say where it failed."""

import importlib
import importlib.util
import os
import re
import sys
import sysconfig
import traceback
from collections.abc import Callable
from functools import reduce
from pathlib import Path
from types import ModuleType
from typing import Any

from rsverify.errors import InputError

_LIBRARIES = (*(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")), "<frozen")
_OURS = f"{Path(__file__).parents[1]}{os.sep}"


def names_a_factory(agent: Any) -> bool:
    """Whether `agent` is text like MODULE:FACTORY. A name with formulas has an equals sign."""
    return isinstance(agent, str) and bool(re.fullmatch(r"[^=]+:(?!(bonus|rate)$)[\w.]+", agent))


def factory_name(target: str | Callable[..., Any]) -> str:
    return target if isinstance(target, str) else getattr(target, "__name__", "custom")


def resolve(target: str | Callable[..., Any]) -> Callable[..., Any]:
    """`target` itself, or what MODULE:NAME or FILE.py:NAME names, looking in the current folder first."""
    found = _named(target) if isinstance(target, str) else target
    if not callable(found):
        raise InputError(f"{target!r} cannot be called; pass the class or function itself, not an instance")
    return found


def place_of(error: BaseException) -> str | None:
    """The innermost frame of the user's own, rather than of a library that it called."""
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if not frame.filename.startswith(_OURS) and "importlib" not in frame.filename
    ]
    own = [frame for frame in frames if not frame.filename.startswith(_LIBRARIES)] or frames
    if not own:
        return None
    return f"{own[-1].filename}:{own[-1].lineno}, in {own[-1].name}" + (
        f": {own[-1].line}" if own[-1].line else ""
    )


def _named(target: str) -> Any:
    source, _, name = target.rpartition(":")
    if not source or not name:
        raise InputError(f"{target!r} is not MODULE:NAME; write it like my_agent:Agent or src/agent.py:make")
    if source.endswith(".py") and not Path(source).is_file():
        raise InputError(f"there is no file {source} (looking from {Path.cwd()})")
    try:
        module = _import(source)
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        place = place_of(error)
        raise InputError(
            f"importing {source} raised {type(error).__name__}: {error}"
            + (f" at {place}" if place else f" (looking in {Path.cwd()})")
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
