"""MDPs with their trajectories and the solvers' gaps, as examples for the hypotheses of gap_proofs.py."""

from fractions import Fraction
from functools import cache
from itertools import accumulate, pairwise, product
from typing import Any

from rsverify.arithmetic import Ball
from rsverify.deduction.examples import Example
from rsverify.mdp import MDP, build_mdp
from rsverify.mdp.instances import normalisation_example, random_mdp
from rsverify.papers.solved_examples import BETAS, SMALL_BETAS, from_one, solved, tables
from rsverify.planning import cascaded_gap, evaluate, minimal_gap, solve
from rsverify.planning.gaps import Trajectories

_SIGNS = BETAS[:2]


def all_or_nothing(horizon: int) -> MDP:
    """Every step pays 1, unless the first action is wrong."""
    rows = [(state, action, state, 1, 1 - state) for state in (0, 1) for action in (0, 1)]
    return build_mdp([*rows, (0, 0, 0, 1, 1, 0), (0, 1, 1, 1, 0, 0)], horizon=horizon)


def _random() -> MDP:
    return random_mdp(states=2, horizon=2, seed=1, step_dependent=True)


def with_gaps(mdp: MDP, beta: Fraction, reading: Trajectories = "free") -> dict[str, Any]:
    example, steps = solved(mdp, beta), range(1, mdp.horizon + 1)
    states, actions = range(1, example["S"] + 1), range(1, example["A"] + 1)
    paths = [
        path
        for path in product(product(states, actions), repeat=mdp.horizon)
        if reading == "free"
        or (path[0][0] == 1 and all(example["P"](h, *x, y[0]) for h, (x, y) in enumerate(pairwise(path), 1)))
    ]
    rewards = ([example["r"](h, *pair) for h, pair in enumerate(path, 1)] for path in paths)
    earned = from_one([list(accumulate(row, initial=0)) for row in rewards])
    state, action = (from_one([[pair[place] for pair in path] for path in paths]) for place in (0, 1))

    @cache
    def gap(i: int, h: int, a: int, suffix: str = "") -> float:
        numbers = example[f"V_star{suffix}"](h, state(i, h)), example[f"Q_star{suffix}"](h, state(i, h), a)
        value, q_value, so_far = (Ball(Fraction(x)) for x in (*numbers, earned(i, h)))
        rate = Ball(0 if suffix else beta)
        return float(cascaded_gap(value, q_value, reward_so_far=so_far, beta=rate, horizon=mdp.horizon))

    example |= {"M": len(paths), "state": state, "action": action, "earned": earned, "gap": gap}
    for suffix, rate in (("", beta), ("0", Fraction(0))):
        least = float(Ball(minimal_gap(mdp, rate, trajectories=reading).value))
        places = product(range(1, len(paths) + 1), steps, actions)
        _, place = min((abs(gap(*place, suffix) - least), place) for place in places)
        example[f"least{suffix}"] = least
        example |= {f"{index}_least{suffix}": x for index, x in zip("iha", place, strict=True)}
    return example


def any_mdp() -> list[Example]:
    cases: list[tuple[MDP, Trajectories]] = [
        (_random(), "free"),
        (_random(), "reachable"),
        (normalisation_example(3), "free"),
    ]
    return [with_gaps(mdp, beta, reading) for mdp, reading in cases for beta in _SIGNS]


def optimal_policies() -> list[Example]:
    mdp, examples = _random(), list[Example]()
    for beta in _SIGNS:
        example = with_gaps(mdp, beta)
        for suffix, rate in (("", beta), ("0", Fraction(0))):
            policy = solve(mdp, rate).policy
            example |= {f"policy{suffix}": from_one(policy, 1)} | tables(
                f"pi{suffix}", evaluate(mdp, policy, rate)
            )
        examples.append(example)
    return examples


def nearly_neutral() -> list[Example]:
    return [with_gaps(_random(), beta) for beta in SMALL_BETAS]


def lasting_ties() -> list[Example]:
    return [with_gaps(mdp, beta) for mdp in (_random(), normalisation_example(3)) for beta in SMALL_BETAS[2:]]


def printed() -> list[Example]:
    return [
        with_gaps(normalisation_example(horizon, early_reward=int(beta > 0)), beta)
        | {"early": int(beta > 0), "favoured": 1}
        for horizon in (1, 3)
        for beta in map(Fraction, (1, -1, 2, -3))
    ]


def choice_first() -> list[Example]:
    return [with_gaps(all_or_nothing(horizon), beta) for horizon in (1, 2) for beta in _SIGNS]
