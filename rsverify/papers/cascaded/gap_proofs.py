"""The written proofs about the cascaded gaps (4.3) and the minimal gap (4.4), for any MDP."""

from collections.abc import Callable
from typing import Any, NamedTuple

from rsverify.deduction import sums
from rsverify.deduction.proofs import Proof
from rsverify.deduction.reasons import Known, Reason
from rsverify.deduction.settings import Lemma, Line, Setting
from rsverify.deduction.tracing import by_sign, traced
from rsverify.papers import entropic
from rsverify.papers.backups import RISES, beta, x, y
from rsverify.papers.cascaded import gap_examples
from rsverify.papers.entropic import within
from rsverify.papers.episodes import A, H, P, S, a, h, r, s, stage, t
from rsverify.papers.value_iteration import INJECTIVE, RISK, later, steps_left
from rsverify.papers.value_tables import (
    IS_SMALL,
    MODEL,
    Table,
    adds_to_one,
    any_policy,
    converging,
    optimal_table,
    table,
)
from rsverify.planning import formulas
from rsverify.terms.notation import (
    Expr,
    Index,
    between,
    both,
    each,
    exceeds,
    exp,
    implies,
    same,
    symbols,
    unknown,
    whole,
)

M, early, favoured = symbols("M early favoured")
i, b = Index("i", 1, M), Index("b", 1, A)
state, action, earned = (unknown(name, i, h) for name in ("state", "action", "earned"))
gap = unknown("gap", i, h, a)
SPAN = abs(exp(beta * H) - 1)
_SPAN = Lemma(
    both(*(implies((side * beta > 0) & (H >= 0), side * (exp(beta * H) - 1) == SPAN) for side in (1, -1)))
)

GAPS = MODEL.extended(M, name="gaps", examples=gap_examples.any_mdp)
best = optimal_table(GAPS, "star")
GAPS.suppose(
    "Take any M trajectories, such as all of them, or all that can occur.",
    both(whole(M), M >= 1, each(i, h, s.holds(state) & a.holds(action))),
    usual=True,
)
_ADDS_UP = GAPS.suppose(
    "`earned` is the reward R before step h.",
    each(i, earned.at(h=1) == 0) & each(i, h, earned.at(h=h + 1) == earned + r.at(s=state, a=action)),
)


@GAPS.line(each(i, stage, between(0, earned, h - 1)), induction=h, usual=True)
def _earned_in_range(proof: Proof) -> object:
    """It is at most 1 a step."""
    return _ADDS_UP.at(h=h - 1), proof.earlier.at(h=h - 1)


_v, _q = best.v.at(s=state), best.q.at(s=state)
_HERE = {"x": _v, "y": _q, "z": earned}
_IS_GAP = GAPS.suppose(
    "The cascaded gap is (4.3).",
    each(
        i,
        h,
        a,
        by_sign(
            beta, lambda: gap == formulas.cascaded_gap(_v, _q, reward_so_far=earned, beta=beta, horizon=H)
        ),
    ),
)


def _gap_of(formula: Callable[..., Any], value: Expr, q_value: Expr, earned: Expr = earned) -> Expr:
    return traced(lambda: formula(value, q_value, reward_so_far=earned, beta=beta), nonzero=beta)


signed, _IS_SIGNED = GAPS.define(
    "The sign-normalised gap.", "signed", i, h, a, _gap_of(formulas.sign_normalised_gap, _v, _q)
)
shift, _IS_SHIFT = GAPS.define("For beta < 0, psi takes H from each exponent.", "shift", H * exceeds(0, beta))
_SHIFTS = GAPS.have(
    "That is H or 0.", implies(beta < 0, shift == H) & implies(beta > 0, shift == 0), _IS_SHIFT
)
GAPS.have("It lies between them.", between(0, shift, H), _SHIFTS)
_RISE = (exp(beta * x) - exp(beta * y)) / beta
_IS_RISE = GAPS.have(
    "The gap is a rise of the exponential.",
    each(i, h, a, gap == _RISE.at(x=earned + _v - shift, y=earned + _q - shift)),
    _IS_GAP,
    _SHIFTS,
)
_IN_ORDER = GAPS.have("The action's Q* is at most V*.", each(i, h, a, _q <= _v), best.is_greatest.at(s=state))
_RISES_STRICTLY = Lemma(implies((beta != 0) & (y < x), _RISE > 0))


