"""A written argument that one policy makes few wrong pulls on two arms, in either order."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from rsverify.arithmetic import Ball, Exact, Number, sqrt
from rsverify.claims import Argument, Observation

ANY_K = "K is any whole number near exp(log_episodes)."
_STEPS = (
    "The policy knows the two chances but not their order. It pulls whichever arm the likelihood ratio of "
    "the two orders favours.",
    "Let h be the squared Hellinger distance between the arms. Whichever arm is pulled, a round multiplies "
    "the mean of the square root of the ratio, wrong order over right, by 1 - h.",
    "A wrong pull needs a ratio of 1 or more, so by Markov's inequality it has probability at most "
    "(1 - h)^m after m rounds. In either order, then, E K_0 <= 1/h, however many rounds are played.",
)
_RUNS = 200


def most_wrong_pulls(worse: Number, separation: Number) -> Number:
    """The 1/h of the steps."""
    better = worse + separation
    # Differences of square roots are written as quotients, since they would cancel.
    outcomes = (better, worse), (1 - better, 1 - worse)
    return 2 / sum((separation / (sqrt(p) + sqrt(q))) ** 2 for p, q in outcomes)


def likelier_arm(
    divergence: str,
    *,
    family: Callable[[int], Mapping[str, Any]],
    arms: Callable[..., tuple[Number, Number]],
    slope: Exact = 1,
) -> Argument:
    """`divergence` is the last step. `arms` takes the inputs to the worse chance and the separation."""

    def simulation(inputs: Mapping[str, Any], seed: int) -> Observation:
        worse, separation = arms(**{name: Ball(value) for name, value in inputs.items()})
        most = float(most_wrong_pulls(worse, separation))
        # Long enough that a policy which learns nothing would break the bound twice over.
        rounds = round(4 * most)
        mean = _mean_wrong_pulls(float(worse + separation), float(worse), rounds, seed)
        return Observation(
            mean <= most,
            f"in {_RUNS} runs of {rounds:,} rounds on this bandit, the policy made {mean:.1f} wrong pulls on "
            f"average, against 1/h = {most:.1f}",
        )

    return Argument(steps=(*_STEPS, divergence), family=family, slope=slope, simulation=simulation)


def _mean_wrong_pulls(better: float, worse: float, rounds: int, seed: int) -> float:
    """Ties go to the worse arm."""
    generator, log_ratios, wrong_pulls = np.random.default_rng(seed), np.zeros(_RUNS), 0
    for _ in range(rounds):
        is_wrong = log_ratios >= 0
        true, other = np.where(is_wrong, worse, better), np.where(is_wrong, better, worse)
        log_ratios += np.log(np.where(generator.random(_RUNS) < true, other / true, (1 - other) / (1 - true)))
        wrong_pulls += int(is_wrong.sum())
    return wrong_pulls / _RUNS
