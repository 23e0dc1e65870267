"""Time `rsverify check`, or the whole test suite, here and in another checkout.

python benchmarks/check.py CHECKOUT [--tests], where CHECKOUT is a clone at commit c860de3. Each runs as a
command, so starting Python counts. The ratio is of processor seconds, with those of child processes, since
other work on the machine disturbs them less than the clock.
"""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[1]
CHECK, TESTS = ("rsverify", "check"), ("pytest", "-q", "-n", "2")
ALLOWED_SHARE = {CHECK: 0.5, TESTS: 1.0}


class Timing(NamedTuple):
    processor: float
    clock: float
    exit_code: int


def timed(checkout, module, *arguments):
    """Run `python -m module arguments` on the package in `checkout`."""
    used, began = sum(os.times()[2:4]), time.monotonic()
    environment = {**os.environ, "PYTHONPATH": str(checkout)}
    command = [sys.executable, "-m", module, *arguments]
    run = subprocess.run(command, cwd=checkout, env=environment, stdout=subprocess.DEVNULL)
    return Timing(sum(os.times()[2:4]) - used, time.monotonic() - began, run.returncode)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--tests", action="store_true", help="time the test suite instead")
    options = parser.parse_args()
    if not (options.checkout / "rsverify").is_dir():
        parser.error(f"{options.checkout} is not a checkout of rsverify")
    command, timings = TESTS if options.tests else CHECK, []
    for name, checkout in ("there", options.checkout.resolve()), ("here", ROOT):
        # numba compiles the simulator once for each checkout, and only one of them may have done so.
        timed(checkout, *CHECK, "cascaded.lemma-b.2", "--effort", "quick")
        timings.append(timing := timed(checkout, *command))
        print(
            f"{name}: {timing.processor:.0f} s of processor time, {timing.clock:.0f} s on the clock", end=""
        )
        print(f", exit code {timing.exit_code}", flush=True)
    there, here = timings
    print(f"share: {here.processor / there.processor:.2f}")
    # On a slow machine c860de3 loses a proof to its time limit, and exits with 1.
    is_sound = here.exit_code == 0 and there.exit_code in (0, 1)
    return 0 if is_sound and here.processor <= ALLOWED_SHARE[command] * there.processor else 1


if __name__ == "__main__":
    sys.exit(main())
