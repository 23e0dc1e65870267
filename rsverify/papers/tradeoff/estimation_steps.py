"""The steps of the proof of Lemma 8."""

from dataclasses import replace

from rsverify.agents import rules
from rsverify.arithmetic import Number, exp, expm1, log, maximum, sqrt
from rsverify.claims import (
    About,
    Distribution,
    Fault,
    Relation,
    Stage,
    assume,
    at_most,
    between,
    claim,
    distributions,
    equal,
    integers,
    one_of,
    reals,
    stages,
)
from rsverify.claims.theorems import stated
from rsverify.papers.rsvi_terms import (
    ABOVE_G,
    in_order_of_value,
)
from rsverify.papers.tradeoff import rsvi_lemmas
from rsverify.papers.tradeoff.estimation import PLACE, PROOF

SHARE = reals(at_least=0, at_most=1)
_BOTH_SIGNS = (
    "The slides do beta > 0, where Fact 4(a) is used with g = 1. The other sign is covered too, with "
    "g = exp(beta H)."
)
_SAMPLE_MEAN = About(
    title="Counts in the sample mean",
    place=PLACE,
    latex=r"\phi^\top (\Lambda_h^k)^{-1} \sum_{\tau < k} \phi_h^\tau f(s_h^\tau, a_h^\tau) = f(s, a)",
)
_COUNT_DOMAINS = {"earlier": integers(at_least=0), "latest": one_of(0, 1), "value": reals(above=0)}


def _averages_to_itself(value: Number, visits: Number, counted: Number) -> Relation:
    assume(at_most(1, counted))
    return equal(rules.sample_mean([(visits, value)], maximum(counted, 1)), value)


@claim(
    "tradeoff.lemma-8.counts",
    replace(
        _SAMPLE_MEAN,
        reading="To the letter: N^k counts episodes 1 to k - 1 and Lambda^k holds N^(k-1), so it counts the "
        "`earlier` visits but not the `latest`, in episode k - 1.",
        counterexample={"earlier": 1, "latest": 1, "value": 1},
        scope="Only the indexing. The proof of Lemma 8 treats N^(k-1) as the count of episodes 1 to k - 1, "
        "and every other claim here reads it so.",
        fault=Fault.SLIP,
        repair="tradeoff.lemma-8.counts.repaired",
    ),
    **_COUNT_DOMAINS,
)
def counts_as_printed(earlier: Number, latest: Number, value: Number) -> Relation:
    """At a visited pair, dividing the sum over past visits by Lambda gives their mean."""
    return _averages_to_itself(value, earlier + latest, earlier)


@claim(
    "tradeoff.lemma-8.counts.repaired",
    replace(_SAMPLE_MEAN, title="Counts in the sample mean, repaired"),
    **_COUNT_DOMAINS,
)
def counts_repaired(earlier: Number, latest: Number, value: Number, *, ridge: int = 0) -> Relation:
    """If Lambda counts every episode before the k-th, dividing by it gives the mean over past visits."""
    return _averages_to_itself(value, earlier + latest, earlier + latest + ridge)


@claim(
    "tradeoff.lemma-8.decomposition",
    About(
        title="Splitting the error",
        place=f"{PLACE}, (9) to (11)",
        latex=r"(Q_h^k - Q_h^\pi)(s,a) = \frac{\log q_1 - \log q_2}{\beta} + \frac{\log q_2 - \log "
        r"q_3}{\beta}",
        uses=("tradeoff.lemma-8.counts.repaired",),
    ),
    at=stages(),
    estimate=reals(at_least=0),
    q2=reals(above=0),
    beta=reals(nonzero=True),
)
def decomposition(at: Stage, estimate: Number, q2: Number, beta: Number) -> Relation:
    """With q_3 the true mean of exp(beta (r + V)) under the policy, an estimate's excess is G_1 + G_2."""
    q1 = exp(beta * estimate)
    q3 = at.expect(lambda later: rules.target(beta, at.reward, exp(beta * later.policy_value(beta))))
    return equal(estimate - at.policy_q(beta), (log(q1) - log(q2)) / beta + (log(q2) - log(q3)) / beta)


deviation = stated(
    "tradeoff.lemma-8.deviation",
    About(
        title="Deviation of the sample mean",
        place=PROOF,
        latex=r"|w_h^k(s,a) - q_2| \le c |e^{\beta H} - 1| \sqrt{S \iota / N}",
        uses=("tradeoff.lemma-16", "tradeoff.lemma-8.counts"),
        reading="c is the bonus constant, and is at least 1/sqrt(2).",
    ),
    rsvi_lemmas.deviation,
)


