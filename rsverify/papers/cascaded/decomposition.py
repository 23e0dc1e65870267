"""From regret to a sum of gaps: appendix A, and Lemmas B.1 and D.1."""

from rsverify.arithmetic import Number, exp
from rsverify.claims import About, Relation, Stage, all_of, at_most, between, claim, equal, reals, stages
from rsverify.papers.stage_gaps import exponential_shortfall, semi_gap, values_in_order
from rsverify.planning import (
    cascaded_gap,
    exponential_regret,
    policy_gap,
    semi_normalised_gap,
    semi_normaliser,
)


@claim(
    "cascaded.semi-normaliser",
    About(
        title="The semi-normalised gap",
        place="Appendix A",
        latex=r"\Delta_h = \psi_\beta\, e^{\beta R}(e^{\beta V} - e^{\beta Q}) "
        r"= \bar\psi_\beta \overline\Delta_h",
        reading="One positive factor serves every gap, so the two minimal gaps are related in the same way.",
    ),
    value=reals(),
    q_value=reals(),
    earned=reals(at_least=0),
    horizon=reals(at_least=1),
    beta=reals(nonzero=True),
)
def semi_normalised(
    value: Number, q_value: Number, earned: Number, horizon: Number, beta: Number
) -> Relation:
    """The cascaded gap (4.3) is the semi-normalised gap times the semi-normaliser."""
    psi = 1 / beta if beta > 0 else exp(-beta * horizon) / beta
    printed = psi * exp(beta * earned) * (exp(beta * value) - exp(beta * q_value))
    semi = semi_normalised_gap(value, q_value, reward_so_far=earned, beta=beta)
    return all_of(
        equal(printed, cascaded_gap(value, q_value, reward_so_far=earned, beta=beta, horizon=horizon)),
        equal(printed, semi_normaliser(beta, horizon) * semi),
    )


@claim(
    "cascaded.policy-gap",
    About(
        title="The policy-controlled gap",
        place="Appendix A; step (ii) of B.2.2",
        latex=r"V_h^* \ge Q_h^* \ge Q_h^\pi, \qquad \overline\Delta_h^\pi \ge \overline\Delta_h \ge 0",
    ),
    at=stages(),
    beta=reals(nonzero=True),
)
def policy_gap_dominates(at: Stage, beta: Number) -> Relation:
    """No policy's Q exceeds Q*, so the policy-controlled gap is at least the semi-normalised one."""
    best, q_value = at.optimal_value(beta), at.policy_q(beta)
    return all_of(
        at_most(at.policy_value(beta), best),
        between(q_value, at.optimal_q(beta), best),
        between(0, semi_gap(at, beta), policy_gap(best, q_value, reward_so_far=at.earned, beta=beta)),
    )


@claim(
    "cascaded.lemma-b.1",
    About(
        title="Lemma B.1",
        place="Appendix B.1",
        latex=r"\frac{1}{\beta}[e^{\beta V_1^*} - e^{\beta V_1^\pi}](s_1) = "
        r"\mathbb{E}\sum_{h} \overline\Delta_h(s_h, \pi_h(s_h); \tau_{h-1})",
        reading="Checked from every step, with the factor exp(beta R) on the left; the lemma is the first "
        "step, where R = 0. Its proof cites Fact 4.3 but carries the right factor, 1/beta.",
        uses=("cascaded.fact-4.3.repaired",),
    ),
    at=stages(),
    beta=reals(nonzero=True),
)
def regret_decomposes(at: Stage, beta: Number) -> Relation:
    """An episode's exponential regret is the expected sum of the semi-normalised gaps along it."""
    return equal(exponential_shortfall(at, beta) / beta, at.expected_total(lambda now: semi_gap(now, beta)))


def regret_under_exponential(at: Stage, beta: Number, factor: Number) -> Relation:
    best, own = at.optimal_value(beta), at.policy_value(beta)
    return all_of(
        values_in_order(at, beta), at_most(best - own, factor * exponential_regret(best, own, beta=beta))
    )


@claim(
    "cascaded.lemma-d.1",
    About(
        title="Lemma D.1",
        place="Appendix D",
        latex=r"\mathcal{R}(K) \le \bar\psi_\beta\, \mathcal{E}(K)",
        reading="Checked for one episode under any policy; both sides are sums over episodes. The printed "
        "hypothesis of optimism, and step (i) that uses it, are not needed.",
    ),
    at=stages(),
    beta=reals(nonzero=True),
)
def exponential_regret_dominates(at: Stage, beta: Number) -> Relation:
    """Regret is at most the exponential regret times the semi-normaliser."""
    return regret_under_exponential(at, beta, semi_normaliser(beta, at.horizon))
