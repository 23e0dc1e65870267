"""Bounds with a hidden constant, tested on runs long enough for a bad learner to break them."""

from fractions import Fraction
from functools import cache, partial

from rsverify.arithmetic import Number, rational
from rsverify.bounds import find_bound
from rsverify.claims import (
    Relation,
    afford,
    all_of,
    at_most,
    by_effort,
    measured,
    order_at_most,
    samples,
    vacuous,
    with_probability,
)
from rsverify.mdp import MDP, build_mdp
from rsverify.papers.runs import DELTA, Instance, play
from rsverify.planning import minimal_gap

LONG_RUNS = {
    "horizon": samples(1, 2, 3),
    "episodes": samples(5_000, 80_000, 200_000, 1_000_000),
    "beta": samples(*map(Fraction, ("1/20", "-1/20", "1/2", "-1/2"))),
}
"""The domains of a claim that uses `within_bound` or `mean_within_bound`."""
LONG_RUNS_IN_WORDS = (
    "The hidden constant is held to 1, which is more than the statement asks, and a case counts only if the "
    "worst policy would break that bound. That needs large gaps, H <= 3 and |beta| H <= 1, so the runs say "
    "little about the exponential factor. Longer runs are made as the effort rises."
)


@cache
def ladder(horizon: int, *, lead: Fraction = Fraction(3, 4)) -> Instance:
    """Action 1 pays `lead` more than action 0 and is likelier to reach state 1, which pays 1/4 more."""
    rows = [
        (
            state,
            action,
            target,
            Fraction(9 if target == action else 1, 10),
            Fraction(state, 4) + lead * action,
        )
        for state in (0, 1)
        for action in (0, 1)
        for target in (0, 1)
    ]
    return Instance(f"an action that pays {lead} more, H = {horizon}", build_mdp(rows, horizon=horizon))


def printed_bound(bound: str, mdp: MDP, *, beta: Number, **values: Number) -> Number:
    """The bound with this id, on this MDP at DELTA and with constant 1."""
    return find_bound(bound).at(
        beta=beta,
        horizon=mdp.horizon,
        states=len(mdp.states),
        actions=len(mdp.actions),
        delta=DELTA,
        gap=least_gap(mdp, rational(beta)),
        **values,
    )


def least_gap(mdp: MDP, beta: Fraction) -> Number:
    """Delta_min, over free trajectories."""
    return minimal_gap(mdp, beta).value


def held_to(constant: Number, size: float, bound: Number, label: str) -> Relation:
    """size <= constant * bound, which can fail, and the ratio for the evidence to report."""
    return all_of(
        at_most(measured(size), constant * bound, label), order_at_most(measured(size), bound, label)
    )


def within_bound(agent: str, bound: str, *, of_gaps: bool = False, **case: Number) -> Relation:
    """The regret is within the bound with probability 1 - DELTA, or the gap sum with 1 - DELTA/2."""
    if of_gaps:
        return _likely_within(
            agent, bound, "cascaded_gap_sum", delta=DELTA, failure=DELTA / 2, runs=9, **case
        )
    return _likely_within(agent, bound, "regret", delta=DELTA, failure=DELTA, runs=12, **case)


def mean_within_bound(agent: str, bound: str, **case: Number) -> Relation:
    """At delta = 1/(HK) the regret is within the bound with probability 1 - delta.

    The other runs then add at most 1 to the expected regret. A mean over a few runs would not see them.
    """
    delta = 1 / rational(case["horizon"] * case["episodes"])
    return _likely_within(agent, bound, "regret", delta=delta, failure=delta, runs=4, **case)


def _likely_within(
    agent: str,
    bound: str,
    quantity: str,
    *,
    delta: Fraction,
    failure: Fraction,
    runs: int,
    horizon: Number,
    episodes: Number,
    beta: Number,
    constant: Number = 1,
) -> Relation:
    afford(horizon * episodes <= by_effort(160_000, 600_000, 3_000_000))
    instance = ladder(int(horizon))
    run = partial(play, instance, agent, beta=rational(beta), episodes=int(episodes), delta=delta)
    limit = printed_bound(bound, instance.mdp, beta=beta, episodes=episodes)
    # The expected gap sum is at least the regret, so this serves the gap sums too.
    if run(stop_after=1).worst_regret * int(episodes) <= float(constant * limit):
        return vacuous("even the worst policy meets the bound")

    def event(seed: int) -> Relation:
        return held_to(constant, getattr(run(seed=seed), quantity), limit, quantity.replace("_", " "))

    return with_probability(event, at_least=1 - failure, runs=runs)
