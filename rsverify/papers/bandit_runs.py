"""Any algorithm, randomised or not, on two bandits whose two arms each pay or do not.

The histories before round k are numbered i = 1, ..., 4^(k - 1). History i goes on to 4i - 3 if arm 1 is
pulled and pays, to 4i - 2 if it does not, and to 4i - 1 and 4i likewise for arm 2. An algorithm is nothing
but its chance of pulling arm 2 after each history, so nothing is supposed of it but that this is a chance.
"""

from rsverify.deduction import sums
from rsverify.deduction.proofs import Proof
from rsverify.deduction.reasons import Peeled, Reason
from rsverify.deduction.settings import Lemma, Setting
from rsverify.papers import divergences
from rsverify.terms.notation import (
    Expr,
    Index,
    Prop,
    apply,
    between,
    both,
    each,
    exp,
    implies,
    log,
    symbols,
    total,
    unknown,
    whole,
)

K, p1, p2, q1, q2, n, x, y, z = symbols("K p1 p2 q1 q2 n x y z")
k = Index("k", 1, K)
stage, histories = k.over(1, K + 1), unknown("histories", k)
i = Index("i", 1, histories)
choice, P_I, P_II, evidence = (unknown(name, k, i) for name in ("choice", "P_I", "P_II", "evidence"))


def sequels(value: Expr) -> list[Expr]:
    """At the four histories that follow history i."""
    return [value.at(k=k + 1, i=4 * i - back) for back in (3, 2, 1, 0)]


def _sides(first: Expr, second: Expr) -> list[Expr]:
    return [first, 1 - first, second, 1 - second]


def _is_law(law: Expr, first: Expr, second: Expr) -> Prop:
    steps = zip(sequels(law), (1 - choice, 1 - choice, choice, choice), _sides(first, second), strict=True)
    return (law.at(k=1, i=1) == 1) & each(k, i, both(*(new == law * arm * side for new, arm, side in steps)))


_FOURS = Setting("bandits", (n,))
_FOURS.suppose("n is whole.", whole(n) & (n >= 0))
_upto, _j, _f = Index("upto", 0, n), Index("j", 1, 4 * n), unknown("f", i)
_FOUR = [_f.at(i=4 * i - back) for back in range(4)]


@_FOURS.line(total(i.over(1, 4 * n), _f) == total(i.over(1, n), sum(_FOUR)))
def _in_fours(proof: Proof) -> object:
    """A sum of 4n terms may be taken four at a time."""
    singly = [total(i.over(1, 4 * _upto - back), _f) for back in range(4)]
    grouped = total(i.over(1, _upto), sum(_FOUR))
    with proof.proving(each(_upto, singly[0] == grouped), induction=_upto) as step:
        step.have(implies(_upto < 1, singly[0] == grouped), Peeled(singly[0]), Peeled(grouped))
        peeled = map(Peeled, (*singly, grouped))
        step.have(implies(_upto >= 1, singly[0] == grouped), *peeled, step.earlier.at(upto=_upto - 1))
    return step.at(upto=n)


_EACH_FOUR = _FOURS.suppose(
    "No four has a negative term.", each(i.over(1, n), both(*(f >= 0 for f in _FOUR)))
)


@_FOURS.line(each(_j, _f.at(i=_j) >= 0))
def _every_term(proof: Proof) -> object:
    """So no term is negative."""
    goal = _f.at(i=_j) >= 0
    with proof.proving(each(_upto, i.over(1, 4 * _upto), _f >= 0), induction=_upto) as step:
        step.have(_upto > 0)
        step.have(implies(i <= 4 * _upto - 4, _f >= 0), step.earlier.at(upto=_upto - 1))
        for back in (3, 2, 1, 0):
            is_next = (i > 4 * _upto - back - 1) & (i <= 4 * _upto - back)
            step.have(implies(is_next, _f >= 0), _EACH_FOUR.at(i=_upto))
    return proof.have(goal, step.at(upto=n, i=_j))


