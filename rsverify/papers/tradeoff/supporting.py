"""Lemmas 16 to 18: concentration of the sample means, and the sums of inverse counts."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from flint import fmpq, fmpq_mat
from hypothesis import strategies as st

from rsverify.arithmetic import Ball, Number, exp, log, log1p
from rsverify.bounds import find_bound
from rsverify.claims import (
    About,
    Argument,
    Fault,
    Relation,
    assume,
    at_most,
    between,
    claim,
    integers,
    order_at_most,
    reals,
    samples,
)
from rsverify.claims.theorems import stated
from rsverify.papers.runs import DELTA
from rsverify.papers.tradeoff import rsvi_lemmas

PLACE = "Slides 'Supporting Lemmas of Theorem 2'"
_RADIUS_LATEX = r"\le c |e^{\beta H} - 1| \sqrt{S \iota / N_h^k(s,a)}"
_MEAN_LATEX = rf"\left| (\hat{{P}}_h^k - P_h) e^{{\beta (r_h + V)}} (s,a) \right| {_RADIUS_LATEX}"
_COIN = (
    "It is taken at the first of two steps, with one action, no reward and a fair coin between two "
    "states, where V is 1 and exp(beta). Either outcome gives the same left side, so no probability is "
    "involved."
)


def _one_toss_within_radius(beta: Number, episodes: Number) -> Relation:
    """Lemma 16 in the last episode on the fair coin, with V at the two ends of the printed class."""
    error = abs(exp(beta * exp(beta)) - exp(beta)) / 2
    sizes = {"horizon": 2, "states": 2, "actions": 1, "episodes": episodes, "visits": episodes - 1}
    return order_at_most(error, find_bound("tradeoff.lemma-16").at(beta=beta, delta=DELTA, **sizes))


@claim(
    "tradeoff.lemma-16",
    About(
        title="Lemma 16",
        place=PLACE,
        latex=rf"\left| e^{{\beta [r_h + V(s_{{h+1}}^k)]}} - \mathbb{{E}}_{{s'}} e^{{\beta [r_h + V(s')]}} "
        rf"\right| {_RADIUS_LATEX}",
        reading=f"The pair on the right is read as the one played on the left. {_COIN}",
        family=lambda t: {"beta": 1, "episodes": t + 1},
        scope="The printed form, for every constant c: one sample does not come nearer its mean as N grows. "
        "The average over the visits is missing, and the class of V gives the range of exp(beta V) "
        "(tradeoff.lemma-16.averaged). The proof of Lemma 8 quotes the lemma with the average, as the repair "
        "has it, so Theorem 2 is unharmed.",
        fault=Fault.SLIP,
        repair="tradeoff.lemma-16.repaired",
    ),
    beta=reals(nonzero=True),
    episodes=integers(at_least=2),
)
def lemma_16(beta: Number, episodes: Number) -> Relation:
    """With probability 1 - delta, a single sample of exp(beta (r + V)) is within order |exp(beta H) - 1|
    sqrt(S iota/N) of its mean, for every V with values between 1 and exp(beta (H - h)).
    """
    return _one_toss_within_radius(beta, episodes)


@claim(
    "tradeoff.lemma-16.averaged",
    About(
        title="Lemma 16 with the average restored",
        place=PLACE,
        latex=_MEAN_LATEX,
        reading=f"Not printed: half of the repair. After one visit the average is the single sample. {_COIN}",
        argument=Argument(
            steps=(
                "The left side is |exp(beta exp(beta)) - exp(beta)|/2, and the right side is a fixed "
                "multiple of exp(2 beta) - 1.",
                "Since exp(beta) >= 3 from beta = 2 on, the ratio is at least a fixed multiple of exp(beta), "
                "and beta is t + 1.",
            ),
            family=lambda t: {"beta": t + 1},
            members=(1, 10, 100),
        ),
        scope="The printed class of V, for every constant c, as beta grows. The class gives the range of "
        "exp(beta V), and V is then exponentiated again. RSVI's own V lie in [0, H - h], as in the repair.",
        fault=Fault.SLIP,
        repair="tradeoff.lemma-16.repaired",
    ),
    beta=reals(nonzero=True),
)
def lemma_16_averaged(beta: Number) -> Relation:
    """Lemma 16 holds for the mean over a pair's visits, with V still between 1 and exp(beta (H - h))."""
    return _one_toss_within_radius(beta, 2)


