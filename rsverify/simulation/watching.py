"""Play any agent episode by episode, and measure each of its policies in mpmath."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from rsverify.agents import Agent, ReferenceAgent, reference_agent
from rsverify.agents.protocol import copy_of, shaped
from rsverify.arithmetic import Exact, Number
from rsverify.arithmetic.exact import whole_number
from rsverify.arithmetic.multiprecision import guard_digits, mpmath_numbers
from rsverify.errors import InputError
from rsverify.mdp import MDP, Policy
from rsverify.planning import cascaded_gap, exponential_regret, optimal_values, policy_values
from rsverify.planning.bellman import Values
from rsverify.simulation.chance import draws
from rsverify.simulation.layout import thresholds
from rsverify.simulation.settings import (
    DEFAULT_DELTA,
    AnyAgent,
    Schedule,
    Settings,
    announce,
    checked_settings,
    with_rewards,
)

DIGITS = 30
_MAX_DIGITS = 10_000
_CHUNK = 64


class Step(NamedTuple):
    step: int
    state: int
    action: int
    reward: Fraction
    next_state: int


@dataclass(frozen=True, kw_only=True)
class Episode:
    """One episode. Its tables are those it was played with, and its numbers are mpmath's."""

    index: int
    steps: tuple[Step, ...]
    policy: Policy
    q_values: Any
    """By step, state and action; None if the agent does not offer them."""
    clipped: list[list[list[bool]]] | None
    """Whether each Q is at least the number of steps left."""
    regret: Number
    exponential_regret: Number
    cascaded_gap_sum: Number
    agent: Any
    """The live agent, which has learnt from this episode."""
    worst_regret: Number = math.nan
    """The worst policy's regret in this episode."""


def episodes(
    mdp: MDP,
    agent: AnyAgent,
    *,
    beta: Exact,
    episodes: int,
    delta: Exact = DEFAULT_DELTA,
    bonus_constant: Exact | None = None,
    seed: int = 0,
    stop_after: int | None = None,
    starts: Schedule | None = None,
    digits: int = DIGITS,
) -> Iterator[Episode]:
    """Watch a reference agent, given its name or a Variant, or anyone's agent, given `factory(spec)`.

    Regret needs the whole policy, so each episode a deep copy of someone else's agent is asked to act at
    every step and state. Its default bonus constant is 1. `run` plays it far faster, in floats.
    """
    settings = checked_settings(
        mdp,
        agent,
        beta=beta,
        episodes=episodes,
        delta=delta,
        bonus_constant=bonus_constant,
        seed=seed,
        engine="reference",
        stop_after=stop_after,
        starts=starts,
        rescale=False,
    )
    spec, digits = settings.spec(mdp), whole_number(digits, "digits", at_most=_MAX_DIGITS)
    announce(settings)
    if settings.is_foreign:
        learner = settings.factory()(spec.in_floats())
    else:
        learner = reference_agent(settings.variant, spec, digits=digits, available=mdp.available)
    return Referee(mdp, settings, digits).watch(learner)


class Referee:
    """Knows the model, which the agent does not."""

    def __init__(self, mdp: MDP, settings: Settings, digits: int) -> None:
        self._mdp, self._settings = mdp, settings
        self._number = mpmath_numbers(digits + guard_digits(settings.agent_beta, mdp.horizon))
        self.beta = self._number(settings.agent_beta)
        self.optimal = optimal_values(mdp, self.beta)
        # The worst policy is the best one for the opposite rewards and the opposite beta.
        self._opposite = optimal_values(with_rewards(mdp, Fraction.__neg__), -self.beta)
        self._evaluate = lru_cache(maxsize=16)(lambda policy: policy_values(mdp, policy, self.beta))

    def at_start(self, values: Values, start: int) -> Number:
        """A scheduled start is known before the episode; a random one is drawn inside the exponential."""
        return values.values[0][start] if self._settings.starts else values.value

    def watch(self, agent: Agent) -> Iterator[Episode]:
        for drawn in draws(self._mdp, self._settings, _CHUNK):
            for row, start in enumerate(drawn.start.tolist()):
                yield self._play(agent, drawn.first_episode + row, start, drawn.uniform[row, 1:])

    def _play(self, agent: Agent, index: int, start: int, uniforms: np.ndarray) -> Episode:
        is_ours, state, steps = isinstance(agent, ReferenceAgent), start, []
        for step, uniform in enumerate(uniforms):
            action = self._act(agent, step, state)
            if step == 0:
                # Many agents plan at their first act, so their tables are read just after it.
                q_values, policy = self._q_values(agent), self._policy(agent)
            policy[step][state] = action
            outcomes = self._mdp.outcomes(step, state, action)
            below = thresholds([outcome.probability for outcome in outcomes])
            _, next_state, reward = outcomes[np.searchsorted(below, uniform, "right") - 1]
            agent.observe(step, state, action, reward if is_ours else float(reward), next_state)
            steps.append(Step(step, state, action, reward, next_state))
            state = next_state
        played = tuple(map(tuple, policy))
        best, own = self.at_start(self.optimal, start), self.at_start(self._evaluate(played), start)
        return Episode(
            index=index,
            steps=tuple(steps),
            policy=played,
            q_values=q_values,
            clipped=None if q_values is None else self._clipped(q_values),
            regret=best - own,
            exponential_regret=exponential_regret(best, own, beta=self.beta),
            cascaded_gap_sum=self._gap_sum(steps),
            agent=agent,
            worst_regret=best + self.at_start(self._opposite, start),
        )

    def _act(self, agent: Agent, step: int, state: int) -> int:
        action, available = agent.act(step, state), self._mdp.available(step, state)
        if not isinstance(action, int | np.integer) or action not in available:
            raise InputError(
                f"the agent chose {action!r} at step {step} in state {state}, which has {list(available)}"
            )
        return int(action)

    def _policy(self, agent: Agent) -> list[list[int]]:
        if isinstance(agent, ReferenceAgent):
            return agent.policy()
        copy, states = copy_of(agent), range(len(self._mdp.states))
        return [[self._act(copy, step, state) for state in states] for step in range(self._mdp.horizon)]

    def _q_values(self, agent: Any) -> Any:
        if not hasattr(agent, "q_values"):
            return None
        shape = self._mdp.horizon, len(self._mdp.states), len(self._mdp.actions)
        return shaped(np.array(agent.q_values(), dtype=object), shape).tolist()

    def _clipped(self, q_values: Any) -> list[list[list[bool]]]:
        steps_left = np.arange(self._mdp.horizon, 0, -1)[:, None, None]
        return (np.array(q_values, dtype=object) >= steps_left).tolist()

    def _gap_sum(self, steps: list[Step]) -> Number:
        total, so_far = self._number(0), self._number(0)
        for step, state, action, reward, _ in steps:
            value, q_value = self.optimal.values[step][state], self.optimal.q_values[step][state][action]
            assert q_value is not None
            total += cascaded_gap(value, q_value, reward_so_far=so_far, beta=self.beta, horizon=len(steps))
            so_far += self._number(reward)
        return total
