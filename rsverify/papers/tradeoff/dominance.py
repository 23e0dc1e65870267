"""Lemmas 9 and 10: RSVI's estimates dominate the values of every policy."""

from rsverify.claims import About
from rsverify.claims.theorems import stated
from rsverify.papers.value_iteration import MODEL_IN_WORDS, q_optimism, v_optimism

PLACE = "Proof of Theorem 2"

lemma_9 = stated(
    "tradeoff.lemma-9",
    About(
        title="Lemma 9",
        place=PLACE,
        latex=r"Q_h^k(s,a) \ge Q_h^\pi(s,a) \quad \text{for all } (k, h, s, a)",
        reading=f"The event does not depend on the policy. {MODEL_IN_WORDS}",
        uses=("tradeoff.lemma-8",),
    ),
    q_optimism,
    "On the event of Lemma 8, each of RSVI's estimates is at least the Q of every policy.",
)
lemma_10 = stated(
    "tradeoff.lemma-10",
    About(
        title="Lemma 10",
        place=PLACE,
        latex=r"\mathbb{P}\left(V_h^k(s) \ge V_h^\pi(s) \text{ for all } (k, h, s)\right) \ge 1 - \delta/2",
        reading="Algorithm 1 sets V only at visited states; elsewhere it is read as the maximum of Q, which "
        f"is H - h + 1. {MODEL_IN_WORDS}",
        uses=("tradeoff.lemma-8", "tradeoff.lemma-9"),
    ),
    v_optimism,
    "With probability 1 - delta/2, each of RSVI's state values is at least the V of every policy.",
)
