"""The slides' lemmas about RSVI, in their printed forms, from the lines of the written proof."""

from rsverify.deduction import sums
from rsverify.deduction.proofs import Proof
from rsverify.deduction.settings import Lemma
from rsverify.kernel.cited import w
from rsverify.papers import backups
from rsverify.papers.confidence import LOGS, c, delta, iota, radius, stays_near
from rsverify.papers.episodes import PLAYED, A, H, K, P, S, a, adds_to_one, h, k, r, s, t, x
from rsverify.papers.value_iteration import (
    AGENT,
    GOOD,
    IS_LIKELY,
    OPTIMISTIC,
    ROOTS,
    Q,
    about_backups,
    backup,
    beta,
    is_backup,
    is_covered,
    is_true_mean,
    later,
    rival,
    sampling_part,
    steps_left,
    true_mean,
)
from rsverify.papers.visits import SPREAD, inverse_counts, is_visits, seen, spread, visits, y
from rsverify.terms.notation import (
    Prop,
    between,
    both,
    each,
    exp,
    implies,
    log,
    maximum,
    minimum,
    sqrt,
    total,
    unknown,
)

_RANGES = OPTIMISTIC.extended()
_ENDS = minimum(1, exp(beta * y)), maximum(1, exp(beta * y))
_IN_RANGE = Lemma(implies((beta != 0) & between(0, x, y), between(_ENDS[0], exp(beta * x), _ENDS[1])))
_MOMENTS = exp(beta * Q), true_mean, exp(beta * rival.q)


@_RANGES.line(each(k, h, s, a, w, both(*(between(_ENDS[0], q, _ENDS[1]).at(y=steps_left) for q in _MOMENTS))))
def moments_in_range(proof: Proof) -> object:
    """The clipped estimate q_1, and the true backups q_2 of V and q_3 of a policy's value, lie between 1 and
    exp(beta (H - h + 1))."""
    bounded = about_backups(backups.in_range, f=(t, later(rival.v)), F=rival.q, top=steps_left)
    proof.have(between(0, rival.q, steps_left), bounded, rival.is_backup, adds_to_one)
    proof.have(true_mean == exp(beta * backup), is_backup, is_true_mean)
    return tuple(_IN_RANGE.applied(x=value, y=steps_left) for value in (Q, backup, rival.q))


deviation = AGENT.extended().have(
    "With probability 1 - delta/2, each of RSVI's sample means is within the bonus of its true mean.",
    IS_LIKELY & Prop(is_covered.term),
    is_covered,
)
errors = OPTIMISTIC.extended().have(
    """With probability 1 - delta/2, the sampling part G_1 of every pair's error lies between 0 and
    2c sqrt(S iota/N) (exp(|beta| H) - 1)/|beta|. The inherited part G_2 lies between 0 and exp(|beta| H)
    times the next step's mean excess.""",
    both(IS_LIKELY, Prop(sampling_part.term), Prop(rival.inherited_part.term)),
    sampling_part,
    rival.inherited_part,
)

_ANY_VALUES = AGENT.extended()
U = unknown("U", k, h, t, w)
_ANY_VALUES.suppose(
    "U is any value function for the next step. It may depend on the whole run.",
    each(k, h, t, w, between(0, U, H - h)),
    usual=True,
)
_TARGET = exp(beta * (r + U))
_ERROR = total(t, seen * _TARGET) / visits - total(t, P * _TARGET)
_RADIUS = c * abs(exp(beta * H) - 1) * sqrt(S * iota / visits)


@_ANY_VALUES.line(
    IS_LIKELY & each(k, h, s, a, w, implies(GOOD & (visits >= 1), between(-_RADIUS, _ERROR, _RADIUS)))
)
def uniform_deviation(proof: Proof) -> object:
    """With probability 1 - delta/2, for c >= 1/sqrt(2), the bound holds for the mean over each visited pair's
    samples and for every V with values in [0, H - h]."""
    with proof.proving(
        each(k, h, s, a, w, implies(GOOD & (visits >= 1), between(-_RADIUS, _ERROR, _RADIUS)))
    ) as pair:
        sampled = about_backups(
            backups.sampling_error,
            f=(t, r + U),
            top=H,
            counted=(t, seen),
            draws=visits,
            distance=radius.at(m=visits),
        )
        size = c * abs(exp(beta * H) - 1)
        most = size * sqrt(S * iota * visits) / visits
        pair.have(between(-most, _ERROR, most), sampled, stays_near, is_visits, adds_to_one)
        pair.by(ROOTS.applied(x=S * iota, y=visits) * size)
    return pair


_COUNTS = SPREAD.extended(delta)
_COUNTS.suppose("delta lies in (0, 1].", (delta > 0) & (delta <= 1))
_MOST = 2 * S * A * log(2 * S * A * K * H / delta)
_PLAYED = spread.at(**PLAYED)
inverse_count_sum = _COUNTS.have(
    "At any one step, the reciprocal counts of the pairs played in K episodes add up to at most 2 d iota.",
    each(h, w, total(k, _PLAYED**2) <= _MOST),
    inverse_counts,
    LOGS.applied() * (S * A),
)


@_COUNTS.line(each(w, total(h, k, _PLAYED) <= H * K * sqrt(_MOST / K)))
def bonus_sum(proof: Proof) -> object:
    """The inverse square roots of the counts of the pairs played add up to at most H sqrt(2 d K iota)."""
    level = sqrt(_MOST / K)
    proof.have(_MOST > 0, LOGS.applied() * (S * A))
    each_step = sums.root_mean_square.applied(n=K, f=(k, _PLAYED), y=level), inverse_count_sum
    return proof.summed(h, total(k, _PLAYED) <= K * level, *each_step), sums.count.applied(n=H)
