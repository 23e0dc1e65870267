"""What an agent is told and what it must answer. Nobody's agent needs a base class."""

from copy import deepcopy
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, Protocol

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
        rational(self.beta, "beta")
        if not 0 < rational(self.delta, "delta") <= 1:
            raise InputError(f"delta is {self.delta}; it is a failure probability, so it must lie in (0, 1]")
        if rational(self.bonus_constant, "the bonus constant") < 0:
            raise InputError(f"the bonus constant is {self.bonus_constant}; it must not be negative")

    def in_floats(self) -> "Spec":
        return replace(
            self, beta=float(self.beta), delta=float(self.delta), bonus_constant=float(self.bonus_constant)
        )


class Agent(Protocol):
    """An episodic learner. It may also offer `q_values()`, shaped (H, S, A)."""

    def act(self, step: int, state: int) -> int: ...

    def observe(self, step: int, state: int, action: int, reward: float, next_state: int) -> None: ...


def copy_of(agent: Agent) -> Agent:
    """Asking the agent itself for its policy could advance its counters or its random numbers."""
    try:
        return deepcopy(agent)
    except TypeError as error:
        raise InputError(f"the agent must survive copy.deepcopy to be asked its policy: {error}") from error


def shaped(table: Any, shape: tuple[int, int, int]) -> Any:
    """An array from `q_values()` as (H, S, A). Many agents keep one more step, for the terminal zeros."""
    if table.shape == shape:
        return table
    if table.shape == (shape[0] + 1, *shape[1:]) and not table[-1].any():
        return table[:-1]
    raise InputError(f"the agent's q_values() is shaped {table.shape}; it must be (H, S, A) = {shape}")
