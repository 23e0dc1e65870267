"""Specimens that share no code with the textbook ones: other data structures, and faults of size."""

import math
import random
from collections import Counter, defaultdict, deque
from dataclasses import replace
from functools import partial

import numpy as np


def width(spec, size, multiplier=2, episodes=None):
    events = multiplier * spec.states * spec.actions * spec.horizon * (episodes or spec.episodes)
    return spec.bonus_constant * math.sqrt(size * math.log(events / spec.delta))


class Sparse:
    """Dictionaries that hold only what was seen. Ties go to a random action."""

    def __init__(self, spec):
        self.spec, self.known, self.random = spec, {}, random.Random(1)

    def key(self, h, s, a):
        return h, s, a

    def q(self, h, s, a):
        return self.known.get(self.key(h, s, a), self.spec.horizon - h)

    def v(self, h, s):
        return max(self.q(h, s, a) for a in range(self.spec.actions)) if h < self.spec.horizon else 0

    def act(self, h, s):
        best = self.v(h, s)
        return self.random.choice([a for a in range(self.spec.actions) if self.q(h, s, a) == best])

    def q_values(self):
        spec = self.spec
        return [
            [[self.q(h, s, a) for a in range(spec.actions)] for s in range(spec.states)]
            for h in range(spec.horizon)
        ]


class Planner(Sparse):
    """RSVI2 on G divided by its cap."""

    def __init__(self, spec):
        super().__init__(spec)
        self.seen, self.episode = [defaultdict(Counter) for _ in range(spec.horizon)], 0

    def observe(self, h, s, a, r, to):
        self.seen[h][s, a][r, to] += 1
        if h == self.spec.horizon - 1:
            self.episode += 1
            self.plan()

    def plan(self):
        for h in reversed(range(self.spec.horizon)):
            values = [self.v(h + 1, s) for s in range(self.spec.states)]
            for (s, a), counts in self.seen[h].items():
                self.known[self.key(h, s, a)] = self.estimate(h, s, a, counts, values)

    def estimate(self, h, s, a, counts, values):
        beta, left, n = self.spec.beta, self.spec.horizon - h, counts.total()
        mean = math.fsum(k * math.exp(beta * (r + values[to] - left)) for (r, to), k in counts.items()) / n
        ratio = mean - math.expm1(-beta * left) * self.width(n)
        return left + math.log((min if beta > 0 else max)(ratio, 1)) / beta

    def width(self, n):
        return width(self.spec, self.spec.states) / math.sqrt(n)


class Learner(Sparse):
    """rsq2-optimistic."""

    def __init__(self, spec):
        super().__init__(spec)
        self.visits = Counter()

    def rate(self, t):
        return (self.spec.horizon + 1) / (self.spec.horizon + t)

    def observe(self, h, s, a, r, to):
        self.visits[h, s, a] += 1
        beta, left, t = self.spec.beta, self.spec.horizon - h, self.visits[h, s, a]
        bonus = math.expm1(beta * left) * width(self.spec, self.spec.horizon) / math.sqrt(t)
        g = math.exp(beta * self.q(h, s, a))
        g += self.rate(t) * (math.exp(beta * (r + self.v(h + 1, to))) + bonus - g)
        self.known[self.key(h, s, a)] = min(left, math.log(g) / beta) if g > 0 else left


class Weighted(Sparse):
    """rsq-repaired as a weighted sum: the i-th target has a weight that grows like i^H."""

    def __init__(self, spec):
        super().__init__(spec)
        self.sums = defaultdict(lambda: (0, 0.0))

    def observe(self, h, s, a, r, to):
        H, beta = self.spec.horizon, self.spec.beta
        t, total = self.sums[h, s, a]
        bonus = math.expm1(beta * H) * width(self.spec, H, 1) / math.sqrt(t + 1)
        total += math.comb(H + t, H) * (math.exp(beta * (r + self.v(h + 1, to))) + bonus)
        self.sums[h, s, a] = t + 1, total
        g = total / math.comb(H + t + 1, H + 1)
        self.known[h, s, a] = min(H - h, math.log(g) / beta) if g > 0 else H - h


