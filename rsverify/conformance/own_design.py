"""Check an agent that follows no published rule: optimism, value bounds and exact regret."""

import math
import operator
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from rsverify.agents import VARIANTS, Agent, Spec
from rsverify.agents.loading import resolve
from rsverify.arithmetic import Exact
from rsverify.arithmetic.exact import whole_number
from rsverify.conformance.driver import Factory, play
from rsverify.conformance.results import Check, Conformance, Deviation, Progress, Verdict, overall
from rsverify.conformance.rule import Precision, Side, checked_constant, known_precision, signs
from rsverify.conformance.scenarios import Scenario
from rsverify.conformance.solvers import TOLERANCES
from rsverify.conformance.user_code import Failure, call, quiet_arithmetic
from rsverify.mdp import MDP, instances
from rsverify.planning import solve
from rsverify.simulation import episodes

DELTA = Fraction(1, 10)
# An agent that fails with probability at most DELTA fails 14 of 20 runs with probability under 2e-10.
RUNS, REFUTING_RUNS = 20, 14
# At c = 1 so short a run would never leave the clip, and its regret would show only how ties are broken.
REGRET_EPISODES, REGRET_CONSTANT = 150, Fraction(1, 20)


class _Instance(NamedTuple):
    name: str
    mdp: MDP
    beta: float
    episodes: int


class _Player:
    """Regret needs only the actions, whatever shape of Q the agent offers."""

    def __init__(self, agent: Agent) -> None:
        self._agent = agent

    def act(self, step: int, state: int) -> int:
        return operator.index(self._agent.act(step, state))

    def observe(self, step: int, state: int, action: int, reward: float, next_state: int) -> None:
        self._agent.observe(step, state, action, reward, next_state)


def conform_own_design(
    factory: Factory | str,
    *,
    bonus_constant: Exact | None = None,
    precision: Precision = "float64",
    opposite_beta: bool = False,
    only: Side | None = None,
    seed: int = 0,
    progress: Progress = None,
) -> Conformance:
    """Test that 0 <= Q <= steps left always, and that Q >= Q* throughout a run with probability 9/10.

    The exact regret stands beside that of the built-in agents, and has no part in the verdict. Unless
    `bonus_constant` is given, it is 1 for the verdict and 1/20 for the regret.
    """
    make, tolerance = resolve(factory), TOLERANCES[known_precision(precision)]
    seed = whole_number(seed, "the seed", at_least=0)
    constant, regret_constant = Fraction(1), REGRET_CONSTANT
    if bonus_constant is not None:
        constant = regret_constant = checked_constant(bonus_constant)
    sign = -1 if opposite_beta else 1

    def translated(spec: Spec) -> object:
        return make(replace(spec, beta=sign * spec.beta))

    chosen = [
        instance._replace(name=f"{instance.name} at beta={beta:g}", beta=beta)
        for instance in _instances()
        for beta in (sign * side * instance.beta for side in signs(only))
    ]
    checks = []
    regret: dict[str, dict[str, float]] = {}
    notes: dict[str, None] = {}
    with quiet_arithmetic():
        for done, instance in enumerate(chosen, start=1):
            checks.append(_check(translated, instance, _scenario(instance, constant), tolerance, seed))
            try:
                regret |= _regrets(translated, instance, regret_constant, seed)
            except Failure as failure:
                notes[f"Regret could not be measured: {failure}"] = None
            if progress:
                progress(done, len(chosen))
    if regret:
        notes[f"Regret is over one run of {REGRET_EPISODES} episodes at c = {float(regret_constant):g}."] = (
            None
        )
    is_unsettled = any(check.counts["runs_not_optimistic"] for check in checks)
    is_conclusive = not is_unsettled and any(check.verdict == "conforms" for check in checks)
    verdict = overall(tuple(checks), is_conclusive=is_conclusive)
    if verdict == "inconclusive":
        notes |= {f"Unsettled: {check.summary}.": None for check in checks if check.verdict == verdict}
    return Conformance(
        verdict=verdict,
        against="optimism and value bounds (no published rule)",
        checks=tuple(checks),
        regret=regret,
        notes=tuple(notes),
        seed=seed,
    )


def _instances() -> list[_Instance]:
    """The bandits' second arm is the better one, so that always taking the first action has a cost."""
    rare_win = instances.tradeoff_bandit(3, base="1/16", gap="1/32", swapped=True)
    rare_loss = instances.cascaded_bandit(4, base="1/16", averse=True, second=True)
    return [
        _Instance("normalisation-example", instances.normalisation_example(2), 0.5, 400),
        _Instance("risky-choice", instances.risky_choice(), 1.0, 1000),
        _Instance("rare-win", rare_win, 0.5, 1000),
        _Instance("rare-loss", rare_loss, 0.25, 1000),
        _Instance("riverswim", instances.riverswim(4, states=3), 0.25, 1000),
        _Instance("clip-trap", instances.clip_trap(), 0.5, 8000),
    ]


