"""Certified cascaded gaps of an MDP, and the least one that is not zero.

The gap of (step, state, action) carries the factor exp(beta R), where R is the reward collected before that
step. It is least when R is least for beta > 0, and when R is greatest for beta < 0. The paper can be read in
two ways: "free" takes any states and actions before the step, and "reachable" only the paths that lead from
the start to the state with positive probability.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, partial
from itertools import groupby
from operator import attrgetter
from typing import Any, Literal, NamedTuple, TypeAlias

from flint import arb

from rsverify.arithmetic import Ball, Exact, minimum, precision, rational
from rsverify.arithmetic.exact import exact_text
from rsverify.errors import InputError, LimitError, UndecidedError
from rsverify.mdp import MDP
from rsverify.notebook import html_table
from rsverify.planning import formulas
from rsverify.planning.certified.engine import Engine, Plan, Progress, Term, optimise
from rsverify.planning.certified.returns import Amount, amount, reward_factor

Trajectories: TypeAlias = Literal["free", "reachable"]
MAX_LISTED_GAPS = 200_000


@dataclass(frozen=True)
class Gap:
    """The gaps of a suboptimal action, after the earlier rewards that make them least."""

    step: int
    state: int
    action: int
    reward_so_far: Fraction
    advantage: Ball
    """V* - Q*, which is the risk-neutral gap at beta = 0."""
    cascaded: Ball
    semi_normalised: Ball
    sign_normalised: Ball

    def to_json(self, digits: int = 20) -> dict[str, Any]:
        names = ("advantage", "cascaded", "semi_normalised", "sign_normalised")
        place = {"step": self.step, "state": self.state, "action": self.action}
        sizes = {name: getattr(self, name).decimal(digits) for name in names}
        return place | {"reward_so_far": exact_text(self.reward_so_far)} | sizes


@dataclass(frozen=True, repr=False)
class MinimalGap:
    mdp: MDP
    beta: Fraction
    digits: int
    trajectories: Trajectories
    value: Ball | None
    """The least cascaded gap that is not zero; None if all vanish."""
    attained: Gap | None
    """The first place, by step, state and action, with that gap."""
    is_place_certain: bool
    """False if another place could not be ordered against it. The digits of `value` are right regardless."""
    gaps: tuple[Gap, ...] | None
    """Every gap that is not zero, if they were asked for."""

    def __repr__(self) -> str:
        value = None if self.value is None else self.value.decimal(self.digits)
        return f"MinimalGap(beta={exact_text(self.beta)}, trajectories={self.trajectories!r}, value={value})"

    def _repr_html_(self) -> str:
        if not (gap := self.attained):
            return html_table(repr(self), [["Every action is optimal, so all gaps vanish."]])
        labels = {"state": self.mdp.states[gap.state], "action": self.mdp.actions[gap.action]}
        return html_table(repr(self), (gap.to_json(self.digits) | labels).items())

    def to_json(self) -> dict[str, Any]:
        listed = {} if self.gaps is None else {"gaps": [gap.to_json(self.digits) for gap in self.gaps]}
        return {
            "beta": exact_text(self.beta),
            "horizon": self.mdp.horizon,
            "digits": self.digits,
            "trajectories": self.trajectories,
            "states": list(self.mdp.states),
            "actions": list(self.mdp.actions),
            "minimal_gap": None if self.value is None else self.value.decimal(self.digits),
            "attained": self.attained and self.attained.to_json(self.digits),
            "is_place_certain": self.is_place_certain,
        } | listed


class _Place(NamedTuple):
    step: int
    state: int
    action: int
    reward_so_far: Amount


def minimal_gap(
    mdp: MDP,
    beta: Exact,
    *,
    trajectories: Trajectories = "free",
    digits: int = 20,
    list_all: bool = False,
    progress: Progress = None,
) -> MinimalGap:
    """The minimal cascaded gap (4.4) and where it is attained. At beta = 0, the minimal risk-neutral gap."""
    if trajectories not in ("free", "reachable"):
        raise InputError(f"trajectories is {trajectories!r}; pass 'free' or 'reachable'")
    engine = Engine(mdp, rational(beta, "beta"), digits)
    plan, optimal = optimise(engine, progress)
    prefixes = _free_rewards if trajectories == "free" else _reachable_rewards
    places = [
        _Place(step, state, action, reward)
        for step, rewards in enumerate(prefixes(mdp, max if engine.beta < 0 else min))
        for state, reward in sorted(rewards.items())
        for action in mdp.available(step, state)
        if action not in optimal[step][state]
    ]
    if list_all and len(places) > MAX_LISTED_GAPS:
        raise LimitError(
            f"there are {len(places):,} gaps, past the limit of {MAX_LISTED_GAPS:,} on a full list"
        )
    result = partial(MinimalGap, mdp, engine.beta, engine.digits, trajectories)
    gaps = tuple(_settled_gap(plan, place) for place in places) if list_all else None
    if not places:
        return result(None, None, True, gaps)
    contenders = _contenders(plan, places)
    try:
        place = _least(plan, contenders)
    except UndecidedError:
        # The search may have used up the engine's budget, so the digits come from a fresh one.
        plan = Plan(Engine(mdp, engine.beta, digits), plan.policy)
        value = plan.engine.settle(lambda: Ball(minimum(_cascaded(plan, place) for place in contenders)))
        near = (
            place for place in contenders if _settled(plan, place).decimal(digits) == value.decimal(digits)
        )
        return result(value, _settled_gap(plan, next(near)), False, gaps)
    attained = _settled_gap(plan, place)
    return result(attained.cascaded, attained, True, gaps)


def _free_rewards(mdp: MDP, extreme: Any) -> Iterator[dict[int, Amount]]:
    total: Amount = 0
    extremes: dict[int, Amount] = {}
    for table in mdp.tables:
        yield dict.fromkeys(range(len(table)), total)
        if id(table) not in extremes:
            extremes[id(table)] = amount(extreme(to.reward for rows in table for row in rows for to in row))
        total += extremes[id(table)]


def _reachable_rewards(mdp: MDP, extreme: Any) -> Iterator[dict[int, Amount]]:
    totals: dict[int, Amount] = {state: 0 for state, _ in mdp.start}
    for table in mdp.tables:
        yield totals
        following: dict[int, Amount] = {}
        for state, total in totals.items():
            for _, next_state, reward in (outcome for row in table[state] for outcome in row):
                reached = total + amount(reward)
                following[next_state] = extreme(reached, following.get(next_state, reached))
        totals = following


def _gap(plan: Plan, place: _Place, formula: Any, **options: Any) -> Ball:
    engine, worse = plan.engine, plan.at(place.step, place.state, place.action)
    advantage = engine.advantage(plan.at(place.step, place.state), worse)
    # Moving Q* into the earlier reward changes no gap, and keeps a tiny V* - Q* from being rounded away.
    earlier = worse.value() + place.reward_so_far
    return Ball(formula(advantage, 0, reward_so_far=earlier, beta=Ball(engine.beta), **options))


def _cascaded(plan: Plan, place: _Place) -> Ball:
    return _gap(plan, place, formulas.cascaded_gap, horizon=plan.engine.mdp.horizon)


def _settled(plan: Plan, place: _Place) -> Ball:
    return plan.engine.settle(partial(_cascaded, plan, place))


def _settled_gap(plan: Plan, place: _Place) -> Gap:
    engine, (step, state, action, reward) = plan.engine, place
    advantage = engine.settled_advantage(plan.at(step, state), plan.at(step, state, action))
    gap = partial(Gap, step, state, action, Fraction(reward), advantage)
    if engine.beta == 0:
        return gap(cascaded=advantage, semi_normalised=advantage, sign_normalised=Ball(0))
    return gap(
        cascaded=_settled(plan, place),
        semi_normalised=engine.settle(partial(_gap, plan, place, formulas.semi_normalised_gap)),
        sign_normalised=engine.settle(partial(_gap, plan, place, formulas.sign_normalised_gap)),
    )


def _terms(plan: Plan, place: _Place, sign: int) -> list[Term]:
    """A gap as a difference of weights, up to a factor that all gaps share."""
    step, state, action, reward = place
    return [Term(sign, plan.at(step, state), reward), Term(-sign, plan.at(step, state, action), reward)]


def _contenders(plan: Plan, places: list[_Place]) -> list[_Place]:
    """The places whose gap is not certainly above another, judged roughly at first and then accurately."""
    engine, sizes = plan.engine, []
    with precision(engine.bits):
        factor = cache(partial(reward_factor, beta=engine.beta))
        for step, group in groupby(places, key=attrgetter("step")):
            best, weights = plan.weights(step), engine.kernel(step).apply(plan.weights(step + 1))
            sizes += [
                (best[state] - weights[state][action]) * factor(paid) for _, state, action, paid in group
            ]
        places = _not_above_another(places, sizes)
        return _not_above_another(places, [engine.nonzero_or_exact(_terms(plan, at, 1)).arb for at in places])


def _not_above_another(places: list[_Place], sizes: list[arb]) -> list[_Place]:
    ceiling = min(size.abs_upper() for size in sizes)
    return [place for place, size in zip(places, sizes, strict=True) if not abs(size) > ceiling]


def _least(plan: Plan, contenders: list[_Place]) -> _Place:
    least, *others = contenders
    for place in others:
        if plan.engine.sign(_terms(plan, place, 1) + _terms(plan, least, -1)) < 0:
            least = place
    return least
