"""Small MDPs with the solvers' own tables, as examples for the hypotheses of the written proofs."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache, partial
from typing import Any

from rsverify.arithmetic import Ball
from rsverify.deduction.examples import Example
from rsverify.mdp import MDP
from rsverify.mdp.instances import random_mdp
from rsverify.planning import evaluate, optimal_values, policy_values, solve
from rsverify.planning.bellman import entropic_value, expectation_over

BETAS = tuple(map(Fraction, ("2", "-3", "1/4", "-1/5")))
SMALL_BETAS = tuple(map(Fraction, ("1/3", "-1/3", "1/10000", "-1/10000")))
_MDP = partial(random_mdp, states=3, actions=2, horizon=3, seed=1, step_dependent=True)


def from_one(table: Any, shift: int = 0) -> Callable[..., float]:
    """Nested lists as a function of indices that count from 1."""

    @cache
    def entry(*indices: float) -> float:
        found = table
        for index in indices:
            found = found[int(index) - 1]
        return float(found) + shift

    return entry


def laws() -> Iterator[Example]:
    chances, returns = (
        [Fraction(1, 6), Fraction(1, 2), Fraction(1, 3)],
        [Fraction(3), Fraction(-2), Fraction(0)],
    )
    expectation = expectation_over(zip(returns, chances, strict=True))
    for beta, larger in ((-40, -1), (-1, 2), (2, 40), (40, 40)):
        values = {name: entropic_value(expectation, Ball(x)) for name, x in (("F", beta), ("G", larger))}
        law = {"n": 3, "p": from_one(chances), "f": from_one(returns), "least": 2, "greatest": 1}
        yield law | {"beta": beta, "larger": larger} | {name: float(x) for name, x in values.items()}


def tables(mark: str, solved: Any) -> dict[str, Any]:
    return {f"V_{mark}": from_one(solved.values), f"Q_{mark}": from_one(solved.q_values)}


def solved(mdp: MDP, beta: Fraction, *, is_certified: bool = True, policy: Any = None) -> dict[str, Any]:
    """The optimal tables and a policy's, at beta and at 0, by the certified solver or the textbook one."""
    steps, states, actions = range(mdp.horizon), range(len(mdp.states)), range(len(mdp.actions))
    policy = policy or [[(step + state) % len(actions) for state in states] for step in steps]
    rows = [[[mdp.outcomes(h, s, a) for a in actions] for s in states] for h in steps]
    example = {"S": len(states), "A": len(actions), "H": mdp.horizon, "beta": float(beta)} | {
        "r": from_one([[[row[0].reward for row in choices] for choices in table] for table in rows]),
        "P": cache(lambda h, s, a, t: float(sum(p for p, to, _ in _at(rows, h, s, a) if to == t - 1))),
        "policy": from_one(policy, 1),
    }
    for suffix, rate in (("", beta), ("0", Fraction(0))):
        best = solve(mdp, rate)
        example[f"greedy_star{suffix}"] = from_one(best.policy, 1)
        example |= tables(f"star{suffix}", best if is_certified else optimal_values(mdp, Ball(rate)))
        played = evaluate(mdp, policy, rate) if is_certified else policy_values(mdp, policy, Ball(rate))
        example |= tables(f"pi{suffix}", played)
    return example


def _at(table: Any, *indices: float) -> Any:
    for index in indices:
        table = table[int(index) - 1]
    return table


@cache
def solved_mdps(betas: tuple[Fraction, ...] = BETAS) -> list[dict[str, Any]]:
    return [solved(_MDP(), beta, is_certified=which) for beta in betas for which in (True, False)]


def episodes_played() -> Iterator[Example]:
    """The policy and the start change between episodes."""
    mdp, policies = _MDP(), [[[(k * h + s) % 2 for s in range(3)] for h in range(3)] for k in range(2)]
    for beta in BETAS[:2]:
        played = [evaluate(mdp, policy, beta) for policy in policies]
        yield solved(mdp, beta) | {
            "K": 2,
            "policy": from_one(policies, 1),
            "start": from_one([3, 1]),
            "V_pi": from_one([each.values for each in played]),
            "Q_pi": from_one([each.q_values for each in played]),
        }


def unfolded(
    example: Example, step: int, state: int, choose: Callable[[int, int, int], float]
) -> dict[str, Any]:
    """With all the trajectories from a step and state. choose(h, s, w) is the action on the w-th."""
    levels, taken = {step: [(1.0, state, 0.0)]}, {}
    for h in range(step, example["H"] + 1):
        taken[h] = [choose(h, s, w) for w, (_, s, _) in enumerate(levels[h], 1)]
        levels[h + 1] = [
            (chance * example["P"](h, s, a, t), t, earned + example["r"](h, s, a))
            for (chance, s, earned), a in zip(levels[h], taken[h], strict=True)
            for t in range(1, example["S"] + 1)
        ]
    columns = {
        name: lambda h, w, place=place: _at(levels[h], w)[place]
        for place, name in enumerate(("chance", "state", "earned"))
    }
    own = {
        "h0": step,
        "s0": state,
        "count": lambda h: len(levels[h]),
        "action": lambda h, w: _at(taken[h], w),
    }
    return {**example, **columns, **own}


def following(
    example: Example, policy: str, step: int, state: int, first: float | None = None
) -> dict[str, Any]:
    return unfolded(
        example, step, state, lambda h, s, _: first if first and h == step else example[policy](h, s)
    )


def policy_paths() -> list[Example]:
    origins = (1, 1, 1), (1, 3, 2), (2, 2, 1), (3, 1, 2)
    return [following(example, "policy", *origin) for example in solved_mdps() for origin in origins]


def nearly_neutral_paths() -> list[Example]:
    return [following(example, "policy", 1, 2) for example in solved_mdps(SMALL_BETAS)]


def rival_paths() -> Iterator[Example]:
    for example in solved_mdps():
        yield from (following(example, "greedy_star", 1, 2, first) | {"is_greedy": 1} for first in (1, 2))
        yield unfolded(example, 1, 1, lambda h, s, w: 1 + w // 2 % 2) | {"is_greedy": 0}
