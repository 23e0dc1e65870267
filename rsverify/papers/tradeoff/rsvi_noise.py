"""The proof of Theorem 2, first part: the noise is a martingale, since the values are known in time."""

from rsverify.deduction.proofs import Proof
from rsverify.deduction.reasons import Reason
from rsverify.deduction.settings import Lemma
from rsverify.kernel.cited import agrees, is_known, mean, mean_like, v, w
from rsverify.papers import episodes
from rsverify.papers.confidence import delta
from rsverify.papers.episodes import (
    PLAYED,
    H,
    K,
    P,
    a,
    adds_to_one,
    h,
    k,
    past,
    policy,
    policy_is_known,
    s,
    stage,
    start,
    state,
    t,
    x,
)
from rsverify.papers.value_iteration import (
    INJECTIVE,
    OPTIMISTIC,
    Q,
    V,
    at_cap,
    beta,
    bonus,
    compared,
    count,
    ends,
    estimate,
    is_bonus,
    is_count,
    is_estimate,
    is_value,
    later,
    show_value_is_known,
    updates,
)
from rsverify.papers.visits import is_visits, seen, seen_is_known, visits
from rsverify.terms.notation import Expr, between, both, each, exp, implies, log, reaches, sqrt, total

NOISY = OPTIMISTIC.extended()
played = compared(NOISY, "the episode's own policy", "played", policy)
T, growth = K * H, exp(abs(beta) * H)
weight, largest = exp(abs(beta) * H * h), exp(abs(beta) * H**2)
gap = (V - played.v).at(h=h + 1, s=t)
excess = (V - played.v).at(s=state)
forecast = total(t, P.at(**PLAYED) * gap)
noise = forecast - excess.at(h=h + 1)


@NOISY.line(each(k, stage, s, is_known(V, start)), induction=H + 1 - h)
def v_is_known(proof: Proof) -> object:
    """V is fixed when its episode starts, since it is computed from the counts."""
    proof.have(implies(h > H, agrees(V)), ends, ends.at(w=v))
    with proof.proving(implies(h <= H, agrees(V))) as inside:
        with inside.proving(each(a, agrees(Q))) as pair:
            pair.have(
                agrees(visits), is_visits, is_visits.at(w=v), pair.summed(t, agrees(seen), seen_is_known)
            )
            same_count = pair.have(agrees(count), is_count, is_count.at(w=v), pair.have(agrees(visits)))
            pair.have(agrees(bonus), is_bonus, is_bonus.at(w=v), same_count)
            targets = pair.summed(
                t, agrees(seen * exp(beta * later(V))), seen_is_known, proof.earlier.at(h=h + 1, s=t)
            )
            pair.have(
                agrees(estimate), is_estimate, is_estimate.at(w=v), same_count, targets * (1 / count.at(w=v))
            )
            pair.have(implies(visits < 1, agrees(Q)), at_cap, at_cap.at(w=v))
            with pair.proving(implies(visits >= 1, agrees(Q))) as visited:
                visited.have(agrees(exp(beta * Q)), updates, updates.at(w=v))
                visited.by(INJECTIVE.applied(x=Q, y=Q.at(w=v)))
        inside.by(is_value, is_value.at(w=v), pair.at(a=policy), policy_is_known)
    return ()


@NOISY.line(each(k, stage, s, is_known(played.v, start)), induction=H + 1 - h)
def played_is_known(proof: Proof) -> object:
    """So is the value of the episode's policy."""
    show_value_is_known(proof, played)
    return ()


gap_is_known = NOISY.have(
    "So is their difference.",
    each(k, h, t, is_known(gap, start)),
    v_is_known.at(h=h + 1, s=t),
    played_is_known.at(h=h + 1, s=t),
)
LEVEL = H * sqrt(2 * T * log(2 / delta))
LEVEL_IS_REAL = Lemma(
    implies(both(H >= 1, K >= 1, delta > 0, delta <= 1), (log(2 / delta) > 0) & (LEVEL >= 0))
).applied()
_WEIGHTS = Lemma(implies(between(1, x, H), weight.at(h=x) <= largest))


def _as_noise(proof: Proof, factor: Expr | int, most: Expr | int) -> dict[str, object]:
    """Shows that `factor` times the next step's excess meets the hypotheses of the lemmas on noise."""
    proof.have(each(k, h, t, is_known(factor * gap, start)), gap_is_known * factor)
    with proof.proving(each(k, h, t, w, between(-H * most, factor * gap, H * most))) as bounded:
        bounded.have(factor * H <= most * H, _WEIGHTS.applied(x=h) * H)
        bounded.by(bounded.have(between(-H, gap, H)) * factor)
    return {"f": (k, h, t, w, factor * gap), "width": 2 * H * most}


def _azuma(proof: Proof, factor: Expr | int, most: Expr | int) -> Reason:
    proof.have((log(2 / delta) > 0) & (LEVEL >= 0), LEVEL_IS_REAL)
    return episodes.noise_tail.applied(x=most * LEVEL, **_as_noise(proof, factor, most))


_PLAIN = NOISY.extended()


@_PLAIN.line(
    each(
        k,
        h,
        is_known(forecast, past)
        & each(v, mean_like(noise, past) == 0)
        & each(w, between(-2 * H, noise, 2 * H)),
    )
)
def martingale(proof: Proof) -> object:
    """Given the past, which fixes V and the policy, each noise term has mean 0. Its size is at most 2H."""
    values = _as_noise(proof, 1, 1) | {"x": 0}
    with proof.proving(each(w, between(-H, forecast, H))) as bounded:
        for side in (1, -1):
            bounded.summed(
                t,
                side * P.at(**PLAYED) * gap <= P.at(**PLAYED) * H,
                bounded.have(each(t, between(-H, gap, H))) * P.at(**PLAYED),
            )
        bounded.by(adds_to_one.at(**PLAYED) * H)
    return episodes.forecast_is_known.applied(**values), episodes.is_centred.applied(**values), bounded


@_PLAIN.line(mean(reaches(total(k, h, noise), LEVEL)) <= delta / 2)
def plain_noise(proof: Proof) -> object:
    """With probability 1 - delta/2, the noise of a whole run adds up to at most H sqrt(2 T log(2/delta))."""
    return _azuma(proof, 1, 1)


_ANY_LEVEL = NOISY.extended(x)
_ANY_LEVEL.suppose("The level x is not negative.", x >= 0)


@_ANY_LEVEL.line(mean(reaches(total(k, h, noise), x)) <= exp(-(x**2) / (2 * T * H**2)))
def noise_tail(proof: Proof) -> object:
    """The sum of the T noise terms reaches x with probability at most exp(-x^2/(2 T H^2))."""
    return episodes.noise_tail.applied(**_as_noise(proof, 1, 1))


weighted = total(k, h, weight * noise)


@NOISY.line(mean(reaches(weighted, largest * LEVEL)) <= delta / 2)
def weighted_noise(proof: Proof) -> object:
    """The weighted noise, which is itself a martingale, reaches exp(|beta| H^2) H sqrt(2 T log(2/delta))
    with probability at most delta/2, by Azuma's inequality."""
    return _azuma(proof, weight, largest)
