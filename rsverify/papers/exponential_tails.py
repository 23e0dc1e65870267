"""Hoeffding's lemma, and the tail of a score that grows at one step of each episode. Nothing is cited."""

from rsverify.deduction import sums
from rsverify.deduction.proofs import Proof
from rsverify.deduction.settings import Lemma, Setting
from rsverify.kernel.cited import agrees, chance, is_known, mean, v, w
from rsverify.papers.backups import f, i, n, p, y
from rsverify.papers.compensation import expected_next, tower
from rsverify.papers.episodes import (
    RUN,
    H,
    K,
    across,
    h,
    k,
    past,
    reached,
    recall,
    start,
    state_is_known,
    t,
    x,
)
from rsverify.terms.notation import between, each, exceeds, exp, implies, total, unknown

_LAW = Setting("hoeffding", (n, x, y))
_IS_LAW = _LAW.suppose("p is a law.", each(i, p >= 0) & (total(i, p) == 1), usual=True)
_IN_RANGE = _LAW.suppose("f lies in [0, 1].", each(i, between(0, f, 1)), usual=True)
_LAW.suppose("y is its mean.", y == total(i, p * f))
_CHORD = Lemma(implies(between(0, y, 1), exp(x * y) <= 1 - y + y * exp(x)))
_TWO_POINTS = Lemma(implies(between(0, y, 1), 1 - y + y * exp(x) <= exp(x * y + x**2 / 8)))


@_LAW.line(total(i, p * exp(x * (y - f) - x**2 / 8)) <= 1)
def hoeffding(proof: Proof) -> object:
    """Hoeffding's lemma."""
    proof.summed(i, p * f >= 0)
    proof.summed(i, p * f <= p, _IN_RANGE * p)
    proof.summed(i, p * exp(-x * f) <= p * (1 - f + f * exp(-x)), _CHORD.applied(x=-x, y=f) * p)
    proof.have(total(i, p * exp(-x * f)) <= 1 - y + y * exp(-x), proof.have(y == total(i, p * f)) * exp(-x))
    below = proof.have(total(i, p * exp(-x * f)) <= exp(-x * y + x**2 / 8), _TWO_POINTS.applied(x=-x))
    return below * exp(x * y - x**2 / 8)


_SCORED = RUN.extended(x)
_gain, _score = unknown("gain", k, h, t, w), unknown("score", k, h, w)
_GAIN_IS_KNOWN = _SCORED.suppose(
    "The gain from each next state is known before the draw.", each(k, h, t, is_known(_gain, past))
)
_IS_FAIR = _SCORED.suppose(
    "Its exponential has a mean of at most 1.", each(k, h, w, expected_next(exp(_gain)) <= 1)
)
_STARTS = _SCORED.suppose("Each step's score starts at 0.", each(h, w, _score.at(k=1) == 0))
_GROWS = _SCORED.suppose(
    "Each episode adds its gain.", each(k, h, w, _score.at(k=k + 1) == _score + _gain.at(t=reached))
)


@_SCORED.line(each(k, h, is_known(_score, start)), induction=k)
def _score_is_known(proof: Proof) -> None:
    """The score is known when an episode starts."""
    proof.have(implies(k <= 1, agrees(_score)), _STARTS, _STARTS.at(w=v))
    with proof.proving(implies(k > 1, agrees(_score))) as later:
        for step in (1, h, h + 1):
            later.have(
                agrees(past.at(k=k - 1, h=step)), across.at(k=k - 1), recall.at(k=k - 1, h=H + 1, g=step)
            )
        known = _GAIN_IS_KNOWN.at(k=k - 1, t=reached.at(k=k - 1)), state_is_known.at(k=k - 1, h=h + 1)
        later.by(_GROWS.at(k=k - 1), _GROWS.at(k=k - 1, w=v), proof.earlier.at(k=k - 1), *known)


_AHEAD = exp(_score + _gain)
_SCORED.have(
    "So its next value is known but for the draw.",
    each(k, h, t, is_known(_AHEAD, past)),
    recall.at(g=1),
    _score_is_known,
    _GAIN_IS_KNOWN,
)


@_SCORED.line(each(h, mean(exceeds(_score.at(k=K + 1), x)) <= exp(-x)))
def score_tail(proof: Proof) -> object:
    """The mean of its exponential never rises, so by Markov's inequality it seldom ends above x."""
    moment, last = mean(exp(_score)), _score.at(k=K + 1)
    with proof.proving(each(k, moment.at(k=k + 1) - moment <= 0)) as falls:
        falls.summed(w, chance * exp(_score.at(k=k + 1)) == chance * _AHEAD.at(t=reached), _GROWS)
        falls.summed(
            w, chance * expected_next(_AHEAD) <= chance * exp(_score), _IS_FAIR * (chance * exp(_score))
        )
        falls.by(tower.applied(ahead=(k, h, t, w, _AHEAD)))
    proof.summed(k, moment.at(k=k + 1) - moment <= 0, falls)
    proof.summed(w, chance * exp(_score.at(k=1)) == chance, _STARTS)
    small = proof.have(mean(exp(last)) <= 1, sums.telescope.applied(n=K, f=(k, moment)))
    markov = Lemma(exceeds(y, x) <= exp(y - x)).applied(y=last) * chance
    proof.summed(w, chance * exceeds(last, x) <= chance * exp(last - x), markov)
    return small * exp(-x)
