"""The algebra of the paper's upper bounds: their assembly, their limits and the steps of Corollary 6.3.

D stands for (exp(|beta| H) - 1)/|beta|, and `share` is the paper's mu = Delta_min/D.
"""

from rsverify.arithmetic import Number, expm1, log, sqrt
from rsverify.bounds import derive, find_bound
from rsverify.claims import (
    About,
    Claim,
    Relation,
    all_of,
    assume,
    at_most,
    between,
    claim,
    equal,
    integers,
    less_than,
    reals,
    sum_over,
    tends_to,
)
from rsverify.papers.sizes import BETA, SIZES, value_range

_POSITIVE, _SHARE = reals(above=0), reals(above=0, at_most=1)
_FREE_FACTORS = {"value_range": _POSITIVE, "share": _SHARE, "log_term": reals(at_least=1)}
_WITH_CHOICE = SIZES | {"actions": integers(at_least=2)}
_COROLLARY_OF = {
    "cascaded.theorem-6.1": "cascaded.corollary-6.3.rsvi2",
    "cascaded.theorem-6.2": "cascaded.corollary-6.3.rsq2",
}


def _with_gap(share: Number, sizes: dict[str, Number]) -> dict[str, Number]:
    return {**sizes, "gap": share * sizes["value_range"]}


def _iota(
    horizon: Number, states: Number, actions: Number, episodes: Number, delta: Number, **_: Number
) -> Number:
    return log(2 * horizon * states * actions * episodes / delta)


def _assembly_claim(number: int, powers: str, largest_term: int) -> Claim:
    theorem = f"cascaded.theorem-6.{number}"

    def lemmas_give_the_printed_order(share: Number, **sizes: Number) -> Relation:
        """The formula that is derived from the lemmas is at most a constant times the printed one."""
        values = _with_gap(share, sizes)
        in_iota = find_bound(f"cascaded.lemma-6.{number + 5}")
        derivation = derive(theorem)
        terms = [term.at(**values, bonus_constant=1) for term in derivation.terms]
        return all_of(
            equal(derivation.explicit.at(**values, bonus_constant=1), sum(terms), "terms"),
            (at_most(term / in_iota.at(**values), largest_term, "a term") for term in terms),
            at_most(
                in_iota.at(**values | {"log_term": _iota(**sizes)}),
                4 * find_bound(theorem).at(**values),
                "logarithm",
            ),
        )

    about = About(
        title="The derived bound against the printed one",
        place=f"Appendix B.{number + 1}",
        latex=rf"\mathrm{{derived}} \lesssim D^2 {powers} / \Delta_{{\min}}",
        reading=f"The left side is what `rsverify bounds {theorem} --derive` obtains from the lemmas, at the "
        "bonus constant c = 1. An MDP with a gap has two actions or more. D and iota range over all positive "
        "values and all values from 1. One formula is compared with another: the recursion and the budget of "
        "probability are typed into the derivation, and no regret appears.",
    )
    return claim(f"{theorem}.assembly", about, **_FREE_FACTORS, **_WITH_CHOICE)(lemmas_give_the_printed_order)


ASSEMBLIES = [
    _assembly_claim(1, r"H^3 S^2 A \log^2(HSAK/\delta)", 51),
    _assembly_claim(2, r"H^4 S A \log(HSAK/\delta)", 4800),
]


@claim(
    "cascaded.theorem-6.1.absorption",
    About(
        title="Absorbing the deviation term",
        place="Appendices B.2.1 and B.3.1",
        latex=r"D H \log(\log K / \delta) \lesssim D^2 H^4 S A \log(2HSAK/\delta) / \Delta_{\min}",
        reading="For K >= 2, where the left side is defined. The same step serves both theorems.",
    ),
    **_FREE_FACTORS,
    **SIZES | {"episodes": integers(at_least=2)},
)
def deviation_term_is_absorbed(share: Number, **sizes: Number) -> Relation:
    """Since Delta_min <= D, the added term of Lemma 6.5 is at most of the order of the bounds of Lemmas 6.6
    and 6.7."""
    values = _with_gap(share, sizes)
    scale = sizes["value_range"] * sizes["horizon"]
    return all_of(
        between(
            find_bound("cascaded.lemma-6.5").at(**values) / scale,
            log(sizes["episodes"] / sizes["delta"]),
            _iota(**sizes),
        ),
        (
            at_most(scale * sizes["log_term"], find_bound(f"cascaded.lemma-6.{number}").at(**values))
            for number in (6, 7)
        ),
    )


