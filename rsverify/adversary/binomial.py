"""The exact binomial test by which runs refute a statement that holds with high probability."""

from fractions import Fraction
from math import comb

LEVEL = Fraction(1, 10**9)
SUSPICIOUS = Fraction(1, 1000)


def upper_tail(failures: int, runs: int, chance: Fraction) -> Fraction:
    """P(Binomial(runs, chance) >= failures), exactly."""
    bad, whole = chance.as_integer_ratio()
    ways = (comb(runs, k) * bad**k * (whole - bad) ** (runs - k) for k in range(failures, runs + 1))
    return Fraction(sum(ways), whole**runs)
