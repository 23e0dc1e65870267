"""How the time and memory of reading an MDP grow with ten times the rows."""

import gc
import sys
import tempfile
import time
import tracemalloc
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow.csv
import pyarrow.feather

from rsverify.errors import Notice
from rsverify.mdp import instances, load_mdp, save_mdp

ACTIONS, SUCCESSORS = 4, 5
SIZES = (20_000, 200_000)
ALLOWED_RATIO = 15


def readers(folder, rows):
    """One MDP in each form of file, and the calls that read it."""
    states = rows // (ACTIONS * SUCCESSORS)
    mdp = instances.random_mdp(states=states, actions=ACTIONS, successors=SUCCESSORS, horizon=10)
    paths = {form: Path(folder, f"{rows}.{form}") for form in ("csv", "json", "arrow")}
    save_mdp(mdp, paths["json"])
    save_mdp(mdp, paths["csv"], floats=True)
    pyarrow.feather.write_feather(pyarrow.csv.read_csv(paths["csv"]), paths["arrow"])
    return {form: partial(load_mdp, path, horizon=10) for form, path in paths.items()}


def seconds(read):
    gc.collect()
    began = time.process_time()
    read()
    return time.process_time() - began


def peak_megabytes(read):
    tracemalloc.start()
    read()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def main():
    warnings.simplefilter("ignore", Notice)
    worst = 0
    print(f"{SIZES[0]:,} rows against {SIZES[1]:,}: CPU time, and peak memory allocated by Python")
    with tempfile.TemporaryDirectory() as folder:
        small, large = (readers(folder, rows) for rows in SIZES)
        for form in small:
            pair = small[form], large[form]
            times = np.min([[seconds(read) for read in pair] for _ in range(3)], axis=0)
            peaks = [peak_megabytes(read) for read in pair]
            ratios = times[1] / times[0], peaks[1] / peaks[0]
            print(
                f"{form:6}{times[0]:6.2f} s{times[1]:7.2f} s  x{ratios[0]:<6.1f}"
                f"{peaks[0]:6.1f} MB{peaks[1]:7.1f} MB  x{ratios[1]:.1f}"
            )
            worst = max(worst, *ratios)
    return 0 if worst <= ALLOWED_RATIO else 1


if __name__ == "__main__":
    sys.exit(main())
