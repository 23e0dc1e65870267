"""Theorem 2, on runs long enough for its bound to say something."""

from fractions import Fraction
from functools import cache, partial

from rsverify.arithmetic import Number, rational
from rsverify.bounds import find_bound
from rsverify.claims import (
    About,
    Relation,
    afford,
    all_of,
    at_most,
    by_effort,
    claim,
    measured,
    order_at_most,
    samples,
    vacuous,
    with_probability,
)
from rsverify.mdp import build_mdp
from rsverify.papers.runs import DELTA, Instance, play

_ACTIONS = (("1/10", 0, 0), ("3/4", "17/20", "19/20"), ("4/5", "9/10", 1))
"""For each action: the chance of state 1, and the reward in states 0 and 1."""


@cache
def _ruinous_and_close(horizon: int) -> Instance:
    """One action is ruinous, so a bad learner would break the bound; the others are hard to tell apart."""
    rows = [
        (state, action, target, probability, reward)
        for action, (chance, *rewards) in enumerate(_ACTIONS)
        for state, reward in enumerate(rewards)
        for target, probability in enumerate((1 - Fraction(chance), chance))
    ]
    return Instance(f"a ruinous action and a near tie, H = {horizon}", build_mdp(rows, horizon=horizon))


@claim(
    "tradeoff.theorem-2",
    About(
        title="Theorem 2",
        place="Slide 'Regret upper bounds for RSVI'",
        latex=r"\mathrm{Regret}(K) \lesssim \lambda(|\beta| H^2) \sqrt{H^3 S^2 A T \log^2(2SAT/\delta)}",
        reading="T is KH, c_gamma is 1/sqrt(2), and the hidden constant is held to 1. A run counts only "
        "if the worst policy would break that bound, which takes over 100,000 episodes even at H = 2 and "
        "a small beta. So the runs test H <= 3 and |beta| H^2 <= 1/2, and say nothing of the exponential "
        "factor; for that the evidence is the steps of the proof. Longer runs are made as the effort "
        "rises.",
        uses=(
            "tradeoff.lemma-10",
            "tradeoff.fact-5",
            *(
                f"tradeoff.theorem-2.{step}"
                for step in ("unrolling", "weights", "noise", "bonus-sum", "closing", "assembly")
            ),
        ),
    ),
    horizon=samples(1, 2, 3),
    episodes=samples(50_000, 200_000, 600_000, 2_000_000),
    beta=samples(*map(Fraction, ("1/100", "-1/100", "1/2", "-1/2"))),
)
def theorem_2(horizon: Number, episodes: Number, beta: Number, *, constant: Number = 1) -> Relation:
    """With probability 1 - delta, RSVI's regret is of order lambda(|beta| H^2) iota sqrt(H^3 S^2 A T)."""
    afford(horizon * episodes <= by_effort(400_000, 600_000, 6_000_000))
    run = partial(play, _ruinous_and_close(int(horizon)), "rsvi", beta=rational(beta), episodes=int(episodes))
    sizes = {"horizon": horizon, "states": 2, "actions": len(_ACTIONS), "delta": DELTA}
    bound = find_bound("tradeoff.theorem-2").at(beta=beta, episodes=episodes, **sizes)
    if run(stop_after=1).worst_regret * int(episodes) <= float(constant * bound):
        return vacuous("even the worst policy meets the bound")

    def event(seed: int) -> Relation:
        # With one step no transition matters, so every seed gives the same run.
        regret = measured(run(seed=seed if horizon > 1 else 0).regret)
        return all_of(at_most(regret, constant * bound), order_at_most(regret, bound))

    return with_probability(event, at_least=1 - DELTA, runs=12)
