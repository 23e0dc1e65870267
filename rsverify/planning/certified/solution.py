"""Certified optimal values and the certified evaluation of a policy."""

from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from itertools import starmap
from typing import Any, TypeAlias

from rsverify.arithmetic import Ball, Exact, precision, rational
from rsverify.arithmetic.exact import exact_text
from rsverify.arithmetic.working_precision import working_bits
from rsverify.mdp import MDP, Policy
from rsverify.notebook import html_table
from rsverify.planning import formulas
from rsverify.planning.certified.distribution import lower_tail, return_distribution
from rsverify.planning.certified.engine import Engine, Plan, Progress, optimise
from rsverify.planning.certified.returns import amount
from rsverify.planning.discounting import Episode, discount_json
from rsverify.planning.policies import FrozenPolicy, checked_policy
from rsverify.planning.terminal import Terminal

ValueTable: TypeAlias = tuple[tuple[Ball, ...], ...]


@dataclass(frozen=True, repr=False)
class _PolicyValues:
    mdp: MDP
    beta: Fraction
    digits: int
    value: Ball
    """At the start."""
    values: ValueTable
    """By step and state, for steps 0 to H, discounted to that step. The last row is the terminal reward."""
    policy: FrozenPolicy
    _ambient_bits: int = field(compare=False)
    discount: Fraction = field(default=Fraction(1), kw_only=True)

    @property
    def terminal(self) -> tuple[Fraction, ...]:
        return tuple(map(rational, self.values[-1]))

    @cached_property
    def q_values(self) -> tuple[tuple[tuple[Ball | None, ...], ...], ...]:
        """By step, state and action; None where a state lacks the action. Computed on first use."""
        with precision(self._ambient_bits):
            plan = Plan(
                _engine(Episode(self.mdp, self.discount, self.terminal), self.beta, self.digits), self.policy
            )

        def q_value(step: int, state: int, action: int) -> Ball | None:
            if action in self._actions_worth_the_value(step, state):
                return self.values[step][state]
            prospect = plan.at(step, state, action)
            return prospect.settled_value(self.discount**step) if prospect.outcomes else None

        states, actions = range(len(self.mdp.states)), range(len(self.mdp.actions))
        return tuple(
            tuple(tuple(q_value(step, state, action) for action in actions) for state in states)
            for step in range(self.mdp.horizon)
        )

    def _actions_worth_the_value(self, step: int, state: int) -> tuple[int, ...]:
        return (self.policy[step][state],)

    def _repr_html_(self) -> str:
        def row(state: int, label: str) -> tuple[str, str, str]:
            actions = " or ".join(self.mdp.actions[at] for at in self._actions_worth_the_value(0, state))
            return label, self.values[0][state].decimal(self.digits), actions

        rows = starmap(row, enumerate(self.mdp.states))
        return html_table(repr(self), rows, columns=("state", "value at step 0", "action at step 0"))

    def to_json(self) -> dict[str, Any]:
        return {
            "beta": exact_text(self.beta),
            "horizon": self.mdp.horizon,
            **discount_json(self.discount, self.terminal),
            "digits": self.digits,
            "certified": True,
            "value": self.value.decimal(self.digits),
            "states": list(self.mdp.states),
            "actions": list(self.mdp.actions),
            "values": [[value.decimal(self.digits) for value in row] for row in self.values[:-1]],
            "policy": [list(row) for row in self.policy],
        }


@dataclass(frozen=True, repr=False)
class Solution(_PolicyValues):
    """Optimal values with `digits` right digits each. `policy` takes the first optimal action."""

    optimal_actions: tuple[tuple[tuple[int, ...], ...], ...]
    """By step and state, the position of every optimal action, ascending. Ties are exact."""

    def _actions_worth_the_value(self, step: int, state: int) -> tuple[int, ...]:
        return self.optimal_actions[step][state]

    def __repr__(self) -> str:
        return f"Solution(beta={exact_text(self.beta)}, value={self.value.decimal(self.digits)})"

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {"optimal_actions": [list(map(list, row)) for row in self.optimal_actions]}


