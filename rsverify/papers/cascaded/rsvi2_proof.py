"""A proof of Theorem 6.1. It is shorter than the printed one, since it needs no layers.

A gap that is not 0 is at least Delta_min. So half of Delta_min can be set against the bonuses that are still
to come, and what is left of each bonus is its square over Delta_min. The squares add up to a logarithm.
"""

from fractions import Fraction
from functools import cache

from rsverify.deduction import sums
from rsverify.deduction.examples import Example
from rsverify.deduction.proofs import Proof
from rsverify.deduction.reasons import Reason
from rsverify.deduction.settings import Lemma
from rsverify.kernel.cited import agrees, chance, is_known, mean, v, w
from rsverify.papers import backups, compensation, visits as counts
from rsverify.papers.compensation import expected_next
from rsverify.papers.confidence import accurate, c, delta, iota, is_accurate, is_iota
from rsverify.papers.enumerated_runs import example
from rsverify.papers.episodes import (
    PLAYED,
    A,
    H,
    K,
    P,
    S,
    a,
    action_is_known,
    adds_to_one,
    follows,
    h,
    k,
    past,
    policy,
    policy_is_known,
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
from rsverify.papers.runs import lottery
from rsverify.papers.value_iteration import (
    GOOD,
    MOVED,
    OPTIMISTIC,
    RISK,
    WIDE,
    Q,
    V,
    backup,
    beta,
    bonus,
    compared,
    count,
    ends,
    estimate,
    is_backup,
    is_count,
    is_covered,
    is_printed_bonus,
    is_true_mean,
    is_value,
    later,
    rival,
    span,
    steps_left,
    updates,
    width,
)
from rsverify.papers.visits import is_visits, seen, seen_is_known, visits, y
from rsverify.planning import minimal_gap
from rsverify.terms.notation import (
    Expr,
    Prop,
    between,
    both,
    each,
    exceeds,
    exp,
    implies,
    log,
    maximum,
    sqrt,
    symbols,
    total,
    unknown,
)

least, z, u = symbols("Delta_min z u")
earned, doubt = unknown("earned", h), unknown("doubt", k, h, s, w)
CHOSEN = {"a": policy}


def _examples() -> list[Example]:
    """Chance in two short episodes; then sure transitions, for long enough that estimates leave the clip."""
    runs = (
        (lottery(2, ("1/3", "3/4")), 2, Fraction(-1, 2), Fraction(1, 4)),
        (lottery(2, (0, 1), ("1/10", "1/4")), 12, Fraction(1, 20), Fraction(1)),
    )
    return [
        _with_doubt(example(mdp, "rsvi2", episodes=episodes, beta=risk, delta=failure))
        | {"Delta_min": float(minimal_gap(mdp, risk).value or 0)}
        for mdp, episodes, risk, failure in runs
    ]


def _with_doubt(run: Example) -> dict:
    """The trajectory for `earned` keeps to the first state and action."""

    @cache
    def doubt(k: int, h: int, s: int, w: int) -> float:
        if h > run["H"]:
            return 0
        a = run["policy"](k, h, s, w)
        visits = sum((run["state"](j, h, w), run["action"](j, h, w)) == (s, a) for j in range(1, int(k)))
        ahead = (run["P"](h, s, a, t) * doubt(k, h + 1, t, w) for t in range(1, run["S"] + 1))
        return 1 / max(visits, 1) + sum(ahead)

    return {**run, "doubt": doubt, "earned": lambda h: sum(run["r"](g, 1, 1) for g in range(1, h))}


def height(value: Expr) -> Expr:
    return exp(beta * value) / beta


NORMALISER = exp(maximum(-beta, 0) * H)
PROOF = OPTIMISTIC.extended(least, name="rsvi2", examples=_examples)
_IS_RSVI2 = PROOF.suppose("The agent is RSVI2: its bonus spans the steps left.", each(h, span == steps_left))
is_optimal = PROOF.suppose("The rival is optimal.", each(k, h, s, a, w, rival.q <= rival.v))
played = compared(PROOF, "the episode's own policy", "played", policy)
PROOF.suppose(
    "`earned` is the reward before each step of some trajectory.",
    each(h, between(0, earned, h - 1)),
    usual=True,
)
_own_weight, _is_own_weight = PROOF.define(
    "Its weight, psi-bar exp(beta R).", "own_weight", h, NORMALISER * exp(beta * earned)
)
_GAP = _own_weight * (height(rival.v) - height(rival.q))
_IS_LEAST = PROOF.suppose(
    "After that trajectory, no cascaded gap lies strictly between 0 and Delta_min.",
    (least > 0) & each(k, h, s, a, w, implies(rival.q < rival.v, least <= _GAP)),
)
D, is_range = PROOF.define("The largest gap that is possible.", "D", RISK)
PROOF.suppose(
    "Some gap is not 0. So there are two actions, and Delta_min is at most D.", (A >= 2) & (least <= D)
)
no_doubt = PROOF.suppose("`doubt` is 0 after the last step.", each(k, s, w, doubt.at(h=H + 1) == 0))
_NEXT_DOUBT = total(t, P.at(**CHOSEN) * doubt.at(h=h + 1, s=t))
is_doubt = PROOF.suppose(
    "Before that it is the mean sum of the inverse counts that the episode's policy will meet.",
    each(k, h, s, w, doubt == 1 / count.at(**CHOSEN) + _NEXT_DOUBT),
)
price, _is_price = PROOF.define(
    "What an inverse count costs.", "price", 2 * c**2 * H * D**2 * S * iota / least
)
PROOF.have("It is positive.", price > 0, _is_price)


@PROOF.line(each(k, stage, s, w, doubt >= 0), induction=H + 1 - h, usual=True)
def _doubt_is_positive(proof: Proof) -> object:
    """No doubt is negative."""
    proof.have(implies(h > H, doubt >= 0), no_doubt)
    with proof.proving(implies(h <= H, doubt >= 0)) as inside:
        ahead = proof.earlier.at(h=h + 1, s=t) * P.at(**CHOSEN)
        inside.by(inside.summed(t, P.at(**CHOSEN) * doubt.at(h=h + 1, s=t) >= 0, ahead), is_doubt)
    return ()


_HEAVIEST = exp(maximum(beta, 0) * (h - 1)) * NORMALISER
WEIGHT, is_weight = PROOF.define("The most that a weight can be at step h.", "weight", stage, _HEAVIEST)
PROOF.have("It is positive.", each(stage, WEIGHT > 0), is_weight, usual=True)
_CARRIED = Lemma(implies(between(0, x, 1), _HEAVIEST * exp(beta * x) <= _HEAVIEST.at(h=h + 1)))
_carries = PROOF.have(
    "No reward takes it past that of the next step.",
    each(h, s, a, WEIGHT * exp(beta * r) <= WEIGHT.at(h=h + 1)),
    is_weight,
    is_weight.at(h=h + 1),
    _CARRIED.applied(x=r),
)
LIGHTER = Lemma(implies(between(0, x, h - 1), NORMALISER * exp(beta * x) <= _HEAVIEST))
_is_heaviest = PROOF.have(
    "The trajectory's is no larger.",
    each(h, _own_weight <= WEIGHT),
    is_weight,
    _is_own_weight,
    LIGHTER.applied(x=earned),
)
_SPAN = abs(exp(beta * steps_left) - 1)
_size, _is_size = PROOF.define("The range of a bonus, over |beta|.", "size", h, _SPAN / abs(beta))
PROOF.have("It is not negative.", each(h, _size >= 0), _is_size, usual=True)
_WEIGHTED_SIZE = Lemma(implies(both(beta != 0, between(1, h, H)), _HEAVIEST * _SPAN / abs(beta) <= RISK))
_within_range = PROOF.have(
    "With its weight it is at most D.",
    each(h, WEIGHT * _size <= D),
    _WEIGHTED_SIZE.applied(),
    is_weight,
    _is_size,
    is_range,
)


def _apart(higher: Expr, lower: Expr) -> Expr:
    return WEIGHT * (height(higher) - height(lower))


_WHOLE_RANGE = Lemma(
    implies((beta != 0) & between(0, x, y), height(y) - height(x) <= abs(exp(beta * y) - 1) / abs(beta))
)
_OVER_BETA = Lemma(implies(both(beta != 0, u == x * y, z == y / abs(beta)), u / abs(beta) == x * z))


@PROOF.line(each(k, h, s, a, w, bonus / abs(beta) == c * width * _size))
def _is_bonus(proof: Proof) -> object:
    """This is RSVI2's bonus, over |beta|."""
    proof.have(bonus == c * _SPAN * width, is_printed_bonus, _IS_RSVI2)
    proof.have(_size == _SPAN / abs(beta), _is_size)
    return _OVER_BETA.applied(u=bonus, x=c * width, y=_SPAN, z=_size)


_TWICE = height(Q) - height(backup) <= 2 * c * width * _size


@PROOF.line(each(k, h, s, a, w, implies(GOOD, _TWICE)))
def _twice_the_bonus(proof: Proof) -> object:
    """On the good event, exp(beta Q) is past the true backup of V by at most twice the bonus."""
    with proof.proving(implies(visits >= 1, _TWICE)) as visited:
        visited.have(
            between(-bonus, estimate - exp(beta * backup), bonus), is_covered, is_backup, is_true_mean
        )
        visited.have(height(backup) <= height(steps_left), backups.RISES.applied(x=backup, y=steps_left))
        moved = MOVED.applied(x=Q, y=estimate, b=bonus, L=steps_left, q=backup)
        visited.have(height(Q) - height(backup) <= 2 * bonus / abs(beta), updates, moved)
        visited.by(_is_bonus)
    with proof.proving(implies(visits < 1, _TWICE)) as unvisited:
        wide = unvisited.have(2 * c * width >= 1, unvisited.have(count == 1, is_count), WIDE.applied(x=iota))
        whole = _WHOLE_RANGE.applied(x=backup, y=steps_left)
        unvisited.have(height(steps_left) - height(backup) <= _size, whole, _is_size)
        unvisited.have(height(Q) <= height(steps_left), backups.RISES.applied(x=Q, y=steps_left))
        unvisited.by(wide * _size)
    return ()


_SQUARE = Lemma(implies(y > 0, x <= y + x**2 / (4 * y)))
_ALLOWANCE = least / (2 * H)


@PROOF.line(each(k, h, s, a, w, implies(GOOD, _apart(Q, backup) <= _ALLOWANCE + price / count)))
def sampling_part(proof: Proof) -> object:
    """With its weight, that is at most Delta_min/(2H) plus the price over the count."""
    most = 2 * c * width * D
    proof.have(_apart(Q, backup) <= most, _twice_the_bonus * WEIGHT, _within_range * (2 * c * width))
    proof.have(price / count == most**2 / (4 * _ALLOWANCE), _is_price * (1 / count))
    return _SQUARE.applied(x=most, y=_ALLOWANCE)


_SHRINKS = Lemma(implies(both(between(0, x, y), y * u <= z, z >= 0), x * u <= z))


def _passed_on(proof: Proof, higher: Expr, lower: Expr, bound: Expr, *reasons: Reason) -> Reason:
    """A bound on the weighted distance of two values at each next state bounds that of their backups."""
    distance, most = (each.at(h=h + 1, s=t) for each in (_apart(higher, lower), bound))
    law, reward = P.at(**CHOSEN), r.at(**CHOSEN)
    step = _apart(later(higher), later(lower)).at(**CHOSEN)
    with proof.proving(each(t, step <= most)) as one:
        one.have((most >= 0) & (distance <= most), _are_positive.at(h=h + 1, s=t), *reasons)
        one.by(
            _carries.at(**CHOSEN),
            _SHRINKS.applied(
                x=WEIGHT * exp(beta * reward),
                y=WEIGHT.at(h=h + 1),
                u=(height(higher) - height(lower)).at(h=h + 1, s=t),
                z=most,
            ),
        )
    return proof.summed(t, law * step <= law * most, one * law)


def _at_the_end(proof: Proof, statement: Prop, *values_end: Reason) -> None:
    with proof.proving(implies(h > H, statement)) as last:
        last.by(last.have(h == H + 1), *values_end, no_doubt)


_EXCESS = steps_left * _ALLOWANCE + price * doubt
_LOSS = 2 * steps_left * price * doubt


@PROOF.line(each(k, stage, s, w, (_EXCESS >= 0) & (_LOSS >= 0)))
def _are_positive(proof: Proof) -> object:
    """The two bounds that follow are not negative."""
    left, paid = proof.have(steps_left >= 0), proof.have(price * doubt >= 0)
    return left * _ALLOWANCE, paid * steps_left


_OVER_WORTH = _apart(V, rival.q.at(**CHOSEN))


def _over_worth(proof: Proof, next_excess: Reason) -> None:
    _passed_on(proof, V, rival.v, _EXCESS, next_excess)
    whole = proof.have(total(t, P.at(**CHOSEN)) == 1, adds_to_one.at(**CHOSEN)) * ((H - h) * _ALLOWANCE)
    backed = is_backup.at(**CHOSEN), rival.is_backup.at(**CHOSEN)
    inherited = _apart(backup, rival.q).at(**CHOSEN)
    proof.have(inherited <= (H - h) * _ALLOWANCE + price * _NEXT_DOUBT, whole, *backed)
    proof.have(
        _apart(V, backup.at(**CHOSEN)) <= _ALLOWANCE + price / count.at(**CHOSEN),
        sampling_part.at(**CHOSEN),
        is_value,
    )
    proof.have(price * doubt == price / count.at(**CHOSEN) + price * _NEXT_DOUBT, is_doubt * price)
    proof.have(_OVER_WORTH <= _EXCESS)


@PROOF.line(each(k, stage, s, w, implies(GOOD, _apart(V, rival.v) <= _EXCESS)), induction=H + 1 - h)
def excess(proof: Proof) -> object:
    """There, the weighted excess of V over the optimum is at most Delta_min/(2H) for each step that is left,
    plus the price times the doubt."""
    _at_the_end(proof, _apart(V, rival.v) <= _EXCESS, ends, rival.ends)
    with proof.proving(implies(h <= H, _apart(V, rival.v) <= _EXCESS)) as inside:
        _over_worth(inside, proof.earlier.at(h=h + 1, s=t))
        rises = backups.RISES.applied(x=rival.q.at(**CHOSEN), y=rival.v)
        inside.by(inside.have(rival.q.at(**CHOSEN) <= rival.v, is_optimal.at(**CHOSEN)), rises * WEIGHT)
    return ()


_WORST_GAP = _apart(rival.v, rival.q.at(**CHOSEN))


@PROOF.line(each(k, h, s, w, implies(GOOD, 2 * price * doubt >= _WORST_GAP)))
def gap_is_paid(proof: Proof) -> object:
    """The gap of the policy's action is at most that excess, and is 0 or at least Delta_min. So it is at
    most twice the price times the doubt, after any trajectory."""
    worth = rival.q.at(**CHOSEN)
    _over_worth(proof, excess.at(h=h + 1, s=t))
    proof.have(rival.v <= V, rival.optimism)
    proof.have(_WORST_GAP <= _OVER_WORTH, backups.RISES.applied(x=rival.v, y=V) * WEIGHT)
    proof.have(steps_left * _ALLOWANCE <= least / 2, proof.have(h >= 1) * _ALLOWANCE)
    with proof.proving(implies(worth < rival.v, 2 * price * doubt >= _WORST_GAP)) as wrong:
        rise = height(rival.v) - height(worth)
        wrong.have(rise >= 0, backups.RISES.applied(x=worth, y=rival.v))
        wrong.have(least <= _WORST_GAP, _IS_LEAST.at(**CHOSEN), _is_heaviest * rise)
    with proof.proving(implies(worth >= rival.v, 2 * price * doubt >= _WORST_GAP)) as right:
        right.have(_WORST_GAP <= 0, backups.RISES.applied(x=rival.v, y=worth) * WEIGHT)
        right.have(price * doubt >= 0)
    return ()


@PROOF.line(each(k, stage, s, w, implies(GOOD, _apart(rival.v, played.v) <= _LOSS)), induction=H + 1 - h)
def loss(proof: Proof) -> object:
    """Adding up the gaps, the policy's weighted loss is at most that for each step that is left."""
    within = _apart(rival.v, played.v) <= _LOSS
    _at_the_end(proof, within, rival.ends, played.ends)
    with proof.proving(implies(h <= H, within)) as inside:
        _passed_on(inside, rival.v, played.v, _LOSS, proof.earlier.at(h=h + 1, s=t))
        backed = rival.is_backup.at(**CHOSEN), played.is_backup.at(**CHOSEN)
        inside.have(_apart(rival.q, played.q).at(**CHOSEN) <= 2 * (H - h) * price * _NEXT_DOUBT, *backed)
        falls = inside.have(
            price * doubt >= price * _NEXT_DOUBT, inside.have(doubt >= _NEXT_DOUBT, is_doubt) * price
        )
        inside.have((H - h) * price * (doubt - _NEXT_DOUBT) >= 0, falls * (H - h))
        inside.have(2 * price * doubt >= _WORST_GAP, gap_is_paid)
        inside.have(WEIGHT * height(played.v) == WEIGHT * height(played.q.at(**CHOSEN)), played.is_value)
    return ()


_FIRST = {"h": 1, "s": state.at(h=1)}
_ON_VALUES = Lemma(
    implies(
        both(
            beta != 0,
            between(0, x, H),
            between(0, y, H),
            z >= 0,
            u == NORMALISER,
            u * (height(x) - height(y)) <= z,
        ),
        x - y <= z,
    )
)
regret, is_regret = PROOF.define("The regret.", "regret", w, total(k, (rival.v - played.v).at(**_FIRST)))
DOUBTS = total(k, doubt.at(**_FIRST))


@PROOF.line(each(w, implies(GOOD, regret <= 2 * H * price * DOUBTS)))
def regret_is_paid(proof: Proof) -> object:
    """So on the good event the regret is at most 2H times the price times the episodes' first doubts."""
    best, own, most = (each.at(**_FIRST) for each in (rival.v, played.v, _LOSS))
    proof.have(WEIGHT.at(h=1) == NORMALISER, is_weight.at(h=1))
    with proof.proving(each(k, best - own <= most)) as one:
        one.have(
            (most >= 0) & (_apart(rival.v, played.v).at(**_FIRST) <= most),
            _are_positive.at(**_FIRST),
            loss.at(**_FIRST),
        )
        one.have(between(0, best, H) & between(0, own, H))
        one.by(_ON_VALUES.applied(x=best, y=own, z=most, u=WEIGHT.at(h=1)))
    return proof.summed(k, best - own <= most, one), is_regret


@PROOF.line(each(k, h, s, a, is_known(count, start)))
def _count_is_known(proof: Proof) -> object:
    """The counts are fixed when an episode starts."""
    same_visits = proof.have(
        agrees(visits), is_visits, is_visits.at(w=v), proof.summed(t, agrees(seen), seen_is_known)
    )
    return is_count, is_count.at(w=v), same_visits


@PROOF.line(each(k, stage, s, is_known(doubt, start)), induction=H + 1 - h)
def doubt_is_known(proof: Proof) -> object:
    """So is the doubt."""
    proof.have(implies(h > H, agrees(doubt)), no_doubt, no_doubt.at(w=v))
    with proof.proving(implies(h <= H, agrees(doubt))) as inside:
        ahead = P.at(**CHOSEN) * doubt.at(h=h + 1, s=t)
        inside.summed(t, agrees(ahead), proof.earlier.at(h=h + 1, s=t), policy_is_known)
        same_count = inside.have(agrees(count.at(**CHOSEN)), _count_is_known.at(**CHOSEN), policy_is_known)
        inside.by(is_doubt, is_doubt.at(w=v), same_count)
    return ()


INVERSE, _is_inverse = PROOF.define(
    "The inverse count of the pair played.", "inverse", k, h, w, 1 / count.at(**PLAYED)
)
AT_MOST_ONE = Lemma(implies(x >= 1, between(0, 1 / x, 1)))
PROOF.have(
    "It lies between 0 and 1.",
    each(k, h, w, between(0, INVERSE, 1)),
    _is_inverse,
    AT_MOST_ONE.applied(x=count.at(**PLAYED)),
    usual=True,
)
AHEAD, MET = doubt.at(h=h + 1, s=t), doubt.at(s=state)
along = PROOF.have(
    "Along a run, the doubt is the inverse count of the pair played plus its own next mean.",
    each(k, h, w, INVERSE + expected_next(AHEAD) == MET),
    is_doubt.at(s=state),
    _is_inverse,
    follows,
)
ahead_is_known = PROOF.have(
    "The next doubt is known before the draw.",
    each(k, h, t, is_known(AHEAD, past)),
    recall.at(g=1),
    doubt_is_known.at(h=h + 1, s=t),
)


@PROOF.line(each(k, h, is_known(INVERSE, past)))
def _inverse_is_known(proof: Proof) -> object:
    """So is the inverse count."""
    known = recall.at(g=1), state_is_known, action_is_known, _count_is_known.at(**PLAYED)
    return proof.have(agrees(count.at(**PLAYED)), *known), _is_inverse, _is_inverse.at(w=v)


_first_is_known = PROOF.have(
    "The first doubt is known at the start.",
    each(k, is_known(MET.at(h=1), start)),
    state_is_known.at(h=1),
    doubt_is_known.at(**_FIRST),
)
INVERSES = total(k, h, INVERSE)
spread, _is_spread = PROOF.define("One over the root of the count.", "spread", k, h, s, a, w, 1 / sqrt(count))


@PROOF.line(each(w, 2 * H * S * A * iota >= INVERSES))
def inverses(proof: Proof) -> object:
    """The inverse counts of a whole run add up to at most 2 H S A iota."""
    small = Lemma(implies((x >= 1) & (y <= x), (1 / x <= 1) & ((y - 1) / x <= 1)))
    with proof.proving(each(k, h, s, a, w, (spread**2 <= 1) & (spread**2 * (visits - 1) <= 1))) as bounded:
        bounded.have(visits <= count, is_count)
        bounded.by(_is_spread, small.applied(x=count, y=visits))
    one_step = counts.inverse_counts.applied()
    squares = spread.at(**PLAYED) ** 2
    proof.summed(h, total(k, squares) <= 2 * S * A * iota, one_step, proof.have(log(2 * K) <= iota) * (S * A))
    proof.summed((h, k), squares >= INVERSE, _is_inverse, _is_spread.at(**PLAYED))
    return sums.exchange.applied(n=K, m=H, g=(k, h, INVERSE)), sums.count.applied(n=H) * (S * A * iota)


def as_costs(proof: Proof) -> dict[str, tuple]:
    proof.have(each(k, w, MET.at(h=H + 1) == 0), no_doubt.at(s=state.at(h=H + 1)))
    return {"cost": (k, h, w, INVERSE), "rest": (k, h, w, MET), "ahead": (k, h, t, w, AHEAD)}


margin, _is_margin = PROOF.define("The margin of the second event.", "margin", H * log(2 / delta))
_MOST_DOUBTS = Fraction(8, 5) * (INVERSES + margin)
_UNLUCKY = exceeds(DOUBTS, _MOST_DOUBTS)


@PROOF.line(mean(_UNLUCKY) <= delta / 2)
def likely_doubts(proof: Proof) -> object:
    """Except with probability delta/2, the first doubts are at most 8/5 of these and the margin."""
    with proof.proving(each(k, w, between(0, total(h, INVERSE), H))) as bounded:
        bounded.by(bounded.summed(h, INVERSE >= 0), bounded.summed(h, INVERSE <= 1), sums.count.applied(n=H))
    proof.have(exp(-margin / H) == delta / 2, _is_margin)
    return compensation.likely_costs.applied(x=margin / H, top=H, **as_costs(proof))


_SIZES = D**2 * H**3 * S**2 * A / least
WITH_IOTA = c**2 * _SIZES * iota**2
_LOG = log(H * S * A * K / delta)
_LOGS = Lemma(implies(x >= 2, between(0, log(2 * x), 2 * log(x))))
_SQUARES = Lemma(implies(between(0, x, 2 * y), x**2 <= 4 * y**2))
_LARGE = Lemma(
    implies(both(H >= 1, S >= 1, A >= 2, K >= 1, delta > 0, delta <= 1), H * S * A * K / delta >= 2)
)
PROOF.have(
    "In full, the price is this.",
    price * H**2 * S * A * iota == 2 * WITH_IOTA,
    _is_price * (H**2 * S * A * iota),
)
bound, _is_bound = PROOF.define(
    "The printed bound, with the constant 77 c^2.", "bound", 77 * c**2 * _SIZES * _LOG**2
)


@PROOF.line(each(w, implies(GOOD & (DOUBTS <= _MOST_DOUBTS), regret <= bound)))
def on_both_events(proof: Proof) -> object:
    """On both events, the regret is within that bound."""
    proof.have(iota <= S * A * iota, proof.have(S * A >= 1) * iota)
    low = proof.have(log(2 / delta) <= S * A * iota) * H
    few = proof.have(Fraction(24, 5) * H * S * A * iota >= DOUBTS, inverses, low, _is_margin)
    proof.have(regret <= Fraction(96, 5) * WITH_IOTA, regret_is_paid, few * (H * price))
    ratio = H * S * A * K / delta
    proof.have(iota <= 2 * _LOG, is_iota, _LARGE.applied(), _LOGS.applied(x=ratio))
    squares = proof.have(iota**2 <= 4 * _LOG**2, _SQUARES.applied(x=iota, y=_LOG))
    proof.have(4 * c**2 * _SIZES * _LOG**2 >= WITH_IOTA, squares * (c**2 * _SIZES))
    proof.have(WITH_IOTA >= 0)
    return _is_bound


@PROOF.line(mean(exceeds(regret, bound)) <= delta)
def likely(proof: Proof) -> object:
    """Adding the two failure probabilities, the regret exceeds the bound with probability at most delta."""
    covered = exceeds(regret, bound) <= 1 - accurate + _UNLUCKY
    with proof.proving(each(w, covered)) as union:
        union.have(between(0, accurate, 1), is_accurate)
        union.by(on_both_events)
    return proof.summed(
        w, chance * exceeds(regret, bound) <= chance * (1 - accurate + _UNLUCKY), union * chance
    )


@PROOF.line(mean(regret) <= 8 * WITH_IOTA + K * H * delta / 2)
def _mean_regret(proof: Proof) -> object:
    """Off the good event the regret is at most KH, and in the mean the doubts are the inverse counts."""
    paid, lost = 2 * H * price * DOUBTS, (rival.v - played.v).at(**_FIRST)
    with proof.proving(each(w, regret <= paid + K * H * (1 - accurate))) as either:
        either.have(paid >= 0, either.summed(k, MET.at(h=1) >= 0) * (H * price))
        with either.proving(implies(GOOD, regret <= paid + K * H * (1 - accurate))) as good:
            good.by(regret_is_paid, good.have(accurate <= 1, is_accurate) * (K * H))
        with either.proving(implies(accurate <= 0, regret <= paid + K * H * (1 - accurate))) as bad:
            bad.have(regret <= K * H, is_regret, bad.summed(k, lost <= H), sums.count.applied(n=K) * H)
            bad.by(bad.have(accurate <= 0) * (K * H))
    proof.summed(w, chance * regret <= chance * (paid + K * H * (1 - accurate)), either * chance)
    proof.have(mean(DOUBTS) <= mean(INVERSES), compensation.expected_costs.applied(**as_costs(proof)))
    proof.summed(w, chance * INVERSES <= chance * 2 * H * S * A * iota, inverses * chance)
    whole = proof.have(total(w, chance) == 1)
    few = proof.have(mean(DOUBTS) <= 2 * H * S * A * iota, whole * (H * S * A * iota))
    return few * (H * price), proof.have(total(w, chance) - mean(accurate) <= delta / 2) * (K * H)


_MEAN_LOG = log(H * S * A * K)
_IN_THE_MEAN = implies(delta * H * K == 1, mean(regret) <= 34 * c**2 * _SIZES * _MEAN_LOG**2)
_SQUARED_LOG = Lemma(implies(both(x >= 1, y >= 2), log(2 * y * x**2) <= 2 * log(x * y)))
_WIDE_RANGE = Lemma(implies((beta != 0) & (H >= 1), RISK >= 1))
_AT_LEAST_ONE = Lemma(implies(both(between(0, x, D), x > 0, D >= 1, y >= 2, z >= 1), D**2 * y * z / x >= 2))
_LOG_OF_TWO = Lemma(implies(x >= 2, log(x) ** 2 >= Fraction(1, 4)))


@PROOF.line(_IN_THE_MEAN)
def expected(proof: Proof) -> object:
    """At delta = 1/(HK), the expected regret is at most 34 c^2 times the second printed bound."""
    printed = c**2 * _SIZES * _MEAN_LOG**2
    proof.have((H * K >= 1) & (S * A >= 2) & (H * S * A * K >= 2) & (H**3 * S**2 >= 1))
    same_log = Lemma(
        implies(both(x > 0, y > 0, delta > 0, delta * x == 1), log(2 * y * x / delta) <= log(2 * y * x**2))
    )
    proof.have(
        iota <= 2 * _MEAN_LOG,
        is_iota,
        same_log.applied(x=H * K, y=S * A),
        _SQUARED_LOG.applied(x=H * K, y=S * A),
    )
    squares = proof.have(iota**2 <= 4 * _MEAN_LOG**2, _SQUARES.applied(x=iota, y=_MEAN_LOG))
    proof.have(4 * printed >= WITH_IOTA, squares * (c**2 * _SIZES))
    proof.have(D >= 1, is_range, _WIDE_RANGE.applied())
    proof.have(_SIZES >= 2, _AT_LEAST_ONE.applied(x=least, y=A, z=H**3 * S**2))
    product = Lemma(implies(both(2 * x >= 1, y >= 2, 4 * z >= 1), 4 * x * y * z >= 1))
    proof.have(
        4 * printed >= 1,
        _LOG_OF_TWO.applied(x=H * S * A * K),
        product.applied(x=c**2, y=_SIZES, z=_MEAN_LOG**2),
    )
    return ()


theorem = PROOF.have("Both bounds hold.", (mean(exceeds(regret, bound)) <= delta) & _IN_THE_MEAN, expected)
