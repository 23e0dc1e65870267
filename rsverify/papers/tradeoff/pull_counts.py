"""Proofs that the regret of a bandit counts its wrong pulls, and of what holds for a fixed order of pulls."""

from fractions import Fraction

from rsverify.deduction.examples import Example
from rsverify.deduction.proofs import Proof
from rsverify.deduction.reasons import Peeled
from rsverify.deduction.settings import Lemma
from rsverify.papers import (
    backups,
    bandit_examples,
    bandit_mdps as mdps,
    bandit_regret as regret,
    bandit_runs as runs,
)
from rsverify.papers.bandit_mdps import START, H, beta, h, opening, s
from rsverify.papers.bandit_regret import BEST, loss_I, regret_I
from rsverify.papers.bandit_runs import P_I, K, choice, i, k, p1, p2, stage, wrong_I, x, y
from rsverify.planning import policy_values
from rsverify.terms.notation import Index, both, each, exp, implies, log, product, total, unknown

_PAIR = (Fraction(1, 2), Fraction(1, 4)), (Fraction(1, 4), Fraction(1, 2))
_HORIZON = 3


def _with_policies() -> list[Example]:
    found: list[Example] = []
    for risk, arm in ((Fraction(1), 0), (Fraction(1), 1), (Fraction(-2), 1)):
        values = policy_values(bandit_examples.bandit(_HORIZON, _PAIR[0]), [[arm] * 3] * _HORIZON, risk)
        example = bandit_examples.play_on_mdps(
            _PAIR, bandit_examples.leans_to_winners, beta=risk, horizon=_HORIZON
        )
        found.append(
            example | bandit_examples.tables("_pi", values) | {"policy": lambda h, s, arm=arm: arm + 1}
        )
    return found


policy = unknown("policy", h, s)
_Q, _V = mdps.tables("_pi")
_EPISODE = regret.MDPS.extended(examples=_with_policies)
_EPISODE.suppose("An episode follows any policy.", each(h, s, Index("a", 1, 2).holds(policy)), usual=True)
_EPISODE.suppose("Q_pi follows the Bellman equations of bandit I.", mdps.bellman("_pi", (p1, p2), opening))
_FOLLOWS = _EPISODE.suppose("V_pi takes the policy's action.", each(h, s, _Q.at(a=policy) == _V))
first_action = policy.at(h=1, s=START)


@_EPISODE.line(
    both(
        mdps.has_values("_I", (p1, p2), opening),
        BEST["_I"] - _V.at(h=1, s=START) == (first_action - 1) * loss_I,
        regret_I == wrong_I * loss_I,
    )
)
def regret_by_pulls(proof: Proof) -> object:
    """An episode loses nothing on arm 1 and the difference of the values on arm 2."""
    first = proof.have(each(h, s, implies(policy <= 1, _Q.at(a=1) == _V)), _FOLLOWS)
    second = proof.have(each(h, s, implies(policy > 1, _Q.at(a=2) == _V)), _FOLLOWS)
    mdps.solved(proof, "_pi", (p1, p2), opening, first, second)
    for own, best in zip(mdps.arm_values("_pi"), mdps.arm_values("_I"), strict=True):
        equal = proof.have(exp(beta * own) == exp(beta * best)) * (1 / beta)
        proof.have(exp(beta * own) / beta == exp(beta * best) / beta, equal)
        proof.have(
            own == best, backups.REFLECTS.applied(x=own, y=best), backups.REFLECTS.applied(x=best, y=own)
        )
    goal = BEST["_I"] - _V.at(h=1, s=START) == (first_action - 1) * loss_I
    for arm, case, rule in ((1, first_action <= 1, first), (2, first_action > 1, second)):
        with proof.proving(implies(case, goal)) as step:
            step.by(step.have(first_action == arm) * loss_I, rule.at(h=1, s=START))
    return ()


def _with_orders() -> list[Example]:
    def paid(k: int, i: int) -> int:
        return sum(1 - lost for _, lost in bandit_examples.history(k, i)) * (_HORIZON - 1)

    def example(risk: Fraction, *arms: int) -> Example:
        played = bandit_examples.play_on_mdps(
            _PAIR, lambda past: arms[len(past)], beta=risk, horizon=_HORIZON
        )
        return played | {"order": lambda k: arms[k - 1], "paid": paid}

    return [example(Fraction(1), 0, 1, 0), example(Fraction(-1, 2), 1, 1, 0)]


order, paid = unknown("order", k), unknown("paid", k, i)
_FIXED = regret.MDPS.extended(examples=_with_orders)
_NO_OPENING = _FIXED.suppose("The first step pays nothing.", opening == 0)
_FIXED.suppose(
    "order(k) is 1 if round k pulls arm 2, and otherwise 0.",
    each(k, Index("a", 0, 1).holds(order)),
    usual=True,
)
_IN_ADVANCE = _FIXED.suppose("The history makes no difference.", each(k, i, choice == order))
_PAID = _FIXED.suppose(
    "`paid` is the total reward of a history.",
    (paid.at(k=1, i=1) == 0)
    & each(
        k,
        i,
        both(
            *(new == paid + won * (H - 1) for new, won in zip(runs.sequels(paid), (1, 0, 1, 0), strict=True))
        ),
    ),
)
_MIXED = (1 - choice) * mdps.moment(p1) + choice * mdps.moment(p2)
_ROUND, _IS_ROUND = _FIXED.define(
    "The exponential moment of round k's reward.", "of_round", k, total(i, P_I * _MIXED)
)
_TOTAL, _IS_TOTAL = _FIXED.define(
    "That of the total before it.", "of_total", stage, total(i, P_I * exp(beta * paid))
)
_BETTER = mdps.arm_values("_I")[0]
_VALUE = _BETTER - order * loss_I


