"""Two steps in the proof of Lemma B.2, about RSVI2's excess over the value of its own policy."""

from typing import Any

from rsverify.deduction.proofs import Proof
from rsverify.deduction.tracing import by_sign
from rsverify.kernel.cited import mean, w
from rsverify.papers.backups import RISES
from rsverify.papers.confidence import accurate, c, delta, iota
from rsverify.papers.episodes import PLAYED, H, P, S, a, follows, h, k, policy, r, reached, s, state, t
from rsverify.papers.value_iteration import (
    GOOD,
    MOVED,
    OPTIMISTIC,
    SPAN_RISES,
    WIDE,
    Q,
    V,
    at_cap,
    backup,
    beta,
    bonus,
    compared,
    count,
    estimate,
    is_backup,
    is_count,
    is_covered,
    is_printed_bonus,
    is_true_mean,
    is_value,
    rival,
    span,
    steps_left,
    updates,
)
from rsverify.papers.value_tables import RISE_FROM_ZERO, rising
from rsverify.papers.visits import visits
from rsverify.planning import formulas
from rsverify.terms.notation import Expr, Index, between, each, exp, implies, sqrt, total

_EXCESS = OPTIMISTIC.extended(name="excess")
_played = compared(_EXCESS, "the episode's own policy", "played", policy)
_IS_LIKELY = mean(accurate) >= 1 - delta / 2
_NEAR = rising(Q) - rising(backup) <= 2 * bonus / abs(beta)


@_EXCESS.line(each(k, h, s, a, w, implies(GOOD, _NEAR)))
def _is_near(proof: Proof) -> None:
    """On the good event, exp(beta Q) is within twice the bonus of the true mean of the targets."""
    with proof.proving(implies(visits >= 1, _NEAR)) as visited:
        visited.have(
            between(-bonus, estimate - exp(beta * backup), bonus), is_covered, is_backup, is_true_mean
        )
        visited.have(rising(backup) <= rising(steps_left), RISES.applied(x=backup, y=steps_left))
        visited.by(updates, MOVED.applied(x=Q, y=estimate, b=bonus, L=steps_left, q=backup))
    with proof.proving(implies(visits < 1, _NEAR)) as unvisited:
        size, factor = abs(exp(beta * span) - 1) / abs(beta), 2 * c * sqrt(S * iota / count)
        wide = unvisited.have(factor >= 1, unvisited.have(count == 1, is_count), WIDE.applied(x=iota))
        unvisited.have(size >= 0)
        unvisited.have(size <= 2 * bonus / abs(beta), wide * size, is_printed_bonus)
        spans = SPAN_RISES.applied(x=steps_left, y=span) * (1 / abs(beta))
        unvisited.have(rising(steps_left) - rising(0) <= size, RISE_FROM_ZERO.applied(x=steps_left), spans)
        unvisited.have(rising(Q) == rising(steps_left), unvisited.have(steps_left == Q, at_cap))
        unvisited.by(RISES.applied(x=0, y=backup))


_AHEAD = (rising(V) - rising(_played.v)).at(h=h + 1, s=t)
_ZETA = exp(beta * r) * (total(t, P * _AHEAD) - _AHEAD.at(t=reached))
_STEP = rising(Q) - rising(_played.q) <= exp(beta * r) * _AHEAD.at(t=reached) + 2 * bonus / abs(beta) + _ZETA
_RECURSION = each(k, h, w, implies(GOOD, _STEP.at(**PLAYED)))
_recurs = _EXCESS.have(
    "So the excess is at most that of the next step, twice the bonus and the noise.",
    _RECURSION,
    _is_near.at(**PLAYED),
    is_backup.at(**PLAYED) * (1 / beta),
    _played.is_backup.at(**PLAYED) * (1 / beta),
)
recursion = _EXCESS.extended().have(
    "That holds with probability 1 - delta/2.", _IS_LIKELY & _RECURSION, _recurs
)

_earlier = Index("g", 1, h - 1)
_earned, _ = _EXCESS.define(
    "The reward before step h.", "earned", k, h, w, total(_earlier, r.at(**PLAYED).at(h=_earlier))
)
_HIGH, _LOW = Q.at(**PLAYED), rival.v.at(s=state)


def _gap(value: Expr) -> Any:
    over_the_policy = formulas.policy_gap(value, _played.q.at(**PLAYED), reward_so_far=_earned, beta=beta)
    return formulas.semi_normaliser(beta, H) * over_the_policy


_DOMINANCE = each(k, h, w, implies(GOOD, by_sign(beta, lambda: _gap(_LOW) <= _gap(_HIGH))))


@_EXCESS.line(_DOMINANCE)
def _dominates(proof: Proof) -> object:
    """On the good event, the normalised excess is at least the policy-controlled gap."""
    proof.have(_LOW <= _HIGH, rival.optimism.at(s=state), is_value.at(s=state), follows)
    return tuple(RISES.applied(x=_LOW + _earned - shift, y=_HIGH + _earned - shift) for shift in (0, H))


dominance = _EXCESS.have("That holds with probability 1 - delta/2.", _IS_LIKELY & _DOMINANCE, _dominates)
