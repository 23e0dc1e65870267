"""Written arguments that an agent never leaves its first action. Ties go to the first action in each."""

from collections.abc import Mapping
from math import isclose
from typing import Any

from rsverify.arithmetic import Ball, Number, ceil, exp, rational
from rsverify.claims import Argument, Observation, assume, at_least, greater_than, integers, reals
from rsverify.mdp import MDP, build_mdp
from rsverify.papers.bounded_runs import least_gap
from rsverify.papers.failures import HEIGHTS, Failure, Learner
from rsverify.planning import evaluate

START_INPUTS = {"beta": reals(below=0), "bonus_constant": reals(above=0), "episodes": integers(at_least=2)}
"""The domains of a claim that `zero_start` refutes."""
_IDLE_MDP = (
    "The MDP has {horizon}, one state and two actions. The only reward is 1, for the second action at the "
    "last step. Ties go to the first action."
)
_NEVER_FOUND = (
    "For beta < 0 both estimates of a step start at Q = 0, and the first action is taken. Each update "
    "averages its estimate with a positive bonus, so it stays above 0, whatever the bonus constant. The "
    "second action stays at 0 and is never greedy."
)
_LINEAR = (
    "So the regret is K, and the sum of the gaps is K Delta_min. With K of order t^2 on the same MDP, the "
    "bound grows like a power of log(t), so the ratio grows faster than t."
)


def idle_mdp(horizon: int) -> MDP:
    """One state and two actions. The only reward is 1, for action 1 at the last step."""
    last = horizon - 1
    rows = [(0, action, 0, 1, action * (step == last), step) for step in range(horizon) for action in (0, 1)]
    return build_mdp(rows, horizon=horizon)


def zero_start(agent: str, *, horizon: Number = 1, **settings: Number) -> Failure:
    """The numbers of `ZERO_START`."""
    learner = Learner.of(agent, idle_mdp(int(horizon)), **settings)
    assume(learner.starts_at_zero, greater_than(learner.bonus(int(horizon) - 1, learner.episodes), 0))
    return _always_idle(learner)


def zero_start_ceiling(agent: str, **settings: Number) -> tuple[Number, Number]:
    """On `idle_mdp(2)`, as heights: a ceiling on the first estimate played in episode K, and its optimum."""
    learner = zero_start(agent, horizon=2, **settings).learner
    visits = learner.episodes - 1
    return 2 * (3 * learner.bonus(1, visits) + learner.bonus(0, visits)), learner.height(1)


def endless_bonus(agent: str, **settings: Number) -> Failure:
    """The numbers of `ENDLESS_BONUS`."""
    learner = Learner.of(agent, idle_mdp(1), **settings)
    assume(not learner.starts_at_zero, at_least(learner.bonus(0, learner.episodes), learner.height(1)))
    return _always_idle(learner)


def crowded_mdp(actions: int) -> MDP:
    """One state and two steps. Every action but the last pays 1 at the first; nothing else pays."""
    pairs = ((step, action) for step in (0, 1) for action in range(actions))
    return build_mdp(
        [(0, action, 0, 1, int(step == 0 and action < actions - 1), step) for step, action in pairs],
        horizon=2,
    )


def crowded_errors(agent: str, *, actions: Number, **settings: Number) -> tuple[Number, Number, Number]:
    """On `crowded_mdp`, as heights summed over the K episodes: the first step's errors, a ceiling on its
    gammas, and the weighted errors of the second step."""
    learner = Learner.of(agent, crowded_mdp(int(actions)), **settings)
    episodes = learner.episodes
    assume(
        not learner.starts_at_zero, at_least(learner.bonus(1, ceil(episodes / actions)), learner.height(1))
    )
    return (
        episodes * (learner.height(2) - learner.height(1)),
        8 * episodes * learner.bonus(0, episodes),
        (episodes - 1) * learner.height(1),
    )


def _always_idle(learner: Learner) -> Failure:
    mdp, beta = learner.mdp, rational(learner.beta)
    return Failure(
        learner=learner,
        probability=Ball(1),
        regret=learner.episodes * evaluate(mdp, [[0]] * mdp.horizon, beta).regret,
        gap_sum=learner.episodes * least_gap(mdp, beta),
    )


