"""Lemmas 9 and 10: RSVI's estimates dominate the values of every policy."""

from fractions import Fraction

from rsverify import simulation
from rsverify.arithmetic import Number, rational
from rsverify.claims import (
    About,
    Relation,
    all_of,
    by_effort,
    claim,
    samples,
    vacuous,
    with_probability,
)
from rsverify.papers.rsvi_terms import ALONG_RUNS, LIKELY, Terms, along_runs
from rsverify.papers.runs import DELTA, Instance, lottery, optimism, play

PLACE = "Proof of Theorem 2"
_Q_LATEX = r"Q_h^k(s,a) \ge Q_h^\pi(s,a) \quad \text{for all } (k, h, s, a)"
_COIN = lottery(2, ("1/2", "1/2"))


@claim(
    "tradeoff.lemma-9",
    About(
        title="Lemma 9",
        place=PLACE,
        latex=_Q_LATEX,
        reading="Q* dominates every policy's Q, so it alone is compared. Of the event only G_1 >= 0 is "
        "asked. Besides the default bonus constant a small one is run, with which many runs lie "
        "outside the event and others only just inside.",
        uses=("tradeoff.lemma-8",),
    ),
    **ALONG_RUNS,
)
def lemma_9(instance: Instance, beta: Number, *, allowance: float = 1e-12) -> Relation:
    """On the event of Lemma 8, each of RSVI's estimates is at least the Q of every policy."""

    def event(terms: Terms) -> Relation:
        if terms.estimation_errors.min() < -allowance:
            return vacuous("the run lay outside the event of Lemma 8")
        return optimism(terms.run)

    return all_of(
        along_runs(instance, beta, event, probability=1, bonus_constant=constant)
        for constant in (None, Fraction(1, 24))
    )


@claim(
    "tradeoff.lemma-9.reference",
    About(
        title="Lemmas 9 and 10 on the reference agent",
        place=PLACE,
        latex=_Q_LATEX,
        reading="The other runs use the compiled engine. These use the mpmath agent, whose rules can be read "
        "beside Algorithm 1, on a fair coin between a paying and an empty state.",
        uses=("tradeoff.lemma-8", "tradeoff.lemma-9"),
    ),
    beta=samples(1, -1),
)
def reference_agent_is_optimistic(beta: Number) -> Relation:
    """With probability 1 - delta/2, the reference implementation of RSVI keeps Q >= Q* and V >= V*."""

    def event(seed: int) -> Relation:
        # A risk-averse estimate takes longer to leave the clip.
        episodes = by_effort(80 if beta > 0 else 120, 300, 1500)
        run = simulation.run(
            _COIN, "rsvi", beta=rational(beta), episodes=episodes, delta=DELTA, seed=seed, engine="reference"
        )
        return all_of(optimism(run), optimism(run, of_values=True))

    return with_probability(event, at_least=LIKELY, runs=by_effort(8, 12, 30))


@claim(
    "tradeoff.lemma-10",
    About(
        title="Lemma 10",
        place=PLACE,
        latex=r"\mathbb{P}\left(V_h^k(s) \ge V_h^\pi(s) \text{ for all } (k, h, s)\right) \ge 1 - \delta/2",
        reading="V* dominates every policy's V, so it alone is compared. Algorithm 1 sets V only at visited "
        "states; elsewhere it is read as the maximum of Q, which is H - h + 1. c_gamma is 1/sqrt(2).",
        uses=("tradeoff.lemma-8", "tradeoff.lemma-9"),
    ),
    **ALONG_RUNS,
)
def lemma_10(instance: Instance, beta: Number, *, agent: str = "rsvi") -> Relation:
    """With probability 1 - delta/2, each of RSVI's state values is at least the V of every policy."""
    episodes = by_effort(5000, 20_000, 200_000)

    def event(seed: int) -> Relation:
        run = play(instance, agent, beta=rational(beta), episodes=episodes, seed=seed)
        return optimism(run, of_values=True)

    return with_probability(event, at_least=LIKELY, runs=by_effort(12, 30, 60))
