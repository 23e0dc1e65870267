"""Agents as users write them, in plain Python and NumPy."""

import math
import random

import numpy as np


class QLearner:
    """RSQ2 with an optimistic start and, as printed, an average of the clipped estimate."""

    keeps_unclipped = False

    def __init__(self, spec):
        self.spec, shape = spec, (spec.horizon, spec.states, spec.actions)
        self.q = np.arange(spec.horizon, -1.0, -1)[:, None, None] * np.ones((1, *shape[1:]))
        self.average, self.visits = np.exp(spec.beta * self.q), np.zeros(shape)
        iota = math.log(2 * math.prod(shape) * spec.episodes / spec.delta)
        self.width = spec.bonus_constant * math.sqrt(spec.horizon * iota)

    def act(self, step, state):
        return self.q[step, state].argmax()

    def observe(self, step, state, action, reward, next_state):
        beta, horizon, entry = self.spec.beta, self.spec.horizon, (step, state, action)
        self.visits[entry] += 1
        visits, cap = self.visits[entry], math.exp(beta * (horizon - step))
        target = math.exp(beta * (reward + self.q[step + 1, next_state].max()))
        bonus, rate = (
            self.width * math.expm1(beta * (horizon - step)) / math.sqrt(visits),
            (horizon + 1) / (horizon + visits),
        )
        average = (1 - rate) * self.average[entry] + rate * (target + bonus)
        is_clipped = (average - cap) * beta >= 0
        self.average[entry] = cap if is_clipped and not self.keeps_unclipped else average
        self.q[entry] = horizon - step if is_clipped else math.log(average) / beta

    def q_values(self):
        return self.q


class RepairedQLearner(QLearner):
    keeps_unclipped = True


class RandomTies(RepairedQLearner):
    def __init__(self, spec):
        super().__init__(spec)
        self.random = random.Random(0)

    def act(self, step, state):
        row = self.q[step, state]
        return self.random.choice(np.flatnonzero(row == row.max()))


class Stubborn:
    """It offers no Q."""

    def __init__(self, spec):
        pass

    def act(self, step, state):
        return 0

    def observe(self, *transition):
        pass
