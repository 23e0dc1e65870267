"""Play someone else's agent in plain Python, and measure whole chunks of its episodes afterwards.

Exact regret needs the agent's action at every state, and asking costs more than the agent's own work. So an
agent that offers Q is taken to play its first greedy action. Every action that it takes is held against
that, and so are a copy's answers at every state in episodes 0, 1, 2, 4, 8 and so on. At the first difference
the run begins again, and a copy is asked in each episode wherever actions tie. If the agent turns out not to
be greedy at all, the run begins once more, and the copy is asked everywhere.
"""

import math
from bisect import bisect_right
from collections.abc import Callable, Iterator
from contextlib import suppress
from enum import Enum, auto
from functools import partial
from typing import Any, NamedTuple, TypeAlias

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

Asks: TypeAlias = Callable[[int, np.ndarray | None], np.ndarray | None]
"""From an episode and its Q, the steps and states at which to ask a copy, as a mask."""


class _Trust(Enum):
    FIRST_GREEDY = auto()
    GREEDY = auto()
    NOTHING = auto()


class Played(NamedTuple):
    """A chunk of episodes. The first axis is the episode."""

    drawn: Draws
    outcomes: np.ndarray
    q_values: np.ndarray | None
    """As they stood just after the first act, at which many agents plan."""
    answers: dict[int, np.ndarray]
    """By step and state, in the episodes in which a copy was asked. -1 where it was not."""


class Driver:
    """A fresh agent on an MDP. Whatever the agent raises becomes an InputError that says where."""

    def __init__(self, mdp: MDP, settings: Settings) -> None:
        self._mdp, self._settings, self.prepared = mdp, settings, prepare(mdp, settings)
        self._shape = mdp.horizon, len(mdp.states), len(mdp.actions)
        self._choices = _choices(self.prepared)
        self._agent: Any = self._guarded(settings.factory(), settings.spec(mdp).in_floats())
        self.offers_q = self._guarded(hasattr, self._agent, "q_values")
        self.least_tolerance = 0.0

    def chunks(self, asks: Asks | None = None) -> Iterator[Played]:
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

    def _play(self, drawn: Draws, asks: Asks | None) -> Played:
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
                    table = None if tables is None else tables[row]
                    places = asks(drawn.first_episode + row, table) if asks else None
                    if places is not None:
                        answers[row] = self._answers(places)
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

    def _answers(self, places: np.ndarray) -> np.ndarray:
        act, answers = copy_of(self._agent).act, np.full(self._shape[:2], -1)
        for step, state in np.argwhere(places).tolist():
            answer = act(step, state)
            try:
                answers[step, state] = self._choices[step][state][answer][0]
            except (KeyError, TypeError):
                raise self._bad_action(answer, step, state) from None
        return answers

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


class _MistrustError(Exception):
    """The agent's action was not one that its Q foretold."""


def run_foreign(mdp: MDP, settings: Settings, record: bool, progress: Callable[[int, int], None]) -> Run:
    driver = Driver(mdp, settings)
    for trust in (_Trust.FIRST_GREEDY, _Trust.GREEDY) if driver.offers_q else ():
        with suppress(_MistrustError):
            return _measured(driver, settings, record, progress, trust)
        driver = Driver(mdp, settings)
    return _measured(driver, settings, record, progress, _Trust.NOTHING)


def _places(trust: _Trust, watch: TableWatch, episode: int, table: np.ndarray | None) -> np.ndarray | None:
    if table is None or trust is _Trust.NOTHING or not episode & (episode - 1):
        return np.ones(watch.optimal.shape[:2], bool)
    if trust is _Trust.FIRST_GREEDY:
        return None
    table = watch.masked(table)
    ties = table.argmax(axis=-1) != table.shape[-1] - 1 - table[..., ::-1].argmax(axis=-1)
    return ties if ties.any() else None


def _measured(
    driver: Driver, settings: Settings, record: bool, progress: Callable[[int, int], None], trust: _Trust
) -> Run:
    prepared = driver.prepared
    model, totals, watch = prepared.model, Totals(prepared, settings), TableWatch(prepared)
    visits, clipped, recorded = np.zeros(watch.optimal.shape, np.int64), 0, []
    values, steps = aligned(prepared.optimal_values), np.arange(model.horizon)
    for played in driver.chunks(partial(_places, trust, watch)):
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
        policies = _policies(played._replace(q_values=tables), trust, taken, actions)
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


def _policies(played: Played, trust: _Trust, taken: tuple, actions: np.ndarray) -> np.ndarray:
    tables = played.q_values
    first = np.array(list(played.answers.values())) if tables is None else tables.argmax(axis=-1)
    policies = first.copy()
    for row, answers in played.answers.items():
        np.copyto(policies[row], answers, where=answers >= 0)
    asked, policies[taken] = policies.copy(), actions
    if tables is None or trust is _Trust.NOTHING:
        return policies
    for chosen in (asked, policies):
        differs = np.nonzero(chosen != first)
        is_tie = tables[(*differs, chosen[differs])] == tables[(*differs, first[differs])]
        if not is_tie.all() or (len(is_tie) and trust is _Trust.FIRST_GREEDY):
            raise _MistrustError
    return policies
