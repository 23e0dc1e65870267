"""Look for a violation: every listed value, and Hypothesis for the rest."""

import inspect
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from rsverify.claims.definition import Claim, drawn_domains, listed_inputs
from rsverify.claims.domains import Domain, Listed
from rsverify.claims.drawing import isolated
from rsverify.claims.finding import Finding, Status, tighter
from rsverify.claims.judging import Judge
from rsverify.claims.result import describe

EXAMPLES = {"quick": 25, "standard": 150, "deep": 1500}
_LEAST_EXAMPLES = 10
_SHRINK_CALLS = 150

Inputs = Mapping[str, Any]


@dataclass
class Tally:
    """What a search has seen so far."""

    claim: Claim
    statuses: Counter[Status] = field(default_factory=Counter)
    counts: Counter[str] = field(default_factory=Counter)
    latest: dict[Status, tuple[Inputs, Finding]] = field(default_factory=dict)
    tightest: tuple[Inputs, Finding] | None = None
    trends: dict[str, dict[str, Any]] = field(default_factory=dict)

    @property
    def informative(self) -> int:
        return self.statuses[Status.CERTIFIED] + self.statuses[Status.AGREES]

    def add(self, inputs: Inputs, finding: Finding) -> None:
        self.statuses[finding.status] += 1
        self.counts += finding.counts
        self.latest[finding.status] = inputs, finding
        if finding.status not in (Status.CERTIFIED, Status.AGREES):
            return
        if self.tightest is None or tighter(finding, self.tightest[1]):
            self.tightest = inputs, finding
        for name, domain in self.claim.domains.items():
            if finding.ratio is not None and isinstance(domain, Listed) and 1 < len(domain.values) <= 12:
                trend, value = self.trends.setdefault(name, {}), describe(inputs[name])
                trend[value] = max(trend.get(value, finding.ratio), finding.ratio)


class _ViolationError(Exception):
    pass


class _StopShrinking(BaseException):
    """Not an Exception, so that Hypothesis lets it through."""


def search(claim: Claim, *, effort: str, seed: int) -> Tally:
    tally, combinations, drawn = Tally(claim), list(listed_inputs(claim)), drawn_domains(claim)
    examples = max(EXAMPLES[effort] // len(combinations), _LEAST_EXAMPLES) if drawn else 1
    cases = examples * len(combinations) + _SHRINK_CALLS * bool(drawn)
    judge = Judge(claim=claim, effort=effort, seed=seed, cases=cases)
    for index, listed in enumerate(combinations):
        if drawn:
            _draw(judge, tally, listed, examples, seed * len(combinations) + index)
        else:
            tally.add(listed, judge(listed))
        if tally.statuses[Status.VIOLATED]:
            break
    return tally


def _draw(judge: Judge, tally: Tally, listed: Inputs, examples: int, seed: int) -> None:
    import hypothesis
    from hypothesis import strategies as st

    domains = {
        name: domain.strategy() if isinstance(domain, Domain) else domain
        for name, domain in drawn_domains(judge.claim).items()
    }
    shrink_calls = iter(range(_SHRINK_CALLS))

    @hypothesis.seed(seed)
    @hypothesis.settings(
        hypothesis.settings.get_profile("default"),
        max_examples=examples,
        database=None,
        deadline=None,
        derandomize=False,
        phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink],
        report_multiple_bugs=False,
        suppress_health_check=list(hypothesis.HealthCheck),
        verbosity=hypothesis.Verbosity.quiet,
    )
    @hypothesis.given(st.data())
    def attempt(data: Any) -> None:
        inputs = dict(listed)
        for name, domain in domains.items():
            inputs[name] = data.draw(
                domain if isinstance(domain, st.SearchStrategy) else _given(domain, inputs)
            )
        inputs = {name: inputs[name] for name in judge.claim.domains}
        if tally.statuses[Status.VIOLATED] and next(shrink_calls, None) is None:
            raise _StopShrinking
        finding = judge(inputs)
        tally.add(inputs, finding)
        hypothesis.assume(finding.status is not Status.SKIPPED)
        if finding.status is Status.VIOLATED:
            # Each further statistical test would cost many runs and spend some of the level.
            raise _StopShrinking if finding.is_statistical else _ViolationError

    errors = hypothesis.errors
    with isolated(), suppress(_ViolationError, _StopShrinking, errors.Unsatisfiable, errors.Flaky):
        attempt()


def _given(make_strategy: Any, earlier: Inputs) -> Any:
    wanted = inspect.signature(make_strategy).parameters
    return make_strategy(**{name: value for name, value in earlier.items() if name in wanted})