@GAPS.line(each(i, h, a, implies(_q >= _v, (gap == 0) & (signed == 0)) & implies(_q < _v, gap > 0)))
def vanishes(proof: Proof) -> object:
    """The gaps of an optimal action vanish, and any other action's is positive."""
    tie = proof.have(implies(_q >= _v, _q == _v), _IN_ORDER)
    proof.have(implies(_q >= _v, gap == 0), tie, _IS_RISE)
    proof.have(implies(_q >= _v, signed == 0), tie, _IS_SIGNED)
    return _IS_RISE, _RISES_STRICTLY.applied(x=earned + _v - shift, y=earned + _q - shift)


@GAPS.line(each(i, h, a, (gap <= RISK) & (signed <= SPAN)))
def bounded(proof: Proof) -> object:
    """No gap exceeds (exp(|beta| H) - 1)/|beta|, and no sign-normalised one exceeds |exp(beta H) - 1|."""
    for start in (0, -shift):
        high, low = earned + _v + start, earned + _q + start
        ends = RISES.applied(x=high, y=H + start), RISES.applied(x=start, y=low)
        proof.have(_RISE.at(x=high, y=low) <= _RISE.at(x=H + start, y=start), *ends)
    proof.have(_RISE.at(x=H - shift, y=-shift) == RISK, _SHIFTS)
    unshifted = proof.have(_RISE.at(x=earned + _v, y=earned + _q) <= _RISE.at(x=H, y=0))
    proof.have(signed <= abs(beta) * _RISE.at(x=H, y=0), unshifted * abs(beta), _IS_SIGNED)
    return _IS_RISE, Lemma(implies((beta != 0) & (H >= 0), abs(beta) * _RISE.at(x=H, y=0) <= SPAN)).applied()


class _Least(NamedTuple):
    value: Expr
    place: dict[str, Expr]
    is_attained: Line
    is_least: Line


def _least(setting: Setting, name: str, gaps: Expr, words: str) -> _Least:
    value, *indices = symbols(" ".join([name, *(f"{index}_{name}" for index in "iha")]))
    setting.variables += [value, *indices]
    place = dict(zip("iha", indices, strict=True))
    is_attained = setting.suppose(
        f"`{name}` is {words} that is not 0.",
        both(
            *(index.holds(x) for index, x in zip((i, h, a), indices, strict=True)),
            value == gaps.at(**place),
            value != 0,
        ),
    )
    return _Least(
        value,
        place,
        is_attained,
        setting.suppose("It is the least such.", each(i, h, a, implies(gaps != 0, value <= gaps))),
    )


_MINIMAL = GAPS.extended()
_minimal = _least(_MINIMAL, "least", gap, "a cascaded gap")
minimal_in_range = _MINIMAL.have(
    "The minimal gap is positive and at most (exp(|beta| H) - 1)/|beta|.",
    (_minimal.value > 0) & (_minimal.value <= RISK),
    vanishes.at(**_minimal.place),
    bounded.at(**_minimal.place),
)

# Condition 4.1

_OPTIMAL = GAPS.extended(examples=gap_examples.optimal_policies)
_best_neutral = optimal_table(_OPTIMAL, "star0", is_neutral=True)


def _optimal_policy(optimal: Table, suffix: str, words: str) -> tuple[Table, Line, Line]:
    policy = any_policy(_OPTIMAL, f"Take a policy for {words}.", f"policy{suffix}")
    own = table(_OPTIMAL, f"pi{suffix}", policy, is_neutral=bool(suffix))
    is_optimal = _OPTIMAL.suppose(
        "It is optimal: it has the optimal value everywhere.", each(stage, s, own.v == optimal.v)
    )

    @_OPTIMAL.line(each(h, s, optimal.q.at(a=policy) == optimal.v))
    def is_greedy(proof: Proof) -> object:
        """So its actions are greedy."""
        with proof.proving(each(a, own.q == optimal.q)) as any_action:
            terms = [P * (later(x.v) if suffix else exp(beta * later(x.v))) for x in (own, optimal)]
            any_action.summed(t, terms[0] == terms[1], is_optimal.at(h=h + 1, s=t))
            any_action.by(
                own.is_backup,
                optimal.is_backup,
                *([] if suffix else [INJECTIVE.applied(x=own.q, y=optimal.q)]),
            )
        return any_action.at(a=policy), own.is_value, is_optimal

    return own, is_greedy, is_optimal


