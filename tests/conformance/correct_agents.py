"""Right agents that are written differently: description -> (name, agent, declared options)."""

import math
import random
from typing import ClassVar

import numpy as np

from tests.conformance.textbook import RSQ, RSQ2, RSVI, RSVI2, TEXTBOOK, changed


class Vectorised:
    """Exponential values in NumPy; plans lazily, at the first act."""

    dtype: ClassVar = np.float64

    def __init__(self, spec):
        S, A, H = self.shape = spec.states, spec.actions, spec.horizon
        self.beta = self.dtype(spec.beta)
        self.width = self.dtype(
            spec.bonus_constant * math.sqrt(S * math.log(2 * S * A * H * spec.episodes / spec.delta))
        )
        self.counts, self.rewards = np.zeros((H, S, A, S), self.dtype), np.zeros((H, S, A), self.dtype)
        self.G = np.ones((H, S, A), self.dtype)

    def act(self, step, state):
        if step == 0:
            U = np.ones(self.shape[0], self.dtype)
            for h in reversed(range(self.shape[2])):
                visits, cap = self.counts[h].sum(-1), np.exp(self.beta * (self.shape[2] - h))
                n = np.maximum(visits, 1)
                raw = np.exp(self.beta * self.rewards[h]) * (self.counts[h] @ U) / n + self.width * (
                    cap - 1
                ) / np.sqrt(n)
                self.G[h] = np.where(visits > 0, np.clip(raw, min(1, cap), max(1, cap)), cap)
                U = self.G[h].max(1) if self.beta > 0 else self.G[h].min(1)
        return np.argmax(self.G[step, state] * np.sign(self.beta))

    def observe(self, step, state, action, reward, next_state):
        self.counts[step, state, action, next_state] += 1
        self.rewards[step, state, action] = reward

    def q_values(self):
        return np.log(self.G) / self.beta


class DelayedUpdates(RSQ2):
    def setup(self):
        self.pending = []

    def observe(self, *transition):
        self.pending.append(transition)
        if len(self.pending) == self.H:
            while self.pending:
                super().observe(*self.pending.pop(0))


def random_tie(is_tied):
    draw = random.Random(0).choice
    return lambda self, h, s: draw([a for a, q in enumerate(self.Q[h][s]) if is_tied(q, max(self.Q[h][s]))])


def last_tie(self, h, s):
    return max(range(self.A), key=lambda a: (self.Q[h][s][a], a))


def plan_every_step(self, h, s, a, r, to):
    self.store(h, s, a, r, to)
    self.plan()


def sample_by_sample(self, h, seen):
    targets = {key: self.target(h, *key) for key in seen}
    return sum(targets[key] / seen.total() for key in seen.elements())


def shifted_mean(self, h, seen):
    exponents = [math.log(n) + self.beta * (r + self.value(h + 1, to)) for (r, to), n in seen.items()]
    return math.exp(np.logaddexp.reduce(exponents) - math.log(seen.total()))


def in_float32(self, h, w, b):
    return float(np.float32(RSQ.truncate(self, h, float(np.float32(w)), float(np.float32(b)))))


def with_terminal_step(self):
    return [*self.Q, [[0] * self.A] * self.S]


def close(q, best):
    return abs(q - best) <= 1e-8 + 1e-5 * abs(best)


FLOAT32 = {"precision": "float32"}
CORRECT_AGENTS = {f"textbook {name}": (name, agent, {}) for name, agent in TEXTBOOK.items()} | {
    "NumPy, exponential values, plans at the first act": ("rsvi2", Vectorised, {}),
    "the same in float32": ("rsvi2", changed(Vectorised, dtype=np.float32), FLOAT32),
    "Q stored in float32": ("rsq", changed(RSQ, truncate=in_float32), FLOAT32),
    "random ties": ("rsvi2", changed(RSVI2, act=random_tie(lambda q, best: q == best)), {}),
    "random ties within numpy.isclose": ("rsq", changed(RSQ, act=random_tie(close)), {}),
    "ties to the last action": ("rsq2", changed(RSQ2, act=last_tie), {}),
    "replans after every step": ("rsvi", changed(RSVI, observe=plan_every_step), {}),
    "sums sample by sample": ("rsvi2", changed(RSVI2, mean=sample_by_sample), {}),
    "log-sum-exp": ("rsvi", changed(RSVI, mean=shifted_mean), {}),
    "updates at the end of the episode": ("rsq2", DelayedUpdates, {}),
    "Q with a terminal step": ("rsq", changed(RSQ, q_values=with_terminal_step), {}),
    "another logarithmic factor": (
        "rsvi2",
        changed(RSVI2, iota=RSQ.iota),
        {"log_factor": "log(S*A*T/delta)"},
    ),
    "beta > 0 avoids risk": (
        "rsq2",
        changed(RSQ2, setup=lambda self: setattr(self, "beta", -self.beta)),
        {"opposite_beta": True},
    ),
}
