"""For each refuted claim of the paper: its two sides as formulas, and what the repair changes."""

from collections.abc import Mapping

from rsverify.arithmetic import Ball, rational
from rsverify.claims import Change, Worksheet
from rsverify.mdp import MDP
from rsverify.mdp.instances import normalisation_example, two_armed_bandit
from rsverify.papers.failure_worksheets import (
    DELTA,
    GAP_SUM,
    MEAN_REGRET,
    REGRET,
    UNCLIPPED,
    idle,
    replayed,
    trapped_bound,
    trapped_optimism,
)
from rsverify.papers.stalls import crowded_mdp, idle_mdp

_START = Change(
    "For beta < 0, start where line 1 starts for beta > 0: at the largest value that is possible.",
    r"Q_h(s, a), V_h(s) \leftarrow 0",
    r"Q_h(s, a), V_h(s) \leftarrow H - h + 1",
)
_FIRST_REWARD = Change(
    "For beta < 0, let the first step pay 1. No regret changes, and the gap loses its factor exp|beta|.",
    r"r_1(s_0, a) = 0",
    r"r_1(s_0, a) = 1",
)
_RANGE = "D = (exp(abs(beta)*H) - 1)/abs(beta)  # the largest gap that is possible"
_LOGARITHM = "iota = log(2*S*A*H*K/delta)  # the logarithm in the bonus"
_PROOF_DELTA = "delta = 1/(H*K)  # the failure probability that the proof gives the agent"
_THEOREM_6_2 = "right = D^2*H^4*S*A*log(H*S*A*K/delta)/Delta_min  # Theorem 6.2's bound"
_LEMMA_6_7 = "right = D^2*H^4*S*A*log(2*H*S*A*K/delta)/Delta_min  # Lemma 6.7's bound"
_ONLY_GAP = f"{_RANGE}\nDelta_min = exp(max(-beta, 0))*(exp(beta) - 1)/beta  # the MDP's only cascaded gap"
_EXAMPLE = "R = H - 1  # the reward before the last step, where V* = 1 and action 1 has Q* = 0"
_EARLIER = "steps_before  # h - 1\nearned  # R, the reward of those steps"
_WEIGHT = "W = exp(abs(beta)*(H - 1))  # exp|beta| to the power of what a lucky pull pays"
_BANDIT_GAP = "Delta_min = exp(max(-beta, 0)*H)*xi*(exp(beta*(H - 1)) - 1)/beta  # the bandits' cascaded gap"
_BETA_FROM_WEIGHT = """
sigma  # the sign of beta
weight  # exp(|beta| (H - 1))
share  # the size of xi, as a part of the largest that is considered
beta = sigma*log(weight)/(H - 1)  # the risk parameter
"""
_ARMS = """
q_I = {lowest}  # the chance that arm 2 (action 1) pays H - 1 in bandit I
q = q_I + xi  # the chance for arm 1 (action 0), in both bandits
q_II = q_I + 2*xi  # the chance for arm 2 in bandit II
v_I = log(1 + q_I*(exp(beta*(H - 1)) - 1))/beta  # the value of arm 2 in bandit I
v = log(1 + q*(exp(beta*(H - 1)) - 1))/beta  # the value of arm 1
v_II = log(1 + q_II*(exp(beta*(H - 1)) - 1))/beta  # the value of arm 2 in bandit II
"""


def _bonuses(*steps: int, delta: str = DELTA) -> str:
    rows = (
        f"B_{h} = c*abs(exp(beta*{'H' if h == 1 else f'(H - {h - 1})'}) - 1)*sqrt(H*iota)/abs(beta)"
        f"  # the first bonus (5.5) of step {h}, over |beta|"
        for h in steps
    )
    return "\n".join([delta, _LOGARITHM, *rows])


def _trapped(*sides: str, delta: str = DELTA) -> Worksheet:
    return trapped_bound(_bonuses(2, 3, delta=delta), "\n".join(sides), UNCLIPPED, _START)


def _example(values: Mapping[str, Ball]) -> list[MDP]:
    return [normalisation_example(int(values["H"]))]


