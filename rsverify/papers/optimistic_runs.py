"""Optimism of a named agent: tested along runs, or denied by the clip trap."""

import math
from fractions import Fraction

from rsverify import adversary
from rsverify.arithmetic import Exact, Number, rational
from rsverify.claims import (
    Relation,
    afford,
    all_of,
    at_most,
    by_effort,
    measured,
    samples,
    vacuous,
    with_probability,
)
from rsverify.papers.bounded_runs import Case
from rsverify.papers.runs import ADVERSARIAL, CLIP_TRAP, DELTA, RARE_TRAP, Instance, optimism, play
from rsverify.papers.traps import clip_trap

ATTACKED = "whatever the attack finds"
"""In place of an instance, at deep effort."""
HARD_RUNS = {
    "instance": samples(*ADVERSARIAL, CLIP_TRAP, ATTACKED),
    "beta": samples(*map(Fraction, ("1/2", "-1/2", "2", "-2"))),
}
"""The domains of a claim about an agent's estimates."""
REPAIR_IS_OPTIMISTIC = (
    "The clip trap costs too little for any run that can be played to show it in the regret. So the claim "
    "also asks for what the repair is meant to restore: optimism on that trap."
)


def stays_optimistic(
    agent: str,
    instance: Instance | str,
    beta: Number,
    *,
    failure: Exact = DELTA,
) -> Relation:
    """Q >= Q* and V >= V* at every entry and episode at once, except with probability `failure`."""
    if isinstance(instance, str):
        # The attack chooses the size of beta itself, so it is made once for each sign.
        afford(by_effort(False, False, True) and abs(beta) < 1)
        return _survives_attack(agent, 1 if beta > 0 else -1)
    afford(not instance.least_episodes or abs(beta) <= by_effort(1, 1, 2))
    episodes = max(instance.least_episodes, by_effort(8_000, 16_000, 100_000))

    def event(seed: int) -> Relation:
        run = play(instance, agent, beta=rational(beta), episodes=episodes, seed=seed)
        return all_of(optimism(run, of_values=True), optimism(run))

    return with_probability(
        event, at_least=1 - rational(failure), runs=by_effort(12, 12 if instance.least_episodes else 20, 60)
    )


def _survives_attack(agent: str, sign: int) -> Relation:
    """One finding is enough, since the attack has confirmed it on fresh seeds at level 1e-9."""

    def event(seed: int) -> Relation:
        found = adversary.attack(agent, signs=(sign,), delta=DELTA, seed=seed, seconds=math.inf, workers=1)
        if found.verdict == "undecided":
            return vacuous(found.summary)
        share = found.counterexample.failures / found.counterexample.runs if found.counterexample else 0
        return at_most(measured(share), DELTA, found.summary)

    return with_probability(event, at_least=1, runs=1)


def stays_repaired(agent: str, case: Case) -> Relation:
    """The demand of REPAIR_IS_OPTIMISTIC, made once for each sign of beta."""
    return stays_optimistic(agent, RARE_TRAP, case.beta) if case.is_first else all_of()


def escapes_the_trap(agent: str, **inputs: Number) -> Relation:
    """What optimism with probability 1 - DELTA implies about the clip trap."""
    return at_most(
        clip_trap(agent, **inputs).probability, DELTA, "the chance that Q < Q* and V < V*, from below"
    )
