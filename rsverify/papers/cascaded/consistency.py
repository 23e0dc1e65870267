"""Risk consistency: the example of section 4.3, and the gaps as beta tends to 0."""

from fractions import Fraction
from itertools import accumulate

from rsverify.arithmetic import Ball, Number, expm1, minimum
from rsverify.arithmetic.functions import is_symbolic
from rsverify.claims import (
    About,
    Argument,
    Fault,
    Relation,
    Stage,
    all_of,
    assume,
    at_most,
    between,
    claim,
    order_at_most,
    reals,
    samples,
    stages,
    tends_to,
)
from rsverify.claims.theorems import stated
from rsverify.mdp import MDP, build_mdp
from rsverify.mdp.instances import normalisation_example
from rsverify.mdp.strategies import mdps
from rsverify.papers.cascaded import gap_proofs
from rsverify.papers.sizes import value_range
from rsverify.papers.stage_gaps import gap
from rsverify.planning import (
    cascaded_gap,
    minimal_gap,
    optimal_values,
)

_HORIZONS = samples(1, 2, 5, 10, 30, 100)
_ORDER = r"\Delta_{H,\beta} \asymp \frac{e^{|\beta|H} - 1}{|\beta|}"
_SAME_ORDER = "'Of the same order' is read as a ratio bounded both ways, whatever H and beta."
_BOTH_GAPS = r"\Delta {0} \frac{{e^{{|\beta|H}} - 1}}{{|\beta|}}, \qquad \Delta' {0} |e^{{\beta H}} - 1|"
SURE_OR_COIN = build_mdp(
    [
        *((state, 0, 0, 1, "1/2", 0) for state in (0, 1)),
        *((state, 1, to, "1/2", 0, 0) for state in (0, 1) for to in (0, 1)),
        *((state, action, state, 1, state * action, 1) for state in (0, 1) for action in (0, 1)),
    ],
    horizon=2,
)
"""A sure 1/2 against a fair coin, whose winner must still pick the right action to be paid 1."""


def beside_orders(mdp: MDP, beta: Number) -> list[tuple[Number, Number]]:
    """The least cascaded gap and its sign-normalised form, each with the order that the text gives it."""
    found = minimal_gap(mdp, beta).attained
    assert found is not None
    return [
        (found.cascaded, value_range(beta, mdp.horizon)),
        (found.sign_normalised, abs(expm1(beta * mdp.horizon))),
    ]


def same_order(left: Number, right: Number) -> Relation:
    return all_of(order_at_most(left, right), order_at_most(right, left))


def _falls_short(last_step: str) -> Argument:
    return Argument(
        steps=(
            "Only the last step has a gap. There V* = 1 and Q* = 0, and every trajectory has earned H - 1.",
            last_step,
        ),
        family=lambda t: {"horizon": t + 1, "beta": -1},
        members=(1, 10, 100),
    )


@claim(
    "cascaded.example-4.3",
    About(
        title="The example of section 4.3",
        place="Section 4.3",
        latex=_ORDER + r" \quad \text{for all } \beta \ne 0",
        reading=f"{_SAME_ORDER} The comparison of the two signs calls for that. Read as an upper bound only, "
        "the sentence holds: see cascaded.example-4.3.upper-bound.",
        argument=_falls_short(
            "For beta < 0, (4.3) makes that gap (exp|beta| - 1)/|beta|, whatever H is. At beta = -1 and "
            "H = t + 1 the stated order is (e^H - 1)/(e - 1) times as large, which exceeds t."
        ),
        scope="For beta < 0 the example's gap is (exp|beta| - 1) / |beta| whatever H is, so it falls short "
        "by a factor exponential in H. Another MDP shows what the text says of psi, and no theorem rests on "
        "the example.",
        fault=Fault.PROOF,
        repair="cascaded.example-4.3.repaired",
    ),
    horizon=_HORIZONS,
    beta=samples(1, -1, 5, -5),
)
def example(horizon: Number, beta: Number) -> Relation:
    """Where only a wrong last action goes unpaid, the cascaded gap is of order (exp(|beta| H) - 1) /
    |beta|."""
    return same_order(*beside_orders(normalisation_example(int(horizon)), beta)[0])


example_repaired = stated(
    "cascaded.example-4.3.repaired",
    About(
        title="The example, with the choice made first",
        place="Section 4.3",
        latex=_BOTH_GAPS.format("="),
        reading="One MDP serves both signs, as the text intends.",
    ),
    gap_proofs.equal_to_the_order,
    "Where a wrong first action forfeits every reward, both gaps equal their stated orders.",
)


example_from_above = stated(
    "cascaded.example-4.3.upper-bound",
    About(
        title="The example's orders as upper bounds",
        place="Section 4.3",
        latex=_BOTH_GAPS.format(r"\le"),
        reading="'On the order of' is read as big O. That holds in every MDP, so it does not compare the "
        "signs.",
        uses=("cascaded.gap-range",),
    ),
    gap_proofs.bounded,
    "In every MDP, and so in the example as printed, neither gap exceeds its stated order.",
)


example_for_one_sign = stated(
    "cascaded.example-4.3.risk-seeking",
    About(
        title="The example for beta > 0",
        place="Section 4.3",
        latex=_BOTH_GAPS.format(r"\asymp") + r" \qquad (|\beta| \ge 1)",
        reading=f"{_SAME_ORDER} As beta tends to 0 the ratio tends to H, so |beta| is kept from 0.",
    ),
    gap_proofs.of_the_order,
    "For beta >= 1 both gaps of the example are at least 1 - 1/e of their stated orders. For beta <= -1 "
    "that takes its mirror image, whose first H - 1 rewards are 0.",
)


