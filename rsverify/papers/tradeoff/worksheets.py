"""For each refuted claim of the slides: its two sides as formulas, and what the repair changes."""

from collections.abc import Mapping

from rsverify.arithmetic import Ball, rational
from rsverify.claims import Change, Worksheet
from rsverify.mdp import MDP, build_mdp
from rsverify.mdp.instances import two_armed_bandit
from rsverify.papers.failure_worksheets import DELTA, REGRET, UNCLIPPED, trapped_bound, trapped_optimism

_STEPS = "T = K*H  # steps in all"
_RSQ = f"""
{DELTA}
{_STEPS}
iota = log(S*A*T/delta)  # the logarithm in RSQ's bonus
B_2 = c*abs(exp(beta*H) - 1)*sqrt(H*iota)/abs(beta)  # the first bonus of step 2 (line 8), over |beta|
B_3 = B_2  # that of step 3
"""
_LAMBDA = "lambda = (exp(3*abs(beta)*H^2) - 1)/(abs(beta)*H^2)  # the slides' lambda(|beta| H^2)"
_THEOREM_11 = trapped_bound(
    _RSQ, f"{_LAMBDA}\n{REGRET}\nright = lambda*sqrt(H^4*S*A*T*iota)  # Theorem 11's bound", UNCLIPPED
)
_LOWER_BOUND = "(exp(abs(beta)*H/2) - 1)/abs(beta)*sqrt(T*log(T))  # Theorem 13's bound"
_EPISODES = "log_episodes  # the logarithm of K\nK = exp(log_episodes)  # episodes"
_SEPARATION = """
r = log(K)/K  # an abbreviation
Delta = (r*(1 - 2*p_2) + sqrt(r^2 + 4*r*p_2*(1 - p_2)))/(2 + 2*r)  # it solves Delta^2 = r p_1 (1 - p_1)
p_1 = p_2 + Delta  # the better arm's chance of paying
"""
_OWN_ARMS = "p_2 = exp(-beta*H)  # the worse arm's chance of paying H; otherwise an arm pays 0" + _SEPARATION
_FIXED_ARMS = """
worse  # the worse arm's chance of paying
separation  # how much likelier the better arm is to pay
p_2 = worse  # the slides' name for it
p_1 = worse + separation  # the better arm's chance
D = p_2*log(p_2/p_1) + (1 - p_2)*log((1 - p_2)/(1 - p_1))  # the divergence of the worse arm from the better
"""
_HELLINGER = (
    "h = ((p_1 - p_2)^2/(sqrt(p_1) + sqrt(p_2))^2 + (p_1 - p_2)^2/(sqrt(1 - p_1) + sqrt(1 - p_2))^2)/2"
    "  # the squared Hellinger distance between the arms"
)
_MOMENTS = """
payoff  # what a lucky pull pays, which the slides call H
better  # the chance that arm 1 pays
worse  # the chance that arm 2 pays
M_1 = 1 + better*(exp(beta*payoff) - 1)  # E exp(beta X_1)
M_2 = 1 + worse*(exp(beta*payoff) - 1)  # E exp(beta X_2)
"""
_THREE_ROUNDS = f"""{_MOMENTS}
given  # what the expectations are conditioned on
q = 1 - (1 - worse)^2  # the chance that K_0 = 3
M = (M_2^2 - (1 - worse)^2)/q*M_2  # E exp(beta (Y^1 + Y^2 + Y^3)), given K_0 = 3
"""
_LEARNER = (
    "There are K = 3 rounds. The policy pulls arm 2 twice, and a third time unless both pulls paid nothing. "
    "In the MDP, action 0 is arm 1 and action 1 is arm 2.",
    "Condition on K_0 = 3. That is the event that one of the first two pulls paid, so these two are no "
    "longer independent, and each is likelier to have paid.",
)
_COIN = f"""
H = 2  # steps
S = 2  # states
A = 1  # actions
{DELTA}
{_STEPS}
N = K - 1  # visits to the first pair before the last episode
V_0 = 1  # V at state 0: the bottom of the printed class
V_1 = exp(beta*(H - 1))  # V at state 1: its top
left = abs(exp(beta*V_1) - exp(beta*V_0))/2  # how far one sample is from the mean, on heads or tails
right = abs(exp(beta*H) - 1)*sqrt(S*log(2*S*A*T/delta)/N)  # the lemma's radius at c = 1
"""

