"""Lemmas about one backup: the F with exp(beta F) equal to the mean of exp(beta f) under a law p."""

from rsverify.deduction.proofs import Proof
from rsverify.deduction.settings import Lemma, Setting
from rsverify.terms.notation import Index, between, both, each, exp, implies, minimum, symbols, total, unknown

beta, n, top, F, G, x, y, z, draws, distance = symbols("beta n top F G x y z draws distance")
i = Index("i", 1, n)
p, f, g, counted = (unknown(name, i) for name in ("p", "f", "g", "counted"))

RISES = Lemma(implies((beta != 0) & (x <= y), exp(beta * x) / beta <= exp(beta * y) / beta))
REFLECTS = Lemma(implies((beta != 0) & (exp(beta * x) / beta <= exp(beta * y) / beta), x <= y))

_LAW = Setting("backups", (beta, n, top, F, G, draws, distance))
_IS_LAW = _LAW.suppose(
    "p is a law, and beta is not 0.", both(each(i, p >= 0), total(i, p) == 1, beta != 0), usual=True
)
_IN_RANGE = each(i, between(0, f, top))

_ONE = _LAW.extended()
_OF_F = _ONE.suppose("F is the backup of f.", exp(beta * F) == total(i, p * exp(beta * f)))
_BOUNDED = _ONE.extended()
_BOUNDED.suppose("f lies between 0 and `top`.", _IN_RANGE, usual=True)


@_BOUNDED.line(between(0, F, top))
def in_range(proof: Proof) -> object:
    """So does its backup."""
    for low, high, ends in ((0, f, (0, F)), (f, top, (F, top))):
        order = proof.summed(
            i, p * exp(beta * low) / beta <= p * exp(beta * high) / beta, RISES.applied(x=low, y=high) * p
        )
        proof.have(exp(beta * ends[0]) / beta <= exp(beta * ends[1]) / beta, order, _OF_F, _IS_LAW)
    return REFLECTS.applied(x=0, y=F), REFLECTS.applied(x=F, y=top)


_TWO = _ONE.extended()
_OF_G = _TWO.suppose("G is the backup of g.", exp(beta * G) == total(i, p * exp(beta * g)))
_TWO.suppose("g is at most f.", each(i, g <= f), usual=True)


@_TWO.line(G <= F)
def monotone(proof: Proof) -> object:
    """So G is at most F."""
    order = proof.summed(i, p * exp(beta * g) / beta <= p * exp(beta * f) / beta, RISES.applied(x=g, y=f) * p)
    proof.have(exp(beta * G) / beta <= exp(beta * F) / beta, order, _OF_F, _OF_G)
    return REFLECTS.applied(x=G, y=F)


_BOTH_IN_RANGE = _TWO.suppose("Both lie between 0 and `top`.", each(i, (g >= 0) & (f <= top)), usual=True)
_ORDERED, _RISE = both(beta != 0, between(0, y, x), x <= top), (exp(beta * x) - exp(beta * y)) / beta
LEAST_SLOPE = minimum(1, exp(beta * top))
_GREATEST_SLOPE = LEAST_SLOPE * exp(abs(beta) * top)
_SLOPE_ABOVE = Lemma(implies(_ORDERED, _GREATEST_SLOPE * (x - y) >= _RISE))
SLOPE_BELOW = Lemma(implies(_ORDERED & (LEAST_SLOPE * z >= _RISE), x - y <= z))


@_TWO.line(exp(abs(beta) * top) * total(i, p * (f - g)) >= F - G)
def lipschitz(proof: Proof) -> object:
    """They differ by at most exp(|beta| top) times the mean of f - g."""
    proof.have(top >= F, in_range.applied(), _BOTH_IN_RANGE)
    proof.have(G >= 0, in_range.applied(f=(i, g), F=G), _BOTH_IN_RANGE)
    rises = proof.summed(
        i, p * _RISE.at(x=f, y=g) <= p * _GREATEST_SLOPE * (f - g), _SLOPE_ABOVE.applied(x=f, y=g) * p
    )
    proof.have(_RISE.at(x=F, y=G) <= _GREATEST_SLOPE * total(i, p * (f - g)), rises, _OF_F, _OF_G)
    return SLOPE_BELOW.applied(x=F, y=G, z=exp(abs(beta) * top) * total(i, p * (f - g)))


_SAMPLE = _LAW.extended()
_SAMPLE.suppose("f lies between 0 and `top`.", _IN_RANGE, usual=True)
_COUNTS = _SAMPLE.suppose(
    "The counts of some draws are near their means.",
    both(total(i, counted) == draws, draws > 0, total(i, abs(counted - draws * p)) <= distance),
)
_MIDDLE, _HALF = (exp(beta * top) + 1) / 2, abs(exp(beta * top) - 1) / 2
_NEAR_MIDDLE = Lemma(
    implies((beta != 0) & between(0, x, top), between(-_HALF, exp(beta * x) - _MIDDLE, _HALF))
)
_PRODUCT = Lemma(implies(between(-z, y, z), between(-abs(x) * z, x * y, abs(x) * z)))
_ERROR = total(i, counted * exp(beta * f)) / draws - total(i, p * exp(beta * f))


@_SAMPLE.line(between(-_HALF * distance / draws, _ERROR, _HALF * distance / draws))
def sampling_error(proof: Proof) -> object:
    """The sample mean of exp(beta f) is off by at most its span times the total variation distance."""
    surplus, centred = counted - draws * p, exp(beta * f) - _MIDDLE
    reasons = _NEAR_MIDDLE.applied(x=f), _PRODUCT.applied(x=surplus, y=centred, z=_HALF)
    most = proof.have(total(i, abs(surplus)) <= distance) * _HALF
    proof.have(total(i, surplus) * _MIDDLE == 0, _COUNTS, _IS_LAW)
    for side in (1, -1):
        proof.summed(i, side * surplus * centred <= abs(surplus) * _HALF, *reasons)
        proof.by(proof.have(side * _ERROR * draws <= _HALF * distance, most) * (1 / draws))
    return ()
