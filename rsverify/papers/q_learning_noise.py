"""For any episodic agent, the event that Q-learning's averages of optimal values stay near their means."""

from rsverify.agents import rules
from rsverify.deduction import sums
from rsverify.deduction.proofs import Proof
from rsverify.deduction.reasons import Peeled
from rsverify.deduction.settings import Lemma
from rsverify.deduction.tracing import traced
from rsverify.kernel.cited import N, agrees, chance, is_known, mean, v, w
from rsverify.papers.backups import RISES, beta, y, z
from rsverify.papers.compensation import expected_next
from rsverify.papers.confidence import delta, m
from rsverify.papers.episodes import (
    A,
    H,
    K,
    P,
    S,
    a,
    action,
    adds_to_one,
    h,
    j,
    k,
    past,
    reached,
    recall,
    s,
    state,
    t,
    x,
)
from rsverify.papers.exponential_tails import hoeffding, score_tail
from rsverify.papers.running_averages import (
    AVERAGED,
    BEFORE,
    PAIR,
    averaged,
    counts,
    is_rate,
    n,
    next_rate,
    rate,
)
from rsverify.papers.value_iteration import later, steps_left
from rsverify.papers.value_tables import optimal_table, rising
from rsverify.papers.visits import (
    is_visit,
    is_visits,
    seen,
    seen_is_known,
    so_far,
    visit,
    visit_is_known,
    visits,
)
from rsverify.terms.notation import (
    Index,
    between,
    both,
    each,
    exceeds,
    exp,
    implies,
    log,
    product,
    sqrt,
    symbols,
    total,
    whole,
)

(sides,) = symbols("sides")
e, _later_visit = Index("e", 1, sides), Index("l", n + 1, m)


NOISE = AVERAGED.extended(beta, delta, sides)
NOISE.suppose("beta is not 0, and delta lies in (0, 1].", both(beta != 0, delta > 0, delta <= 1))
NOISE.suppose(
    "The logarithm has the multiplier 1 (RSQ) or 2 (RSQ2), which pays for as many sides of each deviation.",
    whole(sides) & between(1, sides, 2),
)
best = optimal_table(NOISE, "star")
iota, _is_iota = NOISE.define(
    "The agent's logarithmic term.",
    "iota",
    traced(lambda: rules.log_term(multiplier=sides, pairs=S * A, total_steps=K * H, delta=delta)),
)
_SIZES = both(*(size >= 1 for size in (sides, S, A, H, K)), delta > 0, delta <= 1)
_LOGS = Lemma(implies(_SIZES, log(sides * S * A * K * H / delta) >= log(K)))
NOISE.have("It is at least log K.", (iota >= log(K)) & (iota >= 0), _is_iota, _LOGS.applied())
radius, is_radius = NOISE.define("The radius after m visits.", "radius", m, sqrt(H * iota / m))
NOISE.have("Nor is that.", each(m, radius >= 0), is_radius, usual=True)
scale, is_scale = NOISE.define("The range of a target.", "scale", h, rising(steps_left) - rising(0))
NOISE.have(
    "It is positive.",
    each(h, scale > 0),
    is_scale,
    Lemma(implies((beta != 0) & (x > 0), rising(x) > rising(0))).applied(x=steps_left),
    usual=True,
)
_unit, _is_unit = NOISE.define(
    "The optimal target, as a share of that range.",
    "unit",
    h,
    s,
    a,
    t,
    (rising(later(best.v)) - rising(0)) / scale,
)


@NOISE.line(each(h, s, a, t, between(0, _unit, 1)), usual=True)
def _is_a_share(proof: Proof) -> object:
    """It lies in [0, 1]."""
    ends = RISES.applied(x=0, y=later(best.v)), RISES.applied(x=later(best.v), y=steps_left)
    return _is_unit, proof.have(between(0, rising(later(best.v)) - rising(0), scale), *ends, is_scale) * (
        1 / scale
    )


_centre, _is_centre = NOISE.define("Its mean.", "centre", h, s, a, total(t, P * _unit))
surprise = _centre - _unit.at(t=reached)


@NOISE.line(each(k, *PAIR, scale * surprise == rising(best.q) - rising(later(best.v)).at(t=reached)))
def is_surprise(proof: Proof) -> object:
    """That mean stands for Q*."""
    shares = proof.have(each(t, scale * _unit == rising(later(best.v)) - rising(0)), _is_unit)
    proof.summed(t, P * scale * _unit == P * (rising(later(best.v)) - rising(0)), shares * P)
    proof.have(
        scale * _centre == rising(best.q) - rising(0),
        _is_centre * scale,
        best.is_backup * (1 / beta),
        adds_to_one * (1 / beta),
    )
    return shares.at(t=reached)


