"""Recheck every stored certificate of the ledger, against the time that `rsverify check` took at c860de3.

python benchmarks/recheck.py CHECKOUT, where CHECKOUT is a clone at that commit. Each runs as a command, so
starting Python counts. Both times are processor seconds, with those of child processes.
"""

import sys
from pathlib import Path

from check import CHECK, ROOT, timed

ALLOWED_SHARE = 0.1


def main(checkout):
    files = sorted(ROOT.glob("rsverify/papers/*/certificates/*.json"))
    rechecking, _, exit_code = timed(ROOT, "rsverify", "recheck", *files)
    assert exit_code == 0, exit_code
    before, _, exit_code = timed(Path(checkout).resolve(), *CHECK)
    # On a slow machine that release loses a proof to its time limit, and exits with 1.
    assert exit_code in (0, 1), exit_code
    size = sum(file.stat().st_size for file in files)
    print(f"{len(files)} certificates, {size / 1e6:.1f} MB: {rechecking:.1f} s; check then: {before:.0f} s")
    print(f"share: {rechecking / before:.3f}")
    return 0 if rechecking <= ALLOWED_SHARE * before else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