@dataclass(frozen=True, repr=False)
class Evaluation(_PolicyValues):
    """A policy's values, and what it loses in one episode from the start."""

    optimal_value: Ball
    regret: Ball
    """V* - V; exactly zero for a policy that is optimal from the start."""
    exponential_regret: Ball

    @cached_property
    def distribution(self) -> dict[Fraction, Fraction]:
        """The probability of each return from the start, in ascending order. Computed on first use."""
        return return_distribution(self.mdp, self.policy, discount=self.discount, terminal=self.terminal)

    def var(self, level: Exact) -> Fraction:
        """The value-at-risk: the least x with P(return <= x) >= `level`."""
        return lower_tail(self.distribution, level)[0]

    def cvar(self, level: Exact) -> Fraction:
        """The conditional value-at-risk: the mean of the worst `level` of returns."""
        return lower_tail(self.distribution, level)[1]

    def __repr__(self) -> str:
        value, regret = self.value.decimal(self.digits), self.regret.decimal(self.digits)
        return f"Evaluation(beta={exact_text(self.beta)}, value={value}, regret={regret})"

    def to_json(self) -> dict[str, Any]:
        names = ("optimal_value", "regret", "exponential_regret")
        return super().to_json() | {name: getattr(self, name).decimal(self.digits) for name in names}


def solve(
    mdp: MDP,
    beta: Exact,
    *,
    digits: int = 20,
    discount: Exact = 1,
    terminal: Terminal | None = None,
    progress: Progress = None,
) -> Solution:
    """Optimal values to `digits` correctly rounded significant digits, and every optimal action.

    The return is the sum of `discount`**step times the reward, with `terminal` paid at step H.
    """
    episode = Episode.of(mdp, discount, terminal)
    plan, optimal_actions = optimise(_engine(episode, rational(beta, "beta"), digits), _half(progress, 0))
    values = _policy_values(episode, plan, _half(progress, 1))
    return Solution(*values, tuple(optimal_actions), discount=episode.discount)


def evaluate(
    mdp: MDP,
    policy: Policy,
    beta: Exact,
    *,
    digits: int = 20,
    discount: Exact = 1,
    terminal: Terminal | None = None,
    progress: Progress = None,
) -> Evaluation:
    """The values and the regret of `policy`, to `digits` correctly rounded significant digits."""
    episode = Episode.of(mdp, discount, terminal)
    engine = _engine(episode, rational(beta, "beta"), digits)
    plan = Plan(engine, checked_policy(mdp, policy))
    best, own = optimise(engine, _half(progress, 0))[0].at_start(), plan.at_start()
    regret = engine.settled_advantage(best, own)

    def exponential_regret() -> Ball:
        # V* - V goes in as one number, since it can be far smaller than the error of either value.
        loss = formulas.exponential_regret(engine.advantage(best, own), 0, beta=Ball(engine.beta))
        return Ball(loss) * Ball(own.weight())

    return Evaluation(
        *_policy_values(episode, plan, _half(progress, 1)),
        discount=episode.discount,
        optimal_value=best.settled_value(),
        regret=regret,
        exponential_regret=engine.settle(exponential_regret) if engine.beta else regret,
    )


def _engine(episode: Episode, beta: Fraction, digits: int) -> Engine:
    return Engine(episode.undiscounted, beta, digits, episode.lost_bits)


def _policy_values(
    episode: Episode, plan: Plan, progress: Progress
) -> tuple[MDP, Fraction, int, Ball, ValueTable, FrozenPolicy, int]:
    engine, mdp = plan.engine, episode.mdp
    rows = []
    for step in range(mdp.horizon):
        unit = amount(episode.discount**step)
        rows.append(tuple(plan.at(step, state).settled_value(unit) for state in range(len(mdp.states))))
        if progress:
            progress(step + 1, mdp.horizon)
    value = rows[0][mdp.start[0][0]] if len(mdp.start) == 1 else plan.at_start().settled_value()
    values = (*rows, tuple(map(Ball, episode.terminal)))
    return mdp, engine.beta, engine.digits, value, values, tuple(map(tuple, plan.policy)), working_bits()


def _half(progress: Progress, which: int) -> Progress:
    return progress and (lambda done, total: progress(which * total + done, 2 * total))
