"""Evaluate a claim at one exact input, raising the precision until the answer is clear."""

import traceback
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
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
from rsverify.errors import InputError, UndecidedError, UndefinedError

_PRECISIONS = (256, 1024, 4096)
_NEAR, _NEARER = Fraction(1, 10**15), Fraction(1, 10**30)


@dataclass(frozen=True, kw_only=True)
class Judge:
    claim: Claim
    effort: str
    seed: int
    cases: int = 1
    """How many inputs share the level of the statistical tests."""

    def __call__(self, inputs: Mapping[str, Any]) -> Finding:
        try:
            finding, uses_floats = self._settle(lambda: self.claim(**inputs), repr(inputs))
        except (Exception, SystemExit) as error:
            raise InputError(self._blame(error, inputs)) from error
        if finding.status is Status.VIOLATED and uses_floats and not finding.is_statistical:
            return replace(
                finding, status=Status.OPEN, note="it fails in floating point, which certifies nothing"
            )
        return finding

    def _settle(self, relation: Callable[[], Relation], salt: str) -> tuple[Finding, bool]:
        for bits in _PRECISIONS:
            evaluation = Evaluation(self.effort)
            try:
                with precision(bits), evaluating(evaluation):
                    parts = leaves(relation())
                    tests = self.cases * sum(isinstance(part, Likely) for part in parts)
                    finding = combined(self._judge(part, evaluation, salt, tests) for part in parts)
            except OutsideHypothesesError:
                finding = Finding(Status.SKIPPED)
            except TooCostlyError:
                finding = Finding(Status.TOO_COSTLY)
            except UndefinedError as error:
                finding = Finding(Status.OPEN, note=f"the statement is undefined ({error})")
            except UndecidedError as error:
                finding = Finding(Status.OUT_OF_REACH, note=str(error))
            if finding.status is not Status.OUT_OF_REACH or evaluation.uses_floats or finding.counts:
                break
        if evaluation.uses_floats and finding.status is Status.CERTIFIED:
            finding = replace(finding, status=Status.AGREES)
        return finding, evaluation.uses_floats

    def _judge(self, relation: Relation, evaluation: Evaluation, salt: str, tests: int) -> Finding:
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
        first_seed = zlib.crc32(f"{self.seed} {salt}".encode()) >> 2
        return judge_runs(
            lambda index: self._settle(lambda: relation.event(first_seed + index), salt)[0],
            allowed=1 - probability,
            runs=whole_number(relation.runs, "runs"),
            tests=tests,
        )

    def _blame(self, error: Exception, inputs: Mapping[str, Any]) -> str:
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
