"""The exact distribution of a policy's return, and the risk in its lower tail."""

from collections import defaultdict
from fractions import Fraction

from flint import fmpq

from rsverify.arithmetic import Exact, rational
from rsverify.errors import InputError, LimitError
from rsverify.mdp import MDP, Policy
from rsverify.planning.certified.returns import Amount, amount, exact_cost, to_fmpq
from rsverify.planning.discounting import Episode
from rsverify.planning.policies import checked_policy
from rsverify.planning.terminal import Terminal

MAX_DISTRIBUTION_WORK = 3_000_000


def return_distribution(
    mdp: MDP, policy: Policy, *, discount: Exact = 1, terminal: Terminal | None = None
) -> dict[Fraction, Fraction]:
    """The probability of each return of `policy` from the start, in ascending order of return."""
    mdp = Episode.of(mdp, discount, terminal).undiscounted
    reached: dict[int, dict[Amount, fmpq]] = {state: {0: to_fmpq(chance)} for state, chance in mdp.start}
    work = 0
    for step, (table, actions) in enumerate(zip(mdp.tables, checked_policy(mdp, policy), strict=True)):
        following: dict[int, dict[Amount, fmpq]] = defaultdict(lambda: defaultdict(fmpq))
        for state, totals in reached.items():
            for probability, next_state, reward in table[state][actions[state]]:
                chance, gain = to_fmpq(probability), amount(reward)
                work += len(totals) * exact_cost(next(iter(totals.values())), gain)
                if work > MAX_DISTRIBUTION_WORK:
                    raise LimitError(
                        f"the exact return distribution passes the limit of {MAX_DISTRIBUTION_WORK:,} "
                        f"operations at step {step}; use a shorter horizon or coarser rewards"
                    )
                # After the last step only the return matters, so every state is merged into one.
                target = following[next_state if step + 1 < mdp.horizon else 0]
                for total, weight in totals.items():
                    target[total + gain] += weight * chance
        reached = following
    return {Fraction(total): Fraction(int(p.p), int(p.q)) for total, p in sorted(reached[0].items())}


def checked_level(level: Exact, name: str = "the level") -> Fraction:
    if not 0 < (share := rational(level, name)) <= 1:
        raise InputError(f"{name} is {level}; pass a level in (0, 1], such as 0.05 for the worst 5%")
    return share


def lower_tail(chances: dict[Fraction, Fraction], level: Exact) -> tuple[Fraction, Fraction]:
    """The greatest return in the worst `level` of an ascending distribution, and the mean of that share."""
    share = to_fmpq(checked_level(level))
    left, total = share, fmpq(0)
    for value, chance in chances.items():
        taken = min(left, to_fmpq(chance))
        left, total = left - taken, total + taken * to_fmpq(value)
        if not left:
            break
    mean = total / share
    return value, Fraction(int(mean.p), int(mean.q))
