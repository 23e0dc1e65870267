"""From evidence to a verdict. This is the only place where a claim gets one."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

from rsverify.arithmetic.exact import exact_text
from rsverify.claims.arguments import weigh_argument
from rsverify.claims.chains import LINE
from rsverify.claims.citing import Support, support
from rsverify.claims.definition import Claim, describe_domains, drawn_domains, listed_inputs, stored_inputs
from rsverify.claims.divergence import Divergence, diverges, guessed_families
from rsverify.claims.drawing import unconfirmed
from rsverify.claims.finding import Finding, Status
from rsverify.claims.judging import Judge
from rsverify.claims.proving import (
    SECONDS,
    Proof,
    attempt_proof,
    disagreement,
    enumeration_proof,
    refutation,
    roomy_constant,
    stored_proof,
    tightened,
)
from rsverify.claims.reading import CONSTANT, Reading, is_symbolic_domain, read
from rsverify.claims.result import Evidence, Result, Verdict, describe_inputs
from rsverify.claims.search import glance, search
from rsverify.claims.summary import case_of, search_evidence
from rsverify.claims.sums import short_ranges
from rsverify.claims.symbols import UntraceableError
from rsverify.claims.tally import Tally
from rsverify.claims.telling import of_claim, of_reading
from rsverify.claims.theorems import outline, theorem_proof
from rsverify.deduction.settings import Line
from rsverify.provers.decision import Decision
from rsverify.terms import Term, text
from rsverify.terms.building import unused

Cases = list[Mapping[str, Any]]
_LONGEST_READING = 20_000


def reach_verdict(claim: Claim, *, effort: str, seed: int) -> Result:
    if claim.about.argument is not None:
        return weigh_argument(claim, effort=effort, seed=seed)
    judge = Judge(claim=claim, effort=effort, seed=seed)
    if claim.about.family is not None:
        if divergence := diverges(claim, claim.about.family):
            return _diverging(judge, divergence)
        return unfinished(
            claim, "The ratio of the sides could not be proved to diverge along the given family."
        )
    if claim.about.theorem is not None:
        return _by_written_proof(claim, claim.about.theorem)
    stored = stored_inputs(claim)
    if stored is not None and (finding := judge(stored)).status is Status.VIOLATED:
        if not (names := unconfirmed(claim, stored)):
            return _refuted(judge, stored, finding, "The stored counterexample")
        note = f"the stored counterexample fails, but the domain of {names[0]} is not known to hold it"
        finding = replace(finding, status=Status.OPEN, note=note)
    if stored is None and (rechecked := _rechecked(judge)):
        return rechecked
    cases = Cases()
    with short_ranges(effort):
        tally = search(claim, effort=effort, seed=seed, observe=cases.append)
    if stored is not None:
        tally.add(stored, finding)
    if Status.VIOLATED in tally.latest:
        return _refuted(judge, *tally.latest[Status.VIOLATED], "A counterexample found by search")
    searched = _searched(judge, tally)
    if tally.counts or tally.caveat:
        return searched
    if _is_exhaustive(tally) and (proof := enumeration_proof(claim, effort)):
        summary = f"Certified at every point of its finite domain ({tally.informative} in all)."
        return _proved(searched, proof, method="enumeration", summary=summary, steps=())
    return _with_provers(judge, tally, cases, searched) if is_symbolic_domain(claim) else searched


def _by_written_proof(claim: Claim, theorem: Line) -> Result:
    outcome = theorem_proof(claim)
    result = unfinished(claim, "")
    lines = tuple(outline(theorem, outcome))
    steps = tuple(f"{line.role.capitalize()}: {line.words} {_shortened(line.term)}" for line in lines)
    if isinstance(outcome, Proof):
        summary = "Proved for all that meets its hypotheses, which hold on examples made by the code."
        return replace(_proved(result, outcome, summary=summary, steps=steps), outline=lines)
    summary = f"It is not proved, because {outcome.reason}."
    return replace(_noted(result, summary=summary, read_as=_shortened(theorem.statement)), outline=lines)


def _rechecked(judge: Judge) -> Result | None:
    """With a stored certificate, a few cases only serve to see that the statement was read rightly."""
    claim, cases = judge.claim, Cases()
    reading = _reading(claim) if claim.certificate else None
    if not isinstance(reading, Reading) or (proof := stored_proof(claim, reading)) is None:
        return None
    with short_ranges("quick"):
        tally = glance(claim, effort=judge.effort, seed=judge.seed, observe=cases.append)
    is_sound = Status.VIOLATED not in tally.latest and not tally.caveat and _is_provable(tally)
    if not is_sound or disagreement(claim, reading, cases):
        return None
    return _bracketed(_proved(_searched(judge, tally), proof), proof, reading, tally)


def _reading(claim: Claim) -> Reading | str:
    """The statement, or why there is none."""
    try:
        return read(claim) if is_symbolic_domain(claim) else "its domain is only sampled"
    except UntraceableError as error:
        return str(error)


def _is_exhaustive(tally: Tally) -> bool:
    claim = tally.claim
    return (
        not drawn_domains(claim)
        and all(domain.is_whole_domain for domain in claim.domains.values())
        and tally.statuses.keys() - {Status.SKIPPED} == {Status.CERTIFIED}
    )


def _is_provable(tally: Tally) -> bool:
    """Hypotheses that nothing meets would prove anything, and a case without a value belies a proof."""
    is_undefined = Status.OPEN in tally.latest and tally.latest[Status.OPEN][1].sides is None
    return bool(tally.informative) and not is_undefined


def _with_provers(judge: Judge, tally: Tally, cases: Cases, searched: Result) -> Result:
    claim, reading = judge.claim, _reading(judge.claim)
    if isinstance(reading, Reading) and (inputs := disagreement(claim, reading, cases)):
        reading = f"on symbols it does not say what it says at {describe_inputs(inputs)}"
    if isinstance(reading, str):
        return _noted(searched, summary=f"{searched.evidence.summary} No proof was tried, because {reading}.")
    ratio = tally.tightest[1].ratio if tally.tightest else None
    if searched.evidence.growth and (diverging := _guessed_divergence(judge, tally)):
        return diverging
    proof, decision, cited = _attempted(judge, reading, roomy_constant(ratio, tally.shortfall))
    if proof and _is_provable(tally):
        # Where the bound is negative somewhere, a smaller constant may be the easier one.
        if tally.tightest and ratio is not None and tally.shortfall is None:
            proof = tightened(proof, reading, tally.tightest[0], ratio, effort=judge.effort, seed=judge.seed)
        return cited.noted(_bracketed(_proved(searched, proof), proof, reading, tally), proof.checked)
    for inputs in _completed(decision, reading, tally):
        tally.add(inputs, finding := judge(inputs))
        if finding.status is Status.VIOLATED:
            return _refuted(judge, inputs, finding, "A counterexample found by minimising the slack")
        searched = _searched(judge, tally)
    if ratio is not None and (diverging := _guessed_divergence(judge, tally)):
        return diverging
    searched = _noted(searched, **_as_read(reading, claim))
    is_literal = reading.is_exact and not reading.has_constant
    if decision.point is not None and decision.outcome != "doubted" and is_literal and searched.verdict.holds:
        summary = (
            f"The provers doubt it at {describe_inputs(decision.point)}, but that could not be certified."
        )
        return replace(_noted(searched, summary=summary), verdict=Verdict.UNDECIDED)
    if line := reading.label(decision.source):
        searched = _noted(searched, summary=f"{searched.evidence.summary} No proof was found of {line}.")
    return cited.noted(searched, None)


def _attempted(judge: Judge, reading: Reading, constant: Fraction) -> tuple[Proof | None, Decision, Support]:
    """Lemmas must be checked before they can serve, so they wait until they are told or seem to be needed."""
    attempt = partial(attempt_proof, reading, constant=constant, seed=judge.seed)
    seconds, cited = SECONDS[judge.effort], Support()
    if judge.claim.about.uses and not reading.citations:
        proof, decision = attempt(seconds=seconds / 10)
        if proof or decision.point is not None:
            return proof, decision, cited
    cited = support(judge.claim, reading, partial(reach_verdict, effort=judge.effort, seed=judge.seed))
    if cited.uses:
        proof, decision = attempt(seconds=seconds / 2, uses=cited.uses)
        if proof or decision.point is not None:
            return proof, decision, cited
    return (*attempt(seconds=seconds), cited)


def _guessed_divergence(judge: Judge, tally: Tally) -> Result | None:
    families = guessed_families(judge.claim, tally.tightest[0]) if tally.tightest else ()
    divergence = next(filter(None, (diverges(judge.claim, family) for family in families)), None)
    return divergence and _diverging(judge, divergence)


def _completed(decision: Decision, reading: Reading, tally: Tally) -> Iterator[dict[str, Any]]:
    """The provers' witness as inputs, with a value already drawn for each variable that it does not give."""
    if decision.point is None:
        return
    domains, (drawn, _) = tally.claim.domains, next(iter(tally.latest.values()), ({}, None))
    given: dict[str, Any] = dict(decision.point)
    for name, stand_in in reading.paths[0].stand_ins.items():
        if hasattr(type(stand_in), "witnessed"):
            given[name] = stand_in.witnessed(decision.point, decision.tables or {})
    for listed in listed_inputs(tally.claim):
        inputs = {name: (given | listed).get(name, drawn.get(name)) for name in domains}
        if all(inputs[name] is not None and inputs[name] in domains[name] for name in domains):
            yield inputs


