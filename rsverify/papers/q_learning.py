"""RSQ and RSQ2 as agents/rules.py has them, and the bounds on their errors, with and without the repair."""

import operator
from collections.abc import Callable
from functools import partial

from rsverify.agents import rules
from rsverify.deduction import sums
from rsverify.deduction.proofs import Proof
from rsverify.deduction.reasons import Reason
from rsverify.deduction.settings import Lemma, Line, Setting
from rsverify.deduction.tracing import by_sign, traced
from rsverify.kernel.cited import w
from rsverify.papers import q_learning_examples
from rsverify.papers.backups import REFLECTS, RISES, beta, y
from rsverify.papers.confidence import c, m
from rsverify.papers.episodes import (
    PLAYED,
    A,
    H,
    K,
    S,
    a,
    action,
    follows,
    h,
    k,
    policy,
    r,
    reached,
    s,
    stage,
    state,
    x,
)
from rsverify.papers.q_learning_noise import (
    GOOD,
    IS_LIKELY,
    NOISE,
    best,
    iota,
    is_radius,
    is_scale,
    is_surprise,
    noise,
    noise_moves,
    radius,
    scale,
    sides,
    stays_near,
)
from rsverify.papers.running_averages import (
    BEFORE,
    PAIR,
    averaged,
    counts,
    first_rate,
    is_rate,
    n,
    next_rate,
    on_a_visit,
    rate,
    visit_cases,
)
from rsverify.papers.value_iteration import SPAN_RISES, Q, V, span, steps_left
from rsverify.papers.value_tables import RISE_FROM_ZERO, rising
from rsverify.papers.visits import is_visit, so_far, visit, visits
from rsverify.terms.notation import (
    Expr,
    Index,
    Prop,
    between,
    both,
    each,
    exceeds,
    exp,
    implies,
    maximum,
    same,
    sqrt,
    total,
    unknown,
)

MODEL_IN_WORDS = (
    "It is proved for every MDP with rewards r(h, s, a) in [0, 1], any start states, any rule for ties and "
    "every bonus constant c >= 1."
)
_accumulator = unknown("accumulator", k, *PAIR)
_CAP = traced(lambda: rules.cap(beta, steps_left))

_AGENT = NOISE.extended(c)
_AGENT.suppose("The bonus constant c is at least 1.", c >= 1)
_AGENT.suppose(
    "The bonus spans H steps (RSQ), the steps that are left (RSQ2), or any number between.",
    each(h, between(steps_left, span, H)),
    usual=True,
)
_bonus, _is_bonus = _AGENT.define(
    "The bonus of visit m.",
    "bonus",
    h,
    m,
    traced(lambda: rules.bonus(beta, constant=c, span=span, size=H, log_term=iota, visits=m)),
)
_push, _is_push = _AGENT.define("The same, divided by |beta|.", "push", h, m, _bonus / abs(beta))
_REPAIRS = q_learning_examples.probes("rsq2-repaired", "rsq-repaired")
_of_the_agent = partial(_AGENT.suppose, probes=_REPAIRS)
_CLIPS = _of_the_agent(
    "exp(beta Q) is the accumulator, clipped.",
    each(k, *PAIR, by_sign(beta, lambda: exp(beta * Q) == rules.clip(beta, _accumulator, _CAP))),
)
_ENDS = _of_the_agent("V is 0 after the last step.", each(k, s, w, V.at(h=H + 1) == 0))
_IS_VALUE = _of_the_agent(
    "Before that it is Q at the policy's action.", each(k, h, s, w, Q.at(a=policy) == V)
)
_IS_GREEDY = _of_the_agent("That action is greedy, with any rule for ties.", each(k, *PAIR, Q <= V))
_k_before_last = k.over(1, K - 1)
_RESTS = _of_the_agent(
    "The accumulator changes only on a visit.",
    each(_k_before_last, *PAIR, implies(visit <= 0, _accumulator.at(k=k + 1) == _accumulator)),
)
_LOWERED = (rising(Q) <= _accumulator / beta) & implies(
    rising(best.q) <= _accumulator / beta, rising(best.q) <= rising(Q)
)


