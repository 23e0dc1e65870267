"""Check a policy against its MDP, and find where it can lead."""

import operator
from collections.abc import Sequence
from typing import TypeAlias

from rsverify.errors import InputError
from rsverify.mdp import MDP, Policy

FrozenPolicy: TypeAlias = tuple[tuple[int, ...], ...]


def checked_policy(mdp: MDP, policy: Policy) -> FrozenPolicy:
    """`policy` as tuples, or an error that says where it does not fit `mdp`."""
    try:
        actions = tuple(tuple(map(operator.index, row)) for row in policy)
    except TypeError:
        raise InputError("a policy holds the position of an action, as policy[step][state]") from None
    if len(actions) != mdp.horizon:
        raise InputError(f"the policy has {len(actions)} steps, but the horizon is {mdp.horizon}")
    for step, (row, table) in enumerate(zip(actions, mdp.tables, strict=True)):
        if len(row) != len(table):
            raise InputError(f"the policy has {len(row)} states at step {step}, but the MDP has {len(table)}")
        for state, action in enumerate(row):
            if not (0 <= action < len(mdp.actions) and table[state][action]):
                raise InputError(
                    f"at step {step} in state {mdp.states[state]} the policy takes the action at position "
                    f"{action}; pass one of {list(mdp.available(step, state))}"
                )
    return actions


def visited_states(mdp: MDP, policy: Policy) -> list[list[int]]:
    """By step, the states that `policy` reaches from the start with positive probability."""
    visited = [[state for state, _ in mdp.start]]
    for table, row in zip(mdp.tables[:-1], policy, strict=False):
        visited.append(sorted({to.next_state for state in visited[-1] for to in table[state][row[state]]}))
    return visited


def without_repeats(policy: Sequence[tuple[int, ...]]) -> FrozenPolicy:
    """The shortest form of a policy whose last row holds for ever."""
    length = len(policy)
    while length > 1 and policy[length - 2] == policy[-1]:
        length -= 1
    return tuple(policy[:length])


def step_range(steps: Sequence[int]) -> str:
    """Consecutive steps."""
    return f"step {steps[0]}" if len(steps) == 1 else f"steps {steps[0]}-{steps[-1]}"
