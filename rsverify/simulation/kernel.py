"""The compiled episode loop, written from the pseudocode and sharing no rule with the reference agents.

Everything is in the X of layout.py, where both signs of beta read alike: the bonus is added, the estimate is
clipped from above and the greedy action has the greatest estimate. Python validates, allocates and hands
over the random numbers.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from rsverify.arithmetic.compiling import compiled
from rsverify.simulation.interpreter import Program, evaluate
from rsverify.simulation.lanes import (
    any_differs,
    any_less,
    borrowed,
    divide,
    first_lane,
    inlined,
    load,
    multiply,
    multiply_add,
    spread,
    store,
    subtract,
    where_less,
)
from rsverify.simulation.layout import LANES, Model


class Formulas(NamedTuple):
    """A user's bonus and rate, which speak of G, and what their variance needs."""

    bonus: Program
    rate: Program
    unit: float
    """A change of 1 in X is a change of this size in G: |beta|, or 1 at beta = 0."""
    uses_variance: bool
    # For value iteration. By cell.
    seen: np.ndarray
    # By cell if rewards vary, and otherwise by entry.
    gain: np.ndarray
    lift: np.ndarray
    # By entry, for Q-learning: the mean of its targets and the sum of their squared deviations.
    mean: np.ndarray
    squares: np.ndarray


class Learner(NamedTuple):
    replans: bool
    averages_clipped: bool
    # By step. The printed bonus is the width over the root of the visits.
    cap: np.ndarray
    width: np.ndarray
    # By slot.
    value: np.ndarray
    policy: np.ndarray
    # By entry. Before clipping, an estimate is offset + weight * (its cells' mass . the next values).
    # Q-learning has no mass, and keeps its moving average in the offset.
    estimate: np.ndarray
    visits: np.ndarray
    offset: np.ndarray
    weight: np.ndarray
    # By outcome.
    seen: np.ndarray
    # By cell: times seen, times gain.
    mass: np.ndarray


class Watch(NamedTuple):
    """How low each estimate, or each value, has been."""

    lowest: np.ndarray
    alarm: np.ndarray
    """Just under the optimum at first, then the worst violation so far."""
    first_episode: np.ndarray
    first_value: np.ndarray
    worst_episode: np.ndarray


class Referee(NamedTuple):
    """What the learner is not told."""

    last_episode: int
    first_weight: float
    gap: np.ndarray
    """X*(state) - X*(state, action), by entry."""
    policy_value: np.ndarray
    """X of the policy about to be played, by slot."""


class Chunk(NamedTuple):
    """Some consecutive episodes: their random input, and room for what happened."""

    first_episode: int
    is_scheduled: bool
    start: np.ndarray
    uniform: np.ndarray
    outcome: np.ndarray
    played_value: np.ndarray
    gap_sum: np.ndarray
    # These two have no rows unless the run is recorded.
    estimate: np.ndarray
    policy: np.ndarray


@inlined
def _expectation(model: Model, mass: np.ndarray, values: np.ndarray, block: int) -> Any:
    total = spread(0.0)
    for column in range(np.int64(model.first_column[block]), np.int64(model.first_column[block + 1])):
        total = multiply_add(load(mass, column * LANES), spread(values[model.column_slot[column]]), total)
    return total


@inlined
def _true_backup(model: Model, values: np.ndarray, block: int) -> Any:
    """The one formula for optimal and played values, so that an optimal policy has a regret of exactly 0."""
    expected = _expectation(model, model.mass, values, block)
    return multiply_add(spread(1.0), expected, load(model.mean_lift, block * LANES))


@compiled()
def back_up(model: Model, values: np.ndarray, entries: np.ndarray, step: int) -> None:
    """Fill one step's entries from the next step's values, under the true model."""
    blocks = model.groups * model.actions
    for block in range(step * blocks, (step + 1) * blocks):
        store(entries, block * LANES, _true_backup(model, values, block))


@compiled()
def start_value(model: Model, values: np.ndarray) -> float:
    total = 0.0
    for at in range(len(model.start_slot)):
        total += model.start_probability[at] * values[model.start_slot[at]]
    return total


@inlined
def _evaluate(model: Model, policy: np.ndarray, values: np.ndarray, last_step: int) -> None:
    for group in range((last_step + 1) * model.groups - 1, -1, -1):
        chosen, value = load(policy, group * LANES), spread(0.0)
        # Among many actions, only those that some lane has chosen are backed up.
        for at in range(min(model.actions, LANES)):
            action = at if model.actions <= LANES else np.int64(policy[group * LANES + at])
            backup, tried = _true_backup(model, values, group * model.actions + action), spread(action)
            value = where_less(chosen, tried, value, where_less(tried, chosen, value, backup))
        store(values, group * LANES, value)


