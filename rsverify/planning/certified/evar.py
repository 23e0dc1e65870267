"""The best policy in entropic value-at-risk: EVaR = sup over b > 0 of V*(-b) + log(alpha)/b."""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from rsverify.arithmetic import Exact, rational
from rsverify.errors import InputError, notify
from rsverify.mdp import MDP
from rsverify.planning.certified.distribution import checked_level
from rsverify.planning.certified.engine import Engine, Progress, optimise
from rsverify.planning.discounting import Episode, discount_json
from rsverify.planning.policies import FrozenPolicy
from rsverify.planning.rounding import bound_text, round_down, round_up
from rsverify.planning.terminal import Terminal

_MIN_TOLERANCE = Fraction(1, 10**100)


@dataclass(frozen=True, repr=False)
class EvarSolution:
    """The EVaR of `policy` is at least `lower`, and that of every policy is at most `upper`."""

    mdp: MDP
    alpha: Fraction
    tolerance: Fraction
    lower: Fraction
    upper: Fraction
    beta: Fraction
    """-b for the b that gave `lower`. `policy` is optimal there; with a discount, to within `tolerance`."""
    policy: FrozenPolicy
    """By step and state. If the horizon is `infinite`, the last row holds from its step on."""
    discount: Fraction = Fraction(1)
    terminal: tuple[Fraction, ...] = ()
    infinite: bool = False

    @property
    def error_bound(self) -> Fraction:
        """At most `tolerance`, unless the search reached its limit."""
        return self.upper - self.lower

    def __repr__(self) -> str:
        numbers = (
            f"{name}={bound_text(getattr(self, name))}" for name in ("alpha", "lower", "upper", "beta")
        )
        return f"EvarSolution({', '.join(numbers)})"

    def to_json(self) -> dict[str, Any]:
        numbers = ("alpha", "tolerance", "lower", "upper", "error_bound", "beta")
        return {name: bound_text(getattr(self, name)) for name in numbers} | {
            "horizon": None if self.infinite else self.mdp.horizon,
            **discount_json(self.discount, self.terminal),
            "states": list(self.mdp.states),
            "actions": list(self.mdp.actions),
            "policy": [list(row) for row in self.policy],
        }


def solve_evar(
    mdp: MDP,
    alpha: Exact,
    *,
    tolerance: Exact = "1e-9",
    discount: Exact = 1,
    terminal: Terminal | None = None,
    infinite: bool = False,
    progress: Progress = None,
) -> EvarSolution:
    """A policy whose EVaR at level `alpha` is within `tolerance` of the best. alpha = 1 is the mean.

    With `infinite`, the one table of `mdp` repeats for ever, whatever its own horizon.
    """
    from rsverify.planning.certified.evar_search import Problem, search

    level, allowed = checked_level(alpha, "alpha"), rational(tolerance, "the tolerance")
    if allowed < _MIN_TOLERANCE:
        raise InputError(f"the tolerance is {tolerance}; pass a positive error of at least 1e-100")
    if infinite and terminal is not None:
        raise InputError("an infinite horizon has no final state; pass a horizon, or no terminal rewards")
    episode = Episode.of(mdp, discount, terminal)
    if episode.discount == 1:
        Engine(mdp, Fraction(-1), 1)  # Refuses, before the search, an MDP that the last pass would refuse.
    best, upper = search(Problem(episode, level, allowed, infinite=infinite), progress)
    policy = best.policy
    if episode.discount == 1:
        # A sweep leaves near ties open. An exactly optimal policy is worth at least as much.
        policy = tuple(map(tuple, optimise(Engine(episode.undiscounted, -best.b, 1))[0].policy))
    # Rounding outwards to a hundredth of the tolerance keeps both ends bounds.
    unit = round_down(allowed, 1) / 100
    low, high = math.floor(best.objective / unit) * unit, math.ceil(upper / unit) * unit
    if high - low > allowed:
        notify(f"the search reached its limit with an error bound of {bound_text(round_up(high - low, 2))}")
    return EvarSolution(
        mdp, level, allowed, low, high, -best.b, policy, episode.discount, episode.terminal, infinite
    )