def _scenario(instance: _Instance, constant: Fraction) -> Scenario:
    mdp = instance.mdp
    shape = horizon, states, actions = mdp.horizon, len(mdp.states), len(mdp.actions)
    transitions, rewards = np.zeros((*shape, states)), np.zeros(shape)
    for entry in np.ndindex(shape):
        for outcome in mdp.outcomes(*entry):
            transitions[entry][outcome.next_state], rewards[entry] = outcome.probability, outcome.reward
    spec = Spec(
        states=states,
        actions=actions,
        horizon=horizon,
        episodes=instance.episodes,
        beta=instance.beta,
        delta=float(DELTA),
        bonus_constant=float(constant),
    )
    title, start = instance.name.partition(" ")[0], np.eye(states)[0]
    return Scenario(title=title, spec=spec, transitions=transitions, rewards=rewards, start=start, seed=0)


def _check(factory: Factory, instance: _Instance, scenario: Scenario, tolerance: float, seed: int) -> Check:
    """One run, and after a loss of optimism as many more as the binomial test needs."""
    optimal = np.array(solve(instance.mdp, instance.beta).q_values, dtype=float)
    lost: list[Deviation] = []
    counts = {"runs": 0, "runs_not_optimistic": 0, "values": 0, "unclipped_values": 0}

    def result(verdict: Verdict, summary: str, deviation: Deviation | None = None) -> Check:
        return Check(name=scenario.name, verdict=verdict, summary=summary, counts=counts, deviation=deviation)

    for run in range(RUNS):
        deviation = _watch(factory, replace(scenario, seed=seed * RUNS + run), optimal, tolerance, counts)
        if deviation and deviation.kind != "optimism":
            return result("deviates", deviation.message, deviation)
        lost += [deviation] if deviation else []
        counts |= {"runs": run + 1, "runs_not_optimistic": len(lost)}
        if not lost or len(lost) == REFUTING_RUNS or run + 1 - len(lost) > RUNS - REFUTING_RUNS:
            break
    tally = f"optimism was lost in {len(lost)} of {counts['runs']} runs on {instance.name}"
    if len(lost) == REFUTING_RUNS:
        summary = f"{tally}, too many for delta = 0.1 (statistical: exact binomial test at level 1e-9)"
        return result("deviates", summary, replace(lost[0], message=f"{lost[0].message}; {summary}"))
    if lost:
        return result("inconclusive", f"{tally}, too few to refute delta = 0.1")
    if not counts["values"]:
        return result("inconclusive", "optimism and bounds need a method q_values")
    if not counts["unclipped_values"]:
        return result("inconclusive", "every estimate stayed at the clip; lower the bonus constant")
    return result("conforms", f"{counts['unclipped_values']:,} unclipped values were at least Q*")


def _watch(
    factory: Factory, scenario: Scenario, optimal: np.ndarray, tolerance: float, counts: dict[str, int]
) -> Deviation | None:
    caps = np.arange(len(optimal), 0, -1.0)[:, None, None] * np.ones_like(optimal)
    low, floor, high = -tolerance * caps, optimal - tolerance * caps, caps * (1 + tolerance)
    clipped = caps * (1 - tolerance)
    try:
        for move in play(factory, scenario):
            if move.q is None:
                continue
            counts["values"] += move.q.size
            counts["unclipped_values"] += int(np.count_nonzero(move.q < clipped))
            if ((floor <= move.q) & (move.q <= high)).all():
                continue
            outside = ~((low <= move.q) & (move.q <= high))
            is_outside = bool(outside.any())
            entry = tuple(np.argwhere(outside if is_outside else move.q < floor)[-1].tolist())
            got, cap = move.q.item(entry), caps.item(entry)
            expected = (0.0 if got < 0 else cap) if is_outside else optimal.item(entry)
            wanted = f"between 0 and {cap:g}" if is_outside else f"at least Q* = {expected:.10g}"
            return Deviation(
                kind="bounds" if is_outside else "optimism",
                message=f"got Q = {got:.10g}, expected {wanted}",
                scenario=str(scenario),
                beta=float(scenario.spec.beta),
                episode=move.episode,
                step=entry[0],
                state=entry[1],
                action=entry[2],
                got=got,
                expected=expected,
                equation="0 <= Q_h(s, a) <= H-h+1" if is_outside else "Q_h(s, a) >= Q*_h(s, a)",
            )
    except Failure as failure:
        return failure.deviation
    return None


def _regrets(
    factory: Factory, instance: _Instance, constant: Fraction, seed: int
) -> dict[str, dict[str, float]]:
    if len(instance.mdp.actions) == 1:
        return {}
    settings = {"beta": instance.beta, "episodes": REGRET_EPISODES, "delta": DELTA, "seed": seed}

    def regret(agent: Factory | str) -> float:
        played = episodes(instance.mdp, agent, bonus_constant=constant, **settings)  # type: ignore[arg-type]
        return math.fsum(float(episode.regret) for episode in played)

    yours = call("copying and asking the agent", regret, lambda spec: _Player(factory(spec)))
    sound = [name for name, variant in VARIANTS.items() if not variant.averages_clipped]
    return {instance.name: {"yours": yours} | {name: regret(name) for name in sound}}
