"""A fault in the kernel's source fails the replay."""

import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
# One compilation serves both faults, since each lies on one agent's path alone.
FAULTS = {
    "rsq2-repaired": (
        "(visits - 1) / (model.horizon + visits)",
        "(visits - 1) / (model.horizon + visits + 1e-6)",
    ),
    "rsvi2": ("(later_changed or _uses_variance(formulas))", "_uses_variance(formulas)"),
}
REPLAY = """
import sys
from rsverify.simulation import run
from tests.simulation.replaying import assert_learns_as_the_reference
from tests.simulation.specimens import WIDE

for agent in sys.argv[1:]:
    result = run(WIDE, agent, beta="1/2", episodes=40, bonus_constant="1/1000", seed=3, record=True)
    try:
        assert_learns_as_the_reference(WIDE, result)
    except AssertionError:
        print(agent)
"""


def test_a_slightly_wrong_average_and_a_skipped_replan_are_caught(tmp_path):
    for folder in ("rsverify", "tests/simulation"):
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("__pycache__"))
    (tmp_path / "tests" / "__init__.py").touch()
    kernel = tmp_path / "rsverify" / "simulation" / "kernel.py"
    for right, wrong in FAULTS.values():
        assert kernel.read_text().count(right) == 1
        kernel.write_text(kernel.read_text().replace(right, wrong))
    caught = subprocess.check_output([sys.executable, "-c", REPLAY, *FAULTS], cwd=tmp_path, text=True)
    assert caught.split() == list(FAULTS)