PLAY = Setting("bandits", (K, p1, p2, q1, q2))
PLAY.suppose("There are K rounds.", whole(K) & (K >= 1))
PLAY.suppose(
    "The arms pay with the chances p1 and p2 in bandit I, and q1 and q2 in bandit II.",
    both(*((chance > 0) & (chance < 1) for chance in (p1, p2, q1, q2))),
)
_GROWS = PLAY.suppose(
    "Each history has four sequels: arm 1 pays, arm 1 does not, arm 2 pays, arm 2 does not.",
    (histories.at(k=1) == 1) & each(k, histories.at(k=k + 1) == 4 * histories),
)
PLAY.suppose("The histories can be counted.", each(stage, whole(histories) & (histories >= 1)), usual=True)
PLAY.suppose(
    "After history i, the algorithm pulls arm 2 with any chance it likes.",
    each(k, i, between(0, choice, 1)),
    usual=True,
)
law_I = PLAY.suppose("P_I is the probability of a history in bandit I.", _is_law(P_I, p1, p2))
_LAW_II = PLAY.suppose("P_II is the same in bandit II.", _is_law(P_II, q1, q2))
_RATIOS = [log(here / there) for here, there in zip(_sides(p1, p2), _sides(q1, q2), strict=True)]
_EVIDENCE = PLAY.suppose(
    "`evidence` adds up the logarithms of the likelihood ratios of what the pulls gave.",
    (evidence.at(k=1, i=1) == 0)
    & each(k, i, both(*(new == evidence + x for new, x in zip(sequels(evidence), _RATIOS, strict=True)))),
)
second_I, defines_second_I = PLAY.define(
    "The probability that round k pulls arm 2 in bandit I.", "second_I", k, total(i, P_I * choice)
)
second_II, defines_second_II = PLAY.define("The same in bandit II.", "second_II", k, total(i, P_II * choice))
wrong_I, defines_wrong_I = PLAY.define(
    "The expected pulls of arm 2 in bandit I.", "wrong_I", total(k, second_I)
)
wrong_II, defines_wrong_II = PLAY.define(
    "The expected pulls of arm 1 in bandit II.", "wrong_II", total(k, 1 - second_II)
)
D1, defines_D1 = PLAY.define(
    "Arm 1's divergence between the bandits.", "D1", divergences.between_coins(p1, q1)
)
D2, defines_D2 = PLAY.define("Arm 2's divergence.", "D2", divergences.between_coins(p2, q2))
_LEARNT, _IS_LEARNT = PLAY.define("The mean evidence in bandit I.", "learnt", stage, total(i, P_I * evidence))


def over_sequels(proof: Proof, value: Expr, four: Expr, *reasons: Reason) -> Reason:
    """Show that a value adds up to `four` over the sequels of i, and so sum it over the next round."""
    later = value.at(k=k + 1)
    proof.summed(i, apply("add", *sequels(value)) == four, *reasons)
    grouped = _in_fours.applied(n=histories, f=(i, later))
    return proof.have(total(i, value).at(k=k + 1) == total(i, four), grouped, _GROWS)


def at_the_start(proof: Proof, value: Expr, first: Expr | int, *reasons: Reason) -> Reason:
    return proof.have(total(i, value).at(k=1) == first, _GROWS.at(k=1), *reasons)


def _always(proof: Proof, value: Expr, start: list[Reason], steps: Proof) -> Reason:
    """No history has a negative value, if `steps` passes that from each one to its sequels."""
    with proof.proving(each(stage, i, value >= 0), induction=k) as step:
        with step.proving(implies(k <= 1, value >= 0)) as first:
            first.have(k == 1)
            first.have(histories == 1, _GROWS.at(k=1))
            first.by(*start)
        with step.proving(implies(k > 1, value >= 0)) as later:
            count, parent = histories.at(k=k - 1), Index("parent", 1, histories.at(k=k - 1))
            before = {"k": k - 1, "i": parent}
            fours = both(*(new.at(**before) >= 0 for new in sequels(value)))
            later.have(histories == 4 * count, _GROWS.at(k=k - 1))
            later.have(each(parent, fours), step.earlier.at(**before), steps.at(**before))
            later.by(_every_term.applied(n=count, f=(i, value), j=i))
    return step


