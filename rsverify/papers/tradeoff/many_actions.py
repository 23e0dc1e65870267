"""The proof that Theorem 13's bound holds if an MDP may have K + 1 actions.

In MDP m, an episode that opens with action m earns 1 at each step, and any other earns nothing. The outcome w
is the algorithm's own randomness. Until an episode pays, all these MDPs have shown it the same.
"""

from fractions import Fraction
from functools import cache

from rsverify.agents import Spec, reference_agent
from rsverify.deduction import sums
from rsverify.deduction.examples import Example
from rsverify.deduction.proofs import Proof
from rsverify.deduction.reasons import Peeled
from rsverify.deduction.settings import Lemma, Setting
from rsverify.kernel.cited import IS_LAW, N, chance, mean, w
from rsverify.mdp import build_mdp
from rsverify.planning import evaluate
from rsverify.terms.notation import (
    Index,
    both,
    each,
    exp,
    implies,
    log,
    same,
    sqrt,
    symbols,
    total,
    unknown,
    whole,
)

K, H, beta, x, y = symbols("K H beta x y")
k, m, j = Index("k", 1, K), Index("m", 1, K + 1), Index("j", 1, K)
guess, action, lost, found = (
    unknown("guess", k, w),
    *(unknown(name, m, k, w) for name in ("action", "lost", "found")),
)


def _examples() -> list[Example]:
    """RSVI2, with one of two bonuses drawn at random, for the fewest episodes that the theorem allows."""
    episodes, horizon, risk, actions = 3, 1, Fraction(1, 10), range(4)

    @cache
    def run(paying: int, seed: int) -> list[tuple[int, float]]:
        mdp = build_mdp([(0, a, 0, 1, int(a + 1 == paying)) for a in actions], horizon=horizon)
        spec = Spec(
            states=1,
            actions=len(actions),
            horizon=horizon,
            episodes=episodes,
            beta=risk,
            delta=Fraction(1),
            bonus_constant=Fraction(1, 100**seed) * 100,
        )
        agent, played = reference_agent("rsvi2", spec), []
        for _ in range(episodes):
            taken, regret = agent.act(0, 0), evaluate(mdp, agent.policy(), risk).regret
            agent.observe(0, 0, taken, mdp.outcomes(0, 0, taken)[0].reward, 0)
            played.append((taken + 1, float(regret)))
        return played

    return [
        {"N": 2, "K": episodes, "H": horizon, "beta": float(risk), "chance": lambda w: 0.5}
        | {
            "guess": lambda k, w: run(0, w)[k - 1][0],
            "action": lambda m, k, w: run(m, w)[k - 1][0],
            "lost": lambda m, k, w: run(m, w)[k - 1][1],
            "found": lambda m, k, w: sum(taken == m for taken, _ in run(m, w)[: k - 1]),
        }
    ]


_SIZE = (exp(abs(beta) * H / 2) - 1) / abs(beta)
_SEARCH = Setting("bandits", (N, K, H, beta), _examples)
_SEARCH.suppose("There are K episodes of H steps.", both(whole(K), whole(H), K >= 1, H >= 1, beta != 0))
_SEARCH.suppose("T = K H is large enough.", K * H >= (2 * _SIZE) ** 4)
_IS_LAW = _SEARCH.suppose("The algorithm's random draws w have probabilities.", IS_LAW, usual=True)
_SEARCH.suppose(
    "It opens episode k with `guess` if none has paid yet.", each(k, w, m.holds(guess)), usual=True
)
_FOUND = _SEARCH.suppose(
    "`found` counts the earlier episodes that paid in MDP m.",
    each(m, w, found.at(k=1) == 0) & each(m, k, w, found.at(k=k + 1) == found + same(action, m)),
)
_BLIND = _SEARCH.suppose(
    "Until one does, the action is the guess.", each(m, k, w, implies(found <= 0, action == guess))
)
_LOST = _SEARCH.suppose(
    "An episode that does not pay loses H.", each(m, k, w, lost == H * (1 - same(action, m)))
)
_STAGE, _EARLIER = k.over(1, K + 1), j.over(1, k - 1)
_HITS = total(_EARLIER, same(guess.at(k=j), m))
tried, _TRIED = _SEARCH.define("How many earlier guesses were m.", "tried", m, _STAGE, w, _HITS)
_GROWS = _SEARCH.have(
    "Each guess adds to one count.",
    each(m, k, w, tried.at(k=k + 1) == tried + same(guess, m)),
    _TRIED,
    _TRIED.at(k=k + 1),
    Peeled(_HITS.at(k=k + 1)),
)
_NONE_YET = _SEARCH.have("At first none is counted.", each(m, w, tried.at(k=1) == 0), _TRIED.at(k=1))
_UNTRIED = implies(tried < 1, found <= 0) & (tried >= 0)


