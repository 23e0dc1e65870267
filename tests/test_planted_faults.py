"""A fault in a backup, a gap or a bonus makes `pytest proofs_check` fail."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
FAULTS = {
    "backup drops the reward": (
        "planning/bellman.py",
        "next_values[state] + reward",
        "next_values[state]",
        "tradeoff.bellman",
    ),
    "backup ignores the sign": (
        "planning/bellman.py",
        "log(weight) / beta",
        "log(weight) / abs(beta)",
        "tradeoff.bellman",
    ),
    "gap drops the cascade": (
        "planning/formulas.py",
        "(reward_so_far + q_value)",
        "q_value",
        "cascaded.lemma-b.1",
    ),
    "gap has one step too few": (
        "planning/formulas.py",
        "-beta * horizon",
        "-beta * (horizon - 1)",
        "cascaded.lemma-d.1",
    ),
    "agent ignores the future": (
        "agents/reference.py",
        "values = [self._value(step + 1, state) for",
        "values = [self._caps[step + 1] for",
        "tradeoff.theorem-2",
    ),
    "bonus has H for S": (
        "agents/variants.py",
        "return states if self.replans else horizon",
        "return horizon if self.replans else states",
        "tradeoff.theorem-2",
    ),
}


@pytest.mark.parametrize(("module", "right", "wrong", "claim"), FAULTS.values(), ids=FAULTS)
def test_the_fault_changes_a_verdict(tmp_path, module, right, wrong, claim):
    for folder in ("rsverify", "proofs_check"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    planted = tmp_path / "rsverify" / module
    assert planted.read_text().count(right) == 1
    planted.write_text(planted.read_text().replace(right, wrong))
    test = f"proofs_check/test_verdicts.py::test_verdict[{claim}]"
    run = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "-n0", test], cwd=tmp_path, capture_output=True, text=True
    )
    # A written proof has no search to refute it: its hypotheses fail on the faulty code's tables.
    verdict = "undecided" if claim.startswith("tradeoff") else "refuted"
    assert f"AssertionError: {claim}: {verdict}" in run.stdout, run.stdout
