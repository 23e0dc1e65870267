"""What a sweep found, by run and averaged over seeds."""

import math
from dataclasses import dataclass
from fractions import Fraction
from itertools import groupby
from typing import Any

import numpy as np

from rsverify.arithmetic.exact import exact_text
from rsverify.notebook import html_table
from rsverify.simulation.results import Run
from rsverify.simulation.settings import count_text

CONFIDENCE = 0.95
COLUMNS = ("agent", "beta", "c", "regret", "95% interval", "worst policy", "clipped", "lost optimism")


@dataclass(frozen=True)
class Summary:
    """The runs of one agent at one beta."""

    agent: str
    beta: Fraction
    runs: tuple[Run, ...]

    def band(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The mean regret curve, and the ends of Student's interval for it, cut to what regret can be."""
        from scipy.special import stdtrit

        curves, count = np.array([run.curve for run in self.runs])[..., 1], len(self.runs)
        mean, reach = curves.mean(axis=0), 0.0
        if count > 1:
            reach = stdtrit(count - 1, (1 + CONFIDENCE) / 2) * curves.std(axis=0, ddof=1) / math.sqrt(count)
        worst = np.array(self.runs[0].worst_curve)[:, 1]
        return mean, np.maximum(mean - reach, 0), np.minimum(mean + reach, np.maximum(worst, mean))

    @property
    def mean_regret(self) -> float:
        return float(self.band()[0][-1])

    @property
    def interval(self) -> tuple[float, float] | None:
        """An approximate 95% interval for the expected regret. One seed gives none."""
        _, low, high = self.band()
        return (float(low[-1]), float(high[-1])) if len(self.runs) > 1 else None

    @property
    def clipped_share(self) -> float:
        return sum(run.clipped_share for run in self.runs) / len(self.runs)

    @property
    def lost_optimism(self) -> int:
        """The number of runs in which some Q fell below Q*."""
        return sum(run.first_q_violation is not None for run in self.runs)

    @property
    def offers_q(self) -> bool:
        """Without Q, nothing is known of the clip or of optimism."""
        return not math.isnan(self.clipped_share)

    def to_json(self) -> dict[str, Any]:
        return {
            "agent": self.agent,
            "beta": exact_text(self.beta),
            "seeds": len(self.runs),
            "mean_regret": self.mean_regret,
            "interval": self.interval and list(self.interval),
            "worst_regret": self.runs[0].worst_regret,
            "clipped_share": self.clipped_share if self.offers_q else None,
            "lost_optimism": self.lost_optimism if self.offers_q else None,
        }


@dataclass(frozen=True)
class Sweep:
    runs: tuple[Run, ...]
    """By beta, then agent, then seed, each in the order given."""

    @property
    def summaries(self) -> tuple[Summary, ...]:
        groups = groupby(self.runs, lambda run: (run.agent, run.beta))
        return tuple(Summary(agent, beta, tuple(runs)) for (agent, beta), runs in groups)

    def to_json(self) -> dict[str, Any]:
        return {
            "summaries": [summary.to_json() for summary in self.summaries],
            "runs": [run.to_json() for run in self.runs],
        }

    def __repr__(self) -> str:
        return f"<Sweep of {len(self.runs)} runs: {heading(self)}>"

    def _repr_html_(self) -> str:
        return html_table(heading(self), rows(self), columns=COLUMNS)


def heading(sweep: Sweep) -> str:
    first, seeds = sweep.runs[0], len(sweep.summaries[0].runs)
    of_all = "" if first.played == first.episodes else f" of {count_text(first.episodes)}"
    return (
        f"{first.played:,}{of_all} episodes, {f'{seeds} seeds' if seeds > 1 else f'seed {first.seed}'}, "
        f"delta {exact_text(first.delta)}, {first.engine} engine"
    )


def rows(sweep: Sweep) -> list[list[str]]:
    return [
        [
            summary.agent,
            exact_text(summary.beta),
            f"{float(summary.runs[0].bonus_constant):.4g}",
            _amount(summary.mean_regret),
            " to ".join(map(_amount, summary.interval)) if summary.interval else "needs more seeds",
            _amount(summary.runs[0].worst_regret),
            f"{summary.clipped_share:.1%}" if summary.offers_q else "unknown",
            f"{summary.lost_optimism} of {len(summary.runs)}" if summary.offers_q else "unknown",
        ]
        for summary in sweep.summaries
    ]


def _amount(regret: float) -> str:
    return f"{regret:,.0f}" if 1000 <= regret < 1e12 else f"{regret:.4g}"
