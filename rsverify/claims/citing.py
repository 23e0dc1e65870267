"""The claims that a claim uses, as lemmas for the provers. Only one with a certificate can serve."""

from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field, replace

from rsverify.claims.acceptance import accepted
from rsverify.claims.definition import Claim
from rsverify.claims.reading import Reading, is_symbolic_domain
from rsverify.claims.result import Result
from rsverify.claims.telling import of_claim
from rsverify.kernel.certificates import Checked, read_terms
from rsverify.provers.lemmas import Lemma, Use
from rsverify.terms import Term

_STANDING = {"tested": "is only tested", "refuted": "is refuted", "undecided": "is undecided"}
_under_way: ContextVar[tuple[Claim, ...]] = ContextVar("claims under way", default=())
_found: dict[Claim, Lemma | str] = {}
"""Kept only while one claim is checked, so that no result depends on an earlier one."""


@dataclass
class Support:
    uses: list[Use] = field(default_factory=list)
    lemmas: dict[str, Lemma] = field(default_factory=dict)
    lacking: dict[str, str] = field(default_factory=dict)
    """For each id that proves nothing, why."""

    def noted(self, result: Result, proof: Checked | None) -> Result:
        """The result, saying which lemmas its proof holds and which of the claims named could not serve."""
        leans = ", and on ".join(f"{id}, which {reason}" for id, reason in self.lacking.items())
        summary, told = result.evidence.summary, {}
        if used := [id for id, lemma in self.lemmas.items() if proof and lemma.is_used_in(proof)]:
            summary += f" The proof uses {', '.join(used)}."
            clauses = {theorem.clause: id for id in used for _, theorem in self.lemmas[id].conclusions}
            told = of_claim(proof, result.about, clauses) if proof else {}
        if leans and proof:
            summary += f" It is said to lean on {leans}, but the proof does without."
        elif leans:
            summary += f" It leans on {leans}; no proof can rest on that."
        return replace(result, evidence=replace(result.evidence, summary=summary, **told))


def support(claim: Claim, reading: Reading, verdict: Callable[[Claim], Result]) -> Support:
    found = Support()
    cited: list[tuple[str, Claim | None, Term | None, dict]]
    cited = [(lemma.id, lemma, place, values) for lemma, place, values in reading.citations]
    cited += [(id, _named(claim, id), None, {}) for id in claim.about.uses]
    token = _under_way.set((*_under_way.get(), claim))
    try:
        for id, used, place, values in cited:
            lemma = _lemma(used, verdict) if used else "is no claim of the same file or paper"
            if isinstance(lemma, str):
                found.lacking[id] = lemma
            else:
                found.lemmas[id] = lemma
                found.uses.append(Use(lemma, place, values))
    finally:
        _under_way.reset(token)
        if not _under_way.get():
            _found.clear()
    return found


def _named(claim: Claim, id: str) -> Claim | None:
    if id in claim.neighbours:
        return claim.neighbours[id]
    defined = getattr(claim.function, "__globals__", {}).values()
    return next((each for each in defined if isinstance(each, Claim) and each.id == id), None)


def _lemma(claim: Claim, verdict: Callable[[Claim], Result]) -> Lemma | str:
    """The claim as a lemma, or why it is none."""
    if any(each.function is claim.function and each.id == claim.id for each in _under_way.get()):
        return "leans on it in turn"
    if claim.about.theorem:
        return "has a written proof, which only another written proof can use"
    # Such a claim may take minutes to test, and no outcome would help.
    if not is_symbolic_domain(claim) or claim.about.argument or claim.about.family:
        return "is at best tested"
    if claim not in _found:
        result = verdict(claim)
        proof = result.certificate
        checked = proof and accepted(proof, read_terms(proof)[-1], "proved")
        _found[claim] = (
            Lemma(checked) if checked and result.verdict == "proved" else _STANDING[result.verdict]
        )
    return _found[claim]
