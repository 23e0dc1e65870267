"""Facts 4 and 5: the elementary inequalities behind Theorem 2."""

from rsverify.arithmetic import Number, exp, expm1, log
from rsverify.claims import About, Relation, all_of, at_most, claim, integers, reals
from rsverify.papers.sizes import value_range

PLACE = "Slide 'Proof of Theorem 2: preliminaries'"
_LOG_LATEX = r"x \ge y \ge g > 0 \Rightarrow \log x - \log y \le \frac{x - y}{g}"
_EXP_LATEX = (
    r"u \ge x \ge y \ge 0 \Rightarrow e^{bx} - e^{by} \le b e^{bu} (x - y) \ (b \ge 0), "
    r"\quad e^{by} - e^{bx} \le -b (x - y) \ (b < 0)"
)


def log_increment(x: Number, y: Number, g: Number) -> Relation:
    return at_most(log(x) - log(y), (x - y) / g, "(a)")


def exp_increment(x: Number, y: Number, b: Number, u: Number) -> Relation:
    """Nothing is said when b >= 0 and x > u."""
    if b < 0:
        return at_most(exp(b * y) - exp(b * x), -b * (x - y), "(b)")
    return at_most(exp(b * x) - exp(b * y), b * exp(b * u) * (x - y), "(b)") if x <= u else all_of()


@claim(
    "tradeoff.fact-4",
    About(
        title="Fact 4",
        place=PLACE,
        latex=rf"{_LOG_LATEX}; \quad {_EXP_LATEX}",
        reading="x is y + `rise`. Both parts have y >= 0, so nothing is said of a negative y.",
    ),
    y=reals(at_least=0),
    rise=reals(at_least=0),
    b=reals(),
    g=reals(above=0),
    u=reals(above=0),
)
def fact_4(y: Number, rise: Number, b: Number, g: Number, u: Number, *, share: Number = 1) -> Relation:
    """An increment of log or of exp is at most the greatest slope times the length of the step."""
    first = log_increment(y + rise, y, g / share) if y >= g else all_of()
    return all_of(first, exp_increment(y + rise, y, b, u))


@claim(
    "tradeoff.fact-5",
    About(
        title="Fact 5",
        place=PLACE,
        latex=r"\frac{e^{|\beta| H} - 1}{|\beta|} \, e^{|\beta| (H^2 + H)} H \le \frac{e^{3 |\beta| H^2} - "
        r"1}{|\beta|}",
        reading="The statement follows Fact 4 without a heading in our copy; the proof of Theorem 2 names "
        "it. `size` is |beta|.",
    ),
    size=reals(above=0),
    horizon=integers(at_least=1),
)
def fact_5(size: Number, horizon: Number, *, exponent: Number = 3) -> Relation:
    """The factors that the regret's recursion gathers are together at most (exp(3 |beta| H^2) - 1)/|beta|."""
    product = value_range(size, horizon) * exp(size * (horizon**2 + horizon)) * horizon
    return at_most(product, expm1(exponent * size * horizon**2) / size)
