"""What a run of any episodic agent is: what is known when, and that each next state is drawn from P.

Each outcome w is a whole run. Episodes k, steps h, states s and t, and actions a are numbered from 1.
"""

from rsverify.deduction import sums
from rsverify.deduction.proofs import Proof
from rsverify.deduction.settings import Setting, cited
from rsverify.kernel.cited import IS_LAW, N, chance, is_known, mean, mean_like, v, w
from rsverify.papers.enumerated_runs import enumerated_runs
from rsverify.terms.notation import (
    Index,
    between,
    both,
    each,
    exp,
    implies,
    reaches,
    same,
    symbols,
    total,
    unknown,
    whole,
)

S, A, H, K, x, width = symbols("S A H K x width")
k, h, s, t, a = Index("k", 1, K), Index("h", 1, H), Index("s", 1, S), Index("t", 1, S), Index("a", 1, A)
stage, g, j = h.over(1, H + 1), Index("g", 1, H + 1), Index("j", 1, k - 1)

P, r = unknown("P", h, s, a, t), unknown("r", h, s, a)
state, action, past = (unknown(name, k, h, w) for name in ("state", "action", "past"))
policy = unknown("policy", k, h, s, w)
reached, start = state.at(h=h + 1), past.at(h=1)
PLAYED = {"s": state, "a": action}

RUN = Setting("runs", (N, S, A, H, K), enumerated_runs)
RUN.suppose(
    "There are S states, A actions, H steps and K episodes.",
    both(*(whole(n) & (n >= 1) for n in (S, A, H, K))),
)
is_law = RUN.suppose("The outcomes w have probabilities.", IS_LAW, usual=True)
RUN.suppose("Rewards lie in [0, 1].", each(h, s, a, between(0, r, 1)), usual=True)
RUN.suppose("Transition probabilities are not negative.", each(h, s, a, t, P >= 0), usual=True)
adds_to_one = RUN.suppose("They add up to 1.", each(h, s, a, total(t, P) == 1))
RUN.suppose("Each episode passes through H + 1 states.", each(k, stage, w, s.holds(state)), usual=True)
RUN.suppose("Each episode has a policy.", each(k, h, s, w, a.holds(policy)), usual=True)
follows = RUN.suppose("The agent follows it.", each(k, h, w, action == policy.at(s=state)))
within = RUN.suppose(
    "The label `past` is what is known before a step's draw. Nothing is forgotten in an episode.",
    each(k, h, is_known(past, past.at(h=h + 1))),
)
across = RUN.suppose(
    "Nothing is forgotten between episodes.",
    each(k.over(1, K - 1), is_known(past.at(h=H + 1), start.at(k=k + 1))),
)
state_is_known = RUN.suppose("The present state is known.", each(k, stage, is_known(state, past)))
policy_is_known = RUN.suppose(
    "The policy is fixed when its episode starts.", each(k, h, s, is_known(policy, start))
)
is_drawn = RUN.suppose(
    "Given the past, the next state is drawn from P.",
    each(k, h, v, t, mean_like(same(reached, t) - P.at(**PLAYED).at(w=v), past) == 0),
)
RUN.have("Each action is one of the A.", each(k, h, w, a.holds(action)), follows, usual=True)


@RUN.line(each(k, stage, g.over(1, h), is_known(past.at(h=g), past)), induction=h)
def recall(proof: Proof) -> object:
    """What was known earlier in an episode is still known."""
    proof.have(
        implies(g >= h, past.at(h=g) == past), proof.have(implies(g >= h, past.at(h=g, w=v) == past.at(w=v)))
    )
    return within.at(h=h - 1), proof.earlier.at(h=h - 1)


action_is_known = RUN.have(
    "The action is known before the next state is drawn.",
    each(k, h, is_known(action, past)),
    *(follows.at(w=outcome) for outcome in (w, v)),
    state_is_known,
    recall.at(g=1),
    policy_is_known.at(s=state),
)

_NOISE = RUN.extended(x, width)
f = unknown("f", k, h, t, w)
_NOISE.suppose("The level x is not negative.", (x >= 0) & (width > 0))
_IS_BOUNDED = _NOISE.suppose(
    "f gives each next state a value, in a range of the given width.",
    each(k, h, t, w, between(-width, 2 * f, width)),
    usual=True,
)
_F_IS_KNOWN = _NOISE.suppose("It is fixed when the episode starts.", each(k, h, t, is_known(f, start)))
_FORECAST, _DRAW = total(t, P.at(**PLAYED) * f), f.at(t=reached)


@_NOISE.line(each(k, h, is_known(_FORECAST, past)))
def forecast_is_known(proof: Proof) -> object:
    """Its mean under P is known before the draw."""
    term = P.at(**PLAYED) * f
    return proof.summed(t, term == term.at(w=v), state_is_known, action_is_known, recall.at(g=1), _F_IS_KNOWN)


@_NOISE.line(each(k, h, v, mean_like(_DRAW - _FORECAST, past) == 0))
def is_centred(proof: Proof) -> object:
    """Given the past, that is the mean of its value at the state reached."""
    alike, surprise = chance * same(past, past.at(w=v)), same(reached, t) - P.at(**PLAYED).at(w=v)
    spread = total(t, surprise * f.at(w=v))
    with proof.proving(each(w, implies(past == past.at(w=v), spread == _DRAW - _FORECAST))) as agrees:
        picked = sums.pick.applied(n=S, x=reached, f=(t, f.at(w=v)))
        agrees.by(picked, forecast_is_known, recall.at(g=1), _F_IS_KNOWN.at(t=reached))
    proof.summed(w, alike * (_DRAW - _FORECAST) == alike * spread, agrees * chance)
    proof.summed(t, total(w, alike * surprise) * f.at(w=v) == 0, is_drawn * f.at(w=v))
    return sums.exchange.applied(n=N, m=S, g=(w, t, alike * surprise * f.at(w=v)))


@_NOISE.line(mean(reaches(total(k, h, _FORECAST - _DRAW), x)) <= exp(-2 * x**2 / (K * H * width**2)))
def noise_tail(proof: Proof) -> object:
    """The means of f less its values at the states reached seldom add up to x or more."""
    known = state_is_known.at(h=h + 1), recall.at(h=h + 1, g=1), _F_IS_KNOWN.at(t=reached)
    proof.have(each(k, h, is_known(_DRAW, past.at(h=h + 1))), *known)
    proof.have(each(k, h, w, between(-width, 2 * _DRAW, width)))
    return cited("the Azuma-Hoeffding inequality").applied(
        draw=(k, h, w, _DRAW), forecast=(k, h, w, _FORECAST)
    )
