"""A bandit as an MDP: the first step pulls an arm, and a win leads to a state that pays 1 at each later step.

The states are 1 (the start, which pays `opening`), 2 (after a win) and 3 (after a loss).
"""

from rsverify.deduction.proofs import Proof
from rsverify.deduction.reasons import Reason
from rsverify.deduction.settings import Lemma, Setting
from rsverify.terms.notation import (
    Expr,
    Index,
    Prop,
    between,
    both,
    each,
    exp,
    implies,
    maximum,
    minimum,
    symbols,
    unknown,
    whole,
)

beta, H, opening, c1, c2, x, y, z = symbols("beta H opening c1 c2 x y z")
high, low, better, worse = symbols("high low better worse")
h, s = Index("h", 1, H), Index("s", 1, 3)
START, WON, LOST = 1, 2, 3
_PAY = ((WON, 1), (LOST, 0))
W = exp(abs(beta) * (H - 1))
IS_RISKY = both(whole(H), H >= 2, beta != 0)


def tables(suffix: str) -> tuple[Expr, Expr]:
    return unknown(f"Q{suffix}", h, s, Index("a", 1, 2)), unknown(f"V{suffix}", h, s)


def arm_values(suffix: str) -> list[Expr]:
    return [tables(suffix)[0].at(h=1, s=START, a=arm) for arm in (1, 2)]


def moment(chance: Expr) -> Expr:
    """The mean of exp(beta times a pull's payment)."""
    return 1 - chance + chance * exp(beta * (H - 1))


def bellman(suffix: str, chances: tuple[Expr, Expr], opening: Expr | int) -> Prop:
    """How Q follows from the next step's V. The start is met at the first step only."""
    Q, V = tables(suffix)
    later = V.at(h=h + 1)
    ends = both(*(V.at(h=H + 1, s=state) == 0 for state in (WON, LOST)))
    stays = (Q.at(s=state, a=arm) == pay + later.at(s=state) for state, pay in _PAY for arm in (1, 2))
    won, lost = (exp(beta * (opening + V.at(h=2, s=state))) for state in (WON, LOST))
    pulls = zip(arm_values(suffix), chances, strict=True)
    return both(ends, each(h, both(*stays)), *(exp(beta * q) == c * won + (1 - c) * lost for q, c in pulls))


def is_optimal(suffix: str) -> Prop:
    Q, V = tables(suffix)
    return each(h, s, maximum(Q.at(a=1), Q.at(a=2)) == V)


def is_between(suffix: str) -> Prop:
    Q, V = tables(suffix)
    return each(h, s, between(minimum(Q.at(a=1), Q.at(a=2)), V, maximum(Q.at(a=1), Q.at(a=2))))


def has_values(suffix: str, chances: tuple[Expr, Expr], opening: Expr | int) -> Prop:
    pulls = zip(arm_values(suffix), chances, strict=True)
    return both(*(exp(beta * q) == exp(beta * opening) * moment(c) for q, c in pulls))


def has_no_later_gap(suffix: str) -> Prop:
    Q, V = tables(suffix)
    return each(h, both(*(Q.at(s=state, a=arm) == V.at(s=state) for state, _ in _PAY for arm in (1, 2))))


_V = tables("")[1]
_MDP = Setting("bandits", (beta, H, opening, c1, c2))
_MDP.suppose("There are at least two steps.", whole(H) & (H >= 2))
_BELLMAN = _MDP.suppose("Q is backed up from V.", bellman("", (c1, c2), opening))
_BETWEEN = _MDP.suppose(
    "V lies between the two actions' values, as it does for any policy and for the best.",
    is_between(""),
)
_no_later_gap = _MDP.have(
    "After the pull, both actions have the same value.",
    has_no_later_gap(""),
    _BELLMAN,
    *(_BETWEEN.at(s=state) for state, _ in _PAY),
)
_LEFT = both(*(_V.at(s=state) == pay * (H + 1 - h) for state, pay in _PAY))