noise, noise_moves = averaged(NOISE, "The weighted mean of the targets' shortfalls.", "noise", surprise)
_kept, _is_kept = NOISE.define(
    "What is left after visit m of the average after visit n.",
    "kept",
    m,
    n.over(0, m),
    product(_later_visit, 1 - rate.at(n=_later_visit)),
)
_KEEPS = NOISE.have(
    "Each visit leaves 1 less its rate.",
    each(m, n.over(0, m - 1), _kept == (1 - rate.at(n=n + 1)) * _kept.at(n=n + 1)),
    _is_kept,
    _is_kept.at(n=n + 1),
    Peeled(product(_later_visit, 1 - rate.at(n=_later_visit)), last=False),
)
_slope, _is_slope = NOISE.define(
    "The exponent's slope, for either side e.", "slope", e, m, (3 - 2 * e) * 2 * radius * m / H
)
_CASE = e, h, s, a, m
_tilt, _is_tilt = NOISE.define(
    "That slope times the weight which the episode's sample will have after visit m.",
    "tilt",
    k,
    *_CASE,
    w,
    visit * exceeds(m, visits) * _slope * next_rate * _kept.at(n=visits + 1),
)
_GAIN = _tilt * (_centre - _unit) - _tilt**2 / 8
_score, _is_score = NOISE.define(
    "The score of the earlier episodes.", "score", so_far, *_CASE, w, total(j, _GAIN.at(t=reached).at(k=j))
)
_STARTS = NOISE.have("It starts at 0.", each(*_CASE, w, _score.at(k=1) == 0), _is_score.at(k=1))
_GROWS = NOISE.have(
    "Each episode adds to it.",
    each(k, *_CASE, w, _score.at(k=k + 1) == _score + _GAIN.at(t=reached)),
    _is_score,
    _is_score.at(k=k + 1),
    Peeled(total(j.over(1, k), _GAIN.at(t=reached).at(k=j))),
)
_SHARE = delta / (sides * S * A * K * H)
_strays, _is_strays = NOISE.define(
    "1 if it ends above iota.", "strays", *_CASE, w, exceeds(_score.at(k=K + 1), iota)
)
NOISE.have("That is not negative.", each(*_CASE, w, _strays >= 0), _is_strays, usual=True)
accurate, _is_accurate = NOISE.define(
    "1 on the good event, that none does.", "accurate", w, exceeds(1, total(*_CASE, _strays))
)
GOOD = accurate > 0
_IS_IDLE = NOISE.have(
    "Only the first m visits count.",
    each(k, *_CASE, w, implies(visit <= 0, _tilt == 0) & implies(visits >= m, _tilt == 0)),
    _is_tilt,
)


@NOISE.line(each(k, *_CASE, is_known(_tilt, past)))
def _tilt_is_known(proof: Proof) -> object:
    """The weight is known before the draw."""
    proof.summed(t, agrees(seen), seen_is_known, recall.at(g=1))
    return (
        proof.have(agrees(visits), is_visits, is_visits.at(w=v)),
        visit_is_known,
        _is_tilt,
        _is_tilt.at(w=v),
    )


@NOISE.line(each(k, *_CASE, w, expected_next(exp(_GAIN)) <= 1))
def _is_fair(proof: Proof) -> None:
    """By Hoeffding's lemma, the exponential of what an episode adds has a mean of at most 1."""
    goal = expected_next(exp(_GAIN)) <= 1
    with proof.proving(implies(visit <= 0, goal)) as absent:
        absent.by(absent.have(_tilt == 0, _IS_IDLE), adds_to_one.at(s=state, a=action))
    with proof.proving(implies(visit > 0, goal)) as present:
        bound = hoeffding.applied(n=S, p=(t, P), f=(t, _unit), x=_tilt, y=_centre)
        present.have(total(t, P * exp(_GAIN)) <= 1, bound, _is_centre, adds_to_one)
        played = present.have((state == s) & (action == a), is_visit)
        present.summed(t, P.at(s=state, a=action) * exp(_GAIN) == P * exp(_GAIN), played)


@NOISE.line(each(*_CASE, mean(_strays) <= _SHARE))
def _seldom_strays(proof: Proof) -> object:
    """So each side, step, pair and count takes an equal share of delta."""
    proof.have(each(k, h, t, is_known(_GAIN, past)), _tilt_is_known)
    proof.have(each(k, h, w, expected_next(exp(_GAIN)) <= 1), _is_fair)
    proof.have(each(h, w, _score.at(k=1) == 0), _STARTS)
    proof.have(each(k, h, w, _score.at(k=k + 1) == _score + _GAIN.at(t=reached)), _GROWS)
    proof.summed(w, chance * _strays == chance * exceeds(_score.at(k=K + 1), iota), _is_strays)
    proof.have(exp(-iota) == _SHARE, _is_iota)
    return score_tail.applied(x=iota, gain=(k, h, t, w, _GAIN), score=(k, h, w, _score))


IS_LIKELY = mean(accurate) >= 1 - delta


@NOISE.line(IS_LIKELY)
def _is_likely(proof: Proof) -> object:
    """By a union bound, the good event has probability at least 1 - delta."""
    outer, inner, share, last = list(_CASE), _strays, _SHARE, _seldom_strays.at()
    while outer:
        index = outer.pop()
        union = sums.union.applied(n=N, m=index.high, p=(w, chance), g=(w, index, inner), y=share)
        inner, share = total(index, inner), index.high * share
        last = proof.have(each(*outer, mean(inner) <= share), union, last)
    with proof.proving(each(w, 1 - accurate <= inner)) as markov:
        markov.by(_is_accurate, markov.summed(_CASE, _strays >= 0))
    return proof.summed(w, chance * (1 - accurate) <= chance * inner, markov * chance)


