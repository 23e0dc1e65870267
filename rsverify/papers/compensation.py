"""For any episodic agent, what its episodes add up to stays near what was expected at their starts.

The bound is multiplicative, so its error does not grow with K. It follows from the tower rule and Markov's
inequality, and cites nothing.
"""

from fractions import Fraction

from rsverify.deduction import sums
from rsverify.deduction.proofs import Proof
from rsverify.deduction.reasons import Peeled
from rsverify.deduction.settings import Lemma, Setting
from rsverify.kernel.cited import IS_LAW, N, agrees, chance, is_known, mean, mean_like, v, w
from rsverify.papers.episodes import (
    PLAYED,
    RUN,
    H,
    K,
    P,
    S,
    across,
    action_is_known,
    h,
    is_drawn,
    j,
    k,
    past,
    reached,
    recall,
    start,
    state_is_known,
    t,
    x,
)
from rsverify.terms.notation import (
    Expr,
    Index,
    between,
    each,
    exceeds,
    exp,
    implies,
    same,
    symbols,
    total,
    unknown,
)

y, slope, top = symbols("y slope top")
so_far = k.over(1, K + 1)


def expected_next(values: Expr) -> Expr:
    """The mean over the next state t, from the pair that is played."""
    return total(t, P.at(**PLAYED) * values)


_CLASSES = Setting("tower", (N,))
_label, _value = unknown("label", w), unknown("value", w)
_CLASSES.suppose("The outcomes w have probabilities.", IS_LAW, usual=True)
_IS_CENTRED = _CLASSES.suppose(
    "Given its label, a value has mean 0.", each(v, mean_like(_value, _label) == 0)
)
_other = Index("other", 1, N)
_ALIKE, _inverse = same(_label, _label.at(w=v)), unknown("inverse", w)
_MEMBER = (chance * same(_label, x)).at(w=_other).at(x=_label)
_MASS = total(_other, _MEMBER)

_INVERTED = _CLASSES.extended()
_UNDOES = _INVERTED.suppose(
    "`inverse` is one over the probability of the label.", each(w, chance * _MASS * _inverse == chance)
)
_INVERSE_IS_KNOWN = _INVERTED.suppose("It depends on the label alone.", is_known(_inverse, _label))


@_INVERTED.line(mean(_value) == 0)
def _by_shares(proof: Proof) -> object:
    """The value's mean is a weighted sum of its means given each label."""
    share = (chance * _inverse).at(w=v)
    with proof.proving(each(w, chance * _value == total(v, share * chance * _ALIKE * _value))) as spread:
        shares = spread.summed(
            v, share * _ALIKE == _inverse * chance.at(w=v) * _ALIKE, _INVERSE_IS_KNOWN * chance.at(w=v)
        )
        spread.by(shares * (chance * _value), _UNDOES * _value)
    proof.summed(w, chance * _value == total(v, share * chance * _ALIKE * _value), spread)
    proof.summed(v, share * mean_like(_value, _label) == 0, _IS_CENTRED * share)
    return sums.exchange.applied(n=N, m=N, g=(w, v, share * chance * _ALIKE * _value))


_INVERSE = 1 / (abs(x) + same(x, 0))
_INVERTS = Lemma(implies(between(0, y, x), y * x * _INVERSE == y))


@_CLASSES.line(mean(_value) == 0)
def _mean_of_means(proof: Proof) -> object:
    """So the value has mean 0."""
    inverse = _INVERSE.at(x=_MASS)
    with proof.proving(each(w, chance * _MASS * inverse == chance)) as undoes:
        undoes.by(undoes.one_term(_other, _MEMBER, other=w), _INVERTS.applied(x=_MASS, y=chance))
    with proof.proving(is_known(inverse, _label)) as known:
        known.by(known.summed(_other, agrees(_MEMBER)))
    return _by_shares.applied(inverse=(w, inverse))


_AHEAD = RUN.extended()
ahead = unknown("ahead", k, h, t, w)
_AHEAD_IS_KNOWN = _AHEAD.suppose(
    "`ahead` gives each next state a value, which is known before the draw.",
    each(k, h, t, is_known(ahead, past)),
)
_FORECAST, _DRAW = expected_next(ahead), ahead.at(t=reached)


