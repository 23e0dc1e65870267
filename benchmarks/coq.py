"""How many exported files Coq accepts, and how slowly at worst. Run from the root: python -m benchmarks.coq

Starting Coq and checking the library take most of a file's time. So a group's files are checked in one run,
as modules after one copy of the library, and then the slowest are checked and timed as they are written. With
--alone, every file is. Times are coqc's processor seconds.
"""

import json
import os
import re
import sys
import tempfile
from bisect import bisect
from collections import Counter
from pathlib import Path

from rsverify import RsverifyError, prove, to_coq
from tests.coq.checking import coqc, together
from tests.provers.textbook import CORPUS, TWINS

ROOT = Path(__file__).parents[1]
ALLOWED_SECONDS, TIMED_ALONE = 60, 3
_SENTENCE = re.compile(r"Chars (\d+) - .*\(([\d.]+)u,([\d.]+)s\)")


def ledger():
    """The stored proofs whose statements have no sum, product or unknown function."""
    for file in sorted(ROOT.glob("rsverify/papers/*/certificates/*.json")):
        certificate = json.loads(file.read_text())
        is_scalar = not any(row[0] in ("sum", "prod", "call") for row in certificate["terms"])
        if is_scalar and certificate["verdict"] == "proved":
            yield file.stem, certificate


def decided(statements, verdict):
    for name, text, given in statements:
        if (result := prove(text, given=given)).verdict == verdict:
            yield name, result.certificate


def as_modules(texts, folder):
    """The seconds of each file that Coq accepts. A run stops at an error, so the next starts after it."""
    accepted, names = {}, list(texts)
    while names:
        joined = together([texts[name] for name in names])
        run = coqc(joined, folder, "-time")
        starts = [found.start() for found in re.finditer(rb"(?m)^Module File", joined.encode())]
        seconds = Counter()
        for place, user, system in _SENTENCE.findall(run.stdout):
            seconds[bisect(starts, int(place)) - 1] += float(user) + float(system)
        reached = max(seconds, default=-1) if run.returncode else len(names)
        assert reached >= 0, run.stderr
        accepted |= {name: seconds[k] for k, name in enumerate(names[:reached])}
        if run.returncode:
            print(f"  {names[reached]}: rejected: {run.stderr[-300:]}", flush=True)
        names = names[reached + 1 :]
    return accepted


def alone(name, text, folder):
    """The seconds, or None if Coq does not accept the file in the time allowed."""
    began = sum(os.times()[2:4])
    run = coqc(text, folder)
    seconds = sum(os.times()[2:4]) - began
    if run.returncode or seconds > ALLOWED_SECONDS:
        print(f"  {name}: {f'rejected: {run.stderr[-300:]}' if run.returncode else 'too slow'}", flush=True)
        return None
    return seconds


def meets_target(title, certificates, least_share, folder):
    texts, count = {}, 0
    for name, certificate in certificates:
        count += 1
        try:
            texts[name] = to_coq(certificate)
        except RsverifyError as error:
            print(f"  {name}: refused: {error}", flush=True)
    if "--alone" in sys.argv:
        accepted = timed = list(texts)
    else:
        seconds = as_modules(texts, folder)
        accepted = sorted(seconds, key=seconds.get, reverse=True)
        timed = accepted[: max(TIMED_ALONE, sum(own > ALLOWED_SECONDS / 2 for own in seconds.values()))]
    times = {name: found for name in timed if (found := alone(name, texts[name], folder)) is not None}
    passed, slowest = len(accepted) - len(timed) + len(times), max(times, key=times.get, default=None)
    print(
        f"{title:8}{passed:4} of {count:3} accepted; slowest {times.get(slowest, 0):.1f} s ({slowest})",
        flush=True,
    )
    return passed >= least_share * count > 0


def main(folder):
    met = [
        meets_target("corpus", decided(CORPUS, "proved"), 0.95, folder),
        meets_target("twins", decided(TWINS, "refuted"), 0.95, folder),
        meets_target("ledger", ledger(), 0.9, folder),
    ]
    return 0 if all(met) else 1


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        sys.exit(main(temporary))
