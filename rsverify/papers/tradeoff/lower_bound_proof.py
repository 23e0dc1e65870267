"""The proofs of the repairs of Lemma 15 and Theorem 13, for every algorithm."""

import math
from fractions import Fraction

from rsverify.deduction.examples import Example
from rsverify.deduction.proofs import Proof
from rsverify.deduction.settings import Lemma
from rsverify.papers import bandit_examples, bandit_regret as regret, bandit_runs as runs, divergences
from rsverify.papers.bandit_mdps import beta, opening
from rsverify.papers.bandit_regret import WORSE_REGRET, W, loss_I, loss_II
from rsverify.papers.bandit_runs import D1, D2, TOLD_APART, K, p1, p2, q1, q2, wrong_I, wrong_II
from rsverify.papers.bandits import swapped_pair
from rsverify.terms.notation import both, exp, implies, log, maximum, sqrt, symbols

u, apart, x, y = symbols("u apart x y")
_QUARTER, _HALF = Fraction(1, 4), Fraction(1, 2)
_ARE_SWAPPED = (q1 == p2) & (q2 == p1)


def _plays(*second: Fraction) -> list[Example]:
    algorithms = bandit_examples.leans_to_winners, bandit_examples.rsvi2(2, Fraction(1))
    return [bandit_examples.play((_HALF, _QUARTER), second, algorithm) for algorithm in algorithms]


_SWAPPED = runs.PLAY.extended(examples=lambda: _plays(_QUARTER, _HALF))
_SWAPPED.suppose(
    "Arm 1 is the better in bandit I, and bandit II exchanges the arms.", (p1 > p2) & _ARE_SWAPPED
)
_LARGER = maximum(D1, D2)


@_SWAPPED.line((wrong_I + wrong_II) / 2 >= K * exp(-K * _LARGER) / 4)
def some_order_misleads(proof: Proof) -> object:
    """No pull tells more than the larger divergence."""
    first, second = proof.have(D1 <= _LARGER), proof.have(D2 <= _LARGER)
    proof.have(TOLD_APART <= K * _LARGER, first * (K - wrong_I), second * wrong_I)
    return regret.RISES.applied(x=-K * _LARGER, y=-TOLD_APART) * K


_RAISED = runs.PLAY.extended(examples=lambda: _plays(_HALF, 3 * _QUARTER))
_RAISED.suppose("Bandit II raises arm 2 from below arm 1 to above it.", both(p2 < p1, q1 == p1, q1 < q2))


@_RAISED.line(wrong_I >= log(K / (4 * (wrong_I + wrong_II))) / D2)
def consistent_policies_explore(proof: Proof) -> object:
    """Only arm 2 tells the bandits apart, so few wrong pulls in all need many pulls of it."""
    proof.have(D2 > 0, divergences.is_not_negative.applied(x=p2, y=q2))
    same_arm = proof.have(D1 == 0, divergences.vanishes.applied(x=p1, y=q1))
    proof.have(wrong_I * D2 == TOLD_APART, same_arm * (K - wrong_I))
    wrong = wrong_I + wrong_II
    proof.have(K * exp(-wrong_I * D2) > 0)
    proof.have(2 * wrong >= K * exp(-wrong_I * D2), regret.RISES.applied(x=-wrong_I * D2, y=-TOLD_APART) * K)
    proof.have(wrong > 0)
    solved = Lemma(implies(both(K > 0, y > 0, 2 * y >= K * exp(-x)), log(K / (4 * y)) <= x))
    return proof.have(log(K / (4 * wrong)) <= wrong_I * D2, solved.applied(x=wrong_I * D2, y=wrong)) * (
        1 / D2
    )


def _hard_pairs() -> list[Example]:
    rounds, size = 5, Fraction(3, 4)
    base = Fraction(math.exp(-2 * size))
    separation = Fraction(math.sqrt(base / rounds) / 2)
    found: list[Example] = []
    for risk, algorithm in ((size, bandit_examples.leans_to_winners), (-size, lambda _: 0)):
        pair = swapped_pair(risk, 2, base, separation)
        chances = pair.first.chances, pair.second.chances
        example = bandit_examples.play_on_mdps(chances, algorithm, beta=risk, horizon=3, rounds=rounds)
        found.append(example | {"u": float(base), "apart": float(separation)})
    return found


_HARD = regret.MDPS.extended(u, apart, examples=_hard_pairs)
_HARD.suppose("The first step pays nothing, and K >= W >= 4.", both(opening == 0, W >= 4, K >= W))
_SIZES = _HARD.suppose(
    "u is 1/W, and the arms are 1/(2 sqrt(W K)) apart.",
    both(u * W == 1, apart > 0, 4 * apart**2 * W * K == 1),
)
_CHANCES = _HARD.suppose(
    "The worse arm pays with chance u, or for beta < 0 the better one fails to. Bandit II swaps them.",
    both(implies(beta > 0, p2 == u), implies(beta < 0, p1 == 1 - u), p1 == p2 + apart, _ARE_SWAPPED),
)


