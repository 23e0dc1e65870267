"""A proof of Lemma 6.5 for any episodic agent. A multiplicative bound takes the place of the layers."""

from fractions import Fraction

from rsverify.deduction import sums
from rsverify.deduction.examples import Example
from rsverify.deduction.proofs import Proof
from rsverify.deduction.reasons import Reason
from rsverify.deduction.settings import Lemma, Line
from rsverify.deduction.tracing import traced
from rsverify.kernel.cited import agrees, chance, is_known, mean, v, w
from rsverify.papers import compensation
from rsverify.papers.backups import beta, x, y, z
from rsverify.papers.compensation import expected_next
from rsverify.papers.confidence import delta
from rsverify.papers.enumerated_runs import example
from rsverify.papers.episodes import (
    PLAYED,
    RUN,
    H,
    K,
    P,
    action_is_known,
    follows,
    h,
    k,
    past,
    policy,
    r,
    recall,
    s,
    stage,
    start,
    state,
    state_is_known,
    t,
)
from rsverify.papers.runs import lottery
from rsverify.papers.value_iteration import RISK, later, show_value_is_known
from rsverify.papers.value_tables import dominated, optimal_table, table
from rsverify.planning import formulas
from rsverify.terms.notation import (
    Expr,
    apply,
    between,
    both,
    each,
    exceeds,
    exp,
    implies,
    log,
    maximum,
    symbols,
    total,
    unknown,
)

(u,) = symbols("u")
earned = unknown("earned", k, h, w)


def _examples() -> list[Example]:
    runs = (("rsq2", 3, Fraction(-1, 2)), ("rsvi2", 3, Fraction(1, 2)))
    mdp = lottery(2, ("1/3", "1"), ("1/4", "1"))
    return [_renamed(example(mdp, agent, episodes=episodes, beta=risk)) for agent, episodes, risk in runs]


def _renamed(run: Example) -> Example:
    def reward(k: int, h: int, w: int) -> float:
        return run["r"](h, run["state"](k, h, w), run["action"](k, h, w))

    return {
        **run,
        "greedy_star": lambda h, s: run["rival"](1, h, s, 1),
        "V_star": lambda h, s: run["V_rival"](1, h, s, 1),
        "Q_star": lambda h, s, a: run["Q_rival"](1, h, s, a, 1),
        "V_own": lambda k, w, h, s: run["V_played"](k, h, s, w),
        "Q_own": lambda k, w, h, s, a: run["Q_played"](k, h, s, a, w),
        "earned": lambda k, h, w: sum(reward(k, g, w) for g in range(1, h)),
    }


PROOF = RUN.extended(beta, delta, name="gap-sum", examples=_examples)
PROOF.suppose("beta is not 0, and delta lies in (0, 1].", both(beta != 0, delta > 0, delta <= 1))
best = optimal_table(PROOF, "star")
own = table(PROOF, "own", policy, leading=(k, w))
_IS_DOMINATED = dominated(PROOF, own, best, k, w)
assert best.is_greatest
_IS_GREATEST = best.is_greatest
_EARNS = PROOF.suppose(
    "`earned` is the episode's reward R before step h.",
    each(k, w, earned.at(h=1) == 0) & each(k, h, w, earned.at(h=h + 1) == earned + r.at(**PLAYED)),
)


@PROOF.line(each(k, stage, w, between(0, earned, h - 1)), induction=h, usual=True)
def _earned_in_range(proof: Proof) -> object:
    """It is at most 1 a step."""
    return _EARNS.at(h=h - 1), proof.earlier.at(h=h - 1)


@PROOF.line(each(k, stage, is_known(earned, past)), induction=h)
def _earned_is_known(proof: Proof) -> object:
    """It is known at its step."""
    proof.have(implies(h <= 1, agrees(earned)), _EARNS.at(h=1), _EARNS.at(h=1, w=v))
    with proof.proving(implies(h > 1, agrees(earned))) as later_on:
        later_on.have(agrees(past.at(h=h - 1)), recall.at(g=h - 1))
        later_on.have(
            agrees(r.at(**PLAYED).at(h=h - 1)), state_is_known.at(h=h - 1), action_is_known.at(h=h - 1)
        )
        later_on.by(_EARNS.at(h=h - 1), _EARNS.at(h=h - 1, w=v), proof.earlier.at(h=h - 1))
    return ()


