"""Feed a recorded run's transitions to the mpmath agent, and measure it again with the planning package."""

from functools import cache, partial

import numpy as np
from numpy.testing import assert_allclose

from rsverify.agents import reference_agent
from rsverify.arithmetic import exp, rational
from rsverify.arithmetic.multiprecision import guard_digits, mpmath_numbers
from rsverify.planning import cascaded_gap, exponential_regret, optimal_values, policy_values

TOLERANCE = 1e-10


def transitions(recording, episode):
    states, actions = recording.states[episode].tolist(), recording.actions[episode].tolist()
    rewards = map(rational, recording.rewards[episode].tolist())
    return list(zip(range(len(actions)), states, actions, rewards, states[1:], strict=False))


def floats(mdp, table):
    exists = [[list(map(bool, choices)) for choices in step] for step in mdp.tables]
    return np.where(exists, np.array(table, dtype=object), -np.inf).astype(float)


def assert_learns_as_the_reference(mdp, result):
    agent = reference_agent(result.variant, result.spec(mdp), available=mdp.available)
    recording, clipped, visits = result.recording, 0, np.zeros_like(result.visits)
    for episode in range(result.played):
        expected = floats(mdp, agent.q_values())
        assert_allclose(recording.q_values[episode], expected, rtol=0, atol=TOLERANCE)
        chosen = np.take_along_axis(expected, recording.policies[episode][..., None], axis=2)[..., 0]
        assert_allclose(chosen, expected.max(axis=2), rtol=0, atol=TOLERANCE)
        steps = transitions(recording, episode)
        for step, state, action, reward, next_state in steps:
            assert (next_state, reward) in [outcome[1:] for outcome in mdp.outcomes(step, state, action)]
            agent.observe(step, state, action, reward, next_state)
            visits[step, state, action] += 1
        clipped += sum(agent.is_clipped(*step[:3]) for step in steps)
    assert_allclose(result.q_values, floats(mdp, agent.q_values()), rtol=0, atol=TOLERANCE)
    assert result.visits.tolist() == visits.tolist()
    assert result.clipped_share == clipped / visits.sum()


def assert_measured_as_by_planning(mdp, result):
    number = mpmath_numbers(30 + guard_digits(result.beta, mdp.horizon))
    beta, recording = number(result.beta), result.recording
    optimal, evaluate = optimal_values(mdp, beta), cache(lambda policy: policy_values(mdp, policy, beta))
    regrets, exponential, gap_sums, resolutions = [], [], [], []
    for episode, policy in enumerate(recording.policies.tolist()):
        best, own = (
            values.values[0][recording.states[episode, 0]] if result.starts else values.value
            for values in (optimal, evaluate(tuple(map(tuple, policy))))
        )
        regrets.append(float(best - own))
        exponential.append(float(exponential_regret(best, own, beta=beta)))
        gap_sum = resolution = so_far = number(0)
        for step, state, action, reward, _ in transitions(recording, episode):
            value, q_value = optimal.values[step][state], optimal.q_values[step][state][action]
            gap = partial(cascaded_gap, reward_so_far=so_far, beta=beta, horizon=mdp.horizon)
            gap_sum += gap(value, q_value)
            # A gap is a difference of floats too: a near tie is known only to the last place of Q*.
            resolution += (
                gap(value, value - number(rational("1e-15"))) if q_value < value and beta < -1 else 0
            )
            so_far += number(reward)
        gap_sums.append(float(gap_sum))
        resolutions.append(float(resolution))
    assert_allclose(recording.optimal_q_values, floats(mdp, optimal.q_values), rtol=0, atol=TOLERANCE)
    assert_allclose(recording.regrets, regrets, rtol=0, atol=TOLERANCE)
    # A regret is a difference of floats, so it cannot be finer than the last place of the optimal one.
    last_place = np.spacing(abs(float(exp(beta * optimal.value) / beta))) if beta < -1 else 0
    assert_allclose(recording.exponential_regrets, exponential, rtol=TOLERANCE, atol=4 * last_place)
    for found, expected, resolution in zip(recording.cascaded_gap_sums, gap_sums, resolutions, strict=True):
        assert_allclose(found, expected, rtol=TOLERANCE, atol=resolution)
    counts, totals = zip(*result.curve, strict=True)
    assert_allclose(totals, np.cumsum(regrets)[np.array(counts) - 1], rtol=TOLERANCE)
    assert_allclose(result.exponential_regret, sum(exponential), rtol=TOLERANCE)
    assert_allclose(result.cascaded_gap_sum, sum(gap_sums), rtol=TOLERANCE)


def assert_optimism_as_recorded(result):
    """The kernel watches only what changed; this looks at every table that was played."""
    q_values, optimal = result.recording.q_values, result.recording.optimal_q_values
    exists = optimal > -np.inf
    of_q = np.subtract(optimal, q_values, out=np.full_like(q_values, -np.inf), where=exists)
    of_v = optimal.max(axis=-1) - q_values.max(axis=-1)
    for shortfalls, first, worst in (
        (of_q, result.first_q_violation, result.worst_q_violation),
        (of_v, result.first_v_violation, result.worst_v_violation),
    ):
        by_episode = shortfalls.reshape(result.played, -1).max(axis=1)
        if by_episode.max() < TOLERANCE:
            assert first is None
            assert worst is None
            continue
        assert first is not None
        assert first.episode == np.argmax(by_episode > TOLERANCE)
        for found, deepest in ((first, by_episode[first.episode]), (worst, by_episode.max())):
            place = (found.episode, found.step, found.state, found.action)[: shortfalls.ndim]
            assert_allclose([found.shortfall, shortfalls[place]], deepest, rtol=0, atol=TOLERANCE)
    unclipped = exists & (q_values < np.arange(len(optimal), 0, -1)[:, None, None])
    if unclipped.any():
        assert_allclose(result.least_optimism, -of_q[unclipped].max(), rtol=0, atol=TOLERANCE)
    else:
        assert result.least_optimism is None


def assert_replays(mdp, result):
    assert_learns_as_the_reference(mdp, result)
    assert_measured_as_by_planning(mdp, result)
    assert_optimism_as_recorded(result)
