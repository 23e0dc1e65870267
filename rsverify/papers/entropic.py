"""How the entropic value F of one finite law moves with beta: near 0, in between, and far out."""

from rsverify.deduction.proofs import Proof
from rsverify.deduction.settings import Lemma, Setting
from rsverify.papers.backups import REFLECTS, RISES, F, G, beta, f, i, n, p, top, x, y, z
from rsverify.papers.solved_examples import laws
from rsverify.terms.notation import Expr, Prop, between, both, each, exp, implies, log, symbols, total, whole

larger, mean, variance, least, greatest = symbols("larger mean variance least greatest")


def within(value: Expr, centre: Expr | int, distance: Expr) -> Prop:
    return between(-distance, value - centre, distance)


_LAW = Setting("entropic", (beta, n, F), laws)
_IS_LAW = _LAW.suppose(
    "The return is f(i) with probability p(i), and beta is not 0.",
    both(whole(n), n >= 1, each(i, p >= 0), total(i, p) == 1, beta != 0),
    usual=True,
)
_OF_F = _LAW.suppose("F is its entropic value at beta.", exp(beta * F) == total(i, p * exp(beta * f)))

_SMALL = _LAW.extended(top, mean)
_SMALL.suppose("The return lies between 0 and `top`.", each(i, between(0, f, top)), usual=True)
_SMALL.suppose("beta is small.", (top > 0) & (abs(beta) * top <= 1))
_OF_MEAN = _SMALL.suppose("This is its mean.", mean == total(i, p * f))
_NEAR = both(top > 0, abs(beta) * top <= 1, between(-top, x, top))
_SCALED = Lemma(implies(_NEAR, between(-1, beta * x, 1) & ((beta * x) ** 2 <= (beta * top) ** 2)))
_CUBE = beta**2 * abs(beta) * top**3
_SCALED_CUBE = Lemma(implies(between(-top, x, top), abs(beta * x) ** 3 <= _CUBE))
_FIRST_ORDER = Lemma(implies(between(-1, x, 1), between(1 + x, exp(x), 1 + x + x**2)))
_SECOND_ORDER = Lemma(implies(between(-1, x, 1), within(exp(x), 1 + x + x**2 / 2, abs(x) ** 3)))
_DIVIDED = Lemma(implies((beta != 0) & within(beta * x, 0, beta**2 * y), within(x, 0, abs(beta) * y)))
_centred, _premium = beta * (f - mean), beta * (F - mean)

_TANGENT = Setting("entropic", (beta, top, x))


@_TANGENT.line(implies(_NEAR, between(0, exp(beta * x) - 1 - beta * x, (beta * top) ** 2)))
def near_tangent(proof: Proof) -> object:
    """While |beta x| <= 1, exp(beta x) is near 1 + beta x."""
    return _SCALED.applied(), _FIRST_ORDER.applied(x=beta * x)


@_SMALL.line(between(0, mean, top))
def mean_in_range(proof: Proof) -> object:
    """The mean lies in that range too."""
    proof.summed(i, p * f >= 0)
    proof.summed(i, p * f <= p * top, proof.have(each(i, f <= top)) * p)
    return _OF_MEAN, _IS_LAW * top


_CENTRED = _SMALL.have(
    "The mean can be taken out.", exp(_premium) == total(i, p * exp(_centred)), _OF_F * exp(-beta * mean)
)
_NO_DRIFT = _SMALL.have(
    "What is left has mean 0.", total(i, p * _centred) == 0, _OF_MEAN * beta, _IS_LAW * (beta * mean)
)


@_SMALL.line(between(0, _premium, (beta * top) ** 2))
def _premium_is_small(proof: Proof) -> object:
    """beta (F - mean) is not negative, and is of second order."""
    near = near_tangent.applied(x=f - mean) * p
    proof.summed(i, p * (1 + _centred) <= p * exp(_centred), near)
    proof.summed(i, p * exp(_centred) <= p * (1 + _centred + (beta * top) ** 2), near)
    proof.have(between(1, exp(_premium), 1 + (beta * top) ** 2), _IS_LAW * (beta * top) ** 2)
    return Lemma(implies(between(1, exp(x), 1 + y), between(0, x, y))).applied(
        x=_premium, y=(beta * top) ** 2
    )


near_mean = _SMALL.have(
    "F is within |beta| top^2 of the mean.",
    within(F, mean, abs(beta) * top**2),
    _DIVIDED.applied(x=F - mean, y=top**2),
)
_SPREAD = _SMALL.extended(variance)
_OF_VARIANCE = _SPREAD.suppose("This is its variance.", variance == total(i, p * (f - mean) ** 2))
_SQUARE = Lemma(
    implies(both(top > 0, abs(beta) * top <= 1, between(0, x, (beta * top) ** 2)), (x <= 1) & (x**2 <= _CUBE))
)
_DIVIDED_TWICE = Lemma(implies((beta != 0) & within(beta**2 * x, 0, beta**2 * y), within(x, 0, y)))