def _stays_idle(failure: Failure, seed: int) -> Observation:
    run = failure.learner.play(seed=seed)
    return Observation(
        isclose(run.regret, float(failure.regret)) and isclose(run.cascaded_gap_sum, float(failure.gap_sum)),
        f"{run.agent} lost {run.regret:,.0f} in {run.played:,} episodes on this MDP",
    )


def _stays_under_ceiling(inputs: Mapping[str, Any], seed: int) -> Observation:
    learner = zero_start("rsq2", horizon=2, **inputs).learner
    estimate = learner.play(seed=seed, stop_after=int(learner.episodes) - 1).q_values[0, 0].max()
    height = float(learner.height(rational(f"{estimate:.9f}")))
    return Observation(
        height <= float(zero_start_ceiling("rsq2", **inputs)[0]),
        f"rsq2 began episode K on this MDP with a first estimate of height {height:.4f}",
    )


def _stays_at_the_cap(inputs: Mapping[str, Any], seed: int) -> Observation:
    settings = {name: value for name, value in inputs.items() if name != "actions"}
    run = Learner.of("rsq2", crowded_mdp(int(inputs["actions"])), **settings).play(seed=seed)
    first, second = run.q_values.max(axis=2)[:, 0]
    return Observation(
        isclose(first, 2) and isclose(second, 1) and run.visits[0, 0, 0] == run.played,
        f"rsq2 took the first action in {run.visits[0, 0, 0]:,} of {run.played:,} episodes on this MDP, and "
        f"ended with values of {first:.6g} and {second:.6g}",
    )


def _endless(inputs: Mapping[str, Any], seed: int) -> Observation:
    settings = {name: value for name, value in inputs.items() if name != "confidence"}
    return _stays_idle(endless_bonus("rsvi2", delta=exp(-Ball(inputs["confidence"])), **settings), seed)


ZERO_START = Argument(
    steps=(_IDLE_MDP.format(horizon="H = 1"), _NEVER_FOUND, _LINEAR),
    family=lambda t: {"beta": "-1/2", "bonus_constant": 1, "episodes": 1000 * t**2},
    simulation=lambda inputs, seed: _stays_idle(zero_start("rsq2", **inputs), seed),
)
ZERO_START_CEILING = Argument(
    steps=(
        HEIGHTS,
        _IDLE_MDP.format(horizon="H = 2"),
        _NEVER_FOUND,
        "By step 1, the first step's target in episode i is at most 2 B_2/sqrt(i - 1) <= 3 B_2/sqrt(i), and "
        "it is 0 for i = 1. By step 1 again, the first estimate in episode K is at most "
        "2 (3 B_2 + B_1)/sqrt(K - 1), which tends to 0 while its Q* is 1.",
    ),
    simulation=_stays_under_ceiling,
)
ENDLESS_BONUS = Argument(
    steps=(
        _IDLE_MDP.format(horizon="H = 1"),
        "With log(1/delta) = t K and t >= 1/c^2, even the last bonus spans the cap. So no estimate leaves "
        "the cap, and every episode is a tie.",
        _LINEAR,
    ),
    family=lambda t: {"beta": "1/2", "bonus_constant": 1, "episodes": 300 * t**2, "confidence": 300 * t**3},
    simulation=_endless,
)
CROWD = Argument(
    steps=(
        HEIGHTS,
        "The MDP has H = 2, one state and A actions. At the first step every action but the last pays 1, and "
        "nothing else pays. Ties go to the first action.",
        "Some action of the second step has K/A visits or fewer. Its bonus still spans the cap, so V stays "
        "at 1 there, against an optimum of 0.",
        "The first action's targets are then at the cap, which holds its estimate at 2 against an optimum of "
        "1, and every tie goes to it.",
        "As in step 1, gamma is at most 4 B/sqrt(n), and these add up to at most 8 B sqrt(K). The first "
        "episode has no earlier visit, so it brings no weighted error.",
    ),
    simulation=_stays_at_the_cap,
)
