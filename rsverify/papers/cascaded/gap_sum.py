"""Lemma 6.5: regret is at most the sum of the gaps that were met, up to a deviation."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import product

from rsverify.agents import VARIANTS, Spec, reference_agent
from rsverify.arithmetic import Ball, Number, ceil, log, rational
from rsverify.claims import (
    About,
    Fault,
    Relation,
    Stage,
    at_most,
    by_effort,
    claim,
    measured,
    samples,
    vacuous,
    with_probability,
)
from rsverify.mdp import MDP, build_mdp
from rsverify.papers.runs import DELTA, NEAR_TIE, RARE_TRANSITION, Instance, lottery, play
from rsverify.papers.sizes import value_range
from rsverify.papers.stage_gaps import gap

_DEVIATION = r"\frac{e^{|\beta|H} - 1}{|\beta|} H \log(\log K / \delta)"
_SUM = r"\sum_{k,h} \Delta_h(s_h^k, a_h^k; \tau_{h-1}^k)"
_STEPS = tuple(
    f"cascaded.lemma-6.5.{step}"
    for step in ("size", "variance", "threshold", "range", "peeling", "layer", "solve", "scale")
)
_CLEAR_GAP = Instance("a clear gap", lottery(2, ("1/4", "3/4")))
_RARE_MISTAKE = Instance(
    "a mistake in a rare state",
    build_mdp(
        [
            *(
                (state, action, to, ("9999/10000", "1/10000")[to], 0, 0)
                for state, action, to in product((0, 1), repeat=3)
            ),
            *((state, action, state, 1, state * action, 1) for state, action in product((0, 1), repeat=2)),
        ],
        horizon=2,
    ),
)
"""A run may lose without ever meeting a gap, which is what the deviation term is for."""
_RUNS = {
    "instance": samples(_CLEAR_GAP, NEAR_TIE, RARE_TRANSITION, _RARE_MISTAKE),
    "agent": samples("rsvi2", "rsq2"),
    "beta": samples(Fraction(1, 10), Fraction(-1, 10), 1, -1),
    "episodes": samples(3000, 10000),
}


def deviation(beta: Number, horizon: Number, episodes: Number, delta: Number) -> Number:
    return value_range(beta, horizon) * horizon * log(log(episodes) / delta)


def _gap_sums(mdp: MDP, name: str, spec: Spec, history: tuple = ()) -> Iterator[tuple[Fraction, Number]]:
    """Every way that the rest of a run can go: its probability, and the gaps that it adds."""
    if len(history) == spec.episodes * spec.horizon:
        yield Fraction(1), 0
        return
    agent, step = reference_agent(name, spec), len(history) % spec.horizon
    for transition in history:
        agent.observe(*transition)
    state = history[-1][-1] if step else mdp.start[0][0]
    earned = sum((reward for *_, reward, _ in history[len(history) - step :]), Fraction(0))
    policy = tuple(map(tuple, agent.policy()))
    at = Stage(mdp=mdp, policy=policy, step=step, state=state, reward_so_far=earned).played
    for chance, to, reward in mdp.outcomes(step, state, at.action):
        for later_chance, later in _gap_sums(
            mdp, name, spec, (*history, (step, state, at.action, reward, to))
        ):
            yield chance * later_chance, gap(at, spec.beta) + later


@claim(
    "cascaded.lemma-6.5",
    About(
        title="Lemma 6.5",
        place="Section 6.3",
        latex=rf"\mathcal{{R}}(K) \lesssim {_SUM} + {_DEVIATION}",
        reading="For every K and every delta in (0, 1], as the paper defines its order sign. Regret is never "
        "negative, so we bound the exact probability that the right side is. A reader who takes K >= 3 for "
        "granted has the repair, which holds.",
        uses=("cascaded.lemma-b.1", "cascaded.lemma-d.1", "cascaded.lemma-d.4", *_STEPS),
        counterexample={
            "mdp": build_mdp([(0, 0, 0, 1, 1), (0, 1, 0, 1, 0)], horizon=1),
            "agent": "rsvi2",
            "beta": 1,
            "episodes": 2,
            "delta": 1,
        },
        scope="Only K <= 2. At K = 1 the double logarithm has no value. At K = 2 it passes through 0 at "
        "delta = log 2 and is negative beyond. From K = 3 on the lemma stands, so no theorem is harmed.",
        fault=Fault.SLIP,
        repair="cascaded.lemma-6.5.repaired",
    ),
    mdp=samples(_CLEAR_GAP.mdp),
    agent=samples("rsvi2", "rsq2"),
    beta=samples(1, -1),
    episodes=samples(2, 3),
    delta=samples(1, DELTA),
)
def regret_under_gap_sum(mdp: MDP, agent: str, beta: Number, episodes: Number, delta: Number) -> Relation:
    """With probability 1 - delta/2, regret is at most a constant times the gap sum plus a deviation term."""
    spec = Spec(
        states=len(mdp.states),
        actions=len(mdp.actions),
        horizon=mdp.horizon,
        episodes=int(episodes),
        beta=rational(beta),
        delta=rational(delta),
        bonus_constant=VARIANTS[agent].default_bonus_constant,
    )
    extra = deviation(beta, mdp.horizon, episodes, delta)
    failure = sum(chance for chance, total in _gap_sums(mdp, agent, spec) if total + extra < 0)
    return at_most(failure, delta / 2, "the probability that the bound is negative")


def along_runs(
    bound: Callable[[Number], Number],
    instance: Instance,
    agent: str,
    beta: Number,
    episodes: Number,
) -> Relation:
    """With probability 1 - delta/2, the regret is at most `bound(gap sum)`."""

    def event(seed: int) -> Relation:
        run = play(instance, agent, beta=rational(beta), episodes=int(episodes), seed=seed)
        if run.worst_regret <= float(bound(Ball(0))):
            return vacuous("even the worst policy loses less than the deviation term")
        return at_most(measured(run.regret), bound(measured(run.cascaded_gap_sum)))

    return with_probability(event, at_least=1 - DELTA / 2, runs=by_effort(10, 20, 200))


@claim(
    "cascaded.lemma-6.5.repaired",
    About(
        title="Lemma 6.5 for K >= 3",
        place="Section 6.3",
        latex=rf"\mathcal{{R}}(K) \lesssim {_SUM} + {_DEVIATION} \qquad (K \ge 3)",
        reading="Nothing in it needs optimism, so RSQ2 is run as printed. The constant is held to 8/5, which "
        "Markov's inequality gives for K >= 8 from the exponential moment of the gap sum; 13 serves from K = "
        "3.",
        uses=(
            "cascaded.lemma-b.1",
            "cascaded.lemma-d.1",
            *(f"cascaded.lemma-6.5.{step}" for step in ("size.repaired", "moment", "double-logarithm")),
        ),
    ),
    **_RUNS,
)
def regret_under_gap_sum_repaired(
    instance: Instance,
    agent: str,
    beta: Number,
    episodes: Number,
    *,
    constant: Fraction = Fraction(8, 5),
    deviations: int = 1,
) -> Relation:
    """For K >= 3, with probability 1 - delta/2, regret is at most a constant times the gap sum plus the
    deviation."""
    extra = deviations * deviation(beta, instance.mdp.horizon, episodes, DELTA)
    return along_runs(lambda gaps: constant * (gaps + extra), instance, agent, beta, episodes)


def explicit_deviation(beta: Number, horizon: int, episodes: Number) -> Number:
    return value_range(beta, horizon) * horizon * (16 * log(2 * ceil(log(episodes)) / DELTA) + 6) / 3


@claim(
    "cascaded.lemma-6.5.explicit",
    About(
        title="The closing display",
        place="Appendix B.1",
        latex=rf"\mathcal{{R}}(K) \le 2 {_SUM} + "
        r"\frac{(e^{|\beta|H} - 1)(16H\log(2\lceil\log K\rceil/\delta) + 6H)}{3|\beta|}",
        reading="For K >= 2; at K = 1 it has no value.",
    ),
    **_RUNS,
)
def explicit_form(instance: Instance, agent: str, beta: Number, episodes: Number) -> Relation:
    """With probability 1 - delta/2, regret is at most twice the gap sum plus an explicit deviation term."""
    extra = explicit_deviation(beta, instance.mdp.horizon, episodes)
    return along_runs(lambda gaps: 2 * gaps + extra, instance, agent, beta, episodes)
