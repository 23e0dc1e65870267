"""Display (B.7), and how the proof of Lemma B.3 solves for the number of episodes in a layer."""

from fractions import Fraction

from rsverify.claims import About
from rsverify.claims.theorems import stated
from rsverify.deduction import sums
from rsverify.deduction.examples import Example
from rsverify.deduction.proofs import Proof
from rsverify.deduction.settings import Lemma, Setting
from rsverify.terms.notation import (
    Index,
    between,
    both,
    each,
    exp,
    implies,
    sqrt,
    symbols,
    total,
    unknown,
    whole,
)

M, H, pairs, c, theta, growth, least, x, y, z = symbols("M H pairs c theta growth least x y z")
i = Index("i", 1, M)
gaps = unknown("gaps", i)


def _examples() -> list[Example]:
    return [{"M": 3, "H": 2, "pairs": 2, "c": 1, "theta": 1, "growth": 4, "least": 1, "gaps": lambda i: i}]


_LAYER = Setting("layer", (M, H, pairs, c, theta, growth, least), _examples)
_LAYER.suppose(
    "There are H steps and S A pairs, c is positive, and the logarithm theta is at least 1/2.",
    both(H >= 1, pairs >= 1, c > 0, theta >= Fraction(1, 2)),
)
_IN_LAYER = _LAYER.suppose(
    "M gaps are in a layer, whose lower end is at most `growth`, which is exp(beta H) - 1.",
    both(whole(M), M >= 1, least > 0, least <= growth, each(i, gaps >= least)),
)
_FIXED, _ROOT = growth * exp(1) * H * pairs, 16 * growth * exp(1) * H * c * sqrt(pairs * M * H * theta)
_LAYER.suppose("Their sum meets (B.6).", total(i, gaps) <= _FIXED + _ROOT)
_ORDER = growth**2 * H**3 * pairs * theta
_SOLVES = Lemma(implies(both(x > 0, y >= 0, x <= y + z), x**2 <= 2 * x * y + z**2))
_FEW = Lemma(implies(both(H >= 1, theta >= Fraction(1, 2)), 2 * exp(1) * H <= 11 * H**3 * theta))
_SQUARED = Lemma(between(0, 256 * exp(2), 1892))


@_LAYER.line(M * least**2 <= (11 + 1892 * c**2) * _ORDER)
def _solved(proof: Proof) -> object:
    """Then M is at most 11 + 1892 c^2 times (exp(beta H) - 1)^2 H^3 S A theta/(beta rho)^2."""
    proof.have(
        M * least <= total(i, gaps),
        proof.summed(i, least <= gaps, _IN_LAYER),
        sums.count.applied(n=M) * least,
    )
    squared = proof.have(
        (M * least) ** 2 <= 2 * M * least * _FIXED + _ROOT**2, _SOLVES.applied(x=M * least, y=_FIXED, z=_ROOT)
    )
    proof.have(M * least**2 <= 2 * least * _FIXED + 256 * exp(2) * c**2 * _ORDER, squared * (1 / M))
    lower = proof.have(least <= growth) * (2 * _FIXED)
    return lower, _FEW.applied() * (growth**2 * pairs), _SQUARED.applied() * (c**2 * _ORDER)


solve = stated(
    "cascaded.lemma-b.3.solve",
    About(
        title="Solving for the count",
        place="Equation (B.7) and after",
        latex=r"\rho \beta M \le \sum_i \beta \Delta_h^{k_i} \le \text{(B.6)} \Rightarrow "
        r"M \lesssim \frac{(e^{\beta H} - 1)^2 H^3 S A \vartheta}{\beta^2 \rho^2}",
        reading="`least` is beta times rho, the lower end of the layer, and `gaps` are beta times the gaps. "
        "After (B.7) the text quotes (B.6) with 8 for 16, a slip that changes only the hidden constant; 16 "
        "is kept here. theta is at least log 2.",
    ),
    _solved,
    "If M gaps lie in a layer and their sum meets (B.6), then M is of the order that Lemma B.3 needs.",
)
