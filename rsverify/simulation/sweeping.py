"""Many runs at once: agents by betas by seeds."""

from collections.abc import Callable, Iterable
from concurrent.futures import Executor
from dataclasses import replace
from itertools import islice
from numbers import Integral
from os import PathLike
from typing import Any

from rsverify.arithmetic import Exact
from rsverify.arithmetic.exact import whole_number
from rsverify.errors import InputError, LimitError
from rsverify.mdp import MDP
from rsverify.simulation.executors import Tally, check_place, play_all, pool_for, usable_cores
from rsverify.simulation.results import Run
from rsverify.simulation.settings import (
    DEFAULT_DELTA,
    AnyAgent,
    Schedule,
    Settings,
    announce,
    checked_seed,
    checked_settings,
    settings_fields,
)
from rsverify.simulation.store import Store
from rsverify.simulation.summary import Sweep

MAX_RUNS = 100_000


def sweep(
    mdp: MDP,
    agents: AnyAgent | Iterable[AnyAgent],
    *,
    betas: Exact | Iterable[Exact],
    episodes: int,
    seeds: int | Iterable[int] = 1,
    delta: Exact = DEFAULT_DELTA,
    bonus_constant: Exact | None = None,
    engine: str = "fast",
    stop_after: int | None = None,
    starts: Schedule | None = None,
    rescale: bool = False,
    store: str | PathLike[str] | None = None,
    workers: int | None = None,
    executor: Executor | None = None,
    scheduler: str | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Sweep:
    """`run` for every agent, beta and seed. A number of `seeds` counts from 0.

    Each finished run is written to the folder `store`, and those already there are not played again. Runs
    go to `workers` threads (all cores by default), to your `executor` or to a Dask `scheduler`; the results
    are the same. `progress` counts episodes.
    """
    check_place(workers, executor, scheduler)
    shared: dict[str, Any] = {
        "episodes": episodes,
        "delta": delta,
        "bonus_constant": bonus_constant,
        "engine": engine,
        "stop_after": stop_after,
        "starts": starts,
        "rescale": rescale,
    }
    plan = _plan(mdp, _several(agents, "agents"), _several(betas, "betas"), _seeds(seeds), shared)
    if store is not None and any(settings.is_foreign for settings in plan):
        raise InputError("a store cannot tell when your agent's code has changed; run it without one")
    folder = None if store is None else Store(store, mdp)
    finished = {settings: run for settings in plan if folder and (run := folder.load(settings))}
    pending, tally, played = (
        [settings for settings in plan if settings not in finished],
        Tally(),
        plan[0].played,
    )

    def keep(run: Run) -> None:
        if folder:
            folder.save(run)
        settings = Settings(**settings_fields(run))
        finished[settings] = run
        tally.playing.pop(settings, None)

    def tick() -> None:
        if progress:
            progress(len(finished) * played + sum(tally.playing.copy().values()), len(plan) * played)

    tick()
    if pending:
        # Python code holds the interpreter's lock, so more threads would only delay the first finished run.
        is_compiled = engine == "fast" and not any(settings.is_foreign for settings in plan)
        is_local = executor is None and scheduler is None
        with pool_for(workers or (usable_cores() if is_compiled else 1), executor, scheduler, tally) as pool:
            play_all(pool, mdp, pending, tally=tally if is_local else None, keep=keep, tick=tick)
    return Sweep(tuple(finished[settings] for settings in plan))


def _several(given: Any, name: str) -> list[Any]:
    is_one = isinstance(given, str) or not isinstance(given, Iterable)
    values = [given] if is_one else list(islice(given, MAX_RUNS + 1))
    if not values:
        raise InputError(f"{name} is empty; pass at least one")
    return values


def _seeds(seeds: Any) -> list[int]:
    if isinstance(seeds, Integral) or not isinstance(seeds, Iterable):
        seeds = range(whole_number(seeds, "the number of seeds", at_most=MAX_RUNS))
    return list(map(checked_seed, _several(seeds, "seeds")))


def _plan(
    mdp: MDP, agents: list[AnyAgent], betas: list[Exact], seeds: list[int], shared: dict[str, Any]
) -> list[Settings]:
    """All runs are checked before any is played. A repeat would narrow the interval, so it is dropped."""
    if len(agents) * len(betas) * len(seeds) > MAX_RUNS:
        raise LimitError(
            f"the sweep is past the limit of {MAX_RUNS:,} runs; pass fewer agents, betas or seeds"
        )
    kinds = [checked_settings(mdp, agent, beta=beta, seed=0, **shared) for beta in betas for agent in agents]
    kinds = _told_apart(kinds)
    for kind in kinds:
        announce(kind)
    return list(dict.fromkeys(replace(kind, seed=seed) for kind in kinds for seed in seeds))


def _told_apart(kinds: list[Settings]) -> list[Settings]:
    """Number different agents that share a name, as two lambdas do."""
    namesakes: dict[str, list[Any]] = {}
    for kind in kinds:
        if kind.definition not in namesakes.setdefault(kind.agent, []):
            namesakes[kind.agent].append(kind.definition)
    places = [namesakes[kind.agent].index(kind.definition) for kind in kinds]
    return [
        replace(kind, agent=f"{kind.agent} {place + 1}") if place else kind
        for kind, place in zip(kinds, places, strict=True)
    ]
