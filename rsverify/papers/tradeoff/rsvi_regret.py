"""Theorem 2 and Corollary 3."""

from rsverify.claims import About
from rsverify.claims.theorems import stated
from rsverify.papers.tradeoff import rsvi_proof
from rsverify.papers.value_iteration import MODEL_IN_WORDS

_PLACE = "Slide 'Regret upper bounds for RSVI'"
_STEPS = ("unrolling", "weights", "noise", "bonus-sum", "closing", "assembly")

theorem_2 = stated(
    "tradeoff.theorem-2",
    About(
        title="Theorem 2",
        place=_PLACE,
        latex=r"\mathrm{Regret}(K) \lesssim \lambda(|\beta| H^2) \sqrt{H^3 S^2 A T \log^2(2SAT/\delta)}",
        reading=f"T is KH. Regret is taken against any policy, such as the best. {MODEL_IN_WORDS}",
        uses=("tradeoff.lemma-10", "tradeoff.fact-5", *(f"tradeoff.theorem-2.{step}" for step in _STEPS)),
    ),
    rsvi_proof.theorem,
)
assembly = stated(
    "tradeoff.theorem-2.assembly",
    About(
        title="The explicit bound",
        place="Proof of Theorem 2",
        latex=r"\mathrm{Regret}(K) \le e^{|\beta| H^2} (H \sqrt{2 T \log(2/\delta)} + 2 c \lambda_0 H S "
        r"\sqrt{2 A K} \iota)",
        reading="lambda_0 is (exp(|beta| H) - 1)/|beta|. Half of delta pays for the good event, and half for "
        "the noise.",
        uses=(
            "tradeoff.theorem-2.unrolling",
            "tradeoff.theorem-2.weights.repaired",
            "tradeoff.theorem-2.bonus-sum",
        ),
    ),
    rsvi_proof.explicit,
    "With probability 1 - delta, RSVI's regret is at most the bound on its noise plus that on its bonuses.",
)
corollary_3 = stated(
    "tradeoff.corollary-3",
    About(
        title="Corollary 3",
        place=_PLACE,
        latex=r"\mathrm{Regret}(K) \lesssim \sqrt{H^3 S^2 A T \log^2(2SAT/\delta)}",
        reading="The slide's Theorem 1 is a slip for Theorem 2. That beta tends to 0 is read as: for every "
        f"beta near enough to 0. {MODEL_IN_WORDS}",
        uses=("tradeoff.theorem-2", "tradeoff.corollary-3.limit"),
    ),
    rsvi_proof.corollary,
)
