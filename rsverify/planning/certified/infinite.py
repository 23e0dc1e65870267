"""Optimal values, and the evaluation of a policy, over an infinite discounted horizon."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache
from itertools import islice, starmap
from typing import TYPE_CHECKING, Any

from rsverify.arithmetic import Ball, Exact, exp, precision, rational
from rsverify.arithmetic.exact import exact_text, whole_number
from rsverify.errors import InputError, UndecidedError
from rsverify.mdp import MDP, Policy
from rsverify.mdp.model import Table
from rsverify.notebook import html_table
from rsverify.planning import formulas
from rsverify.planning.certified.effort import MAX_DIGITS
from rsverify.planning.certified.engine import Progress
from rsverify.planning.discounting import checked_discount, discount_json
from rsverify.planning.policies import FrozenPolicy, checked_policy, without_repeats
from rsverify.planning.rounding import bound_text, round_up

if TYPE_CHECKING:
    from rsverify.planning.certified.enclosure import Enclosure

_ROUNDS_FOR_REGRET = 3


@dataclass(frozen=True, repr=False)
class _EndlessValues:
    mdp: MDP
    beta: Fraction
    discount: Fraction
    digits: int
    value: Ball
    """At the start."""
    values: tuple[tuple[Ball, ...]]
    """By step and state, for step 0 alone."""
    policy: FrozenPolicy
    """By step and state. The last row holds from its step on."""
    error_bound: Fraction
    """The most by which the value of `policy` is below the optimal one; 0 if it is proved optimal."""

    def __repr__(self) -> str:
        numbers = f"value={self.value.decimal(self.digits)}, error_bound={bound_text(self.error_bound)}"
        return f"{type(self).__name__}(beta={exact_text(self.beta)}, {numbers})"

    def _repr_html_(self) -> str:
        values = (value.decimal(self.digits) for value in self.values[0])
        rows = zip(self.mdp.states, values, (self.mdp.actions[at] for at in self.policy[0]), strict=True)
        return html_table(repr(self), rows, columns=("state", "value at step 0", "action at step 0"))

    def to_json(self) -> dict[str, Any]:
        return {
            "beta": exact_text(self.beta),
            "horizon": None,
            **discount_json(self.discount),
            "digits": self.digits,
            "certified": True,
            "value": self.value.decimal(self.digits),
            "error_bound": bound_text(self.error_bound),
            "states": list(self.mdp.states),
            "actions": list(self.mdp.actions),
            "values": [[value.decimal(self.digits) for value in self.values[0]]],
            "policy": [list(row) for row in self.policy],
        }


@dataclass(frozen=True, repr=False)
class InfiniteSolution(_EndlessValues):
    """Optimal values with `digits` right digits each. `error_bound` holds from every state."""

    optimal_actions: tuple[tuple[tuple[int, ...], ...], ...]
    """Shaped like `policy`: every optimal action, and any too close to rule out. Ties are not decided."""

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {"optimal_actions": [list(map(list, row)) for row in self.optimal_actions]}


@dataclass(frozen=True, repr=False)
class InfiniteEvaluation(_EndlessValues):
    """A policy's values. A regret is None if it is too near 0 to settle; `error_bound` still bounds it."""

    optimal_value: Ball
    regret: Ball | None
    exponential_regret: Ball | None

    def to_json(self) -> dict[str, Any]:
        numbers = {name: getattr(self, name) for name in ("optimal_value", "regret", "exponential_regret")}
        texts = {name: None if ball is None else ball.decimal(self.digits) for name, ball in numbers.items()}
        return super().to_json() | texts


def solve_infinite(
    mdp: MDP, beta: Exact, *, discount: Exact, digits: int = 20, progress: Progress = None
) -> InfiniteSolution:
    """Optimal values when the one table of `mdp` repeats for ever, whatever its own horizon."""
    from rsverify.planning.certified.enclosure import Endless
    from rsverify.planning.certified.tail import Tail, endless_table

    risk, factor, digits = _checked(beta, discount, digits)
    table = endless_table(mdp, factor)
    enclosures = Endless(mdp, (), Tail(table, factor), risk).enclosures(digits, progress)
    best = next((enclosure for enclosure in enclosures if enclosure.is_settled(digits)), None)
    if best is None:
        raise _unsettled()
    policy = without_repeats(best.policy)
    last = len(policy) - 1
    later = tuple(
        tuple(sorted(set().union(*column))) for column in zip(*set(best.contenders[last:]), strict=True)
    )
    is_optimal = not risk or _is_optimal(table, policy, best, range(len(table)))
    loss = Fraction(0) if is_optimal else round_up(best.loss, 2)
    choices = (*best.contenders[:last], later)
    return InfiniteSolution(mdp, risk, factor, digits, best.value, (best.values,), policy, loss, choices)


