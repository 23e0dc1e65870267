"""Small or rare faults, and odd but right code."""

import math
import random
from decimal import Decimal

import numpy as np

from tests.conformance.correct_agents import Vectorised
from tests.conformance.faulty_agents import ql, scaled, vi
from tests.conformance.solver_specimens import near_zero, right, row_shift, solver, stable
from tests.conformance.textbook import RSQ, RSQ2, RSVI, RSVI2, RSQ2Optimistic, RSQ2Repaired, changed


def rarely_random(self, h, s):
    self.draw = getattr(self, "draw", None) or random.Random(self.K)
    return self.draw.randrange(self.A) if self.draw.random() < 0.002 else RSVI2.act(self, h, s)


def forgets_after_200(self, h, s, a, r, to):
    if self.data[h, s, a].total() < 200:
        RSVI2.store(self, h, s, a, r, to)


def ignores_rare_outcomes(self, h, seen):
    return RSVI2.mean(self, h, type(seen)({key: n for key, n in seen.items() if n > 0.02 * seen.total()}))


def skips_zero_reward(self, h, s, a, r, to):
    if r:
        RSQ2.observe(self, h, s, a, r, to)


def best_tried_action(self, h, s):
    tried = [q for a, q in enumerate(self.Q[h][s]) if (h, s, a) in self.data] if h < self.H else [0]
    return max(tried, default=self.H - h)


def unvisited_is_worthless(self, h, s):
    return RSVI2.value(self, h, s) if any((h, s, a) in self.data for a in range(self.A)) else 0


def backwards_at_the_end(self, *transition):
    self.pending = [transition, *getattr(self, "pending", [])]
    while transition[0] == self.H - 1 and self.pending:
        RSQ2.observe(self, *self.pending.pop(0))


def never_rising_value(self, h, s):
    lowest = self.__dict__.setdefault("lowest", {})
    lowest[h, s] = min(lowest.get((h, s), math.inf), RSVI2.value(self, h, s))
    return lowest[h, s]


def value_before_the_clip(self, h, s):
    tried = [self.w[h, s, a] for a in range(self.A) if self.w.get((h, s, a), 0) > 0]
    return max([RSQ2Repaired.value(self, h, s), *(math.log(w) / self.beta for w in tried)])


def untried_first(self, h, s):
    return next((a for a in range(self.A) if not self.N[h, s, a]), RSQ2.act(self, h, s))


def least_tried_tie(self, h, s):
    return max(range(self.A), key=lambda a: (self.Q[h][s][a], -self.N[h, s, a]))


def clamped_target(self, h, r, to):
    return math.exp(max(-5, min(5, self.beta * (r + self.value(h + 1, to)))))


def minus_one_domain(self, h, w, b):
    moved, cap = (w - 1) + math.copysign(b, self.beta), math.expm1(self.beta * (self.H - h))
    return math.log1p(moved) / self.beta if abs(moved) < abs(cap) else self.H - h


def least_squares(self, h, seen):
    targets = [self.target(h, *key) for key in seen]
    roots = np.sqrt(list(seen.values()))
    return np.linalg.lstsq(roots[:, None], roots * targets)[0][0]


def jittered(self, h, s):
    return np.argmax(self.Q[h][s] + 1e-9 * np.random.default_rng(self.episode).random(self.A))


def close_in_exponentials(self, step, state):
    best = Vectorised.act(self, step, state)
    return np.flatnonzero(np.isclose(self.G[step, state], self.G[step, state, best]))[-1]


def as_decimals(self):
    return [[list(map(Decimal, row)) for row in table] for table in self.Q]


