"""The bounds and derivations of every known paper, read from bounds.py and derivations.py in its folder.

The files are run as data, and need sympy, so each is read on first use.
"""

import runpy
import tomllib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from rsverify.bounds.model import Bound, Derivation
from rsverify.errors import InputError


def _year(folder: Path) -> tuple[int, Path]:
    return tomllib.loads((folder / "paper.toml").read_text(encoding="utf-8"))["year"], folder


REGRET, EXPECTED_REGRET = "regret", "expected regret"
_PAPERS = Path(__file__).resolve().parents[1] / "papers"
OUR_FOLDERS = tuple(sorted((path.parent for path in _PAPERS.glob("*/paper.toml")), key=_year))
_folders = dict.fromkeys(OUR_FOLDERS)


def add_folder(folder: Path) -> None:
    _folders[folder] = None


def known_bounds() -> dict[str, Bound]:
    return _bounds_in(tuple(_folders))


def square_root_rival(id: str) -> Bound | None:
    """For a gap-dependent bound, the square-root bound on the same kind of algorithm."""
    rivals = (_names(folder / "bounds.py").get("SQUARE_ROOT_RIVALS", {}) for folder in _folders)
    return next((known_bounds().get(each[id]) for each in rivals if id in each), None)


def known_derivations() -> dict[str, Callable[[], Derivation]]:
    return {id: derive for folder in _folders for id, derive in _derivations_in(folder).items()}


@cache
def _bounds_in(folders: tuple[Path, ...]) -> dict[str, Bound]:
    bounds: dict[str, Bound] = {}
    for path in (folder / "bounds.py" for folder in folders):
        listed = _names(path).get("BOUNDS", ())
        if not (isinstance(listed, list | tuple) and all(isinstance(each, Bound) for each in listed)):
            raise InputError(f"BOUNDS in {path} must be a list of Bound")
        for bound in listed:
            if bounds.setdefault(bound.id.lower(), bound) is not bound:
                raise InputError(f"{path} has a second bound with the id {bound.id!r}; give each its own")
    return bounds


@cache
def _derivations_in(folder: Path) -> dict[str, Callable[[], Derivation]]:
    return {
        id: cache(derive) for id, derive in _names(folder / "derivations.py").get("DERIVATIONS", {}).items()
    }


@cache
def _names(path: Path) -> dict[str, Any]:
    try:
        return runpy.run_path(str(path)) if path.is_file() else {}
    except (Exception, SystemExit) as error:
        raise InputError(f"{path}: {type(error).__name__}: {error}") from error
