"""The arrays that the claims about RSVI2 and RSQ2 read, against scalar computations and the kernel's sums."""

import math
from fractions import Fraction

import numpy as np
import pytest

from rsverify import simulation
from rsverify.claims import check
from rsverify.papers.bounded_runs import Case
from rsverify.papers.cascaded import layer_count_steps
from rsverify.papers.learner_terms import LearnerTerms
from rsverify.papers.runs import CHANGING_STARTS
from rsverify.planning import evaluate, solve

EPISODE, HORIZON = 2500, 3


@pytest.fixture(scope="module", params=[Fraction(1, 2), Fraction(-1, 2)])
def terms(request):
    mdp, starts = CHANGING_STARTS.mdp, CHANGING_STARTS.starts
    run = simulation.run(mdp, "rsq2-repaired", beta=request.param, episodes=3000, starts=starts, record=True)
    return LearnerTerms(CHANGING_STARTS, run)


@pytest.mark.parametrize("beta", [Fraction(1, 100), -2, 2])
@pytest.mark.parametrize(("states", "actions", "horizon"), [(2, 2, 2), (4, 4, 8)])
def test_the_hidden_choice_fits_the_sources_model_and_its_best_action_pays_least(
    states, actions, horizon, beta
):
    mdp = Case.of(
        beta=beta, lead="1/40", length=1, states=states, actions=actions, horizon=horizon
    ).instance.mdp
    best = solve(mdp, beta).policy[0][0]
    rewards = [mdp.outcomes(0, 0, action)[0].reward for action in range(actions)]
    assert mdp.fits_papers
    assert best == actions - 1
    assert rewards[best] < min(rewards[:best])


def test_gaps_add_up_to_the_kernels_sums(terms):
    sums = terms.gaps(terms.best_worths, terms.worths).sum(axis=1)
    assert sums.max() > 0
    assert sums == pytest.approx(terms.recording.cascaded_gap_sums, abs=1e-12)


def test_policy_gaps_follow_their_definition(terms):
    episode = np.flatnonzero(terms.recording.regrets > 0)[-1]
    states, rewards, beta = terms.recording.states[episode], terms.recording.rewards[episode], terms.beta
    best = solve(CHANGING_STARTS.mdp, terms.run.beta).values
    played = evaluate(CHANGING_STARTS.mdp, terms.recording.policies[episode].tolist(), terms.run.beta).values
    psi = math.exp(HORIZON * max(-beta, 0)) / beta
    for step, state in enumerate(states[:-1]):
        high, low = (math.exp(beta * (rewards[:step].sum() + float(v[step][state]))) for v in (best, played))
        assert terms.policy_gaps[episode, step] == pytest.approx(psi * (high - low), abs=1e-12)


def test_the_bound_on_the_weighted_noise_can_fail(monkeypatch):
    original = LearnerTerms.exponential_noises.func
    monkeypatch.setattr(LearnerTerms, "exponential_noises", property(lambda terms: 30 * original(terms)))
    assert check(layer_count_steps.weighted_noise_is_small, effort="quick").verdict == "refuted"