def _refuted(judge: Judge, inputs: Mapping[str, Any], finding: Finding, origin: str) -> Result:
    case, claim = case_of(inputs, finding), judge.claim
    assert case is not None
    if finding.is_statistical:
        summary = f"{origin} fails statistically, at level 1e-9: {finding.note}."
    else:
        summary = (
            f"{origin} is certified: {finding.note or f'{case.left} {case.operator} {case.right} is false'}."
        )
    if case.label.startswith(f"{LINE} "):
        summary = f"It fails at {case.label}. {summary}"
    reading = "" if finding.is_statistical else _reading(claim)
    evidence = Evidence(
        method="statistical" if finding.is_statistical else "counterexample",
        summary=summary,
        domain=describe_domains(claim),
        seed=judge.seed,
        counts=dict(finding.counts),
        case=case,
        **(_as_read(reading, claim) if isinstance(reading, Reading) else {}),
    )
    witness = refutation(reading, inputs) if isinstance(reading, Reading) else None
    return replace(
        _result(claim, Verdict.REFUTED, evidence, inputs),
        certificate=witness.certificate if witness else None,
    )


def _diverging(judge: Judge, divergence: Divergence) -> Result:
    family = describe_inputs(divergence.inputs)
    evidence = Evidence(
        method="divergence",
        summary=f"No constant serves: the ratio of the sides is proved to diverge along {family} as t grows.",
        domain=describe_domains(judge.claim),
        seed=judge.seed,
        read_as=_shortened(divergence.checked.statement),
    )
    result = _result(judge.claim, Verdict.REFUTED, evidence, divergence.inputs)
    return replace(result, certificate=divergence.certificate)


