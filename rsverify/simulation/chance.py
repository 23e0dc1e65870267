"""The random numbers of a run. Both engines draw the same ones, whatever the size of their chunks."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rsverify.mdp import MDP
from rsverify.simulation.layout import thresholds
from rsverify.simulation.settings import Settings


class Draws(NamedTuple):
    first_episode: int
    start: np.ndarray
    uniform: np.ndarray
    """By episode: one number for the start, then one for each step."""


def draws(mdp: MDP, settings: Settings, chunk_size: int) -> Iterator[Draws]:
    generator = np.random.default_rng(settings.seed)
    states = np.array([state for state, _ in settings.starts or mdp.start], np.uint32)
    if settings.starts:
        ends = np.cumsum([min(count, settings.played) for _, count in settings.starts])
    else:
        ends = np.array(thresholds([probability for _, probability in mdp.start])[1:])
    for first in range(0, settings.played, chunk_size):
        uniform = generator.random((min(chunk_size, settings.played - first), mdp.horizon + 1))
        if len(states) == 1:
            start = states.repeat(len(uniform))
        elif settings.starts:
            # One period is looked up, and then repeated.
            period = np.arange(first, first + min(len(uniform), ends[-1])) % ends[-1]
            start = np.tile(states[np.searchsorted(ends, period, "right")], len(uniform) // len(period) + 1)
        else:
            start = states[np.searchsorted(ends, uniform[:, 0], "right")]
        yield Draws(first, start[: len(uniform)], uniform)
