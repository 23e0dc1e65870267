"""The regret of any algorithm on two bandits as MDPs, where arm 1 is the better in I and arm 2 in II."""

from fractions import Fraction

from rsverify.deduction.proofs import Proof
from rsverify.deduction.reasons import Reason
from rsverify.deduction.settings import Lemma
from rsverify.papers import bandit_mdps as mdps, bandit_runs as runs
from rsverify.papers.bandit_mdps import START, H, beta, opening
from rsverify.papers.bandit_runs import P_I, P_II, K, choice, i, k, p1, p2, q1, q2, wrong_I, wrong_II, x, y
from rsverify.terms.notation import Expr, both, exp, implies, maximum, total

CHANCES = {"_I": (p1, p2), "_II": (q1, q2)}
BEST = {name: mdps.tables(name)[1].at(h=1, s=START) for name in CHANCES}
RISES = Lemma(implies(x <= y, exp(x) <= exp(y)))

MDPS = runs.PLAY.extended(beta, H, opening)
MDPS.suppose("Each bandit is an MDP with H steps, and beta is not 0.", mdps.IS_RISKY)
MDPS.suppose("Arm 1 pays more often in bandit I, and arm 2 in bandit II.", (p1 > p2) & (q2 > q1))
MDPS.suppose(
    "In state 1, the start, a pull pays `opening`. A win leads to state 2, which pays 1 a step, and a loss "
    "to state 3, which pays nothing. Q_I and Q_II follow the Bellman equations.",
    both(*(mdps.bellman(name, chances, opening) for name, chances in CHANCES.items())),
)
_IS_BEST = MDPS.suppose("V_I and V_II take the best action.", both(*map(mdps.is_optimal, CHANCES)))
W, defines_W = MDPS.define("The weight of a win.", "W", mdps.W)
(_FIRST_I, _SECOND_I), (_FIRST_II, _SECOND_II) = map(mdps.arm_values, CHANCES)
loss_I, defines_loss_I = MDPS.define("What arm 2 loses in bandit I.", "loss_I", _FIRST_I - _SECOND_I)
loss_II, defines_loss_II = MDPS.define("What arm 1 loses in bandit II.", "loss_II", _SECOND_II - _FIRST_II)


def _expected_regret(law: Expr, name: str) -> Expr:
    first, second = mdps.arm_values(name)
    return total(k, i, law * ((1 - choice) * (BEST[name] - first) + choice * (BEST[name] - second)))


regret_I, _REGRET_I = MDPS.define("The expected regret in bandit I.", "regret_I", _expected_regret(P_I, "_I"))
regret_II, _REGRET_II = MDPS.define("The same in bandit II.", "regret_II", _expected_regret(P_II, "_II"))
WORSE_REGRET = maximum(regret_I, regret_II)
MDPS.have("Neither is above the larger.", (regret_I <= WORSE_REGRET) & (regret_II <= WORSE_REGRET))
ARM_VALUES = both(*(mdps.has_values(name, chances, opening) for name, chances in CHANCES.items()))
NO_LATER_GAP = both(*map(mdps.has_no_later_gap, CHANCES))


@MDPS.line(ARM_VALUES & NO_LATER_GAP)
def arm_values(proof: Proof) -> object:
    """Each arm's value is the entropic value of its payment, and no later action matters."""
    for name, chances in CHANCES.items():
        mdps.solved(proof, name, chances, opening, _IS_BEST)
    return ()


@MDPS.line(W > 1)
def _is_heavy(proof: Proof) -> object:
    """A win weighs more than a loss."""
    return Lemma(implies((beta != 0) & (H >= 2), mdps.W > 1)).applied()


def _costs(z: Expr | int) -> list[Reason]:
    return [
        mdps.cost.applied(high=p1, low=p2, better=_FIRST_I, worse=_SECOND_I, z=z),
        mdps.cost.applied(high=q2, low=q1, better=_SECOND_II, worse=_FIRST_II, z=z),
    ]


BEST_ARMS = both(BEST["_I"] == _FIRST_I, BEST["_II"] == _SECOND_II, loss_I > 0, loss_II > 0)


@MDPS.line(BEST_ARMS)
def best_arms(proof: Proof) -> object:
    """The arm that pays more often has the larger value."""
    proof.have((loss_I > 0) & (loss_II > 0), *_costs(1))
    return _IS_BEST.at(h=1, s=START)


BY_PULLS = (regret_I == wrong_I * loss_I) & (regret_II == wrong_II * loss_II)


@MDPS.line(BY_PULLS)
def by_pulls(proof: Proof) -> object:
    """The expected regret is the expected number of wrong pulls times the loss of one."""
    proof.summed(k, total(i, P_I * choice) == runs.second_I, runs.defines_second_I)
    proof.summed(
        k, total(i, P_II * (1 - choice)) == 1 - runs.second_II, runs.defines_second_II, runs.adds_to_one
    )
    pulls = proof.have(
        (total(k, i, P_I * choice) == wrong_I) & (total(k, i, P_II * (1 - choice)) == wrong_II)
    )
    proof.have(regret_I == total(k, i, P_I * choice) * loss_I, _REGRET_I, best_arms, defines_loss_I)
    proof.have(
        regret_II == total(k, i, P_II * (1 - choice)) * loss_II, _REGRET_II, best_arms, defines_loss_II
    )
    return pulls * loss_I, pulls * loss_II


def show_losses(proof: Proof, separation: Expr, z: Expr, *chances: Reason) -> None:
    """Show that |beta| loss (1 + z (W - 1)) >= separation (W - 1) in both bandits.

    The arms differ by `separation`, and z is at least each chance of a win, or for beta < 0 of a loss.
    """
    proof.have((p1 - p2 == separation) & (q2 - q1 == separation), *chances)
    proof.have(
        implies(beta > 0, (p1 <= z) & (q2 <= z)) & implies(beta < 0, (1 - p2 <= z) & (1 - q1 <= z)), *chances
    )
    for loss, defined, apart, cost in zip(
        (loss_I, loss_II), (defines_loss_I, defines_loss_II), (p1 - p2, q2 - q1), _costs(z), strict=True
    ):
        scaled = abs(beta) * loss * (1 + z * (W - 1))
        proof.have(scaled >= apart * (W - 1), cost, defines_W, defined)
        proof.have(scaled >= separation * (W - 1), proof.have(apart == separation) * (W - 1))


def show_regret(proof: Proof, loss: Expr, divergence: Expr | Fraction) -> Reason:
    """Bound the larger regret, given a `loss` under both and a `divergence` over that of the runs."""
    least = K * exp(-divergence) / 2
    fading = RISES.applied(x=-divergence, y=-runs.TOLD_APART) * K
    pulls = proof.have(wrong_I + wrong_II >= least, fading)
    proof.have(regret_I >= wrong_I * loss, proof.have(loss_I >= loss) * wrong_I)
    proof.have(regret_II >= wrong_II * loss, proof.have(loss_II >= loss) * wrong_II)
    proof.have(regret_I + regret_II >= least * loss, pulls * loss)
    return proof.have(least * loss / 2 <= WORSE_REGRET)
