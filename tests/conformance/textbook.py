"""The four algorithms in plain floats, written from the pseudocode and sharing no code with rsverify.

Each line of the pseudocode is a method, so that a specimen can get exactly one of them wrong.
"""

import math
from collections import Counter, defaultdict


class Learner:
    def __init__(self, spec):
        self.S, self.A, self.H, self.K = spec.states, spec.actions, spec.horizon, spec.episodes
        self.beta, self.delta, self.c = spec.beta, spec.delta, spec.bonus_constant
        self.setup()
        self.Q = [[[self.start(h)] * self.A for _ in range(self.S)] for h in range(self.H)]
        self.N, self.data, self.episode = Counter(), defaultdict(Counter), 0

    def setup(self):
        pass

    def start(self, h):
        return self.H - h

    def cap(self, h):
        return self.H - h

    def span(self, h):
        return self.H - h

    def iota(self):
        return math.log(2 * self.S * self.A * self.H * self.K / self.delta)

    def bonus(self, h, n):
        return self.c * abs(math.exp(self.beta * self.span(h)) - 1) * math.sqrt(self.size() * self.iota() / n)

    def value(self, h, s):
        return max(self.Q[h][s]) if h < self.H else 0

    def target(self, h, r, to):
        return math.exp(self.beta * (r + self.value(h + 1, to)))

    def truncate(self, h, w, b):
        cap = math.exp(self.beta * self.cap(h))
        return math.log(min(cap, w + b) if self.beta > 0 else max(cap, w - b)) / self.beta

    def act(self, h, s):
        return self.Q[h][s].index(max(self.Q[h][s]))

    def q_values(self):
        return self.Q


class RSVI2(Learner):
    def size(self):
        return self.S

    def steps(self):
        return reversed(range(self.H))

    def mean(self, h, seen):
        return sum(n * self.target(h, r, to) for (r, to), n in seen.items()) / seen.total()

    def store(self, h, s, a, r, to):
        self.data[h, s, a][r, to] += 1

    def plan(self):
        for h in self.steps():
            for (step, s, a), seen in self.data.items():
                if step == h:
                    self.Q[h][s][a] = self.truncate(h, self.mean(h, seen), self.bonus(h, seen.total()))

    def observe(self, h, s, a, r, to):
        self.store(h, s, a, r, to)
        if h == self.H - 1:
            self.episode += 1
            self.plan()


class RSVI(RSVI2):
    def span(self, h):
        return self.H


class RSQ2Optimistic(Learner):
    def size(self):
        return self.H

    def rate(self, h, t):
        return (self.H + 1) / (self.H + t)

    def count(self, h, s, a):
        self.N[h, s, a] += 1
        return self.N[h, s, a]

    def observe(self, h, s, a, r, to):
        t = self.count(h, s, a)
        alpha = self.rate(h, t)
        w = (1 - alpha) * math.exp(self.beta * self.Q[h][s][a]) + alpha * self.target(h, r, to)
        self.Q[h][s][a] = self.truncate(h, w, alpha * self.bonus(h, t))


class RSQ2(RSQ2Optimistic):
    def start(self, h):
        return self.H - h if self.beta > 0 else 0


class RSQ(RSQ2Optimistic):
    def span(self, h):
        return self.H

    def iota(self):
        return math.log(self.S * self.A * self.H * self.K / self.delta)


class Unclipped:
    def setup(self):
        self.w = {}

    def observe(self, h, s, a, r, to):
        t = self.count(h, s, a)
        alpha = self.rate(h, t)
        sample = self.target(h, r, to) + math.copysign(self.bonus(h, t), self.beta)
        self.w[h, s, a] = (1 - alpha) * self.w.get((h, s, a), 0) + alpha * sample
        self.Q[h][s][a] = self.truncate(h, self.w[h, s, a], 0)


class RSQRepaired(Unclipped, RSQ):
    pass


class RSQ2Repaired(Unclipped, RSQ2Optimistic):
    pass


TEXTBOOK = {
    "rsvi": RSVI,
    "rsvi2": RSVI2,
    "rsq": RSQ,
    "rsq2": RSQ2,
    "rsq2-optimistic": RSQ2Optimistic,
    "rsq-repaired": RSQRepaired,
    "rsq2-repaired": RSQ2Repaired,
}


def changed(base, **methods):
    return type(base.__name__, (base,), methods)


def actions_only(agent):
    return changed(agent, q_values=None)
