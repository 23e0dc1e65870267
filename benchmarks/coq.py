"""How many exported files Coq accepts, and how slowly at worst.

Run from the root: python -m benchmarks.coq [FOLDER]. Times are coqc's processor seconds. The files are kept
in FOLDER, if one is given, and one that was accepted there is not checked again while its text is the same.
"""

import json
import os
import re
import sys
import tempfile
from pathlib import Path
from statistics import median

from rsverify import RsverifyError, prove, to_coq
from tests.coq.checking import run_coqc
from tests.provers.textbook import CORPUS, TWINS

ROOT = Path(__file__).parents[1]
ALLOWED_SECONDS = 60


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


def checked(certificate, file):
    """The seconds that Coq took, and what went wrong, if anything did."""
    try:
        text = to_coq(certificate)
    except RsverifyError as error:
        return 0, f"refused: {error}"
    record = file.with_suffix(".seconds")
    if record.exists() and file.read_text(encoding="utf-8").split() == text.split():
        return float(record.read_text()), ""
    record.unlink(missing_ok=True)
    file.write_text(text, encoding="utf-8")
    began = sum(os.times()[2:4])
    run = run_coqc(file)
    seconds = sum(os.times()[2:4]) - began
    if run.returncode:
        return seconds, f"rejected: {run.stderr[:300]}"
    if seconds > ALLOWED_SECONDS:
        return seconds, "too slow"
    record.write_text(f"{seconds:.2f}")
    return seconds, ""


def meets_target(title, certificates, least_share, folder):
    times, count = {}, 0
    for name, certificate in certificates:
        seconds, fault = checked(certificate, folder / f"{title}_{re.sub('[^A-Za-z0-9]', '_', name)}.v")
        print(f"  {name}: {fault or f'{seconds:.1f} s'}", file=sys.stderr)
        count += 1
        if not fault:
            times[name] = seconds
    slowest = max(times, key=times.get, default=None)
    speed = (
        f"; median {median(times.values()):.1f} s, slowest {times[slowest]:.1f} s ({slowest})"
        if times
        else ""
    )
    print(f"{title:8}{len(times):4} of {count:3} accepted{speed}", flush=True)
    return len(times) >= least_share * count > 0


def main(folder):
    folder.mkdir(exist_ok=True)
    met = [
        meets_target("corpus", decided(CORPUS, "proved"), 0.95, folder),
        meets_target("ledger", ledger(), 0.9, folder),
        meets_target("twins", decided(TWINS, "refuted"), 0.95, folder),
    ]
    return 0 if all(met) else 1


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        sys.exit(main(Path(sys.argv[1] if sys.argv[1:] else temporary)))
