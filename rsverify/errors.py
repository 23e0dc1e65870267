"""What rsverify raises and warns about."""

import importlib
import warnings
from inspect import currentframe
from itertools import takewhile
from traceback import walk_stack
from types import ModuleType

__all__ = ["InputError", "LimitError", "Notice", "RsverifyError", "UndecidedError", "UndefinedError"]


class RsverifyError(Exception):
    """The base of every error that rsverify raises on purpose."""


class InputError(RsverifyError, ValueError):
    """The input is wrong. The message gives the value, the reason and what to pass instead."""


class LimitError(InputError):
    """The input is past a stated limit."""


class UndefinedError(InputError):
    """An operation certainly has no real value, like the logarithm of a negative number."""


class WriteError(InputError, OSError):
    """A file cannot be written where it was asked for. What was there before is unchanged."""


class UndecidedError(RsverifyError, ArithmeticError):
    """The working precision or the time allowed cannot settle a question."""


class Notice(UserWarning):
    """Something the user should know about a result, such as a row that was renormalised."""


def notify(message: str) -> None:
    """Warn at the caller's own line, however deep in the package the cause was found."""
    callers = (frame.f_globals.get("__package__") or "" for frame, _ in walk_stack(currentframe()))
    depth = sum(1 for _ in takewhile(lambda package: package.partition(".")[0] == __package__, callers))
    warnings.warn(message, Notice, stacklevel=depth + 1)


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise InputError(
            f"this needs {module.partition('.')[0]}, from the '{extra}' extra. "
            f'Install it with: pip install "rsverify[{extra}]" (in a clone: pip install ".[{extra}]")'
        ) from error