def _passed_on(value: Expr) -> Prop:
    return each(k, i, implies(value >= 0, both(*(new >= 0 for new in sequels(value)))))


@PLAY.line(each(stage, i, P_I >= 0), usual=True)
def _is_not_negative(proof: Proof) -> object:
    """No history has a negative probability."""
    with proof.proving(_passed_on(P_I)) as steps:
        for arm, chance in ((1 - choice, p1), (choice, p2)):
            pulled = steps.have(P_I * arm >= 0, steps.have(P_I >= 0) * arm)
            steps.have(
                (P_I * arm * chance >= 0) & (P_I * arm * (1 - chance) >= 0),
                pulled * chance,
                pulled * (1 - chance),
            )
        steps.by(law_I)
    return _always(proof, P_I, [law_I], steps)


_CANCELS = Lemma(implies(both(x > 0, y > 0, z == log(x / y)), x * exp(-z) == y))


@PLAY.line(each(stage, i, P_I * exp(-evidence) == P_II))
def _is_ratio(proof: Proof) -> object:
    """The algorithm's own chances cancel from the ratio of a history's two probabilities."""
    excess = P_II - P_I * exp(-evidence)
    arms = (1 - choice, 1 - choice, choice, choice)
    cases = list(zip(sequels(excess), arms, _sides(p1, p2), _sides(q1, q2), strict=True))
    scaled = [
        proof.have(
            each(k, i, new == excess * arm * there),
            law_I,
            _LAW_II,
            _EVIDENCE,
            _CANCELS.applied(x=here, y=there, z=log(here / there)) * (P_I * arm * exp(-evidence)),
        )
        for new, arm, here, there in cases
    ]
    for value in (excess, -excess):
        with proof.proving(_passed_on(value)) as steps:
            for _, arm, _, there in cases:
                pulled = steps.have(value * arm >= 0, steps.have(value >= 0) * arm)
                steps.have(value * arm * there >= 0, pulled * there)
            steps.by(*scaled)
        proof.by(_always(proof, value, [law_I, _LAW_II, _EVIDENCE], steps))
    return ()


@PLAY.line(each(stage, (total(i, P_I) == 1) & (total(i, P_II) == 1)))
def adds_to_one(proof: Proof) -> object:
    """In each bandit, the probabilities of the histories add up to 1."""
    for law, rule in ((P_I, law_I), (P_II, _LAW_II)):
        at_the_start(proof, law, 1, rule)
        with proof.proving(each(k, total(i, law).at(k=k + 1) == total(i, law))) as kept:
            over_sequels(kept, law, law, rule)
        with proof.proving(each(stage, total(i, law) == 1), induction=k) as step:
            step.have(implies(k <= 1, total(i, law) == 1), step.have(implies(k <= 1, k == 1)))
            step.have(implies(k > 1, total(i, law) == 1), kept.at(k=k - 1), step.earlier.at(k=k - 1))
        proof.by(step)
    return ()


@PLAY.line(each(k, between(0, second_I, 1) & (second_II <= 1)), usual=True)
def _is_a_chance(proof: Proof) -> object:
    """The probability of pulling arm 2 lies between 0 and 1."""
    proof.summed(i, P_I * choice >= 0)
    for law in (P_I, P_II):
        with proof.proving(each(i, law * choice <= law)) as term:
            term.have(law >= 0, _is_ratio)
            term.by(term.have(choice <= 1) * law)
        proof.summed(i, law * choice <= law, term)
    return defines_second_I, defines_second_II, adds_to_one


_GAIN = (1 - second_I) * D1 + second_I * D2


