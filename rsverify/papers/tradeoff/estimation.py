"""Lemmas 6 to 8: the error of one RSVI estimate, split into a sampling part and an inherited part."""

from rsverify.claims import About
from rsverify.claims.theorems import stated
from rsverify.papers.tradeoff import rsvi_lemmas
from rsverify.papers.value_iteration import MODEL_IN_WORDS

PLACE, PROOF = "Proof of Theorem 2", "Proof of Lemma 8"
_G1_LATEX = r"0 \le G_1 \le c_1 \frac{e^{|\beta| H} - 1}{|\beta|}"
_G2_LATEX = (
    r"V_{h+1}^k \ge V_{h+1}^\pi \Rightarrow "
    r"0 \le G_2 \le e^{|\beta| H} \mathbb{E}_{s'} [V_{h+1}^k - V_{h+1}^\pi]"
)
_STEPS = ("decomposition", "deviation", "sampling-part", "inherited-part", "inherited-excess")

lemma_6 = stated(
    "tradeoff.lemma-6",
    About(
        title="Lemmas 6 and 7",
        place=PLACE,
        latex=r"\min\{1, e^{\beta (H-h+1)}\} \le q_i \le \max\{1, e^{\beta (H-h+1)}\}, \quad i = 1, 2, 3",
        reading="The slides print it twice. It holds in every run, at visited and unvisited pairs alike.",
        uses=("tradeoff.lemma-1", "tradeoff.clipping"),
    ),
    rsvi_lemmas.moments_in_range,
)
lemma_8 = stated(
    "tradeoff.lemma-8",
    About(
        title="Lemma 8",
        place=PLACE,
        latex=rf"{_G1_LATEX} d \sqrt{{\iota / N}}; \quad {_G2_LATEX}",
        reading="The stronger form is proved, with sqrt(S) for d = SA: that is what the proof gives and "
        "Theorem 2 quotes, and d would put (SA)^(3/2) into the theorem. One event serves all pairs and all "
        f"policies, and on it the condition of the second part always holds. c_1 is 2c. {MODEL_IN_WORDS}",
        uses=tuple(f"tradeoff.lemma-8.{step}" for step in _STEPS),
    ),
    rsvi_lemmas.errors,
)