_own, _is_greedy, _is_optimal = _optimal_policy(best, "", "beta")
_own_neutral, _is_greedy_neutral, _is_optimal_neutral = _optimal_policy(
    _best_neutral, "0", "the risk-neutral objective"
)
_chosen = _own.choice.at(s=state)
_DIFFERENCE = exp(beta * (earned + _v)) - exp(beta * (earned + _own.v.at(s=state)))
_RISKY_PART = each(i, h, (_DIFFERENCE == 0) & (gap.at(a=_chosen) == 0))
_NEUTRAL_GAP = formulas.neutral_gap(_best_neutral.v, _best_neutral.q.at(a=_own_neutral.choice))
_NEUTRAL_PART = each(h, s, (_best_neutral.v - _own_neutral.v == 0) & (_NEUTRAL_GAP == 0))


@_OPTIMAL.line(_RISKY_PART & _NEUTRAL_PART)
def condition(proof: Proof) -> object:
    """For either objective, the difference D and the gap of the policy's action vanish."""
    risky = proof.have(_RISKY_PART, _is_optimal.at(s=state), _is_greedy.at(s=state), vanishes.at(a=_chosen))
    return risky, proof.have(_NEUTRAL_PART, _is_optimal_neutral, _is_greedy_neutral)


# Small beta

_SMALL = GAPS.extended(examples=gap_examples.nearly_neutral)
_SMALL.suppose("beta is small.", IS_SMALL)
_neutral = optimal_table(_SMALL, "star0", is_neutral=True)
_V_IS_NEAR, _Q_IS_NEAR = converging(_SMALL, best, _neutral)
_v0, _q0 = _neutral.v.at(s=state), _neutral.q.at(s=state)
neutral_gap, _DRIFT = traced(lambda: formulas.neutral_gap(_v0, _q0)), abs(beta) * H**3
_STEPS = Lemma(implies((beta != 0) & within(beta * x, 0, (beta * H) ** 2), within(x, 0, abs(beta) * H**2)))


def _is_near(proof: Proof, q_value: Expr, q_neutral: Expr, q_is_near: Line, start: Expr) -> None:
    """Show that the rise from start + Q to start + V* is near the risk-neutral difference."""
    high, low = start + _v, start + q_value
    tangents = (entropic.near_tangent.applied(x=end, top=H) for end in (high, low))
    error = _RISE.at(x=high, y=low) - (_v - q_value)
    proof.have(within(beta * error, 0, (beta * H) ** 2), *tangents)
    proof.have(within(error, 0, abs(beta) * H**2), _STEPS.applied(x=error))
    fewer = (proof.have(steps >= 1) * (abs(beta) * H**2) for steps in (h, H))
    proof.have(
        within(_RISE.at(x=high, y=low), _v0 - q_neutral, 3 * _DRIFT),
        _V_IS_NEAR.at(s=state),
        q_is_near.at(s=state),
        *fewer,
    )


@_SMALL.line(each(i, h, a, within(gap, neutral_gap, 3 * _DRIFT)))
def _gap_is_near(proof: Proof) -> object:
    """Each cascaded gap is within 3 |beta| H^3 of the risk-neutral gap."""
    _is_near(proof, _q, _q0, _Q_IS_NEAR, earned - shift)
    return _IS_RISE


_EVERY_KIND = _SMALL.extended()
_policy = any_policy(_EVERY_KIND, "Take any policy.", "policy")
_played, _played_neutral = (
    table(_EVERY_KIND, "pi", _policy),
    table(_EVERY_KIND, "pi0", _policy, is_neutral=True),
)
_, _PLAYED_IS_NEAR = converging(_EVERY_KIND, _played, _played_neutral)
_played_q, _played_q0 = _played.q.at(s=state), _played_neutral.q.at(s=state)
_semi = _gap_of(formulas.semi_normalised_gap, _v, _q)


