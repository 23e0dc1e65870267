"""Built-in MDPs. All fit the papers' model: one reward in [0, 1] for each step, state and action."""

import random
from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction

from rsverify.arithmetic.exact import Exact, rational, whole_number
from rsverify.errors import InputError
from rsverify.mdp.build import build_mdp
from rsverify.mdp.limits import MAX_HORIZON, check_transitions, checked_horizon
from rsverify.mdp.model import MDP

__all__ = [
    "cascaded_bandit",
    "clip_trap",
    "normalisation_example",
    "random_mdp",
    "risky_choice",
    "riverswim",
    "tradeoff_bandit",
]


def riverswim(horizon: int = 20, *, states: int = 6) -> MDP:
    """A chain. Action 0 drifts left to a reward of 1/200; action 1 swims upstream to a reward of 1."""
    last = whole_number(states, "the number of states", at_least=2) - 1
    check_transitions(4 * states)
    rows: list[tuple] = [(s, 0, max(s - 1, 0), 1, "1/200" if s == 0 else 0) for s in range(states)]
    rows += [
        (0, 1, 0, "0.7", 0),
        (0, 1, 1, "0.3", 0),
        (last, 1, last, "0.3", 1),
        (last, 1, last - 1, "0.7", 1),
    ]
    for state in range(1, last):
        rows += [(state, 1, state + move, p, 0) for move, p in ((-1, "0.1"), (0, "0.6"), (1, "0.3"))]
    return build_mdp(rows, horizon=horizon)


def risky_choice(horizon: int = 2, *, safe: Exact = "1/2", chance: Exact = "1/2") -> MDP:
    """One choice. Each later step pays `safe` after action 0; after action 1, 1 with `chance` and else 0.

    The states are 0 (the choice), 1 (safe), 2 (won) and 3 (lost).
    """
    safe, chance = _in_unit_interval(safe, "safe"), _in_unit_interval(chance, "chance")
    rows = [(0, 0, 1, 1, 0), (0, 1, 2, chance, 0), (0, 1, 3, 1 - chance, 0)]
    return build_mdp([*rows, *_absorbing({1: safe, 2: 1, 3: 0})], horizon=_two_or_more(horizon))


def normalisation_example(horizon: int = 5, *, early_reward: Exact = 1) -> MDP:
    """Section 4.3 of the cascaded-gaps paper: every reward is 1, but action 1 pays 0 at the last step.

    The paper allows any transitions and none affects a value, so there is one state. `early_reward`
    replaces the rewards before the last step.
    """
    early = _in_unit_interval(early_reward, "early_reward")
    last = checked_horizon(horizon) - 1
    rows = [(0, 0, 0, 1, early), (0, 1, 0, 1, early), (0, 0, 0, 1, 1, last), (0, 1, 0, 1, 0, last)]
    return build_mdp(rows, horizon=horizon)


def two_armed_bandit(horizon: int, chances: tuple[Exact, Exact]) -> MDP:
    """From state 0, action i leads with `chances[i]` to state 1, which pays 1 a step, and else to state 2."""
    rows: list[tuple] = []
    for action, given in enumerate(chances):
        chance = _in_unit_interval(given, f"the chance of arm {action}")
        rows += [(0, action, 1, chance, 0), (0, action, 2, 1 - chance, 0)]
    return build_mdp([*rows, *_absorbing({1: 1, 2: 0})], horizon=_two_or_more(horizon))


def tradeoff_bandit(
    horizon: int = 3, *, base: Exact = "1/4", gap: Exact = "1/8", swapped: bool = False
) -> MDP:
    """The bandit behind the slides' Theorem 13: arm 0 wins with chance `base` + `gap`, arm 1 with `base`.

    The pull takes a step, so a win pays `horizon` - 1, which is the slides' H. They set `base` to
    exp(-beta H). `swapped` exchanges the arms.
    """
    worse = rational(base, "base")
    better = worse + rational(gap, "gap")
    return two_armed_bandit(horizon, (worse, better) if swapped else (better, worse))


