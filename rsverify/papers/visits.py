"""The counts of any episodic agent: they are known in time, and their inverses have a small sum."""

from rsverify.deduction import sums
from rsverify.deduction.proofs import Proof
from rsverify.deduction.reasons import Peeled
from rsverify.deduction.settings import Lemma
from rsverify.kernel.cited import is_known, v, w
from rsverify.papers.episodes import (
    PLAYED,
    RUN,
    A,
    H,
    K,
    S,
    a,
    across,
    action,
    action_is_known,
    h,
    j,
    k,
    past,
    reached,
    recall,
    s,
    start,
    state,
    state_is_known,
    t,
    x,
)
from rsverify.terms.notation import (
    between,
    both,
    each,
    implies,
    log,
    same,
    symbols,
    total,
    unknown,
    whole,
)

(y,) = symbols("y")
so_far = k.over(1, K + 1)

COUNTED = RUN.extended()
visit, is_visit = COUNTED.define(
    "1 if episode k takes action a in state s at step h.",
    "visit",
    k,
    h,
    s,
    a,
    w,
    same(state, s) * same(action, a),
)
_TRANSITION = visit * same(reached, t)
seen, is_seen = COUNTED.define(
    "How many earlier episodes went on from there to t.",
    "seen",
    so_far,
    h,
    s,
    a,
    t,
    w,
    total(j, _TRANSITION.at(k=j)),
)
visits, is_visits = COUNTED.define("How many were there.", "visits", so_far, h, s, a, w, total(t, seen))
COUNTED.have(
    "A visit is 0 or 1.", each(k, h, s, a, w, whole(visit) & between(0, visit, 1)), is_visit, usual=True
)

none_seen = COUNTED.have(
    "At first nothing has been seen.", each(h, s, a, t, w, seen.at(k=1) == 0), is_seen.at(k=1)
)
one_more = COUNTED.have(
    "Each episode adds its own transition.",
    each(k, h, s, a, t, w, seen.at(k=k + 1) == seen + _TRANSITION),
    is_seen,
    is_seen.at(k=k + 1),
    Peeled(total(j.over(1, k), _TRANSITION.at(k=j))),
)


@COUNTED.line(each(so_far, h, s, a, t, w, seen >= 0), usual=True)
def _seen_is_a_count(proof: Proof) -> object:
    """No count is negative."""
    return is_seen, proof.summed(j, _TRANSITION.at(k=j) >= 0)


@COUNTED.line(each(h, s, a, w, (visits.at(k=1) == 0) & each(k, visits.at(k=k + 1) == visits + visit)))
def one_more_visit(proof: Proof) -> object:
    """Visits start at 0, and each adds 1."""
    proof.have(visits.at(k=1) == 0, is_visits.at(k=1), proof.summed(t, seen.at(k=1) == 0, none_seen))
    with proof.proving(each(k, visits.at(k=k + 1) == visits + visit)) as step:
        added = step.summed(t, seen.at(k=k + 1) == seen + _TRANSITION, one_more)
        step.by(added, is_visits, is_visits.at(k=k + 1), sums.pick.applied(n=S, x=reached, f=(t, visit)))
    return step


@COUNTED.line(each(so_far, h, s, a, w, whole(visits) & between(0, visits, k - 1)), induction=k, usual=True)
def _visits_are_few(proof: Proof) -> object:
    """The visits before episode k are a whole number below k."""
    proof.have(implies(k <= 1, visits == 0), one_more_visit.at(k=1))
    proof.have(implies(k > 1, visits == visits.at(k=k - 1) + visit.at(k=k - 1)), one_more_visit.at(k=k - 1))
    return proof.earlier.at(k=k - 1)


visit_is_known = COUNTED.have(
    "A visit is known before the next state is drawn.",
    each(k, h, s, a, is_known(visit, past)),
    is_visit,
    is_visit.at(w=v),
    state_is_known,
    action_is_known,
)


