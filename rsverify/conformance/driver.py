"""Play an agent through a scenario and write down what it did."""

import operator
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np

from rsverify.agents import Spec
from rsverify.conformance.checker import Move
from rsverify.conformance.results import Deviation
from rsverify.conformance.scenarios import Scenario, described
from rsverify.conformance.user_code import Failure, call, protocol_failure, quiet_arithmetic, value_table

Factory: TypeAlias = Callable[[Spec], Any]

_AFTER_SURPRISE = 10


@dataclass(frozen=True)
class Recording:
    scenario: Scenario
    moves: list[Move]
    failure: Deviation | None
    """What cut the run short."""


def record(factory: Factory, scenario: Scenario) -> Recording:
    moves: list[Move] = []
    try:
        with quiet_arithmetic():
            for move in play(factory, scenario):
                moves.append(move)  # The moves before a failure are kept
    except Failure as failure:
        return Recording(scenario, moves, failure.deviation)
    return Recording(scenario, moves, None)


def play(factory: Factory, scenario: Scenario) -> Iterator[Move]:
    """The agent's own moves. A Failure says where it happened."""
    spec, rewards = scenario.spec, scenario.rewards.tolist()
    # A generator of its own, which the agent's draws and seeding cannot disturb.
    draw, states = random.Random(scenario.seed).choices, range(spec.states)
    starts, successors = scenario.start.cumsum().tolist(), scenario.transitions.cumsum(-1).tolist()
    agent = Guarded(factory, spec, scenario.name)
    for episode in range(spec.episodes):
        [state] = draw(states, cum_weights=starts)
        for step in range(spec.horizon):
            action = agent.act(step, state)
            q = agent.table() if step == 0 else None
            reward = rewards[step][state][action]
            [next_state] = draw(states, cum_weights=successors[step][state][action])
            if scenario.has_surprise and (spec.episodes - episode, step) == (_AFTER_SURPRISE, 0):
                next_state = states[-1]
            yield Move(episode, step, state, action, reward, next_state, q)
            agent.observe(step, state, action, reward, next_state)
            state = next_state


class Guarded:
    """Someone else's agent, held to the protocol. Whatever goes wrong is a Failure that says where."""

    def __init__(self, factory: Factory, spec: Spec, name: str = "a run") -> None:
        self._spec, self._name, self._episode = spec, name, 0
        self._where: dict[str, Any] = {}
        self._agent = self._call("the factory", _create, factory, spec)

    def act(self, step: int, state: int) -> int:
        self._where = {"episode": self._episode, "step": step, "state": state}
        action = self._where["action"] = self._call("act", _action, self._agent, step, state, self._spec)
        return action

    def observe(self, step: int, state: int, action: int, reward: float, next_state: int) -> None:
        self._call(
            "observe", operator.methodcaller("observe", step, state, action, reward, next_state), self._agent
        )
        self._episode += step == self._spec.horizon - 1

    def table(self) -> np.ndarray | None:
        """Q, if the agent offers it."""
        return self._call("q_values", _q_values, self._agent, self._spec)

    def placed(self, deviation: Deviation) -> Deviation:
        where = {name: at for name, at in self._where.items() if getattr(deviation, name) is None}
        return replace(
            deviation, scenario=described(self._name, self._spec), beta=float(self._spec.beta), **where
        )

    def _call(self, what: str, function: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return call(what, function, *arguments)
        except Failure as failure:
            failure.deviation = self.placed(failure.deviation)
            raise


def _create(factory: Factory, spec: Spec) -> Any:
    agent = factory(replace(spec))
    for method in ("act", "observe"):
        if not callable(getattr(agent, method, None)):
            raise protocol_failure(
                f"the factory returned a {type(agent).__name__}, which has no method {method}"
            )
    return agent


def _action(agent: Any, step: int, state: int, spec: Spec) -> int:
    answer = agent.act(step, state)
    try:
        action = operator.index(answer)
    except TypeError:
        action = -1
    if not 0 <= action < spec.actions:
        raise protocol_failure(
            f"act returned {answer!r:.80}, expected an integer from 0 to {spec.actions - 1}"
        )
    return action


def _q_values(agent: Any, spec: Spec) -> np.ndarray | None:
    answer = _ask_for_q(agent)
    if answer is None:
        return None
    return value_table("q_values", answer, (spec.horizon, spec.states, spec.actions), "H, S, A")


def _ask_for_q(agent: Any) -> Any:
    # An attribute of that name is the agent's own table, with no promise about its shape or timing.
    method = getattr(agent, "q_values", None)
    try:
        return method() if callable(method) else None
    except NotImplementedError:
        return None