class Utility:
    """RSVI2 or RSQ2 on expm1(beta Q) / beta, which needs no branch on the sign of beta."""

    def __init__(self, spec, replans, dtype):
        H, S, A = spec.horizon, spec.states, spec.actions
        self.beta, self.replans, self.dtype = dtype(spec.beta), replans, dtype
        self.caps = np.expm1(self.beta * np.arange(H, -1, -1, dtype=dtype)) / self.beta
        self.x = self.caps[:, None, None] * np.full((H + 1, S, A), replans or spec.beta > 0, dtype)
        self.n, self.r = np.zeros((2, H, S, A), dtype)
        self.p = np.zeros((H, S, A, S), dtype)
        self.width = dtype(width(spec, S if replans else H))

    def act(self, h, s):
        return self.x[h, s].argmax()

    def target(self, r, later):
        return np.expm1(self.beta * r) / self.beta + np.exp(self.beta * r) * later

    def observe(self, h, s, a, r, to):
        H = len(self.n)
        self.n[h, s, a] += 1
        self.r[h, s, a], t = r, self.n[h, s, a]
        self.p[h, s, a] *= 1 - 1 / t
        self.p[h, s, a, to] += 1 / t
        if not self.replans:
            goal = self.target(self.dtype(r), self.x[h + 1, to].max()) + self.width * self.caps[h] / np.sqrt(
                t
            )
            self.x[h, s, a] = min(
                self.caps[h], self.x[h, s, a] + (H + 1) / (H + t) * (goal - self.x[h, s, a])
            )
        elif h == H - 1:
            for k in reversed(range(H)):
                bonus = self.width * self.caps[k] / np.sqrt(self.n[k])
                mean = self.target(self.r[k], self.p[k] @ self.x[k + 1].max(1))
                self.x[k] = np.minimum(self.caps[k], mean + bonus)

    def q_values(self):
        return np.log1p(self.beta * self.x) / self.beta


class Anytime(Planner):
    def width(self, n):
        return width(self.spec, self.spec.states, episodes=self.episode) / math.sqrt(n)


class Windowed(Planner):
    def __init__(self, spec):
        super().__init__(spec)
        self.buffer = deque()

    def observe(self, *move):
        self.buffer.append(move)
        if len(self.buffer) > 1000 * self.spec.horizon:
            h, s, a, r, to = self.buffer.popleft()
            self.seen[h][s, a] -= Counter([(r, to)])
            if not self.seen[h][s, a]:
                del self.seen[h][s, a]
        super().observe(*move)


class Lazy(Planner):
    def estimate(self, h, s, a, *data):
        new, old = super().estimate(h, s, a, *data), self.q(h, s, a)
        return new if abs(new - old) > 1e-6 else old


class JoinedKeys(Learner):
    def key(self, h, s, a):
        return f"{h}{s}{a}"


class PackedKeys(Planner):
    def key(self, h, s, a):
        return 100 * h + 10 * s + a


class RoundedRewards(Planner):
    def observe(self, h, s, a, r, to):
        super().observe(h, s, a, round(r, 4), to)


class RateFloor(Learner):
    def rate(self, t):
        return max(super().rate(t), 0.002)


class Absorbing(Learner):
    def observe(self, h, s, a, r, to):
        if r or s != to or not h:
            super().observe(h, s, a, r, to)


class Pruned(Planner):
    def estimate(self, h, s, a, counts, values):
        n = counts.total()
        kept = Counter({outcome: k for outcome, k in counts.items() if k >= n / 200})
        scaled = Counter({outcome: k * n / kept.total() for outcome, k in kept.items()})
        return super().estimate(h, s, a, scaled, values)


