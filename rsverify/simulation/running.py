"""One seeded run of an agent, on either engine."""

from collections.abc import Callable

from rsverify.arithmetic import Exact
from rsverify.mdp import MDP
from rsverify.simulation.reference import run_reference
from rsverify.simulation.results import Run, check_recordable, in_original_units
from rsverify.simulation.settings import (
    DEFAULT_DELTA,
    AnyAgent,
    Schedule,
    Settings,
    announce,
    checked_settings,
)


def run(
    mdp: MDP,
    agent: AnyAgent,
    *,
    beta: Exact,
    episodes: int,
    delta: Exact = DEFAULT_DELTA,
    bonus_constant: Exact | None = None,
    seed: int = 0,
    engine: str = "fast",
    stop_after: int | None = None,
    starts: Schedule | None = None,
    rescale: bool = False,
    record: bool = False,
    progress: Callable[[int, int], None] | None = None,
) -> Run:
    """Let `agent` learn `mdp`, and measure each episode's policy on the true model.

    `agent` is a name, with formulas or without, a Variant, or your own as `factory(spec)` or MODULE:FACTORY.
    The bonus depends on `episodes`, so `stop_after` gives the beginning of a long run, not a short run.
    `starts` replaces the MDP's start by (state, episodes) pairs, which repeat. `rescale` admits rewards
    outside [0, 1]. `record` keeps every transition and every Q table in `Run.recording`.
    """
    settings = checked_settings(
        mdp,
        agent,
        beta=beta,
        episodes=episodes,
        delta=delta,
        bonus_constant=bonus_constant,
        seed=seed,
        engine=engine,
        stop_after=stop_after,
        starts=starts,
        rescale=rescale,
    )
    if record:
        check_recordable(mdp, settings.played)
    announce(settings)
    return execute(mdp, settings, record=record, progress=progress)


def execute(
    mdp: MDP, settings: Settings, *, record: bool = False, progress: Callable[[int, int], None] | None = None
) -> Run:
    """Run settings that are already checked and announced, here or in a worker."""
    engine = run_reference
    if settings.is_foreign and settings.engine == "fast":
        from rsverify.simulation.driving import run_foreign as engine
    elif settings.engine == "fast":
        from rsverify.simulation.fast import run_fast as engine
    return in_original_units(engine(mdp, settings, record, progress or (lambda *_: None)))
