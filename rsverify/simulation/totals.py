"""Add up a run's regret from the values of the policies that it played, which are given in X."""

from typing import Any

import numpy as np

from rsverify.simulation.prepared import Prepared
from rsverify.simulation.results import Curve
from rsverify.simulation.settings import Settings, settings_fields


class Totals:
    def __init__(self, prepared: Prepared, settings: Settings) -> None:
        self._prepared, self._settings = prepared, settings
        self._curve, self._worst_curve = Curve(settings.played), Curve(settings.played)
        self._exponential_regret = self._gap_sum = 0.0

    def add(
        self, starts: np.ndarray, played_values: np.ndarray, gap_sums: np.ndarray
    ) -> dict[str, np.ndarray]:
        """Count some more episodes, and return what a Recording keeps of each."""
        prepared = self._prepared
        if self._settings.starts:
            optimal, worst = prepared.optimal_values[starts], prepared.worst_regret_by_start[starts]
        else:
            optimal, worst = prepared.optimal_start, np.full(len(starts), prepared.worst_regret)
        regrets, exponential = prepared.scale.difference(optimal, played_values), optimal - played_values
        self._curve.extend(regrets)
        self._worst_curve.extend(worst)
        self._exponential_regret += float(exponential.sum())
        self._gap_sum += float(gap_sums.sum())
        return {"regrets": regrets, "exponential_regrets": exponential, "cascaded_gap_sums": gap_sums}

    def fields(self) -> dict[str, Any]:
        """Those of a Run that are settings or sums."""
        return settings_fields(self._settings) | {
            "curve": self._curve.points(),
            "worst_curve": self._worst_curve.points(),
            "exponential_regret": self._exponential_regret,
            "cascaded_gap_sum": self._gap_sum,
        }