@claim(
    "cascaded.theorem-6.1.bad-event",
    About(
        title="The cost of the bad event",
        place="Appendices B.2.1 and B.3.1",
        latex=r"\delta = \frac{1}{HK} \Rightarrow \frac{\delta}{2} H K D \lesssim D^2 / \Delta_{\min}, \quad "
        r"\log(2HSAK/\delta) \lesssim \log(HSAK)",
        reading="An MDP with a gap has two actions or more. The same step serves both theorems.",
    ),
    value_range=_POSITIVE,
    share=_SHARE,
    **{name: domain for name, domain in _WITH_CHOICE.items() if name != "delta"},
)
def bad_event_is_cheap(share: Number, **sizes: Number) -> Relation:
    """At delta = 1/(HK), the runs outside the good event add at most the order of the bounds on the expected
    regret, and the logarithm grows at most threefold."""
    steps = sizes["horizon"] * sizes["episodes"]
    delta, logarithm = 1 / steps, log(steps * sizes["states"] * sizes["actions"])
    cost, values = delta / 2 * steps * sizes["value_range"], _with_gap(share, sizes)
    return all_of(
        between(1, _iota(**sizes, delta=delta), 3 * logarithm, "logarithm"),
        (at_most(cost, find_bound(f"{theorem}.expected").at(**values) * 2) for theorem in _COROLLARY_OF),
    )


@claim(
    "cascaded.lemma-6.6.series",
    About(
        title="The peeling series",
        place="Appendices B.2.2 and B.3.2",
        latex=r"\sum_{n=1}^N \frac{2^n \Delta_{\min}}{4^{n-1} \Delta_{\min}^2} "
        r"= \frac{4 (1 - 2^{-N})}{\Delta_{\min}}",
        reading="The first layer uses Lemma B.2 at n = 0. The same sum serves Lemma 6.7.",
    ),
    beta=BETA,
    gap=_POSITIVE,
    layers=integers(at_least=1),
    **SIZES,
)
def layers_sum_geometrically(layers: Number, **sizes: Number) -> Relation:
    """Over N layers, each upper end times the bound of Lemma B.2 or B.3 at the lower end adds up to
    4 (1 - 2^-N) times the bound of Lemma 6.6 or 6.7."""

    def peeled(count: str) -> Number:
        bound = find_bound(f"cascaded.lemma-{count}")
        return sum_over(lambda n: 2**n * sizes["gap"] * bound.at(layer=n - 1, **sizes), 1, layers)

    return all_of(
        equal(peeled(count), 4 * (1 - 2**-layers) * find_bound(f"cascaded.lemma-{total}").at(**sizes))
        for count, total in (("b.2", "6.6"), ("b.3", "6.7"))
    )


@claim(
    "cascaded.neutral-limit",
    About(
        title="The risk-neutral limit of the bounds",
        place="Section 6.1",
        latex=r"\frac{e^{|\beta| H} - 1}{|\beta|} \to H",
        reading="Delta_min is held fixed. Whether an MDP's minimal gap tends to the risk-neutral one is a "
        "separate claim, and the bounds cited from other papers are not checked.",
    ),
    gap=_POSITIVE,
    **SIZES,
)
def bounds_tend_to_neutral_ones(**sizes: Number) -> Relation:
    """As beta tends to 0, the bounds of Theorems 6.1 and 6.2 tend to those with H^5 and H^6 over
    Delta_min."""

    def converges(theorem: str, corollary: str) -> Relation:
        return tends_to(
            lambda beta: find_bound(theorem).at(beta=beta, **sizes), find_bound(corollary).at(**sizes)
        )

    return all_of(converges(*pair) for pair in _COROLLARY_OF.items())


@claim(
    "cascaded.corollary-6.3.monotone",
    About(
        title="Monotonicity",
        place="Proof of Corollary 6.3",
        latex=r"f(b) = \frac{e^{bx} - 1}{b} \text{ increases}",
    ),
    x=_POSITIVE,
    lower=_POSITIVE,
    higher=_POSITIVE,
)
def range_increases_with_risk(x: Number, lower: Number, higher: Number) -> Relation:
    """For x > 0, the function (e^(bx) - 1)/b increases in b > 0."""
    assume(less_than(lower, higher))
    return at_most(expm1(lower * x) / lower, expm1(higher * x) / higher)


@claim(
    "cascaded.corollary-6.3.substitution",
    About(
        title="Replacing D by H",
        place="Proof of Corollary 6.3",
        latex=r"|\beta| \le 1/H \Rightarrow D^2 \le 3 H^2",
        reading="The text has (e - 1) x <= x, a slip for an inequality up to a constant. "
        "(e - 1)^2 is under 3.",
    ),
    beta=BETA,
    gap=_POSITIVE,
    **SIZES,
)
def small_beta_gives_polynomial_bounds(**sizes: Number) -> Relation:
    """If |beta| <= 1/H, the bounds of Theorems 6.1 and 6.2 are at most 3 times those of Corollary 6.3."""
    assume(at_most(abs(sizes["beta"]) * sizes["horizon"], 1))
    growth = value_range(sizes["beta"], sizes["horizon"]) / sizes["horizon"]
    return all_of(
        (
            equal(find_bound(theorem).at(**sizes), growth**2 * find_bound(corollary).at(**sizes))
            for theorem, corollary in _COROLLARY_OF.items()
        ),
        # The same as growth^2 <= 3, and far quicker to prove.
        at_most(0, growth),
        at_most(growth, sqrt(3)),
    )
