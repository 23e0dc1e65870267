"""Certified cascaded gaps of an MDP, and the least one that is not zero.

The gap of (step, state, action) carries the factor exp(beta R), where R is the reward collected before that
step. It is least when R is least for beta > 0, and when R is greatest for beta < 0. The paper can be read in
two ways: "free" takes any states and actions before the step, and "reachable" only the paths that lead from
the start to the state with positive probability.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial
from typing import Any, Literal, NamedTuple, TypeAlias

from rsverify.arithmetic import Ball, Exact, compare, minimum, rational
from rsverify.arithmetic.exact import exact_text
from rsverify.errors import InputError, UndecidedError
from rsverify.mdp import MDP
from rsverify.planning import formulas
from rsverify.planning.engine import Engine, Plan, Progress, Term, optimise
from rsverify.planning.returns import Amount, amount

Trajectories: TypeAlias = Literal["free", "reachable"]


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


@dataclass(frozen=True)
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
    gaps: tuple[Gap, ...] | None = field(repr=False)
    """Every gap that is not zero, if they were asked for."""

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
    result = partial(MinimalGap, mdp, engine.beta, engine.digits, trajectories)
    gaps = tuple(_settled_gap(plan, place) for place in places) if list_all else None
    if not places:
        return result(None, None, True, gaps)
    contenders = _contenders(plan, places)
    try:
        attained = _settled_gap(plan, _least(plan, contenders))
    except UndecidedError:
        # The search may have used up the engine's budget, so the digits come from a fresh one.
        fresh = Plan(Engine(mdp, engine.beta, digits), plan.policy)
        close = [_settled_gap(fresh, place) for place in contenders]
        value = fresh.engine.settle(lambda: minimum(_cascaded(fresh, place) for place in contenders))
        return result(value, min(close, key=lambda gap: gap.cascaded.arb.mid()), False, gaps)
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


def _settled_gap(plan: Plan, place: _Place) -> Gap:
    engine, (step, state, action, reward) = plan.engine, place
    advantage = engine.settled_advantage(plan.at(step, state), plan.at(step, state, action))
    gap = partial(Gap, step, state, action, Fraction(reward), advantage)
    if engine.beta == 0:
        return gap(cascaded=advantage, semi_normalised=advantage, sign_normalised=Ball(0))
    return gap(
        cascaded=engine.settle(partial(_cascaded, plan, place)),
        semi_normalised=engine.settle(partial(_gap, plan, place, formulas.semi_normalised_gap)),
        sign_normalised=engine.settle(partial(_gap, plan, place, formulas.sign_normalised_gap)),
    )


def _terms(plan: Plan, place: _Place, sign: int) -> list[Term]:
    """A gap as a difference of weights, up to a factor that all gaps share."""
    step, state, action, reward = place
    return [Term(sign, plan.at(step, state), reward), Term(-sign, plan.at(step, state, action), reward)]


def _contenders(plan: Plan, places: list[_Place]) -> list[_Place]:
    """The places whose gap is not certainly above another."""
    engine = plan.engine
    sizes = [abs(engine.nonzero_or_exact(_terms(plan, place, 1))) for place in places]
    ceiling = minimum(sizes)
    return [place for place, size in zip(places, sizes, strict=True) if compare(size, ceiling) != 1]


def _least(plan: Plan, contenders: list[_Place]) -> _Place:
    least, *others = contenders
    for place in others:
        if plan.engine.sign(_terms(plan, place, 1) + _terms(plan, least, -1)) < 0:
            least = place
    return least
