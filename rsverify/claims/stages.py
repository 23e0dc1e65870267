"""The domain of claims about every MDP: a point in an episode, from which the rest unfolds."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any

from rsverify import planning
from rsverify.arithmetic import Ball, Number, rational
from rsverify.arithmetic.working_precision import working_bits
from rsverify.claims.domains import Domain, Same
from rsverify.claims.relations import Relation
from rsverify.claims.result import describe
from rsverify.mdp import MDP
from rsverify.mdp.families import Choose, Mdps, Policies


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
        later = replace(self, step=self.step + 1, reward_so_far=self.reward_so_far + rational(self.reward))
        outcomes = self.mdp.outcomes(self.step, self.state, self.action)
        return sum(
            Ball(chance) * function(replace(later, state=state).played) for chance, state, _ in outcomes
        )

    def expected_total(self, function: Callable[["Stage"], Number]) -> Number:
        """The mean sum of `function` over the stages that the policy plays from this state to the end."""
        total = Ball(0)
        # Paths that meet with equal earnings are merged, or a long episode would have too many.
        chances = {(self.state, self.reward_so_far): Ball(1)}
        for step in range(self.step, self.mdp.horizon):
            later: dict[tuple[int, Fraction], Ball] = defaultdict(lambda: Ball(0))
            for (state, earned), chance in chances.items():
                action = self.policy[step][state]
                total += chance * function(
                    replace(self, step=step, state=state, action=action, reward_so_far=earned)
                )
                for probability, to, reward in self.mdp.outcomes(step, state, action):
                    later[to, earned + reward] += chance * probability
            chances = later
        return total

    def hint(self, lemma: Callable[["Stage"], Relation]) -> None:
        """Offer the prover a lemma about the next stage to average; see `Distribution.hint`."""

    @property
    def _is_over(self) -> bool:
        return self.step == self.mdp.horizon

    def _solved(self, policy: Any, beta: Number) -> Any:
        return _solved(Same(self.mdp), policy, rational(beta, "beta"), working_bits())

    def _value(self, solved: Any) -> Number:
        return solved.values[self.step][self.state]

    def _q(self, solved: Any) -> Number:
        return Ball(0) if self._is_over else solved.q_values[self.step][self.state][self.action]

    def __str__(self) -> str:
        place = f"step {self.step + 1} of {self.mdp.horizon}, state {self.state}, action {self.action}"
        return f"({place}, {self.reward_so_far} earned; policy {describe(self.policy)} in {self.mdp})"


@lru_cache(maxsize=8)
def _solved(mdp: Same, policy: Any, beta: Fraction, bits: int) -> Any:
    if policy is None:
        return planning.optimal_values(mdp.value, Ball(beta))
    return planning.policy_values(mdp.value, policy, Ball(beta))


class Stages(Domain):
    _mdps = Mdps()

    @cached_property
    def small(self) -> list[Stage]:
        starts = [stage for mdp in self._mdps.small for stage in _starts(mdp)]
        return starts + [_last(stage) for stage in starts if stage.mdp.horizon == 2]

    @cached_property
    def ends(self) -> list[Stage]:
        return [_starts(mdp)[0] for mdp in self._mdps.ends]

    def far(self, sizes: Sequence[int]) -> Iterator[tuple[str, int, Stage]]:
        for towards, horizon, mdp in self._mdps.far(sizes):
            yield towards, horizon, _starts(mdp)[0]
        yield "", horizon, _last(_starts(mdp)[0])

    def draw(self, choose: Choose) -> Stage:
        mdp = self._mdps.draw(choose)
        # Early steps have more of the episode ahead of them, so more can go wrong.
        step = min(choose(range(mdp.horizon)) for _ in range(2))
        state = choose(range(len(mdp.states)))
        return Stage(
            mdp=mdp,
            policy=Policies(mdp).draw(choose),
            step=step,
            state=state,
            action=choose(mdp.available(step, state)),
            reward_so_far=Fraction(choose(range(4 * step + 1)), 4),
        )

    def moved(self, stage: Stage, step: Fraction, choose: Choose) -> Stage:
        if choose(range(4)):
            return replace(stage, mdp=self._mdps.moved(stage.mdp, step, choose))
        return replace(stage, policy=Policies(stage.mdp).moved(stage.policy, step, choose))

    def simpler(self, stage: Stage) -> Iterator[Stage]:
        for mdp in self._mdps.simpler(stage.mdp):
            if stage.step < mdp.horizon:
                yield replace(stage, mdp=mdp, policy=stage.policy[: mdp.horizon])

    def __contains__(self, value: Any) -> bool:
        return value.mdp.fits_papers and 0 <= value.reward_so_far <= value.step < value.mdp.horizon

    def __str__(self) -> str:
        return "any step, state and action of any MDP with rewards in [0, 1], under any policy"


def _starts(mdp: MDP) -> list[Stage]:
    return [Stage(mdp=mdp, policy=policy, action=policy[0][0]) for policy in Policies(mdp).small]


def _last(stage: Stage) -> Stage:
    step = stage.mdp.horizon - 1
    return replace(stage, step=step, state=len(stage.mdp.states) - 1, reward_so_far=Fraction(step))


def stages() -> Stages:
    """Every stage of every finite MDP of the papers' model, under every deterministic Markov policy."""
    return Stages()
