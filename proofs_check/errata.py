"""Write docs/errata.md from the ledger and its recorded verdicts: python -m proofs_check.errata"""

import re
from pathlib import Path

from rsverify.claims import Fault
from rsverify.claims.collection import dependents
from rsverify.files import write_whole
from rsverify.papers import ledger, recorded_verdicts
from rsverify.papers.folder import is_numbered
from rsverify.papers.index import errata as distinct_faults, papers_at

PAGE = Path(__file__).parents[1] / "docs" / "errata.md"
INTRODUCTION = """\
# Errata

The {count} distinct faults of these sources, as printed. A verdict concerns that text alone.

{sources}

`rsverify explain ID` gives the reading taken, the counterexample worked out, and the exact scope.

A claim marked † is refuted by a [written argument](verdicts.md), of which the machine checks only the
numbers. *Touches* lists the other numbered results whose printed proofs lean on a fault, which does not
refute them.

`python -m proofs_check.errata` writes this page from the ledger.
"""
HEADINGS = {
    Fault.RESULT: "Faults that break a result",
    Fault.PROOF: "Faults that a patch mends",
    Fault.SLIP: "Slips",
}


def errata():
    claims, verdicts, faults = {claim.id: claim for claim in ledger()}, recorded_verdicts(), distinct_faults()
    sources = "\n".join(f"- `{paper.id}`: {_literal(paper.citation)}" for paper in papers_at(None))
    blocks = [INTRODUCTION.format(count=len(faults), sources=sources).rstrip()]

    def weight(fault):
        return min((claims[id].about.fault for id in fault.claims), key=list(Fault).index)

    for kind, heading in HEADINGS.items():
        blocks.append(f"## {heading}")
        for fault in (fault for fault in faults if weight(fault) is kind):
            own = [claims[id] for id in fault.claims]
            repairs = dict.fromkeys(claim.about.repair for claim in own if claim.about.repair)
            touched = dict.fromkeys(id for claim in own for id in dependents(ledger(), claim.id))
            facts = {
                "Refutes": [f"`{claim.id}`{'†' * bool(claim.about.argument)}" for claim in own],
                "Repair": [f"`{id}` ({verdicts[id]})" for id in repairs],
                "Touches": [f"`{id}`" for id in touched if is_numbered(id) and id not in fault.claims],
            }
            listed = "\n".join(f"- {name}: {', '.join(items)}" for name, items in facts.items() if items)
            blocks += [f"### {_literal(fault.title)}", _literal(fault.account), listed]
    return "\n\n".join(blocks) + "\n"


def _literal(text):
    return re.sub(r"([*_<\\])", r"\\\1", text)


if __name__ == "__main__":
    write_whole(PAGE, errata())
