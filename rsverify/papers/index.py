"""Gather the claims from the modules beside this one."""

import importlib
import json
import pkgutil
import re
from dataclasses import replace
from functools import cache
from pathlib import Path

from rsverify.claims import Claim, Result, Verdict, check
from rsverify.claims.collection import claim_named, claims_in, select
from rsverify.papers.errata import Erratum

SOURCES = {
    "tradeoff": "The slides on RSVI and RSQ (Liang, 2020)",
    "cascaded": "The paper on cascaded gaps (Fei and Xu)",
}
_NUMBERED = re.compile(
    r"\w+\.(?:lemma|theorem|fact|corollary|condition|equation|example)-((?:[a-z]|\d+)(?:\.\d+)?)"
)


def ledger(*patterns: str) -> list[Claim]:
    """The claims of both sources, or those that match a pattern. Numbered statements come first."""
    return select(_all_claims(), patterns)


def explain(id: str, *, effort: str = "standard", seed: int = 0) -> Result:
    """Check one claim of the ledger."""
    return check(claim_named(ledger(), id), effort=effort, seed=seed)


def recorded_verdicts() -> dict[str, Verdict]:
    """The verdict that each claim is known to get. It is compared with new verdicts and never decides one."""
    here = Path(__file__).parent
    # A wheel carries a copy of the checkout's folder.
    folder = next(
        path for path in (here / "verdicts", here.parents[1] / "proofs_check/verdicts") if path.is_dir()
    )
    records = (json.loads(path.read_text(encoding="utf-8")) for path in sorted(folder.glob("*.json")))
    return {id: Verdict(verdict) for record in records for id, verdict in record["verdicts"].items()}


def errata() -> list[Erratum]:
    """The distinct faults of what was printed. A fault of one claim alone is told by that claim's scope."""
    faults: dict[str, Erratum] = {}
    told: set[str] = set()
    for source in SOURCES:
        module = importlib.import_module(f"rsverify.papers.{source}.errata")
        for fault in module.ERRATA:
            earlier = faults[fault.title].claims if fault.title in faults else ()
            faults[fault.title] = replace(
                fault, claims=(*earlier, *(f"{source}.{id}" for id in fault.claims))
            )
            told.update(faults[fault.title].claims)
        told.update(f"{source}.{id}" for id in module.UNPRINTED)
    verdicts = recorded_verdicts()
    alone = (claim for claim in ledger() if verdicts[claim.id] is Verdict.REFUTED and claim.id not in told)
    return [
        *faults.values(),
        *(
            Erratum(
                f"{each.about.title} ({each.about.place})",
                f"Claimed: {each.statement}\n\n{each.about.scope}",
                (each.id,),
            )
            for each in alone
        ),
    ]


def is_numbered(id: str) -> bool:
    """Whether `id` names a whole numbered statement, not a part, a step or a remark."""
    return _NUMBERED.fullmatch(id) is not None


@cache
def _all_claims() -> list[Claim]:
    packages = [importlib.import_module(f"rsverify.papers.{source}") for source in SOURCES]
    names = [
        found.name for each in packages for found in pkgutil.iter_modules(each.__path__, f"{each.__name__}.")
    ]
    return sorted(claims_in(*(vars(importlib.import_module(name)) for name in names)), key=_place)


def _place(claim: Claim) -> tuple:
    """By source, then by number with each statement before its parts, then as written."""
    numbered = _NUMBERED.match(claim.id)
    number = (
        [piece.zfill(3) if piece.isdigit() else piece for piece in numbered[1].split(".")]
        if numbered
        else ["~"]
    )
    statement = numbered[0] if numbered else ""
    return list(SOURCES).index(claim.id.partition(".")[0]), number, statement, claim.id != statement