_NO_LOGARITHM = Change(
    "The factor sqrt(log T) goes, and episodes are counted instead of steps. One step of the MDP is spent on "
    "the pull, and the constant is explicit for K >= exp(|beta| (H - 1)) >= 4.",
    r"\frac{e^{|\beta| H/2} - 1}{|\beta|} \sqrt{T \log T}",
    r"\frac{e^{|\beta| (H-1)/2} - 1}{45 |\beta|} \sqrt{K}",
)
_CLOSER_ARMS = Change(
    "Set the arms closer together, by a factor of order sqrt(log K), so that no policy can tell them apart.",
    r"\Delta = C \sqrt{p_1 (1 - p_1) \log K / K}",
    r"\Delta = \frac{1}{2} \sqrt{p_2 / K}",
)
_BY_PULLS = (
    "Regret is a sum over episodes, and each wrong pull adds the same amount. So the proof can start from "
    "the last line of this display, which is an equality."
)
_COUNTED = (
    r"\mathrm{Regret}(K) = \frac{K_0}{\beta} (\log \mathbb{E} e^{\beta X_1} - \log \mathbb{E} e^{\beta X_2})"
)
_CONSISTENT = Change(
    "Add the hypothesis of Lai and Robbins, and keep the bandit fixed as K grows.",
    r"\text{any policy}",
    r"\text{any policy with } \mathbb{E} K_0 \le K^{o(1)} \text{ on every bandit}",
)
_VALUE_CLASS = Change(
    "Let V range over values, not over their exponentials.",
    r"\min\{1, e^{\beta(H-h)}\} \le V \le \max\{1, e^{\beta(H-h)}\}",
    r"0 \le V \le H - h",
)


def _bandit(values: Mapping[str, Ball]) -> list[MDP]:
    """Where the payoff plays no part, it is 1."""
    worse = values["worse"]
    better = values["better"] if "better" in values else worse + values["separation"]
    return [two_armed_bandit(int(values.get("payoff", 1)) + 1, (rational(better), rational(worse)))]


def _fair_coin(_: Mapping[str, Ball]) -> list[MDP]:
    return [build_mdp([(state, 0, to, "1/2", 0) for state in (0, 1) for to in (0, 1)], horizon=2)]