@_MDP.line(each(h.over(1, H + 1), _LEFT), induction=H + 1 - h)
def _steps_left(proof: Proof) -> object:
    """A win is worth the number of steps left, and a loss nothing."""
    proof.have(implies(h <= H, _LEFT), _no_later_gap, _BELLMAN, proof.earlier.at(h=h + 1))
    proof.have(implies(h > H, _LEFT), _BELLMAN)
    return ()


_values = _MDP.have(
    "So an arm's value is the entropic value of its payment.",
    has_values("", (c1, c2), opening),
    _steps_left.at(h=2),
    _BELLMAN,
)


def solved(
    proof: Proof, suffix: str, chances: tuple[Expr, Expr], opening: Expr | int, *rules: Reason
) -> None:
    """Show `has_values` and `has_no_later_gap`, from the Bellman equations and the rule for V."""
    Q, V = tables(suffix)
    a = Index("a", 1, 2)
    proof.have(is_between(suffix), *rules)
    given = {"opening": opening, "c1": chances[0], "c2": chances[1], "Q": (h, s, a, Q), "V": (h, s, V)}
    proof.have(has_values(suffix, chances, opening), _values.applied(**given))
    proof.by(proof.have(has_no_later_gap(suffix), _no_later_gap.applied(**given)))


_COST = Setting("bandits", (beta, H, opening, high, low, better, worse, z))
_COST.suppose("There are at least two steps.", (H >= 2) & (beta != 0))
_COST.suppose("One arm pays more often.", both(low > 0, low < high, high < 1))
_ARMS = _COST.suppose(
    "The arms have their entropic values.",
    both(*(exp(beta * q) == exp(beta * opening) * moment(c) for q, c in ((better, high), (worse, low)))),
)
_STRESSED = _COST.suppose(
    "z is at least the chance of the outcome that the risk attitude stresses.",
    implies(beta > 0, high <= z) & implies(beta < 0, 1 - low <= z),
)
_TANGENT = Lemma(exp(x) >= exp(y) * (1 + x - y))
_GROWS = Lemma(implies(x > 0, exp(x) > 1))


@_COST.line((better > worse) & (abs(beta) * (better - worse) * (1 + z * (W - 1)) >= (high - low) * (W - 1)))
def cost(proof: Proof) -> object:
    """A wrong pull costs at least the gap of the exponential moments over the larger of them."""
    loss = better - worse
    for side, top, bottom, stressed in ((1, better, worse, high), (-1, worse, better, 1 - low)):
        size = side * beta
        weight = exp(size * (H - 1))
        shift = -beta * opening + (0 if side > 0 else size * (H - 1))
        rise, larger = (high - low) * (weight - 1), 1 + stressed * (weight - 1)
        goal = (loss > 0) & (size * loss * (1 + z * (weight - 1)) >= rise)
        with proof.proving(implies(size > 0, goal)) as case:
            case.have(size * (H - 1) > 0, case.have(H > 1) * size)
            grows = case.have(weight > 1, _GROWS.applied(x=size * (H - 1)))
            case.have(exp(beta * top + shift) == larger, _ARMS)
            case.have(exp(beta * bottom + shift) == larger - rise, _ARMS)
            tangent = _TANGENT.applied(x=beta * bottom + shift, y=beta * top + shift)
            case.have(size * loss * exp(beta * top + shift) >= rise, tangent)
            case.have(rise > 0, grows * (high - low))
            positive = case.have(size * loss * exp(beta * top + shift) > 0)
            case.have(loss > 0, case.have(size * loss > 0, positive * exp(-beta * top - shift)) * (1 / size))
            case.have(
                size * loss * larger >= rise, case.have(exp(beta * top + shift) == larger) * (size * loss)
            )
            room = case.have(
                z * (weight - 1) >= stressed * (weight - 1),
                case.have(z >= stressed, _STRESSED) * (weight - 1),
            )
            case.by(room * (size * loss))
    return ()
