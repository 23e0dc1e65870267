"""Plot what an attack found, in a row of two panels for each sign of beta."""

from os import PathLike
from typing import Any

from rsverify.adversary.results import Attack, Side
from rsverify.errors import import_extra
from rsverify.files import replacing
from rsverify.report.regret_plot import check_plottable, plain_label


def plot_attack(attack: Attack, path: str | PathLike[str]) -> None:
    """For regret, the worst found against the bound. For optimism, its margin and when runs lost it."""
    check_plottable(path, len(attack.sides))
    size = 10.5, 0.6 + 3.6 * len(attack.sides)
    figure = import_extra("matplotlib.figure", "plot").Figure(figsize=size, layout="constrained")
    for side, (left, right) in zip(
        attack.sides, figure.subplots(len(attack.sides), 2, squeeze=False), strict=True
    ):
        if attack.bound is None:
            _margins(left, side)
            _losses(right, side, float(attack.delta))
        else:
            _regret(left, side)
            _growth(right, side)
        for axes in (left, right):
            axes.set_title(f"{side.name.replace('beta', 'β')}: {side.verdict}", fontsize=10)
            axes.grid(alpha=0.25)
            if axes.get_legend_handles_labels()[0]:
                axes.legend(frameon=False, fontsize=8)
    figure.suptitle(f"{plain_label(attack.agent, 100)}\n{plain_label(attack.statement, 120)}", fontsize=10)
    with replacing(path) as draft:
        figure.savefig(draft, dpi=130)


def _regret(axes: Any, side: Side) -> None:
    rungs = [rung for rung in side.profiles.get("K", ()) if rung.ratio]
    axes.set(xlabel="K, each with its own worst MDP", ylabel="regret")
    if rungs:
        sizes = [rung.size for rung in rungs]
        axes.loglog(sizes, [rung.regret for rung in rungs], "o-", label="worst regret")
        axes.loglog(sizes, [rung.bound for rung in rungs], "--", color="C3", label="bound")
        axes.loglog(sizes, [rung.worst_regret for rung in rungs], ":", color="black", label="worst policy")


def _growth(axes: Any, side: Side) -> None:
    axes.set(xlabel="size, as a share of the largest tried", ylabel="worst regret / bound")
    for name, power in side.growth.items():
        if rungs := [rung for rung in side.profiles[name][-3:] if rung.ratio]:
            shares = [rung.size / rungs[-1].size for rung in rungs]
            axes.loglog(shares, [rung.ratio for rung in rungs], "o-", label=f"{name}, power {power:g}")


def _margins(axes: Any, side: Side) -> None:
    axes.set(xlabel="horizon", ylabel="least final Q - Q*, in standard errors")
    axes.axhline(0, color="C3", linestyle="--", label="optimism is lost below")
    if side.margins:
        axes.semilogx(*zip(*sorted(side.margins.items()), strict=True), "o-", base=2, label="tightest case")
        axes.set_xticks(list(side.margins), list(map(str, side.margins)))


def _losses(axes: Any, side: Side, delta: float) -> None:
    axes.set(xlabel="episodes", ylabel="share of runs that have lost optimism", ylim=(-0.03, 1.03))
    axes.axhline(delta, color="C3", linestyle="--", label="δ")
    if found := side.counterexample:
        episodes = sorted(trial.violation.episode for trial in found.failed.values() if trial.violation)
        shares = [count / found.runs for count in range(len(episodes) + 1)]
        axes.step([0, *episodes, found.episodes], [*shares, shares[-1]], where="post", label="counterexample")
    else:
        axes.set_xticks([])
        axes.text(0.5, 0.5, "no counterexample", ha="center", transform=axes.transAxes)
