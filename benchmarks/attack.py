"""Whether `attack` refutes wrong agents and spares sound ones on every seed, and in what processor time.

python benchmarks/attack.py [--effort standard] [--seeds 10]
"""

import argparse
import time
from collections import Counter

from rsverify.adversary import attack

WRONG = (
    "rsq2",
    "rsq2-optimistic",
    "rsq",
    "rsvi2:bonus=0",
    # Too narrow only for beta > 0.
    "rsvi2:bonus=c*abs(beta)*steps_left*sqrt(S*iota/n)",
    "rsvi2:bonus=sqrt(2*variance*iota/n)",
)
SOUND = ("rsvi", "rsvi2", "rsq-repaired", "rsq2-repaired")


def report(agent, effort, seeds):
    began = time.process_time()
    results = [attack(agent, effort=effort, seed=seed, workers=1) for seed in range(seeds)]
    elapsed = (time.process_time() - began) / seeds
    counts = Counter(f"{side.verdict} for {side.name}" for result in results for side in result.sides)
    cases = min(result.reached["cases"] for result in results)
    tally = ", ".join(f"{count} {verdict}" for verdict, count in counts.items())
    print(f"{agent}: {tally}; {cases:,} cases or more, {elapsed:.1f} s each", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--effort", default="standard")
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("agents", nargs="*", default=WRONG + SOUND)
    options = parser.parse_args()
    for agent in options.agents:
        report(agent, options.effort, options.seeds)
