"""Certified values and exact ties on Gymnasium's tabular environments, in CPU time. Needs the gym extra."""

import sys
import time

from rsverify.mdp import load_mdp
from rsverify.planning import solve

SECONDS_ALLOWED = {("FrozenLake8x8-v1", 100): 2, ("Taxi-v4", 50): 10}


def main() -> int:
    is_met = True
    for (name, horizon), allowed in SECONDS_ALLOWED.items():
        mdp = load_mdp(f"gym:{name}", horizon=horizon)
        for beta in ("-1", "0", "1"):
            began = time.process_time()
            solution = solve(mdp, beta)
            seconds = time.process_time() - began
            ties = sum(len(actions) > 1 for row in solution.optimal_actions for actions in row)
            print(
                f"{name}, H = {horizon}, beta = {beta}: {seconds:.2f} s, value {solution.value}, {ties} ties"
            )
            is_met &= seconds < allowed
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main())
