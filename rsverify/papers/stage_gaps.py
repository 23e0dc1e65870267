"""The paper's quantities at a stage of an episode."""

from rsverify.arithmetic import Number, exp
from rsverify.claims import Relation, Stage, all_of, between
from rsverify.planning import cascaded_gap, semi_normalised_gap


def gap(at: Stage, beta: Number) -> Number:
    """The cascaded gap (4.3); at beta = 0, the risk-neutral gap (4.1)."""
    value, q_value = at.optimal_value(beta), at.optimal_q(beta)
    return cascaded_gap(value, q_value, reward_so_far=at.earned, beta=beta, horizon=at.horizon)


def semi_gap(at: Stage, beta: Number) -> Number:
    return semi_normalised_gap(at.optimal_value(beta), at.optimal_q(beta), reward_so_far=at.earned, beta=beta)


def exponential_shortfall(at: Stage, beta: Number) -> Number:
    """Z* - Z^pi for the Z of Fact 4.3 as printed, exp(beta (R + V))."""
    return exp(beta * (at.earned + at.optimal_value(beta))) - exp(beta * (at.earned + at.policy_value(beta)))


def values_in_order(at: Stage, beta: Number) -> Relation:
    """0 <= V^pi <= V* <= H - h + 1. A claim that starts with this gives its induction enough to go on."""
    best = at.optimal_value(beta)
    return all_of(between(0, at.policy_value(beta), best), between(0, best, at.steps_left))
