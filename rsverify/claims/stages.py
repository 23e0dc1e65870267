"""The domain of claims about every MDP: a point in an episode, from which the rest unfolds."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from flint import ctx

from rsverify import planning
from rsverify.arithmetic import Ball, Number, rational
from rsverify.claims.domains import Domain
from rsverify.claims.relations import Relation
from rsverify.mdp import MDP

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy


@dataclass(frozen=True, kw_only=True)
class Stage:
    """A step, state and action in an MDP of the papers' model, with a policy and the reward earned so far.

    Past the last step (`steps_left` is 0) every value and reward is 0. A claim that keeps to the properties
    and methods, and does not read the fields, can be proved for every size of MDP.
    """

    mdp: MDP
    policy: tuple[tuple[int, ...], ...]
    step: int = 0
    state: int = 0
    action: int = 0
    reward_so_far: Fraction = Fraction(0)

    @property
    def horizon(self) -> Number:
        return Ball(self.mdp.horizon)

    @property
    def steps_left(self) -> Number:
        """The sources' H - h + 1."""
        return Ball(self.mdp.horizon - self.step)

    @property
    def earned(self) -> Number:
        """The sources' R: the rewards of the earlier steps."""
        return Ball(self.reward_so_far)

    @property
    def reward(self) -> Number:
        return Ball(0 if self._is_over else self.mdp.outcomes(self.step, self.state, self.action)[0].reward)

    @property
    def played(self) -> "Stage":
        """The same stage with the policy's action."""
        return self if self._is_over else replace(self, action=self.policy[self.step][self.state])

    def optimal_value(self, beta: Number) -> Number:
        return self._value(self._solved(None, beta))

    def optimal_q(self, beta: Number) -> Number:
        return self._q(self._solved(None, beta))

    def policy_value(self, beta: Number) -> Number:
        return self._value(self._solved(self.policy, beta))

    def policy_q(self, beta: Number) -> Number:
        return self._q(self._solved(self.policy, beta))

    def expect(self, function: Callable[["Stage"], Number]) -> Number:
        """The mean of `function` over the stage that this action leads to, where the policy then acts."""
        if self._is_over:
            return function(self)
        later = replace(self, step=self.step + 1, reward_so_far=self.reward_so_far + self.reward.exact)
        outcomes = self.mdp.outcomes(self.step, self.state, self.action)
        return sum(
            Ball(chance) * function(replace(later, state=state).played) for chance, state, _ in outcomes
        )

    def expected_total(self, function: Callable[["Stage"], Number]) -> Number:
        """The mean sum of `function` over the stages that the policy plays from this state to the end."""
        if self._is_over:
            return Ball(0)
        return function(self.played) + self.played.expect(lambda later: later.expected_total(function))

    def hint(self, lemma: Callable[["Stage"], Relation]) -> None:
        """Offer the prover a lemma about the next stage to average; see `Distribution.hint`."""

    @property
    def _is_over(self) -> bool:
        return self.step == self.mdp.horizon

    def _solved(self, policy: Any, beta: Number) -> Any:
        return _solved(self.mdp, policy, rational(beta, "beta"), ctx.prec)

    def _value(self, solved: Any) -> Number:
        return solved.values[self.step][self.state]

    def _q(self, solved: Any) -> Number:
        return Ball(0) if self._is_over else solved.q_values[self.step][self.state][self.action]

    def __str__(self) -> str:
        place = f"step {self.step}, state {self.state}, action {self.action}"
        return f"({place} of {self.mdp}, policy {self.policy}, {self.reward_so_far} earned)"


@lru_cache(maxsize=8)
def _solved(mdp: MDP, policy: Any, beta: Fraction, bits: int) -> Any:
    if policy is None:
        return planning.optimal_values(mdp, Ball(beta))
    return planning.policy_values(mdp, policy, Ball(beta))


class Stages(Domain):
    def strategy(self) -> "SearchStrategy":
        from hypothesis import strategies as st

        from rsverify.mdp.strategies import mdps, policies

        @st.composite
        def stage(draw: Callable) -> Stage:
            mdp = draw(mdps())
            # Early steps have more of the episode ahead of them, so more can go wrong.
            step = min(draw(st.integers(0, mdp.horizon - 1)) for _ in range(2))
            state = draw(st.integers(0, len(mdp.states) - 1))
            return Stage(
                mdp=mdp,
                policy=draw(policies(mdp)),
                step=step,
                state=state,
                action=draw(st.sampled_from(mdp.available(step, state))),
                reward_so_far=Fraction(draw(st.integers(0, 4 * step)), 4),
            )

        return stage()

    def __contains__(self, value: Any) -> bool:
        return value.mdp.fits_papers and 0 <= value.reward_so_far <= value.step < value.mdp.horizon

    def __str__(self) -> str:
        return "any step, state and action of any MDP with rewards in [0, 1], under any policy"


def stages() -> Stages:
    """Every stage of every finite MDP of the papers' model, under every deterministic Markov policy."""
    return Stages()
