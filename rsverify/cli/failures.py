"""A message and an exit code for whatever stops a command. Python and click would exit with a verdict's 1."""

import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

import click
from click.exceptions import Exit

from rsverify.cli.output import BAD_INPUT, INTERRUPTED, UNDECIDED
from rsverify.errors import RsverifyError, UndecidedError


@contextmanager
def failures_explained() -> Iterator[None]:
    try:
        yield
    except Exit:
        raise
    except click.ClickException as error:
        error.show()
        raise Exit(BAD_INPUT) from None
    except BaseException as error:
        if isinstance(error, SystemExit) and _origin(error)[0].startswith(f"{__package__}."):
            raise
        code, message = _explanation(error)
        click.echo(message, err=True)
        raise Exit(code) from None


def _explanation(error: BaseException) -> tuple[int, str]:
    if isinstance(error, UndecidedError):
        return UNDECIDED, f"Undecided: {error}"
    if isinstance(error, RsverifyError):
        return BAD_INPUT, f"Error: {error}"
    if isinstance(error, KeyboardInterrupt | click.Abort):
        return INTERRUPTED, "Interrupted."
    if isinstance(error, MemoryError):
        return UNDECIDED, "Error: out of memory; try a smaller problem"
    if isinstance(error, OSError) and isinstance(error.filename, str | bytes | os.PathLike):
        return BAD_INPUT, f"Error: {os.fsdecode(error.filename)}: {error.strerror or error}"
    place = "{}, line {}".format(*_origin(error))
    if isinstance(error, SystemExit):
        return BAD_INPUT, f"Error: {place} called sys.exit({error.code!r}) before there was a result"
    if sys.flags.dev_mode:
        traceback.print_exception(error)
    return UNDECIDED, (
        f"Error: rsverify failed unexpectedly, and gives no verdict: {type(error).__name__}: {error} "
        f"(in {place}). For the details, run the command as: python -X dev -m rsverify ..."
    )


def _origin(error: BaseException) -> tuple[str, int]:
    """The module and line that raised `error`."""
    *_, (frame, line) = traceback.walk_tb(error.__traceback__)
    return str(frame.f_globals.get("__name__", frame.f_code.co_filename)), line
