"""The MDP argument and its options, shared by every command that takes one."""

import functools
import inspect
import math
from collections.abc import Callable
from typing import Any

import click

from rsverify.cli.output import note
from rsverify.errors import InputError

_SOURCES = (
    "MDP is a file (CSV, JSON, Arrow or .npz), gym:ENV_ID, or a built-in: riverswim, risky-choice, "
    "normalisation-example, tradeoff-bandit, cascaded-bandit, clip-trap or random. Built-ins and "
    "environments take parameters, as in random:states=5,seed=3."
)
_INFINITE = ("inf", "infinite", "infinity")


def _horizon(text: str) -> float:
    return math.inf if text.lower() in _INFINITE else click.INT(text)


_PARAMETERS = (
    click.argument("source", metavar="MDP"),
    click.option(
        "--horizon", type=_horizon, metavar="H", help="The number of steps, where the source has none."
    ),
    click.option(
        "--start", metavar="STATE", help="The start state's label, uniform, or a distribution: 0=1/2,3=1/2."
    ),
    click.option("--model", metavar="ID", help="The model to read, from a file with an idoutcome column."),
    click.option(
        "--layout", metavar="AXES", help="The axes of an .npz file's transitions: SAS, ASS, HSAS or HASS."
    ),
)


def mdp_argument(function: Callable[..., Any]) -> Callable[..., Any]:
    """Add MDP, --horizon, --start, --model and --layout to a command, and pass it the loaded `mdp`.

    Under `--engine float`, `mdp` may be an .npz file's arrays, which only `solve_float` takes. A command
    with --discount is also passed `infinite`.
    """

    @functools.wraps(function)
    def with_mdp(source: str, **options: Any) -> Any:
        from rsverify.mdp.load import load_for_floats, load_mdp

        reading = {name: options.pop(name) for name in ("horizon", "start", "model", "layout")}
        load = load_for_floats if options.get("engine") == "float" else load_mdp
        if "discount" in options:
            mdp, options["infinite"] = _finite_or_not(load, source, reading, options)
            return function(mdp=mdp, **options)
        if reading["horizon"] == math.inf:
            raise InputError("only solve and evaluate take an infinite horizon; pass a number of steps")
        return function(mdp=load(source, **reading), **options)

    with_mdp.__doc__ = f"{inspect.cleandoc(function.__doc__ or '')}\n\n{_SOURCES}"
    for parameter in reversed(_PARAMETERS):
        parameter(with_mdp)
    return with_mdp


def _finite_or_not(
    load: Callable[..., Any], source: str, reading: dict[str, Any], options: dict[str, Any]
) -> tuple[Any, bool]:
    """The MDP, and whether it runs for ever: as asked, or because it is discounted and has no horizon."""
    from rsverify.mdp import MDP
    from rsverify.mdp.limits import NoHorizonError
    from rsverify.planning.discounting import checked_discount

    horizon = reading.pop("horizon")
    read = functools.partial(load, source, **reading, discount=options["discount"])
    is_discounted = options["discount"] is not None and checked_discount(options["discount"]) < 1
    if horizon == math.inf and not is_discounted:
        raise InputError("an infinite horizon needs a discount below 1, such as --discount 0.9")
    if not is_discounted or horizon not in (None, math.inf):
        return read(horizon=horizon), False
    try:
        # An environment's steps are all alike, and with no horizon it would announce its time limit as one.
        mdp = read(horizon=2 if horizon and source.startswith("gym:") else None)
    except NoHorizonError:
        mdp = read(horizon=1)
    else:
        if horizon is None:
            if isinstance(mdp, MDP) and len(mdp.distinct_tables) == 1:
                note(f"the source's own horizon of {mdp.horizon} is used; for none, pass --horizon inf")
            return mdp, False
        if isinstance(mdp, MDP) and mdp.horizon == 1:
            # One step alone does not show whether later ones are like it.
            mdp = read(horizon=2)
    if options["terminal_path"] is not None:
        raise InputError("an infinite horizon has no final state; pass --horizon H, or leave out --terminal")
    return mdp, True
