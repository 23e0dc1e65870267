"""The faults of the paper that refute more than one claim."""

from dataclasses import replace

from rsverify.papers.errata import CLIP, Erratum

ERRATA = (
    replace(
        CLIP,
        claims=(
            *(
                "theorem-6.2",
                "theorem-6.2.expected",
                "corollary-6.3",
                "corollary-6.3.expected",
                "equation-6.1",
                "lemma-6.7",
            ),
            *("lemma-d.3", "lemma-d.3.uniform", "rsq2-optimism"),
        ),
    ),
    Erratum(
        "RSQ2 starts at 0 when beta < 0",
        "Line 1 of Algorithm 2 gives the largest exp(beta Q), which is the least Q. The first action tried "
        "rises above 0 and is then played for ever, even with one state and one step. Algorithm 1 and the "
        "slides start at H - h + 1 for both signs, so this may be a slip. That start is the repair, but the "
        "clip must be mended as well.",
        ("theorem-6.2.averse", "lemma-6.7.averse", "lemma-d.3.averse", "rsq2-optimism.start"),
        gist="For a risk-averse agent, RSQ2 starts its estimates at the lowest value instead of the highest, "
        "so it can keep to the first action that it tries.",
    ),
    Erratum(
        "The example's gap is small when beta < 0",
        "Its cascaded gap is then (exp|beta| - 1)/|beta| whatever H is, so the stated orders are only upper "
        "bounds. Another MDP shows what the text says of psi, and no theorem rests on the example.",
        ("example-4.3", "example-4.3.sign-normalised"),
    ),
    Erratum(
        "The bandits lose a factor exp|beta| when beta < 0",
        "The normaliser counts H steps, and the bandits pay over H - 1. Lemma C.2 is unharmed, and Lemma C.1 "
        "stands once the first step pays 1.",
        ("lemma-c.1.episodes", "lemma-c.1.printed-bandits", "lemma-c.2.equality"),
    ),
)
