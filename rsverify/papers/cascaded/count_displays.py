"""Displays (B.1), (B.3) and (B.6): how the proofs of Lemmas B.2 and B.3 put their parts together.

`growth` is exp(|beta| H) - 1, `level` is the logarithm theta, and `count` is M, the selected episodes.
"""

from collections.abc import Callable

from rsverify.agents import rules
from rsverify.arithmetic import Number, exp, sqrt
from rsverify.claims import (
    About,
    Relation,
    assume,
    at_most,
    claim,
    equal,
    for_each,
    integers,
    product_over,
    reals,
    sequences,
    sum_over,
)

Sequence = Callable[[Number], Number]
_POSITIVE, _WHOLE = reals(above=0), integers(at_least=1)
_SHARED = {"horizon": _WHOLE, "growth": _POSITIVE, "constant": _POSITIVE, "level": _POSITIVE, "count": _WHOLE}
_DEDUCTION = "Only the deduction is claimed. What it starts from holds with high probability at best"


@claim(
    "cascaded.lemma-b.2.unrolling",
    About(
        title="Unrolling the excess",
        place="Equation (B.1)",
        latex=r"X_1 \le 2c (e^{|\beta| H} - 1) \sqrt{2 H^2 S^2 A M \vartheta^2} "
        r"+ (e^{|\beta| H} - 1) \sqrt{2 H M \vartheta}",
        reading=f"{_DEDUCTION}, and has claims of its own under Lemma B.2. X_h is the normalised excess of "
        "step h, summed over the M selected episodes, and so are the bonus and the noise. The display leaves "
        "psi-bar off its left side, a slip.",
    ),
    **_SHARED,
    states=_WHOLE,
    actions=_WHOLE,
    excess=sequences(reals()),
    bonus=sequences(reals()),
    noise=sequences(reals()),
)
def excess_unrolls(excess: Sequence, bonus: Sequence, noise: Sequence, **sizes: Number) -> Relation:
    """If the summed excess obeys its one-step recursion, and the bonuses and the noise meet their bounds,
    then it meets (B.1)."""
    horizon, growth, level, count = (sizes[name] for name in ("horizon", "growth", "level", "count"))
    of_one_step = sizes["constant"] * growth * sizes["states"] * level * sqrt(2 * sizes["actions"] * count)
    of_noise = growth * sqrt(2 * horizon * count * level)
    assume(
        equal(excess(horizon + 1), 0),
        for_each(lambda h: at_most(excess(h), excess(h + 1) + 2 * bonus(h) + noise(h)), 1, horizon),
        for_each(lambda h: at_most(bonus(h), of_one_step), 1, horizon),
        at_most(sum_over(noise, 1, horizon), of_noise),
    )
    return at_most(excess(1), 2 * horizon * of_one_step + of_noise)


@claim(
    "cascaded.lemma-b.3.first-visits",
    About(
        title="The cost of first visits",
        place="Equation (B.3)",
        latex=r"\sum_{i} \alpha_{t_i}^0 \le S A",
        reading="Divided by exp(beta (H - h + 1)) - 1. No weight is negative, so the worst selection is of "
        "every visit: pair p has `visits(p)` of them, and its n-th follows t = n - 1 others. The text's "
        "alpha_t^i = 1 is a slip for alpha_t^0.",
    ),
    horizon=_WHOLE,
    pairs=_WHOLE,
    visits=sequences(_WHOLE),
)
def first_visits_are_few(horizon: Number, pairs: Number, visits: Sequence) -> Relation:
    """Over all the visits of one step, the weights of the starting value add up to at most the number of
    pairs."""

    def start_weight(earlier: Number) -> Number:
        return product_over(lambda j: 1 - rules.learning_rate(horizon, j), 1, earlier)

    return at_most(sum_over(lambda pair: sum_over(start_weight, 0, visits(pair) - 1), 1, pairs), pairs)


def _of_one_step(pairs: Number, **sizes: Number) -> Number:
    """The bounds (B.3) and (B.4) together."""
    root = sqrt(pairs * sizes["count"] * sizes["horizon"] * sizes["level"])
    return sizes["growth"] * (pairs + 16 * sizes["constant"] * root)


@claim(
    "cascaded.lemma-b.3.unrolling",
    About(
        title="Unrolling the errors",
        place="Equations (B.5) and (B.6)",
        latex=r"X_1 \le (e^{\beta H} - 1)(e H S A + 16 e H c \sqrt{S A M H \vartheta})",
        reading=f"{_DEDUCTION}. X_h is the weighted sum of the errors of step h, with its factor "
        "exp(beta (h - 1)) and with weights of at most 1 that add up to at most M. The text gives the "
        "recursion only for the weights 0 and 1, and the later steps need it for the weights phi/(1 + 1/H).",
    ),
    **_SHARED,
    pairs=_WHOLE,
    errors=sequences(reals()),
)
def errors_unroll(errors: Sequence, pairs: Number, **sizes: Number) -> Relation:
    """If each step's errors are at most (B.3) and (B.4) plus 1 + 1/H times those of the next, then they meet
    (B.6)."""
    horizon, cost = sizes["horizon"], _of_one_step(pairs, **sizes)
    assume(
        equal(errors(horizon + 1), 0),
        for_each(lambda h: at_most(errors(h), cost + (1 + 1 / horizon) * errors(h + 1)), 1, horizon),
    )
    return at_most(errors(1), exp(1) * horizon * cost)