@_EVERY_KIND.line(
    each(
        i,
        h,
        a,
        both(
            within(gap, neutral_gap, 3 * _DRIFT),
            within(_semi, neutral_gap, 3 * _DRIFT),
            within(_gap_of(formulas.policy_gap, _v, _played_q), _v0 - _played_q0, 3 * _DRIFT),
            within(signed, 0, abs(beta) * (H + 3 * _DRIFT)),
        ),
    )
)
def gap_limit(proof: Proof) -> object:
    """So are the gaps of appendix A, and the sign-normalised gap is of the order of beta."""
    _is_near(proof, _q, _q0, _Q_IS_NEAR, earned)
    _is_near(proof, _played_q, _played_q0, _PLAYED_IS_NEAR, earned)
    proof.have(
        within(signed, 0, abs(beta) * (H + 3 * _DRIFT)),
        proof.have(within(_semi, 0, H + 3 * _DRIFT)) * abs(beta),
        _IS_SIGNED,
    )
    proof.have(within(gap, neutral_gap, 3 * _DRIFT), _gap_is_near)
    return ()


_TIES = _SMALL.extended(examples=gap_examples.lasting_ties)
_PERSIST = _TIES.suppose(
    "Ties persist: two actions that are both optimal at 0 have one Q* at beta.",
    each(
        h,
        s,
        a,
        b,
        implies((_neutral.q == _neutral.v) & (_neutral.q.at(a=b) == _neutral.v), best.q == best.q.at(a=b)),
    ),
)
_least_risky = _least(_TIES, "least", gap, "a cascaded gap")
_least_neutral = _least(_TIES, "least0", neutral_gap, "a risk-neutral gap")
_TIES.suppose("beta is small beside it.", _least_neutral.value > 3 * _DRIFT)


@_TIES.line(each(i, h, a, implies(_q0 >= _v0, gap == 0)))
def _stays_optimal(proof: Proof) -> object:
    """An action that is optimal at 0 is optimal at beta."""
    greedy = best.choice.at(s=state)
    proof.have(_q.at(a=greedy) == _v, best.is_value.at(s=state))
    proof.have(neutral_gap.at(a=greedy) <= 3 * _DRIFT, vanishes.at(a=greedy), _gap_is_near.at(a=greedy))
    proof.have(
        _q0.at(a=greedy) == _v0,
        _least_neutral.is_least.at(a=greedy),
        _neutral.is_greatest.at(s=state, a=greedy),
    )
    proof.have(_q == _v, _PERSIST.at(s=state, b=greedy), _neutral.is_greatest.at(s=state))
    return vanishes


@_TIES.line(within(_least_risky.value, _least_neutral.value, 3 * _DRIFT))
def minimal_gap_limit(proof: Proof) -> object:
    """The minimal gap is within 3 |beta| H^3 of the risk-neutral one."""
    here, there = _least_risky.place, _least_neutral.place
    for place in (here, there):
        proof.have(within(gap, neutral_gap, 3 * _DRIFT).at(**place), _gap_is_near.at(**place))
    proof.have(neutral_gap.at(**here) > 0, _stays_optimal.at(**here))
    proof.have(_least_neutral.value <= neutral_gap.at(**here), _least_neutral.is_least.at(**here))
    proof.have(gap.at(**there) > 0)
    return _least_risky.is_least.at(**there)


# The example of section 4.3

_PRINTED = GAPS.extended(early, favoured, examples=gap_examples.printed)
_EARLY = _PRINTED.suppose(
    "|beta| is at least 1. The early rewards are 1 if beta > 0, as printed, and 0 if beta < 0.",
    both(abs(beta) >= 1, early == exceeds(beta, 0), a.holds(favoured)),
)
_PAYS = _PRINTED.suppose(
    "The transitions are any. At the last step only the favoured action is paid, and it is paid 1.",
    each(h, s, a, implies(h < H, r == early) & implies(h >= H, r == same(a, favoured))),
)


def _of_a_sure_value(proof: Proof, sure: Expr | int, *reasons: Reason) -> None:
    proof.summed(t, P * exp(beta * later(best.v)) == P * exp(beta * (r + sure)), *reasons)
    proof.have(exp(beta * best.q) == exp(beta * (r + sure)), best.is_backup, adds_to_one)
    proof.have(best.q == r + sure, INJECTIVE.applied(x=best.q, y=r + sure))


_WORTH = 1 + early * (H - h)