@_AGENT.line(each(k, *PAIR, _LOWERED))
def _is_clipped(proof: Proof) -> None:
    """For either sign, the clip can only lower Q, and never from above Q* to below it."""
    proof.have(rising(best.q) <= _CAP / beta, RISES.applied(x=best.q, y=steps_left))
    for side in (1, -1):
        for low, high in ((_CAP, _accumulator), (_accumulator, _CAP)):
            with proof.proving(implies((side * beta > 0) & (side * low <= side * high), _LOWERED)) as case:
                case.have(low / beta <= high / beta, case.have(side * low <= side * high) * (side / beta))
                case.have(rising(Q) == low / beta, case.have(exp(beta * Q) == low, _CLIPS) * (1 / beta))


@_AGENT.line(each(h, m, _push >= scale * radius))
def _is_wide(proof: Proof) -> object:
    """The bonus covers the radius."""
    size = abs(exp(beta * span) - 1) / abs(beta)
    spans = SPAN_RISES.applied(x=steps_left, y=span) * (1 / abs(beta))
    wide = proof.have(scale <= size, is_scale, RISE_FROM_ZERO.applied(x=steps_left), spans)
    proof.have(_push == c * size * radius, _is_push, _is_bonus, is_radius)
    return wide * radius, proof.have(c >= 1) * (size * radius)


_sample_error = (rising(V) - rising(best.v)).at(h=h + 1, s=reached)
bonuses, _bonuses_move = averaged(
    _AGENT, "The weighted bonuses, which are gamma/2.", "bonuses", _push.at(m=visits + 1)
)
passed, _passed_moves = averaged(
    _AGENT, "The weighted errors of V at the next states.", "passed", _sample_error
)
_ROOT_FALLS = Lemma(implies((x >= 0) & (y >= 1), sqrt(x / (y + 1)) <= sqrt(x / y)))
_COVERED = bonuses >= scale * radius.at(m=visits)
_EARLIER_VISITS = visits.at(**BEFORE)
_RATE = next_rate.at(**BEFORE)


def _forgets(present: Proof) -> Reason:
    """A first visit keeps nothing of what was there."""
    return present.have(implies(_EARLIER_VISITS < 1, _RATE == 1), first_rate)


@_AGENT.line(each(k, *PAIR, implies(visits >= 1, _COVERED)), induction=k)
def _covers(proof: Proof) -> None:
    """So do the weighted bonuses."""
    with on_a_visit(proof, _COVERED, _bonuses_move) as present:
        newest = scale * radius.at(m=_EARLIER_VISITS + 1)
        with present.proving(implies(_EARLIER_VISITS >= 1, bonuses.at(**BEFORE) >= newest)) as again:
            roots = _ROOT_FALLS.applied(x=H * iota, y=_EARLIER_VISITS)
            falls = again.have(
                radius.at(m=_EARLIER_VISITS + 1) <= radius.at(m=_EARLIER_VISITS),
                roots,
                is_radius.at(m=_EARLIER_VISITS),
                is_radius.at(m=_EARLIER_VISITS + 1),
            )
            again.by(falls * scale, proof.earlier.at(**BEFORE))
        present.have(
            (1 - _RATE) * bonuses.at(**BEFORE) >= (1 - _RATE) * newest, again * (1 - _RATE), _forgets(present)
        )
        present.have(
            _RATE * _push.at(m=_EARLIER_VISITS + 1) >= _RATE * newest,
            _is_wide.at(m=_EARLIER_VISITS + 1) * _RATE,
        )


falls, _is_falls = _AGENT.define(
    "How often V is below V* at a step.", "falls", stage, w, total(k, s, exceeds(best.v, V))
)


@_AGENT.line(each(k, stage, s, w, implies(falls <= 0, best.v <= V)))
def _never_falls(proof: Proof) -> object:
    """If never, it is at least V* there."""
    return proof.one_term((k, s), exceeds(best.v, V)), _is_falls