def _crowd(values: Mapping[str, Ball]) -> list[MDP]:
    return [crowded_mdp(int(values["A"]))]


def _one_choice(_: Mapping[str, Ball]) -> list[MDP]:
    return [idle_mdp(1)]


def _bandits(values: Mapping[str, Ball]) -> list[MDP]:
    horizon, first = int(values["H"]), rational(values["q"])
    return [two_armed_bandit(horizon, (first, rational(values[second]))) for second in ("q_I", "q_II")]


_Q_LEARNING = {
    "theorem-6.2": _trapped(_RANGE, REGRET, _THEOREM_6_2),
    "theorem-6.2.optimistic-start": trapped_bound(
        _bonuses(2, 3), "\n".join([_RANGE, REGRET, _THEOREM_6_2]), UNCLIPPED
    ),
    "theorem-6.2.expected": _trapped(
        _RANGE,
        MEAN_REGRET,
        "right = D^2*H^4*S*A*log(H*S*A*K)/Delta_min  # Theorem 6.2's second bound",
        delta=_PROOF_DELTA,
    ),
    "corollary-6.3": _trapped(REGRET, "right = H^6*S*A*log(H*S*A*K/delta)/Delta_min  # the bound for RSQ2"),
    "corollary-6.3.expected": _trapped(
        MEAN_REGRET, "right = H^6*S*A*log(H*S*A*K)/Delta_min  # the bound for RSQ2", delta=_PROOF_DELTA
    ),
    "equation-6.1": _trapped(
        _RANGE,
        REGRET,
        "right = D*min(D/Delta_min, sqrt(K))  # the bound, without its polynomial and logarithmic factors",
    ),
    "lemma-6.7": _trapped(_RANGE, GAP_SUM, _LEMMA_6_7),
    "rsq2-optimism": trapped_optimism(_bonuses(2, 3), UNCLIPPED, _START),
    "rsq2-optimism.clip": trapped_optimism(_bonuses(2, 3), UNCLIPPED),
    "lemma-d.3": replayed(
        _bonuses(2, 3, delta=""),
        "left = p/n  # the least chance of that in the worst one of these episodes\n"
        "right = delta  # the chance allowed",
        UNCLIPPED,
        _START,
    ),
    "lemma-d.3.uniform": replayed(
        _bonuses(2, 3),
        "left = p  # the lower bound fails with at least this chance\nright = delta  # the chance allowed",
        UNCLIPPED,
        _START,
    ),
    "theorem-6.2.averse": idle(
        1, f"{DELTA}\n{_ONLY_GAP}\nleft = K  # the regret, surely\n{_THEOREM_6_2}", _START, UNCLIPPED
    ),
    "lemma-6.7.averse": idle(
        1,
        f"{DELTA}\n{_ONLY_GAP}\nleft = K*Delta_min  # the sum of the gaps met, surely\n{_LEMMA_6_7}",
        _START,
        UNCLIPPED,
    ),
    "lemma-d.3.averse": idle(
        2,
        f"""{_bonuses(1, 2)}
        left = (exp(beta) - 1)/beta  # the height of Q* = 1 at the first step
        right = 2*(3*B_2 + B_1)/sqrt(K - 1)  # the most that its estimate's height can be in episode K
        """,
        _START,
        UNCLIPPED,
    ),
    "rsq2-optimism.start": idle(
        1,
        "left = 1  # V*, which action 1 earns\nright = 0  # V in the first episode",
        _START,
        UNCLIPPED,
        steps=("No update is needed: the starting value is already below the optimum.",),
    ),
    "lemma-b.3.factor": Worksheet(
        lines=f"""
        H = 2  # steps
        S = 1  # states
        {_bonuses(1, 2)}
        u_1 = (exp(beta) - 1)/beta  # the height of the value 1
        u_2 = (exp(2*beta) - 1)/beta  # the height of the value 2
        room = B_2/sqrt(ceil(K/A)) - u_1  # not negative, so the second step's V stays at its cap
        left = K*(u_2 - u_1)  # the first step's errors, summed
        right = u_2 + 16*B_1*sqrt(K) + (K - 1)*u_1  # first visit, twice the gammas, next step's errors
        """,
        changes=(
            Change(
                "Keep Lemma D.3's factor exp(beta) on the next step's errors.",
                r"e^{\beta(h-1)} \sum_i \sum_{\ell} \alpha_{t_i}^{\ell} (\cdots)",
                r"e^{\beta h} \sum_i \sum_{\ell} \alpha_{t_i}^{\ell} (\cdots)",
            ),
        ),
        mdps=_crowd,
    ),
}

