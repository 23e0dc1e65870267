"""Is this agent the published algorithm?"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Literal, TypeAlias, TypedDict, Unpack

from rsverify.agents import Spec
from rsverify.arithmetic import Exact, rational
from rsverify.arithmetic.exact import whole_number
from rsverify.conformance.accuracy import BETA_SIZES, accuracy, confirmed
from rsverify.conformance.checker import check_moves
from rsverify.conformance.diagnosis import Run, explain
from rsverify.conformance.driver import Factory, Recording, record
from rsverify.conformance.results import Check, Conformance, overall
from rsverify.conformance.rule import TIE_TOLERANCE, LogFactor, Precision, Rule, declared_rule
from rsverify.conformance.scenarios import Scenario, accuracy_scenario, scenarios
from rsverify.conformance.user_code import resolve
from rsverify.errors import InputError

Side: TypeAlias = Literal["positive", "negative"]
Progress: TypeAlias = Callable[[int, int], None] | None
_MAX_BONUS_CONSTANT = 10**12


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
    """One scenario. Call it with a factory."""

    _rule: Rule
    _scenario: Scenario

    def __call__(self, factory: Factory | str) -> Conformance:
        return _judge(self._rule, [record(resolve(factory), self._scenario)])

    def __str__(self) -> str:
        return self._scenario.name


def agent_checks(
    variant: str,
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
    the spec. `opposite_beta` says that beta > 0 avoids risk. `bonus_constant` is for code with a fixed c,
    and `only` for code that takes one sign of beta.
    """
    rule = declared_rule(
        variant,
        precision=precision,
        log_factor=log_factor,
        opposite_beta=opposite_beta,
        tie_tolerance=tie_tolerance,
    )
    seed = whole_number(seed, "the seed", at_least=0)
    chosen = scenarios(replans=rule.variant.replans, seed=seed, signs=signs(only))
    return [AgentCheck(rule, _with_constant(scenario, bonus_constant)) for scenario in chosen]


def conform_agent(
    factory: Factory | str, variant: str, *, progress: Progress = None, **options: Unpack[AgentOptions]
) -> Conformance:
    """Run all of `agent_checks(variant, **options)` on the agents that `factory(spec)` makes."""
    checks, factory = agent_checks(variant, **options), resolve(factory)
    rule, seed, recordings = checks[0]._rule, options.get("seed", 0), []
    for done, check in enumerate(checks):
        if progress:
            progress(done, len(checks) + 1)
        recordings.append(record(factory, check._scenario))
    result = replace(_judge(rule, recordings), seed=seed)
    if result.verdict == "conforms":
        probes = [
            _with_constant(accuracy_scenario(sign * size, seed), options.get("bonus_constant"))
            for sign in signs(options.get("only"))
            for size in BETA_SIZES
        ]
        has_values = any(check.counts["values"] for check in result.checks)
        result = replace(result, accuracy=accuracy(factory, rule, probes, has_values=has_values))
    if progress:
        progress(len(checks) + 1, len(checks) + 1)
    return result


def signs(only: Side | None) -> tuple[int, ...]:
    if only not in (None, "positive", "negative"):
        raise InputError(f"only is {only!r}; pass 'positive' or 'negative' to keep one sign of beta")
    return (1, -1) if only is None else (1,) if only == "positive" else (-1,)


def checked_constant(bonus_constant: Exact) -> Fraction:
    constant = rational(bonus_constant, "the bonus constant")
    if not 0 <= constant <= _MAX_BONUS_CONSTANT:
        raise InputError(f"the bonus constant is {bonus_constant}; it must lie between 0 and 1e12")
    return constant


def conclude(
    rule: Rule, checks: tuple[Check, ...], specs: Sequence[Spec], runs: Sequence[Run]
) -> Conformance:
    """The verdict on `checks`. `runs` are the same runs again, or none if they cannot all be replayed."""
    # The two signs of beta run through different branches, so each one that was tried needs evidence.
    sides = [rule.beta(spec) > 0 for spec in specs]
    shown = {side for side, check in zip(sides, checks, strict=True) if check.verdict == "conforms"}
    verdict = overall(checks, is_conclusive=shown == set(sides))
    result = Conformance(verdict=verdict, against=rule.variant.name, checks=checks)
    if result.deviation and runs:
        ordered = sorted(zip(checks, runs, strict=True), key=lambda pair: pair[0].deviation is None)
        return replace(result, explanations=explain(rule, [run for _, run in ordered], result.deviation))
    if result.deviation:
        return result
    return replace(result, notes=_notes(rule, result, is_averse=not all(sides)))


def _notes(rule: Rule, result: Conformance, *, is_averse: bool) -> tuple[str, ...]:
    notes = []
    if result.verdict == "inconclusive":
        reason = next(check.summary for check in result.checks if check.verdict == "inconclusive")
        notes.append(f"Nothing deviated, but {reason}.")
    if not any(check.counts["values"] for check in result.checks):
        notes.append(
            "Only actions were checked. Offer Q (a method q_values, or q in a trace) for a sharper test."
        )
        if is_averse and rule.variant.starts_at_zero_if_averse:
            notes.append(
                f"For beta < 0, {rule.variant.name} never changes its action, so its update went unseen."
            )
    if near_ties := sum(check.counts["near_ties"] for check in result.checks):
        notes.append(
            f"{near_ties:,} of the actions fell short of greedy by more than rounding, but within the tie "
            f"tolerance of {rule.tie_tolerance:g}; --tie-tolerance 0 refuses them."
        )
    return tuple(notes)


def _judge(rule: Rule, recordings: list[Recording]) -> Conformance:
    checks = [_check(rule, recording) for recording in recordings]
    for position, (check, recording) in enumerate(zip(checks, recordings, strict=True)):
        if check.deviation:
            if check.deviation is not recording.failure:
                checks[position] = replace(check, deviation=confirmed(rule, recording, check.deviation))
            break
    # No other rule explains a crash.
    runs: list[Run] = [(recording.scenario.spec, recording.moves.__iter__) for recording in recordings]
    is_whole = not any(recording.failure for recording in recordings)
    return conclude(rule, tuple(checks), [spec for spec, _ in runs], runs if is_whole else [])


def _check(rule: Rule, recording: Recording) -> Check:
    scenario, failure = recording.scenario, recording.failure
    check = replace(check_moves(str(scenario), rule, scenario.spec, recording.moves), name=scenario.name)
    if failure and not check.deviation:
        return replace(check, verdict="deviates", summary=failure.message, deviation=failure)
    return check


def _with_constant(scenario: Scenario, bonus_constant: Exact | None) -> Scenario:
    if bonus_constant is None:
        return scenario
    constant = float(checked_constant(bonus_constant))
    return replace(scenario, spec=replace(scenario.spec, bonus_constant=constant))
