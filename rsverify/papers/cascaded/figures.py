"""The pictures of the report, each drawn from a fresh computation."""

from fractions import Fraction
from typing import Any

from rsverify.arithmetic import Ball, Number
from rsverify.bounds import find_bound
from rsverify.mdp import build_mdp
from rsverify.mdp.instances import clip_trap, two_armed_bandit
from rsverify.planning import minimal_gap
from rsverify.simulation import run

_RED, _BLUE, _GREY = "#b3261e", "#1f5fa8", "#555555"


def _lost_optimism(axes: Any, seed: int) -> str:
    options: dict[str, Any] = {"beta": "1/2", "episodes": 8000, "record": True}
    for shown in range(seed, seed + 50):
        if run(clip_trap(), "rsq2", seed=shown, **options).first_v_violation:
            break
    for agent, colour in (("rsq2", _RED), ("rsq2-repaired", _BLUE)):
        recording = run(clip_trap(), agent, seed=shown, **options).recording
        assert recording is not None
        axes.plot(
            recording.q_values[:, 1, 0, 0],
            color=colour,
            label=agent,
            linestyle="-" if colour == _RED else "--",
        )
        optimal = recording.optimal_q_values[1, 0, 0]
    axes.axhline(optimal, color=_GREY, linestyle=":", label="V*")
    axes.set(xlabel="episode", ylabel="estimate of V at step 2, state 0")
    axes.ticklabel_format(axis="y", useOffset=False)
    return (
        "Losing optimism. At the clip, printed RSQ2 forgets its bonus, so one rare bad transition takes "
        f"its estimate below V*. The clip trap at beta = 1/2 with seed {shown}, the first from {seed} on "
        "which this happens."
    )


def _regret_and_bound(axes: Any, seed: int) -> str:
    mdp, counts = two_armed_bandit(2, ("1/4", "3/4")), [round(10 ** (half / 2)) for half in range(2, 16)]
    sizes: dict[str, Number] = {
        "states": len(mdp.states),
        "actions": 2,
        "horizon": 2,
        "gap": Ball(minimal_gap(mdp, 1).value),
    }
    bound = find_bound("cascaded.theorem-6.1")
    runs = [run(mdp, "rsvi2", beta=1, episodes=count, seed=seed) for count in counts]
    bounds = [float(bound.at(beta=1, episodes=each.episodes, delta=each.delta, **sizes)) for each in runs]
    worst = [each.worst_regret for each in runs]
    vacuous_until = max(
        count for count, limit, most in zip(counts, bounds, worst, strict=True) if most <= limit
    )
    axes.axvspan(counts[0], vacuous_until, facecolor="#eeeeee", edgecolor="#bbbbbb", label="vacuous")
    axes.loglog(counts, bounds, color=_RED, label="Theorem 6.1, constant 1")
    axes.loglog(counts, worst, color=_GREY, linestyle=":", label="worst policy")
    axes.loglog(counts, [each.regret for each in runs], "o-", color=_BLUE, markersize=3, label="rsvi2")
    axes.set(xlabel="episodes K", ylabel="regret", ylim=(1, 1e11))
    return (
        "Regret against the bound. In the shaded region even the worst policy meets Theorem 6.1, so a "
        "run there tests nothing. A two-armed bandit at beta = 1 and H = 2, with one run for each K."
    )


def _minimal_gap(axes: Any, seed: int) -> str:
    betas = [Fraction(2, 2**power) for power in range(13)]
    rows = [(0, 1, 1, "1/2", 0), (0, 1, 2, "1/2", 0), (0, 2, 2, 1, 0), (1, 0, 1, 1, 1), (2, 0, 2, 1, 0)]
    for sure, colour in (("1/2", _RED), ("1/4", _BLUE)):
        mdp = build_mdp([(0, 0, 2, 1, sure), *rows], horizon=2)
        neutral, *gaps = (float(minimal_gap(mdp, beta).value or 0) for beta in (Fraction(0), *betas))
        axes.loglog(betas, gaps, color=colour, label=f"a sure {sure} or a coin")
        axes.axhline(neutral, color=colour, linestyle=":")
    axes.set(xlabel="beta", ylabel="minimal gap")
    return (
        "Gaps as beta tends to 0; the dotted lines are the risk-neutral minimal gaps. Where two optimal "
        "actions tie in the mean alone, the minimal cascaded gap tends to 0 instead."
    )


# None stands on a refutation's page, where it would be taken for a picture of that refutation's own MDP.
FIGURES = {
    _lost_optimism: ("cascaded.rsq2-optimism.repaired",),
    _regret_and_bound: ("cascaded.theorem-6.1",),
    _minimal_gap: ("cascaded.minimal-gap-limit.repaired",),
}
