"""Lemmas about the Kullback-Leibler divergence between laws on finitely many outcomes."""

from fractions import Fraction

from rsverify.arithmetic import Number
from rsverify.deduction.proofs import Proof
from rsverify.deduction.settings import Lemma, Setting
from rsverify.deduction.tracing import traced
from rsverify.papers.bandits import divergence
from rsverify.terms.notation import (
    Expr,
    Index,
    between,
    both,
    each,
    exp,
    implies,
    log,
    symbols,
    total,
    unknown,
)

n, x, y, z, most = symbols("n x y z most")
i = Index("i", 1, n)
p, q, f, test = (unknown(name, i) for name in ("p", "q", "f", "test"))


def between_coins(first: Number, second: Number) -> Expr:
    return traced(lambda: divergence(first, second))


_LAWS = Setting("divergences", (n, most))
_ARE_LAWS = _LAWS.suppose(
    "p and q are laws.", both(each(i, p >= 0), total(i, p) == 1, total(i, q) == 1), usual=True
)
_RATIO = _LAWS.suppose("f is the logarithm of p/q.", each(i, q == p * exp(-f)))
_LAWS.suppose("Their divergence is at most `most`.", total(i, p * f) <= most)
_LAWS.suppose("A test chooses q with some probability.", each(i, between(0, test, 1)), usual=True)
_SQUARE, _TANGENT = Lemma((x - y) ** 2 >= 0), Lemma(exp(x) >= exp(y) * (1 + x - y))


@_LAWS.line(total(i, p * test + q * (1 - test)) >= exp(-most) / 2)
def bretagnolle_huber(proof: Proof) -> object:
    """The test's two chances of error add up to at least half of exp(-most)."""
    level, root = exp(-most / 2), exp(-f / 2)
    with proof.proving(
        each(i, 2 * p * level**2 * (2 + most - f) <= 4 * (p * test + q * (1 - test)) + level**2 * (p + q))
    ) as term:
        term.have(p * test * (2 - level * root) ** 2 >= 0, _SQUARE.applied(x=2, y=level * root) * (p * test))
        term.have(p * (1 - test) >= 0, term.have(test <= 1) * p)
        other = _SQUARE.applied(x=2 * root, y=level) * (p * (1 - test))
        term.have(p * (1 - test) * (2 * root - level) ** 2 >= 0, other)
        term.have(
            p * (1 - test) * (level * root) ** 2 >= 0, term.have(p * (1 - test) >= 0) * (level * root) ** 2
        )
        term.have(p * test * level**2 >= 0)
        tangent = _TANGENT.applied(x=-f / 2, y=-most / 2) * (p * level)
        term.have(2 * p * level * root >= p * level**2 * (2 + most - f), tangent)
        term.by(_RATIO)
    errors = p * test + q * (1 - test)
    proof.summed(i, 2 * p * level**2 * (2 + most - f) <= 4 * errors + level**2 * (p + q), term)
    return proof.have(total(i, p * f) <= most) * level**2, _ARE_LAWS


_COINS = Setting("divergences", (x, y))
_COINS.suppose("x and y are the chances of two coins.", both(x > 0, x < 1, y > 0, y < 1))
_ABOVE = Lemma(implies((x > 0) & (y > 0), x * log(x / y) >= x - y))
is_not_negative = _COINS.have(
    "Their divergence is not negative, and is positive if y is the larger.",
    (between_coins(x, y) >= 0) & implies(x < y, between_coins(x, y) > 0),
    _ABOVE.applied(),
    _ABOVE.applied(x=1 - x, y=1 - y),
    Lemma(implies((x > 0) & (x < y), x * log(x / y) > x - y)).applied(),
)

_SAME = _COINS.extended()
_SAME.suppose("They are the same.", x == y)


@_SAME.line(between_coins(x, y) == 0)
def vanishes(proof: Proof) -> object:
    """So their divergence is 0."""
    is_zero = Lemma(implies((x > 0) & (x == y), x * log(x / y) == 0))
    return is_zero.applied(), is_zero.applied(x=1 - x, y=1 - y)


_CURVE = Fraction(4, 5)
_NEAR_ONE = Lemma(implies(2 * z >= 1, -log(z) <= 1 - z + _CURVE * (z - 1) ** 2))
_FLIPPED = Lemma(implies((x > 0) & (y > 0), log(x / y) == -log(y / x)))
_PARTS = Setting("divergences", (x, y))
_PARTS.suppose("y is at least half of x.", both(x > 0, 2 * y >= x))


_PARABOLA = x - y + _CURVE * (x - 2 * y + y**2 / x)


@_PARTS.line(x * log(x / y) <= _PARABOLA)
def _one_side(proof: Proof) -> object:
    """One term of a divergence is under a parabola."""
    proof.have(2 * y / x >= 1, proof.have(2 * y >= x) * (1 / x))
    return _NEAR_ONE.applied(z=y / x) * x, _FLIPPED.applied() * x


_COINS.suppose("The second has at least half the chance of each side.", (2 * y >= x) & (2 * (1 - y) >= 1 - x))
_CEILING = _CURVE * (x - y) ** 2 / (x * (1 - x))
is_small = _COINS.have(
    "Then it is at most 4/5 of the squared difference over the first one's variance.",
    between_coins(x, y) <= _CEILING,
    _one_side.applied(),
    _one_side.applied(x=1 - x, y=1 - y),
    Lemma(implies((x > 0) & (x < 1), _PARABOLA + _PARABOLA.at(x=1 - x, y=1 - y) <= _CEILING)).applied(),
)