@_SEARCH.line(each(m, _STAGE, w, _UNTRIED), induction=k)
def _is_unfound(proof: Proof) -> object:
    """An action that was never guessed has not been found."""
    proof.have(implies(k <= 1, (tried == 0) & (found == 0)), _NONE_YET, _FOUND)
    with proof.proving(implies(k > 1, _UNTRIED)) as later:
        reasons = (line.at(k=k - 1) for line in (_GROWS, _FOUND, _BLIND, proof.earlier))
        later.by(*reasons)
    return ()


@_SEARCH.line(each(k, w, total(m, tried.at(k=k + 1)) == k))
def _counts_add_up(proof: Proof) -> object:
    """After k guesses, the counts add up to k."""
    counted = total(m, tried)
    with proof.proving(each(j, counted.at(k=j + 1) - counted.at(k=j) == 1)) as step:
        step.summed(m, tried.at(k=j + 1) == tried.at(k=j) + same(guess.at(k=j), m), _GROWS.at(k=j))
        step.by(sums.pick.applied(n=K + 1, x=guess.at(k=j), f=(m, 1 + 0 * m)))
    proof.summed(m, tried.at(k=1) == 0, _NONE_YET)
    proof.summed(j.over(1, k), counted.at(k=j + 1) - counted.at(k=j) == 1, step)
    return sums.telescope.applied(n=k, f=(j, counted.at(k=j))), sums.count.applied(n=k)


@_SEARCH.line(each(k, total(m, mean(lost)) >= H * (K + 1 - k)))
def _one_episode(proof: Proof) -> object:
    """So episode k pays in at most k of the K + 1 MDPs."""
    with proof.proving(each(w, total(m, lost) >= H * (K + 1 - k))) as sure:
        with sure.proving(each(m, H * (1 - tried.at(k=k + 1)) <= lost)) as term:
            term.by(term.have(same(action, m) <= tried.at(k=k + 1), _GROWS, _is_unfound, _BLIND) * H, _LOST)
        sure.summed(m, H * (1 - tried.at(k=k + 1)) <= lost, term)
        sure.by(_counts_add_up, sums.count.applied(n=K + 1))
    proof.summed(w, chance * H * (K + 1 - k) <= chance * total(m, lost), sure * chance)
    return sums.exchange.applied(n=N, m=K + 1, g=(w, m, chance * lost)), _IS_LAW


_T = K * H
_LONG = Setting("bandits", (x, y))
_LONG.suppose("x is at least 1 and (2y)^4.", (x >= 1) & (x >= (2 * y) ** 4))


@_LONG.line(2 * y * sqrt(x * log(x)) <= x)
def _outgrows(proof: Proof) -> object:
    """Then 2 y sqrt(x log(x)) is at most x."""
    root, spread = x ** Fraction(1, 4), sqrt(x * log(x))
    proof.have(x * log(x) >= 0, Lemma(implies(x >= 1, x * log(x) >= 0)).applied())
    small = proof.have(
        2 * y <= root, Lemma(implies((x > 0) & (x**4 >= y**4), x >= y)).applied(x=root, y=2 * y)
    )
    proof.have(x * log(x) <= root**6, Lemma(implies(x >= 1, log(x) <= sqrt(x))).applied() * x)
    squares = Lemma(implies(both(x > 0, y >= 0, y <= x**2), sqrt(y) <= x))
    return small * spread, proof.have(spread <= root**3, squares.applied(x=root**3, y=x * log(x))) * root


@_SEARCH.line(total(m, k, mean(lost)) / (K + 1) >= _SIZE * sqrt(_T * log(_T)))
def theorem(proof: Proof) -> object:
    """The mean of the MDPs' expected regrets is at least T/2, which is over the bound."""
    proof.summed(k, H * (K + 1 - k) <= total(m, mean(lost)), _one_episode)
    half = sums.telescope.applied(n=K, f=(k, k * (k - 1))), sums.count.applied(n=K)
    proof.have(2 * total(k, k) == K * (K + 1), *half)
    swapped = sums.exchange.applied(n=K, m=K + 1, g=(k, m, mean(lost)))
    everything = total(m, k, mean(lost))
    proof.have(
        2 * everything >= _T * (K + 1), swapped, half[1], proof.have(2 * total(k, k) == K * (K + 1)) * H
    )
    divided = Lemma(implies((K >= 1) & (2 * x >= y * (K + 1)), 2 * x / (K + 1) >= y))
    proof.have(2 * everything / (K + 1) >= _T, divided.applied(x=everything, y=_T))
    proof.have(_T >= 1, proof.have(K >= 1) * H)
    return _outgrows.applied(x=_T, y=_SIZE)
