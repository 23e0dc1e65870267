"""A proof of Lemma 6.6, which goes on from that of Theorem 6.1: the doubt pays for each gap that is met."""

from fractions import Fraction

from rsverify.deduction import sums
from rsverify.deduction.examples import Example
from rsverify.deduction.proofs import Proof
from rsverify.deduction.settings import Lemma
from rsverify.kernel.cited import chance, is_known, mean, w
from rsverify.papers import backups, compensation
from rsverify.papers.cascaded import rsvi2_proof as theorem
from rsverify.papers.cascaded.rsvi2_proof import (
    AHEAD,
    CHOSEN,
    DOUBTS,
    INVERSE,
    INVERSES,
    MET,
    doubt,
    height,
    price,
)
from rsverify.papers.compensation import expected_next
from rsverify.papers.confidence import (
    CONFIDENT,
    SHARE,
    accurate,
    by_union,
    by_weissman,
    delta,
    iota,
    is_accurate,
    m,
    strays,
)
from rsverify.papers.episodes import (
    PLAYED,
    A,
    H,
    P,
    S,
    a,
    adds_to_one,
    follows,
    h,
    k,
    past,
    r,
    recall,
    s,
    stage,
    start,
    state,
    state_is_known,
    t,
    x,
)
from rsverify.papers.value_iteration import GOOD, beta, count, rival, steps_left
from rsverify.terms.notation import between, each, exceeds, exp, implies, log, total, unknown

R = unknown("R", k, h, w)


def _examples() -> list[Example]:
    def with_rewards(run: Example) -> Example:
        def reward(k: int, h: int, w: int) -> float:
            return run["r"](h, run["state"](k, h, w), run["action"](k, h, w))

        return {**run, "R": lambda k, h, w: sum(reward(k, g, w) for g in range(1, h))}

    return [with_rewards(run) for run in theorem.PROOF.examples()]


PROOF = theorem.PROOF.extended(examples=_examples)
_EARNS = PROOF.suppose(
    "R is the episode's reward before step h.",
    each(k, w, R.at(h=1) == 0) & each(k, h, w, R.at(h=h + 1) == R + r.at(**PLAYED)),
)


@PROOF.line(each(k, stage, w, between(0, R, h - 1)), induction=h, usual=True)
def _earned_in_range(proof: Proof) -> object:
    """It is at most 1 a step."""
    return _EARNS.at(h=h - 1), proof.earlier.at(h=h - 1)


_weight, _is_weight = PROOF.define("Its weight.", "run_weight", k, h, w, theorem.NORMALISER * exp(beta * R))
_V, _Q = rival.v.at(s=state), rival.q.at(**PLAYED)
gap, _is_gap = PROOF.define(
    "The cascaded gap that is met.", "gap", k, h, w, _weight * (height(_V) - height(_Q))
)
_is_lighter = PROOF.have(
    "No weight is above the greatest.",
    each(k, h, w, _weight <= theorem.WEIGHT),
    *(theorem.is_weight, _is_weight, theorem.LIGHTER.applied(x=R)),
)


@PROOF.line(each(k, h, w, implies(GOOD, gap <= 2 * price * MET)))
def _is_paid(proof: Proof) -> object:
    """On the good event, that gap is at most twice the price times the doubt."""
    rise = height(_V) - height(_Q)
    proof.have(_Q <= _V, theorem.is_optimal.at(**PLAYED))
    proof.have(rise >= 0, backups.RISES.applied(x=_Q, y=_V))
    proof.have(theorem.WEIGHT * rise <= 2 * price * MET, theorem.gap_is_paid.at(s=state), follows)
    return _is_gap, _is_lighter * rise


@PROOF.line(each(k, stage, s, w, doubt <= steps_left), induction=H + 1 - h)
def _doubt_is_small(proof: Proof) -> object:
    """The doubt is at most the number of steps left."""
    proof.have(implies(h > H, doubt <= steps_left), theorem.no_doubt)
    with proof.proving(implies(h <= H, doubt <= steps_left)) as inside:
        law = P.at(**CHOSEN)
        inside.summed(t, law * AHEAD <= law * (H - h), proof.earlier.at(h=h + 1, s=t) * law)
        inside.have(1 / count.at(**CHOSEN) <= 1, theorem.AT_MOST_ONE.applied(x=count.at(**CHOSEN)))
        inside.by(inside.have(total(t, law) == 1, adds_to_one.at(**CHOSEN)) * (H - h), theorem.is_doubt)
    return ()


_SHARPER = CONFIDENT.extended()


@_SHARPER.line(each(h, s, a, m, mean(strays) <= SHARE / 2))
def _strays_less(proof: Proof) -> object:
    """Weissman's inequality has room to spare: half of each share is enough."""
    return by_weissman(proof)


@_SHARPER.line(mean(accurate) >= 1 - delta / 4)
def _is_likelier(proof: Proof) -> object:
    """So the good event has probability at least 1 - delta/4."""
    return by_union(proof, SHARE / 2, _strays_less.at())


