"""Risk consistency: the example of section 4.3, and the gaps as beta tends to 0."""

from fractions import Fraction
from itertools import accumulate

from rsverify.arithmetic import Ball, Number, exp, expm1
from rsverify.claims import (
    About,
    Fault,
    Relation,
    Stage,
    all_of,
    assume,
    at_most,
    between,
    claim,
    greater_than,
    order_at_most,
    reals,
    samples,
    stages,
    tends_to,
)
from rsverify.mdp import MDP, build_mdp
from rsverify.mdp.instances import normalisation_example
from rsverify.mdp.strategies import betas, mdps
from rsverify.papers.stage_gaps import gap, largest_gap, semi_gap, values_in_order
from rsverify.planning import (
    Gap,
    cascaded_gap,
    minimal_gap,
    optimal_values,
    policy_gap,
    sign_normalised_gap,
    solve,
)

_HORIZONS = samples(1, 2, 5, 10, 30, 100)
_ORDER = r"\Delta_{H,\beta} \asymp \frac{e^{|\beta|H} - 1}{|\beta|}"
_SAME_ORDER = "'Of the same order' is read as a ratio bounded both ways, whatever H and beta."
SURE_COIN_OR_NOTHING = build_mdp(
    [
        (0, 0, 2, 1, "1/2"),
        (0, 1, 1, "1/2", 0),
        (0, 1, 2, "1/2", 0),
        (0, 2, 2, 1, 0),
        (1, 0, 1, 1, 1),
        (2, 0, 2, 1, 0),
    ],
    horizon=2,
)


def example_gap(horizon: Number, beta: Number, early_reward: int = 1) -> Gap:
    """The one gap of the example that is not zero."""
    attained = minimal_gap(normalisation_example(int(horizon), early_reward=early_reward), beta).attained
    assert attained is not None
    return attained


def same_order(left: Number, right: Number) -> Relation:
    return all_of(order_at_most(left, right), order_at_most(right, left))


@claim(
    "cascaded.example-4.3",
    About(
        title="The example of section 4.3",
        place="Section 4.3",
        latex=_ORDER + r" \quad \text{for all } \beta \ne 0",
        reading=_SAME_ORDER,
        counterexample={"horizon": 30, "beta": -1},
        scope="For beta < 0 the example's gap is (exp|beta| - 1) / |beta| whatever H is, so it falls short by a "
        "factor exponential in H. The example only motivates psi, and no theorem rests on it.",
        fault=Fault.PROOF,
        repair="cascaded.example-4.3.repaired",
    ),
    horizon=_HORIZONS,
    beta=samples(1, -1, 5, -5),
)
def example(horizon: Number, beta: Number) -> Relation:
    """Where only a wrong last action goes unpaid, the cascaded gap is of order (exp(|beta| H) - 1) / |beta|."""
    return same_order(example_gap(horizon, beta).cascaded, largest_gap(beta, horizon))


@claim(
    "cascaded.example-4.3.repaired",
    About(
        title="The example, with no early reward if beta < 0",
        place="Section 4.3",
        latex=_ORDER + r", \qquad \Delta'_{H,\beta} \asymp |e^{\beta H} - 1| \qquad (|\beta| \ge 1)",
        reading=_SAME_ORDER + " As beta tends to 0 the ratio tends to H, so |beta| is kept from 0.",
    ),
    horizon=_HORIZONS,
    beta=samples(1, -1, 2, -2, 20, -20),
)
def example_repaired(horizon: Number, beta: Number) -> Relation:
    """If the first H - 1 rewards are 0 when beta < 0, both gaps have their stated orders for |beta| >= 1."""
    found = example_gap(horizon, beta, early_reward=int(beta > 0))
    return all_of(
        same_order(found.cascaded, largest_gap(beta, horizon)),
        same_order(found.sign_normalised, abs(expm1(beta * horizon))),
    )


