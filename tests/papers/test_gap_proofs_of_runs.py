"""The written proofs of Theorem 6.1 and Lemma 6.5 speak of the quantities that the paper does."""

from fractions import Fraction

import pytest

from rsverify.bounds import find_bound
from rsverify.deduction.examples import compiled, with_definition
from rsverify.papers.cascaded import gap_sum_proof, rsvi2_proof
from rsverify.papers.runs import lottery
from rsverify.planning import evaluate


def examples_of(line):
    for example in line.setting.examples():
        for earlier in line.before:
            example = with_definition(example, *earlier.defines) if earlier.defines else example
        yield example


def test_the_bound_that_is_proved_is_a_multiple_of_the_printed_one():
    names = {"horizon": "H", "states": "S", "actions": "A", "episodes": "K", "gap": "Delta_min"}
    for run in examples_of(rsvi2_proof.theorem):
        sizes = {name: Fraction(run[x]) for name, x in (names | {"beta": "beta", "delta": "delta"}).items()}
        printed = float(find_bound("cascaded.theorem-6.1").at(**sizes))
        assert run["bound"] == pytest.approx(77 * run["c"] ** 2 * printed)


def test_a_delta_min_above_every_gap_breaks_a_hypothesis():
    [least] = [line for line in rsvi2_proof.theorem.hypotheses if "no cascaded gap lies" in line.words]
    for run in examples_of(rsvi2_proof.theorem):
        assert compiled(least.term)(run)
        assert not compiled(least.term)({**run, "Delta_min": 3 * run["Delta_min"]})


def test_the_regret_and_the_gaps_are_the_solvers():
    mdp = lottery(2, ("1/3", "1"), ("1/4", "1"))
    for run in examples_of(gap_sum_proof.expected):
        beta, outcomes = Fraction(run["beta"]), range(1, run["N"] + 1)
        values = {
            w: [
                evaluate(mdp, [[int(run["policy"](k, h, s, w)) - 1 for s in (1, 2)] for h in (1, 2)], beta)
                for k in range(1, run["K"] + 1)
            ]
            for w in outcomes
        }
        assert all(
            run["regret"](w) == pytest.approx(sum(float(x.regret) for x in values[w])) for w in outcomes
        )
        # By Lemma B.1 the gaps have the mean of the exponential regret.
        exponential = sum(run["chance"](w) * float(x.exponential_regret) for w in outcomes for x in values[w])
        assert exponential > 0
        mean_gaps = sum(run["chance"](w) * run["gaps"](w) for w in outcomes)
        assert mean_gaps == pytest.approx(run["psi"] * exponential)
