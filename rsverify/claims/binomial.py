"""Judge a high-probability claim from independent runs, by an exact binomial test."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction

from rsverify.adversary.binomial import LEVEL, SUSPICIOUS, upper_tail
from rsverify.arithmetic import Ball
from rsverify.claims.finding import Finding, Status, combined

_LOOKS = (1, 4, 16)


def judge_runs(run: Callable[[int], Finding], *, allowed: Fraction, runs: int, tests: int) -> Finding:
    """Test whether `run(index)` fails with probability above `allowed`.

    While too many runs fail, or too few count for a refutation to be possible, it takes more. The level is
    shared among these looks and among the `tests` that one check makes.
    """
    if allowed >= 1:
        return Finding(Status.VACUOUS, note="the claim allows every run to fail")
    level = LEVEL / (len(_LOOKS) * tests)
    findings: list[Finding] = []
    for look in _LOOKS:
        findings.extend(map(run, range(len(findings), look * runs)))
        failed = [finding for finding in findings if finding.status is Status.VIOLATED]
        informative = sum(finding.status > Status.VACUOUS for finding in findings)
        tail = upper_tail(len(failed), len(findings), allowed)
        could_refute = upper_tail(informative, len(findings), allowed) <= level
        if tail <= level or not informative or (could_refute and len(failed) <= allowed * len(findings)):
            break
    counts = Counter(
        {"runs": len(findings), "failed runs": len(failed), "vacuous runs": len(findings) - informative}
    )
    if tail <= SUSPICIOUS:
        note = (
            f"{len(failed)} of {len(findings)} runs failed; if each failed with probability "
            f"at most {allowed}, so many would have probability at most {Ball(tail).decimal(2)}"
        )
        status = Status.VIOLATED if tail <= level else Status.OPEN
        return replace(failed[0], status=status, note=note, is_statistical=True, counts=counts)
    if not could_refute and len(failed) > allowed * len(findings):
        note = f"{len(failed)} of {len(findings)} runs failed, which is too many, but too few to refute it"
        return replace(failed[0], status=Status.OPEN, note=note, is_statistical=True, counts=counts)
    if not could_refute:
        return Finding(Status.VACUOUS, note="too few runs could have failed", counts=counts)
    rest = combined(finding for finding in findings if finding.status is not Status.VIOLATED)
    return replace(rest, status=max(rest.status, Status.AGREES), counts=counts)
