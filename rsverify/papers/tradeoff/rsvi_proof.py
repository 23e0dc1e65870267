"""The proof of Theorem 2, second part: the recursion, its sum, and the budget of probability."""

from fractions import Fraction

from rsverify.deduction import sums
from rsverify.deduction.proofs import Proof
from rsverify.deduction.reasons import Reason
from rsverify.deduction.settings import Lemma
from rsverify.kernel.cited import chance, mean, w
from rsverify.papers.confidence import accurate, c, delta, iota, is_accurate
from rsverify.papers.enumerated_runs import near_neutral_runs
from rsverify.papers.episodes import PLAYED, A, H, K, P, S, a, follows, h, k, s, state, t, x
from rsverify.papers.tradeoff.rsvi_noise import (
    LEVEL,
    LEVEL_IS_REAL,
    NOISY,
    T,
    excess,
    forecast,
    gap,
    growth,
    largest,
    noise,
    played,
    weight,
    weighted,
)
from rsverify.papers.value_iteration import (
    GOOD,
    RISK,
    Q,
    beta,
    count,
    ends,
    error,
    is_count,
    is_value,
    rival,
    sampling_part,
)
from rsverify.papers.visits import inverse_counts, visits, y
from rsverify.terms.notation import (
    Expr,
    between,
    both,
    each,
    exceeds,
    exp,
    implies,
    log,
    reaches,
    sqrt,
    symbols,
    total,
)

PROOF = NOISY.extended()
spread, is_spread = PROOF.define("One over the root of the count.", "spread", k, h, s, a, w, 1 / sqrt(count))
SCALE = 2 * c * RISK * sqrt(S * iota)
step_error = SCALE * spread.at(**PLAYED)
_SPLIT_ROOT = Lemma(implies((x > 0) & (y > 0), sqrt(x / y) == sqrt(x) * (1 / sqrt(y))))


@PROOF.line(each(k, h, w, implies(GOOD, (excess <= step_error + growth * forecast) & (forecast >= 0))))
def recursion(proof: Proof) -> object:
    """On the good event, a step's excess is at most its sampling error plus exp(|beta| H) times the mean
    excess of the next step, and that mean is not negative."""
    proof.summed(t, P.at(**PLAYED) * gap >= 0, played.optimism.at(h=h + 1, s=t) * P.at(**PLAYED))
    proof.have(
        excess == (Q - played.q).at(**PLAYED), is_value.at(s=state), played.is_value.at(s=state), follows
    )
    split = _SPLIT_ROOT.applied(x=S * iota, y=count.at(**PLAYED)) * (2 * c * RISK)
    proof.have(error.at(**PLAYED) == step_error, split, is_spread.at(**PLAYED))
    return sampling_part.at(**PLAYED), played.inherited_part.at(**PLAYED)


regret_of_episode = (rival.v - played.v).at(s=state).at(h=1)
first_excess = excess.at(h=1)
_UNROLLED = total(h, weight * noise + weight / growth * step_error)


@PROOF.line(each(k, w, implies(GOOD, between(regret_of_episode, first_excess, _UNROLLED))))
def unrolling(proof: Proof) -> object:
    """There, an episode's regret is at most its first excess, and that is at most a weighted sum of its
    noise and its sampling errors."""
    scaled = weight / growth * excess
    proof.summed(
        h,
        scaled - scaled.at(h=h + 1) <= weight * noise + weight / growth * step_error,
        recursion * (weight / growth),
    )
    last = state.at(h=H + 1)
    proof.have(scaled.at(h=H + 1) == 0, ends.at(s=last), played.ends.at(s=last))
    return sums.telescope.applied(n=H, f=(h, scaled)), rival.optimism.at(h=1, s=state.at(h=1))


PAIRS = K * sqrt(2 * S * A * iota / K)


