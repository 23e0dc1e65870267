"""From evidence to a verdict. This is the only place where a claim gets one."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from rsverify.claims.arguments import weigh_argument
from rsverify.claims.definition import Claim, describe_domains, drawn_domains, stored_inputs
from rsverify.claims.domains import Domain, Listed
from rsverify.claims.drawing import unconfirmed
from rsverify.claims.finding import Finding, Status
from rsverify.claims.judging import Judge
from rsverify.claims.result import Evidence, Result, Verdict, describe_inputs
from rsverify.claims.search import search
from rsverify.claims.summary import case_of, search_evidence
from rsverify.claims.tally import Tally

if TYPE_CHECKING:
    from rsverify.claims.proof import Attempt


def reach_verdict(claim: Claim, *, effort: str, seed: int) -> Result:
    if claim.about.argument is not None:
        return weigh_argument(claim, effort=effort, seed=seed)
    judge = Judge(claim=claim, effort=effort, seed=seed)
    stored = stored_inputs(claim)
    if stored is not None and (finding := judge(stored)).status is Status.VIOLATED:
        if not (names := unconfirmed(claim, stored)):
            return _refuted(judge, stored, finding, "The stored counterexample")
        note = f"the stored counterexample fails, but the domain of {names[0]} is not known to hold it"
        finding = replace(finding, status=Status.OPEN, note=note)
    tally = search(claim, effort=effort, seed=seed)
    if stored is not None:
        tally.add(stored, finding)
    if Status.VIOLATED in tally.latest:
        return _refuted(judge, *tally.latest[Status.VIOLATED], "A counterexample found by search")
    searched = _searched(judge, tally)
    if _is_exhaustive(tally) and not tally.caveat:
        summary = f"Certified at every point of its finite domain ({tally.informative} in all)."
        return _upgraded(searched, method="enumeration", summary=summary)
    if tally.counts or tally.caveat:
        return searched
    if not all(isinstance(domain, Domain | Listed) for domain in claim.domains.values()):
        return searched
    return _with_provers(judge, tally, searched)


def _is_exhaustive(tally: Tally) -> bool:
    claim = tally.claim
    return (
        not drawn_domains(claim)
        and all(domain.is_whole_domain for domain in claim.domains.values())
        and tally.statuses.keys() - {Status.SKIPPED} == {Status.CERTIFIED}
    )


def _with_provers(judge: Judge, tally: Tally, searched: Result) -> Result:
    from rsverify.claims.divergence import diverging_family
    from rsverify.claims.proof import attempt_proof, is_traceable

    claim = judge.claim
    if not is_traceable(claim):
        return searched
    ratio = tally.tightest[1].ratio if tally.tightest else None
    # A power of ten with room to spare, so that the proof does not depend on the seed.
    constant = None if ratio is None else 10 ** math.ceil(math.log10(min(max(2 * float(ratio), 1), 1e300)))
    attempt = attempt_proof(claim, effort=judge.effort, seed=judge.seed, constant=constant)
    # Hypotheses that nothing meets would prove anything.
    if attempt.is_proved and tally.informative and not _is_undefined(tally):
        return _proved(searched, attempt)
    if attempt.suspect is not None and (inputs := _completed(attempt.suspect, tally)) is not None:
        tally.add(inputs, finding := judge(inputs))
        if finding.status is Status.VIOLATED:
            return _refuted(judge, inputs, finding, "A counterexample found by minimising the slack")
        searched = _searched(judge, tally)
    if ratio is not None and tally.tightest and (family := diverging_family(claim, tally.tightest[0])):
        inputs = {**tally.tightest[0], family[0]: f"towards {family[1]}"}
        summary = f"No constant serves: the ratio of the sides diverges along {describe_inputs(inputs)}."
        evidence = Evidence(
            method="divergence", summary=summary, domain=describe_domains(claim), seed=judge.seed
        )
        return replace(searched, verdict=Verdict.REFUTED, evidence=evidence, counterexample=inputs)
    if attempt.suspect is not None and ratio is None:
        summary = (
            f"The provers doubt it at {describe_inputs(attempt.suspect)}, but that could not be certified."
        )
        return replace(
            searched, verdict=Verdict.UNDECIDED, evidence=replace(searched.evidence, summary=summary)
        )
    return searched


def _is_undefined(tally: Tally) -> bool:
    return Status.OPEN in tally.latest and tally.latest[Status.OPEN][1].sides is None


def _completed(point: Mapping[str, Any], tally: Tally) -> dict[str, Any] | None:
    """The provers' point, with a value already drawn for each variable that they had no need of."""
    domains, (drawn, _) = tally.claim.domains, next(iter(tally.latest.values()), ({}, None))
    inputs = {name: point.get(name, drawn.get(name)) for name in domains}
    return (
        inputs
        if all(inputs[name] is not None and inputs[name] in domains[name] for name in domains)
        else None
    )


def _refuted(judge: Judge, inputs: Mapping[str, Any], finding: Finding, origin: str) -> Result:
    case, claim = case_of(inputs, finding), judge.claim
    assert case is not None
    if finding.is_statistical:
        summary = f"{origin} fails statistically, at level 1e-9: {finding.note}."
    else:
        summary = (
            f"{origin} is certified: {finding.note or f'{case.left} {case.operator} {case.right} is false'}."
        )
    evidence = Evidence(
        method="statistical" if finding.is_statistical else "counterexample",
        summary=summary,
        domain=describe_domains(claim),
        seed=judge.seed,
        counts=dict(finding.counts),
        case=case,
    )
    return _result(claim, Verdict.REFUTED, evidence, inputs)


def _searched(judge: Judge, tally: Tally) -> Result:
    is_test, evidence = search_evidence(tally, seed=judge.seed)
    return _result(judge.claim, Verdict.TESTED if is_test else Verdict.UNDECIDED, evidence)


def _proved(searched: Result, attempt: "Attempt") -> Result:
    constant = "" if attempt.constant is None else f", with the constant {attempt.constant}"
    return _upgraded(
        searched,
        method="proof",
        summary=f"Proved over its whole domain{constant}.",
        steps=tuple(attempt.steps),
        classical=tuple(attempt.classical),
    )


def _upgraded(searched: Result, **evidence: Any) -> Result:
    return replace(
        searched, verdict=Verdict.PROVED, evidence=replace(searched.evidence, growth={}, **evidence)
    )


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