WORKSHEETS = {
    "theorem-2.weights": Worksheet(
        steps=(
            "In the first episode every estimate is at its cap, so RSVI plays action 0, and V^k is the same "
            "at both states and cancels from the noise.",
            "At step 2 the policy is worth 0 at state 0 and 1 at state 1. Take the trajectory that stays at "
            "state 0. Its first noise term is negative, and the larger weight makes the sum smaller.",
        ),
        lines="""
        H = 2  # steps
        zeta_2 = 0 - (0 + 1)/2  # the policy's value at the state reached, less its mean
        zeta_3 = 0  # every value is 0 after the last step
        left = exp(abs(beta)*H)*zeta_2 + exp(2*abs(beta)*H)*zeta_3  # the noise with its own weights
        right = exp(abs(beta)*H^2)*(zeta_2 + zeta_3)  # the noise with the largest weight
        """,
        changes=(
            Change(
                "Leave the weights inside the sum, which is still a martingale, and apply Azuma's inequality "
                "to that. With probability 1 - delta/2 it gives the bound that the proof goes on with.",
                r"\le e^{|\beta| H^2} \sum_{k,h} \zeta_{h+1}^k",
                r"\le e^{|\beta| H^2} \sqrt{2 T H^2 \log(2/\delta)}",
            ),
        ),
    ),
    "lemma-8.counts": Worksheet(
        steps=("The sum runs over the visits of episodes 1 to k - 1, but Lambda stops at episode k - 2.",),
        lines="""
        earlier  # the pair's visits in episodes 1 to k - 2
        latest  # its visits in episode k - 1
        value  # f at the pair
        left = (earlier + latest)*value/max(earlier, 1)  # the sum over Lambda
        right = value  # the mean
        """,
        changes=(
            Change(
                "Let Lambda hold the count at the end of episode k - 1, which the slides call N^k.",
                r"\Lambda_h^k(s, a) = \max\{N_h^{k-1}(s, a), 1\}",
                r"\Lambda_h^k(s, a) = \max\{N_h^k(s, a), 1\}",
            ),
        ),
    ),
    "theorem-11": _THEOREM_11,
    "theorem-11.averse": _THEOREM_11,
    "corollary-12": trapped_bound(
        _RSQ, f"{REGRET}\nright = sqrt(H^4*S*A*T*iota)  # Corollary 12's bound", UNCLIPPED
    ),
    "rsq-optimism": trapped_optimism(_RSQ, UNCLIPPED),
    "rsq-optimism.averse": trapped_optimism(_RSQ, UNCLIPPED),
    "theorem-13": Worksheet(
        lines=f"""
        {_EPISODES}
        {_STEPS}
        N = A^(S*H)  # deterministic policies
        D = (exp(abs(beta)*H) - 1)/abs(beta)  # the regret for each unit of a policy's shortfall, at most
        left = {_LOWER_BOUND}
        right = S*D*(39*sqrt(N*K) + N)  # the most that MOSS loses in the mean, on every MDP of these sizes
        """,
        changes=(_NO_LOGARITHM,),
    ),
    "theorem-13.own-bandit": Worksheet(
        lines=f"""
        {_EPISODES}
        {_STEPS}
        {_OWN_ARMS}
        {_HELLINGER}
        cost = log(1 + Delta*(exp(beta*H) - 1)/(2 - p_2))/beta  # the regret of one wrong pull
        left = {_LOWER_BOUND}
        right = cost/h  # the most that the policy loses in the mean
        """,
        changes=(_CLOSER_ARMS, _NO_LOGARITHM),
    ),
    "theorem-13.side-conditions": Worksheet(
        steps=("At a fixed K the separation stays above log(K)/(2K), while exp(-beta H) tends to 0.",),
        lines=f"""
        {_OWN_ARMS}
        left = Delta  # the separation
        right = exp(-beta*H)  # what it should not exceed
        """,
        changes=(
            Change(
                "Choose K after H, and exponentially large in beta H.",
                r"K \text{ and } H \text{ large enough}",
                r"K / \log K \ge 2 e^{\beta H} \ge 8",
            ),
        ),
    ),
    "theorem-13.total-regret": Worksheet(
        steps=_LEARNER,
        lines=f"""{_THREE_ROUNDS}
        regret = 3*(log(M_1) - log(M_2))/beta  # of three wrong pulls
        left = regret + log(M)/beta  # the regret, plus the entropic value of the total played
        right = 3*log(M_1)/beta  # the entropic value of three pulls of arm 1
        """,
        changes=(
            Change(
                _BY_PULLS,
                r"\mathrm{Regret}(K) = \frac{1}{\beta} \log \mathbb{E} e^{\beta \sum_k X_1^k}"
                r" - \frac{1}{\beta} \log \mathbb{E} e^{\beta \sum_k Y^k}",
                _COUNTED,
            ),
        ),
        mdps=_bandit,
    ),
    "theorem-13.factorisation": Worksheet(
        steps=_LEARNER,
        lines=f"""{_THREE_ROUNDS}
        M_early = 1 + worse/q*(exp(beta*payoff) - 1)  # E exp(beta Y^k) for k = 1 and 2, given K_0 = 3
        left = M  # the moment of the total
        right = M_early^2*M_2  # the product of the rounds' moments
        """,
        changes=(
            Change(
                _BY_PULLS, r"\mathbb{E} e^{\beta \sum_k Y^k} = \prod_k \mathbb{E} e^{\beta Y^k}", _COUNTED
            ),
        ),
        mdps=_bandit,
    ),
    "theorem-13.worse-arm": Worksheet(
        steps=("One round is played, on the better arm (action 0 of the MDP). Its regret is 0.",),
        lines=f"""{_MOMENTS}
        left = -log(M_2)/beta  # the term with the worse arm put in
        right = -log(M_1)/beta  # the term for the arm that was pulled
        """,
        changes=(
            Change(
                "Put the worse arm in only for the K_0 rounds that pulled it, which gives an equality.",
                r"\prod_{k=1}^K \mathbb{E} e^{\beta X_2^k}",
                r"(\mathbb{E} e^{\beta X_1})^{K - K_0} (\mathbb{E} e^{\beta X_2})^{K_0}",
            ),
        ),
        mdps=_bandit,
    ),
    "theorem-13.pull-count": Worksheet(
        lines=f"""
        base  # the worse arm's chance of paying
        {_EPISODES}
        p_2 = base  # the slides' name for the worse chance
        {_SEPARATION}
        {_HELLINGER}
        left = p_1*(1 - p_1)*log(K)/Delta^2  # the wrong pulls that the step claims
        right = 1/h  # the most that the policy makes in the mean
        """,
        changes=(
            Change(
                "Use a bound that holds at each K, for the mean over the two orders of the arms. D is the "
                "larger divergence between them.",
                r"\mathbb{E} K_0 \gtrsim \frac{\log K}{D}",
                r"\frac{\mathbb{E} K_0 + \mathbb{E}' K_0}{2} \ge \frac{K}{4} e^{-K D}",
            ),
            _CLOSER_ARMS,
        ),
    ),
    "theorem-13.episodes-to-steps": Worksheet(
        steps=("The ratio of the sides is at least sqrt(H), and H = t.",),
        lines=f"""
        {_STEPS}
        left = sqrt(T*log(T))  # what the last line claims
        right = sqrt(K*log(K))  # what the line before it has
        """,
        changes=(Change("Leave out the last line, and state the bound in episodes.", "T = KH", "K"),),
    ),
    "lemma-15": Worksheet(
        steps=("The policy always pulls arm 1 (action 0 of the MDP), which here is the better one.",),
        lines=f"""
        trials  # how often the policy tries arm 2
        {_FIXED_ARMS}
        left = log(K)/D  # the lemma's bound
        right = trials  # the wrong pulls; no constant times 0 reaches the bound
        """,
        changes=(_CONSISTENT,),
        mdps=_bandit,
    ),
    "lemma-15.either-order": Worksheet(
        lines=f"""
        {_EPISODES}
        {_FIXED_ARMS}
        {_HELLINGER}
        left = log(K)/D  # the lemma's bound
        right = 1/h  # the most wrong pulls that the policy makes in the mean
        """,
        changes=(_CONSISTENT,),
        mdps=_bandit,
    ),
    "lemma-16": Worksheet(
        steps=(
            "The first step tosses a fair coin between two states, and the last episode is the K-th.",
            "The left side does not depend on K, while the right falls like sqrt(log(K)/K).",
        ),
        lines=_COIN,
        changes=(
            Change(
                "Average over the pair's N visits.",
                r"e^{\beta [r_h + V(s_{h+1}^k)]}",
                r"\frac{1}{N} \sum_{i=1}^{N} e^{\beta [r_h + V(s_{h+1}^{k_i})]}",
            ),
            _VALUE_CLASS,
        ),
        mdps=_fair_coin,
        member=10_000,
    ),
    "lemma-16.averaged": Worksheet(
        lines=f"K = 2  # episodes\n{_COIN}", changes=(_VALUE_CLASS,), mdps=_fair_coin
    ),
    "rsq-summary-rate": Worksheet(
        steps=("The ratio of the sides is sqrt(H/S) over a power of log(H), and H = t.",),
        lines=f"""
        {_STEPS}
        {_LAMBDA}
        left = lambda*sqrt(H^4*S*A*T*log(S*A*T/delta))  # Theorem 11's bound
        right = lambda*sqrt(H^3*S^2*A*T)*log(2*S*A*T/delta)  # the summary's, with Theorem 2's logarithm
        """,
        changes=(
            Change("Quote the rate of Theorem 11 for RSQ.", r"\sqrt{H^3 S^2 A T}", r"\sqrt{H^4 S A T}"),
        ),
        member=10_000,
    ),
    "near-optimality": Worksheet(
        steps=("At H = 10 the upper bound grows like exp(300 beta), and the lower like exp(5 beta).",),
        lines=f"""
        H = 10  # steps
        S = 2  # states
        A = 2  # actions
        K = 10^300  # episodes
        {DELTA}
        {_STEPS}
        {_LAMBDA}
        left = lambda*sqrt(H^3*S^2*A*T)*log(2*S*A*T/delta)  # Theorem 2's bound
        right = {_LOWER_BOUND}
        """,
        changes=(
            Change(
                "Claim near-optimality only in the number of episodes.",
                r"\text{nearly optimal in } \beta, H \text{ and } T",
                r"\text{optimal in } K \text{ up to the factor } \log(2SAT/\delta)",
            ),
        ),
        member=1,
    ),
}
