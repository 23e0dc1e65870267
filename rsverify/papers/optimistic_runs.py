"""Optimism of a named agent: tested along runs, or denied by the clip trap."""

from rsverify.arithmetic import Number, rational
from rsverify.claims import (
    Relation,
    afford,
    all_of,
    at_most,
    by_effort,
    with_probability,
)
from rsverify.papers.bounded_runs import Case
from rsverify.papers.runs import DELTA, RARE_TRAP, Instance, optimism, play
from rsverify.papers.traps import clip_trap

REPAIR_IS_OPTIMISTIC = (
    "The clip trap costs too little for any run that can be played to show it in the regret. So the claim "
    "also asks for what the repair is meant to restore: optimism on that trap."
)


def stays_optimistic(agent: str, instance: Instance, beta: Number) -> Relation:
    """Q >= Q* and V >= V* at every entry and episode at once, except with probability DELTA."""
    afford(not instance.least_episodes or abs(beta) <= by_effort(1, 1, 2))
    episodes = max(instance.least_episodes, by_effort(8_000, 16_000, 100_000))

    def event(seed: int) -> Relation:
        run = play(instance, agent, beta=rational(beta), episodes=episodes, seed=seed)
        return all_of(optimism(run, of_values=True), optimism(run))

    return with_probability(
        event, at_least=1 - DELTA, runs=by_effort(12, 12 if instance.least_episodes else 20, 60)
    )


def stays_repaired(agent: str, case: Case) -> Relation:
    """The demand of REPAIR_IS_OPTIMISTIC, made once for each sign of beta."""
    return stays_optimistic(agent, RARE_TRAP, case.beta) if case.is_first else all_of()


def escapes_the_trap(agent: str, **inputs: Number) -> Relation:
    """What optimism with probability 1 - DELTA implies about the clip trap."""
    return at_most(
        clip_trap(agent, **inputs).probability, DELTA, "the chance that Q < Q* and V < V*, from below"
    )
