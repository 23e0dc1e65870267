"""The one way that rsverify writes a file: whole or not at all, and never over an input."""

import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TypeAlias

from rsverify.errors import InputError, WriteError

AnyPath: TypeAlias = str | os.PathLike[str]


def write_whole(path: AnyPath, content: str | bytes) -> None:
    """Write bytes, or text as UTF-8 with its line ends as given. A failure leaves `path` as it was."""
    write_together({Path(path): content})


def write_together(contents: Mapping[Path, str | bytes]) -> None:
    """Write several files. None is replaced until all are written; then they are, in the order given."""
    with ExitStack() as drafts:
        for path, content in reversed(list(contents.items())):
            draft = drafts.enter_context(replacing(path))
            draft.write_bytes(content.encode("utf-8") if isinstance(content, str) else content)


@contextmanager
def replacing(path: AnyPath) -> Iterator[Path]:
    """Yield a temporary path of the same name, whose file takes the place of `path` if the block succeeds.

    A link is followed and an earlier file's permissions are kept. An OSError becomes a WriteError.
    """
    with _explaining_failure(path):
        if os.path.exists(path) and not os.path.isfile(path):
            # A pipe or a device, like /dev/stdout, holds nothing to lose and must not be renamed over.
            yield Path(path)
            return
        target = Path(os.path.realpath(path))
        if target.exists() and not os.access(target, os.W_OK):
            raise PermissionError("it is read-only")
        with tempfile.TemporaryDirectory(prefix=".rsverify-", dir=target.parent) as folder:
            draft = Path(folder, Path(path).name)
            yield draft
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)


def refuse_overwriting(output: AnyPath | None, *inputs: AnyPath | None) -> None:
    """Refuse an output that is one of the inputs, by any name. Inputs that are not files are passed over."""
    if output is None or not os.path.isfile(output):
        return
    for source in inputs:
        if source is not None and os.path.isfile(source) and os.path.samefile(output, source):
            raise InputError(f"writing {output} would destroy the input {source}; choose another file name")


@contextmanager
def _explaining_failure(path: AnyPath) -> Iterator[None]:
    try:
        yield
    except WriteError:
        raise
    except OSError as error:
        has_folder = Path(path).parent.is_dir()
        reason = (error.strerror or error) if has_folder else f"there is no folder {Path(path).parent}"
        raise WriteError(f"cannot write {path}: {reason}. Nothing there was changed") from error
