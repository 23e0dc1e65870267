"""The Bellman equations as a textbook writes them.

    Q_h(s, a) = (1/beta) log E exp(beta (r + V_{h+1}(s'))),    V_h(s) = max_a Q_h(s, a),    V_H = 0

The type of beta picks the arithmetic: an mpmath number, a Ball or a sympy expression. beta = 0 is the mean.
"""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

from rsverify.arithmetic import Number, exp, log, maximum
from rsverify.mdp import MDP, Outcome, Policy
from rsverify.planning.policies import checked_policy

Expectation: TypeAlias = Callable[[Callable[[Number], Number]], Number]
"""A random variable X, given as the map from f to E[f(X)]."""


class Values(NamedTuple):
    value: Number
    """At the start."""
    values: list[list[Number]]
    """By step and state, for steps 0 to H; the last row is zero."""
    q_values: list[list[list[Number | None]]]
    """By step, state and action; None where a state lacks the action."""


def to_exponential(value: Number, beta: Number) -> Number:
    return exp(beta * value)


def from_exponential(weight: Number, beta: Number) -> Number:
    return log(weight) / beta


def entropic_value(expectation: Expectation, beta: Number) -> Number:
    """(1/beta) log E exp(beta X), and E X at beta = 0."""
    if beta == 0:
        return expectation(lambda x: x)
    return from_exponential(expectation(lambda x: to_exponential(x, beta)), beta)


def expectation_over(chances: Iterable[tuple[Number, Fraction]]) -> Expectation:
    """The expectation of a finite distribution of (value, probability) pairs."""
    pairs = list(chances)
    return lambda function: sum(function(value) * probability for value, probability in pairs)


def backup(outcomes: Iterable[Outcome], next_values: Sequence[Number], beta: Number) -> Number:
    """Q(s, a), from the outcomes (probability, next state, reward) of (s, a) and the next step's values."""
    returns = ((next_values[state] + reward, probability) for probability, state, reward in outcomes)
    return entropic_value(expectation_over(returns), beta)


def optimal_values(mdp: MDP, beta: Number) -> Values:
    """V* and Q* by backward induction."""
    return _induction(mdp, beta, lambda step, state, row: maximum(q for q in row if q is not None))


def policy_values(mdp: MDP, policy: Policy, beta: Number) -> Values:
    """V and Q of `policy` by backward induction."""
    actions = checked_policy(mdp, policy)
    return _induction(mdp, beta, lambda step, state, row: row[actions[step][state]])


def _induction(mdp: MDP, beta: Number, choose: Callable[[int, int, list[Any]], Number]) -> Values:
    values, q_values = [[beta * 0] * len(mdp.states)], []
    for step in reversed(range(mdp.horizon)):
        rows = [
            [backup(outcomes, values[-1], beta) if outcomes else None for outcomes in choices]
            for choices in mdp.tables[step]
        ]
        q_values.append(rows)
        values.append([choose(step, state, row) for state, row in enumerate(rows)])
    at_start = [(values[-1][state], probability) for state, probability in mdp.start]
    value = at_start[0][0] if len(at_start) == 1 else entropic_value(expectation_over(at_start), beta)
    return Values(value, values[::-1], q_values[::-1])
