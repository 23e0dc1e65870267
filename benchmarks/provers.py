"""What the provers settle, and how slowly at worst. Run from the root: python -m benchmarks.provers"""

import os
import sys
from collections import Counter

from rsverify.claims import prove
from rsverify.errors import LimitError
from tests.provers.textbook import CORPUS, HARDER, TWINS

ALLOWED_SECONDS, ALLOWED_REFUSAL_SECONDS = 10, 2
MONSTERS = ("9**9**9**9 > 0", "(" * 10_000 + "x" + ")" * 10_000 + " > 0")


def cpu_seconds():
    """With the children's, since that is where the provers run."""
    return sum(os.times()[:4])


def meets_target(title, statements, wanted, least_share):
    verdicts, times = Counter(), {}
    for name, text, given in statements:
        began = cpu_seconds()
        verdicts[prove(text, given=given).verdict.value] += 1
        times[name] = cpu_seconds() - began
    slowest, share = max(times, key=times.get), verdicts[wanted] / len(statements)
    wrong = len(statements) - verdicts[wanted] - verdicts["undecided"]
    print(
        f"{title:12}{verdicts[wanted]:4} of {len(statements):3} {wanted:8}({share:4.0%}), {wrong} wrong; "
        f"median {sorted(times.values())[len(times) // 2]:.2f} s, slowest {times[slowest]:.2f} s ({slowest})"
    )
    return not wrong and share >= least_share and times[slowest] < ALLOWED_SECONDS


def refusal_seconds(text):
    began = cpu_seconds()
    try:
        prove(text)
    except LimitError:
        return cpu_seconds() - began
    return float("inf")


def main():
    prove("1 < 2")
    met = [
        meets_target("corpus", CORPUS, "proved", 0.85),
        meets_target("false twins", TWINS, "refuted", 0.95),
        meets_target("harder", HARDER, "proved", 0),
    ]
    refusal = max(map(refusal_seconds, MONSTERS))
    print(f"monstrous input refused within {refusal:.2f} s")
    return 0 if all(met) and refusal < ALLOWED_REFUSAL_SECONDS else 1


if __name__ == "__main__":
    sys.exit(main())
