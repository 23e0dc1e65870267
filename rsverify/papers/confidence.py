"""For any episodic agent, the event that every pair's counts stay near their means, and its probability."""

from rsverify.agents import rules
from rsverify.agents.variants import VARIANTS
from rsverify.deduction import sums
from rsverify.deduction.proofs import Proof
from rsverify.deduction.reasons import Reason
from rsverify.deduction.settings import Lemma, cited
from rsverify.deduction.tracing import traced
from rsverify.kernel.cited import N, chance, is_known, mean, mean_like, v, w
from rsverify.papers.episodes import (
    A,
    H,
    K,
    P,
    S,
    a,
    across,
    action,
    h,
    is_drawn,
    k,
    past,
    reached,
    recall,
    s,
    state,
    state_is_known,
    t,
    x,
)
from rsverify.papers.visits import (
    COUNTED,
    is_visit,
    is_visits,
    none_seen,
    one_more,
    seen,
    visit,
    visit_is_known,
    visits,
    y,
)
from rsverify.terms.notation import (
    Expr,
    Index,
    both,
    each,
    exceeds,
    exp,
    implies,
    log,
    same,
    sign,
    sqrt,
    symbols,
    total,
    whole,
)

c, delta = symbols("c delta")
m = Index("m", 1, K)

CONFIDENT = COUNTED.extended(c, delta)
CONFIDENT.suppose("The bonus constant c is at least 1/sqrt(2).", (c > 0) & (2 * c**2 >= 1))
CONFIDENT.suppose("delta lies in (0, 1].", (delta > 0) & (delta <= 1))
iota, is_iota = CONFIDENT.define(
    "The agent's logarithmic term.",
    "iota",
    traced(
        lambda: rules.log_term(
            multiplier=VARIANTS["rsvi"].log_multiplier, pairs=S * A, total_steps=K * H, delta=delta
        )
    ),
)
_FACTORS = both(*(n >= 1 for n in (S, A, H, K)), delta > 0, delta <= 1)
_RATIO = 2 * S * A * K * H / delta
LOGS = Lemma(implies(_FACTORS, both(*(log(_RATIO) >= log(part) for part in (2, 2 * S, 2 * K, 2 / delta)))))
CONFIDENT.have(
    "It is at least the logarithm of each of its parts.",
    both(*(iota >= log(part) for part in (2, 2 * S, 2 * K, 2 / delta)), iota > 0),
    is_iota,
    LOGS.applied(),
)

radius = 2 * c * sqrt(S * iota * m)
distance = total(t, abs(seen - m * P))
_IS_FAR = same(total(t, seen), m) * exceeds(distance, radius)
strays, is_strays = CONFIDENT.define(
    "1 if a pair's counts are far from their means when it has had m visits.",
    "strays",
    h,
    s,
    a,
    m,
    w,
    sign(total(k, _IS_FAR)),
)
accurate, is_accurate = CONFIDENT.define(
    "1 on the good event, that this never happens.", "accurate", w, exceeds(1, total(h, s, a, m, strays))
)
SHARE = delta / (2 * S * A * K * H)
_TAIL = Lemma(
    implies(
        both(whole(S), S >= 1, y >= log(2 * S), x >= S * y), (exp(S * log(2)) - 2) * exp(-x) <= exp(-y) / 2
    )
)


def by_weissman(proof: Proof) -> object:
    """Shows that the mean of `strays` is at most half of SHARE."""
    after = past.at(h=h + 1)
    proof.have(
        each(k.over(1, K - 1), is_known(after, past.at(k=k + 1))),
        recall.at(k=k + 1, g=1),
        across,
        recall.at(h=H + 1, g=h + 1),
    )
    with proof.proving(
        each(k, v, t, implies(visit.at(w=v) == 1, mean_like(same(reached, t) - P, past) == 0))
    ) as law:
        law.by(is_drawn, law.have((state.at(w=v) == s) & (action.at(w=v) == a), is_visit.at(w=v)))
    proof.have(each(k, is_known(past, after)), recall.at(h=h + 1, g=h))
    proof.have(each(k, is_known(visit, past)), visit_is_known)
    proof.have(each(k, is_known(reached, after)), state_is_known.at(h=h + 1))
    proof.have(each(t, w, seen.at(k=1) == 0), none_seen)
    proof.have(each(k.over(1, K - 1), t, w, seen.at(k=k + 1) == seen + visit * same(reached, t)), one_more)
    weissman = cited("Weissman's inequality").applied(
        x=radius,
        before=(k, w, past),
        after=(k, w, after),
        kept=(k, w, visit),
        draw=(k, w, reached),
        p=(t, P),
        seen=(k, t, w, seen),
    )
    proof.summed(w, chance * strays == chance * sign(total(k, _IS_FAR)), is_strays)
    proof.have(mean(strays) <= (exp(S * log(2)) - 2) * exp(-2 * c**2 * S * iota), weissman)
    proof.have(exp(-iota) == SHARE, is_iota)
    return proof.have(2 * c**2 >= 1) * (S * iota), _TAIL.applied(y=iota, x=2 * c**2 * S * iota)


@CONFIDENT.line(each(h, s, a, m, mean(strays) <= SHARE))
def _seldom_strays(proof: Proof) -> object:
    """By Weissman's inequality, each pair and count takes an equal share of delta/2."""
    return by_weissman(proof)


@CONFIDENT.line(each(h, s, a, m, w, strays >= 0), usual=True)
def _is_an_indicator(proof: Proof) -> object:
    """That indicator is not negative."""
    return is_strays, proof.summed(k, _IS_FAR >= 0)


def by_union(proof: Proof, share: Expr, last: Reason) -> object:
    """Adds up the share of each step, pair and count."""
    outer, inner = [h, s, a, m], strays
    while outer:
        index = outer.pop()
        union = sums.union.applied(n=N, m=index.high, p=(w, chance), g=(w, index, inner), y=share)
        inner, share = total(index, inner), index.high * share
        last = proof.have(each(*outer, mean(inner) <= share), union, last)
    with proof.proving(each(w, 1 - accurate <= inner)) as markov:
        markov.by(is_accurate, markov.summed((h, s, a, m), strays >= 0))
    return proof.summed(w, chance * (1 - accurate) <= chance * inner, markov * chance)


@CONFIDENT.line(mean(accurate) >= 1 - delta / 2)
def is_likely(proof: Proof) -> object:
    """By a union bound over steps, pairs and counts, the good event has probability at least 1 - delta/2."""
    return by_union(proof, SHARE, _seldom_strays.at())


@CONFIDENT.line(
    each(k, h, s, a, w, implies((accurate > 0) & (visits >= 1), (distance <= radius).at(m=visits)))
)
def stays_near(proof: Proof) -> object:
    """On the good event, the counts of every visited pair are near their means in every episode."""
    proof.have(total(h, s, a, m, strays) < 1, is_accurate)
    proof.one_term((h, s, a, m), strays, m=visits)
    other = Index("other", 1, K)
    far = _IS_FAR.at(k=other).at(m=visits)
    proof.one_term(other, far, other=k)
    proof.have(total(other, far) <= 0, is_strays.at(m=visits))
    return proof.have(far.at(other=k) <= 0), proof.have(total(t, seen) == visits, is_visits)
