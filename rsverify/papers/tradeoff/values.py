"""The Bellman equations against the definitions of the values, and Lemma 1."""

from rsverify.arithmetic import Number
from rsverify.claims import (
    About,
    Distribution,
    Relation,
    Stage,
    all_of,
    between,
    claim,
    distributions,
    integers,
    reals,
    stages,
)
from rsverify.claims.theorems import stated
from rsverify.papers.tradeoff import value_proofs
from rsverify.planning import entropic_value

PLACE = "Slides 'Bellman equations and regret'"
LEMMA_PLACE = "Slide 'Upper bounds on the value functions and regret'"
_RIVALS = "The other policies are deterministic, as in the sources, and may depend on the whole past."

bellman = stated(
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
    value_proofs.bellman,
    "Solving (3) and (4) backwards gives the V and Q defined by an expectation over trajectories.",
)
bellman_optimality = stated(
    "tradeoff.bellman-optimality",
    About(
        title="Bellman optimality equations",
        place=f"{PLACE}, (5) and (6)",
        latex=r"Q_h^*(s,a) = r_h(s,a) + \frac{1}{\beta} \log \mathbb{E}_{s'} e^{\beta V_{h+1}^*(s')}, "
        r"\quad V_h^*(s) = \max_a Q_h^*(s,a)",
        reading=_RIVALS,
        uses=("tradeoff.bellman",),
    ),
    value_proofs.optimality,
    "Solving (5) and (6) backwards gives the greatest V and Q of any policy.",
)
optimal_policy = stated(
    "tradeoff.optimal-policy",
    About(
        title="One policy is optimal everywhere",
        place=PLACE,
        latex=r"V_h^{\pi^*}(s) = \sup_\pi V_h^\pi(s) \quad \text{for all } (h, s)",
        reading="Finite states and actions are all the regularity that is needed. The policy is the "
        f"greedy one. {_RIVALS} The paper repeats this in Section 3.2.",
        uses=("tradeoff.bellman-optimality",),
    ),
    value_proofs.greedy_is_optimal,
    "A single policy is at least as good as any other from every step and state.",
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
        reading="The induction gives the sharper top H - h + 1. For policies that change between "
        "episodes, see tradeoff.lemma-1.regret.",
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


regret_in_range = stated(
    "tradeoff.lemma-1.regret",
    About(
        title="Regret of a sequence of policies",
        place=LEMMA_PLACE,
        latex=r"0 \le \sum_{k \le K} (V_1^* - V_1^{\pi^k})(s_1^k) \le KH",
        reading="The policy and the start may change between episodes.",
        uses=("tradeoff.lemma-1",),
    ),
    value_proofs.regret_in_range,
    "Any K policies, from any start states, have a total regret between 0 and KH.",
)