@PLAY.line(each(k, _LEARNT.at(k=k + 1) == _LEARNT + _GAIN))
def _one_round(proof: Proof) -> object:
    """A round adds the divergence of the arm pulled."""
    four = P_I * (evidence + (1 - choice) * D1 + choice * D2)
    over_sequels(proof, P_I * evidence, four, law_I, _EVIDENCE, defines_D1, defines_D2)
    proof.have(total(i, four) == total(i, P_I * evidence) + _GAIN, defines_second_I, adds_to_one)
    return _IS_LEARNT, _IS_LEARNT.at(k=k + 1)


TOLD_APART = (K - wrong_I) * D1 + wrong_I * D2


@PLAY.line(_LEARNT.at(k=K + 1) == TOLD_APART)
def _all_rounds(proof: Proof) -> object:
    """So the whole run adds each arm's divergence once for each of its expected pulls."""
    at_the_start(proof, P_I * evidence, 0, _EVIDENCE)
    proof.summed(k, _LEARNT.at(k=k + 1) - _LEARNT == _GAIN, _one_round)
    proof.have(total(k, _GAIN) == TOLD_APART, sums.count.applied(n=K), defines_wrong_I)
    return sums.telescope.applied(n=K, f=(k, _LEARNT)), _IS_LEARNT.at(k=1)


DIVERGENCE_OF_RUNS = total(i, P_I * evidence).at(k=K + 1)
IS_LOG_RATIO = each(i, P_I * exp(-evidence) == P_II).at(k=K + 1)
chain_rule = PLAY.have(
    "The chain rule: that is the mean log-likelihood ratio of a whole run, which is the runs' divergence.",
    IS_LOG_RATIO & (DIVERGENCE_OF_RUNS == TOLD_APART),
    _is_ratio.at(k=K + 1),
    _all_rounds,
    _IS_LEARNT.at(k=K + 1),
)
PLAY.have(
    "No divergence is negative.",
    (D1 >= 0) & (D2 >= 0),
    divergences.is_not_negative.applied(x=p1, y=q1),
    divergences.is_not_negative.applied(x=p2, y=q2),
)


@PLAY.line(between(0, wrong_I, K) & (wrong_II >= 0))
def _pulls_are_bounded(proof: Proof) -> object:
    """No count of pulls is negative, and arm 2 is pulled at most K times."""
    proof.summed(k, 1 - second_II >= 0)
    return proof.summed(k, second_I >= 0), proof.summed(k, second_I <= 1), sums.count.applied(n=K)


@PLAY.line(each(stage, _LEARNT <= TOLD_APART), induction=K + 1 - k)
def _only_grows(proof: Proof) -> object:
    """No earlier round has more evidence on average."""
    with proof.proving(implies(k <= K, _LEARNT <= TOLD_APART)) as step:
        step.have(_GAIN >= 0, step.have(second_I <= 1) * D1, step.have(second_I >= 0) * D2)
        step.by(_one_round, proof.earlier.at(k=k + 1))
    proof.have(implies(k > K, _LEARNT.at(k=K + 1) == _LEARNT))
    return _all_rounds


@PLAY.line(wrong_I + wrong_II >= K * exp(-TOLD_APART) / 2)
def wrong_pulls(proof: Proof) -> object:
    """By Bretagnolle and Huber in each round, wrong pulls are many unless the divergence is large."""
    with proof.proving(each(k, second_I + 1 - second_II >= exp(-TOLD_APART) / 2)) as step:
        step.have((total(i, P_I) == 1) & (total(i, P_II) == 1), adds_to_one)
        step.have(total(i, P_I * evidence) <= TOLD_APART, _only_grows, _IS_LEARNT)
        step.have(each(i, P_I * exp(-evidence) == P_II), _is_ratio)
        laws = {"p": (i, P_I), "q": (i, P_II), "f": (i, evidence), "test": (i, choice)}
        inequality = divergences.bretagnolle_huber.applied(n=histories, most=TOLD_APART, **laws)
        step.by(inequality, defines_second_I, defines_second_II)
    proof.summed(k, exp(-TOLD_APART) / 2 <= second_I + 1 - second_II, step)
    return sums.count.applied(n=K), sums.count.applied(n=K) * exp(-TOLD_APART)
