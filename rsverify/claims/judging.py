"""Evaluate a claim at one exact input, raising the precision until the answer is clear."""

import random
import re
import traceback
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

from rsverify.arithmetic import Ball, precision, rational
from rsverify.arithmetic.exact import whole_number
from rsverify.claims.binomial import judge_runs
from rsverify.claims.comparing import judge_comparison, judge_order
from rsverify.claims.context import Evaluation, OutsideHypothesesError, TooCostlyError, evaluating
from rsverify.claims.definition import Claim
from rsverify.claims.finding import Finding, Sides, Status, combined
from rsverify.claims.relations import Compared, Likely, Limit, Order, Relation, Vacuous, leaves
from rsverify.claims.result import describe_inputs
from rsverify.claims.rounded import holds_floats, holds_measurements, is_at_rounded_value
from rsverify.errors import InputError, UndecidedError, UndefinedError

_PRECISIONS = (256, 1024, 4096)
_ADDRESS = re.compile(" at 0x[0-9a-fA-F]+")
"""The part of a repr that differs from run to run."""
_NEAR, _NEARER = Fraction(1, 10**15), Fraction(1, 10**30)


@dataclass(frozen=True, kw_only=True)
class Judge:
    claim: Claim
    effort: str
    seed: int
    cases: int = 1
    """How many inputs share the level of the statistical tests."""

    def __call__(self, inputs: Mapping[str, Any]) -> Finding:
        finding = self._once(inputs)
        if finding.status is not Status.VIOLATED or finding.is_statistical:
            return finding
        if is_at_rounded_value(self.claim, inputs):
            note = "it fails only where its domain was given by a rounded float"
            return replace(finding, status=Status.OUT_OF_REACH, note=note)
        if self._once(inputs).status is not Status.VIOLATED:
            note = "it fails on one call and not on the next; draw randomness from with_probability's seed"
            return replace(finding, status=Status.OPEN, note=note)
        return finding

    def _once(self, inputs: Mapping[str, Any]) -> Finding:
        has_floats = self._holds_measurements or holds_floats(inputs)
        randomness = random.getstate()
        try:
            finding, evaluation = self._settle(lambda: self.claim(**inputs), inputs, has_floats)
        except (Exception, SystemExit) as error:
            raise InputError(self._blame(error, inputs)) from error
        flaw = caveat = ""
        if evaluation.uses_floats:
            flaw, caveat = "it fails in floating point, which certifies nothing", "it uses floating point"
        elif evaluation.hashes_enclosures:
            caveat = "it looks up an inexact number in a set or dict"
            flaw = f"it fails, but {caveat}, which certifies nothing"
        elif evaluation.depends_on_effort:
            caveat = "it depends on the effort"
        elif self._has_rounded_domain:
            caveat = "its domain is given by a rounded float"
        elif random.getstate() != randomness:
            caveat = "it draws random numbers"
        if flaw and finding.status is Status.VIOLATED and not finding.is_statistical:
            finding = replace(finding, status=Status.OPEN, note=flaw)
        if not caveat:
            return finding
        status = Status.AGREES if finding.status is Status.CERTIFIED else finding.status
        return replace(finding, status=status, caveat=caveat, uses_floats=evaluation.uses_floats)

    @cached_property
    def _holds_measurements(self) -> bool:
        return holds_measurements(self.claim.function)

    @cached_property
    def _has_rounded_domain(self) -> bool:
        return any(getattr(domain, "rounded", ()) for domain in self.claim.domains.values())

    def _settle(
        self, relation: Callable[[], Relation], inputs: Mapping[str, Any], has_floats: bool = False
    ) -> tuple[Finding, Evaluation]:
        for bits in _PRECISIONS:
            evaluation = Evaluation(self.effort, uses_floats=has_floats)
            try:
                with precision(bits), evaluating(evaluation):
                    parts = leaves(relation())
                    tests = self.cases * sum(isinstance(part, Likely) for part in parts)
                    finding = combined(self._judge(part, evaluation, inputs, tests) for part in parts)
            except OutsideHypothesesError:
                finding = Finding(Status.SKIPPED)
            except TooCostlyError:
                finding = Finding(Status.TOO_COSTLY)
            except UndefinedError as error:
                finding = Finding(Status.OPEN, note=f"the statement is undefined ({error})")
            except UndecidedError as error:
                finding = Finding(Status.OUT_OF_REACH, note=str(error))
            is_unclear = finding.status is Status.OUT_OF_REACH or (
                finding.status is Status.OPEN and finding.sides
            )
            if not is_unclear or evaluation.uses_floats or finding.counts:
                break
        return finding, evaluation

    def _judge(
        self, relation: Relation, evaluation: Evaluation, inputs: Mapping[str, Any], tests: int
    ) -> Finding:
        if isinstance(relation, Compared):
            return judge_comparison(relation, uses_floats=evaluation.uses_floats)
        if isinstance(relation, Order):
            return judge_order(relation, uses_floats=evaluation.uses_floats)
        if isinstance(relation, Limit):
            return _judge_limit(relation)
        if isinstance(relation, Vacuous):
            return Finding(Status.VACUOUS, note=relation.reason)
        assert isinstance(relation, Likely)
        probability = rational(relation.probability, "the probability")
        if probability > 1:
            raise InputError(f"the probability is {probability}; it cannot exceed 1")
        first_seed = zlib.crc32(f"{self.seed} {_ADDRESS.sub('', repr(inputs))}".encode()) >> 2
        return judge_runs(
            lambda index: self._settle(lambda: relation.event(first_seed + index), inputs)[0],
            allowed=1 - probability,
            runs=whole_number(relation.runs, "runs"),
            tests=tests,
        )

    def _blame(self, error: BaseException, inputs: Mapping[str, Any]) -> str:
        own_file = self.claim.function.__code__.co_filename
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == own_file]
        place = f" ({frames[-1].filename}, line {frames[-1].lineno})" if frames else ""
        where = f" at {describe_inputs(inputs)}" if inputs else ""
        return f"the claim {self.claim.id} raised {type(error).__name__}{place}{where}: {error}"


def _judge_limit(relation: Limit) -> Finding:
    """Numbers can only support a limit; denying one takes the limit itself."""
    side = -1 if "-" in relation.approach else 1
    power = -1 if "inf" in relation.approach else 1
    target = Ball(relation.target)
    near, nearer = (Ball(relation.function(Ball(side * t**power))) for t in (_NEAR, _NEARER))
    error, last_error = (abs((value - target).arb) for value in (near, nearer))
    scale = 1 + abs(target.arb)
    if last_error < 1e-25 * scale or (last_error < 1e-6 * error and last_error < 1e-9 * scale):
        label = f"{relation.label} near {relation.approach}".strip()
        return Finding(Status.AGREES, Sides(nearer, "->", target, label), (-float(last_error), 0.0))
    if not last_error > 0:
        return Finding(Status.OUT_OF_REACH, note="the values near the limit could not be enclosed")
    from rsverify.claims.limits import judge_exact_limit

    return judge_exact_limit(relation, Sides(nearer, "->", target, relation.label))
