"""Sections 1 and 3: the objective and its Bellman equation."""

from rsverify.arithmetic import Ball, Number, exp, log
from rsverify.claims import (
    About,
    Distribution,
    Relation,
    all_of,
    claim,
    distributions,
    equal,
    reals,
    tends_to,
)
from rsverify.mdp import MDP, Policy
from rsverify.mdp.strategies import betas, mdps, policies
from rsverify.planning import entropic_value, enumerated_optimum, enumerated_value, solve


@claim(
    "cascaded.variance-expansion",
    About(
        title="Taylor expansion of the objective",
        place="Section 1, after (1.1)",
        latex=r"V^\pi = \mathbb{E}[R] + \frac{\beta}{2}\operatorname{Var}(R) + O(\beta^2)",
        reading="The remainder is O(beta^2) because, divided by beta^2, it tends to a sixth of the third "
        "central moment.",
    ),
    law=distributions(reals(at_least=0)),
)
def variance_expansion(law: Distribution) -> Relation:
    """For small beta the entropic value is the mean plus beta/2 times the variance, up to order beta^2."""
    mean = law.expect(lambda x: x)
    variance, skew = law.expect(lambda x: (x - mean) ** 2), law.expect(lambda x: (x - mean) ** 3)
    return tends_to(
        lambda beta: (entropic_value(law.expect, beta) - mean - beta * variance / 2) / beta**2, skew / 6
    )


@claim(
    "cascaded.bellman",
    About(
        title="Bellman equation",
        place="Section 3.2, (3.1)",
        latex=r"Q_h^\pi(s,a) = r_h(s,a) + \frac{1}{\beta}\log \mathbb{E}_{s'}\, e^{\beta V_{h+1}^\pi(s')}",
        reading="The printed definition of Q lets the policy choose at step h too; we take the action a "
        "there.",
    ),
    mdp=mdps(),
    policy=policies,
    beta=betas(),
)
def bellman(mdp: MDP, policy: Policy, beta: Number) -> Relation:
    """The values Q and V of a policy, defined as sums over trajectories, obey the Bellman equation."""

    def backed_up(step: int, state: int, action: int) -> Number:
        outcomes = mdp.outcomes(step, state, action)
        later = [enumerated_value(mdp, policy, beta, step=step + 1, state=to) for _, to, _ in outcomes]
        mean = sum(
            Ball(each.probability) * exp(beta * value) for each, value in zip(outcomes, later, strict=True)
        )
        return outcomes[0].reward + log(mean) / beta

    return all_of(
        equal(
            enumerated_value(mdp, policy, beta, step=step, state=0, action=action), backed_up(step, 0, action)
        )
        for step in range(mdp.horizon)
        for action in mdp.available(step, 0)
    )


@claim(
    "cascaded.optimal-policy",
    About(
        title="An optimal policy exists",
        place="Section 3.2",
        latex=r"V_h^{\pi^*}(s) = \sup_\pi V_h^\pi(s) \quad \text{for all } h, s",
        uses=("cascaded.bellman",),
    ),
    mdp=mdps(max_states=2, max_actions=2, max_horizon=2, min_actions=2),
    beta=betas(),
)
def optimal_policy(mdp: MDP, beta: Number) -> Relation:
    """One policy, the greedy one, attains the best value of all policies from every step and state."""
    greedy = solve(mdp, beta).policy
    return all_of(
        equal(
            enumerated_value(mdp, greedy, beta, step=step, state=state),
            enumerated_optimum(mdp, beta, step=step, state=state),
        )
        for step in range(mdp.horizon)
        for state in range(len(mdp.states))
    )
