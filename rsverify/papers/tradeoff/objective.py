"""The objective (1): its expansion, its risk attitudes and its risk-neutral limit."""

from rsverify.arithmetic import Number, exp
from rsverify.claims import (
    About,
    Distribution,
    Relation,
    at_least,
    at_most,
    claim,
    distributions,
    reals,
    tends_to,
)
from rsverify.claims.theorems import stated
from rsverify.papers import entropic
from rsverify.papers.tradeoff import value_proofs
from rsverify.planning import (
    entropic_value,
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


variance_term_of_a_policy = stated(
    "tradeoff.variance-term.mdp",
    About(
        title="Variance term in an MDP",
        place=PLACE,
        latex=r"\lim_{\beta \to 0} \frac{V_1^\pi - \mathbb{E}_\pi[R]}{\beta} = \frac{1}{2} "
        r"\mathrm{Var}_\pi(R)",
        reading="The limit follows from a bound: where |beta| H <= 1, the quotient is within "
        "2 |beta| H^3 of it.",
        uses=("tradeoff.variance-term",),
    ),
    value_proofs.variance_term,
    "At beta = 0 a policy's value has slope half the variance of its return.",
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


risk_consistency_of_values = stated(
    "tradeoff.risk-consistency.mdp",
    About(
        title="Risk-neutral limit in an MDP",
        place=PLACE,
        latex=r"\lim_{\beta \to 0} V_1^\pi = \widetilde{V}_1^\pi, \quad \lim_{\beta \to 0} V_1^* = "
        r"\widetilde{V}_1^*",
        reading="The limits follow from bounds: where |beta| H <= 1, a policy's value is within "
        "|beta| H^2 of its mean return, and the optimal value is within |beta| H^3 of the "
        "risk-neutral one.",
        uses=("tradeoff.risk-consistency",),
    ),
    value_proofs.risk_consistency,
    "As beta tends to 0, a policy's value and the optimal value tend to the risk-neutral ones.",
)


risk_spectrum = stated(
    "tradeoff.risk-spectrum",
    About(
        title="Spectrum of risk attitudes",
        place=PLACE,
        latex=r"\beta \le \beta' \Rightarrow V_\beta \le V_{\beta'}, \quad V_{-\infty} = \min R, \quad "
        r"V_{+\infty} = \max R",
        reading="To cover every degree of risk sensitivity is read as to sweep from the worst case to the "
        f"best. {_FINITE} The limits follow from a bound: the value is within log(1/p)/|beta| of the "
        "extreme return, which has probability p.",
    ),
    entropic.spectrum,
    "The entropic value rises with beta, from the least possible return to the greatest.",
)