def _semi_gap(value: Expr, q_value: Expr, reward: Expr | int) -> Expr:
    return traced(
        lambda: formulas.semi_normalised_gap(value, q_value, reward_so_far=reward, beta=beta), nonzero=beta
    )


_V, _Q = best.v.at(s=state), best.q.at(**PLAYED)
semi, _is_semi = PROOF.define(
    "The semi-normalised gap that is met.", "gap", k, h, w, _semi_gap(_V, _Q, earned)
)
behind, _is_behind = PROOF.define(
    "The policy's exponential regret from a state.", "behind", k, stage, s, w, _semi_gap(best.v, own.v, 0)
)
_WIDEST = (exp(beta * H) - 1) / beta
widest, _is_widest = PROOF.define("The largest that either can be.", "widest", _WIDEST)
PROOF.have(
    "It is positive.", widest > 0, _is_widest, Lemma(implies((beta != 0) & (H >= 1), _WIDEST > 0)).applied()
)
_RISE = (exp(beta * x) - exp(beta * y)) / beta
_WITHIN = Lemma(implies(both(beta != 0, between(0, y, x), x <= H), between(0, _RISE, _WIDEST)))


@PROOF.line(each(k, h, w, between(0, semi, widest)), usual=True)
def _gap_in_range(proof: Proof) -> object:
    """A gap lies between 0 and that."""
    proof.have(between(0, _Q, _V) & (_V + earned <= H), _IS_GREATEST.at(**PLAYED))
    proof.have(
        between(0, _RISE, widest).at(x=earned + _V, y=earned + _Q),
        _WITHIN.applied(x=earned + _V, y=earned + _Q),
        _is_widest,
    )
    return _is_semi


@PROOF.line(each(k, stage, s, w, between(0, behind, widest)), usual=True)
def _behind_in_range(proof: Proof) -> object:
    """So does the exponential regret."""
    proof.have(between(0, own.v, best.v) & (best.v <= H), _IS_DOMINATED)
    proof.have(
        between(0, _RISE, widest).at(x=best.v, y=own.v), _WITHIN.applied(x=best.v, y=own.v), _is_widest
    )
    return _is_behind


_GAPS, _B = total(h, semi), H * widest
_FIRST = {"h": 1, "s": state.at(h=1)}


@PROOF.line(each(k, w, between(0, _GAPS, _B) & between(-_B, _GAPS - behind.at(**_FIRST), _B)))
def size(proof: Proof) -> object:
    """An episode's gaps add up to between 0 and B, which is H times that, and are within B of their mean."""
    proof.have(_GAPS <= _B, proof.summed(h, semi <= widest), sums.count.applied(n=H) * widest)
    return proof.summed(h, semi >= 0), proof.have(H >= 1) * widest


@PROOF.line(each(k, stage, s, is_known(own.v, start)), induction=H + 1 - h)
def _value_is_known(proof: Proof) -> object:
    """The policy's value is fixed when its episode starts."""
    show_value_is_known(proof, own)
    return ()


_behind_is_known = PROOF.have(
    "So is its exponential regret.",
    each(k, stage, s, is_known(behind, start)),
    _value_is_known,
    _is_behind,
    _is_behind.at(w=v),
)
_REST = exp(beta * earned) * behind.at(s=state)
_AHEAD = (exp(beta * earned) * behind.at(s=t)).at(h=h + 1)


