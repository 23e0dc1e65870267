"""Scenarios for a bonus whose size we cannot choose: a built-in constant, or a formula.

A fault shows only once estimates leave the clip, which takes about c^2 times as many visits. So these MDPs
are as small as each kind of fault allows, and each runs for as long as the rule's own bonus needs.
"""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rsverify.conformance.rule import Rule
from rsverify.conformance.scenarios import (
    Q_LEARNING_STRETCH,
    Arrays,
    Design,
    Scenario,
    Shape,
    built,
    scenarios,
)
from rsverify.conformance.tuning import Tuning

MAX_STEPS = 500_000
"""In one scenario."""
_GROWTH = 1.2
# The run goes on after the clip lets go. Q-learning's average also has to forget its larger early bonuses.
_MARGIN = {True: 1.5, False: 2.5}
_BETAS = (1.0, 0.3, 0.1)


class Suite(NamedTuple):
    scenarios: list[Scenario]
    is_complete: bool
    """Otherwise the bonus is too large for the limit on steps, and passing shows too little."""


def _low_rewards(random: np.random.Generator, shape: Shape) -> Arrays:
    """The lower the rewards, the sooner the clip lets go. Every action leads to the first state."""
    transitions = np.zeros((*shape, shape[1]))
    transitions[..., 0] = 1
    return transitions, 0.03 * random.random(shape)


def _last_state(random: np.random.Generator, shape: Shape) -> Arrays:
    """Every action leads to the last state, and any other that is read in its place is still at the clip."""
    transitions, rewards = _low_rewards(random, shape)
    return transitions[..., ::-1].copy(), rewards


def _side_state(random: np.random.Generator, shape: Shape) -> Arrays:
    """The second state stays at the clip while the first is learnt, and staying in the first pays nothing."""
    transitions, rewards = _low_rewards(random, shape)
    transitions[:] = 15 / 16, 1 / 16
    rewards[:, 1] += 0.9
    rewards[-1, 0, 0] = 0
    return transitions, rewards


def _chain(random: np.random.Generator, shape: Shape) -> Arrays:
    """An outcome that is very rare, and then one that makes V rise."""
    transitions, rewards = _low_rewards(random, shape)
    transitions[0], transitions[1:] = (1 - 1 / 320, 1 / 320), (7 / 8, 1 / 8)
    rewards[:, 1] += 0.9
    return transitions, rewards


def _late_reward(random: np.random.Generator, shape: Shape) -> Arrays:
    """The first step leaves the clip before the second does, and the exponents are large.

    The second state is first reached when the run is nearly over, so that the start of its Q is read.
    """
    transitions, rewards = _low_rewards(random, shape)
    transitions[:] = 1 - 2**-30, 2**-30
    rewards[0] += 0.3
    rewards[1:] += 0.75
    return transitions, rewards


class _Plan(NamedTuple):
    design: Design
    betas: tuple[float, ...] = _BETAS
    """The first is taken that is not much dearer than the cheapest."""
    first_step_suffices: bool = False
    takes_each_sign: bool = True


def _plans(replans: bool) -> list[_Plan]:
    # The bonus of value iteration grows with S, and each of eleven actions has to outlast it.
    states = 2 if replans else 12
    # Only value iteration moves a pair that was not visited, and late in this run it does so by under 1e-6.
    small_changes = _Plan(
        Design("patient-small-changes", _late_reward, 2, 2, 2, 4000, 1, 0.3, delta=1, start=0),
        betas=(4.5, 1.0, 0.3),
        first_step_suffices=True,
        takes_each_sign=False,
    )
    return [
        _Plan(Design("patient-bandit", _low_rewards, 1, 2, 1, 100, 1, 0.3, delta=0.5, start=0)),
        _Plan(Design("patient-two-steps", _low_rewards, 1, 2, 2, 100, 1, 0.3, delta=1, start=0)),
        _Plan(
            Design("patient-late-reward", _late_reward, 2, 2, 2, 200, 1, 0.3, 1, start=0, has_surprise=True),
            betas=(4.5, 1.0, 0.3),
            first_step_suffices=True,
            takes_each_sign=False,
        ),
        _Plan(Design("patient-side-state", _side_state, 2, 2, 2, 200, 1, 0.3, delta=1, start=0)),
        _Plan(
            Design("patient-labels", _low_rewards, states, 11, 1, 100, 1, 0.3, delta=1, start=states - 1),
            takes_each_sign=False,
        ),
        _Plan(
            Design("patient-last-state", _last_state, 5, 1, 2, 100, 1, 0.3, delta=1, start=3),
            takes_each_sign=False,
        ),
        _Plan(Design("patient-chain", _chain, 2, 1, 3, 1100, 1, 0.3, delta=1, start=0)),
        *[small_changes] * replans,
    ]


