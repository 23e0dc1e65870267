"""Sections 4.1 and 4.2: the Bellman difference condition, and the gaps that meet it."""

from collections.abc import Callable

from rsverify.arithmetic import Number, exp
from rsverify.claims import (
    About,
    Fault,
    Relation,
    Stage,
    all_of,
    at_least,
    at_most,
    between,
    claim,
    equal,
    reals,
    stages,
)
from rsverify.claims.theorems import stated
from rsverify.mdp import MDP, build_mdp
from rsverify.mdp.strategies import betas, mdps
from rsverify.papers.cascaded import gap_proofs
from rsverify.papers.cascaded.consistency import SURE_OR_COIN
from rsverify.papers.stage_gaps import exponential_shortfall, gap, semi_gap
from rsverify.planning import normaliser, sign_normalised_gap, solve

_ONE_CHOICE = build_mdp([(0, 0, 0, 1, 0), (0, 1, 0, 1, 1)], horizon=1)
_CONDITION = r"D_h^\pi(s) = \mathrm{gap}_h(s,\pi_h(s)) + \mathbb{E}_{s'}[D_{h+1}^\pi(s')]"
_STATE = "Z depends on the rewards so far, so the condition's state is the pair (s, R)."


def meets_condition(
    at: Stage, gaps: Callable[[Stage], Number], difference: Callable[[Stage], Number]
) -> Relation:
    return equal(difference(at), gaps(at.played) + at.played.expect(difference))


condition = stated(
    "cascaded.condition-4.1",
    About(
        title="Condition 4.1",
        place="Section 4.1",
        latex=_CONDITION + r", \qquad D_h^{\pi^*} = 0 = \mathrm{gap}_h(s,\pi_h^*(s))",
        reading="The condition is a definition. We prove what the text concludes from it, for the "
        "risk-neutral gaps (beta = 0) and the cascaded ones.",
    ),
    gap_proofs.condition,
    "On an optimal policy the difference D = Z* - Z^pi vanishes, and so do the risk-neutral and the "
    "cascaded gaps, which act as its rewards.",
)


@claim(
    "cascaded.fact-4.2",
    About(
        title="Fact 4.2",
        place="Section 4.1",
        latex=_CONDITION + r", \qquad D_h^\pi = \widetilde V_h^* - \widetilde V_h^\pi",
        reading="The last line of the proof has D* where D^pi is meant.",
    ),
    at=stages(),
)
def neutral_gaps_meet_condition(at: Stage) -> Relation:
    """The risk-neutral gaps meet the Bellman difference condition, with the risk-neutral value for Z."""
    return meets_condition(
        at, lambda now: gap(now, 0), lambda now: now.optimal_value(0) - now.policy_value(0)
    )


@claim(
    "cascaded.fact-4.2.regret",
    About(
        title="Risk-neutral regret is a sum of gaps",
        place="Section 4.1, after Fact 4.2",
        latex=r"(\widetilde V_1^* - \widetilde V_1^\pi)(s_1) = \mathbb{E}\sum_h \widetilde\Delta_h(s_h, a_h)",
        uses=("cascaded.fact-4.2",),
    ),
    at=stages(),
)
def neutral_regret(at: Stage) -> Relation:
    """An episode's risk-neutral regret is the value of the policy when the gaps are its rewards."""
    return equal(at.optimal_value(0) - at.policy_value(0), at.expected_total(lambda now: gap(now, 0)))


@claim(
    "cascaded.fact-4.3",
    About(
        title="Fact 4.3",
        place="Section 4.2",
        latex=_CONDITION + r", \qquad Z_h^\pi = e^{\beta(R(\tau_{h-1}) + V_h^\pi(s))}",
        reading=_STATE + " Step (i) of the proof has V* twice, where one should be V^pi.",
        counterexample={"at": Stage(mdp=_ONE_CHOICE, policy=((0,),)), "beta": 2},
        scope="Only the stated Z. The proof's first line drops the factor psi of (4.3), so that Z fits only "
        "where psi = 1 or the gap is 0. The condition asks only that some Z exist, and psi Z is one: the "
        "gaps do meet it, and no later result is harmed.",
        fault=Fault.SLIP,
        repair="cascaded.fact-4.3.repaired",
    ),
    at=stages(),
    beta=reals(nonzero=True),
)
def cascaded_gaps_meet_condition(at: Stage, beta: Number) -> Relation:
    """The cascaded gaps meet the Bellman difference condition with Z = exp(beta (R + V))."""
    return meets_condition(at, lambda now: gap(now, beta), lambda now: exponential_shortfall(now, beta))


@claim(
    "cascaded.fact-4.3.repaired",
    About(
        title="Fact 4.3, with psi",
        place="Section 4.2",
        latex=_CONDITION + r", \qquad Z_h^\pi = \psi_\beta\, e^{\beta(R(\tau_{h-1}) + V_h^\pi(s))}",
        reading=_STATE,
    ),
    at=stages(),
    beta=reals(nonzero=True),
)
def cascaded_gaps_meet_condition_with_psi(at: Stage, beta: Number) -> Relation:
    """The cascaded gaps meet the Bellman difference condition with Z = psi exp(beta (R + V))."""
    psi = normaliser(beta, at.horizon)
    return meets_condition(at, lambda now: gap(now, beta), lambda now: psi * exponential_shortfall(now, beta))