@PROOF.line(each(k, h, w, semi + expected_next(_AHEAD) == _REST))
def _difference(proof: Proof) -> object:
    """With its weight, that regret is the gap that is met plus its own next mean."""
    weight = exp(beta * earned) / beta
    rise = (exp(beta * later(best.v)) - exp(beta * later(own.v))).at(**PLAYED)
    proof.summed(
        t, P.at(**PLAYED) * _AHEAD == P.at(**PLAYED) * weight * rise, _EARNS, _is_behind.at(h=h + 1, s=t)
    )
    own_q = own.q.at(**PLAYED)
    backups = best.is_backup.at(**PLAYED) * weight, own.is_backup.at(**PLAYED) * weight
    proof.have(expected_next(_AHEAD) == weight * (exp(beta * _Q) - exp(beta * own_q)), *backups)
    played = proof.have(own.v.at(s=state) == own_q, own.is_value.at(s=state), follows)
    proof.have(weight * (exp(beta * _V) - exp(beta * own_q)) == _REST, _is_behind.at(s=state), played)
    return _is_semi


PROOF.have(
    "The gap is known before the draw.",
    each(k, h, is_known(semi, past)),
    *(_is_semi, _is_semi.at(w=v), state_is_known, action_is_known, _earned_is_known),
)


@PROOF.line(each(k, h, t, is_known(_AHEAD, past)))
def _ahead_is_known(proof: Proof) -> object:
    """So is the weighted regret from each next state."""
    proof.have(agrees(r.at(**PLAYED)), state_is_known, action_is_known)
    reward = proof.have(agrees(earned.at(h=h + 1)), _EARNS, _EARNS.at(w=v), _earned_is_known)
    return reward, proof.have(
        agrees(behind.at(h=h + 1, s=t)), recall.at(g=1), _behind_is_known.at(h=h + 1, s=t)
    )


def _as_costs(proof: Proof) -> dict[str, tuple]:
    last = {"h": H + 1, "s": state.at(h=H + 1)}
    ends = _is_behind.at(**last), best.ends.at(s=last["s"]), own.ends.at(s=last["s"])
    proof.have(each(k, w, _REST.at(h=H + 1) == 0), *ends)
    return {"cost": (k, h, w, semi), "rest": (k, h, w, _REST), "ahead": (k, h, t, w, _AHEAD)}


_NORMALISER = exp(maximum(-beta, 0) * H)
psi, _is_psi = PROOF.define("psi-bar.", "psi", _NORMALISER)
D, _is_range = PROOF.define("The largest cascaded gap that is possible.", "D", RISK)
_SCALE = Lemma(implies((beta != 0) & (H >= 1), _NORMALISER * _WIDEST == RISK))
PROOF.have(
    "It is psi-bar times the largest.",
    (psi > 0) & (psi * widest == D),
    _is_psi,
    _is_widest,
    _is_range,
    _SCALE.applied(),
)
_LOST = (best.v - own.v).at(**_FIRST)
regret, _is_regret = PROOF.define("The regret.", "regret", w, total(k, _LOST))
_MET, _EXPECTED = total(k, _GAPS), total(k, _REST.at(h=1))
gaps, _is_gaps = PROOF.define("The sum of the cascaded gaps that are met.", "gaps", w, psi * _MET)
_SLOPE = Lemma(implies(both(beta != 0, between(0, y, x), x <= H, u == _NORMALISER), x - y <= u * _RISE))


@PROOF.line(each(w, regret <= psi * _EXPECTED))
def _exponential(proof: Proof) -> object:
    """The regret is at most psi-bar times the exponential regret."""
    higher, lower = best.v.at(**_FIRST), own.v.at(**_FIRST)
    proof.have(psi == _NORMALISER, _is_psi)
    with proof.proving(each(k, psi * _REST.at(h=1) >= _LOST)) as one:
        one.have(between(0, lower, higher) & (higher <= H), _IS_DOMINATED.at(**_FIRST))
        same = one.have(_REST.at(h=1) == _RISE.at(x=higher, y=lower), _EARNS.at(h=1), _is_behind.at(**_FIRST))
        one.by(_SLOPE.applied(x=higher, y=lower, u=psi), same * psi)
    return proof.summed(k, psi * _REST.at(h=1) >= _LOST, one), _is_regret


@PROOF.line(mean(regret) <= mean(gaps))
def expected(proof: Proof) -> object:
    """The expected regret is at most the expected sum of the cascaded gaps."""
    spent = proof.have(mean(_EXPECTED) <= mean(_MET), compensation.expected_costs.applied(**_as_costs(proof)))
    proof.summed(w, chance * regret <= chance * psi * _EXPECTED, _exponential * chance)
    return proof.summed(w, chance * gaps == chance * psi * _MET, _is_gaps), spent * psi