def cascaded_bandit(
    horizon: int = 8,
    *,
    base: Exact | None = None,
    gap: Exact | None = None,
    averse: bool = False,
    second: bool = False,
) -> MDP:
    """Bandit I (II with `second`) of the cascaded-gaps paper's appendix C. A win pays `horizon` - 1.

    `base` is the paper's u (1/horizon by default) and `gap` its xi (u/4). Arm 0 wins with chance u + xi;
    arm 1 with u in bandit I and u + 2 xi in II. `averse` is the form for beta < 0, where 1 - u replaces u.
    """
    u = Fraction(1, _two_or_more(horizon)) if base is None else rational(base, "base")
    xi = u / 4 if gap is None else rational(gap, "gap")
    lowest = 1 - u if averse else u
    return two_armed_bandit(horizon, (lowest + xi, lowest + 2 * xi if second else lowest))


def clip_trap(horizon: int = 3, *, slip: Exact = "1/2000") -> MDP:
    """One action and two states, with a true value so near the cap that a clipped average falls below it.

    Step 0 tosses a coin for the state. From state 0, step 1 moves with chance `slip` to state 1, which
    pays nothing from step 2 on.
    """
    slip = _in_unit_interval(slip, "slip")
    horizon = whole_number(horizon, "the horizon", at_least=3, at_most=MAX_HORIZON)
    rows: list[tuple] = [(0, 0, 0, 1, 1), (1, 0, 1, 1, 0), (0, 0, 0, "1/2", 1, 0), (0, 0, 1, "1/2", 1, 0)]
    rows += [(0, 0, 0, 1 - slip, 1, 1), (0, 0, 1, slip, 1, 1), (1, 0, 1, 1, 1, 1)]
    return build_mdp(rows, horizon=horizon)


def random_mdp(
    *,
    states: int = 4,
    actions: int = 2,
    horizon: int = 4,
    seed: int = 0,
    successors: int | None = None,
    step_dependent: bool = False,
) -> MDP:
    """A seeded MDP with rewards in hundredths. Each action has `successors` next states, by default all."""
    whole_number(states, "the number of states")
    whole_number(actions, "the number of actions")
    width = states if successors is None else whole_number(successors, "the number of successors")
    if width > states:
        raise InputError(f"the number of successors is {width}, but there are only {states} states")
    tables = checked_horizon(horizon) if step_dependent else 1
    check_transitions(tables * states * actions * width)
    # Of Python's generator, only random() is promised to give the same numbers in every version.
    uniform = random.Random(whole_number(seed, "the seed", at_least=0)).random

    def rows() -> Iterator[tuple]:
        for step in range(tables):
            for state in range(states):
                for action in range(actions):
                    reward = Fraction(int(101 * uniform()), 100)
                    for target, probability in _random_row(uniform, states, width):
                        yield state, action, target, probability, reward, step

    mdp = build_mdp(rows())
    return mdp if step_dependent else replace(mdp, tables=mdp.tables * checked_horizon(horizon))


def _random_row(uniform: Callable[[], float], states: int, width: int) -> list[tuple[int, Fraction]]:
    weights: dict[int, int] = {}
    for top in range(states - width, states):  # Floyd's way to sample without replacement.
        target = int((top + 1) * uniform())
        weights[top if target in weights else target] = 1 + int(20 * uniform())
    total = sum(weights.values())
    return [(target, Fraction(weight, total)) for target, weight in weights.items()]


def _absorbing(rewards: dict[int, Exact]) -> list[tuple]:
    return [(state, action, state, 1, reward) for state, reward in rewards.items() for action in (0, 1)]


def _two_or_more(horizon: int) -> int:
    return whole_number(horizon, "the horizon", at_least=2, at_most=MAX_HORIZON)


def _in_unit_interval(value: Exact, name: str) -> Fraction:
    exact = rational(value, name)
    if not 0 <= exact <= 1:
        raise InputError(f"{name} is {value}; it must lie in [0, 1]")
    return exact


BUILT_IN: dict[str, Callable[..., MDP]] = {
    "riverswim": riverswim,
    "risky-choice": risky_choice,
    "normalisation-example": normalisation_example,
    "tradeoff-bandit": tradeoff_bandit,
    "cascaded-bandit": cascaded_bandit,
    "clip-trap": clip_trap,
    "random": random_mdp,
}
