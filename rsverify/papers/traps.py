"""Certificates that printed Q-learning can settle on a worse action, in the terms of `failures`."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from rsverify.agents import rules
from rsverify.arithmetic import Ball, Exact, Number, ceil, exp, floor, log1p, rational, sqrt
from rsverify.claims import assume, at_least, greater_than, integers, reals
from rsverify.mdp import MDP, build_mdp
from rsverify.papers.bounded_runs import least_gap
from rsverify.papers.failures import Failure, Learner
from rsverify.planning import evaluate

TRAP_INPUTS = {
    "beta": reals(nonzero=True),
    "bonus_constant": reals(above=0),
    "episodes": integers(at_least=1),
    "slip": reals(above=0, below=Fraction(1, 2)),
}
"""The domains of a claim that `clip_trap` refutes."""
AVERSE_TRAP_INPUTS = TRAP_INPUTS | {"beta": reals(below=0)}
TRAP_WITNESS = {"beta": "1/2", "bonus_constant": 1, "episodes": 10**60, "slip": "1e-8"}
AVERSE_TRAP_WITNESS = TRAP_WITNESS | {"beta": "-1/2"}
TRAP_IN_WORDS = (
    "The MDP has H = 3, S = A = 2 and one start. A fair coin leads to a state where action 0 pays 1 but "
    "loses the last reward with probability `slip`, while action 1 pays 1 - 2 slip and loses nothing. The "
    "clip discards the bonuses earned so far, so one slip can push action 0 below action 1 for good. This "
    "holds under every tie rule. The stored certificate is for one bonus constant c and delta = 1/10; a "
    "larger c or K only needs a smaller slip, of order 1/(c^2 log K)."
)

_RISKY, _SAFE = 0, 1
_CHOICE, _LAST = 1, 2


@dataclass(frozen=True, kw_only=True)
class Fall:
    """With at least this probability the risky action, if it is pulled `last` times, first slips on a pull
    from `first` to `last`, and its estimate then falls below 2 - 2 slip, and so below its Q*."""

    learner: Learner
    first: Ball
    last: Ball
    probability: Ball


def trap_mdp(slip: Exact, *, safe_pays: bool = True) -> MDP:
    """State 0 is the good one. If the safe action does not pay, it cannot replace the risky one."""
    slip, half = rational(slip), Fraction(1, 2)
    rows: list[tuple[Any, ...]] = [
        (0, _RISKY, 0, 1 - slip, 1, _CHOICE),
        (0, _RISKY, 1, slip, 1, _CHOICE),
        (0, _SAFE, 0, 1, 1 - 2 * slip if safe_pays else 0, _CHOICE),
    ]
    for action in (_RISKY, _SAFE):
        rows += [(state, action, to, half, 1, 0) for state in (0, 1) for to in (0, 1)]
        rows += [(1, action, 1, 1, 1, _CHOICE), (0, action, 0, 1, 1, _LAST), (1, action, 1, 1, 0, _LAST)]
    return build_mdp(rows, horizon=3)


def fall(agent: str, *, slip: Number, safe_pays: bool = True, **settings: Number) -> Fall:
    """Bound the chance that one slip drags the risky action's estimate below a paying safe action's worth.

    1. The good last state pays 1, so its estimates never leave the cap. Until its first slip the risky action
       therefore sees only targets at the cap, and the clip holds it exactly there.
    2. The bad last state's target is always 0, so its estimates never rise. After m visits one of its actions
       was greedy with m/2 - 1 visits or more, so by (*) its value is at most 2 B/sqrt(m/2 - 1) from then on.
    3. Pull t of the risky action comes no earlier than the coin's t-th head, and each tail visits the bad
       last state. By Hoeffding's bound, m = first/2 tails almost always come before head number `first`.
    4. A first slip on pull t then leaves the estimate alpha_t (loss - B/sqrt(t)) or more under the cap.
       `last` is chosen so that this exceeds the safe action's distance from the cap for all t in the window.
    5. Slips are independent, so the first falls in that window with probability
       (1 - slip)^(first - 1) - (1 - slip)^last.

    Inputs for which a step fails are outside the hypotheses of the claim that asked.
    """
    slip = Ball(slip)
    learner = Learner.of(agent, trap_mdp(rational(slip), safe_pays=safe_pays), **settings)
    assume(learner.variant.averages_clipped, not learner.starts_at_zero)
    first = ceil(1 / (10 * slip))
    tails = first // 2
    assume(at_least(tails, 4))
    bad_value = 2 * learner.bonus(_LAST, tails // 2 - 1)
    net_loss = exp(learner.beta) * (learner.height(1) - bad_value) - learner.bonus(_CHOICE, first)
    risky_distance, safe_distance = _distances(learner, slip)
    last = floor(4 * net_loss / safe_distance) - 4
    assume(at_least(last, first), greater_than(safe_distance, risky_distance))
    assume(greater_than(rules.learning_rate(Ball(3), last) * net_loss, safe_distance))
    # The run must be long enough to reach the window and to see what follows.
    assume(at_least(learner.episodes, 8 * (last + 1)))
    in_window = exp((first - 1) * log1p(-slip)) - exp(last * log1p(-slip))
    unlucky = _few_heads(first + tails - 1, tails) + _few_heads(learner.episodes, learner.episodes / 4)
    return Fall(learner=learner, first=first, last=last, probability=in_window - unlucky)


def clip_trap(agent: str, *, slip: Number, **settings: Number) -> Failure:
    """Continue `fall` to the regret. It holds under every tie rule that is fixed before the episode.

    6. The coin gives K/4 heads or more (`fall` has paid for the contrary). By (*), K/8 - 1 pulls take the
       safe action off the cap, so no tie rule can keep the risky action from the pull on which it falls.
    7. The safe action's target is its true worth, so its estimate never drops below that. After the fall the
       risky action is never greedy again: it is pulled at most `last` <= K/8 - 1 times in all. So the safe
       action is pulled K/8 times or more, and each such pull adds the MDP's only gap.
    8. An episode whose policy prefers the risky action pulls it with probability 1/2. K/2 such episodes would
       almost surely pull it too often, so the other policy is played K/2 times or more.
    9. By (*), the safe action is greedy at its last pull with an estimate below the risky action's worth. So
       V, and not only Q, has fallen below the optimum.
    """
    fallen = fall(agent, slip=slip, **settings)
    learner, episodes = fallen.learner, fallen.learner.episodes
    risky_distance, safe_distance = _distances(learner, Ball(slip))
    assume(greater_than(safe_distance - 2 * learner.bonus(_CHOICE, episodes / 8 - 1), risky_distance))
    beta = rational(learner.beta)
    return Failure(
        learner=learner,
        probability=fallen.probability - _few_heads(episodes // 2, fallen.last + 1),
        regret=episodes // 2 * evaluate(learner.mdp, [[_SAFE] * 2] * 3, beta).regret,
        gap_sum=episodes / 8 * least_gap(learner.mdp, beta),
    )


def replayed_fall(agent: str, *, slip: Number, **settings: Number) -> tuple[Ball, Number]:
    """A number of episodes, and a floor on the chance that one of them plays a pair estimated below its Q*.

    The safe action pays nothing, so it is worth 1. The risky action's targets are never below that, so its
    fall leaves it within alpha_first of the way from the cap down to 1. By (*), `first` pulls take the safe
    action lower. Under every tie rule, then, the fallen action is pulled again by head `first` + `last` + 1,
    and a quarter of the episodes almost surely bring heads.
    """
    fallen = fall(agent, slip=slip, safe_pays=False, **settings)
    learner, episodes = fallen.learner, 8 * (fallen.last + 1)
    lead = (1 - rules.learning_rate(Ball(3), fallen.first)) * (learner.height(2) - learner.height(1))
    assume(greater_than(lead, 2 * learner.bonus(_CHOICE, fallen.first)))
    return episodes, fallen.probability - _few_heads(episodes, episodes / 4)


def _distances(learner: Learner, slip: Ball) -> tuple[Number, Number]:
    """How far the risky and the safe action's true heights lie under the cap."""
    cap = learner.height(2)
    return slip * (cap - learner.height(1)), cap - learner.height(2 - 2 * slip)


def _few_heads(tosses: Ball, heads: Ball) -> Number:
    """Hoeffding's bound on the chance that a fair coin shows fewer than `heads`, which is under half."""
    assume(at_least(tosses / 2, heads))
    return exp(-2 * ((tosses / 2 - heads) / sqrt(tosses)) ** 2)