def _searched(judge: Judge, tally: Tally) -> Result:
    is_test, evidence = search_evidence(tally, seed=judge.seed)
    return _result(judge.claim, Verdict.TESTED if is_test else Verdict.UNDECIDED, evidence)


def _proved(searched: Result, proof: Proof, **evidence: Any) -> Result:
    """The only way to `proved` for a claim, and it takes a certificate that the kernel has accepted."""
    found: dict[str, Any] = {
        "method": "proof",
        "summary": "Proved over its whole domain.",
        **({} if "steps" in evidence else of_claim(proof.checked, searched.about)),
        "classical": tuple(proof.checked.cited),
        "read_as": _shortened(proof.checked.statement),
        "growth": {},
    }
    return replace(
        _noted(searched, **found | evidence),
        verdict=Verdict(proof.checked.verdict),
        certificate=proof.certificate,
    )


def _bracketed(proved: Result, proof: Proof, reading: Reading, tally: Tally) -> Result:
    if not reading.has_constant:
        return proved
    ends = proof.bracket(reading, tally.tightest[1].ratio if tally.tightest else None)
    assert ends.proved_at is not None
    smaller = "" if ends.refuted_at is None else f"; it fails with {exact_text(ends.refuted_at)}"
    summary = f"Proved over its whole domain, with the constant {exact_text(ends.proved_at)}{smaller}."
    return replace(_noted(proved, summary=summary), constant=ends)


def _as_read(reading: Reading, claim: Claim) -> dict[str, Any]:
    constant = unused("C", reading.general.variables - {CONSTANT})
    prefix = f"for some {text(constant)} > 0: " * reading.has_constant
    statement = reading.statement(constant)
    typeset = of_reading(statement, claim.about, constant if reading.has_constant else None)
    return {"read_as": prefix + _shortened(statement), "typeset": typeset}


def _shortened(statement: Term) -> str:
    words = text(statement)
    return words if len(words) <= _LONGEST_READING else f"{words[:_LONGEST_READING]} ..."


def _noted(result: Result, **evidence: Any) -> Result:
    return replace(result, evidence=replace(result.evidence, **evidence))


def _result(
    claim: Claim, verdict: Verdict, evidence: Evidence, inputs: Mapping[str, Any] | None = None
) -> Result:
    return Result(
        id=claim.id,
        statement=claim.statement,
        verdict=verdict,
        evidence=evidence,
        counterexample=inputs,
        about=claim.about,
    )


def unfinished(claim: Claim, summary: str, *, method: str = "none") -> Result:
    return _result(claim, Verdict.UNDECIDED, Evidence(method=method, summary=summary))
