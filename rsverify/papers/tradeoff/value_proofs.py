"""Proofs of what the slides say about values: the Bellman equations, Lemma 1 and small beta."""

from rsverify.deduction import sums
from rsverify.deduction.proofs import Proof
from rsverify.papers import entropic
from rsverify.papers.backups import beta
from rsverify.papers.entropic import within
from rsverify.papers.episodes import H, K, k, s
from rsverify.papers.solved_examples import episodes_played, nearly_neutral_paths, rival_paths
from rsverify.papers.trajectories import (
    END,
    FOLLOWING,
    PATHS,
    about_returns,
    action,
    after_first,
    earned,
    first_action,
    h0,
    is_law,
    is_played_q,
    is_value,
    linked,
    mean,
    played,
    s0,
    state,
    value,
    w,
)
from rsverify.papers.value_tables import (
    IS_SMALL,
    MODEL,
    any_policy,
    converging,
    dominated,
    optimal_table,
    table,
)
from rsverify.terms.notation import between, both, each, implies, symbols, total, unknown, whole

(is_greedy,) = symbols("is_greedy")
_ORIGIN = {"h": h0, "s": s0}

_POLICY = FOLLOWING.extended()
_v, _starts_with_it = played.v.at(**_ORIGIN), first_action == played.choice.at(**_ORIGIN)
bellman = _POLICY.have(
    "The value is Q at the first action, and is V if that action follows the policy too.",
    (value == played.q.at(**_ORIGIN, a=first_action)) & implies(_starts_with_it, value == _v),
    is_played_q,
    played.is_value.at(**_ORIGIN),
)

_SMALL = _POLICY.extended(examples=nearly_neutral_paths)
_FROM_THE_START = _SMALL.suppose(
    "The first action follows the policy, and beta is small.", _starts_with_it & IS_SMALL
)
_return = earned.at(**END)
_mean, _is_mean = _SMALL.define("The mean return.", "mean_return", mean(earned).at(**END))
_variance, _is_variance = _SMALL.define("Its variance.", "variance", mean((earned - _mean) ** 2).at(**END))
_LAW = {"f": (w, _return), "F": value, "top": H, "mean": _mean}
_OF_THE_LAW = is_value, is_law.at(**END), _is_mean
_SMALL.have("So the value is V.", value == _v, bellman, _FROM_THE_START)


@_SMALL.line(within((_v - _mean) / beta, _variance / 2, 2 * abs(beta) * H**3))
def variance_term(proof: Proof) -> object:
    """(V - mean)/beta is within 2 |beta| H^3 of half the variance."""
    slope = about_returns(entropic.slope, variance=_variance, **_LAW)
    proof.have(
        within((value - _mean) / beta, _variance / 2, 2 * abs(beta) * H**3), slope, _is_variance, *_OF_THE_LAW
    )
    return proof.have(value == _v) * (1 / beta)


_risky, _neutral = optimal_table(_SMALL, "star"), optimal_table(_SMALL, "star0", is_neutral=True)
_converges, _ = converging(_SMALL, _risky, _neutral)


@_SMALL.line(
    within(_v, _mean, abs(beta) * H**2) & within(_risky.v, _neutral.v, abs(beta) * H**3).at(**_ORIGIN)
)
def risk_consistency(proof: Proof) -> object:
    """V is within |beta| H^2 of the mean return, and V* within |beta| H^3 of its risk-neutral value."""
    proof.have(
        within(value, _mean, abs(beta) * H**2), about_returns(entropic.near_mean, **_LAW), *_OF_THE_LAW
    )
    return _converges.at(**_ORIGIN), proof.have(h0 >= 1) * (abs(beta) * H**2)


_OPTIMAL = PATHS.extended(is_greedy, examples=rival_paths)
_best = optimal_table(_OPTIMAL, "star")
_KEEPS_TO_IT = _OPTIMAL.suppose(
    "If `is_greedy` is 1, the actions after the first are the greedy ones. Otherwise they are any.",
    each(after_first, w, implies(is_greedy == 1, action == _best.choice.at(s=state))),
)
_is_best_q = linked(_OPTIMAL, _best, _KEEPS_TO_IT, is_greedy == 1)
_best_q, _best_v = _best.q.at(**_ORIGIN, a=first_action), _best.v.at(**_ORIGIN)
_ALWAYS_GREEDY = (is_greedy == 1) & (first_action == _best.choice.at(**_ORIGIN))
greedy_is_optimal = _OPTIMAL.have(
    "No value is above V*, and the greedy policy has that value.",
    (value <= _best_v) & implies(_ALWAYS_GREEDY, value == _best_v),
    _best.is_greatest.at(**_ORIGIN, a=first_action),
    _best.is_value.at(**_ORIGIN),
    _is_best_q,
)
optimality = _OPTIMAL.have(
    "Q* is the greatest value after a given first action, and V* is the greatest of all.",
    both(
        between(value, _best_q, _best_v),
        implies(is_greedy == 1, value == _best_q),
        implies(_ALWAYS_GREEDY, value == _best_v),
    ),
    _best.is_greatest.at(**_ORIGIN, a=first_action),
    _is_best_q,
    greedy_is_optimal,
)

_EPISODES = MODEL.extended(K, examples=episodes_played)
_start = unknown("start", k)
_EPISODES.suppose(
    "There are K episodes, each from any state.", both(whole(K), K >= 1, each(k, s.holds(_start))), usual=True
)
_optimal = optimal_table(_EPISODES, "star")
_each = table(_EPISODES, "pi", any_policy(_EPISODES, "Each has any policy.", "policy", k), leading=[k])
_is_dominated = dominated(_EPISODES, _each, _optimal, k)
_shortfall = (_optimal.v - _each.v).at(h=1, s=_start)


@_EPISODES.line(between(0, total(k, _shortfall), K * H))
def regret_in_range(proof: Proof) -> object:
    """The regret lies between 0 and KH."""
    proof.summed(k, _shortfall >= 0, _is_dominated.at(h=1, s=_start))
    proof.summed(k, _shortfall <= H)
    return sums.count.applied(n=K) * H
