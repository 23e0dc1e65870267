"""A paper is a folder: its citation, claims, bounds, figures, errata, certificates and recorded verdicts."""

import importlib
import json
import os
import re
import sys
import tomllib
import traceback
import zlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from types import ModuleType
from typing import Any
from urllib.parse import quote

from rsverify.bounds.catalogue import add_folder
from rsverify.claims import Claim, Result, Verdict
from rsverify.claims.collection import claims_in
from rsverify.claims.definition import linked
from rsverify.errors import InputError
from rsverify.files import write_whole
from rsverify.papers.errata import Erratum
from rsverify.rechecking import save_certificate

VERSION = 1
_NUMBERED = re.compile(
    r"[\w-]+\.(?:lemma|theorem|proposition|fact|corollary|condition|equation|example)-((?:[a-z]|\d+)(?:\.\d+)?)"
)
_NOT_CLAIMS = re.compile(r"bounds|derivations|figures|conftest|test_.*|_.*|.*\W.*")
_KEYS = {
    "version": int,
    "id": str,
    "title": str,
    "citation": str,
    "year": int,
    "main": dict,
    "symbols": dict,
    "numbered": dict,
    "unprinted": list,
    "folded": dict,
}


def is_numbered(id: str) -> bool:
    """Whether `id` names a whole numbered statement, not a part, a step or a remark."""
    return _NUMBERED.fullmatch(id) is not None


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Paper:
    """Get one from `load_paper`. Its Python files are run when they are first needed."""

    folder: Path
    id: str
    title: str
    citation: str = ""
    """The source's full name, which is its title unless paper.toml says more."""
    main: Mapping[str, str] = field(default_factory=dict)
    """For each main theorem's id, what it says in plain words."""
    symbols: Mapping[str, str] = field(default_factory=dict)
    """The source's name for an input: of every claim, or of one, as in "lemma-14.lower"."""
    numbered: tuple[str, ...] = ()
    """The source's numbered statements, each of which must have a claim."""
    unprinted: tuple[str, ...] = ()
    """Refuted claims that nobody printed, and that the errata therefore leave out."""
    folded: Mapping[str, str] = field(default_factory=dict)
    """For each former id, the claim that now covers it."""

    def __repr__(self) -> str:
        return f"Paper({self.id}: {self.title})"

    @cached_property
    def claims(self) -> list[Claim]:
        """By number with each statement before its parts, and then the rest as written."""
        claims = sorted(claims_in(*self._namespaces), key=_place)
        if stray := [claim.id for claim in claims if not claim.id.startswith(f"{self.id}.")]:
            raise InputError(
                f"the claim {stray[0]} is in {self.folder}, so its id must start with '{self.id}.'"
            )
        listed = (set(self.numbered) - self.folded.keys()) | self.main.keys()
        if missing := sorted(listed - {claim.id for claim in claims}):
            raise InputError(f"{self.folder / 'paper.toml'} lists {missing[0]}, which has no claim")
        if not claims:
            raise InputError(f"{self.folder} defines no claim; decorate a function with @claim(...)")
        stored = {path.name: path for path in (self.folder / "certificates").glob("*.json")}
        sheets = {
            f"{self.id}.{id}": sheet
            for namespace in self._namespaces
            for id, sheet in namespace.get("WORKSHEETS", {}).items()
        }
        if unknown := sorted(sheets.keys() - {claim.id for claim in claims}):
            raise InputError(f"{self.folder} has a worksheet for {unknown[0]}, which has no claim")

        def completed(claim: Claim) -> Claim:
            stem = claim.id.removeprefix(f"{self.id}.")
            keys = ((name, key) for name in claim.domains for key in (name, f"{stem}.{name}"))
            symbols = {name: self.symbols[key] for name, key in keys if key in self.symbols}
            worksheet = sheets.get(claim.id, claim.about.worksheet)
            about = replace(claim.about, worksheet=worksheet, symbols={**symbols, **claim.about.symbols})
            return replace(claim, about=about, certificate=stored.get(_certificate_name(claim)))

        return linked(map(completed, claims))

    @property
    def errata(self) -> list[Erratum]:
        """The faults that refute several claims, from any module's ERRATA."""
        return [
            replace(fault, claims=tuple(f"{self.id}.{id}" for id in fault.claims))
            for namespace in self._namespaces
            for fault in namespace.get("ERRATA", ())
        ]

    @property
    def figures(self) -> Mapping[Callable[[Any, int], str], tuple[str, ...]]:
        """From figures.py: each `draw(axes, seed)`, which returns a caption, and the claims it shows."""
        return self._run("figures").get("FIGURES", {}) if (self.folder / "figures.py").is_file() else {}

    def recorded(self) -> dict[str, Verdict] | None:
        """The verdicts in verdicts.json, if there is one. They are compared with new ones and decide none."""
        path = self.folder / "verdicts.json"
        if not path.exists():
            return None
        try:
            record = json.loads(path.read_bytes())
            if record["version"] == VERSION:
                return {id: Verdict(verdict) for id, verdict in record["verdicts"].items()}
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
            pass
        raise InputError(f"{path} is not a record of version {VERSION}; remove it and pass --record")

    def record(self, results: Iterable[Result]) -> None:
        """Write these verdicts to verdicts.json, keeping those of the paper's other claims.

        Each proof's certificate goes into certificates/, so that later checks need not find it again.
        """
        names = {claim.id: _certificate_name(claim) for claim in self.claims}
        results = [result for result in results if result.id in names]
        for result in results:
            (self.folder / "certificates" / _file_name(result.id)).unlink(missing_ok=True)
            path = self.folder / "certificates" / names[result.id]
            if result.certificate and result.evidence.method == "proof":
                path.parent.mkdir(exist_ok=True)
                save_certificate(result.certificate, path)
        known = (self.recorded() or {}) | {result.id: result.verdict for result in results}
        verdicts = {claim.id: known[claim.id] for claim in self.claims if claim.id in known}
        text = json.dumps({"version": VERSION, "verdicts": verdicts}, indent=2)
        write_whole(self.folder / "verdicts.json", f"{text}\n")

    @cached_property
    def _namespaces(self) -> list[dict[str, Any]]:
        names = sorted(path.stem for path in self.folder.glob("*.py"))
        return [self._run(name) for name in names if not _NOT_CLAIMS.fullmatch(name)]

    @cached_property
    def _package(self) -> str:
        """Another folder becomes a package too, so that its files can import one another."""
        if self.folder.parent == Path(__file__).resolve().parent:
            return f"{__package__}.{self.folder.name}"
        package = ModuleType(f"rsverify_paper_{zlib.crc32(bytes(self.folder))}")
        package.__path__ = [str(self.folder)]
        return sys.modules.setdefault(package.__name__, package).__name__

    def _run(self, name: str) -> dict[str, Any]:
        try:
            return vars(importlib.import_module(f"{self._package}.{name}"))
        except (Exception, SystemExit) as error:
            frames = traceback.extract_tb(error.__traceback__)
            own = [frame for frame in frames if Path(frame.filename).parent == self.folder]
            place = f"{own[-1].filename}, line {own[-1].lineno}" if own else self.folder / f"{name}.py"
            raise InputError(f"{place}: {type(error).__name__}: {error}") from error