@claim(
    "cascaded.example-4.3.sign-normalised",
    About(
        title="The sign-normalised gap of the example",
        place="Section 4.3",
        latex=r"\Delta'_{H,\beta} \asymp 1 - e^{\beta H} \quad (\beta < 0)",
        reading=_SAME_ORDER,
        argument=_falls_short(
            "For beta < 0 its sign-normalised form is exp(beta (H - 1)) (1 - exp(beta)). At beta = -1 and "
            "H = t + 1 the stated order is at least e^t times as large."
        ),
        scope="The gap is exp(beta (H - 1)) (1 - exp(beta)), so the stated order is only an upper bound. "
        "That is enough for the point being made: its size depends on the sign of beta.",
        fault=Fault.SLIP,
        repair="cascaded.example-4.3.upper-bound",
    ),
    horizon=_HORIZONS,
    beta=samples(-1, -5),
)
def example_sign_normalised(horizon: Number, beta: Number) -> Relation:
    """For beta < 0 the example's sign-normalised gap is of order 1 - exp(beta H)."""
    return same_order(*beside_orders(normalisation_example(int(horizon)), beta)[1])


gap_limit = stated(
    "cascaded.gap-limit",
    About(
        title="Each gap tends to its risk-neutral one",
        place="Section 4.3",
        latex=r"\Delta_{h,\beta} \to \widetilde\Delta_h, \qquad \Delta'_{h,\beta} \to 0 \qquad (\beta \to 0)",
        reading="The values V* and Q* move with beta too. The limits follow from a bound: where |beta| H "
        "<= 1, each gap is within 3 |beta| H^3 of its risk-neutral one, as are the semi-normalised and "
        "policy-controlled gaps of appendix A.",
    ),
    gap_proofs.gap_limit,
    "As beta tends to 0 each cascaded gap tends to the risk-neutral gap, and the sign-normalised one to 0.",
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
    return all_of(
        between(0, at.optimal_value(beta), at.steps_left),
        at_most(0, at.optimal_q(beta)),
        at_most(gap(at, beta), value_range(beta, at.horizon)),
    )


minimal_gap_range = stated(
    "cascaded.gap-range.minimal",
    About(
        title="The range of the minimal gap",
        place="Section 6.1, after (6.1)",
        latex=r"0 < \Delta_{\min} \le \frac{e^{|\beta|H} - 1}{|\beta|}",
        reading="Both for free trajectories, as (4.4) is written, and for those that can occur. The set of "
        "empty trajectories has one element, though section 4.2 calls it empty. Some gap must not vanish.",
        uses=("cascaded.gap-range",),
    ),
    gap_proofs.minimal_in_range,
    "The minimal gap is a share mu in (0, 1] of (exp(|beta| H) - 1) / |beta|.",
)


def least_gap(mdp: MDP, beta: Number) -> Number:
    """The minimal gap; for a symbolic beta, written out from its definition (4.4)."""
    if not is_symbolic(beta):
        return Ball(minimal_gap(mdp, beta).value)
    solved, extreme = optimal_values(mdp, beta), min if beta > 0 else max
    rewards = [extreme(row[0].reward for choices in table for row in choices if row) for table in mdp.tables]
    return minimum(
        cascaded_gap(value, q_value, reward_so_far=earned, beta=beta, horizon=mdp.horizon)
        for step, earned in enumerate(accumulate(rewards[:-1], initial=Fraction(0)))
        for value, q_values in zip(solved.values[step], solved.q_values[step], strict=True)
        for q_value in q_values
        if q_value is not None and value != q_value
    )


@claim(
    "cascaded.minimal-gap-limit",
    About(
        title="The minimal gap tends to its risk-neutral one",
        place="Section 6.1, after Theorem 6.1",
        latex=r"\Delta_{\min,\beta} \to \widetilde\Delta_{\min} \qquad (\beta \to 0)",
        uses=("cascaded.gap-limit",),
        counterexample={"mdp": SURE_OR_COIN},
        scope="Only MDPs where two optimal actions have the same mean return but different laws. A small "
        "beta parts them by a gap that tends to 0, so there the regret bounds grow without limit and do not "
        "recover the risk-neutral ones. Without such ties the remark holds, and no theorem is affected.",
        fault=Fault.PROOF,
        repair="cascaded.minimal-gap-limit.repaired",
    ),
    mdp=mdps(min_actions=2),
)
def minimal_gap_limit(mdp: MDP) -> Relation:
    """As beta tends to 0, the minimal cascaded gap tends to the minimal risk-neutral gap."""
    neutral = minimal_gap(mdp, 0).value
    assume(neutral is not None)
    return tends_to(lambda beta: least_gap(mdp, beta), Ball(neutral))


minimal_gap_limit_repaired = stated(
    "cascaded.minimal-gap-limit.repaired",
    About(
        title="The limit, if ties persist",
        place="Section 6.1, after Theorem 6.1",
        latex=r"\Delta_{\min,\beta} \to \widetilde\Delta_{\min} \quad \text{if ties persist near } 0",
        reading="The proof asks only that actions which tie for best at 0 tie at beta too, so unique "
        "risk-neutral optimal actions are enough. The limit follows from a bound: the two minimal gaps "
        "differ by at most 3 |beta| H^3, once that is below the risk-neutral one and |beta| H <= 1.",
        uses=("cascaded.gap-limit",),
    ),
    gap_proofs.minimal_gap_limit,
    "The minimal gap tends to the risk-neutral one if the optimal actions at beta = 0 stay optimal near it.",
)
