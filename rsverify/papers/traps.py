"""The clip trap: a written argument that printed Q-learning can settle on a worse action."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from rsverify import simulation
from rsverify.agents import rules
from rsverify.arithmetic import Ball, Exact, Number, ceil, exp, floor, log1p, rational, sqrt
from rsverify.claims import About, Argument, Observation, assume, at_least, greater_than, integers, reals
from rsverify.mdp import MDP, build_mdp
from rsverify.papers.bounded_runs import least_gap
from rsverify.papers.failures import HEIGHTS, Failure, Learner, least_chance
from rsverify.planning import evaluate

TRAP_INPUTS = {
    "beta": reals(nonzero=True),
    "bonus_constant": reals(above=0),
    "episodes": integers(at_least=1),
    "slip": reals(above=0, below=Fraction(1, 2)),
}
"""The domains of a claim that `clip_trap` refutes."""
AVERSE_TRAP_INPUTS = TRAP_INPUTS | {"beta": reals(below=0)}

_FALL_STEPS = (
    HEIGHTS,
    "The MDP has H = 3 and S = A = 2, and every reward is 1 but two. A fair coin comes first. Tails leads to "
    "a bad last state, which pays 0. After heads, a risky action leads there with probability `slip` and "
    "otherwise to a good last state, while a safe action always reaches the good one but pays {safe}.",
    "The good last state pays 1, so its estimates never leave the cap. Until its first slip the risky action "
    "therefore sees only targets at the cap. The clip holds it exactly there, and discards its bonuses.",
    "The bad last state's target is always 0, so its estimates never rise. After m visits one of its actions "
    "was greedy with m/2 - 1 visits or more, so by step 1 its height is at most 2 B/sqrt(m/2 - 1) from then "
    "on.",
    "Let `first` be 1/(10 slip), rounded up. Pull n of the risky action comes no earlier than the n-th head, "
    "and each tail visits the bad last state. By Hoeffding's bound, m = first/2 tails almost always come "
    "before head number `first`.",
    "A first slip on a pull n >= first then leaves the risky estimate alpha_n (loss - B/sqrt(n)) or more "
    "under the cap, where the loss is the distance from the cap to the bad target. Up to some pull `last`, "
    "that takes it below 2 - 2 slip, which is less than its Q*.",
    "Slips are independent, so the first falls between these two pulls with probability "
    "(1 - slip)^(first - 1) - (1 - slip)^last. Hoeffding's bounds on the coin are subtracted from this.",
)
_TRAP_STEPS = (
    *(step.replace("{safe}", "1 - 2 slip") for step in _FALL_STEPS),
    "The coin gives K/4 heads or more. By step 1, K/8 - 1 pulls take the safe action off the cap, so no tie "
    "rule that is fixed before the episode can keep the risky action from the pull on which it falls.",
    "The safe action's target is its true worth, 2 - 2 slip, so its estimate never drops below that. After "
    "the fall the risky action is never greedy again: it is pulled at most `last` <= K/8 - 1 times in all. "
    "So the safe action is pulled K/8 times or more, and each such pull adds the MDP's only gap.",
    "An episode whose policy prefers the risky action pulls it with probability 1/2. K/2 such episodes would "
    "almost surely pull it too often, so the worse policy is played K/2 times or more.",
    "By step 1, the safe action is greedy at its last pull with an estimate below the risky action's worth. "
    "So V, and not only Q, has fallen below the optimum.",
)
_REPLAY_STEPS = (
    *(step.replace("{safe}", "0") for step in _FALL_STEPS),
    "The safe action is worth 1. The risky action's targets are never below that, so its fall leaves it "
    "within alpha_first of the way from the cap down to 1. By step 1, `first` pulls take the safe action "
    "lower.",
    "Under every tie rule, then, the fallen action is pulled again by head number first + last + 1. A "
    "quarter of the episodes almost surely bring heads, so that is within the first 8 (last + 1) episodes, "
    "and one of these has at least an equal share of the probability.",
)
_ANY_CONSTANT = (
    "Divide the slip by t, and delta too if need be, and multiply K by t^5. For any bonus constant c, "
    "B/sqrt(first) is of order c sqrt(log(t)/t) and tends to 0, as do B/(slip sqrt(K)) and last/K. So every "
    "condition above holds once t is large. Also, slip times `last` tends to 2 (1 - exp(-beta))/beta, so for "
    "|beta| <= 1/2 the probability tends to more than 2/3."
)
_DIVERGENCE = (
    "Along that family the gap is of order 1/t, so the regret and the sum of the gaps are of order t^4. A "
    "bound in sqrt(K) is of order t^(5/2), and one in 1/Delta_min of order t, up to powers of log(t). So the "
    "ratio grows faster than t."
)
_MOST_RUNS, _TOO_UNLIKELY = 200, 1e-6
_RISKY, _SAFE = 0, 1
_CHOICE, _LAST = 1, 2


@dataclass(frozen=True, kw_only=True)
class Fall:
    """With at least this probability the risky action, if it is pulled `last` times, first slips on a pull
    from `first` to `last`, and its estimate then falls below 2 - 2 slip, and so below its Q*."""

    learner: Learner
    first: Number
    last: Number
    probability: Number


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
    return replace(build_mdp(rows, horizon=3), states=("good", "bad"), actions=("risky", "safe"))


def fall(agent: str, *, slip: Number, safe_pays: bool = True, **settings: Number) -> Fall:
    """The numbers of `_FALL_STEPS`. Inputs for which a step fails are outside the hypotheses."""
    slip = Ball(slip)
    learner = Learner.of(agent, trap_mdp(rational(slip), safe_pays=safe_pays), **settings)
    assume(learner.variant.averages_clipped, not learner.starts_at_zero)
    first = ceil(1 / (10 * slip))
    tails = floor(first / 2)
    assume(at_least(tails, 4))
    bad_value = 2 * learner.bonus(_LAST, floor(tails / 2) - 1)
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
    """The numbers of the rest of `_TRAP_STEPS`."""
    fallen = fall(agent, slip=slip, safe_pays=True, **settings)
    learner, episodes = fallen.learner, fallen.learner.episodes
    risky_distance, safe_distance = _distances(learner, Ball(slip))
    assume(greater_than(safe_distance - 2 * learner.bonus(_CHOICE, episodes / 8 - 1), risky_distance))
    beta = rational(learner.beta)
    return Failure(
        learner=learner,
        probability=Ball(fallen.probability - _few_heads(episodes // 2, fallen.last + 1)),
        regret=episodes // 2 * evaluate(learner.mdp, [[_SAFE] * 2] * 3, beta).regret,
        gap_sum=episodes / 8 * least_gap(learner.mdp, beta),
    )


def replayed_fall(agent: str, *, slip: Number, **settings: Number) -> tuple[Number, Number]:
    """A number of episodes, and a floor on the chance that one of them plays a pair estimated below its Q*.

    These are the numbers of the rest of `_REPLAY_STEPS`.
    """
    fallen = fall(agent, slip=slip, safe_pays=False, **settings)
    learner, episodes = fallen.learner, 8 * (fallen.last + 1)
    lead = (1 - rules.learning_rate(Ball(3), fallen.first)) * (learner.height(2) - learner.height(1))
    assume(greater_than(lead, 2 * learner.bonus(_CHOICE, fallen.first)))
    return episodes, fallen.probability - _few_heads(episodes, episodes / 4)


@dataclass(frozen=True)
class Trap:
    """An agent at one beta, and a slip for which the trap closes soon enough to be simulated."""

    agent: str
    beta: str
    slip: str

    def member(self, t: int = 1) -> dict[str, Exact]:
        slip = rational(self.slip) / t
        return {"beta": self.beta, "bonus_constant": 1, "episodes": 10**24 * t**5, "slip": slip}

    def against_optimism(self, about: About) -> About:
        argument = Argument(steps=(*_TRAP_STEPS, _ANY_CONSTANT), simulation=self._closes)
        return replace(about, counterexample=self.member(), argument=argument)

    def against_bound(self, about: About, *, in_the_mean: bool = False) -> About:
        """With `in_the_mean`, the agent is run at delta = 1/(HK)."""

        def closes(inputs: Mapping[str, Any], seed: int) -> Observation:
            return self._closes({**inputs, "delta": 1 / (3 * inputs["episodes"])}, seed)

        argument = Argument(
            steps=(*_TRAP_STEPS, _ANY_CONSTANT, _DIVERGENCE),
            family=self.member,
            simulation=closes if in_the_mean else self._closes,
        )
        return replace(about, argument=argument)

    def against_played_estimates(self, about: About, **inputs: Exact) -> About:
        argument = Argument(steps=(*_REPLAY_STEPS, _ANY_CONSTANT), simulation=self._is_replayed)
        return replace(about, counterexample=self.member() | inputs, argument=argument)

    def _closes(self, inputs: Mapping[str, Any], seed: int) -> Observation:
        fallen = fall(self.agent, **inputs)

        def is_trapped(run: simulation.Run) -> bool:
            entry = _CHOICE, 0, _RISKY
            return run.q_values[entry] < 2 - 2 * inputs["slip"] and run.visits[entry] <= int(fallen.last)

        return _watch(fallen, is_trapped, "fell below the safe action's worth and was not pulled again", seed)

    def _is_replayed(self, inputs: Mapping[str, Any], seed: int) -> Observation:
        fallen = fall(self.agent, safe_pays=False, **inputs)
        values: Any = evaluate(fallen.learner.mdp, [[_RISKY] * 2] * 3, inputs["beta"]).q_values
        optimal = float(values[_CHOICE][0][_RISKY])

        def is_replayed(run: simulation.Run) -> bool:
            found = run.first_q_violation
            if found is None or (found.step, found.state, found.action) != (_CHOICE, 0, _RISKY):
                return False
            # An estimate moves only when its pair is played.
            return abs(optimal - run.q_values[_CHOICE, 0, _RISKY] - found.shortfall) > 1e-12

        return _watch(fallen, is_replayed, "fell below its Q* and was pulled again", seed)


def _watch(fallen: Fall, happened: Callable[[simulation.Run], bool], event: str, seed: int) -> Observation:
    """Play until the event is seen, or until so many runs without it would be too unlikely."""
    episodes, miss = 21 * int(fallen.last) // 10, 1 - float(fallen.probability)
    for runs in range(1, 1 + _MOST_RUNS):
        is_seen = happened(fallen.learner.play(seed=_MOST_RUNS * seed + runs, stop_after=episodes))
        if is_seen or miss**runs < _TOO_UNLIKELY:
            break
    return Observation(
        bool(is_seen),
        f"over the first {episodes:,} episodes of {fallen.learner.variant.name} on this MDP, the risky "
        f"action {event} in {int(is_seen)} of {runs} run{'s' * (runs > 1)}, where the first sighting ends "
        f"the search; the steps give first = {int(fallen.first):,}, last = {int(fallen.last):,} and a "
        f"probability of {least_chance(fallen.probability)}",
    )


def _distances(learner: Learner, slip: Ball) -> tuple[Number, Number]:
    """How far the risky and the safe action's true heights lie under the cap."""
    cap = learner.height(2)
    return slip * (cap - learner.height(1)), cap - learner.height(2 - 2 * slip)


def _few_heads(tosses: Number, heads: Number) -> Number:
    """Hoeffding's bound on the chance that a fair coin shows fewer than `heads`, which is under half."""
    assume(at_least(tosses / 2, heads))
    return exp(-2 * ((tosses / 2 - heads) / sqrt(tosses)) ** 2)
