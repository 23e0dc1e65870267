"""The certified solver against the textbook mpmath loop, both to 50 digits, in CPU time."""

import sys
import time
from fractions import Fraction
from statistics import median

from rsverify.arithmetic.multiprecision import guard_digits, mpmath_numbers
from rsverify.mdp.instances import random_mdp
from rsverify.planning import solve

DIGITS, BETA, TARGET = 50, Fraction(-1, 2), 50


def main() -> int:
    mdp = random_mdp(states=50, actions=5, horizon=20, seed=0)
    number = mpmath_numbers(DIGITS + guard_digits(BETA, mdp.horizon))
    beta, context = number(BETA), number(1).context
    # The loop gets its numbers already converted, while the certified solver is timed from the exact MDP.
    table = [[[(number(p), to, number(r)) for p, to, r in row] for row in rows] for rows in mdp.tables[0]]

    values, textbook, solves = [number(0)] * len(table), 0.0, []
    # A whole certified solve follows each step of the loop, so that both meet the same load.
    for _ in range(mdp.horizon):
        began = time.process_time()
        values = [
            max(
                context.log(sum(p * context.exp(beta * (r + values[to])) for p, to, r in row)) / beta
                for row in rows
            )
            for rows in table
        ]
        stepped = time.process_time()
        solution = solve(mdp, BETA, digits=DIGITS)
        solves.append(time.process_time() - stepped)
        textbook += stepped - began
    certified = median(solves)

    found = [value.decimal(DIGITS) for value in solution.values[0]]
    agree = found == [context.nstr(value, DIGITS) for value in values]
    ratio = textbook / certified
    print(f"textbook mpmath {textbook:.2f} s, certified {certified:.3f} s: {ratio:.0f} times faster")
    print(f"all {DIGITS} digits of every state's value agree: {agree}")
    return 0 if agree and textbook / certified >= TARGET else 1


if __name__ == "__main__":
    sys.exit(main())