@_FIXED.line(
    each(k, both(exp(beta * _VALUE) == _ROUND, _TOTAL.at(k=k + 1) == _TOTAL * _ROUND, runs.second_I == order))
)
def _one_round(proof: Proof) -> object:
    """Each round multiplies the total's moment by its own."""
    fixed = (1 - order) * mdps.moment(p1) + order * mdps.moment(p2)
    proof.summed(i, P_I * fixed == P_I * _MIXED, _IN_ADVANCE)
    own = proof.have(fixed == _ROUND, _IS_ROUND, runs.adds_to_one)
    proof.summed(i, P_I * choice == P_I * order, _IN_ADVANCE)
    proof.have(runs.second_I == order, runs.defines_second_I, runs.adds_to_one)
    weighted = P_I * exp(beta * paid)
    runs.over_sequels(proof, weighted, weighted * fixed, runs.law_I, _PAID, _IN_ADVANCE)
    proof.have(_TOTAL.at(k=k + 1) == _TOTAL * _ROUND, _IS_TOTAL, _IS_TOTAL.at(k=k + 1), own)
    for arm, case in enumerate((order <= 0, order > 0)):
        with proof.proving(implies(case, fixed == exp(beta * _VALUE))) as step:
            pulled, value = step.have(order == arm), mdps.arm_values("_I")[arm]
            step.have(exp(beta * _VALUE) == exp(beta * value), pulled, regret.defines_loss_I)
            step.have(exp(beta * value) == mdps.moment((p1, p2)[arm]), _NO_OPENING, regret.arm_values)
            step.have(fixed == mdps.moment((p1, p2)[arm]), pulled)
    return ()


_EARLIER = Index("j", 1, k - 1)
_SO_FAR = product(_EARLIER, _ROUND.at(k=_EARLIER)), total(_EARLIER, order.at(k=_EARLIER))
_CLOSED = (_SO_FAR[0] == _TOTAL) & (exp(beta * ((k - 1) * _BETTER - _SO_FAR[1] * loss_I)) == _TOTAL)


@_FIXED.line(each(stage, _CLOSED), induction=k)
def _all_rounds(proof: Proof) -> object:
    """So the total's moment is the product of the rounds'."""
    peeled = [*map(Peeled, _SO_FAR)]
    with proof.proving(implies(k <= 1, _CLOSED)) as first:
        runs.at_the_start(first, P_I * exp(beta * paid), 1, runs.law_I, _PAID)
        start = first.have(k == 1)
        first.have(_TOTAL == 1, _IS_TOTAL.at(k=1), start)
        first.by(first.have((_SO_FAR[0] == 1) & (_SO_FAR[1] == 0), *peeled), start)
    with proof.proving(implies(k > 1, _CLOSED)) as later:
        before, last = proof.earlier.at(k=k - 1), _ROUND.at(k=k - 1)
        step = later.have(_TOTAL.at(k=k - 1) * last == _TOTAL, _one_round.at(k=k - 1))
        shorter = later.have(_TOTAL.at(k=k - 1) == _SO_FAR[0].at(k=k - 1), before)
        later.have(_SO_FAR[0] == _SO_FAR[0].at(k=k - 1) * last, peeled[0])
        later.have(_SO_FAR[0] == _TOTAL, shorter * last)
        own = later.have(last == exp(beta * _VALUE.at(k=k - 1)), _one_round.at(k=k - 1))
        value = exp(beta * ((k - 2) * _BETTER - _SO_FAR[1].at(k=k - 1) * loss_I))
        later.by(step, own, later.have(_TOTAL.at(k=k - 1) == value, before), peeled[1])
    return ()


_END = _TOTAL.at(k=K + 1)


@_FIXED.line((product(k, _ROUND) == _END) & (regret_I == K * _BETTER - log(_END) / beta))
def fixed_order(proof: Proof) -> object:
    """The regret is the entropic value of K pulls of arm 1, less that of the pulls made."""
    proof.have(product(k, _ROUND) == _END, _all_rounds.at(k=K + 1))
    value = proof.have(exp(beta * (K * _BETTER - total(k, order) * loss_I)) == _END, _all_rounds.at(k=K + 1))
    proof.have(_END > 0, value)
    proof.summed(k, runs.second_I == order, _one_round)
    proof.have(regret_I == total(k, order) * loss_I, proof.have(wrong_I == total(k, order)) * loss_I)
    worth = K * _BETTER - total(k, order) * loss_I
    inverse = Lemma(implies((beta != 0) & (x == exp(beta * y)), log(x) / beta == y))
    proof.have(log(_END) / beta == worth, inverse.applied(x=_END, y=worth))
    return ()
