"""What the readings and scopes about the slides' lower bound say beyond their stored counterexamples."""

import math
from dataclasses import replace
from fractions import Fraction

import pytest

from rsverify.arithmetic import Ball, exp, log, precision, sqrt
from rsverify.claims import check
from rsverify.mdp import instances
from rsverify.papers.bandits import separation_of_slides, swapped_pair
from rsverify.papers.tradeoff import lower_bound, lower_bound_steps
from rsverify.papers.tradeoff.likelier_arm import most_wrong_pulls
from rsverify.planning import all_policies, return_distribution, solve


@pytest.mark.parametrize(
    "claim", [lower_bound_steps.regret_is_difference_of_totals, lower_bound_steps.moment_factorises]
)
@pytest.mark.parametrize("given", ["K_0", "nothing"])
def test_the_witness_serves_with_and_without_conditioning(claim, given):
    about = replace(claim.about, counterexample={**claim.about.counterexample, "given": given})
    result = check(replace(claim, about=about), effort="quick")
    assert result.verdict == "refuted"
    assert result.evidence.summary.startswith("The stored counterexample")


@pytest.mark.parametrize(("worse", "better"), [("1/4", "3/4"), ("1/10", "1/2"), ("1/2", "19/20")])
def test_following_the_likelihood_ratio_keeps_wrong_pulls_bounded(worse, better):
    worse, better = Fraction(worse), Fraction(better)
    # The ratio is that of the wrong order to the true one, and a tie goes to the wrong arm.
    ratios, wrong_pulls = {Fraction(1): 1.0}, 0.0
    for _ in range(25):
        wrong_pulls += sum(mass for ratio, mass in ratios.items() if ratio >= 1)
        later = {}
        for ratio, mass in ratios.items():
            true, other = (worse, better) if ratio >= 1 else (better, worse)
            for p, q in ((true, other), (1 - true, 1 - other)):
                later[ratio * q / p] = later.get(ratio * q / p, 0) + mass * float(p)
        ratios = later
    bound = float(most_wrong_pulls(Ball(worse), Ball(better - worse)))
    assert bound / 4 < wrong_pulls < bound


def test_the_printed_bound_exceeds_the_worst_regret_on_a_small_bandit():
    base = exp(Ball(-2))
    separation = separation_of_slides(base, Ball(100))
    worst = 100 * swapped_pair(Ball(1), 2, base, separation).first.advantage
    assert separation < base
    assert worst < (exp(Ball(1)) - 1) * sqrt(200 * log(Ball(200)))


@pytest.mark.parametrize("horizon", [4, 100])
@pytest.mark.parametrize("log_episodes", [1000, 10**6])
def test_on_its_own_bandit_the_bound_is_too_high_by_root_h_log_k(horizon, log_episodes):
    with precision(256):
        sides = lower_bound.bound_holds_on_its_bandit(beta=1, horizon=horizon, log_episodes=log_episodes)
        assert 1 / 8 < float(sides.left / sides.right) / (horizon**0.5 * log_episodes) < 1 / 3


def test_the_regret_on_its_own_bandit_is_the_gap_times_the_wrong_pulls():
    base = exp(Ball(-2))
    separation = separation_of_slides(base, exp(Ball(6)))
    gap = swapped_pair(Ball(1), 2, base, separation).first.advantage
    regret = lower_bound.bound_holds_on_its_bandit(beta=1, horizon=2, log_episodes=6).right
    assert float(regret) == pytest.approx(float(gap * most_wrong_pulls(base, separation)))


@pytest.mark.parametrize("beta", [Fraction(3, 2), Fraction(-3, 2)])
def test_a_policy_loses_at_most_the_range_times_its_shortfall_as_an_arm(beta):
    """Steps 2 and 3 of the argument against Theorem 13, from the exact law of each policy's return."""
    mdp = instances.random_mdp(states=2, actions=2, horizon=2, seed=3)
    laws = [return_distribution(mdp, policy) for policy in all_policies(mdp)]
    means = [
        sum(p * math.expm1(beta * total) / math.expm1(2 * beta) for total, p in law.items()) for law in laws
    ]
    values = [math.log1p(mean * math.expm1(2 * beta)) / beta for mean in means]
    assert len(laws) == 2 ** (2 * 2)
    assert max(values) == pytest.approx(float(solve(mdp, beta).value))
    for mean, value in zip(means, values, strict=True):
        assert max(values) - value <= math.expm1(2 * abs(beta)) / abs(beta) * (max(means) - mean)