@_AHEAD.line(each(k, h, is_known(_FORECAST, past)))
def _forecast_is_known(proof: Proof) -> object:
    """So is its mean under P."""
    return proof.summed(t, agrees(P.at(**PLAYED) * ahead), state_is_known, action_is_known, _AHEAD_IS_KNOWN)


@_AHEAD.line(each(k, h, v, mean_like(_DRAW - _FORECAST, past) == 0))
def _is_centred(proof: Proof) -> object:
    """Given the past, that is the mean of its value at the state reached."""
    alike, surprise = chance * same(past, past.at(w=v)), same(reached, t) - P.at(**PLAYED).at(w=v)
    spread = total(t, surprise * ahead.at(w=v))
    with proof.proving(each(w, implies(past == past.at(w=v), spread == _DRAW - _FORECAST))) as picks:
        picked = sums.pick.applied(n=S, x=reached, f=(t, ahead.at(w=v)))
        picks.by(picked, _forecast_is_known, _AHEAD_IS_KNOWN.at(t=reached))
    proof.summed(w, alike * (_DRAW - _FORECAST) == alike * spread, picks * chance)
    proof.summed(t, total(w, alike * surprise) * ahead.at(w=v) == 0, is_drawn * ahead.at(w=v))
    return sums.exchange.applied(n=N, m=S, g=(w, t, alike * surprise * ahead.at(w=v)))


tower = _AHEAD.have(
    "So the two have one mean.",
    each(k, h, mean(_DRAW - _FORECAST) == 0),
    _mean_of_means.applied(label=(w, past), value=(w, _DRAW - _FORECAST)),
    _is_centred,
)

_EPISODES = _AHEAD.extended()
step, rest = unknown("step", k, h, w), unknown("rest", k, h, w)
_GAIN, _EXPECTED = total(h, step), rest.at(h=1)
_COVERS = _EPISODES.suppose(
    "`rest` is at least this step's gain and the mean of its own next value.",
    each(k, h, w, (rest >= step + _FORECAST) & (rest.at(h=h + 1) == _DRAW)),
)
_ENDS = _EPISODES.suppose("It ends at 0.", each(k, w, rest.at(h=H + 1) == 0))

_WEIGHTED = _EPISODES.extended()
_factor = unknown("factor", k, w)
_WEIGHTED.suppose("A factor is not negative.", each(k, w, _factor >= 0), usual=True)
_FACTOR_IS_KNOWN = _WEIGHTED.suppose(
    "It is fixed when its episode starts.", each(k, is_known(_factor, start))
)


_WEIGHTED.have(
    "So it is known at every step, and so is its product with `ahead`.",
    each(k, h, t, is_known(_factor * ahead, past)),
    recall.at(g=1),
    _FACTOR_IS_KNOWN,
    _AHEAD_IS_KNOWN,
)


@_WEIGHTED.line(each(k, mean(_factor * _GAIN) <= mean(_factor * _EXPECTED)))
def in_the_mean(proof: Proof) -> object:
    """With that factor, an episode's mean gain is at most the mean of the first `rest`."""
    noise = chance * _factor * (_DRAW - _FORECAST)
    with proof.proving(each(w, total(h, _DRAW - _FORECAST) >= _GAIN - _EXPECTED)) as unrolled:
        unrolled.summed(h, step + rest.at(h=h + 1) - rest <= _DRAW - _FORECAST, _COVERS)
        unrolled.by(sums.telescope.applied(n=H, f=(h, rest)), _ENDS)
    proof.summed(w, chance * _factor * (_GAIN - _EXPECTED) <= total(h, noise), unrolled * (chance * _factor))
    proof.summed(h, total(w, noise) == 0, tower.applied(ahead=(k, h, t, w, _factor * ahead)))
    return sums.exchange.applied(n=N, m=H, g=(w, h, noise))