def suite(rule: Rule, *, seed: int, signs: tuple[int, ...], constant: float | None) -> Suite:
    usual = scenarios(replans=rule.variant.replans, seed=seed, signs=signs)
    if constant is None and rule.variant.bonus is None:
        return Suite(usual, is_complete=True)
    usual = [with_constant(scenario, constant) for scenario in usual]
    patient = [
        _fitted(rule, plan, sign, seed, constant)
        for plan in _plans(rule.variant.replans)
        for sign in (signs if plan.takes_each_sign else signs[:1])
    ]
    if None in patient:
        return Suite(usual, is_complete=False)
    telling = [each for each in usual if any(free.any() for free, _ in _outlook(rule, each))]
    return Suite([*telling, *filter(None, patient)], is_complete=True)


def probe(rule: Rule, *, seed: int, sign: int) -> Scenario:
    """A bandit that is long enough to show a built-in constant of 10."""
    design = _plans(rule.variant.replans)[0].design
    return built(design._replace(beta=sign * design.beta, episodes=4000), seed)


def with_constant(scenario: Scenario, constant: float | None) -> Scenario:
    if constant is None:
        return scenario
    return replace(scenario, spec=replace(scenario.spec, bonus_constant=constant))


def _fitted(rule: Rule, plan: _Plan, sign: int, seed: int, constant: float | None) -> Scenario | None:
    design = plan.design
    lengths = [design.episodes * (1 if rule.variant.replans else Q_LEARNING_STRETCH)]
    while lengths[-1] * _GROWTH * design.horizon <= MAX_STEPS:
        lengths.append(round(lengths[-1] * _GROWTH))

    def lengthened(scenario: Scenario) -> Iterator[Scenario]:
        def of_length(episodes: int) -> Scenario:
            return replace(scenario, spec=replace(scenario.spec, episodes=episodes))

        def suffices(episodes: int) -> bool:
            *later, (first, _) = _outlook(rule, of_length(episodes))
            is_deep = all(free[likeliest].all() for free, likeliest in later)
            return bool(first.any()) and (is_deep or plan.first_step_suffices)

        yield from map(of_length, lengths[bisect_left(lengths, True, key=suffices) :][:1])

    found = [
        scenario
        for beta in dict.fromkeys(sign * size for size in plan.betas)
        for scenario in lengthened(with_constant(built(design._replace(beta=beta), seed), constant))
    ]
    least = min((scenario.spec.episodes for scenario in found), default=0)
    return next((scenario for scenario in found if scenario.spec.episodes <= 2 * least), None)


def _outlook(rule: Rule, scenario: Scenario) -> Iterator[tuple[np.ndarray, int]]:
    """From the last step to the first: the pairs that should leave the clip in time, and the likeliest state.

    This plans on the true transitions, with the bonus that each pair has if the actions share the visits.
    """
    spec, tuning = scenario.spec, Tuning(rule, scenario.spec)
    reach = [scenario.start]
    for transitions in scenario.transitions[:-1]:
        reach.append(reach[-1] @ transitions.mean(1))
    later = np.full(spec.states, tuning.level(0))
    for step in reversed(range(spec.horizon)):
        cap = tuning.level(tuning.ceiling(step))
        levels = np.full((spec.states, spec.actions), cap)
        for state in np.flatnonzero(reach[step]):
            visits = spec.episodes * reach[step][state] / spec.actions / _MARGIN[rule.variant.replans]
            for action, chances in enumerate(scenario.transitions[step, state]):
                gain, shift = tuning.gain_and_shift(scenario.rewards[step, state, action])
                mean = chances @ (targets := gain * later + shift)
                bonus, _ = tuning.bonus(step, max(int(visits), 1), (chances @ (targets - mean) ** 2,))
                levels[state, action] = min(cap, mean + bonus)
        later = levels.max(1)
        yield levels < cap, int(reach[step].argmax())
