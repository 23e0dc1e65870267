"""The ledger: the claims of the papers whose folders lie beside this file, or of a user's own."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from rsverify.bounds.catalogue import OUR_FOLDERS
from rsverify.claims import Claim, Result, Verdict, check, load_claims
from rsverify.claims.collection import claim_named, select
from rsverify.errors import InputError
from rsverify.papers.errata import Erratum
from rsverify.papers.folder import Paper, load_paper

Source = str | os.PathLike[str] | None
"""A paper's folder, a Python file of claims, or None for the ledger."""


def ledger(*patterns: str) -> list[Claim]:
    """The claims of both sources, or those that match a pattern. Numbered statements come first."""
    return claims_at(None, patterns)


def explain(id: str, *, effort: str = "standard", seed: int = 0) -> Result:
    """Check one claim of the ledger."""
    return check(claim_at(None, id), effort=effort, seed=seed)


def recorded_verdicts() -> dict[str, Verdict]:
    """The verdict that each id, folded ones too, is known to get. It never decides a new verdict."""
    return verdicts_of(papers_at(None)) or {}


def papers_at(source: Source) -> list[Paper]:
    folders = OUR_FOLDERS if source is None else [source] if Path(source).is_dir() else []
    return [load_paper(folder) for folder in folders]


def claims_at(source: Source, patterns: Sequence[str] = ()) -> list[Claim]:
    """A folded claim is given only if a pattern names it."""
    if source is not None and not Path(source).is_dir():
        return select(load_claims(source), patterns)
    papers = papers_at(source)
    claims = [claim for paper in papers for claim in paper.claims]
    folded = {pattern: found for pattern in patterns if (found := _folded(papers, claims, pattern))}
    rest = [pattern for pattern in patterns if pattern not in folded]
    return [*(select(claims, rest) if rest or not folded else []), *folded.values()]


def claim_at(source: Source, id: str, claims: Sequence[Claim] | None = None) -> Claim:
    claims = claims_at(source) if claims is None else claims
    return _folded(papers_at(source), claims, id) or claim_named(claims, id)


def verdicts_of(papers: Sequence[Paper]) -> dict[str, Verdict] | None:
    records = [record for paper in papers if (record := paper.recorded()) is not None]
    verdicts = {id: verdict for record in records for id, verdict in record.items()}
    folded = {id: verdicts[now] for paper in papers for id, now in paper.folded.items() if now in verdicts}
    return verdicts | folded if records else None


def shared_faults(papers: Iterable[Paper]) -> list[Erratum]:
    """The papers' errata. One that several papers list is given once, with the claims of all."""
    shared: dict[str, Erratum] = {}
    for fault in (fault for paper in papers for fault in paper.errata):
        earlier = shared[fault.title].claims if fault.title in shared else ()
        shared[fault.title] = replace(fault, claims=(*earlier, *fault.claims))
    return list(shared.values())


def errata() -> list[Erratum]:
    """The distinct faults of what was printed. A fault of one claim alone is told by that claim's scope."""
    papers, verdicts = papers_at(None), recorded_verdicts()
    shared = shared_faults(papers)
    told = {id for fault in shared for id in fault.claims}.union(*(each.unprinted for each in papers))
    alone = [
        Erratum(f"{about.title} ({about.place})", f"Claimed: {claim.statement}\n\n{about.scope}", (claim.id,))
        for claim, about in ((claim, claim.about) for claim in ledger())
        if verdicts[claim.id] is Verdict.REFUTED and claim.id not in told
    ]
    return [*shared, *alone]


def _folded(papers: Iterable[Paper], claims: Sequence[Claim], name: str) -> Claim | None:
    """The claim that covers a former id, under that id, unless a present id ends in `name` too."""

    def is_named(id: str) -> bool:
        return f".{id}".lower().endswith(f".{name}".lower())

    named = [(id, now) for paper in papers for id, now in paper.folded.items() if is_named(id)]
    if len(named) != 1 or any(is_named(claim.id) for claim in claims):
        return None
    [(id, now)] = named
    covering = next((claim for claim in claims if claim.id == now), None)
    if covering is None:
        raise InputError(f"{id} is folded into {now}, but there is no such claim")
    reading = f"This id is folded into {now}. {covering.about.reading}".strip()
    return replace(covering, id=id, about=replace(covering.about, reading=reading))
