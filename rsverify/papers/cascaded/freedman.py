"""Lemma D.4, on martingales small enough for exact probabilities."""

from collections import Counter
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from hypothesis import strategies as st

from rsverify.arithmetic import Ball, Number, exp
from rsverify.claims import About, Relation, all_of, at_most, claim

_SIZES = st.sampled_from([Fraction(1), Fraction(1, 2), Fraction(1, 4), Fraction(1, 20)])
MARTINGALES: dict[str, Any] = {
    "when_ahead": st.tuples(_SIZES, _SIZES),
    "when_behind": st.tuples(_SIZES, _SIZES),
    "steps": st.integers(1, 6),
}
Move = tuple[Fraction, Fraction]


def tails_within(
    bound: Callable[[Number, Number, Number], Number], when_ahead: Move, when_behind: Move, steps: Number
) -> Relation:
    """Compare P(sum >= u, variance <= v) with bound(u, v, B) at every (u, v) where the probability jumps.

    A move (up, down) adds `up` or takes `down`, with the chances that make its mean 0. Which move is made
    depends on the sum so far, so the steps are not independent.
    """
    law: dict[tuple[Fraction, Fraction], Any] = {(Fraction(0), Fraction(0)): Fraction(1)}
    for _ in range(int(steps)):
        earlier, law = law, Counter()
        for (total, variance), chance in earlier.items():
            up, down = when_ahead if total > 0 else when_behind
            law[total + up, variance + up * down] += chance * down / (up + down)
            law[total - down, variance + up * down] += chance * up / (up + down)
    largest = Ball(max(*when_ahead, *when_behind))
    return all_of(
        at_most(sum(p for (x, w), p in law.items() if x >= u and w <= v), bound(Ball(u), Ball(v), largest))
        for u in {total for total, _ in law if total > 0}
        for v in {variance for total, variance in law if total >= u}
    )


@claim(
    "cascaded.lemma-d.4",
    About(
        title="Lemma D.4",
        place="Appendix D",
        latex=r"\mathbb{P}\Big[\sum_i Z_i \ge u,\ \chi \le v\Big] \le \exp\Big(\frac{-u^2}{2v + 2uB/3}\Big)",
        reading="This is Freedman's inequality, a classical theorem. We test the printed form and do not "
        "reprove it.",
    ),
    **MARTINGALES,
)
def freedman(when_ahead: Move, when_behind: Move, steps: Number) -> Relation:
    """A martingale with steps of size at most B rarely reaches u while its conditional variance stays
    under v."""
    return tails_within(
        lambda u, v, size: exp(-(u**2) / (2 * v + 2 * u * size / 3)), when_ahead, when_behind, steps
    )