@_SPREAD.line(within((F - mean) / beta, variance / 2, 2 * abs(beta) * top**3))
def slope(proof: Proof) -> object:
    """(F - mean)/beta is within 2 |beta| top^3 of half the variance."""
    cube, series = _CUBE, 1 + _centred + _centred**2 / 2
    with proof.proving(each(i, within(exp(_centred), series, cube))) as near:
        near.have(between(-1, _centred, 1), _SCALED.applied(x=f - mean))
        near.by(_SECOND_ORDER.applied(x=_centred), _SCALED_CUBE.applied(x=f - mean))
    proof.summed(i, p * (series - cube) <= p * exp(_centred), near * p)
    proof.summed(i, p * exp(_centred) <= p * (series + cube), near * p)
    second = beta**2 * variance / 2
    proof.have(within(exp(_premium), 1 + second, cube), _IS_LAW * cube, _OF_VARIANCE * beta**2)
    proof.have((_premium <= 1) & (_premium**2 <= cube), _SQUARE.applied(x=_premium))
    proof.have(within(_premium, second, 2 * cube), _FIRST_ORDER.applied(x=_premium))
    return _DIVIDED_TWICE.applied(x=(F - mean) / beta - variance / 2, y=2 * abs(beta) * top**3)


SPECTRUM = _LAW.extended(larger, G, least, greatest)
_OF_G = SPECTRUM.suppose(
    "G is its entropic value at a beta that is no smaller.",
    both(larger != 0, beta <= larger, exp(larger * G) == total(i, p * exp(larger * f))),
)
SPECTRUM.suppose("Only outcomes that can occur are listed.", each(i, p > 0), usual=True)
_worst, _best = f.at(i=least), f.at(i=greatest)
_EXTREMES = SPECTRUM.suppose(
    "The outcomes `least` and `greatest` have the least and the greatest return.",
    both(i.holds(least), i.holds(greatest), each(i, between(_worst, f, _best))),
)
_CHORDS = Lemma(
    implies(
        both(beta != 0, larger != 0, beta <= larger),
        (exp(beta * x) - 1) / beta <= (exp(larger * x) - 1) / larger,
    )
)


@SPECTRUM.line(F <= G)
def _rises(proof: Proof) -> object:
    """The value rises with beta."""
    chords = [p * (exp(rate * (f - F)) - 1) / rate for rate in (beta, larger)]
    proof.summed(i, chords[0] <= chords[1], _CHORDS.applied(x=f - F) * p)
    proof.have(total(i, chords[0]) == 0, _OF_F * (exp(-beta * F) / beta), _IS_LAW * (1 / beta))
    proof.have(
        total(i, chords[1]) == (exp(larger * (G - F)) - 1) / larger,
        _OF_G * (exp(-larger * F) / larger),
        _IS_LAW * (1 / larger),
    )
    return REFLECTS.applied(beta=larger, x=0, y=G - F)


@SPECTRUM.line(between(_worst, F, _best))
def _between_extremes(proof: Proof) -> object:
    """It lies between the least return and the greatest."""
    for low, high, ends in ((_worst, f, (_worst, F)), (f, _best, (F, _best))):
        rises = RISES.applied(x=low, y=high) * p
        order = proof.summed(i, p * exp(beta * low) / beta <= p * exp(beta * high) / beta, rises, _EXTREMES)
        proof.have(exp(beta * ends[0]) / beta <= exp(beta * ends[1]) / beta, order, _OF_F, _IS_LAW)
    return REFLECTS.applied(x=_worst, y=F), REFLECTS.applied(x=F, y=_best)


_ONE_TERM = Lemma(implies((z > 0) & (z * exp(x) <= exp(y)), log(z) + x <= y))


@SPECTRUM.line(
    both(
        F <= G,
        implies(beta < 0, between(_worst, F, _worst + log(p.at(i=least)) / beta)),
        implies(beta > 0, between(_best + log(p.at(i=greatest)) / beta, F, _best)),
    )
)
def spectrum(proof: Proof) -> object:
    """The value rises with beta, and is within log(1/p)/|beta| of the extreme return on the side of beta."""
    for side, outcome in ((-1, least), (1, greatest)):
        chance, value = p.at(i=outcome), f.at(i=outcome)
        proof.one_term(i, p * exp(beta * f), i=outcome)
        below = proof.have(
            log(chance) + beta * value <= beta * F, _ONE_TERM.applied(z=chance, x=beta * value, y=beta * F)
        )
        proof.have(
            implies(side * beta > 0, side * (log(chance) / beta + value - F) <= 0), below * (side / beta)
        )
    return ()