def load_paper(folder: str | os.PathLike[str]) -> Paper:
    """The paper in a folder that has a paper.toml. Its bounds become known to `find_bound`."""
    return _loaded(Path(folder).resolve())


@cache
def _loaded(folder: Path) -> Paper:
    path = folder / "paper.toml"
    if not path.is_file():
        raise InputError(f"{folder} has no paper.toml; write one that gives the paper's id and title")
    try:
        given = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not TOML in UTF-8: {error}") from None
    for key, value in given.items():
        if not isinstance(value, _KEYS.get(key, ())):
            kinds = ", ".join(f"{name} ({kind.__name__})" for name, kind in _KEYS.items())
            raise InputError(f"{path} has {key} = {value!r}; its keys are {kinds}")
    if given.get("version", VERSION) != VERSION:
        raise InputError(f"{path} has version {given['version']}, but this rsverify reads version {VERSION}")
    id, title = given.get("id", ""), given.get("title", "")
    if not (re.fullmatch(r"[\w-]+", id) and title):
        raise InputError(
            f"{path} needs a title, and an id of letters, digits and hyphens to start its claims' ids"
        )
    add_folder(folder)
    numbered = given.get("numbered", {}).items()
    return Paper(
        folder=folder,
        id=id,
        title=title,
        citation=given.get("citation", title),
        main={f"{id}.{name}": str(words) for name, words in given.get("main", {}).items()},
        symbols={name: str(symbol) for name, symbol in given.get("symbols", {}).items()},
        numbered=tuple(
            f"{id}.{kind}-{number}" for kind, numbers in numbered for number in str(numbers).split()
        ),
        unprinted=tuple(f"{id}.{name}" for name in given.get("unprinted", ())),
        folded={f"{id}.{name}": str(target) for name, target in given.get("folded", {}).items()},
    )


def _certificate_name(claim: Claim) -> str:
    """The theorems of a setting share one."""
    return _file_name(claim.about.theorem.setting.name if claim.about.theorem else claim.id)


def _file_name(id: str) -> str:
    return f"{quote(id, safe='')}.json"


def _place(claim: Claim) -> tuple:
    numbered = _NUMBERED.match(claim.id)
    pieces = numbered[1].split(".") if numbered else ["~"]
    statement = numbered[0] if numbered else ""
    return (
        [piece.zfill(3) if piece.isdigit() else piece for piece in pieces],
        statement,
        claim.id != statement,
    )