SUBTLE_AGENTS = {
    "bonus 0.1% too large": vi(setup=scaled("c", 1.001)),
    "Q-learning bonus 0.1% too small": ql(setup=scaled("c", 0.999)),
    "beta 0.1% too large": vi(setup=scaled("beta", 1.001)),
    "logarithm with K + 1": vi(iota=lambda self: RSVI2.iota(self) + math.log1p(1 / self.K)),
    "1e-8 added inside the logarithm": vi(
        truncate=lambda self, h, w, b: RSVI2.truncate(self, h, w + 1e-8, b)
    ),
    "Q rounded to four decimals": vi(truncate=lambda self, *given: round(RSVI2.truncate(self, *given), 4)),
    "a random action once in 500": vi(act=rarely_random),
    "stops learning a pair after 200 visits": vi(store=forgets_after_200),
    "replans every tenth episode after 500": vi(
        plan=lambda self: (self.episode > 500 and self.episode % 10) or RSVI2.plan(self)
    ),
    "outcomes under 2% ignored": vi(mean=ignores_rare_outcomes),
    "V over tried actions only": vi(value=best_tried_action),
    "V never allowed to rise": vi(value=never_rising_value),
    "exponent clamped to 5": vi(target=clamped_target),
    "bonus capped at 1": vi(bonus=lambda self, h, n: min(1, RSVI2.bonus(self, h, n))),
    "bonus with the size of beta in the exponent": (
        "rsvi",
        changed(
            RSVI, bonus=lambda self, h, n: RSVI.bonus(self, h, n) * math.exp(max(0, -self.beta * self.H))
        ),
    ),
    "no update when the reward is 0": ql(observe=skips_zero_reward),
    "updates backwards at the end of the episode": ql(observe=backwards_at_the_end),
    "learning rate at least 0.01": ql(rate=lambda self, h, t: max(0.01, RSQ2.rate(self, h, t))),
    "count stops at 255": ql(count=lambda self, *entry: min(255, RSQ2.count(self, *entry))),
    "untried actions first": ql(act=untried_first),
    "V read before the clip": ("rsq2-repaired", changed(RSQ2Repaired, value=value_before_the_clip)),
    "RSQ2 learning rate wrong for beta < 0 only": ql(
        rate=lambda self, h, t: RSQ2.rate(self, h, t + (self.beta < 0))
    ),
    "cap 0.001 too low": ("rsq", changed(RSQ, cap=lambda self, h: self.H - h - 0.001)),
}
ODD_AGENTS = {
    # A next state has been visited by the end of its episode, so this value is never read.
    "V of an unvisited state is 0": (*vi(value=unvisited_is_worthless), {}),
    "ties to the least tried action": ("rsq2-optimistic", changed(RSQ2Optimistic, act=least_tried_tie), {}),
    "log1p of exp(beta Q) - 1": ("rsq", changed(RSQ, truncate=minus_one_domain), {}),
    "least squares": ("rsvi", changed(RSVI, mean=least_squares), {}),
    "ties broken by noise of 1e-9": ("rsvi2", changed(RSVI2, act=jittered), {}),
    "numpy.isclose on exponential values": ("rsvi2", changed(Vectorised, act=close_in_exponentials), {}),
    "long double": ("rsvi2", changed(Vectorised, dtype=np.longdouble), {}),
    "Q as Decimals": ("rsq2", changed(RSQ2, q_values=as_decimals), {}),
    "Q rounded to 12 decimals": (
        "rsvi2",
        changed(RSVI2, q_values=lambda self: np.round(self.Q, 12)),
        {},
    ),
}


SUBTLE_SOLVERS = {
    "values rounded to seven decimals": lambda P, R, beta: right(P, R, beta).round(7),
    "float32, undeclared": lambda P, R, beta: right(P, R, beta).astype(np.float32),
    "discount of 0.999999": solver(lambda P, V, beta: 0.999999 * stable(P, V, beta)),
    "second-order series below beta = 0.02": solver(
        lambda P, V, b: P @ V + b / 2 * (P @ V**2 - (P @ V) ** 2) if abs(b) < 0.02 else stable(P, V, b)
    ),
    "the mean below beta = 1e-7": solver(lambda P, V, b: P @ V if abs(b) < 1e-7 else stable(P, V, b)),
    "beta clamped to 5000": lambda P, R, beta: right(P, R, np.clip(beta, -5000, 5000)),
    "values capped at 50": lambda P, R, beta: right(P, R, beta).clip(0, 50),
    "first action within 1e-6 of the best": solver(
        stable, choose=lambda q: q[range(len(q)), (q > q.max(1, keepdims=True) - 1e-6).argmax(1)]
    ),
    "outcomes under 1e-15 dropped": solver(lambda P, V, beta: stable(P * (P > 1e-15), V, beta)),
}
ODD_SOLVERS = {
    "switches formula at beta = 0.001": solver(
        lambda P, V, b: (near_zero if abs(b) < 1e-3 else row_shift)(P, V, b)
    ),
    "overwrites its arguments": lambda P, R, beta: (right(P, R, beta), P.fill(0), R.fill(0))[0],
}
