"""Hypothesis strategies for MDPs, policies and beta."""

from fractions import Fraction
from typing import Any

from hypothesis import strategies as st

from rsverify.arithmetic.exact import whole_number
from rsverify.errors import InputError
from rsverify.mdp.families import Betas, Mdps, Policies, Sizes
from rsverify.mdp.model import MDP, Policy

__all__ = ["betas", "mdps", "policies"]


def mdps(
    *,
    max_states: int | None = None,
    max_actions: int | None = None,
    max_horizon: int | None = None,
    min_states: int = 1,
    min_actions: int = 1,
    min_horizon: int = 1,
    rare_outcomes: bool = True,
    general: bool = False,
) -> st.SearchStrategy[MDP]:
    """Small MDPs with ties, unreachable states, and (with `rare_outcomes`) probabilities near 1e-12.

    A size with no maximum is drawn up to 3. As the domain of a claim, with no `max_horizon`, it also holds
    MDPs of up to 128 steps.

    By default they fit the papers' model, give every state every action and start in state 0. `general`
    adds rewards of any sign that depend on the outcome, repeated next states, action sets that differ by
    state, and start distributions.
    """
    family = Mdps(
        states=_sizes(min_states, max_states, "states"),
        actions=_sizes(min_actions, max_actions, "actions"),
        horizon=_sizes(min_horizon, max_horizon, "horizon"),
        rare_outcomes=rare_outcomes,
        general=general,
    )
    limits = {"S": max_states, "A": max_actions, "H": max_horizon}
    words = [f"MDPs {'with any rewards' if general else 'with rewards in [0, 1]'}"]
    return strategy_of(family, ", ".join(words + [f"{x} <= {most}" for x, most in limits.items() if most]))


def policies(mdp: MDP) -> st.SearchStrategy[Policy]:
    """Deterministic policies of `mdp`, as tuples by step and state."""
    return strategy_of(Policies(mdp), "policies")


vars(policies)["sampler_for"] = Policies


def betas(
    *, sign: int | None = None, min_exponent: int = -40, max_exponent: int = 4, zero: bool = False
) -> st.SearchStrategy[Fraction]:
    """Fractions with 10**min_exponent <= |beta| <= 10**max_exponent, about half of them near 1.

    `sign` is 1 or -1 for one sign only. `zero` adds beta = 0.
    """
    if sign not in (None, 1, -1):
        raise InputError(f"sign is {sign!r}; pass 1, -1 or None")
    whole_number(max_exponent, "max_exponent", at_least=min_exponent)
    family = Betas(
        signs=(1, -1) if sign is None else (sign,), exponents=range(min_exponent, max_exponent + 1), zero=zero
    )
    size = {None: "|beta|", 1: "beta", -1: "-beta"}[sign]
    return strategy_of(family, f"1e{min_exponent} <= {size} <= 1e{max_exponent}{', and 0' * zero}")


def strategy_of(sampler: Any, description: str = "") -> st.SearchStrategy:
    """Hypothesis makes the sampler's choices. A claim finds the sampler, and words for its domain, on it."""
    strategy = _drawn(sampler.draw)
    vars(strategy).update(sampler=sampler, description=description)
    return strategy


@st.composite
def _drawn(draw: st.DrawFn, make: Any) -> Any:
    return make(lambda options: options[draw(st.integers(0, len(options) - 1))])


def _sizes(low: int, high: int | None, name: str) -> Sizes:
    low = whole_number(low, f"min_{name}")
    return Sizes(low, None if high is None else whole_number(high, f"max_{name}", at_least=low))
