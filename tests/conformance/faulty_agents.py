"""Agents with one fault each: description -> (the name it claims, the agent)."""

import math

from tests.conformance.textbook import RSQ, RSQ2, RSVI, RSVI2, RSQ2Optimistic, RSQ2Repaired, changed


def vi(**methods):
    return "rsvi2", changed(RSVI2, **methods)


def ql(**methods):
    return "rsq2", changed(RSQ2, **methods)


def scaled(name, factor):
    return lambda self: setattr(self, name, factor * getattr(self, name))


def drop_latest(self, h, s, a, r, to):
    self.queue = [*getattr(self, "queue", []), (h, s, a, r, to)]
    if len(self.queue) > self.H:
        RSVI2.store(self, *self.queue.pop(0))


def neutral_mean(self, h, seen):
    total = sum(n * (r + self.value(h + 1, to)) for (r, to), n in seen.items())
    return math.exp(self.beta * total / seen.total())


def bonus_outside_log(self, h, w, b):
    return min(self.H - h, math.log(w) / self.beta + b)


def always_add(self, h, w, b):
    return min(self.H - h, math.log(w + b) / self.beta)


def unclipped_if_seeking(self, h, w, b):
    return math.log(w + b) / self.beta if self.beta > 0 else RSVI2.truncate(self, h, w, b)


def largest_exponential(self, h, s):
    return (max if self.beta > 0 else min)(self.Q[h][s]) if h < self.H else 0


def pooled_count(self, h, s, a):
    return RSQ2.count(self, 0, s, a)


def never_rising(self, h, s, a, r, to):
    before = self.Q[h][s][a]
    RSQ.observe(self, h, s, a, r, to)
    self.Q[h][s][a] = min(before, self.Q[h][s][a])


def whole_bonus(self, h, t):
    return RSQ2.bonus(self, h, t) / self.rate(h, t)


FAULTY_AGENTS = {
    "steps swept forwards": vi(steps=lambda self: range(self.H)),
    "latest episode dropped": vi(store=drop_latest),
    "values capped by the reward range": vi(cap=lambda self, h: 1),
    "cap of H at every step": vi(cap=lambda self, h: self.H),
    "start of H at every step": vi(start=lambda self, h: self.H),
    "start at 0": vi(start=lambda self, h: 0),
    "no clip for beta > 0": vi(truncate=unclipped_if_seeking),
    "sign of beta flipped": vi(setup=scaled("beta", -1)),
    "sign of beta dropped": vi(setup=lambda self: setattr(self, "beta", abs(self.beta))),
    "bonus twice as large": vi(setup=scaled("c", 2)),
    "bonus 1% too large": vi(setup=scaled("c", 1.01)),
    "bonus added for beta < 0": vi(truncate=always_add),
    "bonus added after the logarithm": vi(truncate=bonus_outside_log),
    "bonus with N + 1": vi(bonus=lambda self, h, n: RSVI2.bonus(self, h, n + 1)),
    "bonus with A for S": vi(size=lambda self: self.A),
    "bonus spans a step too few": vi(span=lambda self, h: self.H - h - 1),
    "logarithm without H": vi(iota=lambda self: math.log(2 * self.S * self.A * self.K / self.delta)),
    "delta fixed at 0.1": vi(setup=lambda self: setattr(self, "delta", 0.1)),
    "mean taken before the exponential": vi(mean=neutral_mean),
    "V from the largest exponential": vi(value=largest_exponential),
    "replans every second episode": vi(plan=lambda self: self.episode % 2 or RSVI2.plan(self)),
    "RSVI passed off as RSVI2": ("rsvi2", RSVI),
    "RSVI2 passed off as RSVI": ("rsvi", RSVI2),
    "learning rate 1/t": ql(rate=lambda self, h, t: 1 / t),
    "learning rate with t + 1": ql(rate=lambda self, h, t: (self.H + 1) / (self.H + t + 1)),
    "learning rate with the steps left": ql(rate=lambda self, h, t: (self.H - h + 1) / (self.H - h + t)),
    "bonus not scaled by the learning rate": ql(bonus=whole_bonus),
    "bonus with S for H": ql(size=lambda self: self.S),
    "counts shared between steps": ql(count=pooled_count),
    "V read at the same step": ql(value=lambda self, h, s: max(self.Q[h - 1][s]) if h < self.H else 0),
    "Q never allowed to rise": ("rsq", changed(RSQ, observe=never_rising)),
    "RSQ with the logarithm of RSQ2": ("rsq", changed(RSQ, iota=RSQ2.iota)),
    "optimistic start passed off as RSQ2": ("rsq2", RSQ2Optimistic),
    "unclipped average passed off as clipped": ("rsq2-optimistic", RSQ2Repaired),
}
