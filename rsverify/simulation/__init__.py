"""Seeded runs with exact regret: a compiled engine, an mpmath engine to watch, and sweeps over both."""

from rsverify.simulation.results import Recording, Run, Violation
from rsverify.simulation.running import run
from rsverify.simulation.summary import Summary, Sweep
from rsverify.simulation.sweeping import sweep
from rsverify.simulation.watching import Episode, episodes

__all__ = ["Episode", "Recording", "Run", "Summary", "Sweep", "Violation", "episodes", "run", "sweep"]
