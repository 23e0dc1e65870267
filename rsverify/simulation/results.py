"""What a run found. Episodes and steps count from 0; states and actions are positions."""

import math
from dataclasses import asdict, dataclass, field, replace
from functools import lru_cache
from typing import Any

import numpy as np

from rsverify.errors import LimitError
from rsverify.mdp import MDP
from rsverify.notebook import html_table
from rsverify.simulation.settings import Settings

MAX_RECORDED = 20_000_000
_POINTS_PER_DECADE = 20
VIOLATIONS = ("first_q_violation", "worst_q_violation", "first_v_violation", "worst_v_violation")


@dataclass(frozen=True, kw_only=True)
class Violation:
    """An estimate that an episode began with, and that lay below the optimum by more than rounding can."""

    episode: int
    step: int
    state: int
    action: int | None
    """None for a state's value."""
    shortfall: float


@dataclass(frozen=True, kw_only=True, eq=False)
class Recording:
    """A whole run as arrays, in the units that the agent saw. The first axis is the episode."""

    states: np.ndarray
    """(episodes, H + 1)"""
    actions: np.ndarray
    """(episodes, H)"""
    rewards: np.ndarray
    """(episodes, H)"""
    q_values: np.ndarray
    """(episodes, H, S, A), before the episode. -inf where a state lacks the action."""
    policies: np.ndarray
    """(episodes, H, S)"""
    regrets: np.ndarray
    exponential_regrets: np.ndarray
    cascaded_gap_sums: np.ndarray
    optimal_q_values: np.ndarray
    """(H, S, A), with no axis for the episode."""

    @classmethod
    def joined(cls, chunks: list[dict[str, np.ndarray]], optimal_q_values: np.ndarray) -> "Recording":
        arrays = {name: np.concatenate([chunk[name] for chunk in chunks]) for name in chunks[0]}
        return cls(**arrays, optimal_q_values=optimal_q_values)


@dataclass(frozen=True, kw_only=True, repr=False)
class Run(Settings):
    """One seeded run: its settings, and sums over the episodes that were played."""

    curve: tuple[tuple[int, float], ...]
    """(episodes so far, regret so far) on a logarithmic grid."""
    worst_curve: tuple[tuple[int, float], ...]
    """The same for the worst policy. A bound above it could not have failed."""
    exponential_regret: float
    """The sum of (exp(beta V*) - exp(beta V)) / beta."""
    cascaded_gap_sum: float
    """The sum of the cascaded gaps of the actions taken, each after the rewards actually received."""
    clipped_share: float
    """The share of steps that left their own estimate at the cap. NaN if the agent offers no Q."""
    first_q_violation: Violation | None
    worst_q_violation: Violation | None
    first_v_violation: Violation | None
    worst_v_violation: Violation | None
    least_optimism: float | None
    """The least Q - Q* of any estimate that an episode began with below its cap. None if there was none."""
    q_values: np.ndarray = field(compare=False, repr=False)
    """(H, S, A), after the last episode. -inf where a state lacks the action."""
    visits: np.ndarray = field(compare=False, repr=False)
    """(H, S, A)"""
    recording: Recording | None = field(default=None, compare=False, repr=False)

    @property
    def regret(self) -> float:
        """The sum of V* - V of each episode's policy, evaluated on the model and not sampled."""
        return self.curve[-1][1]

    @property
    def worst_regret(self) -> float:
        return self.worst_curve[-1][1]

    def to_json(self, *, tables: bool = False) -> dict[str, Any]:
        """All but the recording; `q_values` and `visits` only if `tables`. An infinity becomes null."""
        document = super().to_json() | {
            "regret": self.regret,
            "worst_regret": self.worst_regret,
            "exponential_regret": _finite(self.exponential_regret),
            "cascaded_gap_sum": _finite(self.cascaded_gap_sum),
            "clipped_share": _finite(self.clipped_share),
            "least_optimism": self.least_optimism,
            **{name: getattr(self, name) and asdict(getattr(self, name)) for name in VIOLATIONS},
            "curve": list(map(list, self.curve)),
            "worst_curve": list(map(list, self.worst_curve)),
        }
        if tables:
            document["q_values"] = np.where(
                np.isfinite(self.q_values), self.q_values, np.array(None)
            ).tolist()
            document["visits"] = self.visits.tolist()
        return document

    def __repr__(self) -> str:
        return (
            f"<Run of {self.agent}, seed {self.seed}: regret {self.regret:.6g} in {self.played:,} episodes>"
        )

    def _repr_html_(self) -> str:
        facts = ((name, value) for name, value in self.to_json().items() if not name.endswith("curve"))
        return html_table(f"A run of {self.agent}", facts)


def _finite(number: float) -> float | None:
    return number if math.isfinite(number) else None


@lru_cache(maxsize=16)
def _grid(played: int) -> np.ndarray:
    powers = np.arange(math.ceil(math.log10(played) * _POINTS_PER_DECADE)) / _POINTS_PER_DECADE
    return np.unique(np.append(np.rint(10**powers), played)).astype(np.int64)


class Curve:
    """A running sum, kept only on a logarithmic grid so that memory does not grow with the episodes."""

    def __init__(self, played: int) -> None:
        self._grid, self._done, self._total = _grid(played), 0, 0.0
        self._totals: list[float] = []

    def extend(self, terms: np.ndarray) -> None:
        totals = self._total + np.cumsum(terms)
        due = self._grid[len(self._totals) : np.searchsorted(self._grid, self._done + len(terms), "right")]
        self._totals += totals[due - self._done - 1].tolist()
        self._done, self._total = self._done + len(terms), totals[-1]

    def points(self) -> tuple[tuple[int, float], ...]:
        return tuple(zip(self._grid.tolist(), self._totals, strict=True))


def check_recordable(mdp: MDP, played: int) -> None:
    most = MAX_RECORDED // (mdp.horizon * max(len(mdp.states), 8) * len(mdp.actions))
    if played > most:
        raise LimitError(
            f"recording {played:,} episodes is past this MDP's limit of {most:,}; pass a lower stop_after"
        )


def in_original_units(run: Run) -> Run:
    """Undo rescaling. Exponential regret and cascaded gaps exist only for rewards in [0, 1], and stay."""
    shift, scale = float(run.reward_shift), float(run.reward_scale)
    if (shift, scale) == (0, 1):
        return run
    steps_left = np.arange(len(run.q_values), 0, -1)[:, None, None]
    found = {name: getattr(run, name) for name in VIOLATIONS if getattr(run, name)}
    return replace(
        run,
        curve=tuple((count, total * scale) for count, total in run.curve),
        worst_curve=tuple((count, total * scale) for count, total in run.worst_curve),
        least_optimism=run.least_optimism and run.least_optimism * scale,
        q_values=run.q_values * scale + shift * steps_left,
        **{name: replace(case, shortfall=case.shortfall * scale) for name, case in found.items()},
    )