@_HARD.line(both(u > 0, 4 * u <= 1, 4 * K * apart**2 == u, 2 * apart <= u))
def _are_close(proof: Proof) -> object:
    """The arms differ by at most u/2."""
    inverse = proof.have(u * W == 1)
    proof.have(u > 0, inverse * (1 / W))
    proof.have(4 * u <= 1, proof.have(W >= 4) * u)
    square = proof.have(
        4 * K * apart**2 == u, proof.have(4 * apart**2 * W * K == 1) * u, inverse * (K * apart**2)
    )
    proof.have(4 * apart**2 <= u**2, proof.have(K * u >= 1, proof.have(K >= W) * u) * apart**2, square * u)
    return Lemma(implies(both(u > 0, apart > 0, 4 * apart**2 <= u**2), 2 * apart <= u)).applied()


_NEAR = Lemma(
    implies(
        both(u > 0, 4 * u <= 1, x >= u, x <= 1 - u, K >= 1, 4 * K * apart**2 == u),
        4 * K * apart**2 <= 4 * x * (1 - x) / 3,
    )
)
_SQUARES = Lemma(implies(abs(x) == apart, x**2 == apart**2))
_DIVIDED = Lemma(implies(both(x > 0, x < 1, 3 * y <= x * (1 - x)), y / (x * (1 - x)) <= Fraction(1, 3)))


@_HARD.line(both(p2 >= u, p1 <= 1 - u))
def _are_inside(proof: Proof) -> object:
    """No chance is within u of 0 or 1."""
    for side in (1, -1):
        proof.have(implies(side * beta > 0, both(p2 >= u, p1 <= 1 - u)), _CHANCES)
    return ()


@_HARD.line(3 * TOLD_APART <= 1)
def _are_alike(proof: Proof) -> object:
    """So K pulls hardly tell the two orders apart."""
    for divergence, here, there in ((D1, p1, q1), (D2, p2, q2)):
        proof.have(here * (1 - here) > 0, proof.have(here < 1) * here)
        square = proof.have((here - there) ** 2 == apart**2, _SQUARES.applied(x=here - there))
        proof.have(3 * K * (here - there) ** 2 <= here * (1 - here), square * K, _NEAR.applied(x=here))
        ceiling = K * (here - there) ** 2 / (here * (1 - here))
        proof.have(3 * ceiling <= 1, _DIVIDED.applied(x=here, y=K * (here - there) ** 2))
        small = proof.have(
            K * divergence <= 4 * ceiling / 5,
            divergences.is_small.applied(x=here, y=there) * K,
            runs.defines_D1 * K,
            runs.defines_D2 * K,
        )
        proof.have(3 * K * divergence <= 1, small)
    first, second = (proof.have(3 * K * divergence <= 1) for divergence in (D1, D2))
    return proof.have(3 * K * TOLD_APART <= K, first * (K - wrong_I), second * wrong_I) * (1 / K)


@_HARD.line((sqrt(W) - 1) * sqrt(K) / (45 * abs(beta)) <= WORSE_REGRET)
def theorem(proof: Proof) -> object:
    """Each wrong pull is costly, and in one order of the arms they are a fixed share of all."""
    stressed = u + apart
    regret.show_losses(proof, apart, stressed, _CHANCES)
    moment = proof.have(1 + stressed * (W - 1) <= 3, proof.have(2 * apart <= u) * (W - 1))
    least = apart * (W - 1) / (3 * abs(beta))
    for loss in (loss_I, loss_II):
        scaled = proof.have(3 * abs(beta) * loss >= apart * (W - 1), moment * (abs(beta) * loss))
        proof.have(loss >= least, scaled * (1 / abs(beta)))
    proof.have(least >= 0, proof.have(W >= 1) * (apart / abs(beta)))
    third = Fraction(1, 3)
    regret.show_regret(proof, least, third)
    proof.have(K * least / 6 <= WORSE_REGRET, Lemma(3 * exp(-third) >= 2).applied() * (K * least))
    roots = Lemma(
        implies(both(x > 0, y > 0, apart > 0, 4 * apart**2 * x**2 * y**2 == 1), 2 * apart * x * y == 1)
    )
    product = proof.have(2 * apart * sqrt(W) * sqrt(K) == 1, roots.applied(x=sqrt(W), y=sqrt(K)))
    grows = proof.have(sqrt(W) >= 1, Lemma(implies(x >= 1, sqrt(x) >= 1)).applied(x=W))
    proof.have((sqrt(W) - 1) * sqrt(K) >= 0, grows * sqrt(K))
    enough = proof.have(
        5 * K * apart * (W - 1) >= 2 * (sqrt(W) - 1) * sqrt(K),
        product * ((sqrt(W) - 1) * sqrt(K)),
        grows * (K * apart),
    )
    return enough * (1 / abs(beta))
