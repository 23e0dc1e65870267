"""The gaps of the cascaded-gaps paper, as pure functions of numbers.

`value` is V*_h(s), `q_value` is Q*_h(s, a) and `reward_so_far` is the reward collected before step h. They
may be Balls, mpmath numbers or sympy expressions; a symbolic beta must be declared positive or negative.
At beta = 0 each formula gives its limit.
"""

from rsverify.arithmetic import Number, exp, expm1


def neutral_gap(value: Number, q_value: Number) -> Number:
    """V* - Q*: equation (4.1)."""
    return value - q_value


def semi_normaliser(beta: Number, horizon: Number) -> Number:
    """psi-bar of appendix A: 1 for beta > 0 and exp(-beta H) for beta < 0."""
    return exp(-beta * horizon) if beta < 0 else 1


def normaliser(beta: Number, horizon: Number) -> Number:
    """psi of equation (4.3), for beta other than 0."""
    return semi_normaliser(beta, horizon) / beta


def semi_normalised_gap(value: Number, q_value: Number, *, reward_so_far: Number, beta: Number) -> Number:
    """exp(beta R) (exp(beta V*) - exp(beta Q*)) / beta: appendix A."""
    if beta == 0:
        return neutral_gap(value, q_value)
    # Factored, so that nothing cancels when beta or V* - Q* is tiny.
    return exp(beta * (reward_so_far + q_value)) * expm1(beta * (value - q_value)) / beta


def cascaded_gap(
    value: Number, q_value: Number, *, reward_so_far: Number, beta: Number, horizon: Number
) -> Number:
    """psi exp(beta R) (exp(beta V*) - exp(beta Q*)): equation (4.3)."""
    gap = semi_normalised_gap(value, q_value, reward_so_far=reward_so_far, beta=beta)
    return semi_normaliser(beta, horizon) * gap


def sign_normalised_gap(value: Number, q_value: Number, *, reward_so_far: Number, beta: Number) -> Number:
    """The cascaded gap with the sign of beta in place of psi: section 4.3."""
    return abs(beta) * semi_normalised_gap(value, q_value, reward_so_far=reward_so_far, beta=beta)


def policy_gap(value: Number, policy_q_value: Number, *, reward_so_far: Number, beta: Number) -> Number:
    """The policy-controlled gap of V* over Q^pi: appendix A. `semi_normaliser` times it is normalised."""
    return semi_normalised_gap(value, policy_q_value, reward_so_far=reward_so_far, beta=beta)


def optimism_gap(estimate: Number, value: Number, *, reward_so_far: Number, beta: Number) -> Number:
    """The gap of an agent's Q^k over V*: appendix A. `semi_normaliser` times it is normalised."""
    return semi_normalised_gap(estimate, value, reward_so_far=reward_so_far, beta=beta)


def exponential_regret(value: Number, policy_value: Number, *, beta: Number) -> Number:
    """One episode's (exp(beta V*) - exp(beta V^pi)) / beta: appendix A."""
    return semi_normalised_gap(value, policy_value, reward_so_far=0, beta=beta)
