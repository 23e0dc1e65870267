"""The examples of the proofs about values agree with brute force, and catch false variants."""

import operator
from fractions import Fraction

import pytest

from rsverify.arithmetic import Ball
from rsverify.claims import About, check
from rsverify.claims.theorems import stated
from rsverify.deduction.examples import compiled
from rsverify.mdp.instances import random_mdp
from rsverify.papers import entropic, solved_examples, trajectories
from rsverify.papers.backups import F, G, beta
from rsverify.papers.cascaded import gap_proofs
from rsverify.papers.tradeoff import value_proofs
from rsverify.papers.value_iteration import RISK
from rsverify.planning import enumerated_value
from rsverify.terms.notation import exp, log, symbols, unknown


def flaw_of(theorem, false_conclusion):
    variant = theorem.setting.extended().have("A false variant.", false_conclusion)
    result = check(stated("variant", About(), variant))
    assert result.verdict == "undecided"
    return str(result)


@pytest.mark.parametrize("rate", [Fraction(2), Fraction(-3)])
def test_the_numbered_trajectories_have_the_enumerated_value(rate):
    mdp, policy = random_mdp(states=3, horizon=3, seed=5, successors=2), [[0, 1, 1], [1, 0, 1], [1, 1, 0]]
    example = solved_examples.following(solved_examples.solved(mdp, rate, policy=policy), "policy", 1, 2, 1)
    moment = trajectories.mean(exp(beta * trajectories.earned)).at(**trajectories.END)
    expected = enumerated_value(mdp, policy, Ball(rate), state=1, action=0)
    assert compiled((log(moment) / beta).term)(example) == pytest.approx(float(expected))


FALSE_VARIANTS = {
    "any first action gives V": (
        value_proofs.bellman,
        trajectories.value == unknown("V_pi", trajectories.h0, trajectories.s0),
    ),
    "any later actions give Q*": (
        value_proofs.optimality,
        trajectories.value == unknown("Q_star", trajectories.h0, trajectories.s0, trajectories.first_action),
    ),
    "the value falls with beta": (entropic.spectrum, G <= F),
    "every gap is the largest possible": (gap_proofs.minimal_in_range, symbols("least")[0] == RISK),
    "the minimal gap does not move": (gap_proofs.minimal_gap_limit, operator.eq(*symbols("least least0"))),
}


@pytest.mark.parametrize(("theorem", "conclusion"), FALSE_VARIANTS.values(), ids=FALSE_VARIANTS)
def test_a_false_variant_fails_on_an_example(theorem, conclusion):
    assert '"A false variant." fails on one of its' in " ".join(flaw_of(theorem, conclusion).split())
