"""Does this solver give the certified optimal values?"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeAlias, TypedDict, Unpack

import numpy as np

from rsverify.agents.loading import resolve
from rsverify.arithmetic import Exact, rational
from rsverify.conformance.results import Accuracy, BetaError, Check, Conformance, Deviation, Progress, overall
from rsverify.conformance.rule import Precision, Side, known_precision, side_of, side_text, signs
from rsverify.conformance.solver_cases import SolverCase, certified_values, solver_cases
from rsverify.conformance.user_code import Failure, call, quiet_arithmetic, value_table
from rsverify.errors import InputError

Solver: TypeAlias = Callable[[np.ndarray, np.ndarray, float], Any]

BETA_RANGE = (1e-12, 1e4)
TOLERANCES = {"float64": 1e-9, "float32": 1e-4}
"""The error allowed in V for each step that is left."""
_MODERATE = (1e-3, 3)
_BELLMAN = (
    "V_h(s) = max over a of r_h(s, a) + log(E exp(beta V_(h+1)(s'))) / beta, V_(H+1) = 0, "
    "with h = step + 1 [slides, (5) and (6)]"
)


class SolverOptions(TypedDict, total=False):
    """The keywords of `solver_checks`."""

    beta_range: tuple[Exact, Exact]
    precision: Precision
    opposite_beta: bool
    only: Side | None


class _Answer(NamedTuple):
    case: SolverCase
    beta: float
    values: np.ndarray | None
    error: float
    deviation: Deviation | None


@dataclass(frozen=True)
class SolverCheck:
    """One case at every beta. Call it with a solver."""

    _case: SolverCase
    _betas: tuple[float, ...]
    _tolerance: float
    _sign: int

    def __call__(self, solver: Solver | str) -> Conformance:
        return _judge([self], resolve(solver), None)

    def __str__(self) -> str:
        return self._case.name


def solver_checks(
    *,
    beta_range: tuple[Exact, Exact] = BETA_RANGE,
    precision: Precision = "float64",
    opposite_beta: bool = False,
    only: Side | None = None,
) -> list[SolverCheck]:
    """The checks of a solver, smallest first. `beta_range` holds the least and the greatest |beta|."""
    betas = tuple(dict.fromkeys(sign * size for size in beta_sizes(beta_range) for sign in signs(only)))
    tolerance = TOLERANCES[known_precision(precision)]
    cases = (case for case in solver_cases() if case.fits(precision))
    return [SolverCheck(case, betas, tolerance, -1 if opposite_beta else 1) for case in cases]


def conform_solver(
    solver: Solver | str, *, progress: Progress = None, **options: Unpack[SolverOptions]
) -> Conformance:
    """Run all of `solver_checks(**options)` on `solver(transitions, rewards, beta)`."""
    return _judge(solver_checks(**options), resolve(solver), progress)


def beta_sizes(beta_range: tuple[Exact, Exact]) -> list[float]:
    """The two ends and two sizes a decade. The nearest to 1 come first, as a fault there is in the rule."""
    low, high = (rational(end, "an end of the range of beta") for end in beta_range)
    if not rational(BETA_RANGE[0]) <= low <= high <= rational(BETA_RANGE[1]):
        raise InputError(
            f"the range of |beta| is {beta_range[0]} to {beta_range[1]}; "
            "pass the least and then the greatest, both from 1e-12 to 1e4"
        )
    grid = {float(f"{digit}e{exponent}") for digit in (1, 3) for exponent in range(-12, 5)}
    sizes = {float(low), float(high)} | {size for size in grid if low <= size <= high}
    return sorted(sizes, key=lambda size: (abs(math.log(size)), size))


def _judge(checks: list[SolverCheck], solver: Solver, progress: Progress) -> Conformance:
    answers = []
    with quiet_arithmetic():
        for check in checks:
            answers.append([_ask(check, solver, beta) for beta in check._betas])
            if progress:
                progress(len(answers), len(checks))
        explanations = tuple(_explain([answer for row in answers for answer in row], checks[0]))
    results = tuple(map(_summarise, answers))
    errors = sorted(map(_worst, zip(*answers, strict=True)), key=lambda point: point.beta)
    accuracy = Accuracy(measure=f"V within {checks[0]._tolerance:g} a step", errors=tuple(errors))
    return Conformance(
        verdict=overall(results, is_conclusive=True),
        against="certified optimal values",
        checks=results,
        explanations=explanations,
        accuracy=accuracy if any(checks[0]._betas) else None,
    )


def _ask(check: SolverCheck, solver: Solver, beta: float) -> _Answer:
    case, expected = check._case, certified_values(check._case, check._sign * beta)
    horizon, states, actions = case.rewards.shape
    scenario = f"{case.name} (S={states}, A={actions}, H={horizon}, beta={beta:g}), built for {case.purpose}"
    try:
        answer = call("the solver", solver, case.transitions.copy(), case.rewards.copy(), beta)
        got = value_table("the solver", answer, expected.shape, "H, S")
    except Failure as failure:
        return _Answer(case, beta, None, math.inf, replace(failure.deviation, scenario=scenario, beta=beta))
    errors = np.where(np.isfinite(got), abs(got - expected), math.inf)
    allowed = check._tolerance * np.arange(horizon, 0, -1)
    wrong = np.argwhere(errors > allowed[:, None]).tolist()
    if not wrong:
        return _Answer(case, beta, got, float(errors.max()), None)
    step, state = max(wrong, key=lambda entry: entry[0])
    value, right = got.item(step, state), expected.item(step, state)
    deviation = Deviation(
        kind="value",
        message=f"got V = {value:.15g}, expected {right:.15g} (tolerance {allowed[step]:.1e})",
        scenario=scenario,
        beta=beta,
        step=step,
        state=state,
        got=value,
        expected=right,
        tolerance=allowed.item(step),
        equation=_BELLMAN,
    )
    return _Answer(case, beta, got, float(errors.max()), deviation)


def _summarise(answers: list[_Answer]) -> Check:
    wrong = [answer.deviation for answer in answers if answer.deviation]
    worst = max(answer.error for answer in answers)
    return Check(
        name=answers[0].case.name,
        verdict="deviates" if wrong else "conforms",
        summary=f"wrong at {len(wrong)} of {len(answers)} betas; largest error {worst:.1e}",
        counts={"betas": len(answers), "wrong": len(wrong)},
        deviation=wrong[0] if wrong else None,
    )


def _worst(answers: tuple[_Answer, ...]) -> BetaError:
    worst = max(answers, key=lambda answer: (answer.deviation is not None, answer.error))
    error = max(answer.error for answer in answers)
    return BetaError(beta=worst.beta, error=error, accurate=not worst.deviation, remark=worst.case.name)


def _explain(answers: list[_Answer], check: SolverCheck) -> Iterator[str]:
    wrong = [abs(answer.beta) for answer in answers if answer.deviation]
    moderate = [answer for answer in answers if _MODERATE[0] <= abs(answer.beta) <= _MODERATE[1]]
    if not wrong or not moderate:
        return
    if any(answer.deviation for answer in moderate):
        yield from _known_rules(moderate, check)
        return
    right = "is right at moderate beta"
    if min(wrong) < _MODERATE[0]:
        yield f"{right} but not near 0, which suggests cancellation: try expm1 and log1p"
    if max(wrong) > _MODERATE[1]:
        yield f"{right} but not when it is large: shift by the extreme value that each row can reach"


def _known_rules(answers: list[_Answer], check: SolverCheck) -> Iterator[str]:
    """Name the other question that the solver answers at every moderate beta, or at those of one sign."""
    advice = "drop" if check._sign < 0 else "if that is your convention, declare"
    flipped = f"with the sign of beta flipped ({advice} --opposite-beta)"
    guesses: dict[str, Callable[[SolverCase, float], np.ndarray]] = {
        flipped: lambda case, beta: certified_values(case, -beta),
        "the risk-neutral values (if it is meant to, declare --only zero)": _risk_neutral,
        "with the steps in reverse order": lambda case, beta: certified_values(case, beta)[::-1],
        "with the last step left out": _without_last_step,
    }

    def matches(chosen: list[_Answer]) -> list[str]:
        return [
            words
            for words, guess in guesses.items()
            if all(
                answer.values is not None
                and abs(answer.values - guess(answer.case, check._sign * answer.beta)).max()
                <= check._tolerance * len(answer.values)
                for answer in chosen
            )
        ]

    if found := matches(answers):
        yield from (f"matches {words}" for words in found)
        return
    for side in dict.fromkeys(side_of(answer.beta) for answer in answers):
        own = [answer for answer in answers if side_of(answer.beta) == side]
        only = f"if it takes no other, declare --only {side}"
        if not any(answer.deviation for answer in own):
            yield f"is right at moderate {side_text(side)} only ({only})"
            return
        found += [f"matches, for {side_text(side)} ({only}), {words}" for words in matches(own)]
    yield from found


def _risk_neutral(case: SolverCase, beta: float) -> np.ndarray:
    return certified_values(case, 0)


def _without_last_step(case: SolverCase, beta: float) -> np.ndarray:
    rewards = case.rewards.copy()
    rewards[-1] = 0
    return certified_values(replace(case, rewards=rewards), beta)