lemma_16_repaired = stated(
    "tradeoff.lemma-16.repaired",
    About(
        title="Lemma 16, repaired",
        place=PLACE,
        latex=rf"\sup_{{0 \le V \le H - h}} {_MEAN_LATEX}",
        uses=("tradeoff.lemma-16.repaired.union",),
        reading="The event does not depend on V. The error is at most the span of exp(beta (r + V)) times "
        "the total variation distance, which Weissman's inequality bounds.",
    ),
    rsvi_lemmas.uniform_deviation,
)


@claim(
    "tradeoff.lemma-16.repaired.union",
    About(
        title="Union bound for Lemma 16",
        place=PLACE,
        latex=r"SAT \, (2^S - 2) \, e^{-S \iota} \le \delta / 2",
        reading="Weissman's bound on one pair and count, at c = 1/sqrt(2), times the number of them. "
        "Both sides are divided by SAT, which leaves exp(-iota) on the right. With one state there is no "
        "sampling error.",
    ),
    states=integers(at_least=2),
    log_term=reals(above=0),
)
def union_bound(states: Number, log_term: Number) -> Relation:
    """Whenever iota >= log(2S), the repaired lemma's failure probabilities add up to at most delta/2."""
    assume(at_most(log(2 * states), log_term))
    return at_most((exp(states * log(2)) - 2) * exp(-states * log_term), exp(-log_term))


@claim(
    "tradeoff.lemma-17.one-step",
    About(
        title="One step of Lemma 17",
        place=PLACE,
        latex=r"0 \le u \le 1 \Rightarrow \log(1 + u) \le u \le 2 \log(1 + u)",
        reading="Here u is one term of the sum. By the matrix determinant lemma its feature multiplies the "
        "determinant by 1 + u, so the lemma in any dimension is a sum of these steps.",
    ),
    u=reals(at_least=0, at_most=1),
)
def potential_step(u: Number) -> Relation:
    """Each term of Lemma 17's sum lies between the growth of the log determinant and twice that."""
    return between(log1p(u), u, 2 * log1p(u))


def _vectors(dimension: int, least: int, most: int) -> st.SearchStrategy:
    entries = st.sampled_from(
        [Fraction(text) for text in ("1", "0", "-1", "1/2", "3/5", "-4/5", "1/100", "7")]
    )
    return st.lists(st.tuples(*[entries] * dimension), min_size=least, max_size=most)


def _column(vector: Sequence[Fraction]) -> Any:
    return fmpq_mat([[fmpq(*entry.as_integer_ratio())] for entry in vector])


def _ball(number: Any) -> Ball:
    return Ball(Fraction(int(number.p), int(number.q)))


@claim(
    "tradeoff.lemma-17",
    About(
        title="Lemma 17",
        place=PLACE,
        latex=r"\log \frac{\det \Lambda_t}{\det \Lambda_0} \le \sum_{i \le t} \phi_i^\top "
        r"\Lambda_{i-1}^{-1} \phi_i \le 2 \log \frac{\det \Lambda_t}{\det \Lambda_0}",
        reading="Lambda_0 is the identity plus the outer products of the `prior` vectors, and a feature "
        "longer than 1 is first shrunk. The matrices are exact.",
        uses=("tradeoff.lemma-17.one-step",),
    ),
    dimension=samples(1, 2, 4),
    prior=lambda dimension: _vectors(dimension, 0, 2),
    features=lambda dimension: _vectors(dimension, 1, 8),
)
def lemma_17(dimension: Number, prior: list, features: list, *, factor: Number = 2) -> Relation:
    """For features of length at most 1 and a first matrix with no eigenvalue below 1, the sum of the
    features' squared inverse norms lies between the growth of the log determinant and twice that.
    """
    size = int(dimension)
    matrix = fmpq_mat([[int(row == column) for column in range(size)] for row in range(size)])
    for column in map(_column, prior):
        matrix += column * column.transpose()
    first_determinant, total = matrix.det(), fmpq(0)
    for column in map(_column, features):
        # Dividing by the squared length keeps the entries rational.
        column /= max((column.transpose() * column)[0, 0], fmpq(1))
        total += (column.transpose() * matrix.solve(column))[0, 0]
        matrix += column * column.transpose()
    growth = log(_ball(matrix.det() / first_determinant))
    return between(growth, _ball(total), factor * growth)


lemma_18 = stated(
    "tradeoff.lemma-18",
    About(
        title="Lemma 18",
        place=PLACE,
        latex=r"\sum_{k \le K} \frac{1}{\max\{N_h^k(s_h^k, a_h^k), 1\}} \le 2 d \iota",
        reading="For any agent. The counts may be one episode late, as the printed indices have it. It is "
        "not a case of Lemma 17, since max(N, 1) is not 1 + N.",
    ),
    rsvi_lemmas.inverse_count_sum,
)
