"""Optimism of a named agent: tested along runs, or denied by the clip trap."""

from fractions import Fraction
from typing import Any

from rsverify.arithmetic import Exact, Number, rational
from rsverify.claims import Relation, all_of, at_most, by_effort, samples, with_probability
from rsverify.papers.runs import ADVERSARIAL, CLIP_TRAP, DELTA, Instance, optimism, play
from rsverify.papers.traps import clip_trap

HARD_RUNS = {
    "instance": samples(*ADVERSARIAL, CLIP_TRAP),
    "beta": samples(*map(Fraction, ("1/2", "-1/2", "2", "-2"))),
}
"""The domains of a claim about an agent's estimates."""
RATE_CLAIMS = tuple(f"tradeoff.learning-rate{part}" for part in ("", ".squares", ".roots"))
"""What any proof of optimism for Q-learning uses."""


def stays_optimistic(
    agent: str,
    instance: Instance,
    beta: Number,
    *,
    failure: Exact = DELTA,
    only_values: bool = False,
    bonus_constant: Exact | None = None,
) -> Relation:
    """Q >= Q* and V >= V* at every entry and episode at once, except with probability `failure`."""
    options: dict[str, Any] = {"beta": rational(beta), "bonus_constant": bonus_constant}

    def event(seed: int) -> Relation:
        run = play(instance, agent, episodes=by_effort(8_000, 16_000, 100_000), seed=seed, **options)
        return all_of(optimism(run, of_values=True), [] if only_values else optimism(run))

    return with_probability(event, at_least=1 - rational(failure), runs=by_effort(12, 20, 60))


def escapes_the_trap(agent: str, **inputs: Number) -> Relation:
    """What optimism with probability 1 - DELTA implies about the clip trap."""
    return at_most(
        clip_trap(agent, **inputs).probability, DELTA, "the chance that Q < Q* and V < V*, from below"
    )
