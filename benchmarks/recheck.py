"""Recheck every stored certificate of the ledger, against the time that `rsverify check` took at c860de3.

python benchmarks/recheck.py CHECKOUT, where CHECKOUT is a clone at that commit. Each runs as a command, so
starting Python counts. Both times are processor seconds, with those of child processes.
"""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
ALLOWED_SHARE = 0.1


def seconds(checkout, *arguments, exit_codes=(0,)):
    began = sum(os.times()[2:4])
    command = [sys.executable, "-m", "rsverify", *arguments]
    environment = {**os.environ, "PYTHONPATH": str(checkout)}
    run = subprocess.run(command, cwd=checkout, env=environment, stdout=subprocess.DEVNULL)
    assert run.returncode in exit_codes, run.returncode
    return sum(os.times()[2:4]) - began


def main(checkout):
    files = sorted(ROOT.glob("rsverify/papers/*/certificates/*.json"))
    rechecking = seconds(ROOT, "recheck", *files)
    # On a slow machine that release loses a proof to its time limit, and exits with 1.
    before = seconds(Path(checkout).resolve(), "check", exit_codes=(0, 1))
    size = sum(file.stat().st_size for file in files)
    print(f"{len(files)} certificates, {size / 1e6:.1f} MB: {rechecking:.1f} s; check then: {before:.0f} s")
    print(f"share: {rechecking / before:.3f}")
    return 0 if rechecking <= ALLOWED_SHARE * before else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
