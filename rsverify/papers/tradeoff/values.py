"""The Bellman equations against the definitions of the values, and Lemma 1."""

from collections.abc import Iterator
from itertools import product
from typing import Any

from hypothesis import strategies as st

from rsverify.arithmetic import Number, maximum
from rsverify.claims import (
    About,
    Distribution,
    Relation,
    Stage,
    all_of,
    at_least,
    between,
    claim,
    distributions,
    equal,
    integers,
    reals,
    stages,
)
from rsverify.mdp import MDP, Policy
from rsverify.mdp.strategies import betas, mdps, policies
from rsverify.planning import (
    all_policies,
    entropic_value,
    enumerated_value,
    evaluate,
    optimal_values,
    policy_values,
    solve,
)

PLACE = "Slides 'Bellman equations and regret'"
LEMMA_PLACE = "Slide 'Upper bounds on the value functions and regret'"


def _places(mdp: MDP) -> Iterator[tuple[int, int]]:
    return product(range(mdp.horizon), range(len(mdp.states)))


def _solvers_match(mdp: MDP, solvers: dict[str, Any], candidates: list[Policy], beta: Number) -> Relation:
    """Each solver's V and Q are the best that any of `candidates` gets by summing over its trajectories."""
    relations = []
    for step, state in _places(mdp):
        continuations = {tuple(policy[step + 1 :]): policy for policy in candidates}.values()
        q_values = [
            maximum(
                enumerated_value(mdp, policy, beta, step=step, state=state, action=action)
                for policy in continuations
            )
            for action in mdp.available(step, state)
        ]
        value = maximum(q_values[action] for action in {policy[step][state] for policy in candidates})
        for name, solved in solvers.items():
            label = f"at step {step}, state {state}, by the {name} solver"
            relations.append(equal(solved.values[step][state], value, f"V {label}"))
            pairs = zip(solved.q_values[step][state], q_values, strict=True)
            relations += [equal(found, defined, f"Q {label}") for found, defined in pairs]
    return all_of(relations)


@claim(
    "tradeoff.bellman",
    About(
        title="Bellman equations",
        place=f"{PLACE}, (2) to (4)",
        latex=r"Q_h^\pi(s,a) = r_h(s,a) + \frac{1}{\beta} \log \mathbb{E}_{s'} e^{\beta V_{h+1}^\pi(s')}, "
        r"\quad V_h^\pi(s) = Q_h^\pi(s, \pi_h(s))",
        reading="The sum in (2) is printed from step 1; it is read from step h, as the definition of Q has "
        "it. In Q, the actions after the first follow the policy. The paper repeats this as (3.1), where its "
        "definition of Q lets the policy choose at step h too.",
    ),
    mdp=mdps(),
    policy=policies,
    beta=betas(),
)
def bellman(mdp: MDP, policy: Policy, beta: Number) -> Relation:
    """Solving (3) and (4) backwards gives the V and Q defined by an expectation over trajectories."""
    solvers = {"textbook": policy_values(mdp, policy, beta), "certified": evaluate(mdp, policy, beta)}
    return _solvers_match(mdp, solvers, [policy], beta)


@claim(
    "tradeoff.bellman-optimality",
    About(
        title="Bellman optimality equations",
        place=f"{PLACE}, (5) and (6)",
        latex=r"Q_h^*(s,a) = r_h(s,a) + \frac{1}{\beta} \log \mathbb{E}_{s'} e^{\beta V_{h+1}^*(s')}, "
        r"\quad V_h^*(s) = \max_a Q_h^*(s,a)",
        uses=("tradeoff.bellman",),
    ),
    mdp=mdps(max_states=2, max_actions=2) | mdps(max_horizon=2, max_actions=2),
    beta=betas(),
)
def bellman_optimality(mdp: MDP, beta: Number) -> Relation:
    """Solving (5) and (6) backwards gives the greatest V and Q of any policy."""
    solvers = {"textbook": optimal_values(mdp, beta), "certified": solve(mdp, beta)}
    return _solvers_match(mdp, solvers, list(all_policies(mdp)), beta)


