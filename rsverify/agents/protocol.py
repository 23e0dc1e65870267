"""What an agent is told and what it must answer. Nobody's agent needs a base class."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Protocol

from rsverify.arithmetic.exact import rational, whole_number
from rsverify.errors import InputError

MAX_EPISODES = 10**100


@dataclass(frozen=True, kw_only=True)
class Spec:
    """The sizes and parameters that an agent is built for. Other people's agents are handed floats."""

    states: int
    actions: int
    horizon: int
    episodes: int
    beta: float | Fraction
    delta: float | Fraction
    bonus_constant: float | Fraction

    def __post_init__(self) -> None:
        for name in ("states", "actions", "horizon", "episodes"):
            whole_number(getattr(self, name), name, at_most=MAX_EPISODES)
        if rational(self.beta, "beta") == 0:
            raise InputError("beta is 0, but the agents divide by it; pass a small one such as 1e-9")
        if not 0 < rational(self.delta, "delta") <= 1:
            raise InputError(f"delta is {self.delta}; it is a failure probability, so it must lie in (0, 1]")
        if rational(self.bonus_constant, "the bonus constant") < 0:
            raise InputError(f"the bonus constant is {self.bonus_constant}; it must not be negative")


class Agent(Protocol):
    """An episodic learner. It may also offer `q_values()`, shaped (H, S, A)."""

    def act(self, step: int, state: int) -> int: ...

    def observe(self, step: int, state: int, action: int, reward: float, next_state: int) -> None: ...
