"""The update rules as pure functions, to hold beside the pseudocode.

They act on exponential values G = exp(beta Q) and U = exp(beta V), and take mpmath numbers, Balls or sympy
expressions alike. "Slides" are Algorithms 1 and 2 of the slides; equation numbers are the paper's.
"""

from collections.abc import Iterable

from rsverify.arithmetic import Number, exp, expm1, log, maximum, minimum, sqrt

__all__ = [
    "best",
    "bonus",
    "cap",
    "clip",
    "learning_rate",
    "log_term",
    "moving_average",
    "optimistic",
    "sample_mean",
    "target",
]


def cap(beta: Number, steps_left: Number) -> Number:
    """G when every remaining reward is 1; `steps_left` is the sources' H - h + 1."""
    return exp(beta * steps_left)


def target(beta: Number, reward: Number, next_value: Number) -> Number:
    """exp(beta [r + V(s')]), given `next_value` = U(s')."""
    return exp(beta * reward) * next_value


def log_term(*, multiplier: Number, pairs: Number, total_steps: Number, delta: Number) -> Number:
    """log(m SAT / delta), with `pairs` = SA and `total_steps` = T = KH."""
    return log(multiplier * pairs * total_steps / delta)


def bonus(
    beta: Number, *, constant: Number, span: Number, size: Number, log_term: Number, visits: Number
) -> Number:
    """Slides lines 9 and 8, where `span` is H; (5.2) and (5.5), where it is H - h + 1.

    `size` is S for value iteration and H for Q-learning.
    """
    return constant * abs(expm1(beta * span)) * sqrt(size * log_term / visits)


def neutral_bonus(
    *, constant: Number, span: Number, size: Number, log_term: Number, visits: Number
) -> Number:
    """The limit of `bonus` over |beta| as beta tends to 0. It is added to Q itself."""
    return constant * span * sqrt(size * log_term / visits)


def learning_rate(horizon: Number, visits: Number) -> Number:
    """alpha_t, where t counts the present visit."""
    return (horizon + 1) / (horizon + visits)


def sample_mean(counted_targets: Iterable[tuple[Number, Number]], visits: Number) -> Number:
    """Slides (7); (5.1)."""
    return sum(count * value for count, value in counted_targets) / visits


def sample_variance(counted_targets: Iterable[tuple[Number, Number]], mean: Number, visits: Number) -> Number:
    """The mean squared deviation, which Bernstein bonuses use."""
    return sum(count * (value - mean) ** 2 for count, value in counted_targets) / visits


def moving_average(previous: Number, target: Number, rate: Number) -> Number:
    """Slides line 9; (5.4)."""
    return (1 - rate) * previous + rate * target


def optimistic(beta: Number, estimate: Number, bonus: Number) -> Number:
    """Move G in the direction that raises Q."""
    return estimate + bonus if beta > 0 else estimate - bonus


def clip(beta: Number, estimate: Number, cap: Number) -> Number:
    """Slides line 10; the displays after (5.3) and (5.6)."""
    return minimum(cap, estimate) if beta > 0 else maximum(cap, estimate)


def best(beta: Number, estimates: Iterable[Number]) -> Number:
    """U = exp(beta max Q): the least G when beta < 0."""
    return maximum(estimates) if beta > 0 else minimum(estimates)
