"""Right agents that are not the printed ones: they clip V alone, ignore risk, or have their own formulas."""

import math
from collections import defaultdict

import numpy as np

from tests.conformance.textbook import RSVI2, RSQ2Optimistic, RSQ2Repaired, changed


def clipped_value(self, h, s):
    return min(self.H - h, max(self.Q[h][s])) if h < self.H else 0


def unclipped_q(self, h, w, b):
    moved = w + math.copysign(b, self.beta)
    return math.log(moved) / self.beta if moved > 0 else math.inf


def clipping_v(agent):
    return changed(agent, value=clipped_value, truncate=unclipped_q)


class UCBVI:
    """Risk-neutral value iteration on an estimated model. Q is not clipped."""

    def __init__(self, spec):
        H, S, A = shape = spec.horizon, spec.states, spec.actions
        self.width = spec.bonus_constant * math.sqrt(S * math.log(2 * S * A * H * spec.episodes / spec.delta))
        self.counts, self.rewards, self.Q = np.zeros((*shape, S)), np.zeros(shape), np.full(shape, 2.0 * H)

    def bonus(self, left, n, variance):
        return left * self.width / np.sqrt(n)

    def act(self, h, s):
        return self.Q[h, s].argmax()

    def observe(self, h, s, a, r, to):
        self.counts[h, s, a, to] += 1
        self.rewards[h, s, a] = r
        if h == len(self.Q) - 1:
            V = np.zeros(self.Q.shape[1])
            for left, step in enumerate(reversed(range(len(self.Q))), start=1):
                seen = self.counts[step].any(-1)
                n = self.counts[step][seen].sum(-1)
                P = self.counts[step][seen] / n[:, None]
                variance = np.maximum(P @ V**2 - (P @ V) ** 2, 0)
                self.Q[step][seen] = self.rewards[step][seen] + P @ V + self.bonus(left, n, variance)
                V = np.minimum(left, self.Q[step].max(1))

    def q_values(self):
        return self.Q


class NeutralQLearning(RSQ2Optimistic):
    value = clipped_value

    def observe(self, h, s, a, r, to):
        t = self.count(h, s, a)
        bonus = self.c * (self.H - h) * math.sqrt(self.H * self.iota() / t)
        self.Q[h][s][a] += self.rate(h, t) * (r + self.value(h + 1, to) + bonus - self.Q[h][s][a])


def bernstein(agent, h, n, variance):
    span = abs(math.exp(agent.beta * (agent.H - h)) - 1)
    return agent.c * (math.sqrt(2 * variance * agent.iota() / n) + span * agent.iota() / n)


class BernsteinPlanner(RSVI2):
    def mean(self, h, seen):
        mean = super().mean(h, seen)
        self.variance = sum(k * (self.target(h, *key) - mean) ** 2 for key, k in seen.items()) / seen.total()
        return mean

    def bonus(self, h, n):
        return bernstein(self, h, n, self.variance)


class BernsteinLearner(RSQ2Repaired):
    def setup(self):
        self.w, self.sums = {}, defaultdict(lambda: np.zeros(2))

    def observe(self, h, s, a, r, to):
        self.latest = self.sums[h, s, a]
        self.latest += self.target(h, r, to) ** np.array([1, 2])
        super().observe(h, s, a, r, to)

    def bonus(self, h, n):
        mean, square = self.latest / n
        return bernstein(self, h, n, max(square - mean**2, 0))

    def rate(self, h, t):
        return t**-0.8


BERNSTEIN = "bonus=c*(sqrt(2*variance*iota/n) + abs(exp(beta*steps_left) - 1)*iota/n)"
NEUTRAL = {"only": "zero"}
CLIPPING_AGENTS = {
    "value iteration that clips V and not Q": ("rsvi2", clipping_v(RSVI2), {}),
    "Q-learning that clips V and not Q": ("rsq2-repaired", clipping_v(RSQ2Repaired), {}),
    "UCBVI": ("rsvi2", UCBVI, NEUTRAL),
    "risk-neutral Q-learning": ("rsq2-repaired", NeutralQLearning, NEUTRAL),
}
FORMULA_AGENTS = {
    "a Bernstein bonus": (f"rsvi2:{BERNSTEIN}", BernsteinPlanner, {}),
    "a Bernstein bonus and a rate": (f"rsq2-repaired:{BERNSTEIN},rate=n^(-0.8)", BernsteinLearner, {}),
    "UCBVI with a Bernstein bonus and no constant": (
        "rsvi2:bonus=sqrt(variance/n) + steps_left/n",
        changed(UCBVI, bonus=lambda self, left, n, variance: np.sqrt(variance / n) + left / n),
        NEUTRAL,
    ),
}