def evaluate_infinite(
    mdp: MDP, policy: Policy, beta: Exact, *, discount: Exact, digits: int = 20, progress: Progress = None
) -> InfiniteEvaluation:
    """The values and the regret of `policy`, whose last row holds for ever. One row makes it stationary."""
    from rsverify.planning.certified.enclosure import Endless
    from rsverify.planning.certified.tail import Tail, endless_table

    risk, factor, digits = _checked(beta, discount, digits)
    table = endless_table(mdp, factor)
    if not (steps := len(policy)):
        raise InputError("the policy has no steps; pass at least one row, as policy[step][state]")
    rows = without_repeats(checked_policy(replace(mdp, tables=(table,) * steps), policy))
    *early, last = map(cache(lambda row: _only(table, row)), rows)
    enclosures = zip(
        Endless(mdp, early, Tail(last, factor), risk).enclosures(digits, progress),
        Endless(mdp, (), Tail(table, factor), risk).enclosures(digits, progress),
        strict=False,
    )
    settled = (pair for pair in enclosures if pair[0].is_settled(digits) and pair[1].value.is_settled(digits))
    result = None
    for own, best in islice(settled, _ROUNDS_FOR_REGRET):
        with precision(max(own.bits, best.bits)):
            is_optimal = _is_optimal(table, rows, best, (state for state, _ in mdp.start))
            regret = Ball(0) if is_optimal else best.value - own.value
            losses = [regret, _exponential_regret(regret, own.value, risk)]
        known = [loss if loss is not None and loss.is_settled(digits) else None for loss in losses]
        values = own.value, (own.values,), rows, round_up(regret.upper, 2), best.value
        result = InfiniteEvaluation(mdp, risk, factor, digits, *values, *known)
        if all(loss is not None for loss in known):
            break
    if result is None:
        raise _unsettled()
    return result


def _checked(beta: Exact, discount: Exact, digits: int) -> tuple[Fraction, Fraction, int]:
    count = whole_number(digits, "digits", at_most=MAX_DIGITS)
    return rational(beta, "beta"), checked_discount(discount), count


def _unsettled() -> UndecidedError:
    return UndecidedError(
        "bounding the tail did not settle a value that is extremely close to 0 or to a rounding boundary. "
        "Ask for one more digit, or pass a horizon"
    )


def _only(table: Table, actions: Sequence[int]) -> Table:
    """`table` with no action but that of a policy."""
    return tuple(
        tuple(row if action == kept else () for action, row in enumerate(rows))
        for rows, kept in zip(table, actions, strict=True)
    )


def _exponential_regret(regret: Ball, value: Ball, beta: Fraction) -> Ball | None:
    if not beta or regret.exact == 0:
        return regret
    try:
        return Ball(formulas.exponential_regret(regret, 0, beta=Ball(beta)) * exp(value * beta))
    except UndecidedError:
        return None


def _is_optimal(table: Table, policy: FrozenPolicy, best: "Enclosure", origins: Iterable[int]) -> bool:
    """Whether, wherever `policy` leads, each action that may be optimal has the outcomes of its own."""

    @cache
    def successors(state: int, action: int, rivals: tuple[int, ...]) -> set[int] | None:
        row = table[state][action]
        return {to.next_state for to in row} if all(table[state][at] == row for at in rivals) else None

    states, last = set(origins), max(len(policy), len(best.contenders)) - 1
    for step in range(last + len(table) + 1):
        actions, rivals = (rows[min(step, len(rows) - 1)] for rows in (policy, best.contenders))
        reached = list(starmap(successors, ((state, actions[state], rivals[state]) for state in states)))
        if None in reached:
            return False
        # From the last row on the steps are alike, so the states are gathered until all are seen.
        states = set().union(*filter(None, reached), states if step >= last else ())
    return True
