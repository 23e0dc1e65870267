"""How many lemmas on sums and distributions are proved, and how many of their false twins are refuted.

Run from the root: python -m benchmarks.sums_and_laws [FILE...], with files in the format of
tests/provers/sums_and_laws.txt, which is the default.
"""

import sys
from collections import Counter
from pathlib import Path

from benchmarks.provers import cpu_seconds
from rsverify.claims import prove
from rsverify.errors import InputError, UndefinedError
from tests.provers.textbook import lemmas

TARGETS = {"proved": 0.8, "refuted": 0.9}


def verdict(lemma):
    try:
        return prove(lemma.text, given=lemma.given, let=lemma.let).verdict.value
    except (InputError, UndefinedError):
        return "refused"


def meets_targets(file):
    pairs, right, wrong = lemmas(file), Counter(), 0
    for pair in pairs:
        cells = []
        for lemma, wanted in zip(pair, TARGETS, strict=True):
            began, found = cpu_seconds(), verdict(lemma)
            right[wanted] += found == wanted
            wrong += found != wanted and found in TARGETS
            cells.append(f"{found:>10} {cpu_seconds() - began:5.1f} s")
        print(f"{pair[0].name:45}{cells[0]}   twin:{cells[1]}", flush=True)
    counts = ", ".join(f"{right[wanted]} of {len(pairs)} {wanted}" for wanted in TARGETS)
    print(f"{Path(file).name}: {counts}, {wrong} wrong")
    return not wrong and all(right[wanted] >= share * len(pairs) for wanted, share in TARGETS.items())


if __name__ == "__main__":
    met = [meets_targets(file) for file in [Path(x).resolve() for x in sys.argv[1:]] or ["sums_and_laws.txt"]]
    sys.exit(0 if all(met) else 1)