@claim(
    "cascaded.example-4.3.sign-normalised",
    About(
        title="The sign-normalised gap of the example",
        place="Section 4.3",
        latex=r"\Delta'_{H,\beta} \asymp 1 - e^{\beta H} \quad (\beta < 0)",
        reading=_SAME_ORDER,
        counterexample={"horizon": 30, "beta": -1},
        scope="The gap is exp(beta (H - 1)) (1 - exp(beta)), so the stated order is only an upper bound. That is "
        "enough for the point being made: its size depends on the sign of beta.",
        fault=Fault.SLIP,
        repair="cascaded.example-4.3.repaired",
    ),
    horizon=_HORIZONS,
    beta=samples(-1, -5),
)
def example_sign_normalised(horizon: Number, beta: Number) -> Relation:
    """For beta < 0 the example's sign-normalised gap is of order 1 - exp(beta H)."""
    return same_order(example_gap(horizon, beta).sign_normalised, -expm1(beta * horizon))


@claim(
    "cascaded.gap-limit",
    About(
        title="Each gap tends to its risk-neutral one",
        place="Section 4.3",
        latex=r"\Delta_{h,\beta} \to \widetilde\Delta_h, \qquad \Delta'_{h,\beta} \to 0 \qquad (\beta \to 0)",
        reading="The values V* and Q* move with beta too. The gaps of appendix A are checked alongside.",
    ),
    at=stages(),
)
def gap_limit(at: Stage) -> Relation:
    """As beta tends to 0 each cascaded gap tends to the risk-neutral gap, and the sign-normalised one to 0."""
    best, earned = at.optimal_value, at.earned
    return all_of(
        tends_to(lambda beta: gap(at, beta), best(0) - at.optimal_q(0), label="cascaded"),
        tends_to(lambda beta: semi_gap(at, beta), best(0) - at.optimal_q(0), label="semi-normalised"),
        tends_to(
            lambda beta: policy_gap(best(beta), at.policy_q(beta), reward_so_far=earned, beta=beta),
            best(0) - at.policy_q(0),
            label="policy-controlled",
        ),
        tends_to(
            lambda beta: sign_normalised_gap(best(beta), at.optimal_q(beta), reward_so_far=earned, beta=beta),
            0,
            label="sign-normalised",
        ),
    )


@claim(
    "cascaded.gap-limit.normaliser",
    About(
        title="L'Hospital's rule for psi",
        place="Section 4.3",
        latex=r"\psi_\beta\, e^{\beta R}(e^{\beta V} - e^{\beta Q}) \to V - Q \qquad (\beta \to 0)",
    ),
    value=reals(at_least=0),
    q_value=reals(at_least=0),
    earned=reals(at_least=0),
    horizon=reals(at_least=1),
)
def normaliser_limit(value: Number, q_value: Number, earned: Number, horizon: Number) -> Relation:
    """For fixed values, formula (4.3) tends to V - Q from both sides."""
    return tends_to(
        lambda beta: cascaded_gap(value, q_value, reward_so_far=earned, beta=beta, horizon=horizon),
        value - q_value,
    )


@claim(
    "cascaded.gap-range",
    About(
        title="The largest possible gap",
        place="Section 6.1 and appendix B.2.2",
        latex=r"\Delta_{h,\beta}(s,a;\tau_{h-1}) \le \frac{e^{|\beta|H} - 1}{|\beta|}",
    ),
    at=stages(),
    beta=reals(nonzero=True),
)
def gap_range(at: Stage, beta: Number) -> Relation:
    """No cascaded gap exceeds (exp(|beta| H) - 1) / |beta|."""
    sign = beta / abs(beta)
    return all_of(
        values_in_order(at, beta),
        between(0, at.optimal_q(beta), at.optimal_value(beta)),
        at_most(sign, sign * exp(beta * (at.earned + at.optimal_q(beta)))),
        at_most(sign * exp(beta * (at.earned + at.optimal_value(beta))), sign * exp(beta * at.horizon)),
        at_most(gap(at, beta), largest_gap(beta, at.horizon)),
    )


