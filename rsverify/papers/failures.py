"""The terms of the written arguments that an agent fails, which `traps` and `stalls` hold.

Their numbers are computed in ball arithmetic from the agents' own rules. The reasoning between the numbers is
not checked by machine, so each argument is also played out by the simulator, which shares no rule with them.
"""

from dataclasses import dataclass
from fractions import Fraction
from types import SimpleNamespace

from rsverify import simulation
from rsverify.agents import VARIANTS, Variant
from rsverify.arithmetic import Ball, Number, expm1, floor, rational
from rsverify.bounds import Bound
from rsverify.claims import Relation, assume, greater_than, order_at_most
from rsverify.mdp import MDP
from rsverify.papers.bounded_runs import least_gap, printed_bound
from rsverify.papers.runs import DELTA, play_on

HEIGHTS = (
    "Measure a value v by its height (exp(beta v) - 1)/beta, which rises with v for either sign of beta, and "
    "let B be an entry's first bonus over |beta|. Dropping the clip can only raise an estimate, and the "
    "learning rates give 1/sqrt(i) a weighted mean of at most 2/sqrt(n), as the ledger proves. So "
    "after n >= 1 visits an estimate is at most the weighted mean of its targets plus 2 B/sqrt(n)."
)
"""The first step of an argument about Q-learning."""


@dataclass(frozen=True, kw_only=True)
class Learner:
    """An agent with its settings, on an MDP."""

    variant: Variant
    mdp: MDP
    beta: Ball
    bonus_constant: Ball
    episodes: Ball
    delta: Ball

    @classmethod
    def of(cls, agent: str, mdp: MDP, **settings: Number) -> "Learner":
        numbers = {name: Ball(value) for name, value in ({"delta": DELTA} | settings).items()}
        return cls(variant=VARIANTS[agent], mdp=mdp, **numbers)

    def height(self, value: Number) -> Number:
        return expm1(self.beta * value) / self.beta

    def bonus(self, step: int, visits: Number) -> Number:
        """B/sqrt(visits)."""
        shape = {
            "states": len(self.mdp.states),
            "actions": len(self.mdp.actions),
            "horizon": self.mdp.horizon,
        }
        # A Spec would refuse numbers this extreme.
        return self.variant.tuned(SimpleNamespace(**shape, **vars(self))).bonus(step, visits) / abs(self.beta)

    def play(self, *, seed: int, stop_after: int | None = None) -> simulation.Run:
        """Simulate this very agent on this very MDP."""
        return play_on(
            self.mdp,
            self.variant.name,
            beta=rational(self.beta),
            bonus_constant=rational(self.bonus_constant),
            episodes=int(self.episodes),
            delta=self.delta.exact or Fraction(float(self.delta)),
            seed=seed,
            stop_after=stop_after,
        )

    @property
    def starts_at_zero(self) -> bool:
        return self.variant.starts_at_zero(self.beta)


def least_chance(probability: Number) -> str:
    percent = floor(100 * probability)
    return "1" if percent == 100 else f"{percent}% or more"


@dataclass(frozen=True, kw_only=True)
class Failure:
    """With at least this probability, a run's regret and its sum of cascaded gaps are at least these."""

    learner: Learner
    probability: Ball
    regret: Ball
    gap_sum: Ball

    def within(self, bound: str, *, of_gaps: bool = False) -> Relation:
        """What a bound that holds with probability 1 - DELTA (or more) implies about this failure."""
        assume(greater_than(self.probability, DELTA), self.learner.delta == DELTA)
        name, size = ("gap sum", self.gap_sum) if of_gaps else ("regret", self.regret)
        label = f"a {name} reached with probability {least_chance(self.probability)}"
        return order_at_most(size, self._printed(bound), label)

    def mean_within(self, bound: str | Bound) -> Relation:
        """What a bound on the expected regret implies, since no regret is negative."""
        mean = self.probability * self.regret
        return order_at_most(mean, self._printed(bound), "the expected regret, from below")

    def _printed(self, bound: str | Bound) -> Number:
        learner = self.learner
        gap = least_gap(learner.mdp, rational(learner.beta))
        return printed_bound(bound, learner.mdp, beta=learner.beta, episodes=learner.episodes, gap=gap)