@PROOF.line(each(h, w, total(k, spread.at(**PLAYED)) <= PAIRS))
def bonus_sum(proof: Proof) -> object:
    """At each step, the inverse roots of the counts met add up to at most sqrt(2 S A K iota)."""
    inverse = Lemma(implies((x >= 1) & (y <= x), (1 / x <= 1) & ((y - 1) / x <= 1)))
    with proof.proving(each(k, h, s, a, w, (spread**2 <= 1) & (spread**2 * (visits - 1) <= 1))) as small:
        small.have(visits <= count, is_count)
        small.by(is_spread, inverse.applied(x=count, y=visits))
    squares = inverse_counts.applied(), proof.have(log(2 * K) <= iota) * (S * A)
    proof.have(total(k, spread.at(**PLAYED) ** 2) <= 2 * S * A * iota, *squares)
    return sums.root_mean_square.applied(n=K, f=(k, spread.at(**PLAYED)), y=sqrt(2 * S * A * iota / K))


regret, is_regret = PROOF.define("The regret against the rival.", "regret", w, total(k, regret_of_episode))
bound, is_bound = PROOF.define("The explicit bound.", "bound", largest * (LEVEL + SCALE * H * PAIRS))
_SCALE = Lemma(implies(both(beta != 0, H >= 1, c > 0, S >= 1, x > 0), (RISK >= H) & (SCALE.at(iota=x) >= 0)))


@PROOF.line(each(w, implies(GOOD & (weighted < largest * LEVEL), regret <= bound)))
def on_both_events(proof: Proof) -> object:
    """If the run is good and its noise is small, its regret is within the explicit bound."""
    proof.have(SCALE >= 0, _SCALE.applied(x=iota))
    proof.summed(k, regret_of_episode <= _UNROLLED, unrolling)
    with proof.proving(each(k, h, weight / growth * step_error <= largest * step_error)) as lighter:
        lighter.have(step_error >= 0, lighter.have(spread.at(**PLAYED) >= 0, is_spread.at(**PLAYED)) * SCALE)
        lighter.by(
            Lemma(implies(between(1, x, H), (weight / growth).at(h=x) <= largest)).applied(x=h) * step_error
        )
    proof.summed((k, h), weight / growth * step_error <= largest * step_error, lighter)
    swapped = sums.exchange.applied(n=K, m=H, g=(k, h, spread.at(**PLAYED)))
    steps = proof.summed(h, total(k, spread.at(**PLAYED)) <= PAIRS, bonus_sum), sums.count.applied(n=H)
    added = proof.have(total(k, h, spread.at(**PLAYED)) <= H * PAIRS, swapped, *steps)
    return added * (largest * SCALE), is_regret, is_bound


@PROOF.line(mean(exceeds(regret, bound)) <= delta)
def explicit(proof: Proof) -> object:
    """The two failure probabilities add up: the regret exceeds the explicit bound with at most delta."""
    is_noisy = reaches(weighted, largest * LEVEL)
    with proof.proving(each(w, exceeds(regret, bound) <= 1 - accurate + is_noisy)) as union:
        union.have(between(0, accurate, 1), is_accurate)
        union.by(on_both_events)
    return proof.summed(
        w, chance * exceeds(regret, bound) <= chance * (1 - accurate + is_noisy), union * chance
    )


RISK_FACTOR = (exp(3 * abs(beta) * H**2) - 1) / (abs(beta) * H**2)
ROOT = sqrt(H**3 * S**2 * A * T * iota**2)
CONSTANT = Fraction(3, 5) + c
u, z = symbols("u z")
_SQUARES = Lemma(implies((y >= 0) & (x**2 <= y**2), x <= y))
_CUBES = Lemma(implies(u > 0, 3 * exp(u) * (exp(u) - 1) <= exp(3 * u) - 1))
_CHORDS = Lemma(implies((u > 0) & (x >= 1), x * (exp(u) - 1) <= exp(u * x) - 1))
_SIZES = Lemma(implies(both(u >= 1, x >= log(2), x >= y), 2 * y <= Fraction(81, 25) * u * x**2))


