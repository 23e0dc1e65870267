"""Every run of a reference Q-learner on a small MDP, as examples for the hypotheses of q_learning.py."""

from collections.abc import Callable
from fractions import Fraction
from functools import cache
from itertools import product
from typing import Any

from rsverify.agents import Spec, reference_agent
from rsverify.agents.variants import VARIANTS
from rsverify.deduction.examples import Example
from rsverify.mdp import MDP, build_mdp
from rsverify.papers.enumerated_runs import PROBED, example, probing_runs
from rsverify.papers.solved_examples import from_one, tables
from rsverify.planning import solve

_COIN = build_mdp(
    [(s, 0, t, chance, Fraction(s + 1, 4)) for s in (0, 1) for t, chance in enumerate(("1/3", "2/3"))],
    horizon=2,
)
_TWO_STEPS = build_mdp([(0, 0, 0, 1, "1/4"), (0, 1, 0, 1, "1/2")], horizon=2)
_TWO_ARMS = build_mdp([(0, 0, 0, 1, 0), (0, 1, 0, 1, "1/10")], horizon=1)


@cache
def _runs(mdp: MDP, agent: str, episodes: int, beta: Fraction) -> Example:
    return _with_accumulators(example(mdp, agent, episodes=episodes, beta=beta), mdp, agent, beta)


def _with_accumulators(found: Example, mdp: MDP, agent: str, beta: Fraction) -> Example:
    best, episodes = solve(mdp, beta), found["K"]
    sizes = {"states": found["S"], "actions": found["A"], "horizon": mdp.horizon, "episodes": episodes}
    spec = Spec(**sizes, beta=beta, delta=Fraction(found["delta"]), bonus_constant=Fraction(found["c"]))
    accumulators: dict[tuple[int, ...], Any] = {}
    for w in range(1, found["N"] + 1):
        learner: Any = reference_agent(agent, spec)
        for k in range(1, episodes + 1):
            for h, s, a in product(*(range(found[size]) for size in "HSA")):
                accumulators[k, h + 1, s + 1, a + 1, w] = float(learner.accumulator(h, s, a))
            for h in range(mdp.horizon):
                state, reached = (int(found["state"](k, step, w)) - 1 for step in (h + 1, h + 2))
                action = learner.act(h, state)
                learner.observe(h, state, action, mdp.outcomes(h, state, action)[0].reward, reached)
    return {
        **found,
        **tables("star", best),
        "greedy_star": from_one(best.policy, 1),
        "sides": VARIANTS[agent].log_multiplier,
        "accumulator": lambda *place: accumulators[place],
    }


def _of(agent: str, sign: int) -> list[Example]:
    """Two episodes with chance; a few that average twice; and enough for estimates to leave the clip."""
    runs = (_COIN, 2), (_TWO_STEPS, 4), (_TWO_ARMS, 12)
    return [_runs(mdp, agent, episodes, Fraction(sign, 4)) for mdp, episodes in runs]


@cache
def probes(*agents: str) -> Callable[[], list[Example]]:
    """`probing_runs` for Q-learners."""
    return lambda: [
        _with_accumulators(found, PROBED, agent, Fraction(found["beta"]))
        for agent, found in zip(agents, probing_runs(*agents), strict=True)
    ]


def printed() -> list[Example]:
    return _of("rsq2", 1) + _of("rsq2", -1)[1:]


def repaired_rsq2() -> list[Example]:
    return _of("rsq2-repaired", 1) + _of("rsq2-repaired", -1)[1:]


def repaired() -> list[Example]:
    return repaired_rsq2() + _of("rsq-repaired", -1)[1:]
