"""The fast engine against NumPy and rlberry-scool: CPU time per episode on one core, exact regret included.

Then formulas against the built-in bonus, and a Python agent's run against its own time.

python benchmarks/simulator.py [--rlberry-python PATH]
"""

import argparse
import subprocess
import tempfile
import time
import tracemalloc
from functools import partial
from pathlib import Path

import baseline
import numpy as np

from rsverify.agents.loading import resolve
from rsverify.mdp import instances
from rsverify.simulation import run

BETA, BONUS_CONSTANT = 0.1, 0.01
EPISODES, BASELINE_EPISODES = 500_000, 1_000
REPEATS = 3
LEARNERS = Path(__file__).resolve().parents[1] / "tests" / "simulation" / "learners.py"
FORMULAS = {
    "RSVI2's own bonus": "c*abs(exp(beta*steps_left) - 1)*sqrt(S*iota/n)",
    "a Bernstein bonus": "c*sqrt(2*variance*iota/n) + c*abs(exp(beta*steps_left) - 1)*iota/n",
}


def seconds(work):
    began = time.process_time()
    work()
    return time.process_time() - began


def arrays(mdp):
    transitions = np.zeros((len(mdp.states), len(mdp.actions), len(mdp.states)))
    rewards = np.zeros(transitions.shape[:2])
    for state, action in np.ndindex(rewards.shape):
        for probability, next_state, reward in mdp.outcomes(0, state, action):
            transitions[state, action, next_state], rewards[state, action] = probability, reward
    return transitions, rewards


def play(mdp, episodes, agent="rsvi2", **options):
    return run(mdp, agent, beta=BETA, episodes=episodes, bonus_constant=BONUS_CONSTANT, **options)


def numpy_episode(mdp):
    work = partial(baseline.rsvi2, *arrays(mdp), mdp.horizon, BASELINE_EPISODES, BETA, BONUS_CONSTANT)
    return seconds(work) / BASELINE_EPISODES


def rlberry_episode(python, mdp):
    transitions, rewards = arrays(mdp)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "mdp.npz")
        np.savez(path, transitions=transitions, rewards=rewards, horizon=mdp.horizon)
        command = [python, Path(__file__).resolve().with_name("rlberry_ucbvi.py"), path]
        return float(subprocess.check_output(command, cwd=folder).split()[-1])


def compare(work, mdp, rival, rival_episode):
    play(mdp, 10)  # Compiles the kernel and lays the model out.
    times = [(seconds(partial(play, mdp, EPISODES)) / EPISODES, rival_episode(mdp)) for _ in range(REPEATS)]
    ours, theirs = np.min(times, axis=0)
    print(f"{work}: {ours * 1e6:.2f} µs, {rival} {theirs * 1e6:.0f} µs, {theirs / ours:.0f} times")


def ratio(work, other):
    """The two take turns, so that a change in the machine's load falls on both."""
    ours, theirs = np.min([(seconds(work), seconds(other)) for _ in range(2 * REPEATS)], axis=0)
    return ours / theirs


def formulas(work, mdp):
    for name, bonus in FORMULAS.items():
        written, built_in = (
            partial(play, mdp, EPISODES // 5, agent) for agent in (f"rsvi2:bonus={bonus}", "rsvi2")
        )
        print(f"{work}, {name} as a formula: {ratio(written, built_in):.2f} times the built-in's time")


def alone(factory, spec, moves):
    agent = factory(spec)
    for move in moves:
        agent.act(*move[:2])
        agent.observe(*move)


def driving(mdp):
    """An agent's own time is that of its act and observe, called in a bare loop on the same moves."""
    for name in ("RepairedQLearner", "RandomTies"):
        factory = resolve(f"{LEARNERS}:{name}")
        result = play(mdp, BASELINE_EPISODES, factory, record=True)
        states, actions, rewards = (
            getattr(result.recording, part) for part in ("states", "actions", "rewards")
        )
        columns = np.indices(actions.shape)[1], states[:, :-1], actions, rewards, states[:, 1:]
        moves = list(zip(*(column.ravel().tolist() for column in columns), strict=True))
        own = partial(alone, factory, result.spec(mdp).in_floats(), moves)
        times = ratio(partial(play, mdp, BASELINE_EPISODES, factory), own)
        print(f"{name} in Python: a run takes {times:.2f} times the agent's own time")


def scaling(mdp):
    for episodes in (200_000, 2_000_000):
        elapsed = min(seconds(partial(play, mdp, episodes)) for _ in range(REPEATS))
        tracemalloc.start()
        play(mdp, episodes)
        print(
            f"{episodes:,} episodes: {elapsed:.3f} s, peak {tracemalloc.get_traced_memory()[1] / 1e6:.2f} MB"
        )
        tracemalloc.stop()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rlberry-python", type=Path, help="a Python that has rlberry-scool")
    python = parser.parse_args().rlberry_python
    river, dense = instances.riverswim(20), instances.random_mdp(states=20, actions=4, horizon=10, seed=0)
    compare("RiverSwim, H=20", river, "NumPy", numpy_episode)
    compare("dense, S=20, A=4, H=10", dense, "NumPy", numpy_episode)
    if python:
        compare("RiverSwim, H=20", river, "UCBVI", partial(rlberry_episode, python.absolute()))
    formulas("RiverSwim", river)
    formulas("dense", dense)
    driving(river)
    scaling(river)