_STAYS_UP = falls.at(h=h + 1) <= 0


@_AGENT.line(each(so_far, *PAIR, implies(_STAYS_UP, passed >= 0)), induction=k)
def _passes_no_loss(proof: Proof) -> None:
    """Then the errors that it passes back are not negative."""
    with on_a_visit(proof, passed >= 0, _passed_moves) as present:
        there = {"h": h + 1, "s": reached.at(**BEFORE)}
        rises = RISES.applied(x=best.v.at(**there), y=V.at(**BEFORE, **there))
        sample = present.have(_sample_error.at(**BEFORE) >= 0, _never_falls.at(**BEFORE, **there), rises)
        present.by(
            sample * _RATE, present.have(passed.at(**BEFORE) >= 0, proof.earlier.at(**BEFORE)) * (1 - _RATE)
        )


_TARGET = traced(lambda: rules.target(beta, r, exp(beta * V.at(h=h + 1, s=reached))))
_SURPLUS = _accumulator / beta - rising(best.q)
_PARTS = exp(beta * r) * passed - scale * noise + bonuses


def _updated(setting: Setting, words: str, previous: Expr, compare: Callable[[Expr, Expr], Prop]) -> Line:
    """Adds the update, which averages `previous`, and unrolls it."""
    following = _accumulator.at(k=k + 1)
    average, next_bonus = rules.moving_average(previous, _TARGET, next_rate), _bonus.at(m=visits + 1)
    rule = by_sign(beta, lambda: following == rules.optimistic(beta, average, next_rate * next_bonus))
    probes = _REPAIRS if previous is _accumulator else q_learning_examples.probes("rsq2", "rsq")
    updates = setting.suppose(words, each(_k_before_last, *PAIR, implies(visit > 0, rule)), probes=probes)
    signless = setting.have(
        "For either sign, the bonus raises Q.",
        each(
            _k_before_last,
            *PAIR,
            implies(visit > 0, following / beta == average / beta + next_rate * _push.at(m=visits + 1)),
        ),
        updates,
        _is_push.at(m=visits + 1),
    )

    @setting.line(each(k, *PAIR, implies(visits >= 1, compare(_SURPLUS, _PARTS))), induction=k)
    def unrolled(proof: Proof) -> None:
        """The accumulator's error comes from the errors passed back, the noise and the bonuses."""
        with on_a_visit(
            proof, compare(_SURPLUS, _PARTS), _passed_moves, noise_moves, _bonuses_move, _RESTS
        ) as present:
            old, parts = (previous / beta - rising(best.q)).at(**BEFORE), _PARTS.at(**BEFORE)
            again = present.have(
                implies(_EARLIER_VISITS >= 1, compare(old, parts)),
                proof.earlier.at(**BEFORE),
                _is_clipped.at(**BEFORE),
            )
            present.have(
                compare((1 - _RATE) * old, (1 - _RATE) * parts), again * (1 - _RATE), _forgets(present)
            )
            present.by(signless.at(**BEFORE), is_surprise.at(**BEFORE) * _RATE)

    return unrolled


_ERROR = rising(Q) - rising(best.q)
_MOST = 4 * bonuses + maximum(1, exp(beta)) * passed
_REWARD_FACTOR = Lemma(implies(between(0, x, 1), exp(beta * x) <= maximum(1, exp(beta))))


def _bounded_above(setting: Setting, unrolled: Line) -> Line:
    setting.suppose("The agent is RSQ2, whose logarithm has the multiplier 2.", sides == 2)

    @setting.line(each(k, *PAIR, implies(both(GOOD, _STAYS_UP, visits >= 1), _ERROR <= _MOST)))
    def from_above(proof: Proof) -> object:
        """On the good event, if V never falls at the next step, Q's error obeys the upper bound."""
        proof.have(-scale * noise <= scale * radius.at(m=visits), stays_near.at(e=2) * scale)
        proof.have(_COVERED, _covers)
        proof.have(passed >= 0, _passes_no_loss)
        proof.have(
            exp(beta * r) * passed <= maximum(1, exp(beta)) * passed, _REWARD_FACTOR.applied(x=r) * passed
        )
        proof.have(scale * radius.at(m=visits) >= 0)
        proof.have(_ERROR <= _SURPLUS, _is_clipped)
        return unrolled

    return from_above


