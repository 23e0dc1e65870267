"""Gymnasium environments, read from their table `P` and made from our MDPs."""

from collections.abc import Mapping
from typing import Any

from rsverify.errors import InputError, import_extra, notify
from rsverify.mdp.build import Start, Transition, build_mdp, with_horizon, with_start
from rsverify.mdp.endings import with_endings
from rsverify.mdp.model import MDP

_HARMLESS_WRAPPERS = {
    *("TimeLimit", "OrderEnforcing", "PassiveEnvChecker"),
    *("RecordEpisodeStatistics", "RecordVideo", "RenderCollection", "HumanRendering"),
}


def to_gymnasium(mdp: MDP, *, observe_step: bool = False) -> Any:
    """`mdp` as an environment that terminates at the horizon. It observes the state, or (step, state)."""
    import_extra("gymnasium", "gym")
    from rsverify.mdp.environment import Environment

    if not all(all(choices) for table in mdp.distinct_tables for choices in table):
        notify("an action that a state lacks plays that state's first action; see info['action_mask']")
    return Environment(mdp, observe_step=observe_step)


def make_environment(name: str, parameters: Mapping[str, Any]) -> Any:
    gymnasium = import_extra("gymnasium", "gym")
    try:
        return gymnasium.make(name, **parameters)
    except Exception as error:  # The constructor is someone else's code, run on the user's parameters.
        raise InputError(f"Gymnasium could not make it: {type(error).__name__}: {error}") from None


def mdp_from_environment(environment: Any, *, horizon: int | None, start: Start | None) -> MDP:
    core = environment.unwrapped
    horizon = _horizon(_time_limit(environment), horizon)
    if isinstance(getattr(core, "mdp", None), MDP):
        return with_start(with_horizon(core.mdp, horizon), start)
    table = _table(core)
    if start is None:
        start = _start(core)
    entries = [
        (Transition(state, action, target, probability, reward), done)
        for state, choices in table.items()
        for action, row in choices.items()
        for probability, target, reward, done in row
    ]
    rows, start = with_endings(
        [row for row, _ in entries], [done for _, done in entries], start, every_action=True
    )
    return build_mdp(rows, horizon=horizon, start=start)


def _time_limit(environment: Any) -> int | None:
    """The tightest time limit. A wrapper that may change the dynamics is refused, since `P` ignores it."""
    found = []
    while environment is not environment.unwrapped:
        name = type(environment).__name__
        if name not in _HARMLESS_WRAPPERS:
            raise InputError(
                f"the wrapper {name} may change what happens, and the table P does not show it; "
                "pass env.unwrapped to read the environment without it"
            )
        if name == "TimeLimit":
            found.append(environment._max_episode_steps)
        environment = environment.env
    return min(found, default=None)


def _horizon(limit: int | None, horizon: int | None) -> int | None:
    if limit is not None and horizon is None:
        notify(f"the horizon is the environment's time limit, {limit}; choose another with --horizon")
        return limit
    if limit is not None and isinstance(horizon, int) and horizon > limit:
        notify(f"the horizon {horizon} runs past the environment's time limit of {limit}, which is ignored")
    return horizon


def _table(core: Any) -> dict[Any, dict[Any, list[tuple]]]:
    if getattr(core, "fickle_passenger", False):
        raise InputError("a fickle passenger changes destination outside the table P; turn that option off")
    try:
        return {
            state: {action: list(map(_entry, row)) for action, row in _items(choices)}
            for state, choices in _items(core.P)
        }
    except (AttributeError, TypeError, ValueError):
        raise InputError(
            f"{type(core).__name__} has no table P[state][action] of (probability, next state, reward, done);"
            " only tabular environments such as FrozenLake, Taxi and CliffWalking can be read"
        ) from None


def _entry(entry: Any) -> tuple:
    probability, target, reward, done = entry
    return probability, target, reward, bool(done)


def _items(container: Any) -> Any:
    return container.items() if isinstance(container, Mapping) else enumerate(container)


def _start(core: Any) -> Start | None:
    # Older environments call the start distribution isd.
    weights = getattr(core, "initial_state_distrib", getattr(core, "isd", None))
    if weights is None:
        notify("the environment has no initial_state_distrib, so it starts in its first state; see --start")
        return None
    return {state: weight for state, weight in _items(weights) if weight}