@claim(
    "tradeoff.lemma-8.bonus",
    About(
        title="The bonus covers the sampling error",
        place=PROOF,
        latex=r"|w - q_2| \le c |e^{\beta H} - 1| \sqrt{S \iota / N} \Rightarrow "
        r"0 \le \mathrm{sign}(\beta) (q_1^+ - q_2) \le 2 c |e^{\beta H} - 1| \sqrt{S \iota / N}",
        reading="On the rules that the reference agent runs, with c_gamma = c. w is q_2 plus `error` "
        "times the radius.",
    ),
    error=reals(at_least=-1, at_most=1),
    constant=reals(above=0),
    states=integers(at_least=1),
    log_term=reals(above=0),
    visits=integers(at_least=1),
    horizon=integers(at_least=1),
    beta=reals(nonzero=True),
)
def bonus_covers_error(
    error: Number,
    constant: Number,
    states: Number,
    log_term: Number,
    visits: Number,
    horizon: Number,
    beta: Number,
) -> Relation:
    """If the sample mean is within Lemma 16's radius, the bonus carries it past q_2 by at most twice that."""
    radius = constant * abs(expm1(beta * horizon)) * sqrt(states * log_term / visits)
    bonus = rules.bonus(beta, constant=constant, span=horizon, size=states, log_term=log_term, visits=visits)
    push = rules.optimistic(beta, error * radius, bonus) / radius
    return between(0, push if beta > 0 else -push, 2)


@claim(
    "tradeoff.lemma-8.sampling-part",
    About(
        title="Bound on G_1",
        place=PROOF,
        latex=r"|w - q_2| \le b \Rightarrow 0 \le G_1 \le \frac{2 b}{|\beta| g}",
        reading=f"{_BOTH_SIGNS} The estimate before the clip, w plus or minus b, then lies beyond q_2 by a "
        "`push` of at most 2b. The smaller of q_2 and the cap is g + `room`, and the larger exceeds it by "
        "`rise`.",
        uses=("tradeoff.lemma-6", "tradeoff.fact-4", "tradeoff.lemma-8.bonus", "tradeoff.effective-bonus"),
    ),
    **ABOVE_G,
    push=reals(at_least=0),
    beta=reals(nonzero=True),
)
def sampling_part(g: Number, room: Number, rise: Number, push: Number, beta: Number) -> Relation:
    """If the bonus covers the sampling error, G_1 lies between 0 and twice the effective bonus."""
    q2, cap = in_order_of_value(beta, g, room, rise)
    q1 = rules.clip(beta, rules.optimistic(beta, q2, push), cap)
    return between(0, (log(q1) - log(q2)) / beta, push / (abs(beta) * g))


@claim(
    "tradeoff.lemma-8.inherited-part",
    About(
        title="Bound on G_2",
        place=PROOF,
        latex=r"\frac{q_2 - q_3}{\beta} \ge 0 \Rightarrow 0 \le G_2 \le \frac{q_2 - q_3}{\beta g}",
        reading=f"{_BOTH_SIGNS} The smaller of q_2 and q_3 is g + `room`, and the larger exceeds it by "
        "`rise`.",
        uses=("tradeoff.lemma-6", "tradeoff.fact-4"),
    ),
    **ABOVE_G,
    beta=reals(nonzero=True),
)
def inherited_part(g: Number, room: Number, rise: Number, beta: Number) -> Relation:
    """If q_2 lies beyond q_3 towards the cap, G_2 is between 0 and their distance over |beta| g."""
    q3, q2 = in_order_of_value(beta, g, room, rise)
    return between(0, (log(q2) - log(q3)) / beta, (q2 - q3) / (beta * g))


@claim(
    "tradeoff.lemma-8.inherited-excess",
    About(
        title="From q_2 - q_3 to the next step's excess",
        place=PROOF,
        latex=r"0 \le \frac{q_2 - q_3}{\beta g} \le e^{|\beta| H} \mathbb{E}_{s'} [V_{h+1}^k - V_{h+1}^\pi]",
        reading=f"{_BOTH_SIGNS} At each next state r + V^k is a share of H, and r + V^pi is a share of that.",
        uses=("tradeoff.fact-4",),
    ),
    kernel=distributions(SHARE, SHARE),
    horizon=integers(at_least=1),
    beta=reals(nonzero=True),
)
def inherited_excess(kernel: Distribution, horizon: Number, beta: Number) -> Relation:
    """If V^k dominates V^pi at the next step, the bound on G_2 is at most exp(|beta| H) times their mean
    distance.
    """
    rate = beta * horizon
    distance = kernel.expect(lambda x, y: exp(rate * x) - exp(rate * x * y)) / (
        beta * (1 if beta > 0 else exp(rate))
    )
    return between(0, distance, exp(abs(rate)) * kernel.expect(lambda x, y: horizon * (x - x * y)))
