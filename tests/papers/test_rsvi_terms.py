"""The arrays that the claims about RSVI read, against scalar computations that share no code with them."""

import math
from fractions import Fraction

import pytest

from rsverify import simulation
from rsverify.agents import rules
from rsverify.claims import check
from rsverify.claims.relations import Vacuous
from rsverify.papers.rsvi_terms import Terms
from rsverify.papers.runs import ADVERSARIAL, CHANGING_STARTS, NEAR_TIE, optimism, play
from rsverify.papers.tradeoff import estimation_steps
from rsverify.planning import evaluate

EPISODE = 1500


@pytest.fixture(scope="module", params=[Fraction(1, 2), Fraction(-1, 2)])
def terms(request):
    mdp, starts = CHANGING_STARTS.mdp, CHANGING_STARTS.starts
    run = simulation.run(mdp, "rsvi", beta=request.param, episodes=2000, starts=starts, record=True)
    return Terms(CHANGING_STARTS, run)


def test_instances_fit_the_sources_model():
    assert all(instance.mdp.fits_papers for instance in ADVERSARIAL)


def test_excess_and_noise_match_the_certified_evaluation(terms):
    mdp, recording = CHANGING_STARTS.mdp, terms.recording
    played = evaluate(mdp, recording.policies[EPISODE].tolist(), terms.run.beta).values
    states, actions = recording.states[EPISODE], recording.actions[EPISODE]

    def excess(step, state):
        return max(recording.q_values[EPISODE, step, state]) - float(played[step][state])

    for step in range(mdp.horizon - 1):
        mean = sum(p * excess(step + 1, to) for p, to, _ in mdp.outcomes(step, states[step], actions[step]))
        assert terms.excesses[EPISODE, step] == pytest.approx(excess(step, states[step]))
        assert terms.noises[EPISODE, step] == pytest.approx(mean - excess(step + 1, states[step + 1]))


def test_counts_rebuild_the_estimate_that_the_episode_began_with(terms):
    recording, beta = terms.recording, terms.beta
    history = zip(recording.states[:EPISODE], recording.actions[:EPISODE], strict=True)
    reached = [states[2] for states, actions in history if (states[1], actions[1]) == (0, 0)]
    mean = sum(math.exp(beta * max(recording.q_values[EPISODE, 2, to])) for to in reached) / len(reached)
    width = math.sqrt(2 * math.log(2 * 2 * 2 * 3 * 2000 * 10) / len(reached))
    estimate = math.log(mean + math.expm1(3 * beta) * width / math.sqrt(2)) / beta
    assert terms.is_off_clip[EPISODE, 1, 0, 0]
    assert terms.visits[EPISODE, 1, 0, 0] == len(reached)
    assert terms.widths[EPISODE, 1, 0, 0] == pytest.approx(width)
    assert recording.q_values[EPISODE, 1, 0, 0] == pytest.approx(estimate)


def test_a_run_at_the_clip_counts_for_nothing():
    assert isinstance(optimism(play(NEAR_TIE, "rsvi", beta=1, episodes=5)), Vacuous)
    assert not isinstance(optimism(play(NEAR_TIE, "rsvi", beta=1, episodes=2000)), Vacuous)


@pytest.mark.parametrize(
    ("claim", "factor"),
    [
        (estimation_steps.bonus_covers_error, Fraction(99, 100)),
    ],
)
def test_a_faulty_bonus_is_refuted(monkeypatch, claim, factor):
    bonus = rules.bonus
    monkeypatch.setattr(rules, "bonus", lambda *arguments, **options: bonus(*arguments, **options) * factor)
    assert check(claim, effort="quick").verdict == "refuted"