@compiled()
def values_of_policies(
    model: Model, policies: np.ndarray, values: np.ndarray, starts: np.ndarray, is_scheduled: bool
) -> np.ndarray:
    """X at the start, for each row of `policies`. `values` is room to work in, and ends in the final X."""
    found = np.empty(len(starts))
    for row in range(len(starts)):
        _evaluate(model, policies[row], values, model.horizon - 1)
        found[row] = values[starts[row]] if is_scheduled else start_value(model, values)
    return found


@inlined
def _draw(model: Model, entry: int, uniform: float) -> np.uint64:
    """A binary search with no branch on the draw, which the processor could not predict."""
    outcome, last = np.int64(model.first_outcome[entry]), np.int64(model.first_outcome[entry + 1]) - 1
    stride = model.search_stride
    while stride:
        probe = min(outcome + stride, last)
        outcome += (probe - outcome) * (uniform >= model.below[np.uint64(probe)])
        stride >>= 1
    return np.uint64(outcome)


@inlined
def _value(program: Program, step: int, visits: float, variance: float) -> float:
    return first_lane(evaluate(program, step, spread(visits), spread(variance), True))


@inlined
def _add_sample(
    model: Model, learner: Learner, formulas: Formulas | None, step: int, entry: int, outcome: int
) -> None:
    """RSVI's data set, as counts: equations (5.1) and (5.2)."""
    learner.seen[outcome] += 1
    learner.mass[model.cell[outcome]] = learner.seen[outcome] * model.gain[outcome]
    weight, lift = 1 / learner.visits[entry], model.lift[outcome]
    if model.rewards_vary:
        lift = 0.0
        for other in range(model.first_outcome[entry], model.first_outcome[entry + 1]):
            lift += learner.seen[other] * model.lift[other] * weight
    if formulas is None:
        bonus = learner.width[step] * math.sqrt(weight)
    elif formulas.uses_variance:
        # The variance changes with the next values, so this bonus is added at each replanning.
        formulas.seen[model.cell[outcome]], bonus = learner.seen[outcome], 0.0
    else:
        bonus = _value(formulas.bonus, step, learner.visits[entry], 0.0) / formulas.unit
    learner.weight[entry], learner.offset[entry] = weight, lift + bonus


@inlined
def _average_in(
    model: Model, learner: Learner, formulas: Formulas | None, step: int, entry: int, outcome: int
) -> None:
    """RSQ's update: equations (5.4) and (5.5)."""
    visits = learner.visits[entry]
    rate = (model.horizon + 1) / (model.horizon + visits)
    rest = (visits - 1) / (model.horizon + visits)
    previous = learner.estimate[entry] if learner.averages_clipped else learner.offset[entry]
    target = model.gain[outcome] * learner.value[model.next_slot[outcome]] + model.lift[outcome]
    bonus = learner.width[step] / math.sqrt(visits)
    if formulas is not None:
        variance = 0.0
        if formulas.uses_variance:
            deviation = target - formulas.mean[entry]
            formulas.mean[entry] += deviation / visits
            formulas.squares[entry] += deviation * deviation * (visits - 1) / visits
            variance = formulas.squares[entry] / visits * formulas.unit**2
        if len(formulas.bonus.code):
            bonus = _value(formulas.bonus, step, visits, variance) / formulas.unit
        if len(formulas.rate.code):
            rate = _value(formulas.rate, step, visits, variance)
            rest = 1 - rate
    learner.offset[entry] = rest * previous + rate * (target + bonus)


@inlined
def _squared_deviations(model: Model, learner: Learner, formulas: Formulas, block: int, mean: Any) -> Any:
    """Of the targets from their `mean`. A difference of moments would lose half the digits."""
    squares, columns = (
        spread(0.0),
        range(np.int64(model.first_column[block]), np.int64(model.first_column[block + 1])),
    )
    if model.rewards_vary:
        for column in columns:
            cell, value = column * LANES, spread(learner.value[model.column_slot[column]])
            target = multiply_add(load(formulas.gain, cell), value, load(formulas.lift, cell))
            deviation = subtract(target, mean)
            squares = multiply_add(multiply(load(formulas.seen, cell), deviation), deviation, squares)
        return squares
    # With one reward, the targets deviate as the next values do, times the gain that is already in the mass.
    gain, lift = load(formulas.gain, block * LANES), load(formulas.lift, block * LANES)
    mean_value = divide(subtract(mean, lift), gain)
    for column in columns:
        deviation = subtract(spread(learner.value[model.column_slot[column]]), mean_value)
        squares = multiply_add(multiply(load(learner.mass, column * LANES), deviation), deviation, squares)
    return multiply(squares, gain)


