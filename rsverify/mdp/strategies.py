"""Hypothesis strategies for MDPs, policies and beta.

They draw small rationals, which shrink to witnesses that a person can read and make exact ties common.
"""

from fractions import Fraction

from hypothesis import strategies as st

from rsverify.arithmetic.exact import whole_number
from rsverify.errors import InputError
from rsverify.mdp.build import build_mdp
from rsverify.mdp.instances import random_mdp
from rsverify.mdp.model import MDP, Policy

__all__ = ["betas", "mdps", "policies"]

_UNIT_REWARDS = st.sampled_from(
    [Fraction(text) for text in ["0", "1", "1/2", "1/4", "3/4", "1/3", "2/3", "1/10", "9/10", "1/200"]]
)
_ANY_REWARDS = _UNIT_REWARDS | st.sampled_from(
    [Fraction(text) for text in ["-1", "2", "-1/2", "5/2", "20", "-100"]]
)
_COMMON_WEIGHTS = [Fraction(weight) for weight in (1, 0, 2, 3, 1, 0, 9)]
_RARE_WEIGHTS = [Fraction(1, 10**3), Fraction(1, 10**12)]
_MODERATE_BETAS = [Fraction(text) for text in ["1", "1/2", "2", "1/4", "3", "1/10", "3/2", "5"]]

_Row = list[tuple[int, Fraction, Fraction]]


def mdps(
    *,
    max_states: int = 3,
    max_actions: int = 3,
    max_horizon: int = 3,
    min_states: int = 1,
    min_actions: int = 1,
    min_horizon: int = 1,
    rare_outcomes: bool = True,
    general: bool = False,
) -> st.SearchStrategy[MDP]:
    """Small MDPs with ties, unreachable states, and (with `rare_outcomes`) probabilities near 1e-12.

    By default they fit the papers' model, give every state every action and start in state 0. `general`
    adds rewards of any sign that depend on the outcome, repeated next states, action sets that differ by
    state, and start distributions.
    """
    sizes = st.tuples(
        _sizes(min_states, max_states, "states"),
        _sizes(min_actions, max_actions, "actions"),
        _sizes(min_horizon, max_horizon, "horizon"),
    )
    weights = st.sampled_from(_COMMON_WEIGHTS + _RARE_WEIGHTS * rare_outcomes)
    # Drawn entry by entry, most MDPs are degenerate somewhere, which would hide faults that need none of it.
    either = _mdps(sizes, weights, general) | st.builds(_generic, sizes, st.integers(0, 9999))
    limits = f"S <= {max_states}, A <= {max_actions} and H <= {max_horizon}"
    return _described(either, f"MDPs {'with any rewards' if general else 'with rewards in [0, 1]'}, {limits}")


def policies(mdp: MDP) -> st.SearchStrategy[Policy]:
    """Deterministic policies of `mdp`, as tuples by step and state."""
    states = range(len(mdp.states))
    steps = [[st.sampled_from(mdp.available(step, state)) for state in states] for step in range(mdp.horizon)]
    return st.tuples(*(st.tuples(*choices) for choices in steps))


def betas(
    *, sign: int | None = None, min_exponent: int = -40, max_exponent: int = 4, zero: bool = False
) -> st.SearchStrategy[Fraction]:
    """Fractions with 10**min_exponent <= |beta| <= 10**max_exponent, about half of them near 1.

    `sign` is 1 or -1 for one sign only. `zero` adds beta = 0.
    """
    if sign not in (None, 1, -1):
        raise InputError(f"sign is {sign!r}; pass 1, -1 or None")
    whole_number(max_exponent, "max_exponent", at_least=min_exponent)
    exponents = sorted(range(min_exponent, max_exponent + 1), key=abs)
    low, high = Fraction(10) ** min_exponent, Fraction(10) ** max_exponent
    powers = st.sampled_from([Fraction(10) ** exponent for exponent in exponents])
    moderate = [size for size in _MODERATE_BETAS if low <= size <= high]
    near_one = st.sampled_from(moderate) if moderate else st.nothing()
    sizes = st.one_of(near_one, near_one.map(Fraction), powers, st.sampled_from([high, low]))
    signed = st.builds(Fraction.__mul__, sizes, st.sampled_from([1, -1] if sign is None else [sign]))
    if zero:
        signed = st.builds(Fraction.__mul__, signed, st.sampled_from([1, 1, 1, 1, 1, 0]))
    size = {None: "|beta|", 1: "beta", -1: "-beta"}[sign]
    return _described(signed, f"1e{min_exponent} <= {size} <= 1e{max_exponent}{', and 0' * zero}")


def _described(strategy: st.SearchStrategy, description: str) -> st.SearchStrategy:
    """A copy that carries the words in which a claim's evidence states its domain."""
    copy = strategy.filter(lambda _: True)
    vars(copy)["description"] = description
    return copy


def _sizes(low: int, high: int, name: str) -> st.SearchStrategy[int]:
    whole_number(low, f"min_{name}")
    size = st.integers(low, whole_number(high, f"max_{name}", at_least=low))
    return st.builds(max, size, size, size)


def _generic(sizes: tuple[int, int, int], seed: int) -> MDP:
    states, actions, horizon = sizes
    return random_mdp(states=states, actions=actions, horizon=horizon, seed=seed, step_dependent=True)


@st.composite
def _mdps(
    draw: st.DrawFn,
    sizes: st.SearchStrategy[tuple[int, int, int]],
    weights: st.SearchStrategy[Fraction],
    general: bool,
) -> MDP:
    states, actions, horizon = draw(sizes)
    rows = []
    for step in range(horizon) if draw(st.booleans()) else [None]:
        for state in range(states):
            choices = _choices(draw, states, actions, weights, general)
            rows += [(state, a, *outcome, step) for a, row in enumerate(choices) for outcome in row]
    start = (
        dict(enumerate(_probabilities(draw, states, weights))) if general and draw(st.booleans()) else {0: 1}
    )
    return build_mdp(rows, horizon=horizon, start=start, states=range(states), actions=range(actions))


def _choices(
    draw: st.DrawFn, states: int, actions: int, weights: st.SearchStrategy[Fraction], general: bool
) -> list[_Row]:
    choices: list[_Row] = []
    for action in range(actions):
        kind = draw(st.sampled_from(["new"] * 5 + ["copy"] + ["missing"] * general)) if action else "new"
        if kind == "new":
            choices.append(_row(draw, states, weights, general))
        else:
            choices.append(choices[0] if kind == "copy" else [])
    return draw(st.permutations(choices)) if general else choices


def _row(draw: st.DrawFn, states: int, weights: st.SearchStrategy[Fraction], general: bool) -> _Row:
    if general:
        results = draw(st.lists(st.tuples(st.integers(0, states - 1), _ANY_REWARDS), min_size=1, max_size=3))
    else:
        reward = draw(_UNIT_REWARDS)
        results = [(target, reward) for target in range(states)]
    probabilities = _probabilities(draw, len(results), weights)
    return [(target, p, reward) for (target, reward), p in zip(results, probabilities, strict=True)]


def _probabilities(draw: st.DrawFn, count: int, weights: st.SearchStrategy[Fraction]) -> list[Fraction]:
    drawn = [draw(weights) for _ in range(count)] if count > 1 else [Fraction(1)]
    if not any(drawn):
        drawn[0] = Fraction(1)
    total = sum(drawn)
    return [weight / total for weight in drawn]
