"""The lower bounds' proofs speak of the printed bounds, and of the same algorithms as the exact programme."""

from fractions import Fraction
from itertools import product

import pytest

from rsverify.arithmetic import Ball
from rsverify.bounds import find_bound
from rsverify.claims import About, check
from rsverify.claims.theorems import stated
from rsverify.deduction.examples import compiled, with_definition
from rsverify.mdp import build_mdp
from rsverify.papers import bandit_examples
from rsverify.papers.bandit_runs import PLAY, K, wrong_I, wrong_II
from rsverify.papers.cascaded import lower_bound_proof as cascaded
from rsverify.papers.tradeoff import lower_bound_proof as tradeoff, many_actions
from rsverify.planning import evaluate, least_loss

PAIR = (Fraction(5, 16), Fraction(1, 4)), (Fraction(5, 16), Fraction(3, 8))
NAMES = {
    "beta": "beta",
    "H": "horizon",
    "K": "episodes",
    "u": "probability",
    "xi": "separation",
    "gap": "gap",
}


def defined(example, setting):
    for line in setting.lines:
        example = with_definition(example, *line.defines) if line.defines else example
    return example


def test_the_best_algorithm_of_the_model_is_that_of_the_exact_programme():
    def wrong_pulls(arms):
        example = bandit_examples.play(*PAIR, lambda past: arms[1 + past[0][1]] if past else arms[0], 2)
        return compiled((wrong_I + wrong_II).term)(defined(example, PLAY))

    assert min(map(wrong_pulls, product((0, 1), repeat=3))) == float(least_loss(*PAIR, 2).exact) == 15 / 8


@pytest.mark.parametrize(
    ("id", "line", "constant"),
    [
        ("cascaded.lemma-c.4", cascaded.lemma_c4, "1"),
        ("cascaded.lemma-c.3", cascaded.lemma_c3, "1"),
        ("cascaded.theorem-6.4.a", cascaded.lemma_c1, "large"),
        ("cascaded.theorem-6.4.b", cascaded.theorem, "small"),
        ("tradeoff.theorem-13.repaired", tradeoff.theorem, "1"),
        ("tradeoff.theorem-13", many_actions.theorem, "1"),
    ],
)
def test_what_is_proved_is_the_bound_of_the_catalogue(id, line, constant):
    conclusion = line.term
    while conclusion.op != "le":
        conclusion = conclusion.args[-1]
    for example in line.setting.examples():
        sizes = {long: Ball(Fraction(example[short])) for short, long in NAMES.items() if short in example}
        # The examples have low = 1e-4 and high = 1.
        factor = {"1": 1, "large": 1e-4 * 3.059023205e-7 / 64, "small": 1e-4 * 4.539992976e-5 / 84}[constant]
        proved = compiled(conclusion.args[0])(defined(example, line.setting))
        assert proved == pytest.approx(factor * float(find_bound(id).at(**sizes)), rel=1e-8, abs=0)


def test_lemma_c4_is_not_proved_if_every_round_must_be_wrong():
    line = cascaded.PAIR.extended().have("No algorithm learns.", wrong_I + wrong_II >= K)
    result = check(stated("test.no-learning", About(title="No learning"), line))
    assert result.verdict == "undecided"
    assert "fails on one of its" in result.evidence.summary


@pytest.mark.parametrize("beta", [1, -3])
def test_a_wrong_first_action_among_many_loses_the_whole_horizon(beta):
    actions, paying = range(4), 2
    rows = [(0, a, 1 if a == paying else 2, 1, int(a == paying)) for a in actions]
    mdp = build_mdp(rows + [(s, a, s, 1, int(s == 1)) for s in (1, 2) for a in actions], horizon=5)
    regrets = [float(evaluate(mdp, [[a] * 3] * 5, beta).regret) for a in actions]
    assert regrets == pytest.approx([5, 5, 0, 5])
