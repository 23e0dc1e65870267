"""Is this agent the published algorithm?"""

from dataclasses import dataclass, replace
from typing import TypedDict, Unpack

from rsverify.agents import Variant
from rsverify.agents.loading import resolve
from rsverify.arithmetic import Exact
from rsverify.arithmetic.exact import whole_number
from rsverify.conformance.accuracy import BETA_SIZES, accuracy, confirmed
from rsverify.conformance.checker import check_moves
from rsverify.conformance.diagnosis import Run
from rsverify.conformance.driver import Factory, Recording, record
from rsverify.conformance.results import Check, Conformance, Progress
from rsverify.conformance.rule import (
    TIE_TOLERANCE,
    LogFactor,
    Precision,
    Rule,
    Side,
    checked_constant,
    declared_rule,
    signs,
)
from rsverify.conformance.scaling import MAX_STEPS, probe, suite, with_constant
from rsverify.conformance.scenarios import Scenario, accuracy_scenario
from rsverify.conformance.verdict import conclude

_TOO_LARGE = (
    f"the bonus is too large for every scenario to leave the clip within {MAX_STEPS:,} steps; "
    "make the code take spec.bonus_constant"
)


class AgentOptions(TypedDict, total=False):
    """The keywords of `agent_checks`."""

    precision: Precision
    log_factor: LogFactor | None
    opposite_beta: bool
    bonus_constant: Exact | None
    only: Side | None
    tie_tolerance: Exact
    seed: int


@dataclass(frozen=True)
class AgentCheck:
    """One scenario, whose verdict is about itself alone. Call it with a factory."""

    _rule: Rule
    _scenario: Scenario
    _doubt: str | None

    def __call__(self, factory: Factory | str) -> Conformance:
        recordings = [record(resolve(factory), self._scenario)]
        checks, specs = _checks(self._rule, recordings), [self._scenario.spec]
        return conclude(self._rule, checks, specs, _runs(recordings), doubt=self._doubt, is_part=True)

    def __str__(self) -> str:
        return self._scenario.name


def agent_checks(
    variant: str | Variant,
    *,
    precision: Precision = "float64",
    log_factor: LogFactor | None = None,
    opposite_beta: bool = False,
    bonus_constant: Exact | None = None,
    only: Side | None = None,
    tie_tolerance: Exact = TIE_TOLERANCE,
    seed: int = 0,
) -> list[AgentCheck]:
    """The checks for `variant`, smallest first. The keywords declare honest differences.

    `log_factor` replaces the logarithm in the bonus: a formula in S, A, H, K, T and delta, or a function of
    the spec. `opposite_beta` says that beta > 0 avoids risk. `bonus_constant` is for code with a fixed c, and
    lengthens the scenarios to match. `only` is for code that takes one sign of beta, or is risk-neutral.
    """
    rule = declared_rule(
        variant,
        precision=precision,
        log_factor=log_factor,
        opposite_beta=opposite_beta,
        tie_tolerance=tie_tolerance,
    )
    seed = whole_number(seed, "the seed", at_least=0)
    chosen, is_complete = suite(rule, seed=seed, signs=signs(only), constant=_constant(bonus_constant))
    return [AgentCheck(rule, scenario, None if is_complete else _TOO_LARGE) for scenario in chosen]


def conform_agent(
    factory: Factory | str,
    variant: str | Variant,
    *,
    progress: Progress = None,
    **options: Unpack[AgentOptions],
) -> Conformance:
    """Run all of `agent_checks(variant, **options)` on the agents that `factory(spec)` makes."""
    checks, factory = agent_checks(variant, **options), resolve(factory)
    rule, seed, recordings = checks[0]._rule, options.get("seed", 0), []
    sides, constant = signs(options.get("only")), _constant(options.get("bonus_constant"))
    for done, check in enumerate(checks):
        if progress:
            progress(done, len(checks) + 1)
        recordings.append(record(factory, check._scenario))
    found, runs = _checks(rule, recordings), _runs(recordings)
    if runs and _stays_clipped(found, recordings):
        # A large built-in constant keeps these runs at the clip, where its size cannot be read.
        runs[:0] = _runs([record(factory, with_constant(probe(rule, seed=seed, sign=sides[0]), constant))])
    specs = [check._scenario.spec for check in checks]
    result = replace(conclude(rule, found, specs, runs, doubt=checks[0]._doubt), seed=seed)
    if result.verdict == "conforms" and sides != (0,):
        probes = [
            with_constant(accuracy_scenario(sign * size, seed), constant)
            for sign in sides
            for size in BETA_SIZES
        ]
        has_values = any(check.counts["values"] for check in result.checks)
        result = replace(result, accuracy=accuracy(factory, rule, probes, has_values=has_values))
    if progress:
        progress(len(checks) + 1, len(checks) + 1)
    return result


def _stays_clipped(checks: list[Check], recordings: list[Recording]) -> bool:
    """Whether the first wrong value is one at the clip."""
    for check, recording in zip(checks, recordings, strict=True):
        if found := check.deviation:
            cap = recording.scenario.spec.horizon - (found.step or 0)
            return found.kind == "value" and (found.got or 0) > cap - (found.tolerance or 0)
    return False


def _checks(rule: Rule, recordings: list[Recording]) -> list[Check]:
    checks = [_check(rule, recording) for recording in recordings]
    for position, (check, recording) in enumerate(zip(checks, recordings, strict=True)):
        if check.deviation:
            if check.deviation is not recording.failure:
                checks[position] = replace(check, deviation=confirmed(rule, recording, check.deviation))
            break
    return checks


def _runs(recordings: list[Recording]) -> list[Run]:
    """None if the agent crashed, which no other rule explains."""
    if any(recording.failure for recording in recordings):
        return []
    return [(recording.scenario.spec, recording.moves.__iter__) for recording in recordings]


def _check(rule: Rule, recording: Recording) -> Check:
    scenario, failure = recording.scenario, recording.failure
    check = replace(check_moves(str(scenario), rule, scenario.spec, recording.moves), name=scenario.name)
    if failure and not check.deviation:
        return replace(check, verdict="deviates", summary=failure.message, deviation=failure)
    return check


def _constant(bonus_constant: Exact | None) -> float | None:
    return None if bonus_constant is None else float(checked_constant(bonus_constant))
