"""Regression-test an agent. Run this file with pytest, or with python to see a fault being found."""

import numpy as np

from rsverify.conformance import conform_agent
from rsverify.testing import parametrize_agent_checks


class MyAgent:
    """RSVI2 on exponential values."""

    def __init__(self, spec):
        S, A, H = spec.states, spec.actions, spec.horizon
        self.beta, self.steps = spec.beta, range(H - 1, -1, -1)
        self.width = spec.bonus_constant * np.sqrt(S * np.log(2 * S * A * H * spec.episodes / spec.delta))
        self.caps = np.exp(spec.beta * np.arange(H, -1, -1))
        self.G = self.caps[:, None, None] * np.ones((H + 1, S, A))
        self.gains, self.visits = np.zeros((H, S, A, S)), np.zeros((H, S, A))

    def plan(self):
        for h in self.steps:
            seen, cap = self.visits[h] > 0, self.caps[h]
            best = self.G[h + 1].max(1) if self.beta > 0 else self.G[h + 1].min(1)
            n = self.visits[h][seen]
            optimistic = self.gains[h][seen] @ best / n + self.width * (cap - 1) / np.sqrt(n)
            self.G[h][seen] = np.minimum(optimistic, cap) if self.beta > 0 else np.maximum(optimistic, cap)

    def act(self, step, state):
        if step == 0:
            self.plan()
        return np.argmax(self.beta * self.G[step, state])

    def observe(self, step, state, action, reward, next_state):
        self.visits[step, state, action] += 1
        self.gains[step, state, action, next_state] += np.exp(self.beta * reward)

    def q_values(self):
        return np.log(self.G[:-1]) / self.beta


@parametrize_agent_checks("rsvi2")
def test_my_agent_is_rsvi2(check):
    check(MyAgent)


def sweeping_forwards(spec):
    agent = MyAgent(spec)
    agent.steps = range(spec.horizon)
    return agent


if __name__ == "__main__":
    print(conform_agent(MyAgent, "rsvi2"), conform_agent(sweeping_forwards, "rsvi2"), sep="\n\n")
