"""A fault that refutes several statements is told once, with the statements that it touches."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Erratum:
    title: str
    account: str
    claims: tuple[str, ...] = ()
    """The refuted statements of one source. A fault of two sources has the same title and account in both."""
    gist: str = ""
    """For a fault that breaks a result, one or two plain sentences for the first screen."""


CLIP = Erratum(
    "The clipped estimate re-enters the average",
    "RSQ (line 9) and RSQ2 (equation 5.4) average the estimate that the last update clipped, so an entry at "
    "the cap forgets the bonuses that it has earned. One rare bad transition can then take the best action "
    "below a worse one for good, for any bonus constant and any tie rule. The MDP that shows this, the clip "
    "trap, has H = 3 and S = A = 2, and its transition is rarer for a larger K. So the slides' Theorem 11 "
    "fails only if 'T sufficiently large' is uniform over MDPs; the paper's statements have no such proviso. "
    "Ordinary MDPs seldom show the fault. The repair is to average an unclipped accumulator, and to clip "
    "only when Q is read.",
    gist="Both Q-learning algorithms average an estimate that they have already clipped, so they forget "
    "their exploration bonus. One rare bad transition can then make them drop the best action for good.",
)
