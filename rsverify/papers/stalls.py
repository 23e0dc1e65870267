"""Certificates that an agent never leaves its first action, in the terms of `failures`."""

from rsverify.arithmetic import Ball, Number, rational
from rsverify.claims import assume, at_least, at_most, greater_than, integers, reals
from rsverify.mdp import MDP, build_mdp
from rsverify.papers.bounded_runs import least_gap
from rsverify.papers.failures import Failure, Learner
from rsverify.planning import evaluate

START_INPUTS = {"beta": reals(below=0), "bonus_constant": reals(above=0), "episodes": integers(at_least=2)}
"""The domains of a claim that `zero_start` refutes."""
START_WITNESS = {"beta": "-1/2", "bonus_constant": 1, "episodes": 10**20}
START_IN_WORDS = (
    "The MDP has H = S = 1 and two actions that pay 0 and 1. For beta < 0 both start at Q = 0, and the one "
    "tried first rises above 0 and is played for ever. That is certain if ties go to the first action; under "
    "any other rule it has probability 1/2 or more for one order of the actions. The bonus constant plays no "
    "part."
)


def idle_mdp(horizon: int) -> MDP:
    """One state and two actions. The only reward is 1, for action 1 at the last step."""
    last = horizon - 1
    rows = [(0, action, 0, 1, action * (step == last), step) for step in range(horizon) for action in (0, 1)]
    return build_mdp(rows, horizon=horizon)


def zero_start(agent: str, *, horizon: int = 1, **settings: Number) -> Failure:
    """With ties going to the first action, an agent that starts at Q = 0 never finds the reward.

    At the last step both heights start at 0 and action 0 is taken. Each update averages its height with a
    positive bonus, so it stays above 0. Action 1 stays at 0 and is never greedy.
    """
    learner = Learner.of(agent, idle_mdp(horizon), **settings)
    assume(learner.starts_at_zero, greater_than(learner.bonus(horizon - 1, learner.episodes), 0))
    return _always_idle(learner)


def zero_start_ceiling(agent: str, **settings: Number) -> tuple[Number, Number]:
    """On `idle_mdp(2)`, as heights: a ceiling on the first estimate played in episode K, and its optimum.

    As in `zero_start`, action 0 is played at both steps. By (*) the target of episode i is at most
    2 B_2/sqrt(i - 1) <= 3 B_2/sqrt(i), and it is 0 for i = 1. Then (*) applies to the first step.
    """
    learner = zero_start(agent, horizon=2, **settings).learner
    visits = learner.episodes - 1
    return 2 * (3 * learner.bonus(1, visits) + learner.bonus(0, visits)), learner.height(1)


def endless_bonus(agent: str, **settings: Number) -> Failure:
    """If the last bonus still spans the cap, no estimate leaves it, and every tie goes to the idle action."""
    learner = Learner.of(agent, idle_mdp(1), **settings)
    assume(not learner.starts_at_zero, at_least(learner.bonus(0, learner.episodes), learner.height(1)))
    return _always_idle(learner)


def crowded_mdp(actions: int) -> MDP:
    """One state and two steps. Every action pays 1 at the first and 0 at the second."""
    return build_mdp(
        [(0, action, 0, 1, 1 - step, step) for step in (0, 1) for action in range(actions)], horizon=2
    )


def untried_actions(agent: str, *, actions: Number, **settings: Number) -> tuple[Number, Number, Number]:
    """On `crowded_mdp`, as heights: the first step's error in episode K, a ceiling on gamma, and the weighted
    error of the second step.

    While K <= A, the second step has an untried action, so its V is 1 against an optimum of 0. The first
    step's targets are then at the cap, which holds its estimates at 2 against an optimum of 1. Ties go to the
    first action, which has had K - 1 visits, so gamma is at most 4 B/sqrt(K - 1) as in (*).
    """
    learner = Learner.of(agent, crowded_mdp(int(actions)), **settings)
    assume(not learner.starts_at_zero, at_most(learner.episodes, actions))
    return (
        learner.height(2) - learner.height(1),
        4 * learner.bonus(0, learner.episodes - 1),
        learner.height(1),
    )


def _always_idle(learner: Learner) -> Failure:
    mdp, beta = learner.mdp, rational(learner.beta)
    return Failure(
        learner=learner,
        probability=Ball(1),
        regret=learner.episodes * evaluate(mdp, [[0]] * mdp.horizon, beta).regret,
        gap_sum=learner.episodes * least_gap(mdp, beta),
    )
