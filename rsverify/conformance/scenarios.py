"""The small MDPs on which agents are driven.

Actions show a fault only when it changes their order, so the actions of a state have nearly equal rewards
and keep overtaking one another, while states differ enough for risk to matter. Rewards use every digit
of a float, so that code which rounds them shows.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np

from rsverify.agents import Spec
from rsverify.conformance.rule import side_of

Arrays: TypeAlias = tuple[np.ndarray, np.ndarray]
"""Transitions shaped (H, S, A, S) and rewards shaped (H, S, A)."""
Shape: TypeAlias = tuple[int, int, int]

# Q-learning moves one entry a step where value iteration moves them all, and costs as much less.
Q_LEARNING_STRETCH = 3
_ATTITUDES = {"positive": "seeking", "negative": "averse", "zero": "neutral"}


@dataclass(frozen=True, kw_only=True)
class Scenario:
    title: str
    spec: Spec
    transitions: np.ndarray
    rewards: np.ndarray
    start: np.ndarray
    seed: int
    has_surprise: bool = False
    """Whether one of the last episodes is made to pass through the last state, however unlikely that is."""

    @property
    def name(self) -> str:
        return f"{self.title}-{_ATTITUDES[side_of(self.spec.beta)]}"

    def __str__(self) -> str:
        return described(self.name, self.spec)


def described(name: str, spec: Spec) -> str:
    return (
        f"{name} (S={spec.states}, A={spec.actions}, H={spec.horizon}, K={spec.episodes}, "
        f"beta={spec.beta:g}, delta={spec.delta:g}, c={spec.bonus_constant:g})"
    )


def close_actions(random: np.random.Generator, shape: Shape, spread: float = 0.08) -> Arrays:
    """Probabilities are multiples of 1/64, so that every float width holds them exactly."""
    horizon, states, _ = shape
    transitions = (1 + random.multinomial(64 - states, random.dirichlet([4] * states, shape))) / 64
    levels = [random.permutation(np.linspace(0, 0.8 - spread, states)) for _ in range(horizon)]
    return transitions, np.array(levels)[:, :, None] + spread * random.random(shape)


def _spread_actions(random: np.random.Generator, shape: Shape) -> Arrays:
    return close_actions(random, shape, spread=0.35)


def _rare_fall(random: np.random.Generator, shape: Shape) -> Arrays:
    """Estimates rest at the clip until a rare move to the last state, which pays little, knocks them off."""
    transitions = np.zeros((*shape, shape[1]))
    transitions[..., -1] = random.integers(2, 7, shape) / 64
    transitions[..., 0] = 1 - transitions[..., -1]
    rewards = 1 - 0.03 * random.random(shape)
    rewards[:, -1] *= 0.1
    return transitions, rewards


def _rare_prize(random: np.random.Generator, shape: Shape) -> Arrays:
    """Only the last action can reach the last state, which is far the best, and only once in 64 tries."""
    transitions = np.zeros((*shape, shape[1]))
    transitions[:, :, -1, -1] = 1 / 64
    transitions[..., 0] = 1 - transitions[..., -1]
    rewards = 0.01 * random.random(shape)
    rewards[1:, -1] += 0.95
    return transitions, rewards


def _beaten_path(random: np.random.Generator, shape: Shape) -> Arrays:
    """Nearly every visit goes to one pair a step, which reaches each other state once in 512 times."""
    transitions = np.full((*shape, shape[1]), 1 / 512)
    transitions[..., 0] = 1 - transitions[..., 1:].sum(-1)
    rewards = 0.1 * random.random(shape)
    rewards[:, 0, 0] += 0.6
    return transitions, rewards


def _high_rewards(random: np.random.Generator, shape: Shape) -> Arrays:
    """Values near the cap, where the exponents are largest."""
    transitions, rewards = close_actions(random, shape)
    return transitions, 0.7 + rewards / 3


def _sparse(random: np.random.Generator, shape: Shape) -> Arrays:
    """Each action leads to one or two states, and none to the last."""
    destinations = np.eye(shape[1])[random.integers(shape[1] - 1, size=(2, *shape))]
    return 0.875 * destinations[0] + 0.125 * destinations[1], 0.5 * random.random(shape)


def _all_or_nothing(random: np.random.Generator, shape: Shape) -> Arrays:
    """Rewards of exactly 0 and 1, and so exact ties."""
    rewards = np.zeros(shape)
    rewards[:, 0, 1:] = 1
    return close_actions(random, shape)[0], rewards


class Design(NamedTuple):
    title: str
    build: Callable[[np.random.Generator, Shape], Arrays]
    states: int
    actions: int
    horizon: int
    episodes: int
    beta: float
    bonus_constant: float
    delta: float = 0.1
    start: int | None = None
    has_surprise: bool = False


# Smallest first, so that the first deviation is the easiest to follow by hand.
_DESIGNS = (
    Design("bandit", close_actions, 1, 2, 1, 12, 1.0, 0.05),
    Design("large-bonus", _spread_actions, 1, 3, 1, 150, 0.7, 1.25, delta=0.5),
    Design("two-steps", close_actions, 2, 2, 2, 40, 0.8, 0.02),
    Design("strong-beta", close_actions, 2, 2, 2, 60, 3.0, 0.0005, delta=1.0),
    Design("high-rewards", _high_rewards, 2, 2, 3, 40, 3.0, 0.00001),
    Design("many-actions", _spread_actions, 2, 6, 1, 200, 1.5, 0.1, delta=0.001),
    Design("rare-fall", _rare_fall, 3, 2, 2, 160, 0.5, 0.02),
    Design("zero-one-rewards", _all_or_nothing, 2, 3, 3, 60, 0.4, 0.015, delta=0.25),
    Design("clip-lets-go", close_actions, 2, 4, 3, 120, 0.25, 0.06, delta=0.05),
    Design("small-bonus", close_actions, 3, 2, 4, 100, 0.6, 0.004),
    Design("long-horizon", close_actions, 2, 2, 12, 40, 0.05, 0.004, delta=0.01),
    Design("unvisited-states", _sparse, 9, 2, 3, 40, 0.9, 0.003),
    Design("two-digit-labels", _spread_actions, 12, 12, 2, 40, 0.7, 0.002),
    Design("rare-prize", _rare_prize, 2, 2, 2, 300, 1.0, 0.02),
    Design("long-run", close_actions, 2, 2, 2, 400, 1.2, 0.03),
)
# Value iteration over stored samples costs K^2, so the longest run is made at one sign of beta.
_LONGEST = Design("many-visits", _beaten_path, 5, 2, 2, 1100, 0.9, 0.01, start=0)


def scenarios(*, replans: bool, seed: int, signs: tuple[int, ...] = (1, -1)) -> list[Scenario]:
    stretch = 1 if replans else Q_LEARNING_STRETCH
    signed = [(design, sign) for design in _DESIGNS for sign in signs] + [(_LONGEST, signs[0])]
    return [
        built(design._replace(beta=sign * design.beta, episodes=stretch * design.episodes), seed)
        for design, sign in signed
    ]


def accuracy_scenario(beta: float, seed: int) -> Scenario:
    # For beta < 0 the bonus does not shrink with exp(beta Q), so a fixed constant would clip everything.
    constant = max(0.02 * float(np.exp(2 * min(beta, 0))), 1e-300)
    return built(Design("accuracy", close_actions, 2, 2, 2, 20, beta, constant), seed)


def built(design: Design, seed: int) -> Scenario:
    random = np.random.default_rng([seed, design.beta > 0, *design.title.encode()])
    transitions, rewards = design.build(random, (design.horizon, design.states, design.actions))
    # The sources let the environment choose each start, so it varies among the states that can be reached.
    starts = transitions.any(axis=(0, 1, 2)) if design.start is None else np.eye(design.states)[design.start]
    parameters = {name: getattr(design, name) for name in Spec.__dataclass_fields__}
    return Scenario(
        title=design.title,
        spec=Spec(**parameters),
        transitions=transitions,
        rewards=rewards,
        start=starts / starts.sum(),
        seed=int(random.integers(2**32)),
        has_surprise=design.has_surprise,
    )