_PRINTED = _AGENT.extended(examples=q_learning_examples.printed)
_printed_from_above = _bounded_above(
    _PRINTED,
    _updated(
        _PRINTED,
        "A visit averages the clipped value with the target, and adds the bonus. The start is any.",
        exp(beta * Q),
        operator.le,
    ),
)
printed_upper_bound = _PRINTED.have(
    "The good event is likely, and on it the upper bound holds wherever V never falls at the next step.",
    IS_LIKELY & Prop(_printed_from_above.term),
    _printed_from_above,
)

_REPAIRED = _AGENT.extended(examples=q_learning_examples.repaired)
_STARTS = _REPAIRED.suppose("The accumulator starts at the cap.", each(*PAIR, _accumulator.at(k=1) == _CAP))
_UNROLLED = _updated(
    _REPAIRED,
    "A visit averages it with the target, unclipped, and adds the bonus.",
    _accumulator,
    operator.eq,
)


@_REPAIRED.line(each(k, *PAIR, implies(visits < 1, _accumulator == _CAP)), induction=k)
def _at_cap(proof: Proof) -> None:
    """It stays there until the first visit."""
    with on_a_visit(proof, _accumulator == _CAP, _RESTS, start=[_STARTS]):
        pass


@_REPAIRED.line(each(k, *PAIR, implies(GOOD & _STAYS_UP, best.q <= Q)))
def _q_stays_up(proof: Proof) -> object:
    """On the good event, if V never falls at the next step, Q is at least Q*."""
    proof.have(rising(best.q) <= _CAP / beta, RISES.applied(x=best.q, y=steps_left))
    with proof.proving(implies(visits >= 1, _SURPLUS >= 0)) as visited:
        visited.have(scale * noise <= scale * radius.at(m=visits), stays_near.at(e=1) * scale)
        visited.by(visited.have(passed >= 0, _passes_no_loss) * exp(beta * r), _covers, _UNROLLED)
    proof.have(_SURPLUS >= 0, proof.have(implies(visits < 1, _SURPLUS >= 0), _at_cap), visited)
    proof.have(rising(best.q) <= rising(Q), _is_clipped)
    return REFLECTS.applied(x=best.q, y=Q)


@_REPAIRED.line(each(stage, w, implies(GOOD, falls <= 0)), induction=H + 1 - h)
def _no_falls(proof: Proof) -> object:
    """So by backward induction V never falls."""
    with proof.proving(each(k, s, best.v <= V)) as anywhere:
        anywhere.have(implies(h > H, best.v <= V), _ENDS, best.ends)
        with anywhere.proving(implies(h <= H, best.v <= V)) as inside:
            inside.have(_STAYS_UP, proof.earlier.at(h=h + 1))
            inside.by(_q_stays_up.at(a=best.choice), _IS_GREEDY.at(a=best.choice), best.is_value)
    return proof.summed((k, s), exceeds(best.v, V) <= 0, anywhere), _is_falls


_OPTIMISTIC = each(k, *PAIR, implies(GOOD, (best.q <= Q) & (best.v <= V)))


@_REPAIRED.line(_OPTIMISTIC)
def _stays_up(proof: Proof) -> object:
    """Nor does Q."""
    return _no_falls, _no_falls.at(h=h + 1), _q_stays_up, _never_falls


optimism = _REPAIRED.have(
    "With probability 1 - delta, Q and V are never below Q* and V*.",
    IS_LIKELY & _OPTIMISTIC,
    _stays_up,
)

