"""EVaR located in floats and certified in balls, against a search in balls alone, in CPU time.

Usage: python benchmarks/evar.py [CHECKOUT]. The search compared with is that of CHECKOUT, a clone at commit
c860de3, or else this one's with the floats switched off. Exits with 1 if the enclosures are too wide or
disagree, or if a ratio to CHECKOUT is below its target.
"""

import json
import os
import subprocess
import sys
import time
from fractions import Fraction
from unittest import mock

from rsverify.mdp import build_mdp
from rsverify.mdp.instances import random_mdp, riverswim
from rsverify.planning import solve_evar

TARGET = 5


def cliff_walk(horizon, side=7):
    """A step costs 1 and slips one time in ten. The cliff costs 100, and sends the walker back."""
    moves, rows = ((0, 1), (1, 0), (0, -1), (-1, 0)), []
    for state in range(side**2):
        for action in range(4):
            for move, (down, right) in enumerate(moves):
                row, column = (min(max(x, 0), side - 1) for x in (state // side + down, state % side + right))
                to, reward = (0, -100) if row == 0 < column < side - 1 else (row * side + column, -1)
                outcome = (state, 0) if state == side - 1 else (to, reward)
                rows.append((state, action, outcome[0], "9/10" if move == action else "1/30", outcome[1]))
    return build_mdp(rows, horizon=horizon)


CASES = {
    "cliff walk, S=49, H=30, level 0.2": (lambda: cliff_walk(30), "0.2"),
    "cliff walk, S=49, H=100, level 0.2": (lambda: cliff_walk(100), "0.2"),
    "RiverSwim, S=50, H=100, level 0.1": (lambda: riverswim(100, states=50), "0.1"),
    "dense, S=50, A=4, H=30, level 0.05": (lambda: random_mdp(horizon=30, states=50, actions=4), "0.05"),
}


def timed(name):
    make, level = CASES[name]
    solve_evar(riverswim(2), level)  # Imports are not timed.
    mdp, seconds = make(), []
    while len(seconds) < 5 and sum(seconds) < 6:  # A short run is noisy, so the best of several counts.
        began = time.process_time()
        result = solve_evar(mdp, level)
        seconds.append(time.process_time() - began)
    return min(seconds), str(result.lower), str(result.upper)


def in_balls_alone(name, checkout):
    if checkout is None:
        with mock.patch("rsverify.planning.certified.evar_search._locate", side_effect=OverflowError):
            return timed(name)
    environment = os.environ | {"PYTHONPATH": checkout}
    return json.loads(subprocess.check_output([sys.executable, __file__, "--case", name], env=environment))


def main(checkout=None):
    all_met = True
    for name in CASES:
        (ours, *ends), (theirs, *other_ends) = timed(name), in_balls_alone(name, checkout)
        low, high, other_low, other_high = map(Fraction, [*ends, *other_ends])
        agree = max(low, other_low) <= min(high, other_high) and high - low <= Fraction(1, 10**9)
        print(f"{name:36}{ours:6.2f} s to {theirs:6.2f} s: {theirs / ours:5.1f} times faster; agree: {agree}")
        all_met &= agree and (checkout is None or theirs / ours >= TARGET)
    return 0 if all_met else 1


if __name__ == "__main__":
    if sys.argv[1:2] == ["--case"]:
        print(json.dumps(timed(sys.argv[2])))
    else:
        sys.exit(main(*sys.argv[1:]))
