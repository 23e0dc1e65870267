"""What the slides say in prose about RSVI and RSQ, checked on the rules that the reference agents run."""

from rsverify.agents import rules
from rsverify.arithmetic import Number, exp, expm1, log
from rsverify.claims import (
    About,
    Distribution,
    Relation,
    all_of,
    assume,
    at_least,
    at_most,
    between,
    claim,
    distributions,
    equal,
    integers,
    less_than,
    reals,
)
from rsverify.papers.rsvi_terms import ABOVE_G, clipped_estimate, in_order_of_value
from rsverify.papers.sizes import value_range

MECHANISM, COMPARISONS = "Slides 'Mechanism of RSVI'", "Slide 'Comparisons'"


@claim(
    "tradeoff.least-squares",
    About(
        title="Least squares is the sample mean",
        place=f"{MECHANISM}, (7)",
        latex=r"\arg\min_w \sum_\tau (y_\tau - w)^2 = \frac{1}{N} \sum_\tau y_\tau",
        reading="With canonical features (7) splits into one problem for each pair, and says nothing of a "
        "pair without visits. Line 7 calls it (8). The mean needs only counts of next states, so the "
        "history need not be kept, and it is a backup under the empirical model, so 'model-free' is meant "
        "loosely.",
    ),
    targets=distributions(reals()),
    visits=integers(at_least=1),
    rival=reals(),
)
def least_squares(targets: Distribution, visits: Number, rival: Number) -> Relation:
    """The squared error of any w exceeds that of the sample mean by N times their squared distance."""
    mean = rules.sample_mean([(visits, targets.expect(lambda y: y))], visits)

    def squared_error(w: Number) -> Number:
        return visits * targets.expect(lambda y: (y - w) ** 2)

    return equal(squared_error(rival) - squared_error(mean), visits * (rival - mean) ** 2)


@claim(
    "tradeoff.clipping",
    About(
        title="Clipping keeps Q in range",
        place=MECHANISM,
        latex=r"0 \le Q_h(s,a) \le H - h + 1",
        reading="RSVI's sample mean and RSQ's moving average are both means of exp(beta y) over numbers y "
        ">= 0: earlier estimates, or rewards plus next values. Such a mean is exp(beta v) for an "
        "`averaged` v >= 0. So the range carries from one update to the next, and to V, which is a "
        "maximum of Q.",
        uses=("tradeoff.lemma-1.bounded-return",),
    ),
    averaged=reals(at_least=0),
    bonus=reals(at_least=0),
    steps_left=integers(at_least=1),
    beta=reals(nonzero=True),
)
def clipping(averaged: Number, bonus: Number, steps_left: Number, beta: Number) -> Relation:
    """After the bonus and the clip, an estimate lies between 0 and the number of steps left."""
    estimate = clipped_estimate(beta, exp(beta * averaged), bonus, steps_left)
    return between(0, log(estimate) / beta, steps_left)


@claim(
    "tradeoff.bonus-direction",
    About(
        title="The bonus raises Q",
        place=MECHANISM,
        latex=r"\beta < 0, \ b \ge 0 \Rightarrow \frac{1}{\beta} \log \max\{e^{\beta (H-h+1)}, w - b\} "
        r"\ge \frac{1}{\beta} \log \max\{e^{\beta (H-h+1)}, w\}",
    ),
    mean=reals(above=0),
    bonus=reals(at_least=0),
    steps_left=integers(at_least=1),
    beta=reals(nonzero=True),
)
def bonus_direction(mean: Number, bonus: Number, steps_left: Number, beta: Number) -> Relation:
    """Subtracting the bonus when beta < 0 raises Q, just as adding it does when beta > 0."""
    raised, plain = (log(clipped_estimate(beta, mean, size, steps_left)) / beta for size in (bonus, 0))
    return at_least(raised, plain)


@claim(
    "tradeoff.effective-bonus",
    About(
        title="Effective bonus",
        place=COMPARISONS,
        latex=r"b = |e^{\beta H} - 1| u \Rightarrow Q - \frac{1}{\beta} \log w \le \frac{e^{|\beta| H} - "
        r"1}{|\beta|} u",
        reading="Both bonuses have the factor |exp(beta H) - 1| by definition. 'Proportional' is read as an "
        "upper bound, which is how the proof uses it. The rise is smaller wherever exp(beta Q) is far from "
        "the lower end of its range, and is 0 at the clip. g is the least value that exp(beta Q) can take: 1 "
        "if beta > 0, and otherwise exp(beta H). The smaller of w and the cap is g + `room`, and the larger "
        "exceeds it by `rise`.",
        uses=("tradeoff.fact-4",),
    ),
    **ABOVE_G,
    bonus=reals(at_least=0),
    horizon=integers(at_least=1),
    beta=reals(nonzero=True),
)
def effective_bonus(
    g: Number, room: Number, rise: Number, bonus: Number, horizon: Number, beta: Number
) -> Relation:
    """A bonus b raises Q by at most b/(|beta| g), and that turns the factor |exp(beta H) - 1| into
    (exp(|beta| H) - 1)/|beta|.
    """
    mean, cap = in_order_of_value(beta, g, room, rise)
    estimate = rules.clip(beta, rules.optimistic(beta, mean, bonus), cap)
    least = 1 if beta > 0 else exp(beta * horizon)
    return all_of(
        at_most((log(estimate) - log(mean)) / beta, bonus / (abs(beta) * g)),
        equal(abs(expm1(beta * horizon)) / (abs(beta) * least), value_range(beta, horizon)),
    )


@claim(
    "tradeoff.bonus-grows",
    About(
        title="The bonus grows with risk sensitivity",
        place=COMPARISONS,
        latex=r"0 < |\beta| < |\beta'| \Rightarrow \frac{e^{|\beta| H} - 1}{|\beta|} < \frac{e^{|\beta'| "
        r"H} - 1}{|\beta'|}",
        reading="`size` is |beta|, and `stronger` is |beta'|. This is about the bonus that the "
        "algorithms use; that no smaller one would do is not shown.",
    ),
    size=reals(above=0),
    stronger=reals(above=0),
    horizon=integers(at_least=1),
)
def bonus_grows(size: Number, stronger: Number, horizon: Number) -> Relation:
    """The effective bonus rises with |beta|."""
    assume(less_than(size, stronger))
    return less_than(value_range(size, horizon), value_range(stronger, horizon))
