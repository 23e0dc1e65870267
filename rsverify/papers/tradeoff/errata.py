"""The faults of the slides that break a result or refute more than one claim."""

from dataclasses import replace

from rsverify.papers.errata import CLIP, Erratum

ERRATA = (
    replace(
        CLIP,
        claims=("theorem-11", "theorem-11.averse", "corollary-12", "rsq-optimism", "rsq-optimism.averse"),
    ),
    Erratum(
        "The lower bound has a factor sqrt(log T) too many",
        "The proof of Theorem 13 applies Lemma 15, which is about a fixed bandit, to one whose arms draw "
        "together as K grows. On that bandit a simple policy has a regret of order sqrt(K/log K). On any MDP "
        "of a fixed size, a minimax bandit algorithm over the policies has a regret of order sqrt(K), so no "
        "other instance restores the factor. The exponential dependence on beta and H stands, and the repair "
        "has sqrt(K) in place of sqrt(T log T).",
        ("theorem-13", "theorem-13.own-bandit", "theorem-13.pull-count"),
        gist="The slides' lower bound uses a lemma about one fixed bandit on a bandit that changes with the "
        "number of episodes. A known algorithm beats the bound by the factor sqrt(log T).",
    ),
    Erratum(
        "The lower bound counts steps where its proof counts episodes",
        "The last line of the proof of Theorem 13 puts T = KH in place of K, which gains a factor sqrt(H) "
        "however large K is. The step stands if T counts the bandit's K rounds, or if the constant may "
        "depend on H. The repaired theorem gives up that factor.",
        ("theorem-13.episodes-to-steps",),
        gist="The last line of the slides' lower bound puts the number of steps, T = KH, in place of the "
        "number of episodes, and so gains a factor sqrt(H) that was not proved.",
    ),
    Erratum(
        "A learner's pulls are treated as fixed in advance",
        "The regret is not a difference of two totals, and the moment of the total does not factorise, once "
        "the arm pulled depends on earlier rewards. The proof can count the wrong pulls directly.",
        ("theorem-13.total-regret", "theorem-13.factorisation"),
    ),
)
