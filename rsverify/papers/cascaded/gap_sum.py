"""Lemma 6.5: regret is at most the sum of the gaps that were met, up to a deviation."""

from collections.abc import Iterator
from fractions import Fraction

from rsverify.agents import VARIANTS, Spec, reference_agent
from rsverify.arithmetic import Number, log, rational
from rsverify.claims import (
    About,
    Fault,
    Relation,
    Stage,
    at_most,
    claim,
    samples,
)
from rsverify.claims.theorems import stated
from rsverify.mdp import MDP, build_mdp
from rsverify.papers.cascaded import gap_sum_proof
from rsverify.papers.runs import DELTA, lottery
from rsverify.papers.sizes import value_range
from rsverify.papers.stage_gaps import gap

_DEVIATION = r"\frac{e^{|\beta|H} - 1}{|\beta|} H \log(\log K / \delta)"
_SUM = r"\sum_{k,h} \Delta_h(s_h^k, a_h^k; \tau_{h-1}^k)"
_STEPS = tuple(
    f"cascaded.lemma-6.5.{step}"
    for step in ("size", "variance", "threshold", "range", "peeling", "layer", "solve", "scale")
)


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
    mdp=samples(lottery(2, ("1/4", "3/4"))),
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


_ANY_AGENT = "It is proved for any agent, so RSQ2 may be taken as printed."
repaired = stated(
    "cascaded.lemma-6.5.repaired",
    About(
        title="Lemma 6.5 for K >= 3",
        place="Section 6.3",
        latex=rf"\mathcal{{R}}(K) \lesssim {_SUM} + {_DEVIATION} \qquad (K \ge 3)",
        reading=f"{_ANY_AGENT} The constant is 13. With log(2/delta) for the double logarithm it is 8/5, for "
        "every K.",
        uses=(
            "cascaded.lemma-b.1",
            "cascaded.lemma-d.1",
            *(f"cascaded.lemma-6.5.{step}" for step in ("size.repaired", "moment", "double-logarithm")),
        ),
    ),
    gap_sum_proof.repaired,
    "For K >= 3, with probability 1 - delta/2, regret is at most a constant times the gap sum plus the "
    "deviation.",
)
explicit = stated(
    "cascaded.lemma-6.5.explicit",
    About(
        title="The closing display",
        place="Appendix B.1",
        latex=rf"\mathcal{{R}}(K) \le 2 {_SUM} + "
        r"\frac{(e^{|\beta|H} - 1)(16H\log(2\lceil\log K\rceil/\delta) + 6H)}{3|\beta|}",
        reading=f"For K >= 2; at K = 1 it has no value. {_ANY_AGENT}",
    ),
    gap_sum_proof.explicit,
    "With probability 1 - delta/2, regret is at most twice the gap sum plus an explicit deviation term.",
)
