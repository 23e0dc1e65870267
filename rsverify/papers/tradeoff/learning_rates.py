"""The weights that the learning rate gives to past samples. Both sources' Q-learning proofs rest on these."""

from rsverify.agents import rules
from rsverify.arithmetic import Number, sqrt
from rsverify.claims import (
    About,
    Relation,
    all_of,
    assume,
    at_least,
    at_most,
    between,
    claim,
    equal,
    integers,
    reals,
)

_PLACE = "Slide 'Mechanism of RSQ'; the paper's Appendix B.3.2"
_INDUCTION = (
    "The weight of sample i after t visits is alpha_i (1 - alpha_(i+1)) ... (1 - alpha_t). The claim is the "
    "base case and the step of an induction on t, each for all H and t. The induction that joins them is not "
    "checked by machine. The slides take these rates from earlier work and do not list their properties."
)
_COUNTS = {"horizon": integers(at_least=1), "visits": integers(at_least=1)}


def _about(title: str, latex: str, reading: str = "") -> About:
    return About(title=title, place=_PLACE, latex=latex, reading=f"{_INDUCTION} {reading}".strip())


@claim(
    "tradeoff.learning-rate",
    _about(
        "Weights of the learning rate",
        r"\alpha_t^i \ge 0, \quad \alpha_t^0 = 0, \quad \sum_{i=1}^t \alpha_t^i = 1",
    ),
    **_COUNTS,
)
def weights_are_a_distribution(horizon: Number, visits: Number) -> Relation:
    """The first rate is 1, every later one lies in [0, 1], and an update keeps the weights' total at 1."""
    rate = rules.learning_rate(horizon, visits + 1)
    return all_of(
        equal(rules.learning_rate(horizon, 1), 1, "base"),
        between(0, rate, 1, "signs"),
        equal(rules.moving_average(1, 1, rate), 1, "step"),
    )


@claim(
    "tradeoff.learning-rate.largest",
    _about("Largest weight", r"\max_i \alpha_t^i = \alpha_t \le 2H/t"),
    **_COUNTS,
)
def newest_weight_is_largest(horizon: Number, visits: Number) -> Relation:
    """An update leaves the previous sample's weight at most the new rate, and each rate is at most 2H/t."""
    rate, next_rate = (rules.learning_rate(horizon, count) for count in (visits, visits + 1))
    return all_of(
        at_most(rules.moving_average(rate, 0, next_rate), next_rate, "step"),
        at_most(rate, 2 * horizon / visits),
    )


@claim(
    "tradeoff.learning-rate.squares",
    _about("Sum of squared weights", r"\sum_{i=1}^t (\alpha_t^i)^2 \le \alpha_t \le 2H/t"),
    **_COUNTS,
    squares=reals(at_least=0),
)
def squared_weights_are_small(horizon: Number, visits: Number, squares: Number) -> Relation:
    """A sum of squared weights that is at most the current rate is at most 2H/t, and an update leaves it at
    most the next rate. The first visit starts so."""
    first, rate, next_rate = (rules.learning_rate(horizon, count) for count in (1, visits, visits + 1))
    assume(at_most(squares, rate))
    return all_of(
        at_most(first**2, first, "base"),
        at_most((1 - next_rate) ** 2 * squares + next_rate**2, next_rate, "step"),
        at_most(squares, 2 * horizon / visits),
    )


@claim(
    "tradeoff.learning-rate.roots",
    _about(
        "Weighted bonuses",
        r"\frac{1}{\sqrt{t}} \le \sum_{i=1}^t \frac{\alpha_t^i}{\sqrt{i}} \le \frac{2}{\sqrt{t}}",
        "The update increases with the sum so far, so the step is checked at the two ends.",
    ),
    **_COUNTS,
)
def weighted_roots(horizon: Number, visits: Number) -> Relation:
    """An update takes 1/sqrt(t) to at least 1/sqrt(t + 1), and 2/sqrt(t) to at most 2/sqrt(t + 1), when the
    new sample is 1/sqrt(t + 1). The first visit starts between the two."""
    rate, root = rules.learning_rate(horizon, visits + 1), 1 / sqrt(visits + 1)
    low, high = (rules.moving_average(end / sqrt(visits), root, rate) for end in (1, 2))
    return all_of(
        between(1, rules.learning_rate(horizon, 1), 2, "base"),
        at_least(low, root, "lower step"),
        at_most(high, 2 * root, "upper step"),
    )


@claim(
    "tradeoff.learning-rate.reuse",
    _about(
        "Total weight of one sample",
        r"\sum_{t=i}^{n} \alpha_t^i = 1 + \frac{1}{H} - \frac{n}{H} \alpha_n^i \le 1 + \frac{1}{H}",
        "Here the induction is on n. The paper uses the bound for its weights phi.",
    ),
    **_COUNTS,
    weight=reals(at_least=0),
)
def each_sample_is_reused_little(horizon: Number, visits: Number, weight: Number) -> Relation:
    """The closed form for the total of one sample's weights is right at its own visit, stays right from each
    visit to the next, and is at most 1 + 1/H."""

    def total(count: Number, last_weight: Number) -> Number:
        return 1 + 1 / horizon - count * last_weight / horizon

    first = rules.learning_rate(horizon, visits)
    following = rules.moving_average(weight, 0, rules.learning_rate(horizon, visits + 1))
    return all_of(
        equal(total(visits, first), first, "base"),
        equal(total(visits, weight) + following, total(visits + 1, following), "step"),
        at_most(total(visits, weight), 1 + 1 / horizon),
    )
