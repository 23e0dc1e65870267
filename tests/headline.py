"""The README's headline, from the recorded verdicts. `python -m tests.headline` writes it."""

import json
import re
import textwrap
from dataclasses import replace

from rsverify.arithmetic import Ball, precision
from rsverify.claims import Evidence, Result, Verdict
from rsverify.claims.definition import stored_inputs
from rsverify.claims.theorems import Unproved, outline
from rsverify.evidence.wording import MODEL_LABELLED, is_argued, outcome, tally
from rsverify.papers import ledger, recorded_verdicts
from rsverify.papers.folder import is_numbered
from rsverify.papers.index import papers_at
from rsverify.papers.overview import overview
from tests.manual import ROOT

README = ROOT / "README.md"
LEAD = re.compile(r"^\*\*Of the .*\*\*$", re.MULTILINE)
PLACE = re.compile(r"(?<=<!-- python -m tests.headline writes this -->\n).*(?=\n<!-- end -->)", re.DOTALL)


def results_on_record():
    """Each claim with its stored verdict, proof and counterexample, without the minutes of a check."""
    verdicts = recorded_verdicts()
    return [_on_record(claim, verdicts[claim.id]) for claim in ledger()]


def _on_record(claim, verdict):
    about, is_refuted = claim.about, verdict is Verdict.REFUTED
    certificate = claim.certificate if verdict is Verdict.PROVED else None
    refuted_by = "argument" if about.argument else "divergence" if about.family else "counterexample"
    method = "proof" if certificate else refuted_by if is_refuted else "search"
    return Result(
        id=claim.id,
        statement=claim.statement,
        verdict=verdict,
        evidence=Evidence(method=method, summary="On record."),
        counterexample=_inputs(claim) if is_refuted else None,
        about=about,
        certificate=json.loads(certificate.read_text()) if certificate and not about.theorem else None,
        # Every line before the theorem, since only a replay tells which of them it uses.
        outline=tuple(outline(about.theorem, Unproved(""))) if about.theorem else (),
    )


def _inputs(claim):
    """A family is shown at one of its members."""
    about = claim.about
    if about.family:
        with precision(256):
            return about.family(Ball(about.worksheet.member))
    if about.argument and about.argument.family:
        about = replace(about, counterexample=about.argument.family(about.argument.members[0]))
    return stored_inputs(replace(claim, about=about))


def rewritten(readme):
    results = results_on_record()
    first_screen = overview(papers_at(None), results)
    readme = LEAD.sub(lambda _: _lead(first_screen), readme, count=1)
    return PLACE.sub(lambda _: _findings(first_screen, results), readme)


def _lead(first_screen):
    theorems = [theorem.result for source in first_screen.sources for theorem in source.theorems]
    proved = [each for each in theorems if each.verdict is Verdict.PROVED]
    counts = (theorems, proved, [*filter(is_argued, theorems)])
    total, proves, refutes = (("none", "one", "two", "three", "four", "five", "six")[len(x)] for x in counts)
    return (
        f"**Of the {total} main theorems in its two sources, as it reads them, it proves {proves}, and "
        f"written arguments refute {refutes}.**"
    )


def _findings(first_screen, results):
    by_id = {each.id: each for each in results}
    numbered = [each for each in results if is_numbered(each.id)]
    parts = []
    for source in first_screen.sources:
        parts.append(_filled(f"{source.paper.citation}; `{source.paper.id}` in ids:"))
        theorems = ((x.result.about.title, x.words, outcome(x.result, by_id)) for x in source.theorems)
        parts.append("\n".join(_filled(f"- {title}. {words} **{fate}**") for title, words, fate in theorems))
    parts.append("These faults break a result. The [errata](docs/errata.md) give every fault and its repair.")
    parts.append("\n".join(_filled(f"- **{fault.title}.** {fault.words}") for fault in first_screen.faults))
    parts.append(
        _filled(
            f"The sources have {len(numbered)} numbered statements: {tally(numbered)}. With remarks, proof "
            f"steps and repairs there are {len(results)} claims: {tally(results)}. {MODEL_LABELLED}"
        )
    )
    return "\n\n".join(parts)


def _filled(text):
    return textwrap.fill(text, 128, subsequent_indent="  " * text.startswith("- "), break_on_hyphens=False)


if __name__ == "__main__":
    README.write_text(rewritten(README.read_text()))
