"""Write docs/errata.md from the ledger and its recorded verdicts: python -m proofs_check.errata"""

import re
from pathlib import Path

from rsverify.claims import Fault
from rsverify.claims.collection import dependents
from rsverify.papers import ledger, recorded_verdicts
from rsverify.papers.index import is_numbered
from rsverify.papers.stalls import START_IN_WORDS
from rsverify.papers.traps import TRAP_IN_WORDS

PAGE = Path(__file__).parents[1] / "docs" / "errata.md"
INTRODUCTION = """\
# Errata

The statements that are refuted as printed. `tradeoff` is the slides and `cascaded` the paper; a verdict
concerns that text alone. `rsverify explain ID` gives the reading taken, the counterexample with both sides'
values, and the exact scope. *Touches* lists the numbered results whose printed proofs lean on the statement,
which does not refute them.

`python -m proofs_check.errata` writes this page from the ledger.

Two witnesses recur.
"""
WITNESSES = {"The clip trap": TRAP_IN_WORDS, "The start at 0": START_IN_WORDS}
HEADINGS = {
    Fault.RESULT: "Faults that break a result",
    Fault.PROOF: "Faults that a patch mends",
    Fault.SLIP: "Slips",
}


def errata():
    claims, verdicts = ledger(), recorded_verdicts()
    lines = [INTRODUCTION, *(f"- **{name}.** {_literal(words)}" for name, words in WITNESSES.items()), ""]
    for fault, heading in HEADINGS.items():
        shows_scope = fault is Fault.RESULT
        columns = ["claim", "where", *["scope"] * shows_scope, "repair", "touches"]
        lines += [f"## {heading}", "", _row(columns), _row(["---"] * len(columns))]
        for claim in claims:
            about = claim.about
            if verdicts[claim.id] == "refuted" and about.fault is fault:
                repair = f"`{about.repair}` ({verdicts[about.repair]})" if about.repair else "none"
                touched = [id.partition(".")[2] for id in dependents(claims, claim.id) if is_numbered(id)]
                where = _literal(f"{about.title} ({about.place})")
                scope = [_literal(_shortened(about.scope))] * shows_scope
                lines.append(_row([f"`{claim.id}`", where, *scope, repair, ", ".join(touched)]))
        lines.append("")
    return "\n".join(lines)


def _shortened(scope):
    for name, words in WITNESSES.items():
        scope = scope.replace(words, f"{name}.")
    return scope


def _literal(text):
    return re.sub(r"([|*_<\\])", r"\\\1", text)


def _row(cells):
    return f"| {' | '.join(cells)} |"


if __name__ == "__main__":
    PAGE.write_text(errata(), encoding="utf-8")