def _is_sure(proof: Proof, next_values: Reason) -> None:
    with proof.proving(implies(h < H, best.q == _WORTH)) as earlier:
        _of_a_sure_value(earlier, _WORTH.at(h=h + 1), next_values)
        earlier.by(_PAYS)
    with proof.proving(implies(h >= H, best.q == same(a, favoured))) as last:
        _of_a_sure_value(last, 0, best.ends.at(s=t))
        last.by(_PAYS)


_Q_IS_SURE = implies(h < H, best.q == _WORTH) & implies(h >= H, best.q == same(a, favoured))


@_PRINTED.line(each(h, s, best.v == _WORTH), induction=H - h)
def _sure_value(proof: Proof) -> object:
    """V* is the early rewards to come, and 1."""
    with proof.proving(each(a, _Q_IS_SURE)) as any_action:
        _is_sure(any_action, proof.earlier.at(h=h + 1, s=t))
    proof.have(implies(h >= H, early * (H - h) == 0), proof.have(implies(h >= H, h == H)))
    proof.have(best.v >= _WORTH, any_action.at(a=favoured), best.is_greatest.at(a=favoured))
    return any_action.at(a=best.choice), best.is_value


@_PRINTED.line(each(h, s, a, _Q_IS_SURE))
def _sure_q(proof: Proof) -> None:
    """So is Q*, except for a wrong last action."""
    _is_sure(proof, _sure_value.at(h=h + 1, s=t))


@_PRINTED.line(each(i, h, earned == early * (h - 1)), induction=h)
def _sure_earnings(proof: Proof) -> object:
    """Every trajectory earns the early rewards."""
    before = {"s": state.at(h=h - 1), "a": action.at(h=h - 1)}
    proof.have(implies(h < 2, early * (h - 1) == 0), proof.have(implies(h < 2, h == 1)))
    return _ADDS_UP.at(h=h - 1), _PAYS.at(h=h - 1, **before), proof.earlier.at(h=h - 1)


_SHARE = 1 - exp(-1)
_OF_THE_ORDER = (gap >= _SHARE * RISK) & (signed >= _SHARE * SPAN)
_LAST_RISE = Lemma(implies((x >= 1) & (H >= 1), exp(x * H) - exp(x * (H - 1)) >= _SHARE * (exp(x * H) - 1)))
_FIRST_FALL = Lemma(implies((x >= 1) & (H >= 1), 1 - exp(-x) >= _SHARE * (1 - exp(-x * H))))


@_PRINTED.line(
    each(
        i,
        h,
        a,
        both(
            implies(h < H, gap == 0),
            implies(a == favoured, gap == 0),
            implies(
                (h >= H) & (a != favoured),
                both(gap >= _SHARE * RISK, gap <= RISK, signed >= _SHARE * SPAN, signed <= SPAN),
            ),
        ),
    )
)
def of_the_order(proof: Proof) -> object:
    """Only a wrong last action has gaps, and they are between 1 - 1/e times their orders and those orders."""
    sure = _sure_value.at(s=state), _sure_q.at(s=state)
    last = proof.have(implies(h >= H, h == H))
    proof.have(implies(h >= H, _v == 1), last, sure[0])
    proof.have(implies(h < H, gap == 0), proof.have(implies(h < H, _q >= _v), *sure), vanishes)
    proof.have(
        implies((h >= H) & (a == favoured), gap == 0),
        proof.have(implies((h >= H) & (a == favoured), _q >= _v), sure[1]),
        vanishes,
    )
    proof.have((gap <= RISK) & (signed <= SPAN), bounded)
    with proof.proving(implies((h >= H) & (a != favoured), _OF_THE_ORDER)) as wrong:
        values = wrong.have((_v == 1) & (_q == 0), sure[1], last, sure[0])
        for side, before, moved in ((1, H - 1, 0), (-1, 0, H)):
            with wrong.proving(implies(side * beta > 0, _OF_THE_ORDER)) as case:
                shifted = case.have(shift == moved, _SHIFTS)
                paid = case.have(
                    earned == before, _sure_earnings, last, case.have(early == int(side > 0), _EARLY)
                )
                size = side * beta
                rise = (exp(size * H) - exp(size * (H - 1))) / size
                case.have(gap == rise, _IS_RISE, values, paid, shifted)
                case.have(
                    rise >= _SHARE * (exp(size * H) - 1) / size,
                    case.have(size >= 1),
                    _LAST_RISE.applied(x=size) * (1 / size),
                )
                case.have(signed == side * exp(beta * before) * (exp(beta) - 1), _IS_SIGNED, values, paid)
                case.have(side * (exp(beta * H) - 1) == SPAN, _SPAN.applied())
                case.by((_LAST_RISE if side > 0 else _FIRST_FALL).applied(x=size))
    return ()