@COUNTED.line(each(k, h, s, a, t, is_known(seen, start)), induction=k)
def seen_is_known(proof: Proof) -> object:
    """The counts are known when an episode starts."""
    proof.have(implies(k <= 1, seen == seen.at(w=v)), none_seen, none_seen.at(w=v))
    with proof.proving(implies(k > 1, seen == seen.at(w=v))) as later:
        for step in (1, h, h + 1):
            label = past.at(k=k - 1, h=step)
            later.have(label == label.at(w=v), across.at(k=k - 1), recall.at(k=k - 1, h=H + 1, g=step))
        known = proof.earlier.at(k=k - 1), visit_is_known.at(k=k - 1), state_is_known.at(k=k - 1, h=h + 1)
        later.by(one_more.at(k=k - 1), one_more.at(k=k - 1, w=v), *known)
    return ()


SPREAD = COUNTED.extended()
spread = unknown("spread", k, h, s, a, w)
is_inverse = SPREAD.suppose(
    "`spread` is at most 1/sqrt(max(n, 1)), where n counts the visits before episode k, or one fewer.",
    each(k, h, s, a, w, (spread**2 <= 1) & (spread**2 * (visits - 1) <= 1)),
)
_FEW = Lemma(implies(between(1, x, 3), x <= 2 * log(2 * x)))
_MANY = Lemma(implies(both(x >= 3, y * (x - 1) <= 1), 2 * log(2 * x) + y <= 2 * log(2 * (x + 1))))
LOG_RISES = Lemma(implies((x > 0) & (x <= y), log(x) <= log(y)))


@SPREAD.line(each(h, s, a, w, total(k, visit * spread**2) <= 2 * log(2 * K)))
def _at_one_pair(proof: Proof) -> object:
    """At one pair, the squares add up to at most 2 log(2K)."""
    partial, before = total(j, (visit * spread**2).at(k=j)), visits.at(k=k - 1)
    bounds = (partial <= visits) & implies(visits >= 1, partial <= 2 * log(2 * visits))
    with proof.proving(each(so_far, bounds), induction=k) as step:
        step.have(implies(k <= 1, bounds), Peeled(partial), one_more_visit.at(k=1))
        last = [
            Peeled(partial),
            one_more_visit.at(k=k - 1),
            step.earlier.at(k=k - 1),
            is_inverse.at(k=k - 1),
        ]
        was_there = visit.at(k=k - 1)
        with step.proving(implies((k > 1) & (was_there <= 0), bounds)) as absent:
            absent.by(*last, absent.have(was_there == 0))
        with step.proving(implies((k > 1) & (was_there > 0), bounds)) as present:
            present.by(*last, present.have(was_there == 1))
            present.by(_FEW.applied(x=before + 1), _MANY.applied(x=before, y=spread.at(k=k - 1) ** 2))
    proof.have(log(2 * K) >= 0, LOG_RISES.applied(x=1, y=2 * K))
    return step.at(k=K + 1), LOG_RISES.applied(x=visits.at(k=K + 1), y=K)


@SPREAD.line(each(h, w, total(k, spread.at(**PLAYED) ** 2) <= 2 * S * A * log(2 * K)))
def inverse_counts(proof: Proof) -> object:
    """Over the pairs played at one step, they add up to at most 2 S A log(2K)."""
    term = visit * spread**2
    with proof.proving(each(k, spread.at(**PLAYED) ** 2 == total(s, a, term))) as one:
        one.summed((s, a), term == same(state, s) * same(action, a) * spread**2, is_visit)
        one.summed(
            s,
            same(state, s) * total(a, same(action, a) * spread**2)
            == same(state, s) * spread.at(a=action) ** 2,
            sums.pick.applied(n=A, x=action, f=(a, spread**2)),
        )
        one.by(sums.pick.applied(n=S, x=state, f=(s, spread.at(a=action) ** 2)))
    proof.summed(k, spread.at(**PLAYED) ** 2 == total(s, a, term), one)
    most = 2 * log(2 * K)
    proof.have(
        each(s, total(k, a, term) <= A * most),
        sums.union.applied(n=K, m=A, p=(k, 1), g=(k, a, term), y=most),
        _at_one_pair,
    )
    return sums.union.applied(n=K, m=S, p=(k, 1), g=(k, s, total(a, term)), y=A * most)
