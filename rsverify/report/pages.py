"""The files of the site. The templates show each claim's description and add only pictures to it."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from importlib import resources
from typing import Any

import jinja2
from markupsafe import Markup

from rsverify.claims import Fault, Result, Verdict
from rsverify.claims.collection import heads, reproducing_command
from rsverify.evidence import wording
from rsverify.evidence.describing import describe
from rsverify.papers.folder import is_numbered
from rsverify.papers.index import papers_at
from rsverify.papers.overview import overview
from rsverify.report.diagram import mdp_diagrams
from rsverify.report.figures import figures_for
from rsverify.report.graph import dependency_graph
from rsverify.report.mathematics import typeset


def site_files(results: Sequence[Result], settings: Mapping[str, Any]) -> dict[str, str | bytes]:
    by_id, head_of, pages = {result.id: result for result in results}, heads(results), _page_names(results)
    papers = papers_at(settings["file"])
    if not all(id.startswith(tuple(f"{paper.id}." for paper in papers)) for id in by_id):
        papers = []
    statements = [id for id in by_id if head_of[id] == id]
    numbered = [id for id in statements if papers and is_numbered(id)]
    shown = (
        {*numbered, *(id for id in by_id if by_id[id].about.fault is Fault.RESULT)}
        if numbered
        else statements
    )
    first_screen = overview(papers, results)
    theorems = [theorem.result for source in first_screen.sources for theorem in source.theorems]
    goals = [[each.id] for each in theorems] or [statements]
    figures = figures_for(papers, by_id, seed=settings["seed"])
    is_ledger = bool(papers) and settings["file"] is None
    templates = _templates(by_id=by_id, pages=pages, head_of=head_of, is_ledger=is_ledger, **settings)
    files: dict[str, str | bytes] = {
        "index.html": templates.get_template("index.html").render(
            root="",
            overview=first_screen,
            numbered=[by_id[id] for id in numbered],
            graphs=[(ids, graph) for ids in goals if (graph := dependency_graph(by_id, ids, shown))],
            figures=figures,
        )
    }
    for id, result in by_id.items():
        command = reproducing_command(id, **{name: settings[name] for name in ("file", "effort", "seed")})
        files[pages[id]] = templates.get_template("claim.html").render(
            root="../",
            result=result,
            description=describe(result, results, command=command),
            graph=dependency_graph(by_id, [id], shown),
            figures=[figure for figure in figures if id in figure.claims],
        )
    files |= {f"assets/{figure.name}.svg": figure.svg for figure in figures}
    assets = resources.files(__package__).joinpath("assets").iterdir()
    return files | {f"assets/{asset.name}": asset.read_bytes() for asset in assets}


def _templates(**shared: Any) -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        "typeset": typeset,
        "diagrams": mdp_diagrams,
        "counts": _counts,
        "breakable": _breakable,
        "kind": lambda part: type(part).__name__,
    }
    templates.globals |= {"wording": wording, **shared}
    return templates


def _breakable(text: str) -> Markup:
    """In a narrow column a number breaks after its fraction bar, and elsewhere only if it is very long."""
    return Markup("<wbr>").join(re.sub(r"/|[^\s/]{20}", "\\g<0>\0", text).split("\0"))


def _counts(results: Iterable[Result]) -> dict[str, int]:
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