PROOF.have(
    "By Weissman's inequality, the good event even has probability at least 1 - delta/4.",
    mean(accurate) >= 1 - delta / 4,
    _is_likelier.applied(),
)
room, _is_room = PROOF.define("The margin of two more events.", "room", H * log(8 / delta))
scale, _is_scale = PROOF.define(
    "One over the most that an episode's doubts can add up to.", "scale", 1 / H**2
)
PROOF.have("It is positive.", (scale > 0) & (scale * H**2 == 1), _is_scale)
_MOST_FIRST = Fraction(8, 5) * (INVERSES + room)
_ALL = total(k, h, MET)
surplus, _is_surplus = PROOF.define(
    "How far all the doubts that are met exceed 2H times the first ones.",
    "surplus",
    w,
    scale * (_ALL - 2 * H * DOUBTS),
)
level, _is_level = PROOF.define("The level.", "level", room / H)
_FIRST_FAILS, _LATER_FAILS = exceeds(DOUBTS, _MOST_FIRST), exceeds(surplus, level)


@PROOF.line(mean(_FIRST_FAILS) <= delta / 8)
def _first_doubts(proof: Proof) -> object:
    """Except with probability delta/8, the first doubts are at most 8/5 of the inverse counts and that."""
    with proof.proving(each(k, w, between(0, total(h, INVERSE), H))) as bounded:
        bounded.by(bounded.summed(h, INVERSE >= 0), bounded.summed(h, INVERSE <= 1), sums.count.applied(n=H))
    proof.have(exp(-room / H) == delta / 8, _is_room)
    return compensation.likely_costs.applied(x=room / H, top=H, **theorem.as_costs(proof))


_UNDER_CHORD = Lemma(implies(between(0, x, 1), exp(x) <= 1 + 2 * x))


@PROOF.line(mean(_LATER_FAILS) <= delta / 8)
def _later_doubts(proof: Proof) -> object:
    """Except with probability delta/8, that surplus is at most the level."""
    step, rest, ahead = scale * MET, scale * steps_left * MET, scale * (H - h) * AHEAD
    with proof.proving(each(k, h, w, rest >= step + expected_next(ahead))) as covers:
        falls = covers.have(expected_next(AHEAD) <= MET, theorem.along)
        covers.have(scale * (H - h) >= 0, covers.have(H - h >= 0) * scale)
        covers.by(falls * (scale * (H - h)))
    proof.have(each(k, h, t, is_known(ahead, past)), theorem.ahead_is_known * (scale * (H - h)))
    met = proof.have(
        each(k, h, is_known(MET, past)), recall.at(g=1), state_is_known, theorem.doubt_is_known.at(s=state)
    )
    proof.have(each(k, h, is_known(step, past)), met * scale)
    proof.have(each(k, is_known(rest.at(h=1), start)), met.at(h=1) * (scale * H))
    gain = total(h, step)
    with proof.proving(each(k, w, exp(gain) <= 1 + 2 * gain)) as chord:
        small = chord.summed(h, MET <= H, _doubt_is_small.at(s=state))
        added = chord.have(
            between(0, total(h, MET), H**2), small, chord.summed(h, MET >= 0), sums.count.applied(n=H) * H
        )
        chord.by(chord.have(between(0, gain, 1), added * scale), _UNDER_CHORD.applied(x=gain))
    gains = {"step": (k, h, w, step), "rest": (k, h, w, rest), "ahead": (k, h, t, w, ahead)}
    event = exceeds(scale * (_ALL - 2 * H * DOUBTS), level)
    proof.have(mean(event) <= exp(-level), compensation.tail.applied(slope=2, x=level, **gains))
    proof.have(exp(-level) == delta / 8, _is_level, _is_room)
    return proof.summed(w, chance * _LATER_FAILS == chance * event, _is_surplus)


gaps, _is_gaps = PROOF.define("The sum of the gaps that are met.", "gaps", w, total(k, h, gap))
most, _is_most = PROOF.define("The printed bound, with the constant 76 c^2.", "most", 76 * theorem.WITH_IOTA)
_THRICE = Lemma(implies((delta > 0) & (delta <= 1), log(8 / delta) <= 3 * log(2 / delta)))


@PROOF.line(each(w, implies(GOOD & (DOUBTS <= _MOST_FIRST) & (surplus <= level), gaps <= most)))
def _on_all_events(proof: Proof) -> object:
    """On all three events, the gaps are within that bound."""
    unit = S * A * iota
    proof.have(iota <= unit, proof.have(S * A >= 1) * iota)
    low = proof.have(log(8 / delta) <= 3 * unit, _THRICE.applied())
    margin = proof.have(room <= 3 * H * unit, low * H, _is_room)
    first = proof.have(8 * H * unit >= DOUBTS, theorem.inverses)
    scaled = proof.have(scale * (_ALL - 2 * H * DOUBTS) <= room / H, _is_surplus, _is_level) * H**2
    whole = proof.have(scale * H**2 == 1) * (_ALL - 2 * H * DOUBTS)
    proof.have(H * room >= _ALL - 2 * H * DOUBTS, scaled, whole)
    few = proof.have(19 * H**2 * unit >= _ALL, first * H, margin * H)
    proof.summed((k, h), gap <= 2 * price * MET, _is_paid)
    proof.have(total(k, h, gap) <= 76 * theorem.WITH_IOTA, few * price)
    return _is_gaps, _is_most


@PROOF.line(mean(exceeds(gaps, most)) <= delta / 2)
def lemma(proof: Proof) -> object:
    """Adding the three failure probabilities, the gaps exceed it with probability at most delta/2."""
    failures = 1 - accurate + _FIRST_FAILS + _LATER_FAILS
    with proof.proving(each(w, exceeds(gaps, most) <= failures)) as union:
        union.have(between(0, accurate, 1), is_accurate)
        union.by(_on_all_events)
    return proof.summed(w, chance * exceeds(gaps, most) <= chance * failures, union * chance)
