"""Play someone else's agent in plain Python, and measure whole chunks of its episodes afterwards.

Exact regret needs the agent's action at every state, and asking costs more than the agent's own work. So an
agent that offers Q is taken to play its first greedy action. Every action that it takes is held against
that, and so are a copy's answers at every state in episodes 0, 1, 2, 4, 8 and so on. At the first difference
the run begins again, and a copy is asked in each episode.
"""

import math
from bisect import bisect_right
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from rsverify.agents.loading import place_of
from rsverify.agents.protocol import copy_of, shaped
from rsverify.errors import InputError, RsverifyError
from rsverify.mdp import MDP
from rsverify.simulation import kernel
from rsverify.simulation.chance import Draws, draws
from rsverify.simulation.layout import LANES, aligned
from rsverify.simulation.optimism import TableWatch
from rsverify.simulation.prepared import Prepared, prepare
from rsverify.simulation.results import Recording, Run
from rsverify.simulation.settings import Settings
from rsverify.simulation.totals import Totals

_STEPS_PER_CHUNK = 2**11
_ENTRIES_PER_CHUNK = 2**20
_HOLDS_FLOAT32 = 1e-4


class Played(NamedTuple):
    """A chunk of episodes. The first axis is the episode."""

    drawn: Draws
    outcomes: np.ndarray
    q_values: np.ndarray | None
    """As they stood just after the first act, at which many agents plan."""
    answers: dict[int, np.ndarray]
    """A copy's policy, in the episodes in which one was asked."""