@claim(
    "tradeoff.optimal-policy",
    About(
        title="One policy is optimal everywhere",
        place=PLACE,
        latex=r"V_h^{\pi^*}(s) = \sup_\pi V_h^\pi(s) \quad \text{for all } (h, s)",
        reading="Finite states and actions are all the regularity that is needed. The policy is the "
        "greedy one. The paper repeats this in Section 3.2.",
        uses=("tradeoff.bellman-optimality",),
    ),
    mdp=mdps(min_actions=2),
    rival=policies,
    beta=betas(),
)
def optimal_policy(mdp: MDP, rival: Policy, beta: Number) -> Relation:
    """A single policy is at least as good as any other from every step and state."""
    greedy = solve(mdp, beta).policy
    return all_of(
        at_least(
            enumerated_value(mdp, greedy, beta, step=step, state=state),
            enumerated_value(mdp, rival, beta, step=step, state=state),
        )
        for step, state in _places(mdp)
    )


@claim(
    "tradeoff.lemma-1.bounded-return",
    About(
        title="Value of a bounded return",
        place=f"{LEMMA_PLACE}, proof",
        latex=r"0 \le R \le H \Rightarrow 0 \le \frac{1}{\beta} \log \mathbb{E} e^{\beta R} \le H",
        reading="When beta < 0, the exponential and the division by beta each reverse the inequality.",
    ),
    share=distributions(reals(at_least=0, at_most=1)),
    horizon=integers(at_least=1),
    beta=reals(nonzero=True),
)
def bounded_return(share: Distribution, horizon: Number, beta: Number) -> Relation:
    """A return between 0 and H has an entropic value between 0 and H."""
    value = entropic_value(lambda function: share.expect(lambda x: function(horizon * x)), beta)
    return between(0, value, horizon)


@claim(
    "tradeoff.lemma-1",
    About(
        title="Lemma 1",
        place=LEMMA_PLACE,
        latex=r"0 \le V_h^\pi(s) \le H, \quad 0 \le Q_h^\pi(s,a) \le H, \quad 0 \le \mathrm{Regret}(K) \le "
        r"KH",
        reading="The induction gives the sharper top H - h + 1. A sum of K regrets lies between K times the "
        "least and K times the greatest, but that step is only tested (tradeoff.lemma-1.regret).",
        uses=("tradeoff.lemma-1.bounded-return",),
    ),
    at=stages(),
    beta=reals(nonzero=True),
    episodes=integers(at_least=1),
)
def lemma_1(at: Stage, beta: Number, episodes: Number, *, top: Number = 1) -> Relation:
    """Every policy's V and Q lie between 0 and H, and K episodes of one policy from one start have a regret
    between 0 and KH."""
    value, best, most = at.policy_value(beta), at.optimal_value(beta), top * at.steps_left
    return all_of(
        between(0, value, most, "V"),
        between(0, at.policy_q(beta), most, "Q"),
        between(value, best, most, "V*"),
        between(0, episodes * (best - value), episodes * at.horizon, "regret"),
    )


def _episodes_of(mdp: MDP) -> st.SearchStrategy:
    return st.lists(st.tuples(policies(mdp), st.integers(0, len(mdp.states) - 1)), min_size=1, max_size=4)


@claim(
    "tradeoff.lemma-1.regret",
    About(
        title="Regret of a sequence of policies",
        place=LEMMA_PLACE,
        latex=r"0 \le \sum_{k \le K} (V_1^* - V_1^{\pi^k})(s_1^k) \le KH",
        reading="The sum itself, by the certified solver, with the policy and the start changing between "
        "episodes.",
        uses=("tradeoff.lemma-1",),
    ),
    mdp=mdps(min_actions=2),
    episodes=_episodes_of,
    beta=betas(),
)
def regret_in_range(mdp: MDP, episodes: list[tuple[Policy, int]], beta: Number) -> Relation:
    """Any K policies, from any start states, have a total regret between 0 and KH."""
    best = solve(mdp, beta).values[0]
    regret = sum(best[start] - evaluate(mdp, policy, beta).values[0][start] for policy, start in episodes)
    return between(0, regret, len(episodes) * mdp.horizon)