# The example with the choice made first

_CHOICE = GAPS.extended(examples=gap_examples.choice_first)
_CHOICE.suppose("There are two states and two actions.", (S == 2) & (A == 2))
_REWARDS = _CHOICE.suppose(
    "State 1 pays 1, except for action 2 at the first step. State 2 pays nothing.",
    each(
        h,
        s,
        a,
        both(
            implies(s >= 2, r == 0),
            implies((s < 2) & (h > 1), r == 1),
            implies((s < 2) & (a < 2), r == 1),
            implies(both(s < 2, h <= 1, a >= 2), r == 0),
        ),
    ),
)
_MOVES = _CHOICE.suppose(
    "A paid step leads to state 1, and any other to state 2.", each(h, s, a, t, same(2 - r, t) == P)
)


def _is_all_or_nothing(proof: Proof, next_values: Line | Known) -> None:
    for paid in (0, 1):
        with proof.proving(implies(r == paid, best.q == paid * steps_left)) as case:
            worth = exp(beta * later(best.v))
            reward = case.have(r == paid)
            case.summed(t, P * worth == same(2 - paid, t) * worth, _MOVES, reward)
            picked = sums.pick.applied(n=S, x=2 - paid, f=(t, worth))
            case.have(exp(beta * best.q) == worth.at(t=2 - paid), picked, best.is_backup)
            case.have(
                best.q == later(best.v).at(t=2 - paid),
                INJECTIVE.applied(x=best.q, y=later(best.v).at(t=2 - paid)),
            )
            case.by(next_values.at(h=h + 1, s=2 - paid))


_Q_IS_KEPT = implies(r == 0, best.q == 0) & implies(r == 1, best.q == steps_left)
_V_IS_KEPT = implies(s < 2, best.v == steps_left) & implies(s >= 2, best.v == 0)


@_CHOICE.line(each(stage, s, _V_IS_KEPT), induction=H + 1 - h)
def _kept_value(proof: Proof) -> object:
    """V* is the number of steps left in state 1, and 0 in state 2."""
    proof.have(implies(h > H, best.v == 0), best.ends)
    with proof.proving(implies(h <= H, _V_IS_KEPT)) as inside:
        with inside.proving(each(a, _Q_IS_KEPT)) as any_action:
            _is_all_or_nothing(any_action, proof.earlier)
        inside.have(
            implies(s < 2, best.v == steps_left),
            any_action.at(a=1),
            _REWARDS.at(a=1),
            best.is_greatest.at(a=1),
        )
        inside.have(
            implies(s >= 2, best.v == 0),
            any_action.at(a=best.choice),
            _REWARDS.at(a=best.choice),
            best.is_value,
        )
    return ()


@_CHOICE.line(each(h, s, a, _Q_IS_KEPT))
def _kept_q(proof: Proof) -> None:
    """Q* is the number of steps left if the step is paid, and otherwise 0."""
    _is_all_or_nothing(proof, _kept_value)


@_CHOICE.line(
    each(
        i,
        h,
        a,
        both(
            *(implies(right, gap == 0) for right in (state >= 2, h > 1, a < 2)),
            implies(both(state < 2, h <= 1, a >= 2), (gap == RISK) & (signed == SPAN)),
        ),
    )
)
def equal_to_the_order(proof: Proof) -> object:
    """Only the wrong first action has gaps, and they equal their stated orders."""
    tables = [line.at(s=state) for line in (_REWARDS, _kept_q, _kept_value)]
    for right in (state >= 2, h > 1, a < 2):
        proof.have(implies(right, gap == 0), proof.have(implies(right, _q >= _v), *tables), vanishes)
    with proof.proving(implies(both(state < 2, h <= 1, a >= 2), (gap == RISK) & (signed == SPAN))) as wrong:
        values = wrong.have(both(_v == H, _q == 0, earned == 0), *tables)
        wrong.have(gap == RISK, _IS_RISE, values, _SHIFTS)
        wrong.have(signed == SPAN, _IS_SIGNED, values, _SPAN.applied())
    return ()