_GAPS = {
    "example-4.3": Worksheet(
        lines=f"""
        {_EXAMPLE}
        left = (exp(abs(beta)*H) - 1)/abs(beta)  # the stated order
        right = exp(-beta*H)/beta*exp(beta*R)*(exp(beta) - 1)  # the gap (4.3)
        """,
        changes=(
            Change(
                "Take an MDP in which a wrong first action forfeits every reward. Its gap equals the stated "
                "order for both signs.",
                r"V_H^* = 1, \quad Q_H^* = 0, \quad R = H - 1",
                r"V_1^* = H, \quad Q_1^* = 0, \quad R = 0",
            ),
        ),
        mdps=_example,
    ),
    "example-4.3.sign-normalised": Worksheet(
        lines=f"""
        {_EXAMPLE}
        left = 1 - exp(beta*H)  # the stated order
        right = exp(beta*R)*(1 - exp(beta))  # the sign-normalised gap
        """,
        changes=(
            Change(
                "State it as an upper bound.",
                r"\Delta' \asymp 1 - e^{\beta H}",
                r"\Delta' \le 1 - e^{\beta H}",
            ),
        ),
        mdps=_example,
    ),
    "fact-4.3": Worksheet(
        steps=("There is one step, so nothing was earned before it and D is 0 after it.",),
        lines="""
        at  # the first step, with the policy that plays action 0
        V_best = 1  # V*
        V_played = 0  # the policy's value, which is also the Q* of its action
        left = exp(beta*V_best) - exp(beta*V_played)  # D, from the stated Z
        right = (exp(beta*V_best) - exp(beta*V_played))/beta  # the gap (4.3), with psi = 1/beta
        """,
        changes=(
            Change(
                "Give Z the gap's normaliser.",
                r"Z_h^\pi = e^{\beta(R + V_h^\pi(s))}",
                r"Z_h^\pi = \psi_\beta \, e^{\beta(R + V_h^\pi(s))}",
            ),
        ),
    ),
    "minimal-gap-limit": Worksheet(
        steps=(
            "At step 1, action 0 earns 1/2 for sure and action 1 earns 0 or 1 on a fair coin. They tie at "
            "beta = 0, so the only risk-neutral gap is that of the last step, which is 1.",
            "At any other beta they do not tie. Their gap is about |beta|/8, so the minimal gap tends to 0.",
        ),
        lines="""
        beta = 10^(-30)  # one small risk parameter
        left = ((1 + exp(beta))/2 - exp(beta/2))/beta  # the minimal cascaded gap there
        right = 1  # the minimal risk-neutral gap
        """,
        changes=(
            Change(
                "Ask that the actions which are optimal at beta = 0 stay optimal near it. Unique optimal "
                "actions are enough.",
                r"\text{no hypothesis}",
                r"\widetilde\Delta_h(s, a) = 0 \Rightarrow \Delta_{h,\beta}(s, a) = 0"
                r" \text{ for small } |\beta|",
            ),
        ),
    ),
    "cascade.values-fall": Worksheet(
        steps=("From state 0, action 1 tosses a coin. If that leads to state 1, the value rises to 1.",),
        lines="""
        left = exp(beta)  # exp(beta V*) at state 1 of step 2
        right = max(exp(beta/2), (1 + exp(beta))/2)  # exp(beta V*) at state 0 of step 1
        """,
        changes=(
            Change(
                "Say it of the mean over the next state.",
                r"e^{\beta V_{h+1}^*(s_{h+1})} \le e^{\beta V_h^*(s_h)}",
                r"\mathbb{E}_{s'} e^{\beta V_{h+1}^*(s')} \le e^{\beta V_h^*(s_h)}",
            ),
        ),
    ),
    "optimism-gap": Worksheet(
        steps=("In the first episode both estimates are at the cap, 1, and the tie goes to action 0.",),
        lines="""
        earned  # R, the reward so far
        estimate  # Q^k of the action played
        best  # V*
        worth  # Q* of the action played
        left = exp(beta*earned)*(exp(beta*best) - exp(beta*worth))/beta  # its cascaded gap
        right = exp(beta*earned)*(exp(beta*estimate) - exp(beta*best))/beta  # its optimism gap
        """,
        changes=(
            Change(
                "Measure the optimism gap from the Q* of the action played, as the proof of Lemma B.3 does.",
                r"e^{\beta Q_h^k(s, a)} - e^{\beta V_h^*(s)}",
                r"e^{\beta Q_h^k(s, a)} - e^{\beta Q_h^*(s, a)}",
            ),
        ),
        mdps=_one_choice,
    ),
}