_RATES = traced(lambda: rules.learning_rate(H, x)), traced(lambda: rules.learning_rate(H, x + 1))
_SQUARES = NOISE.have(
    "The squared weights stay below the rate.",
    each(n.over(0, K - 1), (1 - rate.at(n=n + 1)) ** 2 * rate + rate.at(n=n + 1) ** 2 <= rate.at(n=n + 1)),
    is_rate,
    is_rate.at(n=n + 1),
    Lemma(
        implies((H >= 1) & (x >= 0), (1 - _RATES[1]) ** 2 * _RATES[0] + _RATES[1] ** 2 <= _RATES[1])
    ).applied(x=n),
)
_REACH = _slope * _kept.at(n=visits)
_FLOOR = _REACH * noise - _REACH**2 * rate.at(n=visits) / 8


@NOISE.line(each(k, *_CASE, w, implies(visits <= m, _score >= _FLOOR)), induction=k)
def _follows_the_noise(proof: Proof) -> None:
    """Up to visit m, the score is at least the scaled noise less its variance term."""
    goal, before = _score >= _FLOOR, visits.at(**BEFORE)
    steps = [line.at(**BEFORE) for line in (counts, noise_moves, _GROWS)]
    with proof.proving(implies(k <= 1, goal)) as first:
        first.by(
            first.have(both(_score == 0, noise == 0), _STARTS, noise_moves.at(k=1)),
            first.have(_REACH**2 * rate.at(n=visits) >= 0),
        )
    with proof.proving(implies((k > 1) & (visit.at(**BEFORE) <= 0), goal)) as absent:
        absent.by(*steps, _IS_IDLE.at(**BEFORE), proof.earlier.at(**BEFORE))
    with proof.proving(implies((k > 1) & (visit.at(**BEFORE) > 0), goal)) as present:
        present.have(visits == before + 1, steps[0])
        reach = _slope * _kept.at(n=before + 1)
        tilt = present.have(
            _tilt.at(**BEFORE) == reach * rate.at(n=before + 1),
            _is_tilt.at(**BEFORE),
            present.have(visit.at(**BEFORE) == 1),
        )
        present.have(
            (1 - rate.at(n=before + 1)) ** 2 * rate.at(n=before) * reach**2
            + (rate.at(n=before + 1) * reach) ** 2
            <= rate.at(n=before + 1) * reach**2,
            _SQUARES.at(n=before) * reach**2,
        )
        present.by(*steps, tilt, _KEEPS.at(n=before), proof.earlier.at(**BEFORE))


@NOISE.line(each(so_far, *_CASE, w, implies(visits >= m, _score == _score.at(k=K + 1))), induction=K + 1 - k)
def _is_frozen(proof: Proof) -> object:
    """After that it stays as it is."""
    proof.have(implies(k <= K, visits.at(k=k + 1) >= visits), counts)
    return _GROWS, _IS_IDLE, proof.earlier.at(k=k + 1)


_SOLVED = Lemma(
    implies(
        both(H >= 1, x >= 1, y > 0, 2 * y * x / H * z - (2 * y * x / H) ** 2 * _RATES[0] / 8 <= y**2 * x / H),
        z <= y,
    )
)


@NOISE.line(each(k, e, *PAIR, implies(GOOD & (visits >= 1), (3 - 2 * e) * noise <= radius.at(m=visits))))
def stays_near(proof: Proof) -> object:
    """On the good event, the noise of every visited pair is always within the radius."""
    now = {"m": visits}
    proof.have(total(*_CASE, _strays) < 1, _is_accurate)
    proof.one_term(_CASE, _strays, **now)
    proof.have(_score.at(k=K + 1, **now) <= iota, _is_strays.at(**now))
    whole_average = _is_kept.at(m=visits, n=visits)
    proof.have(
        (_slope * noise - _slope**2 * rate.at(n=visits) / 8 <= iota).at(**now),
        _follows_the_noise.at(**now),
        _is_frozen.at(**now),
        whole_average,
    )
    size = radius.at(**now)
    proof.have(iota == size**2 * visits / H, is_radius.at(**now))
    proof.have(iota > 0, proof.have(K >= 2), Lemma(implies(x >= 2, log(x) > 0)).applied(x=K))
    proof.have(size > 0, is_radius.at(**now))
    for side in (1, 2):
        with proof.proving(implies(e == side, (3 - 2 * e) * noise <= size)) as case:
            sign = case.have(e == side)
            case.have(
                (2 * size * visits / H) * (3 - 2 * side) * noise
                - (2 * size * visits / H) ** 2 * _RATES[0].at(x=visits) / 8
                <= iota,
                _is_slope.at(**now),
                is_rate.at(n=visits),
                sign,
            )
            case.by(sign, _SOLVED.applied(x=visits, y=size, z=(3 - 2 * side) * noise))
    return ()
