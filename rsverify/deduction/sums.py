"""Lemmas about finite sums, for use in any setting. Each sum runs from 1."""

from rsverify.deduction.proofs import Proof
from rsverify.deduction.reasons import Peeled
from rsverify.deduction.settings import Lemma, Setting
from rsverify.terms.notation import Index, each, exp, implies, same, symbols, total, unknown, whole

n, m, x, y = symbols("n m x y")
i, j, upto = Index("i", 1, n), Index("j", 1, m), Index("upto", 0, n)
first = i.over(1, upto)
f, g, p = unknown("f", i), unknown("g", i, j), unknown("p", i)

_SUMS = Setting("sums", (n, m, x))
_SUMS.suppose("The number of terms is whole.", whole(n) & (n >= 0))


@_SUMS.line(total(i, 1) == n)
def count(proof: Proof) -> object:
    """There are n terms."""
    with proof.proving(each(upto, total(first, 1) == upto), induction=upto) as step:
        step.by(Peeled(total(first, 1)), step.earlier.at(upto=upto - 1))
    return step.at(upto=n)


@_SUMS.line(total(i, f.at(i=i + 1) - f) == f.at(i=n + 1) - f.at(i=1))
def telescope(proof: Proof) -> object:
    """Differences add up to the last value less the first."""
    partial = total(first, f.at(i=i + 1) - f)
    with proof.proving(each(upto, partial == f.at(i=upto + 1) - f.at(i=1)), induction=upto) as step:
        step.by(Peeled(partial), step.earlier.at(upto=upto - 1))
    return step.at(upto=n)


@_SUMS.line(implies(i.holds(x), total(i, same(x, i) * f) == f.at(i=x)))
def pick(proof: Proof) -> object:
    """An indicator picks out one term."""
    partial = total(first, same(x, i) * f)
    cases = implies(upto < x, partial == 0) & implies(upto >= x, partial == f.at(i=x))
    with proof.proving(each(upto, cases), induction=upto) as step:
        step.by(Peeled(partial), step.earlier.at(upto=upto - 1))
    return step.at(upto=n)


@_SUMS.line(total(i, j, g) == total(j, i, g))
def exchange(proof: Proof) -> object:
    """Two sums may be taken in either order."""
    column = total(first, g)
    with proof.proving(each(upto, total(first, j, g) == total(j, column)), induction=upto) as step:
        shorter = column.at(upto=upto - 1) + g.at(i=upto)
        with step.proving(implies(upto >= 1, total(j, column) == total(j, shorter))) as some:
            some.summed(j, column == shorter, Peeled(column))
        with step.proving(implies(upto < 1, total(j, column) == 0)) as none:
            none.summed(j, column == 0, Peeled(column))
        step.by(Peeled(total(first, j, g)), step.earlier.at(upto=upto - 1))
    return step.at(upto=n)


_WEIGHTED = _SUMS.extended(y)
_IS_SMALL = _WEIGHTED.suppose("Each column has a mean of at most y.", each(j, total(i, p * g) <= y))
_WEIGHTED.suppose("The number of columns is whole.", whole(m) & (m >= 0))


@_WEIGHTED.line(total(i, p * total(j, g)) <= m * y)
def union(proof: Proof) -> object:
    """The mean of a sum of m terms, each with a mean of at most y, is at most m y."""
    return (
        proof.summed(j, total(i, p * g) <= y, _IS_SMALL),
        count.applied(n=m),
        exchange.applied(g=(i, j, p * g)),
    )


_SQUARES = _SUMS.extended(y)
_SQUARES.suppose("The mean square is at most y^2.", (y > 0) & (total(i, f**2) <= n * y**2))


@_SQUARES.line(total(i, f) <= n * y)
def root_mean_square(proof: Proof) -> object:
    """A mean is at most the root of the mean square."""
    products = proof.summed(i, 2 * y * f <= f**2 + y**2, Lemma(2 * y * x <= x**2 + y**2).applied(x=f))
    return proof.have(y * total(i, f) <= n * y**2, products, count) * (1 / y)


_MEANS = _SUMS.extended()
_IS_LAW = _MEANS.suppose("p is a probability distribution.", each(i, p >= 0) & (total(i, p) == 1), usual=True)
_TANGENT = Lemma(exp(x) >= exp(y) * (1 + x - y))


@_MEANS.line(exp(total(i, p * f)) <= total(i, p * exp(f)))
def jensen(proof: Proof) -> object:
    """The exponential of a mean is at most the mean of the exponentials."""
    mean = total(i, p * f)
    tangent = _TANGENT.applied(x=f, y=mean)
    return proof.summed(i, p * exp(mean) * (1 + f - mean) <= p * exp(f), tangent * p), _IS_LAW
