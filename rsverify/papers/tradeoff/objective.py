"""The objective (1): its expansion, its risk attitudes and its risk-neutral limit."""

from rsverify.arithmetic import Ball, Number, exp, maximum, minimum
from rsverify.claims import (
    About,
    Distribution,
    Relation,
    all_of,
    assume,
    at_least,
    at_most,
    claim,
    distributions,
    reals,
    tends_to,
)
from rsverify.mdp import MDP, Policy
from rsverify.mdp.strategies import mdps, policies
from rsverify.planning import (
    entropic_value,
    evaluate,
    optimal_values,
    policy_values,
    return_distribution,
    solve,
)

PLACE = "Slide 'Objective'"
RETURNS = distributions(reals())
_FINITE = "The return takes finitely many values, as it does in every finite MDP."


@claim(
    "tradeoff.variance-term",
    About(
        title="Variance term",
        place=PLACE,
        latex=r"V = \mathbb{E}[R] + \frac{\beta}{2} \mathrm{Var}(R) + O(\beta^2)",
        reading=f"{_FINITE} The remainder over beta squared is shown to have a finite limit. The paper "
        "repeats this after (1.1).",
    ),
    law=RETURNS,
)
def variance_term(law: Distribution) -> Relation:
    """The entropic value is the mean, plus beta/2 times the variance, plus a term of order beta squared."""
    mean = law.expect(lambda x: x)
    variance, third = (law.expect(lambda x, power=power: (x - mean) ** power) for power in (2, 3))

    def remainder(beta: Number) -> Number:
        return entropic_value(law.expect, beta) - mean - beta * variance / 2

    return tends_to(lambda beta: remainder(beta) / beta**2, third / 6)


@claim(
    "tradeoff.variance-term.mdp",
    About(
        title="Variance term in an MDP",
        place=PLACE,
        latex=r"\lim_{\beta \to 0} \frac{V_1^\pi - \mathbb{E}_\pi[R]}{\beta} = \frac{1}{2} "
        r"\mathrm{Var}_\pi(R)",
        reading="The value comes from each solver, and the moments from the exact law of the return.",
        uses=("tradeoff.variance-term",),
    ),
    mdp=mdps(),
    policy=policies,
)
def variance_term_of_a_policy(mdp: MDP, policy: Policy) -> Relation:
    """At beta = 0 a policy's value has slope half the variance of its return."""
    law = return_distribution(mdp, policy).items()
    mean = sum(chance * total for total, chance in law)
    variance = sum(chance * (total - mean) ** 2 for total, chance in law)
    return all_of(
        tends_to(lambda beta: (policy_values(mdp, policy, beta).value - mean) / beta, variance / 2),
        tends_to(lambda beta: (evaluate(mdp, policy, beta).value - mean) / beta, variance / 2),
    )


@claim(
    "tradeoff.risk-attitude",
    About(
        title="Risk seeking and risk aversion",
        place=PLACE,
        latex=r"\beta \, (V - \mathbb{E}[R]) \ge 0",
        reading=f"{_FINITE} To favour uncertainty is read as to prefer a return to its own mean, "
        "not as a ranking of returns by their variance.",
    ),
    law=RETURNS,
    beta=reals(nonzero=True),
)
def risk_attitude(law: Distribution, beta: Number) -> Relation:
    """A return is worth at least its mean when beta > 0, and at most its mean when beta < 0."""
    mean, value = law.expect(lambda x: x), entropic_value(law.expect, beta)
    law.hint(lambda x: at_least(exp(beta * x), exp(beta * mean) * (1 + beta * (x - mean))))
    return at_least(value, mean) if beta > 0 else at_most(value, mean)


@claim(
    "tradeoff.risk-consistency",
    About(
        title="Risk-neutral limit",
        place=PLACE,
        latex=r"\lim_{\beta \to 0} \frac{1}{\beta} \log \mathbb{E} e^{\beta R} = \mathbb{E}[R]",
        reading=_FINITE,
    ),
    law=RETURNS,
)
def risk_consistency(law: Distribution) -> Relation:
    """As beta tends to 0 from either side, the entropic value tends to the mean."""
    return tends_to(lambda beta: entropic_value(law.expect, beta), law.expect(lambda x: x))


@claim(
    "tradeoff.risk-consistency.mdp",
    About(
        title="Risk-neutral limit in an MDP",
        place=PLACE,
        latex=r"\lim_{\beta \to 0} V_1^\pi = \widetilde{V}_1^\pi, \quad \lim_{\beta \to 0} V_1^* = "
        r"\widetilde{V}_1^*",
        reading="Each limit is taken through the textbook solver and through the certified one.",
        uses=("tradeoff.risk-consistency",),
    ),
    mdp=mdps(),
    policy=policies,
)
def risk_consistency_of_values(mdp: MDP, policy: Policy) -> Relation:
    """As beta tends to 0, a policy's value and the optimal value tend to the risk-neutral ones."""
    mean = sum(chance * total for total, chance in return_distribution(mdp, policy).items())
    best_mean = optimal_values(mdp, Ball(0)).value
    return all_of(
        tends_to(lambda beta: policy_values(mdp, policy, beta).value, mean, label="textbook V"),
        tends_to(lambda beta: evaluate(mdp, policy, beta).value, mean, label="certified V"),
        tends_to(lambda beta: optimal_values(mdp, beta).value, best_mean, label="textbook V*"),
        tends_to(lambda beta: solve(mdp, beta).value, best_mean, label="certified V*"),
    )


@claim(
    "tradeoff.risk-spectrum",
    About(
        title="Spectrum of risk attitudes",
        place=PLACE,
        latex=r"\beta \le \beta' \Rightarrow V_\beta \le V_{\beta'}, \quad V_{-\infty} = \min R, \quad "
        r"V_{+\infty} = \max R",
        reading="To cover every degree of risk sensitivity is read as to sweep from the worst case to the "
        "best.",
    ),
    law=RETURNS,
    beta=reals(nonzero=True),
    larger=reals(nonzero=True),
)
def risk_spectrum(law: Distribution, beta: Number, larger: Number) -> Relation:
    """The entropic value rises with beta, from the least possible return to the greatest."""
    assume(at_most(beta, larger))
    returns = [total for _, total in law.atoms]

    def value(rate: Number) -> Number:
        return entropic_value(law.expect, rate)

    return all_of(
        at_most(value(beta), value(larger)),
        tends_to(value, minimum(returns), approach="-inf"),
        tends_to(value, maximum(returns), approach="+inf"),
    )