class Driver:
    """A fresh agent on an MDP. Whatever the agent raises becomes an InputError that says where."""

    def __init__(self, mdp: MDP, settings: Settings) -> None:
        self._mdp, self._settings, self.prepared = mdp, settings, prepare(mdp, settings)
        self._shape = mdp.horizon, len(mdp.states), len(mdp.actions)
        self._choices = _choices(self.prepared)
        self._agent: Any = self._guarded(settings.factory(), settings.spec(mdp).in_floats())
        self.offers_q = self._guarded(hasattr, self._agent, "q_values")
        self.least_tolerance = 0.0

    def chunks(self, asks: Callable[[int], bool]) -> Iterator[Played]:
        size = min(_STEPS_PER_CHUNK // self._mdp.horizon, _ENTRIES_PER_CHUNK // math.prod(self._shape))
        for drawn in draws(self._mdp, self._settings, max(1, size)):
            yield self._guarded(self._play, drawn, asks)

    def q_values(self) -> np.ndarray:
        return np.array(self._guarded(self._table), float) if self.offers_q else np.full(self._shape, np.nan)

    def _guarded(self, work: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return work(*arguments)
        except (RsverifyError, KeyboardInterrupt):
            raise
        except BaseException as error:
            place = place_of(error)
            raise InputError(
                f"{self._settings.agent} raised {type(error).__name__}: {error}"
                + (f" at {place}" if place else "; it needs act(step, state) and observe(...)")
            ) from error

    def _play(self, drawn: Draws, asks: Callable[[int], bool]) -> Played:
        act, observe, choices = self._agent.act, self._agent.observe, self._choices
        tables = np.empty((len(drawn.start), *self._shape)) if self.offers_q else None
        outcomes, answers = [], {}
        for row, (state, uniforms) in enumerate(
            zip(drawn.start.tolist(), drawn.uniform[:, 1:].tolist(), strict=True)
        ):
            for step, uniform in enumerate(uniforms):
                answer = act(step, state)
                if not step:
                    if tables is not None:
                        tables[row] = self._table()
                    if asks(drawn.first_episode + row):
                        answers[row] = self._policy()
                try:
                    action, below, results = choices[step][state][answer]
                except (KeyError, TypeError):
                    raise self._bad_action(answer, step, state) from None
                outcome, reward, next_state = results[bisect_right(below, uniform)]
                observe(step, state, action, reward, next_state)
                outcomes.append(outcome)
                state = next_state
        return Played(drawn, np.reshape(outcomes, (len(drawn.start), -1)), tables, answers)

    def _table(self) -> np.ndarray:
        table = np.asarray(self._agent.q_values())
        if table.dtype == np.float32:
            self.least_tolerance = _HOLDS_FLOAT32
        return shaped(table, self._shape)

    def _policy(self) -> np.ndarray:
        act, policy = copy_of(self._agent).act, []
        for step, by_state in enumerate(self._choices):
            for state, choices in enumerate(by_state):
                answer = act(step, state)
                try:
                    policy.append(choices[answer][0])
                except (KeyError, TypeError):
                    raise self._bad_action(answer, step, state) from None
        return np.reshape(policy, self._shape[:2])

    def _bad_action(self, answer: Any, step: int, state: int) -> InputError:
        available = list(self._choices[step][state])
        return InputError(
            f"the agent chose {answer!r} at step {step} in state {state}, which has {available}"
        )


def _choices(prepared: Prepared) -> list[list[dict[int, tuple]]]:
    """By step, state and action: the action, a draw's thresholds and each (outcome, reward, next state)."""
    model, slots = prepared.model, prepared.model.groups * LANES
    first, below = model.first_outcome.tolist(), model.below.tolist()
    results = list(
        zip(range(len(below)), model.reward.tolist(), (model.next_slot % slots).tolist(), strict=True)
    )
    choices: list[list[dict[int, tuple]]] = [
        [{} for _ in range(prepared.states)] for _ in range(model.horizon)
    ]
    for entry in np.flatnonzero(np.diff(model.first_outcome)).tolist():
        group, action = divmod(entry // LANES, model.actions)
        step, state = divmod(group * LANES + entry % LANES, slots)
        begin, end = first[entry], first[entry + 1]
        choices[step][state][action] = action, below[begin + 1 : end], results[begin:end]
    return choices


class _NotGreedyError(Exception):
    """The agent's action was not its first greedy one."""


def run_foreign(mdp: MDP, settings: Settings, record: bool, progress: Callable[[int, int], None]) -> Run:
    try:
        return _measured(Driver(mdp, settings), settings, record, progress, trusts_q=True)
    except _NotGreedyError:
        return _measured(Driver(mdp, settings), settings, record, progress, trusts_q=False)


def _measured(
    driver: Driver, settings: Settings, record: bool, progress: Callable[[int, int], None], *, trusts_q: bool
) -> Run:
    prepared, trusts_q = driver.prepared, trusts_q and driver.offers_q
    model, totals, watch = prepared.model, Totals(prepared, settings), TableWatch(prepared)
    visits, clipped, recorded = np.zeros(watch.optimal.shape, np.int64), 0, []
    values, steps = aligned(prepared.optimal_values), np.arange(model.horizon)
    for played in driver.chunks(lambda episode: not (trusts_q and episode & (episode - 1))):
        drawn, rows = played.drawn, np.arange(len(played.outcomes))[:, None]
        entries = np.searchsorted(model.first_outcome, played.outcomes, "right") - 1
        states, actions = (
            prepared.states_visited(drawn.start, played.outcomes),
            entries // LANES % model.actions,
        )
        taken, tables = (rows, steps, states[:, :-1]), played.q_values
        if tables is not None:
            tables = watch.see(drawn.first_episode, tables, driver.least_tolerance)
            clipped += int(watch.is_clipped(tables[(*taken, actions)]).sum())
        policies = _policies(played, tables if trusts_q else None, taken, actions)
        by_slot = np.zeros((len(rows), model.horizon, model.groups * LANES))
        by_slot[..., : prepared.states] = policies
        played_values = kernel.values_of_policies(
            model, by_slot.reshape(len(rows), -1), values, drawn.start, bool(settings.starts)
        )
        weights = np.cumprod(np.insert(model.gain[played.outcomes[:, :-1]], 0, prepared.first_weight, 1), 1)
        sums = totals.add(drawn.start, played_values, (weights * prepared.gap[entries]).sum(axis=1))
        np.add.at(visits, (*taken[1:], actions), 1)
        if record:
            shown = np.full((len(rows), *visits.shape), np.nan) if tables is None else tables
            moves = {"states": states, "actions": actions, "rewards": model.reward[played.outcomes]}
            recorded.append(moves | sums | {"q_values": shown, "policies": policies})
        progress(drawn.first_episode + len(rows), settings.played)
    return Run(
        **totals.fields(),
        **watch.fields(),
        clipped_share=clipped / int(visits.sum()) if driver.offers_q else math.nan,
        q_values=watch.masked(driver.q_values()),
        visits=visits,
        recording=Recording.joined(recorded, watch.optimal) if record else None,
    )


def _policies(played: Played, trusted: np.ndarray | None, taken: tuple, actions: np.ndarray) -> np.ndarray:
    if trusted is None:
        policies = np.array(list(played.answers.values()))
        policies[taken] = actions
        return policies
    policies = trusted.argmax(axis=-1)
    if (policies[taken] != actions).any() or any(
        (policies[row] != each).any() for row, each in played.answers.items()
    ):
        raise _NotGreedyError
    return policies
