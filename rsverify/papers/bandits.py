"""The two-armed bandits behind the lower bounds of both sources.

Risk is often given as a weight W = exp(|beta| payoff) and a sign, which keeps the probabilities rational.
"""

from dataclasses import dataclass
from functools import cached_property

from rsverify.arithmetic import Number, exp, log, sqrt
from rsverify.claims import reals
from rsverify.planning import cascaded_gap, entropic_value

ARMS = {"base": reals(above=0, at_most="1/4"), "share": reals(above=0, at_most=1)}
"""The domains of the paper's p_2, and of xi as a part of p_2/4."""


def beta_of(weight: Number, payoff: Number, sign: Number = 1) -> Number:
    return sign * log(weight) / payoff


def divergence(first: Number, second: Number) -> Number:
    """KL(Ber(first) || Ber(second))."""
    return first * log(first / second) + (1 - first) * log((1 - first) / (1 - second))


@dataclass(frozen=True)
class Bandit:
    """Each arm pays `payoff` with its chance, and otherwise nothing."""

    beta: Number
    payoff: Number
    chances: tuple[Number, Number]

    def value(self, chance: Number) -> Number:
        """The entropic value of a pull that pays with `chance`."""
        return entropic_value(lambda f: chance * f(self.payoff) + (1 - chance) * f(0), self.beta)

    def moment(self, chance: Number) -> Number:
        return 1 + chance * (exp(self.beta * self.payoff) - 1)

    @cached_property
    def advantage(self) -> Number:
        """The value of arm 1 minus that of arm 2."""
        return self.value(self.chances[0]) - self.value(self.chances[1])


@dataclass(frozen=True)
class Pair:
    """Arm 1 is the better one in `first`, and arm 2 in `second`."""

    first: Bandit
    second: Bandit

    def minimal_gap(self) -> Number:
        """The cascaded gap of the first bandit's MDP."""
        bandit = self.first
        better, worse = (bandit.value(chance) for chance in bandit.chances)
        return cascaded_gap(better, worse, reward_so_far=0, beta=bandit.beta, horizon=bandit.payoff + 1)


def swapped_pair(beta: Number, payoff: Number, base: Number, separation: Number) -> Pair:
    """The slides' bandit in both orders. For beta < 0, `base` is the better arm's chance of paying
    nothing."""
    worse = base if beta > 0 else 1 - base - separation
    better = worse + separation
    return Pair(Bandit(beta, payoff, (better, worse)), Bandit(beta, payoff, (worse, better)))


def cascaded_chances(base: Number, separation: Number, sign: Number) -> tuple[tuple[Number, Number], ...]:
    """The chances of a reward in bandits I and II of the paper's appendix C, where `base` is p_2."""
    lowest = base if sign > 0 else 1 - base
    return (lowest + separation, lowest), (lowest + separation, lowest + 2 * separation)


def cascaded_pair(beta: Number, horizon: Number, base: Number, separation: Number) -> Pair:
    return Pair(*(Bandit(beta, horizon - 1, chances) for chances in cascaded_chances(base, separation, beta)))


def separation_of_slides(base: Number, episodes: Number) -> Number:
    """The Delta with Delta^2 = p_1 (1 - p_1) log(K)/K, where p_1 = `base` + Delta."""
    rate = log(episodes) / episodes
    return (rate * (1 - 2 * base) + sqrt(rate**2 + 4 * rate * base * (1 - base))) / (2 + 2 * rate)
