"""Write results as a static site that opens from disk."""

import json
import os
import platform
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from importlib import metadata, resources
from pathlib import Path
from typing import Any

from rsverify import __version__
from rsverify.claims import Fault, Result, Verdict
from rsverify.claims.collection import dependents, heads, reproducing_command
from rsverify.claims.result import describe, models_among
from rsverify.errors import InputError
from rsverify.files import write_together
from rsverify.papers.folder import is_numbered
from rsverify.papers.index import papers_at
from rsverify.report.diagram import mdp_diagram
from rsverify.report.figures import figures_for
from rsverify.report.graph import dependency_graph
from rsverify.report.mathematics import typeset

FORMAT, VERSION = "rsverify-report", 1
_RECORD = "report.json"
_MENDED = "Refuted as printed, and mended by a patch"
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
    folder = Path(folder)
    earlier = earlier_files(folder)
    versions = {"rsverify": __version__, "Python": platform.python_version()}
    versions |= {name: metadata.version(name) for name in _LIBRARIES}
    settings = {"effort": effort, "seed": seed, "file": file and str(file), "versions": versions}
    files = _render(results, settings)
    for name in files.keys() - earlier:
        if (folder / name).exists():
            raise InputError(f"{folder / name} is not part of an earlier report; choose another folder")
    record = {"format": FORMAT, "version": VERSION, **settings, "files": sorted(files)}
    record["claims"] = [result.to_json() for result in results]
    # The record lands first, so that even a killed process leaves a folder that is known to be ours.
    texts = {folder / name: text for name, text in {_RECORD: json.dumps(record, indent=1), **files}.items()}
    for parent in {path.parent for path in texts}:
        parent.mkdir(parents=True, exist_ok=True)
    write_together(texts)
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


def _render(results: Sequence[Result], settings: Mapping[str, Any]) -> dict[str, str]:
    import jinja2

    papers = papers_at(settings["file"])
    titles = {f"{paper.id}.": paper.title for paper in papers}
    is_ledger = all(result.id.startswith(tuple(titles)) for result in results)
    by_id, head_of, pages = {result.id: result for result in results}, heads(results), _page_names(results)
    touches = {result.id: dependents(results, result.id) for result in results if result.verdict == "refuted"}
    rests_on = {id: [fault for fault, touched in touches.items() if id in touched] for id in by_id}
    figures = figures_for(papers, by_id, seed=settings["seed"]) if is_ledger else []
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        "describe": describe,
        "typeset": typeset,
        "models": models_among,
        "diagram": mdp_diagram,
    }
    templates.globals |= {
        "by_id": by_id,
        "pages": pages,
        "rests_on": rests_on,
        "head_of": head_of,
        **settings,
    }
    groups = [
        _group(title, own, results, is_ledger)
        for source, title in (titles if is_ledger else {"": Path(settings["file"] or "Claims").name}).items()
        if (own := [result for result in results if result.id.startswith(source)])
    ]
    front = templates.get_template("index.html")
    files = {
        "index.html": front.render(
            root="",
            groups=groups,
            counts=_counts(results),
            numbered=_counts([each for each in results if is_ledger and is_numbered(each.id)]),
            figures=figures,
        )
    }
    for result in results:
        files[pages[result.id]] = templates.get_template("claim.html").render(
            root="../",
            result=result,
            touches=touches.get(result.id, []),
            parts=[id for id, head in head_of.items() if head == result.id != id],
            figures=[figure for figure in figures if result.id in figure.claims],
            command=reproducing_command(
                result.id, **{name: settings[name] for name in ("file", "effort", "seed")}
            ),
        )
    files |= {f"assets/{figure.name}.svg": figure.svg for figure in figures}
    assets = resources.files(__package__).joinpath("assets").iterdir()
    return files | {f"assets/{asset.name}": asset.read_text(encoding="utf-8") for asset in assets}


def _group(title: str, own: Sequence[Result], results: Sequence[Result], is_ledger: bool) -> dict[str, Any]:
    """One source's share of the front page: its main statements by outcome, and their graph."""
    head_of = heads(results)
    statements = [result for result in own if head_of[result.id] == result.id]
    main = [each for each in statements if is_numbered(each.id) or each.about.fault is Fault.RESULT]
    main = main if is_ledger and len(own) > 25 else statements
    rows: dict[str, list[Result]] = {
        heading: [] for heading in ("Refuted", _MENDED, "Undecided", "Proved", "Tested")
    }
    for result in main:
        is_minor = result.verdict == "refuted" and result.about.fault in (Fault.PROOF, Fault.SLIP)
        rows[_MENDED if is_minor else result.verdict.capitalize()].append(result)
    rest = [result for result in own if result not in main]
    graph = dependency_graph(own, {result.id for result in main})
    return {"title": title, "rows": rows, "rest": _counts(rest), "graph": graph}


def _counts(results: Sequence[Result]) -> dict[str, int]:
    counts = Counter(result.verdict for result in results)
    return {verdict.value: counts[verdict] for verdict in Verdict if counts[verdict]}


def _page_names(results: Sequence[Result]) -> dict[str, str]:
    """File names that are safe and distinct on any file system, whatever the ids hold."""
    pages: dict[str, str] = {}
    for result in results:
        stem = re.sub(r"[^a-z0-9._-]+", "-", result.id.lower()).strip(".-")[:80] or "claim"
        while f"claims/{stem}.html" in pages.values():
            stem += "_"
        pages[result.id] = f"claims/{stem}.html"
    return pages
