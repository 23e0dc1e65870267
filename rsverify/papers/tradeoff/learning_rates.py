"""The weights that the learning rate gives to past samples. Both sources' Q-learning proofs rest on these."""

from rsverify.agents import rules
from rsverify.arithmetic import Number, sqrt
from rsverify.claims import (
    About,
    Relation,
    all_of,
    assume,
    at_most,
    between,
    claim,
    equal,
    for_each,
    integers,
    product_over,
    sum_over,
)

_PLACE = "Slide 'Mechanism of RSQ'; the paper's Appendix B.3.2"
_WEIGHTS = (
    "The weight of sample i after t visits is alpha_i (1 - alpha_(i+1)) ... (1 - alpha_t). The slides take "
    "these rates from earlier work and do not list their properties."
)
_COUNTS = {"horizon": integers(at_least=1), "visits": integers(at_least=1)}


def _about(title: str, latex: str, reading: str = "") -> About:
    return About(title=title, place=_PLACE, latex=latex, reading=f"{_WEIGHTS} {reading}".strip())


def kept(horizon: Number, since: Number, visits: Number) -> Number:
    """The share of the estimate after visit `since` that the later updates leave."""
    return product_over(
        lambda j: rules.moving_average(1, 0, rules.learning_rate(horizon, j)), since + 1, visits
    )


def weight(horizon: Number, sample: Number, visits: Number) -> Number:
    """alpha_t^i."""
    return rules.moving_average(0, 1, rules.learning_rate(horizon, sample)) * kept(horizon, sample, visits)


@claim(
    "tradeoff.learning-rate",
    _about(
        "Weights of the learning rate",
        r"\alpha_t^i \ge 0, \quad \alpha_t^0 = 0, \quad \sum_{i=1}^t \alpha_t^i = 1",
    ),
    **_COUNTS,
)
def weights_are_a_distribution(horizon: Number, visits: Number) -> Relation:
    """After any visit the starting value has no weight, and the samples' weights are a distribution."""
    return all_of(
        for_each(lambda i: at_most(0, weight(horizon, i, visits)), 1, visits),
        equal(kept(horizon, 0, visits), 0, "start"),
        equal(sum_over(lambda i: weight(horizon, i, visits), 1, visits), 1, "total"),
    )


@claim(
    "tradeoff.learning-rate.largest",
    _about("Largest weight", r"\max_i \alpha_t^i = \alpha_t \le 2H/t"),
    **_COUNTS,
    sample=integers(at_least=1),
)
def newest_weight_is_largest(horizon: Number, visits: Number, sample: Number) -> Relation:
    """No sample weighs more than the newest, whose weight is the rate and is at most 2H/t."""
    assume(at_most(sample, visits))
    rate = rules.learning_rate(horizon, visits)
    return all_of(
        between(weight(horizon, sample, visits), rate, 2 * horizon / visits),
        equal(weight(horizon, visits, visits), rate, "newest"),
    )


@claim(
    "tradeoff.learning-rate.squares",
    _about("Sum of squared weights", r"\sum_{i=1}^t (\alpha_t^i)^2 \le \alpha_t \le 2H/t"),
    **_COUNTS,
)
def squared_weights_are_small(horizon: Number, visits: Number) -> Relation:
    """The squared weights add up to at most the current rate, which is at most 2H/t."""
    squares = sum_over(lambda i: weight(horizon, i, visits) ** 2, 1, visits)
    return between(squares, rules.learning_rate(horizon, visits), 2 * horizon / visits)


@claim(
    "tradeoff.learning-rate.roots",
    _about(
        "Weighted bonuses",
        r"\frac{1}{\sqrt{t}} \le \sum_{i=1}^t \frac{\alpha_t^i}{\sqrt{i}} \le \frac{2}{\sqrt{t}}",
    ),
    **_COUNTS,
)
def weighted_roots(horizon: Number, visits: Number) -> Relation:
    """The weighted mean of 1/sqrt(i) lies between 1/sqrt(t) and 2/sqrt(t)."""
    mean = sum_over(lambda i: weight(horizon, i, visits) / sqrt(i), 1, visits)
    return between(1 / sqrt(visits), mean, 2 / sqrt(visits))


@claim(
    "tradeoff.learning-rate.reuse",
    _about(
        "Total weight of one sample",
        r"\sum_{t=i}^{n} \alpha_t^i = 1 + \frac{1}{H} - \frac{n}{H} \alpha_n^i \le 1 + \frac{1}{H}",
        "The paper uses the bound for its weights phi.",
    ),
    **_COUNTS,
    sample=integers(at_least=1),
)
def each_sample_is_reused_little(horizon: Number, visits: Number, sample: Number) -> Relation:
    """Over any number of visits, the weights of one sample add up to at most 1 + 1/H."""
    assume(at_most(sample, visits))
    total = sum_over(lambda t: weight(horizon, sample, t), sample, visits)
    return all_of(
        equal(total, 1 + 1 / horizon - visits * weight(horizon, sample, visits) / horizon),
        at_most(total, 1 + 1 / horizon),
    )
