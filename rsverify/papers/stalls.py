"""Certificates that an agent never leaves its first action, in the terms of `failures`."""

from rsverify.arithmetic import Ball, Number, ceil, rational
from rsverify.claims import assume, at_least, greater_than, integers, reals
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
    """One state and two steps. Every action but the last pays 1 at the first; nothing else pays."""
    pairs = ((step, action) for step in (0, 1) for action in range(actions))
    return build_mdp(
        [(0, action, 0, 1, int(step == 0 and action < actions - 1), step) for step, action in pairs],
        horizon=2,
    )


def crowded_errors(agent: str, *, actions: Number, **settings: Number) -> tuple[Number, Number, Number]:
    """On `crowded_mdp`, as heights summed over the K episodes: the first step's errors, a ceiling on its
    gammas, and the weighted errors of the second step.

    Some action of the second step has K/A visits or fewer. If its bonus still spans the cap, V stays at 1
    there, against an optimum of 0. The first action's targets are then at the cap, which holds its estimate
    at 2 against an optimum of 1, and every tie goes to it. Gamma is at most 4 B/sqrt(t) as in (*), and these
    add up to at most 8 B sqrt(K). The first episode has no earlier visit, so it brings no weighted error.
    """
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