level, _is_level = PROOF.define("The level.", "level", log(2 / delta))
bound, _is_bound = PROOF.define("The bound.", "bound", w, Fraction(8, 5) * (gaps + H * D * level))
_RARER = Lemma(implies(both(u > 0, x <= u * y), exceeds(x, u * z) <= exceeds(y, z)))


@PROOF.line(mean(exceeds(regret, bound)) <= delta / 2)
def likely(proof: Proof) -> object:
    """Except with probability delta/2, the regret is within that bound."""
    most = Fraction(8, 5) * (_MET + _B * level)
    proof.have(
        each(k, is_known(_REST.at(h=1), start)),
        _EARNS.at(h=1),
        _EARNS.at(h=1, w=v),
        state_is_known.at(h=1),
        _behind_is_known.at(**_FIRST),
    )
    proof.have(exp(-level) == delta / 2, _is_level)
    tail = compensation.likely_costs.applied(x=level, top=_B, **_as_costs(proof))
    proof.have(mean(exceeds(_EXPECTED, most)) <= delta / 2, tail)
    with proof.proving(each(w, exceeds(regret, bound) <= exceeds(_EXPECTED, most))) as rarer:
        scaled = rarer.have(
            bound == psi * most, _is_bound, _is_gaps, rarer.have(psi * widest == D) * (H * level)
        )
        rarer.by(scaled, _exponential, _RARER.applied(x=regret, y=_EXPECTED, z=most, u=psi))
    return proof.summed(
        w, chance * exceeds(regret, bound) <= chance * exceeds(_EXPECTED, most), rarer * chance
    )


_FEWER = Lemma(implies(y <= z, exceeds(x, z) <= exceeds(x, y)))


def _corollary(words: str, least_episodes: int, factor: int, larger: Expr, lemma: Reason) -> Line:
    """For a bound with this factor on the gaps. The lemma puts `larger` above 8/5 of the level."""
    setting = PROOF.extended()
    setting.suppose(f"There are {least_episodes} episodes or more.", least_episodes <= K)
    wider, is_wider = setting.define("The bound for this K.", "wider", w, factor * gaps + H * D * larger)

    def script(proof: Proof) -> object:
        proof.have(D >= 0)
        above = proof.have(Fraction(8, 5) * level <= larger, _is_level, lemma)
        with proof.proving(each(w, bound <= wider)) as below:
            below.have(gaps >= 0, _is_gaps, below.summed((k, h), semi >= 0) * psi)
            below.by(_is_bound, is_wider, above * (H * D))
        fewer = _FEWER.applied(x=regret, y=bound, z=wider) * chance
        return proof.summed(
            w, chance * exceeds(regret, wider) <= chance * exceeds(regret, bound), fewer, below
        )

    script.__doc__ = words
    return setting.line(mean(exceeds(regret, wider)) <= delta / 2)(script)


_DOUBLE = 13 * log(log(K) / delta)
_LAYERED = (16 * log(2 * apply("ceil", log(K)) / delta) + 6) / 3
_IS_CHANCE = (delta > 0) & (delta <= 1)
_ABOVE_DOUBLE = Lemma(implies(_IS_CHANCE & (K >= 3), Fraction(8, 5) * log(2 / delta) <= _DOUBLE))
_ABOVE_LAYERED = Lemma(
    implies(_IS_CHANCE & (x >= 1), Fraction(8, 5) * log(2 / delta) <= (16 * log(2 * x / delta) + 6) / 3)
)
repaired = _corollary(
    "For K >= 3 the regret is at most 13 times the gap sum and the printed deviation, except with "
    "probability delta/2.",
    3,
    13,
    _DOUBLE,
    _ABOVE_DOUBLE.applied(),
)
explicit = _corollary(
    "For K >= 2 the regret meets the closing display, except with probability delta/2.",
    2,
    2,
    _LAYERED,
    _ABOVE_LAYERED.applied(x=apply("ceil", log(K))),
)