_TAIL = _EPISODES.extended(x, slope)
_STEP_IS_KNOWN = _TAIL.suppose("A gain is known before the draw.", each(k, h, is_known(step, past)))
_START_IS_KNOWN = _TAIL.suppose(
    "The first `rest` is known at the start.", each(k, is_known(_EXPECTED, start))
)
_TAIL.suppose("The slope is positive.", slope > 0)
_CHORD = _TAIL.suppose(
    "On the range of an episode's gain, exp lies under the line with that slope.",
    each(k, w, exp(_GAIN) <= 1 + slope * _GAIN),
)
_SURPLUS = _GAIN - slope * _EXPECTED
_PLAIN_TAIL = _TAIL.extended()
_score, _is_score = _TAIL.define(
    "What the earlier episodes gained, less the slope times what was expected.",
    "score",
    so_far,
    w,
    total(j, _SURPLUS.at(k=j)),
)
_from_zero = _TAIL.have("It starts at 0.", each(w, _score.at(k=1) == 0), _is_score.at(k=1))
_one_more = _TAIL.have(
    "Each episode adds its own.",
    each(k, w, _score.at(k=k + 1) == _score + _SURPLUS),
    _is_score,
    _is_score.at(k=k + 1),
    Peeled(total(j.over(1, k), _SURPLUS.at(k=j))),
)


@_TAIL.line(each(k, is_known(_score, start)), induction=k)
def _score_is_known(proof: Proof) -> object:
    """It is known when an episode starts."""
    proof.have(implies(k <= 1, agrees(_score)), _from_zero, _from_zero.at(w=v))
    with proof.proving(implies(k > 1, agrees(_score))) as later:
        earlier = later.have(
            each(h, agrees(past.at(k=k - 1))), across.at(k=k - 1), recall.at(k=k - 1, h=H + 1, g=h)
        )
        later.have(agrees(start.at(k=k - 1)), earlier.at(h=1))
        later.summed(h, agrees(step.at(k=k - 1)), earlier, _STEP_IS_KNOWN.at(k=k - 1))
        later.by(_one_more.at(k=k - 1), _one_more.at(k=k - 1, w=v))
        later.by(proof.earlier.at(k=k - 1), _START_IS_KNOWN.at(k=k - 1))
    return ()


_FACTOR = exp(_score - slope * _EXPECTED)
_TAIL.have("So is this factor.", each(k, is_known(_FACTOR, start)), _score_is_known, _START_IS_KNOWN)
_TANGENT = Lemma(exp(-x) * (1 + x) <= 1)


@_TAIL.line(each(k, mean(exp(_score.at(k=k + 1))) <= mean(exp(_score))))
def _does_not_rise(proof: Proof) -> object:
    """The mean of its exponential does not rise."""
    factor = _FACTOR
    proof.summed(
        w,
        chance * exp(_score.at(k=k + 1)) <= chance * factor * (1 + slope * _GAIN),
        _one_more,
        _CHORD * (chance * factor),
    )
    tangent = _TANGENT.applied(x=slope * _EXPECTED) * (chance * exp(_score))
    proof.summed(w, chance * factor * (1 + slope * _EXPECTED) <= chance * exp(_score), tangent)
    return in_the_mean.applied(factor=(k, w, factor)) * slope


_MARKOV = Lemma(exceeds(y, x) <= exp(y - x))


@_TAIL.line(mean(exceeds(total(k, _SURPLUS), x)) <= exp(-x))
def _by_markov(proof: Proof) -> object:
    """By Markov's inequality, the gains seldom exceed the slope times what was expected by more than x."""
    last = _score.at(k=K + 1)
    proof.summed(k, mean(exp(_score.at(k=k + 1))) - mean(exp(_score)) <= 0, _does_not_rise)
    proof.summed(w, chance * exp(_score.at(k=1)) == chance, _from_zero)
    small = proof.have(mean(exp(last)) <= 1, sums.telescope.applied(n=K, f=(k, mean(exp(_score)))))
    markov = _MARKOV.applied(y=total(k, _SURPLUS)) * chance
    proof.summed(
        w, chance * exceeds(total(k, _SURPLUS), x) <= chance * exp(last - x), markov, _is_score.at(k=K + 1)
    )
    return small * exp(-x)


