"""Write results as a static site that opens from disk."""

import json
import os
import platform
import re
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path

from rsverify import __version__
from rsverify.claims import Result
from rsverify.errors import InputError
from rsverify.files import write_together

FORMAT, VERSION = "rsverify-report", 1
_RECORD = "report.json"
_LIBRARIES = ("python-flint", "mpmath", "sympy", "hypothesis", "numpy", "numba")
_OWN_FILE = re.compile(r"(claims|assets)/[\w.-]+|index\.html")


def write_report(
    results: Sequence[Result],
    folder: str | os.PathLike[str],
    *,
    effort: str = "standard",
    seed: int = 0,
    file: str | os.PathLike[str] | None = None,
) -> Path:
    """Write the site and return its front page. `effort`, `seed` and `file` say how the results were made.

    An earlier report in `folder` is replaced, or stays whole if a write fails. No other file is touched.
    """
    from rsverify.report.pages import site_files

    folder = Path(folder)
    earlier = earlier_files(folder)
    versions = {"rsverify": __version__, "Python": platform.python_version()}
    versions |= {name: metadata.version(name) for name in _LIBRARIES}
    settings = {"effort": effort, "seed": seed, "file": file and str(file), "versions": versions}
    files = site_files(results, settings)
    for name in files.keys() - earlier:
        if (folder / name).exists():
            raise InputError(f"{folder / name} is not part of an earlier report; choose another folder")
    record = {"format": FORMAT, "version": VERSION, **settings, "files": sorted(files)}
    record["claims"] = [result.to_json() for result in results]
    # The record lands first, so that even a killed process leaves a folder that is known to be ours.
    contents = {folder / _RECORD: json.dumps(record, indent=1)} | {folder / x: files[x] for x in files}
    for parent in {path.parent for path in contents}:
        parent.mkdir(parents=True, exist_ok=True)
    write_together(contents)
    for name in earlier - files.keys():
        (folder / name).unlink(missing_ok=True)
    return folder / "index.html"


def earlier_files(folder: Path) -> set[str]:
    """The files of a report already in `folder`. Refuses a folder that holds someone else's site."""
    if not any((folder / name).exists() for name in (_RECORD, "index.html")):
        return set()
    try:
        record = json.loads((folder / _RECORD).read_bytes())
        if record["format"] == FORMAT and record["version"] <= VERSION:
            return {name for name in record["files"] if _OWN_FILE.fullmatch(name)}
    except (OSError, ValueError, KeyError, TypeError):
        pass
    raise InputError(
        f"{folder} has an index.html or {_RECORD} that this version did not write; choose another folder"
    )