@PROOF.line((largest * RISK <= H * RISK_FACTOR / 3) & (largest <= RISK_FACTOR / 3))
def risk_factors(proof: Proof) -> object:
    """The factors in beta are at most a third of lambda(|beta| H^2), times H for the bonuses."""
    chords = _CHORDS.applied(u=abs(beta) * H, x=H) * (largest / (abs(beta) * H))
    proof.have(
        largest * RISK <= H * RISK_FACTOR / 3,
        chords,
        _CUBES.applied(u=abs(beta) * H**2) * (1 / (abs(beta) * H)),
    )
    return proof.have(largest * H <= H * RISK_FACTOR / 3, _SCALE.applied(x=iota) * largest) * (1 / H)


@PROOF.line(bound <= CONSTANT * RISK_FACTOR * ROOT)
def closing(proof: Proof) -> object:
    """The explicit bound is at most 3/5 + c times the printed one."""
    proof.have((log(2 / delta) > 0) & (LEVEL >= 0), LEVEL_IS_REAL)
    proof.have((RISK_FACTOR >= 0) & (ROOT >= 0))
    most, bonuses = Fraction(9, 5) * ROOT, 2 * sqrt(S * iota) * H**2 * PAIRS
    proof.have(most**2 >= LEVEL**2, _SIZES.applied(u=H * S**2 * A, x=iota, y=log(2 / delta)) * (H**2 * T))
    of_noise = proof.have(most >= LEVEL, _SQUARES.applied(x=LEVEL, y=most))
    of_bonuses = proof.have(bonuses <= 3 * ROOT, _SQUARES.applied(x=bonuses, y=3 * ROOT))
    proof.have(largest * LEVEL <= most * RISK_FACTOR / 3, risk_factors * LEVEL, of_noise * RISK_FACTOR)
    proof.have(
        largest * SCALE * H * PAIRS <= c * RISK_FACTOR * ROOT,
        risk_factors * (c * bonuses / H),
        of_bonuses * (c * RISK_FACTOR),
    )
    return is_bound


def _within(proof: Proof, larger: Expr) -> Reason:
    proof.have(bound <= larger)
    fewer = Lemma(implies(y <= z, exceeds(x, z) <= exceeds(x, y))).applied(x=regret, y=bound, z=larger)
    return proof.summed(
        w, chance * exceeds(regret, larger) <= chance * exceeds(regret, bound), fewer * chance
    )


_NEAR_NEUTRAL = PROOF.extended(examples=near_neutral_runs)


@PROOF.line(mean(exceeds(regret, CONSTANT * RISK_FACTOR * ROOT)) <= delta)
def theorem(proof: Proof) -> object:
    """With probability 1 - delta, RSVI's regret is at most (3/5 + c) lambda(|beta| H^2) iota
    sqrt(H^3 S^2 A T)."""
    return _within(proof, CONSTANT * RISK_FACTOR * ROOT)


_NEAR_NEUTRAL.suppose("beta is near 0.", abs(beta) * H**2 <= Fraction(1, 6))
_NEAR_THREE = Lemma(implies((u > 0) & (u <= Fraction(1, 6)), (exp(3 * u) - 1) / u <= 4))


@_NEAR_NEUTRAL.line(mean(exceeds(regret, 4 * CONSTANT * ROOT)) <= delta)
def corollary(proof: Proof) -> object:
    """Once |beta| H^2 <= 1/6, with probability 1 - delta RSVI's regret is at most 4 (3/5 + c) iota
    sqrt(H^3 S^2 A T)."""
    proof.have(bound <= 4 * CONSTANT * ROOT, _NEAR_THREE.applied(u=abs(beta) * H**2) * (CONSTANT * ROOT))
    return _within(proof, 4 * CONSTANT * ROOT)
