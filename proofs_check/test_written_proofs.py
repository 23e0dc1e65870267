"""The written proofs can fail: a planted fault leaves a line open, and the stored certificate is rejected."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import rsverify
from rsverify.claims.acceptance import accepted
from rsverify.kernel.certificates import read_terms
from rsverify.papers import ledger
from rsverify.provers.certifying import proof_certificate
from rsverify.terms import Term

FAULTS = {
    "no bonus": (
        "agents/rules.py",
        "return constant * abs(expm1(beta * span))",
        "return 0 * abs(expm1(beta * span))",
        "The bonus is the printed one",
    ),
    "the rate T^(1/3)": (
        "papers/tradeoff/rsvi_proof.py",
        "ROOT = sqrt(H**3 * S**2 * A * T * iota**2)",
        "ROOT = sqrt(H**3 * S**2 * A * iota**2) * T ** Fraction(1, 3)",
        "The explicit bound is at most",
    ),
    "no union bound over steps and counts": (
        "agents/rules.py",
        "return log(multiplier * pairs * total_steps / delta)",
        "return log(multiplier * pairs / delta)",
        "By Weissman's inequality",
    ),
    "no union bound over the two events": (
        "papers/tradeoff/rsvi_proof.py",
        "@PROOF.line(mean(exceeds(regret, bound)) <= delta)",
        "@PROOF.line(mean(exceeds(regret, bound)) <= delta / 2)",
        "The two failure probabilities",
    ),
}
# The whole proof takes a minute and a half to write, so only the line that should fail is tried.
TRY_ONE_LINE = """
import sys
from rsverify.deduction import solving
from rsverify.deduction.pieces import StepError
from rsverify.papers.tradeoff.rsvi_proof import theorem
solving._SEARCH = solving._SEARCH[:1]
try:
    next(line for line in theorem.before if line.words.startswith(sys.argv[1])).cuts
    print("shown")
except StepError:
    print("open")
"""


def tried(folder, words, script=TRY_ONE_LINE):
    command = [sys.executable, "-c", script, words]
    environment = os.environ | {"PYTHONPATH": str(folder)}
    return subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, text=True, check=True
    ).stdout


@pytest.mark.parametrize("name", FAULTS)
def test_a_planted_fault_leaves_a_line_of_theorem_2_open(name, tmp_path):
    file, old, new, words = FAULTS[name]
    package = shutil.copytree(Path(rsverify.__file__).parent, tmp_path / "rsverify")
    assert tried(tmp_path, words) == "shown\n"
    source = (package / file).read_text(encoding="utf-8")
    assert source.count(old) == 1
    (package / file).write_text(source.replace(old, new), encoding="utf-8")
    assert tried(tmp_path, words) == "open\n"


ASK_THE_EVIDENCE = """
import json
from rsverify.claims.theorems import _example_flaw
from rsverify.kernel.certificates import read_terms
from rsverify.papers.tradeoff.rsvi_proof import theorem
from rsverify.papers.value_iteration import v_in_range
with open("rsverify/papers/tradeoff/certificates/runs.json") as file:
    print(theorem.statement in read_terms(json.load(file))[-1].args, not _example_flaw(v_in_range))
"""


def test_with_the_sign_of_the_bonus_flipped_a_line_is_false_and_the_certificate_is_of_no_use(tmp_path):
    rules = shutil.copytree(Path(rsverify.__file__).parent, tmp_path / "rsverify") / "agents" / "rules.py"
    assert tried(tmp_path, "", ASK_THE_EVIDENCE) == "True True\n"
    right = "estimate + bonus if beta > 0 else estimate - bonus"
    flipped = "estimate - bonus if beta > 0 else estimate + bonus"
    rules.write_text(rules.read_text(encoding="utf-8").replace(right, flipped), encoding="utf-8")
    assert tried(tmp_path, "", ASK_THE_EVIDENCE) == "False False\n"


def _turned(proposition):
    """With its last comparison denied."""
    op, args = proposition.op, proposition.args
    if op in ("le", "lt", "eq"):
        return Term("lt", args[1], args[0])
    place = len(args) - 1 if op == "and" else 1
    return Term(op, *args[:place], _turned(args[place]), *args[place + 1 :])


STORED = sorted({claim.certificate for claim in ledger() if claim.about.theorem and claim.certificate})


@pytest.mark.parametrize("path", STORED, ids=lambda path: f"{path.parents[1].name}/{path.stem}")
def test_a_stored_certificate_does_not_prove_its_last_theorem_turned_round(path):
    certificate = json.loads(path.read_bytes())
    false = _turned(read_terms(certificate)[-1])
    assert (
        accepted(certificate | {"terms": proof_certificate(false, [], 0)["terms"]}, false, "proved") is None
    )
