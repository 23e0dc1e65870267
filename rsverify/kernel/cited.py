"""The theorems of probability that are cited and not proved. A proof must show all their hypotheses.

The outcomes w = 1, ..., N have the probabilities chance(w). What is known at a time is a label: two outcomes
cannot be told apart then if their labels are equal. A probability is the mean of an indicator.
"""

from typing import Any

from rsverify.terms.notation import (
    Expr,
    Index,
    Prop,
    between,
    both,
    each,
    exceeds,
    exp,
    implies,
    log,
    reaches,
    same,
    sign,
    symbols,
    total,
    unknown,
    whole,
)

N, K, H, S, m, x, width = symbols("N K H S m x width")
w, v, k, h, t = Index("w", 1, N), Index("v", 1, N), Index("k", 1, K), Index("h", 1, H), Index("t", 1, S)
chance = unknown("chance", w)


def mean(value: Any) -> Expr:
    return total(w, chance * value)


def agrees(value: Expr) -> Prop:
    """The value is the same at the outcomes w and v."""
    return value == value.at(w=v)


def is_known(value: Expr, label: Expr) -> Prop:
    """The value is the same at any two outcomes with one label."""
    return each(w, v, implies(agrees(label), agrees(value)))


def mean_like(value: Expr, label: Expr) -> Expr:
    """The mean of the value over the outcomes with the label of v, times their probability."""
    return mean(same(label, label.at(w=v)) * value)


IS_LAW = both(whole(N), N >= 1, each(w, chance >= 0), total(w, chance) == 1)


def _azuma() -> Prop:
    """Azuma (1967) and Hoeffding (1963), for K H steps taken in K rows: `forecast` is the mean of `draw`."""
    past, draw, forecast = (unknown(name, k, h, w) for name in ("past", "draw", "forecast"))
    later = past.at(h=h + 1)
    hypotheses = both(
        IS_LAW,
        both(whole(K), whole(H), K >= 1, H >= 1, x >= 0, width > 0),
        each(k, h, is_known(past, later)),
        each(k.over(1, K - 1), is_known(past.at(h=H + 1), past.at(k=k + 1, h=1))),
        each(k, h, is_known(forecast, past)),
        each(k, h, is_known(draw, later)),
        each(k, h, w, between(-width, 2 * draw, width)),
        each(k, h, v, mean_like(draw - forecast, past) == 0),
    )
    return implies(
        hypotheses, mean(reaches(total(k, h, forecast - draw), x)) <= exp(-2 * x**2 / (K * H * width**2))
    )


def _weissman() -> Prop:
    """Weissman, Ordentlich, Seroussi, Verdu and Weinberger (2003), for the first m draws that are kept.

    Whether a draw is kept is known before it is made, and a kept draw has the law p given the past, so the
    kept draws are independent. seen(k, t, w) counts those before the k-th that gave t.
    """
    before, after, kept, draw = (unknown(name, k, w) for name in ("before", "after", "kept", "draw"))
    p, seen = unknown("p", t), unknown("seen", k, t, w)
    hypotheses = both(
        IS_LAW,
        both(whole(K), whole(S), whole(m), K >= 1, S >= 1, m >= 1, x > 0),
        each(k, is_known(before, after)),
        each(k.over(1, K - 1), is_known(after, before.at(k=k + 1))),
        each(k, is_known(kept, before)),
        each(k, is_known(draw, after)),
        each(k, w, both(whole(kept), between(0, kept, 1), t.holds(draw))),
        each(k, v, t, implies(kept.at(w=v) == 1, mean_like(same(draw, t) - p, before) == 0)),
        each(t, w, seen.at(k=1) == 0),
        each(k.over(1, K - 1), t, w, seen.at(k=k + 1) == seen + kept * same(draw, t)),
    )
    strays = same(total(t, seen), m) * exceeds(total(t, abs(seen - m * p)), x)
    return implies(hypotheses, mean(sign(total(k, strays))) <= (exp(S * log(2)) - 2) * exp(-(x**2) / (2 * m)))


THEOREMS = {"the Azuma-Hoeffding inequality": _azuma(), "Weissman's inequality": _weissman()}
