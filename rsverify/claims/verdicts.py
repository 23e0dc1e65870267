"""From evidence to a verdict. This is the only place where a claim gets one."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from rsverify.arithmetic import Ball, precision
from rsverify.claims.arguments import weigh_argument
from rsverify.claims.definition import Claim, describe_domains, drawn_domains, stored_inputs
from rsverify.claims.domains import Domain, Listed
from rsverify.claims.finding import Finding, Status
from rsverify.claims.judging import Judge
from rsverify.claims.result import Case, Evidence, Result, Verdict, describe_inputs
from rsverify.claims.search import Tally, search

if TYPE_CHECKING:
    from rsverify.claims.proof import Attempt

_COUNTED = {
    Status.TOO_COSTLY: "too costly at this effort",
    Status.SKIPPED: "outside the hypotheses",
    Status.VACUOUS: "vacuous",
    Status.OUT_OF_REACH: "unresolved",
    Status.OPEN: "doubtful",
}


def reach_verdict(claim: Claim, *, effort: str, seed: int) -> Result:
    if claim.about.argument is not None:
        return weigh_argument(claim, effort=effort, seed=seed)
    judge = Judge(claim=claim, effort=effort, seed=seed)
    stored = stored_inputs(claim)
    if stored is not None and (finding := judge(stored)).status is Status.VIOLATED:
        return _refuted(judge, stored, finding, "The stored counterexample")
    tally = search(claim, effort=effort, seed=seed)
    if stored is not None:
        tally.add(stored, finding)
    if Status.VIOLATED in tally.latest:
        return _refuted(judge, *tally.latest[Status.VIOLATED], "A counterexample found by search")
    searched = _searched(judge, tally)
    if _is_exhaustive(tally):
        summary = f"Certified at every point of its finite domain ({tally.informative} in all)."
        return _upgraded(searched, method="enumeration", summary=summary)
    # The provers trace at the default effort, so they could reach a case that this effort cannot certify.
    if tally.counts or Status.TOO_COSTLY in tally.latest:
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
    constant = None if ratio is None else 10 ** math.ceil(math.log10(max(2 * float(ratio), 1)))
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
    case, claim = _case(inputs, finding), judge.claim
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
    counts = {"informative": tally.informative}
    counts |= {name: tally.statuses[status] for status, name in _COUNTED.items() if tally.statuses[status]}
    ratio = tally.tightest[1].ratio if tally.tightest else None
    cases = f"{tally.informative} case{'s' * (tally.informative != 1)}"
    evidence = Evidence(
        method="search",
        summary=f"No violation in {cases} that could have shown one"
        + (f" ({tally.counts['runs']:,} runs)" if tally.counts else "")
        + ("." if ratio is None else f"; the hidden constant is at least {_figure(ratio)}."),
        domain=describe_domains(judge.claim),
        seed=judge.seed,
        counts=counts | dict(tally.counts),
        case=_case(*tally.tightest) if tally.tightest else None,
        constant=None if ratio is None else _figure(ratio),
        trends={
            name: {value: _figure(x) for value, x in trend.items()} for name, trend in tally.trends.items()
        },
    )
    doubt = _doubt(tally)
    if doubt is None:
        return _result(judge.claim, Verdict.TESTED, evidence)
    return _result(judge.claim, Verdict.UNDECIDED, replace(evidence, summary=doubt))


def _doubt(tally: Tally) -> str | None:
    """Why a search without a violation still does not count as a test."""
    for status in (Status.OPEN, Status.OUT_OF_REACH):
        if tally.statuses[status] > (0 if status is Status.OPEN else tally.informative):
            inputs, finding = tally.latest[status]
            return f"Not settled{f' at {describe_inputs(inputs)}' if inputs else ''}: {finding.note}."
    if tally.informative:
        return None
    if Status.VACUOUS in tally.latest:
        return f"Every case was vacuous: {tally.latest[Status.VACUOUS][1].note}."
    if Status.TOO_COSTLY in tally.latest:
        return "Every case was too costly at this effort."
    return "No input that was tried meets the hypotheses."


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
    return replace(searched, verdict=Verdict.PROVED, evidence=replace(searched.evidence, **evidence))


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


def _case(inputs: Mapping[str, Any], finding: Finding) -> Case | None:
    sides = finding.sides
    if sides is None:
        return None
    with precision(256):
        left, right = str(sides.left), str(sides.right)
    return Case(inputs=inputs, left=left, operator=sides.operator, right=right, label=sides.label)


def _figure(ratio: Any) -> str:
    return Ball(ratio).decimal(4)