@claim(
    "cascaded.fact-4.3.sign-normalised",
    About(
        title="The sign-normalised gap meets the condition",
        place="Section 4.3",
        latex=_CONDITION + r", \qquad Z_h^\pi = \operatorname{sign}(\beta)\, e^{\beta(R + V_h^\pi(s))}",
        reading=_STATE,
    ),
    at=stages(),
    beta=reals(nonzero=True),
)
def sign_normalised_gaps_meet_condition(at: Stage, beta: Number) -> Relation:
    """The gap with the sign of beta in place of psi meets the Bellman difference condition too."""

    def gaps(now: Stage) -> Number:
        return sign_normalised_gap(
            now.optimal_value(beta), now.optimal_q(beta), reward_so_far=now.earned, beta=beta
        )

    return meets_condition(at, gaps, lambda now: beta / abs(beta) * exponential_shortfall(now, beta))


@claim(
    "cascaded.gap-nonnegative",
    About(
        title="Cascaded gaps are not negative",
        place="Section 4.2, after (4.3)",
        latex=r"\Delta_{h,\beta}(s,a;\tau_{h-1}) \ge 0",
    ),
    at=stages(),
    beta=reals(nonzero=True),
)
def gap_nonnegative(at: Stage, beta: Number) -> Relation:
    """The cascaded gap, and the semi-normalised one with it, is never negative."""
    return all_of(at_least(gap(at, beta), 0), at_least(semi_gap(at, beta), 0))


@claim(
    "cascaded.cascade",
    About(
        title="The two factors of a gap",
        place="Section 4.2, second remark",
        latex=r"e^{\beta R(\tau_{h-1})} \in [1, e^{\beta(h-1)}], \qquad "
        r"e^{\beta V_h^*}, e^{\beta Q_h^*} \in [1, e^{\beta(H-h+1)}]",
        reading="For beta < 0 the ends of each interval, and the direction of growth, are exchanged.",
    ),
    at=stages(),
    beta=reals(nonzero=True),
)
def cascade(at: Stage, beta: Number) -> Relation:
    """The factor exp(beta R) grows along a trajectory within its range, and the exponential values keep to
    theirs."""
    sign, q_value = beta / abs(beta), at.optimal_q(beta)

    def in_range(x: Number, steps: Number) -> Relation:
        return between(sign, sign * exp(beta * x), sign * exp(beta * steps))

    return all_of(
        between(0, at.optimal_value(beta), at.steps_left),
        between(0, q_value, at.steps_left),
        in_range(at.earned, at.horizon - at.steps_left),
        in_range(at.optimal_value(beta), at.steps_left),
        in_range(q_value, at.steps_left),
        at_most(sign * exp(beta * at.earned), sign * exp(beta * (at.earned + at.reward))),
    )


@claim(
    "cascaded.cascade.values-fall",
    About(
        title="Exponential values fall with h",
        place="Section 4.2, second remark",
        latex=r"e^{\beta V_{h+1}^*(s_{h+1})} \le e^{\beta V_h^*(s_h)} \quad (\beta > 0)",
        reading="Taken literally, along a trajectory. It holds of the ranges, and in the mean: see the "
        "repair.",
        counterexample={"mdp": SURE_OR_COIN, "beta": 1},
        scope="Only the literal wording: a lucky transition raises the value. No proof uses the remark.",
        fault=Fault.SLIP,
        repair="cascaded.cascade.values-fall.repaired",
    ),
    mdp=mdps(min_horizon=2),
    beta=betas(sign=1),
)
def values_fall(mdp: MDP, beta: Number) -> Relation:
    """For beta > 0, exp(beta V*) does not rise from one step of a trajectory to the next."""
    values = solve(mdp, beta).values
    return all_of(
        at_most(exp(beta * values[step + 1][outcome.next_state]), exp(beta * values[step][state]))
        for step in range(mdp.horizon)
        for state in range(len(mdp.states))
        for action in mdp.available(step, state)
        for outcome in mdp.outcomes(step, state, action)
    )


@claim(
    "cascaded.cascade.values-fall.repaired",
    About(
        title="They fall in range and in the mean",
        place="Section 4.2, second remark",
        latex=r"e^{\beta(H-h)} \le e^{\beta(H-h+1)}, \qquad "
        r"\mathbb{E}_{s'}\, e^{\beta V_{h+1}^*(s')} \le e^{\beta Q_h^*(s,a)} \le e^{\beta V_h^*(s)}",
        reading="For beta < 0 the inequalities are reversed.",
    ),
    at=stages(),
    beta=reals(nonzero=True),
)
def values_fall_in_the_mean(at: Stage, beta: Number) -> Relation:
    """For beta > 0, both the upper end of the range of exp(beta V*) and its mean fall from each step to the
    next."""

    def signed(value: Number) -> Number:
        return beta / abs(beta) * exp(beta * value)

    later = at.expect(lambda then: signed(then.optimal_value(beta)))
    return all_of(
        at_most(signed(at.steps_left - 1), signed(at.steps_left)),
        between(later, signed(at.optimal_q(beta)), signed(at.optimal_value(beta))),
    )