@inlined
def _with_variance_bonus(
    model: Model, learner: Learner, formulas: Formulas, step: int, block: int, estimate: Any
) -> Any:
    zero, weight = spread(0.0), load(learner.weight, block * LANES)
    squares = _squared_deviations(model, learner, formulas, block, where_less(zero, weight, estimate, zero))
    variance = multiply(squares, multiply(weight, spread(formulas.unit**2)))
    visits = where_less(zero, weight, load(learner.visits, block * LANES), spread(1.0))
    bonus = evaluate(formulas.bonus, step, visits, variance, False)
    return multiply_add(bonus, where_less(zero, weight, spread(1 / formulas.unit), zero), estimate)


@inlined
def _play(
    model: Model,
    learner: Learner,
    formulas: Formulas | None,
    referee: Referee,
    chunk: Chunk,
    row: int,
    path: np.ndarray,
) -> None:
    slot, weight, gap_sum = np.int64(chunk.start[row]), referee.first_weight, 0.0
    for step in range(model.horizon):
        action = np.int64(learner.policy[np.uint64(slot)])
        entry = np.uint64((slot // LANES * model.actions + action) * LANES + slot % LANES)
        outcome = _draw(model, entry, chunk.uniform[row, step + 1])
        path[step, 0], path[step, 1], chunk.outcome[row, step] = slot, entry, outcome
        gap_sum += weight * referee.gap[entry]
        weight *= model.gain[outcome]
        learner.visits[entry] += 1
        if learner.replans:
            _add_sample(model, learner, formulas, step, entry, outcome)
        else:
            _average_in(model, learner, formulas, step, entry, outcome)
        slot = np.int64(model.next_slot[outcome])
    chunk.gap_sum[row] = gap_sum


@inlined
def _sound_alarm(watch: Watch, value: float, at: int, episode: int) -> None:
    if value < watch.alarm[at]:
        if watch.first_episode[at] < 0:
            watch.first_episode[at], watch.first_value[at] = episode, value
        watch.worst_episode[at], watch.alarm[at] = episode, value


@inlined
def _watch_one(watch: Watch, value: float, at: int, episode: int) -> None:
    watch.lowest[at] = min(watch.lowest[at], value)
    _sound_alarm(watch, value, at, episode)


@inlined
def _watch(watch: Watch, values: np.ndarray, position: int, episode: int) -> None:
    value, lowest = load(values, position), load(watch.lowest, position)
    store(watch.lowest, position, where_less(value, lowest, value, lowest))
    if any_less(value, load(watch.alarm, position)):
        for at in range(position, position + LANES):
            _sound_alarm(watch, values[at], at, episode)


@inlined
def _replanned(model: Model, learner: Learner, formulas: Formulas | None, step: int, block: int) -> Any:
    """A block's estimates before the clip, for value iteration."""
    total = _expectation(model, learner.mass, learner.value, np.uint64(block))
    estimate = multiply_add(load(learner.weight, block * LANES), total, load(learner.offset, block * LANES))
    if formulas is not None:  # noqa: SIM102 (numba removes only this plain test when it compiles)
        if formulas.uses_variance:
            estimate = _with_variance_bonus(model, learner, formulas, step, block, estimate)
    return estimate


@inlined
def _refresh(
    model: Model, learner: Learner, formulas: Formulas | None, step: int, group: int
) -> tuple[bool, bool]:
    """Replan one group, clip and choose greedily. Says whether a value and whether an action changed."""
    cap, best, choice = spread(learner.cap[np.uint64(step)]), spread(-np.inf), spread(0.0)
    for action in range(model.actions):
        block = group * model.actions + action
        estimate = _replanned(model, learner, formulas, step, block)
        estimate = where_less(estimate, cap, estimate, cap)
        store(learner.estimate, block * LANES, estimate)
        choice = where_less(best, estimate, spread(action), choice)
        best = where_less(best, estimate, estimate, best)
    value_changed = any_differs(best, load(learner.value, group * LANES))
    action_changed = any_differs(choice, load(learner.policy, group * LANES))
    store(learner.value, group * LANES, best)
    store(learner.policy, group * LANES, choice)
    return value_changed, action_changed


@inlined
def _refresh_played(model: Model, learner: Learner, step: int, slot: int, entry: int) -> tuple[bool, bool]:
    """`_refresh` where only the greedy entry of `slot` can have moved."""
    estimate, cap, before = learner.offset[entry], learner.cap[np.uint64(step)], learner.value[slot]
    if learner.replans:
        block, lane, total = entry // np.uint64(LANES), entry % np.uint64(LANES), spread(0.0)
        for column in range(np.int64(model.first_column[block]), np.int64(model.first_column[block + 1])):
            mass = spread(learner.mass[np.uint64(column * LANES) + lane])
            total = multiply_add(mass, spread(learner.value[model.column_slot[column]]), total)
        estimate = first_lane(multiply_add(spread(learner.weight[entry]), total, spread(estimate)))
    best = learner.estimate[entry] = estimate if estimate < cap else cap
    played = choice = learner.policy[slot]
    if best < before:
        first, best = np.int64(entry) - np.int64(played) * LANES, -np.inf
        for action in range(model.actions):
            rival = learner.estimate[np.uint64(first + action * LANES)]
            best, choice = (rival, float(action)) if best < rival else (best, choice)
    learner.value[slot], learner.policy[slot] = best, choice
    return best != before, choice != played


@inlined
def _uses_variance(formulas: Formulas | None) -> bool:
    if formulas is None:
        return False
    return formulas.uses_variance


@inlined
def _copy(source: np.ndarray, rows: np.ndarray, row: int) -> None:
    for at in range(rows.shape[1]):
        rows[row, at] = source[at]


@compiled()
def play_chunk(
    model: Model,
    learner: Learner,
    formulas: Formulas | None,
    referee: Referee,
    q_watch: Watch,
    v_watch: Watch,
    chunk: Chunk,
    path: np.ndarray,
) -> int:
    """Play the chunk's episodes. Returns how many of their updates were clipped.

    It is compiled apart for agents with no `formulas`, which so pay nothing for them.
    """
    model, learner, formulas, referee, q_watch, v_watch, chunk, path = borrowed(
        (model, learner, formulas, referee, q_watch, v_watch, chunk, path)
    )
    clipped, stale_step, mixed_value = 0, model.horizon - 1, 0.0
    for row in range(len(chunk.start)):
        if stale_step >= 0:
            _evaluate(model, learner.policy, referee.policy_value, stale_step)
            stale_step, mixed_value = -1, start_value(model, referee.policy_value)
        chunk.played_value[row] = (
            referee.policy_value[chunk.start[row]] if chunk.is_scheduled else mixed_value
        )
        if len(chunk.estimate):
            _copy(learner.estimate, chunk.estimate, row)
            _copy(learner.policy, chunk.policy, row)
        _play(model, learner, formulas, referee, chunk, row, path)

        next_episode, later_changed = chunk.first_episode + row + 1, False
        # The tables left after the last episode are never played, so no claim speaks of them.
        is_watched = next_episode <= referee.last_episode
        for step in range(model.horizon - 1, -1, -1):
            slot, entry = np.uint64(path[np.uint64(step), 0]), np.uint64(path[np.uint64(step), 1])
            if learner.replans and (later_changed or _uses_variance(formulas)):
                first = step * model.groups if later_changed else np.int64(slot) // LANES
                end = first + (model.groups if later_changed else 1)
                later_changed = False
                for group in range(first, end):
                    value_changed, action_changed = _refresh(model, learner, formulas, step, group)
                    later_changed |= value_changed
                    if action_changed:
                        stale_step = max(stale_step, step)
                    if is_watched:
                        for block in range(group * model.actions, (group + 1) * model.actions):
                            _watch(q_watch, learner.estimate, block * LANES, next_episode)
                        _watch(v_watch, learner.value, group * LANES, next_episode)
            else:
                later_changed, action_changed = _refresh_played(model, learner, step, slot, entry)
                if action_changed:
                    stale_step = max(stale_step, step)
                if is_watched:
                    _watch_one(q_watch, learner.estimate[entry], entry, next_episode)
                    _watch_one(v_watch, learner.value[slot], slot, next_episode)
            clipped += learner.estimate[entry] == learner.cap[np.uint64(step)]
    return clipped
