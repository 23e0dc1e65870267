"""Standard streams that neither a narrow encoding nor a closed pipe can turn into another exit code."""

import io
import sys
from typing import Any, TextIO


class _Outlet(io.FileIO):
    """Discards what follows a failure. One of the kind `harmless` is not even reported."""

    def __init__(self, descriptor: int, harmless: type[OSError]) -> None:
        super().__init__(descriptor, "w", closefd=False)
        self._harmless, self._has_failed = harmless, False

    def write(self, data: Any) -> int:
        try:
            return len(data) if self._has_failed else super().write(data)
        except OSError as error:
            self._has_failed = True
            if isinstance(error, self._harmless):
                return len(data)
            raise OSError(error.errno, error.strerror, "standard output") from None


def prepare_streams() -> None:
    """Redirected output is UTF-8, like every file of ours. If its reader leaves, the command carries on."""
    if sys.stdout is sys.__stdout__ and isinstance(sys.stdout, io.TextIOWrapper):
        if sys.stdout.isatty():
            sys.stdout.reconfigure(errors="backslashreplace")
        else:
            sys.stdout = _reopened(sys.stdout, "utf-8", BrokenPipeError)
    if sys.stderr is sys.__stderr__ and sys.stderr and not sys.stderr.isatty():
        sys.stderr = _reopened(sys.stderr, sys.stderr.encoding, OSError)


def _reopened(stream: TextIO, encoding: str, harmless: type[OSError]) -> TextIO:
    stream.flush()
    buffer = io.BufferedWriter(_Outlet(stream.fileno(), harmless))
    return io.TextIOWrapper(buffer, encoding, errors="backslashreplace", line_buffering=True)
