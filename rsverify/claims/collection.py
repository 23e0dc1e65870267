"""Find claims, pick among them, and see how they rest on one another."""

import difflib
import os
import runpy
import shlex
import sys
import traceback
from collections.abc import Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from rsverify.claims.definition import Claim, linked
from rsverify.claims.result import Result
from rsverify.errors import InputError
from rsverify.workers import exits_raised


def claims_in(*namespaces: Mapping[str, Any]) -> list[Claim]:
    """The claims in modules' globals, alone or in lists, in the order they were written."""
    found: dict[str, Claim] = {}
    for value in (value for namespace in namespaces for value in namespace.values()):
        for item in value if isinstance(value, list | tuple) else [value]:
            if isinstance(item, Claim) and found.setdefault(item.id, item) is not item:
                raise InputError(f"two claims have the id {item.id!r}; give each its own")
    return list(found.values())


def load_claims(path: str | os.PathLike[str]) -> list[Claim]:
    """Run a Python file and return the claims that it defines."""
    path = Path(path)
    if not path.is_file():
        raise InputError(f"there is no file {path}")
    folder = str(path.resolve().parent)
    if folder not in sys.path:
        sys.path.insert(0, folder)
    try:
        with exits_raised():
            claims = linked(claims_in(runpy.run_path(str(path), run_name=path.stem)))
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        lines = [
            frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)
        ]
        place = f", line {lines[-1]}" if lines else ""
        raise InputError(f"{path}{place}: {type(error).__name__}: {error}") from error
    if not claims:
        raise InputError(f"{path} defines no claim; decorate a function with @claim(...)")
    return claims


def select(claims: Sequence[Claim], patterns: Iterable[str]) -> list[Claim]:
    """The claims that match any pattern: an id with its parts, a glob, or else a piece of an id."""
    chosen: set[str] = set()
    for pattern in patterns:
        ids, wanted = [claim.id for claim in claims], pattern.lower()
        globs = (wanted, f"{wanted}.*", f"*.{wanted}", f"*.{wanted}.*")
        matches = [id for id in ids if any(fnmatchcase(id.lower(), glob) for glob in globs)]
        matches = matches or [id for id in ids if wanted in id.lower()]
        if not matches:
            raise InputError(f"no claim matches {pattern!r}{_suggestion(pattern, ids)}")
        chosen.update(matches)
    return [claim for claim in claims if not chosen or claim.id in chosen]


def claim_named(claims: Sequence[Claim], id: str) -> Claim:
    named = [claim for claim in claims if claim.id == id]
    named = named or [claim for claim in claims if f".{claim.id}".lower().endswith(f".{id}".lower())]
    if len(named) != 1:
        raise InputError(
            f"there is no claim {id!r}{_suggestion(id, [claim.id for claim in named or claims])}"
        )
    return named[0]


def heads(items: Sequence[Claim | Result]) -> dict[str, str]:
    """For each id, the id of the statement that it is a part, step or repair of; its own if it is none."""
    by_id = {item.id: item for item in items}

    def head(id: str, seen: frozenset[str]) -> str:
        pieces = id.split(".")
        prefixes = (".".join(pieces[:count]) for count in range(len(pieces) - 1, 0, -1))
        parent = next((each for each in (by_id[id].about.part_of, *prefixes) if each in by_id), None)
        return id if parent is None or parent in seen else head(parent, seen | {id})

    return {id: head(id, frozenset()) for id in by_id}


def dependents(items: Sequence[Claim | Result], id: str) -> list[str]:
    """The ids whose proofs lean on `id`, directly or through other claims."""
    reached = {id}
    while users := {item.id for item in items if reached.intersection(item.about.uses)} - reached:
        reached |= users
    return [item.id for item in items if item.id in reached - {id}]


def reproducing_command(id: str, *, file: str | os.PathLike[str] | None, effort: str, seed: int) -> str:
    source = ["--file", str(file)] if file else []
    return shlex.join(["rsverify", "explain", id, *source, "--effort", effort, "--seed", str(seed)])


def _suggestion(text: str, ids: list[str]) -> str:
    close = difflib.get_close_matches(text, ids, cutoff=0.4)
    return f"; did you mean {' or '.join(close)}?" if close else ""