_RSQ2 = _REPAIRED.extended(examples=q_learning_examples.repaired_rsq2)
_from_above = _bounded_above(_RSQ2, _UNROLLED)
_BOUNDED = each(k, *PAIR, implies(GOOD & (visits >= 1), between(0, _ERROR, _MOST)))
_is_bounded = _RSQ2.have(
    "So both bounds hold on the good event.",
    _BOUNDED,
    _stays_up,
    RISES.applied(x=best.q, y=Q),
    _no_falls.at(h=h + 1),
    _from_above,
)
both_bounds = _RSQ2.have(
    "With probability 1 - delta, the error of Q at every visited pair obeys both bounds.",
    IS_LIKELY & _BOUNDED,
    _is_bounded,
)

_REUSED = _REPAIRED.extended()
_CLEARED = _REUSED.have(
    "The rate, without its denominator.", each(n, rate * (H + n) == H + 1), is_rate * (H + n)
)
_OWED, _GROWTH = (visits / H + 1) * passed, 1 + 1 / H


@_REUSED.line(
    each(k, h, w, total(s, a, _OWED.at(k=k + 1) - _OWED) == _GROWTH * _sample_error - passed.at(**PLAYED))
)
def _is_reused(proof: Proof) -> object:
    """A sample adds 1 + 1/H times its error to what the averages have still to pass back."""
    change = _GROWTH * _sample_error - passed
    with proof.proving(each(s, a, _OWED.at(k=k + 1) - _OWED == visit * change)) as one_pair:
        cleared = one_pair.have(next_rate * (H + visits + 1) == H + 1, _CLEARED.at(n=visits + 1))
        one_pair.by(counts, _passed_moves, cleared * ((_sample_error - passed) / H), *visit_cases(one_pair))
    picks = same(state, s) * same(action, a) * change
    proof.summed((s, a), _OWED.at(k=k + 1) - _OWED == picks, one_pair, is_visit)
    proof.summed(
        s,
        total(a, picks) == same(state, s) * change.at(a=action),
        sums.pick.applied(n=A, x=action, f=(a, change)) * same(state, s),
    )
    return sums.pick.applied(n=S, x=state, f=(s, change.at(a=action)))


_upto = Index("upto", 1, K)
_prefix = k.over(1, _upto)
_NEXT_ERROR = _ERROR.at(**PLAYED).at(h=h + 1)


@_REUSED.line(
    IS_LIKELY
    & each(
        _upto,
        h.over(1, H - 1),
        w,
        implies(GOOD, total(_prefix, passed.at(**PLAYED)) <= _GROWTH * total(_prefix, _NEXT_ERROR)),
    )
)
def exchange(proof: Proof) -> object:
    """With probability 1 - delta, the errors passed back add up to at most 1 + 1/H times the next Q's."""
    owed, there = total(s, a, _OWED), {"h": h + 1, "s": reached}
    claimed = total(_prefix, passed.at(**PLAYED)) <= _GROWTH * total(_prefix, _NEXT_ERROR)
    with proof.proving(each(_upto, h.over(1, H - 1), w, implies(GOOD, claimed))) as run:
        with run.proving(each(k, _sample_error <= _NEXT_ERROR)) as greedy:
            taken = action.at(h=h + 1)
            greedy.by(
                greedy.have(
                    V.at(**there) == Q.at(**there, a=taken), _IS_VALUE.at(**there), follows.at(h=h + 1)
                )
            )
            greedy.by(
                best.is_greatest.at(**there, a=taken),
                RISES.applied(x=best.q.at(**there, a=taken), y=best.v.at(**there)),
            )
        run.summed(
            _prefix,
            owed.at(k=k + 1) - owed + passed.at(**PLAYED) <= _GROWTH * _NEXT_ERROR,
            _is_reused,
            greedy * _GROWTH,
        )
        run.summed((s, a), _OWED.at(k=1) == 0, _passed_moves.at(k=1))
        run.have(_STAYS_UP, _no_falls.at(h=h + 1))
        run.summed(
            (s, a),
            _OWED.at(k=_upto + 1) >= 0,
            _passes_no_loss.at(k=_upto + 1) * (visits.at(k=_upto + 1) / H + 1),
        )
        run.by(sums.telescope.applied(n=_upto, f=(k, owed)))
    return run
