"""Each example runs from another folder and prints what its docstring promises."""

import re
import subprocess
import sys
from pathlib import Path

EXAMPLES = Path(__file__).parents[1] / "examples"


def output(name, folder):
    run = subprocess.run([sys.executable, EXAMPLES / name], cwd=folder, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    return run.stdout


def test_solve_across_beta(tmp_path):
    printed = output("solve_across_beta.py", tmp_path)
    assert re.search(r"-50 +0\.1 +0 ", printed)
    assert re.search(r" 1 +3\.4655744656376796029 +1 ", printed)


def test_compare_agents(tmp_path):
    regrets = [int(found) for found in re.findall(r"regret +(\d+)", output("compare_agents.py", tmp_path))]
    assert max(regrets[:4]) < regrets[4] / 2
    assert max(regrets[5:9]) < regrets[9] / 2


def test_lose_optimism(tmp_path):
    printed, repaired = map(int, re.findall(r"in (\d+) of 40", output("lose_optimism.py", tmp_path)))
    assert printed > 20
    assert repaired == 0


def test_check_my_lemma(tmp_path):
    assert re.findall(r"draft: (\w+)", output("check_my_lemma.py", tmp_path)) == ["refuted", "proved"]


def test_check_an_appendix(tmp_path):
    printed = output("check_an_appendix.py", tmp_path)
    assert re.findall(r"^lemma\w+: (\w+)", printed, re.M) == ["proved"] * 2 + ["refuted"] + ["proved"] * 2
    assert "It fails at line 3, by lemma_2" in printed
    assert re.findall(r"The proof uses (.*)\.", printed) == ["lemma_1, lemma_2", "lemma_3"]
