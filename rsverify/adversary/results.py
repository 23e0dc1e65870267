"""What an attack found."""

import math
from dataclasses import asdict, dataclass, field
from fractions import Fraction
from typing import Any, Literal, NamedTuple, TypeAlias

from rsverify.adversary.families import Case
from rsverify.adversary.trials import Trial
from rsverify.arithmetic import Ball
from rsverify.arithmetic.exact import exact_text
from rsverify.mdp import MDP, mdp_to_json
from rsverify.notebook import html_table
from rsverify.simulation.results import Violation

Verdict: TypeAlias = Literal["refuted", "undecided", "tested"]
_BY_WEIGHT: tuple[Verdict, ...] = ("refuted", "undecided", "tested")
_SIDES = {1: "beta > 0", -1: "beta < 0", 0: "beta = 0"}


@dataclass(frozen=True, kw_only=True)
class Counterexample:
    """A case, and its runs on seeds 0 to `runs` - 1, which the search never used."""

    case: Case
    delta: Fraction
    bonus_constant: Fraction
    runs: int
    failed: dict[int, Trial] = field(repr=False)
    """By seed."""
    tail: Fraction = field(repr=False)
    """The chance of so many failures, had each run failed with probability delta."""
    bound: float | None

    @property
    def mdp(self) -> MDP:
        return self.case.mdp

    @property
    def beta(self) -> Fraction:
        return self.case.beta

    @property
    def episodes(self) -> int:
        return self.case.episodes

    @property
    def failures(self) -> int:
        return len(self.failed)

    @property
    def violation(self) -> Violation | None:
        """The first in the first run that failed. None in an attack on regret."""
        return next(iter(self.failed.values())).violation

    @property
    def description(self) -> str:
        failure = "Q fell below Q*" if self.bound is None else f"regret passed the bound of {self.bound:.6g}"
        return (
            f"{failure} in {self.failures} of {self.runs} runs on {self.case}; had each run failed with "
            f"probability at most {exact_text(self.delta)}, so many would have probability at most "
            f"{Ball(self.tail).decimal(2)}"
        )

    def to_json(self) -> dict[str, Any]:
        exact = {name: exact_text(getattr(self, name)) for name in ("beta", "delta", "bonus_constant")}
        return exact | {
            "episodes": self.episodes,
            "family": self.case.family,
            "runs": self.runs,
            "failures": self.failures,
            "failed_seeds": list(self.failed),
            "tail": Ball(self.tail).decimal(2),
            "violation": self.violation and asdict(self.violation),
            "bound": self.bound,
            "mdp": mdp_to_json(self.mdp),
        }


class Rung(NamedTuple):
    """The case with the greatest regret over its bound, at one size of one variable."""

    size: float
    ratio: float
    regret: float
    bound: float
    worst_regret: float
    case: Case

    def to_json(self) -> dict[str, Any]:
        bound = self.bound if math.isfinite(self.bound) else None
        return self._asdict() | {"bound": bound, "case": str(self.case)}


@dataclass(frozen=True, kw_only=True)
class Side:
    """The attack at one sign of beta."""

    sign: int
    verdict: Verdict
    summary: str
    counterexample: Counterexample | None
    reached: dict[str, Any]
    """The counts of cases and runs, and the largest sizes among the cases that could have failed."""
    tightest: Case | None
    slack: float
    """The tightest case's margin of optimism, or its bound over its regret."""
    growth: dict[str, float]
    profiles: dict[str, tuple[Rung, ...]] = field(repr=False)
    margins: dict[int, float] = field(repr=False)
    """By horizon, the least Q - Q* at the end of a run, in standard errors of the entry's mean target."""

    @property
    def name(self) -> str:
        return _SIDES[self.sign]

    def to_json(self) -> dict[str, Any]:
        tightest = self.tightest and {
            "description": str(self.tightest),
            "beta": exact_text(self.tightest.beta),
            "episodes": self.tightest.episodes,
            "mdp": mdp_to_json(self.tightest.mdp),
        }
        return {
            "sign": self.sign,
            "verdict": self.verdict,
            "summary": self.summary,
            "counterexample": self.counterexample and self.counterexample.to_json(),
            "reached": self.reached,
            "tightest": tightest,
            "growth": self.growth,
            "profiles": {name: [rung.to_json() for rung in rungs] for name, rungs in self.profiles.items()},
        }


@dataclass(frozen=True, kw_only=True, repr=False)
class Attack:
    agent: str
    bound: str | None
    """None in an attack on optimism."""
    delta: Fraction
    bonus_constant: Fraction
    effort: str
    seed: int
    sides: tuple[Side, ...]

    @property
    def statement(self) -> str:
        claim = "Q >= Q* throughout a run" if self.bound is None else f"regret <= {self.bound}"
        return f"{claim}, with probability at least {exact_text(1 - self.delta)}"

    @property
    def verdict(self) -> Verdict:
        return min((side.verdict for side in self.sides), key=_BY_WEIGHT.index)

    @property
    def summary(self) -> str:
        return " ".join(
            f"For {side.name}, {side.summary}." for side in self.sides if side.verdict == self.verdict
        )

    @property
    def counterexample(self) -> Counterexample | None:
        return next((side.counterexample for side in self.sides if side.counterexample), None)

    @property
    def tightest(self) -> Case | None:
        return min(self.sides, key=lambda side: side.slack).tightest

    @property
    def growth(self) -> dict[str, float]:
        """The power of each variable at which the worst regret over the bound grows, on the worse side."""
        return _greatest([side.growth for side in self.sides])

    @property
    def reached(self) -> dict[str, Any]:
        counts = {
            name: sum(side.reached[name] for side in self.sides) for name in ("cases", "informative", "runs")
        }
        return _greatest([side.reached for side in self.sides]) | counts

    def to_json(self) -> dict[str, Any]:
        return {
            "verdict": self.verdict,
            "statement": self.statement,
            "summary": self.summary,
            **{
                name: getattr(self, name)
                for name in ("agent", "bound", "effort", "seed", "growth", "reached")
            },
            **{name: exact_text(getattr(self, name)) for name in ("delta", "bonus_constant")},
            "counterexample": self.counterexample and self.counterexample.to_json(),
            "sides": [side.to_json() for side in self.sides],
        }

    def __repr__(self) -> str:
        return f"<Attack on {self.agent}: {self.verdict}. {self.summary}>"

    def _repr_html_(self) -> str:
        rows = [(side.name, side.verdict, side.summary) for side in self.sides]
        return html_table(f"{self.agent}: {self.statement}", rows)


def _greatest(tables: list[dict[str, Any]]) -> dict[str, Any]:
    return {name: max(each[name] for each in tables if name in each) for table in tables for name in table}
