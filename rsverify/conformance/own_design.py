"""Check an agent that follows no published rule: attack its optimism, and measure its exact regret."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from rsverify.agents import VARIANTS, Spec
from rsverify.agents.loading import resolve
from rsverify.arithmetic import Exact
from rsverify.arithmetic.exact import whole_number
from rsverify.conformance.driver import Factory, Guarded, record
from rsverify.conformance.results import Check, Conformance, Deviation, Progress, Verdict, overall
from rsverify.conformance.rule import (
    Precision,
    Side,
    checked_constant,
    known_precision,
    side_of,
    side_text,
    signs,
)
from rsverify.conformance.scenarios import accuracy_scenario
from rsverify.conformance.solvers import TOLERANCES
from rsverify.conformance.user_code import Failure, quiet_arithmetic
from rsverify.errors import InputError
from rsverify.mdp import MDP, instances
from rsverify.planning import solve
from rsverify.simulation import run

if TYPE_CHECKING:
    from rsverify.adversary.results import Side as AttackedSide

_Result = TypeVar("_Result")

DELTA = Fraction(1, 10)
# At c = 1 so short a run would never leave the clip, and its regret would show only how ties are broken.
REGRET_EPISODES, REGRET_CONSTANT = 150, Fraction(1, 20)
# The verdict is about the design, so beta stays where plain floats of that width keep Q within the tolerance.
_BETA_RANGES = {"float64": (Fraction(1, 128), 4), "float32": (Fraction(1, 8), 2)}
_VERDICTS: dict[str, Verdict] = {"tested": "conforms", "refuted": "deviates", "undecided": "inconclusive"}


class _NoValuesError(Exception):
    """The agent does not offer Q."""


class _Watched(Guarded):
    """An agent whose every Q is held to its lower bound, and counted."""

    def __init__(self, factory: Factory, tolerance: float, counts: dict[str, int], spec: Spec) -> None:
        super().__init__(factory, spec, "a run of the attack")
        self._counts, self._floor = counts, -tolerance * spec.horizon
        self._caps = np.arange(spec.horizon, 0, -1)[:, None, None] * (1 - tolerance)

    def q_values(self) -> np.ndarray:
        table = self.table()
        if table is None:
            raise _NoValuesError
        self._counts["values"] += table.size
        self._counts["unclipped_values"] += int(np.count_nonzero(table < self._caps))
        if table.min() >= self._floor:
            return table
        step, state, action = np.argwhere(~(table >= self._floor))[-1].tolist()
        got = table.item(step, state, action)
        wrong = Deviation(
            kind="bounds",
            message=f"got Q = {got:.10g}, expected at least 0",
            step=step,
            state=state,
            action=action,
            got=got,
            expected=0.0,
            equation="Q_h(s, a) >= 0",
        )
        raise Failure(self.placed(wrong))


def conform_own_design(
    factory: Factory | str,
    *,
    bonus_constant: Exact | None = None,
    precision: Precision = "float64",
    opposite_beta: bool = False,
    only: Side | None = None,
    seed: int = 0,
    progress: Progress = None,
    effort: str = "standard",
) -> Conformance:
    """Test that Q >= 0 always, and attack the claim that Q >= Q* throughout a run with probability 9/10.

    The exact regret stands beside that of the built-in agents, and has no part in the verdict. Unless
    `bonus_constant` is given, it is 1 for the verdict and 1/20 for the regret.
    """
    make, precision = resolve(factory), known_precision(precision)
    seed = whole_number(seed, "the seed", at_least=0)
    constant, regret_constant = Fraction(1), REGRET_CONSTANT
    if bonus_constant is not None:
        constant = regret_constant = checked_constant(bonus_constant)
    convention = -1 if opposite_beta else 1
    sides = [convention * sign for sign in signs(only)]

    def translated(spec: Spec) -> object:
        return make(replace(spec, beta=convention * spec.beta or 0.0))

    def advance(side: int, done: int, total: int) -> None:
        if progress:
            progress(side * total + done, len(sides) * total)

    checks, regret, notes = [], dict[str, dict[str, float]](), dict[str, None]()
    settings = {"bonus_constant": constant, "effort": effort, "seed": seed}
    with quiet_arithmetic():
        for position, sign in enumerate(sides):
            check = _attacked(translated, sign, precision, progress=partial(advance, position), **settings)
            for name, mdp, beta in _instances(sign):
                try:
                    regret[name] = _unwrapped(partial(_regrets, translated, mdp, beta, regret_constant, seed))
                except Failure as failure:
                    check = check if check.deviation else _failed(check, failure)
                except InputError as error:
                    notes[f"Regret could not be measured: {error}"] = None
            checks.append(check)
        verdict = overall(tuple(checks), is_conclusive=all(check.verdict == "conforms" for check in checks))
        if verdict == "deviates" and only is None and _ignores_beta(make):
            notes["Its Q does not depend on beta; if the code is risk-neutral, declare --only zero."] = None
    findings = [f"For {check.name}, {check.summary}." for check in checks if not check.deviation]
    basis = f"Regret is over one run of {REGRET_EPISODES} episodes at c = {float(regret_constant):g}."
    return Conformance(
        verdict=verdict,
        against="optimism and value bounds (no published rule)",
        checks=tuple(checks),
        regret=regret,
        notes=(*findings, *notes, *[basis] * bool(regret)),
        seed=seed,
    )


def _attacked(factory: Factory, sign: int, precision: Precision, **settings: Any) -> Check:
    # The adversary loads numba, which would double the start-up and memory of every other check.
    from rsverify.adversary import attack
    from rsverify.adversary.space import SIZES_OF_BETA

    counts = {"runs": 0, "runs_not_optimistic": 0, "values": 0, "unclipped_values": 0}
    summary = "optimism and bounds need a method q_values"
    check = Check(name=side_text(side_of(sign)), verdict="inconclusive", summary=summary, counts=counts)
    (least, greatest), tolerance = _BETA_RANGES[precision], TOLERANCES[precision]
    search = partial(
        attack,
        partial(_Watched, factory, tolerance, counts),
        betas=[sign * size for size in SIZES_OF_BETA if least <= size <= greatest],
        max_exponent=3 * greatest,
        delta=DELTA,
        tolerance=tolerance,
        workers=1,
        **settings,
    )
    try:
        [side] = _unwrapped(search).sides
    except _NoValuesError:
        return check
    except Failure as failure:
        return _failed(check, failure)
    counts["runs"] = side.reached["runs"]
    counts["runs_not_optimistic"] = side.counterexample.failures if side.counterexample else 0
    return replace(check, verdict=_VERDICTS[side.verdict], summary=side.summary, deviation=_loss(side))


def _loss(side: "AttackedSide") -> Deviation | None:
    if side.counterexample is None:
        return None
    found = side.counterexample.violation
    assert found is not None
    assert found.action is not None
    optimal_q = np.array(solve(side.counterexample.mdp, side.counterexample.beta).q_values, dtype=float)
    optimal = optimal_q.item(found.step, found.state, found.action)
    got = round(optimal - found.shortfall, 12) + 0.0
    return Deviation(
        kind="optimism",
        message=f"got Q = {got:.10g}, expected at least Q* = {optimal:.10g}; {side.summary}",
        scenario="a run of the attack",
        beta=float(side.counterexample.beta),
        episode=found.episode,
        step=found.step,
        state=found.state,
        action=found.action,
        got=got,
        expected=optimal,
        equation="Q_h(s, a) >= Q*_h(s, a)",
    )


def _unwrapped(work: Callable[[], _Result]) -> _Result:
    """The simulator takes a failing agent for bad input. Here that is the finding."""
    try:
        return work()
    except InputError as error:
        if isinstance(error.__cause__, Failure | _NoValuesError):
            raise error.__cause__ from None
        raise


def _failed(check: Check, failure: Failure) -> Check:
    return replace(check, verdict="deviates", summary=str(failure), deviation=failure.deviation)


def _ignores_beta(factory: Factory) -> bool:
    scenario = accuracy_scenario(1.0, 0)
    tables = [
        [
            move.q.tolist()
            for move in record(factory, replace(scenario, spec=spec)).moves
            if move.q is not None
        ]
        for spec in (scenario.spec, replace(scenario.spec, beta=-2.0))
    ]
    return tables[0] == tables[1] and tables[0][:1] != tables[0][-1:]


def _instances(sign: int) -> Iterator[tuple[str, MDP, float]]:
    """The bandits' second arm is the better one, so that always taking the first action has a cost."""
    for name, mdp, size in (
        ("normalisation-example", instances.normalisation_example(2), 0.5),
        ("risky-choice", instances.risky_choice(), 1.0),
        ("rare-win", instances.tradeoff_bandit(3, base="1/16", gap="1/32", swapped=True), 0.5),
        ("rare-loss", instances.cascaded_bandit(4, base="1/16", averse=True, second=True), 0.25),
        ("riverswim", instances.riverswim(4, states=3), 0.25),
    ):
        yield f"{name} at beta={sign * size:g}", mdp, sign * size


def _regrets(factory: Factory, mdp: MDP, beta: float, constant: Fraction, seed: int) -> dict[str, float]:
    sound = {name: name for name, variant in VARIANTS.items() if not variant.known_faults(beta)}
    settings: dict[str, Any] = {"episodes": REGRET_EPISODES, "delta": DELTA, "bonus_constant": constant}
    agents: dict[str, Any] = {"yours": partial(Guarded, factory, name="a run for regret")} | sound
    return {name: run(mdp, agent, beta=beta, seed=seed, **settings).regret for name, agent in agents.items()}