_UPPER_BOUNDS = {
    "theorem-6.1.any-delta": idle(
        1,
        f"""
        confidence  # log(1/delta)
        {_ONLY_GAP}
        room = c*sqrt(S*(log(2*S*A*H*K) + confidence)/K) - 1  # not negative, so the last bonus spans the cap
        left = K  # the regret, surely
        right = D^2*H^3*S^2*A*log(H*S*A*K)^2/Delta_min  # Theorem 6.1's second bound
        """,
        Change(
            "For the expected regret, give the agent the delta of the proof.",
            r"\delta \in (0, 1]",
            r"\delta = 1/(HK)",
        ),
    ),
    "lemma-6.5": Worksheet(
        steps=(
            "Ties go to action 0, which is optimal and stays at the cap. So no gap is met in either episode.",
            "The lemma's right side is then its deviation term, which is negative. No regret is.",
        ),
        lines=f"""
        agent  # the algorithm that is run
        H = 1  # steps
        {_RANGE}
        deviation = D*H*log(log(K)/delta)  # negative
        left = 1  # the chance that the lemma fails, for any constant
        right = delta/2  # the chance allowed
        """,
        changes=(Change("Leave out the first two values of K.", r"K \ge 1", r"K \ge 3"),),
    ),
    "lemma-6.5.size": Worksheet(
        steps=(
            "The policy always plays action 0. Its only mistake is at state 1 of step 2.",
            "Take the trajectory that stays at state 0. It meets no gap, so its Z is minus the mean.",
        ),
        lines="""
        policy  # the action at each step and state
        gaps = 0  # the sum of the gaps on this trajectory
        mean = ((1 + exp(beta))/2 - 1)/beta  # the exponential regret of the episode
        left = abs(gaps - mean)  # |Z|
        right = gaps  # the printed middle of the chain
        """,
        changes=(
            Change(
                "Bound Z by B directly: it is the difference of two numbers between 0 and B.",
                r"|Z_k| \le \sum_h |\overline\Delta_h| \le B_\beta",
                r"|Z_k| \le B_\beta",
            ),
        ),
    ),
    "lemma-6.5.peeling": Worksheet(
        steps=("The layers double, but their number is a natural logarithm.",),
        lines="""
        rho = ceil(log(K))  # layers
        left = K  # the range to cover, in units of the first layer
        right = 2^rho  # the top of the last layer
        """,
        changes=(
            Change("Take the logarithm to base 2.", r"\lceil \log K \rceil", r"\lceil \log_2 K \rceil"),
        ),
    ),
    "lemma-6.6.peeling": Worksheet(
        steps=(
            "The MDP's only gap is the largest that is possible, so N = log_2(1) = 0: there is no layer.",
        ),
        lines="""
        top  # (exp(|beta| H) - 1)/|beta|, in units of the minimal gap
        gap  # the gap of action 0, in the same units
        layers  # N
        left = gap  # what the layers should hold
        right = 2^layers  # their open upper end
        """,
        changes=(
            Change(
                "Round the logarithm down and add one layer.",
                r"N = \lceil \log_2 \frac{e^{|\beta| H} - 1}{|\beta| \Delta_{\min}} \rceil",
                r"N = \lfloor \log_2 \frac{e^{|\beta| H} - 1}{|\beta| \Delta_{\min}} \rfloor + 1",
            ),
        ),
        mdps=_one_choice,
    ),
    "lemma-b.2.weights": Worksheet(
        steps=(
            "For beta < 0 the weight falls as the reward rises, so it is largest when nothing was earned.",
        ),
        lines=f"""
        {_EARLIER}
        left = exp(beta*earned)  # the weight
        right = exp(beta*steps_before)  # its supposed largest value
        """,
        changes=(
            Change(
                "Bound the weight together with the normaliser and the bonus's range, for both signs.",
                r"e^{\beta R_{h-1}} \le e^{\beta (h - 1)}",
                r"\bar\psi_\beta e^{\beta R_{h-1}} |e^{\beta (H - h + 1)} - 1| \le e^{|\beta| H} - 1",
            ),
        ),
    ),
    "lemma-b.2.noise": Worksheet(
        steps=("The noise outweighs the bonus, and a larger weight makes a negative term smaller.",),
        lines=f"""
        {_EARLIER}
        bonus  # b
        noise  # zeta
        left = exp(beta*earned)*(2*bonus + noise)  # with the true weight
        right = exp(beta*steps_before)*(2*bonus + noise)  # with the largest
        """,
        changes=(
            Change(
                "Leave the weight inside the martingale. It is known before the step, so Azuma's inequality "
                "gives the same bound.",
                r"e^{\beta (h - 1)} \sum_i \bar\psi_\beta \zeta_{h+1}^{k_i}",
                r"\sum_i \bar\psi_\beta e^{\beta R_{h-1}^{k_i}} \zeta_{h+1}^{k_i}",
            ),
        ),
    ),
    "lemma-b.2.pigeonhole": Worksheet(
        steps=("The harmonic series has no bound, and passes 2 at its fourth term.",),
        lines="""
        visits  # to the one pair
        left = sum(1/j, j=1..visits)  # the reciprocal counts
        right = 2  # 2 S A
        """,
        changes=(
            Change(
                "Put in the logarithm that (B.1) already has.",
                r"\sqrt{2 H^2 S A M_{h,n}}",
                r"\sqrt{2 H^2 S A M_{h,n} \vartheta}",
            ),
        ),
    ),
}