class NearlyNeutral(Learner):
    def __init__(self, spec):
        super().__init__(replace(spec, beta=math.copysign(max(abs(spec.beta), 0.01), spec.beta)))


OTHER_AGENTS = {
    "G over its cap, in dictionaries": ("rsvi2", Planner, {}),
    "clipping Q and not G": ("rsq2-optimistic", Learner, {}),
    "a weighted sum of all targets": ("rsq-repaired", Weighted, {}),
    "expm1 utilities, RSQ2": ("rsq2", partial(Utility, replans=False, dtype=np.float64), {}),
    "expm1 utilities, RSVI2, float32": (
        "rsvi2",
        partial(Utility, replans=True, dtype=np.float32),
        {"precision": "float32"},
    ),
}
OTHER_FAULTY_AGENTS = {
    "the current episode in place of K": ("rsvi2", Anytime),
    "only the last 1,000 episodes kept": ("rsvi2", Windowed),
    "changes under 1e-6 skipped": ("rsvi2", Lazy),
    "table keys joined as text": ("rsq2-optimistic", JoinedKeys),
    "table keys packed as decimal digits": ("rsvi2", PackedKeys),
    "rewards rounded to four places": ("rsvi2", RoundedRewards),
    "learning rate at least 0.002": ("rsq2-optimistic", RateFloor),
    "unpaid self-loops not learnt from": ("rsq2-optimistic", Absorbing),
    "outcomes rarer than 1 in 200 pruned": ("rsvi2", Pruned),
}


def entropic(p, v, beta):
    reach = p > 0
    pivot = np.where(reach, beta * v, -np.inf).argmax(-1)
    x = np.where(reach, beta * (v - v[pivot][..., None]), 0)
    near = (p * np.expm1(x)).sum(-1)
    far = np.log((p * np.exp(x)).sum(-1))
    return v[pivot] + np.where(near > -0.5, np.log1p(np.maximum(near, -0.5)), far) / beta


def backward(P, R, beta, backup=entropic):
    V = [np.zeros(P.shape[1])]
    for p, r in zip(P[::-1], R[::-1], strict=True):
        V.insert(0, (r + backup(p, V[0], beta)).max(-1))
    return V


def by_cumulants(p, v, beta):
    if abs(beta) * np.ptp(v) > 1e-4:
        with np.errstate(divide="ignore"):
            return np.logaddexp.reduce(np.log(p) + beta * (v - v.min()), axis=-1) / beta + v.min()
    mean = p @ v
    centred = v - mean[..., None]
    return mean + beta * (p * centred**2).sum(-1) / 2 + beta**2 * (p * centred**3).sum(-1) / 6


def likeliest(p, v, beta):
    kept = np.where(p >= np.sort(p)[..., -min(8, len(v)), None], p, 0)
    return entropic(kept / kept.sum(-1, keepdims=True), v, beta)


def settling(P, R, beta):
    V = np.array(backward(P, R, beta))
    for h in reversed(range(len(R) - 1)):
        if abs(V[h] - V[h + 1]).max() < 1e-9:
            V[:h] = V[h]
            break
    return V


def with_backup(backup):
    return partial(backward, backup=backup)


OTHER_SOLVERS = {
    "pivot on the extreme outcome": backward,
    "cumulants near 0, logaddexp elsewhere": with_backup(by_cumulants),
}
OTHER_FAULTY_SOLVERS = {
    "probabilities stored as float32": lambda P, R, beta: backward(
        P.astype(np.float32).astype(float), R, beta
    ),
    "rewards rounded to six places": lambda P, R, beta: backward(P, R.round(6), beta),
    "probabilities under 1e-40 dropped": with_backup(lambda p, v, beta: entropic(p * (p > 1e-40), v, beta)),
    "only the eight likeliest outcomes": with_backup(likeliest),
    "stopping once V no longer changes": settling,
    "only the first ten actions": lambda P, R, beta: backward(P[:, :, :10], R[:, :, :10], beta),
}