tail = _PLAIN_TAIL.have(
    "The gains seldom exceed the slope times what was expected by more than x.",
    mean(exceeds(total(k, _SURPLUS), x)) <= exp(-x),
    _by_markov.applied(score=(k, w, total(j, _SURPLUS.at(k=j)))),
)

_COSTS = _AHEAD.extended()
cost = unknown("cost", k, h, w)
_SPENT = total(h, cost)
_ADDS_UP = _COSTS.suppose(
    "`rest` is this step's cost and the mean of its own next value, and ends at 0.",
    each(k, h, w, (rest == cost + _FORECAST) & (rest.at(h=h + 1) == _DRAW))
    & each(k, w, rest.at(h=H + 1) == 0),
)


def _as_gains(proof: Proof, factor: Expr | int) -> dict[str, tuple]:
    """Costs times a negative factor."""
    covers = (factor * rest >= factor * (cost + _FORECAST)) & (factor * rest.at(h=h + 1) == factor * _DRAW)
    proof.have(each(k, h, w, covers), _ADDS_UP * factor)
    proof.have(each(k, w, factor * rest.at(h=H + 1) == 0), _ADDS_UP * factor)
    proof.have(each(k, h, t, is_known(factor * ahead, past)), _AHEAD_IS_KNOWN * factor)
    return {
        "step": (k, h, w, factor * cost),
        "rest": (k, h, w, factor * rest),
        "ahead": (k, h, t, w, factor * ahead),
    }


@_COSTS.line(mean(total(k, _EXPECTED)) <= mean(total(k, _SPENT)))
def expected_costs(proof: Proof) -> object:
    """In the mean, what is expected at the starts is spent."""
    each_episode = in_the_mean.applied(factor=(k, w, 1), **_as_gains(proof, -1))
    proof.summed(k, mean(_EXPECTED) <= mean(_SPENT), each_episode)
    return tuple(sums.exchange.applied(n=N, m=K, g=(w, k, chance * part)) for part in (_EXPECTED, _SPENT))


_BOUNDED = _COSTS.extended(x, top)
_COST_IS_KNOWN = _BOUNDED.suppose("A cost is known before the draw.", each(k, h, is_known(cost, past)))
_FIRST_IS_KNOWN = _BOUNDED.suppose(
    "The first `rest` is known at the start.", each(k, is_known(_EXPECTED, start))
)
_IN_RANGE = _BOUNDED.suppose(
    "An episode costs between 0 and `top`.", (top > 0) & each(k, w, between(0, _SPENT, top))
)
_SLOPE = Fraction(5, 8)
_UNDER_CHORD = Lemma(implies(between(0, x, 1), exp(-x) <= 1 - _SLOPE * x))


@_BOUNDED.line(mean(exceeds(total(k, _EXPECTED), (total(k, _SPENT) + top * x) / _SLOPE)) <= exp(-x))
def likely_costs(proof: Proof) -> object:
    """Except with probability exp(-x), what is expected is at most 8/5 of what is spent plus x `top`."""
    share, gains = _SPENT / top, _as_gains(proof, -1 / top)
    proof.have(each(k, h, is_known(-cost / top, past)), _COST_IS_KNOWN * (1 / top))
    proof.have(each(k, is_known(-_EXPECTED / top, start)), _FIRST_IS_KNOWN * (1 / top))
    with proof.proving(each(k, w, exp(-share) <= 1 - _SLOPE * share)) as chord:
        chord.by(chord.have(between(0, share, 1), _IN_RANGE * (1 / top)), _UNDER_CHORD.applied(x=share))
    surplus = total(k, _SLOPE * _EXPECTED / top - share)
    proof.have(mean(exceeds(surplus, x)) <= exp(-x), tail.applied(slope=_SLOPE, **gains))
    scaled = Lemma(implies(top > 0, exceeds(top * y / _SLOPE, 0) <= exceeds(y, 0))).applied(y=surplus - x)
    event = exceeds(total(k, _EXPECTED), (total(k, _SPENT) + top * x) / _SLOPE)
    return proof.summed(w, chance * event <= chance * exceeds(surplus, x), scaled * chance)
