"""Small MDPs whose answers are known in closed form."""

from collections import Counter
from fractions import Fraction

import mpmath

from rsverify.mdp import build_mdp

mp = mpmath.MPContext()
mp.dps = 120


def number(value):
    value = Fraction(value)
    return mp.mpf(value.numerator) / value.denominator


def is_rounded(ball, expected, digits=20):
    """Whether `ball` prints as the correct rounding of the mpmath number `expected`."""
    return ball.is_settled(digits) and mp.mpf(ball.decimal(digits)) == mp.mpf(mp.nstr(expected, digits))


def lotteries(*actions, horizon=1):
    """One state, and an action for each mapping from reward to probability."""
    rows = [
        (0, a, 0, chance, reward) for a, prizes in enumerate(actions) for reward, chance in prizes.items()
    ]
    return build_mdp(rows, horizon=horizon)


def crossing_at(*roots):
    """Two lotteries whose E exp(beta R) differ by a multiple of the product of exp(beta) - root."""
    coefficients = [Fraction(-1), Fraction(1)]
    for root in roots:
        pairs = zip([0, *coefficients], [*coefficients, 0], strict=True)
        coefficients = [higher - root * lower for higher, lower in pairs]
    mass = sum(c for c in coefficients if c > 0)
    return lotteries(
        *({r: side * c / mass for r, c in enumerate(coefficients) if side * c > 0} for side in (1, -1))
    )


def discounted_distribution(mdp, policy, discount, terminal, step=0, state=None):
    """By following every path, in the units of `step`."""
    paths = [(at, chance, 0) for at, chance in (mdp.start if state is None else [(state, 1)])]
    for now in range(step, mdp.horizon):
        paths = [
            (to, chance * p, total + discount ** (now - step) * reward)
            for at, chance, total in paths
            for p, to, reward in mdp.outcomes(now, at, policy[now][at])
        ]
    chances = Counter()
    for at, chance, total in paths:
        chances[total + discount ** (mdp.horizon - step) * terminal[at]] += chance
    return chances


def entropic(chances, beta):
    if not beta:
        return number(sum(total * chance for total, chance in chances.items()))
    return mp.log(sum(number(p) * mp.exp(number(beta * total)) for total, p in chances.items())) / number(
        beta
    )