_LOWER_BOUNDS = {
    "lemma-c.1.episodes": Worksheet(
        steps=(
            "In bandit I, arm 2 pays H - 1 with chance 1 - p_2, and arm 1 with chance 1 - p_2 + xi.",
            "For beta < 0 the normaliser counts H steps and the bandit pays over H - 1. So Delta_min has a "
            "factor exp|beta| more than the proof allows for, and the ratio of the sides is exp(2 t).",
        ),
        lines=f"""
        payoff  # what a lucky pull pays
        separation  # between the arms' chances
        H = payoff + 1  # steps
        xi = separation  # the paper's name for it
        {_WEIGHT}
        p_2 = 1/W  # the proof's choice
        {_BANDIT_GAP}
        left = p_2*(1 - p_2)/xi^2  # the K that the proof takes
        right = (W - 1)/(beta*Delta_min)^2  # the order that the lemma states
        """,
        changes=(_FIRST_REWARD,),
        member=2,
    ),
    "lemma-c.1.printed-bandits": Worksheet(
        steps=(
            "No policy loses more, on the two bandits together, than one that pulls the worse arm of each in "
            "every episode.",
            "Even that regret is short of the bound by a factor of order exp|beta|, which is t.",
        ),
        lines=f"""{_BETA_FROM_WEIGHT}
        p_2 = 1/weight  # the proof's choice
        xi = share/(8*(weight - 1))  # the separation of the arms
        {_ARMS.format(lowest="1 - p_2")}
        {_BANDIT_GAP}
        K = (weight - 1)/(beta*Delta_min)^2  # the lemma's episodes, before rounding up
        left = (weight - 1)/(beta^2*Delta_min)  # the lemma's bound
        right = (K + 1)*((v - v_I) + (v_II - v))  # the most that any policy loses
        """,
        changes=(_FIRST_REWARD,),
        mdps=_bandits,
    ),
    "lemma-c.2.equality": Worksheet(
        steps=(
            "In bandit I, arm 2 pays H - 1 with chance 1 - 1/H, and arm 1 with that chance plus xi.",
            "The normaliser exp(|beta| H) has one factor exp|beta| more than W, so the sides differ by it.",
        ),
        lines=f"""
        payoff  # what a lucky pull pays
        share  # Delta_min, as a part of the largest that the lemma allows
        H = payoff + 1  # steps
        {_WEIGHT}
        xi = share*exp(beta)/(4*H)  # the separation of the arms that gives this Delta_min
        {_BANDIT_GAP}
        Delta_semi = xi*(exp(beta*(H - 1)) - 1)/beta  # the semi-normalised gap
        left = abs(exp(beta*(H - 1)) - 1)/Delta_semi  # before the step
        right = (W - 1)/Delta_min  # after it
        """,
        changes=(
            Change(
                "Write an inequality, which runs the way that the proof needs.",
                r"\frac{|e^{\beta (H - 1)} - 1|}{\overline\Delta_{\min}} = \frac{W - 1}{\Delta_{\min}}",
                r"\frac{|e^{\beta (H - 1)} - 1|}{\overline\Delta_{\min}} \ge \frac{W - 1}{\Delta_{\min}}",
            ),
        ),
    ),
    "lemma-c.2.printed-episodes": Worksheet(
        steps=("The policy always pulls arm 1. It loses nothing on bandit I, and too little on bandit II.",),
        lines=f"""{_BETA_FROM_WEIGHT}
        p_2 = 1/H  # the proof's choice
        xi = share/(4*H)  # the separation of the arms
        {_ARMS.format(lowest="p_2")}
        {_BANDIT_GAP}
        K = floor(p_2*(1 - p_2)/xi^2)  # the episodes that the proof takes
        left = H/Delta_min  # the lemma's bound
        right = K*(v_II - v)  # the policy's regret on bandit II
        """,
        changes=(
            Change(
                "Allow a constant, as the proof and Theorem 6.4 do.",
                r"\ge \frac{H}{\Delta_{\min}}",
                r"\gtrsim \frac{H}{\Delta_{\min}}",
            ),
        ),
        mdps=_bandits,
    ),
    "lemma-c.3.mixture.unconditional": Worksheet(
        steps=("On bandit II, the past makes the policy pull arm 1, the worse one, half of the time.",),
        lines=f"""
        sigma  # the sign of beta
        excess  # exp(|beta| (H - 1)) - 1
        payoff  # what a lucky pull pays
        base  # the paper's p_2
        share  # xi, as a part of p_2/4
        wrong  # the chance of the wrong pull
        H = payoff + 1  # steps
        beta = sigma*log(1 + excess)/payoff  # the risk parameter
        xi = share*base/4  # the separation of the arms
        {_ARMS.format(lowest="1 - base")}
        left = wrong*(v_II - v)  # the episode's expected regret
        right = v_II - log(wrong*exp(beta*v) + (1 - wrong)*exp(beta*v_II))/beta  # that of the mixed action
        """,
        changes=(
            Change(
                "Condition on the past, which decides the arm. Bound the cost of one wrong pull, and take "
                "the expectation last.",
                r"\mathbb{P}[a^k = a]",
                r"\mathbb{P}[a^k = a \mid \mathcal{F}_k]",
            ),
        ),
        mdps=_bandits,
    ),
    "shortfall": Worksheet(
        steps=("Delta_min cancels from the ratio of the bounds. At H = 2 what is left is about exp(2 t).",),
        lines=f"""
        {_RANGE}
        {_WEIGHT}
        ratio = D^2/((W - 1)/beta^2)  # the upper bound over the lower, without polynomial factors
        left = ratio/(W - 1)  # what remains after the stated shortfall
        right = 1  # a constant
        """,
        changes=(
            Change(
                "Add the missing factor.",
                r"e^{|\beta| (H - 1)} - 1",
                r"e^{2 |\beta|} (e^{|\beta| (H - 1)} - 1)",
            ),
        ),
    ),
}

WORKSHEETS = _Q_LEARNING | _GAPS | _UPPER_BOUNDS | _LOWER_BOUNDS