@claim(
    "cascaded.gap-range.minimal",
    About(
        title="The range of the minimal gap",
        place="Section 6.1, after (6.1)",
        latex=r"0 < \Delta_{\min} \le \frac{e^{|\beta|H} - 1}{|\beta|}",
        reading="Both for free trajectories, as (4.4) is written, and for those that can occur. The set of empty "
        "trajectories has one element, though section 4.2 calls it empty. Some gap must not vanish.",
        uses=("cascaded.gap-range",),
    ),
    mdp=mdps(min_actions=2),
    beta=betas(max_exponent=1),
)
def minimal_gap_range(mdp: MDP, beta: Number) -> Relation:
    """The minimal gap is a share mu in (0, 1] of (exp(|beta| H) - 1) / |beta|."""
    gaps = [minimal_gap(mdp, beta, trajectories=reading).value for reading in ("free", "reachable")]
    top = largest_gap(beta, mdp.horizon)
    return all_of(all_of(greater_than(least, 0), at_most(least, top)) for least in gaps if least is not None)


def least_gap(mdp: MDP, beta: Number) -> Number:
    """The minimal gap; for a symbolic beta, written out from its definition (4.4)."""
    if isinstance(beta, Ball):
        return minimal_gap(mdp, beta).value
    import sympy

    solved, extreme = optimal_values(mdp, beta), min if beta > 0 else max
    rewards = [extreme(row[0].reward for choices in table for row in choices if row) for table in mdp.tables]
    gaps = {
        sympy.sympify(cascaded_gap(value, q_value, reward_so_far=earned, beta=beta, horizon=mdp.horizon))
        for step, earned in enumerate(accumulate(rewards[:-1], initial=Fraction(0)))
        for value, q_values in zip(solved.values[step], solved.q_values[step], strict=True)
        for q_value in q_values
        if q_value is not None
    }
    beyond = sympy.sympify(largest_gap(beta, mdp.horizon))
    return sympy.Min(
        *(sympy.Piecewise((each, sympy.Ne(each, 0)), (beyond, True)) for each in gaps), evaluate=False
    )


def minimal_gap_converges(mdp: MDP) -> Relation:
    neutral = minimal_gap(mdp, 0).value
    assume(neutral is not None)
    return tends_to(lambda beta: least_gap(mdp, beta), neutral)


@claim(
    "cascaded.minimal-gap-limit",
    About(
        title="The minimal gap tends to its risk-neutral one",
        place="Section 6.1, after Theorem 6.1",
        latex=r"\Delta_{\min,\beta} \to \widetilde\Delta_{\min} \qquad (\beta \to 0)",
        uses=("cascaded.gap-limit",),
        counterexample={"mdp": SURE_COIN_OR_NOTHING},
        scope="MDPs where two optimal actions have the same mean return but different laws. Any beta parts them, by "
        "a gap that tends to 0, so there the regret bounds grow without limit and do not recover the risk-neutral "
        "ones. The theorems at a fixed beta are not affected.",
        fault=Fault.RESULT,
        repair="cascaded.minimal-gap-limit.repaired",
    ),
    mdp=mdps(min_actions=2),
)
def minimal_gap_limit(mdp: MDP) -> Relation:
    """As beta tends to 0, the minimal cascaded gap tends to the minimal risk-neutral gap."""
    return minimal_gap_converges(mdp)


@claim(
    "cascaded.minimal-gap-limit.repaired",
    About(
        title="The limit, if ties persist",
        place="Section 6.1, after Theorem 6.1",
        latex=r"\Delta_{\min,\beta} \to \widetilde\Delta_{\min} \quad \text{if risk-neutral ties remain ties}",
        reading="Unique risk-neutral optimal actions are enough.",
        uses=("cascaded.gap-limit",),
    ),
    mdp=mdps(min_actions=2),
)
def minimal_gap_limit_repaired(mdp: MDP) -> Relation:
    """The minimal gap tends to the risk-neutral one if the optimal actions at beta = 0 stay optimal near it."""
    assume(
        *(solve(mdp, tiny).optimal_actions == solve(mdp, 0).optimal_actions for tiny in ("1e-15", "-1e-15"))
    )
    return minimal_gap_converges(mdp)
