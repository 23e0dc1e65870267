"""The numbers of the arguments in `traps` and `stalls`, written out for a reader."""

from collections.abc import Mapping
from functools import partial

from rsverify.arithmetic import Ball, rational
from rsverify.claims import Change, Worksheet
from rsverify.mdp import MDP
from rsverify.papers.stalls import idle_mdp
from rsverify.papers.traps import trap_mdp

UNCLIPPED = Change(
    "Keep the running average apart from the estimate G = exp(beta Q), start it at the cap, and clip only "
    "the copy that is read. The bound and the bonus stay as printed. Here y = exp(beta [r + V(s')]) is the "
    "target; for beta < 0 the bonus is subtracted and min becomes max.",
    r"G \leftarrow \min\{e^{\beta(H-h+1)}, (1-\alpha_t) G + \alpha_t (y + b_t)\}",
    r"\bar{G} \leftarrow (1-\alpha_t) \bar{G} + \alpha_t (y + b_t),"
    r" \quad G \leftarrow \min\{e^{\beta(H-h+1)}, \bar{G}\}",
)
DELTA = "delta = 1/10  # the failure probability that the agent is given"
_TRAP = """
slip  # the chance that the risky action leads to the bad state
H = 3  # steps
S = 2  # states
A = 2  # actions
{settings}
u_1 = (exp(beta) - 1)/beta  # the height of the value 1, which is the last step's cap
u_2 = (exp(2*beta) - 1)/beta  # the height of the value 2, which is the second step's cap
d_risky = slip*(u_2 - u_1)  # how far the risky action's true height is under that cap
d_safe = u_2 - (exp(beta*(2 - 2*slip)) - 1)/beta  # how far the height of 2 - 2 slip is under it
first = ceil(1/(10*slip))  # the first pull of the window
m = floor(first/2)  # visits to the bad last state by then
u_bad = 2*B_3/sqrt(floor(m/2) - 1)  # the most that its height can be after m visits
loss = exp(beta)*(u_1 - u_bad)  # the least that a slip's target is under the cap
net = loss - B_2/sqrt(first)  # the same with its bonus
last = floor(4*net/d_safe) - 4  # the last pull of the window
drop = (H + 1)/(H + last)*net  # the least fall at a slip in the window; it must exceed d_safe
window = exp((first - 1)*log(1 - slip)) - exp(last*log(1 - slip))  # the chance that the first slip is in it
unlucky = exp(-(first - m - 1)^2/(2*(first + m - 1))) + exp(-K/8)  # Hoeffding: too few tails, or heads
"""
_CLOSED = """
room = d_safe - d_risky - 2*B_2/sqrt(K/8 - 1)  # positive, so the safe estimate sinks below the risky worth
p = window - unlucky - exp(-4*(K/4 - last - 1)^2/K)  # the least chance that the trap closes
"""
_COSTS = """
G_risky = (1 - slip)*exp(3*beta) + slip*exp(2*beta)  # E exp(beta return) after heads, with the risky action
G_safe = exp(beta*(3 - 2*slip))  # the same with the safe action
G_tails = exp(2*beta)  # the same after tails
cost = log((G_risky + G_tails)/(G_safe + G_tails))/beta  # the regret of an episode with the safe policy
Delta_min = exp(max(-beta, 0)*H)*(G_risky - G_safe)/beta  # the MDP's only cascaded gap
"""
_REPLAYED = """
lead = (first - 1)/(first + H)*(u_2 - u_1) - 2*B_2/sqrt(first)  # positive, so the fallen action stays ahead
n = 8*(last + 1)  # the episodes within which it is pulled again
p = window - unlucky - exp(-n/8)  # the least chance that an action is pulled while below its Q*
"""
_IDLE = """
H = {horizon}  # steps
S = 1  # states
A = 2  # actions
"""
REGRET = "left = K/2*cost  # the regret is at least this, with probability p or more"
MEAN_REGRET = "left = p*K/2*cost  # the expected regret is at least this"
GAP_SUM = "left = K/8*Delta_min  # the gaps met add up to at least this, with probability p or more"


def trapped_bound(settings: str, sides: str, *changes: Change) -> Worksheet:
    """`settings` defines delta, and B_2 and B_3, the first bonuses of those steps over |beta|."""
    return _trap(settings, _CLOSED + _COSTS + sides, changes, safe_pays=True)


def trapped_optimism(settings: str, *changes: Change) -> Worksheet:
    sides = "left = p  # optimism fails with at least this chance\nright = delta  # the chance allowed"
    return _trap(settings, _CLOSED + sides, changes, safe_pays=True)


def replayed(settings: str, sides: str, *changes: Change) -> Worksheet:
    return _trap(settings, _REPLAYED + sides, changes, safe_pays=False)


def idle(horizon: int, lines: str, *changes: Change, steps: tuple[str, ...] = ()) -> Worksheet:
    return Worksheet(lines=_IDLE.format(horizon=horizon) + lines, changes=changes, steps=steps, mdps=_idle)


def _trap(settings: str, rest: str, changes: tuple[Change, ...], *, safe_pays: bool) -> Worksheet:
    mdps = partial(_trap_mdps, safe_pays=safe_pays)
    return Worksheet(lines=_TRAP.format(settings=settings) + rest, changes=changes, mdps=mdps)


def _trap_mdps(values: Mapping[str, Ball], *, safe_pays: bool) -> list[MDP]:
    return [trap_mdp(rational(values["slip"]), safe_pays=safe_pays)]


def _idle(values: Mapping[str, Ball]) -> list[MDP]:
    return [idle_mdp(int(values["H"]))]
